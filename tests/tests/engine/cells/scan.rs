//! The sweep against a scan written by hand, and the order that it promises.

use std::collections::BTreeSet;

use floe_graph_core::base::NodePath;
use floe_graph_core::compiler::Options;
use floe_graph_core::program::probes::Probes;
use floe_nodes::Datum;

use super::*;

const SUGAR: &[[i32; 2]] = &[[0, -1], [-1, -1], [1, -1]];
const WATER: &[[i32; 2]] = &[[0, -1], [-1, -1], [1, -1], [-1, 0]];

/// From the floor up and left to right, each grain takes the first empty cell of `ways`.
fn plain_scan(size: Cell, walls: &[Cell], grains: &mut [Cell], ways: &[[i32; 2]]) {
    let mut taken: BTreeSet<Cell> = walls.iter().chain(&*grains).copied().collect();
    let mut order: Vec<&mut Cell> = grains.iter_mut().collect();
    order.sort_by_key(|cell| (cell[1], cell[0]));
    for grain in order {
        let mut targets = ways.iter().map(|[x, y]| [grain[0] + x, grain[1] + y, 0]);
        let is_empty =
            |to: &Cell| (0..size[0]).contains(&to[0]) && to[1] >= 0 && !taken.contains(to);
        if let Some(to) = targets.find(is_empty) {
            taken.remove(grain);
            taken.insert(to);
            *grain = to;
        }
    }
}

#[test]
fn sugar_and_classic_water_equal_a_plain_scan_grain_for_grain_at_every_step() {
    let mut random = fastrand::Rng::with_seed(1);
    for width in [1, 2, 3, 7, 63, 64, 65, 127, 129, 201].repeat(2) {
        for (rule, ways) in [("sugar", SUGAR), ("classic water", WATER)] {
            let size = [width, random.i32(1..14), 1];
            let (walls, mut grains) = scatter(&mut random, size);
            let mut simulation = ruled(rule, size, &walls, &grains).start();
            for frame in 1..=16 {
                simulation.run(1);
                plain_scan(size, &walls, &mut grains, ways);
                assert_eq!(cells(&simulation), grains, "{rule} on {size:?} in frame {frame}");
            }
        }
    }
}

/// Large enough for falling grains to be shared among threads.
#[test]
fn a_large_sweep_equals_a_plain_scan_on_any_number_of_threads() {
    let (size, mut random) = ([900, 400, 1], fastrand::Rng::with_seed(2));
    let mut start = block(size);
    start.retain(|&[x, y, _]| {
        !(9..40).contains(&y) && random.f32() < if x % 300 < 99 { 0.9 } else { 0.1 }
    });
    let (graph, mut grains) = (ruled("sugar", size, &[], &start), start.clone());
    (0..40).for_each(|_| plain_scan(size, &[], &mut grains, SUGAR));
    for threads in [1, 2, 5] {
        let mut simulation = graph.start();
        simulation.set_threads(threads);
        simulation.run(40);
        assert!(cells(&simulation) == grains, "{threads} threads");
    }
}

/// Grains cross from one thread's band into another's in every direction, and round the grid.
#[test]
fn threads_change_no_large_sweep_whichever_way_it_goes() {
    let mut random = fastrand::Rng::with_seed(3);
    for (size, offset, direction) in [
        ([640, 400, 1], [1, -1, 0], [1, 1, 1]),
        ([640, 400, 1], [0, 1, 0], [1, -1, 1]),
        ([640, 400, 1], [-3, 2, 0], [-1, 1, 1]),
        ([640, 400, 1], [1, 0, 0], [-1, -1, 1]),
        ([70, 60, 40], [0, -1, 1], [1, 1, -1]),
        ([70, 60, 40], [1, 40, 0], [1, -1, 1]),
    ] {
        let mut grains = block(size);
        grains.retain(|_| random.f32() < 0.15);
        let graph = moving(size, &grains, offset).value("sweep", "direction", direction);
        let graph = graph.value("empty", "bottom", "wrap").value("empty", "top", "wrap");
        let [one, two, five] = [1, 2, 5].map(|threads| {
            let mut simulation = graph.start();
            simulation.set_threads(threads);
            simulation.run(6);
            cells(&simulation)
        });
        assert!(one != grains && one == two && one == five, "by {offset:?}");
    }
}

fn moving(size: Cell, grains: &[Cell], offset: Cell) -> Graph {
    let nodes = r#""sweep": {"type": "cell_sweep", "wires": {"grid": "grid", "rule": "move"}},
        "move": {"type": "move_grain"}"#;
    scene(size, &[], grains, &["sweep"], nodes).value("move", "offset", offset)
}

#[test]
fn a_grain_sees_at_once_what_those_before_it_did() {
    let column = moving([1, 3, 1], &[[0, 1, 0], [0, 2, 0]], [0, -1, 0]);
    assert_eq!(cells(&column.run(1)), [[0, 0, 0], [0, 1, 0]]);
    let top_down = column.value("sweep", "direction", [1, -1, 1]);
    assert_eq!(cells(&top_down.run(1)), [[0, 0, 0], [0, 2, 0]]);
}

#[test]
fn a_grain_is_visited_once_even_if_it_moves_ahead_or_is_swapped_back() {
    assert_eq!(cells(&moving([9, 1, 1], &[[0, 0, 0]], [1, 0, 0]).run(1)), [[1, 0, 0]]);
    // 0 swaps with 1; 1, now on the left, swaps back; 2 steps into the empty cell.
    let swapping = moving([4, 1, 1], &block([3, 1, 1]), [1, 0, 0]).value("move", "swap", true);
    assert_eq!(cells(&swapping.run(1)), [[0, 0, 0], [1, 0, 0], [3, 0, 0]]);
}

#[test]
fn each_side_is_solid_open_or_wrapping() {
    let sides = [["left", "right"], ["bottom", "top"], ["back", "front"]];
    for (axis, end) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
        let along =
            |at: i32, others: i32| std::array::from_fn(|i| if i == axis { at } else { others });
        let (edge, opposite) = (along(2 * end, 1), along(2 - 2 * end, 1));
        let graph = moving([3; 3], &[edge], along(2 * end - 1, 0));
        for (side, expected) in [("solid", vec![edge]), ("open", vec![]), ("wrap", vec![opposite])]
        {
            let graph = graph.clone().value("empty", sides[axis][end as usize], side);
            assert_eq!(cells(&graph.run(1)), expected);
        }
    }
}

#[test]
fn a_run_resumed_from_a_checkpoint_ends_as_a_straight_one() {
    let graph = Graph::example("materials");
    let mut straight = graph.run(20);
    let mut resumed = graph.run(7);
    resumed.restore(straight.state().clone());
    straight.run(20);
    resumed.run(20);
    assert_eq!(resumed.state().hash(), straight.state().hash());
}

#[test]
fn a_chosen_grain_tells_why_it_went_left() {
    let graph = ruled("sugar", [3, 2, 1], &[], &[[1, 0, 0], [1, 1, 0]]);
    let probes = Probes { particle: Some(("p".into(), 1)), ..Probes::default() };
    let mut simulation =
        Simulation::new(graph.compile(&Options { probes, ..Options::default() }).program);
    simulation.run(1);
    let report = simulation.report();
    let path = |node: &str| NodePath(vec!["rule".into(), node.into()]);
    let empty =
        ["below", "left", "right"].map(|node| report.values.get(&(path(node), "empty".into())));
    assert_eq!(empty, [Some(&Datum::Bool(false)), Some(&Datum::Bool(true)), None]);
    let taken = ["go_below", "go_left", "go_right"].map(|node| report.taken.contains(&path(node)));
    assert_eq!(taken, [false, true, false]);
    assert_eq!(cells(&simulation), [[1, 0, 0], [0, 0, 0]]);
}
