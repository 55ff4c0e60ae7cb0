//! The queries on a mesh, in the form that the executor calls on a chunk of particles.
//!
//! Each takes the mesh as its first resource. A location is three arguments or results.

use glam::Vec3;

use super::builders::{Weight, Weighted};
use floe_graph_core::base::Word;
use floe_graph_core::geometry::image::{Edge, Image};
use floe_graph_core::geometry::{Border, Location, Mesh, Walked};
use floe_graph_core::program::{Kernel, Lanes};

/// Point and cutoff → location, position, distance. With nothing in reach: nowhere, and the
/// arguments themselves. It takes a hint.
#[derive(Debug)]
pub struct Closest;

impl Kernel for Closest {
    fn run(&self, lanes: &mut Lanes) {
        let (mesh, live) = (lanes.resource::<Mesh>(0), lanes.live());
        let (point, cutoffs) = (vectors(lanes, 0), lanes.argument::<f32>(3));
        let [given @ .., old_hints] = [0, 1, 2, 3, 4].map(|index| lanes.argument::<u32>(index));
        let [triangle, u, v, x, y, z, distance, hints] = lanes.results::<u32, 8>();
        hints.copy_from_slice(old_hints);
        let nowhere = location_words(Location::NOWHERE);
        [&mut *triangle, u, v].into_iter().zip(nowhere).for_each(|(to, word)| to.fill(word));
        [&mut *x, y, z, distance]
            .into_iter()
            .zip(given)
            .for_each(|(to, from)| to.copy_from_slice(from));
        mesh.closest_each(
            hints,
            #[inline(always)]
            |i| (live[i] != 0).then(|| (point(i), unlimited_if_zero(cutoffs[i]))),
            #[inline(always)]
            |i, found| {
                [triangle[i], u[i], v[i]] = location_words(found.location);
                [x[i], y[i], z[i]] = words(found.position);
                distance[i] = found.distance.to_bits();
            },
        );
    }
}

/// Location → a vector.
#[derive(Clone, Copy, Debug)]
pub enum Read {
    Position,
    Normal,
    SmoothNormal,
    Velocity,
    Uv,
}

impl Kernel for Read {
    fn run(&self, lanes: &mut Lanes) {
        let (mesh, at) = (lanes.resource::<Mesh>(0), locations(lanes, 0));
        match self {
            Self::Position => lanes.each_live(|i| words(mesh.position_at(at(i)))),
            Self::Normal => lanes.each_live(|i| words(mesh.face_normal_at(at(i)))),
            Self::SmoothNormal => lanes.each_live(|i| words(mesh.normal_at(at(i)))),
            Self::Velocity => lanes.each_live(|i| words(mesh.velocity_at(at(i)))),
            Self::Uv => lanes.each_live(|i| words(mesh.uv_at(at(i)).extend(0.0))),
        }
    }
}

/// Location and seconds → the face's normal that much earlier.
#[derive(Debug)]
pub struct NormalBefore;

impl Kernel for NormalBefore {
    fn run(&self, lanes: &mut Lanes) {
        let (mesh, at) = (lanes.resource::<Mesh>(0), locations(lanes, 0));
        let seconds = lanes.argument::<f32>(3);
        lanes.each_live(|i| {
            let earlier = mesh.velocities().filter(|_| mesh.holds(at(i))).and_then(|velocities| {
                let corners = mesh.triangles()[at(i).triangle as usize].map(|at| at as usize);
                let [a, b, c] =
                    corners.map(|at| mesh.positions()[at] - velocities[at] * seconds[i]);
                (b - a).cross(c - a).try_normalize()
            });
            words(earlier.unwrap_or_else(|| mesh.face_normal_at(at(i))))
        });
    }
}

/// Point → the velocity of the nearest point of the surface.
#[derive(Debug)]
pub struct VelocityNear;

impl Kernel for VelocityNear {
    fn run(&self, lanes: &mut Lanes) {
        let (mesh, point) = (lanes.resource::<Mesh>(0), vectors(lanes, 0));
        lanes.each_live(|i| {
            let nearest = mesh.velocities().and_then(|_| mesh.closest(point(i), f32::INFINITY));
            words(nearest.map_or(Vec3::ZERO, |nearest| mesh.velocity_at(nearest.location)))
        });
    }
}

/// Location → vertex colour.
#[derive(Debug)]
pub struct ReadColour;

impl Kernel for ReadColour {
    fn run(&self, lanes: &mut Lanes) {
        let (mesh, at) = (lanes.resource::<Mesh>(0), locations(lanes, 0));
        lanes.each_live(|i| words(mesh.colour_at(at(i))));
    }
}

/// Location → whether it is on the mesh.
#[derive(Debug)]
pub struct Holds;

impl Kernel for Holds {
    fn run(&self, lanes: &mut Lanes) {
        let (mesh, at) = (lanes.resource::<Mesh>(0), locations(lanes, 0));
        lanes.each_live(|i| [mesh.holds(at(i)).word()]);
    }
}

/// An image, in place of the mesh, and two coordinates → colour.
#[derive(Debug)]
pub struct SampleImage {
    pub edge: Edge,
    pub smooth: bool,
}

impl Kernel for SampleImage {
    fn run(&self, lanes: &mut Lanes) {
        let (image, u, v) = (lanes.resource::<Image>(0), lanes.argument(0), lanes.argument(1));
        let sample = if self.smooth { Image::bilinear } else { Image::nearest };
        lanes.each_live(|i| words(sample(image, u[i], v[i], self.edge)));
    }
}

/// Origin, direction and reach → location, distance, and whether it was hit from behind.
#[derive(Debug)]
pub struct Raycast;

impl Kernel for Raycast {
    fn run(&self, lanes: &mut Lanes) {
        let (mesh, reaches) = (lanes.resource::<Mesh>(0), lanes.argument::<f32>(6));
        let (origin, direction) = (vectors(lanes, 0), vectors(lanes, 3));
        lanes.each_live(|i| {
            let hit = mesh.raycast(origin(i), direction(i), unlimited_if_zero(reaches[i]));
            let [triangle, u, v] =
                location_words(hit.map_or(Location::NOWHERE, |hit| hit.location));
            let distance = hit.map_or(reaches[i], |hit| hit.distance);
            [triangle, u, v, distance.to_bits(), hit.is_some_and(|hit| !hit.from_outside).word()]
        });
    }
}

/// Point → whether it is inside.
#[derive(Debug)]
pub struct Contains;

impl Kernel for Contains {
    fn run(&self, lanes: &mut Lanes) {
        let (mesh, point) = (lanes.resource::<Mesh>(0), vectors(lanes, 0));
        lanes.each_live(|i| [mesh.contains(point(i)).word()]);
    }
}

/// Random bits → location. If it is weighted, its second resource is a [`Weighted`].
#[derive(Debug)]
pub struct RandomLocation(pub Option<Weight>);

impl Kernel for RandomLocation {
    fn run(&self, lanes: &mut Lanes) {
        let (mesh, keys) = (lanes.resource::<Mesh>(0), lanes.argument::<u32>(0));
        let weighted = self.0.map(|_| lanes.resource::<Weighted>(1));
        lanes.each_live(|i| {
            location_words(match weighted {
                Some(weighted) => weighted.random_location(mesh, keys[i]),
                None => mesh.random_location(keys[i]),
            })
        });
    }
}

/// Random bits → a point inside.
#[derive(Debug)]
pub struct RandomInside;

impl Kernel for RandomInside {
    fn run(&self, lanes: &mut Lanes) {
        let (mesh, keys) = (lanes.resource::<Mesh>(0), lanes.argument::<u32>(0));
        lanes.each_live(|i| words(mesh.random_inside(keys[i])));
    }
}

/// Location, velocity and seconds → location, position, velocity, distance, and whether it
/// started on the mesh.
#[derive(Debug)]
pub struct Walk(pub Border);

impl Kernel for Walk {
    fn run(&self, lanes: &mut Lanes) {
        let (mesh, at) = (lanes.resource::<Mesh>(0), locations(lanes, 0));
        let (velocity, seconds) = (vectors(lanes, 3), lanes.argument::<f32>(6));
        lanes.each_live(|i| {
            walked_words(mesh.walk(at(i), velocity(i), seconds[i], self.0), velocity(i))
        });
    }
}

/// Location, velocity and offset → the same as [`Walk`].
#[derive(Debug)]
pub struct Slide;

impl Kernel for Slide {
    fn run(&self, lanes: &mut Lanes) {
        let (mesh, at) = (lanes.resource::<Mesh>(0), locations(lanes, 0));
        let (velocity, offset) = (vectors(lanes, 3), vectors(lanes, 6));
        lanes.each_live(|i| walked_words(mesh.slide(at(i), offset(i), velocity(i)), velocity(i)));
    }
}

/// Nothing → one fact about the whole mesh.
#[derive(Clone, Copy, Debug)]
pub enum Measure {
    /// Its two corners.
    Bounds,
    Area,
    /// That of the fastest vertex.
    Speed,
    /// Triangles, then vertices.
    Counts,
}

impl Kernel for Measure {
    fn run(&self, lanes: &mut Lanes) {
        let mesh = lanes.resource::<Mesh>(0);
        match self {
            Self::Bounds => {
                let ([a, b, c], [x, y, z]) = (words(mesh.bounds().min), words(mesh.bounds().max));
                lanes.each_live(|_| [a, b, c, x, y, z]);
            }
            Self::Area => lanes.each_live(|_| [(mesh.area() as f32).to_bits()]),
            Self::Speed => {
                let speeds = mesh.velocities().into_iter().flatten().map(|v| v.length_squared());
                let fastest = speeds.fold(0.0, f32::max).sqrt();
                lanes.each_live(|_| [fastest.to_bits()]);
            }
            Self::Counts => {
                lanes.each_live(|_| [mesh.triangles().len() as u32, mesh.positions().len() as u32]);
            }
        }
    }
}

/// A vertex's index → a location at that vertex; nowhere if no triangle uses it.
#[derive(Debug)]
pub struct VertexLocation;

impl Kernel for VertexLocation {
    fn run(&self, lanes: &mut Lanes) {
        let (mesh, vertices) = (lanes.resource::<Mesh>(0), lanes.argument::<u32>(0));
        lanes.each_live(|i| location_words(mesh.vertex_location(vertices[i] as usize)));
    }
}

/// A vertex's index → its exact position, so that vertices that coincide deform alike.
#[derive(Debug)]
pub struct VertexPosition;

impl Kernel for VertexPosition {
    fn run(&self, lanes: &mut Lanes) {
        let (positions, vertices) =
            (lanes.resource::<Mesh>(0).positions(), lanes.argument::<u32>(0));
        lanes
            .each_live(|i| words(positions.get(vertices[i] as usize).copied().unwrap_or_default()));
    }
}

#[inline(always)]
fn vectors<'a>(lanes: &Lanes<'a>, first: usize) -> impl Fn(usize) -> Vec3 + use<'a> {
    let [x, y, z] = lanes.vector(first);
    move |i| Vec3::new(x[i], y[i], z[i])
}

#[inline(always)]
fn locations<'a>(lanes: &Lanes<'a>, first: usize) -> impl Fn(usize) -> Location + use<'a> {
    let (triangle, [_, u, v]) = (lanes.argument::<u32>(first), lanes.vector(first));
    move |i| Location { triangle: triangle[i], u: u[i], v: v[i] }
}

#[inline(always)]
fn words<const N: usize>(floats: impl Into<[f32; N]>) -> [u32; N] {
    floats.into().map(f32::to_bits)
}

#[inline(always)]
fn location_words(at: Location) -> [u32; 3] {
    [at.triangle, at.u.to_bits(), at.v.to_bits()]
}

/// One that was not on the mesh is nowhere, and keeps its velocity.
#[inline(always)]
fn walked_words(walked: Option<Walked>, velocity: Vec3) -> [u32; 11] {
    let Walked { location, position, velocity, distance, .. } = walked.unwrap_or(Walked {
        location: Location::NOWHERE,
        position: Vec3::ZERO,
        velocity,
        distance: 0.0,
        met_border: false,
    });
    let ([triangle, u, v], [x, y, z]) = (location_words(location), words(position));
    let [vx, vy, vz] = words(velocity);
    [triangle, u, v, x, y, z, vx, vy, vz, distance.to_bits(), walked.is_some().word()]
}

fn unlimited_if_zero(limit: f32) -> f32 {
    if limit == 0.0 { f32::INFINITY } else { limit }
}
