//! Adding nodes by searching.

use eframe::egui::accesskit::Role;
use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};

use super::PUSHED;
use super::hands::Hands;
use crate::editor::harness::Rig;

#[test]
fn the_search_knows_initials_near_misses_and_other_programs_names() {
    let mut rig = Rig::new();
    for (query, found) in [
        ("cpom", "closest_point_on_mesh"),
        ("set vel", "set_velocity"),
        ("mulitply", "multiply"),
        ("Get Data", "get"),
        ("fcurve", "ramp"),
        ("set color", "set_colour"),
    ] {
        assert_eq!(rig.add(query), found);
    }
}

#[test]
fn a_wire_dropped_on_empty_space_offers_only_what_fits_and_wires_it_in_one_step() {
    let mut rig = Rig::with_graph(PUSHED);
    let before = rig.document().clone();
    rig.drag(rig.inlet("dust.steps 4"), rig.corner());
    rig.type_text("velocity");
    assert!(rig.shows("Add Set Velocity") && !rig.shows("Add Get Velocity"));
    rig.click("Add Set Velocity");
    assert_eq!(rig.sources("dust.steps")[3], "set_velocity");
    rig.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(*rig.document(), before);
}

#[test]
fn a_right_click_opens_the_search_and_escape_closes_it_adding_nothing() {
    let mut rig = Rig::new();
    rig.right_click_at(rig.corner());
    rig.type_text("qqqq");
    assert!(rig.shows("No node matches"));
    rig.press(Key::Enter);
    rig.press(Key::Escape);
    assert!(!rig.shows("No node matches"));
    assert_eq!(rig.document().graph.nodes.len(), 1);
}

/// The titles in the search's list.
fn offered(rig: &Rig) -> impl Iterator<Item = String> {
    let buttons = rig.query_all_by_role(Role::Button).filter_map(|it| it.accesskit_node().label());
    let titles = buttons.filter_map(|label| label.strip_prefix("Add ").map(String::from));
    titles.filter(|title| title != "Node…")
}

/// The phrases of a list for which no node that would serve is among the first three.
fn misses(list: &str) -> Vec<String> {
    let mut rig = Rig::new();
    rig.key(Modifiers::NONE, Key::Tab);
    let phrases = Vec::from_iter(list.lines().filter_map(|line| line.split_once(": ")));
    assert_eq!(phrases.len(), 50);
    let miss = |(phrase, serving): (&str, &str)| {
        rig.press_with(Modifiers::COMMAND, Key::A);
        rig.type_text(phrase);
        let first = Vec::from_iter(offered(&rig).take(3));
        let title = |id| &*floe_nodes::library().get(id).expect("there is such a node").title;
        let is_hit = serving.split(' ').any(|id| first.iter().any(|row| row == title(id)));
        (!is_hit).then(|| format!("{phrase}: {first:?}"))
    };
    phrases.into_iter().filter_map(miss).collect()
}

#[test]
fn what_an_artist_would_type_finds_the_node_among_the_first_three() {
    assert_eq!(misses(include_str!("phrases/first.txt")), [""; 0]);
    for list in [include_str!("phrases/second.txt"), include_str!("phrases/third.txt")] {
        let missed = misses(list);
        assert!(missed.len() <= 5, "{missed:#?}");
    }
}

#[test]
fn every_title_finds_its_own_node_first_or_second() {
    let mut rig = Rig::new();
    rig.key(Modifiers::NONE, Key::Tab);
    for ty in floe_nodes::library().types() {
        rig.key_press_modifiers(Modifiers::COMMAND, Key::A);
        rig.event(eframe::egui::Event::Text(ty.title.clone()));
        rig.run_steps(2);
        assert!(offered(&rig).take(2).any(|row| row == ty.title), "{}", ty.title);
    }
}

#[test]
fn a_step_that_wired_itself_in_leaves_that_place_when_it_is_wired_by_hand() {
    let mut rig = Rig::new();
    let [emit, size] = ["emitter", "set size"].map(|words| rig.add(words));
    assert_eq!(rig.sources("particles.steps"), [&*emit, &*size]);
    rig.wire("set_size.execute", "emit_shape.on_birth");
    assert_eq!(
        [rig.sources("particles.steps"), rig.sources("emit_shape.on_birth")],
        [[emit], [size]]
    );
}

#[test]
fn a_tidy_graph_stays_so_as_steps_are_added_and_one_that_was_arranged_is_left_alone() {
    let mut rig = Rig::new();
    let add = |rig: &mut Rig, words| {
        rig.key(Modifiers::NONE, Key::Tab);
        rig.enter(words);
    };
    ["emitter", "cube", "bounce off object", "gravity"]
        .into_iter()
        .for_each(|words| add(&mut rig, words));
    rig.click("Add Simulate Particles");
    let grown = rig.document().clone();
    rig.key(Modifiers::NONE, Key::L);
    assert_eq!(*rig.document(), grown);

    rig.drag(rig.card("emit_shape"), rig.card("emit_shape") - eframe::egui::vec2(0.0, 60.0));
    let arranged = rig.document().graph.layout.positions.clone();
    add(&mut rig, "wind");
    assert!(arranged.iter().all(|(id, at)| rig.document().graph.layout.positions[id] == *at));
}
