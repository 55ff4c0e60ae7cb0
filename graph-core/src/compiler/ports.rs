//! How a node reads its inputs and gives its outputs.

use std::fmt::Display;

use super::flatten::Feed;
use super::library::Port;
use super::lower::Compiler;
use super::{Failed, Fix, Lowered, Typed, Value};
use crate::base::Word;
use crate::base::problem::Problem;
use crate::base::types::{Context, Type};
use crate::document::{Literal, Node, Settings, check_literal};
use crate::ir::{Bool, Colour, Formula, Int, Location, Rotation, Scalar, Var, Vector};

/// What a node sees while it emits its instructions. Reading an input lowers whatever is wired
/// to it, there and then, so it sees the attributes as they stand.
pub struct NodeContext<'c, 'd> {
    pub(super) compiler: &'c mut Compiler<'d>,
    pub(super) site: usize,
    pub(super) executing: bool,
    pub(super) outputs: &'c mut [Option<Value>],
}

macro_rules! typed_inputs {
    ($($name:ident: $ty:ident),*) => {$(
        pub fn $name(&mut self, port: &str) -> Lowered<$ty> {
            self.typed(port)
        }
    )*};
}

impl<'d> NodeContext<'_, 'd> {
    /// Reports a problem with this node. Return the result as the error.
    pub fn fail(&mut self, message: impl Display) -> Failed {
        self.compiler.fail(self.site, None, message.to_string())
    }

    pub fn fail_at(&mut self, port: &str, message: impl Display) -> Failed {
        self.compiler.fail(self.site, Some(port), message.to_string())
    }

    /// Reports a problem that typing one value in would mend.
    pub fn fail_with_fix(&mut self, port: &str, message: String, fix: Fix) -> Failed {
        let node = self.compiler.site(self.site).path.clone();
        let problem = Problem { node, port: Some(port.into()), message: message.clone() };
        self.compiler.fixes.insert(problem, fix);
        self.fail_at(port, message)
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

    /// For a node with both kinds of output: whether it is being run rather than read.
    pub fn executing(&self) -> bool {
        self.executing
    }

    /// Runs `lower` with this node's context again, from inside a method of the compiler.
    pub(super) fn through<R>(
        &mut self,
        around: impl FnOnce(&mut Compiler<'d>, &mut dyn FnMut(&mut Compiler<'d>) -> R) -> R,
        lower: impl FnOnce(&mut NodeContext<'_, 'd>) -> R,
    ) -> R {
        let (site, executing, outputs) = (self.site, self.executing, &mut *self.outputs);
        let mut lower = Some(lower);
        around(self.compiler, &mut |compiler| {
            let lower = lower.take().expect("it is called once");
            lower(&mut NodeContext { compiler, site, executing, outputs })
        })
    }

    pub(super) fn input_index(&self, port: &str) -> usize {
        let index = self.input_ports().iter().position(|input| input.id == port);
        index.unwrap_or_else(|| panic!("`{}` declares no input `{port}`", self.node().ty))
    }

    /// The feed of an input, followed out through the compounds that merely pass it in.
    fn outermost_feed(&self, port: &str) -> (&'d Port, &'d Feed<'d>) {
        let (mut site, mut input) = (self.site, self.input_index(port));
        loop {
            let feed = &self.compiler.site(site).feeds[input];
            if let Feed::Wires(wires) = feed
                && let [(source, output)] = wires[..]
                && self.compiler.site(source).node.ty == Node::INPUTS
                && let Some(parent) = self.compiler.site(source).parent
            {
                (site, input) = (parent, output);
            } else {
                return (&self.compiler.type_of(site).inputs[input], feed);
            }
        }
    }

    /// Whether an input has a wire, a parameter or a typed-in value. A wire from an empty
    /// input of the compound around the node counts only if that input has a default.
    pub fn is_given(&self, port: &str) -> bool {
        let own = &self.compiler.site(self.site).feeds[self.input_index(port)];
        match (own, self.outermost_feed(port)) {
            (Feed::Default, _) => false,
            (_, (outer, Feed::Default)) => outer.default.is_some() || outer.attribute.is_some(),
            _ => true,
        }
    }

    /// An input of any type.
    pub fn value(&mut self, port: &str) -> Lowered<Value> {
        self.compiler.read(self.site, self.input_index(port))
    }

    pub fn typed<T: Typed>(&mut self, port: &str) -> Lowered<T> {
        T::from_value(self.value(port)?).map_err(|message| self.fail_at(port, message))
    }

    typed_inputs!(
        bool: Bool, integer: Int, scalar: Scalar, vector: Vector, rotation: Rotation,
        colour: Colour, location: Location
    );

    /// Several inputs, brought to one type; see [`Value::unify`].
    pub fn unified<const N: usize>(&mut self, ports: [&str; N]) -> Lowered<[Value; N]> {
        let mut values = [Value::UNKNOWN; N];
        for (value, port) in values.iter_mut().zip(ports) {
            *value = self.value(port)?;
        }
        Value::unify(&mut values).map_err(|message| self.fail(format!("it {message}")))?;
        Ok(values)
    }

    /// A geometry, curve, image or grid.
    pub fn resource(&mut self, port: &str) -> Lowered<Var> {
        Ok(self.value(port)?.vars()[0])
    }

    /// An input that must be one value in each step, as those of builders and records are.
    pub fn per_step(&mut self, port: &str) -> Lowered<Value> {
        let (site, input) = (self.site, self.input_index(port));
        let value = self.compiler.for_whole_step(|compiler| compiler.read(site, input))?;
        if value.context() > Context::Step {
            let message = "it takes one value, but the wire carries one for each particle; \
                reduce them with Sum, Average, Minimum or Maximum";
            return Err(self.fail_at(port, message));
        }
        Ok(value)
    }

    /// The components of several per-step inputs in a row: a builder's arguments.
    pub fn per_step_vars(&mut self, ports: &[&str]) -> Lowered<Vec<Var>> {
        let mut vars = Vec::new();
        for port in ports {
            vars.extend(self.per_step(port)?.vars());
        }
        Ok(vars)
    }

    /// A bool, integer or scalar input that the program's shape depends on. It may come from
    /// arithmetic on parameters, and changing those then compiles the graph again.
    pub fn fixed<T: Word>(&mut self, port: &str) -> Lowered<T> {
        let var = self.per_step(port)?.vars()[0];
        self.fix(var).ok_or_else(|| {
            self.fail_at(port, "it cannot change while the graph runs; type in a value, or use a parameter without keys")
        })
    }

    /// The value of `var`, if only constants and parameters without keys decide it.
    pub fn fix<T: Word>(&mut self, var: Var) -> Option<T> {
        let (formula, frame) = (Formula::of(var)?, self.compiler.given.frame);
        self.compiler.program.parameters.fix(&formula, frame).map(T::from_word)
    }

    /// A text, path, choice, ramp, gradient or points input.
    pub fn setting(&mut self, port: &str) -> Lowered<Literal> {
        let index = self.value(port)?.setting_index();
        let literal = self.compiler.settings[index].clone();
        let Port { ty, choices, .. } = &self.input_ports()[self.input_index(port)];
        if *ty == Type::Choice {
            check_literal(&literal, *ty, choices).map_err(|message| self.fail_at(port, message))?;
        }
        Ok(literal)
    }

    /// A text, path or choice input.
    pub fn text(&mut self, port: &str) -> Lowered<String> {
        Ok(self.setting(port)?.as_text().unwrap_or_default().into())
    }

    /// A ramp (`N` = 2), gradient (5) or points (3) input.
    pub fn rows<const N: usize>(&mut self, port: &str) -> Lowered<Vec<[f32; N]>> {
        let rows = self.setting(port)?.as_rows().unwrap_or_default();
        Ok(rows.into_iter().map(|row| row.map(|number| number as f32)).collect())
    }

    /// A constant of any type, for an output or a record.
    pub fn constant(&mut self, literal: impl Into<Literal>, ty: Type) -> Lowered<Value> {
        self.compiler.literal(&literal.into(), ty).map_err(|message| self.fail(message))
    }

    /// The inputs of the node that is wired to `port`, by label: what it compared.
    pub fn inputs_behind(&mut self, port: &str) -> Vec<(String, Value)> {
        let Feed::Wires(wires) = self.outermost_feed(port).1 else { return Vec::new() };
        let source = wires[0].0;
        let inputs = self.compiler.type_of(source).inputs.iter().enumerate();
        let shown = inputs.filter(|(_, port)| port.ty.fits(Type::Any) && !port.deferred);
        let values = shown.filter_map(|(input, port)| {
            let value = self.compiler.read(source, input).ok()?;
            (value.ty.is_data() && value.context() < Context::Neighbour)
                .then(|| (port.id.clone(), value))
        });
        values.collect()
    }

    pub fn output(&mut self, port: &str, value: impl Into<Value>) -> Lowered {
        let ty = self.compiler.type_of(self.site);
        let index = ty.output_index(port);
        let index = index.unwrap_or_else(|| panic!("`{}` declares no output `{port}`", ty.id));
        let value = value.into().convert(ty.outputs[index].ty);
        self.outputs[index] = Some(value.map_err(|message| self.fail_at(port, message))?);
        Ok(())
    }

    /// Gives the first output.
    pub fn result(&mut self, value: impl Into<Value>) -> Lowered {
        self.output("", value)
    }
}
