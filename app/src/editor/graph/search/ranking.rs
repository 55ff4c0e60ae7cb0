//! How well each node answers what was typed: as a name, or by its meaning.
//!
//! A rare word counts for more than a common one. Half of the meaning's score is for how much of
//! the query the node knows at all, and half for the one phrase of the node that is most like it.

use std::collections::{BTreeMap, BTreeSet};

use floe_graph_core::base::problem::nearest;
use floe_graph_core::compiler::library::NodeType;

use super::words::{alike, spelt, split, stem, telling};

/// What a word is worth in each place.
const TITLE: f32 = 1.0;
const PHRASE: f32 = 0.95;
const DESCRIPTION: f32 = 0.5;
const PORT: f32 = 0.35;
/// Anything lower is a coincidence.
const LEAST: f32 = 0.16;
/// What the stemmer leaves on a word.
const ENDINGS: [&str; 8] = ["er", "r", "est", "less", "ish", "ly", "y", "able"];

pub struct Index {
    nodes: Vec<Known>,
    /// How many nodes know each stem.
    counts: BTreeMap<String, usize>,
    /// The words of all phrases, with their stems.
    vocabulary: BTreeMap<String, String>,
}

struct Known {
    /// The title first.
    phrases: Vec<Phrase>,
    id: String,
    /// What it is chiefly wanted for.
    chief: String,
    is_step: bool,
    /// The worth of each stem, where it is highest.
    stems: BTreeMap<String, f32>,
}

struct Phrase {
    shown: String,
    text: String,
    stems: Vec<String>,
    /// It is a name, which may be typed in part.
    is_name: bool,
}

/// One word of the query.
struct Term {
    /// The stems that answer it, and how well.
    answers: BTreeMap<String, f32>,
    weight: f32,
}

pub struct Match {
    /// Among the types that the index was made of.
    pub index: usize,
    /// The other name or phrase by which it was found.
    pub by: Option<String>,
}

impl Index {
    pub fn new<'a>(types: impl Iterator<Item = &'a NodeType>) -> Self {
        let (mut vocabulary, mut counts) = (BTreeMap::new(), BTreeMap::new());
        let mut know = |ty: &NodeType| {
            let words = || ty.words.split(", ").filter(|phrase| !phrase.is_empty());
            let names = [&ty.title].into_iter().chain(&ty.aliases).map(|name| (&**name, true));
            let mut phrase = |(shown, is_name): (&str, bool)| {
                let text = spelt(shown);
                let stems = Vec::from_iter(telling(&text).into_iter().map(stem));
                vocabulary.extend(telling(&text).into_iter().map(String::from).zip(stems.clone()));
                Phrase { shown: shown.into(), text, stems, is_name }
            };
            let phrases =
                Vec::from_iter(names.chain(words().map(|it| (it, false))).map(&mut phrase));
            let mut stems = BTreeMap::new();
            let ports = ty.inputs.iter().flat_map(|port| port.choices.iter().chain([&port.label]));
            let prose = [&ty.category, &ty.description].map(|text| (text, DESCRIPTION));
            for (text, worth) in ports.map(|text| (text, PORT)).chain(prose) {
                stems.extend(split(&spelt(text)).map(|word| (stem(word), worth)));
            }
            for (place, phrase) in phrases.iter().enumerate().rev() {
                stems.extend(phrase.stems.iter().map(|stem| (stem.clone(), worth(place))));
            }
            stems.keys().for_each(|stem| *counts.entry(stem.clone()).or_default() += 1);
            let chief = words().next().map(spelt).unwrap_or_default();
            Known { phrases, id: spelt(&ty.id), chief, is_step: ty.is_step(), stems }
        };
        let nodes = types.map(&mut know).collect();
        Self { nodes, counts, vocabulary }
    }

    /// Best first.
    pub fn find(&self, query: &str) -> Vec<Match> {
        let query = spelt(query.trim());
        let words = telling(&query);
        let is_last = |at: usize| at + 1 == words.len() && query.ends_with(words[at]);
        let terms = words.iter().enumerate().map(|(at, word)| self.term(word, is_last(at)));
        let terms = Vec::from_iter(terms.filter(|term| !term.answers.is_empty()));
        let scored = self.nodes.iter().enumerate().filter_map(|(index, node)| {
            let names = node.phrases.iter().enumerate();
            let names = names.map(|(place, phrase)| (node.as_name(&query, place, phrase), place));
            let (score, place) = best(names.chain(self.by_meaning(node, &terms)))?;
            // The more ways there are to ask for a node, the more often it is the one.
            let usualness = 0.03 * (node.phrases.len() as f32).ln();
            let by = node.phrases.get(place).filter(|_| place > 0).map(|it| it.shown.clone());
            (score >= LEAST).then_some((score + usualness, Match { index, by }))
        });
        let mut scored = Vec::from_iter(scored);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, found)| found).collect()
    }

    fn term(&self, word: &str, may_go_on: bool) -> Term {
        let own = stem(word);
        let is_known = self.vocabulary.values().any(|known| *known == own);
        let mut answers = BTreeMap::new();
        let longer = self.vocabulary.iter().filter(|(known, _)| known.starts_with(word));
        let worth = if is_known { 0.55 } else { 0.85 };
        if may_go_on || word.len() > 2 {
            answers.extend(longer.map(|(_, stem)| (stem.clone(), worth)));
        }
        let mut meant = (own, 1.0);
        if answers.is_empty() && alike(&meant.0).is_empty() && !self.counts.contains_key(&meant.0) {
            let known = || self.vocabulary.iter();
            let mut roots = ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending)).map(stem);
            let root = roots.find_map(|root| known().map(|it| it.1).find(|stem| **stem == root));
            // Hardly anyone mistypes a first letter.
            let like =
                known().map(|it| &**it.0).filter(|it| it.chars().next() == word.chars().next());
            let near = || Some(&self.vocabulary[nearest(word, like).filter(|_| word.len() > 3)?]);
            // A word that is made of two is a kind of the second, as a bonfire is of fire.
            let mut tails = word.char_indices().skip(3).map(|(at, _)| &word[at..]);
            let tail =
                || tails.find_map(|tail| self.vocabulary.get(tail).filter(|_| tail.len() > 3));
            let other = root.or_else(near).or_else(tail);
            meant = other.map_or(meant, |other| (other.clone(), 0.8));
        }
        // The nodes' prose uses words in other senses, so what no phrase has is rather its like.
        let worth = meant.1 * if is_known { 0.75 } else { 0.9 };
        answers.extend(alike(&meant.0).iter().map(|stem| (stem.clone(), worth)));
        let weight = self.rarity(alike(&meant.0).first().filter(|_| !is_known).unwrap_or(&meant.0));
        answers.extend(self.counts.contains_key(&meant.0).then_some(meant));
        Term { answers, weight }
    }

    fn rarity(&self, stem: &str) -> f32 {
        let count = self.counts.get(stem).copied().unwrap_or(0).max(4);
        (1.0 + self.nodes.len() as f32 / count as f32).ln()
    }

    /// With the place of the phrase that is most like the query; past the last if none is.
    fn by_meaning(&self, node: &Known, terms: &[Term]) -> Option<(f32, usize)> {
        let whole: f32 = terms.iter().map(|term| term.weight).sum();
        let share = |worth_of: &dyn Fn(&String) -> f32| {
            let answered = |term: &Term| {
                let each = term.answers.iter().map(|(stem, fit)| fit * worth_of(stem));
                term.weight * each.fold(0.0, f32::max)
            };
            terms.iter().map(answered).sum::<f32>() / whole
        };
        let known = share(&|stem| node.stems.get(stem).copied().unwrap_or(0.0));
        if terms.is_empty() || known == 0.0 {
            return None;
        }
        let asked = BTreeSet::from_iter(terms.iter().flat_map(|term| term.answers.keys()));
        let likeness = |(place, phrase): (usize, &Phrase)| {
            let weigh = |stem: &String| self.rarity(stem);
            let used: f32 = phrase.stems.iter().filter(|it| asked.contains(it)).map(weigh).sum();
            let used = used / phrase.stems.iter().map(weigh).sum::<f32>().max(1e-6);
            let answered = share(&|stem| f32::from(phrase.stems.contains(stem)));
            (answered * (0.45 + 0.55 * used) * worth(place), place)
        };
        let (alike, place) = best(node.phrases.iter().enumerate().map(likeness))?;
        Some(((known + alike) / 2.0, if alike > 0.0 { place } else { usize::MAX }))
    }
}

impl Known {
    fn as_name(&self, query: &str, place: usize, phrase: &Phrase) -> f32 {
        let (name, is_title) = (&*phrase.text, place == 0);
        if name == query || is_title && self.id == query {
            // `floor` is more likely the thing to land on than the function.
            return match (is_title, self.chief == query, self.is_step) {
                (true, _, true) => 3.0,
                (false, true, true) => 2.5,
                (true, _, false) => 2.0,
                (false, true, false) => 1.15,
                (false, false, _) => 1.05,
            };
        } else if !phrase.is_name {
            return 0.0;
        }
        let letters = || query.chars().filter(|letter| *letter != ' ');
        let begins_a_word = |wanted| split(name).any(|word| word.starts_with(wanted));
        let mut rest = name.chars();
        let mut is_abridged = || letters().all(|letter| rest.any(|other| other == letter));
        let score = match () {
            () if name.starts_with(query) => 0.9,
            () if split(name).filter_map(|word| word.chars().next()).eq(letters()) => 0.85,
            () if split(query).next().is_some() && split(query).all(begins_a_word) => 0.78,
            () if name.contains(query) => 0.3,
            () if is_title && name.chars().next() == letters().next() && is_abridged() => 0.2,
            () => return 0.0,
        };
        let typed = query.len() as f32 / name.len() as f32;
        score * (1.0 + 0.15 * typed.min(1.0)) * if is_title { 1.0 } else { 0.8 }
    }
}

fn worth(place: usize) -> f32 {
    if place == 0 { TITLE } else { PHRASE }
}

/// The first of the highest.
fn best(scores: impl Iterator<Item = (f32, usize)>) -> Option<(f32, usize)> {
    scores.reduce(|best, other| if other.0 > best.0 { other } else { best })
}
