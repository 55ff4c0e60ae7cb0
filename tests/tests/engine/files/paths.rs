//! Assets stay reachable when a graph is saved elsewhere or was written on another system.

use std::fs;
use std::path::Path;

use floe_graph_core::base::disk;
use floe_graph_core::compiler::library::{Library, NodeType, Port};
use floe_graph_core::document::{Document, format};

/// A document with `path` in each place that can hold one, and as plain text too.
fn document(path: &str) -> Document {
    let text = r#"{ "floe": 1,
        "parameters": { "p": { "type": "path", "value": PATH }, "none": { "type": "path" } },
        "nodes": { "a": { "type": "reader", "values": { "file": PATH, "name": "cow.obj" } },
                   "b": { "type": "compound:c", "values": { "file": PATH } } },
        "compounds": { "c": { "inputs": [{ "id": "file", "type": "path", "default": PATH }],
            "nodes": { "d": { "type": "reader", "values": { "file": PATH } } } } } }"#;
    format::parse(text.replace("PATH", &serde_json::json!(path).to_string()).as_bytes()).unwrap()
}

fn rebased(path: &str, from: &Path, to: &Path) -> Document {
    let mut reader = NodeType::new("reader", "", "");
    reader.inputs = vec![Port::path("file", "").into(), Port::text("name", "").into()];
    let mut library = Library::default();
    library.add("", [reader]);
    let mut document = document(path);
    floe_graph_core::edit::rebase_assets(&mut document, &library, from, to);
    document
}

#[test]
fn save_as_rewrites_every_path_and_no_other_text() {
    let root = tempfile::tempdir().unwrap();
    let old = root.path().join("old");
    let absolute = old.join("cow.obj");
    for (path, folder, expected) in [
        ("cow.obj", "old", "cow.obj"),
        ("cow.obj", "", "old/cow.obj"),
        ("mes modèles/cow.obj", "new/deep", "../../old/mes modèles/cow.obj"),
        (r"..\new\cow.####.obj", "new", "cow.####.obj"),
        (absolute.to_str().unwrap(), "new", "../old/cow.obj"),
        (r"Q:\art\cow.obj", "new", r"Q:\art\cow.obj"),
    ] {
        assert_eq!(rebased(path, &old, &root.path().join(folder)), document(expected), "{path}");
    }
}

#[test]
#[cfg(unix)]
fn save_as_into_a_linked_folder_keeps_assets_reachable() {
    let root = tempfile::tempdir().unwrap();
    let (deep, link) = (root.path().join("a/b/c"), root.path().join("link"));
    fs::create_dir_all(&deep).unwrap();
    std::os::unix::fs::symlink(deep, &link).unwrap();
    assert_eq!(rebased("cow.obj", root.path(), &link), document("../../../cow.obj"));
}

#[test]
fn a_path_written_on_windows_finds_its_file() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("my art")).unwrap();
    fs::write(root.path().join("my art/é.obj"), "cow").unwrap();
    assert_eq!(fs::read(disk::resolve_path(root.path(), r".\my art\é.obj")).unwrap(), b"cow");
}

#[test]
#[cfg(target_os = "linux")]
fn save_as_keeps_an_asset_whose_folder_is_not_named_in_utf_8() {
    use std::os::unix::ffi::OsStrExt;

    let root = tempfile::tempdir().unwrap();
    let old = root.path().join(std::ffi::OsStr::from_bytes(b"mod\xe8les"));
    let saved = "mod\u{fffd}E8les/cow.obj";
    assert_eq!(rebased("cow.obj", &old, root.path()), document(saved));
    assert_eq!(disk::resolve_path(root.path(), saved), old.join("cow.obj"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_in_another_letter_case_is_offered() {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("Points.CSV"), "x,y\n").unwrap();
    let message = floe_graph_core::io::points::read(&root.path().join("points.csv")).unwrap_err();
    assert!(message.to_string().ends_with("no such file; did you mean `Points.CSV`?"), "{message}");
}
