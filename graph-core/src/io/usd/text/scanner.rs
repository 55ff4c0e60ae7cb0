//! Goes through USD text once, a buffer at a time, and passes over values without reading them.

use std::borrow::Cow;

use crate::io::error::{ReadError, Result};
use crate::io::parts::Parts;
use crate::io::usd::prim::Stored;

const BUFFER: u64 = 1 << 20;
/// Of a name or a number.
const LONGEST_WORD: usize = 4096;

pub struct Scanner<'a> {
    parts: &'a Parts,
    buffer: Cow<'a, [u8]>,
    /// Where the buffer starts in the file, and how far it has been read.
    start: u64,
    read: usize,
}

/// Whether it can be in a name or a number.
pub fn is_of_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_:.-+".contains(&byte) || !byte.is_ascii()
}

/// An error that names the line which a byte is on.
pub fn fault_at(parts: &Parts, place: u64, cause: impl std::fmt::Display) -> ReadError {
    let ends = |start: u64| {
        let bytes = parts.get(start, BUFFER.min(place - start)).unwrap_or_default();
        bytes.iter().filter(|&&byte| byte == b'\n').count()
    };
    ReadError::new(cause).at_line(1 + (0..place).step_by(BUFFER as usize).map(ends).sum::<usize>())
}

impl<'a> Scanner<'a> {
    pub fn new(parts: &'a Parts) -> Self {
        Self { parts, buffer: Cow::Borrowed(&[]), start: 0, read: 0 }
    }

    pub fn place(&self) -> u64 {
        self.start + self.read as u64
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> ReadError {
        fault_at(self.parts, self.place(), cause)
    }

    /// At least the next three bytes, unless the file ends.
    fn ahead(&mut self) -> Result<&[u8]> {
        let (place, end) = (self.place(), self.start + self.buffer.len() as u64);
        if place + 3 > end && end < self.parts.len() {
            self.buffer = self.parts.get(place, BUFFER.min(self.parts.len() - place))?;
            (self.start, self.read) = (place, 0);
        }
        Ok(&self.buffer[self.read..])
    }

    /// Goes to the next byte that `stops`, and gives it.
    fn seek(&mut self, stops: impl Fn(u8) -> bool) -> Result<Option<u8>> {
        loop {
            let ahead = self.ahead()?;
            // A test of many bytes with no early exit becomes vector code.
            let is_clear = |run: &&[u8]| !run.iter().fold(false, |any, &byte| any | stops(byte));
            let clear = ahead.chunks_exact(32).take_while(is_clear).count() * 32;
            let found = ahead[clear..].iter().position(|&byte| stops(byte));
            let (length, byte) = (ahead.len(), found.map(|at| ahead[clear + at]));
            self.read += found.map_or(length, |at| clear + at);
            if byte.is_some() || length == 0 {
                return Ok(byte);
            }
        }
    }

    /// Passes `text` if that is next.
    fn take(&mut self, text: &[u8]) -> Result<bool> {
        let is_next = self.ahead()?.starts_with(text);
        self.read += if is_next { text.len() } else { 0 };
        Ok(is_next)
    }

    /// Passes all up to `end`, and that. A backslash hides the byte after it, if it `escapes`.
    fn pass(&mut self, end: &[u8], escapes: bool) -> Result<()> {
        let start = self.place();
        while let Some(byte) = self.seek(|byte| byte == end[0] || byte == b'\\')? {
            if self.take(end)? {
                return Ok(());
            }
            self.read += self.ahead()?.len().min(if byte == b'\\' && escapes { 2 } else { 1 });
        }
        Err(self.unclosed(start))
    }

    pub fn unclosed(&self, start: u64) -> ReadError {
        fault_at(self.parts, start, "what opens here is never closed; the file may be cut short")
    }

    /// Passes a comment if one is next, but not the end of its line.
    fn comment(&mut self) -> Result<bool> {
        if self.take(b"#")? || self.take(b"//")? {
            return self.seek(|byte| matches!(byte, b'\n' | b'\r')).map(|_| true);
        }
        if self.take(b"/*")? { self.pass(b"*/", false).map(|()| true) } else { Ok(false) }
    }

    /// The next byte of this line that is no space or comment.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let byte = self.seek(|byte| !matches!(byte, b' ' | b'\t'))?;
            if !self.comment()? {
                return Ok(byte);
            }
        }
    }

    /// The same on any line, and after any `;` or `,`.
    pub fn next(&mut self) -> Result<Option<u8>> {
        loop {
            match self.peek()? {
                Some(b'\n' | b'\r' | b';' | b',') => self.read += 1,
                byte => return Ok(byte),
            }
        }
    }

    /// Passes a byte if it is the next on this line.
    pub fn has(&mut self, byte: u8) -> Result<bool> {
        Ok(self.peek()? == Some(byte) && self.take(&[byte])?)
    }

    pub fn expect(&mut self, byte: u8) -> Result<()> {
        self.next()?;
        if self.has(byte)? { Ok(()) } else { Err(self.wanted(&format!("`{}`", char::from(byte)))) }
    }

    pub fn wanted(&mut self, what: &str) -> ReadError {
        let found = self.ahead().unwrap_or_default();
        let found = String::from_utf8_lossy(&found[..found.len().min(20)]).into_owned();
        match found.lines().next() {
            Some(found) => self.fault(format!("{what} should come before `{found}`")),
            None => self.fault(format!("{what} is missing; the file may be cut short")),
        }
    }

    /// The letters that come next on this line, and that `belong`.
    pub fn word(&mut self, belongs: impl Fn(u8) -> bool) -> Result<String> {
        let mut word = Vec::new();
        self.peek()?;
        while let Some(&byte) = self.ahead()?.first().filter(|&&byte| belongs(byte)) {
            if word.len() == LONGEST_WORD {
                return Err(self.fault(format!("a word passes the limit of {LONGEST_WORD} bytes")));
            }
            word.push(byte);
            self.read += 1;
        }
        Ok(String::from_utf8_lossy(&word).into())
    }

    /// Passes a text, an asset's name or a path, if one is next.
    fn quotation(&mut self) -> Result<bool> {
        for (marks, escapes) in [("\"\"\"", true), ("'''", true), ("@@@", true)]
            .into_iter()
            .chain([("\"", true), ("'", true), ("@", false)])
        {
            if self.take(marks.as_bytes())? {
                return self.pass(marks.as_bytes(), escapes).map(|()| true);
            }
        }
        if self.take(b"<")? { self.pass(b">", false).map(|()| true) } else { Ok(false) }
    }

    /// Passes a value of any kind, and says where it lies.
    pub fn value(&mut self) -> Result<Stored> {
        let (first, start) = (self.next()?, self.place());
        match first {
            // A list may hold millions of round brackets, so only its own kind is counted.
            Some(b'[') => self.brackets::<b'[', b']'>()?,
            Some(b'(') => self.brackets::<b'(', b')'>()?,
            Some(b'{') => self.brackets::<b'{', b'}'>()?,
            _ if self.quotation()? || !self.word(is_of_word)?.is_empty() => {}
            _ => return Err(self.wanted("a value")),
        }
        Ok(Stored(start, self.place() - start))
    }

    fn brackets<const OPEN: u8, const CLOSE: u8>(&mut self) -> Result<()> {
        let (start, mut depth) = (self.place(), 0_u64);
        let matters = |byte| {
            let quotes = (byte == b'"') | (byte == b'\'') | (byte == b'@') | (byte == b'<');
            quotes | (byte == OPEN) | (byte == CLOSE) | (byte == b'#') | (byte == b'/')
        };
        while let Some(byte) = self.seek(matters)? {
            if self.quotation()? || self.comment()? {
                continue;
            }
            self.read += 1;
            depth = depth + u64::from(byte == OPEN) - u64::from(byte == CLOSE);
            if depth == 0 {
                return Ok(());
            }
        }
        Err(self.unclosed(start))
    }
}
