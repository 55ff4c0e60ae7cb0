//! Queries on real meshes, which are kept outside the repository.

use std::path::PathBuf;

use fastrand::Rng;
use floe_graph_core::geometry::{Border, Location};
use floe_graph_core::io::import::Model;
use glam::Vec3;

use super::meshes::in_cube;

pub fn sample(name: &str) -> PathBuf {
    floe_tests::root("../shared/meshes").join(name)
}

fn rows(table: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(sample(table)).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
}

#[test]
#[ignore = "needs the sample meshes in ../shared/meshes"]
fn closest_distances_agree_with_libigl() {
    let rows = rows("closest_points.tsv");
    assert_eq!(rows.len(), 150);
    for queries in rows.chunk_by(|a, b| a[0] == b[0]) {
        let model = Model::open(&sample(&queries[0][0])).unwrap();
        for row in queries {
            let [x, y, z, expected] = [1, 2, 3, 4].map(|i| row[i].parse().unwrap());
            let found = model.mesh().closest(Vec3::new(x, y, z), f32::INFINITY).unwrap();
            let tolerance = 1e-5 * model.mesh().bounds().diagonal();
            assert!((found.distance - expected).abs() <= tolerance, "{found:?} for {row:?}");
        }
    }
}

#[test]
#[ignore = "needs the sample meshes in ../shared/meshes"]
fn walkers_keep_their_speed_and_stay_on_every_sample_mesh() {
    let mut rng = Rng::with_seed(7);
    for row in rows("expected.tsv").iter().filter(|row| row[1] != "0") {
        let model = Model::open(&sample(&row[0])).unwrap();
        let (mesh, speed) = (model.mesh(), model.mesh().bounds().diagonal() / 4.0);
        // Every triangle is a start, whether or not it has any area.
        let mut stuck = 0;
        for triangle in 0..mesh.triangles().len() as u32 {
            let mut at = Location { triangle, u: 0.3, v: 0.3 };
            let mut velocity = mesh.face_normal_at(at).cross(in_cube(&mut rng)).normalize() * speed;
            let mut covered = 0.0;
            for _ in 0..40 {
                let walked = mesh.walk(at, velocity, 0.1, Border::TurnBack).unwrap();
                let step = walked.position.distance(mesh.position_at(at));
                assert!(step <= 0.1001 * speed && walked.velocity.is_finite(), "{}", row[0]);
                (at, velocity) = (walked.location, walked.velocity);
                covered += walked.distance;
            }
            assert!(mesh.closest(mesh.position_at(at), speed * 1e-5).is_some(), "{}", row[0]);
            // A face one rounding error wide has no plane for the first heading to lie in.
            let has_area = mesh.triangle_area(triangle as usize) > 1e-8 * mesh.area();
            stuck += usize::from(has_area && (covered / (4.0 * speed) - 1.0).abs() > 0.001);
        }
        assert_eq!(stuck, 0, "{}", row[0]);
    }
}
