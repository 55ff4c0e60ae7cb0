//! Damaged files are read or refused; they never cause a panic.

use fastrand::Rng;
use floe_graph_core::io::import::{Model, read_curve};
use serde_json::{Value, json};

use super::gltf::{glb, scene};
use super::plain::{OBJ, PLY, STL, binary_stl};
use super::read_camera;
use super::write;

const SVG: &str = r#"<svg viewBox="0 0 9 9"><g transform="rotate(30)"><circle r="2"/>
    <path d="M1 1 q2 0 2 2 a3 4 0 1 0 5 5 c1 1 2 2 3 0 z"/></g></svg>"#;

/// Reads each file in every way, and demands that the damage spared some and spoilt others.
fn try_all(name: &str, files: impl Iterator<Item = Vec<u8>>) {
    let folder = tempfile::tempdir().unwrap();
    let mut outcomes = [0; 2];
    for bytes in files {
        let path = write(folder.path(), name, bytes);
        let model = Model::open(&path);
        for model in model.iter() {
            for name in model.clip_names() {
                assert!(model.pose(model.clip(name, 1.0).unwrap(), 0.7).is_ok());
            }
        }
        let any = model.is_ok() | read_curve(&path).is_ok() | read_camera(&path).is_ok();
        outcomes[usize::from(any)] += 1;
    }
    assert!(outcomes[0] > 0 && outcomes[1] > 0, "{name}: {outcomes:?}");
}

#[test]
fn damaged_bytes_never_cause_a_panic() {
    let (json, buffer) = scene();
    let files = [
        ("a.obj", format!("{OBJ}vt 0 1\nvn 0 0 1\nl 1 2 4\nf 1/1/1 3/1/1 2/1/1 -1/1/1").into()),
        ("a.stl", STL.into()),
        ("b.stl", binary_stl(1)),
        ("a.ply", PLY.into()),
        ("a.svg", SVG.into()),
        ("a.glb", glb(&json, &buffer)),
        ("draco.glb", include_bytes!("../../../fixtures/files/sail_draco.glb").into()),
        ("meshopt.glb", include_bytes!("../../../fixtures/files/sail_meshopt_khr.glb").into()),
    ];
    let words: [&[u8]; 8] =
        [b"-", b"e38", b"e-40", b"99999999999", b"\n", b" ", b"\xff\xff\xff\x7f", b"0"];
    let mut random = Rng::with_seed(1);
    for (name, clean) in files {
        let damaged = (0..500).map(|_| {
            let mut bytes: Vec<u8> = clean.clone();
            let at = random.usize(..bytes.len());
            match random.u8(..4) {
                0 => bytes.truncate(at),
                1 => bytes[at] = random.u8(..),
                2 => bytes[at] = random.u8(b'0'..=b'9'),
                _ => drop(bytes.splice(at..at, random.choice(words).unwrap().iter().copied())),
            }
            bytes
        });
        try_all(name, damaged);
    }
}

#[test]
fn no_value_anywhere_in_a_gltf_causes_a_panic() {
    fn pointers(value: &Value, here: String, all: &mut Vec<String>) {
        match value {
            Value::Array(items) => {
                (0..).zip(items).for_each(|(i, v)| pointers(v, format!("{here}/{i}"), all))
            }
            Value::Object(items) => {
                items.iter().for_each(|(k, v)| pointers(v, format!("{here}/{k}"), all))
            }
            _ => {}
        }
        all.push(here);
    }
    let (clean, buffer) = scene();
    let mut all = Vec::new();
    pointers(&clean, String::new(), &mut all);
    let values =
        [json!(0), json!(3), json!(5121), json!(u64::MAX), json!("MAT4"), json!([]), json!(null)];
    let files = all.iter().flat_map(|pointer| values.iter().map(move |value| (pointer, value)));
    try_all(
        "a.glb",
        files.map(|(pointer, value)| {
            let mut json = clean.clone();
            *json.pointer_mut(pointer).unwrap() = value.clone();
            glb(&json, &buffer)
        }),
    );
}
