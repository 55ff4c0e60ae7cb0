//! All that a simulation carries from one step to the next. A clone resumes to the same bits,
//! and so does one that was [saved](super::saved).

use std::any::Any;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::recipes::Recipes;
use crate::base::hash::Digest;
use crate::base::{NodePath, OutOfMemory, Resource};
use crate::document::{Datum, Literal};
use crate::program::{Clock, Cloud, Field, Memory, Program, Publication, Remembered};

#[derive(Clone, Default)]
pub struct State {
    /// The program that the rest is laid out for.
    pub(crate) program: Arc<Program>,
    /// Steps so far, pre-roll included.
    pub(crate) elapsed: u64,
    pub(crate) clouds: Vec<Cloud>,
    /// A cloud of one particle.
    pub(crate) variables: Cloud,
    pub(crate) memories: Vec<Memory>,
    pub(crate) values: Vec<u32>,
    pub(crate) resources: Vec<Option<Resource>>,
    /// A digest of the arguments that each resource was built from.
    pub(crate) built_from: Vec<u64>,
    pub(crate) recipes: Recipes,
    /// As they were in the last step.
    pub(crate) parameters: crate::program::ParameterWords,
    pub(crate) stepped: bool,
    /// Whether a frame was begun and not finished.
    pub(crate) is_midway: bool,
}

impl State {
    /// Changes to another program, keeping the particles, attributes and memories that it has too.
    pub(crate) fn adopt(&mut self, program: &Arc<Program>) -> Result<(), OutOfMemory> {
        let old = std::mem::replace(&mut self.program, program.clone());
        let mut memories =
            FxHashMap::from_iter(old.memories.iter().zip(self.memories.drain(..)).rev());
        let kept = program.memories.iter().map(|name| memories.remove(name).unwrap_or_default());
        self.memories.extend(kept);
        if !old.parameters.signature().eq(program.parameters.signature()) {
            self.parameters = Default::default();
        }
        let remembered =
            program.remembered_from(&old).map(|slot| self.resources.get(slot?)?.clone());
        self.resources = remembered.collect();
        self.built_from = vec![0; program.resources];
        self.recipes = Recipes::new(program);
        self.values = program.values.clone();
        self.stepped = false;

        self.variables.adopt(&program.variables)?;
        if self.variables.is_empty() {
            self.variables.grow(1, 1).map_err(|_| OutOfMemory(1))?;
        }
        let names = old.clouds.iter().map(|layout| &layout.name);
        let mut clouds = FxHashMap::from_iter(names.zip(std::mem::take(&mut self.clouds)));
        let mut result = Ok(());
        for layout in &program.clouds {
            let mut cloud = clouds.remove(&layout.name).unwrap_or_default();
            result = result.and(cloud.adopt(layout));
            self.clouds.push(cloud);
        }
        result
    }

    /// The clock of the next step.
    pub(crate) fn clock(&self) -> Clock {
        Clock { settings: self.program.settings, elapsed: self.elapsed }
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// The last frame that was simulated; 0 before the first.
    pub fn frame(&self) -> u32 {
        (self.clock().frame() - 1).clamp(0, u32::MAX.into()) as u32
    }

    /// In running order.
    pub fn clouds(&self) -> &[Cloud] {
        &self.clouds
    }

    pub fn cloud(&self, name: &str) -> Option<&Cloud> {
        self.clouds.iter().find(|cloud| cloud.name() == name)
    }

    pub fn variable(&self, name: &str) -> Option<Datum> {
        self.variables.value(name, 0)
    }

    pub fn variables(&self) -> impl Iterator<Item = (&str, Datum)> {
        let all = self.variables.attributes();
        all.filter_map(|kept| Some((&*kept.name, self.variable(&kept.name)?)))
    }

    /// Covers every attribute of every particle, in id order.
    pub fn hash(&self) -> u64 {
        let mut digest = Digest::default();
        self.clouds.iter().for_each(|cloud| cloud.digest(&mut digest));
        digest.finish()
    }

    /// The memory that a clone takes. Resources are shared, and not counted.
    pub fn bytes(&self) -> usize {
        let clouds = self.clouds.iter().map(Cloud::bytes);
        clouds.chain(self.memories.iter().map(Memory::bytes)).sum::<usize>()
            + self.recipes.bytes()
            + size_of_val(&*self.values)
    }

    /// What the nodes that ran in the last step published, in running order.
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        let shown =
            |publication: &&Publication| self.stepped && self.values[publication.shown] != 0;
        let publications = self.program.publications.iter().filter(shown);
        publications.map(|publication| Record { state: self, publication })
    }

    /// What the actions that keep a `T` have left since the state was made or loaded.
    pub fn remembered<T: Remembered>(&self) -> impl Iterator<Item = &T> {
        self.memories.iter().flat_map(Memory::and_rounds).filter_map(Memory::peek)
    }
}

/// What one node published: how to draw something, a result, a judged expectation.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    state: &'a State,
    publication: &'a Publication,
}

impl<'a> Record<'a> {
    pub fn kind(&self) -> &'static str {
        self.publication.kind
    }

    pub fn node(&self) -> &'a NodePath {
        &self.state.program.sites[self.publication.site].0
    }

    /// The cloud in whose steps the node ran.
    pub fn cloud(&self) -> &'a Cloud {
        &self.state.clouds[self.publication.cloud]
    }

    fn field(&self, name: &str) -> Option<&'a Field> {
        self.publication.fields.iter().find(|(known, _)| known == name).map(|(_, field)| field)
    }

    /// The fields that are neither settings nor resources.
    pub fn data(&self) -> impl Iterator<Item = (&'a str, Datum)> + use<'a> {
        let values = &self.state.values;
        self.publication.fields.iter().filter_map(|(name, field)| match field {
            Field::Data(ty, at) => Some((&**name, Datum::from_words(*ty, |i| values[at[i]]))),
            _ => None,
        })
    }

    pub fn datum(&self, name: &str) -> Option<Datum> {
        self.data().find(|&(known, _)| known == name).map(|(_, datum)| datum)
    }

    /// A scalar (`N` = 1), a vector (3), or a colour or rotation (4).
    pub fn floats<const N: usize>(&self, name: &str) -> Option<[f32; N]> {
        let datum = self.datum(name).filter(|datum| datum.ty().is_float(0))?;
        let words = datum.words().map(f32::from_bits);
        words[..datum.ty().components().len()].try_into().ok()
    }

    pub fn scalar(&self, name: &str) -> Option<f32> {
        self.floats(name).map(|[value]| value)
    }

    pub fn integer(&self, name: &str) -> Option<i32> {
        if let Datum::Integer(value) = self.datum(name)? { Some(value) } else { None }
    }

    /// False if there is no such field.
    pub fn flag(&self, name: &str) -> bool {
        self.datum(name) == Some(Datum::Bool(true))
    }

    pub fn setting(&self, name: &str) -> Option<&'a Literal> {
        if let Field::Setting(literal) = self.field(name)? { Some(literal) } else { None }
    }

    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.setting(name)?.as_text()
    }

    pub fn resource<T: Any + Send + Sync>(&self, name: &str) -> Option<Arc<T>> {
        let &Field::Resource(slot) = self.field(name)? else { return None };
        self.state.resources[slot].as_ref()?.get_shared()
    }
}
