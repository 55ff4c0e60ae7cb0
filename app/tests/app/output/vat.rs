//! Vertex animation textures. `check_vat.py` plays them as the manual's shader does.

use std::fs;

use floe_graph_core::geometry::{Map, Material};
use floe_graph_core::io::import::Model;
use serde_json::{Value, json};

use super::bench::{Bench, peer, root};
use crate::cli::Outcome;

/// Each one's name, its graph and options, and the kinds of its parts.
const SCENES: [(&str, &str, &[&str]); 8] = [
    ("cloth", "cloth.floe --set resolution=12 --frames 8 --fps 10", &["deforming", "still"]),
    ("crowd", "ants.floe --set count=3 --frames 3", &["deforming"]),
    ("liquid", "dam_break.floe --set spacing=0.12 --frames 5 --fps 10", &["soup", "still"]),
    ("torn", "net.floe", &["soup"]),
    ("cubes", "pieces.floe", &["rigid"]),
    ("mirrored", "pieces.floe --set boxes=true", &["rigid"]),
    ("figures", "figures.floe", &["deforming"]),
    ("quads", "pieces.floe --set shape=soft", &["quads"]),
];

fn bench() -> Bench {
    let bench = Bench::fountain();
    floe_examples::write_to(&bench.path("")).unwrap();
    fs::write(bench.path("pieces.floe"), include_str!("cases/vat_pieces.floe")).unwrap();
    fs::write(bench.path("net.floe"), include_str!("cases/net.floe")).unwrap();
    fs::write(bench.path("figures.floe"), include_str!("cases/vat_figures.floe")).unwrap();
    bench
}

fn description(bench: &Bench, name: &str) -> Value {
    serde_json::from_str(&bench.text(name)).unwrap()
}

#[test]
fn each_layer_becomes_the_least_kind_that_can_play_it() {
    let bench = bench();
    for (name, run, kinds) in SCENES {
        for threads in [1, 2] {
            bench.floe(&format!("run {run} --threads {threads} --out {threads}/{name}/a.glb")).ok();
        }
        let json = description(&bench, &format!("1/{name}/a.json"));
        let parts = json["parts"].as_array().unwrap();
        let mut found = Vec::from_iter(parts.iter().map(|part| part["kind"].as_str().unwrap()));
        found.sort_unstable();
        found.dedup();
        assert_eq!(found, kinds, "{name}");

        let textures = parts.iter().flat_map(|part| part["textures"].as_object().unwrap().values());
        let textures = textures.map(|texture| texture["file"].as_str().unwrap());
        let mut files = Vec::from_iter(textures.chain(["a.glb", "a.json"]));
        files.sort_unstable();
        assert_eq!(bench.list(&format!("1/{name}")), files);
        for file in files {
            let [one, two] = [1, 2].map(|it| fs::read(bench.path(&format!("{it}/{name}/{file}"))));
            assert!(one.unwrap() == two.unwrap(), "{name}: {file}");
        }
        assert!(Model::open(&bench.path(&format!("1/{name}/a.glb"))).unwrap().mesh().area() > 0.0);
    }
}

#[test]
fn slots_are_used_again_and_rows_wrap_within_the_side() {
    // Ten are born in each frame and live for eight, and a slot then rests for one.
    let bench = Bench::fountain();
    bench.floe("run g.floe --frames 20 --texture-side 50 --out a.glb").ok();
    let part = &description(&bench, "a.json")["parts"][0];
    assert!((80..=100).contains(&part["slots"].as_u64().unwrap()), "{part}");
    assert_eq!((&part["rows_per_frame"], &part["size"][1]), (&json!(2), &json!(40)));
    assert!(part["size"][0].as_u64().unwrap() <= 50);
}

#[test]
fn what_is_too_large_is_refused_at_once_and_nothing_is_written() {
    let bench = Bench::fountain();
    bench.floe("run g.floe --out out/a.glb").ok();
    let before = bench.text("out/a.json");
    for (options, status, cause) in [
        ("--frames 99999999 --out out/a.glb", 1, "holds at most 8192 frames"),
        ("--frames 8000 --set rate=400000 --out out/a.glb", 1, "by frame 1, `look` (quads)"),
        ("--set speed=900000 --textures half --out out/a.glb", 1, "half floats end at 65504"),
        ("--set rate=0 --out out/a.glb", 1, "no frame shows"),
        ("--out out/a#.glb", 2, "leave out every #"),
        ("--state out/s --out out/a.glb", 2, "one file holds all the frames"),
        ("--textures png --out out/a.ply", 2, "with a .glb"),
    ] {
        bench.floe(&format!("run g.floe {options}")).fails(status, &[cause]);
    }
    assert_eq!((bench.text("out/a.json"), bench.list("out").len()), (before, 5));

    // The second of the textures cannot be written, and so neither is the first.
    fs::create_dir_all(bench.path("new/a_look_scale.exr")).unwrap();
    bench.floe("run g.floe --out new/a.glb").fails(1, &["a_look_scale.exr", "it is a folder"]);
    assert_eq!(bench.list("new"), ["a_look_scale.exr"]);
}

#[test]
fn no_input_is_replaced_and_what_is_left_out_is_named() {
    let bench = bench();
    bench.floe("run ants.floe --out assets/hound.glb").fails(1, &["which this run reads"]);
    let outcome = bench.floe("run net.floe --out a.glb");
    assert!(outcome.err.contains("`draw_links` is left out"), "{}", outcome.err);
    outcome.ok();
}

#[test]
fn the_mesh_has_the_materials_and_pictures_of_what_it_copies() {
    let bench = bench();
    bench.floe("run figures.floe --out a.glb").ok();
    let [own, copies] = ["assets/figure.glb", "a.glb"].map(|name| {
        let model = Model::open(&bench.path(name)).unwrap();
        let look = |it: &Material| {
            let picture = |map: &Option<Map>| map.as_ref().map(|map| map.image.to_srgb8());
            (picture(&it.texture), picture(&it.emission_texture), it.roughness, it.metallic)
        };
        Vec::from_iter(model.mesh().materials().iter().map(look))
    });
    assert!(own.iter().any(|material| material.0.is_some()));
    assert!(own.len() == copies.len() && own.iter().all(|material| copies.contains(material)));
}

fn check(python: &str, reader: &str, kinds: [&str; 2]) {
    let bench = bench();
    for (name, run, _) in SCENES {
        bench.floe(&format!("run {run} --out {name}/##.obj")).ok();
        bench.floe(&format!("run {run} --out {name}/##.csv")).ok();
        for kind in kinds {
            // Narrow enough that rows wrap.
            let side = if run.starts_with("pieces") { 30 } else { 1000 };
            let options = format!("--textures {kind} --texture-side {side}");
            bench.floe(&format!("run {run} {options} --out {name}/{kind}.glb")).ok();
        }
    }
    let mut python = peer(python);
    python.arg(root("app/tests/app/output/check_vat.py")).arg(reader).arg(bench.path(""));
    let said = Outcome::of(&mut python).ok();
    println!("{said}");
    assert!(said.contains(&format!("{} animations agree", 2 * SCENES.len())));
}

#[test]
#[ignore = "needs Python with NumPy and OpenEXR"]
fn numpy_plays_the_exr_textures_as_the_obj_sequence_has_it() {
    check("pipeline/bin/python", "openexr", ["float", "half"]);
}

#[test]
#[ignore = "needs Blender"]
fn so_it_does_with_the_mesh_and_the_textures_that_blender_imports() {
    check("blender/bin/python", "blender", ["float", "png"]);
}
