//! Field Zone: a distance on voxels, wherever a zone is taken.

use std::rc::Rc;

use floe_graph_core::base::hash::pair;
use floe_graph_core::compiler::fields::{self, Field};
use floe_graph_core::geometry::field::{Beyond, Edge, Padded};
use glam::Vec3;

use super::FAR;
use crate::fields::sample::blend;
use crate::prelude::*;
use crate::zones::probe::{Ball, Sighting};
use crate::zones::{Side, zone};

pub fn node() -> NodeType {
    let about = "The part of a field where a distance is below 0. It ends at the field's box; a 2D \
        field's has any depth.";
    let aliases = ["SDF Zone", "Volume Collider", "SDF Collider", "Emit from Field", "Level Set"];
    let node = &mut NodeType::new("field_zone", "Field Zone", about).aliases(&aliases);
    let cloud = Port::cloud("cloud", "The field; empty for this one.").label("Field").input(node);
    let about = "Read for the voxels. Left alone, their `distance`.";
    let distance = Port::scalar("distance", about).or_attribute("distance").deferred().input(node);
    let about =
        "Read for the voxels: how the zone moves, so that it carries and throws what hits it.";
    let velocity = Port::vector("velocity", about).unit("/s").deferred().input(node);
    zone(node, move |cx, position, draws| {
        let field = cloud.read(cx).and_then(|cloud| fields::of(cx, cloud))?;
        let read = |cx: &mut NodeContext| super::read(cx, field, distance);
        let distances =
            if velocity.is_given(cx) { moments::at_step_end(cx, read) } else { read(cx) }?;
        let distances = field.padded(cx, distances.0, Beyond::Slope);

        let cells = cx.make("FilledVoxels", distances, |distances| Ok(Filled::of(&distances)))?;
        let arguments = (distances, cells, Vector(draws));
        let point: Vector = cx.query("PointInField", arguments, |(distances, cells, draws)| {
            cells.random_point(&distances, draws)
        });
        let point = point - way_to_come(cx, field, velocity, point)?;

        let shift = way_to_come(cx, field, velocity, position)?;
        let at = (distances, position + shift);
        let side = Side {
            distance: cx.query("FieldDistance", at, |(all, at)| distance_at(&all, at)),
            normal: cx.query("FieldNormal", at, |(all, at)| normal_at(&all, at)),
        };
        let trace = move |cx: &mut NodeContext, ball: Ball| {
            cx.query("TraceField", (distances, ball), |(all, ball)| trace(&all, ball))
        };
        Ok((point, Sighting::traced(side, -shift, Rc::new(trace))))
    })
}

/// How far the zone near a point goes from the moment that is being read to the end of the step.
fn way_to_come(
    cx: &mut NodeContext,
    field: Field,
    velocity: Input<Vector>,
    point: Vector,
) -> Lowered<Vector> {
    let Some(lag) = moments::lag(cx).filter(|_| velocity.is_given(cx)) else {
        return Ok(0.0.into());
    };
    let velocity = moments::at_step_end(cx, |cx| field.read(cx, |cx| velocity.read(cx)))?;
    let velocity = Vector(velocity.vars().map(|part| blend(cx, field, part, point)));
    Ok(velocity * (lag * cx.settings().step_length()))
}

/// How a point lies to a field's box. Along a wrapped axis, and a flat field's Z, that has no ends.
struct InBox {
    /// The nearest point of the box, in voxels from the centre of the border's first.
    place: Vec3,
    /// From there to the point.
    beyond: Vec3,
    /// To the nearest side, negative within; and the way out through it.
    side: (f32, Vec3),
}

impl InBox {
    #[inline(always)]
    fn new(Padded { lattice, .. }: &Padded, point: Vec3) -> Self {
        let mut found = Self { place: Vec3::ZERO, beyond: Vec3::ZERO, side: (-FAR, Vec3::Y) };
        for axis in 0..lattice.axes() {
            let count = lattice.size[axis] as f32;
            let along = (point[axis] - lattice.corner[axis]) / lattice.voxel;
            if lattice.edges[axis][0] == Edge::Wrapped {
                found.place[axis] = along - (along / count).floor() * count + 0.5;
                continue;
            }
            let within = along.clamp(0.0, count);
            (found.place[axis], found.beyond[axis]) =
                (within + 0.5, (along - within) * lattice.voxel);
            let (gap, sign) =
                if along < count / 2.0 { (-along, -1.0) } else { (along - count, 1.0) };
            if gap * lattice.voxel > found.side.0 {
                found.side = (gap * lattice.voxel, Vec3::AXES[axis] * sign);
            }
        }
        found
    }
}

#[inline(always)]
fn blended(padded: &Padded, place: Vec3) -> f32 {
    let (values, [_, line, layer], size) = (padded.floats(), padded.strides, padded.lattice.size);
    let split = |axis: usize| {
        let index = (place[axis] as u32 as usize).min(size[axis]);
        (index, place[axis] - index as f32)
    };
    let ((x, right), (y, up), (z, forth)) = (split(0), split(1), split(2));
    let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
    let along = |first: usize| mix(values[first], values[first + 1], right);
    let across = |first: usize| mix(along(first), along(first + line), up);
    let first = x + y * line + z * layer;
    if layer == 0 { across(first) } else { mix(across(first), across(first + layer), forth) }
}

/// Outside the box it is never more than the truth, so nothing that goes by it overshoots.
fn distance_at(padded: &Padded, point: Vec3) -> f32 {
    let InBox { place, beyond, side } = InBox::new(padded, point);
    match blended(padded, place) {
        own if own > 0.0 && side.0 > 0.0 => beyond.extend(own).length(),
        _ if side.0 > 0.0 => beyond.length(),
        own if own < side.0 => side.0,
        own => own,
    }
}

fn normal_at(padded: &Padded, point: Vec3) -> Vec3 {
    let InBox { place, beyond, side } = InBox::new(padded, point);
    let own = blended(padded, place);
    if own <= 0.0 && own < side.0 {
        return beyond.normalize_or(side.1);
    }
    // Across a whole voxel, so that it turns without steps.
    let mut rise = Vec3::ZERO;
    for axis in 0..padded.lattice.axes() {
        let half = Vec3::AXES[axis] / 2.0;
        rise[axis] = blended(padded, place + half) - blended(padded, place - half);
    }
    // Where it is level there is no nearest surface, but away from the middle is a way out.
    let way = rise.try_normalize().unwrap_or(side.1);
    if side.0 > 0.0 { (way * own + beyond).normalize_or(way) } else { way }
}

/// Steps by the room that there is. It lets a ball graze what it slides on.
fn trace(padded: &Padded, ball: Given<Ball>) -> f32 {
    const MOST_STEPS: usize = 4096;
    const HALVINGS: usize = 5;
    let (voxel, length) = (padded.lattice.voxel, ball.step.length());
    let sign = if ball.is_inside { -1.0 } else { 1.0 };
    let distance = |share: f32| sign * distance_at(padded, ball.from + ball.step * share);
    let at_start = distance(0.0);
    let least = at_start.min(ball.radius) - 0.02 * voxel;
    let (mut clear, mut room) = (0.0, at_start - least);
    for _ in 0..MOST_STEPS {
        if !(clear < 1.0 && room < length * (1.0 - clear)) {
            break;
        }
        let mut next = (clear + room.max(voxel / 4.0) / length).min(1.0);
        room = distance(next) - least;
        if room < 0.0 {
            for _ in 0..HALVINGS {
                let middle = (clear + next) / 2.0;
                *if distance(middle) < least { &mut next } else { &mut clear } = middle;
            }
            return clear;
        }
        clear = next;
    }
    0.0
}

/// The voxels that may hold some of the zone.
struct Filled {
    rows: Vec<u32>,
    deepest: usize,
}

impl Filled {
    fn of(padded: &Padded) -> Self {
        let (lattice, mut rows, mut deepest) = (&padded.lattice, Vec::new(), (f32::MAX, 0));
        for row in 0..lattice.len() {
            let place = lattice.place(row);
            let word: usize = (0..3).map(|axis| (place[axis] + 1) * padded.strides[axis]).sum();
            let distance = padded.floats()[word];
            // No point of a voxel is further than this from its centre.
            rows.extend((distance < 0.87 * lattice.voxel).then_some(row as u32));
            if distance < deepest.0 {
                deepest = (distance, row);
            }
        }
        Self { rows, deepest: deepest.1 }
    }

    /// Even by volume. If the zone has next to none, the centre of the voxel that is most inside.
    fn random_point(&self, padded: &Padded, draws: Vec3) -> Vec3 {
        const TRIES: u32 = 64;
        let (lattice, key) =
            (&padded.lattice, draws.to_array().map(f32::to_bits).into_iter().fold(0, pair));
        for attempt in (0..TRIES).filter(|_| !self.rows.is_empty()) {
            let bits = |draw: u32| pair(pair(key, attempt), draw);
            let row = self.rows[((u64::from(bits(3)) * self.rows.len() as u64) >> 32) as usize];
            let mut point = lattice.centre(lattice.place(row as usize));
            for axis in 0..lattice.axes() {
                point[axis] +=
                    ((bits(axis as u32) >> 8) as f32 / 16_777_216.0 - 0.5) * lattice.voxel;
            }
            if distance_at(padded, point) <= 0.0 {
                return point;
            }
        }
        lattice.centre(lattice.place(self.deepest))
    }
}
