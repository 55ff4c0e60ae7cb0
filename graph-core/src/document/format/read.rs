//! Bytes to a document. Only the file's shape is checked here: whether its nodes, ports and wires
//! make sense is the compiler's business, so that a broken graph still opens and saves.

use std::collections::BTreeMap;

use jsonc_parser::ast::{Object, Value};

use super::comments::{self, Commented};
use super::fields::{Faults, Field};
use super::json::{Text, not_a_graph};
use super::record::Record;
use super::records::{COMPOUND_FILE, EFFECT_FILE};
use super::{CompoundFile, Error, VERSION, migrate};
use crate::base::limits;
use crate::document::Document;

pub fn parse(bytes: &[u8]) -> Result<Document, Error> {
    let mix_up = "this file holds a compound, not an effect; add it to a graph in the editor";
    let (mut document, version) = parse_file(
        bytes,
        |root| is_compound(root).then_some(mix_up),
        &EFFECT_FILE,
        |document| Commented {
            graph: &mut document.graph,
            compounds: &mut document.compounds,
            is_compound: false,
        },
    )?;
    document.compounds.values_mut().for_each(|compound| migrate::ports(version, compound));
    let inner = document.compounds.values_mut().map(|compound| &mut compound.graph);
    migrate::graphs(version, inner.chain([&mut document.graph]).collect(), &document.parameters);
    Ok(document)
}

pub fn parse_compound(bytes: &[u8]) -> Result<CompoundFile, Error> {
    let mix_up = "this file holds a whole effect, not a compound";
    let (mut file, version) = parse_file(
        bytes,
        |root| root.get("clouds").map(|_| mix_up),
        &COMPOUND_FILE,
        |file| Commented {
            graph: &mut file.compound.graph,
            compounds: &mut file.nested,
            is_compound: true,
        },
    )?;
    let compounds = file.nested.values_mut().chain([&mut file.compound]);
    let mut compounds: Vec<_> = compounds.collect();
    compounds.iter_mut().for_each(|compound| migrate::ports(version, compound));
    let graphs = compounds.into_iter().map(|one| &mut one.graph);
    migrate::graphs(version, graphs.collect(), &BTreeMap::new());
    Ok(file)
}

/// Whether a file is one for [`parse_compound`] and not for [`parse`].
pub fn holds_compound(bytes: &[u8]) -> bool {
    Text::new(bytes).is_ok_and(|text| text.root().is_ok_and(|root| is_compound(&root)))
}

fn is_compound(root: &Object) -> bool {
    root.get("clouds").is_none() && (root.get("inputs").is_some() || root.get("outputs").is_some())
}

/// What the file holds, and its format's version.
fn parse_file<T: Clone + Default + Sync>(
    bytes: &[u8],
    wrong_kind: impl FnOnce(&Object) -> Option<&'static str>,
    record: &Record<T>,
    commented: impl FnOnce(&mut T) -> Commented,
) -> Result<(T, u32), Error> {
    let text = Text::new(bytes)?;
    let (root, comments) = text.root_and_comments()?;
    let version = check_version(&text, &root)?;
    if let Some(message) = wrong_kind(&root) {
        return Err(Error::new(None, message));
    }
    check_size(&root)?;
    let (root, faults) = (Value::Object(root), Faults::new(&text));
    let mut value = faults.or(record.read(Field::root(&root, &faults)).unwrap_or_default())?;
    if let Value::Object(root) = &root {
        comments::attach(&text, root, &comments, commented(&mut value));
    }
    Ok((value, version))
}

/// Comes first, since nothing else in a newer file can be trusted to mean what it means now.
fn check_version(text: &Text, root: &Object) -> Result<u32, Error> {
    let version = root.get("floe").ok_or_else(not_a_graph)?;
    match version.value.as_number_lit().and_then(|number| number.value.parse::<f64>().ok()) {
        Some(number) if number > VERSION.into() => Err(Error::new(
            Some(text.line(version.range.start)),
            format!(
                "the file has format version {number}, and this Floe reads up to version \
                 {VERSION}; open it with a newer Floe"
            ),
        )),
        // One that is no version is reported with the other faults.
        number => Ok(number.map_or(VERSION, |number| number as u32)),
    }
}

fn check_size(root: &Object) -> Result<(), Error> {
    let count =
        |graph: &Object| graph.get_object("nodes").map_or(0, |nodes| nodes.properties.len());
    let compounds = root.get_object("compounds").into_iter().flat_map(|all| &all.properties);
    let nested: usize = compounds.filter_map(|entry| entry.value.as_object()).map(count).sum();
    match count(root) + nested {
        nodes if nodes > limits::NODES => Err(Error::new(
            None,
            format!("the file has {nodes} nodes, and the limit is {}", limits::NODES),
        )),
        _ => Ok(()),
    }
}
