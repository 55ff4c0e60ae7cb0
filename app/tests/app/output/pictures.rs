//! `floe render`: the display nodes, the formats, and what happens when writing fails.

use std::fs;

use floe::export::run::Job;
use floe::export::{Export, Progress, export};
use floe::render::Picture;
use serde_json::{Value, json};

use super::bench::{Bench, add_step};
use crate::cli::{Outcome, command};

/// The middle of what is drawn on a transparent picture, and how many pixels that is.
fn centroid(picture: &Picture) -> ([f32; 2], usize) {
    let drawn = (0..).zip(&picture.rgba).filter(|(_, pixel)| pixel[3] > 127);
    let places: Vec<_> =
        drawn.map(|(at, _)| [at % picture.size[0], at / picture.size[0]]).collect();
    let mean = |axis: usize| {
        places.iter().map(|at| at[axis] as f32 + 0.5).sum::<f32>() / places.len() as f32
    };
    ([mean(0), mean(1)], places.len())
}

/// One square of side 1, standing at (1, 0.5, 0).
fn one_square(graph: &mut Value) {
    graph["nodes"] = json!({
        "drops": { "type": "cloud", "wires": { "steps": ["emit", "look"] } },
        "emit": { "type": "emit_burst", "values": { "count": 1, "position": [1, 0.5, 0] } },
        "look": { "type": "draw_particles", "values": { "shape": "square" } },
    });
}

#[test]
fn each_kind_of_camera_puts_a_particle_where_geometry_says() {
    // Each shows 5 units of height at the origin, on 100 pixels.
    let fov = 2.0 * 0.25_f32.atan();
    let gltf = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }],
        "nodes": [{ "camera": 0, "translation": [0, 0, 10] }],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": fov, "znear": 0.1 } }],
    });
    let eye = json!({ "position": [0, 0, 10], "field_of_view": fov.to_degrees() });
    for (node, option) in [
        (json!({ "type": "camera", "values": eye }), ""),
        (json!({ "type": "camera_2d", "values": { "width": 1, "height": 5 } }), ""),
        (json!({ "type": "camera_from_file", "values": { "path": "shot.gltf" } }), ""),
        (json!({ "type": "camera" }), " --camera shot.gltf"),
    ] {
        let bench = Bench::changed(one_square);
        bench.change(|graph| add_step(graph, "eye", node));
        fs::write(bench.path("shot.gltf"), gltf.to_string()).unwrap();
        bench
            .floe(&format!(
                "render g.floe --out a.png --size 160x100 --background transparent{option}"
            ))
            .ok();
        assert_eq!(centroid(&bench.picture("a.png")), ([100.0, 40.0], 400));
    }
}

#[test]
fn drawing_by_a_condition_or_with_wired_colours_changes_the_picture_and_not_the_hash() {
    let bench = Bench::fountain();
    let render = || {
        let summary = bench
            .floe("render g.floe --out a.png --size 99x99 --background transparent --json")
            .json();
        (summary["hash"].clone(), bench.picture("a.png"))
    };
    let (hash, all) = render();
    assert_eq!(hash, bench.floe("run g.floe --json").json()["hash"]);

    bench.change(|graph| {
        let nodes = &mut graph["nodes"];
        nodes["red"] =
            json!({ "type": "random", "values": { "min": [0.5, 0, 0, 1], "max": [1, 0, 0, 1] } });
        nodes["dots"] = json!({ "type": "draw_particles", "wires": { "colour": "red" } });
        nodes["look"] = json!({ "type": "if", "wires": { "condition": "coin", "then": ["dots"] } });
    });
    let (same_hash, some) = render();
    assert_eq!(hash, same_hash);
    assert!(some.rgba.iter().all(|pixel| pixel[1] == 0 && pixel[2] == 0));
    let share = centroid(&some).1 as f32 / centroid(&all).1 as f32;
    assert!((0.3..0.85).contains(&share), "{share}");

    bench.change(|graph| {
        graph["nodes"]["look"] = json!({ "type": "draw_particles", "values": { "where": false } })
    });
    assert_eq!(centroid(&render().1).1, 0);
    bench.change(|graph| graph["nodes"]["look"] = json!({ "type": "execute" }));
    assert_eq!(render().1, all, "a cloud with no draw node shows as points");
}

#[test]
fn a_sheet_a_gif_and_a_sequence_hold_the_same_frames() {
    let bench = Bench::changed(|graph| graph["settings"]["first_frame"] = 3.into());
    for out in ["new/f_####.png", "a.gif", "atlas.png --sheet"] {
        bench.floe(&format!("render g.floe --size 64x48 --out {out}")).ok();
    }
    let names: Vec<_> = (3..=12).map(|frame| format!("f_{frame:04}.png")).collect();
    assert_eq!(bench.list("new"), names);
    let frames: Vec<_> = names.iter().map(|name| bench.picture(&format!("new/{name}"))).collect();
    assert!(frames.windows(2).all(|pair| pair[0] != pair[1]));

    let (atlas, sheet) = (bench.picture("atlas.png"), bench.text("atlas.json"));
    let sheet: Value = serde_json::from_str(&sheet).unwrap();
    assert_eq!(sheet["meta"]["image"], "atlas.png");
    assert_eq!(sheet["meta"]["size"], json!({ "w": atlas.size[0], "h": atlas.size[1] }));
    assert_eq!(sheet["animations"]["atlas"].as_array().unwrap().len(), frames.len());
    for (name, frame) in sheet["animations"]["atlas"].as_array().unwrap().iter().zip(&frames) {
        let cut = &sheet["frames"][name.as_str().unwrap()]["frame"];
        let [x, y, w, h] = ["x", "y", "w", "h"].map(|key| cut[key].as_u64().unwrap() as u32);
        assert!(
            (0..w * h).map(|at| atlas.pixel(x + at % w, y + at / w)).eq(frame.rgba.iter().copied())
        );
    }

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut gif = options.read_info(fs::File::open(bench.path("a.gif")).unwrap()).unwrap();
    let mut shown = Picture::new([64, 48]);
    for frame in &frames {
        let layer = gif.read_next_frame().unwrap().unwrap();
        assert_eq!(layer.delay, 5);
        let pixels = shown.rgba.iter_mut().zip(layer.buffer.as_chunks::<4>().0);
        pixels.filter(|(_, new)| new[3] > 0).for_each(|(old, new)| *old = *new);
        assert!(shown.difference(frame) < 0.5, "{}", shown.difference(frame));
        assert_eq!(shown.pixel(0, 0), frame.pixel(0, 0), "the background is exact");
    }
    assert!(gif.read_next_frame().unwrap().is_none());
}

#[test]
fn what_cannot_be_drawn_is_refused_before_anything_is_written() {
    let bench = Bench::fountain();
    for (options, status, words) in [
        ("a.jpg", 2, ".png, .exr, .gif or .mp4"),
        ("a.png --size 0x5", 2, "640x360"),
        ("a.png --size 99999x99999", 1, "16384"),
        ("a.png --loop 8", 2, "a loop needs"),
        ("a.gif --sheet", 2, "a sheet is a .png"),
        ("a####.gif", 2, "leave out every #"),
        ("a.png --sheet --frames 100000 --size 900x900", 1, "do not fit on a sheet"),
        ("g.floe/a.png", 1, "a file is in the way"),
        ("a.png --camera none.glb", 1, "none.glb"),
    ] {
        bench.floe(&format!("render g.floe --out {options}")).fails(status, &[words]);
    }
    assert_eq!(bench.list(""), ["g.floe"]);
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_half_way_leaves_the_earlier_file_and_no_other() {
    let bench = Bench::fountain();
    for (verb, name) in
        [("render", "a.png"), ("render", "a.gif"), ("run", "a.usda"), ("run", "a.csv")]
    {
        fs::write(bench.path(name), "earlier").unwrap();
        let script = format!("trap '' XFSZ; ulimit -f 2; exec \"$0\" {verb} g.floe --out {name}");
        let mut shell = std::process::Command::new("sh");
        shell.current_dir(bench.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_floe")]);
        Outcome::of(&mut shell).fails(1, &[name, "not written"]);
        assert_eq!(bench.text(name), "earlier");
    }
    assert_eq!(bench.list(""), ["a.csv", "a.gif", "a.png", "a.usda", "g.floe"]);
}

#[test]
#[cfg(unix)]
fn ctrl_c_stops_with_a_message_and_only_whole_pictures() {
    let bench = Bench::changed(|graph| add_step(graph, "eye", json!({ "type": "camera" })));
    let arguments =
        ["render", "g.floe", "--frames", "9000000", "--size", "64x64", "--out", "f/####.png"];
    let child =
        command(&bench.path(""), &arguments).stderr(std::process::Stdio::piped()).spawn().unwrap();
    bench.wait_for("f", "0003.png");
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status()
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("interrupted"));
    assert!(
        bench.list("f").iter().all(|name| bench.picture(&format!("f/{name}")).size == [64, 64])
    );
}

#[test]
fn an_export_shows_its_progress_and_leaves_no_file_when_cancelled() {
    let bench = Bench::changed(|graph| graph["settings"]["last_frame"] = 9_000_000.into());
    let job = Job::open(&bench.path("g.floe")).unwrap();
    for name in ["a.gif", "a.usda"] {
        let (progress, wanted) = (Progress::default(), Export::new(bench.path(name)));
        std::thread::scope(|scope| {
            let work = scope.spawn(|| export(&job, &wanted, &progress).is_ok());
            while progress.fraction() == 0.0 && !work.is_finished() {
                std::thread::yield_now();
            }
            assert!(progress.fraction() > 0.0 && !progress.task().is_empty());
            progress.cancel();
            assert!(!work.join().unwrap());
        });
    }
    assert_eq!(bench.list(""), ["g.floe"]);
}

#[test]
fn the_background_is_the_graphs_unless_the_command_gives_one() {
    let node = json!({ "type": "background", "values": { "colour": [0.5, 0, 1, 1] } });
    let bench = Bench::changed(|graph| add_step(graph, "behind", node));
    for (option, pixel) in
        [("", [188, 0, 255, 255]), (" --background #10a0ff", [16, 160, 255, 255])]
    {
        bench.floe(&format!("render g.floe --size 32x32 --out a.png{option}")).ok();
        assert_eq!(bench.picture("a.png").pixel(0, 0), pixel);
    }
}

#[test]
fn a_sprite_shows_the_frame_of_its_picture_that_its_phase_picks() {
    let bench = Bench::changed(one_square);
    fs::write(bench.path("two.png"), super::scenes::png([2, 1], &[255, 0, 0, 255, 0, 0, 255, 255]))
        .unwrap();
    for (phase, pixel) in [(0.25, [255, 0, 0, 255]), (1.75, [0, 0, 255, 255])] {
        bench.change(|graph| {
            graph["nodes"]["file"] =
                json!({ "type": "image_from_file", "values": { "path": "two.png" } });
            graph["nodes"]["look"]["values"] =
                json!({ "shape": "sprite", "columns": 2, "phase": phase });
            graph["nodes"]["look"]["wires"] = json!({ "image": "file" });
        });
        bench.floe("render g.floe --size 32x32 --out a.png").ok();
        assert_eq!(bench.picture("a.png").pixel(16, 16), pixel);
    }
}

#[test]
fn an_instance_walks_through_its_clip_and_round_again() {
    let bench = Bench::changed(one_square);
    let [start, between, next, round] = [0.0, 0.125, 0.25, 1.0].map(|phase| {
        let file = super::bench::root("examples/assets/ant.glb");
        let values = json!({ "file": file, "poses": 4, "phase": phase });
        let look = json!({ "type": "draw_instances", "values": values });
        bench.change(|graph| graph["nodes"]["look"] = look);
        bench.floe("render g.floe --size 96x64 --out a.png").ok();
        bench.picture("a.png")
    });
    assert!(start == round && start != between && between != next);
    bench.change(|graph| graph["nodes"]["look"]["values"]["clip"] = "Fly".into());
    bench.floe("render g.floe --out a.png").fails(1, &["node `look`", "Fly", "Walk"]);
}
