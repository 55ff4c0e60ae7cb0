//! Grains on a grid, moved by rules that are wired from checks of their neighbouring cells.

mod births;
mod board;
mod flight;
mod grains;
mod grid;
mod rules;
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
    let alone = vec![grid::node(), flight::land()];
    [alone, walls::nodes(), rules::nodes(), births::nodes(), compounds].concat()
}

fn grid_port() -> PortOf<kind::Grid> {
    Port::grid("grid", "The grid, with its walls.")
}

type End = Input<kind::PerStep<Vector>>;

/// The two corners of a box of cells, or the two ends of a line.
fn ends(node: &mut NodeType, start: &str, end: &str) -> (End, End) {
    let start = Port::vector("start", start).handle(Handle::Position).per_step(node);
    (start, Port::vector("end", end).default([20, 10, 0]).handle(Handle::Position).per_step(node))
}

fn corners(node: &mut NodeType) -> (End, End) {
    ends(node, "One corner cell.", "The opposite corner cell.")
}

fn image_port() -> PortOf<kind::Image> {
    Port::image("image", "It is stretched over the grid, through every layer.")
}

/// Adds the input, and gives the function that reads it.
fn painting(node: &mut NodeType) -> impl Fn(&mut NodeContext) -> Lowered<Painting> + use<> {
    let about = "Paint them in the viewport, or type rows of columns: `12:3-9,14 13:3-9`.";
    let cells = Port::text("cells", about).input(node);
    move |cx| Painting::parse(&cells.read(cx)?).map_err(|error| cells.fail(cx, error))
}
