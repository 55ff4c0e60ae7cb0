//! `floe run`: simulates a graph and writes its particles.

use crate::run::{Failure, Options, print, progress};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
}

pub fn run(Arguments { options }: &Arguments) -> Result<(), Failure> {
    let job = options.open()?;
    let (mut run, settings) = (job.start()?, job.document.settings);
    for _ in progress(settings.last_frame.into()).wrap_iter(1..=settings.last_frame) {
        run.step()?;
    }
    if options.json { print(run.summary().json()) } else { print(run.summary()) }
}
