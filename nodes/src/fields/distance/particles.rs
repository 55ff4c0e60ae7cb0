//! Distance to Particles.

use floe_graph_core::compiler::fields;
use floe_graph_core::geometry::Bounds;
use glam::Vec3;

use super::blocks::{self, Target};
use super::halves::{Half, halve};
use super::{Measuring, PerVoxel};
use crate::geometry::particles::{Chosen, Grain};
use crate::prelude::*;

pub fn node() -> NodeType {
    let about =
        "How far each voxel is from the nearest particle of a cloud, each of which is a ball.";
    let aliases = ["SDF from Points", "VDB from Particles", "Points to Volume", "Proximity"];
    let node = NodeType::new("distance_to_particles", "Distance to Particles", about);
    let node = &mut node.aliases(&aliases);
    let chosen = Chosen::new(node, "The particles.", "Read for each: its ball's full width.");
    let ports = Measuring::new(node);
    node.lowers(move |cx| {
        let (field, (reach, moves)) = (fields::own(cx)?, ports.read(cx)?);
        let (columns, ()) = chosen.read(cx, ports.velocity.is_read(cx), |_| Ok(()))?;
        let arguments = (field.lattice, columns, reach, moves);
        let made =
            cx.make("DistanceToParticles", arguments, |(lattice, columns, reach, moves)| {
                let balls = Balls::new(Grain::all(&columns).collect());
                Ok(PerVoxel(blocks::measure(&lattice, &balls, reach, moves)))
            })?;
        ports.give(cx, made)
    })
}

struct Balls {
    grains: Vec<Grain>,
    tree: Vec<Half>,
    /// For each node, the box round its centres and its greatest radius.
    boxes: Vec<(Bounds, f32)>,
}

/// A distance, and the index of the ball.
type Nearest = (f32, usize);

impl Balls {
    fn new(mut grains: Vec<Grain>) -> Self {
        let tree = halve(&mut grains, |grain| grain.position);
        let mut boxes = vec![(Bounds::EMPTY, 0.0); tree.len()];
        let both = |a: (Bounds, f32), b: (Bounds, f32)| (a.0.union(b.0), a.1.max(b.1));
        for (node, half) in tree.iter().enumerate().rev() {
            let own = |grain: &Grain| (Bounds::of([grain.position]), grain.size / 2.0);
            boxes[node] = match half.is_leaf() {
                true => grains[half.items.clone()].iter().map(own).fold(boxes[node], both),
                false => both(boxes[node + 1], boxes[tree[node + 1].past]),
            };
        }
        Self { grains, tree, boxes }
    }

    fn offer(&self, point: Vec3, ball: usize, best: &mut Nearest) {
        let Grain { position, size, .. } = self.grains[ball];
        let own = (point.distance(position) - size / 2.0, ball);
        if own < *best {
            *best = own;
        }
    }

    /// No ball of the node is nearer. Rounding keeps that so, as the sums are those of `offer`.
    fn least(&self, point: Vec3, node: usize) -> f32 {
        let (Bounds { min, max }, radius) = self.boxes[node];
        (min - point).max(point - max).max(Vec3::ZERO).length() - radius
    }

    fn search(&self, point: Vec3, node: usize, best: &mut Nearest) {
        let half = &self.tree[node];
        if half.is_leaf() {
            return half.items.clone().for_each(|ball| self.offer(point, ball, best));
        }
        let (low, high) = (node + 1, self.tree[node + 1].past);
        let (low, high) = ((self.least(point, low), low), (self.least(point, high), high));
        for (least, part) in if low.0 <= high.0 { [low, high] } else { [high, low] } {
            // Many particles at one spot would all be visited, if a tie were enough.
            if (least, self.tree[part].items.start) < *best {
                self.search(point, part, best);
            }
        }
    }
}

impl Target for Balls {
    type Hint = ();

    fn bounds(&self) -> Bounds {
        let (Bounds { min, max }, radius) = self.boxes[0];
        Bounds { min: min - radius, max: max + radius }
    }

    fn measure(
        &self,
        _: &mut [()],
        points: &[Vec3],
        reach: f32,
        mut found: impl FnMut(usize, f32, Vec3),
    ) {
        let mut last = None;
        for (index, &point) in points.iter().enumerate() {
            let mut best = (reach, usize::MAX);
            last.into_iter().for_each(|ball| self.offer(point, ball, &mut best));
            self.search(point, 0, &mut best);
            if let Some(grain) = self.grains.get(best.1) {
                found(index, best.0.max(-reach), grain.velocity);
                last = Some(best.1);
            }
        }
    }
}
