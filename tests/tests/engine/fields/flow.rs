//! Diffusion, advection and pressure, against formulas and published figures.

use floe_graph_core::cpu::Simulation;
use floe_tests::{Graph, Running};
use glam::{Vec3, Vec3Swizzles};

use super::{field, set};
use crate::on_any_threads;

/// Ghia, Ghia and Shin, 1982, table I: y, and the speed along X on the line x = 0.5 at the Reynolds
/// numbers 100, 400 and 1000.
const GHIA: [[f32; 4]; 15] = [
    [0.9766, 0.84123, 0.75837, 0.65928],
    [0.9688, 0.78871, 0.68439, 0.57492],
    [0.9609, 0.73722, 0.61756, 0.51117],
    [0.9531, 0.68717, 0.55892, 0.46604],
    [0.8516, 0.23151, 0.29093, 0.33304],
    [0.7344, 0.00332, 0.16256, 0.18719],
    [0.6172, -0.13641, 0.02135, 0.05702],
    [0.5, -0.20581, -0.11477, -0.06080],
    [0.4531, -0.21090, -0.17119, -0.10648],
    [0.2813, -0.15662, -0.32726, -0.27805],
    [0.1719, -0.10150, -0.24299, -0.38289],
    [0.1016, -0.06434, -0.14612, -0.29730],
    [0.0703, -0.04775, -0.10338, -0.22220],
    [0.0625, -0.04192, -0.09266, -0.20196],
    [0.0547, -0.03717, -0.08186, -0.18109],
];

#[test]
fn the_cavity_turns_as_ghia_found() {
    for (column, reynolds, allowed) in [(1, 100, 0.01), (2, 400, 0.02), (3, 1000, 0.04)] {
        let run = Graph::example("benchmarks/cavity").parameter("reynolds", reynolds).run(2400);
        let velocities = run.vectors("velocity");
        let middle = |row: usize| (velocities[row * 64 + 31].x + velocities[row * 64 + 32].x) / 2.0;
        let errors = GHIA.map(|published| {
            let along = published[0] * 64.0 - 0.5;
            let [below, above] = [0, 1].map(|up| middle(along as usize + up));
            (below + (above - below) * along.fract() - published[column]).abs()
        });
        let worst = errors.into_iter().fold(0.0, f32::max);
        println!("Reynolds {reynolds}: {worst}");
        assert!(worst < allowed, "Reynolds {reynolds}: {errors:?}");
    }
}

/// The sum of an attribute, its centre, and its variance along each axis.
fn moments(run: &Simulation, name: &str) -> (f32, Vec3, Vec3) {
    let (values, positions) = (run.scalars(name), run.vectors("position"));
    let sum: f32 = values.iter().sum();
    let mean = |of: &dyn Fn(Vec3) -> Vec3| {
        values.iter().zip(&positions).map(|(value, &at)| of(at) * value).sum::<Vec3>() / sum
    };
    let centre = mean(&|at| at);
    (sum, centre, mean(&|at| (at - centre).powf(2.0)))
}

#[test]
fn a_spot_spreads_by_the_heat_equation_at_any_frame_rate() {
    let nodes = set("heat", "float(length(position) < 0.01)")
        + r#", "spread": {"type": "diffuse", "values": {"rate": 0.02}}"#;
    for fps in [2, 24, 240] {
        let graph =
            field(r#""size": [2.5, 2.7, 2.9], "voxel": 0.1"#, [&["heat"], &["spread"]], &nodes);
        let (sum, _, variance) = moments(&graph.fps(fps.into()).run(fps), "heat");
        assert!((sum - 1.0).abs() < 2e-3, "{fps}: {sum}");
        assert!(variance.abs_diff_eq(Vec3::splat(0.04), 4e-4), "{fps}: {variance}");
    }
}

#[test]
fn heat_stays_on_its_side_of_a_wall_and_is_linear_between_held_ones() {
    let wall = |formula: &str| {
        format!(r#""wall": {{"type": "expression", "values": {{"formula": "{formula}"}}}}"#)
    };
    let nodes = [
        &*set("heat", "float(position.x + position.y < -0.5)"),
        &wall("abs(position.x + position.y) < 0.01"),
        r#""spread": {"type": "diffuse", "values": {"rate": 50}, "wires": {"wall": "wall"}}"#,
    ];
    let run = field(r#""flat": true"#, [&["heat"], &["spread"]], &nodes.join(",")).run(30);
    for (at, heat) in run.vectors("position").iter().zip(run.scalars("heat")) {
        let expected = if at.x + at.y < -0.01 { run.scalars("heat")[0] } else { 0.0 };
        assert!((heat - expected).abs() < 2e-3, "{at}: {heat}");
    }

    let nodes = [
        &*set("held", "float(position.x > 0)"),
        &wall("abs(position.x) > 0.5"),
        r#""spread": {"type": "diffuse", "values": {"rate": 50}, "wires": {"wall": "wall", "held": "held_is"}}"#,
    ];
    let run =
        field(r#""flat": true, "top": "wrapped""#, [&[], &["spread"]], &nodes.join(",")).run(30);
    let found = run.vectors("position").into_iter().zip(run.scalars("heat"));
    assert!(
        found.filter(|(at, _)| at.x.abs() < 0.5).all(|(at, heat)| (heat - 0.5 - at.x).abs() < 1e-3)
    );
}

#[test]
fn a_blob_goes_once_round_and_keeps_its_shape() {
    let nodes = [
        &*set("density", "exp(-0.5 * (distance(position, [0.5, 0, 0]) / 0.1) ^ 2)"),
        &set("velocity", "[-position.y, position.x, 0] * pi"),
        r#""carry": {"type": "advect"}"#,
    ];
    let graph = field(
        r#""flat": true, "voxel": 0.02"#,
        [&["density", "velocity"], &["carry"]],
        &nodes.join(","),
    );
    let (first, last) = (graph.run(1), on_any_threads(&graph, 120));
    let ((before, ..), (sum, centre, variance)) =
        (moments(&first, "density"), moments(&last, "density"));
    assert!((sum / before - 1.0).abs() < 0.02, "{before} {sum}");
    assert!(centre.distance(Vec3::X * 0.5) < 0.01 * std::f32::consts::PI, "{centre}");
    assert!(variance.xy().powf(0.5).abs_diff_eq([0.1; 2].into(), 0.01), "{variance}");
    assert!(last.scalars("density").iter().all(|smoke| (0.0..=1.0).contains(smoke)));
}

#[test]
fn a_slow_flow_wipes_out_stripes_one_voxel_wide() {
    let nodes = [
        &*set("density", "float(id % 2)"),
        &set("velocity", "[0.1, 0, 0]"),
        r#""carry": {"type": "advect"}"#,
    ];
    let values = r#""flat": true, "left": "wrapped""#;
    let run = field(values, [&["density", "velocity"], &["carry"]], &nodes.join(",")).run(120);
    assert!(run.scalars("density").iter().all(|smoke| (smoke - 0.5).abs() < 0.01));
}

fn projected(values: &str, [velocity, wall, moves]: [&str; 3]) -> Simulation {
    let press = r#""press": {"type": "make_divergence_free", "wires": {"wall": "wall_is", "wall_velocity": "moves_is"}}"#;
    let nodes = [&*set("velocity", velocity), &set("wall", wall), &set("moves", moves), press];
    on_any_threads(&field(values, [&[], &["velocity", "wall", "press"]], &nodes.join(",")), 1)
}

#[test]
fn pressure_takes_away_a_gradient_and_leaves_a_swirl() {
    let swirl = "[sin(180 * position.x) * cos(180 * position.y), -cos(180 * position.x) * sin(180 * position.y), 0]";
    let gradient = "[sin(180 * position.x), sin(360 * position.y), sin(180 * position.z)]";
    for values in
        ["", r#""flat": true"#, r#""left": "wrapped", "back": "wrapped", "voxel": 0.054054"#]
    {
        let run = projected(values, [&format!("{swirl} + {gradient}"), "false", "0"]);
        for (at, velocity) in run.vectors("position").iter().zip(run.vectors("velocity")) {
            let ((sin_x, cos_x), (sin_y, cos_y)) =
                (at * std::f32::consts::PI).xy().to_array().map(f32::sin_cos).into();
            let expected = Vec3::new(sin_x * cos_y, -cos_x * sin_y, 0.0);
            assert!(velocity.abs_diff_eq(expected, 0.04), "{values}: {at} has {velocity}");
        }
    }
}

#[test]
fn air_goes_round_a_moving_ball_as_potential_flow_does() {
    let open = ["left", "right", "bottom", "top", "back", "front"]
        .map(|side| format!(r#""{side}": "open""#));
    let values = format!(r#""voxel": 0.03125, {}"#, open.join(","));
    let run = projected(&values, ["[0, 0, 0]", "length(position) < 0.25", "[1, 0, 0]"]);
    for (at, velocity) in run.vectors("position").into_iter().zip(run.vectors("velocity")) {
        let (way, fall) = (at.normalize(), (0.25 / at.length()).powi(3));
        if (0.35..0.6).contains(&at.length()) {
            let expected = (1.5 * way.x * way - Vec3::X / 2.0) * fall;
            assert!(velocity.abs_diff_eq(expected, 0.06), "{at}: {velocity}, not {expected}");
        }
    }
}

#[test]
fn a_piston_in_a_sealed_room_neither_blows_up_nor_stirs_the_next() {
    let wall =
        "abs(position.x) < 0.05 || distance(position, [-0.5, 0, 0]) < 0.2 || position.x < -0.9";
    let run = projected(r#""flat": true"#, ["[0, 0, 0]", wall, "[float(position.x < -0.1), 0, 0]"]);
    for (at, velocity) in run.vectors("position").iter().zip(run.vectors("velocity")) {
        assert!(velocity.length() < if at.x > 0.0 { 1e-2 } else { 2.0 }, "{at}: {velocity}");
    }
}

#[test]
fn air_in_a_closed_box_lies_still_under_gravity() {
    let nodes = r#""fall": {"type": "gravity"}, "ball": {"type": "sphere_zone", "values": {"radius": 0.4}},
        "move": {"type": "move_air", "wires": {"wall": "ball.inside"}}"#;
    let run = field(r#""voxel": 0.1"#, [&[], &["fall", "move"]], nodes).run(120);
    let fastest = run.vectors("velocity").iter().map(|it| it.length()).fold(0.0, f32::max);
    assert!(fastest < 0.02, "{fastest}");
    let pressures = run.scalars("pressure");
    assert!(pressures[0] > pressures[19 * 20]);
}

#[test]
fn eddies_keep_their_energy() {
    let eddies = "[sin(180 * position.x) * cos(180 * position.y), -cos(180 * position.x) * sin(180 * position.y), 0]";
    let nodes = set("velocity", eddies) + r#", "move": {"type": "move_air"}"#;
    let run =
        field(r#""flat": true, "voxel": 0.03125"#, [&["velocity"], &["move"]], &nodes).run(240);
    let energy = run.vectors("velocity").iter().map(|it| it.length_squared()).sum::<f32>() / 4096.0;
    assert!((0.47..=0.5).contains(&energy), "{energy}");
}

#[test]
fn fire_rises_round_an_obstacle_alike_at_any_frame_rate_and_resumes_from_a_copy() {
    let nodes = r#""hearth": {"type": "sphere_zone", "values": {"radius": 0.2, "centre": [0, -0.7, 0]}},
        "ball": {"type": "sphere_zone", "values": {"radius": 0.2}},
        "burn": {"type": "fire_and_smoke", "wires": {"source": "hearth.distance", "obstacle": "ball.distance"}}"#;
    let graph = field(r#""voxel": 0.0625, "top": "open""#, [&[], &["burn"]], nodes);
    let run = on_any_threads(&graph, 40);
    let (sum, centre, _) = moments(&run, "density");
    assert!(centre.y > -0.4 && centre.xz().length() < 0.05, "{centre}");
    let smoke = run.vectors("position").into_iter().zip(run.scalars("density"));
    assert!(smoke.filter(|(at, _)| at.length() < 0.2).all(|(_, smoke)| smoke == 0.0));
    for (fps, frames) in [(30.0, 20), (180.0, 120)] {
        let (other, middle, _) = moments(&graph.clone().fps(fps).run(frames), "density");
        assert!(
            (other / sum - 1.0).abs() < 0.2 && (middle.y - centre.y).abs() < 0.08,
            "{fps}: {other} {middle}, not {sum} {centre}"
        );
    }

    let mut resumed = graph.start();
    resumed.restore(graph.run(25).state().clone());
    resumed.run(15);
    assert_eq!(resumed.state().hash(), run.state().hash());
}

#[test]
fn a_wind_blows_through_open_edges_undiminished() {
    let nodes = r#""move": {"type": "move_air", "values": {"viscosity": 0.01, "wind": [5, 0, 0]}}"#;
    let values = r#""flat": true, "left": "open", "right": "open", "top": "wrapped""#;
    for fps in [24, 60] {
        let run = field(values, [&[], &["move"]], nodes).fps(fps.into()).run(fps * 4);
        let velocities = run.vectors("velocity");
        assert!(
            velocities.iter().all(|it| it.abs_diff_eq(Vec3::X * 5.0, 0.05)),
            "{}",
            velocities[20]
        );
    }
}

#[test]
fn a_fire_in_the_open_raises_no_wind() {
    let run = Graph::example("smoke").parameter("resolution", 40).run(450);
    let velocities = floe_tests::vectors(run.state().cloud("air").unwrap(), "velocity");
    let mean = velocities.iter().sum::<Vec3>() / velocities.len() as f32;
    assert!(mean.y > 0.0 && mean.xz().length() < 0.1, "{mean}");
    assert!(velocities.iter().all(|it| it.length() < 8.0));
}

/// At so low a Reynolds number the flow is Stokes's, whose centre line falls to -0.208.
#[test]
fn a_thick_flow_in_the_cavity_is_the_same_at_any_frame_rate() {
    for fps in [24, 60] {
        let graph = Graph::example("benchmarks/cavity")
            .parameter("reynolds", 1)
            .parameter("resolution", 33);
        let velocities = graph.fps(fps.into()).run(fps * 20).vectors("velocity");
        let least = velocities[16..].iter().step_by(33).map(|it| it.x).fold(0.0, f32::min);
        assert!((least + 0.208).abs() < 0.005, "{fps}: {least}");
    }
}

#[test]
fn diffusion_keeps_its_sum_at_any_rate() {
    for rate in [1e-6, 1.0, 1e6, 1e9, 1e30] {
        let nodes = set("heat", "float(position.x < -0.5)")
            + &format!(r#", "spread": {{"type": "diffuse", "values": {{"rate": {rate}}}}}"#);
        let run = field(r#""voxel": 0.1"#, [&["heat"], &["spread"]], &nodes).run(10);
        assert!((moments(&run, "heat").0 - 2000.0).abs() < 0.5, "{rate}");
    }
}

#[test]
fn smoke_stays_tame_in_long_steps_and_swelling_makes_no_more_of_it() {
    let nodes = r#""vent": {"type": "sphere_zone", "values": {"radius": 0.2, "centre": [0.1, -0.7, 0]}},
        "smoke": {"type": "smoke", "values": {"vorticity": 20}, "wires": {"source": "vent.distance"}}"#;
    let run = field(r#""voxel": 0.125, "top": "open""#, [&[], &["smoke"]], nodes).fps(2.0).run(200);
    assert!(run.vectors("velocity").iter().all(|it| it.length() < 10.0));

    let made = [0, 3].map(|swelling| {
        let burn = format!(
            r#""burn": {{"type": "fire_and_smoke", "values": {{"swelling": {swelling}, "fading": 0, "lift": 0, "cooling": 0}}}}"#
        );
        let nodes = [set("fuel", "2 * smoothstep(0.3, 0.1, length(position))"), set("heat", "1"), burn];
        let values = r#""flat": true, "voxel": 0.02, "top": "open", "bottom": "open""#;
        moments(&field(values, [&["fuel", "heat"], &["burn"]], &nodes.join(",")).run(90), "density").0
    });
    assert!((made[1] / made[0] - 1.0).abs() < 0.15, "{made:?}");
}
