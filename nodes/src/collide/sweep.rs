//! Sweeps a particle, as a ball, along its step against a mesh.

use glam::Vec3;

use floe_graph_core::base::Word;
use floe_graph_core::geometry::Mesh;
use floe_graph_core::program::{Kernel, Lanes};

/// The gap left between a particle and what it hits, as a share of its coordinates: enough that
/// rounding never puts it on the other side.
pub const SKIN: f32 = 2e-6;

/// From a mesh, position, velocity, duration and radius to: whether it hits; the share of the
/// step until then; its place, by the mesh as that stands at the end of the step; the normal on
/// its own side; and the surface's velocity.
#[derive(Debug)]
pub struct SweepBall;

#[derive(Default)]
struct Contact {
    share: f32,
    position: Vec3,
    normal: Vec3,
    surface_velocity: Vec3,
}

impl Kernel for SweepBall {
    fn run(&self, lanes: &mut Lanes) {
        let mesh = lanes.resource::<Mesh>(0);
        let (positions, velocities) = (lanes.vector(0), lanes.vector(3));
        let (durations, radii) = (lanes.argument(6), lanes.argument(7));
        lanes.each_live(|lane| {
            let [position, velocity] =
                [positions, velocities].map(|v| v.map(|axis| axis[lane]).into());
            let contact = sweep(mesh, position, velocity, durations[lane], radii[lane]);
            let found = contact.is_some().word();
            let Contact { share, position: p, normal: n, surface_velocity: u } =
                contact.unwrap_or_default();
            let numbers = [share, p.x, p.y, p.z, n.x, n.y, n.z, u.x, u.y, u.z];
            std::array::from_fn::<_, 11, _>(|i| if i == 0 { found } else { numbers[i - 1].word() })
        });
    }
}

/// The centre's path is a ray, so it passes through nothing. The ball's rim is tested where the
/// step ends, so in mid-step it may clip an edge.
fn sweep(
    mesh: &Mesh,
    position: Vec3,
    velocity: Vec3,
    duration: f32,
    radius: f32,
) -> Option<Contact> {
    // The mesh stands where it will be at the end of the step, so work in the frame of the surface.
    let nearest = mesh.velocities().and_then(|_| mesh.closest(position, f32::INFINITY));
    let surface_velocity = nearest.map_or(Vec3::ZERO, |nearest| mesh.velocity_at(nearest.location));
    let start = position + surface_velocity * duration;
    let step = (velocity - surface_velocity) * duration;
    let skin = SKIN * (start.abs() + step.abs()).element_sum();
    let (length, gap) = (step.length(), radius + skin);

    if let Some(hit) = mesh.raycast(start, step, length) {
        let normal = mesh.face_normal_at(hit.location);
        let normal = if hit.from_outside { normal } else { -normal };
        let approach = -step.dot(normal);
        let share = hit.distance / length - gap / approach;
        let share = if share > 0.0 { share } else { 0.0 };
        let depth = gap - (hit.distance / length - share) * approach;
        let position = start + step * share + normal * if depth > 0.0 { depth } else { 0.0 };
        return Some(Contact { share, position, normal, surface_velocity });
    }
    let end = start + step;
    let touched = mesh.closest(end, gap - 0.5 * skin)?;
    let foot = mesh.position_at(touched.location);
    let face = mesh.face_normal_at(touched.location);
    // Closer than the skin, rounding decides which side the offset points to.
    let normal = match (end - foot).try_normalize().filter(|_| end.distance(foot) > skin) {
        Some(normal) => normal,
        None if face.dot(start - foot) < 0.0 => -face,
        None => face,
    };
    let (depth, approach) = (gap - (end - foot).dot(normal), -step.dot(normal));
    let (share, position) = match approach > depth {
        true => (1.0 - depth / approach, end - step * (depth / approach)),
        false if approach > 0.0 => (0.0, start + normal * (depth - approach)),
        false => (1.0, end + normal * depth),
    };
    Some(Contact { share, position, normal, surface_velocity })
}
