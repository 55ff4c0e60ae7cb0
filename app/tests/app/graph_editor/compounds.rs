//! Making, entering and reusing compounds.

use eframe::egui::{Key, Modifiers};

use super::PUSHED;
use super::hands::Hands;
use crate::editor::harness::Rig;

#[test]
fn nodes_are_grouped_given_a_port_and_reused_in_another_file() {
    let mut rig = Rig::with_graph(PUSHED);
    rig.go_to(8);
    let ungrouped = rig.hash();
    rig.select(&["random", "scale", "force"]);
    rig.key(Modifiers::COMMAND, Key::G);
    assert_eq!(rig.sources("dust.steps"), ["emit", "group", "simulate"]);

    rig.key(Modifiers::NONE, Key::I);
    rig.key(Modifiers::NONE, Key::A);
    rig.fill("Title of the compound", "Scatter");
    rig.wire("inputs.+", "scale.factor");
    rig.fill("Label of input factor", "Strength");
    rig.click("Export to Library");
    rig.click("Effect");
    rig.settle();
    assert_eq!(rig.hash(), ungrouped);
    rig.save_as(rig.path("first.floe"));

    rig.key(Modifiers::COMMAND, Key::N);
    assert!(rig.document().compounds.is_empty());
    let steps = [rig.add("emit burst"), rig.add("scatter"), rig.add("simulate particles")];
    rig.wire_steps(&steps.each_ref().map(String::as_str));
    rig.select(&["scatter"]);
    rig.fill("Strength", "120");
    let file = rig.path("second.floe");
    rig.save_as(&file);

    // The saved file needs no library. A force of 120 for 1/60 s gives a speed of 2.
    let mut effect = floe_nodes::Effect::open(&file).unwrap();
    effect.run(1).unwrap();
    let [x, y, z] = effect.clouds().next().unwrap().floats("velocity").unwrap();
    let speed = x[0].hypot(y[0]).hypot(z[0]);
    assert!((speed - 2.0).abs() < 1e-4, "{speed}");
}

#[test]
fn looking_inside_a_built_in_compound_changes_nothing_and_editing_it_makes_a_local_copy() {
    let mut rig = Rig::example("crawl");
    let before = rig.document().clone();
    rig.key(Modifiers::NONE, Key::A);
    rig.select(&["crawl"]);
    rig.click("Enter Compound");
    rig.key(Modifiers::NONE, Key::A);
    assert!(rig.shows("built in") && rig.shows("Closest Point on Mesh (closest)"));
    rig.select(&["closest"]);
    assert_eq!(*rig.document(), before);
    rig.fill("Cutoff", "5");
    assert_eq!(rig.document().graph.nodes["crawl"].ty, "compound:crawl_on_surface");
    assert_eq!(rig.selected(), ["crawl/closest"]);
    rig.key(Modifiers::NONE, Key::U);
    assert_eq!(rig.selected(), ["crawl"]);
}

#[test]
fn undoing_a_group_from_inside_it_comes_back_out() {
    let mut rig = Rig::with_graph(PUSHED);
    rig.select(&["random", "scale"]);
    rig.key(Modifiers::COMMAND, Key::G);
    rig.key(Modifiers::NONE, Key::I);
    assert_eq!(rig.state().graph().entered().to_string(), "group");
    rig.key(Modifiers::COMMAND, Key::Z);
    assert!(rig.state().graph().entered().0.is_empty() && rig.shows("Scale Vector (scale)"));
}
