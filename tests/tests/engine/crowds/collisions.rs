//! Bounces against formulas, and that nothing passes through anything.

use floe_tests::{Graph, Running};
use glam::Vec3;
use serde_json::{Value, json};

use super::{assert_near, graph, node, one, wired};

/// A collider for the zone with this id.
fn against(zone: &str, values: Value) -> Value {
    let wires =
        json!({ "distance": format!("{zone}.distance"), "normal": format!("{zone}.normal") });
    wired("collide_zone", values, wires)
}

/// Every kind of floor of no thickness at y = 0, as `floor` and `collide`.
fn floors(values: Value) -> [Value; 4] {
    let zone = |floor| json!({ "floor": floor, "collide": against("floor", values.clone()) });
    [
        zone(node("line_zone", json!({ "start": [-90, 0, 0], "end": [90, 0, 0] }))),
        zone(node("box_zone", json!({ "size": [180, 0, 180] }))),
        zone(node("cylinder_zone", json!({ "radius": 90, "height": 0 }))),
        json!({
            "floor": node("plane_mesh", json!({ "width": 180, "depth": 180, "divisions": 30 })),
            "collide": wired("collide_mesh", values.clone(), json!({ "mesh": "floor" }))
        }),
    ]
}

fn falling(mut nodes: Value, emit: Value, gravity: [f32; 3]) -> Graph {
    nodes["emit"] = emit;
    nodes["gravity"] = node("gravity", json!({ "acceleration": gravity }));
    graph(&["emit", "gravity", "collide", "move"], nodes)
}

#[test]
fn a_bounce_lands_where_the_formula_says_at_any_frame_rate() {
    for floor in floors(json!({ "bounce": 0.5, "friction": 0.1, "size": 0.2 })) {
        for fps in [3, 24, 240] {
            // It touches after 0.3 s. The impulse of 15 takes 1.5 from the speed along the floor.
            let emit = one([0.0, 3.1, 0.0], [4.0, -10.0, 0.0]);
            let simulation = falling(floor.clone(), emit, [0.0; 3]).fps(fps.into()).run(fps);
            assert_near(simulation.vectors("velocity")[0], [2.5, 5.0, 0.0], 1e-3);
            assert_near(simulation.vectors("position")[0], [1.2 + 1.75, 0.1 + 3.5, 0.0], 2e-3);
        }
    }
}

#[test]
fn a_fast_particle_never_tunnels_through_a_thin_collider() {
    for size in [0.0, 0.05] {
        for mut floor in floors(json!({ "size": size })) {
            floor["speed"] = node("random", json!({ "min": [-40, -9000, 0], "max": [40, -1, 0] }));
            floor["place"] = node("random", json!({ "min": [-3, 0.1, 0], "max": [3, 50, 0] }));
            let emit =
                wired("emit_burst", json!({}), json!({ "position": "place", "velocity": "speed" }));
            let mut simulation = falling(floor.clone(), emit, [0.0, -100.0, 0.0]).fps(24.0).start();
            for _ in 0..40 {
                simulation.run(1);
                let lowest =
                    simulation.vectors("position").iter().map(|p| p.y).fold(f32::MAX, f32::min);
                assert!(lowest >= size / 2.0, "{lowest} with {floor}");
            }
        }
    }
}

#[test]
fn a_particle_rests_on_a_gentle_slope_and_slides_down_a_steep_one() {
    for floor in floors(json!({ "bounce": 0.8, "friction": 0.5, "size": 1 })) {
        for (sideways, speed) in [(4.0, 0.0), (8.0, 3.0)] {
            let simulation =
                falling(floor.clone(), one([0.0, 0.5, 0.0], [0.0; 3]), [sideways, -10.0, 0.0])
                    .run(60);
            assert_near(simulation.vectors("velocity")[0], [speed, 0.0, 0.0], 1e-2);
            assert_near(simulation.vectors("position")[0], [speed / 2.0, 0.5, 0.0], 0.05);
        }
    }
}

#[test]
fn colliders_together_are_hit_in_the_order_that_the_particle_meets_them() {
    let wall = |x| node("line_zone", json!({ "start": [x, -5, 0], "end": [x, 5, 0] }));
    let mut nodes = json!({
        "far": wall(4), "near": wall(2),
        "hit_far": against("far", json!({ "bounce": 1 })),
        "hit_near": against("near", json!({ "bounce": 1 })),
        "collide": wired("collide_together", json!({}), json!({ "colliders": ["hit_far", "hit_near"] })),
        "grow": node("set_mass", json!({ "mass": 7 })),
        "die": node("delete", json!({}))
    });
    nodes["hit_near"]["wires"]["on_hit"] = json!("grow");
    nodes["hit_far"]["wires"]["on_hit"] = json!("die");
    let simulation = falling(nodes, one([0.0; 3], [600.0, 0.0, 0.0]), [0.0; 3]).run(1);
    assert_near(simulation.vectors("position")[0], [-6.0, 0.0, 0.0], 1e-3);
    assert_eq!(simulation.scalars("mass"), [7.0]);
}

#[test]
fn containers_keep_fast_particles_inside() {
    let inside = || against("zone", json!({ "side": "inside", "bounce": 1, "friction": 0 }));
    let corners = || json!({ "min": [-3, -3, -3], "max": [3, 3, 3] });
    let cube: fn(Vec3) -> f32 = |p| p.abs().max_element();
    let cases = [
        ("sphere_zone", json!({ "radius": 3 }), inside(), Vec3::length as fn(Vec3) -> f32, 2.5),
        ("box_zone", json!({ "size": [6, 6, 6] }), inside(), cube, 2.5),
        ("point_zone", json!({}), node("bounding_box", corners()), cube, 2.5),
        ("point_zone", json!({}), node("wrap_around", corners()), cube, 3.0),
    ];
    for (zone, values, keep, measure, limit) in cases {
        let steps = if keep["type"] == "collide_zone" {
            ["emit", "size", "keep", "move"]
        } else {
            ["emit", "size", "move", "keep"]
        };
        let nodes = json!({
            "zone": node(zone, values), "keep": keep, "size": node("set_size", json!({})),
            "throw": node("random_direction", json!({ "length": 500 })),
            "emit": wired("emit_burst", json!({ "count": 300 }), json!({ "velocity": "throw" }))
        });
        let mut simulation = graph(&steps, nodes).start();
        for _ in 0..30 {
            simulation.run(1);
            assert!(
                simulation.vectors("position").into_iter().all(|p| measure(p) <= limit + 1e-4),
                "{keep}"
            );
        }
        assert!(
            simulation.vectors("velocity").iter().all(|v| (v.length() - 500.0).abs() < 0.1),
            "{keep}"
        );
    }
}

#[test]
fn a_box_mirrors_or_wraps_only_the_axes_that_it_limits() {
    for (ty, x) in [("bounding_box", 3.0), ("wrap_around", -3.0)] {
        let nodes = json!({ "emit": one([0.0; 3], [7.0, 0.0, 9.0]), "box": node(ty, json!({})) });
        assert_near(
            graph(&["emit", "move", "box"], nodes).run(60).vectors("position")[0],
            [x, 0.0, 9.0],
            1e-3,
        );
    }
}

#[test]
fn a_rising_mesh_carries_a_particle_with_it() {
    let nodes = json!({
        "sheet": node("plane_mesh", json!({})),
        "time": node("time", json!({})),
        "height": wired("scale_vector", json!({ "vector": [0, 30, 0] }), json!({ "factor": "time" })),
        "lift": wired("transform_mesh", json!({}), json!({ "mesh": "sheet", "position": "height" })),
        "collide": wired("collide_mesh", json!({ "bounce": 0, "size": 0.1 }), json!({ "mesh": "lift" }))
    });
    let simulation = falling(nodes, one([0.2, 3.2, 0.1], [0.0; 3]), [0.0, -10.0, 0.0]).run(60);
    assert_near(simulation.vectors("position")[0], [0.2, 30.05, 0.1], 0.01);
    assert_near(simulation.vectors("velocity")[0], [0.0, 30.0, 0.0], 0.01);
}

#[test]
fn two_balls_trade_momentum_as_in_an_elastic_collision_even_when_fast() {
    for speed in [4.0, 400.0] {
        let mut heavy = one([3.0, 0.0, 0.0], [0.0; 3]);
        heavy["wires"]["on_birth"] = json!("mass");
        let nodes = json!({
            "light": one([0.0; 3], [speed, 0.0, 0.0]), "heavy": heavy,
            "mass": node("set_mass", json!({ "mass": 3 })),
            "collide": node("collide_particles", json!({ "bounce": 1 }))
        });
        let velocities =
            graph(&["light", "heavy", "collide", "move"], nodes).run(60).vectors("velocity");
        assert_near(velocities[0], [-speed / 2.0, 0.0, 0.0], 1e-3);
        assert_near(velocities[1], [speed / 2.0, 0.0, 0.0], 1e-3);
    }
}

#[test]
fn a_particle_slides_round_the_inside_of_a_bowl_without_stalling() {
    let nodes = json!({
        "bowl": node("sphere_zone", json!({ "radius": 10.5 })),
        "collide": against("bowl", json!({ "side": "inside", "bounce": 0, "friction": 0, "size": 1 }))
    });
    let simulation = falling(nodes, one([10.0, 0.0, 0.0], [0.0, 10.0, 0.0]), [0.0; 3]).run(60);
    assert_near(
        simulation.vectors("position")[0],
        [10.0 * 1_f32.cos(), 10.0 * 1_f32.sin(), 0.0],
        0.1,
    );
}
