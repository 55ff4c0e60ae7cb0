//! Playing, scrubbing and editing give what a run with no window gives.

use eframe::egui::{Event, Key, Modifiers, pos2, vec2};

use super::FOUNTAIN;
use super::harness::Rig;

fn set_rate(rig: &mut Rig, rate: &str) {
    rig.click("rate");
    rig.enter(rate);
}

fn scrub_about(rig: &mut Rig, seed: u64, times: usize) {
    let hashes = rig.headless_hashes(rig.document().settings.last_frame);
    let (ruler, mut random) = (rig.rect("Timeline"), fastrand::Rng::with_seed(seed));
    let mut frames = Vec::new();
    for _ in 0..times {
        let [from, to] =
            [0; 2].map(|_| pos2(ruler.left() + random.f32() * ruler.width(), ruler.center().y));
        rig.drag(from, to);
        assert_eq!(rig.hash(), hashes[rig.frame() as usize], "frame {}", rig.frame());
        frames.push(rig.frame());
    }
    assert!(!frames.is_sorted() && !frames.iter().rev().is_sorted(), "{frames:?}");
}

#[test]
fn scrubbing_in_any_order_gives_the_hash_of_a_straight_run() {
    scrub_about(&mut Rig::with_graph(FOUNTAIN), 1, 20);
}

#[test]
fn scrubbing_gives_the_same_with_room_for_only_a_few_checkpoints() {
    let folder = tempfile::TempDir::new().unwrap();
    let file = folder.path().join("graph.floe");
    std::fs::write(&file, FOUNTAIN.replace("\"value\": 60", "\"value\": 3000")).unwrap();
    let preferences = folder.path().join("home/editor.json");
    floe_graph_core::base::disk::write_atomically(&preferences, br#"{"checkpoint_megabytes": 1}"#)
        .unwrap();
    scrub_about(&mut Rig::start(folder, Some(file)), 2, 12);
}

#[test]
fn the_transport_steps_both_ways_and_rewinds() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    let hashes = rig.headless_hashes(200);
    for (key, frame) in
        [(Key::ArrowRight, 2), (Key::End, 200), (Key::ArrowLeft, 199), (Key::Home, 1)]
    {
        rig.press(key);
        assert_eq!((rig.frame(), rig.hash()), (frame, hashes[frame as usize]));
    }
    rig.go_to(195);
    rig.press(Key::Space);
    rig.wait_until(|rig| rig.frame() < 100);
    rig.press(Key::Space);
    assert_eq!(rig.hash(), hashes[rig.frame() as usize], "playing starts again at the end");
}

#[test]
fn an_edit_while_paused_simulates_the_frame_again() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    rig.go_to(60);
    let before = rig.hash();
    set_rate(&mut rig, "120");
    assert!(rig.shows("120 particles"));
    assert_eq!((rig.frame(), rig.hash()), (60, rig.headless_hashes(60)[60]));
    rig.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(rig.hash(), before);
}

#[test]
fn an_edit_shows_at_once_on_the_frame_before_until_it_has_been_simulated_again() {
    // With a high rate, the first frames never end.
    let mut rig = Rig::with_graph(
        r#"{ "floe": 2, "parameters": { "rate": { "type": "scalar", "value": 60 } }, "clouds": ["dust"],
        "nodes": {
            "dust": { "type": "cloud", "wires": { "steps": ["emit", "aim", "move", "stall"] } },
            "emit": { "type": "emit_burst", "values": { "count": 100000 } },
            "along": { "type": "expression", "values": { "formula": "[speed, 0, 0]" }, "parameters": { "speed": "rate" } },
            "aim": { "type": "set_velocity", "wires": { "velocity": "along" } },
            "move": { "type": "simulate" },
            "time": { "type": "time" },
            "rounds": { "type": "expression", "values": { "formula": "time < 0.5 && speed > 100 ? 1000000 : 1" },
                        "parameters": { "speed": "rate" }, "wires": { "time": "time" } },
            "stall": { "type": "repeat", "wires": { "count": "rounds", "steps": "work" } },
            "next": { "type": "expression", "values": { "formula": "pow(age + 1, sin(position.x + heat))" } },
            "work": { "type": "set", "values": { "name": "heat" }, "wires": { "value": "next" } }
        } }"#,
    );
    rig.go_to(120);
    let (hash, x) = (rig.hash(), rig.positions()[0][0]);
    rig.click("rate");
    rig.press_with(Modifiers::COMMAND, Key::A);
    rig.event(Event::Text("600".into()));
    rig.key_press(Key::Enter);
    rig.wait_until(|rig| rig.hash() != hash);
    assert_eq!(rig.frame(), 120);
    assert!((rig.positions()[0][0] - x - (600.0 - 60.0) / 60.0).abs() < 1e-3);
    assert!(rig.state().is_busy() && !rig.shows("Simulate Again"));

    rig.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(rig.hash(), hash);
}

#[test]
fn an_edit_while_playing_takes_effect_on_the_particles_that_there_are() {
    let endless = FOUNTAIN.replace("1.5", "1000").replace("200", "100000");
    let mut rig = Rig::with_graph(&endless);
    rig.go_to(60);
    rig.click("Play");
    set_rate(&mut rig, "0");
    let edited_at = rig.frame();
    rig.wait_until(|rig| rig.frame() > edited_at + 10);
    rig.click("Pause");
    let mut counts = 60..=edited_at;
    assert!(counts.any(|count| rig.shows(&format!("{count} particles"))), "births stop; none die");

    rig.click("Simulate Again");
    assert_eq!(rig.hash(), *rig.headless_hashes(rig.frame()).last().unwrap());
    assert!(!rig.shows("Simulate Again"));
}

#[test]
fn a_long_simulation_shows_progress_and_can_be_cancelled() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    rig.click("Current frame");
    rig.press_with(Modifiers::COMMAND, Key::A);
    rig.type_text("90000000");
    rig.key_press(Key::Enter);
    rig.wait_until(|rig| rig.shows("of 90000000"));
    rig.click("Cancel");
    assert!((1..90_000_000).contains(&rig.frame()) && !rig.shows("Simulating"));
    rig.go_to(30);
    assert_eq!(rig.hash(), rig.headless_hashes(30)[30]);
}

#[test]
fn a_step_that_fails_is_a_problem_and_the_frames_before_it_still_play() {
    let rate = r#""emit_rate", "parameters": { "rate": "rate" }"#;
    let burst = r#""emit_burst", "values": { "count": 2000000000, "delay": 0.5 }"#;
    let mut rig = Rig::with_graph(&FOUNTAIN.replace(rate, burst));
    rig.press(Key::End);
    assert!(rig.shows("Problems (1)") && (30..=31).contains(&rig.frame()));
    rig.go_to(20);
    assert!(!rig.shows("Problems ("));
}

#[test]
fn clicks_and_keys_are_recorded_and_play_back_with_no_window() {
    let listener = r#"
        "click": { "type": "emit_event", "values": { "name": "click", "count": 1000 } },
        "key": { "type": "emit_event", "values": { "name": "key:Space", "count": 10000 } },
        "move":"#;
    let graph = FOUNTAIN
        .replace(r#""move":"#, listener)
        .replace(r#"["emit", "#, r#"["emit", "click", "key", "#);
    let mut rig = Rig::with_graph(&graph);
    rig.go_to(28);
    rig.click("Interact");
    let middle = rig.rect("Scene").center();
    rig.click_at(middle);
    rig.press(Key::Space);
    assert!(rig.frame() == 30 && rig.shows("11,030 particles"));

    rig.click("Play");
    rig.click_at(middle + vec2(40.0, 0.0));
    rig.click("Pause");
    let names: Vec<&str> = rig.document().events.iter().map(|event| &*event.name).collect();
    assert_eq!(names, ["click", "key:Space", "click"]);
    assert_eq!(rig.hash(), *rig.headless_hashes(rig.frame()).last().unwrap());
    assert!(!rig.shows("Simulate Again"));
}
