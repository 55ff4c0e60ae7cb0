//! Floe's spelling of the headings that other programs write.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::types::Type;
use crate::document::attributes::STANDARD;

/// Attributes whose type does not depend on the numbers in the file.
const USUAL: [(&str, Type); 2] = [("normal", Type::Vector), ("lifetime", Type::Scalar)];

pub(super) const POSITION: [&str; 3] = ["position.x", "position.y", "position.z"];

/// Colours as a screen shows them, which is how other programs store them.
pub(super) const SCREEN_CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

/// What other programs write before `x`, `y` and `z`.
const PREFIXES: [(&str, &str); 8] = [
    ("", "position"),
    ("p", "position"),
    ("pos", "position"),
    ("v", "velocity"),
    ("vel", "velocity"),
    ("n", "normal"),
    ("color", "colour"),
    ("cd", "colour"),
];

/// Words that stand for an attribute only where nothing else gives it.
const SYNONYMS: [(&str, &[&str]); 6] = [
    ("position", &["points", "point", "positions", "coordinates", "coordinate", "coords", "coord"]),
    ("position", &["location", "loc", "co", "translate", "translation", "t"]),
    ("normal", &["normals", "norm"]),
    ("velocity", &["velocities"]),
    ("colour", &["colors", "colours", "col"]),
    ("orientation", &["orient"]),
];

/// A surveyor's axes, the likeliest word first.
const EASTINGS: [&str; 2] = ["easting", "east"];
const NORTHINGS: [&str; 2] = ["northing", "north"];
const ELEVATIONS: [&str; 4] = ["elevation", "elev", "altitude", "height"];

const SEPARATORS: [char; 5] = ['.', '_', ' ', '-', ':'];
const PARTS: [&str; 4] = ["x", "y", "z", "w"];

/// `Pos X (m)`, `P[0]` and `Points:0` each give `position.x`.
pub(super) fn translate(headings: &[&str]) -> Vec<String> {
    let mut names: Vec<String> = headings.iter().map(|heading| plain(heading)).collect();
    for name in &mut names {
        let usual = |(stem, part): (&str, &str)| {
            let is_named = !part.starts_with(|first: char| first.is_ascii_digit());
            is_named.then(|| component(attribute_of(stem), part)).flatten()
        };
        if let Some(standard) = split_last(name).and_then(usual) {
            *name = standard;
        }
    }
    // For each word that may stand for an attribute, the columns that would then be its parts.
    let mut readings: BTreeMap<(usize, String), Vec<(usize, String)>> = BTreeMap::new();
    for (column, name) in names.iter().enumerate() {
        if let Some((rank, word, part)) = other_reading(name) {
            readings.entry((rank, word)).or_default().push((column, part));
        }
    }
    let stem = |name: &str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    let mut given: BTreeSet<String> = names.iter().map(|name| stem(name)).collect();
    for parts in readings.into_values() {
        let attribute = stem(&parts[0].1);
        let fewest = if attribute == "position" { 2 } else { 3 };
        let most = standard_type(&attribute).map_or(3, |ty| ty.components().len());
        let most = if attribute == "rgb" { 4 } else { most };
        let has_first = parts.iter().any(|(_, part)| part.ends_with(".x") || part.ends_with(".r"));
        if has_first && (fewest..=most).contains(&parts.len()) && given.insert(attribute) {
            parts.into_iter().for_each(|(column, part)| names[column] = part);
        }
    }
    adopt_survey(&mut names);
    names
}

/// Gives the axes that are still missing from a surveyor's columns.
fn adopt_survey(names: &mut [String]) {
    let find =
        |words: &[&str]| words.iter().find_map(|word| names.iter().position(|name| name == word));
    let is_flat = find(&POSITION[2..]).is_none();
    let plan = find(&EASTINGS).zip(find(&NORTHINGS)).filter(|_| find(&POSITION[..2]).is_none());
    // Beside `x` and `y`, a height is more likely that of a thing.
    let elevation = find(if plan.is_some() { &ELEVATIONS } else { &ELEVATIONS[..3] });
    let columns = [plan.map(|plan| plan.0), plan.map(|plan| plan.1), elevation.filter(|_| is_flat)];
    for (column, axis) in columns.into_iter().zip(POSITION) {
        if let Some(column) = column {
            names[column] = axis.into();
        }
    }
}

/// In lower case, and without a unit in brackets or the dot that would hide it from users.
fn plain(heading: &str) -> String {
    let heading = heading.trim().to_lowercase();
    let heading = heading.trim_start_matches('.');
    let bracket = heading.strip_suffix([')', ']']).and_then(|rest| rest.rsplit_once(['(', '[']));
    match bracket {
        Some((name, part @ ("0" | "1" | "2" | "3" | "x" | "y" | "z" | "w" | "r" | "b"))) => {
            format!("{}:{part}", name.trim_end())
        }
        Some((name @ ("cd" | "color" | "colour"), part @ ("g" | "a"))) => format!("{name}:{part}"),
        Some((name, _)) if !name.trim().is_empty() => name.trim_end().into(),
        _ => heading.into(),
    }
}

/// All but the last letter, and that.
fn split_last(name: &str) -> Option<(&str, &str)> {
    let (stem, last) = name.split_at(name.char_indices().last()?.0);
    Some((stem.trim_end_matches(SEPARATORS), last))
}

fn attribute_of(word: &str) -> &str {
    PREFIXES.iter().find(|(short, _)| *short == word).map_or(word, |(_, full)| full)
}

fn component(attribute: &str, part: &str) -> Option<String> {
    standard_type(attribute)?.components().contains(&part).then(|| format!("{attribute}.{part}"))
}

/// A less usual way to name a part: how unusual it is, its word, and Floe's name for it.
fn other_reading(name: &str) -> Option<(usize, String, String)> {
    let known = |(word, part): (&str, &str)| {
        let synonym = SYNONYMS.iter().position(|(_, words)| words.contains(&word));
        let attribute = synonym.map_or(attribute_of(word), |rank| SYNONYMS[rank].0);
        let parts = standard_type(attribute).filter(|_| !word.is_empty())?.components();
        let index = part.parse().ok().or_else(|| PARTS.iter().position(|&known| known == part));
        let part = index.and_then(|index: usize| parts.get(index).copied()).unwrap_or(part);
        Some((synonym.map_or(0, |rank| rank + 1), word.into(), component(attribute, part)?))
    };
    // `t0`, `t1` and `t2` are no vector, but `tx` and `t:0` are parts of one.
    let is_apart = |&(word, part): &(&str, &str)| {
        part.parse::<u8>().is_err() || word.len() + part.len() < name.len()
    };
    let axis_first = name.split_at_checked(1).filter(|(axis, _)| PARTS[..3].contains(axis));
    let axis_first = axis_first.map(|(axis, word)| (word.trim_start_matches(SEPARATORS), axis));
    // ParaView numbers the parts of every array.
    let numbered = || {
        let (word, index) =
            name.rsplit_once(':').or(name.split_once('_').filter(|(word, _)| *word == "rgb"))?;
        let word = if word == "rgba" { "rgb" } else { word };
        let part = PARTS.get(index.parse::<usize>().ok()?).unwrap_or(&"beyond");
        Some((SYNONYMS.len() + 1, word.into(), format!("{word}.{part}")))
    };
    (split_last(name).filter(is_apart).and_then(known))
        .or_else(|| axis_first.filter(|(word, _)| word.len() > 1).and_then(known))
        .or_else(numbered)
}

/// Whether a column is one of a standard attribute, and so must hold numbers.
pub(super) fn is_standard(name: &str) -> bool {
    standard_type(name.rsplit_once('.').map_or(name, |(stem, _)| stem)).is_some()
}

pub(super) fn standard_type(name: &str) -> Option<Type> {
    let standard = STANDARD.iter().map(|known| (known.name, known.initial.ty()));
    standard.chain(USUAL).find(|&(known, _)| known == name).map(|(_, ty)| ty)
}
