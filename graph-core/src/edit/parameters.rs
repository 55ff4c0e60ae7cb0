//! Exposed parameters and their keys.

use std::collections::BTreeSet;

use super::draft::Draft;
use super::nodes::check_finite;
use super::{Outcome, free_name, identifier, refuse};
use crate::base::problem::Problem;
use crate::base::types::Type;
use crate::document::{Anchor, Document, Key, Literal, Parameter};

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
    let key = Key { value, ..parameter.key_at(frame) };
    set_key(document, name, key)
}

pub(super) fn set_key(document: &mut Document, name: &str, key: Key) -> Outcome<()> {
    check_finite(&key.value)?;
    check_finite(&key.frame.into())?;
    key.slopes.iter().flatten().try_for_each(check_finite)?;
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

pub(super) fn set_keys(document: &mut Document, name: &str, keys: Vec<Key>) -> Outcome<()> {
    let parameter = find(document, name)?;
    let old = std::mem::take(&mut parameter.keys);
    if let Some(first) = old.into_iter().next().filter(|_| keys.is_empty()) {
        parameter.value = first.value;
    }
    keys.into_iter().try_for_each(|key| set_key(document, name, key))
}

/// Removes the private parameters that an edit has left with no keys, or with no input.
pub(super) fn drop_spent(document: &mut Document) {
    if document.parameters.values().all(|parameter| !parameter.is_private) {
        return;
    }
    let nodes = document.graphs().flat_map(|graph| graph.nodes.values());
    let bound: BTreeSet<&String> = nodes.flat_map(|node| node.parameters.values()).collect();
    let spent = document.parameters.iter().filter(|(name, parameter)| {
        parameter.is_private && (parameter.keys.is_empty() || !bound.contains(name))
    });
    for name in Vec::from_iter(spent.map(|(name, _)| name.clone())) {
        remove(document, &name);
    }
}

/// A slider's ends, moved out to round numbers where `value` has reached them. An end of 1 or less
/// is usually all that there can be of something, so it stays until it is passed.
pub fn range_round([low, high]: [f64; 2], value: f64) -> [f64; 2] {
    let widened = |end: f64, value: f64| match value {
        _ if value < end || (value == end && end <= 1.0) => end,
        ..=0.0 => 0.0,
        _ => {
            let decade = 10f64.powi(libm::log10(1.5 * value).floor() as i32);
            let mut round = [1.0, 2.0, 5.0].into_iter().map(|step| step * decade);
            round.find(|&end| end >= 1.5 * value).unwrap_or(10.0 * decade).min(f64::MAX)
        }
    };
    [0.0 - widened(-low, -value), widened(high, value)]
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
        let name = free_name(port, |name| is_taken(self.document, name));
        let bound = self.node_mut(id)?.parameters.get(port).cloned();
        if let Some(old) = bound
            && std::mem::take(&mut find(self.document, &old)?.is_private)
        {
            return rename(self.document, &old, &name);
        }
        self.make_parameter(id, port, name).map(drop)
    }

    /// Gives the name of the input's parameter, which is a new private one if it had none.
    pub fn keep_keys(&mut self, id: &str, port: &str) -> Outcome<String> {
        let node = self.node_mut(id)?;
        if node.wires.contains_key(port) {
            refuse!("an input that is wired takes no keys");
        } else if let Some(name) = node.parameters.get(port) {
            return Ok(name.clone());
        }
        let name = identifier(&format!("{id} {port}"));
        let name = free_name(&name, |name| is_taken(self.document, name));
        self.make_parameter(id, port, name.clone())?.is_private = true;
        Ok(name)
    }

    fn make_parameter(&mut self, id: &str, port: &str, name: String) -> Outcome<&mut Parameter> {
        let input = self.scope().input(id, port);
        let typed = self.node_mut(id)?.values.get(port).cloned();
        let value = typed.or_else(|| input.as_ref()?.default.clone());
        let Some((input, value)) = input.zip(value) else {
            refuse!("only an input that holds a value can become a parameter");
        };
        let range =
            input.range.map(|ends| value.as_number().map_or(ends, |it| range_round(ends, it)));
        let mut parameter = Parameter::new(concrete_type(input.ty, &value), value);
        (parameter.description, parameter.range) = (input.description, range);
        self.document.parameters.insert(name.clone(), parameter);
        self.bind(id, port, Some(name.clone()))?;
        find(self.document, &name)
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
