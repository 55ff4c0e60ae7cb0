//! Keeps wires that take the same gap side by side. Those from one output may share a lane.

use std::collections::BTreeMap;

use eframe::egui::{Pos2, Rangef};

use super::obstacles::Obstacles;

const SPACING: f32 = 6.0;
/// How many lanes are tried on each side.
const TRIED: u8 = 10;

/// By the axis across them and their place on it: the stretches that are taken, and from where.
#[derive(Default)]
pub struct Lanes(BTreeMap<(usize, i32), Vec<(Rangef, Pos2)>>);

/// For a level or upright piece: the axis across it, its place on that, and its stretch.
fn lane(a: Pos2, b: Pos2) -> (usize, i32, Rangef) {
    let across = usize::from(a.y == b.y);
    let (from, to) = (a[1 - across], b[1 - across]);
    (across, a[across] as i32, Rangef::new(from.min(to), from.max(to)))
}

impl Lanes {
    pub fn take(&mut self, way: &[Pos2], output: Pos2) {
        for piece in way.windows(2) {
            let (across, at, stretch) = lane(piece[0], piece[1]);
            self.0.entry((across, at)).or_default().push((stretch, output));
        }
    }

    fn is_free(&self, a: Pos2, b: Pos2, output: Pos2) -> bool {
        let ((across, at, stretch), near) = (lane(a, b), SPACING as i32 - 2);
        let lanes = self.0.range((across, at - near)..=(across, at + near));
        let mut taken = lanes.flat_map(|(_, taken)| taken);
        !taken.any(|&(other, of)| of != output && other.intersects(stretch))
    }

    /// Moves each inner piece of a way into the nearest free lane that the cards leave it.
    pub fn fit(&self, way: &mut [Pos2], output: Pos2, obstacles: &Obstacles) {
        let ends = [way[0], way[way.len() - 1]];
        for first in 0..way.len().saturating_sub(3) {
            let old: [Pos2; 4] = std::array::from_fn(|at| way[first + at]);
            if self.is_free(old[1], old[2], output) {
                continue;
            }
            let (across, ..) = lane(old[1], old[2]);
            let steps = (1..=TRIED).flat_map(|step| [-1.0, 1.0].map(|side| side * f32::from(step)));
            let mut moved = steps.map(|step| {
                let mut new = old;
                new[1][across] += step * SPACING;
                new[2][across] += step * SPACING;
                new
            });
            let free = moved.find(|new| {
                // The pieces before and after must neither turn round nor vanish.
                let length = |of: &[Pos2; 4], at: usize| of[at + 1][across] - of[at][across];
                [0, 2].iter().all(|&at| length(new, at) * length(&old, at).signum() >= SPACING)
                    && self.is_free(new[1], new[2], output)
                    && obstacles.let_pass(new, ends)
            });
            way[first..first + 4].copy_from_slice(&free.unwrap_or(old));
        }
    }
}
