//! Exposed parameters as per-step inputs, so that changing one compiles nothing.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Quat, Vec4};

use super::Clock;
use super::keys::Keys;
use crate::base::types::Type;
use crate::base::{Word, rotations};
use crate::document::{Datum, LiteralError, Parameter, check_literal};
use crate::ir::Formula;

/// Each parameter has four words, of which its components take the first.
#[derive(Clone, Debug, Default)]
pub struct Parameters {
    entries: Vec<Entry>,
    guards: Vec<Guard>,
}

#[derive(Clone, Debug)]
struct Entry {
    name: String,
    value: Datum,
    keys: Option<Keys>,
    changes: Vec<(u32, Datum)>,
    /// The program's shape depends on the value.
    fixed: bool,
}

/// A number that follows from parameters, and may not be below `least` where `live` holds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Guard {
    pub number: Formula,
    pub live: Formula,
    pub least: f32,
}

/// The parameters in one step. Empty before the first.
#[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
pub(crate) struct ParameterWords {
    pub now: Vec<u32>,
    /// See [`crate::ir::Input::PreviousParameter`].
    pub before: Vec<u32>,
    /// By parameter.
    pub follows_keys: Vec<bool>,
    /// By parameter: the last step in which a change is still part of the one before.
    moving_until: Vec<u64>,
    /// See [`crate::ir::Input::Cut`].
    pub cut: bool,
}

impl ParameterWords {
    /// Whether those from a file are of these parameters.
    pub fn fit(&self, Parameters { entries, .. }: &Parameters) -> bool {
        [0, 4 * entries.len()].contains(&self.now.len())
    }
}

impl Parameters {
    /// Leaves out those with a fault, and says what that is.
    pub(crate) fn new(parameters: &BTreeMap<String, Parameter>) -> (Self, Vec<String>) {
        let (mut entries, mut faults) = (Vec::new(), Vec::new());
        for (name, parameter) in parameters {
            match Entry::new(name, parameter) {
                Ok(entry) => entries.extend(entry),
                Err(fault) => faults.push(format!("parameter `{name}`: {fault}")),
            }
        }
        (Self { entries, guards: Vec::new() }, faults)
    }

    fn index(&self, name: &str) -> Option<usize> {
        self.entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok()
    }

    pub(crate) fn words(&self, name: &str) -> Option<Range<usize>> {
        let index = self.index(name)?;
        Some(4 * index..4 * index + self.entries[index].value.ty().components().len())
    }

    pub(crate) fn keys(&self, name: &str) -> Option<Keys> {
        self.entries[self.index(name)?].keys.clone()
    }

    fn evaluate(&self, formula: &Formula, frame: f64) -> u32 {
        formula.evaluate(|word| self.entries[word / 4].at(frame)[word % 4])
    }

    /// A formula's value, for a program whose shape is to depend on it; `None` if it reads keys.
    pub(crate) fn fix(&mut self, formula: &Formula, frame: u32) -> Option<u32> {
        formula.parameters().for_each(|word| self.entries[word / 4].fixed = true);
        let is_steady = formula.parameters().all(|word| self.entries[word / 4].keys.is_none());
        is_steady.then(|| self.evaluate(formula, frame.into()))
    }

    /// Holds the parameters to a guard from now on, and gives a number that breaks it already.
    pub(crate) fn guard(&mut self, guard: Guard) -> Option<f32> {
        let breach = self.breach(&guard);
        if !self.guards.contains(&guard) {
            self.guards.push(guard);
        }
        breach
    }

    fn breach(&self, Guard { number, live, least }: &Guard) -> Option<f32> {
        let read = number.parameters().chain(live.parameters());
        let frames = read.flat_map(|word| self.entries[word / 4].frames()).chain([0.0]);
        let frames = frames.filter(|&frame| self.evaluate(live, frame) != 0);
        frames.map(|frame| f32::from_word(self.evaluate(number, frame))).find(|found| found < least)
    }

    pub(crate) fn live(&self, name: &str) -> Option<usize> {
        self.index(name).filter(|&index| !self.entries[index].fixed)
    }

    /// Replaces a live parameter's value and keys with a value of its type that no port refuses.
    pub(crate) fn set(&mut self, name: &str, value: Datum) -> bool {
        let index = self.live(name).filter(|&index| self.entries[index].value.ty() == value.ty());
        let Some(index) = index else { return false };
        let Entry { value: kept, keys, changes, .. } = &mut self.entries[index];
        let old = (std::mem::replace(kept, value), keys.take(), std::mem::take(changes));
        let is_refused = self.guards.iter().any(|guard| self.breach(guard).is_some());
        if is_refused {
            let entry = &mut self.entries[index];
            (entry.value, entry.keys, entry.changes) = old;
        }
        !is_refused
    }

    /// The same for a value that is known to be allowed once the others have theirs.
    pub(crate) fn put_back(&mut self, name: &str, value: Datum) -> bool {
        let guards = std::mem::take(&mut self.guards);
        let is_set = self.set(name, value);
        self.guards = guards;
        is_set
    }

    pub(crate) fn signature(&self) -> impl Iterator<Item = (&str, Type)> {
        self.entries.iter().map(|entry| (&*entry.name, entry.value.ty()))
    }

    /// Moves `words` on to the clock's step.
    pub(crate) fn advance(&self, words: &mut ParameterWords, clock: Clock) {
        let ParameterWords { now, before, follows_keys, moving_until, cut } = words;
        let (frame, substeps) = (clock.fractional_frame(), clock.settings.substeps);
        let earlier = (clock.step() - 1) as f64 / f64::from(substeps);
        std::mem::swap(now, before);
        now.clear();
        now.extend(self.entries.iter().flat_map(|entry| entry.at(frame)));
        if before.is_empty() {
            before.clone_from(now);
        }
        follows_keys.clear();
        moving_until.resize(self.entries.len(), 0);
        *cut = clock.elapsed == 0;
        let pairs = now.as_chunks_mut::<4>().0.iter_mut().zip(before.as_chunks_mut::<4>().0);
        for ((entry, until), (now, before)) in self.entries.iter().zip(moving_until).zip(pairs) {
            let keys = entry.keys.as_ref().filter(|_| entry.change_at(frame).is_none());
            follows_keys.push(keys.is_some());
            if let Some(keys) = keys {
                let jumps = keys.jump_within(earlier, frame);
                *before = if jumps { *now } else { keys.at(earlier) };
                *cut |= jumps;
            } else if before != now {
                // A place or a turn that a host sets is always a move. Any other number may be a
                // choice, and moves only if it is set in frame after frame.
                let is_placed = matches!(entry.value, Datum::Vector(_) | Datum::Rotation(_));
                if entry.fixed || !is_placed && clock.elapsed > *until {
                    *before = *now;
                } else {
                    let steps_left = substeps - (clock.elapsed % u64::from(substeps)) as u32;
                    *now = one_step(entry.value.ty(), [*before, *now], steps_left);
                }
                *until = clock.elapsed + u64::from(substeps);
            }
        }
    }
}

/// The first of some even steps from one value to another. Only numbers with fractions have any between.
fn one_step(ty: Type, [from, to]: [[u32; 4]; 2], steps: u32) -> [u32; 4] {
    if steps == 1 || !ty.is_float(0) {
        return to;
    }
    let [from, to] = [from, to].map(|words| Vec4::from_array(words.map(f32::from_bits)));
    let share = 1.0 / steps as f32;
    let between = match ty {
        Type::Rotation => {
            rotations::between(Quat::from_vec4(from), Quat::from_vec4(to), share).into()
        }
        _ => from + (to - from) * share,
    };
    if between.is_finite() { between } else { to }.to_array().map(f32::to_bits)
}

/// Why a parameter cannot be used.
#[derive(Debug, thiserror::Error)]
enum Unusable {
    #[error("a parameter cannot be of the type {0}")]
    Type(Type),
    #[error("a {0} cannot have keys")]
    Keyed(Type),
    #[error(transparent)]
    Value(#[from] LiteralError),
    #[error("its keys must be in order of frame, no two in one")]
    Unordered,
}

impl Entry {
    fn new(name: &str, parameter: &Parameter) -> Result<Option<Self>, Unusable> {
        let Parameter { ty, value, keys, changes, .. } = parameter;
        if ty.is_setting() {
            let mut values = changes.iter().map(|change| &change.value).chain([value]);
            values.try_for_each(|value| check_literal(value, *ty, &[]))?;
            return if keys.is_empty() { Ok(None) } else { Err(Unusable::Keyed(*ty)) };
        }
        if !ty.is_data() || matches!(ty, Type::Location | Type::Reference(_)) {
            return Err(Unusable::Type(*ty));
        }
        if !keys.is_sorted_by(|a, b| a.frame < b.frame) {
            return Err(Unusable::Unordered);
        }
        let changes = changes.iter().map(|to| Ok((to.frame, Datum::from_literal(&to.value, *ty)?)));
        Ok(Some(Self {
            name: name.into(),
            keys: Keys::new(name, keys, *ty)?,
            changes: changes.collect::<Result<_, LiteralError>>()?,
            value: Datum::from_literal(value, *ty)?,
            fixed: false,
        }))
    }

    /// The frames of its keys and changes.
    fn frames(&self) -> impl Iterator<Item = f64> {
        let changes = self.changes.iter().map(|&(frame, _)| frame.into());
        self.keys.iter().flat_map(Keys::frames).chain(changes)
    }

    fn change_at(&self, frame: f64) -> Option<Datum> {
        let begun = self.changes.partition_point(|&(from, _)| f64::from(from) <= frame.ceil());
        self.changes[..begun].last().map(|&(_, value)| value)
    }

    fn at(&self, frame: f64) -> [u32; 4] {
        match (self.change_at(frame), &self.keys) {
            (None, Some(keys)) => keys.at(frame),
            (change, _) => change.unwrap_or(self.value).words(),
        }
    }
}
