//! Slices: each pixel is mapped back onto the rectangle. `slice.wgsl` draws them for the viewport.

use floe_nodes::scene::{Bounds, Slice, View};
use glam::{DMat3, DVec3, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::ink::{Ink, edge};
use super::survey::Detail;
use super::{Band, Bins, Setting, span};
use crate::order::{nearness, slice_pixels};

pub(super) struct Sheet<'a> {
    slice: &'a Slice,
    view: &'a View,
    tint: Vec4,
    /// From a pixel to `(u, v, 1) / w`, where `u` and `v` go from 0 to 1 along the sides.
    from_pixel: DMat3,
    /// From that to depth.
    depths: DVec3,
    /// The pixels that it may touch.
    extent: [Vec2; 2],
    pixels: f32,
    ink: Ink,
    pub nearness: u32,
    pub bins: Bins,
}

impl<'a> Sheet<'a> {
    pub fn new(setting: Setting<'a>, slice: &'a Slice) -> Self {
        let Setting { layer, view, .. } = setting;
        let [u, v] = slice.sides.map(|side| view.projection * (view.turn * side).extend(0.0));
        let corner = view.clip(view.local(slice.corner));
        let [a, b, c] = [u, v, corner].map(|clip| clip.xyw().as_dvec3());
        let from_pixel = DMat3::from_cols(a, b, c).try_inverse().filter(DMat3::is_finite);
        let corners = [corner, corner + u, corner + v, corner + u + v];
        let mut extent = [Vec2::ZERO, view.size];
        if corners.iter().all(|corner| corner.z <= corner.w) {
            let Bounds { min, max } = Bounds::of(corners.map(|corner| corner.xyz() / corner.w));
            extent = [min.xy() - 1.0, max.xy() + 1.0];
        }
        let spans = from_pixel.map(|_| extent.map(|corner| corner.y));
        Self {
            slice,
            view,
            tint: layer.premultiplied(0),
            from_pixel: from_pixel.unwrap_or_default(),
            depths: DVec3::new(u.z.into(), v.z.into(), corner.z.into()),
            extent,
            pixels: slice_pixels(slice, view),
            ink: Ink::new(setting),
            nearness: nearness(layer, 0, view),
            bins: Bins::new(view.size.y, spans.into_iter(), |_| 0),
        }
    }

    pub fn draw(&self, band: &mut Band) {
        let ([low, high], map) = (self.extent, self.from_pixel);
        let crisp = self.slice.crisp || self.ink.crisp;
        for y in span(low.y, high.y, &band.rows) {
            for x in span(low.x, high.x, &(0..band.width)) {
                let at = map * DVec3::new(x as f64 + 0.5, y as f64 + 0.5, 1.0);
                let (uv, depth) = (at.xy() / at.z, self.depths.dot(at) as f32);
                if !(at.z > 0.0 && (0.0..=1.0).contains(&depth)) {
                    continue;
                }
                let [across, down] =
                    [map.x_axis, map.y_axis].map(|by| (by.xy() - uv * by.z) / at.z);
                let per_pixel = (across * across + down * down).as_vec2().map(f32::sqrt);
                let uv = uv.as_vec2();
                let inside = uv.min(1.0 - uv) / per_pixel;
                let colour = || self.tint * self.slice.texture.sample(0, uv, self.pixels, crisp);
                let pixel = (y - band.rows.start) * band.width + x;
                let detail = || {
                    let (view, &Slice { corner, sides: [u, v], .. }) = (self.view, self.slice);
                    let normal = view.turn * u.cross(v).normalize_or_zero();
                    let point = view.local(corner + u * uv.x + v * uv.y);
                    Detail { point, normal: normal * normal.z.signum(), way: Vec3::ZERO, row: 0 }
                };
                self.ink.lay(
                    band,
                    pixel,
                    edge(inside.x) * edge(inside.y),
                    || depth,
                    colour,
                    detail,
                );
            }
        }
    }
}
