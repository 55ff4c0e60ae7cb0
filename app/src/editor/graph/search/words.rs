//! Text in, terms out: what is left of the words once spelling and grammar are taken away.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

/// They say nothing of which node is meant.
const STOP_WORDS: &str = "a an the to of on by from with in into at for as and or is are be it its \
    they them their this that my i me we you want need how do does can should make makes let some \
    so then when like node effect onto please using use don doesn t s all each every up become get through only just very really little bit more";

/// American spellings, and ours.
const SPELLINGS: [(&str, &str); 9] = [
    ("color", "colour"),
    ("neighbor", "neighbour"),
    ("behavior", "behaviour"),
    ("vapor", "vapour"),
    ("center", "centre"),
    ("gray", "grey"),
    ("disk", "disc"),
    ("lize", "lise"),
    ("mize", "mise"),
];

/// After `=`, any word of the line may stand for any other. After `<`, each is a case of the first.
const THESAURUS: &str = include_str!("thesaurus.txt");

/// In lower case and our spelling.
pub fn spelt(text: &str) -> String {
    SPELLINGS.iter().fold(text.to_lowercase(), |text, (theirs, ours)| text.replace(theirs, ours))
}

pub fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// The words that count, of text that is [`spelt`]. Stop words do where there is nothing else.
pub fn telling(text: &str) -> Vec<&str> {
    let is_telling = |word: &&str| !STOP_WORDS.split(' ').any(|stop| stop == *word);
    let telling = Vec::from_iter(split(text).filter(is_telling));
    if telling.is_empty() { split(text).collect() } else { telling }
}

/// The stems that may stand for one.
pub fn alike(wanted: &str) -> &'static [String] {
    static ALIKE: LazyLock<BTreeMap<String, Vec<String>>> = LazyLock::new(|| {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for line in THESAURUS.lines() {
            let stems = Vec::from_iter(split(line).map(stem));
            let meant = if line.contains('=') { &stems[..] } else { &stems[..1] };
            for stem in &stems {
                alike.entry(stem.clone()).or_default().extend_from_slice(meant);
            }
        }
        alike
    });
    ALIKE.get(wanted).map_or(&[], Vec::as_slice)
}
