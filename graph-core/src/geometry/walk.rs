//! Walks straight ahead over a mesh, by unfolding each triangle into the plane of the last.
//!
//! A walker only ever passes to a triangle that shares an edge with its own, so it keeps its speed
//! round any corner and cannot jump to another sheet. The sums are in `f64`, in which even a
//! sliver of `f32` corners has a well-defined plane.

use glam::{DVec3, Vec3};

use super::{Location, Mesh};

/// A step ends early after crossing this many edges, so that no speed can make it hang.
const CROSSINGS: u32 = 10_000;
/// A walker keeps this share of an edge clear of its ends: at a vertex, no way is straight on.
const CLEARANCE: f64 = 1e-9;

/// What a walker does at an edge with nothing beyond it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Border {
    Stop,
    TurnBack,
    /// It leaves the mesh, and flies straight on for the rest of the step.
    Fall,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Walked {
    /// Nowhere, if the walker fell.
    pub location: Location,
    pub position: Vec3,
    /// Along the surface and relative to it. After a fall, the surface's own is added.
    pub velocity: Vec3,
    /// The length of the path over the surface.
    pub distance: f32,
    pub met_border: bool,
}

impl Mesh {
    /// Walks for `seconds` at the part of `velocity` that lies along the surface.
    ///
    /// On a moving mesh the heading first turns as its triangle did in the last `seconds`.
    /// Returns `None` if the start is not on this mesh.
    pub fn walk(
        &self,
        from: Location,
        velocity: Vec3,
        seconds: f32,
        border: Border,
    ) -> Option<Walked> {
        let walker = &mut Walker::new(self, from)?;
        let is_usable = velocity.is_finite() && seconds.is_finite() && !walker.face.is_flat();
        let seconds = f64::from(seconds);
        let velocity =
            if is_usable { walker.carried(velocity.as_dvec3(), seconds) } else { DVec3::ZERO };
        Some(walker.go(velocity, seconds, border))
    }

    /// Moves by the part of `offset` that lies along the surface, as far as any border.
    /// The walker's `velocity` is carried along, and keeps its angle to the path.
    pub fn slide(&self, from: Location, offset: Vec3, velocity: Vec3) -> Option<Walked> {
        let walker = &mut Walker::new(self, from)?;
        let offset = offset.as_dvec3().reject_from(walker.face.normal);
        let Some(ahead) = offset.try_normalize().filter(|_| !walker.face.is_flat()) else {
            return Some(walker.result(velocity.as_dvec3(), 0.0, false));
        };
        let aside = walker.face.normal.normalize().cross(ahead);
        let slid = walker.go(ahead, offset.length(), Border::Stop);
        if slid.met_border {
            let velocity = velocity.reject_from_normalized(self.face_normal_at(slid.location));
            return Some(Walked { velocity, ..slid });
        }
        let [forward, sideways] = [ahead, aside].map(|axis| axis.as_vec3().dot(velocity));
        let aside = self.face_normal_at(slid.location).cross(slid.velocity);
        Some(Walked { velocity: slid.velocity * forward + aside * sideways, ..slid })
    }
}

struct Walker<'a> {
    mesh: &'a Mesh,
    face: Face,
    weights: DVec3,
    /// A unit vector in the face's plane.
    heading: DVec3,
    crossings: u32,
}

impl<'a> Walker<'a> {
    /// Its face has no area only if there is no other within reach.
    #[inline(always)]
    fn new(mesh: &'a Mesh, at @ Location { triangle, u, v }: Location) -> Option<Self> {
        let face = mesh.holds(at).then(|| Face::new(mesh, triangle as usize))?;
        let weights = normalised(DVec3::new(1.0 - f64::from(u) - f64::from(v), u.into(), v.into()));
        let mut walker = Self { mesh, face, weights, heading: DVec3::ZERO, crossings: 0 };
        if walker.face.is_flat() {
            walker.step_off_flat_face();
        }
        Some(walker)
    }

    /// `velocity` must lie in the face's plane.
    fn go(&mut self, velocity: DVec3, seconds: f64, border: Border) -> Walked {
        // Walking for a negative time is walking backwards.
        let speed = velocity.length().copysign(seconds);
        if speed == 0.0 {
            return self.result(DVec3::ZERO, 0.0, false);
        }
        self.heading = velocity / speed;
        let length = speed * seconds;
        let (mut left, mut entrance, mut met_border) = (length, None, false);
        while self.crossings < CROSSINGS {
            let rates = self.face.rates(self.heading);
            let (mut run, mut exit) = (left, None);
            for edge in (0..3).filter(|&edge| Some(edge) != entrance) {
                let opposite = (edge + 2) % 3;
                if rates[opposite] < 0.0 && self.weights[opposite] < -rates[opposite] * run {
                    (run, exit) = (self.weights[opposite] / -rates[opposite], Some(edge));
                }
            }
            self.weights = normalised(self.weights + rates * run);
            left -= run;
            let Some(exit) = exit else { break };

            let (tangent, inward) = self.face.edge_frame(exit);
            let (along, onward) = (self.heading.dot(tangent), self.heading.dot(inward).abs());
            if let Some(edge) = self.cross(exit) {
                let (new_tangent, inward) = self.face.edge_frame(edge);
                let along = if new_tangent.dot(tangent) < 0.0 { -along } else { along };
                self.heading = new_tangent * along + inward * onward;
                entrance = Some(edge);
                continue;
            }
            met_border = true;
            match border {
                Border::Stop => return self.result(DVec3::ZERO, length - left, true),
                Border::TurnBack => {
                    self.heading = tangent * along + inward * onward;
                    entrance = Some(exit);
                    self.crossings += 1;
                }
                Border::Fall => {
                    let edge = self.result(self.heading * speed, length - left, true);
                    return Walked {
                        location: Location::NOWHERE,
                        position: edge.position + (self.heading * left).as_vec3(),
                        velocity: edge.velocity + self.mesh.velocity_at(edge.location),
                        ..edge
                    };
                }
            }
        }
        self.result(self.heading * speed, length - left, met_border)
    }

    /// Moves over an edge, and on through any faces with no area, to the next face that has some.
    /// Returns the edge by which it came in. At a border it stays where it was.
    fn cross(&mut self, exit: usize) -> Option<usize> {
        let point = self.face.point(self.weights);
        let mut edge = 3 * self.face.triangle + exit;
        loop {
            self.crossings += 1;
            edge = self.mesh.topology().across(edge)?;
            let (face, entrance) = (Face::new(self.mesh, edge / 3), edge % 3);
            if !face.is_flat() {
                self.weights = face.on_edge(entrance, point);
                self.face = face;
                return Some(entrance);
            }
            if self.crossings > CROSSINGS {
                return None;
            }
            let miss = |edge| face.point(face.on_edge(edge, point)).distance_squared(point);
            let (next, last) = ((entrance + 1) % 3, (entrance + 2) % 3);
            edge = 3 * face.triangle + if miss(last) < miss(next) { last } else { next };
        }
    }

    /// A closest point may well be on a face with no area, where no heading can be defined.
    #[cold]
    fn step_off_flat_face(&mut self) {
        let (face, point) = (&self.face, self.face.point(self.weights));
        let miss = |edge| face.point(face.on_edge(edge, point)).distance_squared(point);
        let mut edges = [0, 1, 2];
        edges.sort_by(|&a, &b| miss(a).total_cmp(&miss(b)));
        if edges.into_iter().any(|edge| self.cross(edge).is_some()) {
            return;
        }
        // It is joined to nothing, so look for a proper face that passes through the same point.
        let reach = self.mesh.bounds().diagonal() * 1e-4;
        let signed = |i: u32| [1, 2, 4].map(|bit| if i & bit == 0 { reach } else { -reach });
        let nudges = (0..8).map(|i| Vec3::new(0.8, 0.5, 0.3) * Vec3::from(signed(i)));
        let found =
            nudges.filter_map(|nudge| self.mesh.closest(point.as_vec3() + nudge, 2.0 * reach));
        for Location { triangle, u, v } in found.map(|found| found.location) {
            let face = Face::new(self.mesh, triangle as usize);
            if !face.is_flat() {
                (self.face, self.weights) =
                    (face, normalised(Vec3::new(1.0 - u - v, u, v).as_dvec3()));
                return;
            }
        }
    }

    /// A velocity given on the face as it was `seconds` ago, on the face as it is now.
    fn carried(&self, velocity: DVec3, seconds: f64) -> DVec3 {
        if let Some(velocities) = self.mesh.velocities() {
            let vertices = self.mesh.triangles()[self.face.triangle];
            let earlier = |i: usize| {
                self.face.corners[i] - velocities[vertices[i] as usize].as_dvec3() * seconds
            };
            let before = Face::from_corners(self.face.triangle, [0, 1, 2].map(earlier));
            if !before.is_flat() {
                let heading = self.face.direction(before.rates(velocity)).normalize_or_zero();
                return heading * velocity.reject_from(before.normal).length();
            }
        }
        velocity.reject_from(self.face.normal)
    }

    fn result(&self, velocity: DVec3, distance: f64, met_border: bool) -> Walked {
        let location = Location::from_weights(self.face.triangle, self.weights);
        let (position, velocity) = (self.mesh.position_at(location), velocity.as_vec3());
        Walked { location, position, velocity, distance: distance as f32, met_border }
    }
}

/// Weights with none below zero, that sum to one.
fn normalised(weights: DVec3) -> DVec3 {
    let weights = weights.map(|weight| if weight > 0.0 { weight } else { 0.0 });
    weights * weights.element_sum().recip()
}

struct Face {
    triangle: usize,
    corners: [DVec3; 3],
    /// As long as twice the area.
    normal: DVec3,
}

impl Face {
    fn new(mesh: &Mesh, triangle: usize) -> Self {
        Self::from_corners(triangle, mesh.corners(triangle).map(Vec3::as_dvec3))
    }

    fn from_corners(triangle: usize, corners @ [a, b, c]: [DVec3; 3]) -> Self {
        Self { triangle, corners, normal: (b - a).cross(c - a) }
    }

    fn edge(&self, edge: usize) -> DVec3 {
        self.corners[(edge + 1) % 3] - self.corners[edge]
    }

    /// Whether it is a line or a point, as far as rounding can tell.
    fn is_flat(&self) -> bool {
        let size = self.edge(0).length_squared() + self.edge(1).length_squared();
        self.normal.length_squared() <= 1e-14 * size * size
    }

    fn point(&self, weights: DVec3) -> DVec3 {
        self.corners[0] + self.direction(weights)
    }

    /// The motion that changes the weights at these rates.
    fn direction(&self, rates: DVec3) -> DVec3 {
        self.edge(0) * rates.y - self.edge(2) * rates.z
    }

    /// How fast each corner's weight changes under a motion.
    fn rates(&self, motion: DVec3) -> DVec3 {
        let side = motion.cross(self.normal) * self.normal.length_squared().recip();
        DVec3::new(side.dot(self.edge(1)), side.dot(self.edge(2)), side.dot(self.edge(0)))
    }

    /// Unit vectors along an edge, and from it into the face.
    fn edge_frame(&self, edge: usize) -> (DVec3, DVec3) {
        let along = self.edge(edge);
        (along.normalize_or_zero(), self.normal.cross(along).normalize_or_zero())
    }

    /// The weights of the point on an edge that is nearest to `point`.
    fn on_edge(&self, edge: usize, point: DVec3) -> DVec3 {
        let along = self.edge(edge);
        let share =
            (point - self.corners[edge]).dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
        let share = share.clamp(CLEARANCE, 1.0 - CLEARANCE);
        let mut weights = DVec3::ZERO;
        (weights[edge], weights[(edge + 1) % 3]) = (1.0 - share, share);
        weights
    }
}
