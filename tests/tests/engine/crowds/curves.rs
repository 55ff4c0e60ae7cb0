//! Curves against formulas and brute force.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use floe_graph_core::geometry::curves::{Curve, Strand};
use floe_graph_core::io::import::read_curve;
use floe_tests::Running;
use glam::{Vec3, vec3};
use serde_json::json;

use super::{assert_near, graph, keep, node, one, wired};

fn from_file(name: &str, text: &str) -> Result<Curve, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    read_curve(&folder.path().join(name)).map_err(|error| error.to_string())
}

fn through(points: &[Vec3], smoothness: f32, closed: bool) -> Curve {
    Curve::new([Strand::through(points, smoothness, closed)]).unwrap()
}

fn anywhere(random: &mut Rng) -> Vec3 {
    vec3(random.f32(), random.f32(), random.f32()) * 20.0 - 10.0
}

#[test]
fn a_curve_through_points_on_a_circle_is_measured_like_the_circle() {
    let on_circle = |angle: f32| vec3(angle.cos(), angle.sin(), 0.0);
    let points: Vec<Vec3> = (0..32).map(|i| 5.0 * on_circle(i as f32 * TAU / 32.0)).collect();
    let curve = through(&points, 1.0, true);
    assert!((curve.length() / (5.0 * TAU) - 1.0).abs() < 1e-4, "{}", curve.length());
    for distance in [-3.0, 0.0, 1.3, 17.0, 40.0] {
        let sample = curve.at(distance);
        assert!(sample.position.distance(5.0 * on_circle(distance / 5.0)) < 5e-3, "{sample:?}");
        assert!(sample.tangent.distance(on_circle(distance / 5.0 + PI / 2.0)) < 5e-3, "{sample:?}");
    }
}

#[test]
fn a_fitted_curve_meets_its_points_and_the_closest_point_is_that_of_brute_force() {
    let mut random = Rng::with_seed(4);
    for _ in 0..40 {
        let offset = random.choice([0.0, 1e3]).unwrap();
        let points: Vec<Vec3> =
            (0..random.usize(2..9)).map(|_| anywhere(&mut random) + offset).collect();
        let curve = through(&points, random.choice([0.0, 1.0, 1.0]).unwrap(), random.bool());
        let tolerance = 1e-5 + offset * 2e-7;
        assert!(points.iter().all(|&p| curve.closest(p).position.distance(p) <= tolerance));
        for _ in 0..25 {
            let query = anywhere(&mut random) + offset;
            let gap = |ends: &[Vec3]| {
                let (line, to) = ((ends[1] - ends[0]).as_dvec3(), (query - ends[0]).as_dvec3());
                to.distance(line * (to.dot(line) / line.length_squared()).clamp(0.0, 1.0))
            };
            let least =
                curve.points().flat_map(|line| line.windows(2)).map(gap).fold(f64::MAX, f64::min);
            let found = curve.closest(query);
            assert!((found.position.distance(query) - least as f32).abs() <= tolerance);
            assert!(curve.at(found.distance).position.distance(found.position) < 1e-3);
        }
    }
}

#[test]
fn odd_input_gives_an_error_or_a_finite_answer() {
    for points in
        [&[][..], &[Vec3::ONE; 3], &[Vec3::ZERO, Vec3::NAN], &[Vec3::ZERO, Vec3::INFINITY]]
    {
        assert!(Curve::new([Strand::through(points, 1.0, false)]).is_err(), "{points:?}");
    }
    let curve = through(&[Vec3::ZERO, Vec3::X, Vec3::X, Vec3::ZERO, Vec3::Y], 1.0, false);
    for odd in [f32::NAN, f32::INFINITY, f32::MIN] {
        for sample in [curve.at(odd), curve.closest(Vec3::splat(odd))] {
            assert!(sample.position.is_finite() && sample.tangent.is_normalized());
        }
    }
}

#[test]
fn obj_edges_join_into_strands() {
    let text = "v 0 0 0\nv 1 0 0\nv 1 2 0\nv 5 5 5\nv 5 5 9\nl 1 2\nl 3 2\nl 4 5";
    let curve = from_file("a.obj", text).unwrap();
    assert_eq!(curve.points().map(<[_]>::len).collect::<Vec<_>>(), [3, 2]);
    assert_eq!((curve.length(), curve.at(4.0).position), (7.0, vec3(5.0, 5.0, 6.0)));
}

#[test]
fn an_svg_is_read_upright_with_its_transforms_and_without_what_is_hidden() {
    let text = r#"<svg viewBox="0 0 100 50"><defs><path d="M0 0H9"/></defs>
        <g transform="translate(10 20) scale(2)"><path d="m0 0 h5 a5 5 0 0 1 5 5"/></g>
        <rect width="3" height="3" style="display: none"/></svg>"#;
    let curve = from_file("a.SVG", text).unwrap();
    assert!((curve.length() - (10.0 + 5.0 * PI)).abs() < 0.01, "{}", curve.length());
    assert_eq!(curve.at(0.0).position, vec3(10.0, 30.0, 0.0));
    assert!(curve.at(99.0).position.distance(vec3(30.0, 20.0, 0.0)) < 1e-4);
    assert!(from_file("a.svg", r#"<svg><circle r="4"/></svg>"#).unwrap().is_closed());
}

#[test]
fn a_bad_svg_is_refused_with_the_cause() {
    let deep = format!("<svg>{}", "<g>".repeat(100_000));
    for (text, cause) in [
        ("<svg>\n<path d='M0 0 L'/></svg>", "line 2: the path is damaged"),
        ("<svg><path d='M0 0 A1e99 1e99 0 1 1 5 5'/></svg>", "size beyond"),
        ("<svg><text>a</text></svg>", "no lines or paths"),
        (&deep, "nested"),
    ] {
        let message = from_file("a.svg", text).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn gates_lie_evenly_across_the_curve_and_can_be_dropped_where_it_is_straight() {
    let corner = through(&[Vec3::ZERO, vec3(50.0, 0.0, 0.0), vec3(50.0, 50.0, 0.0)], 0.0, false);
    let all = corner.with_gates(11, 4.0, Vec3::Z, 0.0).unwrap();
    assert!(all.gate(3).centre.distance(30.0 * Vec3::X) < 1e-5);
    assert_eq!(all.gate(3).across, 2.0 * Vec3::Y);
    assert_eq!((all.gate(10).centre, all.gate(10).across), (vec3(50.0, 50.0, 0.0), -2.0 * Vec3::X));
    let few = corner.with_gates(11, 4.0, Vec3::Z, 0.1).unwrap();
    let kept: Vec<f32> = few.gates().iter().map(|gate| gate.distance).collect();
    assert_eq!(kept, [0.0, 40.0, 50.0, 100.0]);
}

#[test]
fn the_next_gate_is_never_one_that_lies_behind() {
    let route = through(&[Vec3::ZERO, 100.0 * Vec3::X], 1.0, false);
    let route = route.with_gates(11, 4.0, Vec3::Z, 0.0).unwrap();
    assert_eq!(route.next_gate(1, vec3(47.0, 500.0, 0.0), 0.0), 5);
    assert_eq!(route.next_gate(1, vec3(47.0, 0.0, 0.0), 4.0), 6);
    assert_eq!(route.next_gate(8, vec3(47.0, 0.0, 0.0), 0.0), 8);
    assert_eq!(route.next_gate(8, vec3(101.0, 0.0, 0.0), 0.0), 11);
}

#[test]
fn gates_are_the_same_for_many_agents_at_once_as_for_each() {
    let random = &mut Rng::with_seed(3);
    for len in 0..80 {
        let points: Vec<Vec3> = (0..5).map(|_| anywhere(random)).collect();
        let route = through(&points, 1.0, len % 3 == 0).with_gates(9, 2.0, Vec3::Z, 0.0).unwrap();
        let numbers: Vec<u32> = (0..len).map(|_| random.i32(-12..24) as u32).collect();
        let agents: Vec<_> = (0..len).map(|_| anywhere(random).extend(random.f32())).collect();
        let parts = [0, 1, 2, 3].map(|part| Vec::from_iter(agents.iter().map(|of| of[part])));
        let (mut next, mut columns) = (vec![0; len], [(); 11].map(|()| vec![0; len]));
        route.next_gates((&numbers, &vec![1; len]), parts.each_ref().map(|of| &of[..]), &mut next);
        route.read_gates(&numbers, columns.each_mut().map(|of| &mut of[..]));
        for (at, agent) in agents.iter().enumerate() {
            let number = numbers[at] as i32;
            assert_eq!(next[at] as i32, route.next_gate(number, agent.truncate(), agent.w));
            let last = if route.is_closed() { number } else { number.min(8) };
            let (gate, before) = (route.gate(number), route.gate(last - 1));
            let [centre, forward] = [
                gate.centre.extend(gate.distance).to_array(),
                gate.forward.extend(gate.centre.distance(before.centre)).to_array(),
            ];
            let read = columns.each_ref().map(|column| f32::from_bits(column[at]));
            assert_eq!(read[..], [&centre[..], &forward, &gate.across.to_array()].concat());
        }
    }
}

#[test]
fn the_curve_nodes_read_a_strand_of_a_file_move_it_and_measure_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lines.svg");
    std::fs::write(&path, r#"<svg><path d="M9 9 h1 M0 0 h4"/></svg>"#).unwrap();
    let placed = json!({ "scale": 2, "rotation": [0, 0, 90], "position": [1, 0, 0] });
    let nodes = json!({
        "emit": one([4.0, 3.0, 4.0], [0.0; 3]),
        "file": node("curve_from_file", json!({ "path": path, "strand": 2 })),
        "curve": wired("transform_curve", placed, json!({ "curve": "file" })),
        "closest": wired("closest_point_on_curve", json!({}), json!({ "curve": "curve" })),
        "on": wired("point_on_curve", json!({ "fraction": 0.5 }), json!({ "curve": "curve", "distance": "closest.along" })),
        "a": keep("gap", "closest.distance"), "b": keep("further", "on"), "c": keep("way", "on.tangent")
    });
    let lines = graph(&["emit", "a", "b", "c"], nodes);
    let simulation = lines.run(1);
    assert!((simulation.scalars("gap")[0] - 5.0).abs() < 1e-5);
    assert_near(simulation.vectors("further")[0], [1.0, 7.0, 0.0], 1e-5);
    assert_near(simulation.vectors("way")[0], Vec3::Y, 1e-5);
    let problem = lines.value("file", "strand", 3).start().step().unwrap_err().to_string();
    assert!(problem.contains("there is no strand 3; the file has 2"), "{problem}");
}
