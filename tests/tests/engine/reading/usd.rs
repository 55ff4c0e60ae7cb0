//! Points from USD files. The app's tests hold them to what Pixar's library and Blender write.

use std::sync::Arc;

use floe_graph_core::io::MemoryFiles;
use floe_graph_core::io::assets::Assets;
use floe_tests::{Graph, Running, root};
use glam::{Vec3, vec3};
use serde_json::{Value, json};

use super::caches::{Folder, assert_names, each_frame, travel};

fn stage(metadata: &str, prims: &str) -> Folder {
    Folder::with([("a.usda", format!("#usda 1.0\n(\n{metadata}\n)\n{prims}"))])
}

fn playing(folder: &Folder, mut values: Value) -> Graph {
    values["path"] = "a.usda".into();
    folder.playing(values)
}

fn points(name: &str, x: f32) -> String {
    format!("def Points \"{name}\" {{ point3f[] points = [({x}, 0, 0)] }}\n")
}

const MOVING: &str = r#"def Points "p" {
    point3f[] points.timeSamples = { 0: [(0, 0, 0)], 100: [(100, 0, 0)] } }"#;

#[test]
fn it_plays_in_its_own_seconds_or_frame_for_frame() {
    for (metadata, pace, xs, speed) in [
        ("", "seconds", [0.0, 2.4, 4.8], 24.0),
        ("timeCodesPerSecond = 5; startTimeCode = 10", "seconds", [10.0, 10.5, 11.0], 5.0),
        ("framesPerSecond = 50", "frames", [0.0, 1.0, 2.0], 10.0),
        ("timeCodesPerSecond = 120\nframesPerSecond = 24", "frames", [0.0, 5.0, 10.0], 50.0),
    ] {
        let folder = stage(metadata, MOVING);
        let found = travel(&playing(&folder, json!({ "pace": pace })), 3);
        assert_eq!(found, (xs.into(), vec![speed; 3]), "{metadata}");
    }
}

#[test]
fn the_attributes_of_points_get_floes_names_axes_and_units() {
    let prim = r#"def Xform "x" {
        double3 xformOp:translate.timeSamples = { 0: (0, 0, 0), 10: (0, 0, 100) }
        uniform token[] xformOpOrder = ["xformOp:translate"]
        def Points "p" {
            point3f[] points = [(2, 4, 6), (0, 0, 0)] /* ] */
            int64[] ids = [9, 4] # the second comes first }
            vector3f[] velocities = [(0, 8, 0), (0, 0, 0)]
            float[] widths = [3] (interpolation = "constant")
            color3f[] primvars:displayColor = [(1, 0, 0), (0, 0.5, 0)] (interpolation = "vertex")
            int[] primvars:displayColor:indices = [1, 0]
            float[] primvars:displayOpacity = [0.25, 1]
            vector3f[] primvars:wind = [(0, 0, 2)]
            float3[] primvars:data = [(0, 0, 2)]
            int[] primvars:late.timeSamples = { 5: [1, 2, 3] }
            rel material:binding = </a/b>
        } }"#;
    let folder = stage("upAxis = 'Z'\nmetersPerUnit = 0.5\ntimeCodesPerSecond = 10", prim);
    let run = playing(&folder, json!({})).run(2);
    assert_eq!(run.first().ids(), [4, 9]);
    assert_eq!(run.vectors("position")[1], vec3(1.0, 8.0, -2.0));
    assert_eq!(run.vectors("velocity")[1], vec3(0.0, 50.0, -4.0));
    assert_eq!((run.scalars("size"), run.integers("late")), (vec![1.5; 2], vec![0; 2]));
    assert_eq!(run.first().floats("colour").unwrap().map(|part| part[1]), [0.0, 0.5, 0.0, 0.25]);
    assert_eq!((run.vectors("wind")[0], run.vectors("data")[0]), (Vec3::Y, Vec3::Z * 2.0));
}

#[test]
fn an_instancer_gives_its_turns_and_scales_and_not_its_prototypes() {
    let prim = format!(
        r#"def PointInstancer "i" {{
        {}
        point3f[] positions = [(1, 0, 0), (2, 0, 0)]
        quath[] orientations = [(1, 0, 0, 0), (0, 1, 0, 0)]
        float3[] scales = [(1, 1, 1), (2, -3, 1)]
        int[] protoIndices = [0, 1]
        int64[] invisibleIds.timeSamples = {{ 0: [], 1: [0] }} }}"#,
        points("prototype", 7.0)
    );
    let folder = stage("", &prim);
    let run = playing(&folder, json!({ "pace": "frames" })).run(2);
    assert_eq!((run.first().ids(), run.integers("prototype")), (&[1][..], vec![1]));
    assert_eq!(run.first().floats("orientation").unwrap().map(|it| it[0]), [1.0, 0.0, 0.0, 0.0]);
    assert_eq!(
        (run.scalars("size"), run.vectors("scale")),
        (vec![3.0], vec![vec3(2.0, -3.0, 1.0)])
    );
}

#[test]
fn the_first_prim_that_shows_is_played_unless_one_is_named() {
    let within =
        |head: &str, line: &str, name, x| format!("{head} {{ {line}\n{} }}\n", points(name, x));
    let prims = [
        within("def 'a'", "token visibility = 'invisible'", "hidden", 1.0),
        within("def 'b'", "uniform token purpose = 'guide'", "dust", 2.0),
        within("class 'c'", "", "model", 3.0),
        within("def 'd' (active = false)", "", "off", 4.0),
        within(
            "def 'e'",
            "token visibility.timeSamples = { 1: 'inherited', 2: 'invisible' }",
            "dust",
            5.0,
        ),
        points("last", 6.0),
    ];
    let folder = stage("", &prims.concat());
    for (prim, x) in [("", 5.0), ("last", 6.0), ("/b/dust", 2.0), ("hidden", 1.0), ("/e/", 5.0)] {
        assert_eq!(travel(&playing(&folder, json!({ "prim": prim })), 1).0, [x], "{prim}");
    }
    assert_eq!(each_frame(&playing(&folder, json!({})), 2, |run| run.first().len()), [1, 0]);
    for (prim, cause) in [("dust", "`/b/dust` or `/e/dust`"), ("/lost", "did you mean `/last`")] {
        assert_names(&playing(&folder, json!({ "prim": prim })).problems(), &[cause]);
    }
}

#[test]
fn what_floe_does_not_compose_or_cannot_read_is_refused_by_name() {
    let with = |line: &str| {
        format!("def Points 'p' {{\npoint3f[] points = [(0, 0, 0), (1, 0, 0)]\n{line}\n}}")
    };
    let spline = "double xformOp:rotateX.spline = { 1: 5; post held }\ntoken[] xformOpOrder = ['xformOp:rotateX']";
    for (metadata, prims, cause) in [
        ("subLayers = [@b.usda@ (offset = 1)]", points("p", 0.0), "the sublayer `b.usda`"),
        (
            "",
            "def 'x' (prepend references = @b.usd@</p> (scale = 2)) {}".into(),
            "`/x` has a reference",
        ),
        ("", "over 'x' (payload = @b.usd@) {}".into(), "`/x` has a payload"),
        (
            "",
            format!("def 'x' (clips = {{ dictionary a = {{}} }}) {{ {} }}", points("p", 0.0)),
            "value clips",
        ),
        (
            "",
            format!("def 'x' {{ variantSet 'v' = {{ 'a' {{ {} }} }} }}", points("p", 0.0)),
            "variants",
        ),
        ("", with(spline), "`xformOp:rotateX`: it is animated by a spline"),
        ("", with("float[] primvars:w = [1, 2, 3, 4] (elementSize = 2)"), "put `w` in Skip"),
        ("", with("float[] widths = [1, 2, 3]"), "`widths` has 3 values for 2 points"),
        ("", with("int64[] ids = [3, 3]"), "in `/p` at the time code 0, two points have the id 3"),
        ("", with("vector3f[] velocities = [(1, 2), (3, 4, 5, 6)]"), "line 7: a value has 2 parts"),
        ("", with("float[] widths = [1, 2"), "line 7: what opens here is never closed"),
        ("", "def Camera 'c' {}".into(), "it shows no Points, PointInstancer or Mesh"),
        ("metersPerUnit = 0", points("p", 0.0), "its `metersPerUnit` is 0"),
        ("", "def 'x' {".repeat(100_000), "nested more than 500 deep"),
    ] {
        let folder = stage(metadata, &prims);
        let graph = playing(&folder, json!({}));
        let problems = match graph.problems() {
            none if none.is_empty() => graph.start().step().expect_err(cause).to_string(),
            problems => problems,
        };
        assert_names(&problems, &["a.usda", cause]);
    }
}

/// The fuzzers' seeds are one scene, which Pixar's library wrote in each form.
#[test]
fn text_however_saved_binary_and_a_package_give_the_same_bits_from_any_source() {
    let seed = |kind| std::fs::read(root(&format!("tests/fuzz/seeds/usd/points.{kind}"))).unwrap();
    let text = String::from_utf8(seed("usda")).unwrap();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n").replace("    ", "\t"));
    // Each word and mark then lies across the end of the scanner's buffer in one file or another.
    let padded = (0..40).map(|shift| {
        text.replacen('\n', &format!("\n#{}\n", "-".repeat((1 << 20) - 13 - shift * 37)), 1).into()
    });
    let forms =
        [seed("usda"), seed("usdc"), seed("usdz"), windows.into()].into_iter().chain(padded);
    let hashes = Vec::from_iter(forms.map(|bytes| {
        let folder = Folder::with([("a.usd", &bytes)]);
        let mut graph = folder.playing(json!({ "path": "a.usd" })).fps(50.0);
        let on_disk = each_frame(&graph, 10, |run| (run.first().len(), run.state().hash()));
        graph.assets =
            Assets::within(Arc::new(MemoryFiles::from_iter([("a.usd", bytes)])), "".into());
        assert_eq!(graph.run(10).state().hash(), on_disk[9].1);
        on_disk
    }));
    assert_eq!((hashes[0][0].0, hashes[0][4].0), (34, 0));
    assert!(hashes.iter().all(|each| *each == hashes[0]));
}
