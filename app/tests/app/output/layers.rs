//! EXR files and their layers, and the maps beside a sprite sheet.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{Vec2, Vec3, vec2, vec3};
use serde_json::{Value, json};

use super::bench::{Bench, peer, root};
use crate::cli::Outcome;

/// Each channel, by its name.
pub fn read_exr(path: &Path) -> BTreeMap<String, Vec<f32>> {
    let image = exr::prelude::read_first_flat_layer_from_file(path).unwrap();
    let channels = image.layer_data.channel_data.list.into_iter();
    channels.map(|it| (it.name.to_string(), it.sample_data.values_as_f32().collect())).collect()
}

/// Three bright balls a unit wide, at x = -2, 0 and 2 after four frames, that rise at 2 units a
/// second before a wall that slides. It is seen from 10 away, with 20 pixels to a unit at the balls.
/// `check_exr.py` knows it too.
fn balls() -> Bench {
    let formula = |text| json!({ "type": "expression", "values": { "formula": text }, "wires": { "t": "time" } });
    Bench::of(
        &["emit", "move", "balls", "wall", "view", "sky"],
        json!({
            "time": { "type": "time" },
            "row": { "type": "expression", "values": { "formula": "[2 * id - 2, -0.4, 0]" } },
            "emit": { "type": "emit_burst", "values": { "count": 3, "velocity": [0, 2, 0] }, "wires": { "position": "row" } },
            "move": { "type": "simulate" },
            "balls": { "type": "draw_particles", "values": { "shape": "sphere", "size": 1, "colour": [40, 2, 0.5, 1] } },
            "box": { "type": "box_mesh", "values": { "size": [6, 2, 2] } },
            "slide": formula("[6 * t - 1.2, 0, -11]"),
            "moved": { "type": "transform_mesh", "wires": { "mesh": "box", "position": "slide" } },
            "wall": { "type": "draw_mesh", "wires": { "mesh": "moved" } },
            "view": { "type": "camera", "values": { "position": [0, 0, 10], "field_of_view": 28.072_487 } },
            "sky": { "type": "ambient_light", "values": { "sky": [1, 1, 1, 1], "ground": [1, 1, 1, 1] } },
        }),
    )
}

#[test]
#[ignore = "needs OpenEXR's library in the folder that FLOE_PEERS names"]
fn openexrs_own_library_reads_the_light_and_the_layers() {
    let bench = balls();
    bench.floe("render g.floe --size 160x100 --background transparent --out a.exr").ok();
    let mut python = peer("pipeline/bin/python");
    python.arg(root("app/tests/app/output/check_exr.py")).arg(bench.path("a.exr"));
    assert!(Outcome::of(&mut python).ok().contains("the layers hold"));
}

#[test]
fn layers_hold_what_a_ray_meets_and_an_exr_has_the_same_bytes_on_any_threads() {
    let bench = balls();
    bench.floe("render g.floe --size 160x100 --out f#.exr --threads 1").ok();
    bench.floe("render g.floe --size 160x100 --out a.exr --threads 4").ok();
    assert!(
        std::fs::read(bench.path("f4.exr")).unwrap() == std::fs::read(bench.path("a.exr")).unwrap()
    );
    let exr = read_exr(&bench.path("a.exr"));
    let at = |name: &str, x: usize, y: usize| exr[name][y * 160 + x];
    let motion = |x, y| vec2(at("motion.X", x, y), at("motion.Y", x, y));
    let normal = |x, y| Vec3::from(["X", "Y", "Z"].map(|axis| at(&format!("normal.{axis}"), x, y)));
    for (id, x) in [(0.0, 40), (1.0, 80), (2.0, 120)] {
        assert!(at("id.particle", x, 50) == id && (at("depth.Z", x, 50) - 9.5).abs() < 0.01);
        assert!(motion(x, 50).distance(vec2(0.0, 2.0 / 0.95)) < 0.02 && at("R", x, 50) > 40.0);
    }
    assert!(normal(85, 44).distance(vec3(0.55, 0.55, 0.628)) < 0.01);
    assert!((at("depth.Z", 60, 50) - 20.0).abs() < 1e-3 && normal(60, 50) == Vec3::Z);
    assert!(
        motion(60, 50).distance(vec2(3.0, 0.0)) < 0.01
            && at("id.node", 60, 50) != at("id.node", 80, 50)
    );
    assert_eq!([at("depth.Z", 0, 0), at("id.node", 0, 0), at("A", 0, 0)], [1e10, 0.0, 1.0]);
}

/// A pixel of a sheet's map, from -1 to 1.
fn decoded(pixel: [u8; 4]) -> Vec3 {
    Vec3::from([0, 1, 2].map(|part| (f32::from(pixel[part]) - 128.0) / 127.0))
}

#[test]
fn a_sheet_has_its_motion_and_its_normals_beside_it() {
    let bench = balls();
    bench.floe("render g.floe --size 160x100 --sheet --maps --out s.png").ok();
    let sheet: Value = serde_json::from_str(&bench.text("s.json")).unwrap();
    let [motions, normals] =
        ["motionMap", "normalMap"].map(|key| bench.picture(sheet["meta"][key].as_str().unwrap()));
    let [left, top] =
        ["x", "y"].map(|key| sheet["frames"]["s_0004.png"]["frame"][key].as_u64().unwrap() as u32);
    let pixels = vec2(160.0, 100.0) * sheet["meta"]["motionRange"].as_f64().unwrap() as f32;
    let motion = |x, y| decoded(motions.pixel(left + x, top + y)).truncate() * pixels;
    assert!(motions.size == bench.picture("s.png").size && normals.size == motions.size);
    assert!(
        motion(80, 50).distance(vec2(0.0, 2.1)) < 0.05
            && motion(60, 50).distance(vec2(3.0, 0.0)) < 0.05
    );
    // Where a ball is about to be.
    assert!(motion(120, 37).distance(vec2(0.0, 2.0)) < 0.1);
    assert!(decoded(normals.pixel(left + 85, top + 44)).distance(vec3(0.55, 0.55, 0.628)) < 0.02);
    assert_eq!(bench.floe("render g.floe --maps --out t.png").status, 2);
}

#[test]
fn a_loop_keeps_its_layers() {
    let bench = Bench::fountain();
    bench.floe("render g.floe --loop 8 --size 48x48 --sheet --maps --out s.png").ok();
    bench.floe("render g.floe --loop 8 --size 48x48 --out f#.exr").ok();
    assert!(bench.picture("s_motion.png").rgba.iter().any(|pixel| pixel[1] > 220));
    assert!(read_exr(&bench.path("f8.exr"))["motion.Y"].iter().any(|&up| up > 1.0));
}

#[test]
fn smoke_moves_with_its_air_and_faces_outwards() {
    let bench = Bench::of(
        &["blow", "draw", "view"],
        json!({
            "blow": { "type": "set_velocity", "values": { "velocity": [1, 2, 0] } },
            "ball": { "type": "expression", "values": { "formula": "max(0.4 - length(position), 0) * 40" } },
            "draw": { "type": "draw_field", "wires": { "density": "ball" } },
            "view": { "type": "camera", "values": { "position": [0, 0, 5], "orthographic": true, "field_of_view": 11.421_186 } },
        }),
    );
    bench.change(|graph| {
        graph["nodes"]["cloud"]["type"] = "field".into();
        graph["nodes"]["cloud"]["values"] = json!({ "centre": [0, 0, 0], "size": [1, 1, 1] });
    });
    bench.floe("render g.floe --size 100x100 --out a.exr").ok();
    let exr = read_exr(&bench.path("a.exr"));
    let at = |name: &str| exr[name][50 * 100 + 70];
    assert!(Vec2::new(at("motion.X"), at("motion.Y")).distance(vec2(5.0, 10.0)) < 0.1);
    assert!(at("normal.X") > 0.4 && at("normal.Z") > 0.4 && (9.6..9.9).contains(&at("depth.Z")));
}
