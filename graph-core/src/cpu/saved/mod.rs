//! A state as bytes, from which another process goes on to the same bits.
//!
//! | Part | Holds |
//! |---|---|
//! | A line | `Floe state` and the version. No other version reads the rest. |
//! | A line of JSON | The frame, the state's [`Origin`], and notes of whoever saved it |
//! | The body | The state, as `postcard` writes it |
//! | The end | `end.`, and the CRC-32 of all before it |

mod body;
mod origin;

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::origin::{Inputs, OnDisk, Origin};
use super::State;
use crate::program::Program;

const START: &str = "Floe state ";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const END: &[u8] = b"end.";

/// Why some bytes are no state to go on from.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it is not a saved state")]
    NoState,
    #[error("it was saved by Floe {0:.40}, and this is Floe {VERSION}")]
    Version(String),
    #[error("it is cut short")]
    Short,
    #[error("it is damaged")]
    Damaged,
    #[error("it was saved by another build of Floe {VERSION}")]
    Build,
    #[error("it was saved from another graph, or from this one before an edit")]
    Graph,
    #[error("it was saved with {name} = {then}, which is now {now}")]
    Value { name: String, then: String, now: String },
    #[error("`{0}` has changed since the run that saved it began")]
    Input(String),
    #[error("what it shows cannot be made again: {0}")]
    Unmade(String),
}

#[derive(Deserialize, Serialize)]
struct Head<O, N> {
    frame: u32,
    #[serde(flatten)]
    origin: O,
    notes: N,
}

/// Fails too for a state in which a step has failed.
pub fn write(
    out: impl Write,
    state: &State,
    origin: &Origin,
    notes: &impl Serialize,
) -> io::Result<()> {
    if state.is_midway {
        return Err(io::Error::other("the last step failed, and has left half a frame"));
    }
    let mut out = Summed { out, sum: crc32fast::Hasher::new(), error: None };
    let head = serde_json::to_string(&Head { frame: state.frame(), origin, notes })?;
    writeln!(out, "{START}{VERSION}\n{head}")?;
    body::write(&mut out, state).map_err(|error| out.error.take().unwrap_or(error))?;
    out.write_all(END)?;
    out.out.write_all(&out.sum.finalize().to_le_bytes())
}

struct Summed<W> {
    out: W,
    sum: crc32fast::Hasher,
    /// The serializer does not pass on why a write failed.
    error: Option<io::Error>,
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Err(error) = self.out.write_all(bytes) {
            let copy = io::Error::new(error.kind(), error.to_string());
            self.error = Some(error);
            return Err(copy);
        }
        self.sum.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Bytes that are known to be a whole state of this version.
pub struct Saved<B> {
    pub frame: u32,
    pub origin: Origin,
    pub notes: Value,
    bytes: B,
    body: std::ops::Range<usize>,
}

impl Saved<Vec<u8>> {
    /// Frees the memory of a state that has been read.
    pub fn drop_body(&mut self) {
        (self.bytes, self.body) = Default::default();
    }
}

impl<B: AsRef<[u8]>> Saved<B> {
    pub fn read(bytes: B) -> Result<Self, Refusal> {
        let all = bytes.as_ref();
        let is_stub = !all.is_empty() && START.as_bytes().starts_with(all);
        let none = if is_stub { Refusal::Short } else { Refusal::NoState };
        let mut parts = all.strip_prefix(START.as_bytes()).ok_or(none)?.splitn(3, |&b| b == b'\n');
        let (Some(version), Some(head)) = (parts.next(), parts.next()) else {
            return Err(Refusal::Short);
        };
        if version != VERSION.as_bytes() {
            return Err(Refusal::Version(version.escape_ascii().to_string()));
        }
        let summed = all.split_last_chunk().filter(|(summed, _)| summed.ends_with(END));
        let (summed, sum) = summed.ok_or(Refusal::Short)?;
        let body = START.len() + version.len() + head.len() + 2..summed.len() - END.len();
        if crc32fast::hash(summed) != u32::from_le_bytes(*sum) || body.is_empty() {
            return Err(Refusal::Damaged);
        }
        let Head { frame, origin, notes } =
            serde_json::from_slice(head).map_err(|_| Refusal::Build)?;
        Ok(Self { frame, origin, notes, bytes, body })
    }

    /// With all that its frame shows. The program's document must have passed [`Origin::check`].
    pub fn state(&self, program: &std::sync::Arc<Program>) -> Result<State, Refusal> {
        let body = &self.bytes.as_ref()[self.body.clone()];
        let state = body::read(body, program.in_frame(self.frame))?;
        if state.frame() == self.frame { Ok(state) } else { Err(Refusal::Build) }
    }
}
