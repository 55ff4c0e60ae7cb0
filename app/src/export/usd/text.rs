//! Names and numbers as USD's text format writes them.

use std::collections::BTreeSet;
use std::io::{self, Write};

/// Turns users' names into identifiers, each different from the others.
#[derive(Default)]
pub(super) struct Identifiers(BTreeSet<String>);

impl Identifiers {
    pub fn reserving(names: &[&str]) -> Self {
        Self(names.iter().map(|&name| name.into()).collect())
    }

    pub fn make(&mut self, name: &str) -> String {
        let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let mut identifier: String = name.chars().map(plain).collect();
        if !identifier.starts_with(|first: char| !first.is_ascii_digit()) {
            identifier.insert(0, '_');
        }
        while !self.0.insert(identifier.clone()) {
            identifier.push('_');
        }
        identifier
    }
}

pub(super) fn quoted(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_ascii_control() => format!("\\{:03o}", letter as u32),
        _ => letter.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// Writes `[a, b]`, or `[(a, b), (c, d)]` if a row has several parts. They read back exactly.
pub(super) fn floats<Row: IntoIterator<Item = f32, IntoIter: ExactSizeIterator>>(
    out: &mut impl Write,
    rows: impl Iterator<Item = Row>,
) -> io::Result<()> {
    let mut digits = zmij::Buffer::new();
    list(out, b"[]", rows, |out, row| {
        let parts = row.into_iter();
        let brackets: &[u8] = if parts.len() == 1 { b"" } else { b"()" };
        list(out, brackets, parts, |out, part| match part.is_nan() {
            true => out.write_all(b"nan"),
            false => out.write_all(digits.format(part).as_bytes()),
        })
    })
}

pub(super) fn integers(out: &mut impl Write, values: impl Iterator<Item = i64>) -> io::Result<()> {
    list(out, b"[]", values, |out, value| write!(out, "{value}"))
}

fn list<W: Write, T>(
    out: &mut W,
    brackets: &[u8],
    items: impl Iterator<Item = T>,
    mut write: impl FnMut(&mut W, T) -> io::Result<()>,
) -> io::Result<()> {
    let (open, close) = brackets.split_at(brackets.len() / 2);
    out.write_all(open)?;
    for (index, item) in items.enumerate() {
        out.write_all(if index == 0 { b"" } else { b", " })?;
        write(out, item)?;
    }
    out.write_all(close)
}
