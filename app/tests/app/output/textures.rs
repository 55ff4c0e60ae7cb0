//! Textures on meshes and ribbons, and meshes that are cut.

use std::sync::Arc;

use floe::render::{expose, render};
use floe_graph_core::geometry::image::Image;
use floe_graph_core::geometry::{Alpha, Map, Material, Materials, Wrap, shapes};
use floe_graph_core::io::import::Model;
use floe_graph_core::io::picture;
use floe_nodes::scene::{Camera, Column, Layer, Mesh, Profile, Scene, Shape, Tape};
use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use serde_json::json;

use super::bench::{Bench, root};
use super::drawn::scenes;
use super::scenes::{png, scatter, strands};

fn image(side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Arc<Image> {
    let rgba = Vec::from_iter((0..side * side).flat_map(|at| texel(at % side, at / side)));
    Arc::new(picture::decode(&png([side; 2], &rgba)).unwrap())
}

/// Red and green above blue and nothing.
fn quarters(x: u32, y: u32) -> [u8; 4] {
    [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, 0]]
        [(x / 8 + y / 8 * 2) as usize]
}

fn coated(mesh: Mesh, list: Vec<Material>) -> Layer {
    let indices = (0..mesh.triangles().len()).map(|at| (at / 2 % list.len()) as u32).collect();
    Layer::mesh(Arc::new(mesh.painted(Vec::new(), Materials { list, indices }).unwrap()), Vec4::ONE)
}

fn textured(image: Arc<Image>, alpha: Alpha) -> Material {
    let texture = Some(Map { image, wrap: [Wrap::Repeat; 2], crisp: false });
    Material { texture, alpha, unlit: true, ..Material::default() }
}

fn figure() -> Arc<Mesh> {
    Arc::new(Model::open(&root("examples/assets/figure.glb")).unwrap().mesh().rest_pose())
}

#[test]
fn a_pixel_shows_the_colour_and_the_glow_that_are_read_where_its_ray_lands() {
    let (figure, camera) =
        (figure(), Camera::looking(vec3(0.3, 1.45, 0.7), vec3(0.0, 1.35, 0.0), 25.0));
    let layer = Layer { unlit: true, ..Layer::mesh(figure.clone(), Vec4::ONE) };
    let plate = expose(&Scene { layers: vec![layer], ..Scene::default() }, &camera, [500; 2]);
    let view = camera.view(Vec2::splat(500.0));
    let errors = (0..250_000).step_by(37).filter_map(|at| {
        let (origin, direction) = view.ray(vec2((at % 500) as f32, (at / 500) as f32) + 0.5);
        let hit = figure.raycast(origin, direction, f32::INFINITY)?.location;
        let wanted = figure.colour_at(hit).truncate() + figure.emission_at(hit);
        Some((plate.light[at].truncate() - wanted).abs().max_element())
    });
    let mut errors = Vec::from_iter(errors);
    errors.sort_by(f32::total_cmp);
    // Outlines are smoothed, and slanting surfaces filtered.
    assert!(
        errors.len() > 4000 && errors[errors.len() * 9 / 10] < 0.01,
        "{}",
        errors[errors.len() * 9 / 10]
    );
}

#[test]
fn fine_checks_fade_to_their_mean_in_the_distance() {
    let checks = image(256, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let layers = vec![coated(
        shapes::cuboid(vec3(9.0, 0.1, 9.0), 1).unwrap(),
        vec![textured(checks, Alpha::Opaque)],
    )];
    let camera = Camera::looking(vec3(0.0, 4.0, 14.0), Vec3::ZERO, 40.0);
    let plate = expose(&Scene { layers, ..Scene::default() }, &camera, [64; 2]);
    let covered = Vec::from_iter(plate.light.iter().filter(|light| light.w == 1.0));
    assert!(covered.len() > 200 && covered.iter().all(|light| (light.x - 0.5).abs() < 0.01));
}

#[test]
fn what_a_textures_alpha_leaves_out_shows_the_far_side() {
    for (alpha, opened) in [(Alpha::Opaque, false), (Alpha::Mask(0.5), true), (Alpha::Blend, true)]
    {
        let half = image(16, |_, y| [255, 0, 0, if y < 8 { 255 } else { 0 }]);
        let cube = coated(shapes::cuboid(Vec3::ONE, 1).unwrap(), vec![textured(half, alpha)]);
        let scene = Scene { layers: vec![cube], background: Vec4::ZERO, ..Scene::default() };
        let picture = render(&scene, &Camera::looking(Vec3::Z * 9.0, Vec3::ZERO, 6.0), [32; 2]);
        assert_eq!(picture.pixel(16, 8), [255, 0, 0, 255]);
        assert_eq!(picture.pixel(16, 24)[3] == 0, opened, "{alpha:?}");
    }
}

#[test]
fn a_ribbons_picture_stretches_or_tiles_and_scrolls() {
    for (values, wanted) in [
        (json!({}), ["RRRRGGGG", "BBBB...."]),
        (json!({ "tile": 4 }), ["RRGGRRGG", "BB..BB.."]),
        (json!({ "tile": 4, "scroll": 0.25 }), ["GRRGGRRG", ".BB..BB."]),
    ] {
        let bench = Bench::of(
            &["emit", "lay", "draw", "view", "back"],
            json!({
                "emit": { "type": "emit_burst", "values": { "count": 1 } },
                "points": { "type": "array_of", "values": { "items": 3, "item_0": [-4, 0, 0], "item_1": [-3, 0, 0], "item_2": [4, 0, 0] } },
                "lay": { "type": "set", "values": { "name": "strand" }, "wires": { "value": "points" } },
                "picture": { "type": "image_from_file", "values": { "path": "q.png" } },
                "draw": { "type": "draw_strands", "values": values, "wires": { "image": "picture" } },
                "view": { "type": "camera_2d", "values": { "width": 8, "height": 1 } },
                "back": { "type": "background", "values": { "colour": [0, 0, 0, 1] } },
            }),
        );
        bench.change(|graph| graph["nodes"]["draw"]["values"]["shape"] = "ribbon".into());
        let rgba = Vec::from_iter((0..256).flat_map(|at| quarters(at % 16, at / 16)));
        std::fs::write(bench.path("q.png"), png([16; 2], &rgba)).unwrap();
        let scene = scenes(&bench, 1).remove(0);
        let picture = render(&scene, &scene.view_camera(), [160, 20]);
        let letter = |pixel: [u8; 4]| {
            pixel[..3].iter().position(|&it| it > 200).map_or('.', |at| ['R', 'G', 'B'][at])
        };
        let rows = [5, 15]
            .map(|y| String::from_iter((0..8).map(|x| letter(picture.pixel(20 * x + 10, y)))));
        assert_eq!(rows, wanted);
    }
}

#[test]
fn a_missing_texture_is_named_once_and_the_mesh_is_drawn_without_it() {
    let bench = Bench::of(
        &["draw"],
        json!({
            "file": { "type": "mesh_from_file", "values": { "path": "a.obj" } },
            "draw": { "type": "draw_mesh", "wires": { "mesh": "file" } },
        }),
    );
    let mesh = "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
    std::fs::write(bench.path("a.obj"), mesh).unwrap();
    std::fs::write(bench.path("a.mtl"), "newmtl m\nmap_Kd gone.png\n").unwrap();
    let outcome = bench.floe("render g.floe --size 32x32 --out f#.png");
    assert!(outcome.status == 0 && outcome.err.matches("gone.png").count() == 1, "{}", outcome.err);
}

/// By Archimedes, a sphere's area above a plane is in proportion to the height of that part.
#[test]
fn a_cut_mesh_has_the_area_the_look_and_the_motion_of_the_part_that_is_kept() {
    let bench = Bench::of(
        &["draw"],
        json!({
            "ball": { "type": "sphere_mesh", "values": { "radius": 1 } },
            "coat": { "type": "set_material", "values": { "roughness": 0.25 }, "wires": { "mesh": "ball" } },
            "time": { "type": "time" },
            "place": { "type": "expression", "values": { "formula": "[3 * t, 0, 0]" }, "wires": { "t": "time" } },
            "moved": { "type": "transform_mesh", "wires": { "mesh": "coat", "position": "place" } },
            "above": { "type": "expression", "values": { "formula": "position.y + 1.33 - 8 * t" }, "wires": { "t": "time" } },
            "cut": { "type": "cut_mesh", "wires": { "mesh": "moved", "keep": "above" } },
            "draw": { "type": "draw_mesh", "wires": { "mesh": "cut" } },
        }),
    );
    for (frame, scene) in (1..).zip(scenes(&bench, 7)) {
        let level = 0.4 * frame as f32 - 1.33;
        let Some(Shape::Mesh(poses)) =
            scene.layers.iter().map(|it| &it.shape).find(|it| matches!(it, Shape::Mesh(_)))
        else {
            assert!(level > 1.0);
            continue;
        };
        let (mesh, area) = (&poses[0], std::f32::consts::TAU * (1.0 - level));
        assert!(
            (mesh.area() as f32 / area - 1.0).abs() < 0.03
                && (mesh.bounds().min.y - level).abs() < 1e-5
        );
        assert!(mesh.velocities().unwrap().iter().all(|it| it.distance(Vec3::X * 3.0) < 1e-3));
        assert!(mesh.materials()[0].roughness == 0.25 && mesh.uvs().is_some());
    }
}

pub fn every_way() -> Vec<(String, Scene)> {
    let camera = Some(Camera::looking(vec3(1.0, 1.6, 2.0), Vec3::Y * 0.9, 40.0));
    let map = |wrap, crisp| Some(Map { image: image(16, quarters), wrap: [wrap; 2], crisp });
    let materials = vec![
        Material {
            texture: map(Wrap::Mirror, true),
            alpha: Alpha::Mask(0.5),
            ..Material::default()
        },
        Material { texture: map(Wrap::Clamp, false), alpha: Alpha::Blend, ..Material::default() },
        Material { metallic: 1.0, roughness: 0.3, ..Material::default() },
        Material {
            emission: Vec3::splat(0.5),
            emission_texture: map(Wrap::Repeat, false),
            ..Material::default()
        },
    ];
    let fine = image(300, |x, y| [(x / 5 % 2 * 255) as u8, (y / 9 % 2 * 255) as u8, 90, 255]);
    let floor = coated(
        shapes::cuboid(vec3(9.0, 0.1, 9.0), 1).unwrap(),
        vec![textured(fine, Alpha::Opaque)],
    );
    let crate_ = coated(shapes::cuboid(vec3(1.0, 2.4, 1.0), 2).unwrap(), materials);
    let ribbons = scatter(strands(Profile::Flat, 0, 5), 40, Vec3::Y, Vec3::ONE, 3);
    let phase = Column::Each((0..40).map(|row| (row % 5) as f32 * 0.7).collect());
    let ribbons = Layer { tape: Some(Tape(image(16, quarters))), phase, ..ribbons };
    let all = [("materials", vec![crate_, floor]), ("taped ribbons", vec![ribbons])];
    let lit = |lights: Vec<_>| {
        all.clone().map(|(name, layers)| {
            (name.to_string(), Scene { layers, camera, lights: lights.clone(), ..Scene::default() })
        })
    };
    [lit(Vec::new()), lit(super::lights::rig())].concat()
}
