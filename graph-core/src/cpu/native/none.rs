//! Stands for a processor that has no native loops, or a system that lets no program write code.

use super::target::{Opcode, Operand, Target};

pub type Loop = super::Loop!("C");

pub enum Encoder {}

#[derive(Debug)]
pub enum Executable {}

impl Executable {
    pub fn address(&self, _: usize) -> *const u8 {
        match *self {}
    }
}

impl Encoder {
    pub fn available() -> impl Iterator<Item = Self> {
        std::iter::empty()
    }

    pub fn finish(self) -> Option<Executable> {
        match self {}
    }
}

impl Target for Encoder {
    fn registers(&self) -> usize {
        match *self {}
    }

    fn begin_loop(&mut self) -> usize {
        match *self {}
    }

    fn emit(&mut self, _: Opcode, _: usize, _: usize, _: Operand) {}

    fn end_loop(&mut self, _: usize) {}
}
