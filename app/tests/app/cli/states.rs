//! `--state` and `--from`: however a run is stopped, it ends as an unbroken one does.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use super::{DRIFT, Outcome, command, floe, folder_with};

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

fn run(folder: &TempDir, line: &str) -> Outcome {
    floe(folder.path(), &words(line))
}

fn examples() -> TempDir {
    let folder = folder_with(&[("drift.floe", DRIFT)]);
    floe_examples::write_to(folder.path()).unwrap();
    folder
}

/// All but the names that a write has while it is under way.
fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let named = paths.map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), path));
    let named = named.filter(|(name, _)| !name.starts_with('.'));
    named.map(|(name, path)| (name, fs::read(path).unwrap())).collect()
}

#[track_caller]
fn assert_same(folder: &TempDir, [a, b]: [&str; 2], count: usize) {
    let [a, b] = [a, b].map(|name| files(&folder.path().join(name)));
    assert_eq!((a.len(), Vec::from_iter(a.keys())), (count, Vec::from_iter(b.keys())));
    a.iter().for_each(|(name, bytes)| assert!(*bytes == b[name], "{name} differs"));
}

/// The second line of a state's file.
fn head(path: &Path) -> Option<serde_json::Value> {
    serde_json::from_slice(fs::read(path).ok()?.split(|&byte| byte == b'\n').nth(1)?).ok()
}

/// Starts a command, and sends it a signal once it has saved a state that was not there before.
fn stop(folder: &TempDir, line: &str, signal: &str) -> std::process::Output {
    let state = folder.path().join("s.state");
    let (before, mut command) = (head(&state), command(folder.path(), &words(line)));
    let mut child: Child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while head(&state) == before && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    if child.try_wait().unwrap().is_none() {
        let kill = format!("kill -{signal} {}", child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
    child.wait_with_output().unwrap()
}

/// Stops a command again and again, on one thread and on two, until it gets to its end. Gives the
/// states that it went on from.
fn in_fits(folder: &TempDir, line: &str, out: &str, count: usize) -> Vec<serde_json::Value> {
    let whole = run(folder, &format!("{line} --json --out whole/{out}"));
    let line = format!("{line} --json --out broken/{out} --state s.state --save-every 3f");
    let mut heads = Vec::new();
    for (signal, threads) in [("KILL", 1), ("TERM", 2), ("INT", 1)].into_iter().cycle() {
        let output = stop(folder, &format!("{line} --threads {threads}"), signal);
        let said = String::from_utf8_lossy(&output.stderr);
        match output.status.code() {
            Some(0) => break,
            Some(1) => assert!(said.contains("interrupted") && !said.contains("moved"), "{said}"),
            _ => assert_eq!(signal, "KILL", "{said}"),
        }
        heads.extend(head(&folder.path().join("s.state")));
    }
    assert!(!heads.is_empty(), "it was never stopped");
    assert_same(folder, ["whole", "broken"], count);

    // It is finished, so this simulates nothing, and says all that the unbroken run did.
    let again = run(folder, &line);
    assert_eq!(again.err.lines().last(), whole.err.lines().last());
    let [again, whole] = [again, whole].map(Outcome::json);
    assert_eq!((&again["hash"], &again["clouds"]), (&whole["hash"], &whole["clouds"]));
    assert_eq!(again["frame_ms"].as_array().unwrap().len() as u64, whole["frames"]);
    assert_same(folder, ["whole", "broken"], count);
    fs::remove_file(folder.path().join("s.state")).unwrap();
    ["whole", "broken"].iter().for_each(|it| fs::remove_dir_all(folder.path().join(it)).unwrap());
    heads
}

#[test]
fn caches_of_a_run_that_is_killed_again_and_again_are_those_of_an_unbroken_one() {
    let folder = examples();
    in_fits(&folder, "run cloth.floe --set resolution=24 --frames 24", "c.##.obj", 24);
    in_fits(&folder, "run ants.floe --set count=60 --frames 24", "a.##.usda", 24);
    in_fits(&folder, "run smoke.floe --set resolution=24 --frames 20", "s.##.vdb", 20);
    in_fits(&folder, "run heap.floe --frames 90", "h.##.ply", 90);
    in_fits(&folder, "run dam_break.floe --set spacing=0.08 --frames 20", "last.obj", 1);
}

#[test]
fn so_are_its_pictures_with_the_camera_that_frames_them_all() {
    let folder = examples();
    let line = "render drift.floe --set count=20000 --frames 40 --size 96x54";
    let heads = in_fits(&folder, line, "d.##.png", 40);
    for is_scouting in [true, false] {
        assert!(heads.iter().any(|head| head["notes"]["is_scouting"] == is_scouting));
    }
    in_fits(
        &folder,
        "render cloth.floe --set resolution=24 --frames 16 --size 96x54 --shutter 1",
        "##.exr",
        16,
    );
}

#[test]
fn chunks_from_saved_states_make_up_the_whole_sequence() {
    let folder = examples();
    for (graph, out) in [("drift.floe", "png"), ("trails.floe", "png"), ("drift.floe", "csv")] {
        let command = if out == "png" { "render --size 64x36 --shutter 0.5" } else { "run" };
        let save = format!("run {graph} --frames 12 --state {graph}-##.state --save-every 4f");
        run(&folder, &save).ok();
        let write = |to: &str, more: &str| {
            let line = format!("{command} {graph} --out {to}/{graph}-##.{out} {more}");
            let outcome = run(&folder, &line);
            assert!(!more.contains("--from") || outcome.err.is_empty(), "{}", outcome.err);
            outcome.json()["hash"].clone()
        };
        let whole = write("whole", "--json --frames 12");
        assert_eq!(write("parts", &format!("--json --from {graph}-08.state --frames 12")), whole);
        write("parts", &format!("--json --from {graph}-04.state --frames 8"));
        write("parts", &format!("--json --from {graph}-00.state --frames 4"));
    }
    assert_same(&folder, ["whole", "parts"], 36);
}

#[test]
fn a_finished_run_can_be_taken_further_and_repeats_its_warnings() {
    let nan = r#"{ "type": "square_root", "wires": { "value": "left" } },
        "left": { "type": "subtract", "values": { "a": 0.25 }, "wires": { "b": "reach" } }"#;
    let graph = DRIFT.replace(r#"{ "type": "random" }"#, nan);
    let folder = folder_with(&[("a.floe", &graph)]);
    let whole = run(&folder, "run a.floe --frames 6 --json --out whole/#.obj");
    assert!(whole.err.contains("in frame 2") && whole.err.contains("no frame"), "{}", whole.err);
    run(&folder, "run a.floe --frames 3 --out broken/#.obj --state s.state").ok();
    let rest = run(&folder, "run a.floe --frames 6 --json --out broken/#.obj --state s.state");
    assert_eq!(rest.err, whole.err);
    assert_eq!(rest.json()["hash"], whole.json()["hash"]);
    assert_same(&folder, ["whole", "broken"], 6);
}

#[test]
fn so_can_every_example_whatever_it_expects_at_its_end() {
    let folder = examples();
    for name in floe_examples::gallery().map(|example| example.name) {
        let whole = run(&folder, &format!("run {name}.floe --frames 3 --json"));
        run(&folder, &format!("run {name}.floe --frames 2 --state {name}.state")).ok();
        let rest = run(&folder, &format!("run {name}.floe --frames 3 --json --state {name}.state"));
        assert_eq!(rest.json()["hash"], whole.json()["hash"], "{name}");
    }
}

#[test]
fn a_state_of_another_command_is_refused_and_left_as_it_is() {
    let mesh = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let folder = examples();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    write("m.obj", mesh.as_bytes());
    let start = "run crawl.floe --set mesh=m.obj --set count=9 --frames 3";
    let line = format!("{start} --out out/#.csv --state s.state");
    run(&folder, &line).ok();
    let (state, frames) = (read("s.state"), files(&folder.path().join("out")));
    for (from, to, cause) in [
        ("crawl", "walk", "another graph"),
        ("count=9", "count=8", "count = 9, which is now 8"),
        ("run ", "run --fps 30 ", "fps = 60, which is now 30"),
        ("--frames 3", "--frames 2", "it holds frame 3, and the run ends with frame 2"),
        ("#.csv", "#.ply", "wrote `out/#.csv`"),
        ("run ", "run --cloud crawlers ", "had other options"),
        ("--out out/#.csv", "", "pass it to --from"),
        ("--state", "--from", "raise --frames"),
        ("s.state", "m.obj", "not a saved state"),
        ("s.state", "out/7.csv", "it would replace the state"),
    ] {
        let cloud = run(&folder, &format!("{start} --json")).json()["clouds"].clone();
        let to = to.replace("crawlers", cloud.as_object().unwrap().keys().next().unwrap());
        run(&folder, &line.replace(from, &to)).fails(1, &[cause]);
    }
    write("m.obj", mesh.replace("v 1", "v 2").as_bytes());
    run(&folder, &line).fails(1, &["m.obj` has changed"]);
    write("m.obj", mesh.as_bytes());
    assert!(read("s.state") == state && files(&folder.path().join("out")) == frames);

    let mut damaged = state.clone();
    damaged[state.len() - 20] ^= 1;
    for (bytes, cause) in [(&damaged[..], "it is damaged"), (&state[..500], "it is cut short")] {
        write("s.state", bytes);
        run(&folder, &line).fails(1, &["s.state: not used", cause, "delete it"]);
        assert!(read("s.state") == bytes);
    }
    write("s.state", &state);
    run(&folder, &line).ok();
    fs::remove_file(folder.path().join("out/2.csv")).unwrap();
    run(&folder, &line).fails(1, &["2.csv: it is missing"]);
}

#[test]
fn a_file_of_all_the_frames_is_refused_before_simulating() {
    let folder = folder_with(&[("a.floe", DRIFT)]);
    for (line, cause) in [
        ("run a.floe --out a.usda", "one file holds all the frames"),
        ("render a.floe --out a.gif", "one file holds all the frames"),
        ("render a.floe --out a.png --sheet", "one file holds all the frames"),
        ("render a.floe --out a#.png --loop 4", "a loop"),
        ("run a.floe --save-every 5", "such as 30s"),
    ] {
        run(&folder, &format!("{line} --state s.state")).fails(2, &[cause]);
    }
    assert_eq!(files(folder.path()).len(), 1);
}

#[test]
fn a_host_goes_on_from_a_state_of_the_command_line() {
    let folder = folder_with(&[("a.floe", DRIFT)]);
    run(&folder, "run a.floe --set speed=5 --frames 2 --state s.state").ok();
    let state = fs::read(folder.path().join("s.state")).unwrap();
    let mut effect = floe_nodes::Effect::open(folder.path().join("a.floe")).unwrap();
    assert!(effect.load_state(&state).unwrap_err().to_string().contains("speed = 5"));
    effect.set("speed", 5).unwrap();
    effect.load_state(&state).unwrap();
    effect.run(2).unwrap();
    let whole = run(&folder, "run a.floe --set speed=5 --json").json();
    assert_eq!(whole["hash"], format!("{:016x}", effect.hash()));
}
