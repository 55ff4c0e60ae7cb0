//! Meshes from USD files, and how any cache of meshes moves.

use floe_graph_core::io::assets::Assets;
use floe_graph_core::io::import::Model;
use floe_tests::{Graph, Running};
use glam::{Vec2, Vec3, Vec4, vec3};
use serde_json::{Value, json};

use super::{assert_refused, write};

const SQUARE: &str = "int[] faceVertexCounts = [3, 3]\nint[] faceVertexIndices = [0, 1, 2, 0, 2, 3]
    point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]";

fn square(more: &str) -> String {
    format!("#usda 1.0\ndef Mesh 'm' {{\n{SQUARE}\n{more}\n}}")
}

fn opened(text: &str) -> Model {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "a.usda", text);
    Model::open(&folder.path().join("a.usda")).unwrap()
}

#[test]
fn corners_get_their_own_normals_uvs_and_colours() {
    let model = opened(&square(
        "normal3f[] normals = [(0, 0, 1), (0, 0, 1), (0, 0, 1), (0, 1, 0)]
        texCoord2f[] primvars:map = [(0, 0), (0.5, 1)] (interpolation = 'faceVarying')
        int[] primvars:map:indices = [0, 0, 0, 1, 0, 0]
        color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0)] (interpolation = 'uniform')
        float[] primvars:displayOpacity = [0.5]
        float xformOp:rotateX = 90
        uniform token[] xformOpOrder = ['xformOp:rotateX']",
    ));
    let mesh = model.mesh();
    let [first, second] = [0, 1].map(|face| mesh.triangles()[face].map(|at| at as usize));
    assert_eq!(mesh.positions().len(), 6);
    assert_eq!(
        [first, second].map(|it| mesh.uvs().unwrap()[it[0]]),
        [Vec2::ZERO, Vec2::new(0.5, 1.0)]
    );
    assert_eq!(second.map(|at| mesh.colours().unwrap()[at]), [Vec4::new(0.0, 1.0, 0.0, 0.5); 3]);
    assert!(mesh.normals().unwrap()[second[2]].abs_diff_eq(Vec3::Z, 1e-6));
}

#[test]
fn faces_are_turned_over_by_their_orientation_or_a_mirror_and_holes_are_left_out() {
    let (left, mirror) = (
        "uniform token orientation = 'leftHanded'\n",
        "float3 xformOp:scale = (-1, 1, 1)\ntoken[] xformOpOrder = ['xformOp:scale']\n",
    );
    for (more, area) in [("", 2.0), (left, -2.0), (mirror, 2.0), ("int[] holeIndices = [1]", 1.0)] {
        let model = opened(&square(more));
        let corners = model
            .mesh()
            .triangles()
            .iter()
            .map(|it| it.map(|at| model.mesh().positions()[at as usize]));
        assert_eq!(corners.map(|[a, b, c]| (b - a).cross(c - a).z).sum::<f32>(), area, "{more}");
    }
}

#[test]
fn what_would_be_left_out_or_stand_still_is_refused_by_name() {
    let skinned = "rel skel:skeleton = </s>\ndef SkelAnimation 'walk' {
        float3[] translations.timeSamples = { 1: [], 2: [] } }";
    for (more, cause) in [
        ("def PointInstancer 'copies' {}", "`/m/copies` is a PointInstancer"),
        ("def 'other' (references = </m>) {}", "`/m/other` has a reference"),
        (skinned, "in `/m`, a skeleton or blend shapes animate it"),
        ("int[] faceVertexCounts = [3, 4]", "counts do not add up to its 6 corners"),
        ("int[] faceVertexIndices = [0, 1, 2, 0, 2, 4]", "point 4, but there are only 4"),
        ("float2[] primvars:st = [(0, 0), (0, 0), (1, 1)]", "`primvars:st` has 3 values"),
        ("token visibility = 'invisible'", "it shows no Mesh with faces"),
    ] {
        assert_refused("a.usda", square(more), cause);
    }
}

/// Where a level mesh is along Z, and how fast it rises, in each of five frames of a tenth of a
/// second.
fn rising(files: &[(&str, &str)], values: Value) -> [(f32, f32); 5] {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| _ = write(folder.path(), name, text));
    let nodes = json!({
        "file": { "type": "mesh_from_file", "values": values },
        "emit": { "type": "emit_burst", "values": { "count": 1 } },
        "near": { "type": "closest_point_on_mesh", "values": { "position": [0.6, 0.2, 0] }, "wires": { "mesh": "file" } },
        "read": { "type": "read_location", "wires": { "mesh": "file", "location": "near.location" } },
        "place": { "type": "set_position", "wires": { "position": "read.position" } },
        "speed": { "type": "set_velocity", "wires": { "velocity": "read.velocity" } },
    })
    .to_string();
    let graph = Graph::of(&["emit", "place", "speed"], &nodes[1..nodes.len() - 1]).fps(10.0);
    let mut run = Graph { assets: Assets::new(folder.path()), ..graph }.start();
    [(); 5].map(|()| {
        run.run(1);
        let [at, velocity] = ["position", "velocity"].map(|name| run.vectors(name)[0]);
        assert!(at.abs_diff_eq(vec3(0.6, 0.2, at.z), 1e-5), "{at}");
        ((at.z * 1e3).round() / 1e3, (velocity.z * 1e3).round() / 1e3)
    })
}

#[test]
fn a_cache_of_meshes_blends_while_its_faces_stay_and_has_velocities_even_when_they_change() {
    let points = |z: i32| format!("[(0, 0, {z}), (1, 0, {z}), (1, 1, {z}), (0, 1, {z})]");
    let changing = format!(
        "#usda 1.0\n(timeCodesPerSecond = 5)\ndef Cube 'other' {{}}\ndef Mesh 'm' {{
        point3f[] points.timeSamples = {{ 1: {}, 2: {}, 3: {} }}
        vector3f[] velocities.timeSamples = {{ 2: [(0, 0, 4), (0, 0, 4), (0, 0, 4), (0, 0, 4)] }}
        int[] faceVertexCounts.timeSamples = {{ 1: [4], 2: [4], 3: [3] }}
        int[] faceVertexIndices.timeSamples = {{ 1: [0, 1, 2, 3], 2: [0, 1, 2, 3], 3: [0, 1, 2] }} }}",
        points(0), points(2), points(9),
    );
    let found =
        rising(&[("a.usda", &changing)], json!({ "path": "a.usda", "prim": "m", "up": "z" }));
    assert_eq!(found, [(0.0, 0.0), (1.0, 10.0), (2.0, 10.0), (2.4, 4.0), (9.0, 4.0)]);

    let obj = |z: i32, face| format!("v 0 0 {z}\nv 1 0 {z}\nv 1 1 {z}\nv 0 1 {z}\nf {face}");
    let files = [obj(0, "1 2 3 4"), obj(2, "1 2 3"), obj(6, "1 2 3")];
    let files = [("1.obj", &*files[0]), ("2.obj", &files[1]), ("3.obj", &files[2])];
    let found = rising(&files, json!({ "path": "#.obj", "files_per_second": 5 }));
    assert_eq!(found, [(0.0, 0.0), (0.0, 0.0), (2.0, 0.0), (4.0, 20.0), (6.0, 20.0)]);
}
