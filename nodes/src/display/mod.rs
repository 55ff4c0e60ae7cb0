//! Nodes that say how an effect looks. They never change it: each says what it adds to the
//! [`Scene`](crate::Scene).

mod cells;
mod particles;
mod scenery;
mod view;

pub(crate) use particles::least_size;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        particles::draw_particles(),
        particles::draw_instances(),
        cells::draw_cells(),
        scenery::draw_mesh(),
        scenery::draw_curve(),
        view::camera(),
        view::camera_2d(),
        view::camera_from_file(),
        view::background(),
        result(),
    ]
}

fn result() -> NodeType {
    NodeType::new("result", "Result", "Marks a value as an outcome of the run. `floe sweep` gives it a column of results.csv, with its value in the last frame.")
        .aliases(&["Output", "Measure", "Wedge"])
        .input(Port::text("name", "The column's heading.").default("result"))
        .input(Port::any("value", "One value, such as a Count or an Average."))
        .executes()
        .lower(|cx| cx.observing(|cx| cx.publish_inputs("result", &["name", "value"])))
}
