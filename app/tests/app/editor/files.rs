//! Opening and saving, and never losing work.

use std::fs;
use std::path::Path;

use eframe::egui::{self, Key, Modifiers, vec2};
use floe_graph_core::base::disk;
use floe_graph_core::compiler::library::title_case;
use floe_graph_core::document::format;
use tempfile::TempDir;

use super::FOUNTAIN;
use super::harness::Rig;

fn set_last_frame(rig: &mut Rig, frame: u32) {
    rig.click("End of the timeline");
    rig.enter(&frame.to_string());
    assert_eq!(rig.document().settings.last_frame, frame);
}

fn last_frame_in(file: &Path) -> u32 {
    format::load(file).unwrap().settings.last_frame
}

/// The last frames of the recovery copies.
fn copies(rig: &Rig) -> Vec<u32> {
    let files = fs::read_dir(rig.path("home/recovery")).into_iter().flatten().flatten();
    let graphs =
        files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|e| e == "floe"));
    graphs.filter_map(|path| Some(format::load(&path).ok()?.settings.last_frame)).collect()
}

#[derive(Debug)]
struct Dropped(std::path::PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

pub fn drop_file(rig: &mut Rig, name: &str, contents: impl AsRef<[u8]>) {
    let path = rig.path(name);
    fs::write(&path, contents).unwrap();
    rig.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path)));
    rig.settle();
}

#[test]
fn every_example_opens_from_the_gallery_and_plays_with_no_problem() {
    let mut rig = Rig::gallery();
    for example in floe_examples::gallery() {
        rig.scroll_to(&title_case(example.name));
        rig.click(&title_case(example.name));
        assert_eq!(*rig.document(), format::parse(example.graph).unwrap());
        rig.wait_until(|rig| rig.shows("Problems (") || rig.frame() > 1);
        assert!(!rig.shows("Problems ("), "{} has problems", example.name);
        rig.menu("File", "Examples");
    }
    assert!(rig.shows("Back to"));
}

#[test]
fn unsaved_work_is_discarded_only_when_the_user_says_so() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    let file = rig.path("graph.floe");
    set_last_frame(&mut rig, 77);
    rig.press_with(Modifiers::COMMAND, Key::N);
    rig.click("Cancel");
    assert_eq!((rig.document().settings.last_frame, last_frame_in(&file)), (77, 200));

    rig.press_with(Modifiers::COMMAND, Key::N);
    rig.click("Save");
    assert_eq!((rig.document().graph.nodes.len(), last_frame_in(&file)), (1, 77));

    set_last_frame(&mut rig, 5);
    rig.menu("File", "Open Recent");
    rig.click("graph");
    rig.click("Don't Save");
    assert_eq!(rig.document().settings.last_frame, 77);
}

#[test]
fn closing_the_window_asks_about_unsaved_work() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    set_last_frame(&mut rig, 77);
    let window = rig.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default();
    window.events.push(egui::ViewportEvent::Close);
    rig.step();
    let commands = &rig.output().viewport_output[&egui::ViewportId::ROOT].commands;
    assert!(commands.contains(&egui::ViewportCommand::CancelClose));
    rig.settle();
    assert!(rig.shows("Save the changes to graph?"));
}

#[test]
fn undoing_back_to_what_was_saved_leaves_nothing_to_ask_about() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    let field = rig.rect("End of the timeline").center();
    rig.drag(field, field - vec2(120.0, 0.0));
    assert!(rig.document().settings.last_frame < 200 && rig.shows("edited"));
    rig.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(rig.document().settings.last_frame, 200, "a drag is one step");
    rig.press_with(Modifiers::COMMAND, Key::N);
    assert_eq!(rig.document().graph.nodes.len(), 1);
}

#[test]
fn a_failed_save_says_so_and_does_not_go_on_to_discard_the_work() {
    let mut rig = Rig::new();
    fs::write(rig.path("taken"), "a file, not a folder").unwrap();
    set_last_frame(&mut rig, 77);
    rig.press_with(Modifiers::COMMAND, Key::N);
    rig.click("Save");
    let impossible = rig.path("taken/effect.floe");
    rig.enter(impossible.to_str().unwrap());
    assert!(rig.shows("The graph was not saved"));
    rig.click("OK");
    assert!(rig.document().settings.last_frame == 77 && rig.shows("edited"));
    assert_eq!(fs::read_to_string(rig.path("taken")).unwrap(), "a file, not a folder");
}

#[test]
fn saving_over_another_file_takes_a_second_step() {
    let mut rig = Rig::new();
    let other = rig.path("other.floe");
    fs::write(&other, FOUNTAIN).unwrap();
    rig.save_as(other.with_extension(""));
    assert_eq!(last_frame_in(&other), 200);
    rig.click("Replace");
    assert_eq!(format::load(&other).unwrap(), *rig.document());
}

#[test]
fn a_damaged_file_is_refused_with_its_line_and_the_open_graph_stays() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    let damaged = rig.path("damaged.floe");
    fs::write(&damaged, "{ \"floe\": 1,\n \"nodes\": [ }").unwrap();
    rig.press_with(Modifiers::COMMAND, Key::O);
    rig.enter(damaged.to_str().unwrap());
    assert!(rig.shows("damaged.floe:2"));
    assert_eq!(rig.document().clouds, ["drops"]);
}

#[test]
fn work_is_recovered_after_a_crash_and_saves_to_its_own_file() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    set_last_frame(&mut rig, 77);
    set_last_frame(&mut rig, 78);
    rig.wait_until(|rig| copies(rig) == [78]);

    let other = Rig::start_beside(&rig);
    assert!(!other.shows("Recover"), "the first editor is still running");

    let mut rig = rig.crash_and_restart();
    rig.click("Recover");
    assert_eq!((rig.document().settings.last_frame, copies(&rig)), (78, vec![78]));
    assert_eq!(last_frame_in(&rig.path("graph.floe")), 200);
    rig.press_with(Modifiers::COMMAND, Key::S);
    assert_eq!(last_frame_in(&rig.path("graph.floe")), 78);
    rig.wait_until(|rig| copies(rig).is_empty());
}

#[test]
fn panels_and_recent_files_are_remembered() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    let before = rig.rect("Scene");
    rig.drag(rig.rect("Viewport").center(), rig.rect("Properties").center() + vec2(60.0, 0.0));
    let moved = rig.rect("Scene");
    assert!(moved.left() > before.right());

    let mut rig = rig.crash_and_restart();
    rig.click("graph");
    assert_eq!(rig.rect("Scene"), moved);
    rig.menu("Window", "Reset Panels");
    assert_eq!(rig.rect("Scene"), before);
}

#[test]
fn damaged_preferences_give_the_usual_window() {
    let folder = TempDir::new().unwrap();
    disk::write_atomically(&folder.path().join("home/editor.json"), b"{\"dock\": 7").unwrap();
    let mut rig = Rig::start(folder, None);
    rig.click("New Effect");
    assert!(rig.shows("Spreadsheet"));
}

const FROM_FILE: &str = r#"{
    "floe": 1,
    "parameters": { "points": { "type": "path", "value": "missing.csv" } },
    "clouds": ["dots"],
    "nodes": {
        "dots": { "type": "cloud", "wires": { "steps": ["emit"] } },
        "emit": { "type": "emit_file", "parameters": { "path": "points" } }
    }
}"#;

fn points(count: usize) -> String {
    format!("position.x,position.y,position.z\n{}", "1,2,3\n".repeat(count))
}

#[test]
fn a_dropped_file_is_used_and_reloaded_when_it_changes() {
    let mut rig = Rig::with_graph(FROM_FILE);
    assert!(rig.shows("Problems (1)"));
    drop_file(&mut rig, "three.csv", points(3));
    assert!(rig.shows("3 particles") && !rig.shows("Problems ("));
    fs::write(rig.path("three.csv"), points(5)).unwrap();
    rig.wait_until(|rig| rig.shows("5 particles"));
}

#[test]
fn assets_are_still_found_after_saving_elsewhere_and_after_undoing_that() {
    let mut rig = Rig::with_graph(FROM_FILE);
    drop_file(&mut rig, "three.csv", points(3));
    rig.menu("File", "Copy Files on Saving");
    rig.press(Key::Escape);
    rig.save_as(rig.path("deeper/copy.floe"));
    assert!(rig.shows("It reads 1 file from outside its folder"));
    assert_eq!(rig.document().parameters["points"].value, "../three.csv".into());
    assert!(rig.shows("3 particles"));
    rig.press_with(Modifiers::COMMAND, Key::Z);
    assert!(rig.shows("3 particles"));
    rig.press_with(Modifiers::COMMAND, Key::S);
    assert!(Rig::open(rig.path("deeper/copy.floe")).shows("3 particles"));
}

#[test]
fn a_dropped_graph_opens_and_other_files_become_nodes_or_are_refused() {
    let mut rig = Rig::gallery();
    drop_file(&mut rig, "fountain.floe", FOUNTAIN);
    assert_eq!(rig.document().clouds, ["drops"]);
    for name in ["a.OBJ", "b.png", "c.svg", "d.csv"] {
        drop_file(&mut rig, name, "");
        let added = &rig.document().graph.nodes[&rig.state().graph().selection()[0].0[0]];
        assert!(added.values.values().eq([&name.into()]), "{added:?}");
    }
    drop_file(&mut rig, "notes.txt", "");
    assert!(rig.shows("Floe cannot use notes.txt"));
}

#[test]
fn help_lists_the_shortcuts() {
    let mut rig = Rig::new();
    rig.press(Key::F1);
    assert!(["Ctrl+Shift+S", "Frame everything", "Duplicate"].iter().all(|text| rig.shows(text)));
    rig.press(Key::Escape);
    assert!(!rig.shows("Ctrl+Shift+S"));
}

#[test]
fn a_nodes_file_is_chosen_where_the_system_has_no_dialog() {
    let mut rig = Rig::with_graph(
        r#"{ "floe": 1, "clouds": ["dots"], "nodes": {
            "dots": { "type": "cloud", "wires": { "steps": "emit" } },
            "emit": { "type": "emit_file" }
        } }"#,
    );
    std::fs::write(rig.path("three.csv"), points(3)).unwrap();
    rig.select_node("Emit from File (emit)");
    rig.click("Choose Path");
    rig.click("three.csv");
    rig.click("Choose");
    assert_eq!(rig.document().graph.nodes["emit"].values["path"], "three.csv".into());
    assert_eq!(rig.positions().len(), 3);
}

#[test]
fn enter_closes_a_failure_but_not_the_enter_that_caused_it() {
    let mut rig = Rig::new();
    rig.press_with(Modifiers::COMMAND, Key::L);
    rig.enter(rig.path("missing.floe").to_str().unwrap());
    assert!(rig.shows("could not be opened"));
    rig.press(Key::Enter);
    assert!(!rig.shows("could not be opened"));
}
