//! Gives Floe's standard attributes from the columns in which other programs keep them.

use super::colour::{ALPHAS, CHANNELS, Range};
use super::column::{Column, Fault, Stored, is_integer};
use crate::base::types::Type;

const LINEAR: [&str; 4] = ["colour.r", "colour.g", "colour.b", "colour.a"];
/// What gives `size`, which is the full width, and by what factor.
const SIZES: [(&str, f64); 4] =
    [("radius", 2.0), ("pscale", 2.0), ("diameter", 1.0), ("widths", 1.0)];

pub fn adopt(columns: &mut Vec<Column>) {
    adopt_colour(columns);
    let size = SIZES.iter().find_map(|&(name, factor)| Some((find(columns, name)?, factor)));
    if let (None, Some((column, factor))) = (find(columns, "size"), size)
        && columns[column].fault.is_none()
    {
        let widths = columns[column].values.iter().map(|value| value * factor).collect();
        columns.push(Column::new("size", Type::Scalar, Stored::Float, widths));
    }
    if let Some(id) = find(columns, "id") {
        let mut name = String::from("file_id");
        while find(columns, &name).is_some() {
            name.insert_str(0, "file_");
        }
        let id = &mut columns[id];
        id.name = name;
        // Blender writes every attribute as a float.
        if id.ty == Type::Scalar && id.values.iter().copied().all(is_integer) {
            id.ty = Type::Integer;
        }
    }
}

fn find(columns: &[Column], name: &str) -> Option<usize> {
    columns.iter().position(|column| column.name == name)
}

fn adopt_colour(columns: &mut [Column]) {
    let all =
        |names: &[&str]| names.iter().map(|name| find(columns, name)).collect::<Option<Vec<_>>>();
    let (linear, screen) = (all(&LINEAR[..3]), CHANNELS.iter().find_map(|names| all(names)));
    let alpha = [LINEAR[3]].iter().chain(&ALPHAS).find_map(|name| find(columns, name));
    match (linear, screen) {
        (Some(channels), _) => {
            // Light is not counted in whole numbers that pass 1.
            let values = || channels.iter().flat_map(|&channel| &columns[channel].values);
            if values().all(|&value| is_integer(value)) && values().any(|&value| value > 1.0) {
                convert(columns, &channels, 0);
            }
        }
        (None, Some(channels)) if find(columns, LINEAR[0]).is_none() => {
            convert(columns, &channels, 0);
        }
        _ => return,
    }
    convert(columns, alpha.as_slice(), 3);
}

/// Makes these columns the channels of `colour` from number `start` on.
fn convert(columns: &mut [Column], channels: &[usize], start: usize) {
    let Some(&first) = channels.first() else { return };
    let values = channels.iter().flat_map(|&channel| &columns[channel].values);
    let read = if start < 3 { Range::light } else { Range::share };
    let range = Range::of(columns[first].stored, values.copied());
    for (&channel, &name) in channels.iter().zip(&LINEAR[start..]) {
        let column = &mut columns[channel];
        (column.name, column.ty) = (name.into(), Type::Scalar);
        match &range {
            Ok(range) => column.values.iter_mut().for_each(|it| *it = read(*range, *it).into()),
            Err(cause) => column.fault = Some(Fault { row: None, cause: cause.to_string() }),
        }
    }
}
