//! How much of each pixel of a run a shape of particle covers. `half` is half the shape's length and
//! width, and `at` is the pixels' middles along and across it. `stamp.wgsl` has the same for the viewport.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use floe_nodes::scene::Shape;
use glam::{Vec2, vec2};

pub(super) type Places<S> = [f32x8<S>; 2];

#[inline(always)]
pub(super) fn of<S: Simd>(shape: &Shape, half: Vec2, at: Places<S>) -> f32x8<S> {
    match shape {
        Shape::Point | Shape::Sphere => disc(half, at),
        Shape::Ring => ring(half, at),
        Shape::Arrow => arrow(half, at),
        Shape::Cell => cell(half, at),
        Shape::Smear => smear(half, at),
        Shape::Streak(_) => streak(half, at),
        _ => rectangle(half, at),
    }
}

#[inline(always)]
fn less<S: Simd>(whole: f32, part: f32x8<S>) -> f32x8<S> {
    f32x8::splat(part.simd, whole) - part
}

/// [`super::ink::edge`].
#[inline(always)]
fn edge<S: Simd>(inside: f32x8<S>) -> f32x8<S> {
    (inside + 0.5).max(0.0).min(1.0)
}

#[inline(always)]
fn disc<S: Simd>(half: Vec2, [x, y]: Places<S>) -> f32x8<S> {
    edge(less(half.x, (x * x + y * y).sqrt()))
}

/// From 0 at a disc's rim to 1 in its middle: the square of a sphere's height.
#[inline(always)]
pub(super) fn nearness<S: Simd>(half: Vec2, [x, y]: Places<S>) -> f32x8<S> {
    less(1.0, (x * x + y * y) / (half.x * half.x)).max(0.0)
}

#[inline(always)]
fn ring<S: Simd>(half: Vec2, at: Places<S>) -> f32x8<S> {
    let thickness = (0.04 * half.x).max(1.5);
    disc(half, at) - disc(half - thickness, at)
}

#[inline(always)]
fn rectangle<S: Simd>(half: Vec2, [x, y]: Places<S>) -> f32x8<S> {
    let most = (2.0 * half).min(Vec2::ONE);
    less(half.x + 0.5, x.abs()).max(0.0).min(most.x)
        * less(half.y + 0.5, y.abs()).max(0.0).min(most.y)
}

/// Neighbours overlap by a hair, so that rounding never opens a gap between them.
#[inline(always)]
fn cell<S: Simd>(half: Vec2, [x, y]: Places<S>) -> f32x8<S> {
    let is_inside = x.abs().max(y.abs()).simd_le(half.x + 0.002);
    is_inside.select(f32x8::splat(x.simd, 1.0), f32x8::splat(x.simd, 0.0))
}

/// A dart: a triangle with a notch in its tail.
#[inline(always)]
fn arrow<S: Simd>(half: Vec2, [x, y]: Places<S>) -> f32x8<S> {
    let (lead, trail) =
        (vec2(-half.y, -2.0 * half.x).normalize(), vec2(half.y, 0.5 * half.x).normalize());
    let leading = (x - half.x) * lead.x + y.abs() * lead.y;
    let trailing = (x + 0.5 * half.x) * trail.x + y.abs() * trail.y;
    edge(leading.min(trailing)).min(rectangle(half, [x, y]))
}

/// From 0 at a streak's tail to 1 at its head.
#[inline(always)]
pub(super) fn tapering<S: Simd>(half: Vec2, [x, _]: Places<S>) -> f32x8<S> {
    ((x + half.x + half.y) / (2.0 * half.x)).max(0.0).min(1.0)
}

#[inline(always)]
fn streak<S: Simd>(half: Vec2, [x, y]: Places<S>) -> f32x8<S> {
    let beyond = (x.abs() - (half.x - half.y)).max(0.0);
    let radius = ((tapering(half, [x, y]) * 0.6 + 0.4) * half.y).max(0.6);
    edge(radius - (beyond * beyond + y * y).sqrt())
}

/// For what share of its way a disc lies over a pixel. The pixels add up to the disc's area, however
/// small it is.
#[inline(always)]
fn smear<S: Simd>(half: Vec2, [x, y]: Places<S>) -> f32x8<S> {
    let (radius, half_way, x, y) = (half.y, (half.x - half.y).max(0.05), x.abs(), y.abs());
    let (mut chord, is_plain) =
        (less(radius * radius, y * y).max(0.0).sqrt(), y.simd_lt(radius - 2.0));
    if !is_plain.all_true() {
        let strip = (cap((y - 0.5) / radius) - cap((y + 0.5) / radius)) * (0.5 * radius * radius);
        chord = is_plain.select(chord, strip);
    }
    // The overlap of two spans is a sum of four ramps, whose corners the pixel's width rounds.
    let (outer, inner) = (chord + half_way, chord - half_way);
    (ramp(outer - x) - ramp(inner - x) - ramp(-inner - x) + ramp(-outer - x)) / (2.0 * half_way)
}

#[inline(always)]
fn ramp<S: Simd>(from_corner: f32x8<S>) -> f32x8<S> {
    let past = from_corner + 0.5;
    past.simd_ge(1.0).select(past - 0.5, past.max(0.0) * 0.5 * past.max(0.0))
}

/// The area of the unit disc beyond a line at this distance from its middle.
#[inline(always)]
fn cap<S: Simd>(from: f32x8<S>) -> f32x8<S> {
    let x = from.abs().min(1.0);
    // An arc cosine to within 0.0001: Abramowitz and Stegun, 4.4.45.
    let series = x * (x * less(0.074_261, x * 0.018_729_3) - 0.212_114_4) + 1.570_728_8;
    let area = less(1.0, x).sqrt() * series - x * less(1.0, x * x).sqrt();
    from.simd_lt(0.0).select(less(std::f32::consts::PI, area), area)
}
