//! Reads back the array attributes of the files that Floe writes.

use std::collections::BTreeMap;

use csv::StringRecord;

use super::ply::{Element, Kind};
use super::table::Attribute;
use super::write::{ARRAY_ELEMENT, ARRAY_MARK, OWNER, VALUE, unescape};
use crate::base::types::Type;

/// An attribute whose columns hold the elements of an array for each point, end to end.
#[derive(Clone, Debug, PartialEq)]
pub struct ArrayAttribute {
    pub elements: Attribute,
    pub lengths: Vec<u32>,
}

#[derive(Debug, thiserror::Error)]
pub enum BadArray {
    #[error("`{0}` must hold lists such as `[1,2,3]`, but holds `{1:.40}`")]
    Cell(String, String),
    #[error("the parts of the array `{0}` make up no vector, rotation, colour or location")]
    Parts(String),
    #[error("the parts of the array `{0}` differ in length")]
    Lengths(String),
    #[error("the elements of the array `{0}` must each name a vertex, in rising order")]
    Owners(String),
}

/// One component of an array attribute.
struct Part {
    suffix: String,
    /// Bool, integer or scalar.
    ty: Type,
    values: Vec<f64>,
}

fn join(name: &str, parts: &[Part], lengths: Vec<u32>) -> Result<ArrayAttribute, BadArray> {
    let suffixes = Vec::from_iter(parts.iter().map(|part| &*part.suffix));
    let ty = match parts {
        [whole] if whole.suffix.is_empty() => Some(whole.ty),
        _ => Type::all().find(|ty| ty.is_data() && ty.components() == suffixes),
    };
    let ty = ty.ok_or_else(|| BadArray::Parts(name.into()))?;
    let column = |(index, part): (usize, &Part)| {
        let word = |&value: &f64| match ty {
            Type::Bool => (-i32::from(value != 0.0)) as u32,
            _ if ty.is_float(index) => (value as f32).to_bits(),
            _ => value as i32 as u32,
        };
        part.values.iter().map(word).collect()
    };
    let columns = parts.iter().enumerate().map(column).collect();
    Ok(ArrayAttribute { elements: Attribute { name: name.into(), ty, columns }, lengths })
}

/// Gathers the columns of a CSV file that hold lists.
#[derive(Default)]
pub struct CsvArrays(Vec<CsvColumn>);

struct CsvColumn {
    index: usize,
    name: String,
    part: Part,
    lengths: Vec<u32>,
}

/// The attribute and the component that a heading names, if it is one of lists.
fn listed(heading: &str) -> Option<(&str, &str)> {
    let (name, suffix) = heading.rsplit_once(ARRAY_MARK)?;
    Some((name, if suffix.is_empty() { suffix } else { suffix.strip_prefix('.')? }))
}

impl CsvArrays {
    /// `headings` are as the file has them; `names`, in Floe's spelling.
    pub fn new(headings: &StringRecord, names: &[String]) -> Self {
        let columns = headings.iter().zip(names).enumerate();
        let columns = columns.filter_map(|(index, (heading, name))| {
            let (name, suffix) = listed(heading.trim()).and(listed(name))?;
            let part = Part { suffix: suffix.into(), ty: Type::Integer, values: Vec::new() };
            Some(CsvColumn { index, name: name.into(), part, lengths: Vec::new() })
        });
        Self(columns.collect())
    }

    pub fn has(&self, index: usize) -> bool {
        self.0.binary_search_by_key(&index, |column| column.index).is_ok()
    }

    pub fn push(&mut self, record: &StringRecord) -> Result<(), BadArray> {
        for CsvColumn { index, name, part, lengths } in &mut self.0 {
            let (cell, before) = (record.get(*index).unwrap_or("").trim(), part.values.len());
            let refusal = || BadArray::Cell(name.clone(), cell.into());
            let items = cell.strip_prefix('[').and_then(|cell| cell.strip_suffix(']'));
            for item in items.ok_or_else(refusal)?.trim().split_terminator(',').map(str::trim) {
                let (ty, value) = match (item.parse::<bool>(), item.parse::<i32>()) {
                    (Ok(flag), _) => (Type::Bool, flag.into()),
                    (_, Ok(whole)) => (Type::Integer, whole.into()),
                    _ => (Type::Scalar, item.parse::<f32>().map_err(|_| refusal())?.into()),
                };
                part.ty = if part.values.is_empty() { ty } else { part.ty.max(ty) };
                part.values.push(value);
            }
            lengths.push((part.values.len() - before) as u32);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<ArrayAttribute>, BadArray> {
        let mut all: BTreeMap<String, (Vec<Part>, Vec<u32>)> = BTreeMap::new();
        for CsvColumn { name, part, lengths, .. } in self.0 {
            let (parts, known) = all.entry(name.clone()).or_insert((Vec::new(), lengths.clone()));
            if *known != lengths {
                return Err(BadArray::Lengths(name));
            }
            parts.push(part);
        }
        all.into_iter().map(|(name, (parts, lengths))| join(&name, &parts, lengths)).collect()
    }
}

/// Those of a PLY file with this many vertices.
pub fn of_ply(elements: Vec<Element>, vertices: usize) -> Result<Vec<ArrayAttribute>, BadArray> {
    let read = |element: Element| {
        let name = unescape(element.name.strip_prefix(ARRAY_ELEMENT)?);
        let is_vertex = |row: &f64| (0.0..vertices as f64).contains(row);
        let owners = element.scalar(&[OWNER]).map(|owners| &owners.values);
        let Some(owners) = owners.filter(|of| of.is_sorted() && of.iter().all(is_vertex)) else {
            return Some(Err(BadArray::Owners(name)));
        };
        let mut lengths = vec![0; vertices];
        owners.iter().for_each(|&row| lengths[row as usize] += 1);
        if element.properties.iter().any(|property| property.is_list()) {
            return Some(Err(BadArray::Lengths(name)));
        }
        let parts = element.properties.into_iter().filter(|property| property.name != OWNER);
        let parts = parts.map(|property| Part {
            suffix: if property.name == VALUE { String::new() } else { property.name },
            ty: match property.kind {
                Kind::U8 => Type::Bool,
                kind if kind.is_integer() => Type::Integer,
                _ => Type::Scalar,
            },
            values: property.values,
        });
        Some(join(&name, &Vec::from_iter(parts), lengths))
    };
    elements.into_iter().filter_map(read).collect()
}
