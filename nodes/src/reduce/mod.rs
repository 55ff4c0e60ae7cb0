//! Many values in, one out: over a whole cloud, or over each particle's neighbours.

mod neighbours;

use floe_graph_core::compiler::Neighbours;
use floe_graph_core::ir::Reduction;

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
    ];
    [reductions, neighbours::nodes()].concat()
}

/// What a reduction runs over.
#[derive(Clone, Copy)]
struct Over {
    neighbours: Option<Neighbours>,
    mask: Bool,
}

impl Over {
    fn reduce(self, cx: &mut NodeContext, how: Reduction, value: Var) -> Lowered<Var> {
        match self.neighbours {
            Some(neighbours) => Ok(neighbours.reduce(how, value, self.mask)),
            None => elements::reduce(cx, how, value, self.mask),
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
    neighbours: Input<Neighbours>,
    cloud: Input<kind::Cloud>,
}

impl Among {
    fn new(node: &mut NodeType) -> Self {
        let over = "Wired, each particle gets a result over its own neighbours. Otherwise there is \
            one result, over the whole cloud.";
        let cloud =
            "Without neighbours: the cloud that the inputs are read for; empty for this one.";
        Self {
            mask: Port::bool("where", "Which ones take part.").default(true).deferred().input(node),
            neighbours: Port::neighbours("over", over).input(node),
            cloud: Port::cloud("cloud", cloud).input(node),
        }
    }

    /// Runs `reduce` for whatever the node's inputs are to be read for.
    fn run<R>(
        self,
        cx: &mut NodeContext,
        reduce: impl FnOnce(Over, &mut NodeContext) -> Lowered<R>,
    ) -> Lowered<R> {
        if let neighbours @ Some(_) = self.neighbours.read_if_given(cx)? {
            return reduce(Over { neighbours, mask: self.mask.read(cx)? }, cx);
        }
        let cloud = self.cloud.read(cx)?;
        elements::among(cx, elements::particles_of(cx, cloud), |cx| {
            reduce(Over { neighbours: None, mask: self.mask.read(cx)? }, cx)
        })
    }
}

fn of_values(
    mut node: NodeType,
    reduce: fn(Over, &mut NodeContext, Value) -> Lowered<Value>,
) -> NodeType {
    let value = Port::number("value", "Read for each particle, or each neighbour.").deferred();
    let (value, among) = (value.input(&mut node), Among::new(&mut node));
    let result = Port::number("result", "0 if none takes part.").output(&mut node);
    node.gives(result, move |cx| {
        moments::glide(cx, |cx| {
            among.run(cx, |over, cx| value.read(cx).and_then(|it| reduce(over, cx, it)))
        })
    })
}

fn count() -> NodeType {
    let node =
        &mut NodeType::new("count", "Count", "How many particles, or neighbours, there are.")
            .aliases(&["NbPoints", "Get Array Size", "Domain Size", "npoints"]);
    let among = Among::new(node);
    let count = Port::integer("count", "The number.").output(node);
    node.gives(count, move |cx| among.run(cx, Over::count))
}

fn pick() -> NodeType {
    let about =
        "Finds the particle, or the neighbour, with the lowest score, and reads a value of it.";
    let aliases = ["Nearest", "Closest Particle", "Arg Min", "Best"];
    let node = &mut NodeType::new("pick", "Pick Lowest", about).aliases(&aliases);
    let about = "Read for each particle, or each neighbour: a distance, say.";
    let score = Port::scalar("score", about).deferred().input(node);
    let about = "Read for the winner itself: wire a Get, not a Neighbour Value.";
    let value = Port::any("value", about).deferred().input(node);
    let among = Among::new(node);
    let result = Port::any("result", "The winner's value; 0 if there is none.").output(node);
    let found = Port::bool("found", "Whether there is one.").output(node);
    let pick = move |over: Over, cx: &mut NodeContext| {
        let score = score.read(cx)?;
        let row = Int(over.reduce(cx, Reduction::Lowest, score.0)?);
        let value = match over.neighbours {
            Some(neighbours) => elements::among_neighbours(cx, neighbours, |cx| value.read(cx))?,
            None => value.read(cx)?,
        };
        found.give(cx, !row.less(0))?;
        elements::gather(cx, value, row)
    };
    node.gives(result, move |cx| moments::glide(cx, |cx| among.run(cx, pick)))
}
