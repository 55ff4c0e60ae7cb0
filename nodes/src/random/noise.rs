//! Smooth random fields.

use std::f32::consts::FRAC_PI_2;
use std::iter::successors;

use floe_graph_core::base::hash;

use super::lattice::Noise;
use crate::prelude::*;
use crate::time::{Progress, progress};

const MOST_OCTAVES: i32 = 12;

pub fn nodes() -> Vec<NodeType> {
    vec![noise(), curl_noise()]
}

/// Three independent fields: the value of each, and its slope per feature size.
type Fields = [(Scalar, Vector); 3];

/// Adds the inputs that both nodes have, and gives the function that reads them.
fn sampling(node: &mut NodeType) -> impl Fn(&mut NodeContext) -> Lowered<Fields> + use<> {
    let about = "Where the field is read.";
    let position = Port::vector("position", about).or_attribute("position").input(node);
    let amount = Port::scalar("amount", "Multiplies the result.").default(1).input(node);
    let about = "The size of the largest features.";
    let scale = Port::scalar("scale", about).default(1).range(0.01, 10).least(0).input(node);
    let about = "How often the pattern renews itself. With a loop period, it repeats.";
    let speed = Port::scalar("speed", about).unit("1/s").range(0, 10).input(node);
    let about = "Layers, each half the size of the one before.";
    let octaves = Port::integer("octaves", about).default(1).range(1, MOST_OCTAVES).fixed(node);
    let about = "Each layer's strength beside the one before.";
    let roughness = Port::scalar("roughness", about).default(0.5).range(0, 1).input(node);
    let seed = Port::integer("seed", "Another seed gives another field.").input(node);
    move |cx| {
        let count = octaves.read(cx)?;
        if !(1..=MOST_OCTAVES).contains(&count) {
            return Err(octaves.fail(cx, format!("it must lie between 1 and {MOST_OCTAVES}")));
        }
        let position = position.read(cx)? * Scalar::from(1.0).over(scale.read(cx)?);
        let (roughness, seed) = (roughness, seed).read(cx)?;

        // The field turns from one slice of time to the next, keeping its strength on the way.
        let Progress { whole, part, period, .. } = progress(cx, Some(2.0), |cx| speed.read(cx))?;
        let slices = [0, 1].map(|ahead| {
            let slice = whole + ahead;
            period.map_or(slice, |period| slice.modulo(period.floor_to_int()))
        });
        let turn = part * FRAC_PI_2;

        let strengths = successors(Some(Scalar::from(1.0)), |&last| Some(last * roughness));
        let strengths: Vec<Scalar> = strengths.take(count as usize).collect();
        let sum = strengths.iter().fold(0.0.into(), |sum: Scalar, &next| sum + next);
        let scale = amount.read(cx)?.over(sum);
        Ok([0, 1, 2].map(|field| {
            let layers = (0..).zip(&strengths).map(|(octave, &strength)| {
                let stream = Int::from(hash::pair(octave, field) as i32).hash(random::source(cx));
                let [first, second] = slices.map(|slice| slice.hash(seed.hash(stream)).0);
                // Shifted, so that the layers' lattices, on which each is zero, do not line up.
                let shift = [0.371, 0.593, 0.137].map(|by| by * (3 * octave + field + 1) as f32);
                let point = position * (1 << octave) as f32 + shift;
                let [a, b] = [turn.cos(), turn.sin()].map(|weight| weight * strength * scale);
                cx.call(Noise, (point, (first, a), (second, b)))
            });
            layers.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).expect("there is an octave")
        }))
    }
}

fn noise() -> NodeType {
    let about = "A value that changes smoothly and at random, through space and time.";
    let aliases = ["Turbulence", "Noise Texture", "Simplex", "Perlin"];
    let node = &mut NodeType::new("noise", "Noise", about).aliases(&aliases);
    let fields = sampling(node);
    let value = Port::scalar("value", "From about −1 to 1, times Amount.").output(node);
    let vector = Port::vector("vector", "Three such values.").output(node);
    node.lowers(move |cx| {
        let values = fields(cx)?.map(|(value, _)| value);
        value.give(cx, values[0])?;
        vector.give(cx, Vector(values))
    })
}

fn curl_noise() -> NodeType {
    /// Brings the typical length of a curl to about 1.
    const STRENGTH: f32 = 0.35;
    let about = "A swirling flow that neither gathers particles nor thins them out.";
    let aliases = ["Turbulence", "Turbulize Particle Velocity", "Swirl"];
    let node = &mut NodeType::new("curl_noise", "Curl Noise", about).aliases(&aliases);
    let fields = sampling(node);
    let flat = Port::bool("flat", "Swirl in the XY plane only.").fixed(node);
    let about = "About as long as Amount. Use it as a velocity or a force.";
    let vector = Port::vector("vector", about).output(node);
    node.gives(vector, move |cx| {
        let [a, b, c] = fields(cx)?.map(|(_, slope)| slope.0);
        Ok(match flat.read(cx)? {
            true => Vector([a[1], -a[0], 0.0.into()]) * (STRENGTH * 1.7),
            false => Vector([c[1] - b[2], a[2] - c[0], b[0] - a[1]]) * STRENGTH,
        })
    })
}
