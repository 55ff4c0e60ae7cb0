use std::path::Path;

use floe_graph_core::geometry::{Mesh, shapes};
use floe_graph_core::io::import::Model;
use floe_tests::root;

use super::*;
use crate::surfaces::{example_on, saved};

/// The pairs of a square of particles that are next to each other.
fn weave(side: usize) -> impl Iterator<Item = [usize; 2]> {
    let across = (0..side * side).filter(move |at| at % side + 1 < side).map(|at| [at, at + 1]);
    across.chain((0..side * (side - 1)).map(move |at| [at, at + side]))
}

/// How often the mesh wraps round a point, by the sum of its triangles' solid angles.
fn winding(mesh: &Mesh, point: Vec3) -> f64 {
    let angle = |triangle: usize| {
        let [a, b, c] =
            mesh.corners(triangle).map(|at| (at.as_dvec3() - point.as_dvec3()).normalize());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    (0..mesh.triangles().len()).map(angle).sum::<f64>() / std::f64::consts::TAU
}

fn drapes(file: &Path, side: usize) {
    let model = Model::open(file).unwrap();
    let mesh = model.mesh();
    let mut run = example_on("cloth", file).parameter("resolution", side as i32).run(1);
    let flat = run.vectors("position");
    run.run(239);
    let places = run.vectors("position");
    let strain =
        |[a, b]: [usize; 2]| places[a].distance(places[b]) / flat[a].distance(flat[b]) - 1.0;
    let stretch = mean(weave(side).map(|pair| strain(pair).abs()));
    // Round a closed mesh the number is whole.
    let is_inside = |&&place: &&Vec3| {
        let turns = winding(mesh, place).abs();
        turns > 0.5 && (turns - turns.round()).abs() < 1e-4
    };
    let inside = places.iter().filter(is_inside).count();
    let spacing = flat[0].distance(flat[1]);
    let touching = places.iter().filter(|&&place| mesh.closest(place, spacing).is_some()).count();
    println!("{}: stretched {stretch}, {inside} inside, {touching} touch", file.display());
    assert!(stretch < 0.02 && inside == 0 && touching > 0, "{}", file.display());
}

#[test]
fn cloth_drapes_over_meshes_of_any_size_and_stays_outside() {
    let meshes = [
        shapes::cuboid(Vec3::new(0.1, 0.2, 0.05), 1),
        shapes::torus(1.0, 0.35, 24),
        shapes::sphere(40.0, 12),
    ];
    meshes.into_iter().for_each(|mesh| drapes(saved(&mesh.unwrap()).path(), 24));
}

#[test]
#[ignore = "needs the sample meshes in ../shared/meshes"]
fn cloth_drapes_over_every_sample_mesh() {
    let table = std::fs::read_to_string(root("../shared/meshes/expected.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|line| Vec::from_iter(line.split('\t')));
    let files = Vec::from_iter(rows.filter(|row| row[1] != "0").map(|row| row[0]));
    assert!(files.len() > 20);
    files.iter().for_each(|file| drapes(&root(&format!("../shared/meshes/{file}")), 40));
}

#[test]
fn a_large_cloth_gives_the_same_bits_on_any_number_of_threads() {
    on_any_threads(&Graph::example("cloth").parameter("resolution", 110), 16);
}

const SIDE: usize = 21;

/// A sheet of 1 m², turned by `rotation`, under `forces`.
fn sheet(rotation: [i32; 3], forces: &str, solver: Value) -> Graph {
    let nodes = json!({
        "flat": n("plane_mesh", json!({ "width": 1, "depth": 1, "divisions": SIDE - 1 })),
        "sheet": n("transform_mesh", json!({ "mesh": "<flat", "rotation": rotation })),
        "join": n("make_links", json!({ "cloud": "links" })), "cover": n("make_faces", json!({ "cloud": "faces" })),
        "emit": n("emit_vertices", json!({ "mesh": "<sheet", "connect": "<join cover" })),
        "fall": plain("gravity"), "wind": plain("wind_on_faces"), "time": plain("time"),
        "top": x("@home.y > 0.49", ""), "level": x("position.y + 0.55", ""),
        "floor": n("collide_zone", json!({ "distance": "<level", "normal": [0, 1, 0], "friction": 1 })),
        "round": n("sphere_mesh", json!({ "radius": 0.2, "segments": 24 })),
        "centre": x("[0, 0.05, min(time * 3 - 0.5, 0.25)]", "time"),
        "ball": n("transform_mesh", json!({ "mesh": "<round", "position": "<centre" })),
        "hit": n("collide_mesh", json!({ "mesh": "<ball", "friction": 0.5 })),
        "inside": n("inside_mesh", json!({ "mesh": "<ball" })), "note": set("inside", "inside"),
        "solve": n("rope_and_cloth", solver), "rip": plain("tear_faces"),
    });
    graph(&[("p", &format!("emit {forces} solve rip note")), ("links", ""), ("faces", "")], nodes)
}

#[test]
fn a_moving_mesh_pushes_a_curtain_and_never_holds_a_particle() {
    for fps in [24, 120] {
        let curtain = sheet([90, 0, 0], "fall", json!({ "pinned": "<top", "colliders": "<hit" }));
        let mut run = curtain.fps(fps.into()).start();
        for _ in 0..fps / 3 {
            run.run(1);
            assert!(run.integers("inside").iter().all(|&inside| inside == 0), "{fps}");
        }
        assert!(run.vectors("position")[SIDE * SIDE / 2].z > 0.3, "{fps}");
    }
}

#[test]
fn a_curtain_that_cannot_bear_its_weight_tears_and_falls_and_leaves_no_face_across_the_tear() {
    let hung = |strength: f32| {
        sheet([90, 0, 0], "fall", json!({ "pinned": "<top", "strength": strength })).run(60)
    };
    let weight = 9.81 * (SIDE - 1) as f32;
    assert_eq!(cloud(&hung(3.0 * weight), "faces").len(), 800);
    let run = hung(0.7 * weight);
    let (places, faces) = (run.vectors("position"), cloud(&run, "faces"));
    let is_short = |[a, b]: [i32; 2]| places[a as usize].distance(places[b as usize]) < 0.125;
    assert!((300..800).contains(&faces.len()) && ends(faces).into_iter().all(is_short));
    assert!(places.iter().any(|at| at.y < -3.0) && top_speed(&run) < 12.0, "{}", top_speed(&run));
}

/// How many edges of the weave pass through a face.
fn crossings(run: &Simulation) -> usize {
    let (places, faces) = (run.vectors("position"), cloud(run, "faces"));
    let corners = ["a", "b", "c"].map(|corner| faces.integers(corner).unwrap());
    let crosses = |[p, q]: [usize; 2], face: usize| {
        let ids = corners.map(|corner| corner[face] as usize);
        if (places[p].x - places[ids[0]].x).abs() > 0.2 {
            return false;
        }
        let (way, [a, b, c]) = (places[q] - places[p], ids.map(|at| places[at] - places[p]));
        let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| way.dot(from.cross(to)) > 0.0);
        let normal = (b - a).cross(c - a);
        let is_apart = !ids.contains(&p) && !ids.contains(&q);
        is_apart
            && sides == [sides[0]; 3]
            && (0.0..1.0).contains(&(a.dot(normal) / way.dot(normal)))
    };
    weave(SIDE).map(|edge| (0..faces.len()).filter(|&face| crosses(edge, face)).count()).sum()
}

#[test]
fn a_cloth_that_falls_in_a_heap_does_not_pass_through_itself() {
    let most_crossings = |rotation: [i32; 3], is_on: bool| {
        let solver = json!({ "colliders": "<floor", "collide_self": is_on });
        let mut run = sheet(rotation, "fall", solver).run(20);
        let crossed = (0..10).map(|_| {
            run.run(10);
            crossings(&run)
        });
        crossed.max().unwrap()
    };
    assert!(most_crossings([86, 0, 8], false) > 10);
    for rotation in
        [84, 85, 86].into_iter().flat_map(|tilt| [8, 30, 40].map(|turn| [tilt, 0, turn]))
    {
        assert_eq!(most_crossings(rotation, true), 0, "{rotation:?}");
    }
}

#[test]
fn a_sheet_sinks_through_the_air_at_the_speed_of_a_plate() {
    // ½ ρ C v² = weight × g, with C = 1.2.
    let expected = (0.2 * 9.81 / (0.5 * 1.2 * 1.2f32)).sqrt();
    for fps in [30, 240] {
        let run = sheet([0; 3], "fall wind", json!({})).fps(fps.into()).run(fps);
        let speed = -mean(run.vectors("velocity").iter().map(|velocity| velocity.y));
        assert!((speed / expected - 1.0).abs() < 0.02, "{speed} at {fps}");
    }
}

#[test]
fn a_diagonal_gives_way_at_the_same_force_however_seldom_it_is_pulled() {
    // The less it may stretch, the more substeps go by between two pulls.
    for (stretch, fps) in [(0.05, 240), (0.01, 60), (0.001, 24)] {
        let curtain = sheet([90, 0, 45], "fall", json!({ "pinned": "<top", "stretch": stretch }));
        let run = curtain.fps(fps.into()).run(fps / 4);
        let links = cloud(&run, "links");
        let ([tensions], kinds) =
            (links.floats("tension").unwrap(), links.integers("kind").unwrap());
        let [gives] = run.first().floats("give").unwrap();
        let yielding =
            ends(links).into_iter().zip(tensions).zip(kinds).filter(|(_, kind)| **kind == 1);
        let yielding = yielding
            .map(|(([a, b], tension), _)| tension.abs() * (gives[a as usize] + gives[b as usize]));
        let most = yielding.fold(0.0, f32::max);
        assert!((most - 20.0).abs() < 0.01, "{most} m/s² for {stretch} at {fps}");
    }
}
