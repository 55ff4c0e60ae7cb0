//! Bytes to text: UTF-8, or what a byte-order mark says. No encoding is guessed.

use std::borrow::Cow;

/// Says of a file that it is in another encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the text is not UTF-8, and nothing says which encoding it has; save it as UTF-8")]
pub struct NotUtf8 {
    /// The first that shows it, from 1.
    pub line: usize,
}

/// For a file whose words are not kept: a byte that is no part of a letter gives U+FFFD.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// For a file that may be saved again, of which no letter may be lost.
pub fn decode_exactly(bytes: &[u8]) -> Result<Cow<'_, str>, NotUtf8> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find(if is_malformed { char::REPLACEMENT_CHARACTER } else { '\0' }) {
        Some(at) => Err(NotUtf8 { line: 1 + text[..at].matches('\n').count() }),
        None => Ok(text),
    }
}
