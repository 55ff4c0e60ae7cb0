//! Nodes that say how an effect looks. They never change it: each says what it adds to the
//! [`Scene`](crate::Scene).

mod cells;
mod fields;
mod film;
mod instances;
mod lights;
mod particles;
mod scenery;
mod strands;
mod view;

pub(crate) use particles::least_size;

use floe_graph_core::cpu::State;
use floe_graph_core::document::Datum;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        particles::draw_particles(),
        instances::draw_instances(),
        strands::draw_strands(),
        strands::draw_links(),
        cells::draw_cells(),
        fields::draw_field(),
        fields::draw_field_slice(),
        fields::draw_field_arrows(),
        scenery::draw_mesh(),
        scenery::draw_curve(),
        view::camera(),
        view::camera_2d(),
        view::camera_from_file(),
        view::background(),
        lights::sun_light(),
        lights::point_light(),
        lights::ambient_light(),
        film::film(),
        film::motion_blur(),
        result(),
    ]
}

fn result() -> NodeType {
    let about = "Marks a value as an outcome of the run. `floe sweep` gives it a column of \
        results.csv, with its value in the last frame.";
    let node =
        &mut NodeType::new("result", "Result", about).aliases(&["Output", "Measure", "Wedge"]);
    let name = Port::text("name", "The column's heading.").default("result").per_step(node);
    let value = Port::any("value", "One value, such as a Count or an Average.").per_step(node);
    node.runs(move |cx| {
        time::observing(cx, |cx| {
            let fields = [name.field(cx)?, value.field(cx)?];
            cx.publish("result", fields)
        })
    })
}

/// The name and value of each Result node, in the state's last frame.
pub fn results(state: &State) -> impl Iterator<Item = (&str, Datum)> {
    let results = state.records().filter(|record| record.kind() == "result");
    results.filter_map(|record| record.text("name").zip(record.datum("value")))
}
