//! Finding the way through a field, and keeping to it.

mod march;
mod scatter;
mod slide;

use floe_graph_core::base::memory;
use floe_graph_core::compiler::fields;
use floe_graph_core::geometry::field::Lattice;

use super::{PerVoxel, own_value};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![travel_time(), slide::node(), scatter::node()]
}

fn travel_time() -> NodeType {
    let about = "How long it takes from each voxel to the nearest goal, round walls, and which way \
        to go. It is worked out again whenever an input changes.";
    let aliases = ["Flow Field", "Pathfinding", "Fast Marching", "Eikonal", "Dijkstra Map"];
    let node = &mut NodeType::new("travel_time", "Travel Time", about).aliases(&aliases);
    let goal = Port::bool("goal", "The voxels to reach. One in a wall does not count.").input(node);
    let about = "The voxels that cannot be crossed. Nor can a corner at which two touch.";
    let wall = Port::bool("wall", about).input(node);
    let about = "How fast the voxel is crossed; 0 is a wall. Wire Crowd Speed to go round crowds.";
    let speed = Port::scalar("speed", about).default(1).least(0).range(0, 10).unit("/s");
    let speed = speed.input(node);
    let about = "Where no way leads to a goal, the longest that any does. It rises into a wall.";
    let time = Port::scalar("time", about).unit("s").output(node);
    let about = "Of length 1, and never into a wall. In a wall it leads out. It is 0 on a goal, \
        and where no way leads to one.";
    let direction = Port::vector("direction", about).output(node);
    let about = "Whether a way leads from the voxel to a goal. None does from a wall.";
    let reachable = Port::bool("reachable", about).output(node);
    node.lowers(move |cx| {
        let field = fields::own(cx)?;
        // As one column, since each is read in every step to see whether it has changed.
        let ground = field.read(cx, |cx| {
            let (goal, wall, speed) = (goal, wall, speed).read(cx)?;
            let ground = goal.select(march::GOAL.into(), speed);
            Ok((!wall & speed.greater(0.0)).select(ground, 0.0.into()))
        })?;
        let ways = cx.build(FindWays, (field.lattice, Each(ground)))?;
        let [seconds, x, y, z, found] = [0, 1, 2, 3, 4].map(|part| own_value(cx, ways, part));
        time.give(cx, seconds)?;
        direction.give(cx, Vector([x, y, if field.flat { 0.0.into() } else { z }]))?;
        reachable.give(cx, found.greater(0.0))
    })
}

#[derive(Hash)]
struct FindWays;

impl Builder for FindWays {
    type Takes = (Shared<Lattice>, Each<Scalar>);
    type Makes = PerVoxel;

    fn build(&self, (lattice, ground): Given<Self::Takes>) -> Built<Self> {
        memory::ask(lattice.len(), march::BYTES_EACH)?;
        let ground = Vec::from_iter((0..lattice.len()).map(|row| ground.at(row)));
        let march::Ways { time, direction: [x, y, z], reachable } = march::ways(&lattice, &ground);
        Ok(PerVoxel(vec![time, x, y, z, reachable]).into())
    }
}
