//! Exposed parameters and their keys.

use super::draft::{Draft, nodes_mut};
use super::nodes::check_finite;
use super::{Scope, free_name, identifier};
use crate::base::NodePath;
use crate::base::problem::Problem;
use crate::base::types::Type;
use crate::compiler::library::Library;
use crate::document::{Anchor, Document, Ease, Key, Literal, Parameter};

/// `--vary seed=…` means the document's setting.
const RESERVED: &str = "seed";

/// What an input holds at a frame. `None` if it takes a wire or an attribute, or holds nothing.
pub fn input_value(
    document: &Document,
    library: &Library,
    node: &NodePath,
    port: &str,
    frame: u32,
) -> Option<Literal> {
    let (id, place) = node.0.split_last()?;
    let scope = Scope::at(document, library, place)?;
    let node = scope.node(id).filter(|node| !node.wires.contains_key(port))?;
    if let Some(name) = node.parameters.get(port) {
        return Some(document.parameters.get(name)?.at(frame.into()));
    }
    let default = || scope.input(id, port).filter(|port| port.attribute.is_none())?.default;
    node.values.get(port).cloned().or_else(default)
}

pub(super) fn find<'a>(
    document: &'a mut Document,
    name: &str,
) -> Result<&'a mut Parameter, Problem> {
    let missing = || Problem::new(format!("there is no parameter `{name}`"));
    document.parameters.get_mut(name).ok_or_else(missing)
}

pub(super) fn set_input(
    document: &mut Document,
    library: &Library,
    mut node: NodePath,
    port: &str,
    value: Literal,
    frame: u32,
) -> Result<(), Problem> {
    let id = node.0.pop().unwrap_or_default();
    let scope = Scope::at(document, library, &node.0);
    match scope.and_then(|scope| scope.node(&id)?.parameters.get(port).cloned()) {
        Some(name) => set(document, &name, value, frame),
        None => Draft::open(document, library, &node)?.set_value(&id, port, Some(value)),
    }
}

pub(super) fn set(
    document: &mut Document,
    name: &str,
    value: Literal,
    frame: u32,
) -> Result<(), Problem> {
    check_finite(&value)?;
    let (parameter, frame) = (find(document, name)?, f64::from(frame));
    if parameter.keys.is_empty() {
        parameter.set(value);
        return Ok(());
    }
    let earlier = parameter.keys.iter().rfind(|key| key.frame <= frame);
    let ease = earlier.map_or(Ease::default(), |key| key.ease);
    set_key(document, name, Key { frame, value, ease })
}

pub(super) fn set_key(document: &mut Document, name: &str, key: Key) -> Result<(), Problem> {
    check_finite(&key.value)?;
    check_finite(&key.frame.into())?;
    let parameter = find(document, name)?;
    if !parameter.ty.is_data() {
        let ty = parameter.ty;
        return Err(Problem::new(format!(
            "a {ty} is fixed while the graph runs; it takes no keys"
        )));
    }
    parameter.changes.clear();
    parameter.keys.retain(|other| other.frame != key.frame);
    let at = parameter.keys.partition_point(|other| other.frame < key.frame);
    parameter.keys.insert(at, key);
    Ok(())
}

/// The last key to go leaves its value behind.
pub(super) fn remove_key(document: &mut Document, name: &str, frame: f64) -> Result<(), Problem> {
    let parameter = find(document, name)?;
    if let Some(at) = parameter.keys.iter().position(|key| key.frame == frame) {
        let key = parameter.keys.remove(at);
        if parameter.keys.is_empty() {
            parameter.value = key.value;
        }
    }
    Ok(())
}

pub(super) fn rename(document: &mut Document, name: &str, to: &str) -> Result<(), Problem> {
    let (parameter, to) = (find(document, name)?.clone(), identifier(to));
    if to == name {
        return Ok(());
    } else if to.is_empty() {
        return Err(Problem::new("a parameter's name needs a letter or a digit"));
    } else if is_taken(document, &to) {
        return Err(Problem::new(format!("`{to}` is taken; choose another name")));
    }
    document.parameters.remove(name);
    document.parameters.insert(to.clone(), parameter);
    let comments = &mut document.graph.layout.comments;
    if let Some(comment) = comments.remove(&Anchor::Item("parameters", name.into())) {
        comments.insert(Anchor::Item("parameters", to.clone()), comment);
    }
    let bindings = nodes_mut(document).flat_map(|node| node.parameters.values_mut());
    bindings.filter(|bound| *bound == name).for_each(|bound| bound.clone_from(&to));
    Ok(())
}

pub(super) fn remove(document: &mut Document, name: &str) {
    let Some(parameter) = document.parameters.remove(name) else { return };
    document.graph.layout.comments.remove(&Anchor::Item("parameters", name.into()));
    for node in nodes_mut(document) {
        for (port, _) in node.parameters.extract_if(.., |_, bound| bound == name) {
            node.values.insert(port, parameter.value.clone());
        }
    }
}

pub(super) fn is_taken(document: &Document, name: &str) -> bool {
    name == RESERVED || document.parameters.contains_key(name)
}

/// The type that a value has when it is typed into a port of the type `port`.
pub fn concrete_type(port: Type, value: &Literal) -> Type {
    match (port, value) {
        (Type::Number | Type::Any, Literal::Bool(_)) => Type::Bool,
        (Type::Number | Type::Any, Literal::List(items)) if items.len() == 4 => Type::Colour,
        (Type::Number | Type::Any, Literal::List(_)) => Type::Vector,
        (Type::Number | Type::Any, _) => Type::Scalar,
        _ => port,
    }
}

impl Draft<'_> {
    pub fn expose_as_parameter(&mut self, id: &str, port: &str) -> Result<(), Problem> {
        let input = self.scope().input(id, port);
        let typed = self.node_mut(id)?.values.get(port).cloned();
        let value = typed.or_else(|| input.as_ref()?.default.clone());
        let Some((input, value)) = input.zip(value) else {
            return Err(Problem::new("only an input that holds a value can become a parameter"));
        };
        let name = free_name(&input.id, |name| is_taken(self.document, name));
        let parameter = Parameter {
            description: input.description,
            range: input.range,
            ..Parameter::new(concrete_type(input.ty, &value), value)
        };
        self.document.parameters.insert(name.clone(), parameter);
        self.bind(id, port, Some(name))
    }

    pub fn bind(&mut self, id: &str, port: &str, name: Option<String>) -> Result<(), Problem> {
        let Some(name) = name else {
            let bound = self.node_mut(id)?.parameters.remove(port);
            let value = bound.and_then(|name| self.document.parameters.get(&name));
            return match value.map(|parameter| parameter.value.clone()) {
                Some(value) => self.set_value(id, port, Some(value)),
                None => Ok(()),
            };
        };
        let ty = find(self.document, &name)?.ty;
        if let Some(input) = self.scope().input(id, port).filter(|input| !ty.fits(input.ty)) {
            return Err(Problem::new(format!(
                "this port takes {}, but `{name}` is {ty}",
                input.ty
            )));
        }
        let node = self.node_mut(id)?;
        super::nodes::forget_input(node, port);
        node.parameters.insert(port.into(), name);
        Ok(())
    }
}
