//! Fields and meshes for other programs: OpenVDB, OBJ, and a row for each voxel.

use floe_graph_core::io::import::Model;
use floe_graph_core::io::vdb::Archive;
use glam::{Vec3, Vec4, vec3};
use serde_json::json;

use super::bench::{Bench, add_step, peer, root};
use crate::cli::Outcome;

/// The fountain, and two fields: `solid`, with a distance, and `air`, with all kinds of attribute.
fn with_fields() -> Bench {
    Bench::changed(|graph| {
        let air = [
            ("density", "max(1 - length(position - [1, 2, 3]), 0) * frame"),
            ("velocity", "position.x > 1 ? position.zxy : [0, 0, 0]"),
            ("heat", "position.x > 0 ? 2.5 : -1"),
            ("lit", "position.y > 2"),
            ("tint", "[1, 0.5, position.z, 0.25]"),
        ];
        let solid = [("distance", "length(position) - 0.7"), ("heat", "position.y")];
        graph["nodes"]["clock"] = json!({ "type": "frame" });
        for (field, centre, voxel, sets) in
            [("solid", [0; 3], 0.25, &solid[..]), ("air", [1, 2, 3], 0.125, &air)]
        {
            let nodes = &mut graph["nodes"];
            let steps = Vec::from_iter(sets.iter().map(|(name, formula)| {
                let (value, set) = (format!("{field}_{name}"), format!("set_{field}_{name}"));
                nodes[&value] = json!({ "type": "expression", "values": { "formula": formula } });
                if formula.contains("frame") {
                    nodes[&value]["wires"] = json!({ "frame": "clock" });
                }
                let values = json!({ "name": name });
                nodes[&set] =
                    json!({ "type": "set", "values": values, "wires": { "value": value } });
                set
            }));
            let values = json!({ "centre": centre, "size": [3, 2.5, 2], "voxel": voxel });
            nodes[field] =
                json!({ "type": "field", "values": values, "wires": { "steps": steps } });
            graph["clouds"].as_array_mut().unwrap().push(field.into());
        }
    })
}

fn archive(bench: &Bench, name: &str) -> Archive {
    Archive::parse(&std::fs::read(bench.path(name)).unwrap()).unwrap()
}

#[test]
fn each_attribute_of_each_field_is_a_grid_with_a_name_of_its_own() {
    let bench = with_fields();
    bench.floe("run g.floe --frames 3 --out v/#.vdb").ok();
    assert_eq!(bench.list("v"), ["1.vdb", "2.vdb", "3.vdb"]);
    let all = archive(&bench, "v/2.vdb");
    let names = "density distance heat air_heat velocity lit tint tint_alpha solid_velocity";
    assert_eq!(Vec::from_iter(all.names()).join(" "), names);
    let at = vec3(1.0625, 2.0625, 3.0625);
    let value = |name| all.grid(name).unwrap().sample(at);
    assert!((value("density").x - 2.0 * (1.0 - 0.0625 * 3_f32.sqrt())).abs() < 1e-6);
    assert_eq!([value("velocity"), value("tint")], [vec3(at.z, at.x, at.y), vec3(1.0, 0.5, at.z)]);
    assert_eq!(["air_heat", "lit", "tint_alpha"].map(|name| value(name).x), [2.5, 1.0, 0.25]);
    assert!(all.grid("distance").unwrap().is_level_set);

    bench.floe("run g.floe --cloud solid --out one.vdb").ok();
    assert!(archive(&bench, "one.vdb").names().eq(["distance", "heat", "velocity"]));
}

#[test]
fn particles_are_no_volume_and_no_mesh() {
    with_fields()
        .floe("run g.floe --cloud drops --out a.vdb")
        .fails(1, &["`drops`", "not a field"]);
    let bench = Bench::fountain();
    bench.floe("run g.floe --out a.vdb").fails(1, &["the graph has no field"]);
    bench.floe("run g.floe --out a.obj").fails(1, &["frame 12 draws no mesh"]);
    assert_eq!(bench.list(""), ["g.floe"]);
    assert!(bench.floe("run g.floe --out o/#.obj").err.contains("no frame draws a mesh"));
}

#[test]
fn a_table_of_a_field_has_a_row_for_each_voxel() {
    let bench = with_fields();
    let summary = bench.floe("run g.floe --cloud solid --out a.csv").ok();
    assert!(summary.contains("voxels in solid: 960\n") && summary.contains("particles in drops"));
    let table = bench.text("a.csv");
    assert_eq!(table.lines().count(), 1 + 960);
    assert!(table.starts_with("id,position.x,position.y,position.z,velocity.x"));
    assert!(table.lines().nth(2).unwrap().starts_with("1,-1.125,-1.125,-0.875,0.0,"), "{table}");
}

/// The fountain with a red ball, and a small cube on each drop.
fn with_meshes() -> Bench {
    Bench::changed(|graph| {
        graph["nodes"]["ball"] = json!({ "type": "sphere_mesh" });
        graph["nodes"]["cube"] = json!({ "type": "box_mesh" });
        for (id, alpha) in [("red", 1), ("unseen", 0)] {
            let values = json!({ "colour": [1, 0.2, 0, alpha] });
            add_step(
                graph,
                id,
                json!({ "type": "draw_mesh", "values": values, "wires": { "mesh": "ball" } }),
            );
        }
        let values = json!({ "size": 0.1 });
        add_step(
            graph,
            "cubes",
            json!({ "type": "draw_instances", "values": values, "wires": { "mesh": "cube" } }),
        );
    })
}

#[test]
fn an_obj_file_has_each_mesh_and_each_copy_as_it_is_drawn() {
    let bench = with_meshes();
    let drops =
        bench.floe("run g.floe --json --out a.obj").json()["clouds"]["drops"]["count"].take();
    let text = bench.text("a.obj");
    let objects = Vec::from_iter(text.split("\no ").skip(1));
    assert!(objects.iter().map(|it| it.lines().next().unwrap()).eq(["red", "cubes"]));
    assert_eq!(objects[1].matches("\nf ").count() as u64, 12 * drops.as_u64().unwrap());

    let model = Model::open(&bench.path("a.obj")).unwrap();
    let (mesh, in_ball) = (model.mesh(), objects[0].matches("\nv ").count());
    assert!(mesh.colours().unwrap()[0].abs_diff_eq(Vec4::new(1.0, 0.2, 0.0, 1.0), 1e-3));
    assert!(objects[0].matches("\nvn ").count() == in_ball);
    bench.floe("run g.floe --out a.csv").ok();
    let first = bench.text("a.csv").lines().nth(1).unwrap().to_owned();
    let first = Vec::from_iter(first.split(',').skip(1).take(3).map(|it| it.parse().unwrap()));
    let corner = mesh.positions()[in_ball].distance(Vec3::from_slice(&first));
    assert!((corner - 0.1 * 3_f32.sqrt()).abs() < 1e-4, "{corner}");
}

fn check(mut python: std::process::Command, mode: &str) {
    let bench = with_fields();
    for out in ["a.vdb", "air.csv --cloud air", "solid.csv --cloud solid"] {
        bench.floe(&format!("run g.floe --out {out}")).ok();
    }
    with_meshes().floe(&format!("run g.floe --out {}", bench.path("a.obj").display())).ok();
    python.arg(root("app/tests/app/output/check_volumes.py")).arg(mode).arg(bench.path(""));
    assert!(Outcome::of(&mut python).ok().contains("all agree"));
}

#[test]
#[ignore = "needs Debian's python3-openvdb"]
fn openvdb_reads_every_voxel_in_its_place() {
    check(std::process::Command::new("/usr/bin/python3"), "openvdb");
}

#[test]
#[ignore = "needs Blender"]
fn blender_reads_the_grids_and_the_meshes() {
    check(peer("blender/bin/python"), "blender");
}
