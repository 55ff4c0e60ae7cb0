//! Splits a formula into words, numbers and symbols.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use super::Kind;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Value(Kind<'a>),
    Parts(&'a str),
    Symbol(&'static str),
    /// `name =`, at the start of a statement.
    Define(&'a str),
    Comment,
    /// Text that is no token, and what is wrong with it.
    Wrong(String),
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Piece<'a> {
    pub token: Token<'a>,
    pub bytes: Range<usize>,
    /// As a [`super::Term`]'s.
    pub column: usize,
}

/// The longer ones first.
const SYMBOLS: &str = "<= >= == != && || + - * / % ^ < > ! ? : , ( ) [ ] = ;";
/// Other spellings of some of them.
const RESPELT: [(&str, &str); 5] =
    [("**", "^"), ("\u{2212}", "-"), ("×", "*"), ("≤", "<="), ("≥", ">=")];

/// The last is always `End`.
pub(super) fn split(text: &str) -> Vec<Piece<'_>> {
    let mut tokens = Vec::with_capacity(text.len().min(64));
    let (mut rest, mut column) = (text, 1);
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if !first.is_whitespace() {
            let token;
            (token, length) = next(rest, first);
            let start = text.len() - rest.len();
            tokens.push(Piece { token, bytes: start..start + length, column });
        }
        column += rest[..length].chars().count();
        rest = &rest[length..];
    }
    tokens.push(Piece { token: Token::End, bytes: text.len()..text.len(), column });
    tokens
}

/// The token that `text` starts with, and its length in bytes.
fn next(text: &str, first: char) -> (Token<'_>, usize) {
    let after = &text[first.len_utf8()..];
    let digit_follows = after.starts_with(|next: char| next.is_ascii_digit());
    if first.is_ascii_digit() || first == '.' && digit_follows {
        return number(text);
    }
    if text.starts_with("//") {
        return (Token::Comment, text.find('\n').unwrap_or(text.len()));
    }
    let name = word(text);
    if !name.is_empty() {
        return (named(name), name.len());
    }
    let mut symbols = RESPELT.into_iter().chain(SYMBOLS.split(' ').map(|symbol| (symbol, symbol)));
    if let Some((spelling, symbol)) = symbols.find(|(start, _)| text.starts_with(start)) {
        return (Token::Symbol(symbol), spelling.len());
    }
    let after = word(after);
    let advice = match first {
        '@' if !after.is_empty() => return (Token::Value(Kind::Attribute(after)), 1 + after.len()),
        '.' if !after.is_empty() => return (Token::Parts(after), 1 + after.len()),
        '@' => "put an attribute's name after it",
        '.' => "put a part after it, such as `.x`",
        '#' => "a comment begins with `//`",
        '&' => "write `&&` or `and`",
        '|' => "write `||` or `or`",
        _ => "remove it",
    };
    (Token::Wrong(format!("`{first}` means nothing here; {advice}")), first.len_utf8())
}

fn word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or("")
}

fn named(name: &str) -> Token<'_> {
    Token::Value(match name {
        "and" => return Token::Symbol("&&"),
        "or" => return Token::Symbol("||"),
        "not" => return Token::Symbol("not"),
        "true" | "false" => Kind::Bool(name == "true"),
        "pi" | "PI" | "π" => Kind::Scalar(PI),
        "tau" => Kind::Scalar(TAU),
        _ => Kind::Name(name),
    })
}

fn number(text: &str) -> (Token<'_>, usize) {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let whole = digits(0);
    let mut end = if text[whole..].starts_with('.') { digits(whole + 1) } else { whole };
    if text[end..].starts_with(['e', 'E']) {
        let start = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        if digits(start) > start {
            end = digits(start);
        }
    }
    let text = &text[..end];
    let token = match (text.parse(), text.parse::<f32>()) {
        (Ok(integer), _) => Token::Value(Kind::Integer(integer)),
        (_, Ok(scalar)) if scalar.is_finite() => Token::Value(Kind::Scalar(scalar)),
        _ => Token::Wrong(format!("`{text:.40}` is too large: numbers go up to 3.4e38")),
    };
    (token, end)
}
