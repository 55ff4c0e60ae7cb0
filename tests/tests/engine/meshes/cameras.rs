//! Cameras that a glTF file animates.

use std::path::Path;

use floe_graph_core::io::import::{CameraTrack, Lens};
use glam::Vec3;
use serde_json::{Value, json};

use super::extensions::with;
use super::{assert_near, blender, write};

/// Node 4 has the camera, 5 along Z within node 3, which doubles it. Accessor 4 has the times 0
/// and 2, accessor 9 two fields of view, and accessor 10 two places.
fn track(animations: Value) -> CameraTrack {
    let lists: [(_, _, &[f32]); 2] =
        [("SCALAR", 2, &[0.5, 1.0]), ("VEC3", 2, &[0., 0., 1., 0., 0., 3.])];
    let bytes = with(&lists, |json| {
        json["animations"] = animations;
        json["nodes"][4]["name"] = json!("Wide");
        json["nodes"][2] = json!({ "camera": 1, "translation": [1, 2, 3] });
        let close = json!({ "ymag": 2, "xmag": 2, "znear": 0, "zfar": 9 });
        let close = json!({ "name": "Close", "type": "orthographic", "orthographic": close });
        json["cameras"].as_array_mut().unwrap().push(close);
    });
    CameraTrack::open(&write(tempfile::tempdir().unwrap().path(), "a.glb", bytes)).unwrap()
}

fn keyed(pointer: &str, output: u32, interpolation: &str) -> Value {
    let extensions = json!({ "KHR_animation_pointer": { "pointer": pointer } });
    json!({
        "samplers": [{ "input": 4, "output": output, "interpolation": interpolation }],
        "channels": [{ "sampler": 0, "target": { "path": "pointer", "extensions": extensions } }]
    })
}

#[test]
fn the_animations_of_a_camera_its_parent_and_its_lens_play_together() {
    let track = track(json!([
        keyed("/nodes/3/translation", 7, "CUBICSPLINE"),
        keyed("/nodes/4/translation", 10, "LINEAR"),
        keyed("/nodes/4/translation", 10, "STEP"),
        keyed("/cameras/0/perspective/yfov", 9, "LINEAR"),
        keyed("/cameras/1/orthographic/ymag", 9, "STEP"),
        keyed("/materials/0/alphaCutoff", 99, "LINEAR"),
    ]));
    for (seconds, within) in [(-1.0, 0.0), (0.5, 0.5), (1.5, 1.5), (7.0, 2.0_f32)] {
        let camera = track.at("wide", seconds).unwrap();
        assert_near(camera.position, [2.0 + 2.0 * within, within.powi(3), 0.0]);
        assert_eq!(camera.lens, Lens::Perspective { vertical_fov: 0.5 + within / 4.0 });
    }
    assert_eq!(track.at("Close", 1.9).unwrap().lens, Lens::Orthographic { height: 1.0 });
}

#[test]
fn a_camera_is_chosen_by_name_and_an_unknown_one_lists_the_known() {
    let track = track(json!([]));
    assert_eq!((track.names(), track.is_animated()), (vec!["Close", "Wide"], false));
    assert_near(track.at("", 3.0).unwrap().position, [1.0, 2.0, 3.0]);
    let message = track.at("Crane shot", 0.0).unwrap_err().to_string();
    assert!(
        message.ends_with("no camera `Crane shot`; its cameras are `Close`, `Wide`"),
        "{message}"
    );
}

#[test]
fn keys_that_leave_no_lens_are_named_with_their_time() {
    let track = track(json!([keyed("/cameras/0/perspective/yfov", 6, "STEP")]));
    let message = track.at("Wide", 1.0).unwrap_err().to_string();
    assert!(message.ends_with("no usable lens at 1.000 s"), "{message}");
}

#[test]
#[ignore = "needs Blender in the folder that FLOE_PEERS names"]
fn a_camera_that_blender_exported_goes_where_blender_has_it() {
    for keys in ["sampled", "curves"] {
        let folder = tempfile::tempdir().unwrap();
        let frames = blender("blender_camera.py", &[folder.path(), Path::new(keys)]);
        let frames: Vec<(f64, [[f32; 3]; 3], f32)> = serde_json::from_value(frames).unwrap();
        assert_eq!(frames.len(), 60);
        let (track, mut worst) =
            (CameraTrack::open(&folder.path().join("shot.glb")).unwrap(), 0_f32);
        for (seconds, theirs, fov) in frames {
            let camera = track.at("Shot", seconds).unwrap();
            let ours = [camera.position, camera.rotation * Vec3::NEG_Z, camera.rotation * Vec3::Y];
            let Lens::Perspective { vertical_fov } = camera.lens else { panic!("it is flat") };
            let gaps = ours.iter().zip(theirs).map(|(ours, theirs)| ours.distance(theirs.into()));
            let gap = gaps.fold((vertical_fov - fov).abs(), f32::max);
            assert!(gap < 1e-4, "{keys}, {seconds} s: {camera:?} is not {theirs:?}, {fov}");
            worst = worst.max(gap);
        }
        println!("{keys}: at most {worst:e} apart");
    }
}
