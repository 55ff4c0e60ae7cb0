//! What a node sees while it emits its instructions.

use std::fmt::Display;

use super::library::Port;
use super::lower::Compiler;
use super::{Failed, Value};
use crate::base::Word;
use crate::document::{Node, Settings};
use crate::ir::{Formula, Var};

/// One node, at one place in the step. Its methods are the few that most nodes need; for the rest,
/// hand it to a port's handle, a [`super::Note`], or a function of one of the compiler's parts.
pub struct NodeContext<'c, 'd> {
    pub(super) compiler: &'c mut Compiler<'d>,
    pub(super) site: usize,
    pub(super) outputs: &'c mut [Option<Value>],
}

impl<'d> NodeContext<'_, 'd> {
    /// Reports a problem with this node. Return the result as the error.
    pub fn fail(&mut self, message: impl Display) -> Failed {
        self.compiler.fail(self.site, None, message)
    }

    pub fn settings(&self) -> Settings {
        self.compiler.given.settings
    }

    pub fn node(&self) -> &'d Node {
        self.compiler.site(self.site).node
    }

    /// With those that follow from the node's values.
    pub fn input_ports(&self) -> &'d [Port] {
        &self.compiler.type_of(self.site).inputs
    }

    /// Runs `lower` with this node's context again, from inside a method of the compiler.
    pub(super) fn through<R>(
        &mut self,
        around: impl FnOnce(&mut Compiler<'d>, &mut dyn FnMut(&mut Compiler<'d>) -> R) -> R,
        lower: impl FnOnce(&mut NodeContext<'_, 'd>) -> R,
    ) -> R {
        let (site, outputs) = (self.site, &mut *self.outputs);
        let mut lower = Some(lower);
        around(self.compiler, &mut |compiler| {
            let lower = lower.take().expect("it is called once");
            lower(&mut NodeContext { compiler, site, outputs })
        })
    }

    /// The value of `var`, if only constants and parameters without keys decide it.
    pub fn fix<T: Word>(&mut self, var: Var) -> Option<T> {
        let (formula, frame) = (Formula::of(var)?, self.compiler.given.frame);
        self.compiler.program.parameters.fix(&formula, frame).map(T::from_word)
    }
}
