//! `floe nodes`.

use super::{floe, root};

#[test]
fn a_node_is_found_by_its_id_its_title_or_another_programs_name_for_it() {
    for name in ["emit_burst", "Emit Burst", "add points"] {
        let printed = floe(root(), &["nodes", name]).ok();
        assert!(printed.starts_with("Emit Burst (emit_burst)"), "{printed}");
        assert!(printed.contains("count: integer = 1000"), "{printed}");
    }
    floe(root(), &["nodes", "emit_brust"]).fails(1, &["did you mean `emit_burst`?"]);
}

#[test]
fn the_list_and_the_json_hold_the_whole_library() {
    let (list, json) = (floe(root(), &["nodes"]).ok(), floe(root(), &["nodes", "--json"]).json());
    for (index, ty) in floe_nodes::library().types().enumerate() {
        assert!(list.contains(&format!("\n  {} ", ty.id)));
        assert_eq!(json[index]["id"], ty.id);
    }
    let count = &floe(root(), &["nodes", "emit_burst", "--json"]).json()["inputs"][0];
    assert_eq!([&count["id"], &count["type"]], ["count", "integer"]);
    assert_eq!(count["default"], 1000);
}
