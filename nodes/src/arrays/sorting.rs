//! The order of an array's elements, or of a cloud's particles, which are taken as one array.

use super::order::{Order, running_sum};
use super::{array_port, element, length_of};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![sort(), rank(), at_rank(), sum()]
}

/// The inputs that say in which order things stand.
#[derive(Clone, Copy)]
struct Sorting {
    key: Input<Value>,
    descending: Input<Bool>,
}

impl Sorting {
    fn new(node: &mut NodeType, key: PortOf<Value>) -> Self {
        let about = "Put the highest first. Ties keep their order either way, and NaN comes last.";
        Self {
            key: key.input(node),
            descending: Port::bool("descending", about).deferred().input(node),
        }
    }

    fn key(self, cx: &mut NodeContext) -> Lowered<Value> {
        let key = self.key.read(cx)?;
        self.checked(cx, key)
    }

    fn checked(self, cx: &mut NodeContext, key: Value) -> Lowered<Value> {
        match key.ty.components() {
            [] => Ok(Int::from(0).into()),
            [_] => Ok(key),
            _ => Err(self.key.fail(
                cx,
                format!("a {} has no order; wire a number, such as a part or a length", key.ty),
            )),
        }
    }

    fn order(self, cx: &mut NodeContext, keys: Value, mask: Bool, among: Among) -> Lowered<Order> {
        let descending = self.descending.read(cx)?;
        let (descending, mask) = (among.flags(cx, descending)?, among.flags(cx, mask)?);
        let keys = among.array(cx, keys)?;
        Order::new(cx, keys, mask, descending)
    }
}

/// What is put in order.
#[derive(Clone, Copy)]
enum Among {
    Elements { length: Int },
    Particles,
}

impl Among {
    /// The elements if any of the values is an array; and which of them take part.
    fn of(cx: &mut NodeContext, values: &[Value], mask: Bool) -> (Self, Bool) {
        match arrays::shortest(&[values, &[mask.into()]].concat()) {
            Some(length) => (Self::Elements { length }, mask),
            None => (Self::Particles, mask & !attributes::dead(cx)),
        }
    }

    fn array(self, cx: &mut NodeContext, value: Value) -> Lowered<Value> {
        match self {
            Self::Elements { length } => Ok(arrays::spread(value, length)),
            Self::Particles => arrays::of_all(cx, value),
        }
    }

    fn flags(self, cx: &mut NodeContext, flag: Bool) -> Lowered<Bool> {
        match self {
            Self::Elements { .. } => Ok(flag),
            Self::Particles => arrays::flags_of_all(cx, flag),
        }
    }

    fn places(self, cx: &NodeContext) -> Int {
        match self {
            Self::Elements { length } => arrays::indices(length),
            Self::Particles => elements::row(cx),
        }
    }

    fn back(self, cx: &mut NodeContext, results: Value) -> Value {
        match self {
            Self::Elements { .. } => results,
            Self::Particles => arrays::at(cx, results, elements::row(cx)),
        }
    }
}

fn where_port() -> PortOf<Bool> {
    Port::bool("where", "Which ones take part.").default(true).deferred()
}

fn sort() -> NodeType {
    let about = "An array's elements from the lowest to the highest.";
    let node = &mut NodeType::new("sort_array", "Sort Array", about).aliases(&[
        "Sort Array with Key",
        "argsort",
        "Shuffle",
    ]);
    let array = array_port().input(node);
    let about = "An array of numbers to sort by. Left alone, the elements themselves.";
    let sorting = Sorting::new(node, Port::any("key", about));
    let result = Port::any("array", "The sorted array. Store it with a Set.").output(node);
    let about = "The index that each element came from, to Select from other arrays with.";
    let indices = Port::integer("order", about).output(node);
    node.gives(result, move |cx| {
        let array = array.read_array(cx)?;
        let keys = if sorting.key.is_given(cx) { sorting.key.read_array(cx)? } else { array };
        let keys = sorting.checked(cx, keys)?;
        let among = Among::Elements { length: length_of(array).min(length_of(keys)) };
        let order = sorting.order(cx, keys, true.into(), among)?.indices;
        indices.give(cx, order)?;
        Ok(arrays::at(cx, array, order))
    })
}

fn rank() -> NodeType {
    let about = "Where a particle would stand if its cloud were sorted by a key. An array as the \
        key ranks that array's elements.";
    let node =
        &mut NodeType::new("rank", "Rank", about).aliases(&["Sort", "Order", "Top", "Index"]);
    let about = "A number for each particle. Left alone, they stand in birth order.";
    let sorting = Sorting::new(node, Port::any("key", about).deferred());
    let mask = where_port().input(node);
    let rank = Port::integer("rank", "From 0; −1 for one that takes no part.").output(node);
    let count = Port::integer("count", "How many take part.").output(node);
    node.gives(rank, move |cx| {
        let (key, mask) = (sorting.key(cx)?, mask.read(cx)?);
        let (among, mask) = Among::of(cx, &[key], mask);
        let order = sorting.order(cx, key, mask, among)?;
        count.give(cx, length_of(order.indices.into()))?;
        let ranks = order.ranks(cx)?;
        Ok(Int(among.back(cx, ranks).vars()[0]))
    })
}

fn at_rank() -> NodeType {
    let about = "The particle that would stand in a given place if a cloud were sorted by a key.";
    let node = &mut NodeType::new("particle_at_rank", "Particle at Rank", about).aliases(&[
        "Nth",
        "Median",
        "Next in Order",
        "Sort",
    ]);
    let rank = Port::integer("rank", "From 0.").input(node);
    let about = "Read for that cloud's particles. Left alone, they stand in birth order.";
    let sorting = Sorting::new(node, Port::any("key", about).deferred());
    let mask = where_port().input(node);
    let cloud = Port::cloud("cloud", "Whose particles to sort; empty for this cloud.").input(node);
    let reference = Port::any("reference", "To that particle, or to nobody.").output(node);
    let found = Port::bool("found", "Whether there is one.").output(node);
    node.gives(reference, move |cx| {
        let (rank, cloud) = (rank, cloud).read(cx)?;
        let sorted = elements::among(cx, elements::particles_of(cx, cloud), |cx| {
            let (key, mask) = (sorting.key(cx)?, mask.read(cx)? & !attributes::dead(cx));
            let order = sorting.order(cx, key, mask, Among::Particles)?;
            let everyone = Reference::own(cx)?.into();
            let everyone = arrays::of_all(cx, everyone)?;
            Ok(arrays::at(cx, everyone, order.indices))
        })?;
        let (reference, is_there) = element(cx, sorted, rank);
        found.give(cx, is_there).map(|()| reference)
    })
}

fn sum() -> NodeType {
    let about = "Adds a value up from particle to particle. An array is added up from element to \
        element.";
    let aliases = ["Cumulative Sum", "Prefix Sum", "Accumulate Field", "Scan", "Stack"];
    let node = &mut NodeType::new("running_sum", "Running Sum", about).aliases(&aliases);
    let value = Port::number("value", "What to add up.").default(1).deferred().input(node);
    let about = "A number that gives the order. Left alone, that of birth, or of the array.";
    let sorting = Sorting::new(node, Port::any("key", about).deferred());
    let mask = Port::bool("where", "Which ones add their value. The others get the sum so far.");
    let mask = mask.default(true).deferred().input(node);
    let sum = Port::number("sum", "Of those before it, and of itself.").output(node);
    let before = Port::number("before", "Of those before it alone.").output(node);
    node.lowers(move |cx| {
        let (value, key, mask) = (value.read(cx)?, sorting.key(cx)?, mask.read(cx)?);
        let (among, mask) = Among::of(cx, &[value, key], mask);
        let mut values = among.array(cx, value.map(|part| mask.select(part, Var::ZERO)))?;
        let mut ranks = None;
        if sorting.key.is_given(cx) || sorting.descending.is_given(cx) {
            let key = if sorting.key.is_given(cx) { key } else { among.places(cx).into() };
            let order = sorting.order(cx, key, true.into(), among)?;
            values = arrays::at(cx, values, order.indices);
            ranks = Some(Int(order.ranks(cx)?.vars()[0]));
        }
        [(sum, true), (before, false)].into_iter().try_for_each(|(output, with_own)| {
            let sums = running_sum(cx, values, with_own)?;
            let sums = ranks.map_or(sums, |ranks| arrays::at(cx, sums, ranks));
            let result = among.back(cx, sums);
            output.give(cx, result)
        })
    })
}
