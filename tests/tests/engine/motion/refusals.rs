//! Graphs that cannot mean what they say are told so, and old ones open as they ran.

use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::Options;
use floe_graph_core::document::{Literal, Node, format};
use floe_nodes::Effect;
use floe_tests::{Graph, Running};
use serde_json::{Value, json};

use super::{graph, keyed, n, one, plain, with_parameters};

#[test]
fn a_negative_count_is_refused_by_node_and_port_however_it_gets_there() {
    let nodes = |count| {
        json!({
            "emit": n("emit_burst", json!({ "count": count })),
            "twice": n("expression", json!({ "formula": "2 * count", "count": "$count" }))
        })
    };
    let parameter = |value| json!({ "count": { "type": "integer", "value": value } });
    for (count, parameters, found) in [
        (json!(-1), parameter(1), -1),
        (json!("$count"), parameter(-1), -1),
        (json!("<twice"), parameter(-1), -2),
        (
            json!("$count"),
            json!({ "count": keyed("integer", json!(4), 9, json!(-3), "linear") }),
            -3,
        ),
    ] {
        let problems = with_parameters("emit", nodes(count), parameters).problems();
        assert_eq!(
            problems,
            format!("node `emit`, port `count`: it is {found}, and cannot be negative\n")
        );
    }
    let file =
        format::to_string(&with_parameters("emit", nodes(json!("<twice")), parameter(2)).document);
    let mut effect = Effect::from_bytes(file.as_bytes(), ".").unwrap();
    assert!(
        effect.set("count", -4).unwrap_err().to_string().contains("`emit`, port `count`: it is -8")
    );
    effect.step().unwrap();
    assert_eq!(effect.cloud("p").unwrap().len(), 4);
}

#[test]
fn every_count_size_and_duration_has_a_least_value() {
    const NAMES: [&str; 16] = [
        "count", "total", "rounds", "nearest", "radius", "inner", "size", "width", "height",
        "margin", "seconds", "duration", "interval", "delay", "mass", "bounce",
    ];
    // These name their own limits.
    const OTHERS: [&str; 3] = ["cell_grid", "waylines", "curve_from_file"];
    let types = floe_nodes::library().types().filter(|ty| !OTHERS.contains(&&*ty.id));
    let ports = types.flat_map(|ty| ty.inputs.iter().map(move |port| (ty, port)));
    let open = ports.filter(|(_, port)| {
        NAMES.contains(&&*port.id) && port.ty.fits(Type::Vector) && port.least.is_none()
    });
    assert_eq!(
        open.map(|(ty, port)| format!("{}.{}", ty.id, port.id)).collect::<Vec<_>>(),
        [""; 0]
    );
}

fn with_formula(formula: &str) -> Graph {
    let nodes = json!({
        "emit": one([0.0; 3], [3.0, 0.0, 0.0]), "heat": n("set", json!({ "name": "heat", "value": 5 })),
        "it": n("expression", json!({ "formula": formula, "gain": 2 })), "keep": n("set", json!({ "name": "kept", "value": "<it" }))
    });
    graph("emit heat keep", nodes)
}

#[test]
fn a_name_that_stands_for_nothing_is_an_error_whose_fix_works() {
    for (formula, label, result) in [
        ("heat * heat * gain", "Write @heat", 50.0),
        ("haet + gain", "Write @heat", 7.0),
        ("velocty.x * gain", "Write velocity", 6.0),
        ("gian + gain", "Write gain", 4.0),
        ("wobble + gain", "Set wobble to 0", 2.0),
    ] {
        let graph = with_formula(formula);
        let compiled = graph.compile(&Options::default());
        let [problem] = &compiled.problems[..] else { panic!("{}", graph.problems()) };
        let fix = &compiled.fixes[problem];
        assert_eq!(fix.label, label);
        assert_eq!(
            graph.value("it", &fix.port, fix.value.clone()).run(1).scalars("kept"),
            [result]
        );
    }
}

fn as_format_1(graph: &Graph) -> Graph {
    Graph::parse(&format::to_string(&graph.document).replacen(r#""floe": 2"#, r#""floe": 1"#, 1))
}

#[test]
fn in_format_1_such_a_name_is_still_0() {
    let old = as_format_1(&with_formula("heat + gain + length(velocity)"));
    assert_eq!(old.document.graph.nodes["it"].values["heat"], Literal::from(0));
    assert_eq!(old.run(1).scalars("kept"), [5.0]);
    let compound = br#"{ "floe": 1, "outputs": [], "nodes": {
        "sum": { "type": "expression" }, "hit": { "type": "collide_particles", "version": 1, "values": { "reach": 2 } } } }"#;
    let nodes = format::parse_compound(compound).unwrap().compound.graph.nodes;
    assert_eq!(nodes["sum"].values.keys().collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(nodes["hit"], Node::new("collide_particles"));
}

#[test]
fn color_is_colour_unless_an_old_graph_had_its_own() {
    let nodes = |paint: Value| {
        json!({
            "emit": one([0.0; 3], [0.0; 3]), "paint": paint, "get": plain("get_color"), "parts": n("split_color", json!({ "color": "<get.color" })),
            "sum": n("expression", json!({ "formula": "color.r + @color.g + blue", "blue": "<parts.blue" })),
            "keep": n("set", json!({ "name": "kept", "value": "<sum" }))
        })
    };
    for paint in [
        n("set", json!({ "name": "color", "value": [1, 2, 4, 1] })),
        n("set_color", json!({ "color": [1, 2, 4, 1] })),
    ] {
        let graph = graph("emit paint keep", nodes(paint));
        for simulation in [graph.run(1), as_format_1(&graph).run(1)] {
            assert_eq!(
                simulation.first().floats("colour").unwrap().map(|part| part[0]),
                [1.0, 2.0, 4.0, 1.0]
            );
            assert_eq!(simulation.scalars("kept"), [7.0]);
        }
    }
    let counter = json!({
        "emit": one([0.0; 3], [0.0; 3]), "more": n("expression", json!({ "formula": "@color + 1" })),
        "count": n("set", json!({ "name": "color", "value": "<more" }))
    });
    assert_eq!(as_format_1(&graph("emit count", counter)).run(3).integers("own_color"), [3]);
}

#[test]
fn a_variable_cannot_be_set_for_each_particle_or_birth() {
    let nodes = json!({
        "score": n("set_variable", json!({ "name": "score", "value": 1 })), "chance": plain("chance"),
        "if": n("if", json!({ "condition": "<chance", "then": "<score" })),
        "emit": n("emit_rate", json!({ "on_birth": "<score" })), "spawn": n("spawn", json!({ "on_birth": "<score" })),
        "sometimes": n("if", json!({ "condition": "<chance", "then": "<spawn" }))
    });
    for steps in ["if", "emit", "sometimes"] {
        assert!(
            graph(steps, nodes.clone())
                .problems()
                .starts_with("node `score`: a variable is set once"),
            "{steps}"
        );
    }
}
