//! What went wrong, as text and as data.

use std::path::PathBuf;

use floe_graph_core::base::problem;
use floe_graph_core::document::Document;
use floe_graph_core::document::format::{self, Lines};

/// Why a graph could not be opened, changed or stepped. Its text names the file, node and port.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{text}")]
pub struct Error {
    text: String,
    problems: Vec<Problem>,
}

/// One thing that is wrong, with as much of its place as is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The node's id, after those of the compound nodes that it lies in. Empty if no node is at
    /// fault.
    pub node: Vec<String>,
    /// The id of one of the node's ports.
    pub port: Option<String>,
    /// The graph's file. The message names any mesh or other file that is at fault.
    pub file: Option<PathBuf>,
    /// In the graph's text, counted from 1.
    pub line: Option<usize>,
    /// The cause and, where it is not plain, what to do.
    pub message: String,
}

impl Error {
    pub(super) fn new(message: String) -> Self {
        Self { text: message.clone(), problems: vec![Problem { message, ..Problem::default() }] }
    }

    /// At least one.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

#[doc(hidden)]
impl From<format::Error> for Error {
    fn from(error: format::Error) -> Self {
        let (text, place) = (error.to_string(), Problem { file: error.path, ..Problem::default() });
        let problem = |format::Fault { line, message }| Problem { line, message, ..place.clone() };
        Self { text, problems: error.faults.into_iter().map(problem).collect() }
    }
}

/// What a graph was opened from, in which its problems are found.
pub(super) struct Origin {
    pub file: Option<PathBuf>,
    pub text: Vec<u8>,
}

impl Origin {
    pub fn parse(&self) -> Result<Document, format::Error> {
        format::parse(&self.text)
            .map_err(|error| format::Error { path: self.file.clone(), ..error })
    }

    pub fn error(&self, problems: Vec<problem::Problem>) -> Error {
        let text = Vec::from_iter(problems.iter().map(ToString::to_string)).join("\n");
        let lines = Lines::new(&self.text);
        let placed = |problem: problem::Problem| Problem {
            file: self.file.clone(),
            line: lines.of(&problem),
            node: problem.node.0,
            port: problem.port,
            message: problem.message,
        };
        Error { text, problems: problems.into_iter().map(placed).collect() }
    }

    pub fn named_in(&self, error: Error) -> Error {
        let Some(file) = &self.file else { return error };
        Error { text: format!("{}: {error}", file.display()), ..error }
    }
}
