//! Exposed parameters and their keys.

use super::draft::Draft;
use super::nodes::check_finite;
use super::{Outcome, free_name, identifier, refuse};
use crate::base::problem::Problem;
use crate::base::types::Type;
use crate::document::{Anchor, Document, Ease, Key, Literal, Parameter};

/// `--vary seed=…` means the document's setting.
const RESERVED: &str = "seed";

pub(super) fn find<'a>(document: &'a mut Document, name: &str) -> Outcome<&'a mut Parameter> {
    let missing = || Problem::new(format!("there is no parameter `{name}`"));
    document.parameters.get_mut(name).ok_or_else(missing)
}

pub(super) fn set(document: &mut Document, name: &str, value: Literal, frame: u32) -> Outcome<()> {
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

pub(super) fn set_key(document: &mut Document, name: &str, key: Key) -> Outcome<()> {
    check_finite(&key.value)?;
    check_finite(&key.frame.into())?;
    let parameter = find(document, name)?;
    if !parameter.ty.is_data() {
        refuse!("a {} is fixed while the graph runs; it takes no keys", parameter.ty);
    }
    parameter.changes.clear();
    parameter.keys.retain(|other| other.frame != key.frame);
    let at = parameter.keys.partition_point(|other| other.frame < key.frame);
    parameter.keys.insert(at, key);
    Ok(())
}

pub(super) fn remove_key(document: &mut Document, name: &str, frame: f64) -> Outcome<()> {
    let parameter = find(document, name)?;
    if let Some(at) = parameter.keys.iter().position(|key| key.frame == frame) {
        let key = parameter.keys.remove(at);
        if parameter.keys.is_empty() {
            parameter.value = key.value;
        }
    }
    Ok(())
}

pub(super) fn rename(document: &mut Document, name: &str, to: &str) -> Outcome<()> {
    let (parameter, to) = (find(document, name)?.clone(), identifier(to));
    if to == name {
        return Ok(());
    } else if to.is_empty() {
        refuse!("a parameter's name needs a letter or a digit");
    } else if is_taken(document, &to) {
        refuse!("`{to}` is taken; choose another name");
    }
    document.parameters.remove(name);
    document.parameters.insert(to.clone(), parameter);
    let comments = &mut document.graph.layout.comments;
    if let Some(comment) = comments.remove(&Anchor::Item("parameters", name.into())) {
        comments.insert(Anchor::Item("parameters", to.clone()), comment);
    }
    let bindings = document.nodes_mut().flat_map(|node| node.parameters.values_mut());
    bindings.filter(|bound| *bound == name).for_each(|bound| bound.clone_from(&to));
    Ok(())
}

pub(super) fn remove(document: &mut Document, name: &str) {
    let Some(parameter) = document.parameters.remove(name) else { return };
    document.graph.layout.comments.remove(&Anchor::Item("parameters", name.into()));
    for node in document.nodes_mut() {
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
    pub fn expose_as_parameter(&mut self, id: &str, port: &str) -> Outcome<()> {
        let input = self.scope().input(id, port);
        let typed = self.node_mut(id)?.values.get(port).cloned();
        let value = typed.or_else(|| input.as_ref()?.default.clone());
        let Some((input, value)) = input.zip(value) else {
            refuse!("only an input that holds a value can become a parameter");
        };
        let name = free_name(&input.id, |name| is_taken(self.document, name));
        let mut parameter = Parameter::new(concrete_type(input.ty, &value), value);
        (parameter.description, parameter.range) = (input.description, input.range);
        self.document.parameters.insert(name.clone(), parameter);
        self.bind(id, port, Some(name))
    }

    pub fn bind(&mut self, id: &str, port: &str, name: Option<String>) -> Outcome<()> {
        let Some(name) = name else {
            let bound = self.node_mut(id)?.parameters.remove(port);
            let value =
                bound.and_then(|name| Some(self.document.parameters.get(&name)?.value.clone()));
            return value.map_or(Ok(()), |value| self.set_value(id, port, Some(value)));
        };
        let ty = find(self.document, &name)?.ty;
        if let Some(input) = self.scope().input(id, port).filter(|input| !ty.fits(input.ty)) {
            refuse!("this port takes {}, but `{name}` is {ty}", input.ty);
        }
        let node = self.node_mut(id)?;
        node.forget(port);
        node.parameters.insert(port.into(), name);
        Ok(())
    }
}
