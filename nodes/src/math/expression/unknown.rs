//! A name in a formula that stands for nothing, and what it most likely meant.

use floe_graph_core::base::problem::nearest;
use floe_graph_core::compiler::{Failed, Fix};
use floe_graph_core::document::attributes::STANDARD;
use floe_graph_core::document::expression::{Kind, parse};

use super::{FORMULA, is_standard, typed_formula};
use crate::prelude::*;

pub fn refuse(cx: &mut NodeContext, input: Input<Value>) -> Failed {
    let name = &*input.port(cx).id;
    let inputs = cx.input_ports().iter().map(|port| &*port.id);
    let inputs = inputs.filter(|&id| id != FORMULA && cx.node().gives(id));
    let terms = parse(typed_formula(cx.node())).unwrap_or_default();
    let defined = terms.iter().take_while(|term| term.kind != Kind::Name(name));
    let inputs = inputs.chain(defined.filter_map(|term| match term.kind {
        Kind::Define(name) => Some(name),
        _ => None,
    }));
    let attributes = || attributes::names(cx).filter(|known| !is_standard(known));
    let meant = match attributes().find(|&known| known == name) {
        Some(attribute) => Some(format!("@{attribute}")),
        // One letter is no misspelling of another.
        None if name.chars().count() < 3 => None,
        None => nearest(name, inputs.chain(STANDARD.iter().map(|known| known.name)))
            .map(String::from)
            .or_else(|| nearest(name, attributes()).map(|attribute| format!("@{attribute}"))),
    };
    let fault = format!("`{name}` has no wire and no value");
    let (message, fix) = match meant {
        Some(meant) => {
            let value = replaced(typed_formula(cx.node()), name, &meant).into();
            let fix = Fix { label: format!("Write {meant}"), port: FORMULA.into(), value };
            (format!("{fault}; did you mean `{meant}`?"), fix)
        }
        None => {
            let fix = Fix { label: format!("Set {name} to 0"), port: name.into(), value: 0.into() };
            (format!("{fault}; give it one, or write `@{name}` for an attribute"), fix)
        }
    };
    input.fail_with_fix(cx, message, fix)
}

fn replaced(formula: &str, name: &str, with: &str) -> String {
    let terms = parse(formula).unwrap_or_default();
    let uses = terms.iter().filter(|term| term.kind == Kind::Name(name));
    let mut columns: Vec<usize> = uses.map(|term| term.column - 1).collect();
    columns.sort_unstable();
    let mut letters: Vec<char> = formula.chars().collect();
    for column in columns.into_iter().rev() {
        letters.splice(column..column + name.chars().count(), with.chars());
    }
    letters.into_iter().collect()
}
