//! Compounds on their way to the user's library.

use std::fs;

use eframe::egui::{Key, Modifiers};
use floe_graph_core::document::format;

use super::PUSHED;
use super::hands::Hands;
use crate::editor::harness::Rig;

fn group(rig: &mut Rig, ids: &[&str], name: &str) {
    rig.select(ids);
    rig.key(Modifiers::COMMAND, Key::G);
    rig.fill("Name of the node", name);
}

#[test]
fn a_compound_has_one_name_outside_inside_and_in_the_library() {
    let mut rig = Rig::with_graph(PUSHED);
    group(&mut rig, &["random", "scale"], "Gusty Wind");
    rig.click("Export to Library");
    let saved = format::load_compound(&rig.path("home/compounds/gusty_wind.floe")).unwrap();
    assert_eq!(saved.compound.title, "Gusty Wind");
    assert_eq!(saved.compound, rig.document().compounds["gusty_wind"]);

    rig.key(Modifiers::NONE, Key::I);
    rig.fill("Title of the compound", "Breeze");
    rig.key(Modifiers::NONE, Key::U);
    assert!(rig.shows("Breeze (group)") && rig.shows("Export to Library"));
}

#[test]
fn a_label_that_a_file_gave_a_compounds_node_is_the_name_that_it_is_exported_under() {
    let mut rig = Rig::with_graph(
        r#"{ "floe": 1, "compounds": { "group": { "title": "Group" } },
            "nodes": { "a": { "type": "compound:group", "label": "Wind" } } }"#,
    );
    rig.select(&["a"]);
    rig.click("Export to Library");
    assert!(rig.path("home/compounds/wind.floe").exists() && rig.shows("In your library"));
}

#[test]
fn replacing_asks_takes_its_turn_in_undo_and_keeps_a_copy() {
    // The second cannot be read, and is no less someone's work.
    for old in [r#"{ "floe": 1, "title": "Wind" } // mine"#, "{ <<<<<<< HEAD"] {
        let mut rig = Rig::with_graph(PUSHED);
        let path = rig.path("home/compounds/wind.floe");
        floe_graph_core::base::disk::write_atomically(&path, old.as_bytes()).unwrap();
        let is_old = || fs::read_to_string(&path).unwrap() == old;
        group(&mut rig, &["random", "scale"], "Wind");
        rig.click("Replace in Library…");
        rig.click("Cancel");
        assert!(is_old());
        rig.click("Replace in Library…");
        rig.click("Replace");
        assert!(!is_old() && rig.shows("In your library"));
        assert_eq!(fs::read_to_string(rig.path("home/compounds/replaced/wind.floe")).unwrap(), old);

        rig.key(Modifiers::NONE, Key::M);
        let mut after = |key| {
            rig.key(Modifiers::COMMAND, key);
            let named = rig.document().compounds.contains_key("wind");
            [named, !is_old(), rig.document().graph.nodes["group"].muted]
        };
        let steps = [Key::Z, Key::Z, Key::Z, Key::Y, Key::Y, Key::Y].map(&mut after);
        let done = steps.map(|step| step.iter().take_while(|&&done| done).count());
        assert_eq!(done, [2, 1, 0, 1, 2, 3], "{steps:?}");
    }
}

/// A force whose strength is a keyed parameter, two compounds deep.
const NESTED: &str = r#"{ "floe": 1,
  "parameters": { "push": { "type": "vector", "value": [60, 0, 0],
    "keys": [{ "frame": 1, "value": [60, 0, 0] }, { "frame": 9, "value": [0, 90, 0] }] } },
  "nodes": {
    "dust": { "type": "cloud", "wires": { "steps": ["emit", "wind", "simulate"] } },
    "emit": { "type": "emit_burst" }, "simulate": { "type": "simulate" },
    "wind": { "type": "compound:wind" } },
  "compounds": {
    "wind": { "title": "Gale", "outputs": [{ "id": "execute", "type": "execute" }], "nodes": {
      "gust": { "type": "compound:gust" }, "out": { "type": "outputs", "wires": { "execute": "gust" } } } },
    "gust": { "title": "Gust", "outputs": [{ "id": "execute", "type": "execute" }], "nodes": {
      "force": { "type": "add_force", "parameters": { "force": "push" } },
      "out": { "type": "outputs", "wires": { "execute": "force" } } } } } }"#;

#[test]
fn a_parameter_inside_a_compound_becomes_an_input_and_an_update_keeps_it_bound() {
    let mut rig = Rig::with_graph(NESTED);
    let hashes = rig.headless_hashes(9);
    rig.select(&["wind"]);
    rig.click("Export to Library");
    assert!(rig.shows("Its parameters are inputs there: push"));

    let path = rig.path("home/compounds/gale.floe");
    let mut file = format::load_compound(&path).unwrap();
    file.compound.description = "Revised.".into();
    format::save_compound(&file, &path).unwrap();
    rig.settle();
    rig.click("Update from Library");
    assert!(rig.shows("Revised."));
    assert_eq!(rig.headless_hashes(9), hashes);

    rig.save_as(rig.path("first.floe"));
    rig.key(Modifiers::COMMAND, Key::N);
    let steps = [rig.add("emit burst"), rig.add("gale"), rig.add("simulate particles")];
    rig.wire_steps(&steps.each_ref().map(String::as_str));
    rig.select(&["gale"]);
    rig.fill("Push x", "120");
    let [x, ..] = rig.shown().clouds()[0].floats::<3>("velocity").unwrap();
    assert!((x[0] - 2.0).abs() < 1e-4, "a force of 120 for 1/60 s gave {}", x[0]);
}
