//! The files that one path of a graph stands for, and where each must lie beside the others.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use floe_graph_core::base::disk::{
    Stamp, extension, folder_of, read_limited, real_path, resolve_path,
};
use floe_graph_core::base::limits;
use floe_graph_core::io::AssetSource;
use floe_graph_core::io::assets::Assets;
use floe_graph_core::io::import::Model;

/// The kinds of file that name others: buffers, materials and textures.
const LINKING: [&str; 3] = ["gltf", "glb", "obj"];

pub struct Group {
    /// The place of the path itself, which may be a sequence's pattern.
    pub named: PathBuf,
    /// Each file by its place. Places are relative to any one folder.
    pub files: BTreeMap<PathBuf, PathBuf>,
}

impl Group {
    /// `None` if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        let path = &in_real_folder(path);
        let own = Vec::from_iter(Stamp::of(path).files().into_iter().filter(|file| file.is_file()));
        let mut files = BTreeMap::from_iter(own.iter().map(|file| (file.clone(), file.clone())));
        for file in own.iter().filter(|file| LINKING.contains(&&*extension(file))) {
            files.extend(linked_from(file));
        }
        let holds_all = |folder: &&Path| files.keys().all(|place| place.starts_with(folder));
        let top = path.ancestors().skip(1).find(holds_all).filter(|_| !own.is_empty())?;
        let within = |place: &Path| place.strip_prefix(top).unwrap_or(place).to_owned();
        let files = files.iter().map(|(place, file)| (within(place), file.clone())).collect();
        Some(Self { named: within(path), files })
    }

    pub fn bytes(&self) -> u64 {
        self.files.values().filter_map(|file| file.metadata().ok()).map(|it| it.len()).sum()
    }
}

/// The file keeps its own name, though it be a link.
pub fn in_real_folder(path: &Path) -> PathBuf {
    real_path(folder_of(path)).join(path.file_name().unwrap_or_default())
}

/// What reading a model reads, each by the place where another machine would look for it.
fn linked_from(model: &Path) -> BTreeMap<PathBuf, PathBuf> {
    let witness = Arc::new(Witness::default());
    let assets = Assets::within(witness.clone(), folder_of(model).into());
    let name = floe_graph_core::base::disk::path_to_text(model.file_name().unwrap_or_default());
    // A file that is no mesh may still be a curve or a camera, and has been seen for what it links.
    _ = assets.load(&name, Model::open);
    let Seen { read, stand_ins } = std::mem::take(&mut *witness.seen());
    let place = |file: &PathBuf| in_real_folder(stand_ins.get(file).unwrap_or(file));
    read.iter().map(|file| (place(file), file.clone())).collect()
}

/// The disk, watched.
#[derive(Default)]
struct Witness(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    read: Vec<PathBuf>,
    /// Where an absolute path leads nowhere, its last parts are tried beside the file that has it.
    stand_ins: BTreeMap<PathBuf, PathBuf>,
}

impl Witness {
    fn seen(&self) -> std::sync::MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AssetSource for Witness {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        let bytes = read_limited(path, limits::ASSET_BYTES)?;
        self.seen().read.push(path.into());
        Ok(bytes.into())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(folder.read_dir()?.flatten().map(|entry| entry.path()).collect())
    }

    fn has(&self, path: &Path) -> bool {
        path.exists()
    }

    fn resolve(&self, folder: &Path, saved: &str) -> PathBuf {
        let path = resolve_path(folder, saved);
        if Path::new(saved).is_absolute() {
            let above = folder_of(&path).file_name().unwrap_or_default();
            let stand_in = folder.join(above).join(path.file_name().unwrap_or_default());
            self.seen().stand_ins.insert(path.clone(), stand_in);
        }
        path
    }
}
