//! Copies of meshes: their scale, their choice, the way that they face, and their feet.

use floe_nodes::Effect;
use floe_nodes::scene::{Bounds, Camera, Layer, Scene, Shape};
use glam::{Vec3, vec3};
use serde_json::{Value, json};

use super::bench::{Bench, root};
use super::drawn::scenes;

/// `count` particles that go at `velocity` and face that way, drawn with these values.
fn crowd(count: u32, velocity: [f32; 3], mut values: Value) -> Bench {
    if let Some(file) = values["file"].as_str() {
        values["file"] = root(file).to_str().unwrap().into();
    }
    Bench::of(
        &["emit", "move", "align", "draw"],
        json!({
            "emit": { "type": "emit_burst", "values": { "count": count, "velocity": velocity } },
            "move": { "type": "simulate" },
            "align": { "type": "align" },
            "box": { "type": "box_mesh", "values": { "size": [1, 2, 3] } },
            "ball": { "type": "sphere_mesh" },
            "draw": { "type": "draw_instances", "values": values, "wires": { "mesh": "box" } },
        }),
    )
}

fn vertices(layer: &Layer, row: usize) -> Vec<Vec3> {
    let (posed, placing) = (layer.posed(row).unwrap(), layer.placing(row));
    (0..posed.mesh().positions().len())
        .map(|at| placing.transform_point3(posed.position(at)))
        .collect()
}

/// The median speed of the soles that are on the ground, over two seconds.
fn slip(bench: &Bench) -> f32 {
    bench.change(|graph| graph["settings"]["fps"] = 60.into());
    let poses =
        Vec::from_iter(scenes(bench, 130)[10..].iter().map(|it| vertices(&it.layers[0], 0)));
    let all = Bounds::of(poses.concat());
    let ground = all.min.y + 0.008 * all.size().y;
    let planted = poses
        .windows(2)
        .flat_map(|two| two[0].iter().zip(&two[1]))
        .filter(|(a, b)| a.y.max(b.y) < ground);
    let mut speeds = Vec::from_iter(planted.map(|(&a, &b)| (b - a).with_y(0.0).length() * 60.0));
    speeds.sort_by(f32::total_cmp);
    speeds[speeds.len() / 2]
}

#[test]
fn feet_stay_where_they_are_put_from_a_stroll_to_a_sprint() {
    for (speed, size) in [(0.3, 1.0), (1.2, 1.0), (2.2, 1.0), (3.5, 1.0), (5.0, 1.0), (3.0, 2.0)] {
        let values = json!({ "file": "examples/assets/figure.glb", "clip": "stand, walk,run", "poses": 32, "match_speed": true, "size": size });
        let slip = slip(&crowd(1, [-0.6 * speed, 0.0, 0.8 * speed], values));
        println!("{speed} m/s: the feet slide at {slip}");
        assert!(slip < 0.1 * speed, "{slip} at {speed}");
    }
    // This one faces +X, against glTF's habit.
    let values = json!({ "file": "examples/assets/hound.glb", "poses": 32, "match_speed": true });
    let slip = slip(&crowd(1, [0.0, 0.0, 1.0], values));
    assert!(slip < 0.3, "{slip}");
}

#[test]
fn clips_that_cannot_match_a_speed_are_refused_with_their_own_speeds() {
    for (clip, cause) in
        [("run, walk", "3.5"), ("stand", "0.000"), ("walk, trot", "no clip `trot`")]
    {
        let values =
            json!({ "file": "examples/assets/figure.glb", "clip": clip, "match_speed": true });
        let outcome = crowd(1, [1.0, 0.0, 0.0], values).floe("run g.floe");
        assert!(outcome.status == 1 && outcome.err.contains(cause), "{}", outcome.err);
    }
}

#[test]
fn matching_a_speed_does_not_change_the_hash() {
    let [plain, matched] = [false, true].map(|is_on| {
        let values = json!({ "file": "examples/assets/figure.glb", "match_speed": is_on });
        crowd(3, [1.0, 0.0, 0.0], values).floe("run g.floe --json").json()["hash"].clone()
    });
    assert_eq!(plain, matched);
}

#[test]
fn a_character_faces_the_way_that_it_goes_even_while_it_stands() {
    let bench = crowd(
        1,
        [0.0, 0.0, -1e-3],
        json!({ "file": "examples/assets/figure.glb", "clip": "stand" }),
    );
    for _ in ["from its File", "from a Mesh from File"] {
        let all = vertices(&scenes(&bench, 20)[19].layers[0], 0);
        // Its shoulders lie across its way, and its toes reach further than its heels.
        let (whole, feet) =
            (Bounds::of(all.clone()), Bounds::of(all.into_iter().filter(|at| at.y < 0.05)));
        assert!(
            whole.size().x > 1.1 * whole.size().z && feet.centre().z < -0.02,
            "{whole:?} {feet:?}"
        );
        bench.change(|graph| {
            let values = json!({ "path": root("examples/assets/figure.glb"), "clip": "stand" });
            graph["nodes"]["box"] = json!({ "type": "mesh_from_file", "values": values });
            graph["nodes"]["draw"]["values"] = json!({});
        });
    }
}

#[test]
fn scale_is_along_the_particles_axes_after_the_mesh_has_been_turned_to_face_forward() {
    for (forward, size) in
        [("auto", [1.0, 2.0, 3.0]), ("-z", [3.0, 2.0, 1.0]), ("+y", [2.0, 1.0, 3.0])]
    {
        let bench = crowd(
            1,
            [1e-3, 0.0, 0.0],
            json!({ "forward": forward, "size": 2, "scale": [5, 0.5, -1] }),
        );
        let (layer, wanted) =
            (&scenes(&bench, 1)[0].layers[0], Vec3::from(size) * vec3(10.0, 1.0, 2.0));
        assert!(Bounds::of(vertices(layer, 0)).size().abs_diff_eq(wanted, 1e-4), "{forward}");
        assert!(layer.bounds().size().abs_diff_eq(wanted, 1e-4));

        // A mirrored copy still encloses its volume, and is not inside out.
        bench.floe("run g.floe --out a.obj").ok();
        let model = floe_graph_core::io::import::Model::open(&bench.path("a.obj")).unwrap();
        let cone = |at| model.mesh().corners(at).map(|it| it / 6.0_f32.cbrt());
        let volume: f32 = (0..12).map(cone).map(|[a, b, c]| a.dot(b.cross(c))).sum();
        assert!((volume / wanted.element_product() - 1.0).abs() < 1e-3, "{volume}");
    }
}

#[test]
fn each_particle_has_one_of_several_meshes_by_number_or_by_chance() {
    let bench = crowd(900, [1.0, 0.0, 0.0], json!({ "meshes": 3 }));
    bench.change(|graph| {
        graph["nodes"]["draw"]["wires"] =
            json!({ "mesh": "box", "mesh_1": "ball", "mesh_2": "box" })
    });
    let rows = |scene: &Scene| -> Vec<Vec<usize>> {
        let rows = |it: &Layer| {
            (0..it.count).map(|row| it.particles.as_ref().unwrap().rows.at(row)).collect()
        };
        scene.layers.iter().map(rows).collect()
    };
    let by_chance = scenes(&bench, 2);
    assert!(
        rows(&by_chance[0]) == rows(&by_chance[1]) && rows(&by_chance[0]).concat().len() == 900
    );
    assert!(by_chance[0].layers.iter().all(|layer| (250..350).contains(&layer.count)));
    let triangles = |layer: &Layer| layer.posed(0).unwrap().mesh().triangles().len();
    assert!(by_chance[0].layers.iter().map(|it| triangles(it) == 12).eq([true, false, true]));

    bench.change(|graph| {
        graph["nodes"]["id"] = json!({ "type": "expression", "values": { "formula": "id - 7" } });
        graph["nodes"]["draw"]["wires"]["choice"] = "id".into();
    });
    for (index, rows) in rows(&scenes(&bench, 1)[0]).into_iter().enumerate() {
        assert!(rows.len() == 300 && rows.iter().all(|row| (row + 2) % 3 == index));
    }
}

pub fn every_way() -> Vec<(String, Scene)> {
    let values = json!({ "file": "examples/assets/figure.glb", "clip": "walk, run", "blend": 0.4, "phase": 0.3, "scale": [1.2, 0.8, -1.5] });
    let bench = crowd(1, [0.1, 0.0, 0.1], values);
    let mut effect = Effect::open(bench.path("g.floe")).unwrap();
    effect.step().unwrap();
    let scene = Scene {
        camera: Some(Camera::looking(vec3(0.5, 1.0, 2.5), Vec3::Y * 0.7, 40.0)),
        ..effect.scene()
    };
    assert!(matches!(&scene.layers[0].shape, Shape::Mesh(poses) if poses.len() == 16));
    vec![
        ("a lit figure".into(), Scene { lights: super::lights::rig(), ..scene.clone() }),
        ("a figure".into(), scene),
    ]
}
