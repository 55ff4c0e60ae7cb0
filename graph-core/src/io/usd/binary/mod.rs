//! USD's binary format, which it calls a crate, usually `.usdc`.
//!
//! A table of contents leads to lists: of words, of fields that each name a value, of runs of
//! fields, of paths, and of specs that each give a path a run.

mod cursor;
mod value;

use std::collections::BTreeMap;

use cursor::{Cursor, item, unsigned};

use super::prim::{Attribute, DEEPEST, Metadata, Name, Prim, Samples, Stored};
use super::types::Numbers;
use crate::base::memory;
use crate::io::error::{Result, refuse};
use crate::io::parts::{Parts, cut_short};

/// Kinds of spec.
const ATTRIBUTE: i64 = 1;
const PRIM: i64 = 6;
const ROOT: i64 = 7;
const RELATIONSHIP: i64 = 8;
/// Fields on one spec.
const MOST_FIELDS: usize = 256;
/// The most that a path or a spec takes in memory, without its fields.
const SPEC_BYTES: usize = 512;

/// What values refer to.
pub struct Tables {
    /// The format's minor version.
    version: u8,
    tokens: Vec<Name>,
    /// Each is a token's number.
    strings: Vec<u32>,
}

/// One step of a path. Parents come first.
struct Step {
    /// The number that specs know it by.
    path: i64,
    parent: usize,
    token: u64,
    depth: usize,
}

pub fn open(parts: &Parts) -> Result<(Tables, Vec<Prim>)> {
    let mut file = Cursor { parts, at: 8 };
    let [major, version, ..] = file.count()?.to_le_bytes();
    if major != 0 || version < 4 {
        refuse!(
            "it has version {major}.{version} of the binary format; export it again, or as text"
        );
    }
    file.at = file.count()?;
    let contents = file.count().and_then(|count| file.bytes(count, 32))?;
    let section = |name: &str| {
        let is_it =
            |entry: &&[u8]| entry[..16].split(|&byte| byte == 0).next() == Some(name.as_ref());
        let entry = contents.chunks(32).find(is_it).ok_or_else(cut_short)?;
        let mut section = Cursor { parts, at: unsigned(&entry[16..24]) };
        section.count().map(|count| (section, count))
    };

    let (mut from, _) = section("TOKENS")?;
    let tokens = from.count().and_then(|size| from.decompressed(size))?;
    memory::ask(tokens.len(), 48)?;
    let tokens = tokens.split(|&byte| byte == 0).map(|it| String::from_utf8_lossy(it).into());
    let (mut from, count) = section("STRINGS")?;
    let strings = from.bytes(count, 4)?.chunks(4).map(|it| unsigned(it) as u32).collect();
    let tables = Tables { version, tokens: tokens.collect(), strings };

    let (mut from, count) = section("FIELDS")?;
    let (names, values) = (from.integers(count, 4)?, from.decompressed(count * 8)?);
    let (mut from, count) = section("FIELDSETS")?;
    let runs = from.integers(count, 4)?;
    let fields = |start: i64| -> Result<Metadata> {
        let run = runs.get(start as usize..).ok_or_else(cut_short)?;
        let field = |&index: &i64| {
            let value = unsigned(item(values.as_chunks::<8>().0, index)?);
            Ok((item(&tables.tokens, *item(&names, index)?)?.clone(), Stored(value, 0)))
        };
        run.iter().take(MOST_FIELDS).take_while(|&&index| index != -1).map(field).collect()
    };

    let steps = steps(section("PATHS")?.0)?;
    let (mut from, count) = section("SPECS")?;
    let [paths, starts, kinds] = [(); 3].map(|()| from.integers(count, 4));
    memory::ask(count as usize, SPEC_BYTES)?;
    let specs = BTreeMap::from_iter(paths?.into_iter().zip(kinds?.into_iter().zip(starts?)));

    let mut reader = Reader { tables: &tables, parts, samples: BTreeMap::new(), total: 0 };
    // For each step, its prim. What lies within a variant has none.
    let (mut prims, mut owners) = (Vec::<Prim>::new(), Vec::<Option<usize>>::new());
    for Step { path, parent, token, .. } in steps {
        let (parent, mut own) = (owners.get(parent).copied().flatten(), None);
        let name = || item(&tables.tokens, token).cloned();
        match (specs.get(&path), parent) {
            (Some(&(ROOT, start)), _) if owners.is_empty() => {
                own = Some(0);
                prims.push(Prim { is_defined: true, metadata: fields(start)?, ..Prim::default() });
            }
            (Some(&(PRIM, start)), Some(parent)) => {
                let (metadata, index) = (fields(start)?, prims.len());
                own = Some(index);
                prims[parent].children.push(index);
                let kind = reader.word(&metadata, "typeName")?;
                let is_defined = metadata.get("specifier").is_some_and(|it| it.0 as u32 == 0);
                let name = name()?;
                prims.push(Prim { name, parent, kind, is_defined, metadata, ..Prim::default() });
            }
            (Some(&(ATTRIBUTE | RELATIONSHIP, start)), Some(parent)) => {
                prims[parent].attributes.insert(name()?, reader.attribute(fields(start)?)?);
            }
            _ => {}
        }
        owners.push(own);
    }
    if prims.is_empty() {
        return Err(cut_short());
    }
    for index in 0..prims.len() {
        let listed = prims[index].metadata.get("primChildren");
        let Some(listed) = listed.filter(|_| prims[index].children.len() > 1) else { continue };
        let listed = tables.value(parts, listed.0)?.words();
        reader.spend(listed.len())?;
        let places = BTreeMap::from_iter(listed.into_iter().zip(0..));
        let mut children = std::mem::take(&mut prims[index].children);
        children.sort_by_key(|&child| places.get(&prims[child].name));
        prims[index].children = children;
    }
    Ok((tables, prims))
}

/// The file lists the tree depth first, with a number that says whether a child and a sibling
/// follow.
fn steps(mut from: Cursor) -> Result<Vec<Step>> {
    let count = from.count()?;
    let [paths, tokens, jumps] = [(); 3].map(|()| from.integers(count, 4));
    memory::ask(count as usize, SPEC_BYTES)?;
    let (mut steps, mut parent, mut waiting) = (Vec::<Step>::new(), 0, Vec::new());
    for ((path, token), jump) in paths?.into_iter().zip(tokens?).zip(jumps?) {
        let depth = steps.get(parent).map_or(0, |parent| parent.depth + 1);
        if depth > DEEPEST + 1 {
            refuse!("its prims are nested more than {DEEPEST} deep");
        }
        steps.push(Step { path, parent, token: token.unsigned_abs(), depth });
        let (has_child, has_sibling) = (jump > 0 || jump == -1, jump >= 0);
        if has_child {
            waiting.extend(has_sibling.then_some(parent));
            parent = steps.len() - 1;
        } else if !has_sibling {
            parent = waiting.pop().unwrap_or(0);
        }
    }
    Ok(steps)
}

struct Reader<'a> {
    tables: &'a Tables,
    parts: &'a Parts,
    /// Attributes may share their samples.
    samples: BTreeMap<u64, Samples>,
    /// Of the items in the lists read so far.
    total: u64,
}

impl Reader<'_> {
    fn word(&self, metadata: &Metadata, key: &str) -> Result<Name> {
        let Some(stored) = metadata.get(key) else { return Ok(Name::default()) };
        Ok(self.tables.value(self.parts, stored.0)?.words().pop().unwrap_or_default())
    }

    /// Lists that overlap could make work out of all proportion to the file.
    fn spend(&mut self, items: usize) -> Result<()> {
        self.total += items as u64;
        if self.total > 64 * self.parts.len() { Err(cut_short()) } else { Ok(()) }
    }

    fn attribute(&mut self, metadata: Metadata) -> Result<Attribute> {
        let numbers = Numbers::named(&self.word(&metadata, "typeName")?);
        let samples = match metadata.get("timeSamples") {
            None => Samples::default(),
            Some(stored) if let Some(known) = self.samples.get(&stored.0) => known.clone(),
            Some(stored) => {
                let samples = self.tables.samples(self.parts, stored.0)?;
                self.spend(16 * samples.len())?;
                self.samples.entry(stored.0).or_insert(samples).clone()
            }
        };
        Ok(Attribute { numbers, metadata, samples })
    }
}
