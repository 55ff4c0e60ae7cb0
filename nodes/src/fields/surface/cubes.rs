//! The triangles of marching cubes, for each way in which a cube's corners can be inside.
//!
//! The table is worked out from one rule for faces: each run of inside corners is cut off alone.
//! Two cubes then agree on the face between them, so every edge has exactly two triangles.

use std::sync::LazyLock;

/// A cube's edge: its lower corner, whose bits are X, Y and Z, and the axis along which it runs.
pub type CubeEdge = (usize, usize);

/// By the bits of the corners that are inside. They go anticlockwise, seen from outside.
pub static TRIANGLES: LazyLock<Vec<Vec<[CubeEdge; 3]>>> = LazyLock::new(|| {
    (0..256).map(|inside| rings(inside).iter().flat_map(|ring| fan(ring)).collect()).collect()
});

/// The closed lines in which the surface meets the cube's faces.
fn rings(inside: usize) -> Vec<Vec<CubeEdge>> {
    let mut cuts = Vec::new();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
        let [u, v] = [1 + side, 2 - side].map(|turn| 1usize << ((axis + turn) % 3));
        let corner = |at: usize| [0, v, u | v, u][at % 4] | side << axis;
        let is_inside = |at: usize| inside >> corner(at) & 1 == 1;
        let edge_after = |at: usize| {
            let (from, to) = (corner(at), corner(at + 1));
            (from & to, (from ^ to).trailing_zeros() as usize)
        };
        for before in (0..4).filter(|&at| !is_inside(at) && is_inside(at + 1)) {
            let last = (before + 1..before + 4).find(|&at| !is_inside(at + 1));
            cuts.extend(last.map(|last| (edge_after(before), edge_after(last))));
        }
    }
    let mut rings = Vec::new();
    while let Some((first, mut next)) = cuts.pop() {
        let mut ring = vec![first];
        while let Some(cut) = cuts.iter().position(|cut| cut.0 == next) {
            ring.push(next);
            next = cuts.remove(cut).1;
        }
        rings.push(ring);
    }
    rings
}

/// No spoke may lie in a face of the cube, where the next cube could have one too.
fn fan(ring: &[CubeEdge]) -> Vec<[CubeEdge; 3]> {
    let at = |index: usize| ring[index % ring.len()];
    let share_a_face = |a: CubeEdge, b: CubeEdge| {
        (0..3).any(|axis| axis != a.1 && axis != b.1 && (a.0 ^ b.0) >> axis & 1 == 0)
    };
    let fits = |&hub: &usize| (2..ring.len() - 1).all(|far| !share_a_face(at(hub), at(hub + far)));
    let hub = (0..ring.len()).find(fits).expect("every ring has such a hub");
    (1..ring.len() - 1).map(|near| [hub, hub + near, hub + near + 1].map(at)).collect()
}
