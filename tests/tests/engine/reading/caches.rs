//! Play Cache on sequences of CSV and PLY files.

use std::collections::BTreeMap;
use std::fs;

use floe_graph_core::base::types::Type;
use floe_graph_core::cpu::Simulation;
use floe_graph_core::io::assets::Assets;
use floe_tests::{Graph, Running, vectors};
use glam::{Quat, Vec3, vec3};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::ply;

/// A folder of files, and graphs that play them at 10 frames a second.
pub struct Folder(pub TempDir);

impl Folder {
    pub fn with<N: AsRef<str>, B: AsRef<[u8]>>(files: impl IntoIterator<Item = (N, B)>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in files {
            fs::write(folder.path().join(name.as_ref()), bytes).unwrap();
        }
        Self(folder)
    }

    /// CSV files numbered from 1, with spaces between their lines.
    fn of(frames: &[&str]) -> Self {
        let file =
            |(number, text): (u32, &&str)| (format!("{number}.csv"), text.replace(' ', "\n"));
        Self::with((1..).zip(frames).map(file))
    }

    pub fn playing(&self, values: Value) -> Graph {
        self.graph(values, &["play"], json!({}))
    }

    fn graph(&self, mut values: Value, steps: &[&str], mut nodes: Value) -> Graph {
        values.as_object_mut().unwrap().entry("path").or_insert("#.csv".into());
        nodes["play"]["type"] = "play_cache".into();
        nodes["play"]["values"] = values;
        nodes["p"] = json!({ "type": "cloud", "wires": { "steps": steps } });
        let clouds = Vec::from_iter(["p", "sparks"].into_iter().filter(|id| nodes[id].is_object()));
        let file = json!({ "floe": 2, "clouds": clouds, "nodes": nodes });
        Graph { assets: Assets::new(self.0.path()), ..Graph::parse(&file.to_string()) }.fps(10.0)
    }
}

/// What `read` gives in each of so many frames.
pub fn each_frame<T>(graph: &Graph, frames: u32, read: impl Fn(&Simulation) -> T) -> Vec<T> {
    let mut run = graph.start();
    (0..frames).map(|_| (run.run(1), read(&run)).1).collect()
}

/// The first particle's X, and its speed along X, to a thousandth.
pub fn travel(graph: &Graph, frames: u32) -> (Vec<f32>, Vec<f32>) {
    let x = |run: &Simulation, name| (run.vectors(name)[0].x * 1e3).round() / 1e3;
    each_frame(graph, frames, |run| (x(run, "position"), x(run, "velocity"))).into_iter().unzip()
}

#[track_caller]
pub fn assert_names(problems: &str, causes: &[&str]) {
    assert!(causes.iter().all(|cause| problems.contains(cause)), "{problems}");
}

const LINE: [&str; 4] = ["x,y 0,0", "x,y 1,0", "x,y 3,0", "x,y 6,0"];

#[test]
fn ids_that_come_go_and_return_in_any_order_keep_their_values_and_what_the_graph_gave_them() {
    let mut random = fastrand::Rng::with_seed(5);
    let large = [u32::MAX.into(), 1 << 40, (1 << 53) + 1, (1 << 53) + 2, i64::MAX as u64];
    let mut everyone = Vec::from_iter((0..300).map(|id| id * 7).chain(large));
    let (mut files, mut frames) = (Vec::new(), Vec::new());
    for number in 1001..1013 {
        random.shuffle(&mut everyone);
        let count = if number % 5 == 1 { 0 } else { random.usize(150..=everyone.len()) };
        let rows = everyone[..count].iter().map(|&id| (id, random.f32()));
        let (mut text, mut frame) = (String::from("ID,x,y,name\n"), BTreeMap::new());
        for (id, x) in rows {
            text += &format!("{id},{x:?},0,dust\n");
            frame.insert(id, x);
        }
        files.push((format!("{number}.csv"), text));
        frames.push(frame);
    }
    let nodes = json!({
        "count": { "type": "set", "values": { "name": "seen" }, "wires": { "value": "more" } },
        "more": { "type": "expression", "values": { "formula": "floor(age * 10 + 0.5)" } },
    });
    let folder = Folder::with(files);
    let (mut run, mut seen) =
        (folder.graph(json!({}), &["play", "count"], nodes).start(), BTreeMap::new());
    for frame in frames {
        run.run(1);
        seen = frame.keys().map(|&id| (id, seen.get(&id).unwrap_or(&0.0) + 1.0)).collect();
        assert!(run.first().ids().iter().eq(frame.keys()));
        assert!(run.vectors("position").iter().map(|at| &at.x).eq(frame.values()));
        assert!(run.scalars("seen").iter().eq(seen.values()));
        assert!(run.first().attribute("name").is_none());
    }
}

#[test]
fn an_id_below_zero_is_what_get_id_gives_and_one_that_is_no_id_is_named() {
    let copy = json!({ "copy": { "type": "set", "values": { "name": "was" }, "wires": { "value": "id" } },
        "id": { "type": "get_id" } });
    let folder = Folder::of(&["id,x,y -5,1,0 2,2,0"]);
    assert_eq!(folder.graph(json!({}), &["play", "copy"], copy).run(1).integers("was"), [2, -5]);
    for (rows, cause) in [
        ("4,0,0 9,1,1 4,2,2", "two points have the id 4"),
        ("1,0,0 2.5,1,1", "line 3, column `id`: 2.5 is no id"),
        ("a,0,0 b,1,1", "line 2, column `id`: `a` is not a number"),
    ] {
        let folder = Folder::of(&["id,x,y 0,0,0", &format!("id,x,y {rows}")]);
        assert_names(&folder.playing(json!({})).problems(), &["2.csv", cause, "`id` in Skip"]);
        assert_eq!(folder.playing(json!({ "skip": "id" })).run(2).first().ids()[..2], [0, 1]);
    }
    let mixed = Folder::of(&["id,x,y 5,0,0", "x,y 0,0"]).playing(json!({})).problems();
    assert_names(&mixed, &["2.csv", "only some frames have ids"]);
}

#[test]
fn it_is_retimed_held_and_looped_and_its_velocity_follows() {
    let folder = Folder::of(&LINE);
    for (values, xs, speeds) in [
        (json!({}), [0.0, 1.0, 3.0, 6.0, 6.0], [10, 10, 20, 30, 0]),
        (json!({ "speed": 0.5 }), [0.0, 0.5, 1.0, 2.0, 3.0], [5, 5, 5, 10, 10]),
        (json!({ "files_per_second": 5 }), [0.0, 0.5, 1.0, 2.0, 3.0], [5, 5, 5, 10, 10]),
        (json!({ "start": -0.2 }), [0.0, 0.0, 0.0, 1.0, 3.0], [0, 0, 10, 10, 20]),
        (json!({ "start": 0.3, "speed": -1 }), [6.0, 3.0, 1.0, 0.0, 0.0], [-30, -20, -10, -10, 0]),
        (json!({ "play": "loop", "start": 0.2 }), [3.0, 6.0, 0.0, 1.0, 3.0], [20, 30, 10, 10, 20]),
        (json!({ "frame": 2.25 }), [1.5; 5], [0; 5]),
        (json!({ "scale": 2 }), [0.0, 2.0, 6.0, 12.0, 12.0], [20, 20, 40, 60, 0]),
    ] {
        let expected = (xs.into(), speeds.map(|speed| speed as f32).into());
        assert_eq!(travel(&folder.playing(values.clone()), 5), expected, "{values}");
    }
    let wired = json!({
        "play": { "wires": { "frame": "late" } },
        "late": { "type": "expression", "values": { "formula": "1 + t * 5" }, "wires": { "t": "t" } },
        "t": { "type": "time" },
    });
    let expected = (vec![0.5, 1.0, 2.0, 3.0], vec![5.0, 5.0, 10.0, 10.0]);
    assert_eq!(travel(&folder.graph(json!({}), &["play"], wired), 4), expected);
    let mut fine = folder.playing(json!({}));
    fine.document.settings.substeps = 3;
    assert_eq!(travel(&fine, 4).0, [0.0, 1.0, 3.0, 6.0]);
}

#[test]
fn between_frames_velocities_bend_a_path_unless_they_do_not_explain_it() {
    let thrown =
        |t: f32| (vec3(3.0 * t, 4.0 * t - 5.0 * t * t, 0.0), vec3(3.0, 4.0 - 10.0 * t, 0.0));
    let frame = |t: f32| {
        let (at, velocity) = thrown(t);
        let ball = format!("0,{},{},{},{}", at.x, at.y, velocity.x, velocity.y);
        let dying = if t == 0.0 { "2,0,0,7,0" } else { "3,9,9,0,0" };
        format!("id,x,y,vx,vy {ball} 1,{t},0,0,{} {dying}", 90.0 + 500.0 * t)
    };
    let folder = Folder::of(&[&frame(0.0), &frame(0.1)]);
    let run = folder.playing(json!({ "start": 0.03 })).run(1);
    assert_eq!(run.first().ids(), [0, 1, 2]);
    let expected = [thrown(0.03).0, vec3(0.03, 0.0, 0.0), vec3(0.21, 0.0, 0.0)];
    for (found, expected) in run.vectors("position").into_iter().zip(expected) {
        assert!(found.distance(expected) < 1e-6, "{found} is not {expected}");
    }
    assert!(run.vectors("velocity")[0].distance(thrown(0.03).1) < 1e-5);
}

#[test]
fn turns_and_scalars_blend_and_integers_hold() {
    let header = "x,y,orient.x,orient.y,orient.z,orient.w,heat,kind";
    let folder = Folder::of(&[
        &format!("{header} 0,1,0,0,0,1,1,3"),
        &format!("{header} 0,1,0,0,-0.8,-0.6,2.5,7"),
    ]);
    let run = folder.playing(json!({ "frame": 1.25, "up": "z" })).run(1);
    let turn = Quat::from_array(run.first().floats("orientation").unwrap().map(|part| part[0]));
    assert!(turn.angle_between(Quat::from_rotation_y(0.6_f32.acos() / 2.0)) < 1e-3, "{turn}");
    assert_eq!((run.scalars("heat"), run.integers("kind")), (vec![1.375], vec![3]));
    assert_eq!(run.vectors("position"), [Vec3::NEG_Z]);
}

#[test]
fn with_no_ids_rows_are_blended_only_while_their_count_stays() {
    let folder = Folder::of(&["x,y 0,0", "x,y 2,0", "x,y 50,0 4,0"]);
    assert_eq!(travel(&folder.playing(json!({ "speed": 0.5 })), 5).0, [0.0, 1.0, 2.0, 3.0, 50.0]);
}

#[test]
fn an_attribute_has_the_type_that_all_frames_need_however_late_they_show_it() {
    let many = |last: &str| format!("x,y,heat,kind{} 0,0,{last},4", " 0,0,1,4".repeat(9000));
    let folder =
        Folder::of(&["x,y", &many("1"), &many("0.5"), "x,y,size,wet 0,0,3,true", "x,y 0,0"]);
    let mut run = folder.playing(json!({})).run(3);
    assert_eq!((run.scalars("heat")[9000], run.integers("kind")[9000]), (0.5, 4));
    assert_eq!(run.first().attribute("wet").unwrap().ty, Type::Bool);
    for (size, wet) in [(3.0, -1), (1.0, 0)] {
        run.run(1);
        assert_eq!((run.scalars("size"), run.integers("wet")), (vec![size], vec![wet]));
        assert_eq!(run.scalars("heat"), [0.0]);
    }
    let clash = Folder::of(&["x,y,spin 0,0,1", "x,y,spin.x,spin.y 0,0,1,1"]);
    assert_names(&clash.playing(json!({})).problems(), &["2.csv", "`spin` is vector", "Skip"]);
}

#[test]
fn a_large_ply_file_is_known_by_its_header_and_a_damaged_one_is_named_in_its_frame() {
    let rows = Vec::from_iter((0..9000).rev().map(|id| format!("{id} {id} 0.5")));
    let rows = Vec::from_iter(rows.iter().map(String::as_str));
    let whole = ply("float id, float x, float y", &rows);
    let later = ply("int id, float x, float heat", &rows);
    let empty = "ply\nformat ascii 1.0\nelement vertex 0\nend_header\n";
    let files =
        [("0.ply", empty), ("1.ply", &whole), ("2.ply", &later), ("3.ply", &whole[..60_000])];
    let folder = Folder::with(files);
    let mut run = folder.playing(json!({ "path": "#.ply" })).run(3);
    assert_eq!((run.vectors("position")[77].x, run.scalars("heat")[77]), (77.0, 0.5));
    assert_names(&run.step().unwrap_err().to_string(), &["in frame 4", "3.ply", "`vertex`"]);
}

#[test]
fn a_hole_is_named_before_any_step_but_even_steps_are_none() {
    let numbered = |all: &[u32]| {
        Folder::with(all.iter().map(|n| (format!("f{n:04}.csv"), format!("x,y\n{n},0"))))
    };
    let values = json!({ "path": "f####.csv" });
    assert_eq!(travel(&numbered(&[0, 2, 4]).playing(values.clone()), 4).0, [0.0, 1.0, 2.0, 3.0]);
    assert_names(&numbered(&[1, 3]).playing(values.clone()).problems(), &["`f0002.csv`"]);
    let holed = numbered(&[1, 2, 4, 7]);
    let graph = holed.playing(values);
    assert_names(
        &graph.problems(),
        &["frame 3, `f0003.csv`, is missing", "2 more", "Missing Frames"],
    );
    assert_eq!(travel(&graph.value("play", "missing", "blend"), 4).0, [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn another_cloud_is_spawned_along_its_way_but_its_own_takes_no_other_births() {
    let folder = Folder::of(&LINE);
    let spawning = |cloud: &str| {
        let nodes = json!({
            "sparks": { "type": "cloud" },
            "spawn": { "type": "spawn_rate", "values": { "cloud": cloud, "rate": 40, "inherit": 1 } },
        });
        folder.graph(json!({}), &["play", "spawn"], nodes)
    };
    let run = spawning("sparks").run(3);
    let sparks = run.state().cloud("sparks").unwrap();
    assert_eq!(vectors(sparks, "velocity")[8..], [Vec3::X * 20.0; 4]);
    let xs = Vec::from_iter(vectors(sparks, "position")[8..].iter().map(|at| at.x));
    assert!(xs.is_sorted_by(|a, b| b - a > 0.4) && xs[0] >= 1.0 && xs[3] <= 3.0, "{xs:?}");
    assert_names(&spawning("").run(1).step().unwrap_err().to_string(), &["has other births"]);
}

#[test]
fn once_it_stops_the_particles_are_simulated_and_later_births_get_higher_ids() {
    let nodes = json!({
        "frame": { "type": "frame" },
        "early": { "type": "less", "values": { "b": 3 }, "wires": { "a": "frame" } },
        "if": { "type": "if", "wires": { "condition": "early", "then": ["play"], "else": ["emit", "move"] } },
        "emit": { "type": "emit_now" },
        "move": { "type": "simulate" },
    });
    let folder = Folder::of(&["id,x,y 70,0,0", "id,x,y 70,1,0", "id,x,y 3,9,9"]);
    let run = folder.graph(json!({}), &["if"], nodes).run(4);
    assert_eq!(run.first().ids(), [70, 71, 72]);
    assert!((run.vectors("position")[0].x - 3.0).abs() < 1e-5);
}

#[test]
fn another_format_is_refused_with_those_that_play() {
    let alembic = Folder::with([("a.abc", "Ogawa")]).playing(json!({ "path": "a.abc" })).problems();
    assert_names(&alembic, &["a.abc", ".csv, .ply and USD"]);
}
