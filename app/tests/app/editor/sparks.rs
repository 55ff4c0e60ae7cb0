//! Sparks that bounce off an imported mesh and leave trails, from an empty document to a film.

use eframe::egui::{Key, Modifiers, vec2};
use floe_nodes::Effect;
use floe_nodes::scene::Shape;

use super::files::drop_file;
use super::first_minute::{check_gif, check_video, has_advice};
use super::harness::Rig;
use crate::graph_editor::hands::Hands;

/// A table top at a height of 0.3.
const TABLE: &str = "v -3 0.3 -3\nv -3 0.3 3\nv 3 0.3 3\nv 3 0.3 -3\nf 1 2 3 4\n";

fn shot() -> Rig {
    let mut rig = Rig::new();
    let emitter = rig.add("emitter");
    for (field, text) in [("Rate", "120"), ("Direction y", "-1"), ("Speed", "3")] {
        rig.fill(field, text);
    }
    rig.add("gravity");
    rig.click("Add Simulate Particles");
    drop_file(&mut rig, "table.obj", TABLE);
    for words in ["collide mesh", "show mesh", "trails"] {
        rig.add(words);
    }
    rig.click("Add Draw Strands");

    rig.select(&[&emitter]);
    rig.press_over("Scene", Modifiers::NONE, Key::K);
    rig.press_over("Scene", Modifiers::SHIFT, Key::K);
    rig.go_to(30);
    let arrow = rig.rect("Position along x").center();
    let way = rig.in_viewport([1.0, 1.0, 0.0]) - rig.in_viewport([0.0, 1.0, 0.0]);
    rig.drag(arrow, arrow + way);
    let empty = rig.rect("Scene").left_top() + vec2(30.0, 90.0);
    rig.drag(empty, empty + vec2(60.0, 0.0));
    rig.press_over("Scene", Modifiers::SHIFT, Key::K);
    rig
}

#[test]
fn keyed_sparks_bounce_off_an_imported_mesh_and_leave_trails_before_a_keyed_camera() {
    let mut rig = shot();
    assert!(!has_advice(&rig));
    let (positions, cloud) = (rig.positions(), &rig.shown().clouds()[0]);
    let [_, rising, _] = cloud.floats("velocity").unwrap();
    // They are thrown down, so whatever rises has bounced.
    assert!(rising.iter().filter(|&&speed| speed > 0.5).count() > 10);
    assert!(positions.len() == 60 && positions.iter().all(|at| at[1] >= 0.3));
    assert!(
        (0.7..1.3).contains(&positions[59][0]),
        "the last is born where the emitter has got to"
    );

    rig.save_as(rig.path("sparks.floe"));
    let mut effect = Effect::open(rig.path("sparks.floe")).unwrap();
    let eyes = [1, 14, 15].map(|frames| {
        effect.run(frames).unwrap();
        effect.scene().camera.unwrap().sight().eye
    });
    assert!(eyes[0].distance(eyes[1]) > 0.5 && eyes[1].distance(eyes[2]) > 0.5, "{eyes:?}");
    let mut layers = effect.scene().layers.into_iter();
    assert!(layers.any(|layer| matches!(layer.shape, Shape::Strands(_)) && layer.count > 600));
    check_gif(rig);
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_keyed_sparks_become_a_video() {
    check_video(shot());
}
