//! A host that drives an effect: its arrays, its clock, the graph's events, and copies.

use floe_nodes::{Effect, Values};
use serde_json::{Value, json};

/// Balls that are dropped from 1, 2 and 3 units, bounce once on the floor, and die after 2 seconds.
fn drops(change: impl FnOnce(&mut Value)) -> Effect {
    let mut graph = json!({
        "floe": 2, "settings": { "fps": 20, "substeps": 2 },
        "parameters": {
            "count": { "type": "integer", "value": 3, "range": [0, 9], "description": "Balls." },
            "pull": { "type": "vector", "value": [0, -8, 0] },
        },
        "nodes": {
            "balls": { "type": "cloud", "wires": { "steps": ["emit", "greet", "fall", "move", "land", "old"] } },
            "height": { "type": "expression", "values": { "formula": "[0, id + 1, 0]" } },
            "emit": { "type": "emit_burst", "parameters": { "count": "count" }, "wires": { "position": "height", "on_birth": ["tag", "born"] } },
            "tag": { "type": "set", "values": { "name": "lucky", "value": true } },
            "born": { "type": "raise_event", "values": { "name": "born" } },
            "new": { "type": "life" },
            "greet": { "type": "if", "wires": { "condition": "new.newborn", "then": "hello" } },
            "hello": { "type": "raise_event", "values": { "name": "hello" } },
            "fall": { "type": "add_force", "parameters": { "force": "pull" } },
            "move": { "type": "simulate" },
            "under": { "type": "expression", "values": { "formula": "position.y < 0" } },
            "land": { "type": "if", "wires": { "condition": "under", "then": ["hit", "gone"] } },
            "speed": { "type": "expression", "values": { "formula": "length(velocity)" } },
            "hit": { "type": "raise_event", "wires": { "value": "speed" } },
            "gone": { "type": "delete" },
            "old": { "type": "age_limit", "values": { "seconds": 2 } },
        },
    });
    change(&mut graph);
    Effect::from_bytes(graph.to_string().as_bytes(), "").unwrap()
}

fn named(effect: &Effect, name: &str) -> Vec<(u64, u32)> {
    effect.raised().iter().filter(|it| &*it.name == name).map(|it| (it.id, it.frame)).collect()
}

#[test]
fn parameters_are_listed_with_what_a_control_needs() {
    let mut effect = drops(|_| {});
    effect.set("pull", [1.0, 2.0, 3.0]).unwrap();
    let all = Vec::from_iter(
        effect
            .parameters()
            .map(|it| (it.name, it.kind, it.range, it.description, it.value.numbers())),
    );
    assert_eq!(
        all,
        [
            ("count", "integer", Some([0.0, 9.0]), "Balls.", vec![3.0]),
            ("pull", "vector", None, "", vec![1.0, 2.0, 3.0])
        ]
    );
}

#[test]
fn each_event_is_raised_once_even_by_a_particle_that_dies_of_it() {
    let mut effect = drops(|_| {});
    effect.run(30).unwrap();
    assert_eq!([named(&effect, "born"), named(&effect, "hello")], [[(0, 1), (1, 1), (2, 1)]; 2]);
    let hits = Vec::from_iter(effect.raised().iter().filter(|it| &*it.name == "hit"));
    assert_eq!(hits.len(), 3);
    for (hit, height) in hits.into_iter().zip([1.0_f32, 2.0, 3.0]) {
        assert!(
            (hit.frame as f32 - 20.0 * (height / 4.0).sqrt()).abs() <= 1.0
                && hit.id as f32 == height - 1.0
        );
        assert!(
            (hit.value - 4.0 * height.sqrt()).abs() < 0.25
                && (-0.2..0.0).contains(&hit.position[1])
        );
    }
    effect.step().unwrap();
    assert!(effect.raised().is_empty());
}

#[test]
fn an_event_in_a_loop_is_raised_in_each_round() {
    let mut effect = drops(|graph| {
        graph["nodes"]["rounds"] =
            json!({ "type": "repeat", "values": { "count": 40 }, "wires": { "steps": "hello" } });
        graph["nodes"]["greet"]["wires"]["then"] = "rounds".into();
    });
    effect.step().unwrap();
    assert_eq!(named(&effect, "hello").len(), 3 * 40);
}

#[test]
fn particles_that_a_host_adds_live_as_the_graphs_own() {
    let (mut own, mut given) =
        (drops(|_| {}), drops(|graph| graph["parameters"]["count"]["value"] = 0.into()));
    let places = [[0.0, 1.0, 0.0], [0.0, 2.0, 0.0], [0.0, 3.0, 0.0]];
    let attributes = [("position", places[..].into()), ("lucky", Values::Integers(&[1, -1, 7]))];
    assert_eq!(given.add("balls", 3, &attributes).unwrap(), 0..3);
    for _ in 0..20 {
        [&mut own, &mut given].into_iter().for_each(|effect| effect.step().unwrap());
        assert_eq!((given.hash(), named(&given, "hello")), (own.hash(), named(&own, "hello")));
    }
    let refusal = given.save(tempfile::tempdir().unwrap().path().join("a.floe")).unwrap_err();
    assert!(refusal.to_string().contains("save the state"));
}

#[test]
fn a_written_attribute_counts_from_the_next_frame_and_a_bad_one_changes_nothing() {
    let mut effect = drops(|graph| graph["parameters"]["pull"]["value"] = json!([0, 0, 0]));
    effect.step().unwrap();
    effect
        .write("balls", "velocity", &[[20.0_f32, 0.0, 0.0], [40.0, 0.0, 0.0], [60.0, 0.0, 0.0]][..])
        .unwrap();
    let hash = effect.hash();
    for (cloud, name, values, cause) in [
        ("ball", "velocity", Values::Floats(&[0.0; 9]), "did you mean `balls`"),
        ("balls", "heat", Values::Floats(&[0.0; 3]), "no node sets it"),
        ("balls", ".key", Values::Integers(&[0; 3]), "no node sets it"),
        ("balls", "velocity", Values::Floats(&[0.0; 8]), "3 numbers for each of 3 rows"),
        ("balls", "velocity", Values::Integers(&[0; 9]), "takes floats"),
        ("balls", "age", Values::Floats(&[0.0, f32::NAN, 0.0]), "row 1 has NaN"),
    ] {
        for error in
            [effect.write(cloud, name, values).err(), effect.add(cloud, 3, &[(name, values)]).err()]
        {
            assert!(error.as_ref().unwrap().to_string().contains(cause), "{error:?}");
        }
    }
    assert!(effect.add("balls", usize::MAX, &[]).unwrap_err().to_string().contains("limit"));
    assert_eq!(effect.hash(), hash);
    effect.step().unwrap();
    assert_eq!(effect.cloud("balls").unwrap().floats::<3>("position").unwrap()[0], [1.0, 2.0, 3.0]);
}

#[test]
fn a_hosts_clock_gives_the_same_frames_and_a_scene_between_them() {
    let steady = |graph: &mut Value| {
        graph["parameters"]["pull"]["value"] = json!([0, 0, 0]);
        graph["nodes"]["emit"]["values"] = json!({ "velocity": [3, 0, 0] });
    };
    let (mut effect, mut stepped, mut random) =
        (drops(steady), drops(steady), fastrand::Rng::with_seed(1));
    let (mut time, mut births) = (0.0, 0);
    while time < 1.7 {
        let seconds = 0.001 + 0.15 * random.f64().powi(4);
        stepped.run(effect.advance(seconds).unwrap()).unwrap();
        (time, births) = (time + seconds, births + named(&effect, "born").len());
        assert_eq!(
            (effect.hash(), effect.frame()),
            (stepped.hash(), (time * 20.0_f64).ceil() as u32)
        );
        assert!(
            (f64::from(effect.scene().layers[0].position(0).x) - 3.0 * time).abs() < 1e-4,
            "{time}"
        );
    }
    assert_eq!(births, 3);
    effect.rewind();
    assert!((0..600).all(|_| effect.advance(0.05).unwrap() == 1));
    assert!([-1.0, f64::NAN, 1e9].into_iter().all(|seconds| effect.advance(seconds).is_err()));
}

#[test]
fn a_copy_goes_on_as_the_original_would_and_then_its_own_way() {
    let mut effect = drops(|_| {});
    effect.set("pull", [0.0, -1.0, 0.0]).unwrap();
    effect.run(3).unwrap();
    let (mut same, mut other) = (effect.clone(), effect.clone());
    other.set("pull", [1.0, 0.0, 0.0]).unwrap();
    [&mut other, &mut same, &mut effect].into_iter().for_each(|it| it.run(5).unwrap());
    assert!(same.hash() == effect.hash() && other.hash() != effect.hash());
    assert_eq!(effect.parameters().last().unwrap().value.numbers(), [0.0, -1.0, 0.0]);
}
