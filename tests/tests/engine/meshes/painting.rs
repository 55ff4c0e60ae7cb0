//! Materials in a graph: read at a location, passed on, and set.

use floe_graph_core::geometry::Mesh;
use floe_graph_core::io::assets::Assets;
use floe_nodes::scene::{Lister, Shape};
use floe_tests::{Graph, Running};
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::materials::{BLUE, GREEN, RED, picture, skin, textured};
use super::write;

/// A particle that was born on a mesh.
struct Speck {
    position: Vec3,
    uv: Vec2,
    colour: Vec4,
    emission: Vec4,
}

/// Emits from the node `mesh`, with `t.png`, a glowing `a.glb` and `bare.obj` at hand.
fn scatter(weight: &str, nodes: Value) -> (Graph, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let mut material = skin();
    material["emissiveFactor"] = json!([0, 0.5, 0]);
    material["emissiveTexture"] = json!({ "index": 0 });
    let crisp = |json: &mut Value| {
        json["samplers"] = json!([{ "magFilter": 9728 }]);
        json["textures"][0]["sampler"] = json!(0);
    };
    write(folder.path(), "a.glb", textured(material, &picture(255), crisp));
    write(folder.path(), "t.png", picture(255));
    write(folder.path(), "bare.obj", "v 1 0 1\nv 3 0 1\nv 3 0 -3\nv 1 0 -3\nf 1 2 3 4");
    let nodes = nodes.to_string();
    let common = format!(
        r#""file": {{"type": "mesh_from_file", "values": {{"path": "a.glb"}}}},
        "image": {{"type": "image_from_file", "values": {{"path": "t.png"}}}},
        "on": {{"type": "random_point_on_mesh", "values": {{"weight": "{weight}"}}, "wires": {{"mesh": "mesh"}}}},
        "read": {{"type": "read_location", "wires": {{"mesh": "mesh", "location": "on.location"}}}},
        "dye": {{"type": "set_colour", "wires": {{"colour": "read.colour"}}}},
        "glow": {{"type": "set", "values": {{"name": "glow"}}, "wires": {{"value": "read.emission"}}}},
        "uv": {{"type": "set", "values": {{"name": "uv"}}, "wires": {{"value": "read.uv"}}}},
        "draw": {{"type": "draw_mesh", "wires": {{"mesh": "mesh"}}}},
        "emit": {{"type": "emit_burst", "wires": {{"position": "on.position", "on_birth": ["dye", "glow", "uv"]}}}},
        {}"#,
        &nodes[1..nodes.len() - 1]
    );
    (Graph { assets: Assets::new(folder.path()), ..Graph::of(&["emit", "draw"], &common) }, folder)
}

fn specks(weight: &str, nodes: Value) -> Vec<Speck> {
    let (graph, _folder) = scatter(weight, nodes);
    let run = crate::on_any_threads(&graph, 1);
    let colour =
        |name, row: usize| Vec4::from(run.first().floats::<4>(name).unwrap().map(|it| it[row]));
    let places = run.vectors("position").into_iter().zip(run.vectors("uv")).enumerate();
    let speck = |(row, (position, uv)): (usize, (Vec3, Vec3))| Speck {
        position,
        uv: uv.truncate(),
        colour: colour("colour", row),
        emission: colour("glow", row),
    };
    let specks = Vec::from_iter(places.map(speck));
    assert_eq!(specks.len(), 1000);
    specks
}

/// What the picture shows.
fn pixel(uv: Vec2) -> Vec4 {
    match (uv.x.fract() < 0.5, uv.y.fract() < 0.5) {
        (true, false) => RED,
        (false, false) => GREEN,
        (true, true) => BLUE,
        (false, true) => Vec4::ONE,
    }
}

fn moved(scale: [i32; 3]) -> Value {
    json!({
        "bent": { "type": "deform_mesh", "values": { "offset": [0, 1, 0] }, "wires": { "mesh": "file" } },
        "mesh": { "type": "transform_mesh", "values": { "scale": scale }, "wires": { "mesh": "bent" } }
    })
}

#[test]
fn dust_takes_the_colour_and_glow_of_a_skin_that_is_posed_bent_and_mirrored() {
    for Speck { uv, colour, emission, .. } in
        [[1, 2, 1], [-1, 1, 1]].into_iter().flat_map(|scale| specks("area", moved(scale)))
    {
        assert_eq!((colour, emission), (pixel(uv), Vec4::new(0.0, pixel(uv).y / 2.0, 0.0, 1.0)));
    }
}

#[test]
fn emission_can_follow_the_texture_or_the_glow() {
    let white =
        |weight| specks(weight, moved([1; 3])).iter().filter(|it| it.colour == Vec4::ONE).count();
    // The triangle is half blue, and a quarter each red and white.
    for (weight, expected) in [("area", 250), ("colour", 500), ("emission", 1000)] {
        assert!(white(weight).abs_diff(expected) < 50, "{weight}: {}", white(weight));
    }
}

fn set(mesh: &str, values: Value, wires: &[&str]) -> Value {
    let mut node = json!({ "type": "set_material", "values": values, "wires": { "mesh": mesh } });
    wires.iter().for_each(|port| node["wires"][port] = json!("image.image"));
    json!({
        "mesh": node,
        "plane": { "type": "plane_mesh", "values": { "width": 1, "depth": 1 } },
        "bare": { "type": "mesh_from_file", "values": { "path": "bare.obj" } }
    })
}

#[test]
fn set_material_tiles_a_picture_over_a_plane() {
    let values =
        json!({ "colour": [0.5, 1, 1, 1], "tiles": [3, 2, 0], "smooth": false, "strength": 4 });
    for speck in specks("area", set("plane", values, &["texture", "emission_texture"])) {
        let Vec3 { x, z, .. } = speck.position;
        assert!(speck.uv.abs_diff_eq(Vec2::new(3.0 * (x + 0.5), 2.0 * (0.5 - z)), 1e-5));
        assert_eq!(speck.colour, pixel(speck.uv) * Vec4::new(0.5, 1.0, 1.0, 1.0));
        assert_eq!(speck.emission, (pixel(speck.uv) * 4.0).with_w(1.0));
    }
}

#[test]
fn a_mesh_with_no_uvs_has_the_picture_across_its_box() {
    for speck in specks("area", set("bare", json!({ "smooth": false }), &["texture"])) {
        let Vec3 { x, z, .. } = speck.position;
        assert!(speck.uv.abs_diff_eq(Vec2::new((x - 1.0) / 2.0, (1.0 - z) / 4.0), 1e-5));
        assert_eq!(speck.colour, pixel(speck.uv));
    }
}

#[test]
fn set_material_keeps_a_meshs_own_pictures_unless_it_replaces_them() {
    for Speck { uv, colour, emission, .. } in
        specks("area", set("file", json!({ "strength": 6 }), &[]))
    {
        assert_eq!((colour, emission.y), (pixel(uv), 3.0 * pixel(uv).y));
    }
    let values = json!({ "replace": true, "emission": [2, 0, 0, 1] });
    for Speck { colour, emission, .. } in specks("area", set("file", values, &[])) {
        assert_eq!((colour, emission), (Vec4::ONE, Vec4::new(2.0, 0.0, 0.0, 1.0)));
    }
}

#[test]
fn a_painted_mesh_that_moves_stays_one_mesh_with_its_velocity() {
    let (graph, _folder) = scatter("area", set("file", json!({ "roughness": 0.25 }), &["texture"]));
    let mut run = graph.start();
    let [first, second] = [2, 1].map(|frames| {
        run.run(frames);
        let layer = Lister::default().list(&run).layers.remove(0);
        let Shape::Mesh(poses) = layer.shape else { panic!("no mesh is drawn") };
        poses[0].clone()
    });
    let shown =
        |mesh: &Mesh| (mesh.rest_id(), mesh.materials()[0].roughness, mesh.velocities().is_some());
    assert_ne!(first.positions(), second.positions());
    assert_eq!([shown(&first), shown(&second)], [(first.rest_id(), 0.25, true); 2]);
}
