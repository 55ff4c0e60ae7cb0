//! Grouping, exposed ports, local copies and the user's library.

use std::path::Path;

use floe_graph_core::compiler::library::{Library, NodeType};
use floe_graph_core::document::{Compound, Node};
use floe_graph_core::edit::{Edit, Fragment, History, Input, Side, UserLibrary, new_document};

use super::{THREE_STEPS, edit, edit_in, history_of, ids, open, saved, wires};

fn grouped(nodes: &[&str]) -> History {
    let mut history = open(THREE_STEPS);
    assert_eq!(edit(&mut history, Edit::Group(ids(nodes))).unwrap(), ["group"]);
    history
}

#[test]
fn steps_in_a_row_share_one_port_and_steps_apart_keep_their_places() {
    let together = grouped(&["force", "simulate"]);
    assert_eq!(wires(&together, "dust", "steps"), ["emit", "group.execute"]);
    let apart = grouped(&["emit", "simulate"]);
    assert_eq!(wires(&apart, "dust", "steps"), ["group.execute", "force", "group.execute_2"]);
}

#[test]
fn ungrouping_a_new_group_gives_the_same_nodes_back() {
    let mut history = grouped(&["emit", "scale", "force"]);
    assert_eq!(history.document().graph.nodes["group"].parameters["push"], "push");
    edit(&mut history, Edit::Ungroup("group".into())).unwrap();
    assert_eq!(history.document().graph.nodes, open(THREE_STEPS).document().graph.nodes);
    assert!(history.document().compounds.is_empty());
}

#[test]
fn a_group_round_a_node_that_is_left_out_is_refused_naming_it() {
    let refusal = edit(&mut open(THREE_STEPS), Edit::Group(ids(&["random", "force"]))).unwrap_err();
    assert!(refusal.message.ends_with("select Multiply too"), "{refusal}");
}

#[test]
fn a_node_added_after_grouping_does_not_share_a_grouped_nodes_random_numbers() {
    let mut history = grouped(&["random"]);
    let added = edit(&mut history, Edit::Add { node: Node::new("random"), at: [0, 0] });
    assert_eq!(added.unwrap(), ["random_2"]);
}

#[test]
fn reordering_ports_keeps_wires_on_theirs_and_removing_one_cuts_only_its_own() {
    let file = saved(&grouped(&["emit", "simulate"])).replace("\"group.execute\"", "\"group\"");
    let mut history = open(&file);
    edit_in(&mut history, &["group"], Edit::MovePort { side: Side::Output, from: 0, to: 1 })
        .unwrap();
    assert_eq!(wires(&history, "dust", "steps"), ["group.execute", "force", "group.execute_2"]);
    edit_in(&mut history, &["group"], Edit::RemovePort(Side::Output, "execute".into())).unwrap();
    assert_eq!(wires(&history, "dust", "steps"), ["force", "group.execute_2"]);
}

#[test]
fn an_exposed_input_takes_the_value_that_was_typed_and_gives_it_back_when_removed() {
    let mut history = grouped(&["random"]);
    let set = Edit::SetValue { node: "random".into(), port: "max".into(), value: Some(9.into()) };
    edit_in(&mut history, &["group"], set).unwrap();
    let before = saved(&history);
    edit_in(&mut history, &["group"], Edit::ExposeInput(Input::new("random", "max", 0))).unwrap();
    assert_eq!(history.document().compounds["group"].inputs[0].default, Some(9.into()));
    edit_in(&mut history, &["group"], Edit::RemovePort(Side::Input, "max".into())).unwrap();
    assert_eq!(saved(&history), before);
}

/// A library whose compound `breeze` holds a node named `v1`.
fn library_with_a_compound() -> &'static Library {
    let (mut library, mut compound) = (Library::default(), Compound::default());
    compound.graph.nodes.insert("v1".into(), Node::new("anything"));
    library.add("Forces", [NodeType::compound("breeze", compound)]);
    Box::leak(Box::new(library))
}

fn contents(history: &History, id: &str) -> Vec<String> {
    let document = history.document();
    let compound = history.library().compound_of(&document.graph.nodes[id], document).unwrap();
    compound.graph.nodes.keys().cloned().collect()
}

#[test]
fn editing_a_built_in_compound_changes_a_local_copy_and_no_other_use() {
    let mut history = History::new(new_document(), library_with_a_compound());
    for _ in 0..2 {
        edit(&mut history, Edit::Add { node: Node::new("breeze"), at: [0, 0] }).unwrap();
    }
    edit_in(&mut history, &["breeze"], Edit::Delete(ids(&["v1"]))).unwrap();
    assert_eq!(history.document().graph.nodes["breeze"].ty, "compound:breeze");
    assert_eq!(
        (contents(&history, "breeze"), contents(&history, "breeze_2")),
        (vec![], ids(&["v1"]))
    );
    assert!(history.undo() && history.document().compounds.is_empty());
}

#[test]
fn a_compound_that_changes_in_the_users_library_is_used_only_once_its_owner_updates() {
    let folder = tempfile::tempdir().unwrap();
    let shelf = UserLibrary::new(folder.path().join("library"));
    let export = |history: &History| {
        let file =
            UserLibrary::prepare(history.document(), history.library(), "group", Path::new("."));
        shelf.replace(&file.unwrap().file).unwrap();
        Fragment::from(shelf.compounds().remove(0).unwrap())
    };
    let (mut author, mut user) = (grouped(&["random", "scale"]), history_of(new_document()));
    edit(&mut user, Edit::Paste { fragment: export(&author), at: [0, 0] }).unwrap();
    edit_in(&mut author, &["group"], Edit::Delete(ids(&["random"]))).unwrap();
    let revised = export(&author);

    let mut user = open(&saved(&user));
    assert_eq!(contents(&user, "group"), ["inputs", "outputs", "random", "scale"]);
    edit(&mut user, Edit::ReplaceCompound { node: "group".into(), with: revised }).unwrap();
    assert_eq!(contents(&user, "group"), ["inputs", "outputs", "scale"]);
    assert_eq!(user.document().compounds.len(), 1);
}

#[test]
fn a_broken_file_in_the_users_library_is_named_and_hides_no_other() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.floe"), "{").unwrap();
    std::fs::write(folder.path().join("b.floe"), r#"{ "floe": 1, "title": "Good" }"#).unwrap();
    let found = UserLibrary::new(folder.path().into()).compounds();
    assert!(found[0].as_ref().unwrap_err().to_string().contains("a.floe"));
    assert_eq!(found[1].as_ref().unwrap().compound.title, "Good");
}
