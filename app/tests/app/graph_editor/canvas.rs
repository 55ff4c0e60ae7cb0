//! Selecting, moving and wiring.

use eframe::egui::{Event, Key, Modifiers, OutputCommand, PointerButton, vec2};
use floe_graph_core::base::NodePath;

use super::PUSHED;
use super::hands::Hands;
use crate::editor::harness::Rig;

#[test]
fn a_box_selects_nodes_and_dragging_them_is_one_step_to_undo() {
    let mut rig = Rig::with_graph(PUSHED);
    let before = rig.document().clone();
    rig.drag(rig.corner(), rig.card("scale"));
    assert_eq!(rig.selected(), ["random", "scale"]);
    let from = rig.card("scale");
    rig.stroke(PointerButton::Primary, &[from, from + vec2(0.0, -20.0), from + vec2(30.0, -60.0)]);
    let moved = |rig: &Rig, id: &str| {
        let (old, new) =
            (before.graph.layout.positions[id], rig.document().graph.layout.positions[id]);
        [new[0] - old[0], new[1] - old[1]]
    };
    assert!(moved(&rig, "scale")[1] < -40 && moved(&rig, "random") == moved(&rig, "scale"));
    rig.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(*rig.document(), before);
}

#[test]
fn a_wire_that_does_not_fit_or_would_make_a_cycle_is_refused_with_the_reason() {
    let mut rig = Rig::with_graph(PUSHED);
    let before = rig.document().clone();
    rig.wire("random.result", "scale.factor");
    assert!(rig.shows("takes scalar, but the wire carries vector"));
    rig.wire("scale.result", "random.direction");
    assert!(rig.shows("cycle: Scale Vector → Random Direction → Scale Vector"));
    assert_eq!(*rig.document(), before);
}

#[test]
fn a_wire_is_picked_up_by_its_input_to_reorder_move_or_remove_it() {
    let mut rig = Rig::with_graph(PUSHED);
    rig.drag(rig.inlet("dust.steps 3"), rig.inlet("dust.steps"));
    assert_eq!(rig.sources("dust.steps"), ["simulate", "emit", "force"]);
    rig.drag(rig.inlet("force.force"), rig.card("negate"));
    assert_eq!(
        (rig.sources("force.force").len(), rig.sources("negate.value")),
        (0, vec!["scale".into()])
    );
    rig.drag(rig.inlet("negate.value"), rig.corner());
    assert!(rig.sources("negate.value").is_empty());
}

#[test]
fn a_node_dropped_on_a_wire_is_spliced_in() {
    let mut rig = Rig::with_graph(PUSHED);
    let on_wire = rig.outlet("scale.result").lerp(rig.inlet("force.force"), 0.5);
    rig.drag(rig.card("negate"), on_wire - vec2(0.0, 15.0));
    assert_eq!(rig.sources("force.force"), ["negate"]);
    assert_eq!(rig.sources("negate.value"), ["scale"]);
}

#[test]
fn delete_acts_only_while_the_pointer_is_over_the_graph() {
    let mut rig = Rig::with_graph(PUSHED);
    rig.select(&["force"]);
    rig.event(Event::PointerMoved(rig.rect("Name of the node").center()));
    rig.press(Key::Delete);
    assert!(rig.document().graph.nodes.contains_key("force") && rig.selected() == ["force"]);
    rig.key(Modifiers::NONE, Key::Delete);
    assert_eq!(rig.sources("dust.steps"), ["emit", "simulate"]);
}

#[test]
fn muting_a_step_changes_the_result_and_unmuting_brings_it_back() {
    let mut rig = Rig::with_graph(PUSHED);
    rig.go_to(5);
    let pushed = rig.hash();
    rig.select(&["force"]);
    let mut toggled = || {
        rig.key(Modifiers::NONE, Key::M);
        rig.settle();
        rig.hash()
    };
    assert_ne!(toggled(), pushed);
    assert_eq!(toggled(), pushed);
}

#[test]
fn nodes_copied_in_one_window_are_pasted_in_another() {
    let mut first = Rig::with_graph(PUSHED);
    first.select(&["random", "scale"]);
    first.event(Event::Copy);
    first.step();
    let [OutputCommand::CopyText(text)] = &first.output().platform_output.commands[..] else {
        panic!("nothing was copied");
    };
    let mut second = Rig::new();
    second.event(Event::PointerMoved(second.corner()));
    second.event(Event::Paste("shopping list".into()));
    second.run_steps(3);
    assert!(second.shows("The clipboard holds no nodes"));
    second.event(Event::Paste(text.clone()));
    second.run_steps(3);
    assert_eq!(second.selected(), ["random", "scale"]);
    assert_eq!(second.sources("scale.vector"), ["random"]);
}

#[test]
fn a_comment_is_titled_takes_in_a_dropped_node_and_drags_its_nodes_along() {
    let mut rig = Rig::with_graph(PUSHED);
    rig.select(&["random", "scale"]);
    rig.key(Modifiers::NONE, Key::C);
    rig.fill("Comment title", "Gusts");
    rig.drag(rig.card("negate"), rig.card("scale") + vec2(-30.0, 30.0));
    let frame = rig.document().graph.layout.frames[0].clone();
    assert_eq!((&*frame.title, frame.nodes.len()), ("Gusts", 3));
    let (grip, before) = (rig.rect("Comment Gusts").center(), rig.card("random"));
    rig.drag(grip, grip + vec2(0.0, -50.0));
    assert!((rig.card("random") - before - vec2(0.0, -50.0)).length() < 2.0);
}

#[test]
fn the_menu_of_a_wire_switches_show_values_on_and_off() {
    let mut rig = Rig::with_graph(PUSHED);
    let on_wire = rig.outlet("scale.result").lerp(rig.inlet("force.force"), 0.5);
    rig.right_click_at(on_wire);
    rig.click("Show Values");
    let shown = Vec::from_iter(rig.state().graph().shown().iter().cloned());
    assert_eq!(shown, [(NodePath(vec!["scale".into()]), "result".into())]);
    rig.right_click_at(on_wire);
    rig.click("Hide Values");
    assert!(rig.state().graph().shown().is_empty());
}

#[test]
fn an_unknown_node_opens_as_a_placeholder_and_is_saved_with_its_wires() {
    let mut rig = Rig::with_graph(&PUSHED.replace("scale_vector", "from_the_future"));
    let unknown = rig.document().graph.nodes["scale"].clone();
    rig.select(&["scale"]);
    assert!(rig.shows("This release does not know this node"));
    rig.wire("scale.", "negate.value");
    let file = rig.path("future.floe");
    rig.save_as(&file);
    let saved = floe_graph_core::document::format::load(&file).unwrap().graph.nodes;
    assert_eq!(saved["scale"], unknown);
    assert_eq!(saved["force"].wires["force"], saved["negate"].wires["value"]);
}

#[test]
fn from_afar_a_double_click_the_map_and_a_clouds_steps_lead_to_its_nodes() {
    let mut rig = Rig::with_graph(&PUSHED.replace("[540, -40]", "[-3000, -3000]"));
    let sees = |rig: &Rig, node: &str| {
        rig.shows(node) && rig.rect("Graph canvas").contains_rect(rig.rect(node))
    };
    assert!(sees(&rig, "Emit Burst (emit)") && sees(&rig, "dust (dust)"));
    let from_afar = rig.rect("dust (dust)");
    rig.double_click_at(from_afar.center());
    assert!(rig.rect("dust (dust)").width() > 3.0 * from_afar.width());
    assert!(sees(&rig, "dust (dust)") && !sees(&rig, "Emit Burst (emit)"));
    rig.click_at(rig.rect("Map of the graph").left_top() + vec2(10.0, 10.0));
    assert!(sees(&rig, "Emit Burst (emit)") && !sees(&rig, "dust (dust)"));

    rig.key(Modifiers::NONE, Key::A);
    assert!(!rig.shows("Map of the graph"));
    rig.select(&["dust"]);
    rig.click("1  Emit Burst");
    assert_eq!(rig.selected(), ["emit"]);
}
