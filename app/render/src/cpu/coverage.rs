//! How much of a pixel each shape of particle covers. `half` is half the shape's length and width,
//! and `at` is the pixel's middle along and across it. `stamp.wgsl` has the same for the viewport.

use glam::{Vec2, vec2};

use super::ink::edge;

#[inline(always)]
pub(super) fn disc(half: Vec2, at: Vec2) -> f32 {
    edge(half.x - at.length())
}

/// From 0 at a sphere's rim to 1 in its middle.
#[inline(always)]
pub(super) fn height(half: Vec2, at: Vec2) -> f32 {
    (1.0 - at.length_squared() / (half.x * half.x)).max(0.0).sqrt()
}

#[inline(always)]
pub(super) fn ring(half: Vec2, at: Vec2) -> f32 {
    let thickness = (0.04 * half.x).max(1.5);
    disc(half, at) - disc(half - thickness, at)
}

#[inline(always)]
pub(super) fn rectangle(half: Vec2, at: Vec2) -> f32 {
    let cover = (half + 0.5 - at.abs()).max(Vec2::ZERO).min((2.0 * half).min(Vec2::ONE));
    cover.x * cover.y
}

/// Neighbours overlap by a hair, so that rounding never opens a gap between them.
#[inline(always)]
pub(super) fn cell(half: Vec2, at: Vec2) -> f32 {
    if at.abs().max_element() <= half.x + 0.002 { 1.0 } else { 0.0 }
}

/// A dart: a triangle with a notch in its tail.
#[inline(always)]
pub(super) fn arrow(half: Vec2, at: Vec2) -> f32 {
    let within = |normal: Vec2, from: f32| vec2(at.x - from, at.y.abs()).dot(normal.normalize());
    let leading = within(vec2(-half.y, -2.0 * half.x), half.x);
    let trailing = within(vec2(half.y, 0.5 * half.x), -0.5 * half.x);
    edge(leading.min(trailing)).min(rectangle(half, at))
}

/// From 0 at a streak's tail to 1 at its head.
#[inline(always)]
pub(super) fn tapering(half: Vec2, at: Vec2) -> f32 {
    ((at.x + half.x + half.y) / (2.0 * half.x)).clamp(0.0, 1.0)
}

#[inline(always)]
pub(super) fn streak(half: Vec2, at: Vec2) -> f32 {
    let beyond = (at.x.abs() - (half.x - half.y)).max(0.0);
    let radius = (half.y * (0.4 + 0.6 * tapering(half, at))).max(0.6);
    edge(radius - vec2(beyond, at.y).length())
}

/// For what share of its way a disc lies over a pixel. The pixels add up to the disc's area, however
/// small it is.
#[inline(always)]
pub(super) fn smear(half: Vec2, at: Vec2) -> f32 {
    let (radius, half_way, at) = (half.y, (half.x - half.y).max(0.05), at.abs());
    let chord = match at.y < radius - 2.0 {
        true => (radius * radius - at.y * at.y).sqrt(),
        false => 0.5 * radius * radius * (cap((at.y - 0.5) / radius) - cap((at.y + 0.5) / radius)),
    };
    // The overlap of two spans is a sum of four ramps, whose corners the pixel's width rounds.
    let ramp = |to: f32| match to - at.x + 0.5 {
        past if past >= 1.0 => past - 0.5,
        past => 0.5 * past.max(0.0) * past.max(0.0),
    };
    let (outer, inner) = (chord + half_way, chord - half_way);
    (ramp(outer) - ramp(inner) - ramp(-inner) + ramp(-outer)) / (2.0 * half_way)
}

/// The area of the unit disc beyond a line at this distance from its middle.
#[inline(always)]
fn cap(from: f32) -> f32 {
    let x = from.abs().min(1.0);
    // An arc cosine to within 0.0001: Abramowitz and Stegun, 4.4.45.
    let arc =
        (1.0 - x).sqrt() * (1.570_728_8 + x * (-0.212_114_4 + x * (0.074_261 - 0.018_729_3 * x)));
    let area = arc - x * (1.0 - x * x).sqrt();
    if from < 0.0 { std::f32::consts::PI - area } else { area }
}
