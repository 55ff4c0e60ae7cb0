//! Trails, hair and strands from curves.

use floe_tests::{Graph, Running};
use glam::Vec3;

use super::{graph, on_any_threads, scalars, vectors};

/// On an exact parabola, with the mean velocity since birth.
fn thrown(gravity: f32) -> Graph {
    let nodes = "emit: emit_rate | rate=7\n mean: [3, 4 - g * age / 2, 0]\n place: v * age | v<mean
        aim: set_velocity | velocity<mean\n move: set_position | position<place
        trail: trail | seconds=0.5 | points=11";
    graph("emit aim move trail", nodes).value("mean", "g", gravity)
}

#[test]
fn a_trail_lies_on_the_path_and_reaches_back_as_far_as_asked_at_any_frame_rate() {
    for gravity in [0.0, 9.81] {
        let mut counts = Vec::new();
        for fps in [5, 24, 60, 240] {
            let run = thrown(gravity).fps(fps.into()).run(2 * fps);
            let (strands, times) = (vectors(&run, "strand"), scalars(&run, "strand_time"));
            // What a chord of one step, and the tail's chord of one gap, cut off a parabola.
            let allowed = 1e-4 + gravity / 8.0 * ((fps as f32).powi(-2) + 0.05f32.powi(2));
            for (row, age) in run.scalars("age").into_iter().enumerate() {
                assert_eq!(strands[row][0], run.vectors("position")[row]);
                assert!((times[row].last().unwrap() - (age - 0.5).max(0.0)).abs() < 1e-4);
                assert!(
                    times[row].windows(2).all(|two| (0.0..0.0502).contains(&(two[0] - two[1])))
                );
                for (point, t) in strands[row].iter().zip(&times[row]) {
                    let exact = Vec3::new(3.0 * t, 4.0 * t - gravity * t * t / 2.0, 0.0);
                    assert!(point.distance(exact) < allowed, "{fps} fps: {point} for {exact}");
                }
            }
            counts.push(Vec::from_iter(strands.iter().take(13).map(Vec::len)));
        }
        assert!(counts[0].len() == 13 && counts.iter().all(|all| *all == counts[0]), "{counts:?}");
    }
}

fn shaken() -> Graph {
    let nodes = "emit: emit_burst | count=1\n time: time\n root: [0, 0, 0.2 * sin(360 * min(t, 1))] + 0 | t<time
        carry: set_position | position<root\n hair: hair | direction=[1, 0, 0] | length=0.5 | points=12";
    graph("emit carry hair", nodes)
}

#[test]
fn hair_keeps_its_root_and_length_and_swings_alike_at_any_frame_rate() {
    let tips = [24, 60, 240].map(|fps| {
        let run = shaken().fps(fps.into()).run(3 * fps / 4);
        let hair = &vectors(&run, "strand")[0];
        assert_eq!((hair.len(), hair[0]), (12, run.vectors("position")[0]));
        assert!(hair.windows(2).all(|two| (two[0].distance(two[1]) - 0.5 / 11.0).abs() < 1e-5));
        hair[11] - hair[0]
    });
    assert!(tips[2].z.abs() > 0.02, "it does not swing: {tips:?}");
    assert!(tips.iter().all(|tip| tip.distance(tips[2]) < 0.01), "{tips:?}");
}

#[test]
fn stiff_hair_droops_as_a_spring_of_its_frequency_and_limp_hair_hangs_down() {
    let tip = |stiffness: f32| {
        vectors(&shaken().value("hair", "stiffness", stiffness).run(600), "strand")[0][11]
    };
    let droop = 9.81 / (std::f32::consts::TAU * 5.0).powi(2);
    assert!(
        (tip(5.0) - Vec3::new(0.5, -droop, 0.0)).length() < 0.02 * droop + 2e-4,
        "{}",
        tip(5.0)
    );
    assert!(tip(0.1).y < -0.48 && tip(1e6).distance(Vec3::X * 0.5) < 1e-4);
}

#[test]
fn hair_on_a_mesh_rides_it_along_its_normals() {
    let nodes =
        "ball: sphere_mesh | radius=1\n time: time\n shift: [min(t, 0.2), 0, 0] + 0 | t<time
        moved: transform_mesh | mesh<ball | position<shift
        hair: hair_on_mesh | mesh<moved | count=3000 | gravity=[0, 0, 0] | stiffness=8";
    for hair in vectors(&on_any_threads(&graph("hair", nodes), 60), "strand") {
        let [root, tip] = [hair[0], hair[7]].map(|point| point.distance(Vec3::X * 0.2));
        assert!((root - 1.0).abs() < 0.02 && (tip - root - 0.3).abs() < 0.002, "{root} {tip}");
    }
}

#[test]
fn each_line_of_a_curve_gives_a_strand_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lines.obj");
    std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 1 3 0\nv 9 0 0\nv 9 0 2\nl 1 2 3\nl 4 5\n").unwrap();
    let nodes = "file: curve_from_file\n lay: strands_from_curve | curve<file | points=5";
    let run = graph("lay", nodes).value("file", "path", path.to_str().unwrap()).run(2);
    let bent = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [1.0, 2.0], [1.0, 3.0]]
        .map(|[x, y]| Vec3::new(x, y, 0.0));
    let straight = [0.0, 0.5, 1.0, 1.5, 2.0].map(|z| Vec3::new(9.0, 0.0, z));
    assert_eq!(vectors(&run, "strand"), [bent, straight]);
}
