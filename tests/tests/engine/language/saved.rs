//! A state goes to bytes and back, and the run goes on as if it had never stopped.

use std::path::Path;
use std::sync::Arc;

use floe_graph_core::base::hash::Digest;
use floe_nodes::scene::Shape;
use floe_nodes::{Effect, MemoryFiles};
use floe_tests::root;

/// The frame, the hash, and all that is shown, down to normals and velocities.
fn look(effect: &mut Effect) -> (u32, u64, u64) {
    let (scene, mut digest) = (effect.scene(), Digest::default());
    scene.digest(&mut digest);
    for layer in &scene.layers {
        let Shape::Mesh(poses) = &layer.shape else { continue };
        for vectors in poses.iter().flat_map(|it| [it.normals(), it.velocities()]) {
            let words = vectors.into_iter().flatten().flat_map(|vector| vector.to_array());
            words.for_each(|word| digest.word(word.to_bits().into()));
        }
    }
    (effect.frame(), effect.hash(), digest.finish())
}

/// Saves after each of `stops`, and holds the next frames of a fresh effect to the unbroken ones.
fn goes_on(name: &str, open: impl Fn() -> Effect, stops: &[u32]) {
    const MORE: u32 = 4;
    let (mut unbroken, mut states, mut looks) = (open(), Vec::new(), Vec::new());
    for frame in 0..=stops[stops.len() - 1] + MORE {
        let is_compared = stops.iter().any(|stop| (*stop..=stop + MORE).contains(&frame));
        looks.push(is_compared.then(|| look(&mut unbroken)));
        states.extend(stops.contains(&frame).then(|| unbroken.save_state().unwrap()));
        unbroken.step().unwrap();
    }
    for (state, &stop) in states.iter().zip(stops) {
        let mut effect = open();
        effect.set_threads(1);
        effect.load_state(state).unwrap_or_else(|error| panic!("{name}, frame {stop}: {error}"));
        assert!(effect.save_state().unwrap() == *state, "{name}: frame {stop} saves otherwise");
        for frame in stop..=stop + MORE {
            assert_eq!(Some(look(&mut effect)), looks[frame as usize], "{name}, from {stop}");
            if frame == stop + 2 {
                // A state of a run that has itself been loaded is as good.
                let again = effect.save_state().unwrap();
                effect.rewind();
                effect.load_state(&again).unwrap();
            }
            effect.step().unwrap();
        }
    }
}

fn every_graph_in(folder: &str, least: usize) {
    let paths = root(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = Vec::from_iter(paths.filter(|it| it.extension().is_some_and(|end| end == "floe")));
    assert!(paths.len() >= least);
    for path in paths {
        let open = || {
            let mut effect = Effect::open(&path).unwrap();
            // Those that have such a parameter are large by default.
            for (name, small) in [("resolution", 20), ("count", 600)] {
                let is_crowded = name == "count" && path.ends_with("rope.floe");
                _ = is_crowded || effect.set(name, small).is_ok();
            }
            effect
        };
        goes_on(&path.display().to_string(), open, &[0, 1, 9, 47]);
    }
}

#[test]
fn every_example_goes_on_to_the_same_bits_and_scenes() {
    every_graph_in("examples", 26);
}

#[test]
fn so_does_every_benchmark() {
    every_graph_in("examples/benchmarks", 9);
}

/// A field that moves by half voxels and then stands, round a mesh that bends and whose faces are
/// drawn from a field; an emitter in a loop; and a change that reshapes the program.
const RESTLESS: &str = r#"{ "floe": 2, "settings": { "substeps": 2 }, "clouds": ["air", "dust"],
    "parameters": {
        "centre": { "type": "vector", "value": [0, 0, 0],
            "keys": [{ "frame": 1, "value": [0, 0, 0] }, { "frame": 2, "value": [0.375, 0, 0] }] },
        "rounds": { "type": "integer", "value": 2 },
        "rate": { "type": "scalar", "value": 100,
            "keys": [{ "frame": 1, "value": 100 }, { "frame": 20, "value": 300 }] },
        "name": { "type": "text", "value": "luck", "changes": [{ "frame": 6, "value": "fate" }] } },
    "nodes": {
        "air": { "type": "field", "values": { "size": [3, 3, 3], "voxel": 0.25 },
            "parameters": { "centre": "centre" }, "wires": { "steps": ["measure", "skin"] } },
        "ball": { "type": "sphere_mesh" },
        "wave": { "type": "curl_noise" },
        "bent": { "type": "deform_mesh", "wires": { "mesh": "ball", "offset": "wave" } },
        "turned": { "type": "transform_mesh", "parameters": { "position": "centre" },
            "wires": { "mesh": "bent" } },
        "measure": { "type": "set", "values": { "name": "distance" },
            "wires": { "value": "far.distance" } },
        "far": { "type": "distance_to_mesh", "wires": { "mesh": "turned" } },
        "surface": { "type": "field_to_surface" },
        "skin": { "type": "draw_mesh", "wires": { "mesh": "surface" } },
        "dust": { "type": "cloud", "wires": { "steps": ["loop", "click", "mark", "move", "show"] } },
        "loop": { "type": "repeat", "parameters": { "count": "rounds" }, "wires": { "steps": ["emit"] } },
        "spot": { "type": "random_point_on_mesh", "wires": { "mesh": "turned" } },
        "emit": { "type": "emit_rate", "parameters": { "rate": "rate" }, "wires": { "position": "spot" } },
        "click": { "type": "emit_event" },
        "luck": { "type": "random" },
        "mark": { "type": "set", "parameters": { "name": "name" }, "wires": { "value": "luck" } },
        "move": { "type": "simulate" },
        "show": { "type": "draw_mesh", "wires": { "mesh": "turned" } } } }"#;

fn restless() -> Effect {
    Effect::from_bytes(RESTLESS.as_bytes(), "").unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn so_do_moving_fields_and_meshes_loops_and_recorded_changes() {
    goes_on("restless", restless, &[1, 2, 3, 5, 6, 7]);
}

#[test]
fn a_state_brings_what_a_host_had_set_and_sent() {
    let plays: [fn(&mut Effect); 6] = [
        |effect| effect.set("rate", 50).unwrap(),
        |effect| effect.send("click", [1.0, 2.0, 3.0], 0.0).unwrap(),
        |effect| effect.set("name", "chance").unwrap(),
        |effect| effect.set("centre", [0.3, 0.1, 0.0]).unwrap(),
        |effect| effect.set("rounds", 3).unwrap(),
        |effect| effect.set("rate", 900).unwrap(),
    ];
    let folder = tempfile::tempdir().unwrap();
    let finish = |mut effect: Effect, from: usize| {
        let shown = look(&mut effect);
        for play in &plays[from..] {
            effect.step().unwrap();
            play(&mut effect);
        }
        effect.run(2).unwrap();
        effect.save(folder.path().join("replay.floe")).unwrap();
        (shown, look(&mut effect), std::fs::read(folder.path().join("replay.floe")).unwrap())
    };
    for stop in 1..=plays.len() {
        let (mut unbroken, mut loaded) = (restless(), restless());
        for play in &plays[..stop] {
            unbroken.step().unwrap();
            play(&mut unbroken);
        }
        loaded.set("rounds", 7).unwrap();
        loaded.load_state(&unbroken.save_state().unwrap()).unwrap();
        assert!(finish(loaded, stop) == finish(unbroken, stop), "after {stop} plays");
    }
}

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const SCATTER: &str = r#"{ "floe": 2, "settings": { "seed": 1 }, "nodes": {
    "mesh": { "type": "mesh_from_file", "values": { "path": "a.obj" } },
    "spot": { "type": "random_point_on_mesh", "wires": { "mesh": "mesh" } },
    "emit": { "type": "emit_rate", "wires": { "position": "spot" } },
    "cloud": { "type": "cloud", "wires": { "steps": ["emit"] } } } }"#;

fn scatter(graph: &str, mesh: &str) -> Effect {
    let files = [("fx/a.floe", graph), ("fx/a.obj", mesh)];
    let files = MemoryFiles::from_iter(files.map(|(path, text)| (path, Vec::from(text))));
    Effect::from_source(Arc::new(files), "fx/a.floe").unwrap()
}

fn on_disk(folder: &Path, mesh: &str) -> Effect {
    std::fs::write(folder.join("a.obj"), mesh).unwrap();
    Effect::from_bytes(SCATTER.as_bytes(), folder).unwrap()
}

#[test]
fn a_state_of_anything_else_is_refused_with_its_cause_and_changes_nothing() {
    let (mut effect, folder) = (scatter(SCATTER, TRIANGLE), tempfile::tempdir().unwrap());
    effect.run(3).unwrap();
    let state = effect.save_state().unwrap();
    let wider = TRIANGLE.replace("v 1", "v 2");
    let older =
        [&b"Floe state 0.0.9"[..], &state[state.iter().position(|&b| b == b'\n').unwrap()..]];
    for (mut other, state, cause) in [
        (
            scatter(&SCATTER.replace("emit_rate", "emit_burst"), TRIANGLE),
            &state[..],
            "another graph",
        ),
        (scatter(&SCATTER.replace(": 1 }", ": 4 }"), TRIANGLE), &state, "seed = 1, which is now 4"),
        (scatter(SCATTER, &wider), &state, "a.obj` has changed"),
        (on_disk(folder.path(), &wider), &state, "a.obj` has changed"),
        (scatter(SCATTER, TRIANGLE), &older.concat(), "saved by Floe 0.0.9"),
        (scatter(SCATTER, TRIANGLE), TRIANGLE.as_bytes(), "not a saved state"),
    ] {
        other.step().unwrap();
        let before = look(&mut other);
        let refusal = other.load_state(state).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
        assert_eq!(look(&mut other), before);
    }
    for at in 1..state.len() {
        let refusal = effect.load_state(&state[..at]).unwrap_err().to_string();
        assert!(refusal.contains("cut short"), "{at}: {refusal}");
        let mut damaged = state.clone();
        damaged[at] ^= 1 << (at % 8);
        assert!(effect.load_state(&damaged).is_err(), "{at}");
    }

    // Neither a comment nor the folder nor the kind of source counts.
    let commented = SCATTER.replace("\"spot\": {", "// Anywhere.\n\"spot\": {");
    for mut same in [scatter(&commented, TRIANGLE), on_disk(folder.path(), TRIANGLE)] {
        same.load_state(&state).unwrap();
        assert_eq!(same.hash(), effect.hash());
    }
}

#[test]
fn half_a_frame_is_not_saved() {
    let mut effect = scatter(SCATTER, TRIANGLE);
    effect.set_particle_limit(1);
    assert!(effect.run(60).is_err());
    assert!(effect.save_state().unwrap_err().to_string().contains("the last step failed"));
    effect.rewind();
    effect.save_state().unwrap();
}
