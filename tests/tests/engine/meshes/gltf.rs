//! glTF: scenes, skins, morph targets, clips and cameras, against values worked out by formula.

use std::f32::consts::FRAC_1_SQRT_2 as HALF_ROOT;

use floe_graph_core::io::assets::Assets;
use floe_graph_core::io::import::{Lens, Model};
use glam::Vec3;
use serde_json::{Value, json};

use super::read_camera;
use super::{areas, assert_near, assert_refused, cached, open, posed, write};

/// A triangle with one morph target and a skin of two joints, and the bytes of its buffer.
pub fn scene() -> (Value, Vec<u8>) {
    let lists: [(&str, usize, &[f32]); 9] = [
        ("VEC3", 3, &[0., 0., 0., 2., 0., 0., 0., 1., 0.]),
        ("VEC3", 3, &[0., 0., 0., 0., 0., 0., 0., 0., 4.]),
        ("VEC4", 3, &[0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0.]),
        ("VEC4", 3, &[1., 0., 0., 0., 1., 0., 0., 0., 0.5, 0.5, 0., 0.]),
        ("SCALAR", 2, &[0., 2.]),
        ("VEC4", 2, &[0., 0., 0., 1., 0., 0., -HALF_ROOT, -HALF_ROOT]),
        ("SCALAR", 2, &[0., 1.]),
        ("VEC3", 6, &[0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 12., 0., 0., 8., 0., 0., 0., 0.]),
        ("SCALAR", 1, &[0.]),
    ];
    let (mut bytes, mut accessors) = (Vec::new(), Vec::new());
    for (shape, count, numbers) in lists {
        accessors.push(json!({
            "bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "type": shape, "count": count
        }));
        bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }
    let clip = |name, node, path, output, interpolation| {
        json!({
            "name": name,
            "samplers": [{ "input": 4, "output": output, "interpolation": interpolation }],
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }]
        })
    };
    let json = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, 1, 3] }, {}],
        "nodes": [
            { "mesh": 0, "skin": 0, "translation": [0, 0, 7] },
            { "children": [2] },
            {},
            { "children": [4], "rotation": [0, HALF_ROOT, 0, HALF_ROOT], "scale": [2, 2, 2] },
            { "camera": 0, "translation": [0, 0, 5] }
        ],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.1 } }],
        "meshes": [{ "primitives": [{
            "attributes": { "POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3 },
            "targets": [{ "POSITION": 1 }]
        }] }],
        "skins": [{ "joints": [1, 2] }],
        "animations": [
            clip("Bend", 2, "rotation", 5, "LINEAR"),
            clip("Swell", 0, "weights", 6, "LINEAR"),
            clip("Snap", 0, "weights", 6, "STEP"),
            clip("Rise", 1, "translation", 7, "CUBICSPLINE")
        ],
        "images": [{ "uri": "missing.png" }],
        "accessors": accessors,
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "byteLength": bytes.len() }]
    });
    (json, bytes)
}

pub fn glb(json: &Value, bytes: &[u8]) -> Vec<u8> {
    let text = json.to_string();
    let word = |number: usize| (number as u32).to_le_bytes();
    let header =
        [*b"glTF", word(2), word(28 + text.len() + bytes.len()), word(text.len()), *b"JSON"];
    [header.as_flattened(), text.as_bytes(), &word(bytes.len()), b"BIN\0", bytes].concat()
}

pub fn changed(change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let (mut json, bytes) = scene();
    change(&mut json);
    glb(&json, &bytes)
}

fn model() -> Model {
    open("a.glb", changed(|_| {})).unwrap()
}

#[test]
fn the_mesh_is_the_stored_vertices_with_their_nodes_transform() {
    assert_near(model().mesh().positions()[1], [2.0, 0.0, 7.0]);
}

#[test]
fn a_mirrored_node_still_faces_outwards() {
    let mirrored = open("a.glb", changed(|json| json["nodes"][0]["scale"] = json!([-1, 1, 1])));
    assert_eq!(areas(mirrored.unwrap().mesh()).sum::<Vec3>(), Vec3::Z);
}

#[test]
fn a_skin_follows_its_joints_the_short_way_round_at_an_even_rate() {
    let (sin, cos) = 22.5_f32.to_radians().sin_cos();
    let pose = posed(&model(), "Bend", 0.5);
    assert_near(pose[0], [0.0, 0.0, 0.0]);
    assert_near(pose[1], [2.0 * cos, 2.0 * sin, 0.0]);
    assert_near(pose[2], [-sin / 2.0, (1.0 + cos) / 2.0, 0.0]);
    assert_near(posed(&model(), "", 99.0)[1], [0.0, 2.0, 0.0]);
}

#[test]
fn morph_targets_blend_or_step() {
    assert_near(posed(&model(), "Swell", 0.5)[2], [0.0, 1.0, 1.0]);
    assert_near(posed(&model(), "snap", 1.9)[2], [0.0, 1.0, 0.0]);
    assert_near(posed(&model(), "snap", 2.0)[2], [0.0, 1.0, 4.0]);
}

#[test]
fn a_spline_reproduces_the_cubic_that_its_keys_were_taken_from() {
    assert_near(posed(&model(), "Rise", 1.5)[0], [0.0, 1.5 * 1.5 * 1.5, 0.0]);
}

#[test]
fn a_sparse_accessor_replaces_the_elements_that_it_lists() {
    let bytes = changed(|json| {
        let zero = json["accessors"][8]["byteOffset"].clone();
        json["accessors"][1] = json!({ "componentType": 5126, "type": "VEC3", "count": 3, "sparse": {
            "count": 1,
            "indices": { "bufferView": 0, "byteOffset": zero, "componentType": 5125 },
            "values": { "bufferView": 0, "byteOffset": 12 }
        } });
    });
    let pose = posed(&open("a.glb", bytes).unwrap(), "Swell", 2.0);
    assert_eq!(pose, [2.0 * Vec3::X, 2.0 * Vec3::X, Vec3::Y]);
}

#[test]
fn an_unknown_clip_lists_the_known_ones() {
    let message = model().clip("Bent", 24.0).unwrap_err().to_string();
    assert!(
        message.ends_with("`Bend`, `Swell`, `Snap`, `Rise`; did you mean `Bend`?"),
        "{message}"
    );
    assert_eq!(model().clip("Rise", 24.0).unwrap().duration(), 2.0);
}

#[test]
fn a_buffer_lies_beside_the_file_or_inside_it() {
    let (mut json, bytes) = scene();
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "the data.bin", bytes);
    json["buffers"][0]["uri"] = json!("the%20data.bin");
    let beside = Model::open(&write(folder.path(), "a.gltf", format!("\u{feff}{json}"))).unwrap();
    assert_eq!(beside.mesh().positions(), model().mesh().positions());
    assert_refused("a.gltf", json.to_string(), "buffer `the data.bin` cannot be read");

    // Eight zero bytes and 1.0 as a float, again and again.
    let embedded = format!("data:application/gltf-buffer;base64,{}", "AAAAAAAAAAAAAIA/".repeat(30));
    json["buffers"][0]["uri"] = json!(embedded);
    json["animations"] = json!([]);
    assert_near(open("a.gltf", json.to_string()).unwrap().mesh().positions()[2], [0.0, 0.0, 8.0]);
}

#[test]
fn the_camera_takes_its_parents_transform_without_their_scale() {
    let folder = tempfile::tempdir().unwrap();
    let camera = read_camera(&write(folder.path(), "a.glb", changed(|_| {}))).unwrap();
    assert_near(camera.position, [10.0, 0.0, 0.0]);
    assert_near(camera.rotation * Vec3::NEG_Z, [-1.0, 0.0, 0.0]);
    assert_eq!(camera.lens, Lens::Perspective { vertical_fov: 0.5 });
}

#[test]
fn what_cannot_be_read_is_named() {
    let refused = |pointer: &str, value: Value, cause| {
        let bytes = changed(|json| {
            let (owner, key) = pointer.rsplit_once('/').unwrap();
            json.pointer_mut(owner).unwrap()[key] = value;
        });
        assert_refused("a.glb", bytes, cause);
    };
    refused("/extensionsRequired", json!(["KHR_gaussian_splatting"]), "`KHR_gaussian_splatting`");
    refused("/asset/version", json!("1.0"), "export it as glTF 2.0");
    refused("/buffers/0/uri", json!("unknown-scheme://a.bin"), "fetches nothing");
    refused("/accessors/0/count", json!(1_000_000_000), "claims 1000000000");
    refused("/nodes/2/children", json!([1]), "within itself");
    refused("/skins/0/joints", json!([1]), "joint 1 is used");
    refused("/meshes/0/primitives/0/mode", json!(0), "no faces");
    let unstored = json!({ "componentType": 5126, "type": "VEC3", "count": 40_000_000 });
    assert_refused("a.glb", changed(|json| json["accessors"][0] = unstored), "claims 40000000");
    let looks_only = changed(|json| json["extensionsRequired"] = json!(["KHR_texture_basisu"]));
    assert!(open("a.glb", looks_only).is_ok());
}

#[test]
fn a_file_is_read_again_when_its_buffer_arrives_or_changes() {
    let (mut json, bytes) = scene();
    json["buffers"][0]["uri"] = json!("a.bin");
    let folder = tempfile::tempdir().unwrap();
    let assets = Assets::new(folder.path());
    write(folder.path(), "a.gltf", json.to_string());
    assert!(cached(&assets, "a.gltf").is_err());
    write(folder.path(), "a.bin", &bytes);
    assert!(cached(&assets, "a.gltf").is_ok());
    write(folder.path(), "a.bin", &bytes[..8]);
    assert!(!assets.stamps().iter().all(|stamp| stamp.is_current()));
    assert!(cached(&assets, "a.gltf").is_err());
}
