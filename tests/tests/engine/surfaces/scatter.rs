//! Random points on and in meshes, against the shares that geometry predicts.

use floe_graph_core::geometry::{WeightedSurface, shapes};
use glam::Vec3;

use super::meshes::{faces, loose};

const DRAWS: u32 = 20_000;

/// Within four standard deviations.
#[track_caller]
fn assert_share(expected: f64, holds: impl Fn(u32) -> bool) {
    let share = (0..DRAWS).filter(|&key| holds(key)).count() as f64 / f64::from(DRAWS);
    let deviation = (expected * (1.0 - expected) / f64::from(DRAWS)).sqrt();
    assert!((share - expected).abs() <= 4.0 * deviation, "{share} for {expected}");
}

#[test]
fn points_are_uniform_by_area_over_one_huge_triangle_and_many_tiny_ones() {
    let huge = [Vec3::Y, Vec3::new(3.0, 1.0, 0.0), Vec3::new(0.0, 1.0, 2.0)];
    let mesh = loose(faces(&shapes::plane(1.0, 1.0, 40).unwrap()).chain([huge, [Vec3::NEG_Y; 3]]));
    let point = |key| mesh.position_at(mesh.random_location(key));
    assert_share(0.75, |key| point(key).y == 1.0);
    assert_share(0.75 / 4.0, |key| point(key).x > 1.5);
    assert_share(0.0, |key| point(key).y < 0.0);
}

#[test]
fn points_are_uniform_by_volume() {
    let sphere = shapes::sphere(1.0, 64).unwrap();
    assert_share(0.125, |key| sphere.random_inside(key).length() < 0.5);
    assert_share(0.729, |key| sphere.random_inside(key).length() < 0.9);
    assert_share(1.0, |key| sphere.random_inside(key).length() < 1.0);
    let sheet = shapes::plane(1.0, 1.0, 1).unwrap();
    assert_share(0.5, |key| sheet.random_inside(key).x > 0.0);
}

#[test]
fn a_weight_is_followed_within_a_triangle_and_zero_gets_nothing() {
    let plane = shapes::plane(2.0, 2.0, 1).unwrap();
    let weight = |at| plane.position_at(at).x - 0.2;
    let surface = WeightedSurface::new(&plane, weight).unwrap();
    let x = |key| plane.position_at(surface.random_location(key, weight)).x;
    assert_share(1.0, |key| x(key) > 0.2);
    assert_share(0.25, |key| x(key) < 0.6);
    assert!(WeightedSurface::new(&plane, |_| 0.0).is_none());
}
