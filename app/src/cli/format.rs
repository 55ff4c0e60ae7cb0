//! `floe format`: saves files as the editor would.

use std::path::{Path, PathBuf};

use floe_graph_core::base::disk;
use floe_graph_core::document::format;
use floe_graph_core::edit;

use super::files::for_each_graph;
use crate::export::run::{Failure, Result, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// Graph or compound files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also place every node afresh, as the editor's Tidy does
    #[arg(long)]
    layout: bool,
    /// Change nothing, and fail if a file would change
    #[arg(long)]
    check: bool,
    /// Leave out // and /* */ comments, which makes the file plain JSON
    #[arg(long)]
    drop_comments: bool,
}

pub fn run(arguments: &Arguments) -> Result {
    for_each_graph(&arguments.paths, |path| format_file(path, arguments))
}

fn format_file(path: &Path, arguments: &Arguments) -> Result {
    let old = format::read(path)?;
    let new = canonical(&old, arguments).map_err(|error| error.in_file(path))?;
    if new.as_bytes() == old {
        Ok(())
    } else if arguments.check {
        Err(Failure::at(path, "is not formatted"))
    } else {
        disk::write_atomically(path, new.as_bytes())
            .map_err(|error| Failure::at(path, format!("cannot be saved: {error}")))?;
        print(path.display())
    }
}

fn canonical(bytes: &[u8], arguments: &Arguments) -> Result<String, format::Error> {
    if format::holds_compound(bytes) {
        let mut file = format::parse_compound(bytes)?;
        for compound in file.nested.values_mut().chain([&mut file.compound]) {
            if arguments.layout {
                edit::tidy_compound(compound, floe_nodes::library());
            }
            if arguments.drop_comments {
                compound.graph.drop_comments();
            }
        }
        return Ok(format::compound_to_string(&file));
    }
    let mut document = format::parse(bytes)?;
    if arguments.layout {
        edit::tidy_document(&mut document, floe_nodes::library());
    }
    if arguments.drop_comments {
        document.graphs_mut().for_each(|graph| graph.drop_comments());
    }
    Ok(format::to_string(&document))
}
