//! Files from other programs, held to figures from other readers.

use std::path::{Path, PathBuf};
use std::process::Command;

use floe_graph_core::geometry::Bounds;
use floe_graph_core::io::import::{Model, read_curve};
use glam::Vec3;

use super::{areas, posed};

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/meshes").join(name)
}

#[test]
#[ignore = "needs the sample meshes in ../shared/meshes"]
fn every_sample_has_the_expected_triangles_area_and_box() {
    let table = std::fs::read_to_string(sample("expected.tsv")).unwrap();
    assert!(table.lines().count() > 20);
    for row in table.lines().skip(1) {
        let cells: Vec<&str> = row.split('\t').collect();
        let (name, number) = (cells[0], |column: usize| cells[column].parse::<f64>().unwrap());
        let bounds = if number(1) == 0.0 {
            let curve = read_curve(&sample(name)).unwrap();
            assert_eq!(curve.points().map(<[_]>::len).collect::<Vec<_>>(), [4, 4]);
            assert_eq!(curve.length(), 12.0);
            Bounds::of(curve.points().flatten().copied())
        } else {
            let model = Model::open(&sample(name)).unwrap();
            let area: f64 = areas(model.mesh()).map(|area| f64::from(area.length())).sum();
            assert_eq!(model.mesh().triangles().len() as f64, number(1), "{name}");
            assert!((area / number(2) - 1.0).abs() <= number(3), "{name}: area {area}");
            model.mesh().bounds()
        };
        let [min, max] =
            [4, 7].map(|first| Vec3::from([0, 1, 2].map(|i| number(first + i) as f32)));
        let tolerance = 1e-5 * min.distance(max);
        let agrees =
            bounds.min.abs_diff_eq(min, tolerance) && bounds.max.abs_diff_eq(max, tolerance);
        assert!(agrees, "{name}: {bounds:?}");
    }
}

#[test]
#[ignore = "needs ../shared/meshes, and Blender in the folder that FLOE_PEERS names"]
fn poses_agree_with_blender() {
    let peers = PathBuf::from(std::env::var_os("FLOE_PEERS").expect("FLOE_PEERS is set"));
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/engine/meshes/blender_poses.py");
    // On keys, at 24 a second: between them Blender does not turn at an even rate, as glTF asks.
    let cases = [
        ("Fox.glb", "Run", [0, 5, 12]),
        ("Fox.glb", "Walk", [1, 8, 15]),
        ("character.glb", "walk", [0, 4, 8]),
        ("AnimatedMorphCube.gltf", "Square", [12, 40, 72]),
    ];
    for (name, clip, frames) in cases {
        let out = tempfile::NamedTempFile::new().unwrap();
        let blender = Command::new(peers.join("blender/bin/python"))
            .args([&script, &sample(name), out.path()])
            .arg(clip)
            .args(frames.map(|frame| frame.to_string()))
            .output()
            .unwrap();
        assert!(blender.status.success(), "{}", String::from_utf8_lossy(&blender.stderr));
        let poses: Vec<Vec<[f32; 3]>> =
            serde_json::from_slice(&std::fs::read(&out).unwrap()).unwrap();
        assert_eq!(poses.len(), frames.len());
        let model = Model::open(&sample(name)).unwrap();
        for (frame, theirs) in frames.into_iter().zip(poses) {
            let ours = posed(&model, clip, f64::from(frame) / 24.0);
            let theirs: Vec<Vec3> = theirs.into_iter().map(Vec3::from).collect();
            let gap = farthest(&ours, &theirs).max(farthest(&theirs, &ours));
            let share = gap / model.mesh().bounds().diagonal();
            println!("{name}, {clip}, frame {frame}: {share:e} of the diagonal");
            assert!(share < 1e-5, "{name}, {clip}, frame {frame}: {share:e} of the diagonal");
        }
    }
}

/// The greatest distance from one of `points` to the nearest of `others`: Blender reorders vertices.
fn farthest(points: &[Vec3], others: &[Vec3]) -> f32 {
    let gap =
        |point: &Vec3| others.iter().map(|other| other.distance(*point)).fold(f32::MAX, f32::min);
    points.iter().map(gap).fold(0.0, f32::max)
}
