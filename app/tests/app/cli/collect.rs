//! `floe collect`: what it writes runs alone, and gives what the original did.

use std::fs;
use std::path::Path;

use floe_graph_core::base::disk::write_atomically;

use super::{floe, root};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";

/// A project whose files lie all over: two meshes of one name, a sequence, a muted reader, and
/// textures that a material names by a relative and by an absolute path.
fn scatter(top: &Path) {
    let picture = fs::read(root().join("examples/assets/plan.png")).unwrap();
    let far = top.join("far/maps/glow.png");
    let material =
        format!("newmtl m\nmap_Kd ../maps/skin.png\nKe 1 1 1\nmap_Ke {}\n", far.display());
    let graph = r#"{"floe": 2, "clouds": ["p"], "nodes": {
        "p": {"type": "cloud", "wires": {"steps": ["draw_a", "draw_b", "emit"]}},
        "a": {"type": "mesh_from_file", "values": {"path": "../art/models/thing.obj"}},
        "b": {"type": "mesh_from_file", "values": {"path": "../other/thing.obj"}},
        "c": {"type": "mesh_from_file", "values": {"path": "../other/wave_##.obj"}},
        "d": {"type": "emit_file", "muted": true, "values": {"path": "../other/rows.csv"}},
        "draw_a": {"type": "draw_mesh", "wires": {"mesh": "a"}},
        "draw_b": {"type": "draw_mesh", "wires": {"mesh": "b"}},
        "emit": {"type": "emit_mesh", "wires": {"mesh": "c"}}}}"#;
    for (path, bytes) in [
        ("graphs/it.floe", graph.as_bytes()),
        ("art/models/thing.obj", format!("mtllib thing.mtl\nusemtl m\n{TRIANGLE}").as_bytes()),
        ("art/models/thing.mtl", material.as_bytes()),
        ("art/maps/skin.png", &picture),
        ("far/maps/glow.png", &picture),
        ("other/thing.obj", TRIANGLE.replace("v 1 0 0", "v -1 0 0").as_bytes()),
        ("other/wave_01.obj", TRIANGLE.as_bytes()),
        ("other/wave_02.obj", TRIANGLE.replace("v 0 1 0", "v 0 2 0").as_bytes()),
        ("other/rows.csv", b"x,y,z\n1,2,3\n"),
    ] {
        write_atomically(&top.join(path), bytes).unwrap();
    }
}

/// The hash of a run, and its picture. Nothing may be missing.
fn outcome(folder: &Path, graph: &str) -> (String, Vec<u8>) {
    let words = ["render", graph, "--frames", "5", "--size", "96x64", "--out", "seen.png"];
    let outcome = floe(folder, &words);
    assert!(!outcome.err.contains("warning"), "{}", outcome.err);
    let hash = outcome.ok().lines().find(|line| line.starts_with("hash")).unwrap().into();
    (hash, fs::read(folder.join("seen.png")).unwrap())
}

#[test]
fn a_folder_and_an_archive_run_alone_once_the_originals_are_gone() {
    let (project, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let there = |name| elsewhere.path().join(name);
    scatter(project.path());
    let expected = outcome(project.path(), "graphs/it.floe");
    // Neither of these is the project's, and neither may be used or lost.
    write_atomically(&there("folder/assets/wave_03.obj"), TRIANGLE.as_bytes()).unwrap();
    write_atomically(&there("folder/assets/rows.csv"), b"mine").unwrap();
    for (out, copied) in [("folder", 8), ("folder", 0), ("it.zip", 8)] {
        let said = floe(
            project.path(),
            &["collect", "graphs/it.floe", "--out", there(out).to_str().unwrap()],
        )
        .ok();
        assert!(said.contains(&format!("files copied: {copied}")), "{said}");
    }
    drop(project);
    assert_eq!(fs::read(there("folder/assets/rows.csv")).unwrap(), b"mine");
    assert!(outcome(elsewhere.path(), "folder/it.floe") == expected);

    let bytes = fs::read(there("it.zip")).unwrap();
    let archive = rawzip::ZipArchive::from_slice(&bytes).unwrap();
    for entry in archive.entries().map(Result::unwrap) {
        let path = elsewhere.path().join(entry.file_path().try_normalize().unwrap().as_ref());
        write_atomically(&path, archive.get_entry(entry.wayfinder()).unwrap().data()).unwrap();
    }
    assert!(outcome(elsewhere.path(), "it/it.floe") == expected);
}

#[test]
fn a_missing_file_is_named_and_nothing_is_written() {
    let project = tempfile::tempdir().unwrap();
    scatter(project.path());
    fs::remove_file(project.path().join("other/rows.csv")).unwrap();
    for out in ["out", "out.zip"] {
        let outcome = floe(project.path(), &["collect", "graphs/it.floe", "--out", out]);
        outcome.fails(1, &["`../other/rows.csv`, and there is no such file"]);
        assert!(!project.path().join(out).exists());
    }
}
