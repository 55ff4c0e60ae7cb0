//! Bytes to text: UTF-8, or what a byte-order mark says. No encoding is guessed.

use std::borrow::Cow;

use crate::base::extras;

/// Says of a file that it is in another encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the text is not UTF-8, and nothing says which encoding it has; save it as UTF-8")]
pub struct NotUtf8 {
    /// The first that shows it, from 1.
    pub line: usize,
}

/// For a file whose words are not kept: a byte that is no part of a letter gives U+FFFD.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    decode(bytes).0
}

/// With whether it is malformed. The decoder comes with the tables of every encoding that it knows.
fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    if let Ok(text) = str::from_utf8(bytes) {
        return (text.strip_prefix('\u{feff}').unwrap_or(text).into(), false);
    }
    if extras::need("text that is not UTF-8").is_err() {
        return (String::from_utf8_lossy(bytes), true);
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (text, is_malformed)
}

/// For a file that may be saved again, of which no letter may be lost.
pub fn decode_exactly(bytes: &[u8]) -> Result<Cow<'_, str>, NotUtf8> {
    let (text, is_malformed) = decode(bytes);
    match text.find(if is_malformed { char::REPLACEMENT_CHARACTER } else { '\0' }) {
        Some(at) => Err(NotUtf8 { line: 1 + text[..at].matches('\n').count() }),
        None => Ok(text),
    }
}
