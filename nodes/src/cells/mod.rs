//! Grains on a grid, moved by rules that are wired from checks of their neighbouring cells.

mod births;
mod engine;
mod flight;
mod grid;
mod sweep;
mod walls;

use floe_graph_core::geometry::grid::Painting;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let compounds = vec![
        compound!("sugar"),
        compound!("sticky_snow"),
        compound!("water"),
        compound!("fire"),
        compound!("sand"),
        compound!("level_water"),
        compound!("gas"),
        compound!("reaction"),
        compound!("next_to_grain"),
        compound!("sink_grain"),
        compound!("random_side"),
        compound!("random_scan"),
        compound!("emit_grains"),
        compound!("blast"),
        compound!("free_flight"),
    ];
    [
        vec![grid::node()],
        walls::nodes(),
        sweep::nodes(),
        births::nodes(),
        flight::nodes(),
        compounds,
    ]
    .concat()
}

fn grid_port() -> PortOf<kind::Grid> {
    Port::grid("grid", "The grid, with its walls.")
}

/// The two corners of a box of cells, or the two ends of a line.
fn ends(node: NodeType, start: &str, end: &str) -> NodeType {
    node.input(Port::vector("start", start).handle(Handle::Position))
        .input(Port::vector("end", end).default([20, 10, 0]).handle(Handle::Position))
}

fn painting_port() -> PortOf<kind::Text> {
    Port::text("cells", "Paint them in the viewport, or type rows of columns: `12:3-9,14 13:3-9`.")
}

fn painting(cx: &mut NodeContext) -> Lowered<Painting> {
    let text = cx.text("cells")?;
    Painting::parse(&text).map_err(|error| cx.fail_at("cells", error.to_string()))
}
