//! Walking over a mesh's edges, against paths that can be worked out by hand.

use fastrand::Rng;
use floe_graph_core::geometry::{Border, Location, Mesh, Walked, shapes};
use glam::{Affine3A, Vec3, vec3};

use super::meshes::{awkward, faces, in_cube, loose, mesh};

fn walk(mesh: &Mesh, from: Vec3, velocity: Vec3, seconds: f32, border: Border) -> Walked {
    mesh.walk(mesh.closest(from, 1.0).unwrap().location, velocity, seconds, border).unwrap()
}

#[track_caller]
fn assert_near(walked: Walked, position: Vec3, velocity: Vec3) {
    let miss = walked.position.distance(position) + walked.velocity.distance(velocity);
    assert!(miss < 1e-4, "{walked:?}");
}

#[test]
fn a_walker_rounds_a_cube_across_split_normals_loose_triangles_cracks_and_flipped_faces() {
    let mut rng = Rng::with_seed(5);
    let cube = shapes::cuboid(Vec3::splat(2.0), 3).unwrap();
    let cracked = loose(faces(&cube).map(|face| face.map(|p| p + in_cube(&mut rng) * 5e-7)));
    let flipped =
        loose(faces(&cube).map(|[a, b, c]| if rng.bool() { [a, b, c] } else { [a, c, b] }));
    let two_sided = loose(faces(&cube).flat_map(|[a, b, c]| [[a, b, c], [a, c, b]]));
    for mesh in [&loose(faces(&cube)), &cracked, &flipped, &two_sided, &cube] {
        let walked = walk(mesh, vec3(0.0, 1.0, -0.5), vec3(1.0, 0.0, 0.1), 9.5, Border::Stop);
        assert_near(walked, vec3(1.0, 0.5, 0.45), vec3(0.0, -1.0, 0.1));
    }
}

#[test]
fn a_walker_crosses_faces_with_no_area_and_can_start_on_one() {
    // Two triangles meet a third along x = 0, through a line and a face with a repeated vertex.
    let corners =
        [[0., 0., -1.], [0., 0., 1.], [0., 0., 0.], [-2., 0., 0.], [2., 0., 0.], [0., 0., 1.]];
    let mesh = mesh(&corners, &[[0, 1, 2], [1, 5, 0], [0, 3, 5], [0, 2, 4], [2, 1, 4]]);
    for z in [-0.3, 0.0, 0.3] {
        assert_near(
            walk(&mesh, vec3(-0.5, 0.0, z), Vec3::X, 1.0, Border::Stop),
            vec3(0.5, 0.0, z),
            Vec3::X,
        );
        assert_near(
            walk(&mesh, vec3(0.5, 0.0, z), -Vec3::X, 1.0, Border::Stop),
            vec3(-0.5, 0.0, z),
            -Vec3::X,
        );
    }
    for triangle in [0, 1] {
        let start = Location { triangle, u: 0.3, v: 0.3 };
        let walked = mesh.walk(start, Vec3::X, 0.5, Border::Stop).unwrap();
        assert!(
            walked.position.distance(mesh.position_at(start) + Vec3::X * 0.5) < 1e-3,
            "{walked:?}"
        );
    }
}

#[test]
fn a_walker_goes_straight_through_vertices_and_along_edges() {
    let plane = shapes::plane(8.0, 8.0, 8).unwrap();
    for velocity in
        [Vec3::X, -Vec3::Z, vec3(1.0, 0.0, 1.0), vec3(1.0, 0.0, -1.0), vec3(-1.0, 0.0, 0.5)]
    {
        assert_near(
            walk(&plane, Vec3::ZERO, velocity, 3.0, Border::Stop),
            velocity * 3.0,
            velocity,
        );
    }
}

#[test]
fn at_a_border_a_walker_stops_turns_back_or_falls() {
    let plane = shapes::plane(2.0, 2.0, 3).unwrap();
    let velocity = vec3(1.0, 0.0, 0.2);
    let go = |border| walk(&plane, Vec3::ZERO, velocity, 1.5, border);
    assert_near(go(Border::Stop), vec3(1.0, 0.0, 0.2), Vec3::ZERO);
    assert_near(go(Border::TurnBack), vec3(0.5, 0.0, 0.3), vec3(-1.0, 0.0, 0.2));
    assert_near(go(Border::Fall), velocity * 1.5, velocity);
    assert_eq!(go(Border::Fall).location, Location::NOWHERE);
}

#[test]
fn a_heading_turns_with_the_surface_under_it() {
    let rest = shapes::plane(4.0, 4.0, 2).unwrap();
    let turn = Affine3A::from_rotation_y(0.5) * Affine3A::from_rotation_z(0.4);
    let pose = rest.transformed(turn).unwrap().moving_from(rest.positions(), 1.0).unwrap();
    let start = rest.closest(Vec3::ZERO, 1.0).unwrap().location;
    let walked = pose.walk(start, Vec3::X, 1.0, Border::Stop).unwrap();
    assert_near(walked, turn.transform_point3(Vec3::X), turn.transform_vector3(Vec3::X));
}

#[test]
fn walking_ends_and_stays_finite_on_any_heap_of_triangles_at_any_speed() {
    let mut rng = Rng::with_seed(6);
    let mesh = awkward(&mut rng, 300);
    for triangle in 0..300 {
        for speed in [0.0, 1e-30, 1.0, 1e30, f32::NAN] {
            let border = [Border::Stop, Border::TurnBack][usize::from(triangle % 8 == 0)];
            let start = Location { triangle, u: rng.f32(), v: rng.f32() };
            let walked = mesh.walk(start, in_cube(&mut rng) * speed, 1.0, border).unwrap();
            assert!(walked.velocity.is_finite() && mesh.holds(walked.location), "{walked:?}");
            assert!(mesh.closest(walked.position, 1e-5).is_some());
        }
    }
}
