//! Stock nodes give the right motion with default settings, at any frame rate.

mod births;
mod contacts;
mod first_nodes;
mod heaps;
mod rates;
mod refusals;
mod replay;
mod steering;
mod time;

use floe_graph_core::compiler::Options;
use floe_graph_core::cpu::Simulation;
use floe_tests::{Graph, Running, root};
use glam::Vec3;
use serde_json::{Value, json};

const RATES: [u32; 3] = [24, 60, 240];

/// A node. An input that starts with `<` is wired to the ids that follow, and one that starts with
/// `$` follows a parameter.
pub(crate) fn n(ty: &str, inputs: Value) -> Value {
    let mut node = json!({ "type": ty });
    for (port, given) in inputs.as_object().unwrap() {
        match given.as_str().and_then(|text| text.split_at_checked(1)) {
            Some(("<", ids)) => node["wires"][port] = ids.split(' ').collect(),
            Some(("$", name)) => node["parameters"][port] = name.into(),
            _ => node["values"][port] = given.clone(),
        }
    }
    node
}

pub(crate) fn plain(ty: &str) -> Value {
    n(ty, json!({}))
}

/// Emits one particle.
fn one(position: impl Into<Vec3>, velocity: impl Into<Vec3>) -> Value {
    let [position, velocity] = [position.into(), velocity.into()].map(|vector| vector.to_array());
    n("emit_burst", json!({ "count": 1, "position": position, "velocity": velocity }))
}

/// The cloud `p` runs `steps`; see [`with_parameters`].
fn graph(steps: &str, nodes: Value) -> Graph {
    with_parameters(steps, nodes, json!({}))
}

/// Beside `nodes` there are `move`, `fall` and `time`. A cloud named `q` runs after `p`.
fn with_parameters(steps: &str, mut nodes: Value, parameters: Value) -> Graph {
    (nodes["move"], nodes["fall"], nodes["time"]) =
        (plain("simulate"), plain("gravity"), plain("time"));
    nodes["p"] = n("cloud", json!({ "steps": format!("<{steps}") }));
    let clouds = &["p", "q"][..1 + usize::from(nodes.get("q").is_some())];
    let file = json!({ "floe": 2, "parameters": parameters, "clouds": clouds, "nodes": nodes });
    Graph::parse(&file.to_string())
}

/// A parameter that goes from one value at frame 0 to another.
fn keyed(ty: &str, from: Value, frame: u32, to: Value, ease: &str) -> Value {
    let keys =
        json!([{ "frame": 0, "value": from, "ease": ease }, { "frame": frame, "value": to }]);
    json!({ "type": ty, "keys": keys })
}

fn run_for(graph: &Graph, fps: u32, seconds: f32) -> Simulation {
    graph.clone().fps(fps.into()).run((fps as f32 * seconds).round() as u32)
}

#[track_caller]
fn assert_near(found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(found.distance(expected) <= tolerance, "{found} is not {expected}");
}

#[test]
fn each_small_case_meets_its_own_expectations() {
    let mut failures = Vec::new();
    for entry in std::fs::read_dir(root("tests/fixtures/motion")).unwrap() {
        let path = entry.unwrap().path();
        let graph = Graph::parse(&std::fs::read_to_string(&path).unwrap());
        let compiled = graph.compile(&Options { expect: true, ..Options::default() });
        assert_eq!(compiled.problems, [], "{path:?}");
        let (mut simulation, mut judged) = (Simulation::new(compiled.program), 0);
        let failure = (0..graph.document.settings.last_frame).find_map(|_| {
            simulation.run(1);
            floe_nodes::verdicts(simulation.state()).inspect(|_| judged += 1).find(|of| !of.held)
        });
        assert!(judged > 0, "{path:?}");
        failures.extend(failure.map(|failure| format!("{path:?}: {}", failure.problem)));
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
