//! Graphs that are wrong, and what they are told.

use super::*;

fn failure(graph: &Graph) -> String {
    graph.start().step().unwrap_err().to_string()
}

fn burst(count: i32, position: [f32; 3]) -> Graph {
    let nodes =
        r#""emit": {"type": "emit_burst"}, "rule": {"type": "sugar", "wires": {"grid": "grid"}}"#;
    let graph = scene([4, 4, 1], &[[3, 3, 0]], &[], &["emit", "rule"], nodes);
    graph.value("emit", "count", count).value("emit", "position", position)
}

#[test]
fn a_grain_outside_the_grid_or_on_a_taken_cell_is_named() {
    for (graph, expected) in [
        (burst(1, [4.0, 1.0, 0.0]), "grain 0 is at (4, 1, 0), outside the grid"),
        (burst(1, [1e30, 1.0, 0.0]), "outside the grid"),
        (burst(2, [1.2, 1.0, 0.0]), "grain 1 is in the cell (1, 1, 0), which grain 0 has taken"),
        (burst(1, [3.0, 3.0, 0.0]), "grain 0 is in the cell (3, 3, 0), which is a wall"),
    ] {
        assert!(failure(&graph).contains(expected), "{}", failure(&graph));
    }
    let nodes = r#""pour": {"type": "emit_grains", "values": {"interval": 0.01}, "wires": {"grid": "grid"}}"#;
    let pour = scene([4, 4, 1], &[], &[], &["pour"], nodes);
    assert!(failure(&pour).contains("outside the grid"));
    assert!(pour.value("pour", "clip", true).run(2).first().is_empty());
}

#[test]
fn an_absurd_grid_is_refused_before_anything_is_allocated() {
    for (size, expected) in [([0, 5, 1], "from 1 to"), ([100_000, 100_000, 1], "the limit is")] {
        assert!(ruled("sugar", size, &[], &[]).problems().contains(expected));
    }
    let example = Graph::example("sugar").parameter("width", i32::MAX);
    assert!(failure(&example).contains("the grid is 2147483647 × 90 × 1 cells"));
}

#[test]
fn nodes_in_the_wrong_place_say_where_they_belong() {
    let nodes = r#""check": {"type": "neighbour_cell_check"}, "move": {"type": "move_grain"},
        "if": {"type": "if", "wires": {"condition": "check.empty"}},
        "take": {"type": "take_empty_cell", "wires": {"grid": "grid"}},
        "jump": {"type": "set_position", "values": {"position": [1, 1, 0]}},
        "sweep": {"type": "cell_sweep", "wires": {"grid": "grid", "rule": "jump"}},
        "twice": {"type": "cell_sweep", "wires": {"grid": "grid", "rule": "sweep"}}"#;
    for (step, expected) in [
        ("if", "node `check`: it only works inside a Cell Sweep"),
        ("move", "node `move`: it only works inside a Cell Sweep"),
        ("take", "node `take`: it only works at a birth"),
        ("sweep", "use Move Grain"),
        ("twice", "cannot run inside a cell sweep"),
    ] {
        let problems = scene([4, 4, 1], &[], &[], &[step], nodes).problems();
        assert!(problems.contains(expected), "{problems}");
    }
}
