//! Edits that promise to change no result, held to the hash of a run without them.

use floe_graph_core::base::NodePath;
use floe_graph_core::document::{Document, Node};
use floe_graph_core::edit::{Command, Edit, History, Scope};
use floe_graph_core::io::assets::Assets;
use floe_tests::Graph;

use super::{THREE_STEPS, edit, edit_in, examples, history_of, ids, open, random, saved};

fn hash(history: &History) -> u64 {
    hash_as("", history)
}

/// With the files that lie beside the example of that name.
fn hash_as(name: &str, history: &History) -> u64 {
    let assets = Assets::beside(&floe_tests::root(&format!("examples/{name}.floe")));
    Graph { assets, ..Graph::parse(&saved(history)) }.run(6).state().hash()
}

fn top(history: &History) -> Scope<'_> {
    Scope::at(history.document(), history.library(), &[]).unwrap()
}

fn effects() -> Vec<(&'static str, Document)> {
    let mut effects = examples();
    effects.retain(|(name, _)| !name.starts_with("benchmarks"));
    effects.iter_mut().for_each(|(_, it)| it.settings.pre_roll = it.settings.pre_roll.min(6));
    effects.push(("steps", Graph::parse(THREE_STEPS).document));
    effects
}

#[test]
fn grouping_nodes_at_random_changes_no_example() {
    for (seed, (name, document)) in (0..).zip(effects()) {
        let (mut rng, mut history) = (fastrand::Rng::with_seed(seed), history_of(document));
        let expected = hash_as(name, &history);
        let groups = (0..12).filter(|_| {
            let nodes = random::some_nodes(&mut rng, top(&history));
            edit(&mut history, Edit::Group(nodes)).is_ok()
        });
        assert!(groups.count() >= 2, "{name}");
        assert_eq!(hash_as(name, &history), expected, "{name}");
    }
}

#[test]
fn what_an_expect_judges_may_be_grouped_with_part_of_a_cell_rule() {
    let mut history = history_of(Graph::example("sugar").document);
    let expected = hash(&history);
    edit(&mut history, Edit::Group(ids(&["inside", "if_right"]))).unwrap();
    assert_eq!(hash(&history), expected);
}

#[test]
fn ungrouping_every_compound_changes_no_example() {
    let mut ungrouped = 0;
    for (name, document) in effects() {
        let mut history = history_of(document);
        let expected = hash_as(name, &history);
        let compound =
            |scope: Scope| scope.graph().nodes.keys().find(|id| scope.enter(id).is_some()).cloned();
        while let Some(id) = compound(top(&history)) {
            edit(&mut history, Edit::Ungroup(id)).unwrap();
            ungrouped += 1;
        }
        assert_eq!(hash_as(name, &history), expected, "{name}");
    }
    assert!(ungrouped > 0);
}

#[test]
fn ungrouping_keeps_what_a_compounds_ports_convert_and_default_to() {
    let mut history = open(
        r#"{ "floe": 1, "clouds": ["p"],
        "nodes": { "p": { "type": "cloud", "wires": { "steps": ["emit", "one", "two"] } },
            "emit": { "type": "emit_burst", "values": { "count": 4, "velocity": [1, 2, 3] } },
            "id": { "type": "get_id" },
            "one": { "type": "compound:c", "wires": { "amount": "id" } },
            "two": { "type": "compound:c", "values": { "amount": 2, "name": "other" } } },
        "compounds": { "c": {
            "inputs": [{ "id": "amount", "type": "scalar" }, { "id": "name", "type": "text", "default": "kept" },
                       { "id": "way", "type": "vector", "attribute": "velocity" }],
            "outputs": [{ "id": "execute", "type": "execute" }],
            "nodes": { "in": { "type": "inputs" },
                "out": { "type": "outputs", "wires": { "execute": ["set", "move"] } },
                "id": { "type": "get_id" },
                "sum": { "type": "add", "wires": { "a": "in", "b": "id" } },
                "set": { "type": "set", "wires": { "name": "in.name", "value": "sum" } },
                "noise": { "type": "random_direction" },
                "both": { "type": "add", "wires": { "a": "in.way", "b": "noise" } },
                "move": { "type": "set_velocity", "wires": { "velocity": "both" } } } } } }"#,
    );
    let expected = hash(&history);
    for id in ["one", "two"] {
        edit(&mut history, Edit::Ungroup(id.into())).unwrap();
        assert_eq!(hash(&history), expected, "{id}");
    }
}

#[test]
fn a_local_copy_a_parameter_and_an_unrelated_node_change_nothing() {
    let mut history = open(&THREE_STEPS.replace(r#""type": "simulate""#, r#""type": "align""#));
    let expected = hash(&history);
    edit_in(&mut history, &["simulate"], Edit::Tidy).unwrap();
    assert!(history.document().compounds.contains_key("align"));
    edit(&mut history, Edit::ExposeAsParameter { node: "emit".into(), port: "rate".into() })
        .unwrap();
    history.apply(Command::RemoveParameter("push".into())).unwrap();
    let add = Edit::Add { node: Node::new("random"), at: [0, 0] };
    history.apply(Command::Graph(NodePath::default(), add)).unwrap();
    assert_eq!(hash(&history), expected);
    edit(&mut history, Edit::Mute(ids(&["force"]), true)).unwrap();
    assert_ne!(hash(&history), expected);
}
