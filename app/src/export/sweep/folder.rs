//! A sweep's folder: the names in it, and how it passes from one sweep to another.
//!
//! Every run holds a shared lock on the folder. A new plan needs it alone, and takes away with the
//! old plan all that was made of that.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use floe_graph_core::base::disk::{Batch, Numbered};
use floe_graph_core::base::types::Type;
use floe_graph_core::io::assets::Assets;

use super::contact;
use super::plan::Plan;
use crate::export::run::{Failure, Job, Result};
use crate::export::sources::Sources;
use crate::export::{png, unwritten};

pub(super) const RESULTS: &str = "results.csv";
pub(super) const SLURM: &str = "slurm.sh";
pub(super) const OPENJD: &str = "openjd.json";
pub(super) const LOGS: &str = "logs";
pub(super) const RECORDS: &str = "variations";

/// Pages count from 1.
pub(super) fn contact_sheet(folder: &Path, page: usize) -> PathBuf {
    folder.join(if page == 1 { "contact.png".into() } else { format!("contact_{page}.png") })
}

/// The contact sheets that are there after `page`, and no picture that only has such a name.
pub(super) fn contact_sheets_after(folder: &Path, page: usize) -> Vec<PathBuf> {
    let mut pages = numbered(&folder.join("contact_#.png"));
    pages.retain(|(number, path)| {
        *number as usize > page && png::read(path).is_some_and(|it| contact::is_page(&it))
    });
    pages.into_iter().map(|(_, path)| path).collect()
}

fn numbered(pattern: &Path) -> Vec<(u32, PathBuf)> {
    Numbered::new(pattern).and_then(|pattern| pattern.files().ok()).unwrap_or_default()
}

/// Makes `plan` the folder's, unless another sweep is running there.
pub(super) fn claim(folder: &Path, plan: &Plan, base: &Job) -> Result {
    let old = Plan::load(folder).ok();
    if old.as_ref() == Some(plan) {
        return Ok(());
    }
    let mut outputs = Vec::from([RESULTS, SLURM, OPENJD].map(|name| folder.join(name)));
    outputs.push(contact_sheet(folder, 1));
    outputs.extend(contact_sheets_after(folder, 1));
    outputs.extend(numbered(&folder.join(LOGS).join("#.log")).into_iter().map(|log| log.1));
    outputs.push(Plan::path(folder));
    outputs.retain(|path| path.is_file());
    if !outputs.is_empty() {
        let sources = sources(plan, base);
        outputs.iter().try_for_each(|output| sources.spare(output))?;
    }
    let lock = lock_file(folder)?;
    if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
        return Ok(());
    }
    let mut batch = Batch::default();
    // With no plan beside them, the files are not a sweep's.
    outputs.retain(|path| old.is_some() && *path != Plan::path(folder));
    outputs.iter().for_each(|path| batch.remove(path));
    plan.save(folder, batch)
}

/// Keeps `plan` the folder's for as long as the lock that it gives is held.
pub(super) fn join(folder: &Path, plan: &Plan) -> Result<File> {
    let lock = lock_file(folder)?;
    // Some farms' file systems have no locks. Each record is right without them.
    _ = lock.lock_shared();
    let is_ours = Plan::load(folder).is_ok_and(|stored| stored == *plan);
    let cause = "another sweep is running in this folder; wait for it, or choose another";
    if is_ours { Ok(lock) } else { Err(Failure::at(folder, cause)) }
}

fn lock_file(folder: &Path) -> Result<File> {
    let records = folder.join(RECORDS);
    let open = |()| File::options().create(true).append(true).read(true).open(records.join("lock"));
    fs::create_dir_all(&records).and_then(open).map_err(unwritten(&records))
}

/// What the graph reads as it is, and with each value that may change that.
pub(super) fn sources(plan: &Plan, base: &Job) -> Sources {
    let mut paths = vec![base.path.clone()];
    let mut read = |mut job: Job| {
        // A cache of its own, so that only one variation's meshes are in memory at a time.
        job.assets = Assets::new(base.assets.folder());
        job.read_assets();
        paths.extend(job.assets.stamps().into_iter().map(|stamp| stamp.path));
    };
    let names_files = |name| base.parameter_type(name).is_ok_and(|ty| !Type::is_data(ty));
    let axes = Vec::from_iter(plan.vary.iter().filter(|axis| names_files(&axis.name)));
    if axes.is_empty() {
        read(base.clone());
    }
    for axis in axes {
        for value in &axis.values {
            let mut job = base.clone();
            let mut settings = plan.settings(1).chain([(&*axis.name, &**value)]);
            if settings.try_for_each(|(name, value)| job.set(name, value)).is_ok() {
                read(job);
            }
        }
    }
    Sources::new(paths)
}
