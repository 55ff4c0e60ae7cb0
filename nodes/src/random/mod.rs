//! Random numbers and noise. Each node has a stream of its own, and gives the same on every run.

mod lattice;
mod noise;

use std::f32::consts::TAU;

use crate::math::by_component;
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    [vec![random(), integer(), chance(), direction(), normal()], noise::nodes()].concat()
}

/// Adds the inputs that [`draws`] reads.
fn drawing(node: NodeType) -> NodeType {
    node.input(Port::bool(
        "vary",
        "Draw anew in every step. Otherwise a particle keeps its number for life.",
    ))
    .input(Port::bool("shared", "Draw one number for the whole cloud."))
    .input(Port::integer(
        "seed",
        "Another seed gives other numbers. Shared, each wired value gets its own.",
    ))
}

/// As many numbers from 0 to 1 as are asked for, by index.
fn draws(cx: &mut NodeContext) -> Lowered<impl Fn(usize) -> Scalar + use<>> {
    let (vary, seed) = (cx.fixed("vary")?, cx.integer("seed")?);
    let stream = Int::from(cx.stream() as i32);
    let bits = match (cx.fixed("shared")?, vary) {
        (true, true) => cx.step().hash(stream),
        (true, false) => stream,
        (false, _) => cx.random_bits(vary),
    };
    Ok(move |index: usize| bits.hash(seed.hash(index as i32)).unit())
}

fn random() -> NodeType {
    let node = NodeType::new(
        "random",
        "Random",
        "A random scalar, vector or colour between two others, each component drawn apart.",
    )
    .aliases(&["Random Value", "Randomize Value by Range", "rand"])
    .input(Port::number("min", "The least value."))
    .input(Port::number("max", "The value that it stays below.").default(1));
    drawing(node).output(Port::number("result", "Of the wider input's type.")).lower(|cx| {
        let ([min, max], draw) = (cx.unified(["min", "max"])?, draws(cx)?);
        let [min, max] = [min, max].map(|end| by_component([end], |[part]| part, None));
        let shares = Value::new(min.ty, (0..).map(|index| draw(index).0).take(min.vars().len()));
        cx.result(by_component(
            [min, max, shares],
            |[min, max, share]| min + (max - min) * share,
            None,
        ))
    })
}

fn integer() -> NodeType {
    let node = NodeType::new("random_integer", "Random Integer", "A random whole number.")
        .input(Port::integer("min", "The least."))
        .input(Port::integer("max", "The greatest, which can come up too.").default(9));
    drawing(node).output(Port::integer("result", "The number.")).lower(|cx| {
        let (min, max, draw) = (cx.integer("min")?, cx.integer("max")?, draws(cx)?);
        let choices = (max - min).to_scalar() + 1.0;
        cx.result((min + (draw(0) * choices).floor_to_int()).min(max))
    })
}

fn chance() -> NodeType {
    let node = NodeType::new("chance", "Chance", "True for a share of the particles, at random.")
        .aliases(&["Test Random Probability", "Coin", "Random Boolean"])
        .input(
            Port::scalar("probability", "Never at 0, always at 1.")
                .default(0.5)
                .range(0, 1)
                .least(0),
        );
    drawing(node).output(Port::bool("result", "Whether it came up.")).lower(|cx| {
        let (probability, draw) = (cx.scalar("probability")?, draws(cx)?);
        cx.result(draw(0).less(probability))
    })
}

fn direction() -> NodeType {
    let node = NodeType::new(
        "random_direction",
        "Random Direction",
        "A random vector, spread evenly within a cone.",
    )
    .aliases(&["Randomize Vector by Cone", "Sample Direction"])
    .input(
        Port::vector("direction", "The middle of the cone.")
            .default([0, 1, 0])
            .handle(Handle::Direction),
    )
    .input(
        Port::scalar("spread", "The angle from the middle to the edge; 180 is every way.")
            .default(180)
            .unit("°")
            .range(0, 180)
            .least(0),
    )
    .input(Port::scalar("length", "The length of the result.").default(1))
    .input(Port::bool("flat", "Stay in the XY plane."));
    drawing(node).output(Port::vector("result", "The vector.")).lower(|cx| {
        let (middle, draw) = (cx.vector("direction")?, draws(cx)?);
        let spread = cx.scalar("spread")?.clamp(0.0, 180.0).to_radians();
        let unit = if cx.fixed("flat")? {
            let angle = middle.0[1].atan2(middle.0[0]) + (draw(0) * 2.0 - 1.0) * spread;
            Vector([angle.cos(), angle.sin(), 0.0.into()])
        } else {
            let axis =
                middle.length().equals(0.0).select([0.0, 1.0, 0.0].into(), middle.normalise());
            // 1 − cos(spread) would round to 0 in a narrow cone.
            let (drop, turn) = (draw(0) * 2.0 * (spread * 0.5).sin().pow(2.0), draw(1) * TAU);
            let (a, b) = axis.perpendiculars();
            axis * (1.0 - drop)
                + (a * turn.cos() + b * turn.sin()) * (drop * (2.0 - drop)).max(0.0).sqrt()
        };
        let length = cx.scalar("length")?;
        cx.result(unit * length)
    })
}

fn normal() -> NodeType {
    let node = NodeType::new(
        "random_normal",
        "Random Normal",
        "A random scalar, vector or colour on a bell curve.",
    )
    .aliases(&["Gaussian", "Randomize Around Value"])
    .input(Port::number("mean", "The middle."))
    .input(Port::number("deviation", "About two in three lie this close to it.").default(1));
    drawing(node).output(Port::number("result", "Of the wider input's type.")).lower(|cx| {
        let (values, draw) = (cx.unified(["mean", "deviation"])?, draws(cx)?);
        let [mean, deviation] = values.map(|value| by_component([value], |[part]| part, None));
        let bell = |index: usize| {
            ((1.0 - draw(2 * index)).ln() * -2.0).sqrt() * (draw(2 * index + 1) * TAU).cos()
        };
        let bells = Value::new(mean.ty, (0..mean.vars().len()).map(|index| bell(index).0));
        cx.result(by_component(
            [mean, deviation, bells],
            |[mean, deviation, bell]| mean + deviation * bell,
            None,
        ))
    })
}
