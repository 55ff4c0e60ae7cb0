//! A prim's properties through time.
//!
//! The format keeps all the frames of one property together. So values stream to a scratch file as
//! they come, and are copied from there, in the format's order, at the end.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::{Range, RangeInclusive};
use std::path::Path;

use floe_graph_core::base::hash::Digest;
use floe_nodes::scene::{Bounds, Layer};
use glam::{Vec3, Vec4};

use super::take::Take;
use super::text::floats;
use crate::export::spool::scratch_file;

/// The metadata of a primvar that has a value for each point, and of one that has one for all.
pub(super) const EACH: &str = "interpolation = \"vertex\"";
/// And of one that has a value for each curve.
pub(super) const EACH_CURVE: &str = "interpolation = \"uniform\"";
pub(super) const ALL: &str = "interpolation = \"constant\"";

#[derive(Default)]
pub(super) struct Prim {
    /// Those in which it shows.
    frames: Vec<u32>,
    /// Whole lines that hold in every frame.
    fixed: &'static [&'static str],
    /// Values at time 0, before any frame, for properties that start empty.
    seeds: &'static [(&'static str, &'static str)],
    properties: Vec<Property>,
}

struct Property {
    /// Its type and name.
    declaration: String,
    metadata: String,
    /// Each frame, and where its value lies in the scratch file.
    samples: Vec<(u32, Range<u64>)>,
    /// That of the last sample.
    key: Option<u64>,
}

impl Prim {
    pub fn remove(&mut self, declaration: &str) {
        self.properties.retain(|property| property.declaration != declaration);
    }

    /// Gives the samples of the property `from` to `to`, in place of its own.
    pub fn replace(&mut self, to: &str, from: &str) {
        self.remove(to);
        let found = self.properties.iter_mut().filter(|property| property.declaration == from);
        found.for_each(|property| property.declaration = to.into());
    }
}

pub(super) struct Spool {
    file: BufWriter<File>,
    length: u64,
    value: Vec<u8>,
}

impl Spool {
    pub fn beside(path: &Path) -> io::Result<Self> {
        Ok(Self { file: BufWriter::new(scratch_file(path)?), length: 0, value: Vec::new() })
    }

    pub fn finish(self, frames: RangeInclusive<u32>) -> io::Result<Spooled> {
        Ok(Spooled { file: self.file.into_inner()?, frames })
    }
}

/// Gives a prim its values in one frame.
pub(super) struct Sampler<'a> {
    spool: &'a mut Spool,
    prim: &'a mut Prim,
    frame: u32,
    /// While this is as it was in a property's last sample, so is the value, which is not written
    /// again. Particles have none: USD uses velocities only if they are sampled as the points are.
    pub key: Option<u64>,
}

impl<'a> Sampler<'a> {
    pub fn new(spool: &'a mut Spool, prim: &'a mut Prim, frame: u32) -> Self {
        prim.frames.push(frame);
        Self { spool, prim, frame, key: None }
    }

    /// Keyed by the layer, if that is scenery.
    pub fn of(self, layer: &Layer, take: &Take) -> Self {
        let key = layer.particles.is_none().then(|| {
            let mut digest = Digest::default();
            let seen_from = (layer.min_pixels > 0.0).then_some(take.view());
            let style = (layer.count, layer.tint, layer.scale, layer.min_pixels, seen_from);
            digest.bytes(format!("{style:?}").as_bytes());
            for column in layer.columns() {
                digest.bytes(bytemuck::cast_slice(column.values(layer.count)));
            }
            digest.finish()
        });
        Self { key, ..self }
    }

    pub fn child<'b>(&'b mut self, prim: &'b mut Prim) -> Sampler<'b> {
        Sampler::new(self.spool, prim, self.frame)
    }

    pub fn fix(&mut self, lines: &'static [&'static str]) {
        self.prim.fixed = lines;
    }

    pub fn seed(&mut self, seeds: &'static [(&'static str, &'static str)]) {
        self.prim.seeds = seeds;
    }

    pub fn put(
        &mut self,
        declaration: &str,
        metadata: &str,
        write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> io::Result<()> {
        let properties = &mut self.prim.properties;
        let known = properties.iter().position(|known| known.declaration == declaration);
        let index = known.unwrap_or(properties.len());
        if known.is_none() {
            let (declaration, metadata) = (declaration.into(), metadata.into());
            properties.push(Property { declaration, metadata, samples: Vec::new(), key: None });
        }
        let Property { samples, key, .. } = &mut properties[index];
        let place = match samples.last() {
            Some((_, place)) if key.is_some() && *key == self.key => place.clone(),
            _ => {
                let Spool { file, length, value } = self.spool;
                value.clear();
                write(value)?;
                file.write_all(value)?;
                *length += value.len() as u64;
                *length - value.len() as u64..*length
            }
        };
        samples.push((self.frame, place));
        *key = self.key;
        Ok(())
    }

    /// A short value, which is its own key.
    pub fn text(&mut self, declaration: &str, value: &str) -> io::Result<()> {
        let key = self.key.replace(Digest::of(value.as_bytes()));
        let written = self.put(declaration, "", |out| out.write_all(value.as_bytes()));
        self.key = key;
        written
    }

    pub fn vectors(
        &mut self,
        declaration: &str,
        vectors: impl Iterator<Item = Vec3>,
    ) -> io::Result<()> {
        self.put(declaration, "", |out| floats(out, vectors.map(|vector| vector.to_array())))
    }

    pub fn extent(&mut self, Bounds { min, max }: Bounds) -> io::Result<()> {
        let ends = if min.is_finite() { [min, max] } else { [Vec3::ZERO; 2] };
        self.vectors("float3[] extent", ends.into_iter())
    }

    pub fn colours(
        &mut self,
        metadata: &str,
        colours: impl Iterator<Item = Vec4> + Clone,
    ) -> io::Result<()> {
        let (light, alphas) = (colours.clone().map(|c| [c.x, c.y, c.z]), colours.map(|c| [c.w]));
        self.put("color3f[] primvars:displayColor", metadata, |out| floats(out, light))?;
        self.put("float[] primvars:displayOpacity", metadata, |out| floats(out, alphas))
    }
}

/// The scratch file, with every frame in it.
pub(super) struct Spooled {
    file: File,
    frames: RangeInclusive<u32>,
}

impl Spooled {
    /// In a frame in which a prim does not show, it is invisible. Its arrays are empty too, as
    /// Blender does not animate visibility.
    pub fn write(&mut self, out: &mut impl Write, prim: &Prim) -> io::Result<()> {
        let shows = |frame: &u32| prim.frames.binary_search(frame).is_ok();
        if !self.frames.clone().all(|frame| shows(&frame)) {
            writeln!(out, "        token visibility.timeSamples = {{")?;
            for frame in self.frames.clone() {
                let token = if shows(&frame) { "inherited" } else { "invisible" };
                writeln!(out, "            {frame}: \"{token}\",")?;
            }
            writeln!(out, "        }}")?;
        }
        self.properties(out, prim, &Vec::from_iter(self.frames.clone()))
    }

    /// For a prim that shows whenever its parent uses it.
    pub fn write_part(&mut self, out: &mut impl Write, prim: &Prim) -> io::Result<()> {
        self.properties(out, prim, &prim.frames)
    }

    fn properties(&mut self, out: &mut impl Write, prim: &Prim, frames: &[u32]) -> io::Result<()> {
        prim.fixed.iter().try_for_each(|line| writeln!(out, "        {line}"))?;
        for Property { declaration, metadata, samples, key } in &prim.properties {
            let empties = declaration.contains("[]") && !declaration.ends_with(" extent");
            let sample = |frame| match samples.binary_search_by_key(&frame, |sample| sample.0) {
                Ok(index) => Some((frame, Some(&samples[index].1))),
                Err(_) => empties.then_some((frame, None)),
            };
            let samples: Vec<_> = frames.iter().copied().filter_map(sample).collect();
            let metadata = if metadata.is_empty() { "".into() } else { format!(" ({metadata})") };
            if key.is_some() && samples.iter().all(|sample| sample.1 == samples[0].1) {
                // Those that never change belong to what never moves.
                if declaration.ends_with(" velocities") {
                    continue;
                }
                write!(out, "        {declaration} = ")?;
                self.copy(out, samples[0].1)?;
                writeln!(out, "{metadata}")?;
                continue;
            }
            if !metadata.is_empty() {
                writeln!(out, "        {declaration}{metadata}")?;
            }
            writeln!(out, "        {declaration}.timeSamples = {{")?;
            let starts_empty = samples[0].1.is_none_or(|place| place.end - place.start == 2);
            for (_, value) in prim.seeds.iter().filter(|it| starts_empty && it.0 == declaration) {
                writeln!(out, "            0: {value},")?;
            }
            // Readers blend between samples, so a value that is held is given at both ends.
            for held in samples.chunk_by(|a, b| a.1 == b.1) {
                for (frame, place) in held.iter().step_by((held.len() - 1).max(1)) {
                    write!(out, "            {frame}: ")?;
                    self.copy(out, *place)?;
                    writeln!(out, ",")?;
                }
            }
            writeln!(out, "        }}")?;
        }
        Ok(())
    }

    fn copy(&mut self, out: &mut impl Write, place: Option<&Range<u64>>) -> io::Result<()> {
        let Some(place) = place else { return out.write_all(b"[]") };
        self.file.seek(SeekFrom::Start(place.start))?;
        io::copy(&mut (&self.file).take(place.end - place.start), out).map(drop)
    }
}
