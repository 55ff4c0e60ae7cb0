//! Scalar SSA. Nodes' arithmetic goes in, and a list of instructions comes out for the scheduler.
//!
//! Every instruction gives one 32-bit value, or one resource. Equal instructions are merged and
//! constant ones folded as they are added, and operands always come before their users.

mod alu;
mod arrays;
mod check;
mod formula;
mod fragment;
mod reduction;
mod scalars;
mod simplify;
mod slope;
mod trace;
mod var_map;
mod vectors;

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

pub use alu::{Alu, Apply};
pub(crate) use arrays::TAKES_NO_ARRAY;
pub(crate) use check::Flaw;
pub use formula::Formula;
pub use fragment::{Fragment, Operand, Operation};
pub use scalars::{Bool, Int, Scalar};
pub(crate) use trace::{apart, start, with};
pub(crate) use var_map::VarMap;
pub use vectors::{Colour, Location, Parts, Rotation, Vector};

use crate::base::types::Context;
use crate::geometry::field::Beyond;

/// The value of one instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub(crate) u32);

/// The elements that a pass runs over, as they stand between two barriers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Domain {
    pub elements: Elements,
    /// How many barriers came before.
    pub epoch: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Elements {
    Cloud(usize),
    /// The rows that a cloud's latest emission added.
    Newborn(usize),
    /// The rows before those.
    Elders(usize),
    /// As many as a per-step integer says, with no stored attributes: a mesh's vertices.
    Counted(Var),
}

impl Elements {
    pub fn cloud(self) -> Option<usize> {
        match self {
            Self::Cloud(cloud) | Self::Newborn(cloud) | Self::Elders(cloud) => Some(cloud),
            Self::Counted(_) => None,
        }
    }
}

/// A per-step value that the runtime supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// Seconds at the end of the step.
    Time,
    Frame,
    /// That of the step before.
    PreviousFrame,
    /// The step's number, wrapped by the loop period.
    Step,
    /// The same, not wrapped.
    PlainStep,
    Parameter(usize),
    /// The value that it has moved from in this step: its present one, if it has jumped.
    PreviousParameter(usize),
    /// Whether the parameter with this word has its value from its keys.
    FollowsKeys(usize),
    /// Whether things did not get here from where they were a step ago: in the first step, and
    /// where a hold key jumps.
    Cut,
    Variable(usize),
    /// Of this step's events with one name: their count, then the last one's x, y, z and value.
    Event {
        name: usize,
        field: usize,
    },
    /// The number of elements.
    Count(Domain),
    /// Only a loop's own stages write it: its round, or a variable that it carries.
    Assigned(u32),
}

/// How many values become one. With nothing to reduce, each gives 0, but `Lowest` gives -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Sum,
    Min,
    Max,
    IntSum,
    IntMin,
    IntMax,
    /// The row of the first element with the lowest value.
    Lowest,
    /// Over neighbours only, and only for an action: in place of a value for each particle, the
    /// rows of both particles of each pair. A particle's pairs stand together, and there are at
    /// most [`crate::base::limits::CONTACTS`] of them.
    Pairs,
    /// The same with no limit for one particle, but only to just past
    /// [`crate::base::limits::ELEMENTS`] in all.
    AllPairs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(u32),
    Input(Input),
    Load {
        domain: Domain,
        column: usize,
    },
    Row(Domain),
    /// The low 32 bits of the particle's id.
    Id(Domain),
    /// A resource that finds the rows of a cloud's ids.
    Directory(Domain),
    /// A resource: one of a cloud's array attributes, by its place among them.
    Arrays(Domain, usize),
    /// A resource: a value of all the voxels of a field, with a border. Operand: the value.
    Padded(Domain, Beyond),
    /// The index of an array's element, whichever that is. See `arrays`.
    Index,
    /// An array. Operands: its length, and its element at `Index`.
    Element,
    Alu(Alu),
    /// Runs one of the program's kernels. Its results are read through `Result`.
    Call {
        kernel: usize,
        results: usize,
    },
    Result(usize),
    /// Runs one of the program's builders. Per-element operands reach it as whole columns.
    Build(usize),
    /// Operands: value, mask.
    Reduce(Reduction, Domain),
    /// Operands: a value of the elements of this domain, and the row to read it at.
    Gather(Domain),
    /// Names a search, and has no value. Operands: those of the program's `Search`.
    Neighbours {
        own: Domain,
        other: Domain,
    },
    /// One axis of the vector to the neighbour. Operand: the search.
    Offset(usize),
    /// A value of the neighbour. Operands: the search, the value.
    Other,
    /// Operands: the search, value, mask.
    ReduceNeighbours(Reduction),
    /// A value that an action supplies while it visits a particle. The first operand is a `Visit`.
    Foreign(u32),
    /// Names one action's visit, and has no value.
    Visit(Domain, u32),
}

impl Op {
    /// The first operand of a search that belongs to the other particles.
    pub const FIRST_OF_OTHERS: usize = 5;
}

pub type Operands = SmallVec<[Var; 4]>;

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub operands: Operands,
    pub context: Context,
    /// Whose value it is, if it varies by element.
    pub domain: Option<Domain>,
    /// The search or visit that a per-neighbour value belongs to.
    pub inner: Option<Var>,
    pub origin: Origin,
}

/// What is asked of every operand. It lies apart from the instructions, and so stays in the cache.
#[derive(Clone, Copy, Debug)]
struct Brief {
    context: Context,
    /// Only a constant's means anything.
    word: u32,
    /// The value is right wherever this branch is taken. Elsewhere, it may be skipped.
    needed: Branch,
}

/// The node that first asked for an instruction, and the execute node that was running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub site: u32,
    pub executing: u32,
}

/// One of the nested conditions under which values are asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Branch(u32);

impl Branch {
    pub const ALWAYS: Self = Self(0);
}

#[derive(Clone, Debug, Default)]
pub struct Ir {
    instructions: Vec<Instruction>,
    briefs: Vec<Brief>,
    /// Every instruction, with the hash of its operation and operands.
    known: HashTable<(u32, Var)>,
    /// Each branch's parent, and the mask of the elements that take it.
    branches: Vec<(Branch, Var)>,
    pub(crate) branch: Branch,
    pub(crate) origin: Origin,
    /// Set when an instruction mixes values that belong to different elements.
    pub(crate) clash: Option<&'static str>,
}

impl Var {
    pub const ZERO: Self = Self(0);
    pub(crate) const TRUE: Self = Self(1);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl std::ops::Index<Var> for Ir {
    type Output = Instruction;

    fn index(&self, var: Var) -> &Instruction {
        &self.instructions[var.index()]
    }
}

/// The table reads both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Ir {
    fn clear(&mut self) {
        let Self { mut instructions, mut briefs, mut known, .. } = std::mem::take(self);
        instructions.clear();
        briefs.clear();
        known.clear();
        let branches = vec![(Branch::ALWAYS, Var::TRUE)];
        *self = Self { instructions, briefs, known, branches, ..Self::default() };
        self.constant(0);
        self.constant(u32::MAX);
    }

    pub(crate) fn len(&self) -> usize {
        self.instructions.len()
    }

    pub(crate) fn constant(&mut self, word: u32) -> Var {
        let hash = FxBuildHasher.hash_one(word) as u32;
        let known = self.find(hash, |var| self.as_constant(var) == Some(word));
        known.unwrap_or_else(|| self.push(hash, Op::Constant(word), &[], Branch::ALWAYS))
    }

    #[inline]
    pub(crate) fn as_constant(&self, var: Var) -> Option<u32> {
        let Brief { context, word, .. } = self.briefs[var.index()];
        (context == Context::Constant).then_some(word)
    }

    #[inline]
    pub(crate) fn context(&self, var: Var) -> Context {
        self.briefs[var.index()].context
    }

    #[inline]
    fn find(&self, hash: u32, is_it: impl Fn(Var) -> bool) -> Option<Var> {
        self.known.find(widened(hash), |&(of, var)| of == hash && is_it(var)).map(|known| known.1)
    }

    /// `var` and all that it is computed from, in running order; `None` as soon as one is not `allowed`.
    pub(crate) fn sources(&self, var: Var, allowed: impl Fn(Var) -> bool) -> Option<BTreeSet<Var>> {
        let (mut sources, mut pending) = (BTreeSet::new(), vec![var]);
        while let Some(var) = pending.pop() {
            allowed(var).then_some(())?;
            if sources.insert(var) {
                pending.extend(&self[var].operands);
            }
        }
        Some(sources)
    }

    pub(crate) fn alu(&mut self, alu: Alu, operands: &[Var]) -> Var {
        let var = self.alu_guarded(alu, operands, self.branch);
        operands.iter().for_each(|&operand| self.need(operand, self.branch));
        var
    }

    #[inline]
    fn alu_guarded(&mut self, alu: Alu, operands: &[Var], needed: Branch) -> Var {
        let operand = |index: usize| operands.get(index).map_or(0, |var| u64::from(var.0));
        let key = ((alu as u64) << 32 | operand(0), operand(1) << 32 | operand(2));
        let hash = FxBuildHasher.hash_one(key) as u32;
        let is_it = |of: &Instruction| {
            matches!(of.op, Op::Alu(own) if own == alu) && of.operands.iter().eq(operands)
        };
        let known = self.simplified(alu, operands);
        let Some(var) = known.or_else(|| self.find(hash, |var| is_it(&self[var]))) else {
            return self.push(hash, Op::Alu(alu), operands, needed);
        };
        self.need(var, needed);
        var
    }

    pub(crate) fn add(&mut self, op: Op, operands: &[Var]) -> Var {
        let operands = &self.admitted(op, operands)[..];
        let var = self.add_guarded(op, operands, self.branch);
        // These read other elements than their own, whichever branch those take.
        let whole = match op {
            Op::Reduce(..) | Op::Build(_) | Op::Padded(..) => operands,
            Op::Gather(_) => &operands[..1],
            Op::Other => &operands[1..],
            Op::Neighbours { .. } => &operands[Op::FIRST_OF_OTHERS..],
            _ => &[],
        };
        whole.iter().for_each(|&operand| self.need(operand, Branch::ALWAYS));
        operands.iter().for_each(|&operand| self.need(operand, self.branch));
        var
    }

    /// Adds an instruction that is right under `needed` without its operands all being so: a
    /// choice between values that were each made under their own side of it.
    pub(crate) fn add_guarded(&mut self, op: Op, operands: &[Var], needed: Branch) -> Var {
        match op {
            Op::Constant(word) => return self.constant(word),
            Op::Alu(alu) => return self.alu_guarded(alu, operands, needed),
            _ => {}
        }
        let hash = FxBuildHasher.hash_one((op, operands)) as u32;
        let known = self.find(hash, |var| self[var].op == op && *self[var].operands == *operands);
        let var = known.unwrap_or_else(|| self.push(hash, op, operands, needed));
        self.need(var, needed);
        var
    }

    /// The branch under which a value is right.
    pub(crate) fn needed(&self, var: Var) -> Branch {
        self.briefs[var.index()].needed
    }

    #[inline(always)]
    fn push(&mut self, hash: u32, op: Op, operands: &[Var], needed: Branch) -> Var {
        let (var, (context, domain, inner)) = (Var(self.len() as u32), self.classify(op, operands));
        let (operands, origin) = (Operands::from_slice(operands), self.origin);
        self.instructions.push(Instruction { op, operands, context, domain, inner, origin });
        let word = if let Op::Constant(word) = op { word } else { 0 };
        self.briefs.push(Brief { context, word, needed });
        self.known.insert_unique(widened(hash), (hash, var), |&(hash, _)| widened(hash));
        var
    }

    #[inline(always)]
    fn classify(&mut self, op: Op, operands: &[Var]) -> (Context, Option<Domain>, Option<Var>) {
        const OTHER_ELEMENTS: &str = "it mixes values of different sets of particles";
        const OTHER_SEARCH: &str = "it mixes values of different sets of neighbours; reduce \
            one of them first, with Sum, Average, Minimum or Maximum";
        let (least, mut domain, joined) = match op {
            Op::Constant(_) => return (Context::Constant, None, None),
            Op::Input(_)
            | Op::Build(_)
            | Op::Reduce(..)
            | Op::Directory(_)
            | Op::Arrays(..)
            | Op::Padded(..) => {
                return (Context::Step, None, None);
            }
            Op::Load { domain, .. }
            | Op::Row(domain)
            | Op::Id(domain)
            | Op::Visit(domain, _)
            | Op::Neighbours { own: domain, .. } => return (Context::Particle, Some(domain), None),
            Op::ReduceNeighbours(_) => {
                let foreign = |&var: &Var| self[var].inner.is_some_and(|of| of != operands[0]);
                if operands.iter().any(foreign) {
                    self.clash = Some(OTHER_SEARCH);
                }
                return (Context::Particle, self[operands[0]].domain, None);
            }
            Op::Offset(_) | Op::Other | Op::Foreign(_) => {
                return (Context::Neighbour, self[operands[0]].domain, Some(operands[0]));
            }
            Op::Index | Op::Element => (Context::Element, None, operands),
            Op::Gather(_) => (Context::Step, None, &operands[1..]),
            Op::Alu(_) | Op::Call { .. } | Op::Result(_) => (Context::Step, None, operands),
        };
        let (mut context, mut inner) = (least, None);
        for operand in joined {
            let operand = &self.instructions[operand.index()];
            context = context.max(operand.context);
            if domain.zip(operand.domain).is_some_and(|(a, b)| a != b) {
                self.clash = Some(OTHER_ELEMENTS);
            }
            if inner.zip(operand.inner).is_some_and(|(a, b)| a != b) {
                self.clash = Some(OTHER_SEARCH);
            }
            (domain, inner) = (domain.or(operand.domain), inner.or(operand.inner));
        }
        (context, domain, inner)
    }

    /// `yes` where `condition` holds and `no` elsewhere, each of which need only be right there.
    pub(crate) fn choose(&mut self, condition: Var, yes: Var, no: Var, needed: Branch) -> Var {
        self.alu_guarded(Alu::Select, &[condition, yes, no], needed)
    }

    /// The branch taken, within the current one, where `condition` holds.
    pub(crate) fn branch_off(&mut self, condition: Var) -> Branch {
        let outer = self.mask(self.branch);
        self.need(condition, self.branch);
        let mask = self.alu_guarded(Alu::And, &[outer, condition], Branch::ALWAYS);
        if mask == outer {
            return self.branch;
        }
        self.branches.push((self.branch, mask));
        Branch(self.branches.len() as u32 - 1)
    }

    /// Lets `vars` be skipped where `mask` does not hold. Nothing else may read them there.
    pub(crate) fn narrow(&mut self, mask: Var, vars: &[Var]) {
        let branch = Branch(self.branches.len() as u32);
        self.branches.push((Branch::ALWAYS, mask));
        vars.iter().for_each(|var| self.briefs[var.index()].needed = branch);
    }

    pub(crate) fn mask(&self, branch: Branch) -> Var {
        self.branches[branch.0 as usize].1
    }

    /// The masks of a branch and of those around it, from the narrowest to one of all elements.
    pub(crate) fn masks_around(&self, branch: Branch) -> impl Iterator<Item = Var> {
        let parent = |&branch: &Branch| {
            (branch != Branch::ALWAYS).then(|| self.branches[branch.0 as usize].0)
        };
        std::iter::successors(Some(branch), parent).map(|branch| self.mask(branch))
    }

    /// Those outside each of which `var` is not needed.
    pub(crate) fn masks(&self, var: Var) -> impl Iterator<Item = Var> {
        let of = &self[var];
        self.masks_around(self.needed(var)).filter(move |&mask| {
            let Instruction { domain, inner, .. } = self[mask];
            (domain.is_none() || domain == of.domain)
                && (inner.is_none() || inner == of.inner)
                && !self[mask].is_of_array()
        })
    }

    /// The elements for which `var` has to be computed.
    pub(crate) fn live_mask(&self, var: Var) -> Var {
        self.masks(var).next().filter(|_| self[var].domain.is_some()).unwrap_or(Var::TRUE)
    }

    /// Notes that `var`, and so all that it comes from, is read under `branch`.
    #[inline]
    pub(crate) fn need(&mut self, var: Var, branch: Branch) {
        if ![branch, Branch::ALWAYS].contains(&self.needed(var)) {
            self.widen_need(var, branch);
        }
    }

    fn widen_need(&mut self, var: Var, branch: Branch) {
        let mut pending = SmallVec::<[Var; 32]>::new();
        let mut next = Some(var);
        while let Some(var) = next {
            // A branch is made after its parent, so the later of two cannot be above the other.
            let (mut a, mut b) = (self.needed(var), branch);
            while a != b {
                let later = if a.0 > b.0 { &mut a } else { &mut b };
                *later = self.branches[later.0 as usize].0;
            }
            if a != std::mem::replace(&mut self.briefs[var.index()].needed, a) {
                pending.extend_from_slice(&self[var].operands);
            }
            next = pending.pop();
        }
    }
}
