//! `floe examples`: writes the built-in examples into a folder.

use std::fs;
use std::path::PathBuf;

use floe_examples::File;

use crate::export::run::{Failure, Result, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder, which is made if it is missing
    dir: PathBuf,
    /// Replace files of the same name that differ
    #[arg(long)]
    force: bool,
}

pub fn run(Arguments { dir, force }: &Arguments) -> Result {
    let differs = |file: &File| fs::read(dir.join(file.path)).is_ok_and(|old| old != file.bytes);
    if !force && let Some(file) = floe_examples::files().find(differs) {
        let cause = "differs from the example; choose another folder, or replace it with --force";
        return Err(Failure::at(&dir.join(file.path), cause));
    }
    floe_examples::write_to(dir)
        .map_err(|error| Failure::at(dir, format!("cannot be written: {error}")))?;
    floe_examples::all()
        .try_for_each(|example| print(dir.join(format!("{}.floe", example.name)).display()))
}
