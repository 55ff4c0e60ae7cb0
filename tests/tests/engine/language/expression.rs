//! The Expression node.

use floe_nodes::Datum;
use floe_tests::{Graph, Running};

/// One particle at (1, 2, 3), which sets `result` to a formula.
fn graph(formula: &str) -> Graph {
    let nodes = r#"
        "emit": {"type": "emit_burst", "values": {"count": 1, "position": [1, 2, 3]}},
        "set": {"type": "set", "values": {"name": "result"}, "wires": {"value": "formula"}},
        "formula": {"type": "expression"}"#;
    Graph::of(&["emit", "set"], nodes).value("formula", "formula", formula)
}

fn result(graph: &Graph) -> Datum {
    graph.run(1).first().value("result", 0).unwrap()
}

#[test]
fn formulas_give_the_values_and_types_that_arithmetic_does() {
    for (formula, expected) in [
        ("-7 % 3 + @id * 2", Datum::Integer(2)),
        ("7 / 2 - 2 ^ 3", Datum::Scalar(-4.5)),
        ("position.y > 1 && !(position.z == 4)", Datum::Bool(true)),
        ("position.x < 0 ? 1 : position * 2", Datum::Vector([2.0, 4.0, 6.0])),
        ("cross([1, 0], @position.zyx)", Datum::Vector([0.0, -1.0, 2.0])),
        ("length(vec(3, 4, 0)) + max(1, 5, 2) + int(-0.5)", Datum::Scalar(9.0)),
        ("[position, 0.5] * 2", Datum::Colour([2.0, 4.0, 6.0, 1.0])),
        ("rescale(position.y, 0, 4, 10, 20) + smoothstep(0, 2, 1)", Datum::Scalar(15.5)),
        ("round(100 * [sin(30), cos(60), tan(45)])", Datum::Vector([50.0, 50.0, 100.0])),
        ("round([asin(0.5), acos(0.5), atan(1)])", Datum::Vector([30.0, 60.0, 45.0])),
        ("round(atan2(1, -1) + 10 * pi * sin(tau / 4 * 180 / pi))", Datum::Scalar(166.0)),
        ("orientation * position", Datum::Vector([1.0, 2.0, 3.0])),
        ("id == 0 || false", Datum::Bool(true)),
    ] {
        assert_eq!(result(&graph(formula)), expected, "{formula}");
    }
}

#[test]
fn free_names_become_inputs() {
    let graph = graph("push * gain").value("formula", "push", [1, 0, 2]);
    assert_eq!(result(&graph.value("formula", "gain", 0.5)), Datum::Vector([0.5, 0.0, 1.0]));
}

#[test]
fn a_fault_names_the_node_the_column_and_the_cure() {
    for (formula, expected) in [
        ("1 + lenght(position)", "column 5: there is no function `lenght`; did you mean `length`?"),
        ("position > 2", "column 10: `>` takes scalar, but gets vector; take its `length`"),
        ("clamp(1, 2)", "column 1: `clamp` takes 3 values, but gets 2"),
        ("position.w", "column 9: a vector has no `.w`; it has x, y, z"),
        ("(1 < 2) + 1", "column 9: `+` takes number, but gets bool"),
        ("@positon", "nothing sets the attribute `positon`"),
        ("sin(2 * pi * position.x + 1)", "column 1: `sin` takes degrees; write 180 for pi"),
        ("cos(radians(60))", "column 5: there is no `radians`; every angle is in degrees"),
        ("2 *", "column 4: the formula ends"),
    ] {
        let problems = graph(formula).problems();
        assert!(
            problems.contains(&format!("node `formula`, port `formula`: {expected}")),
            "{problems}"
        );
    }
}
