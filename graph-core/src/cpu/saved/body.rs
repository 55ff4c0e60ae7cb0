//! The state itself, laid out for one program.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Refusal;
use crate::base::hash::Digest;
use crate::cpu::State;
use crate::cpu::recipes::{Book, Misfit};
use crate::program::{Cloud, Fault, Memory, ParameterWords, Program};

#[derive(Deserialize, Serialize)]
struct Body<'a> {
    shape: u64,
    elapsed: u64,
    stepped: bool,
    clouds: Cow<'a, [Cloud]>,
    variables: Cow<'a, Cloud>,
    memories: Cow<'a, [Memory]>,
    values: Cow<'a, [u32]>,
    parameters: Cow<'a, ParameterWords>,
    book: Book,
}

/// Tells apart the programs that two builds of one version make of a graph.
fn shape(program: &Program) -> u64 {
    let builds = Vec::from_iter(program.builds().map(|it| (it.slot, it.name, &it.arguments)));
    let Program { clouds, variables, values, memories, stages, .. } = program;
    // Not whole layouts: they hold a hash table, whose order differs between machines.
    let layouts = clouds.iter().chain([variables]);
    let layouts =
        Vec::from_iter(layouts.map(|it| (&it.name, it.is_field, it.attributes(), &it.arrays)));
    let all = (layouts, values, memories, builds, stages.len(), program.size());
    Digest::of(format!("{all:?}").as_bytes())
}

pub(super) fn write(out: impl Write, state: &State) -> io::Result<()> {
    // Every field is named, so that a new one cannot be forgotten.
    let State {
        program,
        elapsed,
        clouds,
        variables,
        memories,
        values,
        resources,
        built_from: _,
        recipes,
        parameters,
        stepped,
        is_midway: _,
    } = state;
    let book = recipes.write(program, resources);
    let body = Body {
        shape: shape(program),
        elapsed: *elapsed,
        stepped: *stepped,
        clouds: clouds.into(),
        variables: Cow::Borrowed(variables),
        memories: memories.into(),
        values: values.into(),
        parameters: Cow::Borrowed(parameters),
        book: book.ok_or_else(|| io::Error::other("the graph shows what cannot be saved"))?,
    };
    postcard::to_io(&body, out).map(drop).map_err(io::Error::other)
}

pub(super) fn read(bytes: &[u8], program: &Arc<Program>) -> Result<State, Refusal> {
    let Body {
        shape: saved,
        elapsed,
        stepped,
        clouds,
        variables,
        memories,
        values,
        parameters,
        book,
    } = postcard::from_bytes(bytes).map_err(|_| Refusal::Build)?;
    let mut state = State::default();
    state.adopt(program).map_err(|error| Refusal::Unmade(error.to_string()))?;
    let fits = saved == shape(program)
        && [clouds.len(), memories.len(), values.len()]
            == [state.clouds.len(), state.memories.len(), state.values.len()]
        && variables.len() == 1
        && parameters.fit(&program.parameters)
        && elapsed < 1 << 60;
    if !fits {
        return Err(Refusal::Build);
    }
    let clouds = clouds.into_owned().into_iter().zip(&program.clouds);
    let clouds = clouds.map(|(cloud, layout)| cloud.laid_out(layout));
    state.clouds = clouds.collect::<Option<_>>().ok_or(Refusal::Build)?;
    state.variables = variables.into_owned().laid_out(&program.variables).ok_or(Refusal::Build)?;
    (state.memories, state.values) = (memories.into_owned(), values.into_owned());
    (state.elapsed, state.stepped, state.parameters) = (elapsed, stepped, parameters.into_owned());
    let slots = (&mut *state.resources, &mut *state.built_from);
    state.recipes.read(book, program, slots).map_err(|Fault(error)| {
        match error.is::<Misfit>() {
            true => Refusal::Build,
            false => Refusal::Unmade(error.to_string()),
        }
    })?;
    Ok(state)
}
