//! USD holds the scene as it is drawn.

use serde_json::json;

use super::bench::{Bench, add_step, peer, root};
use super::drawn::case;
use crate::cli::Outcome;

pub fn export(bench: &Bench) -> String {
    bench.floe("run g.floe --out a.usda").ok();
    bench.text("a.usda")
}

/// A property's value in a frame that has a sample, or its only value.
#[track_caller]
pub fn numbers(usd: &str, prim: &str, property: &str, frame: u32) -> Vec<f32> {
    let prim = usd.split("\n    def ").find(|text| text.split('"').nth(1) == Some(prim)).unwrap();
    // Its own come after those of its prototypes.
    let own = prim.rsplit("rel prototypes").next().unwrap();
    let value = match own.split_once(&format!(" {property}.timeSamples")) {
        Some((_, samples)) => samples.split_once(&format!(" {frame}: ")).unwrap().1,
        None => own.split_once(&format!(" {property} = ")).unwrap().1,
    };
    let parts = value.lines().next().unwrap().split(['[', ']', '(', ')', ',', ' ']);
    parts.filter_map(|part| part.parse().ok()).collect()
}

#[test]
fn points_have_their_nodes_size_colour_and_where() {
    let usd = export(&case("usd_as_drawn", |_| {}));
    assert_eq!(numbers(&usd, "dots", "ids", 1), [0.0, 1.0]);
    assert_eq!(numbers(&usd, "dots", "widths", 1), [0.25; 2]);
    assert_eq!(numbers(&usd, "dots", "primvars:displayColor", 1), [1.0, 0.0, 0.0].repeat(2));
}

#[test]
fn each_draw_instances_has_its_own_mesh_and_particles() {
    let usd = export(&case("usd_two_instances", |_| {}));
    assert_eq!(
        numbers(&usd, "things_draw_cubes", "extent", 1),
        [-0.25, -0.25, -0.25, 1.25, 0.25, 0.25]
    );
    assert_eq!(numbers(&usd, "things_draw_posts", "extent", 1), [1.9, -1.0, -0.1, 3.1, 1.0, 0.1]);
}

#[test]
fn points_and_streaks_with_no_size_are_as_wide_as_their_pixels() {
    for shape in ["point", "streak"] {
        let usd = export(&case("usd_as_drawn", |graph| {
            graph["nodes"]["draw"]["values"] = json!({ "shape": shape });
            graph["nodes"]["view"] = json!({ "type": "camera_2d" });
            graph["nodes"]["dots"]["wires"]["steps"] = json!(["emit", "draw", "view"]);
        }));
        // Three pixels in a picture that is 800 high, where the camera sees 9.
        assert!((numbers(&usd, "dots", "widths", 1)[0] - 3.0 * 9.0 / 800.0).abs() < 1e-6);
    }
}

#[test]
fn velocities_are_the_motion_of_walkers_grains_and_meshes() {
    let examples = [("ants", "ants", "positions"), ("ants", "draw_animal", "points")];
    for (example, prim, places) in examples.into_iter().chain([("hourglass", "grains", "points")]) {
        let bench = Bench::fountain();
        bench.floe("examples .").ok();
        let count = if example == "ants" { " --set count=50" } else { "" };
        bench.floe(&format!("run {example}.floe --frames 6 --fps 30 --out a.usda{count}")).ok();
        let usd = bench.text("a.usda");
        let [then, now] = [4, 5].map(|frame| numbers(&usd, prim, places, frame));
        let velocities = numbers(&usd, prim, "velocities", 5);
        assert!(then != now && [then.len(), velocities.len()] == [now.len(); 2], "{prim}");
        for ((then, now), velocity) in then.iter().zip(now).zip(velocities) {
            assert!((then + velocity / 30.0 - now).abs() < 1e-4, "{prim}: {velocity}");
        }
    }
}

#[test]
fn a_jump_across_a_box_is_no_motion() {
    let usd = export(&case("usd_as_drawn", |graph| {
        graph["settings"] = json!({ "last_frame": 6, "fps": 10 });
        graph["nodes"]["emit"]["values"]["velocity"] = json!([0, 1, 0]);
        graph["nodes"]["move"] = json!({ "type": "simulate" });
        let formula = "position - [0, 50 * max(floor(position.y / 0.35), 0), 0]";
        graph["nodes"]["back"] = json!({ "type": "expression", "values": { "formula": formula } });
        graph["nodes"]["wrap"] = json!({ "type": "set_position", "wires": { "position": "back" } });
        graph["nodes"]["dots"]["wires"]["steps"] = json!(["emit", "move", "wrap", "draw"]);
    }));
    assert!(numbers(&usd, "dots", "points", 4)[1] < -40.0);
    assert_eq!(numbers(&usd, "dots", "velocities", 4), [0.0, 1.0, 0.0].repeat(2));
}

#[test]
fn a_numbered_file_is_its_frame_of_the_whole_one() {
    let bench = Bench::changed(|graph| graph["settings"]["first_frame"] = 4.into());
    let whole = export(&bench);
    bench.floe("run g.floe --out usd/##.usda").ok();
    assert_eq!(bench.list("usd"), Vec::from_iter((4..=12).map(|frame| format!("{frame:02}.usda"))));
    let one = bench.text("usd/07.usda");
    for (prim, property) in [("drops", "velocities"), ("Camera", "xformOp:translate")] {
        assert_eq!(numbers(&one, prim, property, 7), numbers(&whole, prim, property, 7));
    }
}

#[test]
fn a_mesh_that_stands_still_is_written_once_and_one_that_comes_late_is_hidden_until_then() {
    let usd = export(&Bench::changed(|graph| {
        graph["nodes"]["cube"] = json!({ "type": "box_mesh" });
        graph["nodes"]["guest"] = json!({ "type": "draw_mesh", "wires": { "mesh": "cube" } });
        graph["nodes"]["clock"] = json!({ "type": "frame" });
        graph["nodes"]["late"] =
            json!({ "type": "greater", "values": { "b": 5 }, "wires": { "a": "clock" } });
        add_step(graph, "host", json!({ "type": "draw_mesh", "wires": { "mesh": "cube" } }));
        let wires = json!({ "condition": "late", "then": ["guest"] });
        add_step(graph, "door", json!({ "type": "if", "wires": wires }));
    }));
    assert_eq!(numbers(&usd, "guest", "points", 6), numbers(&usd, "host", "points", 999));
    assert!(numbers(&usd, "guest", "points", 5).is_empty() && usd.contains("5: \"invisible\""));
}

fn check(python: &str, mode: &str, examples: &[&str]) {
    let bench = Bench::fountain();
    bench.floe("examples .").ok();
    for case in ["net.floe", "lit.floe"] {
        std::fs::copy(root("app/tests/app/output/cases").join(case), bench.path(case)).unwrap();
    }
    for example in examples {
        let (name, options) = example.split_once(' ').unwrap();
        bench.floe(&format!("run {name}.floe {options} --out {name}.usda")).ok();
        bench.floe(&format!("render {name}.floe {options} --out {name}.png")).ok();
    }
    let mut python = peer(python);
    python.arg(root("app/tests/app/output/check_scenes.py")).arg(mode).arg(bench.path(""));
    let said = Outcome::of(&mut python).ok();
    println!("{said}");
    assert!(said.contains(&format!("{} scenes agree", examples.len())));
}

const SCENES: [&str; 6] = [
    "ants --frames 6 --set count=300",
    "campfire --frames 3",
    "drip --frames 30",
    "hourglass --frames 3",
    "lit --frames 3",
    "tower_defence --frames 6",
];

#[test]
#[ignore = "needs Python with usd-core"]
fn usd_core_finds_the_scenes_valid_and_within_their_extents() {
    check("pipeline/bin/python", "usd-core", &[&SCENES[..], &["net --frames 7"]].concat());
}

#[test]
#[ignore = "needs Blender"]
fn blender_renders_the_usd_as_floe_draws_it() {
    check("blender/bin/python", "blender", &[&SCENES[..], &["net --frames 4"]].concat());
}
