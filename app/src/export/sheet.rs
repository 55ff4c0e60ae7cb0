//! Sprite sheets: one atlas of all frames, and TexturePacker's "JSON (Hash)" description of it.

use std::path::{Path, PathBuf};

use floe_graph_core::base::disk::Batch;
use floe_graph_core::base::limits::PICTURE_SIDE;
use serde_json::{Map, json};

use super::frame::Frame;
use super::maps::Maps;
use super::run::{Failure, Result};
use super::{check_room, png};
use crate::render::Picture;

/// An even grid with no padding, so that engines which only ask for columns and rows can cut it.
pub struct Sheet {
    atlas: Picture,
    maps: Option<Maps>,
    frame: [u32; 2],
    columns: u32,
    /// The number of each frame so far.
    numbers: Vec<u32>,
}

impl Sheet {
    pub(super) fn new(frame: [u32; 2], count: u32, maps: bool) -> Result<Self> {
        let [width, height] = frame.map(u64::from);
        let size = |columns: u32| {
            [u64::from(columns) * width, u64::from(count.div_ceil(columns)) * height]
        };
        // The squarest that fits; a full last row is worth being somewhat less square.
        let cost = |&columns: &u32| {
            let [across, down] = size(columns);
            across.max(down) * if count.is_multiple_of(columns) { 3 } else { 4 }
        };
        let fits = |&columns: &u32| size(columns).iter().all(|&side| side <= PICTURE_SIDE.into());
        let Some(columns) = (1..=count.min(PICTURE_SIDE)).rev().filter(fits).min_by_key(cost)
        else {
            return Err(Failure::new(format!(
                "{count} frames of {width}x{height} do not fit on a sheet of {PICTURE_SIDE} pixels \
                 a side; ask for fewer frames or a smaller size"
            )));
        };
        let size = size(columns).map(|side| side as u32);
        check_room(size, if maps { 32 } else { 16 })?;
        let maps = maps.then(|| Maps::new(size));
        Ok(Self { atlas: Picture::new(size), maps, frame, columns, numbers: Vec::new() })
    }

    /// The files beside the sheet at `path`: its description, its motions and its normals.
    pub fn beside(path: &Path) -> [PathBuf; 3] {
        [".json", "_motion.png", "_normal.png"].map(|ending| {
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(ending);
            path.with_file_name(name)
        })
    }

    /// Those of them that this one has.
    pub fn companions(&self, path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        Self::beside(path).into_iter().take(if self.maps.is_some() { 3 } else { 1 })
    }

    fn corner(&self, index: usize) -> [u32; 2] {
        [index as u32 % self.columns * self.frame[0], index as u32 / self.columns * self.frame[1]]
    }

    pub(super) fn push(&mut self, number: u32, frame: &Frame) {
        let [x, y] = self.corner(self.numbers.len());
        self.atlas.paste(&frame.picture, x, y);
        self.maps.iter_mut().for_each(|maps| maps.paste(frame, [x, y]));
        self.numbers.push(number);
    }

    pub fn finish(self, path: &Path, fps: f64) -> Result {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let names: Vec<_> = self.numbers.iter().map(|n| format!("{stem}_{n:04}.png")).collect();
        let [w, h] = self.frame;
        let describe = |(index, name): (usize, &String)| {
            let [x, y] = self.corner(index);
            let frame = json!({
                "frame": { "x": x, "y": y, "w": w, "h": h },
                "rotated": false,
                "trimmed": false,
                "spriteSourceSize": { "x": 0, "y": 0, "w": w, "h": h },
                "sourceSize": { "w": w, "h": h },
                "duration": (1000.0 / fps).round() as u64,
            });
            (name.clone(), frame)
        };
        let mut description = json!({
            "frames": names.iter().enumerate().map(describe).collect::<Map<_, _>>(),
            "animations": { stem.as_ref(): names },
            "meta": {
                "app": "Floe",
                "version": "1.0",
                "image": path.file_name().unwrap_or_default().to_string_lossy(),
                "format": "RGBA8888",
                "size": { "w": self.atlas.size[0], "h": self.atlas.size[1] },
                "scale": "1",
                "frameRate": fps,
            },
        });
        let mut batch = Batch::default();
        batch.write(path, |out| png::encode(out, &self.atlas))?;
        let [json, motions, normals] = Self::beside(path);
        if let Some(maps) = &self.maps {
            let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into();
            let meta = &mut description["meta"];
            (meta["motionMap"], meta["normalMap"]) = (name(&motions), name(&normals));
            meta["motionRange"] = maps.range.into();
            batch.write(&motions, |out| png::encode_numbers(out, &maps.motions()))?;
            batch.write(&normals, |out| png::encode_numbers(out, &maps.normals))?;
        }
        batch.write(&json, |out| writeln!(out, "{description:#}"))?;
        Ok(batch.commit()?)
    }
}
