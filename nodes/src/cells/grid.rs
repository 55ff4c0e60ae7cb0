//! The empty grid.

use floe_graph_core::geometry::grid::{Grid, Side};

use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "Cells for grains to lie in. A cell's position is its column, row and layer, from \
        0, with row 0 at the floor.";
    let aliases = ["Matrix", "Voxel Grid", "Cellular Automaton"];
    let node = NodeType::new("cell_grid", "Cell Grid", about).aliases(&aliases);
    let node = &mut node.duty(Duty::Grid(["width", "height", "depth"]));
    let size = (
        Port::integer("width", "Columns.").default(160).range(1, 1024).per_step(node),
        Port::integer("height", "Rows.").default(90).range(1, 1024).per_step(node),
        Port::integer("depth", "Layers: 1 for a 2D grid.").default(1).range(1, 256).per_step(node),
    );
    let about = "Solid stops grains. Open deletes those that leave. Wrap joins it to the opposite \
        side.";
    let mut side = |id| Port::choice(id, &["solid", "open", "wrap"], about).input(node);
    let sides = [["left", "right"], ["bottom", "top"], ["back", "front"]];
    let sides = sides.map(|ids| ids.map(&mut side));
    let grid = Port::grid("grid", "It has no walls yet.").output(node);
    node.gives(grid, move |cx| {
        let side = |name: String| match &*name {
            "open" => Side::Open,
            "wrap" => Side::Wrap,
            _ => Side::Solid,
        };
        let (sides, size) = (sides.read(cx)?.map(|names| names.map(side)), size.read(cx)?);
        // A size that is known now is refused now, so that `floe check` reports it.
        if let [Some(x), Some(y), Some(z)] = <[Int; 3]>::from(size).map(|cells| cells.0.known()) {
            Grid::check_size([x, y, z]).map_err(|error| cx.fail(error))?;
        }
        cx.build(EmptyGrid(sides), size)
    })
}

#[derive(Hash)]
struct EmptyGrid([[Side; 2]; 3]);

impl Builder for EmptyGrid {
    type Takes = (Int, Int, Int);
    type Makes = Grid;

    fn build(&self, size: Given<Self::Takes>) -> Built<Self> {
        Ok(Grid::new(size.into(), self.0)?.into())
    }
}
