//! The ways to make a mesh, in the form that the executor runs when their arguments change.

use glam::{Affine3A, Quat, Vec3, Vec4};

use floe_graph_core::base::Resource;
use floe_graph_core::geometry::image::{Edge, Image};
use floe_graph_core::geometry::{Location, Mesh, MeshData, MeshError, WeightedSurface, shapes};
use floe_graph_core::program::{Arguments, Builder};

fn built(mesh: Result<Mesh, MeshError>) -> Result<Resource, String> {
    mesh.map(Resource::new).map_err(|error| error.to_string())
}

/// Its arguments are those of the function in [`shapes`].
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Plane,
    Box,
    Sphere,
    Torus,
    Knot,
}

impl Builder for Shape {
    fn build(&self, arguments: Arguments, _: Option<&Resource>) -> Result<Resource, String> {
        let size = |index| arguments.value::<f32>(index);
        let count = |index| arguments.value::<i32>(index).max(0) as u32;
        built(match self {
            Self::Plane => shapes::plane(size(0), size(1), count(2)),
            Self::Box => shapes::cuboid(arguments.vector(0), count(3)),
            Self::Sphere => shapes::sphere(size(0), count(1)),
            Self::Torus => shapes::torus(size(0), size(1), count(2)),
            Self::Knot => shapes::knot(size(0), size(1), [count(2), count(3)], count(4)),
        })
    }
}

/// A mesh, the step's length, and a translation, rotation and scale at the step's end and then at
/// its start → the mesh, moved.
#[derive(Debug)]
pub struct Transform;

impl Builder for Transform {
    fn build(&self, arguments: Arguments, _: Option<&Resource>) -> Result<Resource, String> {
        let (mesh, seconds) = (arguments.resource::<Mesh>(0), arguments.value(1));
        let [now, before] = [2, 12].map(|first| {
            let rotation = Quat::from_array([3, 4, 5, 6].map(|at| arguments.value(first + at)));
            (arguments.vector(first + 7), rotation, arguments.vector(first))
        });
        let [transform, earlier] = [now, before].map(|(scale, rotation, translation)| {
            Affine3A::from_scale_rotation_translation(scale, rotation, translation)
        });
        let moving = |moved: Mesh| {
            if now == before && mesh.velocities().is_none() {
                return Ok(moved);
            }
            let places = mesh.positions_before(seconds).map(|p| earlier.transform_point3(p));
            moved.moving_from(&places.collect::<Vec<_>>(), seconds)
        };
        let (scale, rotation, _) = now;
        if scale.element_product() >= 0.0 {
            return built(mesh.transformed(transform).and_then(moving));
        }
        // A mirror image is inside out until its triangles are turned over.
        built(
            Mesh::new(MeshData {
                positions: mesh
                    .positions()
                    .iter()
                    .map(|&p| transform.transform_point3(p))
                    .collect(),
                triangles: mesh.triangles().iter().map(|&[a, b, c]| [a, c, b]).collect(),
                normals: mesh
                    .normals()
                    .into_iter()
                    .flatten()
                    .map(|&n| rotation * (n / scale))
                    .collect(),
                uvs: mesh.uvs().unwrap_or_default().into(),
                colours: mesh.colours().unwrap_or_default().into(),
            })
            .and_then(moving),
        )
    }
}

/// A mesh; three columns with a row for each vertex; whether the step is a cut; its length; and
/// if it is, three columns for its start → the mesh on those positions.
#[derive(Debug)]
pub struct Deform;

impl Builder for Deform {
    fn build(&self, arguments: Arguments, _: Option<&Resource>) -> Result<Resource, String> {
        let mesh = arguments.resource::<Mesh>(0);
        let positions = |first: usize| -> Vec<Vec3> {
            let columns = [0, 1, 2].map(|axis| arguments.words(first + axis));
            let position = |vertex| Vec3::from(columns.map(|column| column.at::<f32>(vertex)));
            (0..mesh.positions().len()).map(position).collect()
        };
        built(mesh.deformed(positions(1)).and_then(|pose| {
            match arguments.value::<bool>(4).then(|| positions(6)) {
                Some(before) if before != pose.positions() => {
                    pose.moving_from(&before, arguments.value(5))
                }
                _ => Ok(pose),
            }
        }))
    }
}

/// A mesh, the step's number, its length and whether it is a cut → the mesh with velocities: its
/// own, or else those that took it there from where it was in the step before.
#[derive(Debug)]
pub struct Track;

impl Builder for Track {
    fn build(&self, arguments: Arguments, previous: Option<&Resource>) -> Result<Resource, String> {
        let mesh = arguments.resource::<Mesh>(0);
        let is_told = mesh.velocities().is_some() || arguments.value(3);
        match previous.and_then(Resource::get::<Mesh>).filter(|_| !is_told) {
            Some(earlier) if mesh.has_moved_since(earlier) => {
                let pose = mesh.deformed(mesh.positions().to_vec());
                built(
                    pose.and_then(|pose| pose.moving_from(earlier.positions(), arguments.value(2))),
                )
            }
            // A mesh that stands still keeps all that was built for it.
            _ => Ok(arguments.shared(0)),
        }
    }

    fn remembers(&self) -> bool {
        true
    }
}

/// A mesh, and an image if that is the weight → a [`Weighted`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    VertexColour,
    Image,
}

/// A mesh's surface, weighted by brightness. It serves for every pose of that mesh.
pub struct Weighted {
    rest_id: u64,
    image: Option<Resource>,
    surface: WeightedSurface,
}

impl Weighted {
    pub(super) fn random_location(&self, mesh: &Mesh, key: u32) -> Location {
        let image = self.image.as_ref().and_then(Resource::get);
        self.surface.random_location(key, |at| brightness(mesh, image, at))
    }
}

/// The mean of red, green and blue, times alpha.
fn brightness(mesh: &Mesh, image: Option<&Image>, at: Location) -> f32 {
    let colour = image.map_or_else(
        || mesh.colour_at(at),
        |image| Vec4::from(image.nearest(mesh.uv_at(at).x, mesh.uv_at(at).y, Edge::Repeat)),
    );
    colour.truncate().element_sum() / 3.0 * colour.w
}

impl Builder for Weight {
    fn build(&self, arguments: Arguments, previous: Option<&Resource>) -> Result<Resource, String> {
        let mesh = arguments.resource::<Mesh>(0);
        let image = (*self == Self::Image).then(|| arguments.shared(1));
        let serial = |image: &Option<Resource>| image.as_ref().map(Resource::serial);
        if let Some(previous) = previous
            && let Some(weighted) = previous.get::<Weighted>()
            && (weighted.rest_id, serial(&weighted.image)) == (mesh.rest_id(), serial(&image))
        {
            return Ok(previous.clone());
        }
        match self {
            Self::VertexColour if mesh.colours().is_none() => {
                return Err("the mesh has no vertex colours; export them, or weight by area".into());
            }
            Self::Image if mesh.uvs().is_none() => {
                return Err("the mesh has no UVs to place the image by; export them".into());
            }
            _ => {}
        }
        let weight = |at| brightness(mesh, image.as_ref().and_then(Resource::get), at);
        let surface = WeightedSurface::new(&mesh.rest_pose(), weight)
            .ok_or("the weight is black or clear all over the mesh, so no point can be chosen")?;
        Ok(Resource::new(Weighted { rest_id: mesh.rest_id(), image, surface }))
    }

    fn remembers(&self) -> bool {
        true
    }
}
