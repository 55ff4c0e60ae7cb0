//! Wires, and nodes that this release does not know.

use floe_graph_core::document::Node;
use floe_graph_core::edit::{Edit, History, Input};

use super::{THREE_STEPS, edit, ids, open, saved, wires};

fn add(history: &mut History, ty: &str) -> String {
    edit(history, Edit::Add { node: Node::new(ty), at: [0, 0] }).unwrap().remove(0)
}

fn connect(from: &str, node: &str, port: &str, slot: usize) -> Edit {
    Edit::Connect { from: from.into(), to: Input::new(node, port, slot) }
}

#[test]
fn a_wire_that_would_make_a_cycle_is_refused_naming_the_nodes() {
    let mut history = open(THREE_STEPS);
    let (sum, difference) = (add(&mut history, "add"), add(&mut history, "subtract"));
    edit(&mut history, connect("scale", &sum, "a", 0)).unwrap();
    edit(&mut history, connect(&sum, &difference, "a", 0)).unwrap();
    let before = saved(&history);
    let refusal = edit(&mut history, connect(&difference, "scale", "a", 0)).unwrap_err();
    assert_eq!(
        refusal.message,
        "this wire would make a cycle: Subtract → Multiply → Add → Subtract"
    );
    assert!(
        edit(&mut history, connect(&sum, &sum, "b", 0)).unwrap_err().message.ends_with("Add → Add")
    );
    assert_eq!(saved(&history), before);
}

#[test]
fn a_wire_of_the_wrong_type_is_refused_with_advice() {
    let refusal = edit(&mut open(THREE_STEPS), connect("scale", "dust", "steps", 0)).unwrap_err();
    assert!(refusal.message.contains("store it with a Set node"), "{refusal}");
}

#[test]
fn a_data_port_takes_one_wire_and_an_execute_port_a_list_in_any_order() {
    let mut history = open(THREE_STEPS);
    edit(&mut history, connect("random", "force", "force", 0)).unwrap();
    assert_eq!(wires(&history, "force", "force"), ["random"]);
    let second = add(&mut history, "add_force");
    edit(&mut history, connect(&second, "dust", "steps", 1)).unwrap();
    edit(&mut history, Edit::Reorder { wire: Input::new("dust", "steps", 0), to: 2 }).unwrap();
    assert_eq!(wires(&history, "dust", "steps"), [&second, "force", "emit", "simulate"]);
}

#[test]
fn a_spliced_node_passes_a_value_on_or_becomes_the_next_step() {
    let mut history = open(THREE_STEPS);
    let (sum, step) = (add(&mut history, "add"), add(&mut history, "add_force"));
    edit(&mut history, Edit::Splice { node: sum.clone(), wire: Input::new("force", "force", 0) })
        .unwrap();
    assert_eq!(wires(&history, &sum, "a"), ["scale"]);
    assert_eq!(wires(&history, "force", "force"), [sum]);
    edit(&mut history, Edit::Splice { node: step.clone(), wire: Input::new("dust", "steps", 1) })
        .unwrap();
    assert_eq!(wires(&history, "dust", "steps"), ["emit", "force", &step, "simulate"]);
}

#[test]
fn an_unknown_node_keeps_its_values_and_wires_through_other_edits() {
    let future = r#""type": "from_the_future", "values": { "depth": [1, "two"] }"#;
    let mut history = open(&THREE_STEPS.replace(r#""type": "multiply""#, future));
    let unknown = history.document().graph.nodes["scale"].clone();
    edit(&mut history, Edit::Tidy).unwrap();
    let group = edit(&mut history, Edit::Group(ids(&["random", "scale"]))).unwrap().remove(0);
    edit(&mut history, Edit::Ungroup(group)).unwrap();
    let reopened = open(&saved(&history));
    assert_eq!(reopened.document().graph.nodes["scale"], unknown);
    assert_eq!(wires(&reopened, "force", "force"), ["scale"]);
}

#[test]
fn a_formula_drops_the_wire_of_a_name_that_it_no_longer_has() {
    let mut history = open(THREE_STEPS);
    let id = add(&mut history, "expression");
    let formula = |text: &str| Edit::SetValue {
        node: id.clone(),
        port: "formula".into(),
        value: Some(text.into()),
    };
    edit(&mut history, formula("p + q")).unwrap();
    edit(&mut history, connect("random", &id, "p", 0)).unwrap();
    edit(&mut history, connect("scale", &id, "q", 0)).unwrap();
    edit(&mut history, formula("p * 2")).unwrap();
    assert_eq!((wires(&history, &id, "p"), wires(&history, &id, "q")), (ids(&["random"]), vec![]));
}
