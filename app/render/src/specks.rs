//! Particles that are much smaller than their blur. A few passes would show each as a row of dots,
//! so it is drawn whole in every pass: as the lens's disc, swept along its way in the picture, with
//! the light that its own shape has.

use std::f32::consts::PI;

use floe_nodes::scene::{Column, Layer, Shape, View};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::rig::is_lit;

/// A particle is a speck if its blur is this many times its radius, and the passes too few to hide
/// their steps,
const SWAMPED: f32 = 4.0;
/// or if its radius is under this many pixels.
const TINY: f32 = 2.0;
/// Less blur than this, in pixels, does not show.
const SHARP: f32 = 0.5;
/// The widest radius of a lens's disc, in picture heights. It bounds what a speck can cost.
const WIDEST: f32 = 0.08;

/// The views from the middle of the lens, as the shutter opens and as it closes.
pub(super) struct Blur {
    pub open: View,
    pub close: View,
    pub shutter: f32,
    /// The most passes that there will be.
    pub samples: u32,
}

/// Lengths are in pixels.
#[derive(Clone, Copy)]
struct Speck {
    ends: [Vec2; 2],
    /// The places of its ends, by which each pass finds their depths.
    places: [Vec3; 2],
    radius: f32,
    colour: Vec4,
}

pub(super) struct Specks {
    /// Their rows of the layer that they came from.
    own: Layer,
    specks: Vec<Speck>,
}

impl Specks {
    /// Takes the specks out of a layer. Also gives the widest blur of what is left, in pixels.
    pub fn take(layer: &mut Layer, blur: &Blur) -> (Option<Self>, f32) {
        use Shape::{Line, Mesh, Slice, Smear, Strands, Volume};
        if matches!(layer.shape, Line | Smear | Mesh(_) | Strands(_) | Slice(_) | Volume(_)) {
            return (None, f32::INFINITY);
        }
        let all =
            Vec::from_par_iter((0..layer.count).into_par_iter().map(|row| judge(layer, row, blur)));
        let (mut specks, mut taken, mut left, mut widest) =
            (Vec::new(), Vec::new(), Vec::new(), 0.0);
        for (row, judged) in (0..).zip(all) {
            match judged {
                Ok(speck) => {
                    specks.push(speck);
                    taken.push(row);
                }
                Err(blur) => {
                    widest = blur.max(widest);
                    left.push(row);
                }
            }
        }
        if specks.is_empty() {
            return (None, widest);
        }
        let own = layer.picked(&taken);
        *layer = layer.picked(&left);
        (Some(Self { own, specks }), widest)
    }

    /// Placed so that this view sees them where the middle of the lens does.
    pub fn smears(&self, view: &View) -> Layer {
        let place = |speck: &Speck| {
            let [from, to] = [0, 1].map(|end| view.unproject(speck.ends[end], speck.places[end]));
            (from, to - from, 2.0 * speck.radius / view.pixels_per_unit(to))
        };
        let placed = Vec::from_par_iter(self.specks.par_iter().map(place));
        let Layer { additive, shaded, softness, on_top, .. } = self.own;
        Layer {
            velocity: Column::split(placed.iter().map(|it| it.1)),
            size: Column::Each(placed.iter().map(|it| it.2).collect()),
            colour: Column::split(self.specks.iter().map(|speck| speck.colour)),
            unlit: !is_lit(&self.own),
            additive,
            shaded,
            softness,
            on_top,
            ..Layer::new(Shape::Smear, placed.len(), Column::split(placed.iter().map(|it| it.0)))
        }
    }

    /// As they were so many frames ago, if any could cast a shadow.
    pub fn casters(&self, ago: f32) -> Option<Layer> {
        (!self.own.additive).then(|| self.own.earlier(ago))
    }
}

/// The area of a sharp disc. That of a small one depends on how it lies among the pixels.
fn covered(centre: Vec2, radius: f32) -> f32 {
    if radius > TINY {
        return PI * (radius * radius + 1.0 / 12.0);
    }
    let first = (centre - 0.5).floor() + 0.5 - 2.0 - centre;
    let pixels = (0..36).map(|at| first + Vec2::new((at % 6) as f32, (at / 6) as f32));
    pixels.map(|at| (radius + 0.5 - at.length()).clamp(0.0, 1.0)).sum()
}

/// A speck, or how far the row is blurred.
fn judge(
    layer: &Layer,
    row: usize,
    Blur { open, close, shutter, samples }: &Blur,
) -> Result<Speck, f32> {
    let (now, motion) = (layer.position(row), layer.motion.as_deref());
    let mut then = now - motion.map_or(Vec3::ZERO, |motion| motion.way(row)) * *shutter;
    if let Shape::Streak(seconds) = layer.shape {
        then -= layer.velocity(row) * seconds;
    }
    let (tail, head) = (open.clip(open.local(then)), close.clip(close.local(now)));
    match (tail.z <= tail.w, head.z <= head.w) {
        (true, true) => {}
        (false, false) => return Err(0.0),
        _ => return Err(f32::INFINITY),
    }
    let ends = [tail, head].map(|clip| clip.xy() / clip.w);
    let least = 0.5 * layer.min_pixels * close.line_scale();
    let radius = (0.5 * layer.width(row) * close.scale / head.w).max(least);
    let defocus = close.defocus(head.w).min(WIDEST * close.size.y);
    let (way, reach) = (ends[0].distance(ends[1]), radius + defocus + 1.0);
    let (low, high) = (ends[0].min(ends[1]) - reach, ends[0].max(ends[1]) + reach);
    if !(low.cmplt(close.size).all() && high.cmpgt(Vec2::ZERO).all()) {
        return Err(0.0);
    }

    let (mut blur, mut colour) = (way + 2.0 * defocus, layer.premultiplied(row));
    if let Some(from) = motion.and_then(|motion| motion.turned_from.as_ref()) {
        let from = Vec4::from(from.each_ref().map(|part| part.at(row)));
        let cosine = from.dot(layer.orientation(row).into());
        blur += 2.0 * (1.0 - cosine * cosine).max(0.0).sqrt() * radius * shutter;
    }
    let swamped = SWAMPED.max(*samples as f32 / 2.0);
    let is_speck = match layer.shape {
        // It hides its own steps along its way.
        Shape::Streak(_) => 2.0 * defocus > swamped * radius.max(0.6),
        _ => blur > swamped * radius || (radius < TINY && blur > SHARP),
    };
    if !is_speck {
        return Err(if blur > SHARP { blur } else { 0.0 });
    }
    // The pixels that `stamp.rs` covers, with its soft edges, and the radius of a disc as wide.
    let disc = |radius: f32| covered(ends[1], radius);
    let hard = radius.max(0.6);
    let (area, own) = match &layer.shape {
        Shape::Soft => (PI * radius * radius / 4.0, 0.6 * radius.max(1.6)),
        Shape::Ring => {
            let inner = (hard - (0.04 * hard).max(1.5)).max(0.0);
            (disc(hard) - disc(inner), (hard * hard + inner * inner).sqrt())
        }
        Shape::Square | Shape::Cell => (4.0 * hard * hard, 1.13 * hard),
        Shape::Arrow => (0.93 * radius.max(1.5) * radius.max(1.5), 0.6 * radius.max(1.5)),
        Shape::Streak(seconds) => {
            let length = (layer.velocity(row) * *seconds).length() * close.scale / head.w;
            (0.8 * radius * length.min(way) + PI * radius * hard / 2.0, hard)
        }
        Shape::Sprite(texture) => {
            colour *=
                texture.sample(layer.frame(row, texture.frames), Vec2::splat(0.5), 1e-6, false);
            let area = 4.0 * radius * radius * texture.size.y as f32 / texture.size.x as f32;
            (area, (area / PI).sqrt().max(0.6))
        }
        _ => {
            let area = disc(hard);
            (area, (area / PI).sqrt())
        }
    };
    let radius = (own * own + defocus * defocus).sqrt();
    // A streak may hold more light than one disc can.
    let alpha = colour.w * area / (PI * radius * radius);
    let colour = (colour / colour.w.max(1e-20) * alpha.max(1.0)).with_w(alpha);
    Ok(Speck { ends, places: [then, now], radius, colour })
}
