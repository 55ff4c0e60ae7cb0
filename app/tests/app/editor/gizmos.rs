//! Wireframes, and the handles that move, rotate and scale.

use eframe::egui::{Key, Modifiers, vec2};
use floe_graph_core::document::Datum;
use floe_graph_core::geometry::Bounds;
use glam::{Quat, Vec3};

use super::harness::Rig;
use crate::graph_editor::hands::Hands;

const BOXED: &str = r#"{ "floe": 2, "nodes": {
    "dots": { "type": "cloud", "wires": { "steps": ["view", "emit", "hit", "move"] } },
    "view": { "type": "camera", "values": { "position": [4, 5, 9] } },
    "emit": { "type": "emit_burst", "wires": { "position": "box" } },
    "box": { "type": "box_zone" },
    "hit": { "type": "collide_mesh", "wires": { "mesh": "ring" } },
    "ring": { "type": "torus_mesh", "values": { "radius": 3, "tube_radius": 0.5 } },
    "move": { "type": "simulate" },
    "spare": { "type": "sphere_mesh", "values": { "radius": 2 } }
} }"#;

fn guide(rig: &Rig, node: &str) -> Option<Bounds> {
    rig.state().guides().into_iter().find(|(of, _)| of == node).map(|(_, bounds)| bounds)
}

fn value(rig: &Rig, port: &str) -> [f64; 3] {
    rig.document().graph.nodes["box"].values[port].as_numbers().unwrap()
}

fn boxed() -> Rig {
    let mut rig = Rig::with_graph(BOXED);
    rig.select(&["box"]);
    rig
}

#[test]
fn a_zone_and_an_undrawn_collider_have_wireframes_and_an_unwired_mesh_has_one_while_selected() {
    let mut rig = Rig::with_graph(BOXED);
    let size = |rig: &Rig, node| guide(rig, node).map(|bounds| bounds.size().round().to_array());
    assert_eq!(
        [size(&rig, "box"), size(&rig, "ring"), size(&rig, "spare")],
        [Some([2.0; 3]), Some([7.0, 1.0, 7.0]), None]
    );
    rig.select(&["spare"]);
    assert_eq!(size(&rig, "spare"), Some([4.0; 3]));
    assert_eq!(rig.hash(), rig.headless_hashes(1)[1]);
}

#[test]
fn a_zone_moves_along_an_axis_or_in_a_plane_and_snaps() {
    let mut rig = boxed();
    let pull = |rig: &mut Rig, grip: &str, from: [f32; 3], to: [f32; 3]| {
        let start = rig.rect(grip).center();
        rig.drag(start, start + (rig.in_viewport(to) - rig.in_viewport(from)));
    };
    pull(&mut rig, "Centre along x", [0.0; 3], [1.13, 0.0, 0.0]);
    let [x, y, z] = value(&rig, "centre");
    assert!((x - 1.1).abs() < 0.15 && [y, z] == [0.0; 2], "{x}");

    rig.click("Snap");
    pull(&mut rig, "Centre across y", [1.0, 0.0, 0.0], [-1.0, 0.0, 1.0]);
    let [x, y, z] = value(&rig, "centre");
    assert!(x % 0.25 == 0.0 && (x + 0.9).abs() < 0.3 && [y, z] == [0.0, 1.0], "{x} {z}");
    assert!(guide(&rig, "box").unwrap().centre().abs_diff_eq(Vec3::new(x as f32, 0.0, 1.0), 1e-5));

    rig.press_over("Scene", Modifiers::NONE, Key::K);
    assert_eq!(rig.document().parameters["box_centre"].keys[0].value, [x, y, z].into());
}

#[test]
fn a_ring_turns_a_zone_the_way_that_the_pointer_goes_and_scaling_follows_its_own_axes() {
    let mut rig = boxed();
    rig.press_over("Scene", Modifiers::NONE, Key::E);
    let (middle, from) = (rig.in_viewport([0.0; 3]), rig.rect("Rotation about z").center());
    // A little more than a quarter turn, anticlockwise.
    let to = middle + eframe::egui::emath::Rot2::from_angle(-1.62) * (from - middle);
    rig.holding(Modifiers::COMMAND, |rig| rig.drag(from, to));
    assert_eq!(value(&rig, "rotation"), [0.0, 0.0, 90.0]);

    let from = rig.rect("Rotation about y").center();
    rig.drag(from, from + vec2(25.0, 0.0));
    let Datum::Rotation(parts) = Datum::from_degrees(value(&rig, "rotation").map(|it| it as f32))
    else {
        panic!()
    };
    let turned = |axis| Quat::from_array(parts) * axis;
    assert!(
        turned(Vec3::X).abs_diff_eq(Vec3::Y, 1e-3) && turned(Vec3::Z).x > 0.2,
        "about the world's Y"
    );

    rig.click("Scale");
    let from = rig.rect("Size along x").center();
    rig.drag(from, from + (from - middle));
    assert_eq!(value(&rig, "size"), [4.0, 2.0, 2.0]);
    assert!((guide(&rig, "box").unwrap().size().y - 4.0).abs() < 1e-3);
    rig.drag(middle, middle - vec2(60.0, 0.0));
    assert_eq!(value(&rig, "size"), [2.0, 1.0, 1.0]);
}
