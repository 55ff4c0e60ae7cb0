//! Arrays on each particle, strands, and sorting.

mod files;
mod nodes;
mod order;
mod state;
mod strands;

use floe_graph_core::cpu::Simulation;
use floe_nodes::Datum;
use floe_tests::{Graph, Running};
use glam::Vec3;
use serde_json::{Value, json};

use crate::on_any_threads;

/// One cloud that runs `steps`. Each line of `nodes` is `id: type | port=json | port<wire wire`.
/// A formula stands for an Expression, `@name` for a Get, and `name := wire` for a Set of that id.
fn graph(steps: &str, nodes: &str) -> Graph {
    let mut all = json!({});
    for line in nodes.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if let Some((id, wire)) = line.split_once(" := ") {
            let name = id.trim_end_matches(char::is_numeric);
            all[id] = json!({"type": "set", "values": {"name": name}, "wires": {"value": wire}});
            continue;
        }
        let (id, rest) = line.split_once(": ").unwrap();
        let mut parts = rest.split(" | ");
        let mut node = match parts.next().unwrap() {
            get if get.starts_with('@') && !get.contains(' ') => {
                json!({"type": "get", "values": {"name": get[1..]}})
            }
            formula if formula.contains(' ') => {
                json!({"type": "expression", "values": {"formula": formula}})
            }
            ty => json!({ "type": ty }),
        };
        for part in parts {
            let (port, given) = part.split_once(['=', '<']).unwrap();
            match part.as_bytes()[port.len()] {
                b'=' => node["values"][port] = serde_json::from_str::<Value>(given).unwrap(),
                _ => node["wires"][port] = Value::from_iter(given.split(' ')),
            }
        }
        all[id] = node;
    }
    let text = all.to_string();
    Graph::of(&Vec::from_iter(steps.split(' ')), &text[1..text.len() - 1])
}

fn arrays<T>(run: &Simulation, name: &str, element: fn(Datum) -> Option<T>) -> Vec<Vec<T>> {
    let arrays = run.first().arrays(name).expect("no such array attribute");
    assert_eq!(arrays.offsets().len(), run.first().len() + 1);
    let row = |row| arrays.values(row).map(|it| element(it).expect("another type")).collect();
    (0..run.first().len()).map(row).collect()
}

fn integers(run: &Simulation, name: &str) -> Vec<Vec<i32>> {
    arrays(run, name, |datum| match datum {
        Datum::Integer(value) | Datum::Reference(_, value) => Some(value),
        _ => None,
    })
}

fn scalars(run: &Simulation, name: &str) -> Vec<Vec<f32>> {
    arrays(run, name, |datum| if let Datum::Scalar(value) = datum { Some(value) } else { None })
}

fn vectors(run: &Simulation, name: &str) -> Vec<Vec<Vec3>> {
    arrays(run, name, |it| if let Datum::Vector(parts) = it { Some(parts.into()) } else { None })
}

/// Particles with the arrays of [`list`] on the wire `a`.
const LISTS: &str = "
    emit: emit_burst | count=3000
    n: id % 11
    i: array_indices | count<n
    a: (i * i * 7 + id * 3) % 10 | i<i
";

fn list(id: i32) -> Vec<i32> {
    (0..id % 11).map(|i| (i * i * 7 + id * 3) % 10).collect()
}
