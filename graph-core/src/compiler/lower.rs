//! Walks the graph from the clouds' roots, and has each node that is reached emit its IR.

use std::any::Any;
use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::attributes::Scope;
use super::fields::Field;
use super::findings::Findings;
use super::flatten::{Feed, Flattened, Site};
use super::flow::Condition;
use super::guides::Guides;
use super::intrinsics::Pending;
use super::library::{Body, NodeType, Port};
use super::loops::Looping;
use super::probes::Probing;
use super::schedule::Scheduler;
use super::schema::{Noted, Schema};
use super::survey::{Act, Survey};
use super::turns::Addition;
use super::{Carried, Compiled, Failed, Fixes, Lowered, NodeContext, Options, Value};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::types::{Context, Type};
use crate::document::attributes::spelt;
use crate::document::{Datum, Document, Literal, Node, Settings};
use crate::io::assets::Assets;
use crate::ir::{self, Elements, Origin, Var};
use crate::program::{Parameters, Program, Stage};

/// Where a node's outputs start in [`Compiler::outputs`].
type Outputs = usize;

/// What is the same in every round.
#[derive(Clone, Copy)]
pub(super) struct Given<'d> {
    pub document: &'d Document,
    pub assets: &'d Assets,
    pub options: &'d Options,
    pub settings: Settings,
    pub flat: &'d Flattened<'d>,
    pub roots: &'d [usize],
    /// The frame whose parameters shape the program.
    pub frame: u32,
}

pub(super) struct Compiler<'d> {
    pub given: Given<'d>,
    pub schema: &'d mut Schema,
    /// What the schema had as looped when the round began.
    pub looped: BTreeSet<(usize, String)>,
    pub program: Program,
    pub scheduler: Scheduler,
    pub pending: Pending,
    pub probing: Probing,
    pub guides: Guides,
    pub problems: BTreeSet<Problem>,
    pub fixes: Fixes,
    pub surveyed: Survey,
    /// Sites that may keep the effect from looping, and why.
    pub obstacles: BTreeSet<(usize, String)>,
    /// While set, the nodes that are lowered are only looked at.
    pub observing: bool,

    /// By cloud, those whose turn to be laid out has come.
    pub fields: BTreeMap<usize, Lowered<Field>>,
    pub scopes: Vec<Scope>,
    pub conditions: Vec<Condition>,
    pub locals: Vec<Rc<dyn Any>>,
    pub variables: BTreeMap<String, Value>,
    pub settings: Vec<Cow<'d, Literal>>,
    /// How many barriers there have been.
    pub epoch: u32,
    pub looping: Looping,
    /// While particles take turns, what they have added to others.
    pub additions: Option<Vec<Addition>>,
    /// While set, a newborn sees time and parameters as they are at the end of the step.
    pub whole_step: bool,
    /// While set, everything sees them as they were when the step began.
    pub at_start: bool,
    /// How many emitters have run in this step.
    pub emissions: i32,
    /// The notes that have been made in this round.
    pub notes: BTreeSet<Noted>,
    /// By cloud, the attributes of this step alone that have come past a barrier: as a constant,
    /// or else in their columns.
    pub carried: BTreeMap<(usize, String), Option<Value>>,
    /// Whether a row of nodes that act together is being run.
    pub in_row: bool,

    /// A node gives the same outputs as long as the view stays: it changes with every Set.
    view: u32,
    views: u32,
    changes: u32,
    cache: FxHashMap<(usize, u32), Lowered<Outputs>>,
    /// By site and moment: the nodes that [look](Self::look) at nothing, and suit every view.
    lasting: FxHashMap<(usize, [bool; 3]), Outputs>,
    looks: Cell<u32>,
    /// Whether this round only finds out about attributes, and so may leave work out.
    scouting: bool,
    left_out: bool,
    /// Hidden attributes that were read before they had columns, by cloud.
    pub missed: BTreeSet<(usize, String)>,
    outputs: Vec<Option<Value>>,
    pub ports: FxHashMap<(usize, usize), (Type, Context)>,
    depth: usize,
    /// Nodes and rounds lowered so far.
    work: usize,
}

impl<'d> Compiler<'d> {
    pub fn new(given: Given<'d>, schema: &'d mut Schema, scouting: bool) -> Self {
        let sites = &given.flat.sites;
        let (parameters, faults) = Parameters::new(&given.document.parameters);
        schema.begin_round();
        let clouds = given.roots.iter().enumerate().map(|(cloud, &root)| {
            schema.cloud_layout(cloud, &sites[root].path.0[0], sites[root].node.ty == Node::FIELD)
        });
        let program = Program {
            settings: given.settings,
            clouds: clouds.map(Arc::new).collect(),
            variables: Arc::new(schema.variables_layout()),
            parameters,
            sites: vec![Default::default(); sites.len()],
            ..Program::default()
        };
        Self {
            given,
            looped: schema.looped().clone(),
            schema,
            program,
            scheduler: Scheduler::default(),
            pending: Pending::default(),
            probing: Probing::new(&given.options.probes),
            guides: Guides::default(),
            problems: faults.into_iter().map(Problem::new).collect(),
            fixes: Fixes::new(),
            surveyed: Survey::default(),
            obstacles: BTreeSet::new(),
            observing: false,
            fields: BTreeMap::new(),
            scopes: Vec::new(),
            conditions: Vec::new(),
            locals: Vec::new(),
            variables: BTreeMap::new(),
            settings: Vec::new(),
            epoch: 0,
            looping: Looping::default(),
            additions: None,
            whole_step: false,
            at_start: false,
            emissions: 0,
            notes: BTreeSet::new(),
            carried: BTreeMap::new(),
            in_row: false,
            view: 0,
            views: 0,
            changes: 0,
            cache: FxHashMap::with_capacity_and_hasher(sites.len(), Default::default()),
            lasting: FxHashMap::default(),
            looks: Cell::new(0),
            scouting,
            left_out: false,
            missed: BTreeSet::new(),
            outputs: Vec::new(),
            ports: FxHashMap::with_capacity_and_hasher(sites.len(), Default::default()),
            depth: 0,
            work: 0,
        }
    }

    pub fn lower_step(&mut self) -> Lowered {
        // Every cloud ages first, since an earlier one may spawn into a later one.
        for ageing in [true, false] {
            for (cloud, &root) in self.given.roots.iter().enumerate() {
                let origin = Origin { site: root as u32, executing: root as u32 };
                ir::with(|ir| ir.origin = origin);
                self.scopes = vec![Scope::new(Elements::Cloud(cloud))];
                self.forget();
                if ageing {
                    self.begin_step();
                    if self.program.clouds[cloud].is_field {
                        let _ = self.at_site(root, |this| this.lower_native(root));
                        self.fields.entry(cloud).or_insert(Err(Failed(())));
                    }
                } else if !self.site(root).node.muted
                    && !matches!(self.fields.get(&cloud), Some(Err(_)))
                {
                    // A root's steps are its last input.
                    self.run_port(root, self.type_of(root).inputs.len() - 1);
                }
                if !ageing {
                    self.leave_guides(cloud);
                }
                if self.exhausted() {
                    return self.spend();
                }
                self.end_steps();
            }
        }
        for attribute in self.program.variables.attributes() {
            let Some(value) = self.variables.get(&attribute.name) else { continue };
            for (variable_column, from) in attribute.columns().zip(value.vars()) {
                let stage = Stage::Keep { variable_column, from: from.index() };
                self.scheduler.stages.push((stage, Origin::default()));
            }
        }
        Ok(())
    }

    /// Whether this may be the last round. If not, its program is dropped, and need not be planned.
    pub fn is_settled(&self) -> bool {
        !self.left_out && !self.schema.has_grown
    }

    /// If not, the caller may leave work out, and there will be another round.
    pub fn is_past_scouting(&mut self) -> bool {
        self.left_out |= self.scouting;
        !self.scouting
    }

    pub fn finish(mut self) -> Compiled {
        let Given { flat, document, assets, .. } = self.given;
        self.resolve_publications();
        let deeds = self.take_deeds();
        let mut program = self.program;
        program.values = ir::with(|ir| {
            ir.validate().unwrap_or_else(|flaw| panic!("{flaw}"));
            (0..ir.len() as u32).map(|var| ir.as_constant(Var(var)).unwrap_or(0)).collect()
        });
        program.stages = self.scheduler.stages;
        program.labels = vec![0; self.looping.labels];
        for (at, (stage, _)) in program.stages.iter().enumerate() {
            if let Stage::Label(label) = *stage {
                program.labels[label] = at;
            }
        }
        program.resources = self.scheduler.resources.len();
        program.temporaries = self.scheduler.temporaries;
        program.events = document.events.clone();
        program.events.sort_by_key(|event| event.frame);
        let obstacle = |(site, why): (usize, String)| Problem {
            node: flat.sites[site].path.clone(),
            ..Problem::new(why)
        };
        program.loop_obstacles = self.obstacles.into_iter().map(obstacle).collect();
        program.loop_obstacles.sort();
        program.recorder = self.probing.finish();
        program.assets = assets.clone();
        let mut all = Carried::with_capacity_and_hasher(self.ports.len(), Default::default());
        let ports = self.ports.into_iter().filter_map(|((site, output), carried)| {
            let Site { path, ty, .. } = &flat.sites[site];
            Some(((path.clone(), ty.as_ref()?.outputs[output].id.clone()), carried))
        });
        let problems = self.problems.union(&flat.problems).cloned().collect();
        all.extend(ports);
        let (program, findings) = (Arc::new(program), Findings::new(self.schema, self.given));
        Compiled { program, problems, fixes: self.fixes, ports: all, deeds, findings }
    }

    pub fn site(&self, site: usize) -> &'d Site<'d> {
        &self.given.flat.sites[site]
    }

    /// Wires only lead to sites whose type is known.
    pub fn type_of(&self, site: usize) -> &'d NodeType {
        self.site(site).ty.as_ref().expect("the node's type is known")
    }

    pub fn fail(&mut self, site: usize, port: Option<&str>, message: impl Display) -> Failed {
        self.look();
        let (node, port) = (self.site(site).path.clone(), port.map(String::from));
        self.problems.insert(Problem { node, port, message: message.to_string() });
        Failed(())
    }

    /// Notes that the node being lowered depends on where it is read, or has an effect there.
    /// Whatever lets a node see the scopes, conditions, locals, variables or salt must call this.
    pub fn look(&self) {
        self.looks.set(self.looks.get().wrapping_add(1));
    }

    /// Has every node lowered anew when it is next read.
    pub fn forget(&mut self) {
        self.look();
        self.views += 1;
        self.view = self.views;
        self.changes += 1;
    }

    /// Runs `lower` in a view of its own, which need not cost the outer one its cache.
    pub fn apart<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        let (view, changes) = (self.view, self.changes);
        self.views += 1;
        self.view = self.views;
        let result = lower(self);
        if self.changes == changes {
            self.view = view
        } else {
            self.forget()
        }
        result
    }

    /// The same, with the nodes that look at nothing lowered anew as well.
    pub fn afresh<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        let lasting = std::mem::take(&mut self.lasting);
        let result = self.apart(lower);
        self.lasting = lasting;
        result
    }

    /// [`Self::apart`] for a `lower` that undoes whatever it changes.
    pub fn in_passing<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        let (view, changes, epoch) = (self.view, self.changes, self.epoch);
        let result = self.apart(lower);
        if self.epoch == epoch {
            (self.view, self.changes) = (view, changes);
        }
        result
    }

    /// Runs `lower` as the work of one node, within the limits.
    pub fn at_site<R>(
        &mut self,
        site: usize,
        lower: impl FnOnce(&mut Self) -> Lowered<R>,
    ) -> Lowered<R> {
        if self.site(site).broken {
            return Err(Failed(()));
        }
        self.spend()?;
        if self.depth >= limits::CHAIN {
            let message =
                format!("more than {} nodes lie in one chain of wires, the limit", limits::CHAIN);
            return Err(self.fail(site, None, message));
        }
        self.depth += 1;
        let outer = ir::with(|ir| {
            let inner = Origin { site: site as u32, ..ir.origin };
            std::mem::replace(&mut ir.origin, inner)
        });
        let result = lower(self);
        ir::with(|ir| ir.origin = outer);
        self.depth -= 1;
        result
    }

    /// Counts one node or round against the limit on work.
    pub fn spend(&mut self) -> Lowered {
        self.work += 1;
        if !self.exhausted() {
            return Ok(());
        }
        let limit = limits::WORK;
        self.problems.insert(Problem::new(format!(
            "with every Repeat and compound written out, the graph takes more than {limit} \
             operations, which is the limit"
        )));
        Err(Failed(()))
    }

    pub fn exhausted(&self) -> bool {
        self.work.max(ir::with(|ir| ir.len())) > limits::WORK
    }

    /// The site and input that an output of a compound, or of its Inputs node, passes on.
    fn passed_on(&mut self, site: usize, output: usize) -> Lowered<(usize, usize)> {
        let Site { node, parent, outputs, .. } = self.site(site);
        match if node.ty == Node::INPUTS { parent } else { outputs } {
            Some(through) => Ok((*through, output)),
            None => Err(self.fail(site, None, "this compound has no Outputs node inside")),
        }
    }

    pub fn run(&mut self, site: usize, output: usize) -> Lowered {
        if self.site(site).node.muted {
            return Ok(());
        }
        let runner = ir::with(|ir| std::mem::replace(&mut ir.origin.executing, site as u32));
        self.program.sites[site].1.get_or_insert(runner);
        self.probe_execution(site);
        self.note_figure(site);
        self.survey(site, None, || Act::Runs);
        if let Body::Native(_) = self.type_of(site).body {
            return self.lower_native(site).map(drop);
        }
        let (through, input) = self.passed_on(site, output)?;
        self.run_port(through, input);
        Ok(())
    }

    fn lower_native(&mut self, site: usize) -> Lowered<Outputs> {
        let ty = self.type_of(site);
        let Body::Native(lower) = &ty.body else { unreachable!("the caller has checked") };
        let mut outputs: SmallVec<[_; 6]> = smallvec![None; ty.outputs.len()];
        let mut result = lower(&mut NodeContext { compiler: self, site, outputs: &mut outputs });
        if let Some(clash) = ir::with(|ir| ir.clash.take()) {
            result = Err(self.fail(site, None, clash));
        }
        if result.is_err() {
            // The node stopped at its first fault; the other inputs may have faults too.
            for (input, port) in ty.inputs.iter().enumerate() {
                if port.ty != Type::Execute
                    && matches!(self.site(site).feeds[input], Feed::Wires(_))
                {
                    self.read_for_problems(site, input);
                }
            }
        }
        self.outputs.extend_from_slice(&outputs);
        result.map(|()| self.outputs.len() - outputs.len())
    }

    fn read_for_problems(&mut self, site: usize, input: usize) {
        // A node that reads an input for other elements, or under a local, must do so itself.
        if !self.type_of(site).inputs[input].deferred {
            let _ = self.read(site, input);
        }
    }

    fn evaluate(&mut self, site: usize, output: usize) -> Lowered<Value> {
        let value = self.at_site(site, |this| {
            let ty = this.type_of(site);
            if this.site(site).node.muted {
                return this.bypass(site, &ty.outputs[output]);
            }
            let Body::Native(_) = ty.body else {
                let (through, input) = this.passed_on(site, output)?;
                return this.read(through, input);
            };
            let outputs = this.outputs_of(site);
            let id = &ty.outputs[output].id;
            this.outputs[outputs? + output]
                .ok_or_else(|| this.fail(site, Some(id), "it has no value here"))
        })?;
        value.need(ir::with(|ir| ir.branch));
        if self.is_settled() {
            let carried = self.ports.entry((site, output)).or_insert((value.ty, Context::Constant));
            carried.1 = carried.1.max(value.context());
        }
        self.probe_output(site, output, value);
        self.note_figure(site);
        Ok(value)
    }

    fn outputs_of(&mut self, site: usize) -> Lowered<Outputs> {
        let moment = [self.whole_step, self.at_start, self.is_at_birth()];
        let (everywhere, here) = ((site, moment), (site, self.view));
        if let Some(&known) = self.lasting.get(&everywhere) {
            return Ok(known);
        }
        if let Some(&known) = self.cache.get(&here) {
            self.look();
            return known;
        }
        let looks = self.looks.get();
        let outputs = self.lower_native(site);
        if let (Ok(outputs), true) = (outputs, self.looks.get() == looks) {
            self.lasting.insert(everywhere, outputs);
        } else {
            self.cache.insert(here, outputs);
        }
        outputs
    }

    /// What a muted node gives.
    fn bypass(&mut self, site: usize, output: &'d Port) -> Lowered<Value> {
        let inputs = self.type_of(site).inputs.iter().zip(&self.site(site).feeds).enumerate();
        let fitting = inputs.filter(|(_, (port, _))| port.ty.fits(output.ty));
        let best = fitting.min_by_key(|(_, (port, feed))| {
            (!matches!(feed, Feed::Wires(_)), port.ty != output.ty)
        });
        let value = match (best, Literal::zero(output.ty)) {
            (Some((input, _)), _) => {
                self.read(site, input)?.convert(output.ty).map_err(|it| it.to_string())
            }
            (None, Some(zero)) => self.literal(Cow::Owned(zero), output.ty),
            (None, None) => Err(format!("while it is muted, it has no {} to pass on", output.ty)),
        };
        value.map_err(|message| self.fail(site, None, message))
    }

    /// The value of an input, converted to its port's type.
    pub fn read(&mut self, site: usize, input: usize) -> Lowered<Value> {
        let value = self.read_unchecked(site, input)?;
        self.check_least(site, input, value)?;
        Ok(value)
    }

    pub fn read_unchecked(&mut self, site: usize, input: usize) -> Lowered<Value> {
        let port = &self.type_of(site).inputs[input];
        let is_resource =
            matches!(port.ty, Type::Geometry | Type::Curve | Type::Image | Type::Grid);
        if let (Feed::Default, Some(name)) = (&self.site(site).feeds[input], &port.attribute) {
            self.survey(site, None, || Act::Reads(spelt(name).into()));
        }
        let value = match &self.site(site).feeds[input] {
            Feed::Wires(wires) if is_resource => {
                Ok(self.for_whole_step(|this| this.evaluate(wires[0].0, wires[0].1))?)
            }
            Feed::Wires(wires) => Ok(self.evaluate(wires[0].0, wires[0].1)?),
            Feed::Parameter(name) => Ok(self.parameter(site, name)?),
            Feed::Literal(literal) => self.literal(Cow::Borrowed(literal), port.ty),
            Feed::Default => match (port.attribute.as_deref().map(spelt), &port.default) {
                (Some("id"), _) => Ok(self.id().into()),
                (Some(name), None) => Ok(self.attribute_or_report(name, site, Some(&port.id))),
                (Some(name), Some(default)) => match self.attribute(name) {
                    Some(value) => Ok(value),
                    None => self.literal(Cow::Borrowed(default), port.ty),
                },
                (None, Some(default)) => self.literal(Cow::Borrowed(default), port.ty),
                (None, None) => Err(format!("it needs a wire that carries {}", port.ty)),
            },
            Feed::Broken => return Err(Failed(())),
        };
        let value = value.map_err(|message| self.fail(site, Some(&port.id), message))?;
        self.note_shape(site, input, value);
        if port.attribute.is_some() && matches!(self.site(site).feeds[input], Feed::Default) {
            self.probe_input(site, input, value);
        }
        value.convert(port.ty).map_err(|misfit| self.fail(site, Some(&port.id), misfit))
    }

    pub fn literal(&mut self, literal: Cow<'d, Literal>, ty: Type) -> Result<Value, String> {
        if ty.is_setting() {
            crate::document::check_literal(&literal, ty, &[])?;
            self.settings.push(literal);
            return Ok(Value::setting(ty, self.settings.len() - 1));
        }
        let mut value = Value::constant(Datum::from_literal(&literal, ty)?);
        value.typed_in = matches!(ty, Type::Number | Type::Any);
        Ok(value)
    }
}
