//! The sweep, and the two nodes that its rules are wired from.

use super::engine::{Content, Neighbour, lower_sweep};

use super::grid_port;
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![sweep(), check(), move_grain()]
}

fn sweep() -> NodeType {
    NodeType::new(
        "cell_sweep",
        "Cell Sweep",
        "Runs a rule for each grain in turn, row by row. Each sees at once what those before it did.",
    )
    .aliases(&["Falling Sand", "Cellular Automaton", "Scan"])
    .input(grid_port())
    .input(Port::bool("filter", "Which grains to visit. The others stay in the way.").default(true).deferred())
    .input(
        Port::vector("direction", "Which way the scan runs along each axis; only the signs count. It may change in every step.")
            .default([1, 1, 1]),
    )
    .input(Port::execute("rule", "What a grain does: Move Grain, Set and Delete, under Ifs."))
    .executes()
    .lower(|cx| {
        lower_sweep(
            cx,
            |cx| Ok((cx.resource("grid")?, Vector::from_vars(cx.per_step("direction")?.vars()))),
            |cx, live| {
                let filter = cx.bool("filter")?;
                cx.run_cases(&[(live & filter, "rule")])
            },
        )
    })
}

fn offset() -> PortOf<Vector> {
    Port::vector("offset", "In cells, from where the grain now is.").default([0, -1, 0])
}

fn neighbour(cx: &mut NodeContext) -> Lowered<Neighbour> {
    let offset = cx.vector("offset")?;
    Neighbour::at(cx, offset)
}

fn check() -> NodeType {
    NodeType::new(
        "neighbour_cell_check",
        "Neighbour Cell Check",
        "Tells what is in a cell near the grain that a Cell Sweep is visiting.",
    )
    .aliases(&["Neighbor Cell Check", "Check Cell", "Look"])
    .input(offset())
    .input(Port::text("attribute", "An attribute to read from the grain there."))
    .output(Port::bool("empty", "Whether it is empty, or beyond an open side."))
    .output(Port::bool("wall", "Whether it is a wall, or beyond a solid side."))
    .output(Port::bool("grain", "Whether it holds a grain."))
    .output(Port::any("value", "That grain's attribute; 0 or false if there is no grain."))
    .lower(|cx| {
        let cell = neighbour(cx)?;
        let (wall, grain) = (cell.holds(Content::Wall), cell.holds(Content::Grain));
        cx.output("empty", !(wall | grain))?;
        cx.output("wall", wall)?;
        cx.output("grain", grain)?;
        if !cx.is_read("value") {
            return Ok(());
        }
        let name = cx.name("attribute")?;
        let value = cell.read(cx, &name, "attribute")?;
        cx.output("value", value)
    })
}

fn move_grain() -> NodeType {
    NodeType::new(
        "move_grain",
        "Move Grain",
        "In a Cell Sweep, moves the grain at once if the cell is empty. Otherwise it stays.",
    )
    .aliases(&["Swap Grains", "Move Cell", "Fall"])
    .input(offset())
    .input(Port::bool("swap", "If a grain is there, change places with it."))
    .input(Port::execute("then", "Runs next, if the grain moved."))
    .input(Port::execute("else", "Runs next, if it stayed."))
    .executes()
    .lower(|cx| {
        let (cell, swap) = (neighbour(cx)?, cx.bool("swap")?);
        let moved = cell.enter(cx, swap)?;
        cx.run_cases(&[(moved, "then"), (!moved, "else")])
    })
}
