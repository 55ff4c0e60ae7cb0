//! Writes particles as CSV and as binary PLY.

use std::io::{self, BufWriter, Write};

use super::AttributeRef;
use super::headings::SCREEN_CHANNELS;
use super::ids::{EXACT, LOW_BITS};
use crate::base::types::Type;
use crate::geometry::image::linear_to_srgb;

pub(super) const OUR_COMMENT: &str = "Written by Floe";
/// PLY has no bool, so a comment names each property that is one.
pub(super) const BOOL_COMMENT: &str = "bool ";
/// In a CSV heading, it follows the name of an attribute that holds arrays.
pub(super) const ARRAY_MARK: &str = "[]";
/// In PLY, such an attribute is an element of its own, since Blender refuses lists on vertices.
pub(super) const ARRAY_ELEMENT: &str = "array_";
/// Its properties for the particle's row, and for a value with one component.
pub(super) const OWNER: &str = "vertex";
pub(super) const VALUE: &str = "value";
pub(super) const NORMAL: [&str; 3] = ["nx", "ny", "nz"];
/// Property names that mean something to programs that read PLY.
const PLY_NAMES: [&str; 13] =
    ["x", "y", "z", "nx", "ny", "nz", "s", "t", "red", "green", "blue", "alpha", LOW_BITS];
/// A spreadsheet would run a cell that starts with one of these as a formula.
const FORMULA_STARTS: [char; 5] = ['=', '+', '-', '@', '\''];
const BUFFER_BYTES: usize = 1 << 16;

struct Column<'a> {
    name: String,
    /// The component; empty for a type with one.
    part: &'static str,
    /// Bool, integer or scalar.
    ty: Type,
    values: &'a [u32],
    offsets: Option<&'a [u32]>,
}

impl Column<'_> {
    fn heading(&self) -> String {
        if self.part.is_empty() {
            self.name.clone()
        } else {
            format!("{}.{}", self.name, self.part)
        }
    }

    fn ply_kind(&self) -> &'static str {
        match self.ty {
            Type::Bool => "uchar",
            Type::Integer => "int",
            _ => "float",
        }
    }

    fn write_binary(&self, out: &mut impl Write, at: usize) -> io::Result<()> {
        match self.ty {
            Type::Bool => out.write_all(&[u8::from(self.values[at] != 0)]),
            _ => out.write_all(&self.values[at].to_le_bytes()),
        }
    }
}

/// Position, then velocity, then the rest as given.
fn columns<'a>(attributes: &[AttributeRef<'a>]) -> Vec<Column<'a>> {
    let mut attributes: Vec<_> = attributes.iter().collect();
    attributes
        .sort_by_key(|attribute| (attribute.name != "position", attribute.name != "velocity"));
    let mut columns = Vec::new();
    for &AttributeRef { name, ty, columns: ref parts, offsets } in attributes {
        for (index, (&part, &values)) in ty.components().iter().zip(parts).enumerate() {
            let ty = match ty {
                Type::Bool => ty,
                _ if ty.is_float(index) => Type::Scalar,
                _ => Type::Integer,
            };
            columns.push(Column { name: name.into(), part, ty, values, offsets });
        }
    }
    columns
}

/// One row for each id. A scalar always has a point or an exponent, and an integer never. An
/// array is a list in one cell for each component.
pub fn write_csv(out: impl Write, ids: &[u64], attributes: &[AttributeRef]) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    let columns = columns(attributes);
    out.write_all(b"id")?;
    for column in &columns {
        write!(out, ",{}", guard(column))?;
    }
    out.write_all(b"\n")?;
    let (mut integer, mut scalar) = (itoa::Buffer::new(), zmij::Buffer::new());
    let mut put = |out: &mut BufWriter<_>, ty: Type, bits: u32| {
        let text = match (ty, bits) {
            (Type::Bool, 0) => "false",
            (Type::Bool, _) => "true",
            (Type::Integer, _) => integer.format(bits as i32),
            _ => scalar.format(f32::from_bits(bits)),
        };
        out.write_all(text.as_bytes())
    };
    for (row, &id) in ids.iter().enumerate() {
        out.write_all(itoa::Buffer::new().format(id).as_bytes())?;
        for &Column { ty, values, offsets, .. } in &columns {
            out.write_all(b",")?;
            let Some(offsets) = offsets else {
                put(&mut out, ty, values[row])?;
                continue;
            };
            out.write_all(b"\"[")?;
            for at in offsets[row]..offsets[row + 1] {
                out.write_all(if at > offsets[row] { b"," } else { b"" })?;
                put(&mut out, ty, values[at as usize])?;
            }
            out.write_all(b"]\"")?;
        }
        out.write_all(b"\n")?;
    }
    out.flush()
}

/// One vertex for each id. Colour is there twice: exactly, and as the sRGB bytes that Blender and
/// MeshLab show. So is velocity, the second time as the normal: the only vector that Blender reads.
pub fn write_ply(out: impl Write, ids: &[u64], attributes: &[AttributeRef]) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    let (mut columns, arrays): (Vec<_>, Vec<_>) =
        columns(attributes).into_iter().partition(|column| column.offsets.is_none());
    let arrays = arrays.chunk_by(|a, b| a.name == b.name);
    for column in &mut columns {
        column.name = match (&*column.name, column.part) {
            ("position", axis @ ("x" | "y" | "z")) => axis.into(),
            _ => escape(&column.heading()),
        };
    }
    let colour = attributes.iter().find(|a| a.name == "colour" && a.ty == Type::Colour);
    let channels = colour.map_or(&[][..], |colour| &colour.columns);
    let velocity = attributes.iter().find(|a| a.name == "velocity" && a.ty == Type::Vector);
    for (name, &values) in NORMAL.iter().zip(velocity.iter().flat_map(|it| &it.columns)) {
        columns.push(Column {
            name: (*name).into(),
            part: "",
            ty: Type::Scalar,
            values,
            offsets: None,
        });
    }
    let largest = ids.iter().copied().max().unwrap_or(0);
    let (long_ids, has_low_bits) = (largest > u32::MAX.into(), largest > EXACT);

    writeln!(out, "ply\nformat binary_little_endian 1.0\ncomment {OUR_COMMENT}")?;
    for column in columns.iter().filter(|column| column.ty == Type::Bool) {
        writeln!(out, "comment {BOOL_COMMENT}{}", column.name)?;
    }
    writeln!(out, "element vertex {}", ids.len())?;
    for column in &columns {
        writeln!(out, "property {} {}", column.ply_kind(), column.name)?;
    }
    for name in &SCREEN_CHANNELS[..channels.len()] {
        writeln!(out, "property uchar {name}")?;
    }
    writeln!(out, "property {} id", if long_ids { "double" } else { "uint" })?;
    if has_low_bits {
        writeln!(out, "property uint {LOW_BITS}")?;
    }
    for parts in arrays.clone() {
        let (name, count) = (escape(&parts[0].name), parts[0].values.len());
        writeln!(out, "element {ARRAY_ELEMENT}{name} {count}\nproperty uint {OWNER}")?;
        for column in parts {
            let name = if column.part.is_empty() { VALUE } else { column.part };
            writeln!(out, "property {} {name}", column.ply_kind())?;
        }
    }
    writeln!(out, "end_header")?;

    for (row, &id) in ids.iter().enumerate() {
        columns.iter().try_for_each(|column| column.write_binary(&mut out, row))?;
        for (channel, values) in channels.iter().enumerate() {
            let value = f32::from_bits(values[row]);
            let shown = if channel < 3 { linear_to_srgb(value) } else { value };
            out.write_all(&[(shown * 255.0 + 0.5) as u8])?;
        }
        match long_ids {
            true => out.write_all(&(id as f64).to_le_bytes())?,
            false => out.write_all(&(id as u32).to_le_bytes())?,
        }
        if has_low_bits {
            out.write_all(&(id as u32).to_le_bytes())?;
        }
    }
    for parts in arrays {
        for (row, ends) in (0u32..).zip(parts[0].offsets.unwrap_or_default().windows(2)) {
            for at in ends[0] as usize..ends[1] as usize {
                out.write_all(&row.to_le_bytes())?;
                parts.iter().try_for_each(|column| column.write_binary(&mut out, at))?;
            }
        }
    }
    out.flush()
}

/// A CSV heading that stays one cell of text on one line, whatever the name.
fn guard(column: &Column) -> String {
    let name = &column.heading();
    let mut name = percent(name, |at, letter| {
        let at_an_end = at == 0 || at + letter.len_utf8() == name.len();
        letter.is_control()
            || at_an_end && letter.is_whitespace()
            || name[at..].starts_with(ARRAY_MARK)
    });
    if column.offsets.is_some() {
        let suffix = column.part.len() + usize::from(!column.part.is_empty());
        name.insert_str(name.len() - suffix, ARRAY_MARK);
    }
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
