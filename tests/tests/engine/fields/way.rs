//! Travel Time against formulas and Dijkstra, and crowds that follow it out of buildings.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use floe_graph_core::cpu::Simulation;
use floe_graph_core::io::assets::Assets;
use floe_tests::{Graph, Running, vectors};
use glam::{Vec2, Vec3, vec2, vec3};

use crate::on_any_threads;

/// A field with these `values`, and formulas for the inputs of its Travel Time.
fn ways(values: &str, [goal, wall, speed]: [&str; 3]) -> Graph {
    let formula = |id: &str, text: &str| {
        let (text, mut wires) = (text.replace('$', "position"), "");
        if text.contains("now") {
            wires = r#""now": "frame""#;
        }
        format!(
            r#""{id}": {{"type": "expression", "values": {{"formula": "{text}"}}, "wires": {{{wires}}}}}"#
        )
    };
    let set = |name: &str, from: &str| {
        format!(
            r#""set_{name}": {{"type": "set", "values": {{"name": "{name}"}}, "wires": {{"value": "{from}"}}}}"#
        )
    };
    let nodes = [
        formula("goal", goal),
        formula("wall", wall),
        formula("speed", speed),
        set("time", "way"),
        set("direction", "way.direction"),
        set("reachable", "way.reachable"),
        set("wall", "wall"),
    ];
    Graph::parse(&format!(
        r#"{{"floe": 2, "clouds": ["floor"], "nodes": {{{}, "frame": {{"type": "frame"}},
            "way": {{"type": "travel_time", "wires": {{"goal": "goal", "wall": "wall", "speed": "speed"}}}},
            "floor": {{"type": "field", "values": {{{values}}},
                "wires": {{"steps": ["set_time", "set_direction", "set_reachable", "set_wall"]}}}}}}}}"#,
        nodes.join(", ")
    ))
}

/// 61 × 61 voxels, whose centres are whole numbers.
const SQUARE: &str = r#""size": [61, 61, 0], "voxel": 1, "flat": true"#;
const ORIGIN: &str = "length($) < 0.5";

fn flags(floor: &Simulation, name: &str) -> Vec<bool> {
    floor.first().words::<1>(name).unwrap()[0].iter().map(|&word| word != 0).collect()
}

fn at<T: Copy>(values: &[T], x: i32, y: i32) -> T {
    values[((y + 30) * 61 + x + 30) as usize]
}

#[test]
fn in_the_open_the_time_is_the_distance_over_the_speed_and_the_way_is_straight() {
    for values in [SQUARE, r#""size": [31, 31, 31], "voxel": 1"#] {
        let floor = ways(values, [ORIGIN, "false", "2"]).run(1);
        let (times, directions) = (floor.scalars("time"), floor.vectors("direction"));
        for (row, place) in floor.vectors("position").into_iter().enumerate() {
            assert!((2.0 * times[row] - place.length()).abs() < 0.65, "{place}: {}", times[row]);
            let is_straight = directions[row].dot(-place.normalize()) > 0.99;
            assert!(is_straight || place.length() < 8.0, "{place}: {}", directions[row]);
        }
    }
}

#[test]
fn a_speed_that_rises_with_height_gives_the_times_of_the_hyperbolic_plane() {
    let floor = ways(SQUARE, [ORIGIN, "false", "1 + $.y / 40"]).run(1);
    for (place, time) in floor.vectors("position").into_iter().zip(floor.scalars("time")) {
        let exact = 40.0 * (1.0 + place.length_squared() / (80.0 * (40.0 + place.y))).acosh();
        assert!(place.y > 20.0 || (time - exact).abs() < 0.5, "{place}: {time}, not {exact}");
    }
}

#[test]
fn the_way_wraps_with_the_edges() {
    let values = format!(r#"{SQUARE}, "left": "wrapped""#);
    let floor = ways(&values, ["$.x == 28", "false", "1"]).run(1);
    assert!((at(&floor.scalars("time"), -25, 3) - 8.0).abs() < 1e-4);
    assert_eq!(at(&floor.vectors("direction"), -30, 3), Vec3::NEG_X);
}

#[test]
fn nothing_leaks_through_a_slanting_wall_one_voxel_thick() {
    let floor = ways(SQUARE, [ORIGIN, "$.x + $.y == 9", "1"]).run(1);
    let (times, directions) = (floor.scalars("time"), floor.vectors("direction"));
    let longest = at(&times, -30, -30).max(at(&times, 30, -30)).max(at(&times, -30, 30));
    for (row, (place, reachable)) in
        floor.vectors("position").into_iter().zip(flags(&floor, "reachable")).enumerate()
    {
        assert_eq!(reachable, place.x + place.y < 9.0);
        if place.x + place.y > 9.0 {
            assert_eq!((times[row], directions[row]), (longest, Vec3::ZERO));
        } else if !reachable {
            assert!(times[row] > longest && directions[row].element_sum() == -1.0, "{place}");
        }
    }
}

#[test]
fn in_a_maze_the_times_are_bounded_by_dijkstras_and_every_way_ends_at_the_goal() {
    let wall = "length($) > 2 && fract(sin($.x * 731.3 + $.y * $.y * 97.1) * 437.5) < 0.33";
    let floor = on_any_threads(&ways(SQUARE, [ORIGIN, wall, "1"]), 1);
    let (walls, reachable) = (flags(&floor, "wall"), flags(&floor, "reachable"));
    let (times, directions) = (floor.scalars("time"), floor.vectors("direction"));
    let mut steps = std::collections::HashMap::new();
    let mut front = BinaryHeap::from([Reverse((0, 0_i32, 0_i32))]);
    while let Some(Reverse((count, x, y))) = front.pop() {
        if x.abs().max(y.abs()) <= 30 && !at(&walls, x, y) && !steps.contains_key(&(x, y)) {
            steps.insert((x, y), count);
            let around = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)];
            front.extend(around.map(|(x, y)| Reverse((count + 1, x, y))));
        }
    }
    assert!(steps.len() > 1000);
    assert_eq!(reachable.iter().filter(|&&is| is).count(), steps.len());
    for (&(x, y), &count) in steps.iter().filter(|(_, count)| **count > 0) {
        let (time, way) = (at(&times, x, y), at(&directions, x, y));
        assert!((0.68..1.02).contains(&(time / count as f32)), "{x}, {y}: {time} for {count}");
        assert!(way.is_normalized());
        let [right, up] = [way.x, way.y].map(|part| i32::from(part > 0.0) - i32::from(part < 0.0));
        for (u, v) in [(x + right, y), (x, y + up)].into_iter().filter(|&next| next != (x, y)) {
            assert!(!at(&walls, u, v) && at(&times, u, v) < time, "{x}, {y}");
        }
    }
}

#[test]
fn a_wall_that_is_built_and_a_goal_that_moves_change_the_way_at_once() {
    let inputs = [
        "distance($, [now < 3 ? 10 : -20, 0, 0]) < 0.5",
        "now > 1 && $.x == 0 && abs($.y) < 20",
        "1",
    ];
    let mut floor = ways(SQUARE, inputs).start();
    for exact in [20.0, 2.0 * 10_f32.hypot(20.0), 10.0] {
        floor.run(1);
        let time = at(&floor.scalars("time"), -10, 0);
        assert!((time / exact - 1.0).abs() < 0.03, "{time}, not {exact}");
    }
}

#[test]
fn any_speed_and_no_goal_give_finite_answers() {
    let awkward = "$.x == 3 ? 0 / 0 : $.x == -9 ? -1 : $.y == 3 ? 1 / 0 : $.y == -3 ? 1e-44 : 1";
    for inputs in [[ORIGIN, "false", awkward], ["false", "false", "1"], ["true", "true", "1"]] {
        assert!(ways(SQUARE, inputs).run(1).first().first_non_finite().is_none(), "{inputs:?}");
    }
    let reachable = flags(&ways(SQUARE, [ORIGIN, "false", awkward]).run(1), "reachable");
    assert_eq!(
        [(4, 0), (0, 9), (0, -9), (-10, 0)].map(|(x, y)| at(&reachable, x, y)),
        [false, true, true, false]
    );
}

#[test]
fn points_fall_by_weight_and_however_fast_stay_out_of_walls_and_in_the_box() {
    let mut balls = Graph::parse(
        r#"{"floe": 2, "clouds": ["balls", "room"], "nodes": {
        "room": {"type": "field", "values": {"size": [4, 4, 4], "voxel": 0.25}},
        "weight": {"type": "expression", "values": {"formula":
            "position.x + position.y > -1 ? 0 : position.z > 0 ? 3 : 1"}},
        "wall": {"type": "expression", "values": {"formula": "position.x + position.y == 0"}},
        "spot": {"type": "point_in_field", "values": {"cloud": "room"}, "wires": {"weight": "weight"}},
        "emit": {"type": "emit_burst", "values": {"count": 2000}, "wires": {"position": "spot"}},
        "way": {"type": "random_direction", "values": {"spread": 180, "length": 100}},
        "late": {"type": "expression", "values": {"formula": "age > 0.02 ? way : [0, 0, 0]"}, "wires": {"way": "way"}},
        "throw": {"type": "set", "values": {"name": "velocity"}, "wires": {"value": "late"}},
        "stop": {"type": "keep_out_of_voxels", "values": {"cloud": "room"}, "wires": {"wall": "wall"}},
        "move": {"type": "simulate"},
        "balls": {"type": "cloud", "wires": {"steps": ["emit", "throw", "stop", "move"]}}}}"#,
    )
    .run(1);
    let in_front = balls.vectors("position").iter().filter(|at| at.z > 0.0).count();
    assert!((1430..1570).contains(&in_front), "{in_front}");
    balls.run(10);
    let sums = balls.vectors("position").into_iter().map(|at| {
        assert!(at.abs().max_element() < 2.0, "{at}");
        ((at * 4.0).floor() + 0.5).dot(vec3(1.0, 1.0, 0.0))
    });
    assert_eq!(sums.fold(f32::MIN, f32::max), -1.0);
}

const BLACK: [u8; 3] = [0, 0, 0];
const WHITE: [u8; 3] = [255, 255, 255];
const BLUE: [u8; 3] = [0, 0, 255];
const GREEN: [u8; 3] = [0, 255, 0];

/// A floor plan, bottom row first.
struct Plan {
    pixel: f32,
    rows: Vec<Vec<[u8; 3]>>,
}

impl Plan {
    fn new(width: f32, height: f32, pixel: f32) -> Self {
        let [columns, rows] = [width, height].map(|side| (side / pixel).round() as usize);
        Self { pixel, rows: vec![vec![WHITE; columns]; rows] }
    }

    /// Fills a rectangle, given in metres, that is at least one pixel each way.
    fn with(mut self, colour: [u8; 3], corners: [f32; 4]) -> Self {
        let [left, bottom, right, top] = corners.map(|at| (at / self.pixel).round() as usize);
        let rows = self.rows[bottom..top.max(bottom + 1)].iter_mut();
        rows.for_each(|row| row[left..right.max(left + 1)].fill(colour));
        self
    }

    fn colour(&self, at: Vec2) -> Option<[u8; 3]> {
        let [x, y] = (at.as_dvec2() / f64::from(self.pixel)).floor().to_array();
        self.rows.get(y as usize)?.get(x as usize).copied().filter(|_| x >= 0.0 && y >= 0.0)
    }

    fn graph(&self, count: i32, fps: f64) -> (Graph, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        let file = std::fs::File::create(folder.path().join("plan.png")).unwrap();
        let mut png = png::Encoder::new(file, self.rows[0].len() as u32, self.rows.len() as u32);
        png.set_color(png::ColorType::Rgb);
        let bytes = Vec::from_iter(self.rows.iter().rev().flatten().flatten().copied());
        png.write_header().unwrap().write_image_data(&bytes).unwrap();
        let graph = Graph { assets: Assets::new(folder.path()), ..Graph::example("evacuation") };
        let graph = graph.parameter("plan", "plan.png").parameter("pixel", f64::from(self.pixel));
        (graph.parameter("count", count).fps(fps), folder)
    }

    /// Each frame's positions. All must be out within `seconds`, and none ever on black.
    #[track_caller]
    fn evacuate(&self, count: i32, fps: f64, seconds: f64) -> Vec<Vec<Vec2>> {
        let (graph, _folder) = self.graph(count, fps);
        let (mut people, mut frames) = (graph.start(), Vec::new());
        people.set_threads(1);
        for frame in 0..(fps * seconds) as u32 {
            people.run(1);
            let places = vectors(people.first(), "position").into_iter().map(Vec3::truncate);
            let places = Vec::from_iter(places);
            assert!(frame > 0 || places.len() == count as usize);
            for &at in &places {
                assert!(self.colour(at).is_some_and(|it| it != BLACK), "{at} in frame {frame}");
            }
            if places.is_empty() {
                return frames;
            }
            frames.push(places);
        }
        panic!("still inside: {:?}", frames.last());
    }
}

#[test]
fn somebody_alone_walks_at_the_free_speed_from_blue_to_green() {
    for (pixel, fps) in [(0.1, 60.0), (0.5, 10.0)] {
        let plan = Plan::new(14.0, 6.0, pixel).with(BLUE, [0.5, 0.5, 1.0, 1.0]);
        let plan = plan.with(GREEN, [13.0, 5.0, 14.0, 6.0]);
        let path = plan.evacuate(1, fps, 12.0).concat();
        let speed = path[fps as usize].distance(path[8 * fps as usize]) / 7.0;
        assert!((speed - 1.34).abs() < 0.08, "{speed}");
        assert!(path[0].distance(vec2(0.75, 0.75)) < 0.4);
        assert!(path[path.len() - 1].distance(vec2(13.5, 5.5)) < 0.9);
    }
}

#[test]
fn a_crowded_door_passes_one_to_two_people_for_each_metre_and_second() {
    for (width, pixel, fps) in
        [(0.6, 0.1, 30.0), (1.0, 0.25, 10.0), (1.6, 0.1, 60.0), (3.0, 0.5, 24.0)]
    {
        let plan = Plan::new(10.0, 8.0, pixel).with(BLUE, [0.5, 0.5, 6.5, 7.5]);
        let plan = plan.with(BLACK, [7.0, 0.0, 7.5, 8.0]).with(GREEN, [9.5, 0.0, 10.0, 8.0]);
        let plan = plan.with(WHITE, [7.0, 4.0 - width / 2.0, 7.5, 4.0 + width / 2.0]);
        let count = (50.0 * width) as i32;
        let frames = plan.evacuate(count, fps, 60.0);
        let [early, late] = [0.8, 0.2].map(|share| {
            let waiting = |frame: &Vec<Vec2>| frame.iter().filter(|at| at.x < 7.5).count() as f32;
            frames.iter().position(|frame| waiting(frame) <= share * count as f32).unwrap()
        });
        let flow = 0.6 * count as f32 / ((late - early) as f32 / fps as f32) / width;
        assert!((1.0..2.0).contains(&flow), "{flow} at a door of {width}");
    }
}

#[test]
fn all_leave_a_room_that_opens_away_from_the_exit_though_its_walls_and_the_exit_are_hairlines() {
    let plan = Plan::new(6.0, 6.0, 0.03).with(BLUE, [2.0, 2.0, 4.0, 4.0]);
    let walls = [[2.0, 2.0, 4.0, 2.0], [2.0, 4.0, 4.0, 4.0], [4.0, 2.0, 4.0, 4.03]];
    let plan = walls.into_iter().fold(plan, |plan, wall| plan.with(BLACK, wall));
    plan.with(BLACK, [5.91, 0.0, 6.0, 6.0])
        .with(GREEN, [5.88, 2.5, 5.88, 3.5])
        .evacuate(15, 8.0, 30.0);
}

#[test]
fn all_leave_a_maze_of_large_pixels_with_dead_ends() {
    let lines = ["b.#...#g", "b##.#.#.", "b...#...", "b#.####.", "b#....#."];
    let colour = |letter| [BLUE, GREEN, BLACK, WHITE]["bg#.".find(letter).unwrap()];
    let rows = lines.iter().map(|line| line.chars().map(colour).collect()).collect();
    Plan { pixel: 1.0, rows }.evacuate(30, 30.0, 60.0);
}

#[test]
fn all_go_round_a_slanting_wall_with_soft_edges() {
    let mut plan = Plan::new(6.0, 6.0, 0.1).with([30, 60, 230], [0.1, 3.0, 2.5, 5.9]);
    for at in 0..48 {
        (plan.rows[at][at], plan.rows[at][at + 1]) = (BLACK, [190; 3]);
    }
    let frames = plan.with([0, 128, 0], [1.0, 0.0, 2.5, 0.0]).evacuate(25, 30.0, 45.0);
    let is_beyond = |at: &Vec2| at.x > at.y + 0.2;
    let first = frames.iter().flatten().find(|at| is_beyond(at)).unwrap();
    assert!(first.x > 4.5, "{first}");
}

#[test]
fn a_crowd_that_is_born_on_one_pixel_spreads_out_and_takes_a_further_door_too() {
    let plan = Plan::new(14.0, 8.0, 0.125).with(BLUE, [4.0, 4.0, 4.0, 4.0]);
    let plan = plan.with(BLACK, [0.0, 0.0, 0.25, 8.0]).with(GREEN, [0.0, 3.6, 0.25, 4.4]);
    let frames = plan.with(GREEN, [13.875, 3.0, 14.0, 5.0]).evacuate(150, 30.0, 120.0);
    assert!(frames.iter().flatten().any(|at| at.x > 13.5));
}

#[test]
fn a_plan_with_no_blue_is_refused() {
    let (graph, _folder) = Plan::new(2.0, 2.0, 0.1).graph(5, 30.0);
    assert!(graph.start().step().unwrap_err().to_string().contains("no voxel has any weight"));
}

#[test]
fn the_example_has_the_same_bits_on_any_threads() {
    assert!(on_any_threads(&Graph::example("evacuation"), 20).first().len() > 300);
}
