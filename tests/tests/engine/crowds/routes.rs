//! Crowds on routes: the waylines example, missed gates, overtaking and explosions.

use floe_graph_core::cpu::Simulation;
use floe_tests::{Graph, Running};
use glam::{Quat, Vec3};
use serde_json::{Value, json};

use super::{assert_near, graph, node, one, wired};

/// Pairs closer than `distance`.
fn close_pairs(points: &[Vec3], distance: f32) -> usize {
    let before = |(row, point): (usize, &Vec3)| {
        points[..row]
            .iter()
            .filter(|other| other.distance_squared(*point) < distance * distance)
            .count()
    };
    points.iter().enumerate().map(before).sum()
}

#[test]
fn the_waylines_crowd_arrives_as_a_wide_front_and_keeps_its_distance_at_30_60_and_120_fps() {
    for fps in [30, 60, 120] {
        let example = Graph::example("waylines").fps(fps.into());
        let mut crowd = example.start();
        let mut seen = Vec::new();
        for _ in 0..40 * fps {
            let ids = crowd.first().ids().iter().copied();
            let before: Vec<(u64, Vec3)> = ids.zip(crowd.vectors("position")).collect();
            crowd.run(1);
            let gone =
                before.into_iter().filter(|(id, _)| crowd.first().ids().binary_search(id).is_err());
            seen.extend(gone.map(|(_, last_seen)| last_seen));
        }
        let points = crowd.vectors("position");
        assert_eq!(points.len() + seen.len(), 2400);
        assert!(
            seen.len() > 1000
                && seen.iter().all(|end| end.distance([-30.0, 120.0, 0.0].into()) < 55.0)
        );

        let mut leg: Vec<f32> = points
            .iter()
            .filter(|p| p.x > 560.0 && (200.0..400.0).contains(&p.y))
            .map(|p| p.x)
            .collect();
        leg.sort_by(f32::total_cmp);
        let span = leg[leg.len() * 95 / 100] - leg[leg.len() * 5 / 100];
        assert!((36.0..=80.0).contains(&span), "{span} at {fps} fps");

        let turns = crowd.first().floats::<4>("orientation").unwrap();
        for (row, velocity) in crowd.vectors("velocity").into_iter().enumerate() {
            assert_near(
                Quat::from_array(turns.map(|part| part[row])) * Vec3::X,
                velocity.normalize(),
                1e-4,
            );
        }

        let careless = example.parameter("separation", 0).run(40 * fps).vectors("position");
        let (with, without) = (close_pairs(&points, 3.5), close_pairs(&careless, 3.5));
        println!(
            "{fps} fps: {} arrived, span {span}, close pairs {with} against {without}",
            seen.len()
        );
        assert!(without >= 10 * with.max(1), "{with} against {without} at {fps} fps");
    }
}

/// A straight route along X, 400 long and 30 wide, and a Follow Waylines, with further nodes.
fn road(speed: f32, mut nodes: Value) -> Value {
    nodes["curve"] = node("curve_through_points", json!({ "points": [[0, 0, 0], [400, 0, 0]] }));
    nodes["route"] =
        wired("waylines", json!({ "count": 41, "width": 30 }), json!({ "curve": "curve" }));
    nodes["follow"] =
        wired("follow_waylines", json!({ "speed": speed }), json!({ "route": "route" }));
    nodes
}

#[test]
fn an_agent_that_leaps_gates_or_is_thrown_aside_never_turns_back_and_rejoins_its_lane() {
    for (speed, fps, throw) in [(600.0, 12, 0.0), (60.0, 60, 500.0)] {
        let nodes = road(speed, json!({ "emit": one([0.0, 9.0, 0.0], [speed, throw, 0.0]) }));
        let mut agent = graph(&["emit", "follow", "move"], nodes).fps(fps.into()).run(1);
        let (mut last, mut furthest_aside) = (Vec3::ZERO, 0.0_f32);
        while let Some(&position) = agent.vectors("position").first() {
            assert!(
                position.x >= last.x && agent.state().frame() < 900,
                "from {last} to {position}"
            );
            (last, furthest_aside) = (position, furthest_aside.max(position.y));
            agent.run(1);
        }
        assert!(last.x >= 400.0 && (last.y - 9.0).abs() < 0.5, "{last}");
        assert_eq!(furthest_aside > 60.0, throw > 0.0);
    }
}

#[test]
fn plain_waypoints_bunch_the_crowd_that_waylines_keep_wide() {
    let span = |width: f32| {
        let crowd = Graph::example("waylines")
            .parameter("separation", 0)
            .parameter("width", width)
            .run(700);
        let leg = crowd
            .vectors("position")
            .into_iter()
            .filter(|p| p.x > 560.0 && (280.0..320.0).contains(&p.y));
        let (least, most) =
            leg.fold((f32::MAX, f32::MIN), |(least, most), p| (least.min(p.x), most.max(p.x)));
        most - least
    };
    assert!(span(60.0) > 40.0 && (0.0..5.0).contains(&span(0.0)));
}

#[test]
fn a_closed_route_is_followed_lap_after_lap() {
    let square = json!({ "closed": true, "points": [[0, 0, 0], [9, 0, 0], [9, 9, 0], [0, 9, 0]] });
    let nodes = json!({
        "emit": one([0.0; 3], [0.0; 3]),
        "route": node("curve_through_points", square),
        "follow": wired("follow_waylines", json!({ "speed": 9, "rate": 20 }), json!({ "route": "route" }))
    });
    assert_eq!(graph(&["emit", "follow", "move"], nodes).run(660).integers("gate"), [11]);
}

/// Steps until the first cloud is empty, and gives the ids in the order in which they went.
fn arrivals(simulation: &mut Simulation, mut check: impl FnMut(&Simulation)) -> Vec<u64> {
    let mut order = Vec::new();
    while !simulation.first().is_empty() {
        assert!(simulation.state().frame() < 3000, "some never arrive");
        check(simulation);
        let before = simulation.first().ids().to_vec();
        let places = simulation.vectors("position");
        simulation.run(1);
        for (id, place) in
            before.into_iter().zip(places).filter(|(id, _)| !simulation.first().ids().contains(id))
        {
            assert!(place.x > 395.0, "{id} ended at {place}");
            order.push(id);
        }
    }
    order
}

#[test]
fn fast_units_born_behind_slow_ones_arrive_first_without_passing_through_them() {
    let mut nodes = road(
        0.0,
        json!({
            "ahead": node("expression", json!({ "formula": "[50 + 30 * n, 9 * (n % 3 - 1), 0]" })),
            "behind": node("expression", json!({ "formula": "[-12 * n, 9 * (n % 3 - 1), 0]" })),
            "nth": node("birth", json!({})),
            "slow": wired("emit_burst", json!({ "count": 4 }), json!({ "position": "ahead", "on_birth": ["large", "heavy"] })),
            "fast": wired("emit_burst", json!({ "count": 12 }), json!({ "position": "behind", "on_birth": "small" })),
            "large": node("set_size", json!({ "size": 14 })),
            "heavy": node("set_mass", json!({ "mass": 10 })),
            "small": node("set_size", json!({ "size": 4 })),
            "pace": node("expression", json!({ "formula": "size > 10 ? 15 : 70" })),
            "overtake": wired("overtake", json!({ "radius": 30, "clearance": 2 }), json!({ "speed": "pace" })),
            "collide": node("collide_particles", json!({ "bounce": 0, "reach": 1 }))
        }),
    );
    nodes["ahead"]["wires"]["n"] = json!("nth");
    nodes["behind"]["wires"]["n"] = json!("nth");
    nodes["follow"]["wires"]["speed"] = json!("pace");
    // The order of arrival, and the least gap between a fast unit's edge and a slow one's.
    let race = |steps: &[&str]| {
        let mut gap = f32::MAX;
        let order = arrivals(&mut graph(steps, nodes.clone()).run(1), |simulation| {
            let places = simulation.vectors("position");
            let (slow, fast) =
                places.split_at(simulation.first().ids().partition_point(|&id| id < 4));
            gap = slow
                .iter()
                .flat_map(|a| fast.iter().map(|b| a.distance(*b) - 9.0))
                .fold(gap, f32::min);
        });
        (order, gap)
    };
    let (order, gap) = race(&["slow", "fast", "follow", "overtake", "collide", "move"]);
    assert!(order[..12].iter().all(|&id| id >= 4) && gap > -0.2, "{order:?}, {gap}");
    let (_, by_steering_alone) = race(&["slow", "fast", "follow", "overtake", "move"]);
    let (_, blind) = race(&["slow", "fast", "follow", "move"]);
    println!("least gaps: {gap}; {by_steering_alone} by steering alone; {blind} with neither");
    assert!(by_steering_alone > -1.0 && blind < -8.0, "{by_steering_alone}, {blind}");
}

/// A light and a heavy body, equally far from a click in frame 2.
fn bombed(steps: &[&str]) -> Graph {
    let mut heavy = one([20.0, -10.0, 0.0], [0.0; 3]);
    heavy["wires"]["on_birth"] = json!("mass");
    let nodes = road(
        60.0,
        json!({
            "light": one([20.0, 10.0, 0.0], [0.0; 3]), "heavy": heavy,
            "mass": node("set_mass", json!({ "mass": 4 })),
            "scatter": node("scatter_by_explosions", json!({})),
            "move": node("simulate", json!({})),
            "apply": node("apply_forces", json!({})),
            "p": wired("cloud", json!({}), json!({ "steps": steps })),
            "click": node("emit_event", json!({})),
            "shell": node("explosion", json!({ "radius": 100, "seconds": 0.2, "impulse": 200 })),
            "blasts": wired("cloud", json!({}), json!({ "steps": ["click", "shell"] }))
        }),
    );
    let events = json!([{ "frame": 2, "name": "click", "position": [20, 0, 0] }]);
    Graph::parse(
        &json!({ "floe": 1, "clouds": ["p", "blasts"], "nodes": nodes, "events": events })
            .to_string(),
    )
}

#[test]
fn an_explosion_gives_the_same_impulse_at_any_frame_rate() {
    for fps in [12, 60, 240] {
        let simulation = bombed(&["light", "heavy", "scatter", "apply"]).fps(fps.into()).run(fps);
        assert_near(simulation.vectors("velocity")[0], [0.0, 180.0, 0.0], 0.01);
        assert_near(simulation.vectors("velocity")[1], [0.0, -45.0, 0.0], 0.01);
        assert!(simulation.state().clouds()[1].is_empty());
    }
}

#[test]
fn an_explosion_throws_light_bodies_further_and_the_survivors_still_arrive() {
    let mut thrown = [0.0_f32; 2];
    let mut simulation = bombed(&["light", "heavy", "scatter", "follow", "move"]).run(1);
    let order = arrivals(&mut simulation, |simulation| {
        for (&id, place) in simulation.first().ids().iter().zip(simulation.vectors("position")) {
            thrown[id as usize] = thrown[id as usize].max(place.y.abs() - 10.0);
        }
    });
    assert!(thrown[0] > 3.0 * thrown[1] && thrown[1] > 2.0, "{thrown:?}");
    assert_eq!(order.len(), 2);
}
