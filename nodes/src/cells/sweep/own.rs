//! The grains' own values: where they come from, and what holds for one throughout a sweep.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use floe_graph_core::base::Column;
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::geometry::grid::ones;
use floe_graph_core::ir::Apply;
use floe_graph_core::program::{Cloud, Words};

use super::rule::{Instruction, Own, Rule};

/// A value for each cell of a word.
pub(super) type Lanes = [u32; 64];

/// Where they lie.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub rule: &'a Rule,
    pub columns: &'a [Column],
    pub arguments: &'a [Words<'a>],
}

impl<'a> Sources<'a> {
    /// Or else the instructions of its test.
    #[inline]
    fn words(self, own: Own) -> Result<Words<'a>, &'a [Instruction]> {
        match own {
            Own::Argument(index) => Ok(self.arguments[index]),
            Own::Column(column) => Ok(Words::Each(&self.columns[column])),
            Own::Test(index) => Err(&self.rule.tests[index]),
        }
    }

    /// `values` is room to work in.
    #[inline(always)]
    pub fn at(self, own: Own, row: usize, values: &mut Vec<u32>) -> u32 {
        match self.words(own) {
            Ok(words) => words.at(row),
            Err(test) => self.test_at(test, row, values),
        }
    }

    #[inline(never)]
    fn test_at(self, test: &[Instruction], row: usize, values: &mut Vec<u32>) -> u32 {
        let first = values.len();
        for &instruction in test {
            let value = match instruction {
                Instruction::Constant(word) => word,
                Instruction::Own(own) => self.words(own).map_or(0, |words| words.at(row)),
                Instruction::Alu(alu, of) => {
                    let [a, b, c] = of;
                    alu.evaluate(&[values[first + a], values[first + b], values[first + c]])
                }
                _ => unreachable!("a test is arithmetic"),
            };
            values.push(value);
        }
        values.drain(first..).next_back().unwrap_or(0)
    }

    /// For the `grains` of a word, whose rows those are. Other lanes get no particular value.
    pub fn fetch<'r>(
        self,
        own: Own,
        grains: u64,
        rows: &Lanes,
        room: &'r mut Vec<Lanes>,
    ) -> &'r Lanes {
        let alone = [Instruction::Own(own)];
        let test = self.words(own).err().unwrap_or(&alone);
        room.resize(room.len().max(test.len()), [0; _]);
        vectorised!(_ => for (at, &instruction) in test.iter().enumerate() {
            let (before, [to, ..]) = room.split_at_mut(at) else { break };
            match instruction {
                Instruction::Constant(word) => *to = [word; _],
                Instruction::Own(own) => match self.words(own) {
                    Ok(Words::Each(values)) => gather(values, grains, rows, to),
                    one => *to = [one.map_or(0, |one| one.at(0)); _],
                },
                Instruction::Alu(alu, [a, b, c]) => {
                    alu.dispatch(Across([&before[a], &before[b], &before[c]], to));
                }
                _ => unreachable!("a test is arithmetic"),
            }
        });
        &room[test.len() - 1]
    }
}

#[inline(always)]
pub(super) fn gather(values: &[u32], grains: u64, rows: &[u32], to: &mut Lanes) {
    for x in ones(grains) {
        to[x as usize % 64] = values[rows[x as usize % 64] as usize];
    }
}

/// A bit for each lane that has the value.
#[inline]
pub(super) fn equal_to(value: u32, lanes: &Lanes) -> u64 {
    vectorised!(simd => {
        let mut equal = 0;
        for (at, values) in lanes.as_chunks::<16>().0.iter().enumerate() {
            equal |= u32x16::load_array_ref(simd, values).simd_eq(value).to_bitmask() << (16 * at);
        }
        equal
    })
}

/// An instruction's operands and result, for a word.
struct Across<'a>([&'a Lanes; 3], &'a mut Lanes);

impl Apply for Across<'_> {
    type Output = ();

    // Iterator adaptors are not all inlined in every profile, and one call here stops vectorising.
    #[expect(clippy::needless_range_loop)]
    #[inline(always)]
    fn apply<const N: usize>(self, function: impl Fn([u32; N]) -> u32) {
        let mut result = [0; _];
        for lane in 0..64 {
            let mut operands = [0; N];
            for operand in 0..N.min(3) {
                operands[operand] = self.0[operand][lane];
            }
            result[lane] = function(operands);
        }
        *self.1 = result;
    }
}

#[derive(Clone, Copy)]
struct Known {
    own: Own,
    /// A column's revision or a per-step value, as the last sweep left it.
    version: Option<u64>,
    is_steady: bool,
    /// Once it has been asked for: the value that every grain has, if there is one.
    shared: Option<Option<u32>>,
}

/// Of all that a rule reads of its own grain or another.
#[derive(Default)]
pub(super) struct Knowledge {
    all: Vec<Known>,
    /// Where each stands among them, by its number.
    places: Vec<usize>,
}

fn version(own: Own, cloud: &Cloud, arguments: &[Words]) -> Option<u64> {
    match own {
        Own::Column(column) => Some(cloud.revision(column)),
        Own::Argument(index) if let Words::One(word) = arguments[index] => Some(word.into()),
        _ => None,
    }
}

fn owns(instructions: &[Instruction]) -> impl Iterator<Item = Own> {
    instructions.iter().filter_map(|instruction| match *instruction {
        Instruction::Own(own) => Some(own),
        Instruction::Read(_, column) => Some(Own::Column(column)),
        _ => None,
    })
}

impl Knowledge {
    pub fn new(rule: &Rule) -> Self {
        let mut all =
            Vec::from_iter(rule.tests.iter().chain([&rule.instructions]).flat_map(|it| owns(it)));
        all.extend(rule.stores.iter().map(|&(column, _)| Own::Column(column)));
        all.sort_unstable();
        all.dedup();
        let known = |own| Known { own, version: None, is_steady: false, shared: None };
        let mut places = vec![0; all.iter().map(|own| own.number() + 1).max().unwrap_or(0)];
        all.iter().enumerate().for_each(|(place, own)| places[own.number()] = place);
        Self { all: all.into_iter().map(known).collect(), places }
    }

    #[inline]
    fn index(&self, own: Own) -> usize {
        self.places[own.number()]
    }

    /// Call before a sweep. Says whether any value has ceased to be steady, or begun to.
    pub fn update(
        &mut self,
        rule: &Rule,
        cloud: &Cloud,
        arguments: &[Words],
        has_births: bool,
    ) -> bool {
        let mut has_changed = false;
        for index in 0..self.all.len() {
            let Known { own, version: before, .. } = self.all[index];
            let is_steady = match own {
                Own::Test(test) => owns(&rule.tests[test]).all(|own| self.is_steady(own)),
                _ => before.is_some() && before == version(own, cloud, arguments),
            };
            let known = &mut self.all[index];
            has_changed |= std::mem::replace(&mut known.is_steady, is_steady) != is_steady;
            known.shared = known.shared.filter(|_| is_steady && !has_births);
        }
        has_changed
    }

    /// Call after a sweep, whose own stores have woken whoever they concern.
    pub fn remember(&mut self, cloud: &Cloud, arguments: &[Words]) {
        self.all.iter_mut().for_each(|known| known.version = version(known.own, cloud, arguments));
    }

    /// Whether nothing but the sweep itself has changed it since the last sweep.
    #[inline]
    pub fn is_steady(&self, own: Own) -> bool {
        self.all[self.index(own)].is_steady
    }

    /// The value that every grain has throughout the sweep, if there is one. In a cloud of one
    /// material there mostly is, and then it need not be fetched for each.
    #[inline]
    pub fn shared(&mut self, own: Own, sources: Sources) -> Option<u32> {
        let index = self.index(own);
        self.all[index].shared.unwrap_or_else(|| self.find_shared(index, sources))
    }

    #[cold]
    fn find_shared(&mut self, index: usize, sources: Sources) -> Option<u32> {
        let own = self.all[index].own;
        let shared = match sources.words(own) {
            _ if sources.rule.stores.iter().any(|store| own == Own::Column(store.0)) => None,
            Ok(words) => words.shared(),
            Err(test) => owns(test)
                .all(|own| self.shared(own, sources).is_some())
                .then(|| sources.at(own, 0, &mut Vec::new())),
        };
        *self.all[index].shared.insert(shared)
    }
}
