//! The silhouette of a branch, for stacking others close under it.

use std::collections::BTreeMap;

/// The width of the strips in which an outline is kept.
const STRIP: i32 = 10;

#[derive(Clone, Default)]
pub struct Outline {
    /// The top and bottom of what covers each strip, less `shift`.
    strips: BTreeMap<i32, [i32; 2]>,
    shift: i32,
}

impl Outline {
    pub fn shift(&mut self, down: i32) {
        self.shift += down;
    }

    pub fn cover(&mut self, [left, right]: [i32; 2], heights: [i32; 2]) {
        if left < right {
            for strip in left.div_euclid(STRIP)..=(right - 1).div_euclid(STRIP) {
                self.cover_strip(strip, heights);
            }
        }
    }

    fn cover_strip(&mut self, strip: i32, heights: [i32; 2]) {
        let [top, bottom] = heights.map(|y| y - self.shift);
        let kept = self.strips.entry(strip).or_insert([top, bottom]);
        *kept = [kept[0].min(top), kept[1].max(bottom)];
    }

    fn at(&self, strip: i32) -> Option<[i32; 2]> {
        Some(self.strips.get(&strip)?.map(|y| y + self.shift))
    }

    /// Adds `other` as high as it can go while staying `gap` below this, and gives how far down
    /// that moved it. Only the smaller is walked, so long chains cost no more than bushes.
    pub fn put_below(&mut self, mut other: Self, gap: i32) -> i32 {
        let is_smaller = self.strips.len() < other.strips.len();
        let strips = if is_smaller { self.strips.keys() } else { other.strips.keys() };
        let needs =
            strips.filter_map(|&strip| Some(self.at(strip)?[1] + gap - other.at(strip)?[0]));
        let down = needs.max().unwrap_or(0);
        other.shift(down);
        if is_smaller {
            std::mem::swap(self, &mut other);
        }
        for (&strip, heights) in &other.strips {
            self.cover_strip(strip, heights.map(|y| y + other.shift));
        }
        down
    }
}
