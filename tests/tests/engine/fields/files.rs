//! OpenVDB files: those that its own library wrote, and ours read back.

use std::fs;

use floe_graph_core::geometry::field::Lattice;
use floe_graph_core::io::assets::Assets;
use floe_graph_core::io::vdb::{self, Archive, Content, Dense, Grid};
use floe_tests::{Graph, Running, root};
use glam::{Quat, Vec3, vec3};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(root("tests/fixtures/files").join(name)).unwrap()
}

fn kind(name: &str) -> Grid {
    Archive::parse(&fixture("kinds.vdb")).unwrap().grid(name).unwrap()
}

/// What the fixtures hold.
fn ramp(at: Vec3) -> f32 {
    1.0 + at.dot(vec3(1.0, 2.0, 3.0))
}

/// Points among the voxels that most of them fill.
fn points() -> impl Iterator<Item = Vec3> {
    let mut random = fastrand::Rng::with_seed(1);
    let within = move |_| vec3(random.f32(), random.f32(), random.f32()) * vec3(2.5, 1.75, 1.25);
    (0..200).map(within).map(|offset| vec3(0.25, 0.5, 0.75) + offset)
}

#[test]
fn every_compression_and_a_stream_give_the_same_grid() {
    for name in ["kinds.vdb", "ramp_zip.vdb", "ramp_plain.vdb", "ramp_streamed.vdb"] {
        let grid = Archive::parse(&fixture(name)).unwrap().grid("").unwrap();
        for at in points().flat_map(|at| [at, at - Vec3::X]) {
            assert!((grid.sample(at).x - ramp(at)).abs() < 1e-3, "{name} at {at}");
        }
        assert_eq!(grid.bounds().min, vec3(-4.5, 1.5, 2.5) * 0.25);
        assert_eq!(grid.bounds().max, vec3(12.5, 10.5, 9.5) * 0.25);
        assert_eq!(grid.voxel(), 0.25);
        for far in [Vec3::splat(-3.0), Vec3::MAX, Vec3::NEG_INFINITY, Vec3::NAN] {
            assert_eq!(grid.sample(far), Vec3::ZERO);
        }
    }
}

#[test]
fn halves_shared_trees_and_every_transform_keep_values_in_their_places() {
    let [half, moved, turned, view, faces] = ["half", "moved", "turned", "view", "vel"].map(kind);
    for at in points() {
        assert!((half.sample(at).x - ramp(at)).abs() < 0.01);
        assert!((moved.sample(at + 10.0 * Vec3::X).x - ramp(at)).abs() < 1e-3);
        assert!(faces.sample(at).abs_diff_eq(at, 1e-3), "{at}");
        let at = Quat::from_rotation_z(0.5) * at + vec3(1.0, 2.0, 3.0);
        assert!((turned.sample(at).x - ramp(at)).abs() < 1e-3);
    }
    for at in points().map(|at| view.bounds().centre() + (at - 1.5) * 0.8) {
        assert!((view.sample(at).x - ramp(at)).abs() < 1e-3, "{at}");
    }
}

#[test]
fn tiles_inactive_values_and_backgrounds_are_read() {
    let at = |grid: &Grid, voxel: [i32; 3]| grid.sample(glam::IVec3::from(voxel).as_vec3() / 4.0).x;
    let tiles = kind("tiles");
    for (voxel, value) in [([5000, 9, 9], 3), ([200, 9, 9], 2), ([9, 1, 1], 4), ([60, 0, 0], -1)] {
        assert_eq!(at(&tiles, voxel), value as f32);
    }
    for (kinds, x) in (1..=3).flat_map(|kinds| (0..8).map(move |x| (kinds, x))) {
        assert_eq!(at(&tiles, [x, 8 * kinds, 0]), if x == 7 { 20 } else { 10 + x % kinds } as f32);
    }
    assert_eq!(tiles.bounds().max, vec3(8191.5, 4095.5, 4095.5) / 4.0);

    let ball = kind("surface");
    for x in -3..30 {
        let distance = (vec3(x as f32, 11.0, 12.0) / 4.0).distance(Vec3::splat(2.875)) - 2.25;
        assert!((at(&ball, [x, 11, 12]) - distance.clamp(-0.5, 0.5)).abs() < 1e-5, "{x}");
    }
    assert_eq!([4, 5, 13].map(|x| at(&kind("flags"), [x, 5, 5])), [0.0, 1.0, 0.0]);
    assert_eq!([0, 1, 13].map(|x| at(&kind("mask"), [x, 5, 5])), [0.0, 1.0, 0.0]);
    assert_eq!(at(&kind("empty"), [0; 3]), 7.0);
}

fn written(lattice: &Lattice, content: Content) -> Vec<u8> {
    let mut bytes = Vec::new();
    vdb::write(&mut bytes, &[Dense { name: "density".into(), lattice, content }]).unwrap();
    bytes
}

fn lattice(size: Vec3) -> Lattice {
    Lattice::new(vec3(1.0, -2.0, 0.3), size * 0.1, 0.1, Default::default()).unwrap()
}

#[test]
fn what_is_written_is_read_back_exactly() {
    let mut random = fastrand::Rng::with_seed(2);
    for size in [vec3(1.0, 1.0, 1.0), vec3(140.0, 19.0, 17.0), vec3(4100.0, 3.0, 0.0)] {
        let lattice = lattice(size);
        let mut value = |row| match lattice.place(row)[0] / 20 % 4 {
            0 => random.f32() - 0.5,
            1 => 0.0,
            2 => 2.5,
            _ => f32::from(random.u8(..3)),
        };
        let [x, y, z] = [(); 3].map(|()| Vec::from_iter((0..lattice.len()).map(&mut value)));
        for content in [Content::Amount(&x), Content::Distance(&x), Content::Vector([&x, &y, &z])] {
            let grid = Archive::parse(&written(&lattice, content)).unwrap().grid("").unwrap();
            // Far along the longest, a position is too coarse to hit a centre.
            let slack = if size.x > 1000.0 { 2e-3 } else { 0.0 };
            for row in 0..lattice.len() {
                let [y, z] = if grid.is_vector() { [y[row], z[row]] } else { [0.0; 2] };
                let found = grid.sample(lattice.centre(lattice.place(row)));
                assert!(found.abs_diff_eq(vec3(x[row], y, z), slack), "{size}: row {row}");
            }
        }
    }
}

#[test]
fn empty_and_even_space_takes_no_room() {
    let lattice = lattice(Vec3::splat(64.0));
    let values = Vec::from_iter((0..lattice.len()).map(|row| f32::from(row % 64 < 32)));
    assert!(written(&lattice, Content::Amount(&values)).len() < 11_000);
}

/// The field `air`, fitted to a file's grid and filled from it.
fn fitted(folder: &std::path::Path, values: &str) -> Graph {
    let text = format!(
        r#"{{"floe": 2, "clouds": ["air"], "nodes": {{
            "file": {{"type": "volume_from_file", "values": {{{values}}}}},
            "fill": {{"type": "set", "values": {{"name": "found"}}, "wires": {{"value": "file"}}}},
            "air": {{"type": "field", "wires": {{"centre": "file.centre", "size": "file.size",
                "voxel": "file.voxel", "steps": "fill"}}}}}}}}"#
    );
    Graph { assets: Assets::new(folder), ..Graph::parse(&text) }
}

#[test]
fn a_field_is_fitted_to_a_grid_that_is_scaled_and_stood_up() {
    let folder = root("tests/fixtures/files");
    let air = fitted(&folder, r#""path": "kinds.vdb", "scale": 2, "up": "z""#).run(1);
    assert_eq!(air.first().lattice().unwrap().size, [17, 7, 9]);
    for (at, found) in air.vectors("position").into_iter().zip(air.scalars("found")) {
        assert_eq!(found, ramp(vec3(at.x, -at.z, at.y) / 2.0));
    }
    let values = r#""path": "kinds.vdb", "grid": "vel", "scale": 2, "up": "z""#;
    let air = fitted(&folder, values).run(1);
    let middle = air.first().lattice().unwrap().row([5, 3, 4]);
    assert_eq!(air.vectors("found")[middle], air.vectors("position")[middle]);
}

#[test]
fn a_sequence_plays_blends_loops_and_names_a_bad_file() {
    let (folder, lattice) = (tempfile::tempdir().unwrap(), lattice(Vec3::splat(2.0)));
    for (number, value) in [(11, 1.0), (12, 2.0), (14, 6.0)] {
        let bytes = written(&lattice, Content::Amount(&[value; 8]));
        fs::write(folder.path().join(format!("a{number}.vdb")), bytes).unwrap();
    }
    let played = |graph: Graph| {
        let mut air = graph.start();
        [(); 6].map(|()| air.step().map(|()| air.scalars("found")[0]).unwrap())
    };
    let graph = || fitted(folder.path(), r#""path": "a##.vdb""#);
    assert_eq!(played(graph()), [1.0, 2.0, 4.0, 6.0, 1.0, 2.0]);
    assert_eq!(played(graph().value("file", "play", "once")), [1.0, 2.0, 4.0, 6.0, 6.0, 6.0]);
    assert_eq!(played(graph().value("file", "frame", 1.5)), [1.5; 6]);

    fs::write(folder.path().join("a12.vdb"), &fixture("kinds.vdb")[..500]).unwrap();
    let problem = graph().run(1).step().unwrap_err().to_string();
    assert!(problem.contains("a12.vdb") && problem.contains("cut short"), "{problem}");
}

#[test]
fn a_wrong_name_or_file_is_refused_with_what_there_is() {
    let problems = |values| fitted(&root("tests/fixtures/files"), values).problems();
    let misspelt = problems(r#""path": "kinds.vdb", "grid": "densty""#);
    assert!(misspelt.contains("no grid `densty`") && misspelt.contains("`density`"), "{misspelt}");
    assert!(problems(r#""path": "sail.glb""#).contains("it is not an OpenVDB file"));
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_refused() {
    for bytes in ["ramp_zip.vdb", "ramp_streamed.vdb"].map(fixture) {
        for length in (0..bytes.len()).step_by(97) {
            assert!(Archive::parse(&bytes[..length]).is_err(), "{length}");
        }
    }
}

/// Most of a file is masks that are empty, so only its other bytes are changed.
#[test]
fn damaged_values_are_refused_or_read_but_never_panic() {
    let (whole, mut random) = (fixture("kinds.vdb"), fastrand::Rng::with_seed(3));
    let telling = Vec::from_iter((0..whole.len()).filter(|&at| whole[at] != 0));
    let refused = (0..150).filter(|_| {
        let mut bytes = whole.clone();
        (0..8).for_each(|_| bytes[*random.choice(&telling).unwrap()] = random.u8(..));
        let Ok(archive) = Archive::parse(&bytes) else { return true };
        let sampled = |name| archive.grid(name).map(|grid| grid.sample(grid.bounds().centre()));
        archive.names().map(sampled).filter(Result::is_err).count() > 0
    });
    assert!(refused.count() > 30);
}
