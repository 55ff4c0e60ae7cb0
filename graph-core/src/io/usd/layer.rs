//! The prims of one file, whatever its encoding, and their values at any time.

use glam::DQuat;

use super::prim::{Attribute, Metadata, Name, Prim, Stored, Value};
use super::types::{Number, Numbers};
use super::{binary, text};
use crate::base::rotations;
use crate::io::error::{Result, refuse};
use crate::io::parts::{Parts, cut_short};

pub struct Layer {
    parts: Parts,
    /// `None` for text.
    tables: Option<binary::Tables>,
    /// The root first, whose metadata is the file's. Each follows its parent.
    pub prims: Vec<Prim>,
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
                    *from = rotations::between_wide(first, last, share).to_array();
                }
            } else {
                now.iter_mut().zip(later).for_each(|(from, to)| *from += (to - *from) * share);
            }
        }
        Ok(value)
    }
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
