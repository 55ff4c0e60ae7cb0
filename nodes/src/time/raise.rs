//! Events that a graph raises, for the program that hosts it.

use std::sync::Arc;

use floe_graph_core::cpu::State;
use floe_graph_core::program::Remembered;

use crate::prelude::*;

/// Something that a Raise Event node reported.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Raised {
    /// As the node has it.
    pub name: Arc<str>,
    /// In which it happened.
    pub frame: u32,
    /// Of the particle, which may be gone by now.
    pub id: u64,
    /// The node's Position.
    pub position: [f32; 3],
    /// The node's Value.
    pub value: f32,
}

pub fn node() -> NodeType {
    let about = "Tells the program that runs the graph of each particle that it runs for, to play \
        a sound or deal damage. Put it under an If, On Death or On Hit.";
    let aliases = ["Output Event", "Notify", "Callback", "Export Particle Data"];
    let node = &mut NodeType::new("raise_event", "Raise Event", about).aliases(&aliases);
    let name = Port::text("name", "By which the program knows it.").default("hit").input(node);
    let position =
        Port::vector("position", "Where it happened.").or_attribute("position").input(node);
    let value = Port::scalar("value", "A number to go with it, such as a speed.").input(node);
    node.runs(move |cx| {
        let arguments = Each((flow::live(cx), position.read(cx)?, value.read(cx)?));
        let name = name.read(cx)?;
        cx.act(Raise { name }, arguments)
    })
}

struct Raise {
    name: String,
}

/// What one node has raised in one frame.
#[derive(Clone, Default, serde::Deserialize, serde::Serialize)]
struct Log {
    name: String,
    frame: i64,
    events: Vec<(u64, [f32; 3], f32)>,
}

impl Remembered for Log {
    fn clone_boxed(&self) -> Box<dyn Remembered> {
        Box::new(self.clone())
    }

    fn bytes(&self) -> usize {
        size_of_val(self) + size_of_val(&*self.events)
    }
}

impl Action for Raise {
    type Takes = Each<(Bool, Vector, Scalar)>;

    fn run(&self, step: &mut Step, all: Given<Self::Takes>) -> Result<(), Fault> {
        let (log, frame) = (step.memory.get::<Log>(), step.clock.frame());
        if log.frame != frame {
            log.events.clear();
        }
        log.frame = frame;
        log.name.clone_from(&self.name);
        // Under On Birth, the rows are those of the newborns, which come last.
        let ids = &step.cloud.ids()[step.cloud.len().saturating_sub(step.rows)..];
        let [runs] = all.0.0;
        for row in runs.rows_set(ids.len()) {
            let (_, position, value) = all.at(row);
            log.events.push((ids[row], position.into(), value));
        }
        Ok(())
    }
}

/// Those of the state's last frame, node by node.
pub fn raised(state: &State) -> impl Iterator<Item = Raised> {
    let logs = state
        .remembered::<Log>()
        .filter(|log| log.frame == i64::from(state.frame()) && !log.events.is_empty());
    logs.flat_map(|Log { name, events, .. }| {
        let (name, frame) = (Arc::<str>::from(&**name), state.frame());
        events.iter().map(move |&(id, position, value)| Raised {
            name: name.clone(),
            frame,
            id,
            position,
            value,
        })
    })
}
