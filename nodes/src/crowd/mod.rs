//! Agents: their motives, their routes, and how they treat one another.

mod motive;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let compounds = vec![
        compound!("find_exits"),
        compound!("floor_plan"),
        compound!("leave_by_exits"),
        compound!("start_on_route"),
        compound!("follow_waylines"),
        compound!("follow_field"),
        compound!("give_way"),
        compound!("crowd_speed"),
        compound!("separation"),
        compound!("minimum_distance"),
        compound!("alignment"),
        compound!("cohesion"),
        compound!("approach_neighbours"),
        compound!("overtake"),
        compound!("avoid_zone"),
        compound!("explosion"),
        compound!("scatter_by_explosions"),
    ];
    [motive::nodes(), compounds].concat()
}
