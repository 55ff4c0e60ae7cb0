//! `floe run`, and the program's usage as a whole.

use std::fs;
use std::path::Path;

use super::{DRIFT, Outcome, command, floe, folder_with};

/// One column of a CSV file.
fn column(path: &Path, name: &str) -> Vec<f32> {
    let mut table = csv::Reader::from_path(path).unwrap();
    let index = table.headers().unwrap().iter().position(|heading| heading == name).unwrap();
    table.records().map(|row| row.unwrap()[index].parse().unwrap()).collect()
}

fn run(graph: &str, options: &str) -> Outcome {
    let folder = folder_with(&[("a.floe", graph)]);
    Outcome::of(command(folder.path(), &["run", "a.floe"]).args(options.split_whitespace()))
}

#[test]
fn the_version_is_the_name_and_three_numbers() {
    let printed = floe(Path::new("."), &["--version"]).ok();
    assert_eq!(printed, format!("floe {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_editor_points_to_run_and_render() {
    floe(folder_with(&[]).path(), &[]).fails(1, &["floe run", "floe render"]);
}

#[test]
fn a_misspelt_command_is_not_taken_for_a_file() {
    let folder = folder_with(&[]);
    for arguments in [&["chek"][..], &["chek", "a.floe"]] {
        floe(folder.path(), arguments).fails(2, &["did you mean `check`?"]);
    }
    assert!(floe(folder.path(), &["help", "run"]).ok().contains("--frames"));
}

#[test]
fn the_summary_has_the_frames_the_hash_the_counts_and_a_time_for_each_frame() {
    let outcome = run(DRIFT, "--frames 2 --json");
    assert_eq!(outcome.err, "");
    let summary = outcome.json();
    assert_eq!(summary["frames"], 2);
    assert_eq!(summary["clouds"], serde_json::json!({ "dust": { "count": 3 } }));
    assert_eq!(summary["frame_ms"].as_array().unwrap().len(), 2);
    assert!(run(DRIFT, "--frames 2").ok().contains(summary["hash"].as_str().unwrap()));
}

#[test]
fn the_seed_changes_the_hash_and_threads_and_vector_width_do_not() {
    let hash = |options: &str| {
        run(DRIFT, &format!("--set count=50000 --json {options}")).json()["hash"].take()
    };
    let usual = hash("--threads 1");
    assert_eq!(hash("--threads 5"), usual);
    assert_ne!(hash("--seed 1"), usual);
    assert_eq!(hash("--set seed=1"), hash("--seed 1"));
    let folder = folder_with(&[("a.floe", DRIFT)]);
    for set in ["baseline", "avx2"] {
        let mut run = command(folder.path(), &["run", "a.floe", "--set", "count=50000", "--json"]);
        assert_eq!(Outcome::of(run.env("FLOE_SIMD", set)).json()["hash"], usual);
    }
}

/// The widest vectors have their own ways to list and sum neighbours, and to move links' ends.
#[test]
fn vector_width_changes_no_search_and_no_solver() {
    let gather = |size: [f32; 3]| {
        let graph = serde_json::json!({ "floe": 2, "clouds": ["dust"], "nodes": {
            "dust": { "type": "cloud", "wires": { "steps": ["emit", "push", "move"] } },
            "emit": { "type": "emit_burst", "values": { "count": 4000 }, "wires": { "position": "box" } },
            "box": { "type": "random", "values": { "min": [0, 0, 0], "max": size } },
            "near": { "type": "neighbours" },
            "velocity": { "type": "get_velocity" },
            "theirs": { "type": "neighbour_value", "wires": { "neighbours": "near", "value": "velocity" } },
            "each": { "type": "add", "wires": { "a": "near.offset", "b": "theirs" } },
            "sum": { "type": "sum", "wires": { "over": "near", "value": "each" } },
            "push": { "type": "add_force", "wires": { "force": "sum" } },
            "move": { "type": "simulate" }
        }});
        graph.to_string()
    };
    let sizes = [[60.0, 60.0, 0.0], [35.0, 0.0, 35.0], [20.0, 20.0, 0.0], [12.0; 3], [7.0; 3]];
    let cloth = include_str!("../../../../examples/cloth.floe").to_string();
    for graph in sizes.map(gather).into_iter().chain([cloth]) {
        let folder = folder_with(&[("a.floe", &graph)]);
        let [widest, others @ ..] = ["", "avx2", "baseline"].map(|set| {
            let mut run = command(folder.path(), &["run", "a.floe", "--frames", "4", "--json"]);
            Outcome::of(run.env("FLOE_SIMD", set)).json()["hash"].take()
        });
        assert!(widest.is_string() && others.iter().all(|hash| *hash == widest), "{graph}");
    }
}

#[test]
fn the_last_state_is_at_frames_over_fps_with_the_parameters_that_were_set() {
    let folder = folder_with(&[("a.floe", DRIFT)]);
    let options =
        "--frames 6 --fps 8 --substeps 2 --set speed=-4 --set start=1,2,3 --out new/end.csv";
    Outcome::of(command(folder.path(), &["run", "a.floe"]).args(options.split(' '))).ok();
    let out = folder.path().join("new/end.csv");
    assert!(
        fs::read_to_string(&out)
            .unwrap()
            .starts_with("id,position.x,position.y,position.z,velocity.x,")
    );
    assert_eq!(column(&out, "id"), [0.0, 1.0, 2.0]);
    assert_eq!(column(&out, "position.x"), [1.0 - 4.0 * 6.0 / 8.0; 3]);
    assert_eq!(column(&out, "position.z"), [3.0; 3]);
}

#[test]
fn a_run_writes_the_shown_frames_that_were_asked_for_and_no_other_file() {
    let graph = DRIFT.replace(r#""last_frame""#, r#""first_frame": 3, "last_frame""#);
    let folder = folder_with(&[("a.floe", &graph)]);
    let mut run = command(folder.path(), &["run", "a.floe", "--out", "f####.csv"]);
    Outcome::of(run.env("HOME", folder.path()).env("TMPDIR", folder.path())).ok();
    let mut names: Vec<_> =
        fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["a.floe", "f0003.csv", "f0004.csv"]);
    assert_eq!(column(&folder.path().join("f0003.csv"), "position.x"), [1.5; 3]);
}

#[test]
fn a_path_starts_from_the_graph_in_a_file_and_from_the_working_folder_in_set() {
    let graph = r#"{ "floe": 1, "parameters": { "points": { "type": "path", "value": "données\\a b.csv" } },
        "nodes": { "p": { "type": "cloud", "wires": { "steps": "emit" } },
                   "emit": { "type": "emit_file", "parameters": { "path": "points" } } } }"#;
    let folder = folder_with(&[
        ("project/a.floe", graph),
        ("project/données/a b.csv", "x,y,z\n1,2,3\n"),
        ("données/a b.csv", "x,y,z\n1,2,3\n4,5,6\n"),
    ]);
    fs::rename(folder.path().join("project"), folder.path().join("moved")).unwrap();
    let count = |more: &[&str]| {
        let mut run = command(folder.path(), &["run", "moved/a.floe", "--json"]);
        Outcome::of(run.args(more)).json()["clouds"]["p"]["count"].take()
    };
    assert_eq!(count(&[]), 1);
    assert_eq!(count(&["--set", "points=données/a b.csv"]), 2);
}

#[test]
fn wrong_usage_exits_2_and_bad_input_1_each_with_the_cause() {
    for (options, status, cause) in [
        ("--frames 0", 2, "--frames"),
        ("--fps nan", 2, "a number above 0"),
        ("--substeps 1001", 2, "1..=1000"),
        ("--threads 0", 2, "--threads"),
        ("--set speed", 2, "NAME=VALUE"),
        ("--set sped=1", 1, "(the graph has count, speed, start); did you mean `speed`?"),
        ("--set speed=0,5", 1, "`speed` takes a number such as 0.5, not `0,5`"),
        ("--set speed=1e39", 1, "`speed` takes a number"),
        ("--set count=2.5", 1, "`count` takes a whole number"),
        ("--set start=1,2", 1, "three numbers"),
        ("--cloud dusk --out a.csv", 1, "dust"),
        ("--out a.xyz", 2, ".csv"),
        ("--out a.floe/a.csv", 1, "a.csv"),
        ("--max-particles 2", 1, "a.floe:12: node `emit`: in frame 1, cloud `dust` would have 3"),
        ("--max-particles 2", 1, "raise it with --max-particles"),
    ] {
        let outcome = run(DRIFT, options);
        outcome.fails(status, &[cause]);
        assert_eq!(outcome.out, "");
    }
    floe(folder_with(&[]).path(), &["run", "none.floe"]).fails(1, &["none.floe: cannot be read"]);
}

#[test]
fn the_first_node_to_make_a_nan_is_named_once_with_its_frame_however_many_particles() {
    // The root is of 1.25 - x, and x is 1.5 from the fourth frame's start.
    let nodes = r#""luck": { "type": "square_root", "wires": { "value": "left" } },
        "left": { "type": "subtract", "values": { "a": 1.25 }, "wires": { "b": "reach" } },"#;
    let graph = DRIFT.replace(r#""luck": { "type": "random" },"#, nodes);
    for count in [3, 30_000] {
        let outcome = run(&graph, &format!("--frames 9 --set count={count}"));
        let cause = "node `luck`, port `result`: it gives NaN for particle 0 of `dust` in frame 4";
        assert_eq!(outcome.err, format!("warning: a.floe:14: {cause}\n"));
        outcome.ok();
    }
}

#[test]
fn a_small_effect_far_from_the_origin_is_warned_of_and_a_large_one_is_not() {
    let far = run(DRIFT, "--set start=100000,0,0");
    assert!(far.err.contains("steps of 0.0078125"), "{}", far.err);
    assert_eq!(run(DRIFT, "--set start=100000,0,0 --set speed=2000").err, "");
    assert_eq!(run(DRIFT, "--set start=100000,0,0 --set speed=0").err, "");
}

#[test]
#[cfg(unix)]
fn ctrl_c_stops_a_run_with_a_message_and_leaves_whole_files() {
    let folder = folder_with(&[("a.floe", DRIFT)]);
    let script = r#""$0" run a.floe --frames 100000000 --out f####.csv & run=$!
        until [ -e f0002.csv ] || ! kill -0 $run; do sleep 0.01; done; kill -INT $run; wait $run"#;
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(&folder).args(["-c", script, env!("CARGO_BIN_EXE_floe")]);
    Outcome::of(&mut shell).fails(1, &["interrupted"]);
    for file in fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path()) {
        assert!(file.ends_with("a.floe") || column(&file, "id").len() == 3);
    }
}
