//! The shapes of wires: the plain curve, and a way between cards with its corners eased.

use eframe::egui::{Pos2, Vec2, pos2, vec2};

use super::obstacles::Obstacles;

/// The radii that a corner is tried with.
const RADII: [f32; 2] = [14.0, 6.0];
/// The shares of the room before and after a step that its curve is tried with.
const SHARES: [[f32; 2]; 9] = [
    [1.0, 1.0],
    [1.0, 0.4],
    [0.4, 1.0],
    [0.5, 0.5],
    [1.0, 0.1],
    [0.1, 1.0],
    [0.5, 0.1],
    [0.1, 0.5],
    [0.2, 0.2],
];

fn bezier([a, b, c, d]: [Pos2; 4], pieces: usize) -> Vec<Pos2> {
    let point = |piece: usize| {
        let t = piece as f32 / pieces as f32;
        let middle = b.lerp(c, t);
        a.lerp(b, t).lerp(middle, t).lerp(middle.lerp(c.lerp(d, t), t), t)
    };
    [a].into_iter().chain((1..pieces).map(point)).chain([d]).collect()
}

/// Level at both ends, which it leaves by `handle`.
fn level_curve(from: Pos2, to: Pos2, handle: f32) -> Vec<Pos2> {
    let (handle, rise) = (vec2(handle, 0.0), (to.y - from.y).abs());
    let pieces = if rise == 0.0 { 1 } else { (rise.sqrt() * 1.6).clamp(6.0, 32.0) as usize };
    bezier([from, from + handle, to - handle, to], pieces)
}

/// From an output to an input, with no regard for what lies between.
pub fn plain(from: Pos2, to: Pos2) -> Vec<Pos2> {
    let across = to.x - from.x;
    level_curve(from, to, if across > 0.0 { across / 2.0 } else { 30.0 - across / 4.0 })
}

/// Turns each step of a way into as gentle a curve as the cards allow, or else rounds its corners.
pub fn eased(way: &[Pos2], obstacles: &Obstacles) -> Vec<Pos2> {
    let ends = [way[0], way[way.len() - 1]];
    let passes = |line: &Vec<Pos2>| obstacles.let_pass(line, ends);
    let mut line = vec![way[0]];
    for first in (1..way.len().saturating_sub(2)).step_by(2) {
        let [top, foot, next] = [0, 1, 2].map(|at| way[first + at]);
        // A level piece between two steps is shared between them.
        let after = if first + 3 == way.len() { next } else { foot.lerp(next, 0.5) };
        let before = line[line.len() - 1];
        let rise = (foot.y - top.y).abs();
        let reach = (rise * 1.2).clamp(40.0, 160.0);
        let room = [top.x - before.x, after.x - foot.x].map(|room| room.clamp(-reach, reach));
        let curves = SHARES.iter().filter(|_| room[0] * room[1] > 0.0).filter_map(|share| {
            let from = pos2(top.x - room[0] * share[0], top.y);
            let to = pos2(foot.x + room[1] * share[1], foot.y);
            let width = to.x - from.x;
            (width.abs() > rise / 4.0).then(|| level_curve(from, to, width / 2.0))
        });
        if let Some(curve) = curves.into_iter().find(passes) {
            line.extend(curve);
            continue;
        }
        let middle = top.lerp(foot, 0.5);
        for (corner, arms) in [(top, [before, middle]), (foot, [middle, after])] {
            let mut arcs = RADII.into_iter().map(|radius| arc(corner, arms, radius));
            line.extend(arcs.find(passes).unwrap_or(vec![corner]));
        }
    }
    line.push(ends[1]);
    line.dedup();
    line
}

fn arc(corner: Pos2, arms: [Pos2; 2], radius: f32) -> Vec<Pos2> {
    let [a, b]: [Vec2; 2] =
        arms.map(|arm| (arm - corner).normalized() * radius.min(arm.distance(corner)));
    bezier([corner + a, corner + a * 0.45, corner + b * 0.45, corner + b], 5)
}
