//! Tests of the engine and the node library, in one binary so that it links once.

mod arrays;
mod cells;
mod crowds;
mod editing;
mod fields;
mod files;
mod language;
mod layers;
mod links;
mod meshes;
mod motion;
mod reading;
mod surfaces;
mod text;

use floe_graph_core::cpu::Simulation;
use floe_tests::{Graph, Running};

/// Runs it on one, three and five threads, and gives the last run if all have the same bits.
fn on_any_threads(graph: &Graph, frames: u32) -> Simulation {
    let [one, three, five] = [1, 3, 5].map(|threads| {
        let mut simulation = graph.start();
        simulation.set_threads(threads);
        simulation.run(frames);
        simulation
    });
    assert_eq!(one.state().hash(), three.state().hash());
    assert_eq!(one.state().hash(), five.state().hash());
    five
}
