//! What an editor needs of a formula: what each piece is, and which one a message is about.

use std::ops::Range;

use super::tokens::{self, Token};
use super::{Kind, statements};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Number,
    Input,
    /// A name that the formula defines, there or where it is used.
    Defined,
    Attribute,
    Function,
    Comment,
    Other,
}

/// The bytes of each piece, in order. A broken formula has them too.
pub fn roles(text: &str) -> Vec<(Range<usize>, Role)> {
    let all = tokens::split(text);
    let comments = all.iter().filter(|piece| piece.token == Token::Comment);
    let mut roles = Vec::from_iter(comments.map(|piece| (piece.bytes.clone(), Role::Comment)));
    for pair in statements::mark(text, all).windows(2).filter(|pair| !pair[0].bytes.is_empty()) {
        let role = match (&pair[0].token, &pair[1].token) {
            (Token::Value(Kind::Name(_)), Token::Symbol("(")) => Role::Function,
            (Token::Value(Kind::Name(_)), _) => Role::Input,
            (Token::Value(Kind::Defined(_)) | Token::Define(_), _) => Role::Defined,
            (Token::Value(Kind::Attribute(_)), _) => Role::Attribute,
            (Token::Value(_), _) => Role::Number,
            _ => Role::Other,
        };
        roles.push((pair[0].bytes.clone(), role));
    }
    roles.sort_by_key(|(bytes, _)| bytes.start);
    roles
}

/// The bytes that a problem's message is about: the piece at the place that it begins with, as an
/// [`Error`](super::Error)'s does, or else the first name that it quotes.
pub fn blamed(text: &str, message: &str) -> Option<Range<usize>> {
    let mut pieces = tokens::split(text);
    pieces.retain(|piece| !matches!(piece.token, Token::Comment | Token::End));
    let piece = match stated_column(text, message) {
        Some(column) => pieces.iter().find(|piece| piece.column >= column).or(pieces.last()),
        None => {
            let name = message.split('`').nth(1)?;
            pieces.iter().find(|piece| text[piece.bytes.clone()].trim_start_matches('@') == name)
        }
    };
    piece.map(|piece| piece.bytes.clone())
}

/// Counted through the whole text, as a term's is.
fn stated_column(text: &str, message: &str) -> Option<usize> {
    let (before, column) = message.split_once(':')?.0.split_once("column ")?;
    let line = before.strip_prefix("line ").and_then(|line| line.strip_suffix(", "));
    let above = line.map_or(Some(0), |line| line.parse::<usize>().ok()?.checked_sub(1))?;
    let above: usize = text.split_inclusive('\n').take(above).map(|it| it.chars().count()).sum();
    above.checked_add(column.parse().ok()?)
}
