//! Arguments in; files, text and an exit status out. One module for each command.

mod check;
mod collect;
mod examples;
mod explain;
mod files;
mod format;
mod nodes;
mod render;
mod run;
mod sweep;
mod test;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use floe_graph_core::base::problem::did_you_mean;
use floe_graph_core::document::format::schema;

#[cfg(feature = "editor")]
use crate::editor::run as edit;
use crate::export::run::{Failure, Result, catch_interrupt, print, report};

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
    /// Copy a graph and every file that it reads into one folder or archive
    Collect(collect::Arguments),
    /// List the node library, or describe one node
    Nodes(nodes::Arguments),
    /// Write the built-in examples, with their assets, into a folder
    Examples(examples::Arguments),
    /// Print the JSON Schema of the file format
    Schema,
}

/// Runs the program. Exits 0 for success, 1 for bad input and 2 for wrong usage.
pub fn main() -> ExitCode {
    ExitCode::from(run_with(std::env::args_os().collect()))
}

/// The same inside another program, for which the script at `launcher` stands.
pub fn main_within(launcher: PathBuf, arguments: Vec<OsString>) -> u8 {
    crate::export::launch_with(launcher.clone());
    run_with([launcher.into()].into_iter().chain(arguments).collect())
}

fn run_with(words: Vec<OsString>) -> u8 {
    let misspelt = words.get(1).and_then(|word| misspelt_command(word.to_str()?));
    let outcome = misspelt.map_or_else(|| dispatch(Arguments::parse_from(words)), Err);
    outcome.inspect_err(report).map_or_else(|failure| failure.status(), |()| 0)
}

fn dispatch(Arguments { file, command }: Arguments) -> Result {
    let Some(command) = &command else { return edit(file) };
    catch_interrupt();
    match command {
        Command::Run(arguments) => run::run(arguments),
        Command::Render(arguments) => render::run(arguments),
        Command::Sweep(arguments) => sweep::run(arguments),
        Command::Explain(arguments) => explain::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Test(arguments) => test::run(arguments),
        Command::Format(arguments) => format::run(arguments),
        Command::Collect(arguments) => collect::run(arguments),
        Command::Nodes(arguments) => nodes::run(arguments),
        Command::Examples(arguments) => examples::run(arguments),
        Command::Schema => print(format_args!("{:#}", schema())),
    }
}

/// The parser would take one for a graph to open in the editor.
fn misspelt_command(word: &str) -> Option<Failure> {
    let program = Arguments::command();
    let commands = || program.get_subcommands().map(clap::Command::get_name).chain(["help"]);
    let is_file = Path::new(word).exists() || Path::new(word).extension().is_some();
    if is_file || word.starts_with('-') || commands().any(|command| command == word) {
        return None;
    }
    let guess = did_you_mean(word, commands());
    Some(Failure::usage(format!("there is no command or file `{word}`{guess}")))
}

#[cfg(not(feature = "editor"))]
fn edit(_: Option<PathBuf>) -> Result {
    let advice = "use `floe run FILE` or `floe render FILE --out PATH`";
    Err(Failure::new(format!("this build has no editor; {advice}")))
}
