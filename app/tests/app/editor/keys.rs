//! Keying an input, the dope sheet and the curves.

use eframe::egui::{Key, Modifiers, Pos2, vec2};
use floe_graph_core::document::{Ease, Parameter};

use super::harness::Rig;
use crate::graph_editor::hands::Hands;

/// One particle, which is wherever `place` says.
const PLACED: &str = r#"{ "floe": 2, "settings": { "last_frame": 100 }, "nodes": {
    "dot": { "type": "cloud", "wires": { "steps": ["emit", "place"] } },
    "emit": { "type": "emit_burst", "values": { "count": 1 } },
    "place": { "type": "set_position", "values": { "position": [0, 5, 9] } }
} }"#;

/// With X keyed at 0, 2 and 8 in frames 1, 41 and 81.
fn keyed() -> Rig {
    let mut rig = Rig::with_graph(PLACED);
    rig.select(&["place"]);
    rig.click("Set a key of Position");
    for (frame, x) in [(41, "2"), (81, "8")] {
        rig.go_to(frame);
        rig.fill("Position x", x);
    }
    rig
}

fn channel(rig: &Rig) -> &Parameter {
    rig.document().parameters.values().next().unwrap()
}

fn keys(rig: &Rig) -> Vec<(f64, f64)> {
    channel(rig).keys.iter().map(|key| (key.frame, key.value.part(0).unwrap())).collect()
}

fn key(rig: &Rig, which: &str) -> Pos2 {
    rig.rect(&format!("Set Position › Position {which}")).center()
}

#[test]
fn an_input_is_keyed_in_one_click_and_is_a_plain_value_again_once_its_keys_are_gone() {
    let mut rig = keyed();
    assert_eq!(keys(&rig), [(1.0, 0.0), (41.0, 2.0), (81.0, 8.0)]);
    let diamond = rig.rect("Remove the key of Position");
    rig.go_to(54);
    assert_eq!(rig.rect("Set a key of Position"), diamond, "long decimals do not push it aside");
    rig.click("Position x");
    rig.press(Key::Enter);
    assert_eq!(keys(&rig)[2], (81.0, 8.0), "nor does looking at them set a key");
    rig.click("Previous key");
    assert_eq!((rig.frame(), rig.positions()), (41, vec![[2.0, 5.0, 9.0]]));
    rig.click_at(rig.corner());
    assert!(!rig.shows("Details of"), "it is not among the parameters");

    rig.press_over("Plot of the keys", Modifiers::COMMAND, Key::A);
    rig.press(Key::Delete);
    assert!(rig.document().parameters.is_empty());
    assert_eq!(rig.positions(), [[0.0, 5.0, 9.0]]);
}

#[test]
fn the_dope_sheet_moves_stretches_copies_and_adds_keys() {
    let mut rig = keyed();
    let (before, ten) = (keys(&rig), (key(&rig, "at 41") - key(&rig, "at 1")) / 4.0);
    // It passes over another key on its way, which must survive that.
    let from = key(&rig, "at 1");
    rig.stroke(
        eframe::egui::PointerButton::Primary,
        &[0.0, 1.0, 4.0, 5.0].map(|by| from + ten * by),
    );
    assert_eq!(keys(&rig), [(41.0, 2.0), (51.0, 0.0), (81.0, 8.0)]);
    rig.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(keys(&rig), before, "a drag is one step");

    rig.go_to(1);
    rig.drag(key(&rig, "at 41") + vec2(-20.0, 30.0), key(&rig, "at 81") + vec2(20.0, -4.0));
    rig.holding(Modifiers::ALT, |rig| rig.drag(key(rig, "at 81"), key(rig, "at 41")));
    assert_eq!(keys(&rig), [(1.0, 0.0), (21.0, 2.0), (41.0, 8.0)]);

    rig.go_to(70);
    rig.press_over("Plot of the keys", Modifiers::COMMAND, Key::D);
    assert_eq!(keys(&rig)[3..], [(70.0, 2.0), (90.0, 8.0)]);
    let halfway = channel(&rig).at(80.0).part(0).unwrap();
    rig.run_steps(60);
    rig.double_click_at(key(&rig, "at 70") + ten);
    assert_eq!(keys(&rig)[4], (80.0, halfway));
    assert_eq!(keys(&rig).len(), 6);
}

#[test]
fn a_curves_key_and_tangents_are_dragged_and_the_run_follows() {
    let mut rig = keyed();
    rig.click("Curves");
    assert!(rig.shows("y at 41"));
    rig.click("X");
    assert!(!rig.shows("y at 41"));
    let unit = (key(&rig, "x at 81").y - key(&rig, "x at 1").y) / 8.0;
    let from = key(&rig, "x at 41");
    rig.holding(Modifiers::SHIFT, |rig| rig.drag(from, from + vec2(5.0, 2.0 * unit)));
    let moved = channel(&rig).keys[1].clone();
    let [x, y, z] = moved.value.as_numbers().unwrap();
    assert!((x - 4.0).abs() < 0.1 && (moved.frame, y, z) == (41.0, 5.0, 9.0), "{moved:?}");

    // Along the line to the first key, the slope is that line's.
    let (at, first) = (key(&rig, "x at 41"), key(&rig, "x at 1"));
    rig.drag(rig.rect("Arriving at").center(), first);
    let slope = |rig: &Rig, side: usize| {
        channel(rig).keys[1].slopes.as_ref().unwrap()[side].part(0).unwrap()
    };
    assert!((slope(&rig, 0) - x / 40.0).abs() < 2e-3 && slope(&rig, 1) == slope(&rig, 0));
    rig.holding(Modifiers::ALT, |rig| rig.drag(rig.rect("Leaving").center(), at + vec2(70.0, 0.0)));
    assert!(slope(&rig, 1).abs() < 1e-3 && slope(&rig, 0) > 0.09, "{:?}", channel(&rig).keys);
    rig.go_to(61);
    assert!(
        (f64::from(rig.positions()[0][0]) - (x + 8.0) / 2.0).abs() < 0.01,
        "level at both ends"
    );

    rig.click("Ease");
    rig.click("Hold");
    assert_eq!((channel(&rig).keys[1].ease, rig.positions()[0][0]), (Ease::Hold, x as f32));
}
