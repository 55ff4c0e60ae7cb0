//! Adding nodes by searching.

use eframe::egui::{Key, Modifiers};

use super::PUSHED;
use super::hands::Hands;
use crate::editor::harness::Rig;

#[test]
fn the_search_knows_initials_near_misses_and_other_programs_names() {
    let mut rig = Rig::new();
    for (query, found) in [
        ("cpom", "closest_point_on_mesh"),
        ("set vel", "set_velocity"),
        ("mulitply", "multiply"),
        ("Get Data", "get"),
        ("fcurve", "ramp"),
        ("set color", "set_colour"),
    ] {
        assert_eq!(rig.add(query), found);
    }
}

#[test]
fn a_wire_dropped_on_empty_space_offers_only_what_fits_and_wires_it_in_one_step() {
    let mut rig = Rig::with_graph(PUSHED);
    let before = rig.document().clone();
    rig.drag(rig.inlet("dust.steps 4"), rig.corner());
    rig.type_text("velocity");
    assert!(rig.shows("Add Set Velocity") && !rig.shows("Add Get Velocity"));
    rig.click("Add Set Velocity");
    assert_eq!(rig.sources("dust.steps")[3], "set_velocity");
    rig.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(*rig.document(), before);
}

#[test]
fn a_right_click_opens_the_search_and_escape_closes_it_adding_nothing() {
    let mut rig = Rig::new();
    rig.right_click_at(rig.corner());
    rig.type_text("qqqq");
    assert!(rig.shows("No node matches"));
    rig.press(Key::Enter);
    rig.press(Key::Escape);
    assert!(!rig.shows("No node matches"));
    assert_eq!(rig.document().graph.nodes.len(), 1);
}
