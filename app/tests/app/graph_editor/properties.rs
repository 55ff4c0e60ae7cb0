//! The properties panel.

use eframe::egui::{Key, Modifiers, PointerButton, vec2};

use super::PUSHED;
use super::hands::Hands;
use crate::editor::harness::Rig;

#[test]
fn dragging_a_number_is_one_step_to_undo() {
    let mut rig = Rig::with_graph(PUSHED);
    rig.select(&["scale"]);
    let field = rig.rect("Factor").center();
    rig.stroke(PointerButton::Primary, &[0.0, 20.0, 40.0, 60.0].map(|x| field + vec2(x, 0.0)));
    let factor = |rig: &Rig| rig.document().graph.nodes["scale"].values["factor"].as_number();
    assert!(factor(&rig) > Some(3.2));
    rig.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(factor(&rig), Some(3.0));
}

#[test]
fn what_is_being_typed_is_kept_when_another_node_is_clicked() {
    let mut rig = Rig::with_graph(PUSHED);
    for (field, text) in [("Factor", "7"), ("Name of the node", "Gust")] {
        rig.select(&["scale"]);
        rig.click(field);
        rig.type_text(text);
        rig.select(&["force"]);
    }
    let node = rig.document().graph.nodes["scale"].clone();
    assert_eq!((&node.values["factor"], &*node.label), (&7.into(), "Gust"));
}

#[test]
fn a_value_is_exposed_as_a_parameter_keyed_at_two_frames_and_renamed() {
    let mut rig = Rig::with_graph(PUSHED);
    rig.go_to(1);
    rig.select(&["scale"]);
    rig.click("Options of Factor");
    rig.click("Expose as Parameter");
    rig.click("Set a key of factor");
    rig.go_to(11);
    rig.fill("Factor", "5");
    rig.click_at(rig.corner());
    rig.click("Details of factor");
    rig.fill("Name of factor", "Wind Speed");
    let document = rig.document();
    assert_eq!(document.graph.nodes["scale"].parameters["factor"], "wind_speed");
    assert_eq!(document.parameters["wind_speed"].at(6.0), 4.into());
}

#[test]
fn curves_and_gradients_take_move_and_lose_points() {
    let mut rig = Rig::new();
    for (query, field, point) in [("curve ramp", "Ramp", "point"), ("gradient", "Gradient", "stop")]
    {
        let id = rig.add(query);
        let places = |rig: &Rig| -> Vec<f64> {
            let value = rig.document().graph.nodes[&id].values.get(&field.to_lowercase()).cloned();
            let rows = value.iter().filter_map(|value| {
                let ramp = value.as_rows::<2>().map(|rows| rows.iter().map(|row| row[0]).collect());
                ramp.or(value.as_rows::<5>().map(|rows| rows.iter().map(|row| row[0]).collect()))
            });
            rows.collect::<Vec<Vec<f64>>>().concat()
        };
        rig.click_at(rig.rect(field).center() - vec2(0.0, 10.0));
        assert_eq!(places(&rig), [0.0, 0.5, 1.0], "{field}");
        let grip = rig.rect(&format!("{field} {point} 2")).center();
        rig.drag(grip, grip + vec2(40.0, 0.0));
        assert!(places(&rig)[1] > 0.6, "{field}");
        rig.right_click_at(rig.rect(&format!("{field} {point} 1")).center());
        assert_eq!(places(&rig).len(), 2, "{field}");
    }
}

#[test]
fn a_node_with_a_problem_says_why_and_a_cloud_can_be_renamed_and_its_steps_reordered() {
    let mut rig = Rig::with_graph(&PUSHED.replace(r#""factor": 3"#, r#""factor": "three""#));
    rig.select(&["scale"]);
    assert!(rig.shows("Factor: expected"));
    rig.select(&["dust"]);
    rig.click("Move Steps 1 down");
    rig.fill("Name of the node", "Sparks");
    assert_eq!(rig.document().clouds, ["sparks"]);
    assert_eq!(rig.sources("sparks.steps"), ["force", "emit", "simulate"]);
}

#[test]
fn comments_in_the_file_are_saved_and_follow_their_nodes_into_a_compound() {
    let typed = super::PUSHED.replace(r#""random": { "#, "// Any way at all.\n\"random\": { ");
    let mut rig = Rig::with_graph(&format!("// By hand.\n{typed}"));
    rig.select(&["random"]);
    rig.click("Comment in the file");
    rig.press_with(Modifiers::COMMAND, Key::End);
    rig.type_text(" Truly.");
    rig.select(&["scale", "random"]);
    rig.key(Modifiers::COMMAND, Key::G);
    rig.key(Modifiers::COMMAND, Key::S);
    let saved = std::fs::read_to_string(rig.path("graph.floe")).unwrap();
    assert!(saved.starts_with("// By hand.\n"));
    assert!(saved.contains("        // Any way at all. Truly.\n        \"random\": {"), "{saved}");
}

#[test]
fn a_slider_goes_on_from_a_value_beyond_its_range_exposed_or_not() {
    let mut rig = Rig::new();
    let id = rig.add("sphere zone");
    rig.fill("Radius", "120");
    let pull = |rig: &mut Rig| {
        rig.drag(rig.rect("Radius").center(), rig.rect("Radius").center() + vec2(30.0, 0.0))
    };
    pull(&mut rig);
    let radius = rig.document().graph.nodes[&id].values["radius"].as_number().unwrap();
    assert!((130.0..200.0).contains(&radius), "{radius}");

    rig.click("Options of Radius");
    rig.click("Expose as Parameter");
    pull(&mut rig);
    let exposed = &rig.document().parameters["radius"];
    assert!(exposed.range.unwrap()[1] > radius && exposed.value.as_number().unwrap() > radius);
}
