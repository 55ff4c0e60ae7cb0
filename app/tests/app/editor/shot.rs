//! The graph's camera, and the ghost.

use eframe::egui::{Event, Key, Modifiers, vec2};
use floe_nodes::Effect;
use glam::{Vec2, Vec3};

use super::FOUNTAIN;
use super::harness::Rig;
use crate::graph_editor::hands::Hands;

const POINTS: [[f32; 3]; 3] = [[0.0; 3], [0.5, 1.0, 0.0], [-0.3, 0.2, 0.6]];

fn orbit(rig: &mut Rig) {
    let from = rig.rect("Scene").center() + vec2(100.0, 100.0);
    rig.drag(from, from + vec2(50.0, 20.0));
}

/// Where the points are seen, from the first and with the way to the second as the unit.
fn pattern(seen: impl Fn([f32; 3]) -> Vec2) -> [Vec2; 2] {
    let [a, b, c] = POINTS.map(seen);
    [(b - a).normalize(), (c - a) / a.distance(b)]
}

fn in_viewport(rig: &Rig) -> [Vec2; 2] {
    pattern(|point| <[f32; 2]>::from(rig.in_viewport(point)).into())
}

/// As the saved graph's own camera sees them.
fn in_picture(rig: &mut Rig, frame: u32) -> [Vec2; 2] {
    rig.press_with(Modifiers::COMMAND, Key::S);
    let mut effect = Effect::open(rig.path("graph.floe")).unwrap();
    effect.run(frame).unwrap();
    let view = effect.scene().camera.expect("the graph has a camera").view(Vec2::new(640.0, 360.0));
    pattern(|point| view.project(Vec3::from(point)).unwrap())
}

fn assert_alike(a: [Vec2; 2], b: [Vec2; 2]) {
    assert!(a[0].abs_diff_eq(b[0], 0.01) && a[1].abs_diff_eq(b[1], 0.01), "{a:?} and {b:?}");
}

#[test]
fn a_camera_is_made_from_the_view_and_keyed_from_two() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    let views = [30, 90].map(|frame| {
        rig.go_to(frame);
        orbit(&mut rig);
        let view = in_viewport(&rig);
        rig.menu("Shot", "Key Camera from View");
        assert_alike(in_viewport(&rig), view);
        (frame, view)
    });
    assert!(!views[0].1[1].abs_diff_eq(views[1].1[1], 0.05));
    for (frame, view) in views {
        assert_alike(in_picture(&mut rig, frame), view);
        rig.go_to(frame);
        assert_alike(in_viewport(&rig), view);
    }
    assert_eq!(
        Vec::from_iter(rig.document().parameters.keys()),
        ["camera_position", "camera_target", "rate"],
        "only its place has keys"
    );
}

#[test]
fn a_locked_camera_follows_the_view_and_a_wired_one_is_left_alone() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    rig.go_to(30);
    // As in a slow frame, by the end of which Shift is up again.
    rig.hover_at(rig.rect("Scene").center());
    rig.settle();
    let (key, modifiers) = (Key::C, Modifiers::SHIFT);
    rig.event(Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers });
    rig.settle();
    assert!(rig.shows("edited"));
    rig.menu("Shot", "Lock Camera to View");
    orbit(&mut rig);
    assert_alike(in_picture(&mut rig, 30), in_viewport(&rig));

    let mut rig = Rig::with_graph(&FOUNTAIN.replace(r#""die"]"#, r#""die", "view"]"#).replace(
        r#""move": {"#,
        r#""view": { "type": "camera", "wires": { "target": "aim_at" } }, "aim_at": { "type": "make_vector" }, "move": {"#,
    ));
    orbit(&mut rig);
    rig.menu("Shot", "Set Camera from View");
    assert!(rig.shows("target is wired") && !rig.shows("edited"));
}

#[test]
fn a_ghost_stays_as_it_was_kept_and_says_how_far_the_next_run_is_from_it() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    rig.go_to(40);
    let kept = rig.positions();
    rig.menu("Ghost", "Keep This Run");
    assert!(rig.shows("bit for bit"));

    rig.select(&["fall"]);
    rig.fill("Force x", "3");
    rig.go_to(80);
    rig.go_to(40);
    let apart =
        kept.iter().zip(rig.positions()).map(|(old, new)| Vec3::from(*old).distance(new.into()));
    let apart: Vec<f32> = apart.collect();
    let (mean, most) =
        (apart.iter().sum::<f32>() / 40.0, apart.iter().copied().fold(0.0, f32::max));
    let verdict = rig.labels().into_iter().find(|label| label.contains("from the ghost")).unwrap();
    let said: Vec<f32> = verdict.split(' ').filter_map(|word| word.parse().ok()).collect();
    assert!(
        most > 0.5 && (said[0] - mean).abs() < 1e-3 && (said[1] - most).abs() < 1e-3,
        "{verdict}"
    );

    rig.click_at(rig.corner());
    rig.fill("rate", "120");
    assert!(rig.shows("80 particles, to the ghost's 40"));
    assert_eq!(rig.hash(), rig.headless_hashes(40)[40]);
    rig.menu("Ghost", "Forget the Ghost");
    assert!(!rig.shows("the ghost"));
}
