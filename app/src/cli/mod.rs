//! The command line: one module for each command.

mod examples;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::run::{Failure, catch_interrupt, print, report};

/// A node-graph editor and command line for particle effects
#[derive(Parser)]
#[command(name = "floe", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    /// A graph to open in the editor; without one, the editor shows its gallery
    file: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Write the built-in examples, with their assets, into a folder
    Examples(examples::Arguments),
    /// Print the JSON Schema of the file format
    Schema,
}

/// Runs the program. Exits 0 for success, 1 for bad input and 2 for wrong usage.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match &arguments.command {
        Some(command) => command.run(),
        None => edit(arguments.file),
    };
    outcome
        .inspect_err(report)
        .map_or_else(|failure| failure.status().into(), |()| ExitCode::SUCCESS)
}

impl Command {
    fn run(&self) -> Result<(), Failure> {
        catch_interrupt();
        match self {
            Self::Examples(arguments) => examples::run(arguments),
            Self::Schema => print(format_args!("{:#}", floe_graph_core::format::schema())),
        }
    }
}

fn edit(_: Option<PathBuf>) -> Result<(), Failure> {
    Err(Failure::new(
        "this build has no editor; use `floe run FILE` or `floe render FILE --out PATH`",
    ))
}
