//! Scenes built by hand, which between them use every way of drawing.

use std::sync::Arc;

use floe_graph_core::geometry::shapes;
use floe_graph_core::io::picture;
use floe_nodes::scene::{Camera, Column, Layer, Profile, Scene, Segment, Shape, Strands, Texture};
use glam::{Affine3A, Quat, UVec2, Vec2, Vec3, Vec4, vec2, vec3, vec4};

pub fn png(size: [u32; 2], rgba: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(rgba).unwrap();
    bytes
}

/// Two frames of 32 by 32 side by side: checks of red, then of blue, with clear top left quarters.
pub fn checks() -> Arc<Texture> {
    let texel = |index: usize| match (index % 64, index / 64) {
        (x, y) if x % 32 < 16 && y < 16 => [0, 255, 0, 0],
        (x, y) if (x / 4 + y / 4) % 2 == 0 => [255; 4],
        (..32, _) => [255, 0, 0, 255],
        _ => [0, 0, 255, 255],
    };
    let rgba: Vec<u8> = (0..64 * 32).flat_map(texel).collect();
    Arc::new(Texture::new(&picture::decode(&png([64, 32], &rgba)).unwrap(), UVec2::new(2, 1)))
}

/// Joins `count` rows, so many to a strand.
pub fn strands(profile: Profile, count: usize, each: usize) -> Shape {
    Shape::Strands(Strands { profile, offsets: (0..=count as u32).step_by(each).collect() })
}

/// Particles of every size, colour and heading, scattered through a box.
pub fn scatter(shape: Shape, count: usize, centre: Vec3, half: Vec3, seed: u64) -> Layer {
    let shape =
        if let Shape::Strands(old) = shape { strands(old.profile, count, 5) } else { shape };
    let mut random = fastrand::Rng::with_seed(seed);
    let mut vectors = || -> Vec<Vec3> {
        (0..count).map(|_| vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0).collect()
    };
    let (places, colours, motions, others) = (vectors(), vectors(), vectors(), vectors());
    let turns = motions.iter().map(|&motion| Quat::from_scaled_axis(motion * 2.0));
    Layer {
        size: Column::Each(others.iter().map(|other| 0.01 + 0.25 * other.x * other.x).collect()),
        phase: Column::Each(others.iter().map(|other| 3.0 * other.y).collect()),
        colour: Column::split(colours.iter().map(|&colour| (colour * colour).extend(1.0))),
        orientation: Column::split(turns),
        velocity: Column::split(motions.iter().copied()),
        ..Layer::new(shape, count, Column::split(places.iter().map(|&place| centre + place * half)))
    }
}

/// Each shape in a patch of its own, so that a fault in one is not lost among the rest.
pub fn every_shape(flat: bool) -> Vec<(&'static str, Scene)> {
    let cube = shapes::cuboid(Vec3::ONE, 1).unwrap();
    let squashed = cube.transformed(Affine3A::from_scale(vec3(1.5, 0.3, 1.0))).unwrap();
    let shapes = [
        ("points", Shape::Point),
        ("spheres", Shape::Sphere),
        ("rings", Shape::Ring),
        ("soft", Shape::Soft),
        ("squares", Shape::Square),
        ("arrows", Shape::Arrow),
        ("sprites", Shape::Sprite(checks())),
        ("cells", Shape::Cell),
        ("streaks", Shape::Streak(0.4)),
        ("instances", Shape::Mesh(vec![Arc::new(cube), Arc::new(squashed)])),
        ("ribbons", strands(Profile::Flat, 0, 5)),
        ("soft ribbons", strands(Profile::Soft, 0, 5)),
        ("tubes", strands(Profile::Round, 0, 5)),
    ];
    let camera = match flat {
        true => Camera::flat(Vec2::ZERO, vec2(3.0, 2.4)),
        false => Camera::looking(vec3(1.4, 1.3, 3.4), Vec3::ZERO, 40.0),
    };
    let torus = Arc::new(shapes::torus(0.6, 0.25, 48).unwrap());
    let wire = Segment { ends: [vec3(-1.5, 0.2, -1.0), vec3(3.0, 1.0, 9.0)], colour: Vec4::ONE };
    let scene = |seed, (name, shape)| {
        let solid = scatter(shape, 60, Vec3::ZERO, vec3(1.3, 0.9, 0.9), seed);
        let others = |seed| scatter(solid.shape.clone(), 30, Vec3::ZERO, Vec3::ONE, seed);
        let clear = Layer { tint: vec4(1.0, 1.0, 1.0, 0.6), scale: 1.5, ..others(seed + 100) };
        let glowing = Layer { additive: true, ..others(seed + 200) };
        let mesh = Layer::mesh(torus.clone(), vec4(0.5, 0.45, 0.4, 1.0));
        let layers = vec![clear, solid, glowing, mesh, Layer::lines(&[wire], 2.0)];
        let (camera, ground_height) = (Some(camera), -0.9);
        (name, Scene { layers, camera, ground: true, ground_height, ..Default::default() })
    };
    (0..).zip(shapes).map(|(seed, shape)| scene(seed, shape)).collect()
}
