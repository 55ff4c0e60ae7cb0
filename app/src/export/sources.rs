//! The files that a run reads, which no output may replace.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use file_id::{FileId, get_file_id};
use floe_graph_core::base::disk::{Numbered, Stamp, folder_of, real_path};

use super::run::{Failure, Job, Result};

/// Files are known by what they are, not by how they are spelt, so links of either kind, `..`, a
/// second mount or other capitals do not disguise one.
pub(super) struct Sources {
    files: HashMap<FileId, PathBuf>,
    /// A new file that fits one of these patterns would change what the run reads.
    sequences: Vec<(FileId, PathBuf)>,
}

impl Sources {
    /// The job's graph, and all that has been read for it so far.
    pub fn of(job: &Job) -> Self {
        Self::new(job.assets.stamps().into_iter().map(|stamp| stamp.path).chain([job.path.clone()]))
    }

    /// Each path names a file or a sequence.
    pub fn new(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let (mut files, mut sequences) = (HashMap::new(), Vec::new());
        for path in BTreeSet::from_iter(paths) {
            let known = |file: PathBuf| Some((get_file_id(&file).ok()?, file));
            files.extend(Stamp::of(&path).files().into_iter().filter_map(known));
            if Numbered::of(&path).is_some() {
                sequences.extend(get_file_id(folder_of(&path)).map(|folder| (folder, path)));
            }
        }
        Self { files, sequences }
    }

    /// Fails if writing `output` would change what is read.
    pub fn spare(&self, output: &Path) -> Result {
        let real = real_path(output);
        let refuse = |fault: &str, source: &Path| {
            let source = source.display();
            let cause = format!("it would {fault} `{source}`, which this run reads");
            Err(Failure::at(output, format_args!("not written: {cause}; choose another name")))
        };
        if let Some(source) = self.find(&real) {
            return refuse("replace", source);
        }
        let joins = |(folder, pattern): &&(FileId, PathBuf)| {
            Numbered::new(pattern).is_some_and(|sequence| sequence.number(&real).is_some())
                && get_file_id(folder_of(&real)).is_ok_and(|own| own == *folder)
        };
        self.sequences.iter().find(joins).map_or(Ok(()), |(_, pattern)| refuse("join", pattern))
    }

    /// The path by which the run reads this file, if it does.
    pub fn find(&self, file: &Path) -> Option<&Path> {
        self.files.get(&get_file_id(file).ok()?).map(PathBuf::as_path)
    }
}
