//! The sweep, and the nodes that its rules are wired from.

use super::board::Content;
use super::grid_port;
use super::sweep::{Neighbour, lower_sweep, press};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![sweep(), check(), move_grain(), pass_on_pressure()]
}

fn sweep() -> NodeType {
    let about = "Runs a rule for each grain in turn, row by row. Each sees at once what those \
        before it did.";
    let aliases = ["Falling Sand", "Cellular Automaton", "Scan"];
    let node = &mut NodeType::new("cell_sweep", "Cell Sweep", about).aliases(&aliases);
    let grid = grid_port().input(node);
    let about = "Which grains to visit. The others stay in the way.";
    let filter = Port::bool("filter", about).default(true).deferred().input(node);
    let about = "Which way the scan runs along each axis; only the signs count. It may change in \
        every step.";
    let direction = Port::vector("direction", about).default([1, 1, 1]).per_step(node);
    let about = "What a grain does: Move Grain, Set and Delete, under Ifs.";
    let rule = Port::execute("rule", about).input(node);
    node.runs(move |cx| {
        let visit = |cx: &mut NodeContext, live: Bool| {
            let filter = filter.read(cx)?;
            flow::run_where(cx, &[(live & filter, rule)])
        };
        lower_sweep(cx, |cx| (grid, direction).read(cx), visit)
    })
}

fn offset(node: &mut NodeType) -> Input<Vector> {
    Port::vector("offset", "In cells, from where the grain now is.").default([0, -1, 0]).input(node)
}

fn check() -> NodeType {
    let about = "Tells what is in a cell near the grain that a Cell Sweep is visiting.";
    let node = NodeType::new("neighbour_cell_check", "Neighbour Cell Check", about);
    let node = &mut node.aliases(&["Neighbor Cell Check", "Check Cell", "Look"]);
    let offset = offset(node);
    let attribute =
        Port::name("attribute", "An attribute to read from the grain there.").input(node);
    let empty = Port::bool("empty", "Whether it is empty, or beyond an open side.").output(node);
    let wall = Port::bool("wall", "Whether it is a wall, or beyond a solid side.").output(node);
    let grain = Port::bool("grain", "Whether it holds a grain.").output(node);
    let about = "That grain's attribute; 0 or false if there is no grain.";
    let value = Port::any("value", about).output(node);
    node.lowers(move |cx| {
        let cell = Neighbour::at(cx, offset)?;
        let (is_wall, is_grain) = (cell.holds(Content::Wall), cell.holds(Content::Grain));
        empty.give(cx, !(is_wall | is_grain))?;
        wall.give(cx, is_wall)?;
        grain.give(cx, is_grain)?;
        if !value.is_read(cx) {
            return Ok(());
        }
        let found = cell.read(cx, attribute)?;
        value.give(cx, found)
    })
}

fn move_grain() -> NodeType {
    let about =
        "In a Cell Sweep, moves the grain at once if the cell is empty. Otherwise it stays.";
    let aliases = ["Swap Grains", "Move Cell", "Fall"];
    let node = &mut NodeType::new("move_grain", "Move Grain", about).aliases(&aliases);
    let offset = offset(node);
    let swap = Port::bool("swap", "If a grain is there, change places with it.").input(node);
    let then = Port::execute("then", "Runs next, if the grain moved.").input(node);
    let otherwise = Port::execute("else", "Runs next, if it stayed.").input(node);
    node.runs(move |cx| {
        let (cell, swap) = (Neighbour::at(cx, offset)?, swap.read(cx)?);
        let moved = cell.enter(cx, swap)?;
        flow::run_where(cx, &[(moved, then), (!moved, otherwise)])
    })
}

fn pass_on_pressure() -> NodeType {
    let about = "In a Cell Sweep, makes the grain one body with those beside it that do the same. \
        When the sweep ends, each body flows from its top to any lower empty cell that it touches.";
    let aliases = ["Water Pressure", "U-Bend", "Communicating Vessels", "Find Level"];
    NodeType::new("pass_on_pressure", "Pass On Pressure", about).aliases(&aliases).runs(press)
}
