//! Nodes that say how an effect looks. They never change it: each publishes a record, whose kind is
//! the node's id, for whatever draws the state.

mod particles;
mod scenery;
mod view;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        particles::draw_particles(),
        particles::draw_instances(),
        particles::draw_cells(),
        scenery::draw_mesh(),
        scenery::draw_curve(),
        view::camera(),
        view::camera_2d(),
        view::camera_from_file(),
        view::background(),
        result(),
    ]
}

/// Makes a node publish all its inputs, each of which is one value in a step.
fn publishing(kind: &'static str, node: NodeType) -> NodeType {
    node.executes().lower(move |cx| {
        let ports: Vec<&str> = cx.input_ports().iter().map(|port| port.id.as_str()).collect();
        cx.publish_inputs(kind, &ports)
    })
}

fn result() -> NodeType {
    NodeType::new("result", "Result", "Marks a value as an outcome of the run. `floe sweep` gives it a column of results.csv, with its value in the last frame.")
        .aliases(&["Output", "Measure", "Wedge"])
        .input(Port::text("name", "The column's heading.").default("result"))
        .input(Port::any("value", "One value, such as a Count or an Average."))
        .executes()
        .lower(|cx| cx.observing(|cx| cx.publish_inputs("result", &["name", "value"])))
}
