//! A sweep's records are right or are run again, and its folder holds one sweep.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::json;

use super::bench::{Bench, add_step, root};
use super::keeping::{with_mesh, write_gltf};
use crate::cli::{Outcome, command, floe};

/// The fountain, with the points of a file among its drops.
fn with_points(path: &str) -> Bench {
    let bench = Bench::changed(|graph| {
        graph["parameters"]["points"] = json!({ "type": "path", "value": path });
        add_step(graph, "more", json!({ "type": "emit_file", "parameters": { "path": "points" } }));
    });
    write_points(&bench, path, 1);
    bench
}

fn write_points(bench: &Bench, path: &str, height: u32) {
    let text = format!("x,y,z\n0,{height},0\n");
    floe_graph_core::base::disk::write_atomically(&bench.path(path), text.as_bytes()).unwrap();
}

fn ran(bench: &Bench, line: &str) -> u64 {
    bench.floe(&format!("sweep {line} --json")).json()["ran"].as_u64().unwrap()
}

fn records(bench: &Bench, ending: &str) -> Vec<String> {
    let names = bench.list("s/variations").into_iter().filter(|name| name.ends_with(ending));
    names.map(|name| format!("s/variations/{name}")).collect()
}

#[test]
fn a_file_that_changes_during_a_sweep_leaves_no_wrong_record() {
    let bench = with_points("p.csv");
    let line = "g.floe --vary seed=1:40:40 --size 8x8 --threads 1 --out";
    let arguments = Vec::from_iter(["sweep"].into_iter().chain(line.split(' ')).chain(["s"]));
    let mut child = command(&bench.path(""), &arguments).stdout(Stdio::null()).spawn().unwrap();
    bench.wait_for("s/variations", ".json");
    write_points(&bench, "p.csv", 2);
    assert!(child.wait().unwrap().success());
    for height in [1, 2] {
        write_points(&bench, "p.csv", height);
        ran(&bench, "s");
        assert_eq!(ran(&bench, &format!("{line} fresh{height}")), 40);
        assert_eq!(bench.text("s/results.csv"), bench.text(&format!("fresh{height}/results.csv")));
    }
}

#[test]
fn a_change_to_any_file_that_was_read_is_seen_and_no_other() {
    let bench = with_mesh("m_#.gltf");
    fs::create_dir(bench.path("data")).unwrap();
    write_gltf(&bench, "m_1.gltf", "data/1.dat", 1.0);
    write_gltf(&bench, "m_2.gltf", "data/2.dat", 1.0);
    assert_eq!(ran(&bench, "g.floe --vary seed=1,2 --size 8x8 --out s"), 2);
    write_gltf(&bench, "m_1.gltf", "data/1.dat", 1.0);
    fs::write(bench.path("unread.bin"), "").unwrap();
    assert_eq!(ran(&bench, "s"), 0);
    for number in [1, 2] {
        write_gltf(&bench, &format!("m_{number}.gltf"), &format!("data/{number}.dat"), 2.0);
        assert_eq!(ran(&bench, "s"), 2);
    }
    fs::rename(bench.path("m_2.gltf"), bench.path("m_5.gltf")).unwrap();
    assert_eq!(ran(&bench, "s"), 2);
}

#[test]
fn the_same_graph_in_another_folder_does_not_take_its_records() {
    let bench = with_points("p.csv");
    write_points(&bench, "other/p.csv", 2);
    fs::copy(bench.path("g.floe"), bench.path("other/g.floe")).unwrap();
    for graph in ["g.floe", "other/g.floe"] {
        assert_eq!(ran(&bench, &format!("{graph} --vary seed=1 --size 8x8 --out s")), 1);
    }
}

#[test]
fn a_thumbnail_that_is_gone_or_damaged_is_made_again() {
    let bench = Bench::fountain();
    ran(&bench, "g.floe --vary seed=1,2,3 --size 32x32 --out s");
    let (contact, pictures) = (bench.picture("s/contact.png"), records(&bench, ".png"));
    fs::remove_file(bench.path(&pictures[0])).unwrap();
    fs::write(bench.path(&pictures[1]), "damaged").unwrap();
    assert_eq!(ran(&bench, "s"), 2);
    assert_eq!(bench.picture("s/contact.png"), contact);
}

#[test]
fn a_new_plan_takes_away_what_was_made_of_the_old_and_its_waiting_tasks_do_not_run() {
    let bench = Bench::fountain();
    ran(&bench, "g.floe --vary seed=1:7:7 --frames 1 --size 2x2050 --out s");
    assert!(bench.path("s/contact_2.png").exists());
    bench.floe("render g.floe --size 8x8 --out s/contact_2026.png").ok();
    ran(&bench, "g.floe --vary seed=1,2 --frames 1 --size 8x8 --out s");
    let kept = ["contact.png", "contact_2026.png", "results.csv", "sweep.json", "variations"];
    assert_eq!(bench.list("s"), kept);

    bench.floe("sweep s --farm").ok();
    fs::copy(bench.path("s/slurm.sh"), bench.path("queued.sh")).unwrap();
    let task = || {
        let mut task = Command::new("sh");
        Outcome::of(task.arg(bench.path("queued.sh")).env("SLURM_ARRAY_TASK_ID", "1"))
    };
    task().ok();
    bench.floe("sweep g.floe --vary speed=1,2 --size 8x8 --out s --only 1").ok();
    assert_eq!(bench.list("s"), ["contact_2026.png", "logs", "sweep.json", "variations"]);
    task().fails(1, &["another sweep has been planned here"]);
}

#[test]
fn a_second_sweep_is_refused_while_one_runs_in_the_folder() {
    let bench = Bench::fountain();
    let line = "sweep g.floe --vary seed=1,2 --frames 90000000 --threads 1 --out s";
    let mut first = command(&bench.path(""), &Vec::from_iter(line.split(' '))).spawn().unwrap();
    bench.wait_for("s", "sweep.json");
    let (plan, lock) = (bench.text("s/sweep.json"), bench.path("s/variations/lock"));
    while fs::File::open(&lock).unwrap().try_lock_shared().is_err()
        || fs::File::open(&lock).unwrap().try_lock().is_ok()
    {
        std::thread::yield_now();
    }
    let second = bench.floe("sweep g.floe --vary speed=1,2 --out s");
    first.kill().unwrap();
    first.wait().unwrap();
    second.fails(1, &["another sweep is running"]);
    assert_eq!(bench.text("s/sweep.json"), plan);
}

#[test]
fn a_sweep_replaces_no_file_that_it_reads() {
    let bench = with_points("p.csv");
    write_points(&bench, "results.csv", 7);
    fs::copy(bench.path("g.floe"), bench.path("sweep.json")).unwrap();
    let before = bench.list("");
    for line in [
        "sweep.json --vary seed=1,2",
        "g.floe --vary seed=1,2 --set points=results.csv",
        "g.floe --vary seed=1,2 --vary points=p.csv,results.csv --farm",
    ] {
        bench.floe(&format!("sweep {line} --out .")).fails(1, &["which this run reads"]);
    }
    assert_eq!((bench.list(""), bench.text("sweep.json")), (before, bench.text("g.floe")));

    ran(&bench, "g.floe --vary seed=1,2 --size 8x8 --out s");
    write_points(&bench, "s/results.csv", 7);
    bench.change(|graph| graph["parameters"]["points"]["value"] = "s/results.csv".into());
    for line in ["sweep s --gather", "sweep s"] {
        bench.floe(line).fails(1, &["which this run reads"]);
    }
    assert_eq!(bench.text("s/results.csv"), bench.text("results.csv"));
}

/// The fixture is as that release wrote it, and is never edited.
#[test]
fn a_plan_of_the_first_release_goes_on() {
    let bench = Bench::fountain();
    let plan = fs::read_to_string(root("tests/fixtures/sweep-0.1/sweep.json")).unwrap();
    fs::create_dir(bench.path("s")).unwrap();
    let plan = plan.replace("/studio", bench.path("").to_str().unwrap());
    fs::write(bench.path("s/sweep.json"), &plan).unwrap();
    assert_eq!(ran(&bench, "s"), 4);
    let line = "g.floe --frames 6 --fps 10 --substeps 2 --seed 3 --set life=0.5 --size 32x24 \
                --vary speed=1,2 --vary pull=0,-9,0;1,0,0 --out fresh";
    ran(&bench, line);
    assert_eq!(bench.text("s/results.csv"), bench.text("fresh/results.csv"));
    assert_eq!(bench.text("s/sweep.json"), plan);
}

#[test]
fn the_command_that_is_printed_for_a_farm_can_be_pasted_into_a_shell() {
    let (bench, folder) = (Bench::fountain(), "it's \"a\" $HOME `x` \\");
    let arguments = ["sweep", "g.floe", "--vary", "seed=1", "--farm", "--out", folder];
    let printed = floe(&bench.path(""), &arguments).ok();
    let script = format!("sbatch() {{ cat \"$@\"; }}; {}", printed.lines().nth(1).unwrap());
    let submitted = Outcome::of(Command::new("sh").args(["-c", &script])).ok();
    assert_eq!(submitted, bench.text(&format!("{folder}/slurm.sh")));
}
