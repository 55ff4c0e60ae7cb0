//! Large discs that lie on one another, as those of a burst do. What a later, opaque one will paint
//! over is left out, so that a pile costs its rims and not its areas. No pixel changes by that.

use std::ops::Range;

use super::stamp::Stamp;
use super::{BAND_ROWS, Band, span};

/// The radii, in pixels, for which it is worth the trouble and rounding stays within [`margin`].
const LARGE: Range<f32> = 24.0..1e6;

/// Some columns for each row of a band.
type Spans = [Range<usize>; BAND_ROWS];

/// The columns that the discs from some place on cover between them, for each place where that
/// changes. The earliest place is last.
pub(super) struct Pile(Vec<(usize, Spans)>);

impl Pile {
    #[inline(always)]
    pub fn takes(disc: &Stamp) -> bool {
        LARGE.contains(&disc.half.x)
    }

    /// `disc` gives each by its place in drawing order, and `hides` says whether it is opaque.
    #[inline(never)]
    pub fn new(
        band: &Band,
        places: Range<usize>,
        disc: impl Fn(usize) -> Stamp,
        mut hides: impl FnMut(&Stamp) -> bool,
    ) -> Self {
        let is_lid = |disc: Stamp| hides(&disc) && Self::takes(&disc);
        let lids = places.clone().zip(places.map(&disc).map(is_lid));
        let lids = Vec::from_iter(lids.filter_map(|(place, is_lid)| is_lid.then_some(place)));
        let (mut changes, mut covered) = (Vec::new(), Spans::default());
        for &place in lids.iter().rev() {
            let (lid, mut has_grown) = (disc(place), false);
            for (y, old) in band.rows.clone().zip(&mut covered) {
                let mut new = chord(&lid, lid.half.x - margin(&lid), y, &(0..band.width));
                if new.start <= old.end && old.start <= new.end {
                    new = new.start.min(old.start)..new.end.max(old.end);
                }
                if new.len() > old.len() {
                    (*old, has_grown) = (new, true);
                }
            }
            changes.extend(has_grown.then(|| (place, covered.clone())));
        }
        Self(changes)
    }

    /// What the discs after a place cover. Places must be asked for in order.
    #[inline(always)]
    pub fn above(&mut self, place: usize) -> &Spans {
        while self.0.pop_if(|(from, _)| *from <= place).is_some() {}
        self.0.last().map_or(const { &[const { 0..0 }; _] }, |(_, covered)| covered)
    }
}

/// Those of `columns` that a large disc may touch in a row.
#[inline(always)]
pub(super) fn touched(disc: &Stamp, y: usize, columns: &Range<usize>) -> Range<usize> {
    chord(disc, disc.half.x + margin(disc), y, columns)
}

/// More than the half pixel of a soft edge, and than any rounding.
#[inline(always)]
fn margin(disc: &Stamp) -> f32 {
    0.6 + 1e-5 * disc.half.x
}

/// Those of `columns` whose middles in a row are within `radius` of a disc's.
#[inline(always)]
fn chord(disc: &Stamp, radius: f32, y: usize, columns: &Range<usize>) -> Range<usize> {
    let centre = disc.centre - 0.5;
    let down = y as i32 as f32 - centre.y;
    match (radius - down) * (radius + down) {
        ..0.0 => 0..0,
        square => span(centre.x - square.sqrt(), centre.x + square.sqrt(), columns),
    }
}
