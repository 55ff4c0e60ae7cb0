//! Runs a program's stages: one step.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::padding::Spare;
use super::turns::Prepared;
use super::{Bound, Machine, Pointers, State, neighbours, recipes, reduce};
use crate::base::OutOfMemory;
use crate::base::hash;
use crate::base::problem::Problem;
use crate::base::threads::worth_waking;
use crate::base::{Column, Resource, Word, limits};
use crate::document::Event;
use crate::document::attributes::KEY;
use crate::ir::{Elements, Input};
use crate::program::{
    Act, Arguments, Build, Clock, Cloud, Directory, Fault, Parameters, Pass, Place, Program,
    Source, Stage, Step, Transfer, Use, Words,
};
use crate::program::{Search, TooManyRounds};

/// Rows whose columns no core's own cache holds.
const LONG_PASS: usize = 1 << 16;

/// Memory that is reused from step to step, and whose contents do not matter between them.
#[derive(Default)]
pub(super) struct Workspace {
    temporaries: Vec<Column>,
    machines: Vec<Machine>,
    pointers: [Pointers; 2],
    neighbours: neighbours::Workspace,
    rows: Vec<u32>,
    /// The slots of the resources that last only until the step ends.
    passing: Vec<usize>,
    /// For this step, by cloud: its births and rows, and the directory of those.
    directories: Vec<(usize, (u64, usize, usize), Resource)>,
    turns: Vec<Prepared>,
    spare: Spare,
    /// Long passes take turns in their direction.
    went_backwards: bool,
    /// While they are measured, the seconds spent for each execute node's site.
    pub costs: Option<Vec<f64>>,
    /// While they are timed, the seconds spent in each stage.
    pub stage_times: Option<Vec<f64>>,
}

thread_local! {
    /// What the small effects of one thread share, so that hundreds of them find it in the cache.
    static SHARED: RefCell<(Vec<Column>, Vec<Machine>, [Pointers; 2])> = RefCell::default();
}

impl Workspace {
    /// Exchanges its temporaries and registers for this thread's.
    pub fn exchange(&mut self) {
        _ = SHARED.try_with(|shared| {
            let (temporaries, machines, pointers) = &mut *shared.borrow_mut();
            std::mem::swap(temporaries, &mut self.temporaries);
            std::mem::swap(machines, &mut self.machines);
            std::mem::swap(pointers, &mut self.pointers);
        });
    }

    /// Whether its temporaries are few enough to stay with a thread for ever.
    pub fn is_small(&self) -> bool {
        const WORDS: usize = 1 << 16;
        self.temporaries.iter().map(Column::capacity).sum::<usize>() <= WORDS
    }
}

pub(super) struct Runner<'a> {
    pub program: &'a Program,
    pub state: &'a mut State,
    pub workspace: &'a mut Workspace,
    pub events: &'a [Event],
    pub supplied: &'a BTreeMap<String, Resource>,
    pub cancel: &'a AtomicBool,
    pub particle_limit: usize,
    pub threads: usize,
    pub clock: Clock,
}

/// Everything that a stage can read.
#[derive(Clone, Copy)]
pub(crate) struct Readable<'a> {
    pub state: &'a State,
    temporaries: &'a [Column],
}

impl<'a> Readable<'a> {
    pub fn rows(&self, elements: Elements) -> Range<usize> {
        let cloud = |index: usize| &self.state.clouds[index];
        match elements {
            Elements::Cloud(index) => 0..cloud(index).len(),
            Elements::Newborn(index) => cloud(index).first_newborn()..cloud(index).len(),
            Elements::Elders(index) => 0..cloud(index).first_newborn(),
            Elements::Counted(count) => {
                0..(self.state.values[count.index()] as i32).max(0) as usize
            }
        }
    }

    pub fn words(&self, source: Source, elements: Elements) -> Words<'a> {
        match source {
            Source::Value(index) => Words::One(self.state.values[index]),
            Source::Column(Place::Temporary(index)) => Words::Each(&self.temporaries[index]),
            Source::Column(Place::Stored { cloud, column }) => {
                Words::Each(&self.state.clouds[cloud].column(column)[self.rows(elements)])
            }
        }
    }
}

impl Runner<'_> {
    pub fn step(&mut self, parameters: &Parameters) -> Result<(), Problem> {
        let Self { program, state, workspace, clock, .. } = self;
        let program = *program;
        let temporaries = workspace.temporaries.len().max(program.temporaries);
        workspace.temporaries.resize_with(temporaries, Column::default);
        workspace.machines.resize_with(workspace.machines.len().max(1), Machine::default);
        workspace.costs.iter_mut().for_each(|costs| costs.resize(program.sites.len().max(1), 0.0));
        workspace.stage_times.iter_mut().for_each(|times| times.resize(program.stages.len(), 0.0));
        let is_timed = workspace.costs.is_some() || workspace.stage_times.is_some();
        workspace.neighbours.begin_step();
        parameters.advance(&mut state.parameters, *clock);
        program.recorder.iter().for_each(|recorder| recorder.begin_step());
        workspace.directories.clear();
        workspace.passing.clear();
        workspace.turns.resize_with(program.turns.len(), Prepared::default);
        workspace.turns.iter_mut().for_each(Prepared::forget);

        let mut next = 0;
        while let Some((stage, origin)) = program.stages.get(next) {
            let (index, started) = (next, is_timed.then(Instant::now));
            next = self.jump(stage).map_or(index + 1, |label| program.labels[label]);
            self.run(stage).map_err(|Fault(error)| Problem {
                node: program.sites[origin.site as usize].0.clone(),
                ..Problem::new(format!("in frame {}, {error}", self.clock.frame()))
            })?;
            if let Some(started) = started {
                let seconds = started.elapsed().as_secs_f64();
                self.workspace.stage_times.iter_mut().for_each(|times| times[index] += seconds);
                self.charge(stage, origin.executing, seconds);
            }
            if self.cancel.load(Ordering::Relaxed) {
                break;
            }
        }
        let Workspace { passing, spare, .. } = &mut *self.workspace;
        spare.replace(passing.drain(..).filter_map(|slot| self.state.resources[slot].take()));
        if self.cancel.load(Ordering::Relaxed) {
            return Err(Problem::new("the simulation was cancelled"));
        }
        program.recorder.iter().for_each(|recorder| recorder.end_step(self.clock.frame()));
        self.state.elapsed += 1;
        self.state.stepped = true;
        Ok(())
    }

    /// The label that a stage leads to, if not to the next.
    fn jump(&mut self, stage: &Stage) -> Option<usize> {
        match *stage {
            Stage::Jump { unless, label } => (self.state.values[unless] == 0).then_some(label),
            Stage::Reuse { turns, label } => {
                let prepared = &mut self.workspace.turns[turns];
                prepared.is_fresh(&self.program.turns[turns], self.state).then_some(label)
            }
            _ => None,
        }
    }

    /// Shares a pass's time among its instructions' nodes, as the sampled chunks suggest.
    fn charge(&mut self, stage: &Stage, executing: u32, seconds: f64) {
        let Workspace { costs: Some(costs), machines, .. } = &mut *self.workspace else { return };
        let timings = machines[0].timings.take().unwrap_or_default();
        let sampled: f64 = timings.iter().sum();
        match stage {
            Stage::Pass(pass) if sampled > 0.0 => {
                for (origin, timing) in pass.tape.origins.iter().zip(timings) {
                    costs[origin.executing as usize] += seconds * timing / sampled;
                }
            }
            _ => costs[executing as usize] += seconds,
        }
    }

    fn readable(&self) -> Readable<'_> {
        Readable { state: self.state, temporaries: &self.workspace.temporaries }
    }

    fn run(&mut self, stage: &Stage) -> Result<(), Fault> {
        let (to, word) = match *stage {
            Stage::Input { to, input } => (to, self.input(input)),
            Stage::Alu { to, alu, operands } => {
                (to, alu.evaluate(&operands.map(|operand| self.state.values[operand])))
            }
            Stage::Reduce { to, how, elements, values, mask } => {
                let readable = self.readable();
                let [values, mask] = [values, mask].map(|source| readable.words(source, elements));
                (to, reduce(how, readable.rows(elements).len(), values, mask))
            }
            Stage::Pick { to, elements, values, row } => {
                let (readable, row) = (self.readable(), self.state.values[row] as usize);
                let exists = row < readable.rows(elements).len();
                (to, if exists { readable.words(values, elements).at(row) } else { 0 })
            }
            Stage::Call { ref call, ref from, ref to } => {
                let State { values, resources, .. } = &mut *self.state;
                let arguments = from.iter().map(|&index| values[index]);
                let results = self.workspace.machines[0].call_once(call, arguments, resources);
                for (to, &word) in to.iter().zip(results) {
                    to.iter().for_each(|&to| values[to] = word);
                }
                return Ok(());
            }
            Stage::Assign { to, from } => (to, self.state.values[from]),
            Stage::Rounds(count) => {
                let rounds = f32::from_bits(self.state.values[count]);
                let is_allowed = rounds <= limits::ROUNDS as f32;
                return if is_allowed { Ok(()) } else { Err(TooManyRounds(rounds).into()) };
            }
            Stage::Label(_) | Stage::Jump { .. } | Stage::Reuse { .. } => return Ok(()),
            Stage::Directory { slot, elements } => {
                self.state.resources[slot] = Some(self.directory(elements));
                return Ok(());
            }
            Stage::Pad { slot, cloud, values, beyond } => {
                let Workspace { temporaries, spare, .. } = &mut *self.workspace;
                let padded =
                    spare.pad(self.state, temporaries, (cloud, values, beyond), self.threads)?;
                self.hold(slot, padded);
                return Ok(());
            }
            Stage::LoadArrays(Transfer { cloud, array, slot }) => {
                self.hold(slot, Resource::new(self.state.clouds[cloud].arrays_at(array).clone()));
                return Ok(());
            }
            Stage::StoreArrays(Transfer { cloud, array, slot }) => {
                let made = self.state.resources[slot].as_ref().and_then(Resource::get);
                let made = made.expect("arrays are made before they are stored");
                return Ok(self.state.clouds[cloud].store_arrays(array, made)?);
            }
            Stage::Turns(turns) => return self.turns(turns),
            Stage::Build(ref build) => return self.build(build),
            Stage::Pass(ref pass) => return self.pass(pass),
            Stage::Neighbours(ref search) => return self.search(search),
            Stage::Act(ref act) => return self.act(act),
            Stage::Remove { elements, dead } => return self.remove(elements, dead),
            Stage::Settle(cloud) => {
                self.state.clouds[cloud].settle();
                return Ok(());
            }
            Stage::Keep { variable_column, from } => {
                self.state.variables.column_mut(variable_column)[0] = self.state.values[from];
                return Ok(());
            }
        };
        self.state.values[to] = word;
        Ok(())
    }

    fn input(&self, input: Input) -> u32 {
        match input {
            Input::Time => (self.clock.time() as f32).word(),
            Input::Frame => self.clock.frame() as u32,
            Input::Step => self.clock.wrapped_step() as u32,
            Input::PreviousFrame => {
                (self.clock.frame() - i64::from(self.clock.starts_frame())) as u32
            }
            Input::PlainStep => self.clock.step() as u32,
            Input::Parameter(word) => self.state.parameters.now[word],
            Input::PreviousParameter(word) => self.state.parameters.before[word],
            Input::FollowsKeys(word) => self.state.parameters.follows_keys[word / 4].word(),
            Input::Cut => self.state.parameters.cut.word(),
            Input::Variable(column) => self.state.variables.column(column)[0],
            Input::Count(domain) => self.readable().rows(domain.elements).len() as u32,
            Input::Assigned(_) => unreachable!("it has no stage of its own"),
            Input::Event { name, field } => {
                let name = &self.program.event_names[name];
                let mut events = self.events.iter().filter(|event| event.name == *name);
                match field {
                    0 => events.count() as u32,
                    1..=3 => events.next_back().map_or(0, |event| event.position[field - 1].word()),
                    _ => events.next_back().map_or(0, |event| event.value.word()),
                }
            }
        }
    }

    /// Keeps a resource until the step ends.
    fn hold(&mut self, slot: usize, resource: Resource) {
        match self.state.resources[slot].replace(resource) {
            Some(old) => self.workspace.spare.add(old),
            None => self.workspace.passing.push(slot),
        }
    }

    fn build(&mut self, build: &Build) -> Result<(), Fault> {
        let State { values, resources, built_from, recipes, .. } = &mut *self.state;
        if let Some(supplied) = build.builder.supplied_as().and_then(|name| self.supplied.get(name))
        {
            resources[build.slot] = Some(supplied.clone());
            return Ok(());
        }
        let columns = &self.workspace.temporaries;
        let arguments = Arguments { list: &build.arguments, values, resources, columns };
        if build.builder.passes() {
            let built = build.builder.build(arguments, None)?;
            recipes.note(build, arguments, None);
            self.hold(build.slot, built);
            return Ok(());
        }
        let (key, assets) = (recipes::key(build, arguments), &self.program.assets);
        if built_from[build.slot] == key && resources[build.slot].is_some() {
            return Ok(());
        }
        let built = if build.remembers() {
            build.builder.build(arguments, resources[build.slot].as_ref())?
        } else if let Some(built) = assets.built(build.name, key) {
            built
        } else {
            let built = build.builder.build(arguments, None)?;
            assets.keep_built(build.name, key, &built);
            built
        };
        recipes.note(build, arguments, resources[build.slot].as_ref());
        (resources[build.slot], built_from[build.slot]) = (Some(built), key);
        Ok(())
    }

    fn pass(&mut self, Pass { elements, tape, uses }: &Pass) -> Result<(), Fault> {
        let rows = self.readable().rows(*elements);
        let Workspace { temporaries, machines, pointers, costs, went_backwards, .. } =
            &mut *self.workspace;
        let State { clouds, values, resources, .. } = &mut *self.state;
        for (place, _) in uses.iter().filter(|(_, used)| used.written) {
            match *place {
                Place::Temporary(index) => temporaries[index].set_len(rows.len())?,
                Place::Stored { cloud, column } if *elements == Elements::Cloud(cloud) => {
                    clouds[cloud].column_mut(column);
                }
                Place::Stored { .. } => {}
            }
        }
        if rows.is_empty() {
            return Ok(());
        }

        let mut bound = Bound::new(rows.len(), pointers, values, resources);
        bound.cancel = Some(self.cancel);
        *went_backwards ^= rows.len() > LONG_PASS;
        (bound.streams, bound.is_backwards) = (true, *went_backwards && rows.len() > LONG_PASS);
        let stored = uses.iter().filter_map(|&(place, used)| match place {
            Place::Stored { cloud, column } => Some((cloud, column, used)),
            Place::Temporary(_) => None,
        });
        let (mut clouds, mut first) = (clouds.iter_mut(), 0);
        let next_from = |first: usize| {
            let read = stored.clone().map(|(cloud, ..)| cloud).find(|&cloud| cloud >= first);
            read.into_iter().chain(elements.cloud().filter(|&own| own >= first)).min()
        };
        while let Some(cloud) = next_from(first) {
            let particles = clouds.nth(cloud - first).expect("it is in the program");
            let (ids, columns) = Cloud::ids_and_columns(particles);
            if elements.cloud() == Some(cloud) {
                bound.ids = &ids[rows.clone()];
            }
            let used = stored.clone().filter(|of| of.0 == cloud).map(|of| (of.1, of.2));
            bind(&mut bound, columns, used, Some(rows.start));
            first = cloud + 1;
        }
        let used = uses.iter().filter_map(|&(place, used)| match place {
            Place::Temporary(index) => Some((index, used)),
            Place::Stored { .. } => None,
        });
        bind(&mut bound, temporaries, used, None);

        let threads = worth_waking(self.threads, rows.len(), tape.cost + tape.columns);
        machines.resize_with(machines.len().max(threads), Machine::default);
        machines[0].timings = costs.is_some().then(Vec::new);
        bound.run(tape, &mut machines[..threads]);
        Ok(())
    }

    fn directory(&mut self, elements: Elements) -> Resource {
        let index = elements.cloud().expect("only clouds have ids");
        let (cloud, rows) = (&self.state.clouds[index], self.readable().rows(elements));
        let (stamp, known) = (
            (cloud.comings_and_goings(), cloud.len(), rows.len()),
            &mut self.workspace.directories,
        );
        known.retain(|(of, made_at, _)| *of != index || *made_at == stamp);
        if known.iter().all(|(of, ..)| *of != index) {
            known.push((index, stamp, Resource::new(Directory::new(&cloud.ids()[rows]))));
        }
        known.iter().find(|(of, ..)| *of == index).expect("it was just put there").2.clone()
    }

    fn turns(&mut self, index: usize) -> Result<(), Fault> {
        let Workspace { temporaries, machines, pointers, turns, .. } = &mut *self.workspace;
        let (plan, prepared) = (&self.program.turns[index], &mut turns[index]);
        prepared.prepare(plan, self.state, temporaries, self.threads)?;
        machines.resize_with(machines.len().max(self.threads), Machine::default);
        prepared.run(plan, self.state, (&mut machines[..self.threads], pointers), self.cancel);
        Ok(())
    }

    fn search(&mut self, search: &Search) -> Result<(), Fault> {
        let Workspace { temporaries, neighbours, .. } = &mut *self.workspace;
        let readable = Readable { state: self.state, temporaries };
        neighbours.search(search, readable, self.threads, self.cancel)?;
        for (reduction, result) in search.reductions.iter().zip(&mut neighbours.results) {
            std::mem::swap(&mut temporaries[reduction.to], result);
        }
        Ok(())
    }

    fn act(&mut self, act: &Act) -> Result<(), Fault> {
        let rows = self.readable().rows(act.elements).len();
        let State { clouds, memories, values, resources, .. } = &mut *self.state;
        let columns = &self.workspace.temporaries;
        let arguments = Arguments { list: &act.arguments, values, resources, columns };
        let (round, memory) = (act.round.map(|round| values[round]), &mut memories[act.memory]);
        let mut step = Step {
            cloud: &mut clouds[act.cloud],
            rows,
            memory: if let Some(round) = round { memory.of_round(round)? } else { memory },
            clock: self.clock,
            events: self.events,
            threads: self.threads,
            particle_limit: self.particle_limit,
        };
        act.action.run(&mut step, arguments)?;
        step.memory.check()?;
        if let Some((round, keys)) = round.zip(step.cloud.attribute(KEY)) {
            let (keys, newborns) = (keys.first_column, step.cloud.first_newborn()..);
            let keys = &mut step.cloud.columns_mut([])[keys][newborns];
            keys.iter_mut().for_each(|key| *key = hash::pair(*key, round));
        }
        Ok(())
    }

    fn remove(&mut self, elements: Elements, dead: Source) -> Result<(), Fault> {
        let Workspace { temporaries, rows: doomed, .. } = &mut *self.workspace;
        let readable = Readable { state: self.state, temporaries };
        let rows = readable.rows(elements);
        doomed.clear();
        doomed.try_reserve(rows.len()).map_err(|_| OutOfMemory(rows.len()))?;
        let dead = readable.words(dead, elements).rows_set(rows.len());
        dead.for_each(|row| doomed.push((rows.start + row) as u32));
        if let Some(cloud) = elements.cloud() {
            self.state.clouds[cloud].remove_on(self.threads, doomed);
        }
        Ok(())
    }
}

/// Binds the columns that `used` names, in rising order. Of stored ones, a pass has the rows from
/// `first_row` on, and gathers from those before; of temporary ones it has all for both.
fn bind<'a>(
    bound: &mut Bound<'a>,
    columns: &'a mut [Column],
    used: impl Iterator<Item = (usize, Use)>,
    first_row: Option<usize>,
) {
    let mut columns = columns.iter_mut().enumerate();
    for (wanted, used) in used {
        let (_, column) = columns.find(|&(index, _)| index == wanted).expect("it is in the layout");
        if let (None, Some(index), Some(table)) = (first_row, used.column, used.table) {
            bound.column_and_table([index, table], column);
            continue;
        }
        let table = match used.column {
            Some(index) => bound.column(index, column, first_row.unwrap_or(0)),
            None => &**column,
        };
        used.table.into_iter().for_each(|index| bound.table(index, table));
    }
}
