//! The simulation thread: it compiles, finds the shortest way to the frame that is wanted, and
//! makes a snapshot of it.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use floe_graph_core::base::NodePath;
use floe_graph_core::base::disk::Stamp;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::compiler::{self, Carried, Findings, Options};
use floe_graph_core::cpu::{Simulation, State};
use floe_graph_core::document::Document;
use floe_graph_core::geometry::Bounds;
use floe_graph_core::io::assets::Assets;
use floe_graph_core::program::Program;
use floe_graph_core::program::probes::Probes;
use floe_nodes::scene::{Lister, Shape};
use glam::Vec3;

use super::checkpoints::Checkpoints;
use super::ghost::Ghost;
use super::guides::{Tracer, with_surroundings};
use super::snapshot::{Compiled, Nan, Overlay, Particle, Snapshot, Trace};
use super::{GRACE, Wish, inspect};
use crate::editor::background;

/// How many frames a trail reaches back.
const TRAIL: u32 = 600;
/// The share of the newest measurement in a running average of times.
const SMOOTHING: f32 = 0.15;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub struct Job {
    pub wish: Wish,
    pub document: Arc<Document>,
    /// Set once the job is not worth finishing.
    pub abandoned: Arc<AtomicBool>,
}

pub enum Report {
    Compiled(Compiled),
    /// The files that the graph reads.
    Read(Vec<Stamp>),
    /// The frame that the thread is at, and the last that it has a checkpoint near.
    Reached([u32; 2]),
    /// What to show until the wish is granted.
    Previewed(Box<Snapshot>),
    Granted(Wish, Box<Snapshot>),
}

type Errand = background::Errand<Job, Report>;

#[derive(Default)]
pub struct Worker {
    /// What `simulation`'s program was compiled for.
    compiled: Option<(Wish, Arc<Document>)>,
    /// What the compiler found in the last graph, unless that had problems.
    findings: Option<Findings>,
    /// Whether `simulation`'s program is only a draft.
    is_draft: bool,
    assets: Assets,
    probed: Option<(Probes, Arc<Program>)>,

    simulation: Simulation,
    /// Whether a run of the present program from its start gives the simulation's state.
    is_exact: bool,
    /// A copy of that state, if one has been made, and the latest copy of an earlier one.
    now: Option<Arc<State>>,
    before: Option<Arc<State>>,
    /// The state before the last that was granted.
    before_shown: Option<Arc<State>>,
    /// Only ever exact states.
    checkpoints: Checkpoints<Arc<State>>,
    simulated: u32,

    nan: Option<Nan>,
    trail: (Option<Particle>, BTreeMap<u32, Vec3>),
    step_time: Option<Duration>,
    costs: BTreeMap<NodePath, f32>,
    lister: Lister,
    tracer: Tracer,
    ghost: Option<Ghost>,
    ports: Carried,
    /// Whether the last scene had motion blur, which needs the frame before.
    blurs: bool,
}

impl Worker {
    /// A fault of the engine's own must not take the window, and unsaved work, with it.
    pub fn work(&mut self, job: Job, errand: &Errand) {
        let snapshot = catch_unwind(AssertUnwindSafe(|| self.grant(&job, errand)));
        let snapshot = snapshot.unwrap_or_else(|_| {
            *self = Self::default();
            let message =
                "a bug in Floe stopped the simulation; the graph can still be edited and saved";
            let failure = Some(Problem::new(message));
            Some(Snapshot { frame: job.wish.frame, failure, ..Snapshot::default() })
        });
        if let Some(snapshot) = snapshot {
            errand.tell(Report::Granted(job.wish, Box::new(snapshot)));
        }
    }

    /// `None` if the job was abandoned.
    fn grant(&mut self, job: &Job, errand: &Errand) -> Option<Snapshot> {
        self.simulation.cancel_on(job.abandoned.clone());
        let is_previewed = match self.changed_from(job) {
            Some(frame) => self.take_edit(job, errand, frame)?,
            None => false,
        };
        self.go_near(&job.wish);
        // A slider that is being dragged then gets its next preview, unless the real thing is near.
        let gives_way = |left: Duration| is_previewed && left > GRACE && errand.is_superseded();
        let failure = match job.wish.cancelled {
            true => None,
            false => self.simulate(job, errand, gives_way)?.err(),
        };
        let snapshot =
            (!job.abandoned.load(Ordering::Relaxed)).then(|| self.snapshot(job, failure.clone()));
        let snapshot = snapshot.filter(|_| !job.abandoned.load(Ordering::Relaxed));
        if snapshot.is_some() {
            self.before_shown = self.before.clone();
        }
        if failure.is_some() {
            // The step was cut short. The last whole state will do for going on.
            self.restore(self.before.clone());
        }
        errand.tell(Report::Reached([self.frame(), self.simulated]));
        snapshot
    }

    /// Compiles a graph that differs from that frame on, and says whether it has shown a preview.
    /// `None` if the preview is all that there was time for.
    fn take_edit(&mut self, job: &Job, errand: &Errand, changed_from: u32) -> Option<bool> {
        let wish = &job.wish;
        self.is_exact &= self.frame() < changed_from;
        self.trail.0.take_if(|_| !wish.carries_on);
        self.simulated = self.simulated.min(changed_from.saturating_sub(1));
        self.nan.take_if(|nan| nan.frame >= changed_from && !wish.carries_on);
        // Freeing them can wait until something is shown.
        let _outdated = self.checkpoints.forget_from(changed_from);

        let before = self.preview_start(wish);
        let is_drafted = before.is_some() && self.draft(job).is_some();
        if !is_drafted {
            self.compile(job, errand);
        }
        let is_previewed = before.and_then(|before| self.preview(job, errand, before)).is_some();
        if is_drafted {
            (!errand.is_superseded()).then(|| self.compile(job, errand))?;
        }
        Some(is_previewed)
    }

    /// The old graph's frame before, if the new graph would need more than a step for this one.
    fn preview_start(&self, wish: &Wish) -> Option<Arc<State>> {
        let before = self.before_shown.clone().filter(|state| state.frame() + 1 == wish.frame)?;
        let start = self.checkpoints.back_from(wish.frame).next().map_or(0, |(frame, _)| frame);
        let starts_again = !(self.is_exact || wish.carries_on || wish.cancelled);
        (starts_again && start < before.frame()).then_some(before)
    }

    /// Shows the frame that the new graph makes of the old one's frame before. So a colour, a light
    /// or a camera is right at once, and motion once the frame has been simulated again.
    fn preview(&mut self, job: &Job, errand: &Errand, before: Arc<State>) -> Option<()> {
        self.restore(Some(before));
        self.before = self.now.take();
        self.simulation.step().ok()?;
        let snapshot = Box::new(self.snapshot(job, None));
        (!job.abandoned.load(Ordering::Relaxed)).then(|| errand.tell(Report::Previewed(snapshot)))
    }

    fn frame(&self) -> u32 {
        self.simulation.state().frame()
    }

    /// The first frame that the job's graph may change, if it needs compiling.
    fn changed_from(&mut self, Job { wish, document, .. }: &Job) -> Option<u32> {
        let old = self.compiled.replace((wish.clone(), document.clone()));
        match old.filter(|(old, _)| old.folder == wish.folder) {
            None => self.assets = Assets::new(&*wish.folder),
            Some((old, _)) if old.reloads != wish.reloads => {
                self.assets.forget_changed();
                self.tracer = Tracer::default();
            }
            Some((old, _)) if old.revision == wish.revision && !self.is_draft => return None,
            Some((_, old)) => return Some(first_changed_frame(&old, document)),
        }
        Some(0)
    }

    fn draft(&mut self, job: &Job) -> Option<()> {
        let (library, options) =
            (floe_nodes::library(), Options { guides: true, ..Options::default() });
        let draft = compiler::draft(
            &job.document,
            library,
            &self.assets,
            &options,
            self.findings.as_ref()?,
        )?;
        self.simulation.replace_program(draft.program);
        (self.is_draft, self.probed, self.ports, self.findings) =
            (true, None, draft.ports, Some(draft.findings));
        Some(())
    }

    fn compile(&mut self, Job { wish, document, .. }: &Job, errand: &Errand) {
        // The cache may hold files that the graph no longer names.
        let used = self.assets.with_log();
        let options = Options { guides: true, survey: true, ..Options::default() };
        let compiled = compiler::compile(document, floe_nodes::library(), &used, &options);
        let advice = floe_nodes::advise(document, &compiled);
        let uses = compiled.uses();
        let compiler::Compiled { program, mut problems, fixes, ports, findings, .. } = compiled;
        self.findings = problems.is_empty().then_some(findings);
        problems.extend(used.warnings().iter().map(|lack| Problem::new(lack.to_string())));
        let hears_events = !program.event_names().is_empty();
        self.ports = ports.clone();
        errand.tell(Report::Compiled(Compiled {
            revision: wish.revision,
            problems,
            fixes,
            advice,
            ports,
            uses,
            hears_events,
        }));
        errand.tell(Report::Read(self.assets.stamps()));
        self.simulation.replace_program(program);
        (self.is_draft, self.probed) = (false, None);
    }

    /// Goes to the latest state at hand from which the wish can be met.
    fn go_near(&mut self, wish: &Wish) {
        // A preview needs the frame before too, but that is not worth a pre-roll.
        let looks_back = wish.frame > 1 || self.blurs || wish.looking.needs_replay();
        let looks_back = looks_back && !wish.cancelled;
        let latest = wish.frame.saturating_sub(looks_back.into());
        let can_stay = (self.is_exact || (wish.carries_on && self.frame() > 0))
            && self.frame() <= if self.before.is_some() { wish.frame } else { latest };
        let checkpoint = self.checkpoints.back_from(latest).next();
        if !can_stay || checkpoint.is_some_and(|(frame, _)| self.is_exact && frame > self.frame()) {
            if !self.is_exact {
                self.nan.take_if(|nan| nan.frame > self.simulated);
                self.trail.0 = None;
            }
            self.restore(checkpoint.map(|(_, state)| state.clone()));
            self.is_exact = true;
        }
    }

    /// `None` goes back to before the first frame.
    fn restore(&mut self, state: Option<Arc<State>>) {
        match &state {
            Some(state) => self.simulation.restore(State::clone(state)),
            None => self.simulation.rewind(),
        }
        (self.now, self.before) = (state, None);
    }

    fn copy_of_state(&mut self) -> Arc<State> {
        self.now.get_or_insert_with(|| Arc::new(self.simulation.state().clone())).clone()
    }

    /// `None` if it `gives_way`, which is asked with the time that is left.
    fn simulate(
        &mut self,
        job: &Job,
        errand: &Errand,
        gives_way: impl Fn(Duration) -> bool,
    ) -> Option<Result<(), Problem>> {
        let wish = &job.wish;
        let mut next_report = Instant::now() + PROGRESS_INTERVAL;
        errand.tell(Report::Reached([self.frame(), self.simulated]));
        while self.frame() < wish.frame && !job.abandoned.load(Ordering::Relaxed) {
            let left = self.step_time.unwrap_or_default().saturating_mul(wish.frame - self.frame());
            if gives_way(left) {
                return None;
            }
            if self.frame() + 1 == wish.frame || self.before.is_none() {
                self.copy_of_state();
            }
            self.before = self.now.take().or(self.before.take());
            let began = Instant::now();
            if let Err(problem) = self.simulation.step() {
                return Some(Err(problem));
            }
            // The first frame also builds the meshes and runs the pre-roll.
            let usual = self.step_time.filter(|_| self.frame() > 2).unwrap_or(began.elapsed());
            self.step_time =
                Some(usual.mul_f32(1.0 - SMOOTHING) + began.elapsed().mul_f32(SMOOTHING));
            self.note_frame(job);
            if Instant::now() >= next_report {
                next_report = Instant::now() + PROGRESS_INTERVAL;
                errand.tell(Report::Reached([self.frame(), self.simulated]));
            }
        }
        Some(Ok(()))
    }

    fn note_frame(&mut self, job: &Job) {
        let frame = self.frame();
        if self.is_exact && self.checkpoints.wants(frame) {
            let state = self.copy_of_state();
            self.checkpoints.offer(frame, state.clone(), state.bytes(), budgets(&job.wish)[0]);
        }
        if self.is_exact && frame > self.simulated {
            self.simulated = frame;
        } else if self.is_exact {
            return;
        }
        if self.nan.is_none() {
            self.nan = self.find_nan(job);
        }
    }

    fn find_nan(&mut self, job: &Job) -> Option<Nan> {
        let mut clouds = self.simulation.state().clouds().iter();
        let (cloud, row) = clouds.find_map(|cloud| Some((cloud, cloud.first_non_finite()?.1)))?;
        let (frame, victim) =
            (self.frame(), Particle { cloud: cloud.name().into(), id: cloud.ids()[row] });
        let program = self.compile_probes(job, Probes { non_finite: true, ..Probes::default() });
        let replayed = inspect::replay(&program, self.before.as_ref()?, frame, &job.abandoned);
        let Some(replayed) = replayed else {
            // So that the frame is searched again when it is next simulated.
            self.simulated = self.simulated.min(frame - 1);
            self.checkpoints.forget_from(frame);
            self.is_exact = false;
            return None;
        };
        let (node, particle) = match replayed.report().non_finite {
            Some(made) => (made.output.0, made.id.map(|id| Particle { cloud: made.cloud, id })),
            None => (NodePath::default().join(&victim.cloud), Some(victim)),
        };
        Some(Nan { frame, node, particle })
    }

    fn compile_probes(&mut self, job: &Job, probes: Probes) -> Arc<Program> {
        let known =
            self.probed.take().filter(|(old, _)| *old == probes).map(|(_, program)| program);
        let options = Options { probes, ..Options::default() };
        let program = known.unwrap_or_else(|| {
            compiler::compile(&job.document, floe_nodes::library(), &self.assets, &options).program
        });
        self.probed.insert((options.probes, program)).1.clone()
    }

    fn snapshot(&mut self, job: &Job, failure: Option<Problem>) -> Snapshot {
        let (looking, state) = (&job.wish.looking, self.copy_of_state());
        let frame = if failure.is_some() { state.frame() + 1 } else { state.frame() };
        let nan = self.nan.as_ref().map(|nan| (nan.node.clone(), nan.place()));
        let mut overlay = Overlay { nan, ..Overlay::default() };
        let mut samples = if looking.motives { inspect::motives(&state) } else { Vec::new() };

        let mut list = self.lister.list(&self.simulation);
        self.blurs = list.film.shutter > 0.0;
        if self.blurs {
            let before = self.before.as_ref().filter(|before| before.frame() + 1 == state.frame());
            let before = before.map(|before| {
                let mut scene = self.lister.list_some(before, |_| 0..u64::MAX);
                scene.track(before, None);
                scene
            });
            list.track(&state, before.as_ref());
        }
        // Here, so that the window's thread need not.
        for layer in &list.layers {
            if let Shape::Volume(volume) = &layer.shape {
                volume.lit();
            }
        }

        let before = self.before.clone().filter(|_| failure.is_none() && !job.wish.cancelled);
        let replay =
            |program: &_| inspect::replay(program, before.as_ref()?, frame, &job.abandoned);
        let particle = looking.particle.clone().map(|particle| (particle.cloud, particle.id));
        let probes = Probes { shown: looking.outputs.clone(), particle, non_finite: false };
        if probes != Probes::default()
            && let Some(probed) = replay(&self.compile_probes(job, probes))
        {
            let is_traced = looking.particle.is_some();
            samples.extend(inspect::read_report(
                probed.report(),
                is_traced,
                &state,
                &list,
                &mut overlay,
            ));
        }
        for output in &looking.outputs {
            let why = || inspect::why_no_values(output, &job.document, &self.ports, &state);
            overlay.summaries.entry(output.clone()).or_insert_with(why);
        }
        let measured = looking.costs.then(|| replay(self.simulation.program())).flatten();
        let smooth = |(node, cost): (NodePath, f32)| {
            let usual = self.costs.get(&node).filter(|_| job.wish.carries_on).unwrap_or(&cost);
            (node, usual + SMOOTHING * (cost - usual))
        };
        self.costs = measured.iter().flat_map(Simulation::costs).map(smooth).collect();
        overlay.costs = self.costs.clone();

        let mut guides = self.tracer.guides(&state, &job.document, &list);
        guides.extend(self.tracer.spare(&looking.spare, &job.document, frame, &self.assets));
        let meshes = guides.iter().filter(|guide| guide.is_mesh).map(|guide| guide.bounds);
        let is_level = list.camera.is_some() || meshes.clone().all(|bounds| bounds.size().z == 0.0);
        self.ghost = looking.ghost.as_ref().map(|kept| {
            let known = self.ghost.take().filter(|ghost| ghost.of == *kept);
            known.unwrap_or_else(|| Ghost::new(kept.clone(), &self.assets))
        });
        let ghost = self.ghost.as_mut().filter(|_| !job.wish.cancelled);

        Snapshot {
            ghost: ghost.map(|ghost| ghost.beside(&state, budgets(&job.wish)[1], &job.abandoned)),
            frame,
            is_exact: self.is_exact,
            step_time: self.step_time.unwrap_or_default(),
            failure,
            nan: self.nan.clone(),
            bounds: Some(with_surroundings(
                meshes.fold(list.bounds(), Bounds::union),
                &guides,
                list.is_flat(),
            )),
            is_flat: list.is_flat() && is_level,
            guides,
            list,
            overlay: Arc::new(overlay),
            samples,
            trace: looking.particle.as_ref().map(|particle| self.trace(particle, &state)),
            state,
        }
    }

    /// The trail is made of the frames that have been shown, and of the checkpoints.
    fn trace(&mut self, particle: &Particle, state: &State) -> Trace {
        let (whose, trail) = &mut self.trail;
        if whose.replace(particle.clone()).as_ref() != Some(particle) {
            trail.clear();
        }
        let recent = state.frame().saturating_sub(TRAIL)..=state.frame();
        let kept = self.checkpoints.back_from(state.frame()).map(|(_, state)| &**state);
        for state in kept.take_while(|state| recent.contains(&state.frame())).chain([state]) {
            trail.extend(particle.position(state).map(|position| (state.frame(), position)));
        }
        trail.retain(|frame, _| recent.contains(frame));
        let trail = trail.values().rev().copied().collect();
        Trace { particle: particle.clone(), position: particle.position(state), trail }
    }
}

/// The bytes that the run's checkpoints may take, and the ghost's.
fn budgets(wish: &Wish) -> [usize; 2] {
    let ghost = if wish.looking.ghost.is_some() { wish.checkpoint_bytes / 2 } else { 0 };
    [wish.checkpoint_bytes - ghost, ghost]
}

/// The first frame that may differ between two documents: 0, unless only their events do.
fn first_changed_frame(old: &Document, new: &Document) -> u32 {
    if (Document { events: new.events.clone(), ..old.clone() }) != *new {
        return 0;
    }
    let shared = old.events.iter().zip(&new.events).take_while(|(old, new)| old == new).count();
    let differing = old.events[shared..].iter().chain(&new.events[shared..]);
    differing.map(|event| event.frame).min().unwrap_or(0)
}
