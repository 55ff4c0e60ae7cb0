//! Fields in the editor: adding them, reading their voxels and picking one.

use floe_graph_core::document::Node;

use super::harness::Rig;

/// Eight voxels a side, each a unit wide, from the origin. `density` is 1 where `x` is 5 or 6.
fn field(flat: bool, draw: &str) -> Rig {
    let graph = r#"{
        "floe": 2,
        "clouds": ["air"],
        "nodes": {
            "air": {
                "type": "field",
                "values": { "centre": [4, 4, DEPTH], "size": [8, 8, 8], "voxel": 1, "flat": FLAT },
                "wires": { "steps": ["set", "draw"] }
            },
            "wall": {
                "type": "expression",
                "values": { "formula": "abs(position.x - 6) < 1 ? 1 : 0.0 * position.y" }
            },
            "set": { "type": "set", "values": { "name": "density" }, "wires": { "value": "wall" } },
            "draw": { "type": DRAW }
        }
    }"#;
    let graph = graph.replace("DEPTH", if flat { "0" } else { "4" }).replace("DRAW", draw);
    let mut rig = Rig::with_graph(&graph.replace("FLAT", &flat.to_string()));
    rig.go_to(1);
    rig
}

#[test]
fn a_click_on_a_slice_traces_the_voxel_there_and_the_wires_show_its_values() {
    let mut rig = field(true, r#""draw_field_slice""#);
    for (x, y, smoke) in [(2, 3, "0"), (5, 7, "1")] {
        rig.click_at(rig.in_viewport([x as f32 + 0.9, y as f32 + 0.1, 0.0]));
        assert!(rig.shows(&format!("Voxel {x}, {y}")), "{:?}", rig.labels());
        assert_eq!(rig.traced_value(&["wall"]), smoke);
    }
    let mut rig = field(false, r#""draw_field_slice", "values": { "across": "x", "place": 0.8 }"#);
    rig.click_at(rig.in_viewport([6.5, 1.5, 2.5]));
    assert!(rig.shows("Voxel 6, 1, 2"), "{:?}", rig.labels());
}

#[test]
fn a_click_on_smoke_looks_through_the_clear_air_before_it() {
    let mut rig = field(false, r#""draw_field""#);
    rig.click_at(rig.in_viewport([7.4, 3.5, 4.5]));
    assert!(rig.shows("Voxel 6, 3, 4"), "{:?}", rig.labels());
    assert_eq!(rig.traced_value(&["wall"]), "1");
    rig.click_at(rig.in_viewport([0.5, 7.5, 7.5]));
    assert!(!rig.shows("Stop Tracing"), "there is only air on that line");
}

#[test]
fn the_spreadsheet_lists_voxels_by_their_places() {
    let mut rig = field(false, r#""draw_field""#);
    rig.click("Spreadsheet");
    assert!(rig.shows("512 voxels") && rig.shows("Sort by voxel.z"));
    rig.click("Filter");
    rig.type_text("density > 0 and voxel.y = 2 and voxel.z = 1");
    rig.wait_until(|rig| rig.shows("2 of 512"));
    rig.click("Row of 85");
    rig.click("Trace");
    assert!(rig.shows("Voxel 5, 2, 1"));
}

#[test]
fn a_field_is_added_and_listed_as_a_cloud_is() {
    let mut rig = Rig::new();
    rig.scroll_to("Add Field");
    rig.click("Add Field");
    let document = rig.document();
    assert_eq!(document.clouds.len(), 2);
    assert_eq!(document.graph.nodes[&document.clouds[1]].ty, Node::FIELD);
    rig.go_to(1);
    assert!(rig.shows("64,000 voxels"), "{:?}", rig.labels());
}
