//! What the simulation thread hands to the panels. None of it changes once it is made.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use floe_graph_core::base::NodePath;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::{Carried, Fixes, Use};
use floe_graph_core::cpu::State;
use floe_graph_core::document::Datum;
use floe_graph_core::geometry::Bounds;
use floe_graph_core::program::Cloud;
use floe_graph_core::program::probes::OutputPath;
use floe_nodes::scene::{Layer, Scene};
use glam::Vec3;

#[derive(Default)]
pub struct Compiled {
    /// The history's, of the program.
    pub revision: u64,
    pub problems: Vec<Problem>,
    pub fixes: Fixes,
    pub advice: Vec<floe_nodes::Advice>,
    pub ports: Carried,
    pub uses: Vec<Use>,
    /// Whether the graph has a use for clicks or keys.
    pub hears_events: bool,
}

/// One frame.
#[derive(Default)]
pub struct Snapshot {
    pub frame: u32,
    pub state: Arc<State>,
    /// Whether a run of the present graph from its start gives this state.
    pub is_exact: bool,
    /// Averaged over the last few frames.
    pub step_time: Duration,
    /// Why the frame could not be finished.
    pub failure: Option<Problem>,
    pub nan: Option<Nan>,

    pub list: Scene,
    /// Of the list and the guides near it, which takes too long to ask in every frame of the window.
    pub bounds: Option<Bounds>,
    pub is_flat: bool,

    pub guides: Vec<Guide>,
    pub ghost: Option<GhostFrame>,

    pub overlay: Arc<Overlay>,
    pub samples: Vec<Sample>,
    pub trace: Option<Trace>,
}

impl Snapshot {
    /// How many particles there are, and how many voxels.
    pub fn rows(&self) -> [usize; 2] {
        let clouds = |fields| self.state.clouds().iter().filter(move |it| it.is_field() == fields);
        [false, true].map(|fields| clouds(fields).map(Cloud::len).sum())
    }
}

/// Where an emitter, a zone or a collider is.
#[derive(Clone)]
pub struct Guide {
    /// Selecting any of these lights it up.
    pub nodes: Vec<NodePath>,
    /// In white.
    pub lines: Layer,
    pub markers: Vec<Vec3>,
    pub bounds: Bounds,
    pub is_mesh: bool,
    /// Whether it shows only while it is selected: it is drawn anyway, or not wired in.
    pub is_shy: bool,
}

/// The kept run, in the frame on show.
#[derive(Default)]
pub struct GhostFrame {
    pub list: Scene,
    /// How the present run differs from it.
    pub verdict: String,
}

/// What inspection has found, to be drawn over the graph.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    /// For the outputs that have Show Values on.
    pub summaries: BTreeMap<OutputPath, Summary>,
    /// The picked particle's value at each output.
    pub values: BTreeMap<OutputPath, String>,
    /// While a particle is picked, the execute nodes that ran for it.
    pub taken: Option<BTreeSet<NodePath>>,
    /// Milliseconds per frame of the branch that an execute node heads.
    pub costs: BTreeMap<NodePath, f32>,
    /// The first node that made a NaN or an infinity, and for which particle.
    pub nan: Option<(NodePath, String)>,
}

/// The values on one wire, over all particles.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Their range.
    pub text: String,
    /// Counts, from the lowest values to the highest. May be empty.
    pub histogram: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Particle {
    pub cloud: String,
    pub id: u64,
}

impl Particle {
    /// Its cloud and row, if it is alive.
    pub fn find<'a>(&self, state: &'a State) -> Option<(&'a Cloud, usize)> {
        let cloud = state.cloud(&self.cloud)?;
        Some((cloud, cloud.row_of(self.id)?))
    }

    /// Where it is along each axis, if it is a voxel.
    pub fn place(&self, state: &State) -> Option<String> {
        let (cloud, row) = self.find(state)?;
        let lattice = cloud.lattice()?;
        Some(lattice.place(row).map(|index| index.to_string())[..lattice.axes()].join(", "))
    }

    /// That, or a particle's id.
    pub fn number(&self, state: &State) -> String {
        self.place(state).unwrap_or_else(|| self.id.to_string())
    }

    pub fn position(&self, state: &State) -> Option<Vec3> {
        let (cloud, row) = self.find(state)?;
        Some(positions(cloud)(row))
    }
}

/// Gives the position in a row.
pub fn positions(cloud: &Cloud) -> impl Fn(usize) -> Vec3 {
    let columns = cloud.floats::<3>("position");
    move |row| columns.map_or(Vec3::ZERO, |columns| columns.map(|column| column[row]).into())
}

pub struct Trace {
    pub particle: Particle,
    pub position: Option<Vec3>,
    /// Where it has been, latest first.
    pub trail: Vec<Vec3>,
}

/// The first NaN or infinity that reached an attribute.
#[derive(Clone)]
pub struct Nan {
    pub frame: u32,
    /// The node that made it.
    pub node: NodePath,
    /// `None` if it was one value for all.
    pub particle: Option<Particle>,
}

impl Nan {
    pub fn place(&self) -> String {
        match &self.particle {
            Some(particle) => format!("particle {}, frame {}", particle.id, self.frame),
            None => format!("frame {}", self.frame),
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Wire(OutputPath),
    /// With the motive's name.
    Motive(String),
}

/// One value for each of some particles, to be drawn on them.
pub struct Sample {
    pub subject: Subject,
    pub ty: Type,
    /// By which the marks are thinned. For voxels, a number that follows from their place.
    pub ids: Vec<u64>,
    pub positions: Vec<Vec3>,
    pub values: Vec<Datum>,
    /// The least and the greatest finite magnitude; for bools, always 0 and 1.
    pub range: [f32; 2],
    /// The magnitude that nine in ten do not exceed.
    pub typical: f32,
    /// The values as coloured dots, once the viewport has asked for them.
    pub dots: OnceLock<Layer>,
}
