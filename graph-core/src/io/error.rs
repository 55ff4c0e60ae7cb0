//! Why a file cannot be used, and what to do about it.

use std::fmt::Display;
use std::path::PathBuf;

use crate::base::extras::Lacking;
use crate::base::memory::NoRoom;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{}`: {cause}", .path.display())]
pub struct AssetError {
    pub path: PathBuf,
    pub cause: ReadError,
}

/// What a reader gives.
pub(super) type Result<T, E = ReadError> = std::result::Result<T, E>;

/// What a reader finds wrong with some bytes, whose file it does not know.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ReadError {
    /// Counted from 1. The message names it too.
    pub line: Option<usize>,
    pub message: String,
}

impl ReadError {
    pub(super) fn new(cause: impl Display) -> Self {
        Self { line: None, message: cause.to_string() }
    }

    /// For a sentence whose subject is the line.
    pub(super) fn of_line(line: usize, predicate: impl Display) -> Self {
        Self { line: Some(line), message: format!("line {line} {predicate}") }
    }

    pub(super) fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), message: format!("line {line}: {self}") }
    }

    /// Puts words that say where it is before the message.
    pub(super) fn after(self, place: impl Display) -> Self {
        Self { message: format!("{place} {self}"), ..self }
    }
}

impl From<&str> for ReadError {
    fn from(cause: &str) -> Self {
        Self::new(cause)
    }
}

impl From<Lacking> for ReadError {
    fn from(cause: Lacking) -> Self {
        Self::new(cause)
    }
}

impl From<NoRoom> for ReadError {
    fn from(cause: NoRoom) -> Self {
        Self::new(cause)
    }
}

/// Returns a [`ReadError`], given as for `format!`.
macro_rules! refuse {
    ($($words:tt)*) => {
        return Err($crate::io::error::ReadError::new(format_args!($($words)*)))
    };
}
pub(super) use refuse;
