//! Points, drawings and pictures, as other programs write them.

mod caches;
mod csv;
mod emitting;
mod headings;
mod jpeg;
mod svg;
mod usd;

use floe_graph_core::base::types::Type;
use floe_graph_core::io::ReadError;
use floe_graph_core::io::points::{Table, parse_csv};

#[track_caller]
fn table(text: &str) -> Table {
    parse_csv(text.as_bytes()).unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let ReadError { line, message } = parse_csv(text.as_bytes()).expect_err(text);
    assert_eq!(line.is_some(), message.starts_with("line "), "{text}: {message}");
    assert!(message.contains(cause), "{text}: {message}");
}

/// An attribute's components in one row.
#[track_caller]
fn value(table: &Table, name: &str, row: usize) -> Vec<f64> {
    let attribute = table.attributes.iter().find(|attribute| attribute.name == name);
    let attribute = attribute.unwrap_or_else(|| panic!("no `{name}` in {table:?}"));
    let number = |column: &Vec<u32>| match attribute.ty {
        Type::Integer => f64::from(column[row] as i32),
        _ => f32::from_bits(column[row]).into(),
    };
    attribute.columns.iter().map(number).collect()
}

/// A text PLY file with these properties, such as `float x`, and one vertex in each row.
fn ply(properties: &str, rows: &[&str]) -> String {
    let properties: String = properties.split(", ").map(|p| format!("property {p}\n")).collect();
    let (count, rows) = (rows.len(), rows.join("\n"));
    format!("ply\nformat ascii 1.0\nelement vertex {count}\n{properties}end_header\n{rows}\n")
}
