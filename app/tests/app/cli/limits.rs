//! Past each limit comes a clear refusal, also with little memory to refuse it in.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use floe_graph_core::base::limits;
use serde_json::{Value, json};

use super::{DRIFT, Outcome, folder_with};

/// Runs the program within 1 GB of address space.
fn confined(folder: &Path, arguments: &str) -> Outcome {
    let script = format!("ulimit -v 1000000 && exec \"$0\" {arguments} --frames 1 --threads 2");
    Outcome::of(Command::new("sh").current_dir(folder).args([
        "-c",
        &script,
        env!("CARGO_BIN_EXE_floe"),
    ]))
}

/// One cloud that runs the node `it`.
fn graph(mut nodes: Value, compounds: Value) -> String {
    nodes["p"] = json!({ "type": "cloud", "wires": { "steps": "it" } });
    json!({ "floe": 1, "nodes": nodes, "compounds": compounds }).to_string()
}

#[track_caller]
fn assert_refused(nodes: Value, compounds: Value, cause: &str) {
    let folder = folder_with(&[("a.floe", &graph(nodes, compounds))]);
    let outcome = confined(folder.path(), "run a.floe");
    outcome.fails(1, &["a.floe", cause]);
    assert!(outcome.err.len() < 10_000, "a message of {} bytes", outcome.err.len());
}

/// Compounds `0`, `1` and so on, each of which runs the next several times.
fn nest(depth: usize, uses: usize) -> Value {
    let compound = |level: usize| {
        let ids: Vec<String> =
            (0..uses).filter(|_| level < depth).map(|i| format!("n{i}")).collect();
        let next = json!({ "type": format!("compound:{}", level + 1) });
        let mut nodes: Value = ids.iter().map(|id| (id, next.clone())).collect();
        nodes["out"] = json!({ "type": "outputs", "wires": { "go": ids } });
        (
            level.to_string(),
            json!({ "outputs": [{ "id": "go", "type": "execute" }], "nodes": nodes }),
        )
    };
    (0..=depth).map(compound).collect()
}

#[test]
fn too_many_particles_for_the_limit_or_for_memory_are_refused() {
    let folder = folder_with(&[("a.floe", DRIFT)]);
    let run = |options: &str| confined(folder.path(), &format!("run a.floe {options}"));
    run("").ok();
    run("--set count=2000000000").fails(1, &["the limit is 50000000", "--max-particles"]);
    run("--set count=2000000000 --max-particles 2000000000").fails(1, &["memory"]);
    run("--set count=49000000").fails(1, &["memory"]);
}

#[test]
fn compounds_that_nest_too_deep_multiply_too_far_or_contain_themselves_are_refused() {
    let nodes = || json!({ "it": { "type": "compound:0" } });
    assert_refused(nodes(), nest(limits::NESTING + 1, 1), "nested more than 32 deep");
    assert_refused(nodes(), nest(20, 10), "200000");
    let mut circle = nest(2, 1);
    circle["1"]["nodes"]["n0"]["type"] = "compound:0".into();
    assert_refused(nodes(), circle, "itself");
}

#[test]
fn repeats_that_are_too_many_alone_or_together_are_refused() {
    let repeat = |count, steps| json!({ "type": "repeat", "values": { "count": count }, "wires": { "steps": steps } });
    let step = json!({ "type": "simulate" });
    let nodes = json!({ "it": repeat(1_000_001, "step"), "step": step });
    assert_refused(nodes, json!({}), "limit is 1000000");
    let [it, a, b] = ["a", "b", "step"].map(|steps| repeat(1000, steps));
    let nodes = json!({ "it": it, "a": a, "b": b, "step": step });
    assert_refused(nodes, json!({}), "limit is 1000000");
    // Short ones are written out.
    let [it, a, b, c] = ["a", "b", "c", "d"].map(|steps| repeat(15, steps));
    let nodes = json!({ "it": it, "a": a, "b": b, "c": c, "d": repeat(15, "step"), "step": step });
    assert_refused(nodes, json!({}), &format!("{} operations", limits::WORK));
}

#[test]
fn too_long_a_chain_of_wires_and_too_deep_a_formula_are_refused() {
    let link = |i: usize| {
        (format!("n{i}"), json!({ "type": "negate", "wires": { "value": format!("n{}", i + 1) } }))
    };
    let mut nodes: Value = (0..50_000).map(link).collect();
    nodes["n50000"] = json!({ "type": "get_size" });
    let store = json!({ "type": "set_size", "wires": { "size": "n0" } });
    nodes["it"] = store.clone();
    assert_refused(nodes, json!({}), "2000 nodes lie in one chain");
    let formula = json!({ "type": "expression", "values": { "formula": "(".repeat(100_000) } });
    assert_refused(json!({ "it": store, "n0": formula }), json!({}), "200");
}

#[test]
fn too_large_a_grid_or_generated_mesh_is_refused() {
    let grid = json!({ "type": "cell_grid", "values": { "width": 100_000, "height": 100_000 } });
    let sweep = json!({ "type": "cell_sweep", "wires": { "grid": "grid" } });
    assert_refused(json!({ "it": sweep, "grid": grid }), json!({}), "268435456");
    let mesh = json!({ "type": "sphere_mesh", "values": { "segments": 1_000_000 } });
    let draw = json!({ "type": "draw_mesh", "wires": { "mesh": "mesh" } });
    assert_refused(json!({ "it": draw, "mesh": mesh }), json!({}), "50000000");
}

#[test]
fn too_large_a_picture_is_refused() {
    let folder = folder_with(&[("a.floe", DRIFT)]);
    confined(folder.path(), "render a.floe --out a.png --size 100000x100000").fails(1, &["16384"]);
    confined(folder.path(), "render a.floe --out a.png --size 16384x16384").fails(1, &["memory"]);
    let sheet = "render a.floe --out a.png --sheet --loop 256 --size 1000x1000";
    confined(folder.path(), sheet).fails(1, &["16000x16000", "memory"]);
}

#[test]
fn a_mesh_within_the_limit_that_does_not_fit_in_memory_is_refused() {
    const MILLION: usize = 1_000_000;
    let refused = |mesh: Value| {
        let draw = json!({ "type": "draw_mesh", "wires": { "mesh": "mesh" } });
        assert_refused(json!({ "it": draw, "mesh": mesh }), json!({}), "does not fit in memory");
    };
    refused(json!({ "type": "sphere_mesh", "values": { "segments": 7000 } }));

    let obj = format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{}", "f 1 2 3\n".repeat(12 * MILLION));
    let stl = [&[0; 80][..], &(4 * MILLION as u32).to_le_bytes()].concat();
    let ply = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty uchar x\n\
         property uchar y\nproperty uchar z\nend_header\n",
        30 * MILLION
    );
    // A small file, whose one mesh is shown many times.
    let gltf = json!({
        "asset": { "version": "2.0" },
        "nodes": vec![json!({ "mesh": 0 }); 1500],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "componentType": 5126, "type": "VEC3", "count": 30_000 }],
        "buffers": [{ "byteLength": 999, "uri": format!("data:;base64,{}", "AAAA".repeat(333)) }],
    });
    let folder = folder_with(&[]);
    for (name, start, zeros) in [
        ("a.obj", obj.into_bytes(), 0),
        ("a.stl", stl, 200 * MILLION),
        ("a.ply", ply.into_bytes(), 90 * MILLION),
        ("a.gltf", gltf.to_string().into_bytes(), 0),
    ] {
        let path = folder.path().join(name);
        let mut file = fs::File::create(&path).unwrap();
        file.write_all(&start).and_then(|()| file.set_len((start.len() + zeros) as u64)).unwrap();
        refused(json!({ "type": "mesh_from_file", "values": { "path": path } }));
    }
}

#[test]
fn a_header_that_claims_a_billion_vertices_allocates_nothing() {
    let ply = |format| {
        let properties = "property float x\nproperty float y\nproperty float z";
        format!(
            "ply\nformat {format} 1.0\nelement vertex 1000000000\n{properties}\nend_header\n0 0 0\n"
        )
    };
    let stl = [&[0; 80][..], &1_000_000_000_u32.to_le_bytes(), &[0; 50]].concat();
    let folder =
        folder_with(&[("text.ply", &ply("ascii")), ("binary.ply", &ply("binary_little_endian"))]);
    fs::write(folder.path().join("binary.stl"), stl).unwrap();
    for name in ["text.ply", "binary.ply", "binary.stl"] {
        let mesh =
            json!({ "type": "mesh_from_file", "values": { "path": folder.path().join(name) } });
        let draw = json!({ "type": "draw_mesh", "wires": { "mesh": "mesh" } });
        assert_refused(json!({ "it": draw, "mesh": mesh }), json!({}), "1000000000");
    }
}

#[test]
fn an_asset_that_is_too_large_for_the_limit_or_for_memory_or_is_no_file_is_refused() {
    let emit = |path: &Path| json!({ "it": { "type": "emit_file", "values": { "path": path } } });
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::ASSET_BYTES + 1).unwrap();
    assert_refused(emit(file.path()), json!({}), "the limit is 4096 MiB");
    file.as_file().set_len(limits::ASSET_BYTES).unwrap();
    assert_refused(emit(file.path()), json!({}), "does not fit in memory");
    let folder = folder_with(&[]);
    let pipe = folder.path().join("pipe.csv");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert_refused(emit(&pipe), json!({}), "not an ordinary file");
}
