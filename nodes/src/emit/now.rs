//! Births in this very step: whenever the node runs, or at an event.

use floe_graph_core::base::hash;

use super::birth::Birth;
use super::emitter::{Emitter, WHERE, count_port};
use super::newborns::{Tally, christen, origin, write, write_component};
use crate::prelude::*;

pub fn in_step() -> NodeType {
    let about = "Births in every step in which it runs. Put it under an If, or wire the count.";
    let node = &mut NodeType::new("emit_now", "Emit Now", about).aliases(&["Add Point", "Emit"]);
    let count = count_port("How many, in this step.", 1, 1000).per_step(node);
    let emitter = Emitter::new(node, WHERE);
    node.runs(move |cx| {
        let arguments = (flow::once_per_step(cx)?, count.read(cx)?);
        emitter.emit(cx, Now { stream: random::stream(cx) }, arguments)
    })
}

struct Now {
    stream: u32,
}

impl Action for Now {
    type Takes = (Bool, Int);

    fn run(&self, step: &mut Step, (runs, count): Given<Self::Takes>) -> Result<(), Fault> {
        let rows =
            step.cloud.grow(if runs { count.max(0) as u64 } else { 0 }, step.particle_limit)?;
        let stream = hash::pair(step.clock.wrapped_step() as u32, self.stream);
        christen(step.cloud, rows, stream, 0);
        Ok(())
    }
}

pub fn on_event() -> NodeType {
    let about = "Births wherever a click or another event happens.";
    let node = &mut NodeType::new("emit_event", "Emit on Event", about).aliases(&["Emit on Click"]);
    let name = Port::text("name", "The event.").default("click").input(node);
    let count = count_port("Births for each event.", 1, 1000).per_step(node);
    let emitter = Emitter::new(node, "Added to the event's position.");
    node.runs(move |cx| {
        let (arguments, name) = ((flow::once_per_step(cx)?, count.read(cx)?), name.read(cx)?);
        time::event(cx, &name);
        let action = OnEvent { stream: random::stream(cx), name };
        elements::emit(cx, elements::own_cloud(cx), action, arguments, |cx| {
            emitter.at_birth(cx, Birth::Event)
        })
    })
}

struct OnEvent {
    stream: u32,
    name: String,
}

impl Action for OnEvent {
    type Takes = (Bool, Int);

    fn run(&self, step: &mut Step, (runs, count): Given<Self::Takes>) -> Result<(), Fault> {
        let batch = if runs { count.max(0) as u64 } else { 0 };
        let events = step.events.iter().filter(|event| event.name == self.name);
        let rows = step.cloud.grow(events.clone().count() as u64 * batch, step.particle_limit)?;
        let tally = step.memory.get::<Tally>();
        for (event, start) in events.zip(rows.step_by(batch.max(1) as usize)) {
            let rows = start..start + batch as usize;
            christen(step.cloud, rows.clone(), self.stream, tally.serial);
            tally.serial += batch;
            write(step.cloud, origin::EVENT_VALUE, rows.clone(), |_| event.value);
            for (axis, coordinate) in event.position.into_iter().enumerate() {
                write_component(step.cloud, "position", axis, rows.clone(), |_| coordinate);
            }
        }
        Ok(())
    }
}
