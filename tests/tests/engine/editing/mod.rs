//! Editing a document by commands, with no interface.

mod advice;
mod clipboard;
mod compounds;
mod drafts;
mod keys;
mod layout;
mod links;
mod random;
mod results;
mod undo;
mod wiring;

use floe_graph_core::base::NodePath;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::document::{Document, format};
use floe_graph_core::edit::{Command, Edit, History};

/// A cloud whose three steps share a random number.
const THREE_STEPS: &str = r#"{ "floe": 1, "clouds": ["dust"],
  "parameters": { "push": { "type": "scalar", "value": 2 } },
  "nodes": {
    "dust": { "type": "cloud", "wires": { "steps": ["emit", "force", "simulate"] } },
    "emit": { "type": "emit_rate" },
    "random": { "type": "random" },
    "scale": { "type": "multiply", "wires": { "a": "random" }, "parameters": { "b": "push" } },
    "force": { "type": "add_force", "wires": { "force": "scale" } },
    "simulate": { "type": "simulate" } },
  "layout": {
    "positions": { "dust": [600, 100], "emit": [400, 0], "random": [0, 150], "scale": [200, 150],
                   "force": [400, 150], "simulate": [400, 250] },
    "frames": [{ "title": "Push", "nodes": ["random", "scale", "force"] }] } }"#;

fn open(text: &str) -> History {
    history_of(format::parse(text.as_bytes()).unwrap())
}

fn history_of(document: Document) -> History {
    History::new(document, floe_nodes::library())
}

fn edit(history: &mut History, edit: Edit) -> Result<Vec<String>, Problem> {
    edit_in(history, &[], edit)
}

fn edit_in(history: &mut History, place: &[&str], edit: Edit) -> Result<Vec<String>, Problem> {
    history.apply(Command::Graph(NodePath(ids(place)), edit))
}

fn ids(ids: &[&str]) -> Vec<String> {
    ids.iter().map(|&id| id.into()).collect()
}

/// The file as it would be saved now.
fn saved(history: &History) -> String {
    format::to_string(history.document())
}

/// The wires into a port of the document's own graph, as a file writes them.
fn wires(history: &History, node: &str, port: &str) -> Vec<String> {
    let sources = history.document().graph.nodes[node].wires.get(port);
    sources.into_iter().flatten().map(ToString::to_string).collect()
}

/// Every example, by name.
fn examples() -> Vec<(&'static str, Document)> {
    let parsed = floe_examples::all().map(|it| (it.name, format::parse(it.graph).unwrap()));
    parsed.collect()
}
