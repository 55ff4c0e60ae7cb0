//! The folder of compounds that a user keeps for other files. A document takes a copy of what it
//! uses, so nothing that happens in the folder changes a saved graph.

use std::path::{Path, PathBuf};

use super::{identifier, parameters};
use crate::document::Document;
use crate::format::{self, CompoundFile};
use crate::library::Library;
use crate::problem::Problem;

#[derive(Clone, Debug)]
pub struct UserLibrary {
    folder: PathBuf,
}

impl UserLibrary {
    /// The folder is made when the first compound is exported.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Every `.floe` file in the folder, by name. One that cannot be read hides no other.
    pub fn compounds(&self) -> Vec<Result<CompoundFile, format::Error>> {
        let entries = std::fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "floe"));
        paths.sort();
        paths.iter().map(|path| format::load_compound(path)).collect()
    }

    /// Where the compound with this title is kept.
    pub fn path(&self, title: &str) -> PathBuf {
        self.folder.join(format!("{}.floe", identifier(title)))
    }

    /// One of a document's compounds as it would be exported, needing nothing of that document:
    /// parameters become values, and paths that were relative to `folder` become absolute.
    pub fn prepare(
        document: &Document,
        library: &Library,
        name: &str,
        folder: &Path,
    ) -> Option<CompoundFile> {
        let mut alone = document.clone();
        document.parameters.keys().for_each(|name| parameters::remove(&mut alone, name));
        super::fragment::make_paths_absolute(&mut alone, library, folder);
        CompoundFile::extract(&alone, name)
    }

    /// Saves a compound under its title, in place of any that has the same one.
    pub fn export(&self, file: &CompoundFile) -> Result<PathBuf, Problem> {
        if identifier(&file.compound.title).is_empty() {
            return Err(Problem::new("give the compound a title first"));
        }
        let path = self.path(&file.compound.title);
        format::save_compound(file, &path).map_err(|error| Problem::new(error.to_string()))?;
        Ok(path)
    }
}
