//! Exposed parameters as per-step inputs, so that changing one compiles nothing.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Datum;
use crate::compile::check_literal;
use crate::document::{Key, Parameter, between_keys};
use crate::ir::Word;
use crate::types::Type;

/// Each parameter has four words, of which its components take the first.
#[derive(Clone, Debug, Default)]
pub struct Parameters(Vec<Entry>);

#[derive(Clone, Debug)]
struct Entry {
    name: String,
    value: Datum,
    keys: Vec<Key>,
    keyed_values: Vec<Datum>,
    /// The program's shape depends on the value.
    fixed: bool,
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
        (Self(entries), faults)
    }

    fn index(&self, name: &str) -> Option<usize> {
        self.0.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok()
    }

    pub(crate) fn words(&self, name: &str) -> Option<Range<usize>> {
        let index = self.index(name)?;
        Some(4 * index..4 * index + self.0[index].value.ty().components().len())
    }

    /// A word's value, for a program whose shape is to depend on it; `None` if it has keys.
    pub(crate) fn fix(&mut self, word: usize) -> Option<u32> {
        let entry = &mut self.0[word / 4];
        entry.fixed = true;
        entry.keys.is_empty().then(|| entry.value.words()[word % 4])
    }

    pub(crate) fn live(&self, name: &str) -> Option<usize> {
        self.index(name).filter(|&index| !self.0[index].fixed)
    }

    /// Replaces a live parameter's value and keys with a value of its type.
    pub(crate) fn set(&mut self, name: &str, value: Datum) -> bool {
        let index = self.live(name).filter(|&index| self.0[index].value.ty() == value.ty());
        if let Some(index) = index {
            self.0[index].value = value;
            self.0[index].keys.clear();
        }
        index.is_some()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|entry| &*entry.name)
    }

    pub(crate) fn evaluate(&self, frame: f64, words: &mut Vec<u32>) {
        words.clear();
        words.extend(self.0.iter().flat_map(|entry| entry.at(frame)));
    }
}

impl Entry {
    fn new(name: &str, parameter: &Parameter) -> Result<Option<Self>, String> {
        let Parameter { ty, value, keys, .. } = parameter;
        if ty.is_setting() {
            check_literal(value, *ty, &[])?;
            return if keys.is_empty() {
                Ok(None)
            } else {
                Err(format!("a {ty} cannot have keys"))
            };
        }
        if !ty.is_data() || *ty == Type::Location {
            return Err(format!("a parameter cannot be of the type {ty}"));
        }
        if !keys.is_sorted_by(|a, b| a.frame < b.frame) {
            return Err("its keys must be in order of frame, no two in one".into());
        }
        let keyed_values = keys.iter().map(|key| Datum::from_literal(&key.value, *ty));
        let keyed_values = keyed_values.collect::<Result<_, _>>()?;
        let value = Datum::from_literal(value, *ty)?;
        Ok(Some(Self { name: name.into(), value, keys: keys.clone(), keyed_values, fixed: false }))
    }

    fn at(&self, frame: f64) -> [u32; 4] {
        if self.keys.is_empty() {
            return self.value.words();
        }
        let (from, to, share) = between_keys(&self.keys, frame);
        let blend = |a: f64, b: f64| a + (b - a) * share;
        let (a, b) = (self.keyed_values[from], self.keyed_values[to]);
        match (a, b) {
            (Datum::Bool(_), _) => a.words(),
            (Datum::Integer(a), Datum::Integer(b)) => {
                Datum::Integer(blend(a.into(), b.into()).round() as i32).words()
            }
            // Blending the typed-in angles lets a key turn by more than half a circle.
            (Datum::Rotation(_), _) => {
                let [a, b] = [from, to]
                    .map(|key| self.keys[key].value.as_numbers::<3>().unwrap_or_default());
                Datum::from_degrees([0, 1, 2].map(|i| blend(a[i], b[i]) as f32)).words()
            }
            _ => {
                let [a, b] =
                    [a, b].map(|datum| datum.words().map(|word| f64::from(f32::from_word(word))));
                std::array::from_fn(|i| (blend(a[i], b[i]) as f32).word())
            }
        }
    }
}
