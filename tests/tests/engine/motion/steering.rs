//! Agents get where they are going.

use floe_tests::Running;
use glam::Vec3;
use serde_json::json;

use super::{RATES, graph, n, one, plain, run_for};

#[test]
fn nobody_stalls_head_on_before_an_avoided_zone() {
    let zones = [
        plain("sphere_zone"),
        n("disc_zone", json!({ "radius": 3 })),
        n("box_zone", json!({ "size": [2, 5, 5] })),
    ];
    for (zone, way) in zones.iter().flat_map(|zone| [Vec3::X, -Vec3::Y].map(|way| (zone, way))) {
        for fps in RATES {
            let nodes = json!({
                "emit": one(way * -6.0, way * 1.5), "zone": zone,
                "go": n("target_velocity", json!({ "goal": (way * 1.5).to_array() })),
                "avoid": n("avoid_zone", json!({ "distance": "<zone.distance", "normal": "<zone.normal" })),
                "delete": n("delete", json!({ "condition": "<zone.inside" }))
            });
            let positions =
                run_for(&graph("emit go avoid move delete", nodes), fps, 12.0).vectors("position");
            assert!(
                positions.len() == 1 && positions[0].dot(way) > 4.0,
                "{positions:?} at {fps} by {zone}"
            );
        }
    }
}

#[test]
fn fast_agents_keep_to_a_zigzag_and_all_arrive() {
    let points: Vec<[i32; 3]> = (0..7).map(|corner| [3 * corner, corner % 2 * 10, 0]).collect();
    for (route, fps) in
        ["<curve", "<gates"].into_iter().flat_map(|route| RATES.map(|fps| (route, fps)))
    {
        let nodes = json!({
            "curve": n("curve_through_points", json!({ "points": points, "smoothness": 0 })),
            "gates": n("waylines", json!({ "curve": "<curve" })), "start": n("start_on_route", json!({ "route": route })),
            "emit": n("emit_burst", json!({ "count": 20, "on_birth": "<start" })),
            "follow": n("follow_waylines", json!({ "route": route, "speed": 20 })),
            "near": n("closest_point_on_curve", json!({ "curve": "<curve" })),
            "keep": n("set", json!({ "name": "off", "value": "<near.distance" }))
        });
        let mut simulation = graph("emit follow move keep", nodes).fps(fps.into()).start();
        let (mut furthest, mut corners) = (0.0_f32, [9.0_f32; 7]);
        for _ in 0..5 * fps {
            simulation.run(1);
            furthest = simulation.scalars("off").into_iter().fold(furthest, f32::max);
            for (nearest, corner) in corners.iter_mut().zip(&points) {
                let corner = Vec3::from(corner.map(|part| part as f32));
                *nearest = simulation
                    .vectors("position")
                    .first()
                    .map_or(*nearest, |at| nearest.min(at.distance(corner)));
            }
        }
        let keeps = furthest < 1.5 && corners.iter().all(|&nearest| nearest < 2.0);
        assert!(
            keeps && simulation.first().is_empty(),
            "{route} at {fps}: {furthest}, {corners:?}"
        );
    }
}

#[test]
fn walkers_pass_an_obstacle_head_on_and_are_never_in_overlapping_ones() {
    let round = |x: f32| {
        n("walk_round_sphere", json!({ "mesh": "<floor", "centre": [x, 0, 0], "radius": 1 }))
    };
    let mut nodes = json!({
        "floor": n("plane_mesh", json!({ "width": 40, "depth": 40 })), "walk": n("walk_on_surface", json!({ "mesh": "<floor" })),
        "emit": one([-3.0, 0.0, 0.0], [1.0, 0.0, 0.0]), "a": round(-0.8), "b": round(0.8)
    });
    let position = graph("emit walk a", nodes.clone()).run(400).vectors("position")[0];
    assert!(position.z.abs() > 1.0 && position.distance(Vec3::X * -0.8) > 3.0, "{position}");

    nodes["place"] = n("box_zone", json!({ "size": [3, 0, 5] }));
    nodes["aim"] = n("expression", json!({ "formula": "normalise(-position) * 2" }));
    nodes["emit"] =
        n("emit_burst", json!({ "count": 400, "position": "<place", "velocity": "<aim" }));
    nodes["pull"] = n("gravity_well", json!({ "strength": 40, "softening": 1 }));
    let mut simulation = graph("emit pull walk a b", nodes).run(1);
    for frame in 0..100 {
        simulation.run(1);
        let nearest = simulation
            .vectors("position")
            .iter()
            .map(|p| p.abs().distance(Vec3::X * 0.8))
            .fold(9.0, f32::min);
        assert!(nearest >= 1.0, "{nearest} in frame {frame}");
    }
}

#[test]
fn a_drag_slows_a_walker_that_keeps_its_speed_and_a_crawler_stays_on_its_mesh() {
    let nodes = json!({
        "ball": plain("sphere_mesh"), "emit": one([1.0, 0.0, 0.0], [0.0, 2.0, 0.0]), "drag": plain("linear_drag"),
        "walk": n("walk_on_surface", json!({ "mesh": "<ball" })), "crawl": n("crawl_on_surface", json!({ "mesh": "<ball" })),
        "aim": n("set_velocity", json!({ "velocity": "<crawl" })), "near": n("closest_point_on_mesh", json!({ "mesh": "<ball" })),
        "keep": n("set", json!({ "name": "off", "value": "<near.distance" }))
    });
    let speed = graph("emit fall drag walk", nodes.clone()).run(60).vectors("velocity")[0].length();
    assert!((speed - 2.0 * (-1_f32).exp()).abs() < 1e-3, "{speed}");
    let crawling = graph("emit fall drag aim move keep", nodes).value("drag", "drag", 9).fps(24.0);
    assert!(crawling.run(20).scalars("off")[0] < 1e-5);
}
