//! USD as text, usually `.usda`.

mod scanner;
mod value;

use scanner::{Scanner, is_of_word};
pub use value::value;

use super::prim::{DEEPEST, Metadata, Prim, Samples, in_order};
use super::types::Numbers;
use crate::io::error::{Result, refuse};
use crate::io::parts::Parts;

pub fn open(parts: &Parts) -> Result<Vec<Prim>> {
    let (head, mut text) = (parts.head(8)?, Scanner::new(parts));
    let marked = head.strip_prefix("\u{feff}".as_bytes());
    if !marked.unwrap_or(&head).starts_with(b"#usda") {
        refuse!("this is not a USD file: it starts with neither `#usda` nor `PXR-USDC`");
    }
    text.word(|byte| !byte.is_ascii())?;
    let mut prims = vec![Prim { is_defined: true, ..Prim::default() }];
    text.next()?;
    metadata(&mut text, &mut prims[0].metadata)?;
    // The prims that are open, and where each opened.
    let mut open: Vec<(usize, u64)> = Vec::new();
    while text.next()?.is_some() {
        if !open.is_empty() && text.has(b'}')? {
            open.pop();
            continue;
        }
        let (parent, words) = (open.last().map_or(0, |open| open.0), words(&mut text)?);
        match Vec::from_iter(words.iter().map(String::as_str))[..] {
            [how @ ("def" | "over" | "class"), ref kind @ ..] if kind.len() <= 1 => {
                if open.len() == DEEPEST {
                    return Err(text.fault(format!("prims are nested more than {DEEPEST} deep")));
                }
                let name = value(parts, text.value()?, None)?.words().pop();
                let name = name.ok_or_else(|| text.fault("a prim needs a name in quotes"))?;
                let (kind, is_defined) = (kind.concat().into(), how == "def");
                let (mut prim, index) =
                    (Prim { name, parent, kind, is_defined, ..Prim::default() }, prims.len());
                text.next()?;
                metadata(&mut text, &mut prim.metadata)?;
                text.expect(b'{')?;
                open.push((index, text.place()));
                prims[parent].children.push(index);
                prims.push(prim);
            }
            ["variantSet"] => {
                let name = text.value()?;
                text.expect(b'=')?;
                text.value()?;
                prims[parent].metadata.insert("variantSetNames".into(), name);
            }
            [.., ty, name] => property(&mut text, &mut prims[parent], ty, name)?,
            _ => return Err(text.wanted("a prim or a property")),
        }
    }
    open.last().map_or(Ok(prims), |&(_, start)| Err(text.unclosed(start)))
}

/// Those that start a statement, such as `uniform token[] xformOpOrder`.
fn words(text: &mut Scanner) -> Result<Vec<String>> {
    let mut words = Vec::new();
    while words.len() < 8
        && let word = text.word(is_of_word)?
        && !word.is_empty()
    {
        words.push(word);
        if text.has(b'[')? {
            text.expect(b']')?;
        }
    }
    Ok(words)
}

/// Reads any that is next on this line.
fn metadata(text: &mut Scanner, metadata: &mut Metadata) -> Result<()> {
    if !text.has(b'(')? {
        return Ok(());
    }
    while text.next()? != Some(b')') {
        let words = words(text)?;
        if !words.is_empty() {
            text.expect(b'=')?;
        }
        let value = text.value()?;
        // A reference goes on with a path and an offset.
        while matches!(text.peek()?, Some(b'<' | b'(')) {
            text.value()?;
        }
        if let Some(key) = words.last().filter(|_| !["delete", "reorder"].contains(&&*words[0])) {
            metadata.insert(key.as_str().into(), value);
        }
    }
    text.expect(b')')
}

fn property(text: &mut Scanner, prim: &mut Prim, ty: &str, name: &str) -> Result<()> {
    let (name, field) = name.split_once('.').unwrap_or((name, "default"));
    // Of these two, only the name matters.
    let is_attribute = !["rel", "reorder"].contains(&ty);
    let attribute = prim.attributes.entry(name.into()).or_default();
    attribute.numbers = Numbers::named(ty);
    if text.has(b'=')? {
        match field {
            "timeSamples" => attribute.samples = samples(text)?,
            _ if !is_attribute => _ = text.value()?,
            _ => _ = attribute.metadata.insert(field.into(), text.value()?),
        }
    }
    text.next()?;
    metadata(text, &mut attribute.metadata)
}

fn samples(text: &mut Scanner) -> Result<Samples> {
    let mut samples = Vec::new();
    text.expect(b'{')?;
    while text.next()? != Some(b'}') {
        let time = text.word(|byte| is_of_word(byte) && byte != b':')?.parse();
        let time = time.map_err(|_| text.wanted("a time code"))?;
        text.expect(b':')?;
        samples.push((time, text.value()?));
    }
    text.expect(b'}')?;
    in_order(samples)
}
