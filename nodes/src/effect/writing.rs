//! A host's own arrays, written into a cloud between two frames.

use std::ops::Range;

use floe_graph_core::base::problem::did_you_mean;
use floe_graph_core::base::types::Type;
use floe_graph_core::base::{Word, hash};
use floe_graph_core::document::attributes::{BORN, KEY, spelt};
use floe_graph_core::program::{Attribute, Cloud};

use super::{Effect, Error};

/// Stands for the emitter, in the random keys of particles that a host adds.
const HOST: u32 = 0x686f_7374;

/// The values of one attribute: all parts of the first particle's, then those of the next.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Values<'a> {
    /// For a scalar, a vector, a colour or a rotation.
    Floats(&'a [f32]),
    /// For an integer, a bool, which is true unless it is 0, or a reference, as an id or -1.
    Integers(&'a [i32]),
}

impl<'a> From<&'a [f32]> for Values<'a> {
    fn from(values: &'a [f32]) -> Self {
        Self::Floats(values)
    }
}

impl<'a, const N: usize> From<&'a [[f32; N]]> for Values<'a> {
    fn from(rows: &'a [[f32; N]]) -> Self {
        Self::Floats(rows.as_flattened())
    }
}

impl<'a> From<&'a [i32]> for Values<'a> {
    fn from(values: &'a [i32]) -> Self {
        Self::Integers(values)
    }
}

impl Effect {
    /// Replaces an attribute of every particle of a cloud, or of every voxel of a field. On an
    /// error, nothing changes.
    pub fn write<'a>(
        &mut self,
        cloud: &str,
        attribute: &str,
        values: impl Into<Values<'a>>,
    ) -> Result<(), Error> {
        let (values, cloud) = (values.into(), self.cloud_mut(cloud)?);
        let attribute = check(cloud, attribute, values, cloud.len())?;
        store(cloud, &attribute, 0..cloud.len(), values);
        self.is_written = true;
        Ok(())
    }

    /// Adds particles to a cloud, and gives their ids. They are newborn in the next frame, but no
    /// emitter's On Birth runs for them: an attribute that is not given starts at its default. On an
    /// error, nothing changes.
    pub fn add(
        &mut self,
        cloud: &str,
        count: usize,
        attributes: &[(&str, Values)],
    ) -> Result<Range<u64>, Error> {
        let (limit, cloud) = (self.simulation.particle_limit(), self.cloud_mut(cloud)?);
        if cloud.is_field() {
            let name = cloud.name();
            return Err(Error::new(format!(
                "`{name}` is a field, whose voxels follow from its size"
            )));
        }
        let checked = attributes.iter().map(|&(name, values)| check(cloud, name, values, count));
        let (checked, first) = (checked.collect::<Result<Vec<_>, _>>()?, cloud.born());
        let rows = cloud.grow(count as u64, limit).map_err(|why| Error::new(why.to_string()))?;
        let mut mark = |name, word: &dyn Fn(u64) -> u32| {
            if let Some(column) = cloud.attribute(name).map(|found| found.first_column) {
                let words = cloud.column_mut(column)[rows.clone()].iter_mut();
                words.zip(first..).for_each(|(to, id)| *to = word(id));
            }
        };
        mark(KEY, &|id| hash::pair(id as u32, HOST));
        // As if born after every emitter of the last step.
        mark(BORN, &|_| (-i32::MAX).word());
        for (attribute, &(_, values)) in checked.iter().zip(attributes) {
            store(cloud, attribute, rows.clone(), values);
        }
        cloud.settle();
        self.is_written = true;
        Ok(first..first + count as u64)
    }

    fn cloud_mut(&mut self, name: &str) -> Result<&mut Cloud, Error> {
        self.named(name)?;
        let mut clouds = self.simulation.clouds_mut().iter_mut();
        Ok(clouds.find(|cloud| cloud.name() == name).expect("it was just found"))
    }
}

fn check(cloud: &Cloud, name: &str, values: Values, rows: usize) -> Result<Attribute, Error> {
    let refuse = |why: String| Error::new(format!("`{name}` of `{}`: {why}", cloud.name()));
    let Some(attribute) = cloud.attributes().find(|known| known.name == spelt(name)) else {
        let hint = did_you_mean(name, cloud.attributes().map(|known| &*known.name));
        return Err(refuse(format!("no node sets it, so it is not kept; add a Set for it{hint}")));
    };
    let (ty, parts) = (attribute.ty, attribute.columns().len());
    if ty == Type::Location || (cloud.is_field() && attribute.name == "position") {
        return Err(refuse("only the graph can set it".into()));
    }
    let count = match values {
        Values::Floats(all) if ty.is_float(0) => match all.iter().position(|it| !it.is_finite()) {
            Some(at) => return Err(refuse(format!("row {} has {}", at / parts, all[at]))),
            None => all.len(),
        },
        Values::Integers(all) if !ty.is_float(0) => all.len(),
        Values::Floats(_) => return Err(refuse(format!("it is {ty}, which takes whole numbers"))),
        Values::Integers(_) => return Err(refuse(format!("it is {ty}, which takes floats"))),
    };
    if Some(count) != rows.checked_mul(parts) {
        return Err(refuse(format!(
            "it takes {parts} numbers for each of {rows} rows, and not {count} in all"
        )));
    }
    Ok(attribute.clone())
}

fn store(cloud: &mut Cloud, attribute: &Attribute, rows: Range<usize>, values: Values) {
    let parts = attribute.columns().len();
    for (part, column) in attribute.columns().enumerate() {
        for (row, word) in cloud.column_mut(column)[rows.clone()].iter_mut().enumerate() {
            *word = match (values, attribute.ty) {
                (Values::Floats(all), _) => all[row * parts + part].word(),
                (Values::Integers(all), Type::Bool) => (all[row] != 0).word(),
                (Values::Integers(all), _) => all[row].word(),
            };
        }
    }
}
