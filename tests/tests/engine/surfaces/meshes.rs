//! Meshes for the other tests to work on, and tests of the generated shapes.

use std::f64::consts::PI;

use fastrand::Rng;
use floe_graph_core::geometry::{Location, Mesh, MeshData, MeshError, shapes};
use glam::{Affine3A, Quat, Vec3};

pub fn mesh(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Mesh {
    let positions = positions.iter().copied().map(Vec3::from).collect();
    Mesh::new(MeshData { positions, triangles: triangles.to_vec(), ..MeshData::default() }).unwrap()
}

/// Triangles that share no vertices, as in an STL file.
pub fn loose(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Mesh {
    let positions: Vec<Vec3> = triangles.into_iter().flatten().collect();
    let triangles =
        (0..positions.len() as u32 / 3).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect();
    Mesh::new(MeshData { positions, triangles, ..MeshData::default() }).unwrap()
}

pub fn faces(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    (0..mesh.triangles().len()).map(|triangle| mesh.corners(triangle))
}

pub fn in_cube(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// Triangles of every size, with slivers, lines, points and repeats among them.
pub fn awkward(rng: &mut Rng, count: usize) -> Mesh {
    let mut last = [Vec3::ZERO; 3];
    loose((0..count).map(|_| {
        let size = [1.0, 0.1, 0.1, 0.1, 1e-4][rng.usize(..5)];
        let a = in_cube(rng);
        let (b, c) = (a + in_cube(rng) * size, a + in_cube(rng) * size);
        last = match rng.u32(..10) {
            0 => [a, a, a],
            1 => [a, b, b],
            2 => [a, a.lerp(b, rng.f32()), b],
            3 => [a, b, b + in_cube(rng) * 1e-6],
            4 => last,
            5 => [last[1], last[0], c],
            _ => [a, b, c],
        };
        last
    }))
}

#[test]
fn shapes_have_the_areas_and_volumes_of_their_formulas() {
    let volume =
        |mesh: &Mesh| faces(mesh).map(|[a, b, c]| f64::from(a.dot(b.cross(c))) / 6.0).sum::<f64>();
    for (shape, area, enclosed) in [
        (shapes::plane(2.0, 3.0, 4), 6.0, 0.0),
        (shapes::cuboid(Vec3::new(1.0, 2.0, 3.0), 3), 22.0, 6.0),
        (shapes::sphere(2.0, 128), 16.0 * PI, 32.0 / 3.0 * PI),
        (shapes::torus(2.0, 0.5, 192), 4.0 * PI * PI, PI * PI),
    ] {
        let shape = shape.unwrap();
        assert!((shape.area() - area).abs() <= 2e-3 * area, "{} for {area}", shape.area());
        assert!((volume(&shape) - enclosed).abs() <= 2e-3 * enclosed, "{}", volume(&shape));
    }
    // A tube's volume is half its radius times its area.
    let knot = shapes::knot(1.0, 0.2, [2, 3], 400).unwrap();
    assert!((volume(&knot) / knot.area() - 0.1).abs() < 1e-3);
}

#[test]
fn smoothed_normals_are_a_spheres_own_and_do_not_jump_at_a_cubes_edge() {
    let sphere = loose(faces(&shapes::sphere(1.0, 48).unwrap()));
    for at in (0..500).map(|key| sphere.random_location(key)) {
        assert!(sphere.normal_at(at).distance(sphere.position_at(at).normalize()) < 0.01);
    }
    let cube = shapes::cuboid(Vec3::splat(2.0), 1).unwrap();
    let normal = |point| cube.normal_at(cube.closest(point, 1.0).unwrap().location);
    assert!(normal(Vec3::new(1.0, 0.999, 0.3)).distance(normal(Vec3::new(0.999, 1.0, 0.3))) < 0.01);
}

#[test]
fn a_pose_carries_locations_and_hard_edges_with_it_and_knows_its_velocity() {
    let rest = shapes::cuboid(Vec3::ONE, 2).unwrap();
    let turn = Quat::from_rotation_z(0.3);
    let motion = Affine3A::from_rotation_translation(turn, Vec3::X);
    let pose = rest.transformed(motion).unwrap().moving_from(rest.positions(), 0.5).unwrap();
    for at in (0..100).map(|key| rest.random_location(key)) {
        let (before, after) = (rest.position_at(at), pose.position_at(at));
        assert!(after.distance(motion.transform_point3(before)) < 1e-6);
        assert!(pose.velocity_at(at).distance((after - before) * 2.0) < 1e-5);
        assert!(pose.closest(after, 1.0).unwrap().distance < 1e-6);
    }
    for (&before, &after) in rest.normals().unwrap().iter().zip(pose.normals().unwrap()) {
        assert!(after.distance(turn * before) < 1e-5);
    }
}

#[test]
fn a_location_from_another_mesh_reads_as_zero() {
    let plane = shapes::plane(1.0, 1.0, 1).unwrap();
    for at in [Location::NOWHERE, Location { triangle: 2, u: 0.1, v: 0.1 }] {
        assert_eq!([plane.position_at(at), plane.normal_at(at)], [Vec3::ZERO; 2]);
    }
}

#[test]
fn bad_data_and_huge_shapes_are_refused() {
    let fault = |x: f32, triangles: &[[u32; 3]]| {
        let (positions, triangles) = (vec![Vec3::splat(x); 3], triangles.to_vec());
        Mesh::new(MeshData { positions, triangles, ..MeshData::default() }).unwrap_err()
    };
    assert_eq!(fault(0.0, &[]), MeshError::NoFaces);
    assert!(matches!(fault(0.0, &[[0, 1, 3]]), MeshError::NoSuchVertex { vertex: 3, .. }));
    assert!(matches!(fault(f32::NAN, &[[0, 1, 2]]), MeshError::OutOfReach { .. }));
    assert!(matches!(shapes::sphere(1.0, u32::MAX), Err(MeshError::TooLarge(_))));
    assert!(matches!(shapes::cuboid(Vec3::ONE, 4000), Err(MeshError::TooLarge(_))));
}
