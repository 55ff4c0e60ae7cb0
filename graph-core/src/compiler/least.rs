//! Refuses a value below its port's least, where the user typed it in or set it as a parameter.
//! What varies with time or between particles is the node's own business.

use super::lower::Compiler;
use super::{Lowered, Value};
use crate::base::types::{Context, Type};
use crate::ir::{self, Formula, Int, Scalar, Var};
use crate::program::Guard;

impl Compiler<'_> {
    pub fn check_least(&mut self, site: usize, input: usize, mut value: Value) -> Lowered {
        let port = &self.type_of(site).inputs[input];
        let Some(least) = port.least.map(|least| least as f32) else { return Ok(()) };
        if value.context() > Context::Step && self.steps_since_birth().is_some() {
            value = self.for_whole_step(|this| this.read_unchecked(site, input))?;
        }
        if value.context() > Context::Step || !value.ty.fits(Type::Vector) {
            return Ok(());
        }
        for &var in value.vars() {
            let number = if value.ty == Type::Integer { Int(var).to_scalar() } else { Scalar(var) };
            if number.0.known().is_some_and(|number: f32| number >= least) {
                continue;
            }
            let Some(number) = Formula::of(number.0) else { continue };
            // A graph may keep the value from the node with an If on the same parameters.
            self.look();
            let live = Formula::of(ir::with(|ir| ir.mask(ir.branch))).or(Formula::of(Var::TRUE));
            let Some(live) = live else { continue };
            if let Some(found) = self.program.parameters.guard(Guard { number, live, least }) {
                let message = match least {
                    0.0 => format!("it is {found}, and cannot be negative"),
                    _ => format!("it is {found}, and must be at least {least}"),
                };
                return Err(self.fail(site, Some(&port.id), message));
            }
        }
        Ok(())
    }
}
