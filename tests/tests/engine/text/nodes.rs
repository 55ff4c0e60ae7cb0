//! Text, Curve Zone and Mesh from Curve in graphs.

use floe_tests::{Graph, Running};
use glam::{Quat, Vec3};

use super::{Block, PLAIN, Region, Rule, Setting, bounds, exact, set};
use crate::on_any_threads;

const CENTRED: Setting = Setting { align: 0.5, block: Block::Middle, ..PLAIN };

#[test]
fn two_nodes_emit_evenly_from_text_wherever_it_is_placed() {
    let graph = Graph::of(
        &["emit", "note"],
        r#""text": {"type": "text", "values": {"text": "O\\n."}},
        "zone": {"type": "curve_zone", "values": {"centre": [5, 1, 2], "rotation": [0, 90, 0]}, "wires": {"curve": "text"}},
        "emit": {"type": "emit_burst", "values": {"count": 20000}, "wires": {"position": "zone.point"}},
        "note": {"type": "set", "values": {"name": "depth"}, "wires": {"value": "zone.distance"}}"#,
    );
    let run = on_any_threads(&graph, 1);
    assert!(run.scalars("depth").iter().all(|&distance| distance < 1e-5));
    let (region, back) =
        (exact(&set("O\n.", CENTRED)), Quat::from_rotation_y(-90_f32.to_radians()));
    let points =
        run.vectors("position").into_iter().map(|at| back * (at - Vec3::new(5.0, 1.0, 2.0)));
    assert!(points.clone().all(|point| point.z.abs() < 1e-5 && region.side(point).0 < 1e-3));
    let share = points.filter(|point| point.y < 0.0).count() as f64 / 20_000.0;
    assert!((share - exact(&set(".", PLAIN)).area() / region.area()).abs() < 0.007, "{share}");
}

#[test]
fn however_fast_no_particle_passes_through_a_letter_or_out_of_one() {
    for (side, birth) in
        [("inside", r#""wires": {"position": "zone.point","#), ("outside", r#""wires": {"#)]
    {
        let graph = Graph::of(
            &["emit", "hit", "move"],
            &format!(
                r#""text": {{"type": "text", "values": {{"text": "O"}}}},
                "zone": {{"type": "curve_zone", "wires": {{"curve": "text"}}}},
                "fast": {{"type": "random", "values": {{"min": [-60, -60, 0], "max": [60, 60, 0]}}}},
                "emit": {{"type": "emit_burst", {birth} "velocity": "fast"}}}},
                "move": {{"type": "simulate"}},
                "hit": {{"type": "collide_zone", "values": {{"side": "{side}", "bounce": 0.9}},
                    "wires": {{"distance": "zone.distance", "normal": "zone.normal"}}}}"#
            ),
        );
        let (mut run, region) =
            (graph.start(), Region::new(&set("O", CENTRED), Rule::AsDrawn, 0.0005).unwrap());
        for _ in 0..10 {
            run.run(1);
            for position in run.vectors("position") {
                let distance = region.side(position).0 * if side == "inside" { 1.0 } else { -1.0 };
                assert!(
                    distance < 1e-5 && position.length() < 0.4,
                    "{side}: {position}, {distance}"
                );
            }
        }
        assert!(run.vectors("velocity").iter().filter(|it| it.length() > 0.1).count() > 500);
    }
}

fn solid(text: &str) -> Graph {
    let nodes = r#""text": {"type": "text", "values": {"size": 2, "align": "left", "anchor": "baseline"}},
        "mesh": {"type": "mesh_from_curve", "values": {"depth": 0.5}, "wires": {"curve": "text"}},
        "measure": {"type": "measure_mesh", "wires": {"mesh": "mesh"}},
        "emit": {"type": "emit_burst", "wires": {"position": "measure.max"}}"#;
    Graph::of(&["emit"], nodes).value("text", "text", text)
}

#[test]
fn a_typed_backslash_n_breaks_the_line_unless_it_is_doubled() {
    for (typed, meant) in [(r"HH\nH", "HH\nH"), (r"H\\nH", r"H\nH"), (r"H\H", r"H\H")] {
        let expected = bounds(&set(meant, Setting { size: 2.0, ..PLAIN })).max.with_z(0.25);
        assert!(solid(typed).run(1).vectors("position")[0].abs_diff_eq(expected, 1e-5), "{typed}");
    }
}

#[test]
fn a_problem_is_put_on_the_port_that_causes_it() {
    for (port, value, cause) in [
        ("text", "snow ☃", "has no `☃` (U+2603)"),
        ("style", "Bolt", "did you mean `Bold`?"),
        ("font", "gone.ttf", "there is no such file"),
    ] {
        let problems = solid("a").value("text", port, value).problems();
        assert!(
            problems.contains(&format!("port `{port}`")) && problems.contains(cause),
            "{problems}"
        );
    }
}
