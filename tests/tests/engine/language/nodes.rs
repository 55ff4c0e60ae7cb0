//! The general nodes, against formulas and glam.

use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::library::Body;
use floe_graph_core::document::{Literal, Node};
use floe_nodes::Datum;
use floe_tests::{Graph, Running};
use glam::{EulerRot, Quat, Vec3};

/// What `source`, one of `nodes`, gives for each of `count` particles.
fn outputs(count: i32, source: &str, nodes: &str) -> Vec<Datum> {
    let nodes = format!(
        r#""emit": {{"type": "emit_burst", "values": {{"count": {count}}}}},
        "keep": {{"type": "set", "values": {{"name": "kept"}}, "wires": {{"value": "{source}"}}}}, {nodes}"#
    );
    let run = Graph::of(&["emit", "keep"], &nodes).run(1);
    (0..count as usize).map(|row| run.first().value("kept", row).unwrap()).collect()
}

fn result(ty: &str, values: &str) -> Datum {
    outputs(1, "it", &format!(r#""it": {{"type": "{ty}", "values": {{{values}}}}}"#))[0]
}

fn floats(datum: Datum) -> [f32; 4] {
    datum.words().map(f32::from_bits)
}

fn vectors(data: Vec<Datum>) -> Vec<Vec3> {
    data.into_iter().map(|datum| Vec3::from_slice(&floats(datum))).collect()
}

#[test]
fn each_function_gives_what_its_formula_does() {
    let cases: &[(&str, &str, &[f32])] = &[
        ("modulo", r#""a": -1, "b": 3"#, &[2.0]),
        ("modulo", r#""a": 5, "b": 0"#, &[0.0]),
        ("power", r#""a": -2, "b": 5"#, &[-32.0]),
        ("round", r#""value": [-1.5, 0.49999997, 2.5]"#, &[-1.0, 0.0, 3.0]),
        ("ceiling", r#""value": [-1.5, 0.1, 2]"#, &[-1.0, 1.0, 2.0]),
        ("sign", r#""value": [-3, 0, 0.1]"#, &[-1.0, 0.0, 1.0]),
        ("sine", r#""angle": 30"#, &[0.5]),
        ("tangent", r#""angle": 45"#, &[1.0]),
        ("arccosine", r#""value": [0.5, -1, 1.0001]"#, &[60.0, 180.0, 0.0]),
        ("arcsine", r#""value": -0.5"#, &[-30.0]),
        ("arctangent", r#""y": 1, "x": -1"#, &[135.0]),
        ("clamp", r#""value": [-1, 0.3, 9]"#, &[0.0, 0.3, 1.0]),
        (
            "rescale",
            r#""value": [5, 15, 30], "from_min": 10, "from_max": 20, "to_max": 4"#,
            &[0.0, 2.0, 4.0],
        ),
        ("rescale", r#""value": 3, "to_max": 2, "mode": "extend""#, &[6.0]),
        ("rescale", r#""value": [0, 1, 2], "from_min": 1, "from_max": 1"#, &[0.0, 1.0, 1.0]),
        ("blend", r#""a": [0, 2, 4], "b": 8, "amount": 0.25"#, &[2.0, 3.5, 5.0]),
        ("ramp", r#""value": 1.5, "ramp": [[2, 0], [0, 1], [1, 5]]"#, &[2.5]),
        (
            "ramp",
            r#""value": 1.5, "ramp": [[0, 1], [1, 5], [2, 0]], "interpolation": "hold""#,
            &[5.0],
        ),
        (
            "gradient",
            r#""value": 0.25, "gradient": [[0, 1, 0, 0, 1], [1, 0, 0, 1, 0]]"#,
            &[0.75, 0.0, 0.25, 0.75],
        ),
        ("hsv_colour", r#""hue": 0.33333334, "value": 0.5"#, &[0.0, 0.21404, 0.0, 1.0]),
        ("cross", r#""a": [1, 0, 0], "b": [0, 2, 0]"#, &[0.0, 0.0, 2.0]),
        ("angle_between", r#""a": [1, 0, 0], "b": [-2, 2, 0]"#, &[135.0]),
        ("reflect", r#""a": [1, -1, 0], "b": [0, 3, 0]"#, &[1.0, 1.0, 0.0]),
        ("normalise", r#""vector": [0, 0, 0]"#, &[0.0, 0.0, 0.0]),
        ("limit_length", r#""vector": [3, 4, 0], "max": 2.5"#, &[1.5, 2.0, 0.0]),
        (
            "select_value",
            r#""index": 2, "cases": 3, "case_2": [1, 2, 3], "default": 9"#,
            &[1.0, 2.0, 3.0],
        ),
        ("select_value", r#""index": -1, "case_0": 4, "default": 9"#, &[9.0]),
    ];
    for &(ty, values, expected) in cases {
        let got = result(ty, values);
        let close = floats(got).iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4);
        assert!(
            close && got.ty().components().len() == expected.len(),
            "{ty} of {values} is {got}"
        );
    }
    assert_eq!(result("to_integer", r#""value": -2.5, "rounding": "down""#), Datum::Integer(-3));
    assert_eq!(
        result("equal", r#""a": [1, 2, 3], "b": [1, 2, 3.05], "tolerance": 0.1"#),
        Datum::Bool(true)
    );
    assert_eq!(result("not_equal", r#""a": [1, 2, 3], "b": [1, 2, 3.05]"#), Datum::Bool(true));
}

#[test]
fn a_typed_in_whole_number_keeps_an_integer_an_integer_however_it_is_spelt() {
    let sum = |b: &str| {
        let nodes = format!(
            r#""id": {{"type": "get_id"}}, "it": {{"type": "add", "values": {{"b": {b}}}, "wires": {{"a": "id"}}}}"#
        );
        outputs(2, "it", &nodes)[1]
    };
    assert_eq!(
        [sum("5"), sum("5.0"), sum("5.5")],
        [Datum::Integer(6), Datum::Integer(6), Datum::Scalar(6.5)]
    );
}

#[test]
fn rotations_agree_with_glam() {
    const ANY: &str = r#""angles": {"type": "random", "values": {"min": [-180, -180, -180], "max": 180}},
        "turn": {"type": "euler_angles", "wires": {"angles": "angles"}},
        "fixed": {"type": "rotation", "values": {"value": [10, 20, 30]}},
        "both": {"type": "combine_rotations", "wires": {"first": "turn", "then": "fixed"}},
        "part": {"type": "blend", "values": {"amount": 0.3}, "wires": {"a": "turn", "b": "fixed"}},
        "x": {"type": "rotate_vector", "values": {"vector": [2, 0, 0]}, "wires": {"rotation": "turn"}},
        "y": {"type": "rotate_vector", "values": {"vector": [1, 3, 0]}, "wires": {"rotation": "turn"}},
        "look": {"type": "look_rotation", "wires": {"heading": "x", "up": "y"}}"#;
    let euler = |degrees: Vec3| {
        let [x, y, z] = degrees.to_array().map(f32::to_radians);
        Quat::from_euler(EulerRot::ZYX, z, y, x)
    };
    let turns: Vec<Quat> = vectors(outputs(200, "angles", ANY)).into_iter().map(euler).collect();
    let fixed = euler(Vec3::new(10.0, 20.0, 30.0));
    let agrees = |source: &str, expected: &dyn Fn(Quat) -> Quat| {
        for (got, &turn) in outputs(200, source, ANY).into_iter().zip(&turns) {
            let (got, expected) = (Quat::from_array(floats(got)), expected(turn));
            assert!(
                got.abs_diff_eq(expected, 1e-4) || got.abs_diff_eq(-expected, 1e-4),
                "{source}: {got}, not {expected}"
            );
        }
    };
    agrees("turn", &|turn| turn);
    agrees("look", &|turn| turn);
    agrees("both", &|turn| fixed * turn);
    agrees("part", &|turn| turn.slerp(fixed, 0.3));
}

#[test]
fn an_aligned_particle_keeps_its_heading_at_rest_and_has_one_when_it_flies_straight_up() {
    let nodes = r#""emit": {"type": "emit_burst", "values": {"count": 1}},
        "go": {"type": "set_velocity"}, "align": {"type": "align"}"#;
    for exact in ["heading", "up"] {
        let going = |velocity: Vec3| {
            Graph::of(&["emit", "go", "align"], nodes)
                .value("go", "velocity", velocity.to_array())
                .value("align", "exact", exact)
        };
        let mut run = going(Vec3::ZERO).start();
        let mut heading_after = |velocity| {
            run.replace_program(going(velocity).start().program().clone());
            run.run(100);
            Quat::from_array(floats(run.first().value("orientation", 0).unwrap())) * Vec3::X
        };
        let heading = Vec3::new(-3.0, 0.0, 4.0);
        assert!(heading_after(heading).abs_diff_eq(heading / 5.0, 1e-6));
        assert!(heading_after(Vec3::ZERO).abs_diff_eq(heading / 5.0, 1e-5));
        assert!(
            heading_after(Vec3::Y)
                .abs_diff_eq(if exact == "up" { heading / 5.0 } else { Vec3::Y }, 1e-5)
        );
    }
}

#[test]
fn random_numbers_have_the_right_mean_spread_and_range() {
    let moments = |ty: &str, values: &str| {
        let data =
            outputs(40_000, "it", &format!(r#""it": {{"type": "{ty}", "values": {{{values}}}}}"#));
        let number = |datum| match datum {
            Datum::Integer(whole) => f64::from(whole),
            Datum::Bool(flag) => f64::from(flag),
            Datum::Vector([_, y, _]) | Datum::Scalar(y) => y.into(),
            _ => unreachable!(),
        };
        let numbers: Vec<f64> = data.into_iter().map(number).collect();
        let mean = numbers.iter().sum::<f64>() / 40_000.0;
        (mean, numbers.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 40_000.0)
    };
    for (ty, values, mean, variance) in [
        ("random", r#""min": 2, "max": 4"#, 3.0, 1.0 / 3.0),
        ("random_integer", r#""min": 1, "max": 3"#, 2.0, 2.0 / 3.0),
        ("chance", r#""probability": 0.2"#, 0.2, 0.16),
        ("random_normal", r#""mean": 5"#, 5.0, 1.0),
        ("random_direction", r#""spread": 180"#, 0.0, 1.0 / 3.0),
        ("random_direction", r#""spread": 90"#, 0.5, 1.0 / 12.0),
    ] {
        let got = moments(ty, values);
        assert!(
            (got.0 - mean).abs() < 0.02 && (got.1 / variance - 1.0).abs() < 0.03,
            "{ty}: {got:?}"
        );
    }
}

/// A field's vectors at random points, moved by `shift`.
fn field(ty: &str, shift: Vec3) -> Vec<Vec3> {
    let nodes = format!(
        r#""spot": {{"type": "random", "values": {{"min": [-4, -4, -4], "max": 4}}}},
        "at": {{"type": "add", "values": {{"b": {shift}}}, "wires": {{"a": "spot"}}}},
        "it": {{"type": "{ty}", "values": {{"speed": 20}}, "wires": {{"position": "at"}}}}"#
    );
    vectors(outputs(20_000, "it.vector", &nodes))
}

#[test]
fn noise_is_continuous_and_about_fills_its_range() {
    let (here, beside) = (field("noise", Vec3::ZERO), field("noise", Vec3::splat(0.001)));
    let largest = here.iter().map(|value| value.abs().max_element()).fold(0.0, f32::max);
    assert!((0.7..1.3).contains(&largest), "{largest}");
    assert!(here.iter().zip(beside).all(|(a, b)| a.distance(b) < 0.03));
}

#[test]
fn curl_noise_has_no_divergence_and_is_about_as_long_as_asked() {
    const STEP: f32 = 0.002;
    let slopes = [0, 1, 2].map(|axis| {
        let [ahead, behind] =
            [STEP, -STEP].map(|step| field("curl_noise", Vec3::AXES[axis] * step));
        ahead
            .iter()
            .zip(behind)
            .map(|(a, b)| (a[axis] - b[axis]) / (2.0 * STEP))
            .collect::<Vec<_>>()
    });
    let divergence: f32 =
        (0..20_000).map(|i| (slopes[0][i] + slopes[1][i] + slopes[2][i]).abs()).sum();
    assert!(divergence < 0.002 * slopes[0].iter().map(|slope| slope.abs()).sum::<f32>());
    let length =
        field("curl_noise", Vec3::ZERO).iter().map(|curl| curl.length()).sum::<f32>() / 20_000.0;
    assert!((0.8..1.25).contains(&length), "{length}");
}

#[test]
fn every_node_is_described_and_compiles_or_says_why_not_with_any_output_wired() {
    for ty in floe_nodes::library().types().filter(|ty| !matches!(ty.body, Body::Structure)) {
        assert!(ty.description.ends_with('.'), "`{}` has no description", ty.id);
        for port in ty.inputs.iter().chain(&ty.outputs) {
            assert!(!port.description.is_empty(), "`{}.{}` has no description", ty.id, port.id);
        }
        for output in
            ty.outputs.iter().filter(|port| port.ty == Type::Execute || port.ty.fits(Type::Any))
        {
            let source = format!("it.{}", output.id);
            let step = if output.ty == Type::Execute { &source } else { "keep" };
            let mut graph = Graph::of(
                &["emit", step],
                r#""emit": {"type": "emit_burst", "values": {"count": 70}}"#,
            );
            let mut keep = Node::new("set");
            keep.values.insert("name".into(), Literal::from("kept"));
            keep.wires.insert("value".into(), vec![source.as_str().into()]);
            let nodes = &mut graph.document.graph.nodes;
            nodes.insert("it".into(), Node::new(&*ty.id));
            nodes.extend((step == "keep").then(|| ("keep".into(), keep)));
            let compiled = graph.compile(&Default::default());
            assert!(
                compiled.problems.iter().all(|problem| problem.node.0[0] == "it"
                    || problem.message.contains("for each neighbour")),
                "{source} of `{}`: {:?}",
                ty.id,
                compiled.problems
            );
            if compiled.problems.is_empty() {
                let run = graph.run(2);
                assert!(
                    run.first().first_non_finite().is_none(),
                    "{source} of `{}` is not finite",
                    ty.id
                );
            }
        }
    }
}
