//! The grid on the ground: lines whose spacing follows the zoom, fading away from the middle.

use floe_nodes::scene::{Camera, Layer, Segment};
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

/// Each line is drawn in this many pieces, so that it can fade along its length.
const PIECES: usize = 32;

pub(super) fn ground(camera: &Camera, height: f32) -> Layer {
    let radius = 1.5 * camera.extent.max_element();
    let level = libm::log10f(radius / 6.0);
    let spacing = libm::powf(10.0, level.floor());
    // Fine lines vanish as they crowd together, and every tenth line takes their place.
    let fine = 1.0 - (level - level.floor());
    let middle = camera.target.xz();
    let reach = ((radius / spacing) as i64).min(60);

    let mut segments = Vec::new();
    for (across, along) in [(Vec2::X, Vec2::Y), (Vec2::Y, Vec2::X)] {
        let nearest = (middle.dot(across) / spacing).round() as i64;
        for line in nearest.saturating_sub(reach)..=nearest.saturating_add(reach) {
            let weight = match line {
                0 => 2.2,
                _ if line % 10 == 0 => 1.0 + fine,
                _ => fine,
            };
            let point = |piece: usize| {
                let offset = (2.0 * piece as f32 / PIECES as f32 - 1.0) * radius;
                across * line as f32 * spacing + along * (middle.dot(along) + offset)
            };
            for piece in 0..PIECES {
                let ends = [point(piece), point(piece + 1)];
                let near = 1.0 - ends[0].midpoint(ends[1]).distance(middle) / radius;
                if near > 0.0 {
                    segments.push(Segment {
                        ends: ends.map(|end| Vec3::new(end.x, height, end.y)),
                        colour: Vec4::new(0.30, 0.34, 0.42, 0.14 * weight * near * near),
                    });
                }
            }
        }
    }
    Layer::lines(&segments, 1.0)
}
