//! Sweeps: every combination of some parameters, run here or shared out over a farm.
//!
//! A sweep's folder holds its plan, and a record of each variation that has run. Records are all
//! that runs share, so any number may work on one folder at once, and any may be killed.

mod contact;
mod farm;
mod folder;
mod inputs;
mod plan;
mod table;
mod variation;
mod vary;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use floe_graph_core::base::disk::Batch;

use self::contact::Contact;
pub(crate) use self::farm::{launch_with, shell_word};
use self::folder::{RESULTS, contact_sheet, contact_sheets_after};
use self::inputs::Input;
pub(crate) use self::plan::Plan;
use self::variation::Outcome;
pub(crate) use self::variation::Sweep;
use super::sources::Sources;
use super::{Progress, png};
use crate::export::run::Result;

/// How often a variation is run while its files keep changing.
const ATTEMPTS: usize = 4;

impl Sweep {
    /// Why a variation has no current result, if it has none.
    pub fn error(&self, number: usize) -> Option<String> {
        let error = self.outcome(number).map_or("not run".into(), |outcome| outcome.error);
        (!error.is_empty()).then_some(error)
    }

    /// Whether every variation has run, with or without an error.
    pub fn is_complete(&self) -> bool {
        // From the end, because farms start from the beginning.
        (1..=self.plan.count()).rev().all(|number| self.outcome(number).is_some())
    }

    /// Runs those that have no current result, and again those whose files changed meanwhile.
    /// Gives how many variations that was.
    pub fn run_all(&self, numbers: &[usize]) -> Result<usize> {
        let among = |wanted: &dyn Fn(usize) -> bool| {
            Vec::from_iter(numbers.iter().copied().filter(|&number| wanted(number)))
        };
        let mut waiting = among(&|number| self.error(number).is_some());
        let mut ran = BTreeSet::new();
        for _ in 0..ATTEMPTS {
            if waiting.is_empty() {
                break;
            }
            self.run_once(&waiting)?;
            ran.extend(waiting);
            self.digests.forget_changed();
            waiting = among(&|number| self.outcome(number).is_none());
        }
        Ok(ran.len())
    }

    /// One to a thread.
    fn run_once(&self, waiting: &[usize]) -> Result {
        let (progress, next) = (Progress::on_terminal(), AtomicUsize::new(0));
        progress.begin("variations", waiting.len() as u64);
        let work = |_: rayon::BroadcastContext| {
            while let Some(&number) = waiting.get(next.fetch_add(1, Ordering::Relaxed)) {
                self.run(number).and_then(|()| progress.advance())?;
            }
            Ok(())
        };
        rayon::broadcast(work).into_iter().collect()
    }

    /// Writes `results.csv` and the contact sheets together, from what has run.
    pub fn gather(&self) -> Result {
        let Self { plan, folder, .. } = self;
        let outcomes: Vec<Option<Outcome>> = (1..=plan.count()).map(|n| self.outcome(n)).collect();
        let inputs = outcomes.iter().flatten().flat_map(|outcome| &outcome.inputs);
        let mut sources =
            vec![Sources::new(inputs.map(Input::path).chain([self.base.path.clone()]))];
        if outcomes.iter().any(Option::is_none) {
            sources.push(folder::sources(plan, &self.base));
        }
        let spare = |path: &Path| sources.iter().try_for_each(|sources| sources.spare(path));

        let (mut batch, path) = (Batch::default(), folder.join(RESULTS));
        spare(&path)?;
        batch.write(&path, |out| table::write(out, plan, &outcomes))?;

        let run = plan.vary.last().map_or(1, |axis| axis.values.len());
        let contact = Contact::new(plan.size, plan.vary.len() + 1, outcomes.len(), run);
        for (page_index, outcomes) in outcomes.chunks(contact.capacity).enumerate() {
            let mut page = contact.page(outcomes.len());
            for (index, outcome) in outcomes.iter().enumerate() {
                let number = page_index * contact.capacity + index + 1;
                let (picture, title) = match outcome {
                    Some(outcome) if outcome.error.is_empty() => (self.picture(number), ""),
                    Some(_) => (None, "  failed"),
                    None => (None, "  not run"),
                };
                let caption = [vec![format!("{number}{title}")], self.caption(number)].concat();
                contact.place(&mut page, index, picture.as_ref(), &caption);
            }
            let path = contact_sheet(folder, page_index + 1);
            spare(&path)?;
            batch.write(&path, |out| png::encode(out, &page))?;
        }
        for path in contact_sheets_after(folder, outcomes.len().div_ceil(contact.capacity)) {
            spare(&path)?;
            batch.remove(&path);
        }
        Ok(batch.commit()?)
    }
}
