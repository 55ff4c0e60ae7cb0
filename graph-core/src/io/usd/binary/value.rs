//! Values of the binary format. Each is named by one word: three flags, a type, and 48 bits that
//! are a small value itself, or else its place in the file.

use half::f16;

use super::Tables;
use super::cursor::{Cursor, item, signed, unsigned};
use crate::base::memory;
use crate::io::error::{Result, refuse};
use crate::io::parts::{Parts, cut_short};
use crate::io::usd::prim::{Samples, Stored, Value, in_order};

const ARRAY: u64 = 1 << 63;
const INLINED: u64 = 1 << 62;
const COMPRESSED: u64 = 1 << 61;
const EDIT: u64 = 1 << 60;
const PLACE: u64 = (1 << 48) - 1;

/// The types that are not told by [`layout`] alone.
const MATRICES: [u8; 3] = [13, 14, 15];
const LIST_EDIT_OF_IDS: u8 = 37;
const TOKEN_LIST: u8 = 41;
const SAMPLES: u8 = 46;
const DOUBLE_LIST: u8 = 48;
const STRING_LIST: u8 = 50;
/// Shorter arrays are never compressed.
const FEWEST_COMPRESSED: u64 = 16;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Signed,
    Unsigned,
    Float,
    Token,
    String,
}

/// Of a type: what its parts are, their bytes, and how many make one value.
fn layout(ty: u8) -> Option<(Part, usize, usize)> {
    let of = |index: u8, width: u8| match index {
        3 => (Part::Signed, 4, width.into()),
        _ => (Part::Float, 8 >> index, width.into()),
    };
    Some(match ty {
        // Bool and uchar; int and uint; their forms of 64 bits; half, float and double.
        1 | 2 => (Part::Unsigned, 1, 1),
        3 | 5 => (Part::Signed, 2 * usize::from(ty - 1), 1),
        4 | 6 => (Part::Unsigned, 2 * usize::from(ty - 2), 1),
        7..=9 => of(9 - ty, 1),
        10 | STRING_LIST => (Part::String, 4, 1),
        11 | TOKEN_LIST => (Part::Token, 4, 1),
        // Matrices; quaternions; vectors of doubles, floats, halves and ints; a time code.
        13..=15 => of(0, (ty - 11) * (ty - 11)),
        16..=18 => of(ty - 16, 4),
        19..=30 => of((ty - 19) % 4, 2 + (ty - 19) / 4),
        56 | DOUBLE_LIST => of(0, 1),
        _ => return None,
    })
}

fn floats(bytes: &[u8], size: usize) -> Vec<f64> {
    match size {
        2 => bytes.as_chunks().0.iter().map(|&it| f16::from_le_bytes(it).into()).collect(),
        4 => bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it).into()).collect(),
        _ => bytes.as_chunks().0.iter().map(|&it| f64::from_le_bytes(it)).collect(),
    }
}

impl Tables {
    /// A type that holds neither numbers nor words gives no value.
    pub fn value(&self, parts: &Parts, word: u64) -> Result<Value> {
        let (ty, mut from) = ((word >> 48) as u8, Cursor { parts, at: word & PLACE });
        if word & EDIT != 0 {
            refuse!("it edits an array of another layer; flatten it, as `usdcat --flatten` does");
        } else if ty == LIST_EDIT_OF_IDS {
            return listed_ids(from);
        }
        let Some((part, size, width)) = layout(ty) else { return Ok(Value::NONE) };
        if word & INLINED != 0 {
            return self.inlined(word, (part, size, width));
        }
        let count = match (word & ARRAY != 0, ty) {
            (true, _) if from.at == 0 => 0,
            (true, _) => {
                from.at += if self.version < 5 { 4 } else { 0 };
                from.unsigned(if self.version < 7 { 4 } else { 8 })?
            }
            (_, TOKEN_LIST | DOUBLE_LIST | STRING_LIST) => from.count()?,
            _ => 1,
        };
        if word & COMPRESSED == 0 || count < FEWEST_COMPRESSED {
            return self.plain(&from.bytes(count, (size * width) as u64)?, part, size);
        }
        match (part, size, width) {
            (Part::Signed, 4 | 8, 1) | (Part::Unsigned, 8, 1) => {
                from.integers(count, size).map(Value::Integers)
            }
            (Part::Unsigned, 4, 1) => {
                let all = from.integers(count, size)?.into_iter();
                Ok(Value::Integers(all.map(|it| (it as u32).into()).collect()))
            }
            // Floats that are all whole, or that have few different values.
            (Part::Float, _, 1) => match from.unsigned(1)? as u8 {
                b'i' => Ok(Value::Floats(Value::Integers(from.integers(count, 4)?).floats())),
                b't' => {
                    let table =
                        from.unsigned(4).and_then(|count| from.bytes(count, size as u64))?;
                    let (table, indices) = (floats(&table, size), from.integers(count, 4)?);
                    let all = indices.into_iter().map(|index| item(&table, index).copied());
                    all.collect::<Result<_>>().map(Value::Floats)
                }
                _ => Err(cut_short()),
            },
            _ => Err(cut_short()),
        }
    }

    fn plain(&self, bytes: &[u8], part: Part, size: usize) -> Result<Value> {
        memory::ask(bytes.len() / size, 16)?;
        let each = bytes.chunks_exact(size);
        let word = |bytes| match part {
            Part::String => item(&self.tokens, *item(&self.strings, unsigned(bytes))?).cloned(),
            _ => item(&self.tokens, unsigned(bytes)).cloned(),
        };
        Ok(match part {
            Part::Float => Value::Floats(floats(bytes, size)),
            Part::Signed => Value::Integers(each.map(signed).collect()),
            Part::Unsigned => Value::Integers(each.map(|it| unsigned(it) as i64).collect()),
            Part::Token | Part::String => Value::Words(each.map(word).collect::<Result<_>>()?),
        })
    }

    /// What has more than four bytes is narrowed: a number to four, and each part of a vector or of
    /// a matrix's diagonal to one.
    fn inlined(&self, word: u64, (part, size, width): (Part, usize, usize)) -> Result<Value> {
        let (ty, bytes) = ((word >> 48) as u8, (word as u32).to_le_bytes());
        if width == 1 || size * width <= 4 {
            return self.plain(&bytes[..(size * width).min(4)], part, size.min(4));
        }
        let side = if MATRICES.contains(&ty) { width.isqrt() } else { 0 };
        let is_given = |at: usize| at.is_multiple_of(side + 1);
        let number = |at| if is_given(at) { bytes[at / (side + 1)] as i8 } else { 0 };
        Ok(Value::Floats((0..width).map(|at| number(at).into()).collect()))
    }

    pub fn samples(&self, parts: &Parts, word: u64) -> Result<Samples> {
        if (word >> 48) as u8 != SAMPLES {
            return Err(cut_short());
        }
        let mut from = Cursor { parts, at: word & PLACE };
        from.jump()?;
        let times = from.count()?;
        from.jump()?;
        let values = from.count().and_then(|count| from.bytes(count, 8))?;
        let times = self.value(parts, times)?.floats();
        if values.len() != 8 * times.len() {
            return Err(cut_short());
        }
        let values = values.chunks(8).map(|word| Stored(unsigned(word), 0));
        in_order(times.into_iter().zip(values).collect())
    }
}

/// The ids that an edit of a list gives or adds. Flags say which of its lists are there.
fn listed_ids(mut from: Cursor) -> Result<Value> {
    let (flags, mut ids) = (from.unsigned(1)?, Vec::new());
    for _ in [2, 4, 32, 64].into_iter().filter(|flag| flags & flag != 0) {
        ids.extend(from.count().and_then(|count| from.bytes(count, 8))?.chunks(8).map(signed));
    }
    Ok(Value::Integers(ids))
}
