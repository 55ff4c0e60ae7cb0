//! Random numbers and noise. Each node has a stream of its own, and gives the same on every run.

mod cellular;
mod lattice;
mod noise;

use std::f32::consts::TAU;

use crate::math::by_component;
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let draws = vec![random(), integer(), chance(), direction(), normal()];
    [draws, noise::nodes(), vec![cellular::node()]].concat()
}

/// The inputs that say how numbers are drawn.
#[derive(Clone, Copy)]
struct Drawing(Input<kind::Fixed<Bool>>, Input<kind::Fixed<Bool>>, Input<Int>);

impl Drawing {
    fn new(node: &mut NodeType) -> Self {
        let vary = "Draw anew in every step. Otherwise a particle keeps its number for life.";
        let seed = "Another seed gives other numbers. Shared, each wired value gets its own.";
        Self(
            Port::bool("vary", vary).fixed(node),
            Port::bool("shared", "Draw one number for the whole cloud.").fixed(node),
            Port::integer("seed", seed).input(node),
        )
    }

    /// As many numbers from 0 to 1 as are asked for, by index.
    fn draws(self, cx: &mut NodeContext) -> Lowered<impl Fn(usize) -> Scalar + use<>> {
        let Self(vary, shared, seed) = self;
        let (vary, seed, shared) = (vary, seed, shared).read(cx)?;
        let stream = random::source(cx);
        let bits = match (shared, vary) {
            (true, true) => time::step().hash(stream),
            (true, false) => stream,
            (false, _) => random::bits(cx, vary),
        };
        Ok(move |index: usize| bits.hash(seed.hash(index as i32)).unit())
    }
}

fn random() -> NodeType {
    let about = "A random scalar, vector or colour between two others, each component drawn apart.";
    let aliases = ["Random Value", "Randomize Value by Range", "rand"];
    let node = &mut NodeType::new("random", "Random", about).aliases(&aliases);
    let min = Port::number("min", "The least value.").input(node);
    let max = Port::number("max", "The value that it stays below.").default(1).input(node);
    let drawing = Drawing::new(node);
    let result = Port::number("result", "Of the wider input's type.").output(node);
    node.gives(result, move |cx| {
        let (ends, draw) = (Unified([min, max]).read(cx)?, drawing.draws(cx)?);
        let [min, max] = ends.map(|end| by_component([end], |[part]| part, None));
        let shares = Value::new(min.ty, (0..).map(|index| draw(index).0).take(min.vars().len()));
        Ok(by_component([min, max, shares], |[min, max, share]| min + (max - min) * share, None))
    })
}

fn integer() -> NodeType {
    let node = &mut NodeType::new("random_integer", "Random Integer", "A random whole number.");
    let min = Port::integer("min", "The least.").input(node);
    let max = Port::integer("max", "The greatest, which can come up too.").default(9).input(node);
    let (drawing, result) =
        (Drawing::new(node), Port::integer("result", "The number.").output(node));
    node.gives(result, move |cx| {
        let ((min, max), draw) = ((min, max).read(cx)?, drawing.draws(cx)?);
        let choices = (max - min).to_scalar() + 1.0;
        Ok((min + (draw(0) * choices).floor_to_int()).min(max))
    })
}

fn chance() -> NodeType {
    let about = "True for a share of the particles, at random.";
    let aliases = ["Test Random Probability", "Coin", "Random Boolean"];
    let node = &mut NodeType::new("chance", "Chance", about).aliases(&aliases);
    let probability = Port::scalar("probability", "Never at 0, always at 1.");
    let probability = probability.default(0.5).range(0, 1).least(0).input(node);
    let drawing = Drawing::new(node);
    let result = Port::bool("result", "Whether it came up.").output(node);
    node.gives(result, move |cx| {
        let (probability, draw) = (probability.read(cx)?, drawing.draws(cx)?);
        Ok(draw(0).less(probability))
    })
}

fn direction() -> NodeType {
    let about = "A random vector, spread evenly within a cone.";
    let aliases = ["Randomize Vector by Cone", "Sample Direction"];
    let node = &mut NodeType::new("random_direction", "Random Direction", about).aliases(&aliases);
    let middle = Port::vector("direction", "The middle of the cone.");
    let middle = middle.default([0, 1, 0]).handle(Handle::Direction).input(node);
    let spread = Port::scalar("spread", "The angle from the middle to the edge; 180 is every way.");
    let spread = spread.default(180).unit("°").range(0, 180).least(0).input(node);
    let length = Port::scalar("length", "The length of the result.").default(1).input(node);
    let flat = Port::bool("flat", "Stay in the XY plane.").fixed(node);
    let (drawing, result) =
        (Drawing::new(node), Port::vector("result", "The vector.").output(node));
    node.gives(result, move |cx| {
        let (middle, draw) = (middle.read(cx)?, drawing.draws(cx)?);
        let spread = spread.read(cx)?.clamp(0.0, 180.0).to_radians();
        let unit = if flat.read(cx)? {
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
        Ok(unit * length.read(cx)?)
    })
}

fn normal() -> NodeType {
    let about = "A random scalar, vector or colour on a bell curve.";
    let aliases = ["Gaussian", "Randomize Around Value"];
    let node = &mut NodeType::new("random_normal", "Random Normal", about).aliases(&aliases);
    let mean = Port::number("mean", "The middle.").input(node);
    let about = "About two in three lie this close to it.";
    let deviation = Port::number("deviation", about).default(1).input(node);
    let drawing = Drawing::new(node);
    let result = Port::number("result", "Of the wider input's type.").output(node);
    node.gives(result, move |cx| {
        let (values, draw) = (Unified([mean, deviation]).read(cx)?, drawing.draws(cx)?);
        let [mean, deviation] = values.map(|value| by_component([value], |[part]| part, None));
        let bell = |index: usize| {
            ((1.0 - draw(2 * index)).ln() * -2.0).sqrt() * (draw(2 * index + 1) * TAU).cos()
        };
        let bells = Value::new(mean.ty, (0..mean.vars().len()).map(|index| bell(index).0));
        Ok(by_component([mean, deviation, bells], |[mean, by, bell]| mean + by * bell, None))
    })
}
