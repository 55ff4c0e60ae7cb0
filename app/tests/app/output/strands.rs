//! Strands and links, held to the discs that they sweep.

use floe_nodes::scene::{Column, Layer, Profile};
use glam::{Vec2, Vec3, Vec4, vec2, vec3, vec4};

use super::renderer::{covered, flat, from_the_front};
use super::scenes::strands;

const HALF_CLEAR: Vec4 = vec4(0.0, 0.0, 0.0, 0.5);

/// Strands of `each` points, with their widths.
pub fn layer(profile: Profile, points: &[(Vec3, f32)], each: usize, tint: Vec4) -> Layer {
    let places = Vec::from_iter(points.iter().map(|point| point.0));
    let size = Column::Each(points.iter().map(|point| point.1).collect());
    Layer { size, ..Layer::marks(strands(profile, points.len(), each), &places, tint, 0.0) }
}

/// Paths across the picture that are smooth, jagged, tapering, folded back and at a standstill.
pub fn awkward() -> Vec<Vec<(Vec3, f32)>> {
    let mut random = fastrand::Rng::with_seed(2);
    let mut path = |count: usize, jitter: f32, widths: Vec2| {
        let point = |index| {
            let t = index as f32 / (count - 1) as f32;
            let y = 15.0 * (7.0 * t).sin() + jitter * (random.f32() - 0.5);
            (vec3(70.0 * t - 35.0, y, 0.0), widths.x + (widths.y - widths.x) * t)
        };
        Vec::from_iter((0..count).map(point))
    };
    let wide = |points: &[Vec2]| points.iter().map(|point| (point.extend(0.0), 14.0)).collect();
    let slowing = (0..40).map(|step| vec2(30.0 - 60.0 * 0.7_f32.powi(step), 0.5));
    vec![
        path(400, 0.0, vec2(20.0, 20.0)),
        path(40, 9.0, vec2(16.0, 16.0)),
        path(30, 3.0, vec2(24.0, 2.0)),
        wide(&[vec2(-30.0, 0.5), vec2(30.0, 0.5), vec2(27.0, 3.0)]),
        wide(&[vec2(-30.5, -30.5), vec2(0.5, -30.5), vec2(0.5, -30.5), vec2(0.5, 30.5)]),
        wide(&Vec::from_iter(slowing)),
    ]
}

#[test]
fn a_clear_ribbon_covers_once_all_that_its_discs_sweep_and_nothing_else() {
    for (index, points) in awkward().iter().enumerate() {
        let picture =
            flat(vec![layer(Profile::Flat, points, points.len(), HALF_CLEAR)], Vec4::ZERO);
        let steps = 1200 / points.len();
        let discs = Vec::from_iter(points.windows(2).flat_map(|ends| {
            let [a, b] = [ends[0], ends[1]].map(|(at, width)| at.with_z(width / 2.0));
            (0..=steps).map(move |step| a.lerp(b, step as f32 / steps as f32))
        }));
        for (x, y) in (0..100).flat_map(|x| (0..100).map(move |y| (x, y))) {
            let at = vec2(x as f32 - 49.5, 49.5 - y as f32);
            let inside = discs.iter().map(|disc| disc.z - disc.truncate().distance(at));
            let (inside, alpha) = (inside.fold(f32::MIN, f32::max), picture.pixel(x, y)[3]);
            let fits = match inside {
                1.0.. => (127..=128).contains(&alpha),
                ..-1.0 => alpha == 0,
                _ => alpha <= 128,
            };
            assert!(fits, "path {index} at {at}: {alpha}, {inside} inside");
        }
    }
}

#[test]
fn links_that_follow_one_another_are_drawn_as_one_strand() {
    let path = &awkward()[1];
    let links = Vec::from_iter(path.windows(2).flatten().copied());
    let [strand, links] = [(path, path.len()), (&links, 2)].map(|(points, each)| {
        flat(vec![layer(Profile::Flat, points, each, HALF_CLEAR)], Vec4::ZERO)
    });
    assert!(covered(&strand) > 500.0 && strand.difference(&links) < 0.01);
}

#[test]
fn a_strand_that_crosses_itself_shows_through() {
    let points = [(-40, -40), (40, 40), (40, -40), (-40, 40)];
    let points = points.map(|(x, y)| (vec3(x as f32, y as f32, 0.0), 8.0));
    let picture = flat(vec![layer(Profile::Flat, &points, 4, HALF_CLEAR)], Vec4::ZERO);
    assert_eq!(picture.pixel(50, 50)[3], 191);
}

#[test]
fn a_strand_thinner_than_a_pixel_covers_its_area() {
    for width in [0.1, 0.5, 3.0] {
        let points = [(vec3(-30.0, -20.0, 0.0), width), (vec3(18.0, 44.0, 0.0), width)];
        let area = covered(&flat(vec![layer(Profile::Flat, &points, 2, Vec4::W)], Vec4::ZERO));
        assert!((area / (80.0 * width) - 1.0).abs() < 0.05, "{area} for {width}");
    }
}

#[test]
fn tubes_hide_one_another_by_depth_and_are_cut_at_the_eye() {
    let tube =
        |from: Vec3, to: Vec3, tint| layer(Profile::Round, &[(from, 0.5), (to, 0.5)], 2, tint);
    // The red one is in front on the right, and goes on past the camera.
    let red = tube(vec3(-3.0, 0.0, -12.0), vec3(3.0, 0.0, 12.0), vec4(1.0, 0.0, 0.0, 1.0));
    let blue = |x| tube(vec3(x, -3.0, 0.0), vec3(x, 3.0, 0.0), vec4(0.0, 0.0, 1.0, 1.0));
    let picture = from_the_front(vec![red, blue(-1.0), blue(1.0)]);
    let is_red = |x| picture.pixel(x, 50)[0] > picture.pixel(x, 50)[2];
    assert_eq!([31, 69, 99].map(is_red), [false, true, true]);
}
