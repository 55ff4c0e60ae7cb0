//! Looking inside a running graph.
//!
//! Compile the document a second time with [`Probes`], restore a copy of the state from before
//! a frame, step, and take the [`Report`]. The real program has no probes, so looking costs it
//! nothing and cannot change its result.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Kernel, Lanes};
use crate::base::NodePath;
use crate::base::problem::Problem;
use crate::base::types::{Context, Type};
use crate::document::Datum;
use crate::ir::{Bool, Int, Var};

/// A node, and the id of one of its outputs.
pub type OutputPath = (NodePath, String);

/// Where a trace reports an input that reads an attribute.
pub fn input_path(node: NodePath, port: &str) -> OutputPath {
    (node, format!(".{port}"))
}

/// What to look at.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Probes {
    /// Outputs to record for every particle.
    pub shown: BTreeSet<OutputPath>,
    /// A cloud and an id, to record every output for.
    pub particle: Option<(String, u64)>,
    /// Whether to find the first node that gives a NaN or an infinity.
    pub non_finite: bool,
}

/// What the probes saw in the last substep.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub shown: BTreeMap<OutputPath, Shown>,
    /// The chosen particle's value on each output that it read: the first, if it read several.
    pub values: BTreeMap<OutputPath, Datum>,
    /// The same for outputs that carry an array, or a value for each neighbour in id order.
    pub lists: BTreeMap<OutputPath, Vec<Datum>>,
    /// The execute nodes that ran for it.
    pub taken: BTreeSet<NodePath>,
    /// The first since the last report, in any substep.
    pub non_finite: Option<NonFinite>,
}

/// One output, for each particle that reached it.
#[derive(Clone, Debug)]
pub struct Shown {
    pub cloud: String,
    pub ty: Type,
    /// The low 32 bits of each particle's id, in rising order. Empty for a per-step value, and for
    /// an array.
    pub ids: Vec<u32>,
    /// One for each id, the one per-step value, or the elements of every array.
    pub values: Vec<Datum>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NonFinite {
    pub output: OutputPath,
    pub cloud: String,
    /// `None` for a per-step value.
    pub id: Option<u64>,
    pub frame: i64,
    pub value: Datum,
}

impl NonFinite {
    pub fn to_problem(&self) -> Problem {
        let Self { output: (node, port), cloud, id, frame, value } = self;
        let whose = id.map_or_else(String::new, |id| format!(" for particle {id} of `{cloud}`"));
        let message = format!("it gives {value}{whose} in frame {frame}");
        Problem { node: node.clone(), port: Some(port.clone()), message }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Interest {
    pub shown: bool,
    pub particle: Option<u64>,
    pub non_finite: bool,
}

/// What one probe saw in this step.
struct Seen {
    /// With an empty port for an execute node.
    path: OutputPath,
    cloud: String,
    ty: Type,
    varies: bool,
    /// For a list, the chosen particle's elements, each with its index.
    list: Option<Vec<(i32, Datum)>>,
    all: Vec<(u32, Datum)>,
    particle: Option<Datum>,
    non_finite: Option<(u32, Datum)>,
}

#[derive(Default)]
struct Recording {
    /// In the order of lowering, in which a node comes after those that it reads.
    probes: Vec<Seen>,
    non_finite: Option<NonFinite>,
}

#[derive(Default)]
pub(crate) struct Recorder(Mutex<Recording>);

impl Recorder {
    fn lock(&self) -> MutexGuard<'_, Recording> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(
        self: &Arc<Self>,
        path: OutputPath,
        cloud: &str,
        (ty, context): (Type, Context),
        interest: Interest,
        per_particle: bool,
    ) -> Tap {
        let (varies, list) = (context > Context::Step, None);
        let probes = &mut self.lock().probes;
        let (cloud, all) = (cloud.into(), Vec::new());
        probes.push(Seen { path, cloud, ty, varies, list, all, particle: None, non_finite: None });
        Tap { recorder: self.clone(), index: probes.len() - 1, ty, interest, per_particle }
    }

    pub fn begin_step(&self) {
        for seen in &mut self.lock().probes {
            seen.all.clear();
            seen.list.iter_mut().for_each(Vec::clear);
            (seen.particle, seen.non_finite) = (None, None);
        }
    }

    pub fn end_step(&self, frame: i64) {
        let Recording { probes, non_finite } = &mut *self.lock();
        *non_finite = non_finite.take().or_else(|| {
            let (seen, (id, value)) =
                probes.iter().find_map(|seen| Some((seen, seen.non_finite?)))?;
            let (output, cloud) = (seen.path.clone(), seen.cloud.clone());
            Some(NonFinite { output, cloud, id: seen.varies.then_some(id.into()), frame, value })
        });
    }

    pub fn report(&self) -> Report {
        let mut recording = self.lock();
        let mut report = Report { non_finite: recording.non_finite.take(), ..Report::default() };
        let mut shown: BTreeMap<&OutputPath, (&Seen, Vec<_>)> = BTreeMap::new();
        for seen in &recording.probes {
            match seen.particle {
                Some(_) if seen.path.1.is_empty() => drop(report.taken.insert(seen.path.0.clone())),
                Some(_) if let Some(mut list) = seen.list.clone() => {
                    list.sort_by_key(|&(index, _)| index);
                    list.dedup_by_key(|&mut (index, _)| index);
                    let list = list.into_iter().map(|(_, value)| value);
                    report.lists.entry(seen.path.clone()).or_insert_with(|| list.collect());
                }
                Some(value) => drop(report.values.entry(seen.path.clone()).or_insert(value)),
                None => {}
            }
            if !seen.all.is_empty() {
                // One output can be read under several conditions, each for some particles.
                let (first, all) = shown.entry(&seen.path).or_insert((seen, Vec::new()));
                let is_alike =
                    (&first.cloud, first.ty, first.varies) == (&seen.cloud, seen.ty, seen.varies);
                if is_alike && (all.is_empty() || first.list.is_none() && seen.list.is_none()) {
                    all.extend(&seen.all);
                }
            }
        }
        for (path, (seen, mut all)) in shown {
            all.sort_by_key(|&(id, _)| id);
            if seen.list.is_none() {
                all.dedup_by_key(|&mut (id, _)| if seen.varies { id } else { 0 });
            }
            let (ids, values): (Vec<_>, _) = all.into_iter().unzip();
            let ids = if seen.varies && seen.list.is_none() { ids } else { Vec::new() };
            let shown = Shown { cloud: seen.cloud.clone(), ty: seen.ty, ids, values };
            report.shown.insert(path.clone(), shown);
        }
        report
    }
}

/// Where one probe's values go.
#[derive(Clone)]
pub struct Tap {
    recorder: Arc<Recorder>,
    index: usize,
    ty: Type,
    interest: Interest,
    per_particle: bool,
}

impl fmt::Debug for Tap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Tap({})", self.index)
    }
}

impl Tap {
    #[inline]
    fn is_chosen(&self, id: u32) -> bool {
        self.interest.particle.is_some_and(|chosen| chosen as u32 == id || !self.per_particle)
    }

    #[inline]
    pub fn wants(&self, id: u64) -> bool {
        self.interest.shown || self.interest.non_finite || self.is_chosen(id as u32)
    }

    /// For a list: a tap that notes whether the chosen particle gets there, and one for the elements.
    pub(crate) fn for_list(self) -> (Self, ListTap) {
        self.recorder.lock().probes[self.index].list = Some(Vec::new());
        let interest = Interest { particle: self.interest.particle, ..Interest::default() };
        (Self { interest, ..self.clone() }, ListTap(self))
    }

    pub fn record(&self, id: u64, words: &[u32]) {
        self.record_all([(id as u32, Datum::from_words(self.ty, |i| words[i]))].into_iter());
    }

    fn record_all(&self, values: impl Iterator<Item = (u32, Datum)>) {
        let mut recording = None;
        for (id, value) in values {
            let (chosen, bad) =
                (self.is_chosen(id), self.interest.non_finite && !value.is_finite());
            if !(self.interest.shown || chosen || bad) {
                continue;
            }
            let seen =
                &mut recording.get_or_insert_with(|| self.recorder.lock()).probes[self.index];
            seen.all.extend(self.interest.shown.then_some((id, value)));
            seen.particle = seen.particle.or(chosen.then_some(value));
            if bad && seen.non_finite.is_none_or(|(first, _)| id < first) {
                seen.non_finite = Some((id, value));
            }
        }
    }
}

impl Hash for Tap {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl Kernel for Tap {
    /// Whether it is live, the id, and the value's components, repeated to make four.
    type Takes = (Bool, Var, [Var; 4]);
    type Gives = ();

    fn run(&self, lanes: Lanes<Self>) {
        let (([live], [ids], parts), ()) = lanes.columns();
        // Most chunks hold nothing of interest, and these tests vectorise.
        let suspect = |part: &&[u32]| {
            part.iter().fold(false, |found, &x| found | !f32::from_bits(x).is_finite())
        };
        let first_and_last = ids[0]..=ids[ids.len() - 1];
        let wanted = self.interest.shown
            || !self.per_particle
            || self.interest.particle.is_some_and(|id| {
                first_and_last.is_empty() || first_and_last.contains(&(id as u32))
            })
            || self.interest.non_finite && parts[..self.ty.components().len()].iter().any(suspect);
        if wanted {
            let seen = |lane: usize| (ids[lane], Datum::from_words(self.ty, |i| parts[i][lane]));
            self.record_all((0..ids.len()).filter(|&lane| live[lane] != 0).map(seen));
        }
    }
}

#[derive(Hash)]
pub(crate) struct ListTap(Tap);

impl Kernel for ListTap {
    /// What a [`Tap`] takes, and the element's index.
    type Takes = (<Tap as Kernel>::Takes, Int);
    type Gives = ();

    fn run(&self, lanes: Lanes<Self>) {
        let (Self(tap), ((([live], [ids], parts), [indices]), ())) = (self, lanes.columns());
        let lanes = (0..ids.len()).filter(|&lane| live[lane] != 0);
        let value = |lane: usize| Datum::from_words(tap.ty, |i| parts[i][lane]);
        tap.record_all(lanes.clone().map(|lane| (ids[lane], value(lane))));
        let mut chosen = lanes.filter(|&lane| tap.is_chosen(ids[lane])).peekable();
        if chosen.peek().is_some()
            && let Some(list) = &mut tap.recorder.lock().probes[tap.index].list
        {
            list.extend(chosen.map(|lane| (indices[lane] as i32, value(lane))));
        }
    }
}
