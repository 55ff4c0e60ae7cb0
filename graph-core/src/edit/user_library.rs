//! The folder of compounds that a user keeps for other files. A document takes a copy of what it
//! uses, so nothing that happens in the folder changes a saved graph.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::draft::Draft;
use super::{Outcome, free_name, identifier, refuse};
use crate::base::disk::{Batch, WriteError, list};
use crate::base::problem::Problem;
use crate::compiler::library::Library;
use crate::document::Document;
use crate::document::format::{self, CompoundFile};

/// The folder, inside the library, for what has been replaced.
const REPLACED: &str = "replaced";

#[derive(Clone, Debug)]
pub struct UserLibrary {
    folder: PathBuf,
}

/// One of a document's compounds, made to need nothing of that document.
#[derive(Clone, Debug, PartialEq)]
pub struct Prepared {
    pub file: CompoundFile,
    /// The parameters that were used inside it, and are now its inputs.
    pub lifted: Vec<String>,
}

/// What a file of the library held before it was replaced.
#[derive(Clone, Debug)]
pub struct Replaced {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl UserLibrary {
    /// The folder is made when the first compound is exported.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Every `.floe` file in the folder, by name. One that cannot be read hides no other.
    pub fn compounds(&self) -> Vec<Result<CompoundFile, format::Error>> {
        let mut paths = list(&self.folder).unwrap_or_default();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "floe"));
        paths.sort();
        paths.iter().map(|path| format::load_compound(path)).collect()
    }

    /// Where the compound with this title is kept.
    pub fn path(&self, title: &str) -> PathBuf {
        self.folder.join(format!("{}.floe", identifier(title)))
    }

    /// Parameters become inputs, and paths that were relative to `folder` become absolute.
    pub fn prepare(
        document: &Document,
        library: &Library,
        name: &str,
        folder: &Path,
    ) -> Outcome<Prepared> {
        let missing = || Problem::new(format!("there is no compound `{name}`"));
        let mut alone = document.clone();
        let mut draft = Draft { document: &mut alone, library, owner: None };
        let lifted = draft.lift_all_parameters(name).into_values().collect();
        for node in alone.nodes_mut() {
            node.parameters.retain(|port, _| !node.wires.contains_key(port));
        }
        super::paths::make_paths_absolute(&mut alone, library, folder);
        let file = CompoundFile::extract(&alone, name).ok_or_else(missing)?;
        let compounds = file.nested.values().chain([&file.compound]);
        for (id, node) in compounds.flat_map(|it| &it.graph.nodes) {
            if let Some(parameter) = node.parameters.values().next() {
                let fault = "cannot become an input; mend that node first";
                refuse!("the parameter `{parameter}` of the node `{id}` {fault}");
            }
        }
        Ok(Prepared { file, lifted })
    }

    /// Saves a compound under its title, which no other may have.
    pub fn export(&self, file: &CompoundFile) -> Outcome<PathBuf> {
        let (title, path) = (&file.compound.title, self.path(&file.compound.title));
        if identifier(title).is_empty() {
            refuse!("give the compound a name with a letter or a digit first");
        } else if path.exists() {
            refuse!("your library has a compound `{title}` already");
        }
        format::save_compound(file, &path).map_err(|error| Problem::new(error.to_string()))?;
        Ok(path)
    }

    /// Saves a compound in place of the one that has its title.
    pub fn replace(&self, file: &CompoundFile) -> Result<Replaced, WriteError> {
        let bytes = format::compound_to_string(file).into_bytes();
        self.restore(&Replaced { path: self.path(&file.compound.title), bytes })
    }

    /// Undoes a replacement, and gives what redoes it. Whatever is written over is first copied to
    /// a folder of its own, so that it outlasts the editor.
    pub fn restore(&self, Replaced { path, bytes }: &Replaced) -> Result<Replaced, WriteError> {
        let mut batch = Batch::default();
        let old = match fs::read(path) {
            Ok(old) => {
                let copy = |name: &str| self.folder.join(REPLACED).join(format!("{name}.floe"));
                let taken = |name: &str| fs::read(copy(name)).is_ok_and(|other| other != old);
                let name =
                    free_name(&path.file_stem().unwrap_or_default().to_string_lossy(), taken);
                batch.write(&copy(&name), |out| out.write_all(&old))?;
                old
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => bytes.clone(),
            Err(cause) => return Err(WriteError { path: path.clone(), cause }),
        };
        batch.write(path, |out| out.write_all(bytes))?;
        batch.commit().map(|()| Replaced { path: path.clone(), bytes: old })
    }
}
