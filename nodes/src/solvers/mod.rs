//! Rope, cloth, liquid and grains: the solvers, and the steps that they are made of. All are graphs.

use floe_graph_core::compiler::library::figures::{self, scalar};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        compound!("cloth_sheet").figure(sheet),
        compound!("rope_and_cloth"),
        compound!("liquid"),
        compound!("grains"),
        compound!("solve_together"),
        compound!("wind_on_faces"),
        compound!("tear_faces"),
        compound!("small_steps"),
        compound!("hold_forces"),
        compound!("line_up_newborns"),
        compound!("hurry"),
        compound!("probe_wall"),
        compound!("stale_walls"),
        compound!("keep_walls"),
        compound!("lean_on_walls"),
        compound!("arrive"),
        compound!("round_neighbours"),
        compound!("load_to_come"),
        compound!("choose_stiffness"),
        compound!("pace_links"),
        compound!("keep_layers_apart"),
        compound!("measure_bend"),
        compound!("bend_links"),
        compound!("pull_links"),
        compound!("hold_weave"),
        compound!("tear_links"),
        compound!("steady_rate"),
        compound!("stiffen_links"),
        compound!("ready_links"),
        compound!("liquid_neighbours"),
        compound!("liquid_squeeze"),
        compound!("press_liquid"),
        compound!("stir_liquid"),
        compound!("ready_balls"),
        compound!("grain_contacts"),
        compound!("press_grains"),
        compound!("make_room_for_grains"),
        compound!("cloud_contacts"),
        compound!("share_weight"),
        compound!("push_by_cloud"),
        compound!("pace_clouds"),
    ]
}

/// Where the cloth is cut.
fn sheet(input: figures::Inputs) -> Option<figures::Lines> {
    let size = glam::Vec3::new(scalar(input, "width")?, scalar(input, "height")?, 0.0);
    let (middle, turn) =
        (figures::vector(input, "position")?, figures::rotation(input, "rotation")?);
    Some(figures::cuboid(middle, size, turn))
}
