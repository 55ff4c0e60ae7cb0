//! What a host with its own files, threads and messages needs.

use std::borrow::Cow;
use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, OnceLock};

use floe_nodes::{AssetSource, Effect, MemoryFiles};
use floe_tests::root;

/// The examples and some more files, in a folder that is not on disk.
fn packed(more: &[(&str, &str)]) -> Arc<MemoryFiles> {
    let examples = floe_examples::files().map(|file| (file.path, file.bytes));
    let files = examples.chain(more.iter().map(|(path, text)| (*path, text.as_bytes())));
    Arc::new(files.map(|(path, bytes)| (format!("pack/{path}"), bytes.to_vec())).collect())
}

/// A square of `2 * side * side` triangles, as an OBJ file.
fn sheet(side: usize, height: f32) -> String {
    let corners = |side| (0..side).flat_map(move |z| (0..side).map(move |x| (x, z)));
    let vertices = corners(side + 1).map(|(x, z)| format!("v {x} {height} {z}\n"));
    let firsts = corners(side).map(|(x, z)| 1 + x + z * (side + 1));
    let face = |a: usize| format!("f {a} {} {} {}\n", a + side + 1, a + side + 2, a + 1);
    vertices.chain(firsts.map(face)).collect()
}

fn heights(effect: &Effect) -> Vec<f32> {
    effect.clouds().next().unwrap().floats::<3>("position").unwrap()[1].to_vec()
}

#[test]
fn examples_give_the_same_hash_from_memory_as_from_disk() {
    for name in ["ants", "campfire"] {
        let on_disk = Effect::open(root(&format!("examples/{name}.floe")));
        let in_memory = Effect::from_source(packed(&[]), &format!("pack/{name}.floe"));
        let [on_disk, in_memory] = [on_disk, in_memory].map(|effect| {
            let mut effect = effect.unwrap();
            effect.run(5).unwrap();
            assert!(effect.clouds().any(|cloud| !cloud.is_empty()));
            effect.hash()
        });
        assert_eq!(on_disk, in_memory, "{name}");
    }
}

#[test]
fn sequences_buffers_and_hints_come_from_the_source() {
    let graph = r#"{ "floe": 2, "parameters": { "mesh": { "type": "path" } }, "nodes": {
        "mesh": { "type": "mesh_from_file", "parameters": { "path": "mesh" },
            "wires": { "fallback": "ball" } },
        "ball": { "type": "sphere_mesh" },
        "spot": { "type": "random_point_on_mesh", "wires": { "mesh": "mesh" } },
        "emit": { "type": "emit_burst", "wires": { "position": "spot" } },
        "place": { "type": "set_position", "wires": { "position": "spot" } },
        "cloud": { "type": "cloud", "wires": { "steps": ["emit", "place"] } } } }"#;
    let gltf = r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5121, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 9 }],
        "buffers": [{ "uri": "../my%20data.bin", "byteLength": 9 }] }"#;
    let (low, high) = (sheet(1, 1.0), sheet(1, 9.0));
    let files = packed(&[
        ("graphs/a.floe", graph),
        ("art/wave_01.obj", &low),
        ("art/wave_99.obj", &high),
        ("art/flat.gltf", gltf),
        ("my data.bin", "\0\x07\0\x01\x07\0\0\x07\x01"),
    ]);
    let mut effect = Effect::from_source(files, "./pack/graphs/a.floe").unwrap();
    for (path, wanted) in [(r"..\art\wave_##.obj", 1.01..9.0), ("../art/flat.gltf", 7.0..7.01)] {
        effect.set("mesh", path).unwrap();
        effect.rewind();
        effect.run(10).unwrap();
        assert!(wanted.contains(&heights(&effect)[0]), "{path}: {}", heights(&effect)[0]);
    }
    let refusal = effect.set("mesh", "../art/Flat.gltf").unwrap_err().to_string();
    assert!(refusal.contains("no such file; did you mean `flat.gltf`?"), "{refusal}");
    // It is on disk, where the effect must not look.
    assert!(effect.set("mesh", root("examples/assets/ant.glb").to_str().unwrap()).is_err());
}

#[test]
fn a_file_that_a_source_lacked_is_asked_for_again() {
    struct Download(Arc<MemoryFiles>, OnceLock<String>);
    impl AssetSource for Download {
        fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
            let arrived = self.1.get().filter(|_| path == Path::new("pack/late.obj"));
            arrived.map_or_else(|| self.0.read(path), |text| Ok(text.as_bytes().into()))
        }
    }
    let source = Arc::new(Download(packed(&[]), OnceLock::new()));
    let mut effect = Effect::from_source(source.clone(), "pack/crawl.floe").unwrap();
    assert!(effect.set("mesh", "late.obj").is_err());
    source.1.set(sheet(1, 0.0)).unwrap();
    effect.set("mesh", "late.obj").unwrap();
}

/// It counts the threads of the whole process, so it runs itself again, alone.
#[test]
fn with_one_thread_no_other_is_ever_started() {
    const ALONE: &str = "FLOE_TEST_ALONE";
    if std::env::var_os(ALONE).is_none() {
        let name = "language::hosting::with_one_thread_no_other_is_ever_started";
        let mut again = Command::new(std::env::current_exe().unwrap());
        let output = again.args(["--exact", name]).env(ALONE, "1").output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        return assert!(output.status.success() && text.contains("1 passed"), "{text}");
    }
    // Threads are numbered as they start.
    let next_number = || {
        let id = format!("{:?}", std::thread::spawn(|| ()).thread().id());
        id.trim_matches(|letter: char| !letter.is_ascii_digit()).parse::<u64>().unwrap()
    };
    let files = packed(&[("large.obj", &sheet(120, 0.0))]);
    let started_with = |threads| {
        let before = next_number();
        for (graph, mesh) in [("crawl", "large.obj"), ("ants", "assets/hound.glb")] {
            let graph = format!("pack/{graph}.floe");
            let mut effect = Effect::from_source(files.clone(), &graph).unwrap();
            effect.set_threads(threads);
            effect.set("mesh", mesh).unwrap();
            effect.run(3).unwrap();
            assert!(!effect.scene().layers.is_empty());
        }
        next_number() - before - 1
    };
    assert_eq!(started_with(1), 0);
    assert!(started_with(2) > 0);
}

#[test]
fn an_error_gives_its_problems_as_data() {
    let graph = r#"{ "floe": 2, "nodes": {
        "cloud": { "type": "cloud", "wires": { "steps": "emit" } },
        "emit": { "type": "emit_burst",
            "values": { "count": "many" } } } }"#;
    let files = packed(&[("port.floe", graph), ("key.floe", "{ \"floe\": 2,\n\"nods\": {} }")]);
    for (file, node, port, line, words) in [
        ("pack/port.floe", &["emit"][..], Some("count"), Some(4), "expected a whole number"),
        ("pack/key.floe", &[], None, Some(2), "the file has no key `nods`"),
        ("pack/none.floe", &[], None, None, "cannot be read"),
    ] {
        let error = Effect::from_source(files.clone(), file).unwrap_err();
        let [problem] = error.problems() else { panic!("{error}") };
        assert_eq!(problem.node, node);
        assert_eq!((problem.port.as_deref(), problem.line), (port, line));
        assert_eq!(problem.file.as_deref(), Some(Path::new(file)));
        assert!(problem.message.starts_with(words), "{error}");
        assert!(error.to_string().ends_with(&problem.message), "{error}");
    }
}
