//! The camera, the handles and the tools.

use eframe::egui::{Key, Modifiers, PointerButton, Pos2, vec2};
use floe_graph_core::geometry::grid::Painting;
use glam::{Vec2, Vec3};

use super::harness::Rig;

/// A crowd that lacks only its route.
const CROWD: &str = r#"{
    "floe": 1,
    "settings": { "last_frame": 900 },
    "clouds": ["crowd"],
    "nodes": {
        "crowd": { "type": "cloud", "wires": { "steps": ["view", "emit", "follow", "move"] } },
        "view": { "type": "camera_2d", "values": { "centre": [0, 0, 0], "width": 20, "height": 20 } },
        "emit": { "type": "emit_rate", "values": { "rate": 10 }, "wires": { "on_birth": "start" } },
        "start": { "type": "start_on_route" },
        "follow": { "type": "follow_waylines", "values": { "speed": 4 } },
        "move": { "type": "simulate" }
    }
}"#;

fn route(rig: &Rig) -> Vec<[f64; 3]> {
    let mut nodes = rig.document().graph.nodes.values();
    nodes
        .find_map(|node| node.values.get("points"))
        .map(|rows| rows.as_rows().unwrap())
        .unwrap_or_default()
}

fn is_near(found: [f64; 3], wanted: [f32; 3]) -> bool {
    glam::DVec3::from(found).as_vec3().distance(wanted.into()) < 0.1
}

/// Through every point of a line between the corners, as a hand would go.
fn stroke_through(rig: &mut Rig, corners: &[[f32; 3]]) {
    let corners: Vec<Pos2> = corners.iter().map(|&corner| rig.in_viewport(corner)).collect();
    let legs =
        corners.windows(2).flat_map(|leg| (1..=5).map(|i| leg[0].lerp(leg[1], i as f32 / 5.0)));
    let points: Vec<Pos2> = [corners[0]].into_iter().chain(legs).collect();
    rig.stroke(PointerButton::Primary, &points);
}

#[test]
fn a_crowd_goes_down_a_route_that_is_drawn_for_it() {
    let mut rig = Rig::with_graph(CROWD);
    let corners = [[-8.0, -6.0, 0.0], [-4.0, 6.0, 0.0], [2.0, -4.0, 0.0], [8.0, 5.0, 0.0]];
    rig.click("Route");
    stroke_through(&mut rig, &corners);
    let drawn = route(&rig);
    assert!(
        drawn.len() == 4 && drawn.iter().zip(corners).all(|(&at, corner)| is_near(at, corner)),
        "{drawn:?}"
    );
    assert!(!rig.shows("Problems ("));

    rig.press(Key::End);
    let crowd: Vec<Vec3> = rig.positions().into_iter().map(Vec3::from).collect();
    let nearest = |corner: [f32; 3]| {
        let distances = crowd.iter().map(|at| at.distance(corner.into())).enumerate();
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
    };
    let nearest = corners.map(nearest);
    assert!(nearest.iter().all(|&(_, distance)| distance < 1.0), "{nearest:?}");
    assert!(nearest.is_sorted_by(|a, b| a.0 > b.0), "the eldest are furthest along: {nearest:?}");

    rig.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(
        *rig.document(),
        floe_graph_core::document::format::parse(CROWD.as_bytes()).unwrap()
    );
}

#[test]
fn a_routes_points_can_be_added_dragged_and_removed() {
    let mut rig = Rig::with_graph(CROWD);
    rig.click("Route");
    stroke_through(&mut rig, &[[-8.0, 0.0, 0.0], [0.0, 0.0, 0.0]]);
    rig.click_at(rig.in_viewport([5.0, 5.0, 0.0]));
    rig.drag(rig.rect("Points handle 2").center(), rig.in_viewport([1.0, -3.0, 0.0]));
    rig.right_click_at(rig.rect("Points handle 1").center());
    let points = route(&rig);
    assert!(
        points.len() == 2
            && is_near(points[0], [1.0, -3.0, 0.0])
            && is_near(points[1], [5.0, 5.0, 0.0]),
        "{points:?}"
    );
}

#[test]
fn handles_move_and_resize_a_zone_and_turn_its_axis() {
    let mut rig = Rig::with_graph(
        r#"{ "floe": 1, "clouds": ["dots"], "nodes": {
            "dots": { "type": "cloud", "wires": { "steps": ["view", "emit"] } },
            "view": { "type": "camera_2d", "values": { "centre": [0, 0, 0], "width": 20, "height": 20 } },
            "emit": { "type": "emit_burst", "values": { "count": 200 }, "wires": { "position": "disc" } },
            "disc": { "type": "disc_zone", "values": { "axis": [2, 0, 0] } }
        } }"#,
    );
    rig.select_node("Disc Zone (disc)");
    rig.drag(rig.rect("Centre handle").center(), rig.in_viewport([4.0, 2.0, 0.0]));
    rig.drag(rig.rect("Radius handle").center(), rig.in_viewport([1.0, 2.0, 0.0]));
    rig.drag(rig.rect("Axis handle").center(), rig.in_viewport([4.0, 7.0, 0.0]));
    assert!(is_near(
        rig.document().graph.nodes["disc"].values["axis"].as_numbers().unwrap(),
        [0.0, 2.0, 0.0]
    ));
    let reach =
        rig.positions().into_iter().map(|at| Vec3::from(at).distance(Vec3::new(4.0, 2.0, 0.0)));
    assert!((2.8..3.1).contains(&reach.fold(0.0, f32::max)));

    (0..3).for_each(|_| rig.press_with(Modifiers::COMMAND, Key::Z));
    assert!(!rig.shows("edited"), "each drag is one step");
}

#[test]
fn a_2d_scene_follows_a_drag_and_a_3d_one_turns_about_its_middle() {
    let mut rig = Rig::example("sugar");
    let (middle, drag) = (rig.rect("Scene").center(), vec2(60.0, 30.0));
    let before = rig.in_viewport([10.0, 10.0, 0.0]);
    rig.drag(middle, middle + drag);
    assert!(rig.in_viewport([10.0, 10.0, 0.0]).distance(before + drag) < 0.5);
    rig.press(Key::C);
    assert_eq!(rig.in_viewport([10.0, 10.0, 0.0]), before);

    let mut rig = Rig::new();
    rig.click("Nothing");
    let before = rig.in_viewport([1.0, 0.0, 0.0]);
    rig.drag(middle, middle + drag);
    assert!(rig.in_viewport([0.0; 3]).distance(rig.rect("Scene").center()) < 0.5);
    assert!(rig.in_viewport([1.0, 0.0, 0.0]).distance(before) > 20.0);
}

#[test]
fn painted_grains_land_in_a_painted_cup_until_its_floor_is_erased() {
    let mut rig = Rig::with_graph(
        r#"{ "floe": 1, "clouds": ["sand"], "nodes": {
            "sand": { "type": "cloud", "wires": { "steps": ["rule", "draw"] } },
            "grid": { "type": "cell_grid", "values": { "width": 60, "height": 60 } },
            "rule": { "type": "sugar", "wires": { "grid": "grid" } },
            "draw": { "type": "draw_cells", "wires": { "grid": "grid" } }
        } }"#,
    );
    let lowest = |rig: &Rig| rig.positions().iter().map(|at| at[1]).fold(f32::MAX, f32::min);
    rig.click("Paint");
    stroke_through(&mut rig, &[[15.0, 35.0, 0.0], [30.0, 20.0, 0.0], [45.0, 35.0, 0.0]]);
    let walls = &rig.document().graph.nodes["painted_walls"].values["cells"];
    let walls = Painting::parse(walls.as_text().unwrap()).unwrap();
    assert!(walls.contains([20, 30, 0]) && !walls.contains([30, 30, 0]));

    rig.click("Grains");
    stroke_through(&mut rig, &[[22.0, 50.0, 0.0], [38.0, 50.0, 0.0]]);
    let grains = rig.positions();
    assert!(
        grains.len() > 40
            && grains.iter().all(|at| Vec2::from_slice(at).distance([30.0, 50.0].into()) < 11.0)
    );
    rig.go_to(200);
    assert!(lowest(&rig) > 20.0);

    rig.click("Erase");
    stroke_through(&mut rig, &[[30.0, 25.0, 0.0], [30.0, 15.0, 0.0]]);
    assert_eq!((lowest(&rig), rig.positions().len()), (0.0, grains.len()));
}

#[test]
fn a_3d_grid_is_painted_in_its_middle_layer_or_in_the_one_that_is_chosen() {
    let mut rig = Rig::with_graph(
        r#"{ "floe": 1, "clouds": ["sand"], "nodes": {
            "sand": { "type": "cloud", "wires": { "steps": ["draw"] } },
            "grid": { "type": "cell_grid", "values": { "width": 20, "height": 20, "depth": 20 } },
            "draw": { "type": "draw_cells", "wires": { "grid": "grid" } }
        } }"#,
    );
    rig.click("Paint");
    rig.click("Grains");
    rig.click_at(rig.in_viewport([5.0, 12.0, 10.0]));
    let ball: Vec<Vec3> = rig.positions().into_iter().map(Vec3::from).collect();
    assert_eq!((ball.len(), ball.iter().sum::<Vec3>()), (19, 19.0 * Vec3::new(5.0, 12.0, 10.0)));

    for (field, text) in [("Brush width", "1"), ("Layer", "17")] {
        rig.click(field);
        rig.enter(text);
    }
    rig.click_at(rig.in_viewport([14.0, 3.0, 17.0]));
    assert!(rig.positions().len() == 20 && rig.positions().contains(&[14.0, 3.0, 17.0]));
}

#[test]
fn an_effect_that_listens_for_clicks_points_to_the_tool_that_sends_them() {
    assert!(!Rig::with_graph(CROWD).shows("Choose Interact"));
    let mut rig = Rig::example("blast");
    assert!(rig.shows("Choose Interact"));
    rig.click("Interact");
    assert!(!rig.shows("Choose Interact"));
}
