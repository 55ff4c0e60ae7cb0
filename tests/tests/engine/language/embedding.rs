//! The interface for host programs.

use floe_nodes::{Datum, Effect, Error, Snapshot};
use floe_tests::{Graph, root};

use super::runtime::FOUNTAIN;

fn fountain() -> Effect {
    Effect::from_bytes(FOUNTAIN.as_bytes(), ".").unwrap()
}

#[test]
fn the_manuals_program_runs() -> Result<(), Error> {
    let path = root("examples/tower_defence.floe");

    let mut effect = Effect::open(path)?;
    effect.set("rate", 40)?;
    effect.send("click", [460.0, 270.0, 0.0], 0.0)?;
    effect.run(60)?;

    let units = effect.cloud("units").unwrap();
    let [x, y, z] = units.floats("position").unwrap();

    assert!(!units.is_empty() && [x, y, z].iter().all(|axis| axis.len() == units.len()));
    let manual = std::fs::read_to_string(root("docs/embedding.md")).unwrap();
    let program = manual.split("```").find_map(|block| block.strip_prefix("rust")).unwrap();
    for line in program.lines() {
        assert!(include_str!("embedding.rs").contains(line), "this test lacks `{line}`");
    }
    Ok(())
}

#[test]
fn threads_and_snapshots_do_not_change_the_result() {
    let mut straight = fountain();
    straight.set_threads(1);
    straight.run(20).unwrap();

    let mut effect = fountain();
    effect.set_threads(5);
    effect.run(8).unwrap();
    let snapshot = effect.snapshot();
    effect.send("click", [0.0; 3], 0.0).unwrap();
    effect.run(5).unwrap();
    effect.restore(&snapshot);
    effect.run(12).unwrap();
    assert_eq!((effect.frame(), effect.hash()), (20, straight.hash()));
    assert_eq!(effect.variable("clicks"), Some(Datum::Integer(0)));
}

#[test]
fn a_parameter_compiles_again_only_if_it_shapes_the_program_and_a_bad_value_changes_nothing() {
    let run = Graph::parse(FOUNTAIN).start();
    assert!(run.program().is_live("rate") && !run.program().is_live("rounds"));

    let mut effect = fountain();
    effect.set("rate", 600).unwrap();
    effect.set("rounds", 3).unwrap();
    let refusal = effect.set("rounds", 5_000_000).unwrap_err().to_string();
    assert!(refusal.contains("the limit is 1000000"));
    assert!(effect.set("rate", "fast").unwrap_err().to_string().contains("expected a number"));
    assert!(effect.set("rat", 1).unwrap_err().to_string().contains("did you mean `rate`?"));
    effect.run(10).unwrap();
    let same = Graph::parse(FOUNTAIN).parameter("rate", 600).parameter("rounds", 3).run(10);
    assert_eq!(effect.hash(), same.state().hash());
}

#[test]
fn events_that_a_host_sent_are_saved_and_replayed() {
    let (mut effect, folder) = (fountain(), tempfile::tempdir().unwrap());
    for _ in 0..3 {
        effect.send("click", [1.0; 3], 0.0).unwrap();
        effect.run(2).unwrap();
    }
    effect.save(folder.path().join("played.floe")).unwrap();
    let mut replay = Effect::open(folder.path().join("played.floe")).unwrap();
    replay.run(6).unwrap();
    assert_eq!(
        [effect.variable("clicks"), replay.variable("clicks")],
        [Some(Datum::Integer(3)); 2]
    );
}

#[test]
fn a_snapshot_keeps_the_events_sent_before_it_and_goes_to_another_thread() {
    let mut effect = fountain();
    effect.send("click", [0.0; 3], 0.0).unwrap();
    effect.run(2).unwrap();
    effect.send("click", [0.0; 3], 0.0).unwrap();
    let snapshot: Snapshot = effect.snapshot();
    effect.rewind();

    let resume = || {
        effect.restore(&snapshot);
        effect.step().map(|()| effect)
    };
    let effect = std::thread::scope(|scope| scope.spawn(resume).join().unwrap().unwrap());
    let folder = tempfile::tempdir().unwrap();
    effect.save(folder.path().join("played.floe")).unwrap();
    let mut replay = Effect::open(folder.path().join("played.floe")).unwrap();
    replay.run(3).unwrap();
    assert_eq!([&effect, &replay].map(|run| run.variable("clicks")), [Some(Datum::Integer(2)); 2]);
}

#[test]
fn an_event_that_no_file_could_hold_is_refused() {
    let mut effect = fountain();
    for (position, value) in [([f32::NAN, 0.0, 0.0], 0.0), ([0.0; 3], f32::INFINITY)] {
        assert!(effect.send("click", position, value).unwrap_err().to_string().contains("finite"));
    }
    effect.step().unwrap();
    assert_eq!(effect.variable("clicks"), Some(Datum::Integer(0)));
}

#[test]
fn a_host_sets_the_points_of_a_curve() {
    let graph = r#"{"floe": 1, "parameters": {"route": {"type": "points", "value": [[0, 0, 0], [1, 0, 0]]}},
        "nodes": {
            "p": {"type": "cloud", "wires": {"steps": "emit"}},
            "emit": {"type": "emit_now", "wires": {"position": "end"}},
            "end": {"type": "point_on_curve", "values": {"fraction": 1}, "wires": {"curve": "curve"}},
            "curve": {"type": "curve_through_points", "parameters": {"points": "route"}}}}"#;
    let mut effect = Effect::from_bytes(graph.as_bytes(), ".").unwrap();
    effect.step().unwrap();
    effect.set("route", [[0.0; 3], [8.0, 0.0, 0.0]].as_slice()).unwrap();
    effect.step().unwrap();
    let [x, _, _] = effect.cloud("p").unwrap().floats("position").unwrap();
    assert_eq!(x, [1.0, 8.0]);
}
