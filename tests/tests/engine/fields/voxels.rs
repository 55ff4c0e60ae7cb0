//! Laying fields out, reading their voxels, and moving values between them and particles.

use floe_tests::{Graph, Running, vectors};
use glam::{IVec3, Vec3};

use super::{field, keep, set, with_cloud};
use crate::on_any_threads;

const EDGES: [&str; 3] = ["closed", "open", "wrapped"];
const NOISE: &str =
    r#""random": {"type": "random"}, "get": {"type": "get", "values": {"name": "a"}}"#;

/// A box of whole metres from the origin, with one kind of edge.
fn boxed(size: IVec3, edge: &str) -> String {
    let sides = ["left", "right", "bottom", "top", "back", "front"];
    let sides = sides.map(|side| format!(r#""{side}": "{edge}""#)).join(", ");
    format!(r#""size": {size}, "centre": {}, "voxel": 1, {sides}"#, size.as_vec3() / 2.0)
}

/// The value at any place, by the manual's rule for the edges.
fn at(values: &[f32], size: IVec3, edge: &str, mut place: IVec3) -> f32 {
    place.z *= size.z.min(1);
    let size = size.max(IVec3::ONE);
    let within = match edge {
        "wrapped" => place.rem_euclid(size),
        _ => place.clamp(IVec3::ZERO, size - 1),
    };
    let row = (within.z * size.y + within.y) * size.x + within.x;
    if edge == "open" && within != place { 0.0 } else { values[row as usize] }
}

fn shapes() -> impl Iterator<Item = (IVec3, &'static str)> {
    let sizes = [[7, 5, 3], [300, 3, 0], [1, 4, 1], [19, 1, 2]].map(IVec3::from);
    sizes.into_iter().flat_map(|size| EDGES.map(|edge| (size, edge)))
}

#[test]
fn a_neighbour_is_the_voxel_at_its_offset_whatever_the_edges() {
    for (size, edge) in shapes() {
        for offset @ [x, y, z] in [[1, 0, 0], [-1, 1, -1], [0, -1, 0], [9, -6, 2], [-3, 0, 1]] {
            let next = format!(
                r#""next": {{"type": "neighbour_voxel", "values": {{"x": {x}, "y": {y}, "z": {z}}}, "wires": {{"value": "get"}}}}"#
            );
            let nodes = [NOISE, &next, &keep("a", "random"), &keep("b", "next")].join(",");
            let run = field(&boxed(size, edge), [&["a"], &["b"]], &nodes).run(1);
            let values = run.scalars("a");
            for (position, found) in run.vectors("position").iter().zip(run.scalars("b")) {
                let place = position.floor().as_ivec3() + IVec3::from(offset);
                assert_eq!(found, at(&values, size, edge, place), "{size} {edge} {place}");
            }
        }
    }
}

#[test]
fn ripples_are_fourth_differences() {
    let ripples = r#""ripples": {"type": "ripples", "values": {"amounts": [1, 2, 3]}, "wires": {"value": "get"}}"#;
    let nodes = [NOISE, ripples, &keep("a", "random"), &keep("b", "ripples")].join(",");
    for (size, edge) in shapes() {
        let run = field(&boxed(size, edge), [&["a"], &["b"]], &nodes).run(1);
        let values = run.scalars("a");
        for (position, found) in run.vectors("position").iter().zip(run.scalars("b")) {
            let along = |(way, amount): (IVec3, f32)| {
                let value = |step| {
                    at(
                        &values,
                        size,
                        &edge.replace("open", "closed"),
                        position.floor().as_ivec3() + way * step,
                    )
                };
                amount * (value(-2) - 4.0 * value(-1) + 6.0 * value(0) - 4.0 * value(1) + value(2))
            };
            let expected: f32 = IVec3::AXES.into_iter().zip([1.0, 2.0, 3.0]).map(along).sum();
            assert!((found - expected / 16.0).abs() < 1e-5, "{size} {edge} {position}");
        }
    }
}

#[test]
fn a_sample_blends_the_eight_voxels_round_it() {
    for (size, edge) in shapes() {
        let nodes = format!(
            r#"{NOISE}, {}, {}, {}, {},
            "anywhere": {{"type": "random", "values": {{"min": [-3, -3, -3], "max": {}}}}},
            "emit": {{"type": "emit_burst", "values": {{"count": 700}}, "wires": {{"position": "anywhere"}}}},
            "smooth": {{"type": "sample_field", "values": {{"cloud": "p"}}, "wires": {{"value": "get"}}}},
            "crisp": {{"type": "sample_field", "values": {{"cloud": "p", "smooth": false}}, "wires": {{"value": "get"}}}}"#,
            keep("a", "random"),
            keep("b", "smooth"),
            keep("c", "crisp"),
            keep("d", "smooth.most"),
            size + 3
        );
        let run =
            with_cloud(&boxed(size, edge), [&["a"], &[], &["emit", "b", "c", "d"]], &nodes).run(1);
        let (values, points) = (run.scalars("a"), &run.state().clouds()[1]);
        let [smooth, crisp, most] =
            ["b", "c", "d"].map(|name| points.floats::<1>(name).unwrap()[0]);
        for (row, point) in vectors(points, "position").into_iter().enumerate() {
            let corners = (0..8).map(|bits| IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2));
            let expected: f32 = corners
                .map(|corner| {
                    let place = (point - 0.5).floor().as_ivec3() + corner;
                    let weights = 1.0 - (point - 0.5 - place.as_vec3()).abs();
                    at(&values, size, edge, place) * weights.element_product()
                })
                .sum();
            assert!((smooth[row] - expected).abs() < 1e-4, "{size} {edge} {point}");
            assert!(smooth[row] <= most[row] + 1e-6);
            assert_eq!(crisp[row], at(&values, size, edge, point.floor().as_ivec3()));
        }
    }
}

#[test]
fn slopes_of_linear_values_are_exact_up_to_the_edges() {
    let nodes = [
        &set(
            "velocity",
            "[2 * position.y - position.x, 3 * position.z + position.x, 4 * position.z]",
        ),
        r#""x": {"type": "expression", "values": {"formula": "velocity.x"}},
        "gradient": {"type": "field_gradient", "wires": {"value": "x"}},
        "sample": {"type": "sample_field", "values": {"position": [0.97, -0.3, 0.11]}, "wires": {"value": "x"}},
        "divergence": {"type": "divergence"}, "curl": {"type": "curl"}"#,
        &keep("g", "gradient"),
        &keep("s", "sample.gradient"),
        &keep("d", "divergence"),
        &keep("c", "curl"),
    ];
    let steps: [&[_]; 2] = [&["velocity"], &["g", "s", "d", "c"]];
    let run = field(r#""voxel": 0.25, "top": "open""#, steps, &nodes.join(",")).run(1);
    for (name, expected) in [("g", [-1., 2., 0.]), ("s", [-1., 2., 0.]), ("c", [-3., 0., -1.])] {
        assert!(run.vectors(name).iter().all(|it| it.abs_diff_eq(expected.into(), 1e-4)), "{name}");
    }
    assert!(run.scalars("d").iter().all(|it| (it - 3.0).abs() < 1e-4));
}

#[test]
fn a_box_that_moves_keeps_its_values_and_starts_only_its_new_voxels() {
    let nodes = [
        r#""time": {"type": "time"},
        "path": {"type": "expression", "values": {"formula": "[t * 4.4, 0, 0]"}, "wires": {"t": "time"}}"#,
        &set("home", "position"),
        &set("starts", "@starts + 1"),
        &set("steps", "@steps + 1"),
    ];
    let mut graph = field(r#""voxel": 0.1"#, [&["home", "starts"], &["steps"]], &nodes.join(","));
    let moving = Graph::of(&[], r#""f": {"type": "field", "wires": {"centre": "path"}}"#);
    let wires = moving.document.graph.nodes["f"].wires.clone();
    graph.document.graph.nodes.get_mut("p").unwrap().wires.extend(wires);
    let run = graph.run(15);
    let (positions, steps) = (run.vectors("position"), run.integers("steps"));
    assert!(run.vectors("home").iter().zip(&positions).all(|(a, b)| a.abs_diff_eq(*b, 1e-5)));
    assert!(run.integers("starts").iter().all(|&starts| starts == 1));
    assert!((positions[0].x - (1.1 - 0.95)).abs() < 0.051);
    assert!(steps[0] == 15 && steps[19] <= 2);
}

#[test]
fn an_if_that_is_judged_once_runs_one_side_and_none_of_the_others_work() {
    let nodes = [
        r#""frame": {"type": "frame"},
        "third": {"type": "expression", "values": {"formula": "f % 3 == 0"}, "wires": {"f": "frame"}},
        "if": {"type": "if", "wires": {"condition": "third", "then": ["a", "c"], "else": "b"}},
        "blur": {"type": "blur", "wires": {"value": "a_is"}}"#,
        &set("a", "@a + 1"),
        &set("b", "@b + 1"),
        &keep("c", "blur"),
    ];
    let mut run = field(r#""voxel": 0.5"#, [&[], &["if"]], &nodes.join(",")).run(6);
    run.time_stages();
    run.run(2);
    assert_eq!((run.integers("a")[5], run.integers("b")[5]), (2, 6));
    assert!((run.scalars("c")[5] - 3.0).abs() < 1e-5);
    let blurs = run.stage_times().filter(|(stage, _)| stage.what == "Blur");
    assert_eq!(Vec::from_iter(blurs.map(|(_, seconds)| seconds)), [0.0]);
}

#[test]
fn a_blur_keeps_the_sum_and_spreads_by_its_radius() {
    for (radius, edge) in [(0.4, "closed"), (2.5, "wrapped"), (3.0, "open"), (500.0, "closed")] {
        let blur = format!(
            r#""blur": {{"type": "blur", "values": {{"radius": {radius}}}, "wires": {{"value": "a_is"}}}}"#
        );
        let nodes = [
            set("a", "float(distance(position, [15.5, 15.5, 15.5]) < 0.1)"),
            blur,
            keep("b", "blur"),
        ];
        let run = on_any_threads(
            &field(&boxed(IVec3::splat(31), edge), [&[], &["b"]], &nodes.join(",")),
            1,
        );
        let (values, offsets) = (run.scalars("b"), run.vectors("position"));
        let spread: Vec3 =
            values.iter().zip(offsets).map(|(it, at)| (at - 15.5).powf(2.0) * it).sum();
        let expected = if radius > 31.0 { 80.0 } else { radius * radius };
        assert!((values.iter().sum::<f32>() - 1.0).abs() < 1e-3);
        assert!(spread.abs_diff_eq(Vec3::splat(expected), expected * 0.01), "{radius}: {spread}");
    }
}

#[test]
fn a_splat_keeps_the_particles_sum_and_their_centre() {
    for (size, edge, radius) in [(8, "closed", 0.0), (8, "wrapped", 2.5), (20, "open", 2.0)] {
        let nodes = format!(
            r#""anywhere": {{"type": "random", "values": {{"min": [4, 4, 4], "max": [8, 8, 8]}}}},
            "emit": {{"type": "emit_burst", "values": {{"count": 100}}, "wires": {{"position": "anywhere"}}}},
            "even": {{"type": "expression", "values": {{"formula": "id % 2 == 0"}}}},
            "splat": {{"type": "splat", "values": {{"cloud": "q", "value": 3, "radius": {radius}}}, "wires": {{"where": "even"}}}},
            {}, {}"#,
            keep("sum", "splat.sum"),
            keep("mean", "splat.average")
        );
        let steps: [&[_]; 3] = [&[], &["sum", "mean"], &["emit"]];
        let run = with_cloud(&boxed(IVec3::splat(size), edge), steps, &nodes).run(2);
        let sums = run.scalars("sum");
        assert!((sums.iter().sum::<f32>() - 150.0).abs() < 1e-2, "{edge}");
        let is_right = |(mean, &sum): (f32, &f32)| (mean - 3.0 * f32::from(sum > 0.0)).abs() < 1e-4;
        assert!(run.scalars("mean").into_iter().zip(&sums).all(is_right));
        if edge == "open" {
            let middle: Vec3 =
                run.vectors("position").iter().zip(sums).map(|(at, sum)| at * sum).sum();
            let expected: Vec3 =
                vectors(&run.state().clouds()[1], "position").iter().step_by(2).sum();
            assert!((middle / 150.0).abs_diff_eq(expected / 50.0, 1e-3));
        }
    }
}

#[test]
fn what_would_move_delete_or_mistake_voxels_is_refused() {
    let refusal = |values: &str, lists: [&[&str]; 3], node: &str| {
        with_cloud(values, lists, &format!(r#""it": {node}, {}"#, keep("a", "it"))).problems()
    };
    let (in_field, in_cloud): ([&[_]; 3], [&[_]; 3]) = ([&[], &["it"], &[]], [&[], &[], &["a"]]);
    for (lists, node, why) in [
        (in_field, r#"{"type": "simulate"}"#, "voxels stay where they are"),
        (in_field, r#"{"type": "delete"}"#, "cannot be deleted"),
        (in_field, r#"{"type": "emit_rate"}"#, "has no particles"),
        (in_cloud, r#"{"type": "curl"}"#, "works on voxels"),
        (in_cloud, r#"{"type": "sample_field"}"#, "a field, such as `p`"),
    ] {
        let problems = refusal("", lists, node);
        assert!(problems.contains(why), "{node}: {problems}");
    }
    for (values, why) in [(r#""voxel": 0"#, "above 0"), (r#""voxel": 0.001"#, "2000 × 2000 × 2000")]
    {
        let problems = refusal(values, [&[], &["a"], &[]], r#"{"type": "curl"}"#);
        assert!(problems.contains(why) && problems.lines().count() == 1, "{problems}");
    }
    let lost = Graph::example("smoke").parameter("mesh", "lost.obj").problems();
    assert!(!lost.is_empty() && lost.lines().all(|line| line.contains("lost.obj")), "{lost}");
    let huge = Graph::example("benchmarks/cavity").parameter("resolution", 1_000_000);
    let problem = huge.start().step().unwrap_err().to_string();
    assert!(
        problem.contains("1000000 × 1000000 × 1 voxels") && problem.contains("GiB"),
        "{problem}"
    );
}
