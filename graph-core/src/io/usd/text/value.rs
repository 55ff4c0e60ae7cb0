//! One value of USD text, which the scanner has found to be closed.

use half::f16;

use super::scanner::{fault_at, is_of_word};
use crate::base::memory;
use crate::io::error::Result;
use crate::io::parts::Parts;
use crate::io::usd::prim::{Name, Stored, Value};
use crate::io::usd::types::{Number, Numbers};

pub fn value(parts: &Parts, Stored(start, length): Stored, ty: Option<Numbers>) -> Result<Value> {
    let bytes = parts.get(start, length)?;
    // A number may take two bytes, and its list grows by doubling.
    memory::ask(bytes.len(), 8)?;
    let text = String::from_utf8_lossy(&bytes);
    let (mut floats, mut integers, mut words) = (Vec::new(), Vec::new(), Vec::new());
    let (mut rest, number) = (&*text, ty.map(|ty| ty.number));
    let fault = |rest: &str, cause: String| {
        fault_at(parts, start + length.min((text.len() - rest.len()) as u64), cause)
    };
    // Where the numbers of the innermost tuple start.
    let mut tuple = None;
    while let Some(first) = rest.bytes().next() {
        let count = floats.len() + integers.len();
        let length = match first {
            b'"' | b'\'' | b'@' | b'<' => {
                let (word, length) = quotation(rest);
                words.push(word);
                length
            }
            b'/' if rest.starts_with("/*") => rest.find("*/").map_or(rest.len(), |end| end + 2),
            b'#' | b'/' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            b'(' => {
                tuple = Some(count);
                1
            }
            b')' => {
                let (found, width) =
                    (tuple.take().map(|start| count - start), ty.map(|ty| ty.width));
                if let Some((found, width @ ..=4)) = found.zip(width)
                    && found != width
                    && found * found != width
                {
                    return Err(fault(rest, format!("a value has {found} parts, not {width}")));
                }
                1
            }
            _ if !is_of_word(first) => 1,
            _ => {
                let length = rest.bytes().position(|byte| !is_of_word(byte)).unwrap_or(rest.len());
                let word = match &rest[..length] {
                    "None" | "AnimationBlock" => return Ok(Value::NONE),
                    "true" | "True" => "1",
                    "false" | "False" => "0",
                    word => word,
                };
                let whole = || word.parse().or_else(|_| word.parse().map(|it: u64| it as i64)).ok();
                let float = || word.parse::<f64>().ok();
                let read = match number {
                    Some(Number::Bool | Number::Integer) => whole().map(|it| integers.push(it)),
                    Some(Number::Half) => float().map(|it| floats.push(f16::from_f64(it).into())),
                    Some(Number::Float) => {
                        word.parse::<f32>().ok().map(|it| floats.push(it.into()))
                    }
                    Some(Number::Double) => float().map(|it| floats.push(it)),
                    None => (whole().map(|it| integers.push(it)))
                        .or_else(|| float().map(|it| floats.push(it)))
                        .or(Some(())),
                };
                read.ok_or_else(|| fault(rest, format!("`{word:.40}` is no number of its type")))?;
                length
            }
        };
        rest = &rest[length..];
    }
    if ty.is_some_and(|ty| ty.is_rotation) {
        floats.chunks_exact_mut(4).for_each(|parts| parts.rotate_left(1));
    }
    Ok(match (floats.len(), integers.len()) {
        _ if ty.is_none() && !words.is_empty() => Value::Words(words),
        (0, 1..) => Value::Integers(integers),
        _ => Value::Floats(floats),
    })
}

/// What the quotation that starts `text` says, and its length there.
fn quotation(text: &str) -> (Name, usize) {
    let is_triple = ["\"\"\"", "'''", "@@@"].iter().any(|marks| text.starts_with(marks));
    let (marks, mut rest) = text.split_at(if is_triple { 3 } else { 1 });
    let (end, mut word) = (if marks == "<" { ">" } else { marks }, String::new());
    while let Some(letter) = rest.chars().next().filter(|_| !rest.starts_with(end)) {
        rest = &rest[letter.len_utf8()..];
        let code = |digits: Option<&str>, base| u8::from_str_radix(digits?, base).ok();
        let (letter, length) = match rest.chars().next().filter(|_| letter == '\\' && end != "@") {
            None => (letter, 0),
            Some('n') => ('\n', 1),
            Some('t') => ('\t', 1),
            Some('x') if let Some(code) = code(rest.get(1..3), 16) => (code.into(), 3),
            Some(_) if let Some(code) = code(rest.get(..3), 8) => (code.into(), 3),
            Some(other) => (other, other.len_utf8()),
        };
        word.push(letter);
        rest = &rest[length..];
    }
    (word.into(), text.len() - rest.strip_prefix(end).unwrap_or(rest).len())
}
