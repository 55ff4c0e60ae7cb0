//! Many values in, one out: over a whole cloud, or over each particle's neighbours.

mod neighbours;

use floe_graph_core::compiler::Neighbours;
use floe_graph_core::ir::Reduction;

use crate::math::by_component;
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let node = NodeType::new;
    let reductions = vec![
        of_values(
            node("sum", "Sum", "Adds up a value.").aliases(&[
                "Get Set Sum",
                "Get Array Sum",
                "Total",
            ]),
            |over, cx, value| over.each(cx, value, Reduction::Sum, Reduction::IntSum),
        ),
        of_values(
            node("average", "Average", "The mean of a value.").aliases(&[
                "Get Set Average",
                "Get Array Average",
                "Mean",
                "Centre",
            ]),
            |over, cx, value| {
                let scalars = by_component([value], |[part]| part, None);
                let (sum, count) =
                    (over.each(cx, scalars, Reduction::Sum, Reduction::IntSum)?, over.count(cx)?);
                Ok(by_component([sum], |[part]| part.over(count.to_scalar()), None))
            },
        ),
        of_values(
            node("minimum", "Minimum", "The least of a value, component by component.")
                .aliases(&["Get Set Minimum", "Get Array Minimum"]),
            |over, cx, value| over.each(cx, value, Reduction::Min, Reduction::IntMin),
        ),
        of_values(
            node("maximum", "Maximum", "The greatest of a value, component by component.")
                .aliases(&["Get Set Maximum", "Get Array Maximum"]),
            |over, cx, value| over.each(cx, value, Reduction::Max, Reduction::IntMax),
        ),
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
            None => cx.reduce(how, value, self.mask),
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

/// Adds the inputs that [`over`] reads.
fn reduction(node: NodeType) -> NodeType {
    node.input(Port::bool("where", "Which ones take part.").default(true).deferred())
        .input(Port::neighbours("over", "Wired, each particle gets a result over its own neighbours. Otherwise there is one result, over the whole cloud."))
        .input(Port::text("cloud", "Without neighbours: the cloud that the inputs are read for; empty for this one."))
}

/// Runs `reduce` for whatever the node's inputs are to be read for.
fn over<R>(
    cx: &mut NodeContext,
    reduce: impl FnOnce(Over, &mut NodeContext) -> Lowered<R>,
) -> Lowered<R> {
    if cx.is_given("over") {
        let (neighbours, mask) = (Some(cx.neighbours("over")?), cx.bool("where")?);
        return reduce(Over { neighbours, mask }, cx);
    }
    let cloud = cx.cloud("cloud")?;
    cx.among(cx.particles_of(cloud), |cx| {
        reduce(Over { neighbours: None, mask: cx.bool("where")? }, cx)
    })
}

fn of_values(
    node: NodeType,
    reduce: fn(Over, &mut NodeContext, Value) -> Lowered<Value>,
) -> NodeType {
    reduction(
        node.input(Port::number("value", "Read for each particle, or each neighbour.").deferred()),
    )
    .output(Port::number("result", "0 if none takes part."))
    .lower(move |cx| {
        let result = cx.glide(|cx| {
            over(cx, |over, cx| {
                let value = cx.value("value")?;
                reduce(over, cx, value)
            })
        })?;
        cx.result(result)
    })
}

fn count() -> NodeType {
    reduction(NodeType::new("count", "Count", "How many particles, or neighbours, there are."))
        .aliases(&["NbPoints", "Get Array Size", "Domain Size", "npoints"])
        .output(Port::integer("count", "The number."))
        .lower(|cx| {
            over(cx, |over, cx| {
                let count = over.count(cx)?;
                cx.result(count)
            })
        })
}

fn pick() -> NodeType {
    let node = NodeType::new(
        "pick",
        "Pick Lowest",
        "Finds the particle, or the neighbour, with the lowest score, and reads a value of it.",
    )
    .aliases(&["Nearest", "Closest Particle", "Arg Min", "Best"])
    .input(
        Port::scalar("score", "Read for each particle, or each neighbour: a distance, say.")
            .deferred(),
    )
    .input(
        Port::any("value", "Read for the winner itself: wire a Get, not a Neighbour Value.")
            .deferred(),
    );
    reduction(node)
        .output(Port::any("result", "The winner's value; 0 if there is none."))
        .output(Port::bool("found", "Whether there is one."))
        .lower(|cx| {
            let pick = |over: Over, cx: &mut NodeContext| {
                let score = cx.scalar("score")?;
                let row = Int(over.reduce(cx, Reduction::Lowest, score.0)?);
                let value = match over.neighbours {
                    Some(neighbours) => cx.among_neighbours(neighbours, |cx| cx.value("value"))?,
                    None => cx.value("value")?,
                };
                cx.output("found", !row.less(0))?;
                cx.gather(value, row)
            };
            let picked = cx.glide(|cx| over(cx, pick))?;
            cx.output("result", picked)
        })
}
