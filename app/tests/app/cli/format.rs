//! `floe format`.

use std::fs;

use floe_graph_core::document::format;

use super::{DRIFT, floe, folder_with, root};

#[test]
fn every_example_and_built_in_compound_is_saved_as_the_editor_would_save_it() {
    floe(root(), &["format", "--check", "examples", "nodes/src"]).ok();
}

#[test]
fn a_file_is_respelt_but_not_by_check_and_not_at_the_cost_of_its_comments() {
    let typed = format!("// Mine.\n{}", DRIFT.replace("  ", "\t"));
    let folder = folder_with(&[("a.floe", &typed)]);
    let text = || fs::read_to_string(folder.path().join("a.floe")).unwrap();
    floe(folder.path(), &["format", "--check", "a.floe"]).fails(1, &["a.floe: is not formatted"]);
    assert_eq!(text(), typed);
    floe(folder.path(), &["format", "--layout", "a.floe"]).ok();
    assert!(text().starts_with("// Mine.\n{"));
    fs::write(folder.path().join("a.floe"), &typed).unwrap();
    floe(folder.path(), &["format", "a.floe"]).ok();
    assert_eq!(text(), format!("// Mine.\n{DRIFT}"));
    floe(folder.path(), &["format", "--drop-comments", "a.floe"]).ok();
    assert_eq!(text(), DRIFT);
}

#[test]
fn layout_places_each_node_left_of_those_that_read_it_and_changes_nothing_else() {
    let folder = folder_with(&[("a.floe", DRIFT)]);
    floe(folder.path(), &["format", "--layout", "a.floe"]).ok();
    let mut document = format::load(&folder.path().join("a.floe")).unwrap();
    let positions = std::mem::take(&mut document.graph.layout.positions);
    for (id, node) in &document.graph.nodes {
        assert!(
            node.wires.values().flatten().all(|from| positions[&from.node][0] < positions[id][0])
        );
    }
    assert_eq!(format::to_string(&document), DRIFT);
}
