//! What is saved or collected runs on a machine that has nothing else.

use std::fs;
use std::path::Path;

use eframe::egui::{Key, Modifiers};
use floe::export::collect::paths_in;
use floe_graph_core::compiler::library::title_case;
use floe_graph_core::document::format;
use floe_nodes::Effect;
use tempfile::TempDir;

use super::files::drop_file;
use super::harness::Rig;
use crate::cli::floe;

fn hash(graph: &Path) -> u64 {
    let mut effect = Effect::open(graph).unwrap_or_else(|error| panic!("{error}"));
    effect.run(2).unwrap();
    effect.hash()
}

#[test]
fn a_graph_saved_from_any_example_runs_once_its_folder_is_moved_and_floes_own_is_gone() {
    let (mut rig, elsewhere) = (Rig::gallery(), TempDir::new().unwrap());
    let mut names = Vec::new();
    // The others are whole as text.
    let reads_files = |example: &floe_examples::Example| {
        !paths_in(&format::parse(example.graph).unwrap()).is_empty()
    };
    for example in floe_examples::gallery().chain(floe_examples::starts()).filter(reads_files) {
        if let Some(start) = example.name.strip_prefix("starts/") {
            rig.press_with(Modifiers::COMMAND, Key::N);
            rig.click(&format!("Start from {}", title_case(start)));
        } else {
            rig.scroll_to(&title_case(example.name));
            rig.click(&title_case(example.name));
        }
        rig.press(Key::Space);
        let folder = example.name.replace('/', "_");
        rig.save_as(rig.path(&format!("{folder}/mine.floe")));
        rig.menu("File", "Examples");
        names.push((example.name, folder));
    }
    assert!(names.len() > 5);
    for (_, folder) in &names {
        fs::rename(rig.path(folder), elsewhere.path().join(folder)).unwrap();
    }
    let home = rig.path("home");
    drop(rig);
    assert!(!home.exists());
    let originals = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    for (name, folder) in names {
        let folder = elsewhere.path().join(folder);
        assert_eq!(floe(&folder, &["check", "mine.floe"]).err, "", "{name}");
        assert_eq!(
            hash(&folder.join("mine.floe")),
            hash(&originals.join(format!("{name}.floe"))),
            "{name}"
        );
    }
}

#[test]
fn saving_copies_what_is_newly_taken_and_collecting_copies_the_rest() {
    let folder = TempDir::new().unwrap();
    let graph = r#"{ "floe": 2, "clouds": ["p"], "nodes": {
        "p": { "type": "cloud", "wires": { "steps": "emit" } },
        "emit": { "type": "emit_file", "values": { "path": "../shared.csv" } } } }"#;
    let file = folder.path().join("graphs/it.floe");
    floe_graph_core::base::disk::write_atomically(&file, graph.as_bytes()).unwrap();
    fs::write(folder.path().join("shared.csv"), "x,y,z\n1,2,3\n").unwrap();
    let mut rig = Rig::start(folder, Some(file));
    drop_file(&mut rig, "new.csv", "x,y,z\n4,5,6\n");
    rig.press_with(Modifiers::COMMAND, Key::S);
    let paths =
        rig.document().graph.nodes.values().filter_map(|node| node.values.get("path")?.as_text());
    assert_eq!(Vec::from_iter(paths), ["../shared.csv", "assets/new.csv"]);
    assert!(rig.shows("It reads 1 file from outside its folder"));

    let (before, expected) = (rig.document().clone(), hash(&rig.path("graphs/it.floe")));
    for (item, name) in
        [("Collect into Folder", "out/it.floe"), ("Collect into Archive", "all.zip")]
    {
        rig.menu("File", item);
        let path = rig.path(name);
        rig.enter(path.to_str().unwrap());
        rig.wait_until(|rig| rig.shows(&format!("Collected {}, with 2 files", path.display())));
    }
    assert_eq!(*rig.document(), before);
    fs::remove_file(rig.path("shared.csv")).unwrap();
    fs::remove_dir_all(rig.path("graphs")).unwrap();
    assert_eq!(hash(&rig.path("out/it.floe")), expected);
}
