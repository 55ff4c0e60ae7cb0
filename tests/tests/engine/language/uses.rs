//! The compiler's list of where attributes are set and read.

use floe_graph_core::compiler::{Access, Options};
use floe_tests::Graph;

#[test]
fn every_use_is_listed_whether_a_node_names_the_attribute_or_not() {
    let graph = Graph::of(
        &["emit", "warm", "grow", "simulate"],
        r#""emit": {"type": "emit_rate", "values": {"position": [0, 1, 0]}},
        "warm": {"type": "set", "values": {"name": "heat", "value": 0.5}},
        "twice": {"type": "expression", "values": {"formula": "@heat * 2"}},
        "grow": {"type": "set", "values": {"name": "size"}, "wires": {"value": "twice"}},
        "simulate": {"type": "simulate"}"#,
    );
    assert_eq!(graph.problems(), "");
    let uses = graph.compile(&Options { survey: true, ..Options::default() }).uses();
    let nodes = |name: &str, access| -> Vec<String> {
        let found = uses.iter().filter(|it| it.name == name && it.access == access);
        found.map(|it| it.node.to_string()).collect()
    };
    assert_eq!(nodes("heat", Access::Sets), ["warm"]);
    assert_eq!(nodes("heat", Access::Reads), ["twice"]);
    assert_eq!(nodes("position", Access::Sets), ["emit", "simulate"]);
    assert!(uses.iter().all(|it| it.cloud.as_deref() == Some("p") && !it.name.starts_with('.')));
}
