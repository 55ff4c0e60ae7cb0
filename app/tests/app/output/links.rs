//! Links and faces, from a graph to its scene and its USD file.

use std::sync::Arc;

use floe_nodes::Effect;
use floe_nodes::scene::{Layer, Mesh, Scene, Shape};
use glam::{Vec3, vec3};
use serde_json::json;

use super::drawn::{case, scenes};
use super::usd::{export, numbers};

/// Where `net.floe` has a knot in a frame.
fn knot(id: u32, frame: u32) -> Vec3 {
    vec3((id % 3) as f32, (id / 3) as f32, 0.01 * (id * frame) as f32)
}

fn layer<'a>(scene: &'a Scene, name: &str) -> Option<&'a Layer> {
    scene.layers.iter().find(|layer| layer.name == name)
}

fn sheet(scene: &Scene) -> Option<Arc<Mesh>> {
    let Shape::Mesh(poses) = &layer(scene, "draw_sheet")?.shape else { return None };
    Some(poses[0].clone())
}

#[track_caller]
fn assert_near(found: impl IntoIterator<Item = Vec3>, expected: impl IntoIterator<Item = Vec3>) {
    let (found, expected) = (Vec::from_iter(found), Vec::from_iter(expected));
    let near = found.iter().zip(&expected).all(|(a, b)| a.distance(*b) < 1e-5);
    assert!(near && found.len() == expected.len(), "{found:?}, not {expected:?}");
}

#[test]
fn links_end_at_their_particles_whichever_cloud_runs_first_and_go_with_them() {
    for clouds in [["knots", "links", "faces"], ["faces", "links", "knots"]] {
        let scenes = scenes(&case("net", |graph| graph["clouds"] = json!(clouds)), 6);
        for (frame, ids) in [(2, 0..8), (3, 1..8), (6, 0..0)] {
            let links = layer(&scenes[frame as usize - 1], "draw_links").unwrap();
            let (rows, ends) = (0..links.count, ids.flat_map(|id| [id, id + 1]));
            assert_near(
                rows.clone().map(|row| links.position(row)),
                ends.clone().map(|id| knot(id, frame)),
            );
            assert_near(
                rows.map(|row| links.colour(row).truncate()),
                ends.map(|id| vec3(id as f32 / 8.0, 0.0, 1.0)),
            );
        }
    }
}

#[test]
fn a_link_has_its_own_colour_if_it_is_given_one_and_where_chooses() {
    let bench = case("net", |graph| {
        graph["nodes"]["odd"] =
            json!({ "type": "expression", "values": { "formula": "id % 2 == 1" } });
        graph["nodes"]["draw_links"]["wires"] = json!({ "colour": "tint", "where": "odd" });
    });
    let scene = scenes(&bench, 1).remove(0);
    let links = layer(&scene, "draw_links").unwrap();
    assert!(
        (0..links.count)
            .map(|row| links.colour(row).x * 8.0)
            .eq([1.0, 1.0, 3.0, 3.0, 5.0, 5.0, 7.0, 7.0])
    );
}

#[test]
fn faces_make_a_mesh_that_moves_tears_and_vanishes() {
    let sheets = Vec::from_iter(scenes(&case("net", |_| {}), 7).iter().map(sheet));
    for (frame, firsts) in [(2, &[0, 1, 3, 4][..]), (3, &[1, 3, 4]), (5, &[1, 3, 4])] {
        let mesh = sheets[frame as usize - 1].as_ref().unwrap();
        let corners = || mesh.triangles().as_flattened().iter().map(|&vertex| vertex as usize);
        let ids = || firsts.iter().flat_map(|&id| [id, id + 1, id + 3]);
        assert_near(corners().map(|at| mesh.positions()[at]), ids().map(|id| knot(id, frame)));
        // The knots are moved by Set Position, and have no `velocity`.
        let speed = |id| Vec3::Z * 0.1 * id as f32;
        assert_near(corners().map(|at| mesh.velocities().unwrap()[at]), ids().map(speed));
        assert_near(
            corners().map(|at| mesh.uvs().unwrap()[at].extend(0.0)),
            ids().map(|id| knot(id, 0) / 2.0),
        );
        assert!(
            corners().map(|at| mesh.colours().unwrap()[at].x).eq(ids().map(|id| id as f32 / 8.0))
        );
        let normal = vec3(-0.01 * frame as f32, -0.03 * frame as f32, 1.0).normalize();
        assert_near(corners().map(|at| mesh.normals().unwrap()[at]), ids().map(|_| normal));
    }
    let rest = |frame: usize| sheets[frame - 1].as_ref().map(|mesh| mesh.rest_id());
    assert!(rest(1) == rest(2) && rest(2) != rest(3) && rest(3) == rest(5) && rest(6).is_none());
}

#[test]
fn particles_lie_on_a_mesh_of_faces_until_it_is_gone() {
    let bench = case("net", |graph| {
        graph["clouds"] = json!(["knots", "links", "faces", "drops"]);
        let nodes = &mut graph["nodes"];
        nodes["lifted"]["values"]["formula"] = "position".into();
        nodes["sheet"]["values"] = json!({ "cloud": "faces" });
        nodes["drops"] =
            json!({ "type": "cloud", "wires": { "steps": ["drop", "push", "hit", "move"] } });
        nodes["drop"] =
            json!({ "type": "emit_burst", "values": { "count": 1, "position": [1.2, 1.2, 0.01] } });
        nodes["push"] = json!({ "type": "add_force", "values": { "force": [0, 0, -10] } });
        nodes["move"] = json!({ "type": "simulate" });
        nodes["hit"] = json!({ "type": "collide_mesh", "wires": { "mesh": "sheet" } });
    });
    let mut effect = Effect::open(bench.path("g.floe")).unwrap();
    let mut height_after = |frames| {
        effect.run(frames).unwrap();
        effect.cloud("drops").unwrap().floats::<3>("position").unwrap()[2][0]
    };
    assert!((0.0..0.02).contains(&height_after(5)));
    assert!(height_after(5) < -1.0);
}

#[test]
fn usd_has_a_curve_for_each_link_and_the_faces_of_each_frame() {
    let usd = export(&case("net", |_| {}));
    assert_eq!(numbers(&usd, "links", "curveVertexCounts", 3), [2.0; 7]);
    assert_eq!(numbers(&usd, "links", "widths", 3), [0.1; 14]);
    assert_eq!(numbers(&usd, "links", "primvars:a", 3), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let velocities = numbers(&usd, "links", "velocities", 3);
    let ends = (1..8).flat_map(|id| [id, id + 1]).map(|id| Vec3::Z * 0.1 * id as f32);
    assert_near(velocities.chunks(3).map(Vec3::from_slice), ends);
    let faces = [2, 3, 6].map(|frame| numbers(&usd, "draw_sheet", "faceVertexCounts", frame).len());
    assert_eq!(faces, [4, 3, 0]);
}

#[test]
fn knots_show_as_points_only_while_nothing_else_shows_them_and_links_never_do() {
    for (links, faces, expected) in [
        (json!(["tie", "draw_links"]), json!("sew"), "draw_links"),
        (json!("tie"), json!(["sew", "draw_sheet"]), "draw_sheet"),
        (json!("tie"), json!("sew"), "knots"),
    ] {
        let bench = case("net", |graph| {
            graph["nodes"]["links"]["wires"]["steps"] = links;
            graph["nodes"]["faces"]["wires"]["steps"] = faces;
        });
        let layers = scenes(&bench, 1).remove(0).layers;
        assert_eq!(Vec::from_iter(layers.iter().map(|layer| &*layer.name)), [expected]);
    }
}

#[test]
fn strands_taper_and_take_a_colour_for_each_point_in_the_scene_and_in_usd() {
    let bench = case("net", |graph| {
        let formula = |text: &str| json!({ "type": "expression", "values": { "formula": text }, "wires": { "t": "each.along" } });
        let nodes = &mut graph["nodes"];
        nodes["each"] = json!({ "type": "array_indices", "values": { "count": 3 } });
        (nodes["points"], nodes["shade"]) =
            (formula("position + [0, 0, t]"), formula("[t, 0, 1, 1]"));
        nodes["grow"] = json!({ "type": "set", "values": { "name": "strand" }, "wires": { "value": "points" } });
        nodes["hair"] = json!({
            "type": "draw_strands", "values": { "shape": "tube", "width": 0.5, "taper": 0.5 }, "wires": { "colour": "shade" }
        });
        nodes["knots"]["wires"]["steps"] = json!(["emit", "grow", "hair"]);
    });
    let scene = scenes(&bench, 1).remove(0);
    let (hair, along) = (layer(&scene, "hair").unwrap(), [0.0, 0.5, 1.0]);
    let points = || (0..9).flat_map(|id| along.map(|t| knot(id, 0) + Vec3::Z * t));
    assert_near((0..hair.count).map(|row| hair.position(row)), points());
    assert_near((0..3).map(|row| hair.colour(row).truncate()), along.map(|t| vec3(t, 0.0, 1.0)));
    let usd = export(&bench);
    assert_eq!(numbers(&usd, "knots", "curveVertexCounts", 1), [3.0; 9]);
    assert_eq!(numbers(&usd, "knots", "widths", 1), [0.5, 0.375, 0.25].repeat(9));
    assert_near(numbers(&usd, "knots", "points", 1).chunks(3).map(Vec3::from_slice), points());
}
