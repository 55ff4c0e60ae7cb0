//! What a user is told about a graph that cannot run.

use floe_graph_core::document::Node;
use floe_tests::{Graph, Running};

#[track_caller]
fn assert_says(graph: &Graph, parts: &[&str]) {
    let problems = graph.problems();
    assert!(parts.iter().all(|part| problems.contains(part)), "{problems}");
}

#[test]
fn every_problem_is_reported_with_its_node_and_port_and_the_rest_still_runs() {
    let graph = Graph::of(
        &["emit", "a", "b", "c", "d", "good"],
        r#""emit": {"type": "emit_burst", "values": {"count": 2, "dealy": 1}},
        "a": {"type": "add_froce"},
        "b": {"type": "set_mass", "wires": {"mass": "where"}}, "where": {"type": "get_position"},
        "c": {"type": "set_size", "wires": {"size": "get"}}, "get": {"type": "get", "values": {"name": "haet"}},
        "d": {"type": "set_velocity", "values": {"velocity": "fast"}},
        "loose": {"type": "not", "wires": {"value": "where.normal"}},
        "good": {"type": "set", "values": {"name": "heat", "value": 3}}"#,
    );
    assert_says(
        &graph,
        &[
            "node `emit`, port `dealy`: Emit Burst has no such input; did you mean `delay`?",
            "node `a`: unknown node type `add_froce`; did you mean `add_force`?",
            "node `b`, port `mass`: this port takes scalar, but the wire carries vector; take its Length",
            "node `get`, port `name`: nothing sets the attribute `haet` in the cloud `p`; did you mean `heat`?",
            "node `d`, port `velocity`: expected three numbers, but found \"fast\"",
            "node `loose`, port `value`: the wire comes from `where.normal`",
        ],
    );
    assert_eq!(graph.problems().lines().count(), 6);
    let mut run = floe_graph_core::cpu::Simulation::new(graph.compile(&Default::default()).program);
    run.run(1);
    assert_eq!(run.scalars("heat"), [3.0; 2]);
}

#[test]
fn a_cycle_in_a_file_is_refused_naming_its_nodes() {
    let graph = Graph::of(
        &["keep"],
        r#""keep": {"type": "set_mass", "wires": {"mass": "x"}}, "x": {"type": "add", "wires": {"a": "z"}},
        "y": {"type": "add", "wires": {"a": "x"}}, "z": {"type": "add", "wires": {"b": "y"}}"#,
    );
    assert_says(&graph, &["the wires form a cycle: `x` → `y` → `z` → `x`"]);
}

#[test]
fn a_value_in_too_wide_a_context_says_how_to_reduce_it() {
    let graph = Graph::of(
        &["emit", "keep", "if"],
        r#""emit": {"type": "emit_rate", "wires": {"rate": "id"}}, "id": {"type": "get_id"},
        "near": {"type": "neighbours"}, "keep": {"type": "set_mass", "wires": {"mass": "near.distance"}},
        "odd": {"type": "less", "wires": {"a": "id"}}, "burst": {"type": "emit_burst"},
        "if": {"type": "if", "wires": {"condition": "odd", "then": "burst"}}"#,
    );
    assert_says(
        &graph,
        &[
            "node `emit`, port `rate`: it takes one value, but the wire carries one for each particle",
            "node `keep`: it gets a value for each neighbour",
            "node `burst`: it happens once in a step",
        ],
    );
}

#[test]
fn an_attribute_keeps_one_type() {
    let nodes = r#""a": {"type": "set", "values": {"name": "x", "value": true}},
        "b": {"type": "set", "values": {"name": "x", "value": [1, 2, 3]}},
        "c": {"type": "set", "values": {"name": "mass", "value": [1, 2, 3]}}"#;
    assert_says(
        &Graph::of(&["a", "b", "c"], nodes),
        &["node `b`: `x` is bool", "node `c`: `mass` is scalar"],
    );
}

/// Compounds `c0`, `c1` and so on, each of which uses the next `uses` times.
fn nested(depth: usize, uses: usize, last: &str) -> Graph {
    let compound = |level: usize| {
        let inner =
            if level + 1 < depth { format!("compound:c{}", level + 1) } else { last.into() };
        let nodes: Vec<String> =
            (0..uses).map(|i| format!(r#""n{i}": {{"type": "{inner}"}}"#)).collect();
        format!(r#""c{level}": {{"nodes": {{{}}}}}"#, nodes.join(","))
    };
    let compounds = (0..depth).map(compound).collect::<Vec<_>>().join(",");
    Graph::parse(&format!(
        r#"{{"floe": 1, "nodes": {{"top": {{"type": "compound:c0"}}}}, "compounds": {{{compounds}}}}}"#
    ))
}

#[test]
fn compounds_that_contain_themselves_nest_too_deep_or_expand_too_far_are_refused() {
    assert_says(&nested(2, 1, "compound:c0"), &["node `top/n0/n0`: `compound:c0` contains itself"]);
    assert_says(&nested(40, 1, "add"), &["nested more than 32 deep"]);
    assert_says(&nested(9, 10, "time"), &["expand to more than 200000 nodes"]);
}

/// `length` nodes of a type, each with the one before wired to all of `ports`.
fn chain(length: usize, ty: &str, ports: &[&str]) -> Graph {
    let last = format!(
        r#""keep": {{"type": "set_mass", "wires": {{"mass": "n{length}"}}}},
        "n0": {{"type": "get_mass"}}, "coin": {{"type": "chance"}}"#
    );
    let mut graph = Graph::of(&["keep"], &last);
    for index in 1..=length {
        let mut node = Node::new(ty);
        let before = format!("n{}", index - 1);
        node.wires.extend(ports.iter().map(|&port| (port.into(), vec![before.as_str().into()])));
        node.wires.extend((ty == "if_value").then(|| ("condition".into(), vec!["coin".into()])));
        graph.document.graph.nodes.insert(format!("n{index}"), node);
    }
    graph
}

#[test]
fn long_chains_compile_up_to_the_limit_and_are_refused_past_it() {
    assert_eq!(chain(1990, "add", &["a", "b"]).problems(), "");
    assert_eq!(chain(1990, "if_value", &["then", "else"]).problems(), "");
    assert_eq!(chain(300, "sum", &["value"]).problems(), "");
    assert_says(&chain(5000, "add", &["a"]), &["more than 2000 nodes lie in one chain"]);
}

#[test]
fn repeats_are_limited_alone_and_within_one_another() {
    let nodes = r#""a": {"type": "repeat", "values": {"count": 1000}, "wires": {"steps": "b"}},
        "b": {"type": "repeat", "values": {"count": 1000}, "wires": {"steps": "c"}},
        "c": {"type": "repeat", "values": {"count": 1000}}"#;
    let graph = Graph::of(&["a"], nodes);
    assert_says(&graph, &["`c`", "it runs 1000000000 rounds, and the limit is 1000000"]);
    assert_says(
        &graph.value("a", "count", 1_000_001),
        &["port `count`: it is 1000001, and the limit is 1000000"],
    );
    // Each round has an emitter of its own, so these are written out.
    let nodes = r#""a": {"type": "repeat", "values": {"count": 1000}, "wires": {"steps": "b"}},
        "b": {"type": "repeat", "values": {"count": 1000}, "wires": {"steps": "c"}},
        "c": {"type": "emit_burst"}"#;
    assert_says(&Graph::of(&["a"], nodes), &["more than 250000 operations"]);
}
