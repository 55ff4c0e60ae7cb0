//! Writes particles as CSV and as binary PLY.

use std::io::{self, BufWriter, Write};

use super::AttributeRef;
use super::headings::SCREEN_CHANNELS;
use crate::base::types::Type;
use crate::geometry::image::linear_to_srgb;

pub(super) const OUR_COMMENT: &str = "Written by Floe";
/// PLY has no bool, so a comment names each property that is one.
pub(super) const BOOL_COMMENT: &str = "bool ";
pub(super) const NORMAL: [&str; 3] = ["nx", "ny", "nz"];
/// Property names that mean something to programs that read PLY.
const PLY_NAMES: [&str; 12] =
    ["x", "y", "z", "nx", "ny", "nz", "s", "t", "red", "green", "blue", "alpha"];
/// A spreadsheet would run a cell that starts with one of these as a formula.
const FORMULA_STARTS: [char; 5] = ['=', '+', '-', '@', '\''];
const BUFFER_BYTES: usize = 1 << 16;

struct Column<'a> {
    name: String,
    /// Bool, integer or scalar.
    ty: Type,
    values: &'a [u32],
}

/// Position, then velocity, then the rest as given.
fn columns<'a>(attributes: &[AttributeRef<'a>]) -> Vec<Column<'a>> {
    let mut attributes: Vec<_> = attributes.iter().collect();
    attributes
        .sort_by_key(|attribute| (attribute.name != "position", attribute.name != "velocity"));
    let mut columns = Vec::new();
    for AttributeRef { name, ty, columns: parts } in attributes {
        for (&part, &values) in ty.components().iter().zip(parts) {
            columns.push(match part {
                "" if !matches!(ty, Type::Reference(_)) => {
                    Column { name: (*name).into(), ty: *ty, values }
                }
                "" => Column { name: (*name).into(), ty: Type::Integer, values },
                "triangle" => Column { name: format!("{name}.{part}"), ty: Type::Integer, values },
                _ => Column { name: format!("{name}.{part}"), ty: Type::Scalar, values },
            });
        }
    }
    columns
}

/// One row for each id. A scalar always has a point or an exponent, and an integer never.
pub fn write_csv(out: impl Write, ids: &[u64], attributes: &[AttributeRef]) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    let columns = columns(attributes);
    out.write_all(b"id")?;
    for column in &columns {
        write!(out, ",{}", guard(&column.name))?;
    }
    out.write_all(b"\n")?;
    let (mut integer, mut scalar) = (itoa::Buffer::new(), zmij::Buffer::new());
    for (row, &id) in ids.iter().enumerate() {
        out.write_all(integer.format(id).as_bytes())?;
        for Column { ty, values, .. } in &columns {
            let text = match (ty, values[row]) {
                (Type::Bool, 0) => "false",
                (Type::Bool, _) => "true",
                (Type::Integer, bits) => integer.format(bits as i32),
                (_, bits) => scalar.format(f32::from_bits(bits)),
            };
            out.write_all(b",")?;
            out.write_all(text.as_bytes())?;
        }
        out.write_all(b"\n")?;
    }
    out.flush()
}

/// One vertex for each id. Colour is there twice: exactly, and as the sRGB bytes that Blender and
/// MeshLab show. So is velocity, the second time as the normal: the only vector that Blender reads.
pub fn write_ply(out: impl Write, ids: &[u64], attributes: &[AttributeRef]) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    let mut columns = columns(attributes);
    for column in &mut columns {
        column.name = match column.name.strip_prefix("position.") {
            Some(axis @ ("x" | "y" | "z")) => axis.into(),
            _ => escape(&column.name),
        };
    }
    let colour = attributes.iter().find(|a| a.name == "colour" && a.ty == Type::Colour);
    let channels = colour.map_or(&[][..], |colour| &colour.columns);
    let velocity = attributes.iter().find(|a| a.name == "velocity" && a.ty == Type::Vector);
    for (name, &values) in NORMAL.iter().zip(velocity.iter().flat_map(|it| &it.columns)) {
        columns.push(Column { name: (*name).into(), ty: Type::Scalar, values });
    }
    let long_ids = ids.iter().any(|&id| id > u32::MAX.into());

    writeln!(out, "ply\nformat binary_little_endian 1.0\ncomment {OUR_COMMENT}")?;
    for column in columns.iter().filter(|column| column.ty == Type::Bool) {
        writeln!(out, "comment {BOOL_COMMENT}{}", column.name)?;
    }
    writeln!(out, "element vertex {}", ids.len())?;
    for Column { name, ty, .. } in &columns {
        let kind = match ty {
            Type::Bool => "uchar",
            Type::Integer => "int",
            _ => "float",
        };
        writeln!(out, "property {kind} {name}")?;
    }
    for name in &SCREEN_CHANNELS[..channels.len()] {
        writeln!(out, "property uchar {name}")?;
    }
    writeln!(out, "property {} id\nend_header", if long_ids { "double" } else { "uint" })?;

    for (row, &id) in ids.iter().enumerate() {
        for Column { ty, values, .. } in &columns {
            match ty {
                Type::Bool => out.write_all(&[u8::from(values[row] != 0)])?,
                _ => out.write_all(&values[row].to_le_bytes())?,
            }
        }
        for (channel, values) in channels.iter().enumerate() {
            let value = f32::from_bits(values[row]);
            let shown = if channel < 3 { linear_to_srgb(value) } else { value };
            out.write_all(&[(shown * 255.0 + 0.5) as u8])?;
        }
        match long_ids {
            true => out.write_all(&(id as f64).to_le_bytes())?,
            false => out.write_all(&(id as u32).to_le_bytes())?,
        }
    }
    out.flush()
}

/// A CSV heading that stays one cell of text on one line, whatever the name.
fn guard(name: &str) -> String {
    let name = percent(name, |at, letter| {
        let at_an_end = at == 0 || at + letter.len_utf8() == name.len();
        letter.is_control() || at_an_end && letter.is_whitespace()
    });
    let name = if name.starts_with(FORMULA_STARTS) { format!("'{name}") } else { name };
    let needs_quotes = name.contains([',', ';', '"']);
    if needs_quotes { format!("\"{}\"", name.replace('"', "\"\"")) } else { name }
}

pub(super) fn unguard(heading: &str) -> String {
    unescape(heading.strip_prefix('\'').unwrap_or(heading))
}

/// A PLY property's name: one ASCII word that no program takes for something else.
fn escape(name: &str) -> String {
    percent(name, |at, letter| !letter.is_ascii_graphic() || at == 0 && PLY_NAMES.contains(&name))
}

/// Writes `%` and the letters that `hide` picks as in a URL.
fn percent(name: &str, hide: impl Fn(usize, char) -> bool) -> String {
    let mut text = String::new();
    for (at, letter) in name.char_indices() {
        if letter == '%' || hide(at, letter) {
            text.extend(letter.to_string().bytes().map(|byte| format!("%{byte:02X}")));
        } else {
            text.push(letter);
        }
    }
    text
}

pub(super) fn unescape(name: &str) -> String {
    percent_encoding::percent_decode_str(name).decode_utf8_lossy().into()
}
