//! Whole effects, made in the editor and checked without it.

use floe_graph_core::document::format;
use floe_nodes::Effect;
use glam::Vec3;

use super::hands::Hands;
use crate::editor::harness::Rig;

fn positions(effect: &Effect) -> Vec<Vec3> {
    let [x, y, z] = effect.clouds().next().unwrap().floats("position").unwrap();
    (0..x.len()).map(|row| Vec3::new(x[row], y[row], z[row])).collect()
}

#[test]
fn the_crawl_wired_from_an_empty_document_runs_headlessly_to_the_editors_hash() {
    let mut rig = Rig::new();
    // Each node, by the name that a user would search for, and the wires into it.
    let tree: [(&str, &[(&str, &str)]); 13] = [
        ("sphere mesh", &[]),
        ("random point on mesh", &[("sphere_mesh.mesh", "mesh")]),
        (
            "emit burst",
            &[
                ("random_point_on_mesh.position", "position"),
                ("random_point_on_mesh.tangent", "velocity"),
            ],
        ),
        ("get position", &[]),
        ("get velocity", &[]),
        ("substep", &[]),
        ("scale vector", &[("get_velocity.velocity", "vector"), ("substep.seconds", "factor")]),
        ("add vectors", &[("get_position.position", "a"), ("scale_vector.result", "b")]),
        (
            "closest point on mesh",
            &[("sphere_mesh.mesh", "mesh"), ("add_vectors.result", "position")],
        ),
        ("sub vectors", &[("closest_point_on_mesh.position", "a"), ("get_position.position", "b")]),
        ("divide", &[("sub_vectors.result", "a"), ("substep.seconds", "b")]),
        ("set velocity", &[("divide.result", "velocity")]),
        ("simulate particles", &[]),
    ];
    for (query, wires) in tree {
        let id = rig.add(query);
        for (from, port) in wires {
            let to = format!("{id}.{port}");
            rig.wire(from, &to);
            assert_eq!(rig.sources(&to), [from.split('.').next().unwrap()], "{to}");
        }
    }
    assert_eq!(rig.sources("particles.steps"), ["emit_burst", "set_velocity", "simulate"]);

    rig.select(&["emit_burst"]);
    rig.fill("Count", "250");

    rig.play_to(30);
    let (file, frames) = (rig.path("crawl.floe"), rig.frame());
    rig.save_as(&file);
    let run = std::process::Command::new(env!("CARGO_BIN_EXE_floe"))
        .args(["run", "--json", "--frames", &frames.to_string()])
        .arg(&file)
        .output()
        .unwrap();
    let summary: serde_json::Value = serde_json::from_slice(&run.stdout).unwrap();
    assert_eq!(summary["hash"], format!("{:016x}", rig.hash()));
    assert_eq!(summary["clouds"]["particles"]["count"], 250);

    // They have moved, and are still on the unit sphere, as nearly as its flat faces are.
    let mut effect = Effect::open(&file).unwrap();
    effect.run(1).unwrap();
    let start = positions(&effect);
    effect.run(29).unwrap();
    for (start, end) in start.into_iter().zip(positions(&effect)) {
        assert!(start.distance(end) > 0.3 && (end.length() - 1.0).abs() < 0.01, "{start} to {end}");
    }
}

#[test]
fn sugar_is_turned_into_snow_by_rewiring() {
    let mut rig = Rig::example("sugar");
    rig.go_to(150);
    let sugar = rig.hash();

    // The same document with the library's snow in place of its rule says what to expect.
    let mut document = rig.document().clone();
    let rule = document.graph.nodes.get_mut("sweep").unwrap();
    rule.ty = "sticky_snow".into();
    rule.wires.remove("rule");
    format::save(&document, &rig.path("expected.floe")).unwrap();
    let snow = Rig::open(rig.path("expected.floe")).headless_hashes(150)[150];
    assert_ne!(snow, sugar);

    let [touching, stop] =
        [("next to grain", "Attribute"), ("set", "Name")].map(|(query, field)| {
            let id = rig.add(query);
            rig.fill(field, "stuck");
            rig.click("Options of Value");
            rig.click("Type a Bool");
            rig.click("Value");
            id
        });
    let (either, branch) = (rig.add("or"), rig.add("if"));
    let first = |rig: &Rig, id: &str| {
        let ty = floe_nodes::library().get(&rig.document().graph.nodes[id].ty).unwrap();
        format!("{id}.{}", ty.outputs[0].id)
    };
    rig.wire("below.wall", &format!("{either}.a"));
    rig.wire(&first(&rig, &touching), &format!("{either}.b"));
    rig.wire(&first(&rig, &either), &format!("{branch}.condition"));
    rig.drag(rig.inlet("sweep.rule"), rig.inlet(&format!("{branch}.else")));
    rig.wire(&first(&rig, &stop), &format!("{branch}.then"));
    rig.wire(&first(&rig, &branch), "sweep.rule");
    assert_eq!((rig.frame(), rig.hash()), (150, snow));
}
