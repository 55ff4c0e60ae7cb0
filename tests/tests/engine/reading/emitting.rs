//! Emit from File: surveys, the up axis, and columns to skip.

use floe_tests::{Graph, Running};
use glam::{Quat, Vec3, vec3};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::ply;

const SURVEY: [&str; 2] = ["500000.01 5000000.02 100.5", "500000.21 5000000.18 101.5"];

fn emitting(text: &str, mut values: Value) -> (Graph, NamedTempFile) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    values["path"] = json!(file.path());
    let emit = json!({ "type": "emit_file", "values": values });
    (Graph::of(&["emit"], &format!(r#""emit": {emit}"#)), file)
}

#[test]
fn a_survey_keeps_its_centimetres_or_is_refused_with_the_way_to_keep_them() {
    for text in
        [format!("x y z\n{}", SURVEY.join("\n")), ply("double x, double y, double z", &SURVEY)]
    {
        for (values, expected) in [
            (
                json!({ "position": [-500_000, -5_000_000, -100] }),
                [[0.01, 0.02, 0.5], [0.21, 0.18, 1.5]],
            ),
            (json!({ "centre": true }), [[0.01, 0.02, -0.5], [0.21, 0.18, 0.5]]),
            (
                json!({ "up": "z", "position": [-500_000, -101, 5_000_000] }),
                [[0.01, -0.5, -0.02], [0.21, 0.5, -0.18]],
            ),
            (
                json!({ "up": "z", "centre": true, "position": [1, 0, 0] }),
                [[1.01, -0.5, -0.02], [1.21, 0.5, -0.18]],
            ),
        ] {
            let positions = emitting(&text, values).0.run(1).vectors("position");
            assert_eq!(positions.len(), 2);
            for (found, expected) in positions.into_iter().zip(expected) {
                assert!(found.distance(expected.into()) < 1e-6, "{found} is not {expected:?}");
            }
        }
        for (values, advice) in [
            (json!({}), "[-500000.0, -5000000.0, -101.0]"),
            (json!({ "up": "z", "position": [0, 1, 0] }), "[-500000.0, -101.0, 5000000.0]"),
        ] {
            let problems = emitting(&text, values).0.problems();
            assert!(problems.contains("Centre") && problems.contains(advice), "{problems}");
        }
    }
}

#[test]
fn points_that_moving_would_not_help_stay_where_they_are() {
    for (text, x) in [("x,y\n5000000,7000000\n", 5e6), ("x,y\n-5000000.1,0\n5000000.1,0\n", -5e6)] {
        assert_eq!(emitting(text, json!({})).0.run(1).vectors("position")[0].x, x);
    }
}

#[test]
fn z_up_turns_everything_that_points_somewhere() {
    let header = "x,y,z,vx,vy,vz,nx,ny,nz,orient.x,orient.y,orient.z,orient.w";
    let text = format!("{header}\n1,2,3,4,5,6,0,0,1,0,0,0.6,0.8\n");
    let run = emitting(&text, json!({ "up": "z", "velocity": [0, 1, 0] })).0.run(1);
    assert_eq!(run.vectors("position"), [vec3(1.0, 3.0, -2.0)]);
    assert_eq!(run.vectors("velocity"), [vec3(4.0, 7.0, -5.0)]);
    assert_eq!(run.vectors("normal"), [Vec3::Y]);
    let orientation = run.first().floats::<4>("orientation").unwrap().map(|column| column[0]);
    assert_eq!(Quat::from_array(orientation), Quat::from_xyzw(0.0, 0.6, 0.0, 0.8));
}

#[test]
fn a_column_that_cannot_be_read_is_left_out_only_when_it_is_named() {
    let text = "x,y,Time (ms),heat,kind\n1,2,1700000000123,0.5,3\n";
    let problems = emitting(text, json!({ "skip": "heat" })).0.problems();
    assert!(
        problems.contains("line 2, column `Time (ms)`") && problems.contains("put `time` in Skip"),
        "{problems}"
    );
    let run = emitting(text, json!({ "skip": "time, Heat" })).0.run(1);
    assert_eq!(run.integers("kind"), [3]);
    assert!(["time", "heat"].iter().all(|name| run.first().attribute(name).is_none()));
}
