//! Drawing a grid: its grains, its walls and its extent.

use floe_graph_core::geometry::grid::Grid;
use glam::{UVec3, Vec3, Vec4};

use super::particles::{colour, cube, shown};
use crate::prelude::*;
use crate::scene::{Bounds, Column, Layer, Segment, Shape, Showing};

pub fn draw_cells() -> NodeType {
    let about = "Shows grains and walls as crisp squares, or in a 3D grid as cubes.";
    let node = &mut NodeType::new("draw_cells", "Draw Cells", about).aliases(&["Pixels", "Voxels"]);
    let grid = Port::grid("grid", "The grid that they lie in.").per_step(node);
    let colour = colour().input(node);
    let mask = shown().input(node);
    let about = "Of the walls. With an alpha of 0 they are hidden.";
    let wall_colour =
        Port::colour("wall_colour", about).default([0.16, 0.17, 0.21, 1.0]).per_step(node);
    let about = "Fills a 2D grid, behind the grains, and outlines a 3D one.";
    let behind = Port::colour("backdrop", about).default([0.016, 0.019, 0.028, 1.0]).per_step(node);
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let grid = showing.once(cx, grid)?;
        let (tint, behind) = (showing.once(cx, wall_colour)?, showing.once(cx, behind)?);
        let look = showing.particles(cx, colour, mask)?;
        showing.show(cx, move |canvas| {
            let (grid, tint) = (canvas.get(&grid)?, canvas.get(&tint)?);
            let shape = if grid.size()[2] == 1 { Shape::Cell } else { cube() };
            for layer in backdrop(&grid, canvas.get(&behind)?) {
                canvas.add_part("backdrop", layer);
            }
            if tint.w > 0.0 {
                let walls = canvas.lister.walls.get(&grid, (), || walls(&grid, shape.clone()));
                canvas.add_part("walls", Layer { tint, ..walls });
            }
            let grains = canvas.particles(&look, shape);
            canvas.add(Layer { size: Column::Same(1.0), ..grains });
            Some(())
        })
    })
}

fn walls(grid: &Grid, shape: Shape) -> Layer {
    let cells: Vec<_> = grid.walls().map(|cell| UVec3::from(cell).as_vec3()).collect();
    Layer { size: Column::Same(1.0), ..Layer::marks(shape, &cells, Vec4::ONE, 0.0) }
}

/// Even when it cannot be seen, its outline makes a camera frame the whole grid.
fn backdrop(grid: &Grid, colour: Vec4) -> Vec<Layer> {
    let size = UVec3::from(grid.size()).as_vec3();
    let (low, high) = (Vec3::splat(-0.5), size - 0.5);
    if size.z == 1.0 {
        let middle = (low.y + high.y) / 2.0;
        let across = Segment { ends: [low.x, high.x].map(|x| Vec3::new(x, middle, 0.0)), colour };
        let diagonal = Segment { ends: [low.with_z(0.0), high.with_z(0.0)], colour: Vec4::ZERO };
        let filling = Layer { size: Column::Same(size.y), ..Layer::lines(&[across], 0.0) };
        return vec![filling, Layer::lines(&[diagonal], 0.0)];
    }
    // A thin line must be brighter than a field to be seen as much.
    let colour = (colour * 5.0).with_w(colour.w);
    vec![Layer::edges(Bounds { min: low, max: high }, colour)]
}
