//! An attribute that has a value for all of a prim, or for each of its points, faces or corners.

use glam::DVec3;

use super::Stage;
use super::prim::{Attribute, Stored, Value};
use super::types::Numbers;
use crate::base::memory;
use crate::io::error::{ReadError, Result, refuse};

#[derive(Clone, Copy, PartialEq)]
pub enum Each {
    Prim,
    Face,
    Point,
    Corner,
}

pub struct Primvar {
    /// As the file has it.
    pub name: String,
    pub numbers: Numbers,
    /// `None` where the file does not say, as writers often forget to.
    pub each: Option<Each>,
    /// Whether it has a list for each point.
    pub has_lists: bool,
    values: Attribute,
    indices: Option<Attribute>,
}

impl Primvar {
    /// The first of these that the prim has, and that holds numbers.
    pub fn find(stage: &Stage, prim: usize, names: &[&str]) -> Result<Option<Self>> {
        let found = names.iter().find_map(|&name| {
            let values = stage.attribute(prim, name)?;
            Some((name, values, values.numbers?))
        });
        let Some((name, values, numbers)) = found else { return Ok(None) };
        let each = match &*stage.layer.word(&values.metadata, "interpolation")? {
            "constant" => Some(Each::Prim),
            "uniform" => Some(Each::Face),
            "vertex" | "varying" => Some(Each::Point),
            "faceVarying" => Some(Each::Corner),
            _ => None,
        };
        let has_lists = stage.layer.number(&values.metadata, "elementSize")? > Some(1.0);
        let indices = stage.attribute(prim, &format!("{name}:indices")).cloned();
        let (name, values) = (name.into(), values.clone());
        Ok(Some(Self { name, numbers, each, has_lists, values, indices }))
    }

    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        [&self.values].into_iter().chain(&self.indices)
    }

    /// See [`Attribute::around`].
    pub fn around(&self, time: f64) -> &[(f64, Stored)] {
        self.values.around(time)
    }

    pub fn vectors(&self, stage: &Stage, time: f64, may_blend: bool) -> Result<Vec<DVec3>> {
        if self.numbers.width != 3 {
            refuse!("`{}` must hold vectors of three parts", self.name);
        }
        let parts = self.at(stage, time, may_blend)?.floats();
        Ok(parts.chunks_exact(3).map(DVec3::from_slice).collect())
    }

    /// Whether it has samples, and they all lie on one side of a time.
    pub fn is_outside(&self, time: f64) -> bool {
        let ends = self.values.samples.first().zip(self.values.samples.last());
        ends.is_some_and(|(first, last)| time < first.0 || time > last.0)
    }

    /// Between two samples it is a blend, if it may be. Any indices have been followed.
    pub fn at(&self, stage: &Stage, time: f64, may_blend: bool) -> Result<Value> {
        let read = || {
            let value = match may_blend && !self.indices.as_ref().is_some_and(Attribute::varies) {
                true => stage.layer.blended(&self.values, time)?,
                false => stage.layer.held(Some(&self.values), time)?,
            };
            let indices = stage.layer.held(self.indices.as_ref(), time)?.integers();
            match value {
                Value::Floats(all) => self.follow(all, &indices).map(Value::Floats),
                Value::Integers(all) => self.follow(all, &indices).map(Value::Integers),
                Value::Words(_) => Ok(Value::NONE),
            }
        };
        read().map_err(|cause: ReadError| cause.after(format!("`{}`:", self.name)))
    }

    fn follow<T: Copy>(&self, all: Vec<T>, indices: &[i64]) -> Result<Vec<T>> {
        let width = self.numbers.width;
        if !all.len().is_multiple_of(width) {
            refuse!("its numbers do not make up values of {width} parts");
        } else if indices.is_empty() || all.is_empty() {
            return Ok(all);
        }
        memory::ask(indices.len(), width * size_of::<T>())?;
        let mut followed = Vec::with_capacity(indices.len() * width);
        for &index in indices {
            let value = usize::try_from(index).ok().and_then(|at| all.chunks_exact(width).nth(at));
            let Some(value) = value else {
                refuse!("it has the index {index}, but only {} values", all.len() / width)
            };
            followed.extend_from_slice(value);
        }
        Ok(followed)
    }
}
