//! The code of one pass: instructions on registers, each a chunk of lanes.

use std::any::Any;
use std::fmt;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, OnceLock};

use super::AnyKernel;
use crate::ir::{Alu, Flaw, Origin};

#[derive(Clone, Debug)]
pub(crate) enum Code<S> {
    /// Arithmetic on as many of the operands as it takes.
    Alu { alu: Alu, to: S, operands: [S; 4] },
    /// Each lane's row.
    Row { to: S },
    /// The low 32 bits of each lane's id.
    Id { to: S },
    /// Reads one of the tables that the tape is run with.
    Gather { to: S, table: usize, row: S },
    /// Writes a value at a row of one of them, if that exists: `how` is `Copy`, `Add` or `IntAdd`.
    Scatter { how: Alu, table: usize, operands: [S; 2] },
    /// Runs a kernel on the chunk.
    Call(Box<Call<S>>),
    /// Goes on after the `Join` at `join` if no lane of the chunk has `mask`.
    Skip { mask: S, join: usize },
    /// Ends what a `Skip` may jump over.
    Join,
}

impl Code<u32> {
    /// The slots that it writes, and those that it reads.
    pub fn slots(&self) -> (&[u32], impl Iterator<Item = u32>) {
        use std::slice::from_ref;
        let (written, read, live): (_, &[u32], _) = match self {
            Self::Alu { to, operands, .. } => (from_ref(to), operands, None),
            Self::Row { to } | Self::Id { to } => (from_ref(to), &[], None),
            Self::Gather { to, row, .. } => (from_ref(to), from_ref(row), None),
            Self::Scatter { operands, .. } => (&[], operands, None),
            Self::Skip { mask, .. } => (&[], from_ref(mask), None),
            Self::Join => (&[], &[], None),
            Self::Call(call) => (&call.results[..], &call.arguments, call.live),
        };
        (written, read.iter().copied().chain(live))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Call<S> {
    pub kernel: Arc<dyn AnyKernel>,
    /// No slot here or in `live` is a `Value`.
    pub arguments: Vec<S>,
    pub live: Option<S>,
    pub resources: Vec<usize>,
    /// Registers, distinct from each other and from the arguments.
    pub results: Vec<S>,
}

/// Straight-line code over chunks of lanes. Slots are numbered registers first, then values,
/// then columns.
#[derive(Debug, Default)]
pub(crate) struct Tape {
    pub code: Vec<Code<u32>>,
    pub origins: Vec<Origin>,
    pub registers: usize,
    /// The per-step values that it reads.
    pub values: Vec<usize>,
    pub columns: usize,
    /// Roughly, in simple instructions.
    pub cost: usize,
    /// What the back end makes of it, once it runs over enough rows to repay that.
    pub prepared: OnceLock<Option<Box<dyn Any + Send + Sync>>>,
    /// How often it has run without that.
    pub runs: AtomicU32,
}

/// A tape that has passed [`Tape::checked`] and can no longer change. The back end runs no other,
/// since it follows a tape's slots with raw pointers.
pub(crate) struct Checked(Tape);

impl std::ops::Deref for Checked {
    type Target = Tape;

    fn deref(&self) -> &Tape {
        &self.0
    }
}

impl Tape {
    pub fn checked(self) -> Result<Checked, Flaw> {
        let mut is_set = vec![false; self.registers];
        for (at, code) in self.code.iter().enumerate() {
            if let Some(why) = self.flaw(at, code, &mut is_set) {
                return Err(Flaw { at, why, listing: self.to_string() });
            }
        }
        Ok(Checked(self))
    }

    /// `is_set` says which registers earlier instructions have written.
    fn flaw(&self, at: usize, code: &Code<u32>, is_set: &mut [bool]) -> Option<&'static str> {
        let values = self.registers..self.registers + self.values.len();
        let (written, read) = code.slots();
        let is_call = matches!(code, Code::Call(_));
        for slot in read {
            let why = match slot as usize {
                slot if slot >= values.end + self.columns => "reads a slot that does not exist",
                slot if is_set.get(slot) == Some(&false) => "reads a register that is not set",
                slot if is_call && values.contains(&slot) => "gives a kernel a per-step value",
                _ if is_call && written.contains(&slot) => "gives a kernel its own result",
                _ => continue,
            };
            return Some(why);
        }
        for (index, &slot) in written.iter().enumerate() {
            match is_set.get_mut(slot as usize) {
                _ if written[..index].contains(&slot) => return Some("writes one slot twice"),
                Some(is_set) => *is_set = true,
                None if !is_call
                    && (values.end..values.end + self.columns).contains(&(slot as usize)) => {}
                None => return Some("writes a slot that it may not"),
            }
        }
        let &Code::Skip { join, .. } = code else { return None };
        (join <= at || !matches!(self.code.get(join), Some(Code::Join)))
            .then_some("skips to no join")
    }

    /// A line for each instruction. Registers are `r0` and so on; `value` names a per-step value
    /// by its index in the program, and `column` one of the tape's columns.
    pub fn listing(
        &self,
        value: impl Fn(usize) -> String,
        column: impl Fn(usize) -> String,
    ) -> Vec<String> {
        let name = |slot: u32| match (slot as usize).checked_sub(self.registers) {
            None => format!("r{slot}"),
            Some(index) if index < self.values.len() => value(self.values[index]),
            Some(index) => column(index - self.values.len()),
        };
        let names = |slots: &[u32]| slots.iter().copied().map(name).collect::<Vec<_>>().join(", ");
        let line = |code: &Code<u32>| match *code {
            Code::Alu { alu, to, operands } => {
                format!("{} = {alu:?}({})", name(to), names(&operands[..alu.arity()]))
            }
            Code::Row { to } => format!("{} = Row()", name(to)),
            Code::Id { to } => format!("{} = Id()", name(to)),
            Code::Gather { to, table, row } => {
                format!("{} = table{table}[{}]", name(to), name(row))
            }
            Code::Scatter { how, table, operands: [row, value] } => {
                let sign = if how == Alu::Copy { "=" } else { "+=" };
                format!("table{table}[{}] {sign} {}", name(row), name(value))
            }
            Code::Call(ref call) => {
                let (to, from) = (names(&call.results), names(&call.arguments));
                let live = call.live.map_or(String::new(), |live| format!(" where {}", name(live)));
                format!("{to} = {}({from}){live}", call.kernel.name())
            }
            Code::Skip { mask, .. } => format!("if any {}", name(mask)),
            Code::Join => "end".into(),
        };
        self.code.iter().map(line).collect()
    }
}

impl fmt::Display for Tape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines = self.listing(|value| format!("v{value}"), |column| format!("c{column}"));
        lines.iter().enumerate().try_for_each(|(at, line)| writeln!(f, "{at}: {line}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::Chunk;

    struct Idle;

    impl AnyKernel for Idle {
        fn run(&self, _: &mut Chunk) {}

        fn name(&self) -> &'static str {
            "Idle"
        }
    }

    /// Slots 0 and 1 are registers, of which 0 is set; 2 is a value, and 3 a column.
    fn ending_in(last: Code<u32>) -> Result<Checked, Flaw> {
        let code = vec![Code::Row { to: 0 }, last];
        Tape { code, registers: 2, values: vec![7], columns: 1, ..Tape::default() }.checked()
    }

    fn add(to: u32, from: u32) -> Code<u32> {
        Code::Alu { alu: Alu::Add, to, operands: [0, from, from, from] }
    }

    fn call(results: &[u32], argument: u32) -> Code<u32> {
        let (kernel, arguments, results) = (Arc::new(Idle), vec![argument], results.to_vec());
        Code::Call(Box::new(Call { kernel, arguments, live: None, resources: vec![], results }))
    }

    #[test]
    fn a_tape_prints_itself() {
        assert_eq!(
            ending_in(add(3, 2)).unwrap().to_string(),
            "0: r0 = Row()\n1: c0 = Add(r0, v7)\n"
        );
        assert!(ending_in(call(&[1], 3)).unwrap().to_string().ends_with("r1 = Idle(c0)\n"));
    }

    #[test]
    fn a_tape_that_raw_pointers_could_not_follow_is_refused() {
        for (last, why) in [
            (add(0, 4), "does not exist"),
            (add(0, 1), "not set"),
            (add(2, 0), "may not"),
            (add(4, 0), "may not"),
            (call(&[1], 2), "per-step"),
            (call(&[0], 0), "own result"),
            (call(&[1, 1], 0), "twice"),
            (call(&[3], 0), "may not"),
            (Code::Skip { mask: 0, join: 0 }, "no join"),
            (Code::Skip { mask: 0, join: 2 }, "no join"),
        ] {
            let flaw = ending_in(last).err().expect(why);
            assert!(flaw.at == 1 && flaw.why.contains(why), "{flaw}");
        }
    }
}
