//! The ports that every emitter has.

use floe_graph_core::compiler::library::figures;
use floe_graph_core::document::attributes::SHARE;

use super::birth::Birth;
use crate::prelude::*;
use crate::simulate::flight;

pub const WHERE: &str = "Where each is born. Wire a random point of a zone or a mesh.";

/// The inputs that are read for each newborn.
#[derive(Clone, Copy)]
pub struct Emitter {
    pub position: Input<Vector>,
    pub velocity: Input<Vector>,
    pub on_birth: Input<kind::Execute>,
}

impl Emitter {
    pub fn new(node: &mut NodeType, position: &str) -> Self {
        // Other emitters only add their position to a place that they find elsewhere.
        if position == WHERE {
            node.figure = Some(|input| Some(vec![vec![figures::vector(input, "position")?]]));
        }
        let position = Port::vector("position", position);
        let velocity = Port::vector("velocity", "Each newborn's velocity.");
        let about = "Runs once for each newborn, after its position and velocity are set.";
        Self {
            position: position.handle(Handle::Position).deferred().input(node),
            velocity: velocity.handle(Handle::Direction).deferred().input(node),
            on_birth: Port::execute("on_birth", about).input(node),
        }
    }

    /// Emits into the node's own cloud.
    pub fn emit<A: Action>(self, cx: &mut NodeContext, action: A, arguments: A::Takes) -> Lowered {
        elements::emit(cx, elements::own_cloud(cx), action, arguments, |cx| {
            self.at_birth(cx, Birth::Plain)
        })
    }

    /// The position and velocity inputs add to what the action has given.
    pub fn at_birth(self, cx: &mut NodeContext, birth: Birth) -> Lowered {
        flow::with_local(cx, birth, |cx| {
            let inputs = [("position", self.position), ("velocity", self.velocity)];
            for ((name, input), inherited) in inputs.into_iter().zip(birth.inherited(cx)?) {
                let own = input.read_if_given(cx)?;
                if let Some(value) = inherited.into_iter().chain(own).reduce(|a, b| a + b) {
                    cx.set(name, value)?;
                }
            }
            self.on_birth.run(cx);
            catch_up(cx)
        })
    }
}

pub fn count_port(about: &str, default: i32, most: i32) -> PortOf<Int> {
    Port::integer("count", about).default(default).range(0, most).least(0)
}

/// One that is born during the step, below what moves its cloud, still flies for the rest of it:
/// at once, or with its next move if it might hit something.
pub fn catch_up(cx: &mut NodeContext) -> Lowered {
    if !flight::MOVES.is_past(cx) || !flight::MOVES_ALL.is_made(cx) {
        return Ok(());
    }
    let share = cx.get::<Scalar>(SHARE)?;
    if share.0.known() == Some(1f32) {
        return Ok(());
    }
    let missed = share.less(1.0).select(share, 0.0.into());
    if crate::collide::has_walls(cx) {
        return flight::spend(cx, -missed);
    }
    let (position, velocity) = (cx.get::<Vector>("position")?, cx.get::<Vector>("velocity")?);
    cx.set("position", position + velocity * (missed * cx.settings().step_length()))
}
