//! The rows of a PLY file, as text or binary.

use super::{Element, Kind, Property};
use crate::base::memory;
use crate::io::error::{ReadError, Result, refuse};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Ascii,
    LittleEndian,
    BigEndian,
}

/// Trimmed lines that end in LF, CRLF or CR.
pub(super) struct Lines<'a> {
    rest: &'a [u8],
    /// Of the line last given, from 1.
    pub number: usize,
    /// The byte that ends a line. The first line decides, since binary rows may start with either.
    end: u8,
}

impl<'a> Lines<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let first = bytes.iter().position(|byte| b"\r\n".contains(byte));
        let lone_return =
            first.is_some_and(|at| bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        Self { rest: bytes, number: 0, end: if lone_return { b'\r' } else { b'\n' } }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let line = self.rest.split_inclusive(|&byte| byte == self.end).next()?;
        self.rest = &self.rest[line.len()..];
        self.number += 1;
        Some(line.trim_ascii())
    }
}

/// All that follows the header.
pub(super) struct Body<'a> {
    pub format: Format,
    pub lines: Lines<'a>,
}

impl Body<'_> {
    pub fn read(mut self, elements: &mut [Element]) -> Result<()> {
        for Element { name, rows, properties } in elements {
            if properties.is_empty() {
                *rows = 0;
            }
            let cut_short = || {
                ReadError::new(format!(
                    "the header promises {rows} `{name}` rows, but the file holds fewer; \
                     it may be cut short, so export it again"
                ))
            };
            let least: usize = properties.iter().map(|p| self.least_bytes(p)).sum();
            if rows.saturating_mul(least) > self.lines.rest.len() {
                return Err(cut_short());
            }
            let values = properties.iter().map(|property| self.most_values(property, *rows));
            memory::ask(values.fold(0, usize::saturating_add), size_of::<f64>())?;
            for property in properties.iter_mut().filter(|property| !property.is_list()) {
                property.values.reserve_exact(*rows);
            }
            if self.format == Format::LittleEndian && !properties.iter().any(Property::is_list) {
                let bytes = self.lines.rest.split_off(..*rows * least).ok_or_else(cut_short)?;
                even_rows(bytes, least, properties);
                continue;
            }
            for _ in 0..*rows {
                if self.format == Format::Ascii {
                    let line = self.lines.find(|line| !line.is_empty()).ok_or_else(cut_short)?;
                    let number = self.lines.number;
                    let in_row =
                        |cause| ReadError::of_line(number, format!("(a `{name}`) {cause}"));
                    text_row(line, properties).map_err(in_row)?;
                } else {
                    read_row(properties, |kind| self.binary(kind)).ok_or_else(cut_short)?;
                }
            }
        }
        self.check_end()
    }

    /// Rows beyond the header's counts would be lost.
    fn check_end(mut self) -> Result<()> {
        let advice = "the counts in the header are too low, so export it again";
        if self.format == Format::Ascii {
            let is_row = |line: &&[u8]| matches!(line.first(), Some(b'0'..=b'9' | b'-' | b'.'));
            if self.lines.find(is_row).is_some() {
                let cause = format!("follows the last row; {advice}");
                return Err(ReadError::of_line(self.lines.number, cause));
            }
        } else if self.lines.rest.iter().any(|&byte| byte > b' ') {
            refuse!("{} bytes follow the last row; {advice}", self.lines.rest.len());
        }
        Ok(())
    }

    fn least_bytes(&self, property: &Property) -> usize {
        match self.format {
            Format::Ascii => 1,
            _ => property.list.as_ref().map_or(property.kind, |list| list.length).bytes(),
        }
    }

    /// A list may take all that is left of the file, and grows by doubling.
    fn most_values(&self, property: &Property, rows: usize) -> usize {
        let bytes_each = if self.format == Format::Ascii { 2 } else { property.kind.bytes() };
        if property.is_list() { 2 * (rows + self.lines.rest.len() / bytes_each) } else { rows }
    }

    #[inline]
    fn binary(&mut self, kind: Kind) -> Option<f64> {
        Some(match kind {
            Kind::I8 => i8::from_le_bytes(self.word()?).into(),
            Kind::U8 => u8::from_le_bytes(self.word()?).into(),
            Kind::I16 => i16::from_le_bytes(self.word()?).into(),
            Kind::U16 => u16::from_le_bytes(self.word()?).into(),
            Kind::I32 => i32::from_le_bytes(self.word()?).into(),
            Kind::U32 => u32::from_le_bytes(self.word()?).into(),
            Kind::F32 => f32::from_le_bytes(self.word()?).into(),
            Kind::F64 => f64::from_le_bytes(self.word()?),
        })
    }

    /// The next `N` bytes, least significant first.
    #[inline]
    fn word<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (&(mut word), rest) = self.lines.rest.split_first_chunk()?;
        self.lines.rest = rest;
        if self.format == Format::BigEndian {
            word.reverse();
        }
        Some(word)
    }
}

/// Reads little-endian rows of one width column by column, which is several times faster.
fn even_rows(bytes: &[u8], width: usize, properties: &mut [Property]) {
    /// So many rows stay in the processor's cache until their last column is read.
    const ROWS: usize = 512;
    for block in bytes.chunks(ROWS * width.max(1)) {
        let mut start = 0;
        for Property { kind, values, .. } in &mut *properties {
            macro_rules! column {
                ($number:ty) => {
                    values.extend(block.chunks_exact(width).map(|row| {
                        let word = row[start..].first_chunk().copied().unwrap_or_default();
                        f64::from(<$number>::from_le_bytes(word))
                    }))
                };
            }
            match kind {
                Kind::I8 => column!(i8),
                Kind::U8 => column!(u8),
                Kind::I16 => column!(i16),
                Kind::U16 => column!(u16),
                Kind::I32 => column!(i32),
                Kind::U32 => column!(u32),
                Kind::F32 => column!(f32),
                Kind::F64 => column!(f64),
            }
            start += kind.bytes();
        }
    }
}

/// `None` if the numbers run out, or a list's length is not a count.
#[inline]
fn read_row(properties: &mut [Property], mut next: impl FnMut(Kind) -> Option<f64>) -> Option<()> {
    for Property { kind, values, list, .. } in properties {
        let Some(list) = list else {
            values.push(next(*kind)?);
            continue;
        };
        let length = next(list.length).filter(|&n| n >= 0.0 && n.fract() == 0.0)?;
        for _ in 0..length as usize {
            values.push(next(*kind)?);
        }
        list.ends.push(values.len());
    }
    Some(())
}

fn text_row(line: &[u8], properties: &mut [Property]) -> Result<()> {
    let line = String::from_utf8_lossy(line);
    let mut words = line.split_whitespace();
    let mut wrong = None;
    let whole = read_row(properties, |kind| {
        let word = words.next()?;
        // Going through f64 could round an f32 twice.
        let number = match kind {
            Kind::F32 => word.parse::<f32>().ok().map(f64::from),
            _ => word.parse().ok(),
        };
        wrong = number.is_none().then_some(word);
        number
    });
    match (wrong, whole, words.next()) {
        (Some(word), ..) => refuse!("holds `{word:.40}`, which is not a number"),
        (_, None, _) => Err("holds fewer numbers than the header describes".into()),
        (_, _, Some(_)) => Err("holds more numbers than the header describes".into()),
        _ => Ok(()),
    }
}
