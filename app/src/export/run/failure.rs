//! Why a command stops, and the exit status that says so.

use std::fmt;
use std::io::ErrorKind::*;
use std::path::Path;

use floe_graph_core::base::disk::WriteError;
use floe_graph_core::document::format;

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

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

    /// With another line.
    pub fn and(self, more: impl fmt::Display) -> Self {
        Self { message: format!("{}\n{more}", self.message), ..self }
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

impl From<WriteError> for Failure {
    fn from(WriteError { path, cause }: WriteError) -> Self {
        let advice = match cause.kind() {
            StorageFull | QuotaExceeded => "; free some space",
            PermissionDenied | ReadOnlyFilesystem => "; choose another folder",
            AlreadyExists | NotADirectory => "; a file is in the way of its folder",
            _ => "",
        };
        Self::at(&path, format_args!("not written: {cause}{advice}"))
    }
}
