//! Reads the vertices of a PLY file as points.

use std::collections::BTreeSet;

use super::assemble::{Place, PointFile, assemble};
use super::column::{Column, Fault, Stored, is_integer};
use super::headings::{self, SCREEN_CHANNELS};
use super::write::{BOOL_COMMENT, NORMAL, OUR_COMMENT, unescape};
use super::{Purpose, arrays, ids, ply};
use crate::base::types::Type;
use crate::io::error::{ReadError, Result};

pub fn points(mut file: ply::Ply, purpose: Purpose) -> Result<PointFile> {
    let comments = std::mem::take(&mut file.comments);
    let mut elements = file.elements.into_iter();
    let vertices = elements.find(|e| e.name.eq_ignore_ascii_case("vertex"));
    let mut vertices = vertices.ok_or("the file has no `vertex` element")?;
    let is_ours = comments.iter().any(|comment| comment == OUR_COMMENT);
    let bools: BTreeSet<&str> =
        comments.iter().filter_map(|comment| comment.strip_prefix(BOOL_COMMENT)).collect();
    if is_ours {
        // These repeat `colour` and `velocity` for other programs.
        let repeats = |name: &str| SCREEN_CHANNELS.contains(&name) || NORMAL.contains(&name);
        vertices.properties.retain(|property| !repeats(&property.name));
    }
    let is_low = |property: &mut ply::Property| is_ours && property.name == ids::LOW_BITS;
    let low_bits = vertices.properties.pop_if(is_low);

    let written: Vec<&str> = vertices.properties.iter().map(|property| &*property.name).collect();
    let names = match is_ours {
        true => written.into_iter().map(our_name).collect(),
        false => headings::translate(&written),
    };
    let column = |(property, name): (ply::Property, String)| {
        let cause = || "it holds a list for each point, which no attribute can".into();
        let fault = property.is_list().then(|| Fault { row: None, cause: cause() });
        let ply::Property { name: heading, kind, values, .. } = property;
        let ty = if bools.contains(heading.as_str()) {
            Type::Bool
        } else if kind.is_integer() && values.iter().copied().all(is_integer) {
            Type::Integer
        } else {
            Type::Scalar
        };
        Column { heading, fault, ..Column::new(&name, ty, kind.into(), values) }
    };
    let mut columns: Vec<Column> = vertices.properties.into_iter().zip(names).map(column).collect();
    if let Some((column, low_bits)) = columns.last_mut().zip(low_bits) {
        ids::restore(column, &low_bits.values);
    }
    if purpose == Purpose::Frame && columns.is_empty() && vertices.rows == 0 {
        let axis = |name| Column::new(name, Type::Scalar, Stored::Float, Vec::new());
        columns.extend(headings::POSITION.map(axis));
    }
    let place = |row: Option<usize>| row.map_or(Place::Header, Place::Vertex);
    let arrays = arrays::of_ply(elements.filter(|_| is_ours).collect(), vertices.rows);
    let file = assemble(vertices.rows, columns, is_ours, purpose, place)?;
    Ok(PointFile { arrays: arrays.map_err(ReadError::new)?, ..file })
}

fn our_name(property: &str) -> String {
    match property {
        "x" | "y" | "z" => format!("position.{property}"),
        _ => unescape(property),
    }
}
