//! Asking particles why.

use eframe::egui::{Key, vec2};
use floe_graph_core::base::NodePath;

use super::FOUNTAIN;
use super::harness::Rig;

/// Particle `i` is at `x = i`. A hidden square root turns bad for particle 7 first, in frame 31.
const PLANTED_NAN: &str = r#"{
    "floe": 1,
    "clouds": ["row"],
    "nodes": {
        "row": { "type": "cloud", "wires": { "steps": ["emit", "push", "move"] } },
        "emit": { "type": "emit_burst", "values": { "count": 8 }, "wires": { "position": "place" } },
        "birth": { "type": "birth" },
        "place": { "type": "make_vector", "wires": { "x": "birth.index" } },
        "push": { "type": "add_force", "wires": { "force": "up" } },
        "up": { "type": "make_vector", "wires": { "y": "lift" } },
        "lift": { "type": "compound:lift" },
        "move": { "type": "simulate" }
    },
    "compounds": { "lift": {
        "outputs": [{ "id": "lift", "type": "scalar" }],
        "nodes": {
            "out": { "type": "outputs", "wires": { "lift": "twice" } },
            "twice": { "type": "multiply", "values": { "b": 2 }, "wires": { "a": "root" } },
            "root": { "type": "square_root", "wires": { "value": "left" } },
            "left": { "type": "subtract", "values": { "a": 37.5 }, "wires": { "b": "used" } },
            "used": { "type": "add", "wires": { "a": "id", "b": "frame" } },
            "id": { "type": "get_id" },
            "frame": { "type": "frame" }
        }
    } }
}"#;

#[test]
fn a_planted_nan_is_traced_to_its_node_particle_and_frame() {
    let mut rig = Rig::with_graph(PLANTED_NAN);
    rig.go_to(30);
    assert!(!rig.shows("Problems ("));
    rig.press(Key::End);
    rig.click("Problems (1)");
    assert!(rig.shows("particle 7, frame 31"));
    rig.click("Lift › Square Root");

    assert_eq!(rig.state().graph().selection(), [NodePath(vec!["lift".into(), "root".into()])]);
    assert_eq!(rig.frame(), 31);
    assert_eq!(rig.traced_value(&["lift", "left"]), "-0.5");
    assert_eq!(rig.traced_value(&["lift", "root"]), "NaN");
}

#[test]
fn a_traced_particle_stays_traced_while_scrubbing_and_looking_changes_nothing() {
    let mut rig = Rig::with_graph(PLANTED_NAN);
    let hashes = rig.headless_hashes(30);
    rig.click_at(rig.in_viewport([3.0, 0.0, 0.0]));
    rig.menu("Playback", "Show Costs on the Graph");
    for frame in [20, 5, 6, 30] {
        rig.go_to(frame);
        assert!(rig.shows("Particle 3") && rig.shows(&format!("in frame {frame}")));
        assert_eq!(rig.traced_value(&["lift", "used"]), (3 + frame).to_string());
        assert_eq!(rig.hash(), hashes[frame as usize]);
    }
    assert!(rig.state().overlay().unwrap().costs[&NodePath(vec!["push".into()])] > 0.0);
    rig.click("Stop Tracing");
    assert!(rig.state().overlay().unwrap().values.is_empty());
}

#[test]
fn a_grain_says_why_it_went_left() {
    let mut rig = Rig::example("sugar");
    rig.go_to(400);
    let mut went_left = |_| {
        let before = rig.shown().clouds()[0].clone();
        rig.press(Key::ArrowRight);
        let old_x = |id| Some(before.floats::<3>("position")?[0][before.row_of(id)?]);
        let mut grains = rig.shown().clouds()[0].ids().iter().copied().zip(rig.positions());
        grains.find(|&(id, at)| old_x(id) == Some(at[0] + 1.0))
    };
    let (id, at) = (0..20).find_map(&mut went_left).expect("some grain goes left");

    rig.click_at(rig.in_viewport(at));
    assert!(rig.shows(&format!("Particle {id}")));
    let story = [
        "Cell Sweep",
        "Check Below › Empty: false",
        "Check Below Left › Empty: true",
        "Move Below Left",
    ];
    let labels = rig.labels();
    assert!(labels.windows(4).any(|lines| lines == story), "{labels:?}");
    let taken = rig.state().overlay().unwrap().taken.clone().unwrap();
    let moves = ["go_below", "go_left", "go_right"].map(|id| NodePath(vec![id.into()]));
    assert_eq!(moves.map(|node| taken.contains(&node)), [false, true, false]);

    rig.click("Check Below › Empty");
    assert_eq!(rig.state().graph().selection(), [NodePath(vec!["below".into()])]);
}

#[test]
fn show_values_gives_a_wires_range_and_histogram_until_it_is_switched_off() {
    let mut rig = Rig::with_graph(PLANTED_NAN);
    let hash = rig.hash();
    rig.select_node("Lift (lift)");
    rig.press(Key::V);
    let summary = rig.state().overlay().unwrap().summaries.values().next().unwrap().clone();
    let lift = |id: f32| 2.0 * (37.5 - id - 1.0).sqrt();
    assert_eq!(summary.text, format!("{:.1} … {:.1}", lift(7.0), lift(0.0)));
    assert_eq!((summary.histogram.iter().sum::<u32>(), rig.hash()), (8, hash));
    rig.click("as numbers");
    let key = ["as colours".into(), format!("{:.1}", lift(7.0)), format!("{:.1}", lift(0.0))];
    assert!(rig.labels().windows(3).any(|labels| labels == key), "{:?}", rig.labels());
    rig.click("×");
    assert!(rig.state().overlay().unwrap().summaries.is_empty());
}

#[test]
fn each_motive_of_a_crowd_is_named_in_the_viewport() {
    let mut rig = Rig::example("waylines");
    let attributes = rig.shown().clouds()[0].attributes();
    let motives = attributes.filter_map(|attribute| attribute.name.strip_prefix("motive_"));
    let motives: Vec<String> =
        motives.map(floe_graph_core::compiler::library::title_case).collect();
    let before = rig.labels();
    rig.menu("View", "Motives");
    let count = |labels: &[String], name| labels.iter().filter(|&label| label == name).count();
    assert!(!motives.is_empty());
    assert!(motives.iter().all(|name| count(&rig.labels(), name) == count(&before, name) + 1));
}

/// The ids in the spreadsheet, from the top.
fn listed_ids(rig: &Rig) -> Vec<u64> {
    rig.labels().iter().filter_map(|label| label.strip_prefix("Row of ")?.parse().ok()).collect()
}

#[test]
fn the_spreadsheet_sorts_filters_and_traces() {
    let mut rig = Rig::with_graph(PLANTED_NAN);
    assert_eq!(listed_ids(&rig), [0, 1, 2, 3, 4, 5, 6, 7]);
    rig.click("Sort by velocity.y");
    assert_eq!(listed_ids(&rig), [7, 6, 5, 4, 3, 2, 1, 0]);
    rig.click("Filter");
    rig.enter("position.x > 1.5 and id != 3 and id <= 4 or id = 7");
    assert_eq!(listed_ids(&rig), [7, 4, 2]);
    rig.click("Sort by velocity.y");
    assert_eq!(listed_ids(&rig), [2, 4, 7]);

    rig.click("Filter");
    rig.enter("postion.y = nan");
    assert!(rig.shows("did you mean `position.y`?"));
    rig.click("Filter");
    rig.enter("position.y = nan");
    rig.go_to(32);
    assert_eq!(listed_ids(&rig).len(), 2);
    rig.click("Row of 6");
    assert_eq!(rig.traced_value(&["lift", "id"]), "6");
}

#[test]
fn the_spreadsheet_reaches_the_last_of_a_million_rows_and_draws_only_those_in_view() {
    let mut rig = Rig::with_graph(&FOUNTAIN.replace("\"value\": 60", "\"value\": 60000000"));
    let bar = rig.rect("Rows");
    rig.drag(bar.center(), bar.center_bottom() + vec2(0.0, 20.0));
    let ids = listed_ids(&rig);
    assert!(ids.len() < 40 && ids.last() == Some(&999_999), "{ids:?}");
}

#[test]
fn a_bool_that_is_true_for_all_keeps_the_key_from_false_to_true() {
    let mut rig = Rig::with_graph(
        r#"{ "floe": 1, "clouds": ["dots"], "nodes": {
            "dots": { "type": "cloud", "wires": { "steps": ["emit", "mark"] } },
            "emit": { "type": "emit_burst", "values": { "count": 4 } },
            "mark": { "type": "set", "values": { "name": "few" }, "wires": { "value": "few" } },
            "few": { "type": "at_most", "values": { "b": 9 }, "wires": { "a": "id" } },
            "id": { "type": "get_id" }
        } }"#,
    );
    rig.select_node("At Most (few)");
    rig.press(Key::V);
    assert!(rig.labels().windows(3).any(|labels| labels == ["as colours", "false", "true"]));
    rig.select_node("dots (dots)");
    assert!(rig.shows("2  Set few"));
}

#[test]
fn a_misspelt_name_in_a_formula_is_mended_with_one_click() {
    let graph = r#"{ "floe": 2, "nodes": {
        "row": { "type": "cloud", "wires": { "steps": "grow" } },
        "grow": { "type": "set_size", "wires": { "size": "speed" } },
        "speed": { "type": "expression", "values": { "formula": "length(velocty) + velocty.x" } } } }"#;
    let mut rig = Rig::with_graph(graph);
    rig.click("Problems (1)");
    rig.click("Write velocity");
    let formula = &rig.document().graph.nodes["speed"].values["formula"];
    assert_eq!(formula.as_text(), Some("length(velocity) + velocity.x"));
    rig.wait_until(|rig| rig.shows("No problems."));
}

/// Particle `i` is at `x = i`, with the first `i` squares, and notes its nearest neighbour.
const SQUARES: &str = r#"{
    "floe": 2,
    "clouds": ["row"],
    "nodes": {
        "row": { "type": "cloud", "wires": { "steps": ["emit", "keep", "note"] } },
        "emit": { "type": "emit_burst", "values": { "count": 4 }, "wires": { "position": "place" } },
        "id": { "type": "get_id" },
        "place": { "type": "make_vector", "wires": { "x": "id" } },
        "index": { "type": "array_indices", "wires": { "count": "id" } },
        "square": { "type": "multiply", "wires": { "a": "index", "b": "index" } },
        "keep": { "type": "set", "values": { "name": "squares" }, "wires": { "value": "square" } },
        "near": { "type": "neighbours", "values": { "radius": 2.5 } },
        "me": { "type": "myself" },
        "nearest": { "type": "pick", "wires": { "score": "near.distance", "value": "me", "over": "near" } },
        "note": { "type": "set", "values": { "name": "friend" }, "wires": { "value": "nearest" } }
    }
}"#;

#[test]
fn a_clicked_particle_shows_its_arrays_and_its_neighbours_and_the_spreadsheet_their_elements() {
    let mut rig = Rig::with_graph(SQUARES);
    rig.click("What the rows are");
    rig.click("Elements of squares");
    assert_eq!(listed_ids(&rig), [1, 2, 2, 3, 3, 3]);
    rig.click_at(rig.in_viewport([3.0, 0.0, 0.0]));
    assert_eq!(rig.traced_value(&["square"]), "[3] 0, 1, 4");
    assert_eq!(rig.traced_value(&["nearest"]), "#2");
    let distance = (NodePath(vec!["near".into()]), "distance".to_string());
    assert_eq!(rig.state().overlay().unwrap().values[&distance], "[2] 2, 1");
}

/// Three particles, of which the last is beyond both tests' limits.
const TESTED: &str = r#"{ "floe": 2, "parameters": { "limit": { "type": "scalar", "value": 1.5 } }, "nodes": {
    "row": { "type": "cloud", "wires": { "steps": ["emit", "if"] } },
    "emit": { "type": "emit_burst", "values": { "count": 3 }, "wires": { "position": "place" } },
    "birth": { "type": "birth" },
    "place": { "type": "make_vector", "wires": { "x": "birth.index" } },
    "id": { "type": "get_id" },
    "late": { "type": "greater", "values": { "b": 1 }, "wires": { "a": "id" } },
    "far": { "type": "expression", "values": { "formula": "position.x > most" }, "parameters": { "most": "limit" } },
    "both": { "type": "and", "wires": { "a": "late", "b": "far" } },
    "if": { "type": "if", "wires": { "condition": "both", "then": "grow" } },
    "grow": { "type": "set_size", "wires": { "size": "root" } },
    "root": { "type": "square_root", "wires": { "value": "id" } },
    "spare": { "type": "get_age" }
} }"#;

#[test]
fn a_trace_shows_what_each_comparison_was_given() {
    let mut rig = Rig::with_graph(TESTED);
    rig.click_at(rig.in_viewport([2.0, 0.0, 0.0]));
    let story = [
        "And: true",
        "Greater Than: true",
        "Get ID 2 > 1",
        "Expression: true",
        "position 2, 0, 0; limit 1.5",
    ];
    assert!(rig.labels().windows(5).any(|lines| lines == story), "{:?}", rig.labels());
}

#[test]
fn a_wire_with_no_values_says_why() {
    let mut rig = Rig::with_graph(TESTED);
    rig.click("limit");
    rig.enter("9");
    rig.go_to(2);
    for (node, why) in [
        ("Get Age (spare)", "not wired through to a cloud"),
        ("Make Vector (place)", "none was born"),
        ("Square Root (root)", "no particle took a branch"),
    ] {
        rig.select_node(node);
        rig.press(Key::V);
        let summaries = &rig.state().overlay().unwrap().summaries;
        assert!(summaries.values().any(|summary| summary.text.contains(why)), "{summaries:?}");
    }
}
