//! A formula in place of a handful of nodes. It emits the instructions that those would.

mod functions;
mod unknown;

use std::f32::consts::{PI, TAU};

use floe_graph_core::document::attributes::{spelt, standard};
use floe_graph_core::document::expression::{self, Error, Kind, Term};
use floe_graph_core::document::{Literal, Node};

use crate::prelude::*;

const FORMULA: &str = "formula";
const DEFAULT: &str = "a + b";
const MOST_NAMES: usize = 64;

pub fn node() -> NodeType {
    let formula = format!(
        "Such as `length(v) > 2 ? v * 0.5 : [0, v.y, 0]`. Each name becomes an input, which needs a \
         wire or a value unless it is a standard attribute. `@heat` reads any attribute. It has + - * / % ^, comparisons, && || !, `a ? b : c`, `[x, y, z]`, \
         parts such as `.x` and `.rgb`, pi and tau. Angles are in degrees. The functions: {}.",
        functions::names().collect::<Vec<_>>().join(", ")
    );
    let mut node =
        NodeType::new("expression", "Expression", "A one-line formula, whose names become inputs.")
            .aliases(&["Formula", "Math", "Wrangle", "VEX", "Script"])
            .input(Port::text(FORMULA, &formula).default(DEFAULT));
    node.more_inputs(ports);
    node.output(Port::any("result", "Of whichever type the formula gives.")).lower(lower)
}

fn typed_formula(node: &Node) -> &str {
    node.values.get(FORMULA).and_then(Literal::as_text).unwrap_or(DEFAULT)
}

fn is_standard(name: &str) -> bool {
    name == "id" || standard(spelt(name)).is_some()
}

fn ports(node: &Node) -> Vec<PortOf<Value>> {
    let port = |name: &str| match is_standard(name) {
        true => Port::any(name, "Left alone, the attribute of this name.").or_attribute(name),
        false => Port::any(name, "A name in the formula."),
    };
    let names = expression::free_names(typed_formula(node)).into_iter();
    let names = names.filter(|&name| name != FORMULA).take(MOST_NAMES);
    names.map(|name| port(name).label(name)).collect()
}

fn lower(cx: &mut NodeContext) -> Lowered {
    let text = typed_formula(cx.node());
    if cx.text(FORMULA)? != text {
        return Err(cx.fail_at(FORMULA, "type the formula in: the node's inputs follow from it"));
    }
    let terms = expression::parse(text).map_err(|error| cx.fail_at(FORMULA, error))?;
    refuse_radians(&terms).map_err(|error| cx.fail_at(FORMULA, error))?;
    let mut stack: Vec<Value> = Vec::new();
    for term in &terms {
        let value = match term.kind {
            Kind::Bool(value) => Ok(Bool::from(value).into()),
            Kind::Integer(value) => Ok(Int::from(value).into()),
            Kind::Scalar(value) => Ok(Scalar::from(value).into()),
            Kind::Attribute(name) => Ok(cx.get_value(name, Some(FORMULA))),
            Kind::Name(FORMULA) => Err(format!("`{FORMULA}` is taken; choose another name")),
            Kind::Name(name) if cx.input_ports().iter().any(|port| port.id == name) => {
                if !is_standard(name) && !cx.node().gives(name) {
                    return Err(unknown::refuse(cx, text, &terms, name));
                }
                if name == "id" && !cx.is_given(name) {
                    cx.prevents_loop("ids never repeat");
                }
                Ok(cx.value(name)?)
            }
            Kind::Name(_) => Err(format!("it has more than {MOST_NAMES} names; split the formula")),
            Kind::Parts(parts) => functions::parts(stack.remove(stack.len() - 1), parts),
            Kind::Call(name, count) => functions::call(name, &stack.split_off(stack.len() - count)),
        };
        let column = term.column;
        stack.push(value.map_err(|message| cx.fail_at(FORMULA, Error { column, message }))?);
    }
    cx.result(stack[0])
}

/// `sin(2 * pi * t)`, brought from a language with radians, would quietly give a nearly flat line.
fn refuse_radians(terms: &[Term]) -> Result<(), Error> {
    // For each value on the stack, whether it is a multiple of pi.
    let mut stack = Vec::new();
    for &Term { kind, column } in terms {
        let has_pi = match kind {
            Kind::Scalar(number) => number == PI || number == TAU,
            Kind::Parts(_) => continue,
            Kind::Call(name, count) => match (name, &stack.split_off(stack.len() - count)[..]) {
                ("sin" | "cos" | "tan", [true]) => {
                    let message = format!("`{name}` takes degrees; write 180 for pi, 360 for tau");
                    return Err(Error { column, message });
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
