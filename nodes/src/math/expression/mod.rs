//! A formula in place of a handful of nodes. It emits the instructions that those would.

mod functions;
mod unknown;

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};
use std::sync::OnceLock;

use floe_graph_core::document::attributes::{spelt, standard};
use floe_graph_core::document::expression::{self, Error, Kind, Term};
use floe_graph_core::document::{Datum, Literal, Node};

use crate::prelude::*;

const FORMULA: &str = "formula";
const DEFAULT: &str = "a + b";
const MOST_NAMES: usize = 64;

pub fn node() -> NodeType {
    let about = "A formula, whose names become inputs. Lines above the result may name values.";
    let node = &mut NodeType::new("expression", "Expression", about)
        .aliases(&["Formula", "Math", "Wrangle", "VEX", "Script"]);
    let about = format!(
        "Such as `length(v) > 2 ? v * 0.5 : [0, v.y, 0]`. A line such as `speed = length(v)` names \
         a value for those below, and `//` begins a comment. Any other name becomes an input, which needs \
         a wire or a value unless it is a standard attribute. `@heat` reads any attribute. It has \
         + - * / % ^, comparisons, && || !, `a ? b : c`, `[x, y, z]`, parts such as `.x` and \
         `.rgb`, pi and tau. Angles are in degrees. The functions: {}.",
        functions::names().collect::<Vec<_>>().join(", ")
    );
    let formula = Port::text(FORMULA, &about).default(DEFAULT).input(node);
    let result = Port::any("result", "Of whichever type the formula gives.").output(node);
    node.duty = Some(Duty::Formula { input: FORMULA, calls: functions::CALLS });
    node.shaped(move |placed, node| {
        let names = expression::free_names(typed_formula(placed)).into_iter();
        let names = names.filter(|&name| name != FORMULA).take(MOST_NAMES);
        let inputs: Vec<_> = names.map(|name| port(name).input(node)).collect();
        // Parsed once, however often it is lowered, and not at all for the editor's sake.
        let steps = OnceLock::new();
        node.gives(result, move |cx| {
            if formula.read(cx)? != typed_formula(cx.node()) {
                let fault = "type the formula in: the node's inputs follow from it";
                return Err(formula.fail(cx, fault));
            }
            match steps.get_or_init(|| plan(cx, &inputs)) {
                Ok(steps) => evaluate(cx, formula, steps),
                Err(error) => Err(formula.fail(cx, error)),
            }
        })
    })
}

fn typed_formula(node: &Node) -> &str {
    node.values.get(FORMULA).and_then(Literal::as_text).unwrap_or(DEFAULT)
}

fn is_standard(name: &str) -> bool {
    name == "id" || standard(spelt(name)).is_some()
}

fn port(name: &str) -> PortOf<Value> {
    let port = match is_standard(name) {
        true => Port::any(name, "Left alone, the attribute of this name.").or_attribute(name),
        false => Port::any(name, "A name in the formula."),
    };
    port.label(name)
}

/// A [`Term`] whose name has been looked up.
enum Step {
    Constant(Datum),
    Attribute(String),
    Input(Input<Value>),
    Id(Input<Value>),
    /// An input that has no wire, value or attribute.
    Unknown(Input<Value>),
    Define,
    /// By its place among the definitions.
    Defined(usize),
    Refused(String),
    Parts(String),
    Call(String, usize),
}

/// The formula's steps, each with its column.
fn plan(cx: &NodeContext, inputs: &[Input<Value>]) -> Result<Vec<(Step, usize)>, Error> {
    let text = typed_formula(cx.node());
    let terms = expression::parse(text)?;
    refuse_radians(text, &terms)?;
    let (mut places, mut next_place) = (BTreeMap::new(), 0..);
    let mut step = |kind| match kind {
        Kind::Define(name) => {
            places.extend(next_place.next().map(|place| (name, place)));
            Step::Define
        }
        Kind::Defined(name) => Step::Defined(places[name]),
        Kind::Bool(value) => Step::Constant(Datum::Bool(value)),
        Kind::Integer(value) => Step::Constant(Datum::Integer(value)),
        Kind::Scalar(value) => Step::Constant(Datum::Scalar(value)),
        Kind::Attribute(name) => Step::Attribute(name.into()),
        Kind::Name(FORMULA) => Step::Refused(format!("`{FORMULA}` is taken; choose another name")),
        Kind::Name(name) => match inputs.iter().find(|input| input.port(cx).id == name) {
            Some(&input) if name == "id" => Step::Id(input),
            Some(&input) if is_standard(name) || cx.node().gives(name) => Step::Input(input),
            Some(&input) => Step::Unknown(input),
            None => {
                Step::Refused(format!("it has more than {MOST_NAMES} names; split the formula"))
            }
        },
        Kind::Parts(parts) => Step::Parts(parts.into()),
        Kind::Call(name, count) => Step::Call(name.into(), count),
    };
    Ok(terms.iter().map(|term| (step(term.kind), term.column)).collect())
}

fn evaluate(
    cx: &mut NodeContext,
    formula: Input<kind::Text>,
    steps: &[(Step, usize)],
) -> Lowered<Value> {
    let mut stack: Vec<Value> = Vec::with_capacity(8);
    let mut defined = Vec::new();
    for &(ref step, column) in steps {
        let (value, taken) = match step {
            Step::Constant(datum) => (Ok(Value::constant(*datum)), 0),
            Step::Define => {
                defined.extend(stack.pop());
                continue;
            }
            Step::Defined(place) => (Ok(defined[*place]), 0),
            Step::Attribute(name) => (Ok(formula.attribute(cx, name)), 0),
            Step::Input(input) => (Ok(input.read(cx)?), 0),
            Step::Id(input) => {
                if !input.is_given(cx) {
                    time::prevents_loop(cx, "ids never repeat");
                }
                (Ok(input.read(cx)?), 0)
            }
            Step::Unknown(input) => return Err(unknown::refuse(cx, *input)),
            Step::Refused(message) => (Err(message.clone()), 0),
            Step::Parts(parts) => (functions::parts(stack[stack.len() - 1], parts), 1),
            Step::Call(name, count) => {
                (functions::call(name, &stack[stack.len() - count..]), *count)
            }
        };
        stack.truncate(stack.len() - taken);
        let text = typed_formula(cx.node());
        let value = value.map_err(|message| formula.fail(cx, Error::at(text, column, message)))?;
        stack.push(arrays::even(value));
    }
    Ok(stack[0])
}

/// `sin(2 * pi * t)`, brought from a language with radians, would quietly give a nearly flat line.
fn refuse_radians(text: &str, terms: &[Term]) -> Result<(), Error> {
    // For each value on the stack, whether it is a multiple of pi.
    let (mut stack, mut defined) = (Vec::new(), BTreeMap::new());
    for &Term { kind, column } in terms {
        let has_pi = match kind {
            Kind::Scalar(number) => number == PI || number == TAU,
            Kind::Parts(_) => continue,
            Kind::Define(name) => {
                defined.extend(stack.pop().map(|has_pi| (name, has_pi)));
                continue;
            }
            Kind::Defined(name) => defined[name],
            Kind::Call(name, count) => match (name, &stack.split_off(stack.len() - count)[..]) {
                ("sin" | "cos" | "tan", [true]) => {
                    let message = format!("`{name}` takes degrees; write 180 for pi, 360 for tau");
                    return Err(Error::at(text, column, message));
                }
                ("+" | "-" | "*", operands) => operands.contains(&true),
                ("/", &[above, below]) => above && !below,
                _ => false,
            },
            _ => false,
        };
        stack.push(has_pi);
    }
    Ok(())
}
