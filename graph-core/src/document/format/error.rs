//! Why a file could not be loaded or saved.

use std::fmt;
use std::path::{Path, PathBuf};

/// Everything that is wrong with one file. It prints as a `path:line: message` for each fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    pub path: Option<PathBuf>,
    /// At least one, in line order.
    pub faults: Vec<Fault>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Counted from 1.
    pub line: Option<usize>,
    pub message: String,
}

impl Error {
    /// With the file as a whole.
    pub(super) fn new(message: impl fmt::Display) -> Self {
        Self::at(None, message)
    }

    pub(super) fn at(line: Option<usize>, message: impl fmt::Display) -> Self {
        Self { path: None, faults: vec![Fault { line, message: message.to_string() }] }
    }

    pub fn unreadable(path: &Path, cause: std::io::Error) -> Self {
        Self::new(format!("cannot be read: {cause}")).in_file(path)
    }

    pub fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.into()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, fault) in self.faults.iter().enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            match (&self.path, fault.line) {
                (Some(path), Some(line)) => write!(f, "{}:{line}: ", path.display())?,
                (Some(path), None) => write!(f, "{}: ", path.display())?,
                (None, Some(line)) => write!(f, "line {line}: ")?,
                (None, None) => {}
            }
            f.write_str(&fault.message)?;
        }
        Ok(())
    }
}
