//! The CPU renderer, held to geometry and to the arithmetic of light.

use std::f32::consts::PI;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use floe::render::{Picture, expose, render, render_while};
use floe_graph_core::geometry::image::{linear_to_srgb, srgb_to_linear};
use floe_graph_core::geometry::{Bounds, Mesh, MeshData, shapes};
use floe_nodes::scene::{Camera, Column, Layer, Scene, Segment, Shape};
use glam::{Vec2, Vec3, Vec4, vec2, vec3, vec4};

use super::scenes::{checks, every_shape, scatter};

const BLACK: Vec4 = Vec4::W;
const RED: Vec4 = vec4(1.0, 0.0, 0.0, 1.0);
const BLUE: Vec4 = vec4(0.0, 0.0, 1.0, 1.0);

fn one(shape: Shape, at: Vec3, size: f32, colour: Vec4) -> Layer {
    Layer { size: Column::Same(size), ..Layer::marks(shape, &[at], colour, 0.0) }
}

/// 100 by 100, with a pixel for each unit and the origin in the middle.
pub fn flat(layers: Vec<Layer>, background: Vec4) -> Picture {
    let list = Scene { layers, background, ..Default::default() };
    render(&list, &Camera::flat(Vec2::ZERO, Vec2::splat(100.0)), [100, 100])
}

pub fn from_the_front(layers: Vec<Layer>) -> Picture {
    let list = Scene { layers, background: Vec4::ZERO, ..Default::default() };
    render(&list, &Camera::looking(Vec3::Z * 10.0, Vec3::ZERO, 30.0), [100, 100])
}

pub fn covered(picture: &Picture) -> f32 {
    picture.rgba.iter().map(|pixel| pixel[3] as f32 / 255.0).sum()
}

#[test]
fn each_shape_covers_its_area_wherever_it_falls_between_pixels() {
    let cube = Shape::Mesh(vec![Arc::new(shapes::cuboid(Vec3::ONE, 1).unwrap())]);
    let size = 31.7;
    for (shape, share) in [
        (Shape::Point, PI / 4.0),
        (Shape::Square, 1.0),
        (Shape::Soft, PI / 16.0),
        (Shape::Arrow, 0.62 * 0.375),
        (cube, 1.0),
    ] {
        for at in [Vec3::ZERO, vec3(0.3, 0.45, 0.0), vec3(-7.81, 12.2, 0.0)] {
            // Black, so that only its alpha counts.
            let area = covered(&flat(vec![one(shape.clone(), at, size, BLACK)], Vec4::ZERO));
            let expected = share * size * size;
            assert!((area / expected - 1.0).abs() < 0.015, "{area} for {expected}");
        }
    }
}

#[test]
fn a_line_covers_its_length_times_its_width() {
    let segment = Segment { ends: [vec3(-30.0, -20.0, 0.0), vec3(18.0, 44.0, 0.0)], colour: RED };
    // In so small a picture, widths in pixels are drawn at three quarters.
    let area = covered(&flat(vec![Layer::lines(&[segment], 4.0)], Vec4::ZERO));
    assert!((area - 80.0 * 3.0).abs() < 3.0, "{area}");
}

#[test]
fn blending_is_in_linear_light() {
    let square = |colour| one(Shape::Square, Vec3::ZERO, 20.0, colour);
    let half = flat(vec![square(vec4(1.0, 1.0, 1.0, 0.5))], BLACK);
    assert_eq!(half.pixel(50, 50), [188, 188, 188, 255]);
    let quarter = Layer { additive: true, ..square(vec4(0.25, 0.25, 0.25, 1.0)) };
    assert_eq!(flat(vec![quarter.clone(), quarter], BLACK), half);
}

#[test]
fn additive_sprites_with_transparency_match_a_direct_render_on_any_background() {
    let sprites = |shape, seed| Layer {
        scale: 200.0,
        additive: seed > 0,
        ..scatter(shape, 40, Vec3::ZERO, Vec3::splat(40.0), seed)
    };
    let layers =
        vec![sprites(Shape::Soft, 0), sprites(Shape::Soft, 1), sprites(Shape::Sprite(checks()), 2)];
    let layer = flat(layers.clone(), Vec4::ZERO);
    assert!(layer.rgba.iter().filter(|pixel| (10..245).contains(&pixel[3])).count() > 1000);
    for background in [BLACK, Vec4::ONE, vec4(0.1, 0.3, 0.8, 1.0), vec4(0.5, 0.02, 0.02, 1.0)] {
        let direct = flat(layers.clone(), background);
        for (over, direct) in layer.rgba.iter().zip(&direct.rgba) {
            let alpha = over[3] as f32 / 255.0;
            for channel in 0..3 {
                let own = srgb_to_linear(over[channel] as f32 / 255.0);
                let laid = own * alpha + background[channel] * (1.0 - alpha);
                let bytes = (linear_to_srgb(laid) * 255.0 - direct[channel] as f32).abs();
                // One step of an 8-bit alpha is several steps of sRGB among the darkest colours.
                let light = (laid - srgb_to_linear(direct[channel] as f32 / 255.0)).abs();
                assert!(
                    bytes <= 1.5 || light <= 1.0 / 255.0,
                    "{over:?} on {background}: {direct:?}"
                );
            }
        }
    }
}

#[test]
fn the_nearer_thing_shows_whatever_the_order_of_the_list() {
    let ball = Shape::Mesh(vec![Arc::new(shapes::sphere(0.5, 16).unwrap())]);
    for near in [Shape::Point, Shape::Soft, ball.clone()] {
        for far in [Shape::Point, Shape::Square, ball.clone()] {
            let near = one(near.clone(), Vec3::Z * 2.0, 2.0, RED);
            let far = one(far, Vec3::ZERO, 2.0, BLUE);
            for layers in [vec![near.clone(), far.clone()], vec![far, near]] {
                let [red, _, blue, _] = from_the_front(layers).pixel(50, 50);
                assert!(red > 150 && blue < 50, "red {red}, blue {blue}");
            }
        }
    }
}

#[test]
fn clear_particles_are_laid_from_back_to_front() {
    let pair = |order: [usize; 2]| Layer {
        size: Column::Same(2.0),
        colour: Column::split(order.iter().map(|&i| [RED, BLUE][i].with_w(0.5))),
        ..Layer::marks(Shape::Square, &order.map(|i| Vec3::NEG_Z * i as f32), Vec4::ONE, 0.0)
    };
    let picture = from_the_front(vec![pair([0, 1])]);
    assert_eq!(picture, from_the_front(vec![pair([1, 0])]));
    // A half of red and a quarter of blue, out of an alpha of three quarters.
    assert_eq!(picture.pixel(50, 50), [213, 0, 156, 191]);
}

#[test]
fn a_ball_shades_the_wall_away_from_the_light_and_the_wall_does_not_shade_itself() {
    let wall = || {
        Layer::mesh(
            Arc::new(shapes::cuboid(vec3(9.0, 9.0, 0.1), 3).unwrap()),
            Vec4::splat(0.5).with_w(1.0),
        )
    };
    let bare = from_the_front(vec![wall()]);
    assert!(bare.rgba.iter().all(|&pixel| pixel == bare.pixel(0, 0)));
    for shape in [Shape::Sphere, Shape::Mesh(vec![Arc::new(shapes::sphere(0.5, 16).unwrap())])] {
        let picture = from_the_front(vec![wall(), one(shape, Vec3::Z * 1.55, 0.8, RED)]);
        // The light is from the upper left: 1.5 from the wall throws a shadow to (1.2, -1.6).
        assert!(picture.pixel(72, 80)[0] < bare.pixel(72, 80)[0] - 30);
        assert_eq!(picture.pixel(28, 20), bare.pixel(28, 20));
    }
}

#[test]
fn no_light_leaks_between_triangles_even_from_inside_a_mesh() {
    let ball = Arc::new(shapes::sphere(1.0, 24).unwrap());
    let list = Scene {
        layers: vec![Layer::mesh(ball, BLACK)],
        background: Vec4::ZERO,
        ..Default::default()
    };
    // So near the wall that triangles pass behind the eye.
    let camera = Camera::looking(vec3(0.97, 0.05, 0.0), vec3(0.9, 0.0, 0.6), 120.0);
    assert_eq!(covered(&render(&list, &camera, [160, 90])), 160.0 * 90.0);
}

/// Among many copies of a convex mesh the back faces are left out, and in a layer of one they are not.
#[test]
fn many_copies_look_as_they_do_one_by_one_even_if_mirrored_open_or_round_the_eye() {
    let cube = shapes::cuboid(Vec3::ONE, 1).unwrap();
    let (positions, triangles) = (cube.positions().to_vec(), cube.triangles().to_vec());
    let of = |triangles| {
        Mesh::new(MeshData { positions: positions.clone(), triangles, ..Default::default() })
    };
    let open = Vec::from_iter(
        (0..6).map(|side| [&triangles[..2 * side], &triangles[2 * side + 2..]].concat()),
    );
    let inside_out = Vec::from_iter(triangles.iter().map(|&[a, b, c]| [a, c, b]));
    assert!(cube.is_convex() && !shapes::torus(1.0, 0.3, 8).unwrap().is_convex());
    let places = Vec::from_iter(
        (0..9).map(|at| vec3((at % 3) as f32, (at / 3) as f32, 0.3 * at as f32) * 1.3 - 1.3),
    );
    for triangles in open.into_iter().chain([inside_out, triangles]) {
        let shape = Shape::Mesh(vec![Arc::new(of(triangles).unwrap())]);
        for stretch in [Vec3::ONE, vec3(-1.0, 1.0, 0.7), Vec3::splat(30.0)] {
            let layer = |places: &[Vec3]| Layer {
                size: Column::Same(1.0),
                stretch: Column::same(stretch),
                ..Layer::marks(shape.clone(), places, RED, 0.0)
            };
            let together = from_the_front(vec![layer(&places)]);
            let singly = from_the_front(places.chunks(1).map(layer).collect());
            let pairs = together.bytes().iter().zip(singly.bytes());
            let differing = pairs.filter(|(a, b)| a.abs_diff(**b) > 2).count();
            assert!(differing <= 8, "{differing} with {stretch}");
            assert!(covered(&together) > 1000.0 || stretch.x > 1.0);
        }
    }
}

#[test]
fn a_pile_of_large_discs_has_the_very_light_that_they_have_one_by_one() {
    let mut random = fastrand::Rng::with_seed(3);
    let slab = shapes::cuboid(vec3(0.5, 4.0, 0.2), 1).unwrap();
    let slab = Layer {
        orientation: Column::same(glam::Quat::from_rotation_z(0.4)),
        ..one(Shape::Mesh(vec![Arc::new(slab)]), Vec3::ZERO, 1.0, BLUE)
    };
    for case in 0..96 {
        let [is_flat, has_mesh, are_alike, some_are_clear] = [1, 2, 4, 8].map(|bit| case & bit > 0);
        let (spread, additive) = ([0.0, 0.2, 3.0][case / 16 % 3], case % 7 == 6);
        let softness = if case >= 48 { 1.0 } else { 0.0 };
        let mut discs = Vec::from_iter((0..40).map(|row| {
            let mut vector = || vec3(random.f32(), random.f32(), random.f32());
            let (at, colour) = ((vector() - 0.5) * spread, vector());
            let size = if are_alike { 3.0 } else { 5.0 * random.f32() };
            (at, size, colour.extend(if some_are_clear && row % 3 == 0 { 0.5 } else { 1.0 }))
        }));
        discs.sort_by(|a, b| a.0.z.total_cmp(&b.0.z));
        // Nobody sees the second row. It makes a single disc as clear a layer as the whole pile.
        let clear = some_are_clear.then_some((Vec3::ZERO, 0.0, Vec4::ZERO));
        let layer = |discs: &[(Vec3, f32, Vec4)]| {
            let rows = Vec::from_iter(discs.iter().copied().chain(clear));
            Layer {
                size: Column::Each(rows.iter().map(|row| row.1).collect()),
                colour: Column::split(rows.iter().map(|row| row.2)),
                additive,
                softness,
                ..Layer::new(Shape::Point, rows.len(), Column::split(rows.iter().map(|row| row.0)))
            }
        };
        let camera = match is_flat {
            true => Camera::flat(Vec2::ZERO, Vec2::splat(5.0)),
            false => Camera::looking(Vec3::Z * 10.0, Vec3::ZERO, 30.0),
        };
        let light = |mut layers: Vec<Layer>| {
            layers.extend(has_mesh.then(|| slab.clone()));
            expose(&Scene { layers, ..Default::default() }, &camera, [150, 140]).light
        };
        let together = light(vec![layer(&discs)]);
        assert!(together == light(discs.chunks(1).map(layer).collect()), "case {case}");
        assert!(together.iter().filter(|light| light.x > 0.0).count() > 3000);
    }
}

#[test]
fn each_pixel_of_a_large_disc_is_covered_by_its_distance_from_the_rim() {
    for (at, radius) in [(vec2(0.3, -0.45), 40.2), (vec2(-700.0, 720.5), 1000.0)] {
        let layers = vec![one(Shape::Point, at.extend(0.0), 2.0 * radius, RED)];
        let camera = Camera::flat(Vec2::ZERO, Vec2::splat(100.0));
        let plate = expose(&Scene { layers, ..Default::default() }, &camera, [100, 100]);
        for (pixel, light) in plate.light.iter().enumerate() {
            let middle = vec2((pixel % 100) as f32 - 49.5, 49.5 - (pixel / 100) as f32);
            let cover = (radius + 0.5 - middle.distance(at)).clamp(0.0, 1.0);
            assert!((light.w - cover).abs() < 1e-3, "{} for {cover} at {middle}", light.w);
        }
    }
}

#[test]
fn a_picture_is_given_up_between_two_bands() {
    let scene = Scene { layers: vec![one(Shape::Point, Vec3::ZERO, 1.0, RED)], ..Scene::default() };
    let asked = AtomicUsize::new(0);
    let goes_on = || asked.fetch_add(1, Ordering::Relaxed) < 5;
    assert!(render_while(&scene, &scene.view_camera(), [16, 1600], goes_on).is_none());
}

#[test]
fn cells_are_even_squares_that_meet_without_a_seam() {
    let cells: Vec<_> = (0..77).map(|i| vec3((i % 11) as f32, (i / 11) as f32, 0.0)).collect();
    let layer = Layer {
        size: Column::Same(1.0),
        colour: Column::split((0..77).map(|i| [RED, BLUE][i % 2])),
        ..Layer::marks(Shape::Cell, &cells, Vec4::ONE, 0.0)
    };
    let list = Scene { layers: vec![layer], background: Vec4::ZERO, ..Default::default() };
    let picture = render(&list, &list.view_camera().snapped(vec2(101.0, 64.0)), [101, 64]);
    let count = |colour| picture.rgba.iter().filter(|&&pixel| pixel == colour).count();
    assert_eq!([count([255, 0, 0, 255]), count([0, 0, 255, 255])], [39 * 64, 38 * 64]);
    assert_eq!(covered(&picture), 77.0 * 64.0);
}

#[test]
fn a_sprite_is_upright_and_shows_the_frame_of_its_phase() {
    let sprite = |phase| Layer {
        phase: Column::Same(phase),
        ..one(Shape::Sprite(checks()), Vec3::ZERO, 64.0, Vec4::ONE)
    };
    let (first, second) = (flat(vec![sprite(0.2)], BLACK), flat(vec![sprite(-0.2)], BLACK));
    assert_eq!(first.pixel(30, 30), [0, 0, 0, 255], "the clear corner, with no green from it");
    assert_eq!((first.pixel(62, 54), second.pixel(62, 54)), ([255, 0, 0, 255], [0, 0, 255, 255]));
}

#[test]
fn crisp_pictures_have_no_partly_covered_pixels() {
    let cube = Shape::Mesh(vec![Arc::new(shapes::cuboid(Vec3::ONE, 1).unwrap())]);
    let shapes = [Shape::Point, Shape::Square, Shape::Arrow, Shape::Sprite(checks()), cube];
    let layers =
        (0..).zip(shapes).map(|(seed, shape)| scatter(shape, 20, Vec3::ZERO, Vec3::ONE, seed));
    let list = Scene {
        layers: layers.collect(),
        background: Vec4::ZERO,
        crisp: true,
        ..Default::default()
    };
    let picture = render(&list, &list.view_camera(), [160, 120]);
    assert!(covered(&picture) > 500.0);
    assert!(picture.rgba.iter().all(|pixel| matches!(pixel[3], 0 | 255)));
}

#[test]
fn numbers_that_are_not_finite_neither_crash_nor_spoil_the_picture() {
    let awkward = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1e30, 1e-40, 0.0, 1.0];
    let mut random = fastrand::Rng::with_seed(1);
    for (name, mut list) in every_shape(false).into_iter().chain(every_shape(true)) {
        let layer = &mut list.layers[1];
        let Layer { position, colour, orientation, velocity, size, phase, count, .. } = layer;
        let columns = position.iter_mut().chain(colour).chain(orientation).chain(velocity);
        for column in columns.chain([size, phase]) {
            let spoil = |row| awkward.get(random.usize(..60)).copied().unwrap_or(column.at(row));
            *column = Column::Each((0..*count).map(spoil).collect());
        }
        for camera in [list.view_camera(), Camera::framing(list.bounds(), false)] {
            let picture = render(&list, &camera, [48, 40]);
            assert!(picture.rgba.iter().all(|pixel| pixel[3] == 255), "{name}");
        }
    }
}

#[test]
fn a_framing_camera_shows_every_corner_in_a_picture_of_any_shape() {
    let mut random = fastrand::Rng::with_seed(2);
    for case in 0..200 {
        let mut point = || vec3(random.f32(), random.f32(), random.f32()).powf(3.0) * 50.0;
        let Bounds { min, max } = Bounds::of([point(), point()]);
        let size = vec2(50.0 + 900.0 * random.f32(), 50.0 + 900.0 * random.f32());
        let view = Camera::framing(Bounds { min, max }, case % 2 == 0).view(size);
        for corner in 0..8 {
            let corner = Vec3::select([1, 2, 4].map(|bit| corner & bit != 0).into(), max, min);
            let pixel = view.project(corner).unwrap();
            assert!(pixel.cmpge(Vec2::splat(-0.1)).all() && pixel.cmple(size + 0.1).all());
            assert!(view.unproject(pixel, corner).distance(corner) < 1e-3);
            let (origin, direction) = view.ray(pixel);
            assert!((corner - origin).cross(direction).length() < 1e-2);
        }
    }
}
