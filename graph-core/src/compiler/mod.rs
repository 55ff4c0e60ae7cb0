//! A document and a [`library`] of nodes in, a program out.
//!
//! `flatten` opens the compounds and checks the wiring. `lower` walks each cloud's execute ports
//! and lets each node emit IR; types and contexts are inferred on the way. At each barrier,
//! `schedule` turns the IR so far into stages.
//!
//! A node reaches its ports through [`Input`] and [`Output`], and its intrinsics through its
//! [`NodeContext`]. The other parts take that context: [`attributes`], [`arrays`], [`flow`], [`elements`],
//! [`fields`], [`loops`], [`references`], [`turns`], [`time`], [`moments`], [`random`] and [`Note`].

pub mod arrays;
mod assemble;
pub mod attributes;
mod check;
mod context;
pub mod elements;
pub mod fields;
mod findings;
mod flatten;
pub mod flow;
pub mod guides;
mod intrinsics;
pub mod kind;
mod least;
pub mod library;
pub mod loops;
mod lower;
pub mod moments;
mod notes;
mod pairs;
mod ports;
mod probes;
pub mod random;
pub mod references;
mod rows;
mod schedule;
mod schema;
pub mod survey;
pub mod time;
pub mod turns;
mod uses;
mod value;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use context::NodeContext;
pub use elements::{Neighbours, Visited};
pub use findings::Findings;
pub use notes::Note;
pub use ports::{Input, Inputs, Output, Unified};
pub use probes::InnerProbe;
pub use references::Reference;
pub use uses::{Access, Use};
pub use value::{Misfit, Mismatch, Typed, Value};

use crate::base::problem::Problem;
use crate::base::types::{Context, Type};
use crate::base::{memory, threads};
use crate::compiler::library::Library;
use crate::document::{Document, Literal};
use crate::io::assets::Assets;
use crate::program::Program;
use crate::program::probes::OutputPath;
use crate::program::probes::Probes;
use lower::{Compiler, Given};
use schema::Schema;

/// What some outputs carry.
pub type Carried = FxHashMap<OutputPath, (Type, Context)>;

/// A value to type into one of a node's inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    /// What its button says.
    pub label: String,
    pub port: String,
    pub value: Literal,
}

/// What would mend some problems.
pub type Fixes = BTreeMap<Problem, Fix>;

/// A node could not be lowered, and a problem says why. Made by [`NodeContext::fail`].
#[derive(Clone, Copy, Debug)]
pub struct Failed(());

pub type Lowered<T = ()> = Result<T, Failed>;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether Expect nodes are judged. Otherwise they cost nothing.
    pub expect: bool,
    pub probes: Probes,
    /// Whether to leave the records of [`guides`].
    pub guides: bool,
    /// Whether to fill in [`Compiled::deeds`].
    pub survey: bool,
}

#[derive(Default)]
pub struct Compiled {
    /// Where there are problems, this leaves out the execute nodes that they reach.
    pub program: Arc<Program>,
    /// In order of node.
    pub problems: Vec<Problem>,
    pub fixes: Fixes,
    /// What each output that a cloud depends on carries.
    pub ports: Carried,
    /// In running order, each once.
    pub deeds: Vec<survey::Deed>,
    pub findings: Findings,
}

impl Compiled {
    /// A program that does nothing.
    fn refusal(problems: impl IntoIterator<Item = Problem>) -> Self {
        Self { problems: Vec::from_iter(problems), ..Self::default() }
    }
}

pub fn compile(
    document: &Document,
    library: &Library,
    assets: &Assets,
    options: &Options,
) -> Compiled {
    compile_with(document, |frame| compile_for(frame, document, library, assets, options, None))
}

/// A program for an edited graph, sooner: it starts from what was found in the graph before, and
/// so mostly lowers once. It is only for a preview, since an attribute that is set from itself may
/// keep a type that [`compile`] would not give it. `None` if there are problems.
pub fn draft(
    document: &Document,
    library: &Library,
    assets: &Assets,
    options: &Options,
    before: &Findings,
) -> Option<Compiled> {
    let for_frame = |frame| compile_for(frame, document, library, assets, options, Some(before));
    Some(compile_with(document, for_frame)).filter(|compiled| compiled.problems.is_empty())
}

fn compile_with(document: &Document, for_frame: impl Fn(u32) -> Compiled) -> Compiled {
    /// Lowering recurses along wires, as far as [`crate::base::limits::CHAIN`].
    const STACK: usize = 32 << 20;
    if let Err(error) = memory::ask(STACK, 1) {
        return Compiled::refusal([Problem::new(format!("the compiler could not start: {error}"))]);
    }
    let run = || compile_each_shape(document, for_frame);
    // A host has had no chance yet to say how many threads it can spare.
    crate::ir::apart(|| threads::allowing(1, || stacker::grow(STACK, run)))
}

/// The first program, and one for each frame in which a recorded change reshapes it.
fn compile_each_shape(document: &Document, for_frame: impl Fn(u32) -> Compiled) -> Compiled {
    let mut compiled = for_frame(0);
    let changes = document.parameters.iter().flat_map(|(name, parameter)| {
        parameter.changes.iter().map(move |change| (change.frame, name))
    });
    let mut later: Vec<(u32, Arc<Program>)> = Vec::new();
    for (frame, name) in BTreeSet::from_iter(changes) {
        let (since, program) = later.last().map_or((0, &compiled.program), |(at, of)| (*at, of));
        if since < frame && !program.is_live(name) && compiled.problems.is_empty() {
            let Compiled { program, problems, .. } = for_frame(frame);
            later.push((frame, program));
            compiled.problems = problems;
        }
    }
    Arc::get_mut(&mut compiled.program).expect("it was just made").later = later;
    compiled
}

fn compile_for(
    frame: u32,
    document: &Document,
    library: &Library,
    assets: &Assets,
    options: &Options,
    before: Option<&Findings>,
) -> Compiled {
    /// Each round settles at least one more link in a chain of attributes set from one another.
    const ROUNDS: usize = 64;
    /// A draft that takes more is no sooner.
    const DRAFT_ROUNDS: usize = 3;
    let mut flat = flatten::flatten(document, library);
    let roots = roots(document, &mut flat);
    let (settings, faults) = check::usable_settings(document.settings);
    flat.problems.extend(faults.into_iter().map(Problem::new));

    let given = Given { document, assets, options, settings, flat: &flat, roots: &roots, frame };
    let guess = before.and_then(|before| before.schema_for(given));
    let is_guess = guess.is_some();
    let mut schema = guess.unwrap_or_else(|| Schema::new(roots.len()));
    for round in 0..if is_guess { DRAFT_ROUNDS } else { ROUNDS } {
        crate::ir::start();
        let mut compiler = Compiler::new(given, &mut schema, round == 0 && !is_guess);
        if compiler.lower_step().is_err() {
            // The nodes' own problems may only come of attributes that are not yet known.
            let problems = compiler.problems.into_iter();
            return Compiled::refusal(problems.filter(|problem| problem.node.0.is_empty()));
        }
        let was_stale = is_guess && compiler.schema.prune();
        if compiler.is_settled() && !was_stale {
            let mut compiled = compiler.finish();
            let program = Arc::get_mut(&mut compiled.program).expect("it was just made");
            program.sites.iter_mut().zip(flat.sites).for_each(|(to, site)| to.0 = site.path);
            return compiled;
        }
    }
    let problem = Problem::new("the attributes' types depend on one another in too long a chain");
    Compiled::refusal([problem])
}

/// The sites of the clouds, in running order.
fn roots(document: &Document, flat: &mut flatten::Flattened) -> Vec<usize> {
    let mut roots = Vec::new();
    let mut listed = BTreeSet::new();
    for name in &document.clouds {
        let site = flat.top.get(&**name).filter(|&&site| flat.sites[site].node.is_cloud());
        let fault = match site {
            Some(&site) if listed.insert(site) => {
                roots.push(site);
                continue;
            }
            Some(_) => format!("`clouds` lists `{name}` twice"),
            None => format!("`clouds` lists `{name}`, and there is no cloud node with that id"),
        };
        flat.problems.insert(Problem::new(fault));
    }
    for (index, site) in flat.sites.iter().enumerate() {
        if site.node.is_cloud() && !listed.contains(&index) {
            let message = match site.path.0.len() {
                1 => "this cloud never runs; add its id to `clouds`",
                _ => "a cloud cannot lie inside a compound",
            };
            flat.problems.insert(Problem { node: site.path.clone(), ..Problem::new(message) });
        }
    }
    roots
}
