//! From free flight back into cells.

use super::engine::{FLYING, Land};
use floe_graph_core::ir::Elements;

use super::grid_port;
use crate::prelude::*;

const LANDED: &str = ".landed";

pub fn nodes() -> Vec<NodeType> {
    vec![land()]
}

fn land() -> NodeType {
    NodeType::new(
        "land_in_cells",
        "Land in Cells",
        "Below Simulate Particles: a `flying` particle that has hit a wall, or come down on a grain, becomes a grain in the last empty cell on its way.",
    )
    .aliases(&["Settle", "Deposit"])
    .input(grid_port())
    .input(Port::execute("on_landing", "Runs for each that has just landed."))
    .executes()
    .lower(|cx| {
        if !matches!(cx.elements(), Elements::Cloud(_)) {
            return Err(cx.fail("particles cannot land from here; wire it to a cloud's steps"));
        }
        cx.remove_dead()?;
        cx.prevents_loop("grains that stand in one another's way need not repeat");
        cx.columns(FLYING, Type::Bool)?;
        let velocity = cx.columns("velocity", Type::Vector)?.start;
        let landed = cx.columns(LANDED, Type::Bool)?.start;
        let before = cx.get::<Vector>("position")? - cx.get::<Vector>("velocity")? * cx.substep();
        let arguments = [&[cx.resource("grid")?, cx.live().0], &before.vars()[..]].concat();
        cx.act(Land { velocity, landed }, &arguments)?;
        let landed = cx.get(LANDED)?;
        cx.run_cases(&[(landed, "on_landing")])
    })
}
