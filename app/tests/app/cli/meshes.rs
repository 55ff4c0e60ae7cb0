//! Meshes as people really save them, put through the crawl.

use std::fs;

use glam::{DVec3, Vec3};

use super::{Outcome, command, folder_with, root};

const FACES: &str = "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n";

/// An OBJ cube whose faces lie `radius` from the point (`offset`, 0, 0).
fn cube(radius: f64, offset: f64) -> String {
    let corner = |index: u32| {
        let [x, y, z] = [1, 2, 4].map(|bit| if index & bit == 0 { -radius } else { radius });
        format!("v {} {y} {z}\n", x + offset)
    };
    (0..8).map(corner).collect::<String>() + FACES
}

/// The warnings, and where the particles end.
fn crawl(name: &str, mesh: &[u8], speed: f64) -> (String, Vec<DVec3>) {
    let folder = folder_with(&[]);
    fs::write(folder.path().join(name), mesh).unwrap();
    let mut run = command(folder.path(), &["run", "--frames=30", "--set=count=200", "--out=a.csv"]);
    run.args([format!("--set=mesh={name}"), format!("--set=speed={speed}")]);
    let outcome = Outcome::of(run.arg(root().join("examples/crawl.floe")));
    assert_eq!(outcome.status, 0, "{}", outcome.err);
    let mut table = csv::Reader::from_path(folder.path().join("a.csv")).unwrap();
    let position = |row: csv::StringRecord| Vec3::from([1, 2, 3].map(|i| row[i].parse().unwrap()));
    let positions: Vec<_> = table.records().map(|row| position(row.unwrap()).as_dvec3()).collect();
    assert_eq!(positions.len(), 200);
    (outcome.err, positions)
}

#[test]
fn a_mesh_saved_on_windows_without_its_materials_gives_the_same_particles() {
    let clean = cube(1.0, 0.0);
    let head = b"mtllib gon\xe9.mtl\r\no W\xfcrfel\r\nusemtl pierre\r\n";
    let untidy = [head, clean.replace('\n', "\r\n").as_bytes()].concat();
    assert_eq!(crawl("Mon dé.OBJ", &untidy, 0.5), crawl("cube.obj", clean.as_bytes(), 0.5));
}

#[test]
fn particles_hold_to_a_mesh_in_millimetres_in_kilometres_or_far_from_the_origin() {
    for (radius, offset) in [(1e-3, 0.0), (1e3, 0.0), (1.0, 50_000.0)] {
        let (warnings, positions) =
            crawl("cube.obj", cube(radius, offset).as_bytes(), radius / 2.0);
        let tolerance = 8.0 * f64::from(f32::EPSILON) * (radius + offset);
        for position in positions {
            let reach = (position - DVec3::X * offset).abs().max_element();
            assert!((reach - radius).abs() <= tolerance, "{position} on a cube of {radius}");
        }
        assert_eq!(warnings.contains("from the origin"), offset > 0.0, "{warnings}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn names_of_files_and_folders_need_not_be_utf_8() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let top = folder_with(&[]);
    let folder = top.path().join(OsStr::from_bytes(b"mod\xe8les"));
    fs::create_dir(&folder).unwrap();
    let file = |name: &[u8]| folder.join(OsStr::from_bytes(name));
    for (name, radius) in [(&b"cube.obj"[..], 1.0), (b"d\xe9.obj", 1.0), (b"d\xe8.obj", 2.0)] {
        fs::write(file(name), cube(radius, 0.0)).unwrap();
    }
    let particles = |set: &[u8]| {
        let mut run = command(&folder, &["run", "--frames=1", "--set=count=9", "--set"]);
        run.args([set, b"--out", b"\xe9t\xe9####.csv"].map(OsStr::from_bytes));
        Outcome::of(run.arg(root().join("examples/crawl.floe"))).ok();
        fs::read(file(b"\xe9t\xe90001.csv")).unwrap()
    };
    assert_eq!(particles(b"mesh=d\xe9.obj"), particles(b"mesh=cube.obj"));
    assert_ne!(particles(b"mesh=d\xe8.obj"), particles(b"mesh=cube.obj"));
}

#[test]
fn a_mesh_that_rounding_would_deform_is_refused_with_the_way_to_move_it() {
    const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty double x\n\
        property double y\nproperty double z\nelement face 1\n\
        property list uchar int vertex_indices\nend_header\nA\nB\nC\n3 0 1 2\n";
    const STL: &str = "solid s\nfacet normal 0 0 1\nouter loop\n\
        vertex A\nvertex B\nvertex C\nendloop\nendfacet\nendsolid s\n";
    let crawl = root().join("examples/crawl.floe");
    for (name, form) in [("m.obj", "v A\nv B\nv C\nf 1 2 3\n"), ("m.ply", PLY), ("m.stl", STL)] {
        // Far and detailed; far and exact; printed from 32 bits; merely large.
        for (from, to, is_refused) in [
            ("4999999.13", "5000000.87", true),
            ("4999999.5", "5000000.5", false),
            ("100000.12", "100001.12", false),
            ("0", "5000000.87", false),
        ] {
            let text = form.replace('A', &format!("{from} 0 0")).replace('B', &format!("{to} 0 0"));
            let folder = folder_with(&[(name, &text.replace('C', &format!("{from} 2 0")))]);
            let mut run = command(folder.path(), &["run", "--frames=1", "--set=count=1"]);
            let Outcome { status, err, .. } =
                Outcome::of(run.arg(format!("--set=mesh={name}")).arg(&crawl));
            assert_eq!(status, i32::from(is_refused), "{name}, {from}: {err}");
            assert_eq!(
                err.contains("around [5000000, 1, 0]") && err.contains("0.130"),
                is_refused,
                "{err}"
            );
        }
    }
}
