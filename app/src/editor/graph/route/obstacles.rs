//! The cards as things that are in the way, sorted into cells so that a question costs only as
//! much as lies near it.

use eframe::egui::{Pos2, Rect};
use rustc_hash::FxHashMap;

const CELL: f32 = 200.0;
/// What a wire keeps from cards other than its own: enough to miss their ports.
const CLEARANCE: f32 = 5.0;

#[derive(Default)]
pub struct Obstacles {
    pub rects: Vec<Rect>,
    cells: FxHashMap<[i32; 2], Vec<Rect>>,
}

fn cell(point: Pos2) -> [i32; 2] {
    [point.x, point.y].map(|at| (at / CELL).floor() as i32)
}

fn cells(area: Rect) -> impl Iterator<Item = [i32; 2]> {
    let ([left, top], [right, bottom]) = (cell(area.min), cell(area.max));
    (left..=right).flat_map(move |x| (top..=bottom).map(move |y| [x, y]))
}

impl Obstacles {
    pub fn new(rects: Vec<Rect>) -> Self {
        let mut sorted: FxHashMap<_, Vec<Rect>> = FxHashMap::default();
        for &rect in &rects {
            cells(rect).for_each(|cell| sorted.entry(cell).or_default().push(rect));
        }
        Self { rects, cells: sorted }
    }

    /// Whether `is_so` for some card that touches `area`. It may be asked of one card twice.
    pub fn any(&self, area: Rect, mut is_so: impl FnMut(Rect) -> bool) -> bool {
        let mut test = |rect: &Rect| rect.intersects(area) && is_so(*rect);
        if (area.width() / CELL + 1.0) * (area.height() / CELL + 1.0) > self.rects.len() as f32 {
            return self.rects.iter().any(test);
        }
        cells(area).filter_map(|cell| self.cells.get(&cell)).any(|near| near.iter().any(&mut test))
    }

    /// Whether a part of a wire keeps clear of every card. It may touch those at the wire's `ends`.
    pub fn let_pass(&self, line: &[Pos2], ends: [Pos2; 2]) -> bool {
        !line.windows(2).any(|piece| {
            self.any(Rect::from_points(piece).expand(CLEARANCE), |card| {
                let is_own = ends.iter().any(|&end| card.expand(0.5).contains(end));
                crosses(piece[0], piece[1], card.expand(if is_own { -0.25 } else { CLEARANCE }))
            })
        })
    }
}

/// Whether a straight piece enters a rectangle.
fn crosses(from: Pos2, to: Pos2, rect: Rect) -> bool {
    let (mut enters, mut leaves) = (0.0f32, 1.0f32);
    for axis in 0..2 {
        let (along, sides) = (to[axis] - from[axis], [rect.min[axis], rect.max[axis]]);
        if along == 0.0 {
            if from[axis] <= sides[0] || from[axis] >= sides[1] {
                return false;
            }
        } else {
            let [a, b] = sides.map(|side| (side - from[axis]) / along);
            (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
        }
    }
    enters < leaves
}
