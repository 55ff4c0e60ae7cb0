//! Neighbour queries against brute force, and the compounds that are built on them.

use fastrand::Rng;
use floe_tests::{Graph, Running};
use glam::{Vec3, vec3};
use serde_json::json;

use super::{assert_near, graph, keep, node, one, wired};

/// Points that are dense, sparse, flat, far from the origin, or on a lattice with ties and twins.
fn scatter(random: &mut Rng) -> Vec<Vec3> {
    let count = random.choice([1, 2, 40, 300, 700]).unwrap();
    let extent =
        random.choice([vec3(6.0, 6.0, 6.0), vec3(20.0, 0.0, 20.0), vec3(90.0, 0.5, 0.0)]).unwrap();
    let offset = random.choice([Vec3::ZERO, vec3(-4e4, 1e3, 9e4)]).unwrap();
    let (lattice, islands) = (random.u8(..3) == 0, random.u8(..3) == 0);
    let point = |_| {
        let point = (vec3(random.f32(), random.f32(), random.f32()) - 0.5) * extent;
        let island =
            if islands { Vec3::splat(1e5) * f32::from(random.u8(..3)) } else { Vec3::ZERO };
        offset + island + if lattice { point.round() } else { point }
    };
    (0..count).map(point).collect()
}

#[test]
fn neighbour_queries_equal_brute_force() {
    let folder = tempfile::tempdir().unwrap();
    let mut random = Rng::with_seed(7);
    for case in 0..120 {
        let own = scatter(&mut random);
        let apart = random.bool();
        let others = match apart {
            true => scatter(&mut Rng::with_seed(case))
                .into_iter()
                .chain(own.iter().map(|p| p + 0.25))
                .collect(),
            false => own.clone(),
        };
        let file = |name: &str, points: &[Vec3]| {
            let rows: String =
                points.iter().map(|p| format!("{},{},{}\n", p.x, p.y, p.z)).collect();
            std::fs::write(folder.path().join(name), format!("x,y,z\n{rows}")).unwrap();
            node("emit_file", json!({ "path": folder.path().join(name) }))
        };
        let nearest = random.choice([0, 0, 1, 5, 40]).unwrap();
        let radius: f32 =
            random.choice([0.3, 1.1, 2.7, if nearest > 0 { 0.0 } else { 9.3 }]).unwrap();
        let (growth, every) =
            (random.choice([0.0, 0.5]).unwrap(), random.choice([1, 1, 3]).unwrap());
        let over = |ty, value| wired(ty, json!({}), json!({ "value": value, "over": "near" }));
        let formula = |formula: String| {
            wired("expression", json!({ "formula": formula }), json!({ "n": "id" }))
        };
        let document = json!({ "floe": 1, "clouds": ["others", "own"], "nodes": {
            "others": wired("cloud", json!({}), json!({ "steps": "emit_others" })),
            "own": wired("cloud", json!({}), json!({ "steps": ["emit", "a", "b", "c", "d"] })),
            "emit": file("own.csv", &own),
            "emit_others": file("others.csv", &others),
            "id": node("get_id", json!({})),
            "radius": formula(format!("{radius:?} * (1 + {growth:?} * (n % 3))")),
            "findable": formula(format!("n % {every} == 0")),
            "near": wired(
                "neighbours",
                json!({ "nearest": nearest, "cloud": if apart { "others" } else { "" } }),
                json!({ "radius": "radius", "filter": "findable" })
            ),
            "their_id": wired("neighbour_value", json!({}), json!({ "neighbours": "near", "value": "id" })),
            "count": wired("count", json!({}), json!({ "over": "near" })),
            "ids": over("sum", "their_id"),
            "furthest": over("maximum", "near.distance"),
            "offsets": over("sum", "near.offset"),
            "a": keep("count", "count"), "b": keep("ids", "ids"),
            "c": keep("furthest", "furthest"), "d": keep("offsets", "offsets")
        } });
        let simulation = Graph::parse(&document.to_string()).run(1);
        let cloud = &simulation.state().clouds()[1];
        let [counts, ids] = ["count", "ids"].map(|name| cloud.integers(name).unwrap());
        let ([furthest], offsets) =
            (cloud.floats("furthest").unwrap(), floe_tests::vectors(cloud, "offsets"));

        for (row, &point) in own.iter().enumerate() {
            let reach = if radius == 0.0 {
                f32::INFINITY
            } else {
                radius * (1.0 + growth * (row % 3) as f32)
            };
            let mut found: Vec<(f32, usize)> = (0..others.len())
                .filter(|&other| other % every == 0 && (apart || other != row))
                .map(|other| (others[other].distance_squared(point), other))
                .filter(|&(squared, _)| squared <= reach * reach)
                .collect();
            found.sort_by(|a, b| a.partial_cmp(b).unwrap());
            found.truncate(if nearest > 0 { nearest } else { usize::MAX });
            let expected = (
                found.len() as i32,
                found.iter().map(|&(_, other)| other as i32).sum::<i32>(),
                found.last().map_or(0.0, |last| last.0.sqrt()),
            );
            assert_eq!((counts[row], ids[row], furthest[row]), expected, "case {case}, row {row}");
            let sum: Vec3 = found.iter().map(|&(_, other)| others[other] - point).sum();
            assert_near(offsets[row], sum, 1e-5 * expected.2 * found.len() as f32);
        }
    }
}

/// The change in the first particle's velocity over one step, per second.
fn acceleration(ty: &str, values: serde_json::Value) -> Vec3 {
    let nodes = json!({
        "a": one([0.0; 3], [0.0; 3]),
        "b": one([1.0, 0.0, 0.0], [0.0, 0.0, 2.0]),
        "c": one([0.0, 0.5, 0.0], [0.0, 0.0, 4.0]),
        "far": one([0.0, 0.0, 9.0], [9.0; 3]),
        "heavy": node("set_mass", json!({ "mass": 3 })),
        "rule": node(ty, values)
    });
    graph(&["a", "b", "c", "far", "heavy", "rule", "move"], nodes).run(1).vectors("velocity")[0]
        * 60.0
}

#[test]
fn the_rules_of_a_flock_follow_their_formulas() {
    let values = || json!({ "radius": 2, "strength": 4 });
    let diagonal = vec3(1.0, 1.0, 0.0).normalize();
    assert_near(acceleration("separation", values()), [-2.0, -3.0, 0.0], 1e-4);
    assert_near(acceleration("minimum_distance", values()), -4.0 * diagonal, 1e-4);
    assert_near(acceleration("approach_neighbours", values()), 4.0 * diagonal, 1e-4);
    assert_near(acceleration("cohesion", values()), [2.0, 1.0, 0.0], 1e-4);
    assert_near(
        acceleration("alignment", values()),
        [0.0, 0.0, 180.0 * (1.0 - (-4.0_f32 / 60.0).exp())],
        1e-3,
    );
    let gravity = json!({ "radius": 2, "strength": 4, "softening": 0 });
    assert_near(acceleration("mutual_gravity", gravity), [12.0, 48.0, 0.0], 1e-3);
}

#[test]
fn agents_at_exactly_the_same_point_part_in_their_plane() {
    for ty in ["separation", "minimum_distance", "collide_particles"] {
        for count in [2, 12] {
            let nodes = json!({
                "emit": node("emit_burst", json!({ "count": count, "position": [5, 5, 0] })),
                "rule": node(ty, json!({}))
            });
            let points = graph(&["emit", "rule", "move"], nodes).run(90).vectors("position");
            for (row, point) in points.iter().enumerate() {
                assert!(point.is_finite() && point.z == 0.0, "{ty}: {point}");
                assert!(
                    points[..row].iter().all(|other| other.distance(*point) > 0.5),
                    "{ty}: {points:?}"
                );
            }
        }
    }
}
