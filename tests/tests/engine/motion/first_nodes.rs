//! The nodes that a first effect is made of, against geometry and mechanics.

use floe_tests::{Graph, Running};
use glam::{Quat, Vec3};

fn emitting(values: &str) -> Graph {
    Graph::of(
        &["emit"],
        &format!(r#""emit": {{"type": "emit_shape", "values": {{"rate": 120000, {values}}}}}"#),
    )
}

#[test]
fn each_shape_is_filled_evenly_and_thrown_within_its_cone() {
    let middle = Vec3::new(1.0, 2.0, 3.0);
    // The mean of the squared distance from the middle, at a radius of 2.
    for (shape, mean_square, is_flat) in [
        ("sphere", 2.4, false),
        ("shell", 4.0, false),
        ("disc", 2.0, true),
        ("ring", 4.0, true),
        ("box", 3.0, false),
    ] {
        let values =
            r#""position": [1, 2, 3], "radius": 2, "size": [2, 4, 4], "direction": [1, 0, 0]"#;
        let run = emitting(values).value("emit", "shape", shape).run(2);
        let offsets = Vec::from_iter(run.vectors("position").into_iter().map(|at| at - middle));
        let mean = offsets.iter().map(|it| it.length_squared()).sum::<f32>() / offsets.len() as f32;
        assert!(
            offsets.len() == 4000 && (mean / mean_square - 1.0).abs() < 0.04,
            "{shape}: {mean}"
        );
        assert_eq!(offsets.iter().all(|offset| offset.x.abs() < 1e-5), is_flat, "{shape}");
        for velocity in run.vectors("velocity") {
            assert!(velocity.angle_between(Vec3::X).to_degrees() < 30.1);
            assert!((2.999..5.001).contains(&velocity.length()));
        }
    }
}

#[test]
fn a_stream_settles_at_its_rate_times_its_lifetime_and_0_is_for_ever() {
    let count = |lifetime: f64, variation: f64| {
        let graph = emitting(r#""speed": 0"#).value("emit", "rate", 6000);
        graph
            .value("emit", "lifetime", lifetime)
            .value("emit", "variation", variation)
            .run(120)
            .first()
            .len()
    };
    assert_eq!(count(0.0, 0.4), 12000);
    assert!(count(0.5, 0.0).abs_diff(3000) <= 1 && count(1.0, 0.4).abs_diff(4800) < 60);
}

#[test]
fn a_ball_rebounds_from_a_tilted_ground_plane_as_from_a_mirror() {
    let nodes = r#""emit": {"type": "emit_burst", "values": {"count": 1, "position": [0, 3, 0], "velocity": [0, -6, 0]}},
        "ground": {"type": "ground_plane", "values": {"position": [0, 1, 0], "normal": [2, 2, 0], "bounce": 1, "friction": 0}},
        "move": {"type": "simulate"}"#;
    let run = Graph::of(&["emit", "ground", "move"], nodes).run(60);
    assert!(run.vectors("velocity")[0].abs_diff_eq(Vec3::X * 6.0, 1e-3));
    assert!(run.vectors("position")[0].abs_diff_eq(Vec3::new(4.0, 1.0, 0.0), 1e-2));
}

#[test]
fn a_primitive_is_turned_and_then_moved() {
    for ty in ["plane_mesh", "box_mesh", "sphere_mesh", "torus_mesh", "knot_mesh"] {
        let nodes = format!(
            r#""it": {{"type": "{ty}"}}, "emit": {{"type": "emit_vertices", "wires": {{"mesh": "it"}}}}"#
        );
        let plain = Graph::of(&["emit"], &nodes);
        let placed =
            plain.clone().value("it", "position", [1, 2, 3]).value("it", "rotation", [0, 0, 90]);
        let [plain, placed] = [plain, placed].map(|graph| graph.run(1).vectors("position"));
        let turn = Quat::from_rotation_z(90f32.to_radians());
        for expected in plain.iter().step_by(97).map(|&at| turn * at + Vec3::new(1.0, 2.0, 3.0)) {
            assert!(placed.iter().any(|at| at.abs_diff_eq(expected, 1e-5)), "{ty}");
        }
    }
}

#[test]
fn particles_leave_a_mesh_along_its_normal() {
    let nodes = r#""ball": {"type": "sphere_mesh", "values": {"position": [5, 0, 0]}},
        "emit": {"type": "emit_mesh", "values": {"spread": 0}, "wires": {"mesh": "ball"}}"#;
    let run = Graph::of(&["emit"], nodes).run(30);
    assert_eq!(run.first().len(), 250);
    for (at, velocity) in run.vectors("position").into_iter().zip(run.vectors("velocity")) {
        assert!((at - Vec3::X * 5.0).abs_diff_eq(velocity.normalize(), 0.08));
    }
}

#[test]
fn wind_and_a_vortex_bring_particles_to_the_speed_of_the_air() {
    let velocity = |force: &str| {
        let emit =
            r#""emit": {"type": "emit_burst", "values": {"count": 1, "position": [1, 0, 0]}}"#;
        let nodes = format!(r#"{emit}, "it": {force}, "apply": {{"type": "apply_forces"}}"#);
        Graph::of(&["emit", "it", "apply"], &nodes).run(900).vectors("velocity")[0]
    };
    assert!(
        velocity(r#"{"type": "wind", "values": {"gusts": 0}}"#).abs_diff_eq(Vec3::X * 3.0, 1e-3)
    );
    assert!(velocity(r#"{"type": "vortex"}"#).abs_diff_eq(Vec3::new(-1.5, 1.0, -4.0), 1e-3));
}

#[test]
fn a_cloth_sheet_holds_what_is_pinned_and_drops_the_rest() {
    let text = r#"{"floe": 2, "clouds": ["p", "links", "faces"], "nodes": {
        "p": {"type": "cloud", "wires": {"steps": ["fall", "it"]}}, "links": {"type": "cloud"},
        "faces": {"type": "cloud"}, "fall": {"type": "gravity"},
        "it": {"type": "cloth_sheet", "values": {"divisions": 8, "wind": [0, 0, 5]}}}}"#;
    for (pin, held) in [("left", 9), ("top", 9), ("top_corners", 2), ("nothing", 0)] {
        let run = Graph::parse(text).value("it", "pin", pin).run(40);
        let places = run.vectors("position").into_iter().zip(run.vectors("in_sheet"));
        let stayed = places.filter(|(at, home)| at.abs_diff_eq(*home + Vec3::Y * 2.0, 1e-4));
        assert_eq!(stayed.count(), held, "{pin}");
    }
}

#[test]
fn lines_of_a_formula_give_what_one_line_does() {
    let with = |formula: &str| {
        let nodes = r#""emit": {"type": "emit_shape"}, "it": {"type": "expression"},
            "set": {"type": "set_position", "wires": {"position": "it"}}"#;
        Graph::of(&["emit", "set"], nodes).value("it", "formula", formula)
    };
    let lines =
        with("// Away.\nv = velocity * 2\nspeed = length(v)\nv = v / speed\n[v.x, speed, 0]");
    let line = with("[(velocity * 2 / length(velocity * 2)).x, length(velocity * 2), 0]");
    assert_eq!(lines.run(5).state().hash(), line.run(5).state().hash());
    for (formula, said) in [
        ("a = 1\nb = a > 0\nb * 2", "line 3, column 3: `*` takes"),
        ("turn = 2 * pi\nsin(turn * age)", "line 2, column 1: `sin` takes degrees"),
        ("speed = 2\nsped * 2", "did you mean `speed`?"),
    ] {
        assert!(with(formula).problems().contains(said), "{}", with(formula).problems());
    }
}
