use super::*;

/// Points on the rope that hangs between level pins, evenly along its length.
fn catenary(length: f64, span: f64, count: usize) -> Vec<Vec3> {
    let (mut low, mut high) = (span / 1000.0, span * 1000.0);
    for _ in 0..200 {
        let c = (low + high) / 2.0;
        *(if 2.0 * c * (span / (2.0 * c)).sinh() > length { &mut low } else { &mut high }) = c;
    }
    let point = |at: usize| {
        let x = low * ((at as f64 / (count - 1) as f64 - 0.5) * length / low).asinh();
        Vec3::new(x as f32, (low * ((x / low).cosh() - (span / (2.0 * low)).cosh())) as f32, 0.0)
    };
    (0..count).map(point).collect()
}

fn hangs(length: f32, span: f32, count: i32, fps: u32) {
    let graph = Graph::example("rope").parameter("length", length).parameter("span", span);
    let run = graph.parameter("count", count).fps(fps.into()).run(20 * fps);
    let places = run.vectors("position");
    let ideal = catenary(length.into(), span.into(), count as usize);
    let off = places.iter().zip(ideal).map(|(own, ideal)| own.distance(ideal)).fold(0.0, f32::max);
    let stretch =
        places.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>() / length - 1.0;
    let case = format!("{length} m over {span} m, {count} particles, {fps} fps");
    let (off, speed) = (off / length, top_speed(&run));
    println!("{case}: {off} off, stretched {stretch}, at {speed} m/s");
    assert!(off < 0.01 && stretch.abs() < 0.01 && speed < 0.005 * length, "{case}");
}

#[test]
fn a_rope_comes_to_rest_as_a_catenary_with_few_particles_or_many() {
    hangs(3.0, 2.0, 20, 60);
    hangs(3.0, 2.0, 400, 60);
}

#[test]
fn it_does_so_at_any_scale_slack_or_frame_rate() {
    hangs(0.3, 0.2, 20, 24);
    hangs(100.0, 40.0, 60, 240);
    hangs(3.0, 2.9, 40, 30);
}

/// A rope of 1 m and 21 particles of 0.1 kg, laid along `way` from a pin.
fn pinned_rope(way: [i32; 3], solver: Value, fps: u32) -> Graph {
    let mut nodes = json!({
        "line": n("curve_through_points", json!({ "points": [[0, 0, 0], way] })),
        "join": n("make_links", json!({ "cloud": "links" })), "weigh": n("set_mass", json!({ "mass": 0.1 })),
        "emit": n("emit_curve", json!({ "curve": "<line", "count": 21, "on_birth": "<weigh", "connect": "<join" })),
        "fall": plain("gravity"), "air": n("damp", json!({ "linear": 4 })), "time": plain("time"),
        "first": x("id == 0", ""), "clamped": x("id < 2", ""), "away": x("[time, 0, 0]", "time"),
        "solve": n("rope_and_cloth", solver),
    });
    if nodes["solve"]["wires"]["pinned"].is_null() {
        nodes["solve"]["wires"]["pinned"] = "first".into();
    }
    graph(&[("p", "emit fall air solve"), ("links", "")], nodes).fps(fps.into())
}

#[test]
fn links_carry_the_weight_below_them_stretch_by_their_stiffness_and_tear_at_their_strength() {
    let hung = |solver| pinned_rope([0, -1, 0], solver, 240).run(1200);
    let run = hung(json!({ "stiffness": 100 }));
    let [tensions] = cloud(&run, "links").floats("tension").unwrap();
    let weight = 20.0 * 0.1 * 9.81;
    assert!((tensions[0] / weight - 1.0).abs() < 0.03, "{}", tensions[0]);
    let stretch = -run.vectors("position")[20].y - 1.0;
    assert!((stretch - 10.5 * 0.1 * 9.81 / 100.0).abs() < 0.01, "{stretch}");
    let lowest = |strength: f32| hung(json!({ "strength": strength })).vectors("position")[20].y;
    assert!(lowest(weight * 2.5) > -1.02 && lowest(weight * 0.8) < -5.0);
}

#[test]
fn a_moving_pin_drags_the_rope_the_same_way_at_any_frame_rate() {
    let tips = [24, 60, 240].map(|fps| {
        let places =
            pinned_rope([0, -1, 0], json!({ "target": "<away" }), fps).run(fps).vectors("position");
        assert!(places[0].distance(Vec3::X) < 1e-4, "{}", places[0]);
        places[20]
    });
    assert!(tips[0].x < 0.8 && tips.iter().all(|tip| tip.distance(tips[2]) < 0.03), "{tips:?}");
}

#[test]
fn an_end_that_juts_out_twice_the_bend_droops_by_about_half_a_right_angle() {
    // Peirce's cantilever test of 1930 gives 43°.
    let solver = json!({ "pinned": "<clamped", "bend": 0.475 });
    let tip = pinned_rope([1, 0, 0], solver, 60).run(400).vectors("position")[20];
    let droop = (-tip.y).atan2(tip.x - 0.05).to_degrees();
    assert!((36.0..52.0).contains(&droop), "{droop}");
}
