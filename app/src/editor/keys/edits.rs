//! Changes to the selected keys.

use std::collections::{BTreeMap, BTreeSet};

use floe_graph_core::base::limits;
use floe_graph_core::base::types::Type;
use floe_graph_core::document::{Key, Literal, Parameter, slopes};
use floe_graph_core::edit::Command;

/// One component of one key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub name: String,
    /// The bits of the frame, which outlasts the key's place in the list.
    frame: u64,
    pub part: usize,
}

pub type Selection = BTreeSet<Point>;
pub type Parameters = BTreeMap<String, Parameter>;

impl Point {
    pub fn new(name: &str, frame: f64, part: usize) -> Self {
        Self { name: name.into(), frame: frame.to_bits(), part }
    }

    pub fn frame(&self) -> f64 {
        f64::from_bits(self.frame)
    }

    /// Its parameter, and its key's index there.
    pub fn find<'a>(&self, parameters: &'a Parameters) -> Option<(&'a Parameter, usize)> {
        let parameter = parameters.get(&self.name)?;
        let index = parameter.keys.binary_search_by(|key| key.frame.total_cmp(&self.frame()));
        Some((parameter, index.ok()?))
    }
}

/// How many curves a parameter of this type has.
pub fn parts(ty: Type) -> usize {
    if ty == Type::Rotation { 3 } else { ty.components().len() }
}

/// A bool is 0 or 1, and an alpha that is left out is 1.
pub fn number(value: &Literal, part: usize) -> f64 {
    value.part(part).unwrap_or(f64::from(*value != Literal::Bool(false)))
}

fn literal(mut numbers: Vec<f64>) -> Literal {
    if numbers.len() == 1 { numbers.remove(0).into() } else { numbers.into() }
}

/// One selected key, on its way to being changed.
pub struct Picked<'a> {
    pub key: Key,
    /// Those of its components that are selected.
    parts: Vec<usize>,
    parameter: &'a Parameter,
    index: usize,
}

impl Picked<'_> {
    pub fn change_value(&mut self, change: impl Fn(f64) -> f64) {
        let ty = self.parameter.ty;
        let each = (0..parts(ty)).map(|part| match number(&self.key.value, part) {
            old if !self.parts.contains(&part) => old,
            old if ty == Type::Integer => change(old).round() + 0.0,
            old => change(old),
        });
        let each: Vec<f64> = each.collect();
        self.key.value = if ty == Type::Bool { (each[0] >= 0.5).into() } else { literal(each) };
    }

    /// The other components keep the slopes that they have now.
    pub fn change_slopes(&mut self, change: impl Fn([f64; 2]) -> [f64; 2]) {
        let each = (0..parts(self.parameter.ty)).map(|part| {
            let old = slopes(&self.parameter.keys, self.index, part);
            let new = if self.parts.contains(&part) { change(old) } else { old };
            new.map(|slope| format!("{slope:.4e}").parse().unwrap_or(slope) + 0.0)
        });
        let each: Vec<[f64; 2]> = each.collect();
        self.key.slopes =
            Some([0, 1].map(|side| literal(each.iter().map(|it| it[side]).collect())));
    }
}

/// What becomes of the selected keys as they were.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Changed,
    Copied,
    Removed,
}

/// The command that changes each selected key, and the selection afterwards. A key that lands on
/// another takes its place.
pub fn edit(
    parameters: &Parameters,
    selection: &Selection,
    fate: Fate,
    change: impl Fn(&mut Picked),
) -> (Command, Selection) {
    let mut chosen: BTreeMap<&str, BTreeMap<usize, Vec<usize>>> = BTreeMap::new();
    for point in selection {
        if let Some((_, index)) = point.find(parameters) {
            chosen.entry(&point.name).or_default().entry(index).or_default().push(point.part);
        }
    }
    let (mut commands, mut after) = (Vec::new(), Selection::new());
    for (name, chosen) in chosen {
        let parameter = &parameters[name];
        let stays = |(index, _): &(usize, _)| fate == Fate::Copied || !chosen.contains_key(index);
        let staying = parameter.keys.iter().enumerate().filter(stays);
        let mut keys: Vec<Key> = staying.map(|(_, key)| key.clone()).collect();
        for (index, parts) in chosen.into_iter().filter(|_| fate != Fate::Removed) {
            let mut picked = Picked { key: parameter.keys[index].clone(), parts, parameter, index };
            change(&mut picked);
            if picked.key.frame != parameter.keys[index].frame {
                picked.key.frame = picked.key.frame.clamp(0.0, limits::FRAMES.into()) + 0.0;
            }
            after.extend(picked.parts.iter().map(|&part| Point::new(name, picked.key.frame, part)));
            keys.push(picked.key);
        }
        commands.push(Command::SetKeys { name: name.into(), keys });
    }
    (Command::All(commands), after)
}
