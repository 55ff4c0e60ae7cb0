//! Copy, paste and duplicate.

use floe_graph_core::edit::{Edit, Fragment, History, Scope, new_document};

use super::{THREE_STEPS, edit, edit_in, history_of, ids, open, wires};

fn copy(history: &History, nodes: &[&str]) -> Edit {
    let scope = Scope::at(history.document(), history.library(), &[]).unwrap();
    let text = Fragment::copy(scope, &ids(nodes)).to_text();
    Edit::Paste { fragment: Fragment::from_text(&text).unwrap(), at: [1000, 1000] }
}

#[test]
fn nodes_pasted_into_another_file_bring_their_wires_comment_and_parameter() {
    let mut other = history_of(new_document());
    edit(&mut other, copy(&open(THREE_STEPS), &["random", "scale", "force"])).unwrap();
    let document = other.document();
    assert_eq!(wires(&other, "force", "force"), ["scale"]);
    assert_eq!(document.parameters["push"].value, 2.into());
    assert_eq!(document.graph.layout.frames[0].title, "Push");
    assert_eq!(document.graph.layout.positions["scale"], [1200, 1000]);
}

#[test]
fn a_duplicate_keeps_its_inputs_and_has_random_numbers_of_its_own() {
    let mut history =
        open(&THREE_STEPS.replace(r#""type": "random""#, r#""type": "random", "stream": 7"#));
    assert_eq!(edit(&mut history, Edit::Duplicate(ids(&["force"]))).unwrap(), ["force_2"]);
    assert_eq!(wires(&history, "force_2", "force"), ["scale"]);
    let copy = edit(&mut history, Edit::Duplicate(ids(&["random"]))).unwrap().remove(0);
    assert_ne!(history.document().graph.nodes[&copy].stream_or_default(&copy), 7);
}

#[test]
fn a_pasted_compound_is_shared_if_it_is_the_same_and_kept_apart_if_only_its_name_is() {
    let mut history = open(THREE_STEPS);
    edit(&mut history, Edit::Group(ids(&["random", "scale"]))).unwrap();
    let paste = copy(&history, &["group"]);
    edit(&mut history, paste.clone()).unwrap();
    assert_eq!(history.document().compounds.len(), 1);
    edit_in(&mut history, &["group"], Edit::Mute(ids(&["scale"]), true)).unwrap();
    edit(&mut history, paste).unwrap();
    let compounds = history.document().compounds.values();
    assert_eq!(
        compounds.map(|it| it.graph.nodes["scale"].muted).collect::<Vec<_>>(),
        [true, false]
    );
}

#[test]
fn a_compound_cannot_be_pasted_into_itself() {
    let mut history = open(THREE_STEPS);
    edit(&mut history, Edit::Group(ids(&["random", "scale"]))).unwrap();
    let paste = copy(&history, &["group"]);
    let refusal = edit_in(&mut history, &["group"], paste).unwrap_err();
    assert_eq!(refusal.message, "the compound `group` cannot contain itself");
}
