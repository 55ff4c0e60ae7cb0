//! What the library's rules do to many grains.

use super::*;

/// Pours for `frames` into the top cell of a column, and lets the rule run.
fn poured(rule: &str, size: Cell, column: i32, frames: i32) -> Graph {
    let (top, nodes) = (size[1] - 1, rule_node(rule));
    let nodes = format!(
        r#"{nodes}, "frame": {{"type": "frame"}},
        "open": {{"type": "at_most", "values": {{"b": {frames}}}, "wires": {{"a": "frame"}}}},
        "tap": {{"type": "if", "wires": {{"condition": "open", "then": "pour"}}}},
        "pour": {{"type": "painted_grains", "values": {{"cells": "{top}:{column}", "refill": true}}, "wires": {{"grid": "grid"}}}}"#
    );
    scene(size, &[], &[], &["tap", "rule"], &nodes)
}

/// Grains to the left and to the right of a spout, over several seeds.
fn split(rule: &str) -> (f32, f32) {
    let (mut left, mut right) = (0.0, 0.0);
    for seed in 0..6 {
        let mut graph = poured(rule, [201, 40, 1], 100, 600);
        graph.document.settings.seed = seed;
        for [x, ..] in cells(&graph.run(620)) {
            left += f32::from(x < 100);
            right += f32::from(x > 100);
        }
    }
    (left, right)
}

#[test]
fn sugar_and_classic_water_drift_left_and_the_unbiased_rules_do_not() {
    let (left, right) = split("classic water");
    assert!(left > 3.0 * right, "{left} : {right}");
    let (left, right) = split("sugar");
    assert!(left > right, "{left} : {right}");
    for rule in ["sand", "level_water"] {
        let (left, right) = split(rule);
        assert!((left - right).abs() < 3.0 * (left + right).sqrt(), "{rule}: {left} : {right}");
    }
}

#[test]
fn only_sugar_and_classic_water_leak_through_a_diagonal_wall() {
    let walls: Vec<Cell> = (0..21).map(|x| [x, 5 + (x - 10i32).abs(), 0]).collect();
    let grains: Vec<Cell> = block([21, 3, 1]).iter().map(|&[x, y, _]| [x, y + 17, 0]).collect();
    for (rule, leaks) in [
        ("sugar", true),
        ("classic water", true),
        ("water", false),
        ("sand", false),
        ("level_water", false),
    ] {
        let end = cells(&ruled(rule, [21, 20, 1], &walls, &grains).run(100));
        assert_eq!(end.len(), grains.len());
        assert_eq!(end.iter().any(|&[x, y, _]| y < walls[x as usize][1]), leaks, "{rule}");
    }
}

#[test]
fn the_hourglass_ends_with_every_grain_in_the_lower_bulb() {
    let graph = Graph::example("hourglass");
    let end = cells(&graph.run(graph.document.settings.last_frame));
    assert_eq!(end.len(), 75 * 27);
    assert!(end.iter().all(|&[x, y, _]| (x - 40).abs() < 65 - y + 2 && y < 65));
}

#[test]
fn water_poured_in_at_one_side_ends_level_to_within_a_cell() {
    let end = cells(&poured("level_water", [61, 30, 1], 0, 700).run(1200));
    assert!(end.len() > 600);
    for x in 0..61 {
        let top = end.iter().filter(|cell| cell[0] == x).map(|cell| cell[1] + 1).max().unwrap();
        assert!((0..=1).contains(&(top - end.len() as i32 / 61)), "column {x} is {top} high");
    }
}

#[test]
fn sand_heaps_up_on_all_four_sides_in_three_dimensions() {
    let column: Vec<Cell> = (0..200).map(|y| [10, y, 10]).collect();
    let end =
        cells(&ruled("sand", [21, 200, 21], &[], &column).value("rule", "in_3d", true).run(300));
    for axis in [0, 2] {
        let beyond = |side: i32| end.iter().filter(|cell| (cell[axis] - 10) * side > 0).count();
        assert!(beyond(1).min(beyond(-1)) > 55, "{} : {}", beyond(-1), beyond(1));
    }
}

#[test]
fn snow_stops_for_good_at_the_floor_or_beside_a_stopped_flake() {
    let flakes = [[2, 1, 0], [3, 5, 0], [0, 6, 0], [4, 9, 0]];
    let simulation = ruled("sticky_snow", [6, 10, 1], &[], &flakes).run(12);
    assert_eq!(cells(&simulation), [[2, 0, 0], [3, 1, 0], [0, 0, 0], [4, 2, 0]]);
    assert_eq!(simulation.integers("stuck"), [-1; 4]);
}

#[test]
fn fire_rises_through_others_and_dies() {
    let nodes = r#""emit": {"type": "emit_burst", "values": {"count": 3}},
        "fire": {"type": "fire", "values": {"life": 0.5, "flicker": 0}}"#;
    let mut simulation = Graph::of(&["emit", "fire"], nodes).run(30);
    assert_eq!(simulation.vectors("position"), [glam::vec3(0.0, 30.0, 0.0); 3]);
    simulation.run(1);
    assert!(simulation.first().is_empty());
}

#[test]
fn heavy_grains_sink_through_light_ones() {
    let nodes = r#""mass": {"type": "expression", "values": {"formula": "@id < 40 ? 1 : 2"}},
        "weigh": {"type": "set_mass", "wires": {"mass": "mass"}},
        "sand": {"type": "sand", "wires": {"grid": "grid"}}"#;
    let end =
        cells(&scene([2, 30, 1], &[], &block([2, 30, 1]), &["weigh", "sand"], nodes).run(300));
    assert!(end[40..].iter().all(|cell| cell[1] < 10));
}

#[test]
fn fire_burns_wood_and_turns_water_to_steam() {
    let count = |simulation: &Simulation, kind| {
        simulation.integers("kind").iter().filter(|&&k| k == kind).count()
    };
    let (water, wood, steam) = (1, 2, 5);
    let mut simulation = Graph::example("materials").run(1);
    let before = [wood, water, steam].map(|kind| count(&simulation, kind));
    simulation.run(300);
    let after = [wood, water, steam].map(|kind| count(&simulation, kind));
    assert!(after[0] < before[0] - 200 && after[1] < before[1], "{before:?} {after:?}");
    assert!(before[2] == 0 && after[2] > 10, "{before:?} {after:?}");
}

#[test]
fn a_blast_throws_grains_that_all_land_on_their_own_side_of_a_thin_wall() {
    let nodes = r#""first": {"type": "life"},
        "once": {"type": "if", "wires": {"condition": "first.newborn", "then": "blast"}},
        "blast": {"type": "blast", "values": {"centre": [10, 8, 0], "radius": 7, "speed": 900}},
        "flight": {"type": "free_flight", "wires": {"grid": "grid"}},
        "sand": {"type": "sand", "wires": {"grid": "grid"}}"#;
    let walls: Vec<Cell> = (0..40).map(|y| [59 - y, y, 0]).collect();
    let graph = scene([60, 40, 1], &walls, &block([20, 10, 1]), &["once", "flight", "sand"], nodes);
    let flying = |simulation: &Simulation| -simulation.integers("flying").iter().sum::<i32>();
    let mut simulation = graph.run(1);
    assert!(flying(&simulation) > 30);
    simulation.run(200);
    let end = cells(&simulation);
    assert_eq!((flying(&simulation), end.len()), (0, 200));
    assert!(end.iter().all(|&[x, y, _]| x + y < 59) && end.iter().any(|cell| cell[0] > 30));
}
