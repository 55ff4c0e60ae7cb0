//! Probes, costs and Expect.

use floe_graph_core::base::NodePath;
use floe_graph_core::base::types::{Context, Type};
use floe_graph_core::compiler::Options;
use floe_graph_core::cpu::Simulation;
use floe_graph_core::program::probes::{OutputPath, Probes};
use floe_nodes::Datum;
use floe_tests::{Graph, Running};

fn path(node: &str) -> NodePath {
    NodePath::default().join(node)
}

fn output(node: &str, port: &str) -> OutputPath {
    (path(node), port.into())
}

/// Takes the root of id − `offset` where the id is at least 600.
fn roots(offset: i32) -> Graph {
    let nodes = r#""emit": {"type": "emit_burst"}, "id": {"type": "get_id"},
        "high": {"type": "at_least", "values": {"b": 600}, "wires": {"a": "id"}},
        "less": {"type": "subtract", "wires": {"a": "id"}}, "root": {"type": "square_root", "wires": {"value": "less"}},
        "yes": {"type": "set_mass", "wires": {"mass": "root"}}, "no": {"type": "set_size"},
        "if": {"type": "if", "wires": {"condition": "high", "then": "yes", "else": "no"}},
        "mass": {"type": "get_mass"}, "light": {"type": "less", "values": {"b": 19}, "wires": {"a": "mass"}},
        "expect": {"type": "expect", "values": {"message": "none is heavy"}, "wires": {"condition": "light"}}"#;
    Graph::of(&["emit", "if", "expect"], nodes).value("less", "b", offset)
}

fn probed(graph: &Graph, probes: Probes) -> Simulation {
    let mut run = Simulation::new(
        graph.compile(&Options { expect: true, probes, ..Options::default() }).program,
    );
    run.run(1);
    assert_eq!(run.state().hash(), graph.run(1).state().hash(), "looking changed the result");
    run
}

#[test]
fn a_probe_sees_only_the_particles_that_reach_its_wire() {
    let shown = [output("root", "result")].into();
    let report =
        probed(&roots(600), Probes { shown, particle: Some(("p".into(), 609)), non_finite: true })
            .report();
    assert_eq!(report.shown[&output("root", "result")].ids, Vec::from_iter(600..1000));
    assert_eq!(report.values[&output("root", "result")], Datum::Scalar(3.0));
    assert!(report.taken.contains(&path("yes")) && !report.taken.contains(&path("no")));
    assert_eq!(report.non_finite, None);
}

#[test]
fn the_first_node_to_make_a_nan_is_named_with_its_particle() {
    let report = probed(&roots(700), Probes { non_finite: true, ..Probes::default() }).report();
    let message = report.non_finite.unwrap().to_problem().to_string();
    assert_eq!(
        message,
        "node `root`, port `result`: it gives NaN for particle 600 of `p` in frame 1"
    );
}

#[test]
fn a_failed_expectation_names_the_frame_particle_and_values() {
    let run = probed(&roots(600), Probes::default());
    let [verdict] = &floe_nodes::verdicts(run.state()).collect::<Vec<_>>()[..] else {
        panic!("not one verdict")
    };
    assert!(!verdict.held);
    assert_eq!(
        verdict.problem.to_string(),
        "node `expect`: failed in frame 1 for particle 961 of `p` and 38 more: none is heavy (a = 19, b = 19)"
    );
    let run = probed(&roots(600).value("light", "b", 20), Probes::default());
    assert_eq!(
        floe_nodes::verdicts(run.state()).map(|verdict| verdict.held).collect::<Vec<_>>(),
        [true]
    );
}

#[test]
fn types_and_contexts_are_inferred_for_every_wire() {
    let ports = roots(0).compile(&Options::default()).ports;
    assert_eq!(ports[&output("less", "result")], (Type::Integer, Context::Particle));
    assert_eq!(ports[&output("root", "result")], (Type::Scalar, Context::Particle));
}

#[test]
fn a_branch_costs_as_much_as_all_that_it_runs() {
    let mut run = roots(600).start();
    run.measure_costs(true);
    run.run(1);
    let costs = run.costs();
    assert!(costs[&path("yes")] > 0.0 && costs[&path("if")] >= costs[&path("yes")]);
    assert!(costs[&path("p")] >= costs[&path("if")]);
}

#[test]
fn any_cloud_of_any_example_can_be_looked_into_without_changing_it() {
    for name in floe_examples::gallery().map(|example| example.name) {
        let mut graph = Graph::example(name);
        graph.document.settings.pre_roll = 0;
        let before = graph.run(2);
        let mut plain = graph.start();
        plain.run(3);
        for cloud in before.state().clouds().iter().filter(|cloud| !cloud.is_empty()) {
            let particle = Some((cloud.name().into(), cloud.ids()[cloud.len() / 2]));
            let probes = Probes { particle, non_finite: true, ..Probes::default() };
            let compiled = graph.compile(&Options { probes, ..Options::default() });
            assert_eq!(compiled.problems, [], "{name}");
            let mut run = Simulation::new(compiled.program);
            run.restore(before.state().clone());
            run.run(1);
            assert_eq!(run.state().hash(), plain.state().hash(), "{name}: {}", cloud.name());
            let report = run.report();
            let mut lists = report
                .lists
                .iter()
                .filter(|((node, _), _)| node.0.ends_with(&["closeness".into()]));
            assert!(name != "dam_break" || lists.any(|(_, values)| values.len() > 10));
        }
    }
}
