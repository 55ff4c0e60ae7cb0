//! OBJ, STL and PLY, as programs really write them.

use glam::{Vec2, Vec3, Vec4};

use super::{areas, assert_refused, open};

pub const OBJ: &str = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nf 1 2 3 4\n";
pub const STL: &str = "solid\tvertex\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\n\
                       vertex 0 1 0\nendloop\nendfacet\nendsolid\n";
pub const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n\
    property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n\
    element face 1\nproperty list uchar int vertex_index\nend_header\n\
    0 0 0 255 0 0\n2 0 0 0 255 0\n2 1 0 0 0 255\n0 1 0 188 188 188\n4 0 1 2 3\n";

pub fn binary_stl(claimed: u32) -> Vec<u8> {
    let numbers = [0.0_f32, 0., 1., 0., 0., 0., 2., 0., 0., 0., 1., 0.].map(f32::to_le_bytes);
    [
        format!("{:80}", "solid part").as_bytes(),
        &claimed.to_le_bytes(),
        numbers.as_flattened(),
        &[0; 2],
    ]
    .concat()
}

fn area(name: &str, bytes: impl AsRef<[u8]>) -> Vec3 {
    areas(open(name, bytes).unwrap().mesh()).sum()
}

#[test]
fn an_obj_reads_the_same_however_it_is_spelt() {
    let utf16 = format!("\u{feff}{OBJ}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings: [Vec<u8>; 9] = [
        OBJ.replace('\n', "\r\n").into(),
        OBJ.replace('\n', "\r").into(),
        format!("\u{feff}{OBJ}").into(),
        utf16,
        [b"mtllib missing.mtl\ng caf\xe9\nusemtl\n", OBJ.as_bytes()].concat(),
        OBJ.replace("1 2 3 4", "-4 -3 \\\n -2 -1 # backwards").into(),
        OBJ.replace("v 2", "v\t2,0").into(),
        OBJ.replace("1 2 3 4", "1//1 2/9 3/ 4//").into(),
        format!("f 1 2 3 4\n{}", OBJ.replace("f 1 2 3 4", "")).into(),
    ];
    let clean = open("clean.obj", OBJ).unwrap();
    assert_eq!(area("clean.obj", OBJ), 2.0 * Vec3::Z);
    for bytes in spellings {
        let model = open("Odd näme.OBJ", &bytes).unwrap();
        assert_eq!(model.mesh().positions(), clean.mesh().positions());
        assert_eq!(model.mesh().triangles(), clean.mesh().triangles());
    }
}

#[test]
fn a_concave_face_is_covered_once_and_keeps_its_side_and_every_corner() {
    let outline = [[2, 1], [1, 1], [1, 2], [0, 2], [0, 1], [0, 0], [1, 0], [2, 0]];
    let vertices: String = outline.iter().map(|[y, z]| format!("v 5 {y} {z}\n")).collect();
    for (face, side) in [("1 2 3 4 5 6 7 8", 1.0), ("5 4 3 2 1 8 7 6", -1.0)] {
        let model = open("l.obj", format!("{vertices}f {face}")).unwrap();
        assert_eq!(model.mesh().triangles().len(), 6);
        assert!(areas(model.mesh()).all(|area| area.x * side >= 0.0));
        assert_eq!(areas(model.mesh()).sum::<Vec3>(), 3.0 * side * Vec3::X);
    }
}

#[test]
fn obj_corners_keep_their_own_uv_and_normal_and_their_vertex_colour() {
    let text = "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nvt 0 0\nvt 0.5 1\nvn 0 0 1\nvn 0 0 -1\n\
                f 1/1/1 2/1/1 3/1/1\nf 3/2/2 2/2/2 1/2/2";
    let model = open("seam.obj", text).unwrap();
    let mesh = model.mesh();
    let [front, back] = [mesh.triangles()[0][0] as usize, mesh.triangles()[1][2] as usize];
    assert_eq!([front, back].map(|v| mesh.uvs().unwrap()[v]), [Vec2::ZERO, Vec2::new(0.5, 1.0)]);
    assert_eq!([front, back].map(|v| mesh.normals().unwrap()[v]), [Vec3::Z, -Vec3::Z]);
    assert_eq!([front, back].map(|v| mesh.colours().unwrap()[v]), [Vec4::X + Vec4::W; 2]);
}

#[test]
fn stl_is_read_as_text_or_binary_whatever_its_first_word() {
    assert_eq!(area("a.stl", STL), Vec3::Z);
    assert_eq!(area("a.STL", STL.to_uppercase().repeat(2)), 2.0 * Vec3::Z);
    assert_eq!(area("a.stl", binary_stl(1)), Vec3::Z);
    assert_eq!(area("a.stl", binary_stl(0)), Vec3::Z);
}

#[test]
fn ply_colours_become_linear_light() {
    assert_eq!(area("a.ply", PLY), 2.0 * Vec3::Z);
    let grey = open("a.ply", PLY).unwrap().mesh().colours().unwrap()[3];
    assert!(grey.abs_diff_eq(Vec4::new(0.503, 0.503, 0.503, 1.0), 1e-3), "{grey}");
}

#[test]
fn ply_triangle_strips_all_face_one_way() {
    let strips =
        PLY.replace("element face", "element tristrips").replace("4 0 1 2 3", "5 0 1 3 2 -1");
    assert_eq!(area("a.ply", strips), 2.0 * Vec3::Z);
}

#[test]
fn a_header_that_claims_a_billion_is_refused() {
    assert_refused("a.stl", binary_stl(1_000_000_000), "claims 1000000000 triangles");
    assert_refused("a.ply", PLY.replace("vertex 4", "vertex 1000000000"), "vertex");
}

#[test]
fn faults_are_named_with_their_file_and_line() {
    assert_refused("a.obj", OBJ.replace("3 4", "3 9"), "line 5: vertex 9 is used, but there are 4");
    assert_refused("a.obj", OBJ.replace("v 2 1", "v nan 1"), "line 3: `nan` is not a finite");
    assert_refused("a.obj", OBJ.replace("f 1", "f 0"), "count from 1");
    assert_refused("a.obj", OBJ.replace('f', "l"), "only lines");
    assert_refused("a.obj", OBJ.replace('f', "p"), "no faces");
    assert_refused("a.ply", PLY.replace("4 0 1 2 3", "4 0 1 2 -3"), "face 0: vertex -3");
    assert_refused("a.stl", &STL[..STL.find("endloop").unwrap()], "cut short");
    assert_refused("a.stl", "", "empty");
    assert_refused("a.glb", "version https://git-lfs.github.com/spec/v1\n", "Git LFS");
    assert_refused("a.fbx", OBJ, ".glb");
}

#[test]
fn a_solids_name_is_no_keyword() {
    for name in ["Loop", "outer loop", "endloop vertex 1 2 3", "facet normal"] {
        let text = STL
            .replace("\tvertex", &format!(" {name}"))
            .replace("endsolid", &format!("endsolid {name}"));
        for end in ["\n", "\r", " "] {
            assert_eq!(area("a.stl", text.repeat(2).replace('\n', end)), 2.0 * Vec3::Z, "{name}");
        }
    }
}

#[test]
fn what_would_be_left_out_of_a_mesh_is_refused() {
    assert_refused("a.obj", format!("{OBJ}surf 0 1 0 1 1 2 3 4"), "line 6: Floe reads no NURBS");
    assert_refused("a.stl", STL.replace("outer loop", ""), "line 4: a vertex lies outside");
    assert_refused("a.stl", [&binary_stl(1), &binary_stl(1)[84..]].concat(), "the file holds 2");
    assert_refused("a.ply", format!("{PLY}3 0 1 2\n"), "follows the last row");
}

/// Two triangles that share an edge, with more properties on the faces.
fn painted_square(properties: &str, [first, second]: [&str; 2]) -> String {
    format!(
        "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
         element face 2\nproperty list uchar int vertex_indices\n{properties}\nend_header\n\
         0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2 {first}\n3 0 2 3 {second}\n"
    )
}

#[test]
fn ply_faces_keep_their_own_colours_and_their_corners_their_own_uvs() {
    let properties =
        "property list uchar float texcoord\nproperty float r\nproperty float g\nproperty float b";
    let text = painted_square(properties, ["6 0 0 1 0 1 1 255 0 0", "6 0.5 0 1 1 0 1 0 0 255"]);
    let model = open("a.ply", &text).unwrap();
    let mesh = model.mesh();
    let corners = mesh.triangles().as_flattened().iter().map(|&vertex| vertex as usize);
    let uvs: Vec<_> =
        corners.clone().map(|vertex| mesh.uvs().unwrap()[vertex].to_array()).collect();
    assert_eq!(uvs, [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.5, 0.0], [1.0, 1.0], [0.0, 1.0]]);
    let colours: Vec<_> = corners.map(|vertex| mesh.colours().unwrap()[vertex]).collect();
    assert_eq!(colours, [[Vec4::X + Vec4::W; 3], [Vec4::Z + Vec4::W; 3]].concat());
    assert_eq!(areas(mesh).sum::<Vec3>(), Vec3::Z);
    assert_refused(
        "a.ply",
        text.replace("6 0.5 0 ", "4 "),
        "face 1: it has 3 corners, but 4 numbers",
    );

    let wedges = ["9 1 0 0 0 1 0 0 0 1", "9 1 0 0 0 0 1 1 1 1"];
    let model = open("a.ply", painted_square("property list uchar float color", wedges)).unwrap();
    assert_eq!(
        model.mesh().colours().unwrap(),
        [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE].map(|c| c.extend(1.0))
    );
}

#[test]
fn mesh_colours_may_be_floats_that_run_to_255() {
    let [floats, bytes] = [
        PLY.replace("uchar r", "float r")
            .replace("uchar g", "float g")
            .replace("uchar b", "float b"),
        PLY.into(),
    ]
    .map(|text| open("a.ply", text).unwrap());
    assert_eq!(floats.mesh().colours(), bytes.mesh().colours());
}
