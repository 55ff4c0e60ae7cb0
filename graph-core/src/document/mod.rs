//! The graph as data. A `.floe` file's bytes go in, a [`Document`] comes out, and back again.

pub mod attributes;
mod check;
mod course;
mod datum;
pub mod expression;
pub mod format;
mod graph;
mod keys;
mod literal;

use std::collections::{BTreeMap, BTreeSet};

pub use check::check_literal;
pub use course::Course;
pub use datum::{Datum, LiteralError};
pub use graph::{Anchor, Compound, Frame, Graph, Handle, Layout, Node, Port, Source, title_case};
pub(crate) use keys::Between;
pub use keys::slopes;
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

impl Document {
    /// Those of its compounds, and its own.
    pub fn graphs(&self) -> impl Iterator<Item = &Graph> {
        self.compounds.values().map(|compound| &compound.graph).chain([&self.graph])
    }

    pub fn graphs_mut(&mut self) -> impl Iterator<Item = &mut Graph> {
        self.compounds.values_mut().map(|compound| &mut compound.graph).chain([&mut self.graph])
    }

    pub(crate) fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.graphs_mut().flat_map(|graph| graph.nodes.values_mut())
    }

    /// The names of the compounds that some nodes use, at any depth.
    pub(crate) fn used_by<'a>(&'a self, nodes: impl Iterator<Item = &'a Node>) -> BTreeSet<String> {
        let (mut used, mut pending) = (BTreeSet::new(), Vec::from_iter(nodes));
        while let Some(node) = pending.pop() {
            if let Some(name) = node.ty.strip_prefix(Node::LOCAL)
                && used.insert(name.to_owned())
                && let Some(compound) = self.compounds.get(name)
            {
                pending.extend(compound.graph.nodes.values());
            }
        }
        used
    }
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
    /// It only holds the keys of an input: it is copied with the node, and goes with the last key.
    pub is_private: bool,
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
    /// The change in a frame on arriving and on leaving, each shaped as the value. See [`slopes`].
    pub slopes: Option<[Literal; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ease {
    #[default]
    Linear,
    Smooth,
    Hold,
    /// A cubic that has the slopes of both keys.
    Curve,
}

impl Ease {
    pub const NAMES: [(Self, &str); 4] = [
        (Self::Linear, "linear"),
        (Self::Smooth, "smooth"),
        (Self::Hold, "hold"),
        (Self::Curve, "curve"),
    ];
}

/// A click, a key or a host program's call, seen by the graph in the first substep of its frame.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Event {
    pub frame: u32,
    /// `click`, `key:Space`, or any name that a host program chooses.
    pub name: String,
    pub position: [f32; 3],
    pub value: f32,
}
