//! Regions, against winding numbers that are counted side by side.

use std::f32::consts::PI;

use floe_graph_core::geometry::curves::{Curve, Strand};
use floe_graph_core::geometry::region::{Region, RegionError, Rule};
use floe_graph_core::io::import::read_curve;
use glam::{Quat, Vec2, Vec3};

use super::{PLAIN, Setting, bounds, exact, set, volume};

/// For each strand, how often it winds round a point, and how near it comes.
fn windings(curve: &Curve, point: Vec3) -> impl Iterator<Item = (i32, f32)> {
    curve.points().map(move |line| {
        let ends =
            line.windows(2).map(|ends| [ends[0], ends[1]].map(|end| (end - point).truncate()));
        let turn: f32 = ends.clone().map(|[a, b]| a.perp_dot(b).atan2(a.dot(b))).sum();
        let gap = |[a, b]: [Vec2; 2]| {
            a.lerp(b, (a.dot(a - b) / a.distance_squared(b)).clamp(0.0, 1.0)).length()
        };
        ((turn / (2.0 * PI)).round() as i32, ends.map(gap).fold(f32::MAX, f32::min))
    })
}

fn polygons(polygons: impl IntoIterator<Item = Vec<Vec3>>) -> Result<Curve, impl std::fmt::Debug> {
    Curve::new(polygons.into_iter().map(|points| Strand::through(&points, 0.0, true)))
}

fn in_box(curve: &Curve, random: &mut fastrand::Rng) -> Vec3 {
    bounds(curve).min + bounds(curve).size() * Vec3::new(random.f32(), random.f32(), 0.0)
}

#[test]
fn letters_that_overlap_are_inside_wherever_they_wind_and_their_holes_are_not() {
    let mut random = fastrand::Rng::with_seed(1);
    for letter_spacing in [0.0, -0.3] {
        let curve = set("B8%Åç@gЖθ", Setting { letter_spacing, ..PLAIN });
        let (region, mut inside) = (exact(&curve), 0);
        for _ in 0..300 {
            let point = in_box(&curve, &mut random);
            let (winding, gap) =
                windings(&curve, point).fold((0, f32::MAX), |a, b| (a.0 + b.0, a.1.min(b.1)));
            let (distance, normal) = region.side(point.with_z(random.f32()));
            assert_eq!(distance < 0.0, winding != 0, "{point}");
            assert!(winding != 0 || (distance - gap).abs() < 1e-5, "{distance} is not {gap}");
            assert!(region.side(point - normal * distance).0.abs() < 1e-5);
            inside += i32::from(winding != 0);
        }
        assert!((50..250).contains(&inside));
    }
}

#[test]
fn tangled_polygons_fill_by_either_rule_and_give_closed_solids() {
    let (mut random, mut filled) = (fastrand::Rng::with_seed(2), 0);
    for case in 0..400 {
        // On a coarse lattice, corners meet and sides lie along one another.
        let steps = [3, 5, 1000][case % 3];
        let mut corner = || {
            Vec3::new(random.u32(..steps) as f32, random.u32(..steps) as f32, 0.0) / steps as f32
        };
        let lists = Vec::from_iter(
            (0..1 + case % 4).map(|_| (0..3 + case % 7).map(|_| corner()).collect()),
        );
        let Ok(curve) = polygons(lists) else { continue };
        for rule in [Rule::NonZero, Rule::EvenOdd] {
            let region = Region::new(&curve, rule, 0.0);
            for _ in 0..40 {
                let point = in_box(&curve, &mut random);
                let winding: i32 = windings(&curve, point).map(|it| it.0).sum();
                let expected = if rule == Rule::NonZero { winding != 0 } else { winding % 2 != 0 };
                let found = region.as_ref().is_ok_and(|region| region.side(point).0 < 0.0);
                assert!(
                    found == expected || windings(&curve, point).any(|it| it.1 < 1e-5),
                    "{case}"
                );
            }
            let Ok(region) = region else { continue };
            assert!(
                (volume(&region.mesh(0.5).unwrap()) - region.area() / 2.0).abs() < 1e-6,
                "{case}"
            );
            filled += 1;
        }
    }
    assert!(filled > 700);
}

#[test]
fn solid_text_is_closed_and_has_outward_normals_and_upright_uvs() {
    let curve = set("Og &", PLAIN);
    let region = Region::new(&curve, Rule::AsDrawn, 0.0005).unwrap();
    assert!((region.area() / exact(&curve).area() - 1.0).abs() < 0.003);
    let mesh = region.mesh(0.25).unwrap();
    assert!((volume(&mesh) / region.area() - 0.25).abs() < 1e-6);
    assert!(mesh.triangles().len() * 5 < exact(&curve).mesh(0.25).unwrap().triangles().len());
    for (triangle, vertices) in mesh.triangles().iter().enumerate() {
        let [a, b, c] = mesh.corners(triangle);
        let (flat, normals) = ((b - a).cross(c - a).normalize(), mesh.normals().unwrap());
        assert!(vertices.iter().all(|&at| normals[at as usize].dot(flat) > 0.86));
    }
    let sheet = region.mesh(0.0).unwrap();
    for (position, uv) in sheet.positions().iter().zip(sheet.uvs().unwrap()) {
        let expected =
            (position - sheet.bounds().min).truncate() / sheet.bounds().size().truncate();
        assert!(uv.abs_diff_eq(expected, 1e-6) && position.z == 0.0);
    }
}

#[test]
fn a_curve_is_filled_in_its_own_plane_at_any_size_and_place() {
    let curve = set("8", PLAIN);
    let area = exact(&curve).area();
    for (scale, turn) in
        [(1e-3, Quat::from_rotation_x(-PI / 2.0)), (1e4, Quat::from_rotation_y(0.7))]
    {
        let shift = Vec3::new(3.0, -2.0, 5.0) * scale;
        let region = exact(&curve.transformed(scale, turn, shift).unwrap());
        assert!((region.area() / f64::from(scale * scale) / area - 1.0).abs() < 1e-4);
        assert!(region.mesh(0.0).unwrap().normals().unwrap()[0].abs_diff_eq(turn * Vec3::Z, 1e-4));
        for point in (0..50).map(|key| turn.inverse() * (region.random_point(key) - shift) / scale)
        {
            assert!(
                point.z.abs() < 1e-4 && windings(&curve, point).map(|it| it.0).sum::<i32>() != 0
            );
        }
    }
}

#[test]
fn each_shape_of_a_drawing_has_its_own_rule_and_shapes_never_cancel() {
    let folder = tempfile::tempdir().unwrap();
    let area = |shapes: &str, rule| {
        let path = folder.path().join("a.svg");
        std::fs::write(&path, format!("<svg xmlns='http://www.w3.org/2000/svg'>{shapes}</svg>"))
            .unwrap();
        Region::new(&read_curve(&path).unwrap(), rule, 0.0).unwrap().area()
    };
    let nested = "d='M0 0h4v4h-4z M1 1h2v2h-2'";
    assert_eq!(area(&format!("<path {nested}/>"), Rule::AsDrawn), 16.0);
    assert_eq!(area(&format!("<path fill-rule='evenodd' {nested}/>"), Rule::AsDrawn), 12.0);
    assert_eq!(
        area(&format!("<g style='fill-rule:evenodd'><path {nested}/></g>"), Rule::AsDrawn),
        12.0
    );
    let opposed = "<path d='M0 0h2v2h-2z'/><path d='M1 1v2h2v-2z'/>";
    assert_eq!([Rule::AsDrawn, Rule::NonZero].map(|rule| area(opposed, rule)), [7.0, 6.0]);
}

#[test]
fn a_line_and_a_vast_scribble_are_refused() {
    let fill = |points| Region::new(&polygons([points]).unwrap(), Rule::AsDrawn, 0.0).err();
    assert_eq!(fill(vec![Vec3::ZERO, Vec3::X, Vec3::X * 3.0]), Some(RegionError::NoArea));
    let mut random = fastrand::Rng::with_seed(3);
    let scribble = (0..30_000).map(|_| Vec3::new(random.f32(), random.f32(), 0.0));
    assert_eq!(fill(scribble.collect()), Some(RegionError::Tangled));
}
