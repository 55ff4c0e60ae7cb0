//! Curves, gates, walls and the extent of a grid, as items.

use floe_graph_core::cells::Grid;
use floe_graph_core::curves::Curve;
use glam::{BVec3, UVec3, Vec3, Vec4};

use crate::draw::{Column, Item, Segment, Shape};

pub(super) fn curve(curve: &Curve, colour: Vec4, width: f32) -> Item {
    let pairs = curve.points().flat_map(|strand| strand.windows(2));
    let segments: Vec<_> = pairs.map(|pair| Segment { ends: [pair[0], pair[1]], colour }).collect();
    Item::lines(&segments, width)
}

/// Gates are lines, and waypoints, which have no width, are rings.
pub(super) fn gates(curve: &Curve, colour: Vec4, width: f32) -> [Item; 2] {
    let (mut lines, mut rings) = (Vec::new(), Vec::new());
    for gate in curve.gates() {
        match gate.across == Vec3::ZERO {
            true => rings.push(gate.centre),
            false => lines.push(Segment {
                ends: [gate.centre - gate.across, gate.centre + gate.across],
                colour,
            }),
        }
    }
    [Item::lines(&lines, width), Item::marks(Shape::Ring, &rings, colour, 10.0)]
}

pub(super) fn walls(grid: &Grid, shape: Shape) -> Item {
    let cells: Vec<_> = grid.walls().map(|cell| UVec3::from(cell).as_vec3()).collect();
    Item { size: Column::Same(1.0), ..Item::marks(shape, &cells, Vec4::ONE, 0.0) }
}

/// Even when it cannot be seen, its outline makes a camera frame the whole grid.
pub(super) fn backdrop(grid: &Grid, colour: Vec4) -> Vec<Item> {
    let size = UVec3::from(grid.size()).as_vec3();
    let (low, high) = (Vec3::splat(-0.5), size - 0.5);
    if size.z == 1.0 {
        let middle = (low.y + high.y) / 2.0;
        let across = Segment { ends: [low.x, high.x].map(|x| Vec3::new(x, middle, 0.0)), colour };
        let diagonal = Segment { ends: [low.with_z(0.0), high.with_z(0.0)], colour: Vec4::ZERO };
        let filling = Item { size: Column::Same(size.y), ..Item::lines(&[across], 0.0) };
        return vec![filling, Item::lines(&[diagonal], 0.0)];
    }
    let corner =
        |bits: u32| Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), high, low);
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit)));
    // A thin line must be brighter than a field to be seen as much.
    let colour = (colour * 5.0).with_w(colour.w);
    let segment = |(from, to)| Segment { ends: [corner(from), corner(to)], colour };
    vec![Item::lines(&edges.filter(|(from, to)| from != to).map(segment).collect::<Vec<_>>(), 1.0)]
}
