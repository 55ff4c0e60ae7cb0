//! Why a command stops, and the exit status that says so.

use std::fmt;
use std::path::Path;

use floe_graph_core::format;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// One line for each thing that is wrong.
    message: String,
    status: u8,
}

impl Failure {
    /// Bad input or a failed expectation.
    pub fn new(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), status: 1 }
    }

    pub fn at(path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(format_args!("{}: {cause}", path.display()))
    }

    /// A command line that is wrong whatever the files hold.
    pub fn usage(message: impl fmt::Display) -> Self {
        Self { status: 2, ..Self::new(message) }
    }

    pub fn status(&self) -> u8 {
        self.status
    }
}

impl From<format::Error> for Failure {
    fn from(error: format::Error) -> Self {
        Self::new(error)
    }
}
