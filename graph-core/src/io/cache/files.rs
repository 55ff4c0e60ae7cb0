//! A cache with a file for each frame.

use std::sync::Arc;

use glam::Vec3;

use super::holdings::{Holding, Holdings};
use super::{Frame, Wanted};
use crate::base::disk::extension;
use crate::base::types::Type;
use crate::document::attributes::spelt;
use crate::io::error::{Result, refuse};
use crate::io::parts::Parts;
use crate::io::points::{self, Attribute, PointFile, Purpose, is_skipped};
use crate::io::sequence::Files;
use crate::io::{AssetError, AssetFile, usd};

/// So many bytes of each file are read to find what it holds.
const START: u64 = 32 << 10;
/// Any other ending may be that of a CSV file.
const OTHER_FORMATS: [&str; 10] =
    ["abc", "bgeo", "sc", "prt", "vdb", "fbx", "obj", "stl", "gltf", "glb"];

pub struct FileFrames {
    pub files: Files,
    /// What USD files say.
    pub rate: Option<f64>,
    /// The path of the prim that USD files are read for. Some may lack it.
    prim: Option<String>,
}

impl FileFrames {
    pub fn survey(files: Files, wanted: &Wanted, all: &mut Holdings) -> Result<Self, AssetError> {
        let mut frames = Self { files, rate: None, prim: None };
        if usd::is_usd(&frames.files.get(0)) {
            return frames.survey_usd(wanted, all).map(|()| frames);
        }
        if OTHER_FORMATS.contains(&&*extension(&frames.files.get(0).path)) {
            let cause =
                "Floe plays points from .csv, .ply and USD files; export it as one of those";
            return Err(frames.files.get(0).error(cause));
        }
        let mut has_ids = None;
        for file in frames.files.iter() {
            let blame = |cause| file.blame(cause);
            let start = glance(&file, all).map_err(blame)?;
            let is_part = start.is_some();
            let points = start.map_or_else(|| points::read_for(&file, Purpose::Frame), Ok)?;
            let frame = frame_of(points, &wanted.skip).map_err(blame)?;
            let has_rows = is_part || !frame.ids.is_empty();
            if has_rows && *has_ids.get_or_insert(frame.has_ids) != frame.has_ids {
                let cause = "only some frames have ids; to number all by row, put `id` in Skip";
                return Err(file.error(cause));
            }
            let plain = frame.attributes.iter().map(|attribute| (attribute, false, has_rows));
            let arrays = frame.arrays.iter().map(|of| &of.elements);
            let arrays = arrays.map(|elements| (elements, true, !elements.columns[0].is_empty()));
            for (Attribute { name, ty, .. }, is_array, is_sure) in plain.chain(arrays) {
                all.add(Holding { name: name.clone(), ty: *ty, is_array }, is_sure)
                    .map_err(blame)?;
            }
        }
        Ok(frames)
    }

    fn survey_usd(&mut self, wanted: &Wanted, all: &mut Holdings) -> Result<(), AssetError> {
        let mut lack = None;
        for file in self.files.iter() {
            let blame = |cause| file.blame(cause);
            let stage = usd::Stage::open(&file).map_err(blame)?;
            match stage.find_points(self.prim.as_ref().unwrap_or(&wanted.prim)).map_err(blame)? {
                Ok(prim) => {
                    self.prim.get_or_insert_with(|| stage.path(prim));
                    self.rate.get_or_insert(stage.rate());
                    let points = usd::Points::new(stage, prim, &wanted.skip).map_err(blame)?;
                    all.add_prim(&points).map_err(blame)?;
                }
                Err(cause) => lack = Some(blame(cause)),
            }
        }
        lack.filter(|_| self.prim.is_none()).map_or(Ok(()), Err)
    }

    pub fn read(&self, index: usize, Wanted { skip, .. }: &Wanted) -> Result<Frame, AssetError> {
        let file = self.files.get(index);
        let frame = match &self.prim {
            Some(prim) => frame_of_usd(&file, prim, skip),
            None => frame_of(points::read_for(&file, Purpose::Frame)?, skip),
        };
        frame.map_err(|cause| file.blame(cause))
    }
}

/// The start of a large file, if that tells the types of all its attributes.
fn glance(file: &AssetFile, known: &Holdings) -> Result<Option<PointFile>> {
    let parts = Parts::open(file)?;
    if parts.len() <= START {
        return Ok(None);
    }
    let start = parts.head(START)?;
    // Other programs write 2.0 as 2, so only the whole of a column shows that it holds integers.
    let is_unsure = |it: &Attribute| it.ty == Type::Integer && !known.is_scalar(&it.name);
    let tells = |points: &PointFile| {
        points::is_ply(file, &start)
            || points.table.rows > 0
                && (points.is_ours || !points.table.attributes.iter().any(is_unsure))
    };
    Ok(points::read_start(file, &start).ok().filter(tells))
}

fn frame_of(points: PointFile, skip: &str) -> Result<Frame> {
    if let Some(column) = points.unreadable.iter().find(|column| !column.is_skipped(skip)) {
        refuse!("{column}; to do without it, put `{}` in Skip", column.attribute);
    }
    if let Some(far) = points.loss(Vec3::ZERO) {
        refuse!(
            "the points lie around {}, where 32 bits would move them by up to {:.3}; export them \
             again with that taken from every position",
            points.centre(),
            far.error
        );
    }
    let PointFile { table, mut arrays, ids, .. } = points;
    let mut table = Arc::unwrap_or_clone(table);
    let is_kept = |Attribute { name, .. }: &mut Attribute| {
        *name = spelt(name).into();
        !name.starts_with('.') && name != "id" && !is_skipped(skip, name)
    };
    table.attributes.retain_mut(is_kept);
    arrays.retain_mut(|of| is_kept(&mut of.elements));
    Frame::new(ids.filter(|_| !is_skipped(skip, "id")), table, arrays)
}

/// A file of a sequence shows its first moment.
fn frame_of_usd(file: &AssetFile, prim: &str, skip: &str) -> Result<Frame> {
    let stage = usd::Stage::open(file)?;
    let Ok(prim) = stage.find_points(prim)? else { return Ok(Frame::default()) };
    let points = usd::Points::new(stage, prim, skip)?;
    let mut frame = Frame::of_prim(&points, 0)?;
    frame.place(&points.placement(0.0)?);
    Ok(frame)
}
