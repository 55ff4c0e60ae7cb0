//! Neighbour queries against brute force, and the compounds that are built on them.

use fastrand::Rng;
use floe_graph_core::cpu::Simulation;
use floe_tests::{Graph, Running};
use glam::{Vec3, vec3};
use serde_json::json;

use super::{assert_near, graph, keep, node, one, wired};

/// Points that are dense, sparse, flat, far from the origin, or on a lattice with ties and twins.
fn scatter(random: &mut Rng) -> Vec<Vec3> {
    let count = random.choice([1, 2, 40, 300, 700]).unwrap();
    let flat = [vec3(20.0, 0.0, 20.0), vec3(90.0, 0.5, 0.0), vec3(0.0, 9.0, 40.0)];
    let extent = random.choice([&flat[..], &[Vec3::splat(6.0)]].concat()).unwrap();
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

/// A search, with its settings as formulas of the id.
struct Case {
    own: Vec<Vec3>,
    /// `None` for a search of the own cloud.
    others: Option<Vec<Vec3>>,
    radius: f32,
    /// The radius is 1 + growth × (id % 3) times as large.
    growth: f32,
    /// Times id % 4.
    their_radius: f32,
    /// Added to that for one in 150.
    wide: f32,
    nearest: usize,
    /// Only every so many search, and can be found.
    searching: usize,
    findable: usize,
}

impl Case {
    fn graph(&self, folder: &std::path::Path) -> Graph {
        let Self { radius, growth, their_radius, wide, searching, findable, .. } = self;
        let file = |name: &str, points: &[Vec3]| {
            let rows: String =
                points.iter().map(|p| format!("{},{},{}\n", p.x, p.y, p.z)).collect();
            std::fs::write(folder.join(name), format!("x,y,z\n{rows}")).unwrap();
            node("emit_file", json!({ "path": folder.join(name) }))
        };
        let over = |ty, value| wired(ty, json!({}), json!({ "value": value, "over": "near" }));
        let formula = |formula: String| {
            wired("expression", json!({ "formula": formula }), json!({ "n": "id" }))
        };
        let cloud = if self.others.is_some() { "others" } else { "" };
        let mut near = wired(
            "neighbours",
            json!({ "nearest": self.nearest, "cloud": cloud }),
            json!({ "radius": "radius", "filter": "findable" }),
        );
        if their_radius + wide > 0.0 {
            near["wires"]["their_radius"] = json!("theirs");
        }
        let steps = json!({ "condition": "searching", "then": ["a", "b", "c", "d", "e"] });
        let closest = json!({ "score": "near.distance", "value": "id", "over": "near" });
        let document = json!({ "floe": 1, "clouds": ["others", "own"], "nodes": {
            "others": wired("cloud", json!({}), json!({ "steps": "emit_others" })),
            "own": wired("cloud", json!({}), json!({ "steps": ["emit", "if"] })),
            "if": wired("if", json!({}), steps),
            "emit": file("own.csv", &self.own),
            "emit_others": file("others.csv", self.others.as_ref().map_or(&self.own[..1], |all| all)),
            "id": node("get_id", json!({})),
            "radius": formula(format!("{radius:?} * (1 + {growth:?} * (n % 3))")),
            "theirs": formula(format!("{their_radius:?} * (n % 4) + (n % 150 == 0 ? {wide:?} : 0.0)")),
            "searching": formula(format!("n % {searching} == 0")),
            "findable": formula(format!("n % {findable} == 0")),
            "near": near,
            "their_id": wired("neighbour_value", json!({}), json!({ "neighbours": "near", "value": "id" })),
            "both_ids": wired("add", json!({}), json!({ "a": "their_id", "b": "id" })),
            "count": wired("count", json!({}), json!({ "over": "near" })),
            "ids": over("sum", "both_ids"),
            "furthest": over("maximum", "near.distance"),
            "offsets": over("sum", "near.offset"),
            "closest": wired("pick", json!({}), closest),
            "a": keep("count", "count"), "b": keep("ids", "ids"), "c": keep("furthest", "furthest"),
            "d": keep("offsets", "offsets"), "e": keep("closest", "closest")
        } });
        Graph::parse(&document.to_string())
    }

    fn others(&self) -> &[Vec3] {
        self.others.as_ref().unwrap_or(&self.own)
    }

    /// Squared distances and rows, nearest first.
    fn brute_force(&self, row: usize) -> Vec<(f32, usize)> {
        let radius = match self.radius {
            0.0 => f32::INFINITY,
            radius => radius * (1.0 + self.growth * (row % 3) as f32),
        };
        let wide = |other: usize| if other.is_multiple_of(150) { self.wide } else { 0.0 };
        let reach = |other: usize| radius + (self.their_radius * (other % 4) as f32 + wide(other));
        let mut found: Vec<(f32, usize)> = (0..self.others().len())
            .step_by(self.findable)
            .filter(|&other| {
                row.is_multiple_of(self.searching) && (self.others.is_some() || other != row)
            })
            .map(|other| (self.others()[other].distance_squared(self.own[row]), other))
            .filter(|&(squared, other)| squared <= reach(other) * reach(other))
            .collect();
        found.sort_by(|a, b| a.partial_cmp(b).unwrap());
        found.truncate(if self.nearest > 0 { self.nearest } else { usize::MAX });
        found
    }

    fn check(&self, name: &str, simulation: &Simulation, rows: impl Iterator<Item = usize>) {
        let cloud = &simulation.state().clouds()[1];
        let [counts, ids, closest] =
            ["count", "ids", "closest"].map(|name| cloud.integers(name).unwrap());
        let ([furthest], offsets) =
            (cloud.floats("furthest").unwrap(), floe_tests::vectors(cloud, "offsets"));
        for row in rows {
            let (found, point) = (self.brute_force(row), self.own[row]);
            let expected = (
                found.len() as i32,
                found.iter().map(|&(_, other)| (other + row) as i32).sum::<i32>(),
                found.last().map_or(0.0, |last| last.0.sqrt()),
            );
            assert_eq!((counts[row], ids[row], furthest[row]), expected, "{name}, row {row}");
            let sum: Vec3 = found.iter().map(|&(_, other)| self.others()[other] - point).sum();
            assert_near(offsets[row], sum, 1e-5 * expected.2 * found.len() as f32);
            if let Some(&(least, _)) = found.first() {
                let picked = self.others()[closest[row] as usize];
                assert_eq!(picked.distance(point), least.sqrt(), "{name}, row {row}");
            }
        }
    }
}

#[test]
fn neighbour_queries_equal_brute_force() {
    let folder = tempfile::tempdir().unwrap();
    let mut random = Rng::with_seed(7);
    for seed in 0..300 {
        let own = scatter(&mut random);
        let others = match random.u8(..4) {
            0 => Some(
                [scatter(&mut Rng::with_seed(seed)), own.iter().map(|p| p + 0.25).collect()]
                    .concat(),
            ),
            1 => Some(own.iter().copied().step_by(20).collect()),
            _ => None,
        };
        let nearest = random.choice([0, 0, 0, 1, 5, 40]).unwrap();
        let case = Case {
            own,
            others,
            radius: random.choice([0.3, 1.1, 2.7, if nearest > 0 { 0.0 } else { 9.3 }]).unwrap(),
            growth: random.choice([0.0, 0.5]).unwrap(),
            their_radius: random.choice([0.0, 0.0, 0.4]).unwrap(),
            wide: if seed % 3 == 0 { 7.0 } else { 0.0 },
            nearest,
            searching: random.choice([1, 1, 1, 5, 200]).unwrap(),
            findable: random.choice([1, 1, 3]).unwrap(),
        };
        case.check(&format!("case {seed}"), &case.graph(folder.path()).run(1), 0..case.own.len());
    }
}

/// None of these suits a grid of cells, and each took time with the square of its size in one.
#[test]
fn uneven_clouds_equal_brute_force() {
    const COUNT: usize = 20_000;
    let folder = tempfile::tempdir().unwrap();
    let mut random = Rng::with_seed(9);
    let even = Vec::from_iter((0..COUNT).map(|_| vec3(random.f32(), random.f32(), random.f32())));
    let place = |place: fn(usize, Vec3) -> Vec3| {
        Vec::from_iter((0..COUNT).map(|row| place(row, even[row])))
    };
    let clouds = [
        ("at one point", place(|_, _| Vec3::ONE), 8, 0.0),
        ("half at one point", place(|row, at| at * (row % 2) as f32), 8, 0.0),
        ("an outlier", place(|row, at| if row == 0 { at * 1e6 } else { at }), 8, 0.0),
        ("ever sparser", place(|_, at| (at - 0.5) / (at.x * at.y + 1e-6)), 30, 0.0),
        ("a few wide ones", even.clone(), 0, 0.3),
        ("the nearest among those", even.clone(), 3, 0.3),
    ];
    for (name, own, nearest, wide) in clouds {
        let (radius, growth, their_radius) = (if wide > 0.0 { 0.01 } else { 0.0 }, 0.0, 0.0);
        let (others, searching, findable) = (None, 1, 1);
        let case =
            Case { own, others, radius, growth, their_radius, wide, nearest, searching, findable };
        let hashes = [1, 3].map(|threads| {
            let mut simulation = case.graph(folder.path()).start();
            simulation.set_threads(threads);
            simulation.run(1);
            case.check(name, &simulation, (0..COUNT).step_by(500 + threads));
            simulation.state().hash()
        });
        assert_eq!(hashes[0], hashes[1], "{name}");
    }
}

/// Large enough for many chunks and bands, and for values to be sorted in two hops.
#[test]
fn a_large_search_equals_brute_force_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    let mut random = Rng::with_seed(8);
    let (flat, islands) = (vec3(150.0, 0.0, 150.0), vec3(30.0, 30.0, 30.0));
    for (extent, apart, findable) in [(flat, 0.0, 1), (islands, 1e4, 1), (flat, 0.0, 30)] {
        let point = |row: usize| {
            vec3(random.f32(), random.f32(), random.f32()) * extent + apart * (row % 2) as f32
        };
        let own = (0..70_001).map(point).collect();
        let (radius, growth, their_radius) = (0.8, 0.1, 0.05);
        let case = Case {
            own,
            others: None,
            radius,
            growth,
            their_radius,
            wide: 0.0,
            nearest: 0,
            searching: 1,
            findable,
        };
        let graph = case.graph(folder.path());
        let hashes = [1, 2, 5].map(|threads| {
            let mut simulation = graph.start();
            simulation.set_threads(threads);
            simulation.run(1);
            case.check(
                &format!("{threads} threads"),
                &simulation,
                (0..70_001).step_by(3500 + threads),
            );
            simulation.state().hash()
        });
        assert_eq!(hashes, [hashes[0]; 3]);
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
