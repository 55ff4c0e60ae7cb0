//! Cuts a layer into parts that fit the card's buffers, and puts clear parts back in order.

use std::borrow::Cow;
use std::ops::Range;

use floe_nodes::scene::{Layer, Mesh, Shape};

use crate::joints::RIVALS;

/// No buffer is larger, whatever the card allows: the shaders count in 32 bits.
const LARGEST: u64 = 1 << 30;
/// About the most draw calls that putting layers in order may take.
const CALLS: usize = 4096;

const JOINT_BYTES: usize = size_of::<[f32; 11]>();

/// The bytes in the largest buffer.
pub(super) fn room(limits: &wgpu::Limits) -> usize {
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(LARGEST) as usize & !3
}

/// Some copies of some of a shape.
#[derive(Clone)]
pub(super) struct Part {
    pub rows: Range<usize>,
    /// `None` for the whole shape.
    pub triangles: Option<Range<usize>>,
}

impl Part {
    pub fn all(layer: &Layer, room: usize) -> Vec<Self> {
        let mut pieces = vec![None];
        if let Shape::Mesh(poses) = &layer.shape {
            let (vertex, count) = (24 * poses.len() + 24, poses[0].triangles().len());
            if (vertex * poses[0].positions().len()).max(12 * count) > room {
                pieces = ranges(count, room / (3 * vertex)).map(Some).collect();
            }
        }
        let rows = ranges(layer.count, room / (4 * layer.columns().count()));
        let part = |rows: &Range<usize>, triangles| Self { rows: rows.clone(), triangles };
        rows.flat_map(|rows| Vec::from_iter(pieces.iter().map(|it| part(&rows, it.clone()))))
            .collect()
    }

    /// Its triangles' corners, and the vertices that those number if they are not the mesh's own.
    pub fn corners<'a>(&self, mesh: &'a Mesh) -> (Cow<'a, [u32]>, Option<Vec<u32>>) {
        let Some(triangles) = self.triangles.clone() else {
            return (mesh.triangles().as_flattened().into(), None);
        };
        let corners = mesh.triangles()[triangles].as_flattened();
        let mut used = corners.to_vec();
        used.sort_unstable();
        used.dedup();
        let renumber = |vertex: &u32| used.partition_point(|used| used < vertex) as u32;
        (corners.iter().map(renumber).collect(), Some(used))
    }
}

/// For each part of a layer of strands: the joints whose pieces it draws, and the joints that it
/// needs for that, which take in those pieces' rivals.
pub(super) fn stretches(joints: usize, room: usize) -> impl Iterator<Item = [Range<usize>; 2]> {
    let margin = (RIVALS + 1).min(room / JOINT_BYTES / 3);
    ranges(joints, room / JOINT_BYTES - 2 * margin).map(move |own| {
        [own.clone(), own.start.saturating_sub(margin)..joints.min(own.end + margin)]
    })
}

fn ranges(count: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let most = most.max(1);
    (0..count).step_by(most).map(move |start| start..count.min(start + most))
}

/// Runs of copies, each from one of some lists of rising nearness, that go from back to front.
///
/// A call for each change of list could be a call for each particle. So the depth is cut into
/// slices, at evenly spaced copies of each list, and within a slice the lists keep their order.
/// Short lists are cut at every copy, and come out exactly.
pub(super) fn interleave(lists: &[&[u32]]) -> Vec<(usize, Range<u32>)> {
    let cuts_each = (CALLS / lists.len().pow(2).max(1)).max(16);
    let chosen = lists.iter().flat_map(|list| list.iter().step_by(list.len() / cuts_each + 1));
    let mut cuts: Vec<u32> = chosen.flat_map(|&at| [at.saturating_sub(1), at]).collect();
    cuts.push(u32::MAX);
    cuts.sort_unstable();
    cuts.dedup();

    let (mut runs, mut done) = (Vec::<(usize, Range<u32>)>::new(), vec![0; lists.len()]);
    for cut in cuts {
        for (index, (list, done)) in lists.iter().zip(&mut done).enumerate() {
            let end = list.partition_point(|&nearness| nearness <= cut) as u32;
            match runs.last_mut() {
                _ if end == *done => {}
                Some((last, run)) if *last == index => run.end = end,
                _ => runs.push((index, *done..end)),
            }
            *done = end;
        }
    }
    runs
}
