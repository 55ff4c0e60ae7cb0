//! From an empty document to a film, by typing what one wants and following the advice.

use std::process::Command;

use eframe::egui::{Key, Modifiers};
use floe_graph_core::compiler::library::title_case;

use super::files::drop_file;
use super::harness::Rig;
use crate::graph_editor::hands::Hands;

pub fn has_advice(rig: &Rig) -> bool {
    rig.shows("Problems (")
}

/// Exports frames 1 to 30, small.
fn export(rig: &mut Rig, format: &str, name: &str) {
    rig.press_with(Modifiers::COMMAND, Key::E);
    rig.click("Format");
    rig.click(format);
    let path = rig.path(name);
    for (field, text) in
        [("To frame", "30"), ("Width", "160"), ("Height", "90"), ("Path", path.to_str().unwrap())]
    {
        rig.fill(field, text);
    }
    rig.click("Export");
    rig.wait_until(|rig| rig.shows("Wrote"));
}

/// The film has its frames, and they are not all alike.
pub fn check_gif(mut rig: Rig) {
    export(&mut rig, "Animated GIF", "film.gif");
    let frames = gif::Decoder::new(std::fs::File::open(rig.path("film.gif")).unwrap()).unwrap();
    let frames = Vec::from_iter(frames.into_iter().map(|frame| frame.unwrap().buffer));
    assert!(frames.len() >= 15 && frames[1] != frames[frames.len() - 1]);
}

pub fn check_video(mut rig: Rig) {
    export(&mut rig, "MP4 video", "film.mp4");
    let count = "-v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0";
    let probe = Command::new("ffprobe").args(count.split(' ')).arg(rig.path("film.mp4")).output();
    assert_eq!(probe.unwrap().stdout.trim_ascii(), b"30");
}

fn sparks() -> Rig {
    let mut rig = Rig::new();
    for words in ["emitter", "floor", "make them fall"] {
        rig.add(words);
    }
    assert!(rig.shows("nothing moves the particles"));
    rig.click("Add Simulate Particles");
    rig.add("colour by age");
    rig
}

fn flag() -> Rig {
    let mut rig = Rig::new();
    rig.add("flag");
    rig.fill("Wind x", "9");
    rig.add("gravity");
    rig.add("cube");
    for (field, text) in [
        ("Size x", "0.04"),
        ("Size y", "2.5"),
        ("Size z", "0.04"),
        ("Position x", "-0.77"),
        ("Position y", "1.25"),
    ] {
        rig.fill(field, text);
    }
    rig.add("show mesh");
    rig
}

fn crowd() -> Rig {
    let mut rig = Rig::new();
    rig.add("crowd");
    rig.click("Add Floor Plan");
    assert!(rig.shows("Choose a file") && !rig.shows("Nothing sets"));
    let plan = floe_examples::files().find(|file| file.path == "assets/plan.png").unwrap();
    drop_file(&mut rig, "drawn.png", plan.bytes);
    rig.select(&["leave_by_exits"]);
    rig.fill("Count", "30");
    rig
}

#[test]
fn sparks_bounce_with_six_nodes_and_no_wire_drawn() {
    let mut rig = sparks();
    assert!(rig.document().graph.nodes.len() == 6 && !has_advice(&rig));
    rig.go_to(120);
    let [_, rising, _] = rig.shown().clouds()[0].floats("velocity").unwrap();
    let heights = Vec::from_iter(rig.positions().iter().map(|at| at[1]));
    // They are born at a height of 1, so whatever rises far below that has bounced.
    let bounced = heights.iter().zip(rising).filter(|&(&y, &rising)| y < 0.5 && rising > 1.0);
    assert!(bounced.count() > 50 && heights.iter().all(|&y| y >= 0.0));
    rig.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(
        rig.sources("particles.steps"),
        ["emit_shape", "gravity", "ground_plane", "simulate"]
    );
}

#[test]
fn a_flag_flies_from_its_pole() {
    let mut rig = flag();
    assert!(!has_advice(&rig) && rig.sources("draw_mesh.mesh") == ["box_mesh"]);
    let mut tips = Vec::new();
    for frame in [120, 150] {
        rig.go_to(frame);
        let positions = rig.positions();
        assert_eq!(positions.iter().filter(|at| (at[0] + 0.75).abs() < 1e-4).count(), 25);
        tips.extend(positions.into_iter().max_by(|a, b| a[0].total_cmp(&b[0])));
    }
    assert!(tips.iter().all(|tip| tip[0] > 0.5) && tips[0] != tips[1], "{tips:?}");
    check_gif(rig);
}

#[test]
fn a_crowd_leaves_a_drawn_floor_plan() {
    let mut rig = crowd();
    assert!(!has_advice(&rig) && rig.positions().len() == 30);
    rig.click_at(rig.corner());
    rig.fill("Frame rate", "15");
    rig.fill("End of the timeline", "600");
    rig.go_to(600);
    assert_eq!(rig.positions().len(), 0);
    check_gif(rig);
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_flag_and_the_crowd_become_videos() {
    [flag(), crowd()].into_iter().for_each(check_video);
}

#[test]
fn a_new_document_offers_small_effects_that_move_at_once() {
    let mut rig = Rig::new();
    assert_eq!(floe_examples::starts().count(), 6);
    for start in floe_examples::starts() {
        rig.click(&format!("Start from {}", title_case(&start.name["starts/".len()..])));
        let first = rig.hash();
        rig.wait_until(|rig| rig.frame() > 3 && rig.hash() != first);
        assert!(!has_advice(&rig) && !rig.shown().clouds()[0].is_empty(), "{}", start.name);
        assert!(rig.document().graph.nodes.len() <= 14 && !rig.shows("Start from"));
        rig.press_with(Modifiers::COMMAND, Key::N);
    }
    rig.add("emitter");
    assert!(!rig.shows("Start from"));
}

#[test]
fn following_the_manuals_tour_gives_the_graph_that_it_shows() {
    let page = include_str!("../../../../docs/first-effect.md").replace('\r', "");
    let block = |fence: &str| page.split_once(fence).unwrap().1.split_once("\n```").unwrap().0;
    let mut rig = Rig::new();
    rig.add("emitter");
    rig.click("Add Simulate Particles");
    for words in ["make them fall", "floor", "colour by age", "render"] {
        assert!(page.contains(&format!("Add `{words}`")));
        rig.add(words);
    }
    for (list, option) in [("Shape", "streak"), ("Blend", "additive")] {
        rig.click(list);
        rig.click(option);
    }
    rig.drag(rig.inlet("draw_particles.size"), rig.corner());
    rig.enter("formula");
    rig.click("Formula");
    rig.press_with(Modifiers::COMMAND, Key::A);
    for line in block("```text\n").lines() {
        rig.type_text(line);
        rig.press(Key::Enter);
    }
    rig.key(Modifiers::NONE, Key::L);
    rig.select(&["emit_shape"]);
    rig.click("Options of Rate");
    rig.click("Expose as Parameter");
    rig.click_at(rig.corner());
    rig.fill("Frame rate", "50");
    rig.fill("Loop period", "100");
    let shown =
        floe_graph_core::document::format::parse(block("fountain.floe\n").as_bytes()).unwrap();
    assert_eq!(
        (&rig.document().graph.nodes, rig.document().settings),
        (&shown.graph.nodes, shown.settings)
    );
    assert!(!has_advice(&rig));
}
