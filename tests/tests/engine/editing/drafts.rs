//! A draft, which starts from what was found before an edit, runs as the graph does when compiled afresh.

use floe_graph_core::compiler::{Compiled, Options, draft};
use floe_graph_core::cpu::Simulation;
use floe_graph_core::document::Node;
use floe_graph_core::program::Cloud;
use floe_tests::{Graph, Running};

fn draft_of(graph: &Graph, before: &Compiled) -> Option<Compiled> {
    let Graph { document, assets } = graph;
    draft(document, floe_nodes::library(), assets, &Options::default(), &before.findings)
}

/// The hash after two frames, and each cloud's attributes. Which columns hold them is not seen.
fn outcome(compiled: &Compiled) -> (u64, Vec<String>) {
    let mut simulation = Simulation::new(compiled.program.clone());
    simulation.run(2);
    let layout = |cloud: &Cloud| {
        let arrays = Vec::from_iter(cloud.array_attributes().map(|(name, _)| name));
        let plain = Vec::from_iter(cloud.attributes().map(|it| (&it.name, it.ty, it.initial)));
        format!("{plain:?} {arrays:?}")
    };
    (simulation.state().hash(), simulation.state().clouds().iter().map(layout).collect())
}

#[test]
fn a_change_of_value_is_drafted_in_every_example() {
    for example in floe_examples::gallery() {
        let mut graph = Graph::example(example.name);
        graph.document.settings.pre_roll = 0;
        let before = graph.compile(&Options::default());
        graph.document.settings.seed += 1;
        let draft = draft_of(&graph, &before).expect(example.name);
        let afresh = graph.compile(&Options::default());
        assert_eq!(outcome(&draft), outcome(&afresh), "{}", example.name);
    }
}

#[test]
fn nothing_stays_of_a_step_that_is_taken_out_and_nothing_lacks_of_one_that_is_put_in() {
    let mut drafted = 0;
    for name in ["campfire", "flock", "materials", "rope", "trails", "walk"] {
        let mut whole = Graph::example(name);
        whole.document.settings.pre_roll = 0;
        let with = whole.compile(&Options::default());
        for cloud in &whole.document.clouds {
            for step in &whole.document.graph.nodes[cloud].wires[Node::STEPS] {
                let mut less = whole.clone();
                let root = less.document.graph.nodes.get_mut(cloud).unwrap();
                root.wires.get_mut(Node::STEPS).unwrap().retain(|other| other != step);
                let without = less.compile(&Options::default());
                if !without.problems.is_empty() {
                    assert!(draft_of(&less, &with).is_none(), "{name} without {step}");
                    continue;
                }
                for (graph, before, after) in [(&less, &with, &without), (&whole, &without, &with)]
                {
                    if let Some(draft) = draft_of(graph, before) {
                        assert_eq!(outcome(&draft), outcome(after), "{name}: {step}");
                        drafted += 1;
                    }
                }
            }
        }
    }
    assert!(drafted > 50, "{drafted}");
}
