//! The open graph, when another program changes its file.

use std::fs;

use eframe::egui::{Key, Modifiers};
use floe_graph_core::document::format;

use super::FOUNTAIN;
use super::harness::Rig;

/// As a text editor would save it.
fn change_on_disk(rig: &Rig, last_frame: u32) {
    fs::write(rig.path("graph.floe"), FOUNTAIN.replace("200", &last_frame.to_string())).unwrap();
}

fn edit(rig: &mut Rig, last_frame: u32) {
    rig.click("End of the timeline");
    rig.enter(&last_frame.to_string());
}

/// The last frame in the editor, and in the file.
fn both(rig: &Rig) -> [u32; 2] {
    let saved = format::load(&rig.path("graph.floe")).unwrap();
    [rig.document().settings.last_frame, saved.settings.last_frame]
}

fn save(rig: &mut Rig) {
    rig.press_with(Modifiers::COMMAND, Key::S);
}

#[test]
fn a_document_with_no_edits_follows_its_file_through_a_broken_save() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    change_on_disk(&rig, 150);
    rig.wait_until(|rig| both(rig) == [150, 150]);
    fs::write(rig.path("graph.floe"), "{ \"floe\": 1,\n \"nodes\": [ }").unwrap();
    rig.wait_until(|rig| rig.shows("graph.floe:2"));
    save(&mut rig);
    rig.click("Cancel");
    change_on_disk(&rig, 160);
    rig.wait_until(|rig| both(rig) == [160, 160]);
    rig.settle();
    assert!(!rig.shows("edited"));
    rig.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(both(&rig), [150, 160]);
}

#[test]
fn saving_over_a_change_asks_and_each_answer_does_what_it_says() {
    for (answer, wanted) in [
        ("Cancel", [77, 150]),
        ("Overwrite", [77, 77]),
        ("Revert", [150, 150]),
        ("Save As…", [77, 150]),
    ] {
        let mut rig = Rig::with_graph(FOUNTAIN);
        edit(&mut rig, 77);
        change_on_disk(&rig, 150);
        save(&mut rig);
        assert_eq!(both(&rig), [77, 150]);
        rig.click(answer);
        if answer == "Save As…" {
            let mine = rig.path("mine.floe");
            rig.enter(mine.to_str().unwrap());
            assert_eq!(format::load(&mine).unwrap().settings.last_frame, 77);
        }
        assert_eq!(both(&rig), wanted, "{answer}");
    }
}

#[test]
fn edits_are_kept_when_the_file_changes_and_saving_on_the_way_out_asks_too() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    edit(&mut rig, 77);
    change_on_disk(&rig, 150);
    rig.wait_until(|rig| rig.shows("changed on disk"));
    rig.press_with(Modifiers::COMMAND, Key::N);
    rig.click("Save");
    assert_eq!(both(&rig), [77, 150]);
    rig.click("Overwrite");
    assert_eq!(both(&rig), [240, 77]);
}

#[test]
fn its_own_saves_and_a_file_that_was_only_touched_are_no_change() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    edit(&mut rig, 77);
    change_on_disk(&rig, 200);
    save(&mut rig);
    edit(&mut rig, 78);
    save(&mut rig);
    assert_eq!(both(&rig), [78, 78]);
}

#[test]
fn revert_loads_the_file_and_can_be_undone() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    edit(&mut rig, 77);
    rig.menu("File", "Revert");
    assert!(both(&rig) == [200, 200] && !rig.shows("edited"));
    rig.press_with(Modifiers::COMMAND, Key::Z);
    assert!(both(&rig) == [77, 200] && rig.shows("edited"));
}

#[test]
fn a_reload_keeps_a_compound_that_the_file_no_longer_uses() {
    let graph = r#"{ "floe": 1, "compounds": { "spare": {} }, "nodes": { USE } }"#;
    let mut rig = Rig::with_graph(&graph.replace("USE", r#""a": { "type": "compound:spare" }"#));
    fs::write(rig.path("graph.floe"), graph.replace("USE", "")).unwrap();
    rig.wait_until(|rig| rig.document().graph.nodes.is_empty());
    assert!(rig.document().compounds.contains_key("spare"));
}

#[test]
fn a_document_whose_file_was_deleted_is_unsaved_work() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    fs::remove_file(rig.path("graph.floe")).unwrap();
    rig.wait_until(|rig| rig.shows("deleted on disk"));
    rig.press_with(Modifiers::COMMAND, Key::N);
    rig.click("Save");
    assert_eq!(both(&rig), [240, 200]);
}

#[test]
fn recovered_work_does_not_replace_a_file_that_changed_after_the_crash() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    edit(&mut rig, 77);
    rig.wait_until(|rig| {
        let mut copies = fs::read_dir(rig.path("home/recovery")).into_iter().flatten().flatten();
        copies.any(|copy| copy.path().extension().is_some_and(|it| it == "floe"))
    });
    let mut rig = rig.crash_and_restart();
    change_on_disk(&rig, 150);
    rig.click("Recover");
    save(&mut rig);
    assert!(both(&rig) == [77, 150] && rig.shows("Overwrite"));
}
