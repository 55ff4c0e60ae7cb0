//! How long the user waits for the window while it is busy.
//!
//! `cargo bench -p floe --bench responsiveness`

use std::time::Duration;

use divan::Bencher;
use eframe::egui::{Key, vec2};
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
    let options = Options { file: Some(file), home: folder.path().into(), system_dialogs: false };
    let mut harness = Harness::builder()
        .with_size(vec2(1920.0, 1080.0))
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
