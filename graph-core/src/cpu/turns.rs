//! Runs [`Turns`] colour by colour. No two turns of one colour touch the same particle, so they can
//! share a vector or be shared among threads, and still give what they would one after another.

use std::sync::atomic::AtomicBool;

use super::{Bound, Machine, Pointers, State};
use crate::base::threads::{for_each, worth_waking};
use crate::base::{Column, OutOfMemory};
use crate::program::{Argument, CHUNK, Follows, Turns, Watched, Words};

/// What is kept of some turns from one time that they are taken to the next, within a step.
#[derive(Default)]
pub(super) struct Prepared {
    /// How all that is watched stood.
    stamps: Vec<[u64; 2]>,
    /// What of that has changed since the last time.
    stale: Follows,
    /// The rows that took a turn when they were coloured, and each end's cloud and rows for those.
    rows: Vec<u32>,
    ends: Vec<(usize, Vec<u32>)>,
    /// The rows by colour, and where each colour ends among them.
    order: Vec<u32>,
    cuts: Vec<usize>,
    /// The tape's columns, in that order, and whether each is the same for every turn.
    inputs: Vec<(Column, bool)>,
}

impl Prepared {
    /// The stamps mean nothing in another state.
    pub fn forget(&mut self) {
        self.stamps.clear();
    }

    /// Whether the inputs are still right. If not, the stages that follow compute them anew.
    pub fn is_fresh(&mut self, turns: &Turns, state: &State) -> bool {
        let stamps = turns.watched.iter().map(|&watched| match watched {
            Watched::Value(index) => [state.values[index].into(), 0],
            Watched::Resource(slot) => {
                [state.resources[slot].as_ref().map_or(0, |r| r.serial()), 0]
            }
            Watched::Rows(cloud) => {
                [state.clouds[cloud].comings_and_goings(), state.clouds[cloud].len() as u64]
            }
            Watched::Column { cloud, column } => [state.clouds[cloud].revision(column), 0],
        });
        self.stale = if self.stamps.is_empty() { !0 } else { 0 };
        self.stamps.resize(turns.watched.len(), [0; 2]);
        for (at, (kept, now)) in self.stamps.iter_mut().zip(stamps).enumerate() {
            self.stale |= u64::from(std::mem::replace(kept, now) != now) << (at % 64);
        }
        self.stale == 0
    }

    pub fn prepare(
        &mut self,
        turns: &Turns,
        state: &State,
        temporaries: &[Column],
        threads: usize,
    ) -> Result<(), OutOfMemory> {
        if self.stale == 0 {
            return Ok(());
        }
        if self.stale & turns.order_follows != 0 && self.reorder(turns, state, temporaries) {
            self.stale = !0;
        }
        let (order, stale) = (&self.order, self.stale);
        self.inputs.resize_with(turns.inputs.len(), Default::default);
        self.inputs.iter_mut().try_for_each(|input| input.0.set_len(order.len()))?;
        let inputs = self.inputs.iter_mut().zip(&turns.inputs);
        let inputs = inputs.filter(|(_, (_, follows))| follows & stale != 0);
        let threads = worth_waking(threads, order.len(), 8 * turns.inputs.len());
        for_each(threads, inputs, |((input, is_even), &(from, _))| {
            let from = &*temporaries[from];
            input.iter_mut().zip(order).for_each(|(to, &row)| *to = from[row as usize]);
            *is_even = input.len() >= CHUNK && input.iter().all(|&word| word == input[0]);
        });
        Ok(())
    }

    /// Colours the turns anew, unless they are as they were. Says whether it did.
    fn reorder(&mut self, turns: &Turns, state: &State, temporaries: &[Column]) -> bool {
        let words = |argument| match argument {
            Argument::Column(index) => Words::Each(&temporaries[index]),
            Argument::Value(index) | Argument::Resource(index) => Words::One(state.values[index]),
        };
        let chosen = words(turns.chosen).rows_set(state.clouds[turns.cloud].len());
        let mut has_changed = replace(&mut self.rows, chosen.map(|row| row as u32));
        has_changed |= self.ends.len() != turns.ends.len();
        self.ends.resize_with(turns.ends.len(), Default::default);
        for ((known, kept), &(cloud, end)) in self.ends.iter_mut().zip(&turns.ends) {
            let end = words(end);
            has_changed |= std::mem::replace(known, cloud) != cloud;
            has_changed |= replace(kept, self.rows.iter().map(|&row| end.at(row as usize)));
        }
        if has_changed {
            let sizes = state.clouds.iter().map(|cloud| cloud.len());
            self.sort(&colours(self.rows.len(), &self.ends, sizes));
        }
        has_changed
    }

    fn sort(&mut self, colours: &[u32]) {
        self.cuts.clear();
        self.cuts.resize(colours.iter().max().map_or(0, |&last| last as usize + 2), 0);
        colours.iter().for_each(|&colour| self.cuts[colour as usize + 1] += 1);
        (1..self.cuts.len()).for_each(|at| self.cuts[at] += self.cuts[at - 1]);
        self.order.resize(colours.len(), 0);
        for (&row, &colour) in self.rows.iter().zip(colours) {
            self.order[self.cuts[colour as usize]] = row;
            self.cuts[colour as usize] += 1;
        }
        self.cuts.dedup();
    }

    #[allow(unsafe_code)]
    pub fn run(
        &mut self,
        Turns { tables, tape, .. }: &Turns,
        State { clouds, values, resources, .. }: &mut State,
        (machines, pointers): (&mut [Machine], &mut [Pointers; 2]),
        cancel: &AtomicBool,
    ) {
        /// What writing a table costs, in simple instructions.
        const ACCESS: usize = 24;
        let mut start = 0;
        for &end in &self.cuts {
            let mut bound = Bound::new(end - start, pointers, values, resources);
            bound.cancel = Some(cancel);
            for (index, (input, is_even)) in self.inputs.iter_mut().enumerate() {
                match is_even {
                    true => bound.repeated(index, input),
                    false => drop(bound.column(index, input, start)),
                }
            }
            for (cloud, particles) in clouds.iter_mut().enumerate() {
                let own = tables.iter().filter(|table| table.0 == cloud).map(|table| table.1);
                let columns = particles.columns_mut(own.clone()).iter_mut().enumerate();
                for (_, column) in columns.filter(|(at, _)| own.clone().any(|own| own == *at)) {
                    // SAFETY: the tape reads and writes its tables only at a turn's ends, and the
                    // turns of one colour have none in common.
                    unsafe { bound.table_in_place(column) };
                }
            }
            let cost = tape.cost + ACCESS * tables.len();
            let threads = worth_waking(machines.len(), end - start, cost);
            bound.run(tape, &mut machines[..threads]);
            start = end;
        }
    }
}

/// Says whether that changed anything.
fn replace(kept: &mut Vec<u32>, new: impl Iterator<Item = u32> + Clone) -> bool {
    let differs = !new.clone().eq(kept.iter().copied());
    if differs {
        kept.clear();
        kept.extend(new);
    }
    differs
}

/// Gives each turn, in row order, the first colour that none of its ends has yet.
fn colours(
    turns: usize,
    ends: &[(usize, Vec<u32>)],
    sizes: impl Iterator<Item = usize>,
) -> Vec<u32> {
    /// A bit for each of a particle's first colours, and how many more it has past those.
    type Taken = (u64, u32);
    let is_touched = |cloud| ends.iter().any(|end| end.0 == cloud);
    let each = |(cloud, size)| vec![(0, 0); if is_touched(cloud) { size } else { 0 }];
    let mut taken: Vec<Vec<Taken>> = sizes.enumerate().map(each).collect();
    let colour = |turn: usize| {
        let known = ends.iter().filter_map(|(cloud, of)| taken[*cloud].get(of[turn] as usize));
        let (bits, more) = known.fold((0, 0), |all: Taken, own| (all.0 | own.0, all.1.max(own.1)));
        let first = bits.trailing_ones();
        for (cloud, of) in ends {
            match (taken[*cloud].get_mut(of[turn] as usize), 1u64.checked_shl(first)) {
                (Some(own), Some(bit)) => own.0 |= bit,
                (Some(own), None) => own.1 = more + 1,
                (None, _) => {}
            }
        }
        if first < u64::BITS { first } else { first + more }
    };
    (0..turns).map(colour).collect()
}
