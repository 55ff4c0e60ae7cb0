//! Numbered files as one moving mesh.

use std::sync::Arc;

use floe_graph_core::io::assets::Assets;
use floe_graph_core::io::import::{Model, Pose};

use super::plain::OBJ;
use super::{assert_near, assert_refused, cached, posed, write};

#[test]
fn files_play_in_order_of_number_and_blend_across_gaps() {
    let folder = tempfile::tempdir().unwrap();
    for (number, height) in [(9, 0), (10, 1), (14, 9)] {
        let text = OBJ.replace("v 0 0 0", &format!("v 0 0 {height}"));
        write(folder.path(), &format!("wave_{number}.obj"), text);
    }
    write(folder.path(), "wave_old.obj", "not one of them");
    let model = Model::open(&folder.path().join("wave_####.obj")).unwrap();
    let warnings = format!("{:?}", model.warnings());
    assert!(warnings.contains("frame 11, `wave_0011.obj`, is missing, and so are 2"), "{warnings}");
    assert_eq!(model.clip("", 10.0).unwrap().duration(), 0.5);
    for (seconds, height) in [(-1.0, 0.0), (0.05, 0.5), (0.1, 1.0), (0.2, 3.0), (7.0, 9.0)] {
        assert_near(posed(&model, "", seconds)[0], [0.0, 0.0, height]);
    }
}

#[test]
fn normals_that_split_other_vertices_leave_it_the_same_mesh() {
    let folder = tempfile::tempdir().unwrap();
    let file = |height, normal| {
        let faces = format!("vn 0 0 1\nvn 0 1 0\nf 1//1 2//1 3//1\nf 1//{normal} 3//1 4//1");
        OBJ.replace("v 0 0 0", &format!("v 0 0 {height}")).replace("f 1 2 3 4", &faces)
    };
    write(folder.path(), "1.obj", file(0, 2));
    write(folder.path(), "2.obj", file(3, 1));
    let model = Model::open(&folder.path().join("#.obj")).unwrap();
    let copy = model.mesh().triangles()[1][0] as usize;
    assert_near(posed(&model, "", 0.1)[copy], [0.0, 0.0, 3.0]);
}

#[test]
fn a_file_with_other_faces_replaces_the_mesh_and_a_damaged_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "1.obj", OBJ);
    write(folder.path(), "2.obj", OBJ.replace(" 4\n", "\n"));
    write(folder.path(), "3.obj", "v 1");
    let model = Model::open(&folder.path().join("#.obj")).unwrap();
    let pose = |seconds| model.pose(model.clip("", 1.0).unwrap(), seconds);
    assert!(matches!(pose(1.0), Ok(Pose::Replaced(mesh)) if mesh.triangles().len() == 1));
    assert!(pose(2.0).err().unwrap().to_string().contains("3.obj`: line 1"));
    let none = Model::open(&folder.path().join("a##.ply")).err().unwrap().to_string();
    assert!(none.contains("no file matches"), "{none}");
}

#[test]
fn a_file_really_named_with_a_hash_is_no_sequence() {
    assert_refused("take #2.obj", "v 1", "line 1");
}

#[test]
fn a_sequence_is_read_again_when_one_of_its_files_changes_or_is_added() {
    let folder = tempfile::tempdir().unwrap();
    let assets = Assets::new(folder.path());
    let model = || cached(&assets, "#.obj").unwrap();
    write(folder.path(), "1.obj", OBJ);
    write(folder.path(), "2.obj", OBJ);
    let first = model();
    assert_near(posed(&first, "", 0.1)[0], [0.0; 3]);
    write(folder.path(), "notes.txt", "not one of them");
    assert!(Arc::ptr_eq(&first, &model()));

    write(folder.path(), "2.obj", OBJ.replace("v 0 0 0", "v 0 0 12"));
    assert_near(posed(&model(), "", 0.1)[0], [0.0, 0.0, 12.0]);
    write(folder.path(), "3.obj", OBJ);
    assert_eq!(model().clip("", 1.0).unwrap().duration(), 2.0);
}
