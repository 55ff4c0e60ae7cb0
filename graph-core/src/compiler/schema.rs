//! Which attributes and variables there are, and their types.
//!
//! A Get may come before the Set that creates its attribute, so the compiler lowers the graph
//! again until this stops growing. Types only widen, so it soon does.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::base::hash;
use crate::base::types::Type;
use crate::document::attributes::{AGE_ERROR, BORN, DEAD, FORCE, KEY, OF_STEP, PENDING, SHARE};
use crate::program::CloudLayout;

/// These are usually back at their initial value by the end of a pass, and then take no memory.
pub(super) fn is_transient(name: &str) -> bool {
    matches!(name, FORCE | DEAD) || name.starts_with(OF_STEP) || name.starts_with(PENDING)
}

/// Whether the start of each step has to do with the attribute.
pub(super) fn is_timed(name: &str) -> bool {
    matches!(name, SHARE | BORN | AGE_ERROR)
}

type Declared = BTreeMap<String, Type>;

/// A note's cloud, its name, and the site that made it.
pub(super) type Noted = (usize, &'static str, usize);

/// What every cloud has.
const ALWAYS: [(&str, Type); 3] =
    [("position", Type::Vector), ("velocity", Type::Vector), (KEY, Type::Integer)];
/// In place of a cloud's index.
const VARIABLES: usize = usize::MAX;

#[derive(Clone, Default)]
pub(super) struct Schema {
    clouds: Vec<Declared>,
    /// By cloud, those of its attributes that are set to arrays.
    arrays: Vec<BTreeSet<String>>,
    variables: Declared,
    notes: BTreeSet<Noted>,
    /// By cloud, the attributes of one step alone that a loop sets.
    looped: BTreeSet<(usize, String)>,
    /// Whether this round has found anything that the program's layouts lack.
    pub has_grown: bool,
    /// What this round has declared or noted: its cloud, the hash of its name, and a note's site.
    met: FxHashSet<(usize, u32, Option<usize>)>,
}

impl Schema {
    pub fn new(clouds: usize) -> Self {
        let always = ALWAYS.map(|(name, ty)| (name.into(), ty));
        let arrays = vec![BTreeSet::new(); clouds];
        Self { clouds: vec![always.into(); clouds], arrays, ..Self::default() }
    }

    pub fn begin_round(&mut self) {
        self.has_grown = false;
        self.met.clear();
    }

    /// Drops what this round has not met, and says whether there was any.
    pub fn prune(&mut self) -> bool {
        let mut has_shrunk = false;
        let mut keeps = |cloud: usize, name: &str, site: Option<usize>| {
            let is_met = self.met.contains(&(cloud, hash::text(name), site));
            let stays = is_met || ALWAYS.iter().any(|always| always.0 == name);
            has_shrunk |= !stays;
            stays
        };
        for (cloud, declared) in
            (0..).zip(&mut self.clouds).chain([(VARIABLES, &mut self.variables)])
        {
            declared.retain(|name, _| keeps(cloud, name, None));
        }
        self.notes.retain(|&(cloud, name, site)| keeps(cloud, name, Some(site)));
        self.looped.retain(|(cloud, name)| self.clouds[*cloud].contains_key(name));
        for (arrays, declared) in self.arrays.iter_mut().zip(&self.clouds) {
            arrays.retain(|name| declared.contains_key(name));
        }
        has_shrunk
    }

    /// With each note at the site that `moved` gives, if any.
    pub fn with_sites(&self, moved: impl Fn(usize) -> Option<usize>) -> Self {
        let notes = self.notes.iter();
        let notes = notes.filter_map(|&(cloud, name, site)| Some((cloud, name, moved(site)?)));
        Self { notes: notes.collect(), ..self.clone() }
    }

    /// Notes that an attribute is given a value of type `ty`, and gives the type that it has.
    pub fn declare(&mut self, cloud: usize, name: &str, ty: Type) -> Type {
        self.met.insert((cloud, hash::text(name), None));
        widen(&mut self.clouds[cloud], name, ty, &mut self.has_grown)
    }

    /// The same for a new one that the layout has been given too.
    pub fn declare_laid_out(&mut self, cloud: usize, name: &str, ty: Type) {
        self.clouds[cloud].insert(name.into(), ty);
    }

    pub fn declare_variable(&mut self, name: &str, ty: Type) -> Type {
        self.met.insert((VARIABLES, hash::text(name), None));
        widen(&mut self.variables, name, ty, &mut self.has_grown)
    }

    pub fn declare_arrays(&mut self, cloud: usize, name: &str) {
        self.has_grown |= self.arrays[cloud].insert(name.into());
    }

    pub fn declare_looped(&mut self, key: (usize, String)) {
        self.has_grown |= self.looped.insert(key);
    }

    pub fn note(&mut self, note: Noted) {
        self.met.insert((note.0, hash::text(note.1), Some(note.2)));
        self.has_grown |= self.notes.insert(note);
    }

    /// Whether an earlier round made the note. It then counts as made in this one too.
    pub fn recall(&mut self, note: Noted) -> bool {
        self.notes.contains(&note).then(|| self.note(note)).is_some()
    }

    pub fn has(&self, cloud: usize, name: &str) -> bool {
        self.clouds[cloud].contains_key(name)
    }

    pub fn holds_arrays(&self, cloud: usize, name: &str) -> bool {
        self.arrays[cloud].contains(name)
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> + Clone {
        self.variables.keys().map(|name| &**name)
    }

    pub fn notes(&self) -> &BTreeSet<Noted> {
        &self.notes
    }

    pub fn looped(&self) -> &BTreeSet<(usize, String)> {
        &self.looped
    }

    pub fn cloud_layout(&self, cloud: usize, name: &str, is_field: bool) -> CloudLayout {
        let (arrays, mut plain): (Vec<_>, Vec<_>) =
            self.clouds[cloud].iter().partition(|(name, _)| self.holds_arrays(cloud, name));
        let arrays = arrays.into_iter().map(|(name, &ty)| (name.clone(), ty)).collect();
        plain.sort_by_key(|&(name, _)| (name != "position", name != "velocity"));
        let mut layout = CloudLayout::new(name, is_field, arrays);
        plain.into_iter().for_each(|(name, &ty)| layout.append(name, ty));
        layout
    }

    pub fn variables_layout(&self) -> CloudLayout {
        let mut layout = CloudLayout::default();
        self.variables.iter().for_each(|(name, &ty)| layout.append(name, ty));
        layout
    }
}

fn widen(declared: &mut Declared, name: &str, ty: Type, has_grown: &mut bool) -> Type {
    let narrow = [Type::REFERENCE, Type::Integer, Type::Scalar];
    let rank = |ty| narrow.iter().position(|&t| t == ty).unwrap_or(narrow.len());
    match declared.get_mut(name) {
        Some(known) if rank(ty) > rank(*known) => *known = ty,
        Some(known) => return *known,
        None => drop(declared.insert(name.into(), ty)),
    }
    *has_grown = true;
    ty
}
