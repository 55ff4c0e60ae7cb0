//! Text in, terms out: what is left of the words once spelling and grammar are taken away.

use rust_stemmers::{Algorithm, Stemmer};

/// They say nothing of which node is meant.
const STOP_WORDS: &str = "a an the to of on by from with in into at for as and or is are be it its \
    they them their this that my i me we you want need how do does can should make makes let some \
    so then when like node effect onto please using use don doesn t s all each every up";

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

/// Each word of a line may stand for any other.
const ALIKE: &str = "mesh object model geometry geo
    particle point
    emit spawn emitter emission birth source create generate
    delete kill remove destroy die death
    curve spline path route
    size scale radius
    life age lifetime lifespan
    velocity speed
    draw render show display visualise view
    file load import open read
    image picture texture photo bitmap
    collide collision collider bounce hit
    rotate rotation turn spin orient orientation
    zone region area volume
    random randomise vary
    liquid fluid water
    opacity alpha transparency transparent
    attract pull
    near nearby close closest nearest neighbour
    simulate simulation sim solver
    floor ground
    sphere ball
    box cube
    attribute property data
    set change
    array list";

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
pub fn alike(wanted: &str) -> Vec<String> {
    let lines = ALIKE.lines().map(|line| Vec::from_iter(split(line).map(stem)));
    lines.filter(|stems| stems.iter().any(|stem| stem == wanted)).flatten().collect()
}
