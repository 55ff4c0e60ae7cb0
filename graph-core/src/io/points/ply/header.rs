//! The text at the top of a PLY file.

use super::body::{Body, Format, Lines};
use super::{Element, Kind, List, Ply, Property};
use crate::io::error::{ReadError, Result};

/// Gives the elements, with the rows that the header claims and no values yet.
pub(super) fn parse(bytes: &[u8]) -> Result<(Ply, Body<'_>)> {
    let mut lines = Lines::new(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    if !lines.next().is_some_and(|line| line.eq_ignore_ascii_case(b"ply")) {
        return Err("this is not a PLY file: its first line is not `ply`".into());
    }
    let mut ply = Ply::default();
    let mut format = None;
    while let Some(line) = lines.next() {
        let line = String::from_utf8_lossy(line);
        let words = line.split([' ', '\t', '\0', '\u{a0}']).filter(|word| !word.is_empty());
        let words: Vec<&str> = words.take(64).collect();
        let fault = |advice: &str| {
            ReadError::of_line(lines.number, format!("of the header reads `{line:.80}`; {advice}"))
        };
        let types = "the types are char, uchar, short, ushort, int, uint, float and double";
        let kind = |name: &str| kind(name).ok_or_else(|| fault(types));
        let Some((keyword, rest)) = words.split_first() else { continue };
        match (keyword.to_ascii_lowercase().as_str(), rest) {
            ("comment", _) => ply.comments.push(line[keyword.len()..].trim().into()),
            ("format", [name, ..]) => {
                format = Some(match name.to_ascii_lowercase().as_str() {
                    "ascii" => Format::Ascii,
                    "binary_little_endian" => Format::LittleEndian,
                    "binary_big_endian" => Format::BigEndian,
                    _ => return Err(fault("use ascii, binary_little_endian or binary_big_endian")),
                });
            }
            ("element", _) => {
                let [name, rows] = rest else { return Err(fault("write `element NAME COUNT`")) };
                let rows = rows.parse().map_err(|_| fault("the count must be a whole number"))?;
                ply.elements.push(Element { name: (*name).into(), rows, properties: Vec::new() });
            }
            ("property", _) => {
                // Blender writes an attribute's name as it is, with any spaces.
                let (name, kind, list) = match rest {
                    [list, length, item, name @ ..]
                        if list.eq_ignore_ascii_case("list") && !name.is_empty() =>
                    {
                        (name, kind(item)?, Some(List { length: kind(length)?, ends: Vec::new() }))
                    }
                    [item, name @ ..] if !name.is_empty() => (name, kind(item)?, None),
                    _ => return Err(fault("write `property TYPE NAME`")),
                };
                let element = ply.elements.last_mut();
                let element = element.ok_or_else(|| fault("an `element` line must come first"))?;
                let name = name.join(" ");
                element.properties.push(Property { name, kind, values: Vec::new(), list });
            }
            ("end_header", _) => {
                let format = format.ok_or_else(|| fault("a `format` line must come first"))?;
                return Ok((ply, Body { format, lines }));
            }
            // `obj_info`, and the comments that some exporters write without the keyword.
            _ => {}
        }
    }
    Err("the header has no `end_header` line; the file may be cut short".into())
}

fn kind(name: &str) -> Option<Kind> {
    Some(match name.to_ascii_lowercase().as_str() {
        "char" | "int8" => Kind::I8,
        "uchar" | "uint8" => Kind::U8,
        "short" | "int16" => Kind::I16,
        "ushort" | "uint16" => Kind::U16,
        "int" | "int32" => Kind::I32,
        "uint" | "uint32" => Kind::U32,
        "float" | "float32" => Kind::F32,
        "double" | "float64" => Kind::F64,
        _ => return None,
    })
}
