use super::*;

/// Martin and Moyce, 1952: the front of a column twice as high as wide, in widths, by t √(2g / width).
const FRONT: [[f32; 2]; 6] = [
    [0.832, 1.217],
    [1.219, 1.474],
    [1.997, 2.292],
    [2.547, 2.995],
    [3.345, 4.134],
    [4.034, 4.944],
];

fn dam_breaks(width: f32, spacing: f32, fps: u32) {
    let (block, length) = (Vec3::new(1.0, 2.0, 0.5) * width, 6.0 * width);
    let graph = Graph::example("dam_break").parameter("tank", length).parameter("spacing", spacing);
    let graph = graph.parameter("width", block.x).parameter("height", block.y);
    let (mut run, mut fronts) =
        (graph.parameter("depth", block.z).fps(fps.into()).start(), vec![1.0]);
    let case = format!("{width} m wide, {spacing} m apart, {fps} fps");
    for _ in 0..20 * fps {
        run.run(1);
        let places = run.vectors("position");
        let is_in = |at: &Vec3| at.min_element() > 0.0 && at.x < length && at.z < block.z;
        assert!(places.iter().all(is_in), "{case}");
        fronts.push(places.iter().map(|at| at.x / width).fold(0.0, f32::max));
    }
    let ratios = FRONT.map(|[time, measured]| {
        let frame = time / (2.0 * 9.81 / width).sqrt() * fps as f32;
        let [before, after] = [0, 1].map(|more| fronts[frame as usize + more]);
        (before + (after - before) * frame.fract()) / measured
    });
    let places = run.vectors("position");
    let depths = [false, true].map(|side| {
        let half = places.iter().filter(|at| (at.x > length / 2.0) == side);
        2.0 * mean(half.map(|at| at.y)) / (block.x * block.y / length)
    });
    let speed = top_speed(&run);
    println!("{case}: front {ratios:?}, depth {depths:?}, at {speed} m/s");
    assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 0.2), "{case}");
    assert!(depths.iter().all(|depth| (depth - 1.0).abs() < 0.05), "{case}");
    assert!(speed < 0.01 * (9.81 * block.y).sqrt(), "{case}");
}

#[test]
fn a_dam_break_runs_as_measured_stays_in_its_tank_and_settles_at_its_volume() {
    dam_breaks(0.25, 0.025, 60);
}

#[test]
fn it_does_so_at_any_scale_spacing_or_frame_rate() {
    dam_breaks(0.057, 0.0073, 120);
    dam_breaks(2.0, 0.23, 24);
}

/// A flat block in the corner of a tank that is `length` long, under `forces`.
fn flat_tank(block: [f32; 2], spacing: f32, length: f32, forces: &str, mut liquid: Value) -> Graph {
    (liquid["flat"], liquid["colliders"]) = (true.into(), "<walls".into());
    let [width, height] = block;
    let nodes = json!({
        "emit": n("emit_lattice", json!({
            "centre": [width / 2.0, height / 2.0, 0], "size": [width, height, 0], "spacing": spacing
        })),
        "tank": n("box_zone", json!({ "centre": [length / 2.0, length, 0], "size": [length, 2.0 * length, length] })),
        "walls": n("collide_zone", json!({ "distance": "<tank.distance", "normal": "<tank.normal", "side": "inside" })),
        "fall": plain("gravity"), "calm": n("damp", json!({ "linear": 3 })),
        "heavy": x("@home.x < 0.1 ? 2000 : 1000", ""), "solve": n("liquid", liquid),
    });
    graph(&[("p", &format!("emit {forces} solve"))], nodes)
}

#[test]
fn thick_liquid_spreads_as_a_viscous_current_does() {
    // Huppert, 1982: the front is at 1.411 (g A³ t / 3ν)^⅕, for an area A.
    let pace = 9.81 * 0.04f32.powi(3) / (3.0 * 0.05);
    let expected = 1.411 * (pace * 3.0 + (0.4f32 / 1.411).powi(5)).powf(0.2);
    for fps in [24, 120] {
        let liquid = json!({ "viscosity": 50, "surface_tension": 0 });
        let run = flat_tank([0.4, 0.1], 0.0125, 3.0, "fall", liquid).fps(fps.into()).run(3 * fps);
        let places = run.vectors("position");
        let front = places.iter().map(|at| at.x).fold(0.0, f32::max);
        assert!((front / expected - 1.0).abs() < 0.1, "{front} and {expected} at {fps}");
        assert!(places.iter().all(|at| at.z == 0.0));
    }
}

#[test]
fn surface_tension_holds_a_puddle_at_two_capillary_lengths() {
    for tension in [0.073, 20.0] {
        let expected = 2.0 * (tension / 9810f32).sqrt();
        let (block, liquid) = ([8.0 * expected, expected], json!({ "surface_tension": tension }));
        let run = flat_tank(block, 0.15 * expected, 30.0 * expected, "fall calm", liquid).run(180);
        let places = run.vectors("position");
        let middle = mean(places.iter().map(|at| at.x));
        let inner = places.iter().filter(|at| (at.x - middle).abs() < 1.5 * expected);
        let depth = 2.0 * mean(inner.map(|at| at.y));
        assert!((depth / expected - 1.0).abs() < 0.15, "{depth} and {expected}");
    }
}

#[test]
fn denser_liquid_sinks_below_lighter() {
    let run =
        flat_tank([0.2, 0.2], 0.01, 0.2, "fall calm", json!({ "density": "<heavy" })).run(360);
    let places = run.vectors("position").into_iter().zip(run.vectors("home"));
    let heavy = mean(places.filter(|(_, home)| home.x < 0.1).map(|(at, _)| at.y));
    assert!(heavy < 0.07, "{heavy}");
}

#[test]
fn liquid_that_is_born_in_one_point_swells_gently_and_stays_in_a_mesh_that_is_shaken() {
    let nodes = json!({
        "small": n("set_size", json!({ "size": 0.03 })), "fall": plain("gravity"), "time": plain("time"),
        "emit": n("emit_burst", json!({ "count": 500, "position": [0, -0.3, 0], "on_birth": "<small" })),
        "still": n("box_mesh", json!({ "size": [0.4, 1, 0.3] })),
        "sway": x("[0.15 * sin(clamp(time - 1, 0, 1) * 720), 0, 0]", "time"),
        "tank": n("transform_mesh", json!({ "mesh": "<still", "position": "<sway" })),
        "walls": n("collide_mesh", json!({ "mesh": "<tank" })),
        "solve": n("liquid", json!({ "colliders": "<walls" })),
    });
    let mut run = on_any_threads(&graph(&[("p", "emit fall solve")], nodes), 1);
    for frame in 2..=150 {
        run.run(1);
        assert!(frame > 60 || top_speed(&run) < 4.0, "{} in {frame}", top_speed(&run));
    }
    let half = Vec3::new(0.2, 0.5, 0.15);
    assert!(run.vectors("position").iter().all(|at| at.abs().cmplt(half).all()));
}

#[test]
fn much_liquid_gives_the_same_bits_on_any_number_of_threads() {
    on_any_threads(&Graph::example("dam_break").parameter("spacing", 0.016), 6);
}

#[test]
fn a_lattice_has_the_volume_of_its_box_and_keeps_those_that_are_asked_for() {
    let filled = |kept: Value| {
        let lattice =
            json!({ "centre": [1, 2, 3], "size": [2, 2.3, 2.05], "spacing": 0.11, "where": kept });
        let ball = n("sphere_zone", json!({ "centre": [1, 2, 3], "radius": 1 }));
        let run =
            graph(&[("p", "emit")], json!({ "emit": n("emit_lattice", lattice), "ball": ball }))
                .run(2);
        let places = run.vectors("position");
        let middle = places.iter().sum::<Vec3>() / places.len() as f32;
        assert!(middle.distance(Vec3::new(1.0, 2.0, 3.0)) < 1e-3, "{middle}");
        run.scalars("size")[0].powi(3) * places.len() as f32
    };
    assert!((filled(json!(true)) / (2.0 * 2.3 * 2.05) - 1.0).abs() < 1e-4);
    assert!(
        (filled(json!("<ball.inside")) / (4.0 / 3.0 * std::f32::consts::PI) - 1.0).abs() < 0.02
    );
}
