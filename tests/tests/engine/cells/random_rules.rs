//! The fast paths against the interpreter, on rules wired at random.
//!
//! A grain that a probe watches is interpreted, so showing a check that every grain reads gives
//! the plain meaning of the same graph.

use floe_graph_core::base::NodePath;
use floe_graph_core::compiler::Options;
use floe_graph_core::program::probes::Probes;
use serde_json::{Map, Value, json};

use super::*;

struct Wirer {
    random: fastrand::Rng,
    nodes: Map<String, Value>,
    layers: bool,
    /// Whether rules swap, delete and read attributes, which most often rules out whole words.
    rich: bool,
    presses: bool,
}

impl Wirer {
    fn add(&mut self, ty: &str, values: Value, wires: Value) -> String {
        let id = format!("n{}", self.nodes.len());
        self.nodes.insert(id.clone(), json!({"type": ty, "values": values, "wires": wires}));
        id
    }

    fn formula(&mut self, formula: &str, wires: Value) -> String {
        self.add("expression", json!({"formula": formula}), wires)
    }

    fn cell(&mut self) -> String {
        let reach = [1, 1, 1, 1, 2, 70][self.random.usize(..6)];
        let z = if self.layers { self.random.i32(-1..=1) } else { 0 };
        let offset = [self.random.i32(-reach..=reach), self.random.i32(-1..=1), z];
        self.add("vector", json!({"value": offset}), json!({}))
    }

    fn offset(&mut self, depth: u32) -> String {
        if depth == 0 || self.random.u32(..4) > 0 {
            return self.cell();
        }
        let wires = json!({"c": self.condition(depth - 1), "a": self.cell(), "b": self.cell()});
        self.formula("c ? a : b", wires)
    }

    fn check(&mut self, depth: u32, attribute: &str, output: &str) -> String {
        let wires = json!({"offset": self.offset(depth)});
        self.add("neighbour_cell_check", json!({"attribute": attribute}), wires) + "." + output
    }

    fn chance(&mut self, probability: f32, shared: bool) -> String {
        let values = json!({"probability": probability, "vary": true, "shared": shared});
        self.add("chance", values, json!({}))
    }

    fn condition(&mut self, depth: u32) -> String {
        match self.random.u32(..if self.rich { 11 } else { 9 }) {
            0 | 1 if depth > 0 => {
                let wires = json!({"a": self.condition(depth - 1), "b": self.condition(depth - 1)});
                let formula = ["a && b", "a || !b", "a != b"][self.random.usize(..3)];
                self.formula(formula, wires)
            }
            0..=3 => self.check(depth, "", "empty"),
            4 => self.check(depth, "", "grain"),
            5 => self.check(depth, "", "wall"),
            6 => self.chance(0.5, false),
            7 => self.chance(0.5, true),
            8 | 9 => {
                let wires = json!({"other": self.check(depth, "kind", "value")});
                self.formula("other < @kind", wires)
            }
            _ => {
                let wires = json!({"other": self.check(depth, "heat", "value")});
                self.formula("other > @heat", wires)
            }
        }
    }

    fn set(&mut self, name: &str, formula: &str) -> String {
        let reads = formula.contains("other");
        let wires = if reads { json!({"other": self.check(0, name, "value")}) } else { json!({}) };
        let wires = json!({"value": self.formula(formula, wires)});
        self.add("set", json!({"name": name}), wires)
    }

    fn action(&mut self, depth: u32) -> String {
        match self.random.u32(..if self.rich { 12 } else { 8 }) {
            0..=2 if depth > 0 => {
                let (then, otherwise) = (self.actions(depth - 1), self.actions(depth - 1));
                let wires =
                    json!({"condition": self.condition(2), "then": then, "else": otherwise});
                self.add("if", json!({}), wires)
            }
            3 | 4 if depth > 0 => {
                let wires = json!({"offset": self.offset(1), "else": self.action(depth - 1)});
                self.add("move_grain", json!({}), wires)
            }
            0..=6 => {
                let wires = json!({"offset": self.offset(1)});
                self.add("move_grain", json!({}), wires)
            }
            7 => {
                let formula = ["(@kind + 1) % 3", "1", "(other + 1) % 3"][self.random.usize(..3)];
                self.set("kind", formula)
            }
            8 => self.set("heat", "(@heat + other) / 2"),
            9 => {
                let wires = json!({"a": self.chance(0.1, false), "b": self.condition(0)});
                let wires = json!({"condition": self.formula("a && b", wires)});
                self.add("delete", json!({}), wires)
            }
            _ => {
                let wires = json!({"offset": self.offset(1), "swap": self.condition(1)});
                self.add("move_grain", json!({}), wires)
            }
        }
    }

    fn actions(&mut self, depth: u32) -> Vec<String> {
        let mut actions: Vec<_> = (0..self.random.u32(1..=2)).map(|_| self.action(depth)).collect();
        if self.presses && self.random.bool() {
            actions.push(self.add("pass_on_pressure", json!({}), json!({})));
        }
        actions
    }
}

const SURROUNDINGS: &str = r#"
    "first": {"type": "life"}, "start": {"type": "if", "wires": {"condition": "first.newborn", "then": ["kind", "heat"]}},
    "some_kind": {"type": "random_integer", "values": {"max": 2}}, "some_heat": {"type": "random"},
    "kind": {"type": "set", "values": {"name": "kind"}, "wires": {"value": "some_kind"}},
    "heat": {"type": "set", "values": {"name": "heat"}, "wires": {"value": "some_heat"}},
    "way": {"type": "random", "values": {"min": [-1, -1, -1], "max": [1, 1, 1], "vary": true, "shared": true}},
    "watched": {"type": "neighbour_cell_check"}, "watch": {"type": "if", "wires": {"condition": "watched.empty"}},
    "sweep": {"type": "cell_sweep", "wires": {"grid": "grid", "direction": "way", "rule": ["watch", "rule"]}}"#;

#[test]
fn the_fast_paths_equal_the_interpreter_for_random_rules() {
    let (mut moves, mut closed_grids) = (0, 0);
    for seed in 0..360 {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = [
            [1, 2, 5, 64, 70, 131][random.usize(..6)],
            random.i32(1..7),
            [1, 1, 3][random.usize(..3)],
        ];
        let (walls, grains) = scatter(&mut random, size);
        let (layers, rich, presses) = (size[2] > 1, seed % 2 == 0, seed % 3 == 0);
        let mut wirer = Wirer { random, nodes: Map::new(), layers, rich, presses };
        let steps = wirer.actions(2);
        wirer.nodes.insert("rule".into(), json!({"type": "execute", "wires": {"steps": steps}}));
        let nodes = Value::from(wirer.nodes).to_string();
        let nodes = format!("{SURROUNDINGS}, {}", &nodes[1..nodes.len() - 1]);
        let mut graph = scene(size, &walls, &grains, &["start", "sweep"], &nodes);
        if seed >= 240 {
            // What every grain shares is not fetched for each.
            graph = graph.value("some_kind", "max", 0).value("some_heat", "max", 0);
        }
        let mut is_closed = !nodes.contains("delete");
        for side in ["left", "right", "bottom", "top", "back", "front"] {
            let kind =
                [vec!["solid"; 7], vec!["open", "wrap", "wrap"]].concat()[wirer.random.usize(..10)];
            is_closed &= kind != "open";
            graph = graph.value("empty", side, kind);
        }
        closed_grids += usize::from(is_closed);

        let watched = (NodePath(vec!["watched".into()]), "empty".to_string());
        let probes = Probes { shown: [watched.clone()].into(), ..Probes::default() };
        let mut plain =
            Simulation::new(graph.compile(&Options { probes, ..Options::default() }).program);
        let (mut fast, mut before) = (graph.start(), grains);
        for frame in 1..=8 {
            fast.run(1);
            plain.run(1);
            let interpreted = plain.report().shown.get(&watched).map_or(0, |shown| shown.ids.len());
            assert_eq!(interpreted, before.len(), "seed {seed}");
            assert_eq!(fast.state().hash(), plain.state().hash(), "seed {seed}, frame {frame}");
            let after = cells(&fast);
            assert!(!is_closed || after.len() == before.len(), "seed {seed} lost a grain");
            moves += usize::from(after != before);
            before = after;
        }
    }
    assert!(
        moves > 1000 && closed_grids > 90,
        "{moves} steps moved, {closed_grids} grids were closed"
    );
}
