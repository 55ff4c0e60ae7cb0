//! The empty grid.

use floe_graph_core::base::Resource;
use floe_graph_core::geometry::grid::{Grid, Side};
use floe_graph_core::program::{Arguments, Builder};

use crate::prelude::*;

const SIZE: [&str; 3] = ["width", "height", "depth"];
const SIDES: [[&str; 2]; 3] = [["left", "right"], ["bottom", "top"], ["back", "front"]];

/// Arguments: the size.
#[derive(Debug)]
struct Empty([[Side; 2]; 3]);

impl Builder for Empty {
    fn build(&self, arguments: Arguments, _: Option<&Resource>) -> Result<Resource, String> {
        Grid::new([0, 1, 2].map(|axis| arguments.value(axis)), self.0)
            .map(Resource::new)
            .map_err(|error| error.to_string())
    }
}

pub fn node() -> NodeType {
    let node = NodeType::new(
        "cell_grid",
        "Cell Grid",
        "Cells for grains to lie in. A cell's position is its column, row and layer, from 0, with row 0 at the floor.",
    )
    .aliases(&["Matrix", "Voxel Grid", "Cellular Automaton"])
    .duty(Duty::Grid(["width", "height", "depth"]))
    .input(Port::integer("width", "Columns.").default(160).range(1, 1024))
    .input(Port::integer("height", "Rows.").default(90).range(1, 1024))
    .input(Port::integer("depth", "Layers: 1 for a 2D grid.").default(1).range(1, 256));
    let beyond =
        "Solid stops grains. Open deletes those that leave. Wrap joins it to the opposite side.";
    let sides =
        SIDES.as_flattened().iter().map(|id| Port::choice(id, &["solid", "open", "wrap"], beyond));
    sides
        .fold(node, NodeType::input)
        .output(Port::grid("grid", "It has no walls yet."))
        .lower(lower)
}

fn lower(cx: &mut NodeContext) -> Lowered {
    let mut sides = [[Side::Solid; 2]; 3];
    for (side, port) in sides.as_flattened_mut().iter_mut().zip(SIDES.as_flattened()) {
        *side = match &*cx.text(port)? {
            "open" => Side::Open,
            "wrap" => Side::Wrap,
            _ => Side::Solid,
        };
    }
    let size = cx.per_step_vars(&SIZE)?;
    // A size that is known now is refused now, so that `floe check` reports it.
    if let [Some(width), Some(height), Some(depth)] = [0, 1, 2].map(|axis| size[axis].known()) {
        Grid::check_size([width, height, depth]).map_err(|error| cx.fail(error.to_string()))?;
    }
    let grid = cx.build(Type::Grid, Empty(sides), &size)?;
    cx.result(grid)
}
