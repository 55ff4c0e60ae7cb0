//! Smooth random fields.

use std::f32::consts::FRAC_PI_2;

use super::lattice::Noise;
use floe_graph_core::base::hash;

use crate::prelude::*;
use crate::time::{Progress, progress};

const MOST_OCTAVES: i32 = 12;

pub fn nodes() -> Vec<NodeType> {
    vec![noise(), curl_noise()]
}

fn sampling(node: NodeType) -> NodeType {
    node.input(Port::vector("position", "Where the field is read.").or_attribute("position"))
        .input(Port::scalar("amount", "Multiplies the result.").default(1))
        .input(
            Port::scalar("scale", "The size of the largest features.")
                .default(1)
                .range(0.01, 10)
                .least(0),
        )
        .input(
            Port::scalar(
                "speed",
                "How often the pattern renews itself. With a loop period, it repeats.",
            )
            .unit("1/s")
            .range(0, 10),
        )
        .input(
            Port::integer("octaves", "Layers, each half the size of the one before.")
                .default(1)
                .range(1, MOST_OCTAVES),
        )
        .input(
            Port::scalar("roughness", "Each layer's strength beside the one before.")
                .default(0.5)
                .range(0, 1),
        )
        .input(Port::integer("seed", "Another seed gives another field."))
}

/// Three independent fields: the value of each, and its slope per feature size.
fn fields(cx: &mut NodeContext) -> Lowered<[(Scalar, Vector); 3]> {
    let octaves: i32 = cx.fixed("octaves")?;
    if !(1..=MOST_OCTAVES).contains(&octaves) {
        return Err(cx.fail_at("octaves", format!("it must lie between 1 and {MOST_OCTAVES}")));
    }
    let position = cx.vector("position")? * Scalar::from(1.0).over(cx.scalar("scale")?);
    let (roughness, seed) = (cx.scalar("roughness")?, cx.integer("seed")?);

    // The field turns from one slice of time to the next, keeping its strength on the way.
    let Progress { whole, part, period, .. } = progress(cx, Some(2.0), |cx| cx.scalar("speed"))?;
    let slices = [0, 1].map(|ahead| {
        let slice = whole + ahead;
        period.map_or(slice, |period| slice.modulo(period.floor_to_int()))
    });
    let turn = part * FRAC_PI_2;

    let strengths: Vec<Scalar> =
        std::iter::successors(Some(Scalar::from(1.0)), |&last| Some(last * roughness))
            .take(octaves as usize)
            .collect();
    let scale = cx
        .scalar("amount")?
        .over(strengths.iter().fold(0.0.into(), |sum: Scalar, &next| sum + next));
    Ok([0, 1, 2].map(|field| {
        let layers = (0..).zip(&strengths).map(|(octave, &strength)| {
            let stream = hash::pair(hash::pair(octave, field), cx.stream()) as i32;
            let [first, second] = slices.map(|slice| slice.hash(seed.hash(stream)));
            // Shifted, so that the layers' lattices, on which each is zero, do not line up.
            let shift = (3 * octave + field + 1) as f32;
            let [x, y, z] = (position * (1 << octave) as f32
                + [0.371 * shift, 0.593 * shift, 0.137 * shift])
            .vars();
            let [a, b] = [turn.cos(), turn.sin()].map(|weight| (weight * strength * scale).0);
            let [value, slope @ ..] = cx.call::<4>(Noise, &[x, y, z, first.0, second.0, a, b]);
            (Scalar(value), Vector::from_vars(&slope))
        });
        layers.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).expect("there is an octave")
    }))
}

fn noise() -> NodeType {
    sampling(NodeType::new(
        "noise",
        "Noise",
        "A value that changes smoothly and at random, through space and time.",
    ))
    .aliases(&["Turbulence", "Noise Texture", "Simplex", "Perlin"])
    .output(Port::scalar("value", "From about −1 to 1, times Amount."))
    .output(Port::vector("vector", "Three such values."))
    .lower(|cx| {
        let values = fields(cx)?.map(|(value, _)| value);
        cx.output("value", values[0])?;
        cx.output("vector", Vector(values))
    })
}

fn curl_noise() -> NodeType {
    /// Brings the typical length of a curl to about 1.
    const STRENGTH: f32 = 0.35;
    sampling(NodeType::new(
        "curl_noise",
        "Curl Noise",
        "A swirling flow that neither gathers particles nor thins them out.",
    ))
    .aliases(&["Turbulence", "Turbulize Particle Velocity", "Swirl"])
    .input(Port::bool("flat", "Swirl in the XY plane only."))
    .output(Port::vector("vector", "About as long as Amount. Use it as a velocity or a force."))
    .lower(|cx| {
        let [a, b, c] = fields(cx)?.map(|(_, slope)| slope.0);
        let curl = match cx.fixed("flat")? {
            true => Vector([a[1], -a[0], 0.0.into()]) * (STRENGTH * 1.7),
            false => Vector([c[1] - b[2], a[2] - c[0], b[0] - a[1]]) * STRENGTH,
        };
        cx.result(curl)
    })
}
