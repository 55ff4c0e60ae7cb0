//! What text and binary files both come to: prims whose attributes say where their values lie.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::types::Numbers;
use crate::io::error::{Result, refuse};

/// Prims within prims.
pub const DEEPEST: usize = 500;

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
