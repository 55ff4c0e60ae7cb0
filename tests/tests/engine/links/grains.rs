use super::*;

/// The slope of the line that fits the top of the heap in rings round its middle, and the slope of
/// the cone that has its mean height and radius.
fn slopes(places: &[Vec3]) -> [f32; 2] {
    let middle = places.iter().sum::<Vec3>() / places.len() as f32;
    let radius = |at: &Vec3| (*at - middle).with_y(0.0).length();
    let usual = mean(places.iter().map(radius));
    let rings = Vec::from_iter((1..8).map(|ring| {
        let ring = (ring as f32 + 0.5) * 0.22 * usual;
        let within = places.iter().filter(|at| (radius(at) - ring).abs() < 0.11 * usual);
        (ring, within.map(|at| at.y).fold(0.0, f32::max))
    }));
    let centre = mean(rings.iter().map(|ring| ring.0));
    let fall = mean(rings.iter().map(|(ring, top)| (centre - ring) * top));
    let spread = mean(rings.iter().map(|(ring, _)| (centre - ring).powi(2)));
    [fall / spread, 2.0 * middle.y / usual].map(|slope| slope.atan().to_degrees())
}

fn heap(friction: Option<f32>, fps: u32) -> [f32; 2] {
    let mut graph = Graph::example("heap").parameter("count", 1500).fps(fps.into());
    if let Some(friction) = friction {
        graph = graph.parameter("friction", friction);
    }
    let mut run = graph.run(20 * fps);
    let places = run.vectors("position");
    run.run(10 * fps);
    let moved =
        run.vectors("position").into_iter().zip(&places).map(|(now, &then)| now.distance(then));
    let (creep, slopes) = (moved.fold(0.0, f32::max), slopes(&places));
    println!("friction {friction:?} at {fps} fps: {slopes:?}°, crept {creep} m in 10 s");
    assert!(places.len() == 1500 && creep < 1e-4 && top_speed(&run) < 1e-3);
    slopes
}

#[test]
fn a_heap_stands_as_sand_does_and_does_not_creep_at_any_frame_rate() {
    for slope in [heap(None, 24), heap(None, 60)].concat() {
        assert!((25.0..40.0).contains(&slope), "{slope}");
    }
}

#[test]
fn a_heap_is_flatter_with_less_friction() {
    assert!(heap(Some(0.25), 60).iter().all(|slope| (8.0..24.0).contains(slope)));
}

#[test]
fn grains_that_are_born_in_one_point_throw_nothing() {
    let nodes = json!({
        "small": n("set_size", json!({ "size": 0.02 })), "solve": plain("grains"),
        "emit": n("emit_burst", json!({ "count": 300, "on_birth": "<small" })),
    });
    let run = on_any_threads(&graph(&[("p", "emit solve")], nodes), 60);
    let places = run.vectors("position");
    let is_clear = |at: usize| places[..at].iter().all(|other| other.distance(places[at]) > 0.019);
    assert!((0..300).all(is_clear) && top_speed(&run) < 1.0, "{}", top_speed(&run));
}

#[test]
fn a_ball_floats_in_liquid_by_its_density() {
    let run = Graph::example("corks").run(240);
    let surface = 2.0 * mean(run.vectors("position").iter().map(|at| at.y));
    let balls = floe_tests::vectors(cloud(&run, "balls"), "position");
    // A ball of density 0.24 has its middle 0.36 of its radius above the water.
    for pair in balls.chunks(2) {
        let above = (pair[0].y - surface) / 0.05;
        assert!((above - 0.36).abs() < 0.3 && pair[1].y < 0.08, "{above}, {pair:?}");
    }
}

#[test]
fn clouds_that_push_each_other_keep_their_momentum() {
    let block = |x: f32, speed: f32| {
        let size = [0.2; 3];
        n(
            "emit_lattice",
            json!({ "centre": [x, 0, 0], "size": size, "spacing": 0.04, "velocity": [speed, 0, 0] }),
        )
    };
    let both = json!({ "cloud": "q", "steps": "<flow", "their_steps": "<pile" });
    let nodes = json!({
        "water": block(0.0, 0.0), "sand": block(-0.3, 1.0), "flow": plain("liquid"), "pile": plain("grains"),
        "both": n("solve_together", both),
    });
    let run = on_any_threads(&graph(&[("p", "water both"), ("q", "sand")], nodes), 40);
    let [water, sand] = ["p", "q"].map(|name| {
        mean(floe_tests::vectors(cloud(&run, name), "velocity").iter().map(|velocity| velocity.x))
    });
    let ratio = 2.6 * std::f32::consts::FRAC_PI_6;
    assert!(water > 0.3 && ((water / ratio + sand) - 1.0).abs() < 0.02, "{water} and {sand}");
}

#[test]
fn a_cloth_catches_grains_and_its_pins_carry_their_weight() {
    let nodes = json!({
        "sheet": n("plane_mesh", json!({ "width": 0.6, "depth": 0.6, "divisions": 16 })),
        "join": n("make_links", json!({ "cloud": "links" })),
        "small": n("set_size", json!({ "size": 0.045 })), "light": n("set_mass", json!({ "mass": 0.01 })),
        "weave": n("emit_vertices", json!({ "mesh": "<sheet", "connect": "<join", "on_birth": "<small light" })),
        "corners": x("min(abs(@home.x), abs(@home.z)) > 0.29", ""), "fall": plain("gravity"),
        "air": n("damp", json!({ "linear": 2 })), "pile": plain("grains"),
        "cloth": n("rope_and_cloth", json!({ "pinned": "<corners" })),
        "pour": n("emit_lattice", json!({ "centre": [0, 0.1, 0], "size": [0.12, 0.12, 0.12], "spacing": 0.03, "delay": 0.5 })),
        "both": n("solve_together", json!({
            "cloud": "q", "friction": 0.6, "steps": "<fall air cloth", "their_steps": "<fall pile"
        })),
    });
    let run = graph(&[("p", "weave both"), ("links", ""), ("q", "pour")], nodes).run(420);
    let (places, links) = (run.vectors("position"), cloud(&run, "links"));
    let lowest = places.iter().map(|at| at.y).fold(0.0, f32::min);
    let grains = floe_tests::vectors(cloud(&run, "q"), "position");
    assert!(grains.len() == 64 && grains.iter().all(|at| (lowest..0.05).contains(&at.y)));
    let [tensions] = links.floats("tension").unwrap();
    let is_pin = |id: i32| [0, 16, 272, 288].contains(&id);
    let lifts = ends(links).into_iter().zip(tensions).map(|([a, b], tension)| {
        let rise = (places[a as usize] - places[b as usize]).normalize().y;
        tension * rise * (f32::from(is_pin(a)) - f32::from(is_pin(b)))
    });
    let weight =
        9.81 * (285.0 * 0.01 + 64.0 * 2600.0 * std::f32::consts::FRAC_PI_6 * 0.03f32.powi(3));
    let carried = lifts.sum::<f32>();
    assert!((carried / weight - 1.0).abs() < 0.1, "{carried} and {weight}");
}
