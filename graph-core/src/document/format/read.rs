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
use crate::base::limits::NODES;
use crate::document::Document;

pub fn parse(bytes: &[u8]) -> Result<Document, Error> {
    let (mut document, version) =
        parse_file(bytes, false, &EFFECT_FILE, |it| (&mut it.graph, &mut it.compounds))?;
    if version < 2 {
        let Document { compounds, graph, parameters, .. } = &mut document;
        migrate::from_1(compounds.values_mut().collect(), Some(graph), parameters);
    }
    Ok(document)
}

pub fn parse_compound(bytes: &[u8]) -> Result<CompoundFile, Error> {
    let (mut file, version) =
        parse_file(bytes, true, &COMPOUND_FILE, |it| (&mut it.compound.graph, &mut it.nested))?;
    if version < 2 {
        let compounds = file.nested.values_mut().chain([&mut file.compound]);
        migrate::from_1(compounds.collect(), None, &BTreeMap::new());
    }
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
    wants_compound: bool,
    record: &Record<T>,
    commented: impl FnOnce(&mut T) -> Commented,
) -> Result<(T, u32), Error> {
    let text = Text::new(bytes)?;
    let (root, comments) = text.root_and_comments()?;
    let version = check_version(&text, &root)?;
    if wants_compound && root.get("clouds").is_some() {
        return Err(Error::new("this file holds a whole effect, not a compound"));
    } else if !wants_compound && is_compound(&root) {
        let advice = "add it to a graph in the editor";
        return Err(Error::new(format!("this file holds a compound, not an effect; {advice}")));
    }
    check_size(&root)?;
    let (root, faults) = (Value::Object(root), Faults::new(&text));
    let mut value = faults.or(record.read(Field::root(&root, &faults)).unwrap_or_default())?;
    if let Value::Object(root) = &root {
        comments::attach(&text, root, &comments, commented(&mut value), wants_compound);
    }
    Ok((value, version))
}

/// Comes first, since nothing else in a newer file can be trusted to mean what it means now.
fn check_version(text: &Text, root: &Object) -> Result<u32, Error> {
    let version = root.get("floe").ok_or_else(not_a_graph)?;
    let number = version.value.as_number_lit().and_then(|number| number.value.parse::<f64>().ok());
    if let Some(number) = number.filter(|&number| number > VERSION.into()) {
        let newest = format!("this Floe reads up to version {VERSION}; open it with a newer Floe");
        let message = format!("the file has format version {number}, and {newest}");
        return Err(Error::at(Some(text.line(version.range.start)), message));
    }
    // One that is no version is reported with the other faults.
    Ok(number.map_or(VERSION, |number| number as u32))
}

fn check_size(root: &Object) -> Result<(), Error> {
    let count =
        |graph: &Object| graph.get_object("nodes").map_or(0, |nodes| nodes.properties.len());
    let compounds = root.get_object("compounds").into_iter().flat_map(|all| &all.properties);
    let nested: usize = compounds.filter_map(|entry| entry.value.as_object()).map(count).sum();
    let nodes = count(root) + nested;
    if nodes > NODES {
        return Err(Error::new(format!("the file has {nodes} nodes, and the limit is {NODES}")));
    }
    Ok(())
}
