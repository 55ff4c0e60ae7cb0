//! Finding one's way in a large graph, and keeping it readable.

use eframe::egui::{Event, Key, Modifiers, Pos2, Rect, vec2};
use egui_kittest::kittest::Queryable;
use floe_graph_core::edit::Input;

use super::PUSHED;
use super::hands::Hands;
use super::routes::assert_none_behind;
use crate::editor::harness::Rig;

/// The cards that lie wholly in the panel.
fn in_view(rig: &Rig) -> Vec<String> {
    let canvas = rig.rect("Graph canvas");
    let ids = rig.state().graph().drawing().cards.into_keys();
    let is_seen = |id: &String| {
        let label = format!(" ({id})");
        rig.query_all_by_label_contains(&label).any(|card| canvas.contains_rect(card.rect()))
    };
    ids.filter(is_seen).collect()
}

fn shown(rig: &Rig, id: &str) -> bool {
    rig.state().graph().drawing().cards.contains_key(id)
}

fn assert_apart_and_in_view(rig: &Rig) {
    let drawing = rig.state().graph().drawing();
    for (id, card) in &drawing.cards {
        let covered = drawing.cards.iter().find(|it| it.0 != id && it.1.intersects(*card));
        assert_eq!(covered, None, "{id}");
    }
    assert_none_behind(&drawing, "after landing");
    assert!(rig.selected().iter().all(|id| in_view(rig).contains(id)), "{:?}", rig.selected());
}

fn on_wire(rig: &Rig) -> Pos2 {
    rig.outlet("scale.result").lerp(rig.inlet("force.force"), 0.5)
}

#[test]
fn every_example_opens_playing_with_its_parameters_and_nodes_that_can_be_read() {
    for example in floe_examples::gallery() {
        let mut rig = Rig::example_as_it_opens(example.name);
        let name = example.name;
        let first = rig.frame();
        rig.wait_until(|rig| rig.frame() != first);
        assert!(rig.state().graph().zoom() >= 0.7, "{name}");
        assert!(in_view(&rig).len() >= 6, "{name}: {:?}", in_view(&rig));
        let parameters = &rig.document().parameters;
        assert!(!parameters.is_empty() && parameters.keys().all(|it| rig.shows(it)), "{name}");
    }
}

#[test]
fn clouds_show_one_at_a_time_or_all_and_every_node_is_with_some_cloud() {
    let mut rig = Rig::example_as_it_opens("tower_defence");
    rig.click("Pause");
    assert!(shown(&rig, "units") && shown(&rig, "marching") && !shown(&rig, "towers"));
    let mut unseen = rig.document().graph.nodes.clone();
    for cloud in rig.document().clouds.clone() {
        rig.click(&format!("Show only {cloud}"));
        let drawing = rig.state().graph().drawing();
        assert_none_behind(&drawing, &cloud);
        assert!(rig.document().clouds.iter().all(|it| shown(&rig, it) == (*it == cloud)));
        unseen.retain(|id, _| !drawing.cards.contains_key(id));
    }
    assert_eq!(Vec::from_iter(unseen.keys()), [] as [&String; 0]);
    rig.key(Modifiers::COMMAND, Key::A);
    assert!(rig.selected().contains(&"sparks".into()) && !rig.selected().contains(&"units".into()));
    let new = rig.add("negate");
    assert!(shown(&rig, &new) && !shown(&rig, "units"));
    rig.click("Show all clouds");
    assert_eq!(rig.state().graph().drawing().cards.len(), rig.document().graph.nodes.len());
}

#[test]
fn a_double_click_on_any_label_zooms_to_what_it_names() {
    let mut rig = Rig::example("tower_defence");
    let labels = Vec::from_iter(rig.labels().into_iter().filter(|it| it.starts_with("Label ")));
    assert!(
        ["Label Births", "Label 0: marching"].iter().all(|it| labels.contains(&it.to_string()))
    );
    for label in labels {
        rig.key(Modifiers::NONE, Key::A);
        // Long enough for the last click to be forgotten.
        rig.run_steps(40);
        rig.double_click_at(rig.rect(&label).center());
        let name = &label["Label ".len()..];
        let frame = rig.document().graph.layout.frames.iter().find(|frame| frame.title == name);
        let nodes = frame.map_or(vec![name.into()], |frame| frame.nodes.clone());
        assert!(rig.state().graph().zoom() >= 0.7, "{label}");
        assert!(in_view(&rig).iter().any(|id| nodes.contains(id)), "{label}");
    }
}

#[test]
fn the_outline_leads_to_comments_and_to_every_use_of_a_name() {
    let mut rig = Rig::example_as_it_opens("tower_defence");
    rig.click("Pause");
    rig.click("Outline");
    rig.click("Go to 1: thrown");
    assert!(rig.selected().contains(&"thrown".into()) && in_view(&rig).contains(&"thrown".into()));

    let nodes = rig.document().graph.nodes.clone();
    let mut visit = |name: &str, count: usize| {
        rig.key(Modifiers::COMMAND, Key::F);
        rig.type_text(name);
        let go = |_| {
            rig.press(Key::Enter);
            assert_eq!(rig.selected().iter().filter(|it| in_view(&rig).contains(it)).count(), 1);
            rig.selected().remove(0)
        };
        Vec::from_iter((0..count).map(go))
    };
    // In another cloud than the one on show. Those that set it come first.
    let names = |node: &&String| nodes[*node].values.get("name") == Some(&"reload".into());
    let mut users = Vec::from_iter(nodes.keys().filter(names).cloned());
    let mut visited = visit("reload", users.len());
    assert!(nodes[&visited[0]].ty == "set" && nodes[visited.last().unwrap()].ty == "get");
    visited.sort();
    users.sort();
    assert_eq!(visited, users);
    let bound = visit("scale", 1).remove(0);
    assert!(nodes[&bound].parameters.values().any(|name| name == "scale"));
    assert_eq!(visit("burn out", 1), ["burn_out"]);

    rig.key(Modifiers::COMMAND, Key::F);
    rig.type_text("velocity");
    let labels = rig.labels();
    let set_by = labels.iter().skip_while(|it| *it != "Set by").take_while(|it| *it != "Read by");
    assert!(set_by.into_iter().any(|it| it == "Go to Simulate Particles Moving"), "{labels:?}");
}

#[test]
fn a_wire_becomes_a_named_link_that_leads_back_to_its_source() {
    let mut rig = Rig::with_graph(PUSHED);
    let (before, wire) = (rig.document().clone(), Input::new("force", "force", 0));
    rig.right_click_at(on_wire(&rig));
    rig.click("Make Named Link");
    rig.type_text("gust");
    rig.press(Key::Enter);
    assert_eq!(rig.document().graph.layout.wires[0].name, "gust");
    assert!(!rig.state().graph().drawing().lines.contains_key(&wire));
    rig.click("Link gust to force");
    assert_eq!(rig.selected(), ["scale"]);
    rig.right_click_at(rig.rect("Link gust to force").center());
    rig.click("Show as Wire");
    assert_eq!(*rig.document(), before);
}

#[test]
fn a_reroute_point_is_added_dragged_and_removed() {
    let mut rig = Rig::with_graph(PUSHED);
    let before = rig.document().clone();
    rig.right_click_at(on_wire(&rig));
    rig.click("Add Reroute Point");
    let point = rig.rect("Point 1 to force of force").center();
    rig.drag(point, point - vec2(0.0, 90.0));
    let [x, y] = rig.document().graph.layout.wires[0].via[0].map(|at| at as f32);
    let line = &rig.state().graph().drawing().lines[&Input::new("force", "force", 0)];
    assert!(y < 130.0 && line.contains(&Pos2::new(x, y)));
    rig.right_click_at(rig.rect("Point 1 to force of force").center());
    assert_eq!(*rig.document(), before);
}

#[test]
fn wires_make_way_for_a_node_that_is_put_down_and_go_back_when_it_leaves() {
    let mut rig = Rig::with_graph(PUSHED);
    let before = rig.state().graph().drawing().lines;
    // It feeds something, so it is not spliced in.
    rig.drag(rig.card("random"), on_wire(&rig) - vec2(0.0, 20.0));
    assert_eq!(rig.sources("force.force"), ["scale"]);
    assert_none_behind(&rig.state().graph().drawing(), "put down");
    rig.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(rig.state().graph().drawing().lines, before);
}

#[test]
fn new_nodes_land_in_view_and_on_no_other_as_one_step() {
    let mut rig = Rig::with_graph(PUSHED);
    let (before, canvas): (_, Rect) = (rig.document().clone(), rig.rect("Graph canvas"));
    for at in [rig.card("scale"), rig.card("scale"), canvas.right_top() + vec2(-5.0, 5.0)] {
        rig.event(Event::PointerMoved(at));
        rig.press(Key::Tab);
        rig.type_text("cross");
        rig.press(Key::Enter);
        assert_apart_and_in_view(&rig);
    }
    rig.select(&["random", "scale"]);
    rig.key(Modifiers::COMMAND, Key::D);
    assert_apart_and_in_view(&rig);
    (0..4).for_each(|_| rig.key(Modifiers::COMMAND, Key::Z));
    assert_eq!(*rig.document(), before);
}

#[test]
fn a_node_spliced_into_a_short_wire_pushes_its_feeders_aside() {
    let mut rig = Rig::with_graph(PUSHED);
    rig.key(Modifiers::NONE, Key::L);
    rig.right_click_at(on_wire(&rig));
    rig.click("Insert Node…");
    rig.type_text("normalise");
    rig.press(Key::Enter);
    assert_apart_and_in_view(&rig);
    let (cards, new) = (rig.state().graph().drawing().cards, rig.selected().remove(0));
    let chain = ["random", "scale", &new, "force"].map(|id| cards[id]);
    assert!(chain.is_sorted_by(|a, b| a.right() < b.left()), "{chain:?}");
}

#[test]
fn in_a_crowd_of_nodes_a_click_a_drag_and_a_box_work_as_among_few() {
    let node = |n: i32| format!(r#""n{n}": {{ "type": "negate" }}"#);
    let place = |n: i32| format!(r#""n{n}": [{}, {}]"#, n % 15 * 150, n / 15 * 90);
    let [nodes, places] = [&node as &dyn Fn(i32) -> String, &place]
        .map(|each| Vec::from_iter((0..300).map(each)).join(","));
    let text =
        format!(r#"{{"floe": 2, "nodes": {{{nodes}}}, "layout": {{"positions": {{{places}}}}}}}"#);
    let mut rig = Rig::with_graph(&text);
    let (graph, middle) = (rig.state().graph(), rig.rect("Graph canvas").center());
    let (cards, zoom) = (graph.drawing().cards, graph.zoom());
    let all = cards.values().copied().fold(Rect::NOTHING, Rect::union);
    let at = |id: &str| middle + (cards[id].center() - all.center()) * zoom;
    rig.click_at(at("n299"));
    assert_eq!(rig.selected(), ["n299"]);
    rig.drag(at("n0") - vec2(0.0, 30.0), at("n149"));
    assert_eq!(rig.selected().len(), 150);
    rig.drag(at("n0"), at("n0") - vec2(0.0, 40.0));
    let positions = &rig.document().graph.layout.positions;
    assert!(positions["n0"][1] < -60 && positions["n149"][1] == 810 + positions["n0"][1]);
}
