//! The prims of one file, whatever its encoding, and their values at any time.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DQuat;

use super::types::{Number, Numbers};
use super::{binary, text};
use crate::io::error::{Result, refuse};
use crate::io::parts::{Parts, cut_short};

/// Prims within prims.
pub const DEEPEST: usize = 500;

pub struct Layer {
    parts: Parts,
    /// `None` for text.
    tables: Option<binary::Tables>,
    /// The root first, whose metadata is the file's. Each follows its parent.
    pub prims: Vec<Prim>,
}

pub type Name = Arc<str>;

#[derive(Default)]
pub struct Prim {
    pub name: Name,
    pub parent: usize,
    /// In the order in which they were written.
    pub children: Vec<usize>,
    /// Such as `Mesh`.
    pub kind: Name,
    /// Not an `over` or a `class`.
    pub is_defined: bool,
    pub metadata: Metadata,
    pub attributes: BTreeMap<Name, Attribute>,
}

pub type Metadata = BTreeMap<Name, Stored>;
/// In rising order of time code.
pub type Samples = Arc<[(f64, Stored)]>;

#[derive(Clone, Default)]
pub struct Attribute {
    /// `None` for text.
    pub numbers: Option<Numbers>,
    /// The value that holds if there are no samples is among it, as `default`.
    pub metadata: Metadata,
    pub samples: Samples,
}

/// Where a value lies: for text its first byte and its length, and otherwise one word.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stored(pub u64, pub u64);

/// The parts of all its elements, end to end. A rotation's real part is last. No value is no words.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Floats(Vec<f64>),
    Integers(Vec<i64>),
    Words(Vec<Name>),
}

impl Value {
    pub const NONE: Self = Self::Words(Vec::new());

    pub fn len(&self) -> usize {
        match self {
            Self::Floats(all) => all.len(),
            Self::Integers(all) => all.len(),
            Self::Words(all) => all.len(),
        }
    }

    pub fn floats(self) -> Vec<f64> {
        match self {
            Self::Floats(all) => all,
            Self::Integers(all) => all.into_iter().map(|whole| whole as f64).collect(),
            Self::Words(_) => Vec::new(),
        }
    }

    pub fn integers(self) -> Vec<i64> {
        match self {
            Self::Floats(all) => all.into_iter().map(|number| number as i64).collect(),
            Self::Integers(all) => all,
            Self::Words(_) => Vec::new(),
        }
    }

    pub fn words(self) -> Vec<Name> {
        if let Self::Words(all) = self { all } else { Vec::new() }
    }
}

impl Attribute {
    pub fn has_value(&self) -> bool {
        !self.samples.is_empty() || self.metadata.contains_key("default")
    }

    pub fn varies(&self) -> bool {
        self.samples.windows(2).any(|pair| pair[0].1 != pair[1].1)
    }

    /// The sample at a time or before it, or else the first, and any that follows.
    pub fn around(&self, time: f64) -> &[(f64, Stored)] {
        let after = self.samples.partition_point(|sample| sample.0 <= time + 1e-9);
        &self.samples[after.saturating_sub(1)..self.samples.len().min(after + 1)]
    }

    /// Where the value lies that holds at a time.
    pub fn stored(&self, time: f64) -> Option<Stored> {
        self.around(time).first().map(|sample| sample.1).or(self.metadata.get("default").copied())
    }
}

impl Layer {
    pub fn open(parts: Parts) -> Result<Self> {
        let parts = if parts.head(4)?.starts_with(b"PK\x03\x04") { unpack(parts)? } else { parts };
        let (tables, prims) = match &*parts.head(8)? {
            b"PXR-USDC" => binary::open(&parts).map(|(tables, prims)| (Some(tables), prims))?,
            _ => (None, text::open(&parts)?),
        };
        Ok(Self { parts, tables, prims })
    }

    /// Text needs to be told which `numbers` it holds, or else guesses.
    pub fn value(&self, stored: Stored, numbers: Option<Numbers>) -> Result<Value> {
        match &self.tables {
            Some(tables) => tables.value(&self.parts, stored.0),
            None => text::value(&self.parts, stored, numbers),
        }
    }

    pub fn get(&self, metadata: &Metadata, key: &str) -> Result<Value> {
        metadata.get(key).map_or(Ok(Value::NONE), |&stored| self.value(stored, None))
    }

    pub fn number(&self, metadata: &Metadata, key: &str) -> Result<Option<f64>> {
        Ok(self.get(metadata, key)?.floats().first().copied())
    }

    /// Empty if there is none.
    pub fn word(&self, metadata: &Metadata, key: &str) -> Result<Name> {
        Ok(self.get(metadata, key)?.words().pop().unwrap_or_default())
    }

    /// The last value that an attribute was given by a time code.
    pub fn held(&self, attribute: Option<&Attribute>, time: f64) -> Result<Value> {
        let Some(attribute) = attribute else { return Ok(Value::NONE) };
        if attribute.metadata.contains_key("spline") && attribute.samples.is_empty() {
            refuse!("it is animated by a spline, which Floe does not read; bake it to samples");
        }
        attribute.stored(time).map_or(Ok(Value::NONE), |at| self.value(at, attribute.numbers))
    }

    /// The same, but between two samples of as many floats, a blend of them.
    pub fn blended(&self, attribute: &Attribute, time: f64) -> Result<Value> {
        let mut value = self.held(Some(attribute), time)?;
        if let (Value::Floats(now), &[(start, first), (end, next)], Some(numbers)) =
            (&mut value, attribute.around(time), attribute.numbers)
            && time > start + 1e-9
            && first != next
            && !matches!(numbers.number, Number::Bool | Number::Integer)
            && let later = self.value(next, attribute.numbers)?.floats()
            && later.len() == now.len()
        {
            let share = (time - start) / (end - start);
            if numbers.is_rotation {
                for (from, to) in now.as_chunks_mut().0.iter_mut().zip(later.as_chunks().0) {
                    let [first, last] = [*from, *to].map(|it| DQuat::from_array(it).normalize());
                    *from = first.slerp(last, share).to_array();
                }
            } else {
                now.iter_mut().zip(later).for_each(|(from, to)| *from += (to - *from) * share);
            }
        }
        Ok(value)
    }
}

/// Sorts samples as they were listed. Of two at one time, the last counts.
pub fn in_order(mut samples: Vec<(f64, Stored)>) -> Result<Samples> {
    if samples.iter().any(|sample| !sample.0.is_finite()) {
        refuse!("a sample's time code is not a finite number");
    }
    samples.reverse();
    samples.sort_by(|a, b| a.0.total_cmp(&b.0));
    samples.dedup_by_key(|sample| sample.0);
    Ok(samples.into())
}

/// The first file of a package, which USD requires to be the scene, and not to be compressed. So
/// its own header is all of the zip format that matters.
fn unpack(package: Parts) -> Result<Parts> {
    let header: [u8; 30] = (*package.get(0, 30)?).try_into().map_err(|_| cut_short())?;
    let short = |at: usize| u64::from(u16::from_le_bytes([header[at], header[at + 1]]));
    let size = short(22) | short(24) << 16;
    if short(8) != 0 || size == 0 || size == u64::from(u32::MAX) {
        refuse!(
            "it is an ordinary zip file, not a USDZ package; unpack it, and read what it holds"
        );
    }
    package.member(30 + short(26) + short(28), size)
}
