//! What the compiler and the back end agree on. The compiler makes a [`Program`]: stages, their
//! tapes, and the layout of the clouds that they work on. It is immutable, and shared by every
//! simulation of it.

mod arrays;
mod clock;
mod cloud;
mod directory;
mod explain;
mod intrinsic;
mod keys;
mod lanes;
mod memory;
mod parameters;
pub mod probes;
mod search;
mod shared;
mod signature;
mod tape;
mod turns;

use std::sync::Arc;

pub(crate) use arrays::Transfer;
pub use arrays::{Arrays, TooLong};
pub use clock::Clock;
pub use cloud::{Attribute, Cloud, CloudLayout};
pub use directory::Directory;
pub(crate) use directory::Find;
pub use explain::Explained;
pub use intrinsic::{Action, Builder, Built, Fault, Given, Kernel, Step, Words};
pub(crate) use intrinsic::{AnyAction, AnyBuilder, AnyKernel, Argument, Arguments};
pub use lanes::{CHUNK, Lane, Lanes};
pub(crate) use lanes::{Chunk, Pointer};
pub(crate) use memory::{Codec, Reason};
pub use memory::{Memory, Remembered, Remembers};
pub(crate) use parameters::{Guard, ParameterWords, Parameters};
use probes::Recorder;
pub(crate) use search::{PairReduction, Search};
pub use shared::{Held, Made, Shared};
pub use signature::{Answer, Component, Each, Gives, Rows, Supply, Takes, signature};
pub(crate) use tape::{Call, Checked, Code, Tape};
pub(crate) use turns::{Follows, Turns, Watched};

use crate::base::NodePath;
use crate::base::problem::Problem;
use crate::base::types::Type;
use crate::document::{Event, Literal, Settings};
use crate::geometry::field::Beyond;
use crate::io::assets::Assets;
use crate::ir::{Alu, Elements, Input, Origin, Reduction};

#[derive(Default)]
pub struct Program {
    pub settings: Settings,
    /// The nodes that may keep the effect from repeating exactly with the loop period.
    pub loop_obstacles: Vec<Problem>,
    pub(crate) clouds: Vec<Arc<CloudLayout>>,
    /// Laid out like a cloud of one particle.
    pub(crate) variables: Arc<CloudLayout>,
    /// Run in order in every step.
    pub(crate) stages: Vec<(Stage, Origin)>,
    /// The stage that each label is.
    pub(crate) labels: Vec<usize>,
    pub(crate) turns: Vec<Turns>,
    /// The per-step values, by IR value, with the constants filled in.
    pub(crate) values: Vec<u32>,
    pub(crate) resources: usize,
    pub(crate) temporaries: usize,
    /// For each action, a name that survives edits.
    pub(crate) memories: Vec<u64>,
    pub(crate) parameters: Parameters,
    pub(crate) events: Vec<Event>,
    pub(crate) event_names: Vec<String>,
    pub(crate) publications: Vec<Publication>,
    /// Each site's path, and the execute node that runs it.
    pub(crate) sites: Vec<(NodePath, Option<u32>)>,
    pub(crate) recorder: Option<Arc<Recorder>>,
    pub(crate) assets: Assets,
    /// The programs that take over where a recorded change reshapes this one, and from which frame.
    pub(crate) later: Vec<(u32, Arc<Program>)>,
}

/// `to` and other plain numbers are indices into the per-step values.
pub(crate) enum Stage {
    /// Reads the clock, a parameter or the like.
    Input { to: usize, input: Input },
    /// Arithmetic on per-step values.
    Alu { to: usize, alu: Alu, operands: [usize; 4] },
    /// Runs a kernel once.
    Call { call: Call<u32>, from: Vec<usize>, to: Vec<Option<usize>> },
    /// Makes a resource.
    Build(Build),
    /// Runs a tape over some elements.
    Pass(Pass),
    /// Makes one value of those of the elements that have `mask`.
    Reduce { to: usize, how: Reduction, elements: Elements, values: Source, mask: Source },
    /// Reads the value of one element.
    Pick { to: usize, elements: Elements, values: Source, row: usize },
    /// Searches for neighbours, and reduces their values.
    Neighbours(Box<Search>),
    /// Runs an action on a whole cloud.
    Act(Act),
    /// Deletes the elements that are `dead`.
    Remove { elements: Elements, dead: Source },
    /// Ends a birth in a cloud.
    Settle(usize),
    /// Stores one component of a variable, for the next step.
    Keep { variable_column: usize, from: usize },
    /// Makes a resource of a cloud's arrays.
    LoadArrays(Transfer),
    /// In place of as many rows at the cloud's end: all of them, or the newborns.
    StoreArrays(Transfer),
    /// Makes what finds rows by id.
    Directory { slot: usize, elements: Elements },
    /// Copies a value of a field's voxels, with a border, for kernels to read.
    Pad { slot: usize, cloud: usize, values: Source, beyond: Beyond },
    /// Writes an [`Input::Assigned`].
    Assign { to: usize, from: usize },
    /// Refuses a loop if its rounds, as a scalar and with those of the loops round it, are too many.
    Rounds(usize),
    /// A place to jump to.
    Label(usize),
    /// Goes to a label, unless a value holds.
    Jump { unless: usize, label: usize },
    /// Jumps over the stages that prepare some [`Turns`], if nothing that they read has changed.
    Reuse { turns: usize, label: usize },
    /// Runs the [`Turns`] of this number.
    Turns(usize),
}

#[derive(Debug, thiserror::Error)]
#[error(
    "with any Repeats round it, it runs {0} rounds, and the limit is {limit}",
    limit = crate::base::limits::ROUNDS
)]
pub(crate) struct TooManyRounds(pub f32);

/// Where a value of some elements is read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Value(usize),
    Column(Place),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    Stored { cloud: usize, column: usize },
    Temporary(usize),
}

/// One tape over a set of elements.
pub(crate) struct Pass {
    pub elements: Elements,
    pub tape: Checked,
    /// In order of place.
    pub uses: Vec<(Place, Use)>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Use {
    /// Its number among the tape's columns.
    pub column: Option<usize>,
    pub table: Option<usize>,
    pub written: bool,
}

pub(crate) struct Build {
    pub slot: usize,
    pub builder: Arc<dyn AnyBuilder>,
    /// A digest of the builder's own fields.
    pub identity: u64,
    /// A name that survives edits.
    pub name: u64,
    pub arguments: Vec<Argument>,
}

impl Build {
    pub fn remembers(&self) -> bool {
        !matches!(self.builder.remembers(), Reason::None)
    }
}

pub(crate) struct Act {
    pub action: Box<dyn AnyAction>,
    pub cloud: usize,
    /// What the per-element arguments belong to.
    pub elements: Elements,
    pub arguments: Vec<Argument>,
    pub memory: usize,
    /// For an emitter in a loop, the value that tells the rounds apart.
    pub round: Option<usize>,
}

/// What a node tells the program that runs the graph.
pub(crate) struct Publication {
    pub kind: &'static str,
    pub site: usize,
    pub cloud: usize,
    /// Whether the node ran.
    pub shown: usize,
    pub fields: Vec<(String, Field)>,
}

pub(crate) enum Field {
    Data(Type, Vec<usize>),
    Setting(Literal),
    Resource(usize),
}

impl Program {
    /// Whether [`crate::cpu::Simulation::set_parameter`] can change a parameter. If not, the
    /// program's shape depends on it: change the document and compile again.
    pub fn is_live(&self, parameter: &str) -> bool {
        self.parameters.live(parameter).is_some()
    }

    pub(crate) fn in_frame(self: &Arc<Self>, frame: u32) -> &Arc<Self> {
        let begun = &self.later[..self.later.partition_point(|&(from, _)| from <= frame)];
        begun.last().map_or(self, |(_, program)| program)
    }

    /// The names of the events that the graph reads.
    pub fn event_names(&self) -> &[String] {
        &self.event_names
    }

    /// For each resource, the slot in `old` of the one that its builder remembers, if any.
    pub(crate) fn remembered_from(&self, old: &Self) -> impl Iterator<Item = Option<usize>> {
        let mut slots = vec![None; self.resources];
        for build in self.builds().filter(|build| build.remembers()) {
            let same = |old: &&Build| (old.name, old.identity) == (build.name, build.identity);
            slots[build.slot] = old.builds().find(same).map(|old| old.slot);
        }
        slots.into_iter()
    }

    pub(crate) fn builds(&self) -> impl DoubleEndedIterator<Item = &Build> {
        self.stages.iter().filter_map(|(stage, _)| match stage {
            Stage::Build(build) => Some(build),
            _ => None,
        })
    }

    /// The number of passes over particles in a step, and of instructions in them.
    pub fn size(&self) -> (usize, usize) {
        let passes = self.stages.iter().filter_map(|(stage, _)| match stage {
            Stage::Pass(pass) => Some(pass.tape.code.len()),
            _ => None,
        });
        (passes.clone().count(), passes.sum())
    }
}
