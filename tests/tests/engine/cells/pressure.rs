//! Water under pressure, against a flood fill.

use std::collections::BTreeMap;

use glam::IVec3;

use super::*;

const RULES: [&str; 2] = ["water", "level_water"];

fn beside(cell: Cell) -> impl Iterator<Item = Cell> {
    let ways = IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    ways.map(move |way| (IVec3::from(cell) + way).into())
}

/// For each cell, the least of those that it is joined to by faces.
fn parts(cells: &[Cell]) -> BTreeMap<Cell, Cell> {
    let (mut left, mut parts) = (BTreeSet::from_iter(cells.iter().copied()), BTreeMap::new());
    while let Some(least) = left.pop_first() {
        let mut reached = vec![least];
        while let Some(cell) = reached.pop() {
            parts.insert(cell, least);
            reached.extend(beside(cell).filter(|next| left.remove(next)));
        }
    }
    parts
}

/// Runs water in the cells that are `open` until it is still, and gives where it lies. No grain may
/// ever leave its own hollow, and in the end no empty cell may lie beside a pool and below its top.
fn settle(
    rule: &str,
    size: Cell,
    open: impl Fn(Cell) -> bool,
    wet: impl Fn(Cell) -> bool,
) -> Vec<Cell> {
    let (open, walls): (Vec<_>, Vec<_>) = block(size).into_iter().partition(|&cell| open(cell));
    let start: Vec<_> = open.iter().copied().filter(|&cell| wet(cell)).collect();
    let hollows = parts(&open);
    let mut simulation = ruled(rule, size, &walls, &start).start();
    let (mut now, mut still) = (start.clone(), 0);
    for frame in 0.. {
        assert!(frame < 1500, "{rule} does not come to rest");
        simulation.run(1);
        let next = cells(&simulation);
        still = if next == now { still + 1 } else { 0 };
        now = next;
        assert_eq!(now.len(), start.len());
        if frame % 16 == 0 || still > 0 {
            assert!(now.iter().zip(&start).all(|(now, start)| hollows[now] == hollows[start]));
        }
        if still == 30 {
            break;
        }
    }
    let (pools, mut tops) = (parts(&now), BTreeMap::new());
    for (cell, pool) in &pools {
        tops.entry(pool).and_modify(|top| *top = cell[1].max(*top)).or_insert(cell[1]);
    }
    for (&cell, pool) in &pools {
        let mut empty =
            beside(cell).filter(|it| hollows.contains_key(it) && !pools.contains_key(it));
        assert!(empty.all(|empty| empty[1] >= tops[pool]), "{rule} is not level at {cell:?}");
    }
    now
}

/// The depth of the water in some columns.
fn level(water: &[Cell], columns: std::ops::Range<i32>) -> i32 {
    water
        .iter()
        .filter(|cell| columns.contains(&cell[0]))
        .map(|cell| cell[1] + 1)
        .max()
        .unwrap_or(0)
}

#[test]
fn both_arms_of_a_u_bend_end_at_the_level_that_the_volume_gives() {
    for rule in RULES {
        for (left, right, passage) in [(1, 1, 1), (8, 8, 3), (2, 30, 1), (70, 3, 2)] {
            let gap = left..left + 9;
            let width = gap.end + right;
            let open = |[x, y, _]: Cell| y < passage || !gap.contains(&x);
            for full in [0..left, gap.end..width] {
                let wet = |[x, y, _]: Cell| full.contains(&x) || y < passage;
                let water = settle(rule, [width, 40, 1], open, wet);
                let even = (water.len() as i32 - 9 * passage) / (left + right);
                for arm in [0..left, gap.end..width] {
                    let over = level(&water, arm) - even;
                    assert!((0..=1).contains(&over), "{rule}, {left} and {right} wide: {over}");
                }
            }
        }
    }
}

#[test]
fn a_round_bend_with_thin_walls_holds_its_water() {
    let ring = |[x, y, _]: Cell| f64::hypot((x - 20).into(), (y - 20).min(0).into()).round() as i32;
    for rule in RULES {
        let wet = |cell: Cell| (12..18).contains(&ring(cell)) && cell[0] < 20;
        let water = settle(rule, [41, 50, 1], |cell| ![11, 18].contains(&ring(cell)), wet);
        assert!(water.iter().all(|&cell| (12..18).contains(&ring(cell))));
        assert!((level(&water, 0..20) - level(&water, 21..41)).abs() <= 1);
    }
}

#[test]
fn pools_that_a_wall_parts_keep_their_own_levels() {
    for rule in RULES {
        let wet = |[x, y, _]: Cell| y < if x < 10 { 20 } else { 4 };
        let water = settle(rule, [21, 30, 1], |[x, y, _]| x != 10 || y > 24, wet);
        assert_eq!((level(&water, 0..10), level(&water, 11..21)), (20, 4));
    }
}

#[test]
fn water_comes_to_rest_level_in_random_caves() {
    let mut random = fastrand::Rng::with_seed(4);
    for size in [[30, 16, 1], [70, 12, 1], [131, 6, 1], [9, 9, 5]].repeat(2) {
        let walls = BTreeSet::from_iter(block(size).into_iter().filter(|_| random.f32() < 0.25));
        for rule in RULES {
            settle(rule, size, |cell| !walls.contains(&cell), |[x, ..]| x > size[0] / 2);
        }
    }
}

#[test]
fn pressure_reaches_round_a_wrapping_side_and_along_z() {
    for (axis, side) in [(0, "left"), (2, "back")] {
        let along = |at: i32, y: i32| if axis == 0 { [at, y, 0] } else { [0, y, at] };
        // Two shafts at the ends of the grid meet only at the floor, across its edge.
        let size = if axis == 0 { [7, 21, 1] } else { [1, 21, 7] };
        let is_wall =
            |cell: &Cell| ![1, 5].contains(&cell[axis]) && (cell[1] > 0 || cell[axis] == 3);
        let walls: Vec<_> = block(size).into_iter().filter(is_wall).collect();
        let floor = [0, 2, 4, 5, 6].map(|at| along(at, 0));
        let water: Vec<_> = (0..21).map(|y| along(1, y)).chain(floor).collect();
        let end = cells(&ruled("water", size, &walls, &water).value("empty", side, "wrap").run(40));
        assert!(end.contains(&along(1, 10)) && end.contains(&along(5, 10)), "{end:?}");
    }
}

#[test]
fn the_water_goes_through_the_bend_in_its_order() {
    let (walls, tube): (Vec<Cell>, _) =
        block([5, 30, 1]).into_iter().partition(|&[x, y, _]| y > 0 && (1..4).contains(&x));
    let water: Vec<_> = tube.into_iter().filter(|&[x, y, _]| x == 0 || y == 0).collect();
    let along = |&[x, y, _]: &Cell| if x == 0 { -y } else { x + y };
    let end = cells(&ruled("water", [5, 30, 1], &walls, &water).run(60));
    assert!(water.iter().zip(&end).all(|(from, to)| along(to) - along(from) == 14), "{end:?}");
}
