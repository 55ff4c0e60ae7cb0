//! Many values in, one out: over a whole cloud, or over each particle's neighbours or array.

mod neighbours;

use floe_graph_core::compiler::Neighbours;
use floe_graph_core::compiler::kind::Wired;
use floe_graph_core::ir::Reduction;

use crate::arrays::{chosen, element};
use crate::math::by_component;
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let node = NodeType::new;
    let sum =
        node("sum", "Sum", "Adds up a value.").aliases(&["Get Set Sum", "Get Array Sum", "Total"]);
    let aliases = ["Get Set Average", "Get Array Average", "Mean", "Centre"];
    let average = node("average", "Average", "The mean of a value.").aliases(&aliases);
    let minimum = node("minimum", "Minimum", "The least of a value, component by component.")
        .aliases(&["Get Set Minimum", "Get Array Minimum"]);
    let maximum = node("maximum", "Maximum", "The greatest of a value, component by component.")
        .aliases(&["Get Set Maximum", "Get Array Maximum"]);
    let reductions = vec![
        of_values(sum, |over, cx, value| over.each(cx, value, Reduction::Sum, Reduction::IntSum)),
        of_values(average, |over, cx, value| {
            let scalars = by_component([value], |[part]| part, None);
            let (sum, count) =
                (over.each(cx, scalars, Reduction::Sum, Reduction::IntSum)?, over.count(cx)?);
            Ok(by_component([sum], |[part]| part.over(count.to_scalar()), None))
        }),
        of_values(minimum, |over, cx, value| {
            over.each(cx, value, Reduction::Min, Reduction::IntMin)
        }),
        of_values(maximum, |over, cx, value| {
            over.each(cx, value, Reduction::Max, Reduction::IntMax)
        }),
        count(),
        pick(),
        collect(),
    ];
    [reductions, neighbours::nodes()].concat()
}

/// What a reduction runs over.
#[derive(Clone, Copy)]
struct Over {
    many: Many,
    mask: Bool,
}

#[derive(Clone, Copy)]
enum Many {
    Particles,
    Neighbours(Neighbours),
    Elements { length: Int },
}

impl Over {
    /// As far as `value` goes, if that is a shorter array.
    fn with(self, cx: &mut NodeContext, value: Value) -> Lowered<Self> {
        match (self.many, arrays::length(value)) {
            (_, None) => Ok(self),
            (Many::Elements { length }, Some(own)) if own == length => Ok(self),
            (Many::Elements { length }, Some(own)) => {
                Ok(Self { many: Many::Elements { length: length.min(own) }, ..self })
            }
            _ => Err(cx.fail(
                "it gets an array; wire that to `over` too, for a result over each particle's own \
                 elements",
            )),
        }
    }

    fn reduce(self, cx: &mut NodeContext, how: Reduction, value: Var) -> Lowered<Var> {
        match self.many {
            Many::Particles => elements::reduce(cx, how, value, self.mask),
            Many::Neighbours(neighbours) => Ok(neighbours.reduce(how, value, self.mask)),
            Many::Elements { length } => arrays::reduce(cx, how, (value, self.mask), length),
        }
    }

    fn each(
        self,
        cx: &mut NodeContext,
        value: Value,
        scalars: Reduction,
        integers: Reduction,
    ) -> Lowered<Value> {
        let how = if value.ty == Type::Integer { integers } else { scalars };
        let parts = value.vars().iter().map(|&part| self.reduce(cx, how, part));
        Ok(Value::new(value.ty, parts.collect::<Lowered<Vec<_>>>()?))
    }

    fn count(self, cx: &mut NodeContext) -> Lowered<Int> {
        self.reduce(cx, Reduction::IntSum, Var::constant(1)).map(Int)
    }
}

/// The inputs that say what a reduction runs over.
#[derive(Clone, Copy)]
struct Among {
    mask: Input<Bool>,
    over: Input<Value>,
    cloud: Input<kind::Cloud>,
}

impl Among {
    fn new(node: &mut NodeType) -> Self {
        let over = "Wired, each particle gets a result over its own neighbours, or over the \
            elements of an array. Otherwise there is one result, over the whole cloud.";
        let cloud = "Without Over: the cloud that the inputs are read for; empty for this one.";
        Self {
            mask: Port::bool("where", "Which ones take part.").default(true).deferred().input(node),
            over: Port::of("over", Type::Over, over).input(node),
            cloud: Port::cloud("cloud", cloud).input(node),
        }
    }

    /// Runs `reduce` for whatever the node's inputs are to be read for.
    fn run<R>(
        self,
        cx: &mut NodeContext,
        reduce: impl FnOnce(Over, &mut NodeContext) -> Lowered<R>,
    ) -> Lowered<R> {
        let reduce = |many: Many, cx: &mut NodeContext| {
            let mask = self.mask.read(cx)?;
            reduce(Over { many, mask }.with(cx, mask.into())?, cx)
        };
        match self.over.read_if_given(cx)? {
            Some(over) if over.ty == Type::Neighbours => {
                reduce(Many::Neighbours(Neighbours::take(over)), cx)
            }
            Some(_) => {
                let length = arrays::length(self.over.read_array(cx)?).unwrap_or(0.into());
                reduce(Many::Elements { length }, cx)
            }
            None => {
                let cloud = self.cloud.read(cx)?;
                let particles = elements::particles_of(cx, cloud);
                elements::among(cx, particles, |cx| reduce(Many::Particles, cx))
            }
        }
    }
}

const EACH: &str = "Read for each particle, neighbour or element.";

fn of_values(
    mut node: NodeType,
    reduce: fn(Over, &mut NodeContext, Value) -> Lowered<Value>,
) -> NodeType {
    let value = Port::number("value", EACH).deferred();
    let (value, among) = (value.input(&mut node), Among::new(&mut node));
    let result = Port::number("result", "0 if none takes part.").output(&mut node);
    node.gives(result, move |cx| {
        moments::glide(cx, |cx| {
            among.run(cx, |over, cx| {
                let value = value.read(cx)?;
                reduce(over.with(cx, value)?, cx, value)
            })
        })
    })
}

fn count() -> NodeType {
    let node = &mut NodeType::new(
        "count",
        "Count",
        "How many particles, neighbours or elements there are.",
    )
    .aliases(&["NbPoints", "Get Array Size", "Domain Size", "npoints"]);
    let among = Among::new(node);
    let count = Port::integer("count", "The number.").output(node);
    node.gives(count, move |cx| among.run(cx, Over::count))
}

fn pick() -> NodeType {
    let about =
        "Finds the particle, neighbour or element with the lowest score, and reads a value of it.";
    let aliases = ["Nearest", "Closest Particle", "Arg Min", "Best"];
    let node = &mut NodeType::new("pick", "Pick Lowest", about).aliases(&aliases);
    let about = "Read for each particle, neighbour or element: a distance, say.";
    let score = Port::scalar("score", about).deferred().input(node);
    let about = "Read for the winner itself: wire a Get or an array, not a Neighbour Value.";
    let value = Port::any("value", about).deferred().input(node);
    let among = Among::new(node);
    let result = Port::any("result", "The winner's value; 0 if there is none.").output(node);
    let found = Port::bool("found", "Whether there is one.").output(node);
    let pick = move |over: Over, cx: &mut NodeContext| {
        let score = score.read(cx)?;
        let row = Int(over.with(cx, score.into())?.reduce(cx, Reduction::Lowest, score.0)?);
        found.give(cx, !row.less(0))?;
        let value = match over.many {
            Many::Particles => value.read(cx)?,
            Many::Neighbours(of) => elements::among_neighbours(cx, of, |cx| value.read(cx))?,
            Many::Elements { length } => {
                let value = value.read(cx)?;
                let array = if value.is_array() { value } else { arrays::spread(value, length) };
                return Ok(element(cx, array, row).0);
            }
        };
        elements::gather(cx, value, row)
    };
    node.gives(result, move |cx| moments::glide(cx, |cx| among.run(cx, pick)))
}

fn collect() -> NodeType {
    let about = "An array of a value: one element for each neighbour, or for each particle of a \
        cloud, in the order of their ids.";
    let aliases = ["Build Array from Set", "Neighbours to Array", "nearpoints", "Gather"];
    let node = &mut NodeType::new("collect", "Collect", about).aliases(&aliases);
    let (value, among) = (Port::any("value", EACH).deferred().input(node), Among::new(node));
    let array = Port::any("array", "Empty if none takes part.").output(node);
    let collect = move |over: Over, cx: &mut NodeContext| {
        let value = value.read(cx)?;
        match over.with(cx, value)?.many {
            Many::Neighbours(of) => arrays::of_neighbours(cx, of, value, over.mask),
            Many::Elements { length } => chosen(cx, arrays::spread(value, length), over.mask),
            Many::Particles => {
                let mask = over.mask & !attributes::dead(cx);
                let (all, mask) = (arrays::of_all(cx, value)?, arrays::flags_of_all(cx, mask)?);
                chosen(cx, all, mask)
            }
        }
    };
    node.gives(array, move |cx| among.run(cx, collect))
}
