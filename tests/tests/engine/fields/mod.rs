//! Fields.

mod distance;
mod files;
mod flow;
mod surface;
mod voxels;
mod way;

use floe_tests::Graph;

/// A field, `p`, with these values, that runs `birth` once and then `steps`.
fn field(values: &str, [birth, steps]: [&[&str]; 2], nodes: &str) -> Graph {
    with_cloud(values, [birth, steps, &[]], nodes)
}

/// The same, with a cloud `q` after it that runs the third list.
fn with_cloud(values: &str, [birth, steps, particles]: [&[&str]; 3], nodes: &str) -> Graph {
    Graph::parse(&format!(
        r#"{{"floe": 2, "clouds": ["p", "q"], "nodes": {{
        "p": {{"type": "field", "values": {{{values}}}, "wires": {{"on_birth": {birth:?}, "steps": {steps:?}}}}},
        "q": {{"type": "cloud", "wires": {{"steps": {particles:?}}}}}, {nodes}}}}}"#
    ))
}

/// The node `NAME`, which sets the attribute of that name to a formula.
fn set(name: &str, formula: &str) -> String {
    format!(
        r#""{name}_is": {{"type": "expression", "values": {{"formula": "{formula}"}}}}, {}"#,
        keep(name, &format!("{name}_is"))
    )
}

/// The same, from a wire.
fn keep(name: &str, source: &str) -> String {
    format!(
        r#""{name}": {{"type": "set", "values": {{"name": "{name}"}}, "wires": {{"value": "{source}"}}}}"#
    )
}
