//! What changes from step to step: time, ages, events and random numbers.

use super::NodeContext;
use super::attributes::add;
use super::lower::Compiler;
use crate::base::hash;
use crate::base::types::Type;
use crate::document::attributes::{AGE, AGE_ERROR, BORN, KEY, SHARE};
use crate::ir::{Bool, Elements, Formula, Input, Int, Op, Scalar, Var, Vector};

pub(super) fn input(input: Input) -> Var {
    add(Op::Input(input), &[])
}

impl Compiler<'_> {
    /// Ages a cloud's particles, and gives last step's newborns a whole step.
    pub fn begin_step(&mut self) {
        if self.stored(SHARE).is_some() {
            self.bind(SHARE, Scalar::from(1.0).into());
        }
        if self.stored(AGE).is_some() {
            // Kahan's sum: a plain one is seconds out within an hour.
            let step = self.given.settings.step_length() - self.standard::<Scalar>(AGE_ERROR);
            let before = self.standard::<Scalar>(AGE);
            let (age, error) = (before + step, (before + step - before) - step);
            self.bind(AGE, age.into());
            self.bind(AGE_ERROR, error.is_finite().select(error, 0.0.into()).into());
        }
        if self.stored(BORN).is_some() {
            let born = (Int::from(0) - self.standard::<Int>(BORN)).max(0);
            self.bind(BORN, born.into());
        }
    }

    /// Does the same for an emitter's newborns.
    pub fn begin_life(&mut self) {
        self.emissions += 1;
        if self.stored(AGE).is_some() {
            let age = self.substep();
            self.bind(AGE, age.into());
        }
        if self.stored(BORN).is_some() {
            self.bind(BORN, Int::from(-self.emissions).into());
        }
    }

    pub fn substep(&mut self) -> Scalar {
        let share = if self.whole_step { 1.0.into() } else { self.standard::<Scalar>(SHARE) };
        share * self.given.settings.step_length()
    }

    /// At a birth, the steps from the moment of birth to the end of this one.
    pub fn steps_since_birth(&mut self) -> Option<Scalar> {
        let at_birth = !self.whole_step && matches!(self.scope().elements, Elements::Newborn(_));
        at_birth.then(|| self.standard(SHARE))
    }

    /// Runs `lower` so that time, the substep and parameters are one value for all particles.
    pub fn for_whole_step<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        if self.whole_step {
            return lower(self);
        }
        self.whole_step = true;
        let result = self.apart(lower);
        self.whole_step = false;
        result
    }

    pub fn obstacle(&mut self, site: usize, why: &str) {
        if self.observing {
            // The node must be lowered again for any reader that does more than look.
            return self.look();
        }
        self.obstacles.insert((site, why.into()));
    }
}

impl NodeContext<'_, '_> {
    /// Seconds that the particle lives in this step: less than a step for a newborn.
    pub fn substep(&mut self) -> Scalar {
        self.compiler.substep()
    }

    /// Whether the particle has not come past this point of the steps before.
    pub fn is_newborn(&mut self) -> Bool {
        self.declare(BORN, Type::Integer);
        let born = self.compiler.standard::<Int>(BORN);
        born.less(0) | Int::from(self.compiler.emissions).less(born)
    }

    /// Seconds at the end of the step; at a birth, the moment of that birth.
    pub fn time(&mut self) -> Scalar {
        let time = Scalar(input(Input::Time));
        let step = self.settings().step_length();
        self.lag().map_or(time, |back| time - back * step)
    }

    /// Lowers values as they were when each particle was `seconds` younger, or was born.
    pub fn younger_by<R>(&mut self, seconds: f32, lower: impl FnOnce(&mut Self) -> R) -> R {
        if self.compiler.stored(AGE).is_none() {
            return lower(self);
        }
        let age: Scalar = self.compiler.standard(AGE);
        self.compiler.bind(AGE, (age - seconds).max(0.0).into());
        let lowered = lower(self);
        self.compiler.bind(AGE, age.into());
        lowered
    }

    pub fn frame(&self) -> Int {
        Int(input(if self.compiler.at_start { Input::PreviousFrame } else { Input::Frame }))
    }

    /// The step's number, wrapped by the loop period.
    pub fn step(&self) -> Int {
        Int(input(Input::Step))
    }

    pub fn plain_step(&self) -> Int {
        Int(input(Input::PlainStep))
    }

    /// Whether anything but constants and parameters decides a per-step value.
    pub fn varies_in_time(&self, var: Var) -> bool {
        Formula::of(var).is_none()
    }

    /// Notes that this node may keep the effect from looping exactly.
    pub fn prevents_loop(&mut self, why: &str) {
        self.compiler.obstacle(self.site, why);
    }

    /// Runs `lower` for a node that only looks, so that nothing it reads can prevent a loop.
    pub fn observing<R>(&mut self, lower: impl FnOnce(&mut NodeContext) -> R) -> R {
        let observing = std::mem::replace(&mut self.compiler.observing, true);
        let result = self.through(|compiler, lower| compiler.apart(lower), |cx| lower(cx));
        self.compiler.observing = observing;
        result
    }

    /// Whether anything is wired to one of this node's outputs.
    pub fn is_read(&self, output: &str) -> bool {
        let index = self.compiler.type_of(self.site).output_index(output);
        index.is_some_and(|index| self.compiler.site(self.site).wired >> index & 1 != 0)
    }

    /// How many events with this name there are in the step, and the last one's position and value.
    pub fn event(&mut self, name: &str) -> (Int, Vector, Scalar) {
        self.prevents_loop("events do not repeat");
        let names = &mut self.compiler.program.event_names;
        let name = names.iter().position(|known| known == name).unwrap_or_else(|| {
            names.push(name.into());
            names.len() - 1
        });
        let fields = [0, 1, 2, 3, 4].map(|field| input(Input::Event { name, field }));
        (Int(fields[0]), Vector::from_vars(&fields[1..]), Scalar(fields[4]))
    }

    /// Random bits that belong to this node, in this round of any Repeat, with this seed.
    pub fn stream(&self) -> u32 {
        self.compiler.look();
        let stream = self.compiler.site(self.site).stream;
        hash::pair(hash::pair(stream, self.settings().seed), self.compiler.salt)
    }

    /// The random bits that the particle was born with; the row of any other element.
    pub fn birth_key(&mut self) -> Int {
        match self.elements() {
            Elements::Counted(_) => self.row().hash(0),
            _ => self.compiler.standard(KEY),
        }
    }

    /// Random bits for this node and particle: the same in every step unless they are to `vary`.
    /// For several numbers, take `bits.hash(0).unit()`, `bits.hash(1).unit()` and so on.
    pub fn random_bits(&mut self, vary: bool) -> Int {
        let stream = Int::from(self.stream() as i32);
        self.birth_key().hash(if vary { self.step().hash(stream) } else { stream })
    }
}
