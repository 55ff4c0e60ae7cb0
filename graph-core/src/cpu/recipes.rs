//! How the resources that outlast a step were made, so that a saved state can make them again.
//!
//! A resource may be anything, a function included, and so is not saved itself. But it follows
//! from its builder's arguments, and from what that made before if it remembers. Those are noted
//! for what the nodes publish, for what is remembered as state, and for all that these are made of.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::base::hash::Digest;
use crate::base::packed::{self, Packed};
use crate::base::{Column, Resource};
use crate::geometry::Mesh;
use crate::geometry::field::Padded;
use crate::program::{
    Argument, Arguments, Arrays, Build, Codec, Directory, Fault, Field, Program, Reason,
};

/// The resources that stages make with no builder, or that a host supplies.
const PLAIN: [Codec; 4] =
    [Codec::of::<Arrays>(), Codec::of::<Directory>(), Codec::of::<Padded>(), Codec::of::<Mesh>()];

#[derive(Clone, Default)]
pub(crate) struct Recipes {
    /// By slot, as is the next.
    is_noted: Vec<bool>,
    latest: Vec<Option<Arc<Recipe>>>,
}

/// One run of a builder.
#[derive(Default)]
struct Recipe {
    slot: usize,
    values: Vec<u32>,
    columns: Vec<Vec<u32>>,
    resources: Vec<Part>,
    previous: Option<Resource>,
}

enum Part {
    Built(Arc<Recipe>),
    Plain(Resource),
}

/// Recipes in a file.
#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Book {
    /// Each after those that it uses.
    pages: Vec<Page>,
    /// A slot, and what it holds.
    contents: Vec<(usize, Entry)>,
}

#[derive(Deserialize, Serialize)]
struct Page {
    slot: usize,
    values: Vec<u32>,
    #[serde(with = "packed::lists")]
    columns: Vec<Vec<u32>>,
    resources: Vec<Entry>,
    previous: Option<Packed>,
}

#[derive(Deserialize, Serialize)]
enum Entry {
    Page(usize),
    /// By which of [`PLAIN`].
    Plain(usize, Packed),
    /// What a builder of an earlier program left, and this one's has not run on yet.
    Inherited(Packed),
}

#[derive(Debug, thiserror::Error)]
#[error("it does not fit the graph")]
pub(super) struct Misfit;

/// A digest of what a builder is given, by which to tell that it need not run.
pub(super) fn key(build: &Build, Arguments { list, values, resources, columns }: Arguments) -> u64 {
    let mut digest = Digest::default();
    digest.word(build.identity);
    for &argument in list {
        match argument {
            Argument::Value(index) => digest.word(values[index].into()),
            Argument::Resource(slot) => {
                digest.word(resources[slot].as_ref().map_or(0, |r| r.serial()))
            }
            Argument::Column(index) => digest.column(&columns[index]),
        }
    }
    digest.finish()
}

fn codec(build: &Build) -> Option<Codec> {
    if let Reason::State(codec) = build.builder.remembers() { Some(codec) } else { None }
}

fn by_slot(program: &Program) -> FxHashMap<usize, &Build> {
    program.builds().map(|build| (build.slot, build)).collect()
}

impl Recipes {
    pub fn new(program: &Program) -> Self {
        let mut is_noted = vec![false; program.resources];
        for (_, field) in program.publications.iter().flat_map(|it| &it.fields) {
            if let Field::Resource(slot) = *field {
                is_noted[slot] = true;
            }
        }
        for build in program.builds().rev() {
            is_noted[build.slot] |= codec(build).is_some();
            for &argument in &build.arguments {
                if let Argument::Resource(slot) = argument {
                    is_noted[slot] |= is_noted[build.slot];
                }
            }
        }
        Self { is_noted, latest: vec![None; program.resources] }
    }

    /// Call when a builder has run, with what its slot held before.
    pub fn note(&mut self, build: &Build, given: Arguments, previous: Option<&Resource>) {
        if !self.is_noted[build.slot] {
            return;
        }
        // The last one's memory is used again, unless something was made of it.
        let mut shared = self.latest[build.slot].take().unwrap_or_default();
        if Arc::get_mut(&mut shared).is_none() {
            shared = Arc::default();
        }
        let recipe = Arc::get_mut(&mut shared).expect("nothing else has it");
        (recipe.slot, recipe.previous) = (build.slot, codec(build).and(previous.cloned()));
        recipe.values.clear();
        recipe.resources.clear();
        let mut columns = 0;
        for &argument in given.list {
            match argument {
                Argument::Value(index) => recipe.values.push(given.values[index]),
                Argument::Column(index) => {
                    columns += 1;
                    recipe.columns.resize_with(recipe.columns.len().max(columns), Vec::new);
                    given.columns[index][..].clone_into(&mut recipe.columns[columns - 1]);
                }
                Argument::Resource(slot) => recipe.resources.extend(match &self.latest[slot] {
                    Some(part) => Some(Part::Built(part.clone())),
                    None => given.resources[slot].clone().map(Part::Plain),
                }),
            }
        }
        self.latest[build.slot] = Some(shared);
    }

    /// The memory that the notes take.
    pub fn bytes(&self) -> usize {
        let columns = self.latest.iter().flatten().flat_map(|recipe| &recipe.columns);
        columns.map(|column| size_of_val(&**column)).sum()
    }

    /// `None` if a stage makes a kind of resource that [`PLAIN`] lacks.
    pub fn write(&self, program: &Program, resources: &[Option<Resource>]) -> Option<Book> {
        let (builds, book, numbers) = (by_slot(program), Book::default(), FxHashMap::default());
        let mut writer = Writer { builds, book, numbers };
        for (slot, resource) in resources.iter().enumerate() {
            let codec = writer.builds.get(&slot).and_then(|build| codec(build));
            let entry = match (resource, &self.latest[slot], codec) {
                (Some(_), Some(recipe), _) => writer.add(recipe)?,
                (Some(resource), None, Some(codec)) => Entry::Inherited((codec.pack)(resource)?),
                _ => continue,
            };
            writer.book.contents.push((slot, entry));
        }
        Some(writer.book)
    }

    /// Runs the builders again. Fills the slots, and the [`key`] of each.
    pub fn read(
        &mut self,
        Book { pages, contents }: Book,
        program: &Program,
        (resources, keys): (&mut [Option<Resource>], &mut [u64]),
    ) -> Result<(), Fault> {
        let (builds, mut made) = (by_slot(program), Vec::new());
        for page in pages {
            made.push(page.follow(&builds, &made)?);
        }
        for (slot, entry) in contents {
            let build = builds.get(&slot).ok_or(Misfit)?;
            resources[slot] = Some(match entry {
                Entry::Page(number) => {
                    let made =
                        made.get(number).filter(|it| it.recipe.slot == slot).ok_or(Misfit)?;
                    (self.latest[slot], keys[slot]) = (Some(made.recipe.clone()), made.key);
                    made.resource.clone()
                }
                Entry::Inherited(packed) => unpack(codec(build), &packed)?,
                Entry::Plain(..) => return Err(Misfit.into()),
            });
        }
        Ok(())
    }
}

fn unpack(codec: Option<Codec>, packed: &Packed) -> Result<Resource, Misfit> {
    codec.and_then(|codec| (codec.unpack)(packed)).ok_or(Misfit)
}

struct Writer<'a> {
    builds: FxHashMap<usize, &'a Build>,
    book: Book,
    numbers: FxHashMap<*const Recipe, usize>,
}

impl Writer<'_> {
    fn add(&mut self, recipe: &Recipe) -> Option<Entry> {
        if let Some(&number) = self.numbers.get(&std::ptr::from_ref(recipe)) {
            return Some(Entry::Page(number));
        }
        let Recipe { slot, values, columns, resources, previous } = recipe;
        let entry = |part: &Part| match part {
            Part::Built(recipe) => self.add(recipe),
            Part::Plain(resource) => (PLAIN.iter().enumerate())
                .find_map(|(kind, codec)| Some(Entry::Plain(kind, (codec.pack)(resource)?))),
        };
        let resources = resources.iter().map(entry).collect::<Option<_>>()?;
        let previous = match previous {
            Some(previous) => Some((codec(self.builds[slot])?.pack)(previous)?),
            None => None,
        };
        let (slot, values, columns) = (*slot, values.clone(), columns.clone());
        self.numbers.insert(recipe, self.book.pages.len());
        self.book.pages.push(Page { slot, values, columns, resources, previous });
        Some(Entry::Page(self.book.pages.len() - 1))
    }
}

struct Remade {
    recipe: Arc<Recipe>,
    resource: Resource,
    key: u64,
}

impl Page {
    fn follow(self, builds: &FxHashMap<usize, &Build>, made: &[Remade]) -> Result<Remade, Fault> {
        let Self { slot, values, columns, resources: entries, previous } = self;
        let build = builds.get(&slot).ok_or(Misfit)?;
        let (mut list, mut parts, mut entries) = (Vec::new(), Vec::new(), entries.into_iter());
        let (mut words, mut copies, mut resources) = (0, Vec::new(), Vec::new());
        for &argument in &build.arguments {
            match argument {
                Argument::Value(_) => {
                    values.get(words).ok_or(Misfit)?;
                    list.push(Argument::Value(words));
                    words += 1;
                }
                Argument::Column(_) => {
                    list.push(Argument::Column(copies.len()));
                    copies.push(Column::of(columns.get(copies.len()).ok_or(Misfit)?)?);
                }
                Argument::Resource(wanted) => {
                    let (part, resource) = match entries.next().ok_or(Misfit)? {
                        Entry::Page(number) => {
                            let made = made.get(number).filter(|it| it.recipe.slot == wanted);
                            let Remade { recipe, resource, .. } = made.ok_or(Misfit)?;
                            (Part::Built(recipe.clone()), resource.clone())
                        }
                        Entry::Plain(kind, packed) => {
                            let resource = unpack(PLAIN.get(kind).copied(), &packed)?;
                            (Part::Plain(resource.clone()), resource)
                        }
                        Entry::Inherited(_) => return Err(Misfit.into()),
                    };
                    list.push(Argument::Resource(resources.len()));
                    parts.push(part);
                    resources.push(Some(resource));
                }
            }
        }
        let previous = previous.map(|packed| unpack(codec(build), &packed)).transpose()?;
        let given =
            Arguments { list: &list, values: &values, resources: &resources, columns: &copies };
        let (resource, key) = (build.builder.build(given, previous.as_ref())?, key(build, given));
        let recipe = Arc::new(Recipe { slot, values, columns, resources: parts, previous });
        Ok(Remade { recipe, resource, key })
    }
}
