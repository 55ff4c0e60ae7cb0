//! Cellular Noise, after Worley (1996): one site in each cube of a lattice, and the nearest two.

use floe_graph_core::base::hash;
use glam::{IVec3, Vec3};

use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "Divides space into irregular cells, as in cracked mud, scales or foam.";
    let aliases = ["Worley", "Voronoi Texture", "Cell Noise", "Crackle"];
    let node = &mut NodeType::new("cellular_noise", "Cellular Noise", about).aliases(&aliases);
    let position = Port::vector("position", "Where the pattern is read.");
    let position = position.or_attribute("position").input(node);
    let centre = Port::vector("centre", "Moves the pattern.").handle(Handle::Position).input(node);
    let scale = Port::scalar("scale", "The size of a cell.").default(1).range(0.01, 10).least(0);
    let scale = scale.handle(Handle::Radius).input(node);
    let jitter = Port::scalar("jitter", "From 0, for a regular grid of cells, to 1.");
    let jitter = jitter.default(1).range(0, 1).least(0).input(node);
    let flat = Port::bool("flat", "Make cells in the XY plane, and ignore Z.").fixed(node);
    let seed = Port::integer("seed", "Another seed gives another pattern.").input(node);
    let distance = Port::scalar("distance", "To the nearest site, in cells: F1.").output(node);
    let about = "How much further the next site is, so 0 between two cells: F2 − F1.";
    let border = Port::scalar("border", about).output(node);
    let site = Port::vector("site", "Where the nearest site is.").output(node);
    let value = Port::scalar("value", "From 0 to 1, and the same all over a cell.").output(node);
    node.lowers(move |cx| {
        let (position, centre, scale) = (position, centre, scale).read(cx)?;
        let (jitter, is_flat, seed) = (jitter, flat, seed).read(cx)?;
        let point = (position - centre) * Scalar::from(1.0).over(scale);
        let seed = seed.hash(random::source(cx));
        let found = cx.call(Cellular { is_flat }, (point, jitter.clamp(0.0, 1.0), seed));
        distance.give(cx, found.first)?;
        border.give(cx, found.second - found.first)?;
        site.give(cx, centre + found.site * scale)?;
        value.give(cx, Int(found.bits).unit())
    })
}

signature! {
    /// The distances to the two nearest sites, and the nearest with its random bits.
    struct Nearest { first: Scalar, second: Scalar, site: Vector, bits: Var }
}

#[derive(Hash)]
struct Cellular {
    is_flat: bool,
}

impl Kernel for Cellular {
    type Takes = (Vector, Scalar, Int);
    type Gives = Nearest;

    fn run(&self, lanes: Lanes<Self>) {
        lanes.each_live(|(point, jitter, seed)| self.nearest(point, jitter, seed as u32));
    }
}

impl Cellular {
    /// A cube's site, from its lowest corner, and its random bits.
    #[inline]
    fn site(&self, cube: IVec3, jitter: f32, seed: u32) -> (Vec3, u32) {
        let bits = cube.to_array().iter().fold(seed, |bits, &at| hash::pair(at as u32, bits));
        let along = |shift: u32| 0.5 + (((bits >> shift) & 1023) as f32 / 1023.0 - 0.5) * jitter;
        let z = if self.is_flat { 0.0 } else { along(20) };
        (Vec3::new(along(0), along(10), z), hash::scramble(bits))
    }

    /// The usual 3 × 3 × 3 cubes can miss a site, which leaves seams; 5 × 5 × 5 cannot. Few are
    /// looked into, since a cube that lies beyond the second site is skipped.
    #[inline]
    fn nearest(&self, point: Vec3, jitter: f32, seed: u32) -> Answer<Nearest> {
        const STEPS: [i32; 5] = [0, -1, 1, -2, 2];
        let point = if self.is_flat { point.with_z(0.0) } else { point };
        let (corner, within) = (point.floor(), point - point.floor());
        let gap = |step: i32, at: f32| {
            let gap = (step as f32 - at).max(at - (step + 1) as f32).max(0.0);
            gap * gap
        };
        let (mut first, mut second, mut found) = (f32::INFINITY, f32::INFINITY, (Vec3::ZERO, 0));
        for &z in &STEPS[..if self.is_flat { 1 } else { 5 }] {
            for y in STEPS {
                let line = gap(z, within.z) + gap(y, within.y);
                for x in STEPS.into_iter().take(if line < second { 5 } else { 0 }) {
                    if line + gap(x, within.x) >= second {
                        continue;
                    }
                    let step = IVec3::new(x, y, z);
                    let (site, bits) =
                        self.site(corner.as_ivec3().wrapping_add(step), jitter, seed);
                    let square = (site + step.as_vec3()).distance_squared(within);
                    if square < first {
                        (second, first, found) = (first, square, (site + step.as_vec3(), bits));
                    } else {
                        second = second.min(square);
                    }
                }
            }
        }
        let (site, bits) = found;
        Nearest { first: first.sqrt(), second: second.sqrt(), site: corner + site, bits }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Datum, Effect};

    #[test]
    fn it_finds_what_a_wide_search_does() {
        for seed in 0..3000 {
            let (cells, jitter) = (Cellular { is_flat: seed % 3 == 0 }, 1.0);
            let along = |axis| hash::pair(seed, axis) as i32 as f32 / 1e8;
            let point = Vec3::new(along(0), along(1), if cells.is_flat { 0.0 } else { along(2) });
            let steps = (0..343).map(|at| IVec3::new(at % 7, at / 7 % 7, at / 49) - 3);
            let cubes = steps.filter(|step| !cells.is_flat || step.z == 0);
            let cubes = cubes.map(|step| point.floor().as_ivec3() + step);
            let sites = cubes.map(|cube| cube.as_vec3() + cells.site(cube, jitter, seed).0);
            let mut all: Vec<f32> = sites.map(|site| site.distance(point)).collect();
            all.sort_by(f32::total_cmp);
            let Nearest { first, second, site, .. } = cells.nearest(point, jitter, seed);
            let found = Vec3::new(first, second, site.distance(point));
            assert!(found.abs_diff_eq(Vec3::new(all[0], all[1], all[0]), 1e-4), "at {point}");
        }
    }

    #[test]
    fn with_no_jitter_a_site_is_the_middle_of_its_cube() {
        let graph = br#"{"floe": 2, "clouds": ["p"], "nodes": {
            "p": {"type": "cloud", "wires": {"steps": ["emit", "keep"]}},
            "emit": {"type": "emit_burst", "values": {"count": 1, "position": [4, -1, 0.5]}},
            "cells": {"type": "cellular_noise",
                "values": {"centre": [1, 0, 0], "scale": 2, "jitter": 0}},
            "keep": {"type": "set", "values": {"name": "site"}, "wires": {"value": "cells.site"}}
        }}"#;
        let mut effect = Effect::from_bytes(graph, ".").unwrap();
        effect.step().unwrap();
        let site = effect.cloud("p").unwrap().value("site", 0);
        assert_eq!(site, Some(Datum::Vector([4.0, -1.0, 1.0])));
    }
}
