//! Meshes, poses and pictures from a host's memory, and hosts that run for ever.

use std::sync::Arc;

use floe_nodes::{Effect, FetchedFiles, MemoryFiles, MeshArrays};
use serde_json::json;

const FACES: [[u32; 3]; 2] = [[0, 2, 1], [0, 3, 2]];

fn floor(y: f32) -> [[f32; 3]; 4] {
    [[-1.0, y, -1.0], [1.0, y, -1.0], [1.0, y, 1.0], [-1.0, y, 1.0]]
}

/// A ball at rest one unit above the origin, which a mesh may hit and a picture colours.
fn text(substeps: u32) -> Vec<u8> {
    let graph = json!({
        "floe": 2, "settings": { "fps": 10, "substeps": substeps },
        "parameters": {
            "mesh": { "type": "path" }, "picture": { "type": "path", "value": "plan.png" },
            "spare": { "type": "scalar" },
        },
        "nodes": {
            "ball": { "type": "cloud", "wires": { "steps": ["emit", "hit", "move", "paint", "wall"] } },
            "emit": { "type": "emit_burst", "values": { "count": 1, "position": [0, 1, 0] } },
            "move": { "type": "simulate" },
            "far": { "type": "sphere_mesh", "values": { "radius": 50 } },
            "mesh": { "type": "mesh_from_file", "parameters": { "path": "mesh" }, "wires": { "fallback": "far" } },
            "hit": { "type": "collide_mesh", "values": { "bounce": 0, "size": 0 }, "wires": { "mesh": "mesh" } },
            "wall": { "type": "draw_mesh", "wires": { "mesh": "mesh" } },
            "picture": { "type": "image_from_file", "parameters": { "path": "picture" } },
            "top": { "type": "sample_image", "values": { "uv": [0.5, 0.9, 0], "smooth": false }, "wires": { "image": "picture" } },
            "paint": { "type": "set", "values": { "name": "colour" }, "wires": { "value": "top" } },
        },
    });
    graph.to_string().into_bytes()
}

fn plan() -> Vec<u8> {
    floe_examples::files().find(|file| file.path == "assets/plan.png").unwrap().bytes.into()
}

fn ball(substeps: u32) -> Effect {
    let obj =
        floor(0.0).map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat() + "f 1 3 2\nf 1 4 3\n";
    let files = [("g.floe", text(substeps)), ("plan.png", plan()), ("floor.obj", obj.into())];
    Effect::from_source(Arc::new(MemoryFiles::from_iter(files)), "g.floe").unwrap()
}

fn on_floor(substeps: u32) -> Effect {
    let (mut effect, positions) = (ball(substeps), &floor(0.0));
    effect
        .set_mesh("mesh", MeshArrays { positions, triangles: &FACES, ..Default::default() })
        .unwrap();
    effect
}

fn up(effect: &Effect, attribute: &str) -> f32 {
    effect.cloud("ball").unwrap().floats::<3>(attribute).unwrap()[1][0]
}

/// The floor rises 3 units a second.
fn lift(effect: &mut Effect, frames: u32) {
    for _ in 0..frames {
        effect.set_pose("mesh", &floor(0.3 * effect.frame() as f32)).unwrap();
        effect.step().unwrap();
    }
}

#[test]
fn a_mesh_from_arrays_does_what_its_file_does() {
    let [mut given, mut read] = [on_floor(1), ball(1)];
    read.set("mesh", "floor.obj").unwrap();
    for effect in [&mut given, &mut read] {
        effect.step().unwrap();
        effect.write("ball", "velocity", &[[0.3_f32, -4.0, 0.1]][..]).unwrap();
        effect.run(6).unwrap();
    }
    assert!(up(&given, "position").abs() < 1e-3);
    assert_eq!(given.hash(), read.hash());
}

#[test]
fn a_posed_mesh_pushes_at_its_own_speed_with_any_substeps_and_then_stands_still() {
    for substeps in [1, 4] {
        let mut effect = on_floor(substeps);
        lift(&mut effect, 8);
        assert!((up(&effect, "velocity") - 3.0).abs() < 1e-3, "{}", up(&effect, "velocity"));
        assert!((up(&effect, "position") - 2.1).abs() < 0.01, "{}", up(&effect, "position"));
        effect.write("ball", "velocity", &[[0.0_f32, -1.0, 0.0]][..]).unwrap();
        effect.run(3).unwrap();
        assert!(up(&effect, "velocity").abs() < 1e-3);
    }
}

#[test]
fn copies_snapshots_and_states_each_keep_their_own_pose() {
    let mut effect = on_floor(2);
    lift(&mut effect, 3);
    let (mut copy, snapshot, state) =
        (effect.clone(), effect.snapshot(), effect.save_state().unwrap());
    copy.set_pose("mesh", &floor(-9.0)).unwrap();
    copy.run(2).unwrap();
    lift(&mut effect, 2);
    assert!(up(&copy, "position") == 1.0 && up(&effect, "position") > 1.1);

    let refusal = ball(2).load_state(&state).unwrap_err().to_string();
    assert!(refusal.contains("first give `mesh`"), "{refusal}");
    let mut loaded = on_floor(2);
    loaded.load_state(&state).unwrap();
    assert!((loaded.scene().layers[0].bounds().max.y - 0.6).abs() < 1e-6);
    copy.restore(&snapshot);
    for other in [&mut copy, &mut loaded] {
        lift(other, 2);
        assert_eq!(other.hash(), effect.hash());
    }
}

#[test]
fn a_picture_from_bytes_has_its_top_row_first_and_can_be_replaced() {
    let mut effect = ball(1);
    for (top, wanted) in
        [([255, 0, 0, 255], [1.0, 0.0, 0.0, 1.0]), ([0, 255, 0, 51], [0.0, 1.0, 0.0, 0.2])]
    {
        effect.set_image("picture", [1, 2], [top, [0, 0, 255, 255]].as_flattened()).unwrap();
        effect.step().unwrap();
        assert_eq!(
            effect.cloud("ball").unwrap().floats("colour").unwrap().map(|part| part[0]),
            wanted
        );
    }
}

#[test]
fn what_cannot_stand_in_is_refused_and_changes_nothing() {
    let (mut effect, positions) = (on_floor(1), &floor(0.0));
    let good = MeshArrays { positions, triangles: &FACES, ..Default::default() };
    let refusals = [
        (effect.set_mesh("mseh", good), "did you mean `mesh`"),
        (effect.set_mesh("spare", good), "only a path"),
        (effect.set_mesh("picture", good), "not the kind of thing"),
        (effect.set_mesh("mesh", MeshArrays { triangles: &[[0, 1, 4]], ..good }), "uses vertex 4"),
        (effect.set_mesh("mesh", MeshArrays { uvs: &[[0.0; 2]], ..good }), "but 1 UVs"),
        (effect.set_mesh("mesh", MeshArrays { uvs: &[[f32::NAN; 2]; 4], ..good }), "not a finite"),
        (effect.set_image("mesh", [1, 1], &[0; 4]), "not the kind of thing"),
        (effect.set_image("picture", [0, 1], &[]), "pixels a side"),
        (effect.set_image("picture", [2, 1], &[0; 4]), "8 bytes, not 4"),
        (effect.set_pose("mesh", &positions[1..]), "but 3 positions"),
        (effect.set_pose("mesh", &floor(f32::NAN)), "must be numbers"),
        (effect.set_pose("picture", positions), "a mesh before a pose"),
        (effect.save("never.floe"), "written or given"),
    ];
    for (outcome, cause) in refusals {
        let said = outcome.unwrap_err().to_string();
        assert!(said.contains(cause), "{said}");
    }
    let mut untouched = on_floor(1);
    [&mut effect, &mut untouched].into_iter().for_each(|effect| lift(effect, 6));
    assert_eq!(effect.hash(), untouched.hash());
}

#[test]
fn the_record_of_what_was_set_has_an_end() {
    let (mut effect, folder) = (ball(1), tempfile::tempdir().unwrap());
    for value in 0..260_000 {
        effect.set("spare", value).unwrap();
    }
    effect.step().unwrap();
    let state = effect.save_state().unwrap();
    assert!(state.len() < 1 << 20 && ball(1).load_state(&state).is_ok());
    assert!(effect.save(folder.path().join("g.floe")).unwrap_err().to_string().contains("forgot"));
    effect.rewind();
    effect.save(folder.path().join("g.floe")).unwrap();
}

#[test]
fn a_host_is_told_once_of_each_file_to_fetch() {
    let files = Arc::new(FetchedFiles::default());
    files.add("fx/g.floe", text(1));
    assert!(Effect::from_source(files.clone(), "fx/g.floe").is_err());
    assert_eq!(Vec::from_iter(files.missed()), ["fx/plan.png"]);
    assert!(Effect::from_source(files.clone(), "fx/g.floe").is_err() && files.missed().is_empty());
    assert!(files.add("fx/./plan.png", plan()) && !files.add("fx/plan.png", Vec::new()));
    assert!(Effect::from_source(files, "fx/g.floe").is_ok());
}

#[test]
fn a_baked_volume_hides_and_shows_what_the_renderer_s_rays_do() {
    use floe_nodes::scene::{Fog, Ray, Shape};
    use glam::{Vec3, Vec4};

    let mut effect = Effect::open(floe_tests::root("examples/smoke.floe")).unwrap();
    effect.set("resolution", 24).unwrap();
    effect.run(40).unwrap();
    let volume = |layer: &floe_nodes::scene::Layer| match &layer.shape {
        Shape::Volume(volume) => Some(volume.clone()),
        _ => None,
    };
    let volume = effect.scene().layers.iter().find_map(volume).unwrap();
    let (baked, mut sums) = (volume.baked().unwrap(), [Vec4::ZERO; 2]);
    let [wide, high, deep] = baked.size;
    // Away from the lamp, where smoke has no bright rim.
    let way = -volume.medium().light.z.signum();
    for column in 0..wide * high {
        let (mut fog, mut colour) = (Fog::default(), Vec4::ZERO);
        let across = Vec3::new((column % wide) as f32 + 0.5, (column / wide) as f32 + 0.5, 0.0);
        let ray = Ray {
            origin: baked.corner + across * baked.voxel,
            direction: Vec3::Z * way,
            jitter: 0.5,
        };
        volume.lit().unwrap().march(&ray, [-1e3, 1e3], Vec4::ONE, &mut fog);
        for z in (0..deep).map(|z| if way > 0.0 { z } else { deep - 1 - z }) {
            let texel = baked.texels[z * wide * high + column];
            colour += texel / texel.w.max(1e-12) * (1.0 - (-texel.w).exp()) * (1.0 - colour.w);
        }
        sums = [sums[0] + fog.colour, sums[1] + colour];
    }
    assert!(sums[0].w > 1.0 && (sums[1] / sums[0]).abs_diff_eq(Vec4::ONE, 0.15), "{sums:?}");
}
