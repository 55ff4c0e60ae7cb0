//! Particles that know each other: references, links, loops, and the solvers.

mod cloth;
mod grains;
mod liquid;
mod loops;
mod making;
mod references;
mod rope;

use floe_graph_core::cpu::Simulation;
use floe_graph_core::program::Cloud;
use floe_tests::{Graph, Running};
use glam::Vec3;
use serde_json::{Value, json};

use crate::motion::{n, plain};
use crate::on_any_threads;

/// `clouds` holds each one's name and steps. Beside `nodes` there are `me`, `frame` and `life`.
fn graph(clouds: &[(&str, &str)], mut nodes: Value) -> Graph {
    (nodes["me"], nodes["frame"], nodes["life"]) = (plain("myself"), plain("frame"), plain("life"));
    for &(name, steps) in clouds {
        nodes[name] = match steps {
            "" => plain("cloud"),
            _ => n("cloud", json!({ "steps": format!("<{steps}") })),
        };
    }
    let names = Vec::from_iter(clouds.iter().map(|cloud| cloud.0));
    Graph::parse(&json!({ "floe": 2, "clouds": names, "nodes": nodes }).to_string())
}

/// An Expression. Each of `wired` is a name, and a node of that id or `name=source`.
fn x(formula: &str, wired: &str) -> Value {
    let mut inputs = json!({ "formula": formula });
    for wire in wired.split_whitespace() {
        let (name, source) = wire.split_once('=').unwrap_or((wire, wire));
        inputs[name] = format!("<{source}").into();
    }
    n("expression", inputs)
}

fn set(name: &str, source: &str) -> Value {
    n("set", json!({ "name": name, "value": format!("<{source}") }))
}

fn get(name: &str) -> Value {
    n("get", json!({ "name": name }))
}

fn cloud<'a>(simulation: &'a Simulation, name: &str) -> &'a Cloud {
    simulation.state().cloud(name).unwrap()
}

/// The ids that each link of a cloud joins.
fn ends(links: &Cloud) -> Vec<[i32; 2]> {
    let [a, b] = ["a", "b"].map(|end| links.integers(end).unwrap());
    a.iter().zip(b).map(|(&a, &b)| [a, b]).collect()
}

fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f32>() / values.len() as f32
}

fn top_speed(simulation: &Simulation) -> f32 {
    simulation.vectors("velocity").into_iter().map(Vec3::length).fold(0.0, f32::max)
}

#[test]
fn each_level_of_a_solver_has_at_most_twenty_nodes_and_names_its_formulas() {
    for entry in std::fs::read_dir(floe_tests::root("nodes/src/solvers")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "floe") {
            let file: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
            let nodes = file["nodes"].as_object().unwrap().values();
            let inner = nodes.filter(|node| node["type"] != "inputs" && node["type"] != "outputs");
            let is_named = |node: &Value| node["type"] != "expression" || node["label"].is_string();
            assert!(
                inner.clone().count() <= 20 && inner.clone().all(is_named),
                "{}",
                path.display()
            );
        }
    }
}
