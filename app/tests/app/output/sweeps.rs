//! `floe sweep`: here, killed and resumed, piece by piece, and on farms.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::bench::{Bench, add_step, peer, root};
use crate::cli::{Outcome, command, floe};

/// A folder whose name would break a careless script.
const AWKWARD: &str = "it's a \"farm\" $HOME `x` 100%j";

/// Twelve variations, one of which passes the particle limit.
fn twelve(bench: &Bench, folder: &str, more: &[&str]) -> Command {
    let line = "sweep g.floe --frames 200 --size 64x48 --max-particles 1500 --vary rate=100:2000:3 \
                --vary life=0.2,0.4,0.5,1 --json --out";
    let arguments = [&line.split_whitespace().collect::<Vec<_>>(), &[folder][..], more].concat();
    command(&bench.path(""), &arguments)
}

/// `results.csv` of the twelve, run here in one go.
fn local_results(bench: &Bench) -> String {
    let outcome = Outcome::of(&mut twelve(bench, "local", &[]));
    outcome.fails(1, &["variation 12 (rate=2000, life=1)", "--max-particles", "1 of 12"]);
    bench.text("local/results.csv")
}

fn rows(text: &str) -> Vec<std::collections::BTreeMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn each_row_is_what_a_run_with_its_values_gives() {
    let bench = Bench::fountain();
    bench
        .floe("sweep g.floe --vary pull=0,-9,0;-2,0,1 --vary seed=1:2:2 --vary speed=1,2.5 --out s")
        .ok();
    let rows = rows(&bench.text("s/results.csv"));
    let distinct: std::collections::BTreeSet<_> = rows.iter().map(|row| &row["hash"]).collect();
    assert_eq!((rows.len(), distinct.len()), (8, 8));
    for row in &rows {
        let (pull, seed, speed) = (&row["pull"], &row["seed"], &row["speed"]);
        let line = format!(
            "run g.floe --set pull={pull} --seed {seed} --set speed={speed} --out a.csv --json"
        );
        let summary = bench.floe(&line).json();
        assert_eq!(summary["hash"], row["hash"].as_str());
        assert_eq!(summary["clouds"]["drops"]["count"].to_string(), row["drops.count"]);
        let drops = self::rows(&bench.text("a.csv"));
        let heights = drops.iter().map(|drop| drop["position.y"].parse::<f64>().unwrap());
        assert!(
            (heights.sum::<f64>() / drops.len() as f64 - row["middle.y"].parse::<f64>().unwrap())
                .abs()
                < 1e-5
        );
    }
    let [width, height] = bench.picture("s/contact.png").size;
    assert!((width / 320) * (height / 180) >= 8);
}

#[test]
fn one_failure_is_reported_and_a_killed_sweep_resumes_to_the_same_results() {
    let bench = Bench::fountain();
    let local = local_results(&bench);
    let failed: Vec<_> =
        rows(&local).iter().map(|row| (row["hash"].is_empty(), !row["error"].is_empty())).collect();
    assert_eq!(failed, [vec![(false, false); 11], vec![(true, true)]].concat());

    let mut child = twelve(&bench, "killed", &["--threads", "1"])
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    bench.wait_for("killed/variations", ".json");
    child.kill().unwrap();
    child.wait().unwrap();
    let finished =
        bench.list("killed/variations").iter().filter(|name| name.ends_with(".json")).count();
    let resumed = Outcome::of(&mut twelve(&bench, "killed", &["--no-fail"])).json();
    assert_eq!(resumed["ran"], (12 - finished).max(1));
    assert_eq!(bench.text("killed/results.csv"), local);
    assert_eq!(bench.picture("killed/contact.png"), bench.picture("local/contact.png"));
}

#[test]
fn variations_run_alone_from_anywhere_and_the_last_one_gathers() {
    let bench = Bench::fountain();
    Outcome::of(&mut twelve(&bench, "s", &["--farm"])).ok();
    let only =
        |number: u32| floe(&bench.path("s"), &["sweep", ".", "--only", &number.to_string()]).status;
    assert_eq!((2..=12).rev().map(only).collect::<Vec<_>>(), [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    assert!(!bench.path("s/results.csv").exists());
    bench.floe("sweep s --gather").fails(1, &["variation 1 (rate=100, life=0.2): not run"]);
    assert_eq!([only(13), only(1)], [2, 0]);
    assert_eq!(bench.text("s/results.csv"), local_results(&bench));
}

#[test]
fn only_what_a_change_touches_is_run_again() {
    let bench = Bench::changed(|graph| {
        add_step(graph, "more", json!({ "type": "emit_file", "values": { "path": "p.csv" } }));
        graph["nodes"]["wave"] =
            json!({ "type": "mesh_from_file", "values": { "path": "wave_##.obj" } });
        add_step(graph, "show", json!({ "type": "draw_mesh", "wires": { "mesh": "wave" } }));
    });
    let triangle = |height: u32| format!("v 0 0 0\nv 1 0 0\nv 0 {height} 0\nf 1 2 3\n");
    fs::write(bench.path("wave_01.obj"), triangle(1)).unwrap();
    fs::write(bench.path("p.csv"), "x,y,z\n1,2,3\n").unwrap();
    let ran = |values: &str| -> Value {
        bench
            .floe(&format!("sweep g.floe --vary speed={values} --size 32x32 --out s --json"))
            .json()["ran"]
            .clone()
    };
    assert_eq!([ran("1,2"), ran("1,2"), ran("0.5,1,2")], [2, 0, 1]);
    bench.change(|graph| graph["layout"] = json!({ "positions": { "emit": [5, 5] } }));
    assert_eq!(ran("1,2"), 0);
    bench.change(|graph| graph["parameters"]["life"]["value"] = 0.3.into());
    assert_eq!(ran("1,2"), 2);
    fs::write(bench.path("p.csv"), "x,y,z\n1,2,4\n").unwrap();
    assert_eq!(ran("1,2"), 2);
    fs::write(bench.path("wave_01.obj"), triangle(2)).unwrap();
    assert_eq!(ran("1,2"), 2);
}

#[test]
fn text_stays_text_in_the_results() {
    let bench = Bench::changed(|graph| graph["nodes"]["mean"]["values"]["name"] = "=hash".into());
    let vary = "note=a, \"b\";=1+1;{{x}} $(y)";
    floe(&bench.path(""), &["sweep", "g.floe", "--vary", vary, "--size", "32x32", "--out", "s"])
        .ok();
    let rows = rows(&bench.text("s/results.csv"));
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["note"])),
        ["a, \"b\"", "'=1+1", "{{x}} $(y)"]
    );
    assert!(rows[0].contains_key("'=hash.x"));
}

#[test]
fn a_sweep_that_makes_no_sense_is_refused_before_it_starts() {
    let bench = Bench::fountain();
    for (vary, status, words) in [
        ("sped=1,2", 1, "did you mean `speed`"),
        ("speed=1,fast", 1, "not `fast`"),
        ("speed=0:1", 2, "from:to:count"),
        ("speed=0:1:0", 2, "the count"),
        ("speed", 2, "NAME=a,b,c"),
        ("speed=1 --vary speed=2", 2, "twice"),
        ("speed=1 --size 4000000000x4000000000", 1, "16384"),
        ("speed=0:1:1000 --vary life=0:1:1000", 1, "at most 100000"),
    ] {
        bench.floe(&format!("sweep g.floe --out s --vary {vary}")).fails(status, &[words]);
    }
    bench.floe("sweep g.floe").fails(2, &["--vary"]);
    bench.floe("sweep .").fails(1, &["sweep.json"]);
    assert_eq!(bench.list(""), ["g.floe"]);
}

#[test]
#[ignore = "needs Slurm, and root to start it"]
fn slurm_gives_the_same_results() {
    let bench = Bench::fountain();
    // The second cannot stand in a directive.
    for folder in [&format!("{AWKWARD} #1 é"), "back\\slash and\nnew line"] {
        Outcome::of(&mut twelve(&bench, folder, &["--farm"])).ok();
        let mut slurm = Command::new(root("app/tests/app/output/with-slurm"));
        slurm.args(["sbatch", "--wait"]).arg(bench.path(folder).join("slurm.sh"));
        let outcome = Outcome::of(&mut slurm);
        assert!(outcome.out.contains("Submitted"), "{}", outcome.err);
        assert_eq!(bench.text(&format!("{folder}/results.csv")), local_results(&bench));
        assert!(bench.text(&format!("{folder}/logs/12.log")).contains("error: variation 12"));
    }
}

#[test]
#[ignore = "needs Python with openjd-cli"]
fn open_job_description_gives_the_same_results() {
    let bench = Bench::fountain();
    let folder = format!("{AWKWARD} {{{{x}}}}");
    Outcome::of(&mut twelve(&bench, &folder, &["--farm"])).ok();
    let outcome = Outcome::of(
        peer("pipeline/bin/openjd").arg("run").arg(bench.path(&folder).join("openjd.json")),
    );
    assert!(
        outcome.out.contains("1 of 12 variations gave no result"),
        "{}{}",
        outcome.out,
        outcome.err
    );
    assert_eq!(bench.text(&format!("{folder}/results.csv")), local_results(&bench));
}
