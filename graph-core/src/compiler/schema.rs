//! Which attributes and variables there are, and their types.
//!
//! A Get may come before the Set that creates its attribute, so the compiler lowers the graph
//! again until this stops growing. Types only widen, so it soon does.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::types::Type;
use crate::document::Datum;
use crate::document::attributes::{
    AGE_ERROR, BORN, DEAD, FORCE, KEY, OF_STEP, PENDING, SHARE, standard,
};
use crate::program::{Attribute, CloudLayout};

/// These are usually back at their initial value by the end of a pass, and then take no memory.
pub(super) fn is_transient(name: &str) -> bool {
    matches!(name, FORCE | DEAD) || name.starts_with(OF_STEP) || name.starts_with(PENDING)
}

/// Whether the start of each step has to do with the attribute.
pub(super) fn is_timed(name: &str) -> bool {
    matches!(name, SHARE | BORN | AGE_ERROR)
}

pub(super) type Declared = BTreeMap<String, Type>;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Schema {
    pub clouds: Vec<Declared>,
    /// By cloud, those of its attributes that are set to arrays.
    pub arrays: Vec<BTreeSet<String>>,
    pub variables: Declared,
    /// What nodes have said of their clouds: the cloud, the note and the site.
    pub notes: BTreeSet<(usize, &'static str, usize)>,
    /// By cloud, the attributes of one step alone that a loop sets.
    pub looped: BTreeSet<(usize, String)>,
}

impl Schema {
    pub fn new(clouds: usize) -> Self {
        let always = [("position", Type::Vector), ("velocity", Type::Vector), (KEY, Type::Integer)];
        let always = always.map(|(name, ty)| (name.into(), ty));
        let (variables, notes, looped) = Default::default();
        Self {
            clouds: vec![always.into(); clouds],
            arrays: vec![BTreeSet::new(); clouds],
            variables,
            notes,
            looped,
        }
    }
}

/// Notes that `name` is given a value of type `ty`, and gives the type that it has.
pub(super) fn declare(declared: &mut Declared, name: &str, ty: Type) -> Type {
    let narrow = [Type::REFERENCE, Type::Integer, Type::Scalar];
    let rank = |ty| narrow.iter().position(|&t| t == ty).unwrap_or(narrow.len());
    match declared.get_mut(name) {
        Some(known) if rank(ty) > rank(*known) => *known = ty,
        Some(known) => return *known,
        None => drop(declared.insert(name.into(), ty)),
    }
    ty
}

pub(super) fn layout(name: &str, declared: &Declared, arrays: &BTreeSet<String>) -> CloudLayout {
    let (arrays, mut names): (Vec<_>, Vec<_>) =
        declared.iter().partition(|(name, _)| arrays.contains(*name));
    let arrays = arrays.into_iter().map(|(name, &ty)| (name.clone(), ty)).collect();
    names.sort_by_key(|&(name, _)| (name != "position", name != "velocity"));
    let mut layout = CloudLayout { name: name.into(), arrays, ..CloudLayout::default() };
    names.into_iter().for_each(|(name, &ty)| append(&mut layout, name, ty));
    layout
}

pub(super) fn append(layout: &mut CloudLayout, name: &str, ty: Type) {
    let initial = standard(name).filter(|datum| datum.ty() == ty).unwrap_or(Datum::initial(ty));
    let first_column = layout.attributes.last().map_or(0, |last| last.columns().end);
    layout.attributes.push(Attribute { name: name.into(), ty, first_column, initial });
}
