//! Text, and curves that are filled as zones and meshes.

mod filling;
mod fonts;
mod nodes;

use floe_graph_core::geometry::curves::Curve;
use floe_graph_core::geometry::region::{Region, Rule};
use floe_graph_core::geometry::{Bounds, Mesh};
use floe_graph_core::io::font::{Block, Font, Setting};

/// From the origin, along the baseline.
const PLAIN: Setting = Setting {
    size: 1.0,
    letter_spacing: 0.0,
    line_spacing: 1.2,
    align: 0.0,
    block: Block::FirstBaseline,
};

fn set(text: &str, how: Setting) -> Curve {
    Curve::new(Font::built_in().outlines("", text, how).unwrap()).unwrap()
}

fn bounds(curve: &Curve) -> Bounds {
    Bounds::of(curve.points().flatten().copied())
}

/// With no point of the curve left out.
fn exact(curve: &Curve) -> Region {
    Region::new(curve, Rule::AsDrawn, 0.0).unwrap()
}

/// By the divergence theorem, once it is seen that every edge is met by one that runs the other way.
#[track_caller]
fn volume(mesh: &Mesh) -> f64 {
    let (mut edges, mut sum) = (std::collections::BTreeMap::new(), 0.0);
    for corners in (0..mesh.triangles().len()).map(|triangle| mesh.corners(triangle)) {
        let keys = corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
        for (from, to) in [0, 1, 2].map(|at| (keys[at], keys[(at + 1) % 3])) {
            *edges.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        sum += a.dot(b.cross(c)) / 6.0;
    }
    assert!(edges.values().all(|&count| count == 0), "the mesh has a gap");
    sum
}
