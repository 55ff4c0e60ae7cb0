//! Holds the compiler and executor to a plain evaluation of random graphs, bit for bit.
//!
//! The reference knows nothing of passes, fusion, registers or masks: it computes each wire for
//! every particle, and stores each Set at once.

use std::collections::HashMap;

use fastrand::Rng;
use floe_graph_core::base::math;
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::Inputs;
use floe_graph_core::compiler::library::{Library, NodeType, Port};
use floe_graph_core::compiler::{Options, compile};
use floe_graph_core::cpu::Simulation;
use floe_graph_core::document::{Document, Literal, Node, Parameter};
use floe_graph_core::io::assets::Assets;
use floe_graph_core::ir::Scalar;
use floe_graph_core::program::{Kernel, Lanes};
use floe_tests::Running;

const ATTRIBUTES: [&str; 4] = ["a", "b", "c", "d"];
const NUMBERS: [f32; 12] = [0.0, -0.0, 1.0, -1.0, 0.5, 1.5, 2.0, 3.0, 0.1, -7.3, 1e30, 1e-40];
const PARAMETER: f32 = 0.75;
type Unary = fn(f32) -> f32;
const UNARY: [(&str, Unary); 7] = [
    ("negate", |x| -x),
    ("absolute", f32::abs),
    ("floor", f32::floor),
    ("square_root", f32::sqrt),
    ("exponential", math::exp),
    ("logarithm", math::ln),
    ("query", query),
];
type Binary = fn(f32, f32) -> f32;
const BINARY: [(&str, Binary); 7] = [
    ("add", |a, b| a + b),
    ("subtract", |a, b| a - b),
    ("multiply", |a, b| a * b),
    ("divide", |a, b| a / b),
    ("smaller", |a, b| if b < a { b } else { a }),
    ("larger", |a, b| if b > a { b } else { a }),
    ("power", math::pow),
];

fn query(x: f32) -> f32 {
    x * 0.25 + 1.0
}

/// A kernel that spoils every lane that it is told nobody needs.
#[derive(Hash)]
struct Query;

impl Kernel for Query {
    type Takes = Scalar;
    type Gives = Scalar;

    fn run(&self, lanes: Lanes<Self>) {
        let (live, ([values], [results])) = (lanes.live(), lanes.columns());
        for (lane, result) in results.iter_mut().enumerate() {
            let value = f32::from_bits(values[lane]);
            *result = if live[lane] != 0 { query(value) } else { 12345.0 }.to_bits();
        }
    }
}

fn library() -> Library {
    let mut library = floe_nodes::library().clone();
    let node = &mut NodeType::new("query", "Query", "");
    let value = Port::scalar("value", "").input(node);
    let result = Port::scalar("result", "").output(node);
    let node = node.gives(result, move |cx| value.read(cx).map(|value| cx.call(Query, value)));
    library.add("Test", [node]);
    library
}

/// Operands are indices of earlier wires.
#[derive(Clone, Copy)]
enum Wire {
    Number(f32),
    Parameter,
    Id,
    Get(usize),
    Unary(usize, usize),
    Binary(usize, usize, usize),
    Choose(Condition, usize, usize),
    Sum(usize, Condition),
    Minimum(usize),
    /// The score, and the value.
    Pick(usize, usize),
    /// The greatest of the neighbour's first wire less the particle's second, two places either way.
    NeighbourMaximum(usize, usize),
}

/// Whether one wire is less than another.
type Condition = (usize, usize);

enum Statement {
    Set(usize, usize),
    If(Condition, Vec<Statement>, Vec<Statement>),
    Repeat(i32, Vec<Statement>),
    Delete(Condition),
    /// Ends the pass, and changes nothing.
    Barrier,
}

fn random_wires(random: &mut Rng) -> Vec<Wire> {
    let mut wires = vec![Wire::Id, Wire::Parameter];
    wires.extend((0..ATTRIBUTES.len()).map(Wire::Get));
    for _ in 0..random.usize(3..30) {
        let [a, b, c, d] = [(); 4].map(|()| random.usize(..wires.len()));
        wires.push(match random.u8(..24) {
            0..3 => Wire::Number(NUMBERS[random.usize(..NUMBERS.len())]),
            3..5 => Wire::Unary(random.usize(..UNARY.len()), a),
            5..8 => Wire::Unary(UNARY.len() - 1, a),
            8..15 => Wire::Binary(random.usize(..3), a, b),
            15..17 => Wire::Binary(random.usize(..BINARY.len()), a, b),
            17..20 => Wire::Choose((a, b), c, d),
            20 => Wire::Sum(a, (b, c)),
            21 => Wire::Minimum(a),
            22 => Wire::Pick(a, b),
            _ => Wire::NeighbourMaximum(a, b),
        });
    }
    wires
}

fn random_statements(random: &mut Rng, wires: usize, depth: u32) -> Vec<Statement> {
    let statement = |random: &mut Rng| {
        let (a, b) = (random.usize(..wires), random.usize(..wires));
        let mut inner = random.fork();
        let mut inner = || random_statements(&mut inner, wires, depth + 1);
        match random.u8(..20) {
            0..4 if depth < 2 => Statement::If((a, b), inner(), inner()),
            4 | 7 if depth < 2 => Statement::Repeat(random.i32(0..6), inner()),
            5 if depth > 0 => Statement::Delete((a, b)),
            6 => Statement::Barrier,
            _ => Statement::Set(random.usize(..ATTRIBUTES.len()), a.max(b)),
        }
    };
    (0..random.usize(1..5)).map(|_| statement(random)).collect()
}

#[derive(Default)]
struct Writer {
    document: Document,
    wires: Vec<String>,
}

impl Writer {
    fn node(&mut self, ty: &str, values: &[(&str, Literal)], wires: &[(&str, &str)]) -> String {
        let mut node = Node::new(ty);
        node.values.extend(values.iter().map(|(port, value)| (port.to_string(), value.clone())));
        for &(port, from) in wires {
            node.wires.entry(port.into()).or_default().push(from.into());
        }
        let id = format!("n{}", self.document.graph.nodes.len());
        self.document.graph.nodes.insert(id.clone(), node);
        id
    }

    fn condition(&mut self, (a, b): Condition) -> String {
        let [a, b] = [a, b].map(|wire| self.wires[wire].clone());
        self.node("less", &[], &[("a", &a), ("b", &b)])
    }

    fn wire(&mut self, wire: Wire) {
        let w = self.wires.clone();
        let id = match wire {
            Wire::Number(number) => self.node("scalar", &[("value", number.into())], &[]),
            Wire::Parameter => {
                let id = self.node("scalar", &[], &[]);
                self.document
                    .graph
                    .nodes
                    .get_mut(&id)
                    .unwrap()
                    .parameters
                    .insert("value".into(), "knob".into());
                id
            }
            Wire::Id => {
                let id = self.node("get_id", &[], &[]);
                self.node("to_scalar", &[], &[("value", &id)])
            }
            Wire::Get(attribute) => {
                self.node("get", &[("name", ATTRIBUTES[attribute].into())], &[])
            }
            Wire::Unary(op, a) => self.node(UNARY[op].0, &[], &[("value", &w[a])]),
            Wire::Binary(op, a, b) => self.node(BINARY[op].0, &[], &[("a", &w[a]), ("b", &w[b])]),
            Wire::Choose(condition, a, b) => {
                let condition = self.condition(condition);
                self.node(
                    "if_value",
                    &[],
                    &[("condition", &condition), ("then", &w[a]), ("else", &w[b])],
                )
            }
            Wire::Sum(a, condition) => {
                let condition = self.condition(condition);
                self.node("sum", &[], &[("value", &w[a]), ("where", &condition)])
            }
            Wire::Minimum(a) => self.node("minimum", &[], &[("value", &w[a])]),
            Wire::Pick(a, b) => self.node("pick", &[], &[("score", &w[a]), ("value", &w[b])]),
            Wire::NeighbourMaximum(a, b) => {
                let near = self.node("neighbours", &[("radius", 2.5.into())], &[]);
                let theirs =
                    self.node("neighbour_value", &[], &[("neighbours", &near), ("value", &w[a])]);
                let less = self.node("subtract", &[], &[("a", &theirs), ("b", &w[b])]);
                let most = self.node("maximum", &[], &[("value", &less), ("over", &near)]);
                // Which zero is the greatest depends on the order of the neighbours.
                self.node("add", &[("b", 0.into())], &[("a", &most)])
            }
        };
        self.wires.push(id);
    }

    fn steps(&mut self, statements: &[Statement]) -> String {
        let ids: Vec<String> =
            statements.iter().map(|statement| self.statement(statement)).collect();
        self.node("execute", &[], &ids.iter().map(|id| ("steps", &**id)).collect::<Vec<_>>())
    }

    fn statement(&mut self, statement: &Statement) -> String {
        match statement {
            &Statement::Set(attribute, wire) => {
                let value = self.wires[wire].clone();
                self.node("set", &[("name", ATTRIBUTES[attribute].into())], &[("value", &value)])
            }
            Statement::If(condition, yes, no) => {
                let (condition, yes, no) =
                    (self.condition(*condition), self.steps(yes), self.steps(no));
                self.node("if", &[], &[("condition", &condition), ("then", &yes), ("else", &no)])
            }
            Statement::Repeat(count, steps) => {
                let steps = self.steps(steps);
                if *count < 3 {
                    return self.node(
                        "repeat",
                        &[("count", (*count).into())],
                        &[("steps", &steps)],
                    );
                }
                // From 0 again, but not known until the step runs, so that it is a real loop.
                let formula = format!("min(frame, 0) + {}", count - 3);
                let frame = self.node("frame", &[], &[]);
                let count = self.node(
                    "expression",
                    &[("formula", (&*formula).into())],
                    &[("frame", &frame)],
                );
                self.node("repeat", &[], &[("count", &count), ("steps", &steps)])
            }
            Statement::Delete(condition) => {
                let condition = self.condition(*condition);
                self.node("delete", &[], &[("condition", &condition)])
            }
            Statement::Barrier => self.node("spawn", &[("count", 0.into())], &[]),
        }
    }

    /// Particle `i` is born at x = i, with attributes that [`born_with`] gives.
    fn finish(mut self, count: usize, statements: &[Statement]) -> Document {
        let id = self.wires[0].clone();
        let mut birth = Vec::new();
        for (index, name) in ATTRIBUTES.into_iter().enumerate() {
            let angle =
                self.node("multiply", &[("b", (37.5 * (index + 1) as f64).into())], &[("a", &id)]);
            let value = self.node("sine", &[], &[("angle", &angle)]);
            birth.push(self.node("set", &[("name", name.into())], &[("value", &value)]));
        }
        let position = self.node("make_vector", &[], &[("x", &id)]);
        let wires: Vec<_> =
            birth.iter().map(|id| ("on_birth", &**id)).chain([("position", &*position)]).collect();
        let emit = self.node("emit_burst", &[("count", (count as i32).into())], &wires);
        let steps = self.steps(statements);
        let cloud = self.node("cloud", &[], &[("steps", &emit), ("steps", &steps)]);
        self.document.clouds.push(cloud);
        let knob = Parameter::new(Type::Scalar, PARAMETER.into());
        self.document.parameters.insert("knob".into(), knob);
        self.document
    }
}

fn born_with(id: u64) -> [f32; 4] {
    [1.0, 2.0, 3.0, 4.0]
        .map(|n| math::sin((id as f32 * (37.5 * n)) * (std::f32::consts::PI / 180.0)))
}

struct Particle {
    id: u64,
    attributes: [f32; 4],
    dead: bool,
}

struct Reference<'a> {
    wires: &'a [Wire],
    particles: Vec<Particle>,
    /// Since the last change to the particles.
    known: HashMap<usize, Vec<f32>>,
}

impl Reference<'_> {
    fn holds(&mut self, (a, b): Condition) -> Vec<bool> {
        self.value(a).into_iter().zip(self.value(b)).map(|(a, b)| a < b).collect()
    }

    fn each(&self, value: impl Fn(usize) -> f32) -> Vec<f32> {
        (0..self.particles.len()).map(value).collect()
    }

    /// The first living row with the lowest value.
    fn lowest(
        &self,
        rows: impl Iterator<Item = usize>,
        value: impl Fn(usize) -> f32,
    ) -> Option<usize> {
        let rows = rows.filter(|&row| !self.particles[row].dead && !value(row).is_nan());
        rows.reduce(|best, row| if value(row) < value(best) { row } else { best })
    }

    fn value(&mut self, wire: usize) -> Vec<f32> {
        if let Some(known) = self.known.get(&wire) {
            return known.clone();
        }
        let count = self.particles.len();
        let values = match self.wires[wire] {
            Wire::Number(number) => vec![number; count],
            Wire::Parameter => vec![PARAMETER; count],
            Wire::Id => self.each(|row| self.particles[row].id as f32),
            Wire::Get(attribute) => self.each(|row| self.particles[row].attributes[attribute]),
            Wire::Unary(op, a) => self.value(a).into_iter().map(UNARY[op].1).collect(),
            Wire::Binary(op, a, b) => self
                .value(a)
                .into_iter()
                .zip(self.value(b))
                .map(|(a, b)| BINARY[op].1(a, b))
                .collect(),
            Wire::Choose(condition, a, b) => {
                let (holds, a, b) = (self.holds(condition), self.value(a), self.value(b));
                self.each(|row| if holds[row] { a[row] } else { b[row] })
            }
            Wire::Sum(a, condition) => {
                let (holds, a, mut sums) = (self.holds(condition), self.value(a), [0f64; 8]);
                for row in (0..count).filter(|&row| holds[row] && !self.particles[row].dead) {
                    sums[row % 8] += f64::from(a[row]);
                }
                vec![sums.iter().fold(0.0, |total, sum| total + sum) as f32; count]
            }
            Wire::Minimum(a) => {
                let a = self.value(a);
                vec![self.lowest(0..count, |row| a[row]).map_or(0.0, |row| a[row]); count]
            }
            Wire::Pick(a, b) => {
                let (a, b) = (self.value(a), self.value(b));
                vec![self.lowest(0..count, |row| a[row]).map_or(0.0, |row| b[row]); count]
            }
            Wire::NeighbourMaximum(a, b) => {
                let (a, b) = (self.value(a), self.value(b));
                self.each(|own| {
                    let near = |&row: &usize| {
                        row != own && self.particles[row].id.abs_diff(self.particles[own].id) <= 2
                    };
                    let rows = (own.saturating_sub(2)..count.min(own + 3)).filter(near);
                    self.lowest(rows, |row| -(a[row] - b[own])).map_or(0.0, |row| a[row] - b[own])
                        + 0.0
                })
            }
        };
        self.known.insert(wire, values.clone());
        values
    }

    fn run(&mut self, statements: &[Statement], live: &[bool]) {
        let and = |holds: &[bool], wanted| {
            live.iter().zip(holds).map(|(&l, &h)| l && h == wanted).collect::<Vec<_>>()
        };
        for statement in statements {
            match statement {
                &Statement::Set(attribute, wire) => {
                    for (row, value) in
                        self.value(wire).into_iter().enumerate().filter(|&(row, _)| live[row])
                    {
                        self.particles[row].attributes[attribute] = value;
                    }
                }
                Statement::If(condition, yes, no) => {
                    let holds = self.holds(*condition);
                    self.run(yes, &and(&holds, true));
                    self.run(no, &and(&holds, false));
                }
                Statement::Repeat(count, steps) => {
                    (0..*count % 3).for_each(|_| self.run(steps, live))
                }
                Statement::Delete(condition) => {
                    let doomed = and(&self.holds(*condition), true);
                    self.particles
                        .iter_mut()
                        .zip(doomed)
                        .for_each(|(particle, doomed)| particle.dead |= doomed);
                }
                Statement::Barrier => {}
            }
            self.known.clear();
        }
    }
}

#[test]
fn random_graphs_match_a_plain_evaluation_bit_for_bit() {
    let library = library();
    for seed in 0..1500 {
        let random = &mut Rng::with_seed(seed);
        let count =
            if seed % 100 == 0 { 30_000 } else { [1, 15, 64, 65, 257, 300][random.usize(..6)] };
        let wires = random_wires(random);
        let statements = random_statements(random, wires.len(), 0);

        let mut writer = Writer::default();
        wires.iter().for_each(|&wire| writer.wire(wire));
        let document = writer.finish(count, &statements);
        let compiled = compile(&document, &library, &Assets::default(), &Options::default());
        assert_eq!(compiled.problems, [], "seed {seed}");
        let mut simulation = Simulation::new(compiled.program);
        simulation.set_threads(3);

        let born =
            (0..count as u64).map(|id| Particle { id, attributes: born_with(id), dead: false });
        let mut reference =
            Reference { wires: &wires, particles: born.collect(), known: HashMap::new() };
        for frame in 1..=2 {
            simulation.run(1);
            reference.run(&statements, &vec![true; reference.particles.len()]);
            reference.particles.retain(|particle| !particle.dead);
            let ids: Vec<u64> = reference.particles.iter().map(|particle| particle.id).collect();
            assert!(simulation.first().ids() == ids, "seed {seed}, frame {frame}: other survivors");
            for (index, name) in ATTRIBUTES.into_iter().enumerate() {
                for (ours, particle) in
                    simulation.scalars(name).into_iter().zip(&reference.particles)
                {
                    let (plain, id) = (particle.attributes[index], particle.id);
                    let same = ours.to_bits() == plain.to_bits() || ours.is_nan() && plain.is_nan();
                    assert!(
                        same,
                        "seed {seed}, frame {frame}: `{name}` of {id} is {ours:?}, not {plain:?}"
                    );
                }
            }
        }
    }
}
