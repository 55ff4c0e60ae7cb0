//! After a scan, each body of grains that pass on pressure flows towards its level.
//!
//! Its highest surface cells are paired with the lowest empty cells that touch it. For each pair,
//! every grain on a way between the two moves along by one place. Each pair lowers the body, so it
//! comes to rest, and then no empty cell beside it lies lower than its top.

use floe_graph_core::base::hash;
use floe_graph_core::geometry::grid::{Cell, Place, ones};

use super::bodies::{Bodies, Run};
use super::scene::Scene;
use crate::cells::board::{Board, Content, add};

/// A body makes about one move for this many grains in a sweep. That bounds the work by its size,
/// and lets the eye follow the flow.
const GRAINS_FOR_A_MOVE: usize = 4;
/// The moves that even a small body may make.
const FEWEST_MOVES: usize = 64;

/// Room to work in, kept from sweep to sweep.
#[derive(Default)]
pub(super) struct Pressure {
    bodies: Bodies,
    outlets: Vec<End>,
    sources: Vec<End>,
    /// For each body, the row of its lowest outlet.
    lowest: Vec<i32>,
    way: Vec<u32>,
}

/// Where a flow starts or ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct End {
    body: u32,
    /// Lower ranks are served first.
    rank: i32,
    /// Orders those of one rank, so that no side is favoured.
    lot: u32,
    cell: Cell,
    /// The run that holds or touches it.
    run: u32,
}

impl Pressure {
    /// `seed` should differ from sweep to sweep.
    pub fn run(&mut self, scene: &mut Scene, seed: u32) {
        self.bodies.find(&scene.board.grid, &scene.queue.pressing);
        scene.queue.pressing.fill(0);
        self.find_ends(scene.board, seed);
        let Self { bodies, outlets, sources, way, .. } = self;
        let same_body = |a: &End, b: &End| a.body == b.body;
        for (outlets, sources) in outlets.chunk_by(same_body).zip(sources.chunk_by(same_body)) {
            let cells = bodies.bodies[outlets[0].body as usize].cells;
            let mut moves = (cells / GRAINS_FOR_A_MOVE).max(FEWEST_MOVES);
            let mut sources = sources.iter().peekable();
            for outlet in outlets {
                // A cell may touch several runs, and be filled by now.
                if scene.board.content(outlet.cell) == Content::Grain {
                    continue;
                }
                let is_higher = |source: &&End| source.cell[1] > outlet.cell[1];
                let Some(source) = sources.next_if(is_higher).filter(|_| moves > 0) else { break };
                bodies.way(outlet.run, source.run, way);
                let way = way.iter().map(|&run| &bodies.runs[run as usize]);
                moves = moves.saturating_sub(flow(scene, outlet.cell, way, source.cell[0]));
            }
        }
    }

    /// Lists the ends of the bodies that are not level. Each of those has some of both kinds.
    fn find_ends(&mut self, board: &Board, seed: u32) {
        let Self { bodies: Bodies { runs, bodies, .. }, outlets, sources, lowest, .. } = self;
        let end = |index: usize, cell: Cell, rank: i32| {
            let lot = cell.iter().fold(seed, |lot, &at| hash::pair(at as u32, lot));
            End { body: runs[index].body, rank, lot, cell, run: index as u32 }
        };
        outlets.clear();
        lowest.clear();
        lowest.resize(bodies.len(), i32::MAX);
        for (index, run) in runs.iter().enumerate() {
            let (body, y) = (run.body as usize, run.first[1]);
            if y == bodies[body].top {
                continue;
            }
            let mut note = |cell: Cell| {
                lowest[body] = lowest[body].min(cell[1]);
                outlets.push(end(index, cell, cell[1]));
            };
            let ends = [run.cell(run.first[0] - 1), run.cell(run.last + 1)];
            let is_free =
                |cell: &Cell| matches!(board.content(*cell), Content::Empty | Content::Outside);
            ends.into_iter().filter(is_free).for_each(&mut note);
            if board.grid.size[2] > 1 {
                free_beside(board, run, [0, 0, -1], &mut note);
                free_beside(board, run, [0, 0, 1], &mut note);
            }
            if y + 1 < bodies[body].top {
                free_beside(board, run, [0, 1, 0], &mut note);
            }
        }
        sources.clear();
        for (index, run) in runs.iter().enumerate() {
            let (body, y) = (run.body as usize, run.first[1]);
            let mut note = |[x, ..]: Cell| sources.push(end(index, run.cell(x), -y));
            match y {
                _ if y <= lowest[body] => {}
                // Under a roof too, or water would hang in a dome.
                _ if y == bodies[body].top => run.columns().for_each(|x| note(run.cell(x))),
                _ => free_beside(board, run, [0, 1, 0], &mut note),
            }
        }
        outlets.sort_unstable();
        sources.sort_unstable();
    }
}

/// Finds the cells at an offset from a run's, in another line, that hold neither wall nor grain.
#[inline]
fn free_beside(board: &Board, run: &Run, offset: Cell, found: &mut impl FnMut(Cell)) {
    for x in run.columns().step_by(64) {
        let first = add(run.cell(x), offset);
        let (window, within) = (board.window(first), !0 >> (63 - (run.last - x).min(63)));
        let free = !(window.grains | window.walls) & within;
        ones(free).for_each(|x| found(add(first, [x as i32, 0, 0])));
    }
}

/// Draws grains along some runs into an outlet beside the first, until the column `source` of the
/// last is empty. Gives the number of cells on the way.
fn flow<'a>(
    scene: &mut Scene,
    outlet: Cell,
    mut way: impl Iterator<Item = &'a Run>,
    source: i32,
) -> usize {
    let Some(mut run) = way.next() else { return 0 };
    let (mut hole, mut length) = (outlet, 0);
    let mut draw = |run: &Run, from: i32, to: i32| {
        let step = (to - from).signum();
        for cell in (0..=(to - from).abs()).map(|along| run.cell(from + along * step)) {
            // An earlier flow may have left a gap.
            if let Some(row) = scene.board.grain(cell) {
                match scene.board.grid.place(hole) {
                    Place::Inside(hole) => scene.slide(row, cell, hole),
                    _ => scene.remove(row, cell),
                }
                hole = cell;
            }
            length += 1;
        }
    };
    // A flow keeps its place across the stream, so that the whole width of a pipe moves.
    let mut x = outlet[0].clamp(run.first[0], run.last);
    let (across, width) = (i64::from(x - run.first[0]) * 2 + 1, run.columns().len() as i64 * 2);
    for next in way {
        let (low, high) = (run.first[0].max(next.first[0]), run.last.min(next.last));
        let (exit, entry) = match low <= high {
            true => [low + (i64::from(high - low + 1) * across / width) as i32; 2].into(),
            // They meet across the wrapping ends of their line.
            false if run.first[0] == 0 => (0, next.last),
            false => (run.last, 0),
        };
        draw(run, x, exit);
        (run, x) = (next, entry);
    }
    draw(run, x, source);
    length
}
