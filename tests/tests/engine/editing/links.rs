//! Named links and reroute points.

use floe_graph_core::document::{Course, format};
use floe_graph_core::edit::{Edit, Fragment, History, Input};

use super::{THREE_STEPS, edit, ids, open, saved};

/// With a point on the wire into `scale`, and a name for the wire out of it.
fn marked() -> History {
    let mut history = open(THREE_STEPS);
    let (wire, via) = (Input::new("scale", "a", 0), vec![[150, 90]]);
    edit(&mut history, Edit::Reroute { wire, via }).unwrap();
    let (wire, name) = (Input::new("force", "force", 0), " push ".into());
    edit(&mut history, Edit::NameWire { wire, name }).unwrap();
    history
}

fn course(history: &History, node: &str, port: &str) -> Course {
    let found = history.scope(&[]).unwrap().course(&Input::new(node, port, 0));
    found.cloned().unwrap_or_default()
}

#[test]
fn they_are_saved_and_change_no_program() {
    let mut history = marked();
    assert_eq!(format::parse(saved(&history).as_bytes()).unwrap(), **history.document());
    assert_eq!(course(&history, "force", "force").name, "push");
    let program = history.program_revision();
    assert!(history.undo() && history.undo());
    assert_eq!(history.program_revision(), program);
    assert_eq!(saved(&history), saved(&open(THREE_STEPS)));
}

#[test]
fn points_move_with_both_ends_of_their_wire_and_not_with_one() {
    let mut history = marked();
    let both = vec![("random".into(), [10, 170]), ("scale".into(), [210, 170])];
    edit(&mut history, Edit::Move(both)).unwrap();
    edit(&mut history, Edit::Move(vec![("scale".into(), [300, 300])])).unwrap();
    assert_eq!(course(&history, "scale", "a").via, [[160, 110]]);
}

#[test]
fn they_survive_copying_and_grouping_and_go_with_their_wire() {
    let (mut history, all) = (marked(), ids(&["random", "scale", "force"]));
    let fragment = Fragment::copy(history.scope(&[]).unwrap(), &all);
    edit(&mut history, Edit::Paste { fragment, at: [0, 650] }).unwrap();
    assert_eq!(course(&history, "scale_2", "a").via, [[150, 590]]);
    edit(&mut history, Edit::Duplicate(ids(&["force"]))).unwrap();
    assert_eq!(course(&history, "force_3", "force").name, "push");
    edit(&mut history, Edit::Delete(ids(&["random_2", "force_2", "force_3"]))).unwrap();
    assert_eq!(history.document().graph.layout.wires.len(), 2);

    let group = edit(&mut history, Edit::Group(all)).unwrap().remove(0);
    assert_eq!(history.document().graph.layout.wires, []);
    edit(&mut history, Edit::Ungroup(group)).unwrap();
    assert_eq!(course(&history, "force", "force").name, "push");
    assert_eq!(course(&history, "scale", "a").via.len(), 1);
}

#[test]
fn a_step_cannot_be_a_link() {
    let named = Edit::NameWire { wire: Input::new("dust", "steps", 0), name: "first".into() };
    let refusal = edit(&mut marked(), named).unwrap_err();
    assert!(refusal.message.contains("a step keeps its wire"));
}
