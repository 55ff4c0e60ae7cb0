//! How long the user waits for the window while it is busy.
//!
//! `cargo bench -p floe --bench responsiveness`

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use divan::Bencher;
use eframe::egui::accesskit::Role;
use eframe::egui::{Event, Key, Modifiers, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use floe::editor::{Editor, Options};
use tempfile::TempDir;

fn main() {
    floe::editor::keep_freed_memory();
    divan::main();
}

/// A million particles in curl noise, with so many substeps to a frame.
fn start(folder: &TempDir, substeps: u32) -> Harness<'static, Editor> {
    let graph = serde_json::json!({
        "floe": 1,
        "settings": { "substeps": substeps },
        "clouds": ["dust"],
        "nodes": {
            "dust": { "type": "cloud", "wires": { "steps": ["emit", "stir", "move"] } },
            "emit": { "type": "emit_burst", "values": { "count": 1_000_000 },
                      "wires": { "position": "ball" } },
            "ball": { "type": "sphere_zone" },
            "stir": { "type": "add_force", "wires": { "force": "curl" } },
            "curl": { "type": "curl_noise" },
            "move": { "type": "simulate" }
        }
    });
    let file = folder.path().join("dust.floe");
    std::fs::write(&file, graph.to_string()).unwrap();
    open(folder, file)
}

fn open(folder: &TempDir, file: PathBuf) -> Harness<'static, Editor> {
    let preferences = folder.path().join("editor.json");
    std::fs::write(preferences, r#"{ "play_on_opening": false }"#).unwrap();
    let options = Options { file: Some(file), home: folder.path().into(), system_dialogs: false };
    let mut harness = Harness::builder()
        .with_size(vec2(1920.0, 1080.0))
        // With the default, egui takes any wait of under a quarter second for none.
        .with_step_dt(1.0 / 60.0)
        .build_eframe(|creation| Editor::new(creation, options));
    wait(&mut harness);
    harness
}

fn wait(harness: &mut Harness<Editor>) {
    harness.step();
    while harness.state().is_busy() {
        std::thread::sleep(Duration::from_millis(20));
        harness.step();
    }
}

/// One frame of the window, up to the triangles that the graphics card is given.
fn frame(harness: &mut Harness<Editor>) {
    harness.step();
    divan::black_box(harness.ctx.tessellate(harness.output().shapes.clone(), 1.0));
}

/// Every sample falls within one and the same step, which has all the cores.
#[divan::bench(sample_count = 120, sample_size = 1)]
fn window_frame_during_a_step_of_seconds(bencher: Bencher) {
    let folder = TempDir::new().unwrap();
    let mut harness = start(&folder, 500);
    harness.key_press(Key::ArrowRight);
    let wait_for_the_display = || std::thread::sleep(Duration::from_millis(10));
    bencher.with_inputs(wait_for_the_display).bench_local_values(|()| frame(&mut harness));
    assert_eq!(harness.state().shown().unwrap().frame(), 1, "the step was too quick");
}

/// Types a number into a field.
fn enter(harness: &mut Harness<Editor>, label: &str, number: u32) {
    harness.get_by_role_and_label(Role::SpinButton, label).focus();
    harness.run_steps(2);
    harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
    harness.event(Event::Text(number.to_string()));
    harness.key_press(Key::Enter);
    wait(harness);
}

/// Paused in the middle of its range: from the key that undoes or redoes a change of seed, to the
/// window's frame that has the new scene. The graph fills the window, so that the CPU need not
/// stand in for a graphics card.
#[divan::bench(args = floe_examples::gallery().map(|it| it.name), sample_count = 9, sample_size = 1)]
fn edit_to_picture(bencher: Bencher, name: &str) {
    let folder = TempDir::new().unwrap();
    floe_examples::write_to(folder.path()).unwrap();
    let mut harness = open(&folder, folder.path().join(format!("{name}.floe")));
    let settings = harness.state().document().settings;
    enter(&mut harness, "Seed", settings.seed + 1);
    harness.hover_at(harness.get_by_label("Graph canvas").rect().center());
    harness.key_press_modifiers(Modifiers::COMMAND, Key::Space);
    enter(&mut harness, "Current frame", settings.last_frame / 2);
    assert!(harness.query_by_label("Scene").is_none());
    assert_eq!(harness.state().shown().unwrap().frame(), settings.last_frame / 2);

    let (wake, woken) = mpsc::channel();
    harness.ctx.set_request_repaint_callback(move |asked| {
        _ = asked.delay.is_zero() && wake.send(()).is_ok();
    });
    let (harness, mut shift) = (std::cell::RefCell::new(harness), true);
    let rest = || {
        wait(&mut harness.borrow_mut());
        woken.try_iter().count()
    };
    bencher.with_inputs(rest).bench_local_values(|_| {
        let harness = &mut *harness.borrow_mut();
        let old = harness.state().shown().unwrap().program().clone();
        shift = !shift;
        let (key, modifiers) = (Key::Z, Modifiers { shift, ..Modifiers::COMMAND });
        let press =
            |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        harness.input_mut().events.extend([press(true), press(false)]);
        frame(harness);
        while Arc::ptr_eq(harness.state().shown().unwrap().program(), &old) {
            woken.recv_timeout(Duration::from_secs(5)).unwrap();
            woken.try_iter().for_each(drop);
            frame(harness);
        }
    });
}

#[divan::bench(sample_count = 120, sample_size = 1)]
fn window_frame_scrolling_a_million_sorted_rows(bencher: Bencher) {
    let folder = TempDir::new().unwrap();
    let mut harness = start(&folder, 1);
    harness.get_by_label("Sort by position.x").click();
    wait(&mut harness);
    let bar = harness.get_by_label("Rows").rect();
    harness.drag_at(bar.center());
    harness.step();
    let mut random = fastrand::Rng::with_seed(1);
    bencher.bench_local(|| {
        harness.hover_at(bar.lerp_inside(vec2(0.5, random.f32())));
        frame(&mut harness);
    });
}
