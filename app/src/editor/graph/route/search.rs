//! Finds a short way with few corners between the cards: A* along the level and upright lines that
//! pass just outside them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use eframe::egui::{Pos2, Rect, Vec2, pos2, vec2};
use rustc_hash::FxHashMap;

use super::obstacles::Obstacles;

/// A corner counts as so much length.
const CORNER: f32 = 45.0;
/// A search gives up after so many steps.
const STEPS: usize = 60_000;

/// Right, down, left and up.
const HEADINGS: [[isize; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

/// A crossing of two lines by their indices, and the heading in which it was reached.
type State = ([usize; 2], usize);

/// The corners of a way that leaves `from` and enters `to` heading right, with both of those. Its
/// pieces are level and upright in turn, leave `room` round each card, and stay within `reach` of
/// the ends. `work` grows by the steps that were taken.
pub fn way(
    obstacles: &Obstacles,
    [from, to]: [Pos2; 2],
    room: Vec2,
    reach: f32,
    work: &mut usize,
) -> Option<Vec<Pos2>> {
    let [start, goal] = [from + vec2(room.x, 0.0), to - vec2(room.x, 0.0)];
    let is_blocked = |a: Pos2, b: Pos2| {
        obstacles.any(Rect::from_two_pos(a, b).expand2(room - Vec2::splat(0.25)), |_| true)
    };
    if is_blocked(start, start) || is_blocked(goal, goal) {
        return None;
    }
    let window = Rect::from_two_pos(start, goal).expand(reach);
    let mut lines = [0, 1].map(|at| vec![start[at], goal[at], window.min[at], window.max[at]]);
    obstacles.any(window, |card| {
        let round = card.expand2(room);
        (0..2).for_each(|axis| lines[axis].extend([round.min[axis], round.max[axis]]));
        false
    });
    *work += lines[0].len() / 8;
    for lines in &mut lines {
        lines.sort_unstable_by(f32::total_cmp);
        lines.dedup();
    }
    let points = search(&lines, start, goal, is_blocked, work)?;
    Some(corners([from].into_iter().chain(points).chain([to])))
}

fn search(
    lines: &[Vec<f32>; 2],
    start: Pos2,
    goal: Pos2,
    is_blocked: impl Fn(Pos2, Pos2) -> bool,
    work: &mut usize,
) -> Option<Vec<Pos2>> {
    let index = |point: Pos2| [0, 1].map(|at| lines[at].partition_point(|&line| line < point[at]));
    let point = |[x, y]: [usize; 2]| pos2(lines[0][x], lines[1][y]);
    let apart = |a: Pos2, b: Pos2| (a.x - b.x).abs() + (a.y - b.y).abs();
    // A long way is found in far fewer steps if it need not be the very best.
    let haste = 1.02 + (apart(start, goal) / 3000.0).min(1.0);
    let least_left = |at: Pos2, heading: usize| {
        let corners = match heading {
            0 if at.y == goal.y => 0.0,
            1 | 3 => 1.0,
            _ => 2.0,
        };
        apart(at, goal) * haste + corners * CORNER
    };

    let (first, last): (State, _) = ((index(start), 0), index(goal));
    let mut best: FxHashMap<State, (f32, State)> = FxHashMap::from_iter([(first, (0.0, first))]);
    let mut open = BinaryHeap::from([Reverse((0, first, 0f32.to_bits()))]);
    for _ in 0..STEPS {
        *work += 1;
        let Reverse((_, state @ (at, heading), cost)) = open.pop()?;
        let cost = f32::from_bits(cost);
        if cost > best[&state].0 {
            continue;
        }
        if at == last && heading != 2 {
            let back = |state: &State| Some(best[state].1).filter(|_| *state != first);
            let mut points: Vec<Pos2> =
                std::iter::successors(Some(state), back).map(|(at, _)| point(at)).collect();
            points.reverse();
            return Some(points);
        }
        for turn in [0, 1, 3] {
            let heading = (heading + turn) % 4;
            let next = [0, 1].map(|axis| at[axis].wrapping_add_signed(HEADINGS[heading][axis]));
            if next[0] >= lines[0].len() || next[1] >= lines[1].len() {
                continue;
            }
            let (here, there) = (point(at), point(next));
            let cost = cost + apart(here, there) + if turn == 0 { 0.0 } else { CORNER };
            let is_better = best.get(&(next, heading)).is_none_or(|known| cost < known.0 - 1.0);
            if is_better && !is_blocked(here, there) {
                best.insert((next, heading), (cost, state));
                let estimate = (cost + least_left(there, heading)) as u32;
                open.push(Reverse((estimate, (next, heading), cost.to_bits())));
            }
        }
    }
    None
}

/// Without the points at which nothing turns.
fn corners(points: impl Iterator<Item = Pos2>) -> Vec<Pos2> {
    let mut kept: Vec<Pos2> = Vec::new();
    for point in points {
        if let [.., a, b] = kept[..]
            && (0..2).any(|axis| a[axis] == b[axis] && b[axis] == point[axis])
        {
            kept.pop();
        }
        kept.push(point);
    }
    kept
}
