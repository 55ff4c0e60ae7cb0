//! Caches that Floe, Pixar's library and Blender write, played back.

use std::collections::BTreeMap;

use floe_graph_core::io::import::{Model, Pose};
use glam::Vec3;
use serde_json::{Value, json};

use super::bench::{Bench, add_step, peer, root};
use crate::cli::Outcome;

type Row = BTreeMap<String, String>;

fn rows(text: &str) -> Vec<Row> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

/// The text of a CSV file for each frame.
fn played(bench: &Bench, cache: &str, frames: usize, more: &str) -> Vec<String> {
    std::fs::copy(root("examples/benchmarks/playback.floe"), bench.path("play.floe")).unwrap();
    let cache = bench.path(cache);
    let options = format!("--set cache={} --frames {frames}{more}", cache.display());
    bench.floe(&format!("run play.floe {options} --out played/#.csv --keep-frames")).ok();
    (1..=frames).map(|frame| bench.text(&format!("played/{frame}.csv"))).collect()
}

/// Nothing at first, and then births and deaths, with trails.
fn fountain() -> Bench {
    Bench::changed(|graph| {
        let nodes = &mut graph["nodes"];
        nodes["clock"] = json!({ "type": "frame" });
        nodes["late"] =
            json!({ "type": "greater", "values": { "b": 1 }, "wires": { "a": "clock" } });
        nodes["start"] =
            json!({ "type": "if", "wires": { "condition": "late", "then": ["emit"] } });
        nodes["drops"]["wires"]["steps"][0] = "start".into();
        add_step(graph, "trail", json!({ "type": "trail" }));
    })
}

#[test]
fn floes_own_rows_come_back_as_they_were() {
    let bench = fountain();
    for cache in ["csv/#.csv", "ply/####.ply"] {
        bench.floe(&format!("run g.floe --frames 14 --out {cache}")).ok();
        for (frame, text) in (1..).zip(played(&bench, cache, 14, "")) {
            assert_eq!(text, bench.text(&format!("csv/{frame}.csv")), "{cache}, frame {frame}");
        }
    }
    assert!(rows(&bench.text("csv/14.csv")).iter().any(|row| row["strand[].x"].contains(',')));
    std::fs::remove_file(bench.path("ply/0009.ply")).unwrap();
    bench.floe("run play.floe --set cache=ply/####.ply").fails(1, &["`0009.ply`, is missing"]);
}

#[test]
fn floes_own_usd_comes_back_as_points_or_as_copies() {
    let bench = fountain();
    bench.floe("run g.floe --frames 14 --out csv/#.csv").ok();
    for (shape, cache) in [("point", "a.usda"), ("point", "usd/##.usda"), ("cube", "b.usda")] {
        bench.change(|graph| graph["nodes"]["look"]["values"] = json!({ "shape": shape }));
        bench.floe(&format!("run g.floe --frames 14 --out {cache}")).ok();
        for (frame, text) in (1..).zip(played(&bench, cache, 14, "")) {
            let [mut found, mut expected] =
                [text, bench.text(&format!("csv/{frame}.csv"))].map(|text| rows(&text));
            // USD has the motion, the width and a copy's turn as they are drawn.
            // Strands are a prim of their own.
            let is_own = |name: &str| {
                ["velocity", "size", "strand", "scale", "prototype"]
                    .iter()
                    .chain((shape == "cube").then_some(&"orientation"))
                    .any(|it| name.starts_with(it))
            };
            found
                .iter_mut()
                .chain(&mut expected)
                .for_each(|row| row.retain(|name, _| !is_own(name)));
            assert_eq!(found, expected, "{cache}, frame {frame}");
        }
    }
}

#[test]
fn ids_of_all_64_bits_pass_through_each_format() {
    let (bench, ids) = (Bench::fountain(), [5, (1 << 53) + 1, (1 << 60) - 1, (1_u64 << 63) + 77]);
    std::fs::write(
        bench.path("in.csv"),
        format!("id,x,y{}", ids.map(|id| format!("\n{id},1,2")).concat()),
    )
    .unwrap();
    played(&bench, "in.csv", 1, "");
    for cache in ["a.csv", "a.ply", "a.usda"] {
        bench.floe(&format!("run play.floe --set cache=in.csv --frames 1 --out {cache}")).ok();
        let found = rows(&played(&bench, cache, 1, "")[0]);
        assert_eq!(Vec::from_iter(found.iter().map(|row| row["id"].parse::<u64>().unwrap())), ids);
    }
}

/// The mesh has the writer's corners and no others, and its faces look the same way.
fn check_faces(model: &Model, frames: &[Value]) {
    let (clip, rate) = (model.clip("", 1.0).unwrap(), model.own_rate().unwrap());
    for (index, frame) in frames.iter().enumerate() {
        let mesh = match model.pose(clip, index as f64 / rate).unwrap() {
            Pose::Moved(positions) => model.mesh().deformed(positions).unwrap().into(),
            Pose::Replaced(mesh) => mesh,
        };
        let corners = |triangle: &[u32; 3]| triangle.map(|at| mesh.positions()[at as usize]).into();
        let found: Vec<Vec<Vec3>> = mesh.triangles().iter().map(corners).collect();
        let faces: Vec<Vec<[f32; 3]>> = serde_json::from_value(frame["faces"].clone()).unwrap();
        let faces =
            Vec::from_iter(faces.into_iter().map(|it| it.into_iter().map(Vec3::from).collect()));
        for (ours, theirs) in [(&found, &faces), (&faces, &found)] {
            let theirs = theirs.concat();
            let is_theirs = |corner: &Vec3| theirs.iter().any(|it| it.distance(*corner) < 1e-4);
            assert!(ours.iter().flatten().all(is_theirs), "frame {index}");
        }
        let area = |faces: &[Vec<Vec3>]| -> Vec3 {
            faces
                .iter()
                .flat_map(|it| it.windows(2).map(|side| (side[0] - it[0]).cross(side[1] - it[0])))
                .sum()
        };
        assert!(area(&found).distance(area(&faces)) < 1e-3, "frame {index}");
    }
}

/// Holds each cache to what its writer says that it has.
fn check(python: &str, writer: &str, caches: &[(&str, &str)]) {
    let bench = Bench::fountain();
    let script = root("app/tests/app/output/write_caches.py");
    Outcome::of(peer(python).arg(script).arg(writer).arg(bench.path(""))).ok();
    for (name, ending) in caches {
        let frames: Vec<Value> =
            serde_json::from_str(&bench.text(&format!("{name}.json"))).unwrap();
        let cache = format!("{name}{ending}");
        if frames[0]["faces"] != json!([]) {
            check_faces(&Model::open(&bench.path(&cache)).unwrap(), &frames);
        }
        for (frame, text) in frames.iter().zip(played(&bench, &cache, frames.len(), "")) {
            let (rows, points) = (rows(&text), frame["points"].as_object().unwrap());
            assert_eq!(rows.len(), points.len(), "{cache}");
            for row in rows {
                for (column, expected) in points[&row["id"]].as_object().unwrap() {
                    let (found, expected) =
                        (row[column].parse::<f64>(), expected.as_f64().unwrap());
                    assert!(
                        (found.unwrap() - expected).abs() < 1e-4,
                        "{cache}: {column} of {row:?} is not {expected}"
                    );
                }
            }
        }
    }
}

const ENDINGS: [&str; 3] = [".usda", ".usdc", ".usdz"];

#[test]
#[ignore = "needs Python with usd-core"]
fn what_usd_core_writes_plays_as_it_reads_it() {
    let caches = ["points", "instancer"].map(|name| ENDINGS.map(|ending| (name, ending)));
    check("pipeline/bin/python", "usd-core", caches.as_flattened());
}

#[test]
#[ignore = "needs Blender"]
fn what_blender_exports_plays_as_it_shows_it() {
    let caches = ["cloud", "vertices"].map(|name| ENDINGS.map(|ending| (name, ending)));
    check(
        "blender/bin/python",
        "blender",
        &[caches.as_flattened(), &[("vertices", "####.ply")]].concat(),
    );
}

#[test]
fn floes_own_meshes_come_back_from_obj_and_usd_with_the_frames_that_have_none() {
    let bench = fountain();
    bench.change(|graph| {
        graph["nodes"]["look"] = json!({ "type": "draw_mesh", "wires": { "mesh": "skin" } });
        graph["nodes"]["skin"] = json!({ "type": "points_to_surface", "values": { "size": 0.2 } });
    });
    let again = json!({ "floe": 2, "settings": { "fps": 20 }, "clouds": ["p"],
        "parameters": { "path": { "type": "path", "value": "" } },
        "nodes": {
            "p": { "type": "cloud", "wires": { "steps": ["look"] } },
            "look": { "type": "draw_mesh", "wires": { "mesh": "file" } },
            "file": { "type": "mesh_from_file", "parameters": { "path": "path" } } } });
    std::fs::write(bench.path("again.floe"), again.to_string()).unwrap();
    let faces = |name: String| {
        let Ok(model) = Model::open(&bench.path(&name)) else { return Vec::new() };
        let corners = model.mesh().triangles().as_flattened().iter();
        corners.map(|&at| model.mesh().positions()[at as usize]).filter(|it| it.x > -1e7).collect()
    };
    for cache in ["obj/#.obj", "all.usda"] {
        bench.floe(&format!("run g.floe --frames 4 --out {cache}")).ok();
        bench.floe(&format!("run again.floe --set path={cache} --frames 4 --out again/#.obj")).ok();
        for frame in 1..=4 {
            let expected: Vec<Vec3> = faces(format!("obj/{frame}.obj"));
            assert_eq!(expected.is_empty(), frame == 1);
            assert!(faces(format!("again/{frame}.obj")) == expected, "{cache}, frame {frame}");
        }
    }
}
