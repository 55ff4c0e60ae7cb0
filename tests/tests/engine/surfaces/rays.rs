//! Raycast and inside, against brute force and formulas.

use fastrand::Rng;
use floe_graph_core::geometry::shapes;
use glam::{DMat3, Vec3};

use super::meshes::{awkward, faces, in_cube, loose};

#[test]
fn a_ray_hits_what_solving_for_every_triangle_says() {
    let mut rng = Rng::with_seed(3);
    let mesh = awkward(&mut rng, 300);
    let mut hits = 0;
    for _ in 0..400 {
        let (origin, direction) = (in_cube(&mut rng), in_cube(&mut rng).normalize());
        let solve = |corners: [Vec3; 3]| {
            let [a, b, c] = corners.map(Vec3::as_dvec3);
            let system = DMat3::from_cols(b - a, c - a, -direction.as_dvec3());
            let [u, v, t] = (system.try_inverse()? * (origin.as_dvec3() - a)).to_array();
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && (0.0..1.5).contains(&t)).then_some(t as f32)
        };
        let expected = faces(&mesh).filter_map(solve).min_by(f32::total_cmp);
        let hit = mesh.raycast(origin, direction * 7.0, 1.5);
        assert_eq!(hit.is_some(), expected.is_some());
        if let (Some(hit), Some(expected)) = (hit, expected) {
            assert!((hit.distance - expected).abs() < 1e-5);
            assert!(mesh.position_at(hit.location).distance(origin + direction * expected) < 1e-5);
            assert_eq!(hit.from_outside, mesh.face_normal_at(hit.location).dot(direction) < 0.0);
            hits += 1;
        }
    }
    assert!(hits > 100, "{hits}");
}

#[test]
fn no_ray_slips_between_triangles_at_a_vertex_or_an_edge() {
    for mesh in [shapes::sphere(1.0, 32).unwrap(), shapes::cuboid(Vec3::ONE, 4).unwrap()] {
        for target in faces(&mesh).flat_map(|[a, b, _]| [a, a.midpoint(b)]) {
            let hit = mesh.raycast(Vec3::ZERO, target, f32::INFINITY).unwrap();
            assert!((hit.distance - target.length()).abs() < 1e-6 && !hit.from_outside);
        }
    }
}

#[test]
fn inside_follows_the_formula_of_a_torus_even_with_flipped_faces_or_a_hole() {
    let mut rng = Rng::with_seed(4);
    let torus = shapes::torus(0.7, 0.3, 64).unwrap();
    let flipped =
        loose(faces(&torus).map(|[a, b, c]| if rng.bool() { [a, b, c] } else { [a, c, b] }));
    let holed = loose(faces(&torus).skip(6));
    for point in (0..2000).map(|_| in_cube(&mut rng) * Vec3::new(1.0, 0.4, 1.0)) {
        let depth = 0.3 - (point.x.hypot(point.z) - 0.7).hypot(point.y);
        if depth.abs() > 0.01 {
            assert_eq!(
                [&torus, &flipped, &holed].map(|mesh| mesh.contains(point)),
                [depth > 0.0; 3]
            );
        }
    }
}

#[test]
fn a_point_where_two_solids_overlap_is_inside() {
    let cube = shapes::cuboid(Vec3::ONE, 1).unwrap();
    let both = loose(faces(&cube).chain(faces(&cube).map(|face| face.map(|p| p + 0.3))));
    assert!(both.contains(Vec3::splat(0.15)) && !both.contains(Vec3::new(0.7, -0.4, 0.0)));
}
