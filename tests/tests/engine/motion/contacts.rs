//! Particles against zones, meshes and boxes.

use floe_tests::Running;
use glam::Vec3;
use serde_json::{Value, json};

use super::{RATES, assert_near, graph, keyed, n, one, plain, run_for, with_parameters};

fn against(zone: &str, mut inputs: Value) -> Value {
    inputs["distance"] = format!("<{zone}.distance").into();
    inputs["normal"] = format!("<{zone}.normal").into();
    n("collide_zone", inputs)
}

/// Each way to keep particles within 2 of the origin, with its steps after the forces.
fn containers(bounce: f32, friction: f32) -> Vec<(&'static str, Value)> {
    let inside = json!({ "side": "inside", "bounce": bounce, "friction": friction });
    let zone = |zone| ("hit move", json!({ "zone": zone, "hit": against("zone", inside.clone()) }));
    let corners = json!({ "min": [-2, -2, -2], "max": [2, 2, 2], "bounce": bounce });
    let on_mesh = json!({ "mesh": "<mesh", "bounce": bounce, "friction": friction });
    vec![
        zone(n("box_zone", json!({ "size": [4, 4, 4] }))),
        zone(n("sphere_zone", json!({ "radius": 2 }))),
        (
            "hit move",
            json!({ "mesh": n("box_mesh", json!({ "size": [4, 4, 4] })), "hit": n("collide_mesh", on_mesh) }),
        ),
        ("move hit", json!({ "hit": n("bounding_box", corners) })),
    ]
}

fn thrown(nodes: &mut Value, count: u32, speed: f32) {
    nodes["place"] = n("sphere_zone", json!({ "radius": 1.5 }));
    nodes["aim"] = n("random_direction", json!({ "length": speed }));
    nodes["size"] = n("set_size", json!({ "size": 0.3 }));
    let inputs =
        json!({ "count": count, "position": "<place", "velocity": "<aim", "on_birth": "<size" });
    nodes["emit"] = n("emit_burst", inputs);
}

#[test]
fn no_collision_node_adds_energy() {
    let library = floe_nodes::library().types().filter(|ty| ty.category == "Collide");
    let covered = [
        "collide_zone",
        "collide_mesh",
        "bounding_box",
        "collide_particles",
        "wrap_around",
        "ground_plane",
    ];
    let parts = ["collide_together", "bounce_apart", "ball_size", "keep_out", "nearest_surface"];
    library.for_each(|ty| {
        assert!(covered.contains(&&*ty.id) || parts.contains(&&*ty.id), "{}", ty.id)
    });

    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..18 {
        let (bounce, friction) =
            ([1.0, random.f32()][round % 2], [0.0, 0.0, random.f32()][round % 3]);
        let wrap = n("wrap_around", json!({ "min": [-2, -2, -2], "max": [2, 2, 2] }));
        let ground = n("ground_plane", json!({ "bounce": bounce, "friction": friction }));
        let open = [("move hit", json!({ "hit": wrap })), ("hit move", json!({ "hit": ground }))];
        for (steps, mut nodes) in containers(bounce, friction).into_iter().chain(open) {
            thrown(&mut nodes, 250, 1.0 + 30.0 * random.f32());
            nodes["weigh"] = n("set_mass", json!({ "mass": "<weight" }));
            nodes["weight"] = n("random", json!({ "min": 0.01, "max": 5 }));
            nodes["balls"] =
                n("collide_particles", json!({ "bounce": bounce, "friction": friction }));
            let graph = graph(&format!("emit weigh balls {steps}"), nodes.clone());
            let (mut simulation, mut last) =
                (graph.fps(RATES[round / 2 % 3].into()).start(), f32::MAX);
            for frame in 0..25 {
                simulation.run(1);
                let (velocities, masses) =
                    (simulation.vectors("velocity"), simulation.scalars("mass"));
                let energy: f32 =
                    velocities.iter().zip(masses).map(|(v, m)| m * v.length_squared()).sum();
                assert!(energy <= last * 1.0001, "{last} to {energy} in frame {frame} of {nodes}");
                last = energy;
            }
        }
    }
}

#[test]
fn an_elastic_ball_rises_to_where_it_fell_from_for_ever() {
    for (steps, mut nodes) in containers(1.0, 0.0) {
        nodes["emit"] = one([0.0, 1.37, 0.0], [0.0; 3]);
        for fps in RATES {
            let mut simulation =
                graph(&format!("emit fall {steps}"), nodes.clone()).fps(fps.into()).start();
            let highest = [(); 10].map(|()| {
                let heights = (0..3 * fps)
                    .map(|_| (simulation.run(1), simulation.vectors("position")[0].y).1);
                heights.fold(f32::MIN, f32::max)
            });
            assert!(
                highest.iter().all(|height| (height - 1.37).abs() < 0.01),
                "{highest:?} at {fps} in {nodes}"
            );
        }
    }
}

#[test]
fn things_come_to_rest_inside_their_box() {
    for (steps, mut nodes) in containers(0.6, 0.5) {
        thrown(&mut nodes, 40, 6.0);
        nodes["drag"] = n("linear_drag", json!({ "drag": 0.8 }));
        nodes["limit"] = n("speed_limit", json!({ "max": 50 }));
        for fps in RATES {
            let simulation =
                run_for(&graph(&format!("emit fall drag limit {steps}"), nodes.clone()), fps, 10.0);
            let fastest =
                simulation.vectors("velocity").iter().map(|v| v.length()).fold(0.0, f32::max);
            assert!(fastest < 0.01, "{fastest} at {fps} in {nodes}");
            assert!(simulation.vectors("position").iter().all(|p| p.abs().max_element() < 1.8501));
        }
    }
}

#[test]
fn a_ball_rests_in_a_groove_of_two_colliders_and_each_tells_of_one_hit() {
    let side = |x: f32| n("line_zone", json!({ "start": [-x, -3, 0], "end": [x * 2.0, 6, 0] }));
    let tally = |name: &str| n("set", json!({ "name": name, "value": format!("<more_{name}") }));
    let more = |name| n("expression", json!({ "formula": format!("@{name} + 1") }));
    let nodes = json!({
        "emit": one([0.6, 4.0, 0.0], [0.0; 3]), "left": side(-1.0), "right": side(1.0),
        "hit_left": against("left", json!({ "bounce": 0, "size": 0.2, "on_hit": "<a" })),
        "hit_right": against("right", json!({ "bounce": 0, "size": 0.2, "on_hit": "<b" })),
        "a": tally("a"), "more_a": more("a"), "b": tally("b"), "more_b": more("b")
    });
    for fps in RATES {
        let simulation =
            run_for(&graph("emit fall hit_left hit_right move", nodes.clone()), fps, 4.0);
        assert_near(simulation.vectors("position")[0], [0.0, 0.1 * 10_f32.sqrt(), 0.0], 1e-3);
        assert_near(simulation.vectors("velocity")[0], [0.0; 3], 1e-3);
        assert_eq!([simulation.integers("a"), simulation.integers("b")], [[1], [1]], "at {fps}");
    }
}

#[test]
fn colliders_that_share_a_random_stream_tell_only_of_their_own_hits() {
    let level = |y: f32| n("line_zone", json!({ "start": [-9, y, 0], "end": [9, y, 0] }));
    let mut nodes = json!({
        "emit": one([0.0, 1.0, 0.0], [0.0; 3]), "floor": level(0.0), "roof": level(5.0),
        "hit_floor": against("floor", json!({ "on_hit": "<a" })),
        "hit_roof": against("roof", json!({ "on_hit": "<b" })),
        "a": n("set", json!({ "name": "a", "value": [1, 1, 1] })),
        "b": n("set", json!({ "name": "b", "value": [1, 1, 1] }))
    });
    (nodes["hit_floor"]["stream"], nodes["hit_roof"]["stream"]) = (json!(7), json!(7));
    let simulation = run_for(&graph("emit fall hit_floor hit_roof move", nodes), 60, 1.0);
    assert_eq!([simulation.vectors("a"), simulation.vectors("b")], [[Vec3::ONE], [Vec3::ZERO]]);
}

#[test]
fn a_particle_touches_where_it_appears_to() {
    for (draw, height) in [
        (plain("execute"), 0.0),
        (n("draw_particles", json!({ "shape": "streak" })), 0.0),
        (n("draw_particles", json!({ "shape": "streak", "size": 0.1 })), 0.05),
        (n("draw_particles", json!({ "shape": "sphere" })), 0.5),
        (n("set_size", json!({ "size": 0.6 })), 0.3),
    ] {
        for (steps, mut nodes) in containers(0.0, 1.0) {
            (nodes["emit"], nodes["draw"]) = (one([0.0; 3], [0.0; 3]), draw.clone());
            let position =
                graph(&format!("emit fall {steps} draw"), nodes).run(90).vectors("position")[0];
            assert_near(position, [0.0, height - 2.0, 0.0], 1e-3);
        }
    }
    let points = json!({ "emit": one([0.0; 3], [0.0; 3]), "balls": plain("collide_particles") });
    assert_eq!(graph("emit balls move", points).run(1).scalars("size"), [1.0]);
}

#[test]
fn whatever_moves_a_thin_zone_it_knocks_a_ball_on_as_the_formula_says() {
    let plate = |centre| n("box_zone", json!({ "size": [0, 4, 4], "centre": centre }));
    let zones = [
        ("", plate("$centre")),
        ("", plate("<by_time")),
        ("remember", plate("<recalled")),
        ("", plate("<leader")),
        ("", n("line_zone", json!({ "start": "<low", "end": "<high" }))),
        ("", n("sphere_zone", json!({ "centre": [-30, 0, 0], "radius": "<growing" }))),
    ];
    for (before, zone) in zones {
        for fps in RATES {
            let at = |formula| n("expression", json!({ "formula": formula, "t": "<time" }));
            let nodes = json!({
                "emit": one([0.0; 3], [0.0; 3]), "zone": zone, "hit": against("zone", json!({})),
                "by_time": at("[40 * t - 21, 0, 0]"), "growing": at("9 + 40 * t"),
                "low": at("[40 * t - 21, -1, 0]"), "high": at("[40 * t - 21, 1, 0]"),
                "remember": n("set_variable", json!({ "name": "at", "value": "<by_time" })),
                "recalled": n("get_variable", json!({ "name": "at" })),
                "lead": one([-21.0, 0.0, 0.0], [40.0, 0.0, 0.0]), "position": plain("get_position"),
                "leader": n("average", json!({ "cloud": "q", "value": "<position" })),
                "q": n("cloud", json!({ "steps": "<lead move" }))
            });
            let centre = keyed("vector", json!([-21, 0, 0]), fps, json!([19, 0, 0]), "linear");
            let steps = format!("emit {before} hit move").replace("  ", " ");
            let simulation =
                run_for(&with_parameters(&steps, nodes, json!({ "centre": centre })), fps, 1.0);
            let velocity = simulation.vectors("velocity")[0];
            assert!(velocity.distance(Vec3::X * 60.0) < 0.1, "{velocity} at {fps} with {zone}");
        }
    }
}

#[test]
fn a_turning_paddle_a_belt_and_a_rising_box_carry_what_they_touch() {
    let nodes = |zone, start: [f32; 3], inputs| json!({ "emit": one(start, [0.0; 3]), "zone": zone, "hit": against("zone", inputs) });
    let paddle = nodes(
        n("box_zone", json!({ "size": [6, 0, 1], "rotation": "$it" })),
        [0.0, 2.0, 0.0],
        json!({ "bounce": 0 }),
    );
    let turn = keyed("rotation", json!([0, 0, 3]), 60, json!([0, 0, 603]), "linear");
    let velocity = with_parameters("emit hit move", paddle, json!({ "it": turn }))
        .run(9)
        .vectors("velocity")[0];
    assert_near(velocity, [-2.0 * 600_f32.to_radians(), 0.0, 0.0], 3.0);

    let belt = nodes(
        n("box_zone", json!({ "size": [90, 0, 9], "centre": "$it" })),
        [0.0, 0.01, 0.0],
        json!({ "friction": 1 }),
    );
    let slide = json!({ "it": keyed("vector", json!([0, 0, 0]), 120, json!([4, 0, 0]), "linear") });
    assert_near(
        with_parameters("emit fall hit move", belt, slide).run(100).vectors("velocity")[0],
        [2.0, 0.0, 0.0],
        1e-2,
    );

    let lift = json!({ "emit": one([0.0; 3], [0.0; 3]), "hit": n("bounding_box", json!({ "min": "$it", "bounce": 0 })) });
    let rise =
        json!({ "it": keyed("vector", json!([-5, -1, 0]), 120, json!([-5, 3, 0]), "linear") });
    assert_near(
        with_parameters("emit fall move hit", lift, rise).run(100).vectors("velocity")[0],
        [0.0, 2.0, 0.0],
        1e-2,
    );
}

#[test]
fn a_collider_that_a_hold_key_puts_elsewhere_sweeps_nothing_up() {
    let parameters =
        json!({ "it": keyed("vector", json!([-5, 0, 0]), 5, json!([5, 0, 0]), "hold") });
    for hit in [against("zone", json!({})), n("collide_mesh", json!({ "mesh": "<moved" }))] {
        let nodes = json!({
            "emit": one([0.0; 3], [0.0; 3]), "hit": hit, "zone": n("box_zone", json!({ "centre": "$it" })),
            "mesh": plain("box_mesh"), "moved": n("transform_mesh", json!({ "mesh": "<mesh", "position": "$it" }))
        });
        assert_eq!(
            with_parameters("emit hit move", nodes, parameters.clone()).run(9).vectors("position"),
            [Vec3::ZERO]
        );
    }
}

#[test]
fn nothing_crosses_the_wall_of_a_hollow_zone() {
    let in_hole: fn(Vec3) -> bool = |p| p.length() < 3.0;
    let cases = [
        (n("sphere_zone", json!({ "radius": 3.01, "inner": 3 })), "outside", [0.0; 3], in_hole),
        (n("disc_zone", json!({ "radius": 3, "inner": 3 })), "outside", [1.0, 0.0, 0.0], in_hole),
        (
            n("cylinder_zone", json!({ "radius": 3.01, "inner": 3, "axis": [0, 0, 1] })),
            "outside",
            [0.0; 3],
            in_hole,
        ),
        (n("disc_zone", json!({ "radius": 3, "inner": 1 })), "inside", [2.0, 0.0, 0.0], |p| {
            (1.0..3.0).contains(&p.length())
        }),
        (
            n("sector_zone", json!({ "radius": 900, "from": 90, "to": 360 })),
            "outside",
            [1.0, 1.0, 0.0],
            |p| p.min_element() >= 0.0,
        ),
    ];
    for (zone, side, start, holds) in cases {
        let nodes = json!({
            "aim": n("random_direction", json!({ "length": 400, "flat": true })),
            "emit": n("emit_burst", json!({ "count": 200, "position": start, "velocity": "<aim" })),
            "zone": zone, "hit": against("zone", json!({ "side": side, "bounce": 1, "size": 0.02 }))
        });
        let mut simulation = graph("emit hit move", nodes).start();
        for _ in 0..30 {
            simulation.run(1);
            let stray =
                simulation.vectors("position").into_iter().find(|&position| !holds(position));
            assert_eq!(stray, None, "{zone}");
        }
    }
}

#[test]
fn overlapping_obstacles_leave_nobody_inside() {
    let ball = |x: f32| n("sphere_zone", json!({ "centre": [x, 0, 0] }));
    let nodes = json!({
        "place": n("box_zone", json!({ "size": [3, 6, 0] })),
        "emit": n("emit_burst", json!({ "count": 500, "position": "<place" })), "middle": one([0.0; 3], [0.0; 3]),
        "pull": n("gravity_well", json!({ "strength": 20, "softening": 1 })),
        "left": ball(-0.8), "right": ball(0.8), "a": against("left", json!({})), "b": against("right", json!({}))
    });
    let mut simulation = graph("emit middle pull a b move", nodes).run(3);
    for _ in 0..100 {
        simulation.run(1);
        let nearest = simulation
            .vectors("position")
            .iter()
            .map(|p| p.abs().distance(Vec3::X * 0.8))
            .fold(9.0, f32::min);
        assert!(nearest > 0.999, "{nearest}");
    }
}
