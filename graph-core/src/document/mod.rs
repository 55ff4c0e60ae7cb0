//! The graph as data. A `.floe` file's bytes go in, a [`Document`] comes out, and back again.

pub mod attributes;
mod check;
mod datum;
pub mod expression;
pub mod format;
mod graph;
mod keys;
mod literal;

use std::collections::BTreeMap;

pub use check::check_literal;
pub use datum::{Datum, LiteralError};
pub use graph::{Anchor, Compound, CompoundPort, Frame, Graph, Handle, Layout, Node, Source};
pub(crate) use keys::between_keys;
pub use literal::Literal;

use crate::base::types::Type;

/// One effect.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// A few sentences for the gallery.
    pub description: String,
    pub settings: Settings,
    pub parameters: BTreeMap<String, Parameter>,
    /// Ids of the `cloud` nodes in `graph`, in running order. The id is the cloud's name.
    pub clouds: Vec<String>,
    pub graph: Graph,
    /// The document's own compounds. A node uses one through the type `compound:NAME`.
    pub compounds: BTreeMap<String, Compound>,
    /// Recorded input, in frame order.
    pub events: Vec<Event>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The first frame shown or written. Simulation always starts at frame 1.
    pub first_frame: u32,
    pub last_frame: u32,
    pub fps: f64,
    pub substeps: u32,
    /// Frames simulated before frame 1.
    pub pre_roll: u32,
    pub seed: u32,
    /// Frames after which births and randomness repeat; 0 for never.
    pub loop_period: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            first_frame: 1,
            last_frame: 240,
            fps: 60.0,
            substeps: 1,
            pre_roll: 0,
            seed: 0,
            loop_period: 0,
        }
    }
}

/// A value that `--set`, a host program or a slider can change without opening the graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub ty: Type,
    pub value: Literal,
    pub description: String,
    /// The slider's ends. Values outside them are allowed.
    pub range: Option<[f64; 2]>,
    /// In frame order. Where there are any, they replace `value`.
    pub keys: Vec<Key>,
    /// In frame order. From its frame on, each replaces `value` and `keys`.
    pub changes: Vec<Change>,
}

/// A value that a host program set during play.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub frame: u32,
    pub value: Literal,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub frame: f64,
    pub value: Literal,
    /// How the value goes on to the next key.
    pub ease: Ease,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ease {
    #[default]
    Linear,
    Smooth,
    Hold,
}

/// A click, a key or a host program's call, seen by the graph in the first substep of its frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    pub frame: u32,
    /// `click`, `key:Space`, or any name that a host program chooses.
    pub name: String,
    pub position: [f32; 3],
    pub value: f32,
}
