//! A parameter's keys, as the words that they give at any moment.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Kernel, Lanes};
use crate::base::Word;
use crate::base::types::Type;
use crate::document::{Between, Datum, Ease, Key, LiteralError};
use crate::ir::{Int, Scalar, Var};

/// Never empty.
#[derive(Clone, Debug)]
pub(crate) struct Keys {
    name: Arc<str>,
    keys: Arc<[Key]>,
    values: Arc<[Datum]>,
}

/// The name tells one parameter's keys from another's.
impl Hash for Keys {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Keys {
    pub fn new(name: &str, keys: &[Key], ty: Type) -> Result<Option<Self>, LiteralError> {
        let values = keys.iter().map(|key| Datum::from_literal(&key.value, ty));
        let values = values.collect::<Result<_, _>>()?;
        let rate = match ty {
            Type::Rotation => Type::Vector,
            Type::Bool | Type::Integer => Type::Scalar,
            _ => ty,
        };
        let mut slopes = keys.iter().flat_map(|key| key.slopes.iter().flatten());
        slopes.try_for_each(|slope| Datum::from_literal(slope, rate).map(drop))?;
        Ok((!keys.is_empty()).then(|| Self { name: name.into(), keys: keys.into(), values }))
    }

    pub fn frames(&self) -> impl Iterator<Item = f64> {
        self.keys.iter().map(|key| key.frame)
    }

    /// Whether a hold ends after the frame `from`, and by `to`.
    pub fn jump_within(&self, from: f64, to: f64) -> bool {
        let [first, end] = [from, to].map(|at| self.keys.partition_point(|key| key.frame <= at));
        (first.max(1)..end).any(|key| {
            self.keys[key - 1].ease == Ease::Hold && self.values[key - 1] != self.values[key]
        })
    }

    pub fn at(&self, frame: f64) -> [u32; 4] {
        let between = Between::new(&self.keys, frame);
        let (from, to) = (between.from, between.to);
        let (a, b) = (self.values[from], self.values[to]);
        match (a, b) {
            (Datum::Bool(_), _) => a.words(),
            (Datum::Integer(a), Datum::Integer(b)) => {
                Datum::Integer(between.blend(0, a.into(), b.into()).round() as i32).words()
            }
            // Blending the typed-in angles lets a key turn by more than half a circle.
            (Datum::Rotation(_), _) => {
                let [a, b] = [from, to]
                    .map(|key| self.keys[key].value.as_numbers::<3>().unwrap_or_default());
                Datum::from_degrees([0, 1, 2].map(|i| between.blend(i, a[i], b[i]) as f32)).words()
            }
            _ => {
                let [a, b] =
                    [a, b].map(|datum| datum.words().map(|word| f64::from(f32::from_word(word))));
                let parts = self.values[from].ty().components().len();
                std::array::from_fn(|i| {
                    if i < parts { (between.blend(i, a[i], b[i]) as f32).word() } else { 0 }
                })
            }
        }
    }

    pub fn in_steps(self, substeps: u32) -> KeysInSteps {
        KeysInSteps { keys: self, substeps }
    }
}

/// A step's number, and the steps before its end → the four words.
#[derive(Hash)]
pub(crate) struct KeysInSteps {
    keys: Keys,
    substeps: u32,
}

impl Kernel for KeysInSteps {
    type Takes = (Int, Scalar);
    type Gives = [Var; 4];

    fn run(&self, lanes: Lanes<Self>) {
        let substeps = f64::from(self.substeps);
        lanes.each_live(|(step, lag)| self.keys.at((f64::from(step) - f64::from(lag)) / substeps));
    }
}
