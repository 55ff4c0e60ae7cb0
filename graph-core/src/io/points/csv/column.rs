//! Gathers one column of a CSV file, and finds its type.

use super::numbers::Cell;
use crate::base::types::Type;
use crate::io::points::column::{Column, Fault, Stored, is_integer};
use crate::io::points::headings::{self, SCREEN_CHANNELS};
use crate::io::points::{Purpose, ids};

/// Headings under which `#ff8000` is a colour.
const HEX_HEADINGS: [&str; 6] = ["colour", "color", "hex", "rgb", "rgba", "fill"];

pub struct ColumnReader {
    column: Column,
    /// Whether it is of a standard attribute, and so cannot be one of text.
    required: bool,
    /// What its first value was.
    holds: Option<Holds>,
    /// The first cell that held no value.
    gap: Option<Fault>,
    /// Whether it holds a cache's ids.
    is_ids: bool,
    /// For a cache's frame, whether a number has had a decimal mark.
    has_mark: Option<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Bools,
    Numbers,
    /// Red, green, blue and alpha as the bytes of one number.
    Colours,
}

impl ColumnReader {
    pub fn new(name: &str, purpose: Purpose) -> Self {
        let column = Column::new(name, Type::Scalar, Stored::Text, Vec::new());
        let is_frame = purpose == Purpose::Frame;
        let (is_ids, has_mark) =
            (is_frame && ids::NAMES.contains(&name), is_frame.then_some(false));
        let required = is_ids || headings::is_standard(name);
        Self { column, required, holds: None, gap: None, is_ids, has_mark }
    }

    #[inline]
    pub fn push(&mut self, cell: Cell, text: &str, row: usize) -> Result<(), &'static str> {
        let column = &mut self.column;
        if column.name.is_empty() || column.fault.is_some() {
            return Ok(());
        }
        let value = match cell {
            Cell::Number(value) => Some((Holds::Numbers, value)),
            Cell::Bool(value) if !self.required => Some((Holds::Bools, f64::from(value))),
            Cell::Text => hex_colour(text, &column.name).map(|rgba| (Holds::Colours, rgba.into())),
            _ => None,
        };
        let fault = |cause: String| Fault { row: Some(row), cause };
        let wrong = |what: &str| fault(format!("`{text:.40}` {what}"));
        match (value, cell) {
            (Some(_), _) if self.gap.is_some() => column.fault = self.gap.take(),
            (Some((holds, value)), _) if *self.holds.get_or_insert(holds) == holds => {
                column.values.try_reserve(1).map_err(|_| "it does not fit in memory")?;
                column.values.push(value);
                if self.is_ids && value.abs() >= ids::EXACT as f64 {
                    column.digits.extend(text.parse().ok().map(|exact| (row, exact)));
                }
                if self.has_mark == Some(false) {
                    self.has_mark = Some(text.contains('.'));
                }
            }
            (Some(_), _) => column.fault = Some(wrong("is of another kind than those above")),
            (None, Cell::Refused(cause)) => column.fault = Some(wrong(cause)),
            (None, _) => {
                self.gap.get_or_insert_with(|| match text {
                    "" => fault("the value is missing; fill it in or remove the row".into()),
                    _ => wrong("is not a number"),
                });
                if self.required || self.holds.is_some() {
                    column.fault = self.gap.take();
                }
            }
        }
        Ok(())
    }

    /// Nothing for a column of text, or one with no heading.
    pub fn finish(self, heading: &str) -> Vec<Column> {
        let mut column = Column { heading: heading.into(), ..self.column };
        if self.gap.is_some() || column.name.is_empty() {
            return Vec::new();
        }
        match self.holds {
            Some(Holds::Colours) if column.fault.is_none() => {
                let channel = |(index, name): (usize, &str)| {
                    let byte = |&rgba: &f64| f64::from((rgba as u32).to_be_bytes()[index]);
                    let bytes = column.values.iter().map(byte).collect();
                    Column::new(name, Type::Integer, Stored::Byte, bytes)
                };
                return SCREEN_CHANNELS.into_iter().enumerate().map(channel).collect();
            }
            Some(Holds::Bools) => column.ty = Type::Bool,
            // What is whole in one frame need not be in the next.
            Some(_) if self.has_mark == Some(true) => {}
            // The values decide, since spreadsheets turn `2.0` into `2` and back.
            Some(_) if column.values.iter().copied().all(is_integer) => column.ty = Type::Integer,
            _ => {}
        }
        vec![column]
    }
}

fn hex_colour(text: &str, heading: &str) -> Option<u32> {
    let digits = text.strip_prefix('#')?;
    let is_hex = matches!(digits.len(), 3 | 6 | 8) && digits.bytes().all(|d| d.is_ascii_hexdigit());
    let mut words = heading.split([' ', '_']);
    let is_colour = is_hex && words.any(|word| HEX_HEADINGS.contains(&word));
    let svgtypes::Color { red, green, blue, alpha } = text.parse().ok().filter(|_| is_colour)?;
    Some(u32::from_be_bytes([red, green, blue, alpha]))
}
