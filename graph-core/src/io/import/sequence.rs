//! A moving mesh kept as numbered files, such as `wave_####.obj`.

use std::sync::Arc;

use glam::Vec3;

use super::{Contents, Pose, formats};
use crate::io::sequence::{Between, Files, Recent};
use crate::io::{AssetError, AssetFile};

/// A step needs the files on either side of its start and of its end.
const KEPT: usize = 4;

pub struct Sequence {
    files: Files,
    /// Of USD files.
    prim: String,
    pub first: Arc<Contents>,
    recent: Recent<Contents>,
}

impl Sequence {
    /// `None` unless the name stands for numbered files.
    pub fn find(pattern: &AssetFile, prim: &str) -> Result<Option<Self>, AssetError> {
        let Some(files) = Files::numbered(pattern)? else { return Ok(None) };
        files.warn_of_holes();
        let first = Arc::new(formats::read_frame(&files.get(0), prim)?);
        Ok(Some(Self { files, prim: prim.into(), first, recent: Recent::keeping(KEPT) }))
    }

    /// The last file's number less the first's.
    pub fn span(&self) -> f64 {
        self.files.timeline.span()
    }

    /// The mesh `elapsed` numbers after the first file. Between two files with the same
    /// faces it is a blend of them; otherwise the earlier one holds.
    pub fn pose(&self, elapsed: f64) -> Result<Pose, AssetError> {
        let Between { index, share } = self.files.timeline.find(elapsed);
        let earlier = self.file(index)?;
        let mut positions = originals(&earlier).to_vec();
        if share > 0.0
            && let later = self.file(index + 1)?
            && same_faces(&earlier, &later)
        {
            let blend = |(from, to): (&mut Vec3, &Vec3)| *from += (*to - *from) * share as f32;
            positions.iter_mut().zip(&later.positions).for_each(blend);
        }
        let like_first = same_faces(&earlier, &self.first);
        for &original in if like_first { &self.first.copies } else { &earlier.copies } {
            positions.push(positions[original as usize]);
        }
        if like_first {
            return Ok(Pose::Moved(positions));
        }
        let contents = Contents { positions, ..Contents::clone(&earlier) };
        contents.into_mesh(&self.files.get(index)).map(Arc::new).map(Pose::Replaced)
    }

    fn file(&self, index: usize) -> Result<Arc<Contents>, AssetError> {
        match index {
            0 => Ok(self.first.clone()),
            _ => self.recent.get(index, || formats::read_frame(&self.files.get(index), &self.prim)),
        }
    }
}

fn originals(contents: &Contents) -> &[Vec3] {
    &contents.positions[..contents.positions.len() - contents.copies.len()]
}

/// Compares what the files list, not what is made of it: from one file to the next, a quad may be
/// cut along its other diagonal, and other corners may share a normal.
fn same_faces(a: &Contents, b: &Contents) -> bool {
    originals(a).len() == originals(b).len() && a.faces.finish() == b.faces.finish()
}
