//! Arguments in; files, text and an exit status out. One module for each command.

mod check;
mod examples;
mod explain;
mod files;
mod format;
mod nodes;
mod render;
mod run;
mod sweep;
mod test;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use floe_graph_core::base::problem::did_you_mean;

use crate::export::run::{Failure, catch_interrupt, print, report};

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
    /// Simulate a graph, with no window and no graphics driver
    Run(run::Arguments),
    /// Simulate a graph and draw it, with no window and no graphics driver
    Render(render::Arguments),
    /// Run every combination of some parameters, here or on a farm
    Sweep(sweep::Arguments),
    /// Show the passes that a graph became, and what each costs
    Explain(explain::Arguments),
    /// Load and type-check graphs, and report every problem
    Check(check::Arguments),
    /// Run graphs and judge their Expect nodes
    Test(test::Arguments),
    /// Save graphs in the one spelling that the editor gives them
    Format(format::Arguments),
    /// List the node library, or describe one node
    Nodes(nodes::Arguments),
    /// Write the built-in examples, with their assets, into a folder
    Examples(examples::Arguments),
    /// Print the JSON Schema of the file format
    Schema,
}

/// Runs the program. Exits 0 for success, 1 for bad input and 2 for wrong usage.
pub fn main() -> ExitCode {
    let outcome = misspelt_command().map_or_else(|| Arguments::parse().run(), Err);
    outcome
        .inspect_err(report)
        .map_or_else(|failure| failure.status().into(), |()| ExitCode::SUCCESS)
}

impl Arguments {
    fn run(self) -> Result<(), Failure> {
        self.command.map_or_else(|| edit(self.file), |command| command.run())
    }
}

impl Command {
    fn run(&self) -> Result<(), Failure> {
        catch_interrupt();
        match self {
            Self::Run(arguments) => run::run(arguments),
            Self::Render(arguments) => render::run(arguments),
            Self::Sweep(arguments) => sweep::run(arguments),
            Self::Explain(arguments) => explain::run(arguments),
            Self::Check(arguments) => check::run(arguments),
            Self::Test(arguments) => test::run(arguments),
            Self::Format(arguments) => format::run(arguments),
            Self::Nodes(arguments) => nodes::run(arguments),
            Self::Examples(arguments) => examples::run(arguments),
            Self::Schema => {
                print(format_args!("{:#}", floe_graph_core::document::format::schema()))
            }
        }
    }
}

/// The parser would take one for a graph to open in the editor.
fn misspelt_command() -> Option<Failure> {
    let word = std::env::args_os().nth(1)?.into_string().ok()?;
    let program = Arguments::command();
    let commands = || program.get_subcommands().map(clap::Command::get_name).chain(["help"]);
    let is_file = Path::new(&word).exists() || Path::new(&word).extension().is_some();
    if is_file || word.starts_with('-') || commands().any(|command| command == word) {
        return None;
    }
    let guess = did_you_mean(&word, commands());
    Some(Failure::usage(format_args!("there is no command or file `{word}`{guess}")))
}

#[cfg(feature = "editor")]
fn edit(file: Option<PathBuf>) -> Result<(), Failure> {
    crate::editor::run(file)
}

#[cfg(not(feature = "editor"))]
fn edit(_: Option<PathBuf>) -> Result<(), Failure> {
    Err(Failure::new(
        "this build has no editor; use `floe run FILE` or `floe render FILE --out PATH`",
    ))
}
