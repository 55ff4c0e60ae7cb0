//! What an export leaves alone: the files that it reads, and the frames of an earlier one.

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use super::bench::{Bench, add_step};
use crate::cli::{Outcome, command};

const TRIANGLE: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\n\
    property float y\nproperty float z\nelement face 1\nproperty list uchar int vertex_indices\n\
    end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";

/// The fountain, with a mesh that the parameter `mesh` names.
pub fn with_mesh(path: &str) -> Bench {
    Bench::changed(|graph| {
        graph["parameters"]["mesh"] = json!({ "type": "path", "value": path });
        graph["nodes"]["file"] =
            json!({ "type": "mesh_from_file", "parameters": { "path": "mesh" } });
        add_step(graph, "show", json!({ "type": "draw_mesh", "wires": { "mesh": "file" } }));
    })
}

/// Writes a glTF file of one triangle, whose corners are in the file `buffer`.
pub fn write_gltf(bench: &Bench, name: &str, buffer: &str, height: f32) {
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, height, 0.0];
    fs::write(bench.path(buffer), corners.map(f32::to_le_bytes).as_flattened()).unwrap();
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, 1] }],
        "nodes": [{ "mesh": 0 }, { "camera": 0, "translation": [0, 0, 5] }],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                        "min": [0, 0, 0], "max": [1, 9, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": buffer, "byteLength": 36 }],
    });
    if !bench.path(name).exists() {
        fs::write(bench.path(name), gltf.to_string()).unwrap();
    }
}

fn signal(child: &Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn any_run_of_marks_numbers_the_frames_to_that_many_digits() {
    let bench = Bench::changed(|graph| graph["settings"]["first_frame"] = 9.into());
    bench.floe("run g.floe --frames 10 --out f/a#.csv").ok();
    bench.floe("run g.floe --frames 10 --out f/b###.usda").ok();
    bench.floe("render g.floe --frames 10 --size 8x8 --out f/c##.png").ok();
    let names = ["a10.csv", "a9.csv", "b009.usda", "b010.usda", "c09.png", "c10.png"];
    assert_eq!(bench.list("f"), names);
}

#[test]
fn no_spelling_of_an_output_replaces_a_file_that_is_read() {
    let bench = with_mesh("other.ply");
    fs::write(bench.path("mesh3.ply"), TRIANGLE).unwrap();
    fs::hard_link(bench.path("mesh3.ply"), bench.path("hard.ply")).unwrap();
    for (link, to) in [("soft.ply", "mesh3.ply"), ("here", "."), ("f05.csv", "g.floe")] {
        symlink(to, bench.path(link)).unwrap();
    }
    let (before, graph) = (bench.list(""), bench.text("g.floe"));
    for mesh in ["mesh3.ply", "soft.ply", "mesh#.ply"] {
        for out in "mesh3.ply ./mesh3.ply new/../mesh3.ply here/here/mesh3.ply soft.ply hard.ply \
                    mesh#.ply new/../mesh#.ply f##.csv"
            .split_whitespace()
        {
            let line = format!("run g.floe --set mesh={mesh} --out {out}");
            bench.floe(&line).fails(1, &["would replace", "which this run reads"]);
        }
    }
    bench.floe("run g.floe --set mesh=mesh#.ply --out mesh4.ply").fails(1, &["would join"]);
    assert_eq!(bench.text("g.floe"), graph);
    bench.change(|graph| graph["settings"]["last_frame"] = 2.into());
    let short = "run g.floe --set mesh=mesh3.ply --out mesh#.ply";
    bench.floe(short).fails(1, &["mesh3.ply", "would pass for one of the new frames"]);
    assert_eq!(bench.list(""), before);
    bench.floe(&format!("{short} --keep-frames")).ok();
    assert_eq!(bench.text("mesh3.ply"), TRIANGLE);
}

#[test]
fn nor_does_a_side_file_replace_one_or_an_output_a_buffer_or_the_camera() {
    let bench = with_mesh("m_#.gltf");
    write_gltf(&bench, "m_1.gltf", "first.png", 1.0);
    write_gltf(&bench, "m_2.gltf", "late.csv", 2.0);
    write_gltf(&bench, "shot.json", "shot.bin", 1.0);
    fs::copy(bench.path("g.floe"), bench.path("fx.json")).unwrap();
    let files =
        || Vec::from_iter(bench.list("").iter().map(|it| fs::read(bench.path(it)).unwrap()));
    let before = files();
    for line in [
        "render fx.json --sheet --size 8x8 --out fx.png",
        "render g.floe --camera shot.json --sheet --size 8x8 --out shot.png",
        "render g.floe --out first.png",
        "run g.floe --out late.csv",
    ] {
        bench.floe(line).fails(1, &["which this run reads"]);
    }
    assert_eq!(files(), before);
}

#[test]
fn a_sheet_is_not_replaced_without_its_description() {
    let bench = Bench::fountain();
    fs::write(bench.path("a.png"), "old").unwrap();
    fs::create_dir(bench.path("a.json")).unwrap();
    bench.floe("render g.floe --sheet --size 8x8 --out a.png").fails(1, &["a.json", "folder"]);
    fs::remove_dir(bench.path("a.json")).unwrap();

    // The picture fits in 4 blocks, and its description does not.
    let script =
        "trap '' XFSZ; ulimit -f 4; exec \"$0\" render g.floe --sheet --size 2x2 --out a.png";
    let mut shell = Command::new("sh");
    shell.current_dir(bench.path("")).args(["-c", script, env!("CARGO_BIN_EXE_floe")]);
    Outcome::of(&mut shell).fails(1, &["a.json", "not written"]);
    assert_eq!(bench.text("a.png"), "old");
    assert_eq!(bench.list(""), ["a.png", "g.floe"]);
}

#[test]
fn a_shorter_whole_export_moves_the_old_frames_aside_unless_told_to_keep_them() {
    let bench = Bench::fountain();
    let end_at = |frame: u32| bench.change(|graph| graph["settings"]["last_frame"] = frame.into());
    bench.floe("run g.floe --frames 4 --out f/##.csv").ok();
    fs::write(bench.path("f/007.csv"), "of another sequence").unwrap();
    let fourth = bench.text("f/04.csv");
    end_at(3);
    assert_eq!(bench.floe("run g.floe --out f/##.csv --keep-frames").err, "");

    end_at(2);
    let shorter = bench.floe("run g.floe --seed 1 --out f/##.csv");
    shorter.fails(0, &["warning: moved 2 old frames", "f/old-frames"]);
    assert_eq!(bench.list("f"), ["007.csv", "01.csv", "02.csv", "old-frames"]);
    assert_eq!(bench.text("f/old-frames/04.csv"), fourth);

    end_at(1);
    bench.floe("run g.floe --out f/##.csv").ok();
    assert_eq!(bench.list("f/old-frames-2"), ["02.csv"]);

    end_at(12);
    bench.floe("render g.floe --size 8x8 --out p/#.png").ok();
    bench.floe("render g.floe --size 8x8 --loop 2 --out p/#.png").fails(0, &["moved 10 old"]);
    assert_eq!(bench.list("p"), ["1.png", "2.png", "old-frames"]);
}

#[test]
fn chunks_in_any_order_and_a_patch_leave_the_other_frames_and_name_them() {
    let bench = Bench::fountain();
    let chunk = |first: u32, rest: &str| {
        bench.change(|graph| graph["settings"]["first_frame"] = first.into());
        bench.floe(format!("run g.floe --out f/##.csv {rest}").trim_end())
    };
    assert_eq!(chunk(9, "").err, "");
    chunk(1, "--frames 4").fails(0, &["warning: f/##.csv also has frames 9 to 12, which"]);
    assert_eq!(chunk(5, "--frames 8 --keep-frames").err, "");
    chunk(2, "--frames 3").fails(0, &["frames 1, 4 to 12, which"]);
    chunk(2, "").fails(0, &["frame 1, which"]);
    assert_eq!(bench.list("f"), Vec::from_iter((1..=12).map(|frame| format!("{frame:02}.csv"))));
}

#[test]
fn an_export_that_fails_half_way_does_not_mix_its_frames_with_the_old() {
    let bench = Bench::fountain();
    bench.floe("run g.floe --frames 5 --out f/#.csv").ok();
    bench.floe("run g.floe --max-particles 5 --out f/#.csv").fails(1, &["--max-particles"]);
    assert_eq!(bench.list("f").len(), 5, "nothing new was written");
    bench.floe("run g.floe --max-particles 25 --out f/#.csv").fails(1, &["moved 3 old frames"]);
    assert_eq!(bench.list("f"), ["1.csv", "2.csv", "old-frames"]);
}

#[test]
fn a_terminated_run_leaves_only_whole_frames() {
    for name in ["TERM", "HUP", "INT"] {
        let bench = Bench::fountain();
        let arguments = ["run", "g.floe", "--frames", "90000000", "--out", "f/#.csv"];
        let child = command(&bench.path(""), &arguments).stderr(Stdio::piped()).spawn().unwrap();
        bench.wait_for("f", "3.csv");
        // Schedulers, and people, do not stop at one.
        (0..2).for_each(|_| signal(&child, name));
        let output = child.wait_with_output().unwrap();
        assert!(String::from_utf8(output.stderr).unwrap().contains("interrupted"));
        let frames = bench.list("f");
        assert!((1..=frames.len()).all(|frame| frames.contains(&format!("{frame}.csv"))));
    }
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let bench = Bench::fountain();
    let mut nohup = Command::new("nohup");
    nohup.current_dir(bench.path("")).arg(env!("CARGO_BIN_EXE_floe"));
    nohup.args(["run", "g.floe", "--frames", "200", "--out", "f/#.csv"]);
    let mut child = nohup.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    bench.wait_for("f", "1.csv");
    signal(&child, "HUP");
    assert!(child.wait().unwrap().success());
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_that_is_killed_in_the_middle_of_a_file_leaves_none_of_it() {
    let bench = Bench::fountain();
    // The system kills it when the file passes this size.
    let script = "ulimit -c 0; ulimit -f 2; exec \"$0\" run g.floe --out a.csv";
    let mut shell = Command::new("sh");
    shell.current_dir(bench.path("")).args(["-c", script, env!("CARGO_BIN_EXE_floe")]);
    assert_eq!(shell.status().unwrap().signal(), Some(libc::SIGXFSZ));
    assert_eq!(bench.list(""), ["g.floe"]);
}
