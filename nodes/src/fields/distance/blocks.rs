//! Measures every voxel's distance to something, a small block at a time.

use floe_graph_core::base::threads;
use floe_graph_core::geometry::Bounds;
use floe_graph_core::geometry::field::Lattice;
use glam::Vec3;

/// Voxels along a block's side.
const SIDE: usize = 4;
/// The most points that are measured at once.
const BATCH: usize = SIDE * SIDE * SIDE;

/// Something to measure to.
pub trait Target: Sync {
    /// What makes a search quicker after a search nearby. It never changes an answer.
    type Hint: Default + Clone + Send;

    fn bounds(&self) -> Bounds;

    /// Tells `found` the index, distance and velocity for each point that is within `reach`.
    fn measure(
        &self,
        hints: &mut [Self::Hint],
        points: &[Vec3],
        reach: f32,
        found: impl FnMut(usize, f32, Vec3),
    );
}

/// Each voxel's distance, up to `reach`; then, if it `moves`, the three parts of the velocity.
pub fn measure<T: Target>(lattice: &Lattice, target: &T, reach: f32, moves: bool) -> Vec<Vec<f32>> {
    let mut parts = vec![vec![reach; lattice.len()]];
    parts.resize_with(if moves { 4 } else { 1 }, || vec![0.0; lattice.len()]);

    // Each task has some layers along the last axis that has several.
    let [width, height, depth] = lattice.size;
    let axis = if depth > 1 { 2 } else { 1 };
    let rows = SIDE * width * if depth > 1 { height } else { 1 };
    let mut slabs = Vec::from_iter(parts.iter_mut().map(|part| part.chunks_mut(rows)));
    let tasks = (0..lattice.size[axis].div_ceil(SIDE))
        .map(|slab| (slab, Vec::from_iter(slabs.iter_mut().filter_map(Iterator::next))));
    let Bounds { min, max } = target.bounds();
    let threads = threads::worth_waking(threads::allowed(), lattice.len(), 100);
    threads::for_each(threads, tasks, |(slab, mut parts)| {
        let (mut hints, mut middle_hint) = (vec![T::Hint::default(); BATCH], [T::Hint::default()]);
        let (mut points, mut at) = (Vec::with_capacity(BATCH), Vec::with_capacity(BATCH));
        let across = (0..if axis == 2 { height } else { 1 }).step_by(SIDE);
        for (x, y) in across.flat_map(|y| (0..width).step_by(SIDE).map(move |x| (x, y))) {
            let mut first = [x, y, 0];
            first[axis] = slab * SIDE;
            let last = [0, 1, 2].map(|axis| (first[axis] + SIDE).min(lattice.size[axis]) - 1);
            let block = Bounds { min: lattice.centre(first), max: lattice.centre(last) };
            if (min - block.max).max(block.min - max).max_element() > reach {
                continue;
            }
            let (mut is_near, further) = (false, (reach + block.diagonal() / 2.0) * 1.001);
            target.measure(&mut middle_hint, &[block.centre()], further, |_, _, _| is_near = true);
            if !is_near {
                continue;
            }
            points.clear();
            at.clear();
            for z in first[2]..=last[2] {
                for y in first[1]..=last[1] {
                    for x in first[0]..=last[0] {
                        points.push(lattice.centre([x, y, z]));
                        at.push(lattice.row([x, y, z]) - slab * rows);
                    }
                }
            }
            hints.fill(middle_hint[0].clone());
            target.measure(
                &mut hints[..points.len()],
                &points,
                reach,
                |index, distance, velocity| {
                    let values = [distance, velocity.x, velocity.y, velocity.z];
                    parts.iter_mut().zip(values).for_each(|(part, value)| part[at[index]] = value);
                },
            );
        }
    });
    parts
}
