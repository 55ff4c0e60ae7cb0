//! Graphs of an earlier format in, graphs that mean the same today out.
//!
//! The names here are those of the release that wrote the format. They never follow the library.

use std::collections::BTreeMap;

use crate::base::types::Type;
use crate::document::expression::{self, Kind};
use crate::document::{Compound, Graph, Handle, Literal, Node, Parameter, Port};

type Parameters = BTreeMap<String, Parameter>;

/// All of one file: its compounds and, unless it is a compound's, its own graph.
pub(super) fn from_1(compounds: Vec<&mut Compound>, own: Option<&mut Graph>, given: &Parameters) {
    let mut graphs = Vec::from_iter(own);
    for Compound { inputs, graph, .. } in compounds {
        inputs.iter_mut().for_each(give_handle);
        graphs.push(graph);
    }
    let is_own = has_own_color(&graphs, given);
    for node in graphs.iter_mut().flat_map(|graph| graph.nodes.values_mut()) {
        type_in_zeros(node, is_own);
        // Collide Particles now looks as far as each particle's speed calls for.
        if node.ty == "collide_particles" {
            node.forget("reach");
        }
        if is_own {
            rename_color(node);
        }
    }
}

/// In format 1, an input had a handle if it had one of these ids.
fn give_handle(port: &mut Port) {
    port.handle = port.handle.or(match (port.ty, port.id.as_str()) {
        (Type::Vector, "centre" | "point" | "start" | "end" | "target") => Some(Handle::Position),
        (Type::Vector, "direction" | "axis" | "normal") => Some(Handle::Direction),
        (Type::Scalar, "radius") => Some(Handle::Radius),
        _ => None,
    });
}

fn text<'a>(node: &'a Node, port: &str) -> Option<&'a str> {
    node.values.get(port).and_then(Literal::as_text)
}

fn formula(node: &Node) -> Option<&str> {
    (node.ty == "expression").then(|| text(node, "formula").unwrap_or("a + b"))
}

/// In format 1, a name in a formula that was given nothing was 0. Now that is an error.
fn type_in_zeros(node: &mut Node, has_own_color: bool) {
    const STANDARD: [&str; 9] =
        ["id", "position", "velocity", "force", "mass", "size", "colour", "orientation", "age"];
    let names = formula(node).map(expression::free_names).unwrap_or_default().into_iter();
    let is_standard = |name: &str| STANDARD.contains(&name) || name == "color" && !has_own_color;
    let is_given = |name: &str| node.wires.contains_key(name) || node.parameters.contains_key(name);
    let unset = names.filter(|name| !is_standard(name) && !is_given(name) && *name != "formula");
    for name in unset.map(String::from).collect::<Vec<_>>() {
        node.values.entry(name).or_insert(0.into());
    }
}

/// In format 1, `color` was an attribute like any other. Now it is `colour`, which is what was
/// meant unless it holds something else, or the file sets both.
fn has_own_color(graphs: &[&mut Graph], parameters: &Parameters) -> bool {
    let nodes = || graphs.iter().flat_map(|all| all.nodes.values().map(move |node| (&**all, node)));
    let sets = |node: &Node, name| node.ty == "set" && text(node, "name") == Some(name);
    let sets_colour = nodes().any(|(_, node)| {
        sets(node, "colour") || ["set_colour", "colour_over_life"].contains(&&*node.ty)
    });
    let mut setters = nodes().filter(|(_, node)| sets(node, "color"));
    setters.any(|(graph, node)| sets_colour || !takes_colour(graph, node, "value", parameters))
}

/// Whether an input plainly gets a colour: from the node, or from the one that is wired to it.
fn takes_colour(graph: &Graph, node: &Node, port: &str, parameters: &Parameters) -> bool {
    let is_four = |value: &Literal| value.as_numbers::<4>().is_some();
    let Some(wire) = node.wires.get(port).and_then(|wires| wires.first()) else {
        return match node.parameters.get(port) {
            Some(name) => parameters.get(name).is_some_and(|given| given.ty == Type::Colour),
            None => node.values.get(port).is_some_and(is_four),
        };
    };
    let Some(source) = graph.nodes.get(&wire.node) else { return false };
    let terms = formula(source).and_then(|formula| expression::parse(formula).ok());
    match (&*source.ty, terms.as_ref().and_then(|terms| terms.last())) {
        (_, Some(last)) => matches!(
            last.kind,
            Kind::Call("colour" | "color" | "rgb" | "rgba", _) | Kind::Call("[]", 4)
        ),
        ("colour" | "gradient" | "get_colour", _) => true,
        ("hsv_colour" | "make_colour" | "adjust_colour", _) => true,
        _ => wire.port == "colour" || source.values.values().any(is_four),
    }
}

fn rename_color(node: &mut Node) {
    const NEW: &str = "own_color";
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    if let Some(old) = formula(node).filter(|formula| formula.contains("@color")) {
        let mut pieces = old.split("@color");
        let mut new = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            new += &format!("@{}{piece}", if piece.starts_with(is_letter) { "color" } else { NEW });
        }
        node.values.insert("formula".into(), new.into());
    } else if ["get", "set"].contains(&&*node.ty) && text(node, "name") == Some("color") {
        node.values.insert("name".into(), NEW.into());
    }
}
