//! What is written, and that it is written whole.

use std::{fs, io};

use floe_graph_core::base::disk;
use floe_graph_core::document::format::{self, CompoundFile};
use floe_graph_core::document::{Event, Literal, Node};

use super::EVERY_KEY;

#[test]
fn loading_and_saving_changes_no_byte_and_keeps_unknown_nodes() {
    let document = format::parse(EVERY_KEY.as_bytes()).unwrap();
    assert_eq!(document.graph.nodes["later"].wires["input"], ["push.speed".into()]);
    assert_eq!(format::to_string(&document), EVERY_KEY);
    serde_json::from_str::<serde_json::Value>(EVERY_KEY).unwrap();
}

#[test]
fn setting_changing_or_clearing_a_value_changes_one_line() {
    let edits: [fn(&mut Node); 3] = [
        |node| drop(node.values.insert("way".into(), "down".into())),
        |node| drop(node.values.insert("zone".into(), [1, 2, 3].into())),
        |node| node.values.clear(),
    ];
    for edit in edits {
        let mut document = format::parse(EVERY_KEY.as_bytes()).unwrap();
        edit(document.graph.nodes.get_mut("push").unwrap());
        let saved = format::to_string(&document);
        assert_eq!(saved.lines().count(), EVERY_KEY.lines().count());
        assert_eq!(saved.lines().zip(EVERY_KEY.lines()).filter(|(a, b)| a != b).count(), 1);
    }
}

#[test]
fn any_finite_number_and_any_text_read_back_exactly() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut document = format::parse(EVERY_KEY.as_bytes()).unwrap();
    let numbers = (0..2000).map(|_| f64::from_bits(random.u64(..))).filter(|x| x.is_finite());
    let numbers: Literal = numbers.collect::<Vec<_>>().into();
    document.graph.nodes.get_mut("later").unwrap().values.insert("rows".into(), numbers);
    document.description = ('\0'..'\u{300}').chain((0..500).map(|_| random.char(..))).collect();
    let singles = (0..2000).map(|_| f32::from_bits(random.u32(..))).filter(|x| x.is_finite());
    let event = |value| Event { frame: 1, name: "hit".into(), position: [value; 3], value };
    document.events = singles.map(event).collect();
    assert_eq!(format::parse(format::to_string(&document).as_bytes()).unwrap(), document);
}

#[test]
fn a_document_that_holds_nan_or_infinity_still_loads_once_saved() {
    let mut document = format::parse(EVERY_KEY.as_bytes()).unwrap();
    document.parameters.get_mut("speed").unwrap().value = [f64::NAN, f64::INFINITY].into();
    let again = format::parse(format::to_string(&document).as_bytes()).unwrap();
    assert_eq!(again.parameters["speed"].value, [0.0, f64::MAX].into());
}

#[test]
fn a_compound_file_carries_the_compounds_nested_in_it_and_no_others() {
    let document = format::parse(
        br#"{ "floe": 1, "compounds": {
            "outer": { "nodes": { "a": { "type": "compound:middle" } } },
            "middle": { "nodes": { "b": { "type": "compound:inner" } } },
            "inner": { "nodes": { "loop": { "type": "compound:middle" } } },
            "unused": {} } }"#,
    )
    .unwrap();
    let file = CompoundFile::extract(&document, "outer").unwrap();
    assert_eq!(file.nested.keys().collect::<Vec<_>>(), ["inner", "middle"]);
    let text = format::compound_to_string(&file);
    assert!(format::holds_compound(text.as_bytes()));
    assert_eq!(format::parse_compound(text.as_bytes()).unwrap(), file);
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new folder/effect.floe");
    disk::write_atomically(&path, b"old").unwrap();
    let failed = disk::write_atomically_with(&path, |file| {
        file.write_all(&[b'x'; 1 << 20])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert_eq!(failed.unwrap_err().kind(), io::ErrorKind::StorageFull);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_read_only_file_and_a_folder_are_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("locked.floe");
    fs::write(&path, "old").unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    let refusal = |path| format::save(&Default::default(), path).unwrap_err().to_string();
    assert!(refusal(&path).ends_with("locked.floe: cannot be saved: it is read-only"));
    assert!(refusal(folder.path()).contains("it is a folder"));
    assert_eq!(fs::read(&path).unwrap(), b"old");
}

#[test]
#[cfg(unix)]
fn saving_through_a_link_changes_the_file_that_it_points_to() {
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    fs::write(&file, "old").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    disk::write_atomically(&link, b"new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(file).unwrap(), b"new");
}
