//! Lights, their shadows, and soft particles, against formulas and rays.

use std::sync::Arc;

use floe::render::expose;
use floe_graph_core::geometry::shapes;
use floe_nodes::Effect;
use floe_nodes::scene::{Camera, Column, Layer, Light, Mesh, Scene, Shape};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4, vec3};
use serde_json::json;

use super::bench::Bench;
use super::scenes::every_shape;

fn block(size: Vec3, centre: Vec3) -> Arc<Mesh> {
    let block = shapes::cuboid(size, 1).unwrap();
    Arc::new(block.transformed(Affine3A::from_translation(centre)).unwrap())
}

fn floor(side: f32) -> Layer {
    Layer::mesh(block(vec3(side, 0.2, side), Vec3::Y * -0.1), Vec4::ONE)
}

/// The red light that is seen at some points.
fn seen(scene: &Scene, camera: &Camera, points: &[Vec3]) -> Vec<f32> {
    let (plate, view) = (expose(scene, camera, [400; 2]), camera.view(Vec2::splat(400.0)));
    let pixel = |&point| view.project(point).unwrap().as_uvec2();
    points.iter().map(pixel).map(|at| plate.light[(at.y * 400 + at.x) as usize].x).collect()
}

fn from_above(width: f32) -> Camera {
    Camera::orthographic(
        Vec3::ZERO,
        Quat::from_rotation_x(-90.0_f32.to_radians()),
        Vec2::splat(width),
    )
}

fn sun(towards: Vec3) -> Light {
    Light::Sun { towards: towards.normalize(), colour: Vec3::splat(2.0), shadows: true }
}

fn bulb(position: Vec3) -> Light {
    Light::Point { position, colour: Vec3::splat(5.0), radius: 0.1, shadows: true }
}

/// The direction towards a light, how far that is, and what arrives.
fn arriving(light: Light, point: Vec3) -> (Vec3, f32, f32) {
    match light {
        Light::Sun { towards, .. } => (towards, f32::INFINITY, 2.0),
        Light::Point { position, .. } => {
            let distance = position.distance(point);
            ((position - point) / distance, distance, 5.0 / (distance * distance + 0.01))
        }
        Light::Ambient { .. } => unreachable!(),
    }
}

fn grid(side: f32, height: f32) -> Vec<Vec3> {
    let at =
        |index: u32| vec3((index % 30) as f32 / 29.0 - 0.5, 0.0, (index / 30) as f32 / 29.0 - 0.5);
    (0..900).map(|index| at(index) * side + Vec3::Y * height).collect()
}

/// Whether a light is hidden from a point and all near it, or from none of them.
fn is_hidden(roof: &Mesh, light: Light, point: Vec3, margin: f32) -> Option<bool> {
    let [first, rest @ ..] = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|[x, z]| {
        let point = point + vec3(x, 0.0, z) * margin;
        let (towards, distance, _) = arriving(light, point);
        roof.raycast(point, towards, distance).is_some()
    });
    rest.iter().all(|&other| other == first).then_some(first)
}

#[test]
fn a_floor_has_the_light_of_the_cosine_and_the_inverse_square_where_a_ray_reaches_it() {
    let roof = block(vec3(1.0, 0.1, 1.4), vec3(0.4, 1.0, 0.2));
    for light in [
        sun(vec3(1.0, 1.0, 0.3)),
        sun(vec3(-0.2, 0.4, 1.0)),
        bulb(vec3(-0.5, 2.0, 0.1)),
        bulb(vec3(1.5, 1.6, 1.0)),
    ] {
        let layers = vec![floor(8.0), Layer::mesh(roof.clone(), Vec4::ONE)];
        let scene = Scene { layers, lights: vec![light], ..Scene::default() };
        let (points, mut shadowed) = (grid(5.5, 0.0), 0);
        for (&point, seen) in points.iter().zip(seen(&scene, &from_above(6.0), &points)) {
            let (towards, _, strength) = arriving(light, point);
            let is_under = is_hidden(&roof, sun(Vec3::Y), point, 0.05) != Some(false);
            let Some(hidden) =
                is_hidden(&roof, light, point, 0.1 / towards.y).filter(|_| !is_under)
            else {
                continue;
            };
            let wanted = if hidden { 0.0 } else { strength * towards.y };
            // Its faint highlight adds to that.
            assert!(
                (0.97 * wanted - 1e-5..=1.09 * wanted + 1e-5).contains(&seen),
                "{light:?} at {point}: {seen} for {wanted}"
            );
            shadowed += usize::from(hidden);
        }
        assert!(shadowed > 4, "{light:?}");
    }
}

#[test]
fn a_shadow_falls_far_from_the_cameras_target_too() {
    let roof = Layer::mesh(block(vec3(8.0, 0.1, 8.0), vec3(0.0, 6.0, -25.0)), Vec4::ONE);
    let scene =
        Scene { layers: vec![floor(80.0), roof], lights: vec![sun(Vec3::Y)], ..Scene::default() };
    let camera = Camera::looking(vec3(0.0, 3.0, 5.0), Vec3::Y * 2.0, 45.0);
    let light = seen(&scene, &camera, &[vec3(0.0, 0.0, -25.0), vec3(8.0, 0.0, -25.0)]);
    assert!(light[0] == 0.0 && light[1] > 1.9, "{light:?}");
}

#[test]
fn shadows_fall_on_spheres_and_on_flat_shapes_that_are_lit_but_not_their_own() {
    let (roof, light) = (block(vec3(2.0, 0.1, 2.0), vec3(3.0, 3.0, 0.0)), sun(vec3(1.0, 1.0, 0.0)));
    let points = [Vec3::ZERO, vec3(0.0, 0.0, 2.0)];
    for (shape, shaded) in
        [(Shape::Sphere, false), (Shape::Point, true), (Shape::Soft, true), (Shape::Point, false)]
    {
        let dust = Layer::new(shape.clone(), 2, Column::split(points.into_iter()));
        let layers = vec![
            Layer { size: Column::Same(0.4), shaded, ..dust },
            Layer::mesh(roof.clone(), Vec4::ONE),
        ];
        let seen = seen(
            &Scene { layers, lights: vec![light], ..Scene::default() },
            &from_above(8.0),
            &points,
        );
        // A matt ball that is seen 45° from the light gives back 0.503 of it.
        let wanted = match (&shape, shaded) {
            (Shape::Sphere, _) => [0.0, 2.0 * 0.707],
            (_, true) => [0.0, 2.0 * 0.503],
            _ => [1.0; 2],
        };
        assert!(
            seen[0] == wanted[0] && (seen[1] / wanted[1] - 1.0).abs() < 0.08,
            "{shape:?}: {seen:?}"
        );
    }
}

#[test]
fn a_soft_particle_fades_by_the_share_of_it_that_is_under_a_mesh() {
    for (height, wanted) in [(0.6, 1.0), (0.2, 0.7), (0.0, 0.5), (-0.3, 0.2), (-0.6, 0.0)] {
        let puff = Layer::new(Shape::Point, 1, Column::same(Vec3::Y * height));
        let puff = Layer { size: Column::Same(1.0), additive: true, softness: 1.0, ..puff };
        let black = Layer { tint: Vec4::W, unlit: true, ..floor(4.0) };
        let scene = Scene { layers: vec![black, puff], ..Scene::default() };
        let seen = seen(&scene, &from_above(2.0), &[Vec3::ZERO])[0];
        assert!((seen - wanted).abs() < 0.02, "{seen} at {height}");
    }
}

#[test]
fn light_nodes_add_up_and_smoke_follows_them() {
    let bench = Bench::of(
        &["smoke", "sun", "bulb", "sky"],
        json!({
            "smoke": { "type": "draw_field", "values": { "density": 1, "sky_colour": [0.5, 0, 0, 1] } },
            "sun": { "type": "sun_light", "values": { "direction": [0, 0, 5], "colour": [1, 0.5, 0, 1], "strength": 4 } },
            "bulb": { "type": "point_light", "values": { "position": [0, 90, 0] } },
            "sky": { "type": "ambient_light", "values": { "strength": 0 } },
        }),
    );
    bench.change(|graph| graph["nodes"]["cloud"]["type"] = "field".into());
    let mut effect = Effect::open(bench.path("g.floe")).unwrap();
    effect.step().unwrap();
    let (scene, colour) = (effect.scene(), vec3(4.0, 2.0, 0.0));
    assert_eq!(
        (scene.lights.len(), scene.lights[0]),
        (3, Light::Sun { towards: Vec3::Z, colour, shadows: true })
    );
    let Shape::Volume(volume) = &scene.layers[0].shape else {
        panic!("{:?}", scene.layers[0].shape)
    };
    let medium = volume.medium();
    assert_eq!(
        [medium.light, medium.light_colour, medium.sky_colour],
        [Vec3::Z, colour, Vec3::X * 0.5]
    );
}

pub fn rig() -> Vec<Light> {
    let bulb = Light::Point {
        position: vec3(0.9, 0.9, 0.8),
        colour: vec3(0.1, 0.4, 1.0),
        radius: 0.1,
        shadows: true,
    };
    let sun =
        Light::Sun { towards: vec3(-0.6, 0.8, 0.0), colour: vec3(1.0, 0.8, 0.5), shadows: true };
    vec![bulb, sun, Light::Ambient { sky: Vec3::splat(0.2), ground: Vec3::X * 0.1 }]
}

pub fn every_way() -> Vec<(String, Scene)> {
    let scenes = every_shape(false).into_iter().chain(every_shape(true).into_iter().take(2));
    let lit = |(index, (name, mut scene)): (usize, (&str, Scene))| {
        for layer in scene.layers.iter_mut().filter(|layer| layer.count > 1) {
            (layer.shaded, layer.softness) = (true, 1.0);
        }
        scene.layers.push(Layer { position: Column::same(Vec3::NEG_Y), ..floor(30.0) });
        scene.lights = if index % 4 == 3 { Vec::new() } else { rig() };
        (format!("lit {name}"), scene)
    };
    scenes.enumerate().map(lit).collect()
}
