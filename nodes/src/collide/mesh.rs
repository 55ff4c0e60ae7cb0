//! Collide with Mesh: sweeps a particle, as a ball, along its step.

use floe_graph_core::geometry::Mesh;
use glam::Vec3;

use super::contact::collider;
use super::path::{Contact, Path};
use super::queries::{Around, Surface};
use crate::geometry::location::{Read, read, velocity_near};
use crate::geometry::{closest, top_speed};
use crate::prelude::*;

/// The gap left between a particle and what it hits, as a share of its coordinates: enough that
/// rounding never puts it on the other side.
pub const SKIN: f32 = 2e-6;

pub fn node() -> NodeType {
    let about = "Bounces particles off either side of a mesh, still or moving. However fast, none \
        passes through a still one. Put it just above Simulate Particles.";
    let aliases = ["Bounce Off Surface", "Obstacle", "POP Collision"];
    let node = &mut NodeType::new("collide_mesh", "Collide with Mesh", about).aliases(&aliases);
    let mesh = Port::geometry("mesh", "It need not be closed.").input(node);
    let first_contact = move |cx: &mut NodeContext, path: Path, radius| {
        let ball =
            (mesh.read(cx)?, path.position, path.velocity, (path.duration, path.ahead), radius);
        Ok(cx.query("SweepBall", ball, |(mesh, position, velocity, times, radius)| {
            sweep(&mesh, position, velocity, times, radius).unwrap_or_default()
        }))
    };
    collider(node, first_contact, move |cx, around| mesh.read(cx).map(|it| nearest(cx, it, around)))
}

fn nearest(cx: &mut NodeContext, mesh: Shared<Mesh>, around: Around) -> Surface {
    let Around { position, reach, ago } = around;
    let (top_speed, looks) = (top_speed(cx, mesh), reach.greater(0.0));
    if looks.0.known() == Some(false) {
        return Surface { top_speed, ..Surface::none(around) };
    }
    // A negative cutoff finds nothing, at no cost.
    let cutoff = |is_wanted: Bool, reach: Scalar| is_wanted.select(reach, (-1.0).into());
    // The mesh has moved on since, and would have carried the point along.
    let furthest = top_speed * ago;
    let (at, ..) = closest::within(
        cx,
        mesh,
        position,
        cutoff(looks & furthest.greater(0.0), reach + furthest),
    );
    let point = position + read(cx, Read::Velocity, mesh, at) * ago;
    let (at, foot, distance) = closest::within(cx, mesh, point, cutoff(looks, reach));
    let face = read(cx, Read::Normal, mesh, at);
    let [x, y, z] = point.map(Scalar::abs).0;
    // Nearer than this, rounding would turn the way to the foot.
    let is_clear = distance.greater((x + y + z) * (100.0 * SKIN));
    let side = (point - foot).dot(face).less(0.0).select(-face, face);
    Surface {
        found: !at.triangle.less(0),
        distance,
        normal: is_clear.select((point - foot).normalise(), side),
        velocity: read(cx, Read::Velocity, mesh, at),
        top_speed,
    }
}

/// The centre's path is a ray, so it passes through nothing. The ball's rim is tested where the
/// step ends, so in mid-step it may clip an edge.
fn sweep(
    mesh: &Mesh,
    position: Vec3,
    velocity: Vec3,
    (duration, ahead): (f32, f32),
    radius: f32,
) -> Option<Answer<Contact>> {
    // The mesh stands where it will be at the end of the step, so work in the frame of the surface.
    let surface_velocity = velocity_near(mesh, position);
    let start = position + surface_velocity * ahead;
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
        return Some(Contact { found: true, share, position, normal, surface_velocity });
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
    Some(Contact { found: true, share, position, normal, surface_velocity })
}
