//! A program's stages, in the names of the graph's clouds, attributes and nodes.

use super::{Attribute, Code, Pass, Place, Program, Stage, Tape, Turns};
use crate::ir::{Alu, Elements, Origin};

#[derive(Clone, Debug, Default)]
pub struct Explained {
    /// `pass`, `search`, `turns`, `action`, `build`, `reduce`, `copy`, `remove`, or `value` for per-step
    /// arithmetic and the jumps of loops.
    pub kind: &'static str,
    pub what: String,
    /// The top-level nodes that it works for. Work that several share counts for the first.
    pub nodes: Vec<String>,
    /// Its instructions, if it has a tape.
    pub code: Vec<String>,
}

impl Program {
    /// One for each stage of a step, in running order.
    pub fn explain(&self) -> impl Iterator<Item = Explained> {
        self.stages.iter().map(|(stage, origin)| {
            let (kind, what) = self.describe(stage);
            let (code, origins): (_, Vec<&Origin>) = match stage {
                Stage::Pass(pass) => {
                    // A copy of a shared value names whoever first used that, in any cloud.
                    let is_work =
                        |code: &Code<u32>| !matches!(code, Code::Alu { alu: Alu::Copy, .. });
                    let Tape { code, origins, .. } = &*pass.tape;
                    let work = code.iter().zip(origins).filter(|(code, _)| is_work(code));
                    (self.listing(pass), work.map(|(_, origin)| origin).collect())
                }
                Stage::Neighbours(search) => {
                    let column = |column| match column {
                        0..3 => format!("offset.{}", ["x", "y", "z"][column]),
                        _ => format!("c{column}"),
                    };
                    (search.tape.listing(|value| self.value(value), column), vec![origin])
                }
                &Stage::Turns(turns) => {
                    let tape = &self.turns[turns].tape;
                    (tape.listing(|value| self.value(value), |at| format!("c{at}")), vec![origin])
                }
                _ => (Vec::new(), vec![origin]),
            };
            let mut nodes = Vec::new();
            for origin in origins {
                let node = self.sites.get(origin.executing as usize).and_then(|of| of.0.0.first());
                nodes.extend(node.filter(|node| !nodes.contains(*node)).cloned());
            }
            Explained { kind, what, nodes, code }
        })
    }

    fn describe(&self, stage: &Stage) -> (&'static str, String) {
        match stage {
            Stage::Pass(Pass { elements, tape, uses }) => {
                let written = uses.iter().filter(|(_, used)| used.written);
                let stored = written.filter_map(|&(at, _)| Some(self.stored(at)?.0));
                let mut sets: Vec<_> =
                    stored.filter(|of| !of.is_hidden()).map(|of| &*of.name).collect();
                sets.dedup();
                let sets = listed("; sets", &sets);
                ("pass", format!("{}: {}{sets}", self.name(*elements), work(tape)))
            }
            Stage::Neighbours(search) => {
                let [own, other] = [search.own, search.other].map(|of| self.name(of));
                ("search", format!("{own} among {other}: {} for each pair", work(&search.tape)))
            }
            &Stage::Turns(turns) => {
                let Turns { cloud, tape, .. } = &self.turns[turns];
                ("turns", format!("{}: {}", self.clouds[*cloud].name, work(tape)))
            }
            Stage::Act(act) => {
                ("action", format!("{}: {}", self.clouds[act.cloud].name, act.action.name()))
            }
            Stage::Build(build) => ("build", build.builder.name().into()),
            Stage::Reduce { how, elements, .. } => {
                ("reduce", format!("{}: {how:?}", self.name(*elements)))
            }
            &Stage::Pad { cloud, .. } => ("copy", self.clouds[cloud].name.clone()),
            Stage::Remove { elements, .. } => ("remove", self.name(*elements)),
            _ => ("value", String::new()),
        }
    }

    fn name(&self, elements: Elements) -> String {
        match elements {
            Elements::Cloud(cloud) | Elements::Elders(cloud) => self.clouds[cloud].name.clone(),
            Elements::Newborn(cloud) => format!("newborn {}", self.clouds[cloud].name),
            Elements::Counted(_) => "points".into(),
        }
    }

    /// The attribute that a column is of, and its component.
    fn stored(&self, place: Place) -> Option<(&Attribute, &str)> {
        let Place::Stored { cloud, column } = place else { return None };
        let of = self.clouds[cloud].owner_of(column)?;
        Some((of, of.ty.components()[column - of.first_column]))
    }

    /// A constant as its number. Nothing says whether one is a scalar, but its size shows it.
    fn value(&self, index: usize) -> String {
        match self.values[index] {
            0 if index > 0 => format!("v{index}"),
            word if f32::from_bits(word).is_normal() => format!("{:?}", f32::from_bits(word)),
            word if (word as i32).unsigned_abs() < 1 << 23 => (word as i32).to_string(),
            word => format!("{word:#x}"),
        }
    }

    fn listing(&self, Pass { tape, uses, .. }: &Pass) -> Vec<String> {
        let column = |column| {
            let place = uses.iter().find(|(_, used)| used.column == Some(column)).map(|of| of.0);
            match (place, place.and_then(|place| self.stored(place))) {
                (_, Some((of, ""))) => of.name.clone(),
                (_, Some((of, component))) => format!("{}.{component}", of.name),
                (Some(Place::Temporary(index)), _) => format!("t{index}"),
                _ => format!("c{column}"),
            }
        };
        tape.listing(|value| self.value(value), column)
    }
}

fn work(tape: &Tape) -> String {
    let kernel = |code: &Code<u32>| match code {
        Code::Call(call) => Some(call.kernel.name()),
        _ => None,
    };
    let mut kernels: Vec<_> = tape.code.iter().filter_map(kernel).collect();
    kernels.sort_unstable();
    kernels.dedup();
    format!("{} instructions{}", tape.code.len(), listed(" with", &kernels))
}

fn listed(lead: &str, names: &[&str]) -> String {
    if names.is_empty() { String::new() } else { format!("{lead} {}", names.join(", ")) }
}
