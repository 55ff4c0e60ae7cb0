//! The words of a text file, as numbers and in messages.

use crate::io::error::{ReadError, Result};

/// A number in a text file. Exporters that follow the user's locale write a decimal comma.
pub fn number<T: std::str::FromStr>(word: &str) -> Option<T> {
    word.parse().or_else(|_| word.replacen(',', ".", 1).parse()).ok()
}

pub fn coordinate(word: &str) -> Result<f32> {
    number::<f32>(word)
        .filter(|number| number.is_finite())
        .ok_or_else(|| ReadError::new(format!("{} is not a finite number", quoted(word))))
}

/// Text from a file, made short and safe enough to show.
pub fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(80).filter(|letter| !letter.is_control()).collect();
    format!("`{shown}`")
}
