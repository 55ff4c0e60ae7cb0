//! From the named columns of a file to attributes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::arrays::ArrayAttribute;
use super::column::{Column, Fault};
use super::headings::{POSITION, is_standard, standard_type};
use super::table::{Attribute, Table};
use super::{Purpose, foreign, ids};
use crate::base::memory;
use crate::base::types::Type;
use crate::io::error::{ReadError, Result, refuse};

/// The hidden attribute that holds what rounding took from each position of a [`Far`] file.
pub const REMAINDER: &str = ".file remainder";
/// Rounding a coordinate by less than this loses no detail: a millimetre, in metres.
pub const DETAIL: f64 = 0.001;

/// All that a file holds.
#[derive(Clone, Debug)]
pub struct PointFile {
    pub table: Arc<Table>,
    pub arrays: Vec<ArrayAttribute>,
    /// Only of a [cache's frame](super::Purpose::Frame) that has a column of them.
    pub ids: Option<Vec<u64>>,
    /// Whether Floe wrote it.
    pub is_ours: bool,
    pub far: Option<Far>,
    /// What the table lacks. Whoever uses it must report these, or have been told to skip them.
    pub unreadable: Vec<Unreadable>,
    /// The box round the finite positions.
    pub bounds: [DVec3; 2],
}

/// Says of a file that its positions have more digits than an `f32`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Far {
    /// The most that rounding moves a coordinate.
    pub error: f64,
}

/// A column that cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{place}, column `{heading}`: {cause}")]
pub struct Unreadable {
    /// The attribute that it would have given, or been a part of.
    pub attribute: String,
    pub heading: String,
    place: Place,
    cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Place {
    #[error("line {0}")]
    Line(usize),
    #[error("the header")]
    Header,
    #[error("vertex {0}")]
    Vertex(usize),
}

impl Unreadable {
    /// Whether the list in a Skip port names it.
    pub fn is_skipped(&self, skip: &str) -> bool {
        is_skipped(skip, &self.attribute) || is_skipped(skip, &self.heading)
    }

    fn refusal(&self) -> ReadError {
        let line = if let Place::Line(line) = self.place { Some(line) } else { None };
        ReadError { line, ..ReadError::new(self) }
    }
}

/// Whether a name is in a list with commas, in any letter case.
pub fn is_skipped(skip: &str, name: &str) -> bool {
    skip.split(',').any(|word| word.trim().to_lowercase() == name.to_lowercase())
}

impl PointFile {
    /// The table, if it lacks nothing.
    pub fn whole(self) -> Result<Table> {
        if let Some(column) = self.unreadable.first() {
            return Err(column.refusal());
        }
        let mut table = Arc::unwrap_or_clone(self.table);
        table.attributes.retain(|attribute| attribute.name != REMAINDER);
        Ok(table)
    }

    /// The middle of the points, on whole numbers if they are [`Far`].
    pub fn centre(&self) -> Vec3 {
        let centre = self.bounds[0].midpoint(self.bounds[1]);
        if self.far.is_some() { centre.round().as_vec3() } else { centre.as_vec3() }
    }

    /// The detail that the points would lose if they were moved by `offset`, and would keep
    /// nearer to the origin.
    pub fn loss(&self, offset: Vec3) -> Option<Far> {
        let reach = |offset: Vec3| {
            let [min, max] = self.bounds.map(|corner| (corner + offset.as_dvec3()).abs());
            min.max(max).max_element()
        };
        let error = reach(offset) * f64::from(f32::EPSILON) / 2.0;
        self.far.filter(|far| {
            far.error.min(error) > DETAIL && reach(offset) > 8.0 * reach(-self.centre())
        })
    }
}

/// `place` names a row, or the header. `is_ours` says that the numbers were a cloud's.
pub fn assemble(
    rows: usize,
    mut columns: Vec<Column>,
    is_ours: bool,
    purpose: Purpose,
    place: impl Fn(Option<usize>) -> Place,
) -> Result<PointFile> {
    // For the table, with the parts that the file leaves out.
    memory::ask(rows, 32 + 4 * columns.len())?;
    let ids = (purpose == Purpose::Frame).then(|| ids::take(&mut columns)).flatten();
    let (ids, bad_ids) = match ids.transpose() {
        Ok(ids) => (ids, None),
        Err((heading, Fault { row, cause })) => {
            (None, Some(Unreadable { attribute: "id".into(), heading, place: place(row), cause }))
        }
    };
    if !is_ours {
        foreign::adopt(&mut columns);
    }
    columns.retain(|column| column.name != "id");
    let mut unreadable = Vec::new();
    for column in &mut columns {
        if column.name.contains(char::REPLACEMENT_CHARACTER) && !is_ours {
            let cause = "the heading is not UTF-8, and nothing says which encoding it has; \
                         save the file as UTF-8";
            column.fault = Some(Fault { row: None, cause: cause.into() });
        } else if !is_standard(&column.name) {
            column.keep_whole_numbers();
        }
        if let Some(Fault { row, cause }) = column.fault.take() {
            let (attribute, heading) = (stem(&column.name).into(), column.heading.clone());
            unreadable.push((row, Unreadable { attribute, heading, place: Place::Header, cause }));
        }
    }
    unreadable.sort_by_key(|&(row, _)| row);
    let located = |(row, column)| Unreadable { place: place(row), ..column };
    if let Some(at) = unreadable.iter().position(|(_, column)| column.attribute == "position") {
        return Err(located(unreadable.swap_remove(at)).refusal());
    }
    let lost: BTreeSet<&str> = unreadable.iter().map(|(_, column)| &*column.attribute).collect();
    columns.retain(|column| !lost.contains(stem(&column.name)));

    let axes = POSITION.map(|axis| columns.iter().find(|column| column.name == axis));
    let axes = axes.map(|column| column.map_or(&[][..], |column| &column.values));
    let bounds = [f64::min, f64::max].map(|extreme| {
        let finite = axes.map(|values| values.iter().copied().filter(|value| value.is_finite()));
        DVec3::from(finite.map(|values| values.reduce(extreme).unwrap_or(0.0)))
    });
    let error = axes.iter().copied().flatten().fold(0.0, |most, &v| remainder(v).abs().max(most));
    let are_single = || axes.iter().copied().flatten().all(|&v| is_single(v));
    let far = (error > DETAIL / 16.0 && !is_ours && !are_single()).then_some(Far { error });
    let remainders = far.map(|_| {
        let word = |value: Option<&f64>| value.map_or(0, |&v| (remainder(v) as f32).to_bits());
        let columns = axes.map(|values| (0..rows).map(|row| word(values.get(row))).collect());
        Attribute { name: REMAINDER.into(), ty: Type::Vector, columns: columns.into() }
    });
    let mut attributes = group(rows, columns)?;
    attributes.extend(remainders);
    let unreadable = unreadable.into_iter().map(located).chain(bad_ids).collect();
    Ok(PointFile {
        table: Arc::new(Table { rows, attributes }),
        arrays: Vec::new(),
        ids,
        is_ours,
        far,
        unreadable,
        bounds,
    })
}

/// Whether a number may have been printed from 32 bits, and so has no more detail to lose.
pub fn is_single(value: f64) -> bool {
    (value as f32).to_string().parse() == Ok(value)
}

/// What rounding to 32 bits takes from a number, or 0 if that is not finite.
pub fn remainder(value: f64) -> f64 {
    Some(value - f64::from(value as f32)).filter(|rest| rest.is_finite()).unwrap_or(0.0)
}

/// The attribute that a column is a part of, if it is named as one.
fn stem(name: &str) -> &str {
    let is_part = |(_, part): &(&str, &str)| part.len() == 1 || *part == "triangle";
    name.rsplit_once('.').filter(is_part).map_or(name, |(stem, _)| stem)
}

/// Groups columns such as `spin.x`, `spin.y` and `spin.z` into attributes, in the file's order.
fn group(rows: usize, columns: Vec<Column>) -> Result<Vec<Attribute>> {
    let order: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
    let mut left = BTreeMap::new();
    for column in columns {
        if let Some(Column { name, .. }) = left.insert(column.name.clone(), column) {
            refuse!("two columns both give `{name}`; remove or rename one");
        }
    }
    let mut attributes = Vec::new();
    let mut names = BTreeSet::new();
    for heading in order {
        let attribute = if let Some((stem, ty)) = group_of(&heading, &left) {
            let columns = ty.components().iter().map(|&part| {
                let column = left.remove(&format!("{stem}.{part}"));
                component(column, part, rows)
            });
            Attribute { name: stem.into(), ty, columns: columns.collect() }
        } else if let Some(column) = left.remove(&heading) {
            let ty = match standard_type(&heading) {
                Some(Type::Scalar) => Type::Scalar,
                Some(ty) => {
                    let first = ty.components()[0];
                    refuse!(
                        "`{heading}` is a {ty}, so it needs a column for each part: \
                         `{heading}.{first}` and so on"
                    );
                }
                None => column.ty,
            };
            Attribute { name: heading, ty, columns: vec![column.words(ty)] }
        } else {
            continue;
        };
        if !names.insert(attribute.name.clone()) {
            let name = attribute.name;
            refuse!("`{name}` is given both whole and in parts; rename one");
        }
        attributes.push(attribute);
    }
    if !names.contains("position") {
        return Err("there are no positions; name them `x`, `y` and `z`".into());
    }
    Ok(attributes)
}

/// The attribute of several components that `heading` is a part of.
fn group_of<'a>(heading: &'a str, left: &BTreeMap<String, Column>) -> Option<(&'a str, Type)> {
    let (stem, part) = heading.rsplit_once('.').filter(|_| left.contains_key(heading))?;
    let needs = [(Type::Rotation, 4), (Type::Vector, 2), (Type::Colour, 3), (Type::Location, 3)];
    let complete = |&(ty, parts): &(Type, usize)| {
        ty.components()[..parts].iter().all(|part| left.contains_key(&format!("{stem}.{part}")))
    };
    let ty = standard_type(stem).or_else(|| needs.into_iter().find(complete).map(|(ty, _)| ty))?;
    (!part.is_empty() && ty.components().contains(&part)).then_some((stem, ty))
}

fn component(column: Option<Column>, part: &str, rows: usize) -> Vec<u32> {
    match column {
        Some(column) => column.words(if part == "triangle" { Type::Integer } else { Type::Scalar }),
        None => vec![f32::from(matches!(part, "a" | "w")).to_bits(); rows],
    }
}
