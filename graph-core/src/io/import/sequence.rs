//! A moving mesh kept as numbered files, such as `wave_####.obj`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3;

use super::{Contents, Pose, formats};
use crate::io::{AssetError, AssetFile};

/// A step needs the files on either side of its start and of its end.
const KEPT: usize = 4;

pub struct Sequence {
    /// In rising order of number. Numbers may be missing, as when every second frame is saved.
    files: Vec<(u32, PathBuf)>,
    pub first: Arc<Contents>,
    /// Takes note of what the later files lead to, such as their buffers.
    pattern: AssetFile,
    /// The files read last, by index, oldest first. A long sequence never has to fit in memory.
    recent: Mutex<Vec<(usize, Arc<Contents>)>>,
}

impl Sequence {
    /// `None` unless the name stands for numbered files.
    pub fn find(pattern: &AssetFile) -> Result<Option<Self>, AssetError> {
        let Some(files) = pattern.sequence()? else { return Ok(None) };
        let first = Arc::new(at_rest(&pattern.other(files[0].1.clone()))?);
        Ok(Some(Self { first, files, pattern: pattern.clone(), recent: Mutex::default() }))
    }

    /// The last file's number less the first's.
    pub fn span(&self) -> f64 {
        f64::from(self.files[self.files.len() - 1].0 - self.files[0].0)
    }

    /// The mesh `elapsed` numbers after the first file. Between two files with the same
    /// faces it is a blend of them; otherwise the earlier one holds.
    pub fn pose(&self, elapsed: f64) -> Result<Pose, AssetError> {
        // Seconds times a rate rarely land exactly on the whole number that they stand for.
        let elapsed =
            if (elapsed - elapsed.round()).abs() < 1e-4 { elapsed.round() } else { elapsed };
        let number = f64::from(self.files[0].0) + elapsed;
        let index = self.files.partition_point(|file| f64::from(file.0) <= number).max(1) - 1;
        let earlier = self.file(index)?;
        let mut positions = originals(&earlier).to_vec();
        let past = number - f64::from(self.files[index].0);
        if let Some(next) = self.files.get(index + 1).filter(|_| past > 0.0) {
            let later = self.file(index + 1)?;
            if same_faces(&earlier, &later) {
                let share = (past / f64::from(next.0 - self.files[index].0)) as f32;
                let blend = |(from, to): (&mut Vec3, &Vec3)| *from += (*to - *from) * share;
                positions.iter_mut().zip(&later.positions).for_each(blend);
            }
        }
        let like_first = same_faces(&earlier, &self.first);
        for &original in if like_first { &self.first.copies } else { &earlier.copies } {
            positions.push(positions[original as usize]);
        }
        if like_first {
            return Ok(Pose::Moved(positions));
        }
        let contents = Contents { positions, ..Contents::clone(&earlier) };
        contents.into_mesh(&self.numbered(index)).map(Arc::new).map(Pose::Replaced)
    }

    fn numbered(&self, index: usize) -> AssetFile {
        self.pattern.other(self.files[index].1.clone())
    }

    fn file(&self, index: usize) -> Result<Arc<Contents>, AssetError> {
        if index == 0 {
            return Ok(self.first.clone());
        }
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, contents)) = recent.iter().find(|(kept, _)| *kept == index) {
            return Ok(contents.clone());
        }
        let contents = Arc::new(at_rest(&self.numbered(index))?);
        if recent.len() == KEPT {
            recent.remove(0);
        }
        recent.push((index, contents.clone()));
        Ok(contents)
    }
}

fn at_rest(file: &AssetFile) -> Result<Contents, AssetError> {
    let (mut contents, rig) = formats::read_mesh(file)?;
    if let Some(rig) = rig.filter(|rig| rig.deforms_at_rest()) {
        (contents.positions, contents.normals) = (rig.pose(None, 0.0), Vec::new());
    }
    Ok(contents)
}

fn originals(contents: &Contents) -> &[Vec3] {
    &contents.positions[..contents.positions.len() - contents.copies.len()]
}

/// Compares what the files list, not what is made of it: from one file to the next, a quad may be
/// cut along its other diagonal, and other corners may share a normal.
fn same_faces(a: &Contents, b: &Contents) -> bool {
    originals(a).len() == originals(b).len() && a.faces.finish() == b.faces.finish()
}
