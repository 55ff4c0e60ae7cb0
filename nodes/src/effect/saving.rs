//! An effect's state as bytes, and back.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError};

use floe_graph_core::cpu::saved::{self, Origin, Refusal, Saved};
use floe_graph_core::document::{Datum, Document, Event, Literal};
use floe_graph_core::program::Program;
use serde::{Deserialize, Serialize};

use super::given::Noted;
use super::{Chosen, Effect, Error};
use crate::played::Played;

/// What a host has done to the effect. A state from the command line has none of this.
#[derive(Deserialize, Serialize)]
struct Notes {
    host: Option<Host>,
}

#[derive(Default, Deserialize, Serialize)]
struct Host {
    /// The values that had been set when the state's own program was compiled, when the program
    /// for the next step was, and by now.
    values: [Chosen; 3],
    played: Vec<(String, u32, Literal)>,
    sent: Vec<Event>,
    is_written: bool,
    is_forgetful: bool,
    given: BTreeMap<String, Noted>,
}

impl Effect {
    /// All that [`Self::load_state`] needs to go on from here to the same bits, in another process
    /// or on another machine. Fails after a step that has failed.
    pub fn save_state(&self) -> Result<Vec<u8>, Error> {
        let values = [self.stepped_with.clone(), self.compiled_with.clone(), self.values()];
        let host = Host {
            values,
            played: self.played.entries(),
            sent: self.sent.clone(),
            is_written: self.is_written,
            is_forgetful: self.is_forgetful,
            given: self.given.iter().map(|(name, it)| (name.clone(), it.noted())).collect(),
        };
        let inputs = &mut **self.inputs.lock().unwrap_or_else(PoisonError::into_inner);
        let origin = Origin::new(&self.document, self.assets.folder(), inputs);
        let mut bytes = Vec::new();
        saved::write(&mut bytes, self.simulation.state(), &origin, &Notes { host: Some(host) })
            .map_err(|cause| Error::new(format!("the state cannot be saved: {cause}")))?;
        Ok(bytes)
    }

    /// Goes to a state that [`Self::save_state`] gave, with the values that had been set and the
    /// events that had been sent. It also takes a file of `floe run --state`, once the parameters
    /// are those of that run.
    ///
    /// A state of another graph, other files or another release of Floe is refused, and so is a
    /// damaged one. Nothing changes then.
    pub fn load_state(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let refused = |why: Refusal| Error::new(format!("the state cannot be used: {why}"));
        let saved = Saved::read(bytes).map_err(refused)?;
        let notes = Notes::deserialize(&saved.notes).map_err(|_| refused(Refusal::Build))?;
        let Host {
            values: [stepped, compiled, now],
            played,
            sent,
            is_written,
            is_forgetful,
            given,
        } = notes.host.unwrap_or_else(|| {
            let values = self.values();
            let played = values.iter().map(|(name, to)| (name.clone(), 1, to.clone()));
            let played = played.collect();
            Host { values: [(); 3].map(|()| values.clone()), played, ..Host::default() }
        });
        let as_noted = |(name, noted): (&String, &Noted)| {
            let same = self.given.get(name).and_then(|it| it.as_noted(noted));
            let why = format!("the state cannot be used: first give `{name}` what it had then");
            Ok((name.clone(), same.ok_or_else(|| Error::new(why))?))
        };
        let given = given.iter().map(as_noted).collect::<Result<_, Error>>()?;
        let document = self.document_with(&now).map_err(refused)?;
        let mut inputs = self.inputs.lock().unwrap_or_else(PoisonError::into_inner);
        saved.origin.check(&document, self.assets.folder(), &mut **inputs).map_err(refused)?;
        drop(inputs);

        let program_with = |values| -> Result<Arc<Program>, Error> {
            self.program_of(&self.document_with(values).map_err(refused)?)
        };
        let program = program_with(&stepped)?;
        let state = saved.state(&program).map_err(refused)?;
        let program = if compiled == stepped { program } else { program_with(&compiled)? };

        let opened = self.document_with(&Chosen::default()).map_err(refused)?.parameters;
        self.opened = opened.into_iter().filter(|(name, _)| now.contains_key(name)).collect();
        self.simulation.replace_program(program);
        for (name, value) in now.iter().filter(|&(name, to)| compiled.get(name) != Some(to)) {
            if let Ok(datum) = Datum::from_literal(value, document.parameters[name].ty) {
                self.simulation.put_back_parameter(name, datum);
            }
        }
        (self.document, self.stepped_with, self.compiled_with) =
            (document.into(), stepped, compiled);
        (self.played, self.sent) = (Played::of(played), sent);
        self.simulation.restore(state);
        self.given = given;
        self.jump(is_written, is_forgetful);
        self.send_again();
        Ok(())
    }

    /// Those that have been set.
    pub(super) fn values(&self) -> Chosen {
        let value = |name: &String| (name.clone(), self.document.parameters[name].value.clone());
        Arc::new(BTreeMap::from_iter(self.opened.keys().map(value)))
    }

    /// As it was opened, but for these.
    fn document_with(&self, values: &Chosen) -> Result<Document, Refusal> {
        let mut document = Document::clone(&self.document);
        document.parameters.extend(self.opened.clone());
        for (name, value) in values.iter() {
            document.parameters.get_mut(name).ok_or(Refusal::Graph)?.set(value.clone());
        }
        Ok(document)
    }
}
