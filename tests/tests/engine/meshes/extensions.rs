//! glTF's rest pose, materials, instances and compression.

use floe_graph_core::geometry::Mesh;
use floe_graph_core::io::import::Model;
use floe_tests::{Graph, Running, root};
use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use super::gltf::{changed, glb, scene};
use super::read_camera;
use super::{areas, assert_near, assert_refused, open, posed, write};

/// The scene, changed once accessors 9, 10 and so on hold `lists`.
pub fn with(lists: &[(&str, usize, &[f32])], change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let (mut json, mut bytes) = scene();
    for (shape, count, numbers) in lists {
        json["accessors"].as_array_mut().unwrap().push(json!({
            "bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "type": shape, "count": count
        }));
        bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }
    json["bufferViews"][0]["byteLength"] = bytes.len().into();
    change(&mut json);
    glb(&json, &bytes)
}

#[test]
fn with_no_clip_the_skin_and_the_default_weights_still_apply() {
    let folder = tempfile::tempdir().unwrap();
    let highest = |has_clips: bool, play: &str| {
        let bytes = changed(|json| {
            json["nodes"][2]["translation"] = json!([0, 6, 0]);
            json["meshes"][0]["weights"] = json!([0.5]);
            json["animations"].as_array_mut().unwrap().retain(|_| has_clips);
        });
        let path = write(folder.path(), "a.glb", bytes);
        let mesh = json!({ "type": "mesh_from_file", "values": { "path": path, "play": play } });
        let nodes = r#""measure": {"type": "measure_mesh", "wires": {"mesh": "mesh"}},
            "emit": {"type": "emit_burst", "wires": {"position": "measure.max"}}"#;
        Graph::of(&["emit"], &format!(r#""mesh": {mesh}, {nodes}"#)).run(1).vectors("position")[0]
    };
    assert_near(highest(false, "loop"), [2.0, 6.0, 2.0]);
    assert_near(highest(true, "rest"), [2.0, 6.0, 2.0]);
    assert_near(highest(true, "still"), [2.0, 1.0, 7.0]);
}

#[test]
fn each_instance_is_placed_within_its_node_and_faces_outwards() {
    let lists: [(_, _, &[f32]); 3] = [
        ("VEC3", 2, &[10., 0., 0., 0., 20., 0.]),
        ("VEC4", 2, &[0., 0., 1., 0., 0., 0., 0., 1.]),
        ("VEC3", 2, &[1., 1., 1., -3., 1., 1.]),
    ];
    let instanced = |scales: u32| {
        with(&lists, |json| {
            let attributes = json!({ "TRANSLATION": 9, "ROTATION": 10, "SCALE": scales });
            json["nodes"][0] = json!({ "mesh": 0, "scale": [1, 2, 1], "extensions": {
                "EXT_mesh_gpu_instancing": { "attributes": attributes }
            } });
            json["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
        })
    };
    let model = open("a.glb", instanced(11)).unwrap();
    assert_near(model.mesh().positions()[1], [8.0, 0.0, 0.0]);
    assert_near(model.mesh().positions()[4], [-6.0, 40.0, 0.0]);
    assert_eq!(areas(model.mesh()).collect::<Vec<_>>(), [2.0 * Vec3::Z, 6.0 * Vec3::Z]);
    assert_near(posed(&model, "Swell", 2.0)[5], [0.0, 42.0, 4.0]);
    assert_refused("a.glb", instanced(0), "one list has 2 instances, and another 3");
}

fn with_material(material: Value) -> Model {
    let lists: [(_, _, &[f32]); 2] =
        [("VEC2", 3, &[0.; 6]), ("VEC2", 3, &[0., 0., 1., 0., 0., 1.])];
    let bytes = with(&lists, |json| {
        json["materials"] = json!([material]);
        let primitive = &mut json["meshes"][0]["primitives"][0];
        primitive["material"] = json!(0);
        primitive["attributes"]["TEXCOORD_0"] = json!(9);
        primitive["attributes"]["TEXCOORD_1"] = json!(10);
    });
    open("a.glb", bytes).unwrap()
}

#[test]
fn uvs_are_those_at_which_the_base_colour_is_read() {
    let assert_uvs = |texture: Value, expected: [[f32; 2]; 3]| {
        let model =
            with_material(json!({ "pbrMetallicRoughness": { "baseColorTexture": texture } }));
        for (found, expected) in model.mesh().uvs().unwrap().iter().zip(expected) {
            assert!(found.distance(Vec2::from(expected)) < 1e-6, "{found} is not {expected:?}");
        }
    };
    assert_uvs(json!({ "index": 0, "texCoord": 1 }), [[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]]);
    // A quarter turn about the bottom left corner takes u up the picture, and v to the right.
    let turn = std::f32::consts::FRAC_PI_2;
    let transform =
        json!({ "offset": [0, 1], "rotation": turn, "scale": [0.5, 0.25], "texCoord": 1 });
    let texture = json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } });
    assert_uvs(texture, [[0.0, 0.0], [0.0, 0.5], [0.25, 0.0]]);
}

#[test]
fn the_alpha_mode_decides_the_alpha() {
    for (mut material, expected) in [
        (json!({}), 1.0),
        (json!({ "alphaMode": "BLEND" }), 0.25),
        (json!({ "alphaMode": "MASK" }), 0.0),
        (json!({ "alphaMode": "MASK", "alphaCutoff": 0.25 }), 1.0),
    ] {
        material["pbrMetallicRoughness"] = json!({ "baseColorFactor": [1, 0.5, 0, 0.25] });
        assert_eq!(
            with_material(material).mesh().colours().unwrap()[0].to_array(),
            [1.0, 0.5, 0.0, expected]
        );
    }
}

#[test]
fn a_whole_number_may_have_a_point_anywhere() {
    fn with_points(json: &mut Value) {
        match json {
            Value::Array(items) => items.iter_mut().for_each(with_points),
            Value::Object(items) => items.values_mut().for_each(with_points),
            Value::Number(number) => *json = json!(number.as_f64()),
            _ => {}
        }
    }
    let [spelt, plain] =
        [changed(with_points), changed(|_| {})].map(|bytes| open("a.glb", bytes).unwrap());
    assert_eq!(posed(&spelt, "Bend", 0.5), posed(&plain, "Bend", 0.5));
}

#[test]
fn a_hidden_node_is_left_out_and_a_pointer_animates_a_node() {
    let hidden = json!({ "KHR_node_visibility": { "visible": false } });
    assert_refused("a.glb", changed(|json| json["nodes"][0]["extensions"] = hidden), "no faces");
    let target = json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": "/nodes/2/rotation" } } });
    let model =
        open("a.glb", changed(|json| json["animations"][0]["channels"][0]["target"] = target));
    assert_near(posed(&model.unwrap(), "Bend", 2.0)[1], [0.0, 2.0, 0.0]);
}

#[test]
fn a_camera_has_its_near_and_far_planes() {
    let folder = tempfile::tempdir().unwrap();
    let planes = |kind: &str, lens: Value| {
        let bytes = changed(|json| json["cameras"][0] = json!({ "type": kind, kind: lens }));
        read_camera(&write(folder.path(), "a.glb", bytes))
            .map(|camera| [camera.near, camera.far])
            .ok()
    };
    assert_eq!(planes("perspective", json!({ "yfov": 1, "znear": 2 })), Some([2.0, f32::INFINITY]));
    assert_eq!(
        planes("orthographic", json!({ "xmag": 1, "ymag": 1, "znear": 0, "zfar": 9 })),
        Some([0.0, 9.0])
    );
    assert_eq!(planes("perspective", json!({ "yfov": 1, "znear": 2, "zfar": 1 })), None);
}

#[test]
fn a_compressed_model_is_the_one_that_was_compressed() {
    let sail =
        |name: &str| Model::open(&root(&format!("tests/fixtures/files/{name}.glb"))).unwrap();
    let area = |mesh: &Mesh, positions: &[Vec3]| {
        areas(&mesh.deformed(positions.into()).unwrap()).sum::<Vec3>()
    };
    let plain = sail("sail");
    for name in ["sail_draco", "sail_meshopt", "sail_meshopt_khr"] {
        let packed = sail(name);
        let (mesh, original) = (packed.mesh(), plain.mesh());
        assert_eq!([mesh.positions().len(), mesh.triangles().len()], [25, 32], "{name}");
        let (rest, original_rest) = (packed.at_rest().unwrap(), plain.at_rest().unwrap());
        assert!(area(mesh, &rest).distance(area(original, &original_rest)) < 0.01, "{name}");
        let (swung, original_swung) = (posed(&packed, "Swing", 1.0), posed(&plain, "Swing", 1.0));
        for (vertex, position) in rest.iter().enumerate() {
            // Compression reorders the vertices, and rounds weights to 1 part in 255.
            let twin = original_rest
                .iter()
                .position(|other| other.distance(*position) < 0.005)
                .expect(name);
            assert!(swung[vertex].distance(original_swung[twin]) < 0.01, "{name}");
            assert!(
                mesh.uvs().unwrap()[vertex].distance(original.uvs().unwrap()[twin]) < 0.001,
                "{name}"
            );
            assert!(
                mesh.normals().unwrap()[vertex].distance(original.normals().unwrap()[twin]) < 0.02,
                "{name}"
            );
            assert!(
                mesh.colours().unwrap()[vertex].distance(original.colours().unwrap()[twin]) < 0.01,
                "{name}"
            );
        }
    }
}
