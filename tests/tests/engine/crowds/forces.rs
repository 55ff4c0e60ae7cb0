//! Forces, and what happens over a life, against their formulas.

use floe_graph_core::cpu::Simulation;
use floe_tests::Running;
use glam::{Quat, Vec3, vec3};
use serde_json::{Value, json};

use super::{assert_near, graph, node, one, wired};

/// A particle of mass 2 that starts at (1, 0, 0) with a velocity of (0, 10, 0), a second later.
fn after_a_second(ty: &str, values: Value, fps: u32) -> Simulation {
    let nodes = json!({
        "emit": one([1.0, 0.0, 0.0], [0.0, 10.0, 0.0]),
        "heavy": node("set_mass", json!({ "mass": 2 })),
        "life": node("age_limit", json!({ "seconds": 4 })),
        "action": node(ty, values)
    });
    graph(&["emit", "heavy", "life", "action", "move"], nodes).fps(fps.into()).run(fps)
}

#[test]
fn drag_and_its_kin_give_the_same_velocity_after_a_second_at_24_60_and_240_fps() {
    let decay = (-1.5_f32).exp();
    let cases = [
        ("linear_drag", json!({ "drag": 3 }), [0.0, 10.0 * decay, 0.0]),
        (
            "linear_drag",
            json!({ "drag": 3, "wind": [4, 0, 0] }),
            [4.0 - 4.0 * decay, 10.0 * decay, 0.0],
        ),
        ("linear_drag", json!({ "drag": 1e6 }), [0.0; 3]),
        ("quadratic_drag", json!({ "drag": 0.8 }), [0.0, 2.0, 0.0]),
        ("friction", json!({ "friction": 6 }), [0.0, 7.0, 0.0]),
        ("friction", json!({ "friction": 60 }), [0.0; 3]),
        (
            "target_velocity",
            json!({ "goal": [0, 4, 0], "rate": 1.5 }),
            [0.0, 4.0 + 6.0 * decay, 0.0],
        ),
        ("gravity", json!({}), [0.0, 0.19, 0.0]),
        ("accelerate", json!({ "acceleration": [3, 0, 0] }), [3.0, 10.0, 0.0]),
        ("jet", json!({ "inside": false }), [0.0, 10.0, 0.0]),
        ("jet", json!({}), [0.0, 20.0, 0.0]),
        ("speed_limit", json!({ "max": 4 }), [0.0, 4.0, 0.0]),
        ("speed_limit", json!({ "min": 12, "max": 20 }), [0.0, 12.0, 0.0]),
        ("turn_towards_point", json!({ "point": [0, -1e6, 0], "rate": 90 }), [-10.0, 0.0, 0.0]),
        ("turn_towards_point", json!({ "point": [1, -1e6, 0], "rate": 90 }), [-10.0, 0.0, 0.0]),
        ("turn_towards_point", json!({ "point": [1e6, 0, 0], "rate": 500 }), [10.0, 0.0, 0.0]),
    ];
    for (ty, values, expected) in cases {
        for fps in [24, 60, 240] {
            let velocity = after_a_second(ty, values.clone(), fps).vectors("velocity")[0];
            assert!(
                velocity.distance(expected.into()) < 1e-3,
                "{ty} {values} at {fps} fps: {velocity}"
            );
        }
    }
}

#[test]
fn a_gravity_well_holds_a_circular_orbit_and_anti_gravity_keeps_energy() {
    let values = || json!({ "strength": 100, "softening": 0 });
    let orbit = after_a_second("gravity_well", values(), 2000);
    assert_near(orbit.vectors("position")[0], [10_f32.cos(), 10_f32.sin(), 0.0], 0.02);
    let flung = after_a_second("anti_gravity", values(), 2000);
    let energy = flung.vectors("velocity")[0].length_squared() / 2.0
        + 100.0 / flung.vectors("position")[0].length();
    assert!((energy - 150.0).abs() < 0.5, "{energy}");
}

#[test]
fn random_drift_spreads_equally_fast_at_any_frame_rate() {
    for fps in [24, 240] {
        let nodes = json!({
            "emit": node("emit_burst", json!({ "count": 4000 })),
            "drift": node("random_drift", json!({ "amount": [2, 1, 0] }))
        });
        let velocities =
            graph(&["emit", "drift"], nodes).fps(fps.into()).run(fps).vectors("velocity");
        let variance = velocities.iter().map(|v| v * v).sum::<Vec3>() / 4000.0;
        assert_near(variance, [4.0, 1.0, 0.0], 0.3);
    }
}

#[test]
fn spin_colour_fade_and_size_follow_the_particles_age() {
    let four = |ty, values, name| {
        after_a_second(ty, values, 60).first().floats::<4>(name).unwrap().map(|part| part[0])
    };
    let turned = Quat::from_array(four("spin", json!({}), "orientation"));
    assert_near(turned * Vec3::X, Vec3::Y, 1e-4);
    let [red, _, blue, _] = four(
        "colour_over_life",
        json!({ "gradient": [[0, 1, 0, 0, 1], [1, 0, 0, 1, 1]] }),
        "colour",
    );
    let [.., white, alpha] = four("fade_over_life", json!({}), "colour");
    let size = after_a_second("size_over_life", json!({ "size": 8 }), 60).scalars("size")[0];
    assert_near(vec3(red, blue, 0.0), [0.75, 0.25, 0.0], 1e-5);
    assert_near(vec3(white, alpha, size), [1.0, 0.75, 6.0], 1e-4);
}

#[test]
fn a_tween_carries_each_particle_from_its_birthplace_to_a_point_of_another_zone() {
    let nodes = json!({
        "from": node("line_zone", json!({})),
        "to": node("disc_zone", json!({ "centre": [0, 9, 0], "radius": 2, "inner": 2 })),
        "emit": wired("emit_burst", json!({ "count": 50 }), json!({ "position": "from" })),
        "life": node("age_limit", json!({ "seconds": 1 })),
        "tween": wired("tween", json!({}), json!({ "start": "from", "end": "to" }))
    });
    let start = graph(&["emit"], nodes.clone()).run(1).vectors("position");
    let [half, end] = [30, 60].map(|frames| {
        graph(&["emit", "life", "tween"], nodes.clone()).run(frames).vectors("position")
    });
    for row in 0..50 {
        assert!((end[row].distance(9.0 * Vec3::Y) - 2.0).abs() < 1e-3);
        assert_near(half[row], start[row].midpoint(end[row]), 1e-3);
    }
}

#[test]
fn death_by_speed_spares_only_the_speeds_between_its_limits() {
    for (min, max, left) in [(0, 9, 0), (11, 20, 0), (9, 11, 1)] {
        assert_eq!(
            after_a_second("death_by_speed", json!({ "min": min, "max": max }), 24).first().len(),
            left
        );
    }
}

#[test]
fn an_action_in_a_zone_reaches_only_the_particles_there() {
    let nodes = json!({
        "a": one([0.0; 3], [0.0; 3]),
        "b": one([5.0, 0.0, 0.0], [0.0; 3]),
        "zone": node("sphere_zone", json!({})),
        "grow": node("set_size", json!({ "size": 3 })),
        "limited": wired("in_zone", json!({}), json!({ "inside": "zone.inside", "steps": "grow" }))
    });
    assert_eq!(graph(&["a", "b", "limited"], nodes).run(1).scalars("size"), [3.0, 1.0]);
}
