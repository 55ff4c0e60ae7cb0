//! Rope, cloth, liquid and grains: the solvers, and the steps that they are made of. All are graphs.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        compound!("rope_and_cloth"),
        compound!("liquid"),
        compound!("grains"),
        compound!("solve_together"),
        compound!("wind_on_faces"),
        compound!("small_steps"),
        compound!("hold_forces"),
        compound!("line_up_newborns"),
        compound!("hurry"),
        compound!("probe_wall"),
        compound!("keep_walls"),
        compound!("lean_on_walls"),
        compound!("arrive"),
        compound!("load_to_come"),
        compound!("choose_stiffness"),
        compound!("pace_links"),
        compound!("keep_layers_apart"),
        compound!("link_tug"),
        compound!("pull_links"),
        compound!("tear_links"),
        compound!("stiffen_links"),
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
