//! The Export dialog.

use eframe::egui::{Key, Modifiers};
use floe_graph_core::io::picture;

use super::FOUNTAIN;
use super::harness::Rig;

fn choose(rig: &mut Rig, format: &str) {
    rig.press_with(Modifiers::COMMAND, Key::E);
    rig.click("Format");
    rig.click(format);
}

fn type_into(rig: &mut Rig, field: &str, text: &str) {
    rig.click(field);
    rig.enter(text);
}

#[test]
fn the_frame_on_show_is_exported_with_its_unsaved_edits() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    type_into(&mut rig, "rate", "120");
    rig.go_to(30);
    choose(&mut rig, "CSV of this frame");
    rig.click("Export");
    rig.wait_until(|rig| rig.shows("Wrote"));
    let table = std::fs::read_to_string(rig.path("graph.csv")).unwrap();
    let heights =
        table.lines().skip(1).map(|row| row.split(',').nth(2).unwrap().parse::<f32>().unwrap());
    assert!(heights.eq(rig.positions().iter().map(|at| at[1])) && rig.positions().len() == 60);
}

#[test]
fn a_sequence_has_the_frames_size_and_background_that_were_asked_for() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    choose(&mut rig, "PNG sequence");
    for (field, text) in
        [("From frame", "20"), ("To frame", "22"), ("Width", "64"), ("Height", "48")]
    {
        type_into(&mut rig, field, text);
    }
    rig.click("Transparent background");
    rig.click("Export");
    rig.wait_until(|rig| rig.shows("Wrote"));
    let exists = [19, 20, 22, 23].map(|frame| rig.path(&format!("graph_00{frame}.png")).exists());
    assert_eq!(exists, [false, true, true, false]);
    let picture = picture::read(&rig.path("graph_0021.png")).unwrap();
    assert_eq!((picture.width(), picture.height(), picture.pixel(0, 47)[3]), (64, 48, 0.0));

    rig.click("Close");
    choose(&mut rig, "EXR sequence");
    rig.click("Export");
    rig.wait_until(|rig| rig.shows("Wrote"));
    let exists = [19, 20, 22, 23].map(|frame| rig.path(&format!("graph_00{frame}.exr")).exists());
    assert_eq!(exists, [false, true, true, false], "the range is remembered");
}

#[test]
fn layers_maps_and_vertex_animation_are_exported_as_the_command_line_writes_them() {
    let shutter = "Another than the graph's";
    for (format, options, file, command) in [
        (
            "EXR sequence",
            &[shutter][..],
            "graph_0006.exr",
            "render --shutter 0.5 --size 640x360 --out c/graph_####.exr",
        ),
        (
            "Sprite sheet",
            &["Motion and normals"],
            "graph_sheet_motion.png",
            "render --sheet --maps --out c/graph_sheet.png",
        ),
        ("Vertex animation", &["Half EXR"], "graph.json", "run --textures half --out c/graph.glb"),
    ] {
        let mut rig = Rig::with_graph(FOUNTAIN);
        choose(&mut rig, format);
        type_into(&mut rig, "To frame", "6");
        options.iter().for_each(|option| rig.click(option));
        rig.click("Export");
        rig.wait_until(|rig| rig.shows("Wrote"));
        let words = Vec::from_iter(command.split(' ').chain(["graph.floe", "--frames", "6"]));
        crate::cli::floe(&rig.path(""), &words).ok();
        let [own, theirs] =
            [file, &format!("c/{file}")].map(|it| std::fs::read(rig.path(it)).unwrap());
        assert!(own == theirs, "{format}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_is_exported() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    choose(&mut rig, "MP4 video");
    type_into(&mut rig, "To frame", "6");
    rig.click("Export");
    rig.wait_until(|rig| rig.shows("Wrote"));
    assert_eq!(&std::fs::read(rig.path("graph.mp4")).unwrap()[4..8], b"ftyp");
}

#[test]
fn a_cancelled_sequence_goes_on_from_where_it_stopped() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    choose(&mut rig, "PLY sequence");
    type_into(&mut rig, "To frame", "90000000");
    rig.click("Go on from there next time");
    rig.click("Export");
    rig.wait_until(|rig| rig.path("graph_0003.ply").exists());
    rig.click("Cancel");
    rig.wait_until(|rig| rig.shows("Cancelled"));
    let next = (1..).find(|frame| !rig.path(&format!("graph_{frame:04}.ply")).exists()).unwrap();
    let stamp = |rig: &Rig| rig.path("graph_0001.ply").metadata().unwrap().modified().unwrap();
    let first = stamp(&rig);
    type_into(&mut rig, "To frame", &(next + 2).to_string());
    rig.click("Replace");
    rig.wait_until(|rig| rig.shows("Wrote"));
    assert!(stamp(&rig) == first && rig.path(&format!("graph_{:04}.ply", next + 2)).exists());
    assert!(!rig.path("graph.state").exists());
}

#[test]
fn a_cancelled_export_leaves_the_old_file() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    std::fs::write(rig.path("graph.usda"), "old").unwrap();
    choose(&mut rig, "USD cache");
    type_into(&mut rig, "To frame", "90000000");
    rig.click("Replace");
    rig.click("Cancel");
    rig.wait_until(|rig| rig.shows("Cancelled"));
    assert_eq!(std::fs::read_to_string(rig.path("graph.usda")).unwrap(), "old");
}

#[test]
fn browse_chooses_the_folder_and_escape_closes_only_the_chooser() {
    let mut rig = Rig::with_graph(FOUNTAIN);
    std::fs::create_dir(rig.path("caches")).unwrap();
    choose(&mut rig, "CSV of this frame");
    rig.click("Browse…");
    rig.press(Key::Escape);
    assert!(!rig.shows("Export to"));
    rig.click("Browse…");
    rig.click("caches");
    rig.click("Choose");
    rig.click("Export");
    rig.wait_until(|rig| rig.shows("Wrote"));
    assert!(rig.path("caches/graph.csv").is_file() && !rig.path("graph.csv").exists());
}

#[test]
fn an_export_spares_the_files_that_the_graph_reads() {
    let mut rig = Rig::with_graph(
        r#"{ "floe": 1, "nodes": { "dots": { "type": "cloud", "wires": { "steps": "emit" } },
            "emit": { "type": "emit_file", "values": { "path": "graph.csv" } } } }"#,
    );
    std::fs::write(rig.path("graph.csv"), "x,y,z\n1,2,3\n").unwrap();
    choose(&mut rig, "CSV of this frame");
    rig.click("Replace");
    rig.wait_until(|rig| rig.shows("which this run reads"));
    assert_eq!(std::fs::read_to_string(rig.path("graph.csv")).unwrap(), "x,y,z\n1,2,3\n");
}

#[test]
fn a_shorter_sequence_moves_the_old_frames_aside_unless_they_are_to_be_kept() {
    for keep in [false, true] {
        let mut rig = Rig::with_graph(FOUNTAIN);
        std::fs::write(rig.path("f03.ply"), "old").unwrap();
        choose(&mut rig, "PLY sequence");
        type_into(&mut rig, "To frame", "2");
        let pattern = rig.path("f##.ply");
        type_into(&mut rig, "Path", pattern.to_str().unwrap());
        if keep {
            rig.click("Keep them in the sequence");
        }
        rig.click("Replace");
        rig.wait_until(|rig| rig.shows("Wrote"));
        let exists = ["f02.ply", "f03.ply", "old-frames/f03.ply"].map(|it| rig.path(it).exists());
        assert_eq!((exists, rig.shows("Moved 1 old frame")), ([true, keep, !keep], !keep));
    }
}
