//! Paths to assets. A file holds them relative to its own folder, with forward slashes, so that a
//! project can be moved and shared between systems.

use std::path::{Component, Path};

use crate::base::disk::{folder_of, path_to_text, real_path, resolve_path};
use crate::base::types::Type;
use crate::compiler::library::Library;
use crate::document::{Document, Graph, Literal};

/// Rewrites the asset paths of a document that moves between folders, so that they still name the
/// same files. Absolute ones become relative where they can.
pub fn rebase_assets(document: &mut Document, library: &Library, from: &Path, to: &Path) {
    change_paths(document, library, |saved| rebase_path(saved, from, to));
}

/// The same for one path. One on another drive stays absolute, and another system's as it is.
pub fn rebase_path(saved: &str, from: &Path, to: &Path) -> String {
    let (asset, to) = (resolve_path(from, saved), real_path(to));
    if saved.get(1..2) == Some(":") && !asset.exists() {
        return saved.into();
    }
    let asset = real_path(folder_of(&asset)).join(asset.file_name().unwrap_or_default());
    let shared = asset.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path_to_text(asset);
    }
    let up = to.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(asset.components().skip(shared)).map(path_to_text).collect::<Vec<_>>().join("/")
}

pub(super) fn make_paths_absolute(document: &mut Document, library: &Library, folder: &Path) {
    change_paths(document, library, |saved| {
        std::path::absolute(resolve_path(folder, saved)).map_or(saved.into(), path_to_text)
    });
}

/// Changes every path that is not empty. Those in nodes of unknown type cannot be recognised.
pub fn change_paths(document: &mut Document, library: &Library, change: impl Fn(&str) -> String) {
    let visit = |value: &mut Literal| match value {
        Literal::Text(path) if !path.is_empty() => *path = change(path),
        _ => {}
    };
    // A node's ports depend on the document's compounds, which are being changed.
    let before = document.clone();
    let visit_nodes = |graph: &mut Graph, within| {
        for node in graph.nodes.values_mut() {
            let Some(ty) = library.type_of(node, within, &before) else { continue };
            for port in ty.inputs.iter().filter(|port| port.ty == Type::Path) {
                node.values.get_mut(&port.id).into_iter().for_each(visit);
            }
        }
    };
    visit_nodes(&mut document.graph, None);
    for (name, compound) in &mut document.compounds {
        visit_nodes(&mut compound.graph, before.compounds.get(name));
    }
    let ports = document.compounds.values_mut().flat_map(|compound| &mut compound.inputs);
    ports.filter(|port| port.ty == Type::Path).flat_map(|port| &mut port.default).for_each(visit);
    for parameter in document.parameters.values_mut().filter(|it| it.ty == Type::Path) {
        visit(&mut parameter.value);
        parameter.keys.iter_mut().for_each(|key| visit(&mut key.value));
        parameter.changes.iter_mut().for_each(|change| visit(&mut change.value));
    }
}
