//! Distance to Voxels: an exact Euclidean transform, one axis at a time.
//!
//! It is Felzenszwalb and Huttenlocher's lower envelope of parabolas. Ours stand on the faces
//! between voxels, so that a distance is to a voxel's cube and not to its centre.

use floe_graph_core::base::threads;
use floe_graph_core::compiler::fields;
use floe_graph_core::geometry::field::{Edge, Lattice};

use super::{FAR, PerVoxel, own_value};
use crate::prelude::*;

/// Lines that are fetched together, since their values lie side by side.
const TOGETHER: usize = 16;

pub fn node() -> NodeType {
    let about = "How far each voxel is from those for which something holds, such as a picture's \
        black pixels. It is measured again only when those change.";
    let aliases = ["Distance Transform", "SDF from Mask", "Image to SDF", "Distance to Walls"];
    let node = NodeType::new("distance_to_voxels", "Distance to Voxels", about);
    let node = &mut node.aliases(&aliases);
    let inside = Port::bool("inside", "Whether the voxel is solid.").input(node);
    let about = "To the nearest face between a solid voxel and another; negative inside.";
    let distance = Port::scalar("distance", about).output(node);
    node.gives(distance, move |cx| {
        let field = fields::own(cx)?;
        let arguments = (field.lattice, Each(field.read(cx, |cx| inside.read(cx))?));
        let made = cx.make("DistanceToVoxels", arguments, |(lattice, inside)| {
            Ok(PerVoxel(vec![transform(&lattice, |row| inside.at(row))]))
        })?;
        Ok(own_value(cx, made, 0))
    })
}

fn transform(lattice: &Lattice, is_inside: impl Fn(usize) -> bool) -> Vec<f32> {
    // Squares of distances in voxels, each with its voxel's sign.
    let unknown = |row| if is_inside(row) { f32::NEG_INFINITY } else { f32::INFINITY };
    let mut squares = Vec::from_iter((0..lattice.len()).map(unknown));
    let mut turned = vec![0.0; squares.len()];
    let threads = threads::worth_waking(threads::allowed(), squares.len(), 20);
    let mut envelopes = vec![Envelope::default(); threads];
    // Each round works along the slowest axis and makes it the fastest, so three restore the order.
    for axis in (0..3).rev().filter(|&axis| lattice.size[axis] > 1) {
        let (count, wraps) = (lattice.size[axis], lattice.edges[axis][0] == Edge::Wrapped);
        let tasks = turned.chunks_mut(TOGETHER * count).enumerate();
        threads::share_out(&mut envelopes, tasks, |envelope, (task, lines)| {
            for (along, layer) in squares.chunks(squares.len() / count).enumerate() {
                let each = lines.chunks_mut(count).zip(&layer[task * TOGETHER..]);
                each.for_each(|(line, &square)| line[along] = square);
            }
            for line in lines.chunks_mut(count) {
                if wraps {
                    let mut thrice = line.repeat(3);
                    envelope.lower(&mut thrice);
                    line.copy_from_slice(&thrice[count..][..count]);
                } else {
                    envelope.lower(line);
                }
            }
        });
        std::mem::swap(&mut squares, &mut turned);
    }
    let root = |square: f32| (square.abs().sqrt() * lattice.voxel).min(FAR).copysign(square);
    squares.iter_mut().for_each(|square| *square = root(*square));
    squares
}

#[derive(Clone, Copy)]
struct Parabola {
    place: f64,
    /// Its lowest value, plus the square of its place.
    lift: f64,
    /// Where it becomes the lowest.
    from: f64,
}

#[derive(Clone, Default)]
struct Envelope(Vec<Parabola>);

impl Envelope {
    /// Lets each voxel of a line find its way along that too.
    fn lower(&mut self, line: &mut [f32]) {
        let mut left = line.len();
        for (index, run) in line.chunk_by_mut(|a, b| (*a < 0.0) == (*b < 0.0)).enumerate() {
            left -= run.len();
            self.0.clear();
            // Where a run meets another is the surface, and nothing beyond can be nearer.
            let end = |meets: bool| if meets { 0.0 } else { f32::INFINITY };
            self.add(0, end(index > 0));
            for face in 1..run.len() {
                self.add(face, run[face - 1].abs().min(run[face].abs()));
            }
            self.add(run.len(), end(left > 0));
            let mut lowest = &self.0[..];
            for (voxel, square) in run.iter_mut().enumerate().filter(|_| !self.0.is_empty()) {
                let centre = voxel as f64 + 0.5;
                while lowest.get(1).is_some_and(|next| next.from <= centre) {
                    lowest = &lowest[1..];
                }
                let found = lowest[0].lift + centre * (centre - 2.0 * lowest[0].place);
                *square = square.abs().min(found as f32).copysign(*square);
            }
        }
    }

    fn add(&mut self, face: usize, height: f32) {
        if height == f32::INFINITY {
            return;
        }
        let (place, mut from) = (face as f64, f64::NEG_INFINITY);
        let lift = f64::from(height) + place * place;
        while let Some(last) = self.0.last() {
            from = (lift - last.lift) / (2.0 * (place - last.place));
            if from > last.from {
                break;
            }
            self.0.pop();
        }
        self.0.push(Parabola { place, lift, from });
    }
}
