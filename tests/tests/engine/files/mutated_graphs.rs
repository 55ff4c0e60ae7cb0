//! Graphs that load but make no sense. They may be refused, or fail in a step, but not panic or hang.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::Options;
use floe_graph_core::compiler::library::NodeType;
use floe_graph_core::cpu::Simulation;
use floe_graph_core::document::{Document, Literal, Node, Source};
use floe_tests::Graph;

const AWKWARD: [f64; 7] = [0.0, -1.0, 1e-30, 3e38, -3e38, 2_147_483_647.0, -2_147_483_648.0];

/// Counts how far graphs get, and keeps what was done to those that panic.
#[derive(Debug, Default)]
struct Tally {
    refused: usize,
    ran: usize,
    panicked: Vec<String>,
}

impl Tally {
    /// Like the editor, this runs what is left of a graph that has problems.
    fn add(&mut self, graph: &Graph, what: impl FnOnce() -> String) {
        let run = || {
            let compiled = graph.compile(&Options { expect: true, ..Options::default() });
            let mut simulation = Simulation::new(compiled.program);
            simulation.set_particle_limit(20_000);
            (0..2).all(|_| simulation.step().is_ok()) && compiled.problems.is_empty()
        };
        match catch_unwind(AssertUnwindSafe(run)) {
            Ok(true) => self.ran += 1,
            Ok(false) => self.refused += 1,
            Err(_) => self.panicked.push(what()),
        }
    }

    fn assert_sound(&self) {
        assert!(self.panicked.is_empty() && self.ran > self.refused / 10, "{self:#?}");
    }
}

/// `value` with each number in it replaced.
fn filled(value: &Literal, number: f64) -> Literal {
    match value {
        Literal::Bool(flag) => Literal::Bool(!flag),
        Literal::Number(_) => number.into(),
        Literal::Text(_) => ["", ".", "position", "é/../\0"][number.abs() as usize % 4].into(),
        Literal::List(items) => {
            Literal::List(items.iter().map(|item| filled(item, number)).collect())
        }
    }
}

/// Makes one change, and describes it.
fn mutate(document: &mut Document, random: &mut Rng) -> String {
    let library = floe_nodes::library();
    let ids: Vec<String> = document.graph.nodes.keys().cloned().collect();
    let [id, other] = [(); 2].map(|()| random.choice(&ids).unwrap());
    let ty = library.type_of(&document.graph.nodes[id], None, document);
    let port = ty.and_then(|ty| random.choice(&ty.inputs).cloned());
    let node = document.graph.nodes.get_mut(id).unwrap();
    match (random.u8(..8), port) {
        (0, _) => node.muted = true,
        (1, _) => node.ty = random.choice(library.types().collect::<Vec<_>>()).unwrap().id.clone(),
        (2, Some(port)) => drop(node.wires.remove(&port.id)),
        (3 | 4, Some(port)) => drop(node.wires.insert(port.id, vec![other.as_str().into()])),
        (5, _) => node.wires.values_mut().for_each(|sources| random.shuffle(sources)),
        (_, Some(port)) => {
            let usual = port.default.unwrap_or(0.into());
            node.wires.remove(&port.id);
            node.parameters.remove(&port.id);
            node.values.insert(port.id, filled(&usual, random.choice(AWKWARD).unwrap()));
        }
        (_, None) => *node = Node::new("missing"),
    }
    format!("{id} = {node:?}")
}

#[test]
fn no_random_edit_of_an_example_panics() {
    let rounds = std::env::var("FLOE_ROUNDS").map_or(20, |rounds| rounds.parse().unwrap());
    let mut tally = Tally::default();
    for example in floe_examples::all() {
        let mut original = Graph::example(example.name);
        original.document.settings.pre_roll = 0;
        if original.document.parameters.contains_key("count") {
            original = original.parameter("count", 300);
        }
        for round in 0..rounds {
            let (mut graph, mut random) = (original.clone(), Rng::with_seed(round));
            let edits: Vec<_> =
                (0..=round % 3).map(|_| mutate(&mut graph.document, &mut random)).collect();
            tally.add(&graph, || format!("{}, round {round}: {}", example.name, edits.join("; ")));
        }
    }
    tally.assert_sound();
}

/// A graph in which everything that a node gives is used, by particles among which some are at
/// NaN, at infinity and very far away.
fn rig(ty: &NodeType) -> Graph {
    let mut graph = Graph::of(
        &["emit", "scatter"],
        r#""emit": { "type": "emit_burst", "values": { "count": 40 }, "wires": { "velocity": "way" } },
        "way": { "type": "random_direction" },
        "id": { "type": "get_id" },
        "far": { "type": "expression", "wires": { "id": "id", "way": "way" }, "values": { "formula":
            "way * (id == 1 ? sqrt(-1.0) : id == 2 ? 1.0 / 0.0 : id == 3 ? 3e38 : id == 4 ? 1e12 : 1.0)" } },
        "scatter": { "type": "set_position", "wires": { "position": "far" } },
        "geometry": { "type": "box_mesh" },
        "location": { "type": "closest_point_on_mesh", "wires": { "mesh": "geometry" } },
        "curve": { "type": "curve_through_points", "values": { "points": [[0, 0, 0], [1, 0, 0], [1, 1, 0]] } },
        "neighbours": { "type": "neighbours" },
        "reference": { "type": "reference", "values": { "id": 1 } },
        "grid": { "type": "cell_grid" }"#,
    );
    let nodes = &mut graph.document.graph.nodes;
    let mut node = Node::new(&ty.id);
    for port in ty.inputs.iter().filter(|port| nodes.contains_key(port.ty.name())) {
        node.wires.insert(port.id.clone(), vec![port.ty.name().into()]);
    }
    nodes.insert("it".into(), node);
    let mut steps: Vec<Source> = Vec::new();
    for port in &ty.outputs {
        let source = format!("it.{}", port.id).as_str().into();
        let (reader, input) = match port.ty {
            Type::Execute => {
                steps.push(source);
                continue;
            }
            Type::Geometry => ("draw_mesh", "mesh"),
            Type::Curve => ("draw_curve", "curve"),
            Type::Grid => ("draw_cells", "grid"),
            Type::Image | Type::Neighbours => continue,
            _ => ("set", "value"),
        };
        let (id, mut reader) = (format!("read_{}", port.id), Node::new(reader));
        reader.wires.insert(input.into(), vec![source]);
        reader.values.extend((input == "value").then(|| ("name".into(), id.as_str().into())));
        steps.push(id.as_str().into());
        nodes.insert(id, reader);
    }
    nodes.get_mut("p").unwrap().wires.get_mut("steps").unwrap().extend(steps);
    graph
}

#[test]
fn no_node_panics_or_hangs_on_awkward_values_or_on_positions_that_are_not_finite() {
    let mut tally = Tally::default();
    assert_eq!(rig(floe_nodes::library().get("simulate").unwrap()).problems(), "");
    for ty in floe_nodes::library().types() {
        let graph = rig(ty);
        tally.add(&graph, || ty.id.clone());
        for port in &ty.inputs {
            let mut values: Vec<Literal> =
                port.choices.iter().map(|name| name.as_str().into()).collect();
            values.extend(port.default.iter().flat_map(|usual| AWKWARD.map(|x| filled(usual, x))));
            values.dedup();
            for value in values {
                let changed = graph.clone().value("it", &port.id, value.clone());
                tally.add(&changed, || format!("{}.{} = {value}", ty.id, port.id));
            }
        }
    }
    tally.assert_sound();
}
