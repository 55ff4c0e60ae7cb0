//! Grains on grids.

mod births;
mod faults;
mod materials;
mod pressure;
mod random_rules;
mod scan;
mod sleep;

use std::collections::BTreeSet;

use floe_graph_core::cpu::Simulation;
use floe_graph_core::geometry::grid::{Cell, Painting};
use floe_tests::{Graph, Running};

/// A cloud that fills painted cells and then runs `steps`. The finished grid is the node `grid`.
fn scene(size: Cell, walls: &[Cell], grains: &[Cell], steps: &[&str], nodes: &str) -> Graph {
    let painted = |cells: &[Cell]| {
        let mut painting = Painting::default();
        cells.iter().for_each(|&cell| painting.set(cell, true));
        painting.to_string()
    };
    let ([width, height, depth], walls, grains) = (size, painted(walls), painted(grains));
    let nodes = format!(
        r#""empty": {{"type": "cell_grid", "values": {{"width": {width}, "height": {height}, "depth": {depth}}}}},
        "grid": {{"type": "painted_walls", "values": {{"cells": "{walls}"}}, "wires": {{"grid": "empty"}}}},
        "fill": {{"type": "painted_grains", "values": {{"cells": "{grains}"}}, "wires": {{"grid": "grid"}}}},
        {nodes}"#
    );
    Graph::of(&[&["fill"], steps].concat(), &nodes)
}

/// A scene that runs one of the library's rules.
fn ruled(rule: &str, size: Cell, walls: &[Cell], grains: &[Cell]) -> Graph {
    scene(size, walls, grains, &["rule"], &rule_node(rule))
}

/// The node `rule`: a compound by its id, or `classic water`.
fn rule_node(rule: &str) -> String {
    let (ty, values) = match rule.strip_prefix("classic ") {
        Some(ty) => (ty, r#""classic": true"#),
        None => (rule, ""),
    };
    format!(r#""rule": {{"type": "{ty}", "values": {{{values}}}, "wires": {{"grid": "grid"}}}}"#)
}

/// Each grain's cell, in id order. Panics if two share one, or one is off its centre.
fn cells(simulation: &Simulation) -> Vec<Cell> {
    let positions = simulation.vectors("position");
    assert!(positions.iter().all(|position| *position == position.round()));
    let cells: Vec<Cell> = positions.iter().map(|position| position.as_ivec3().into()).collect();
    assert_eq!(BTreeSet::from_iter(&cells).len(), cells.len(), "two grains share a cell");
    cells
}

/// Every cell of a box from the origin, in scan order.
fn block([width, height, depth]: Cell) -> Vec<Cell> {
    let lines = (0..height).flat_map(|y| (0..depth).map(move |z| (y, z)));
    lines.flat_map(|(y, z)| (0..width).map(move |x| [x, y, z])).collect()
}

/// Walls and grains, each at a density that is drawn too.
fn scatter(random: &mut fastrand::Rng, size: Cell) -> (Vec<Cell>, Vec<Cell>) {
    let walls = [0.0, 0.02, 0.15][random.usize(..3)];
    let grains = [0.1, 0.5, 0.8, 0.97][random.usize(..4)];
    let (walls, mut open): (Vec<_>, Vec<_>) =
        block(size).into_iter().partition(|_| random.f32() < walls);
    open.retain(|&[_, y, _]| random.f32() < if y == 0 { 0.3 } else { grains });
    (walls, open)
}
