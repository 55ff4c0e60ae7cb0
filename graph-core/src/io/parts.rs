//! A file that is read piece by piece, since it may hold far more than is wanted at once.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::AssetFile;
use super::error::{ReadError, Result, refuse};
use crate::base::disk::is_lfs_pointer;
use crate::base::{limits, memory};

pub struct Parts {
    store: Store,
    /// What counts as the file: all of it, or one member of an archive.
    window: Range<u64>,
}

enum Store {
    Disk(Mutex<File>),
    /// A source that lends its bytes is asked each time.
    Lent(AssetFile),
    Given(Vec<u8>),
}

impl Parts {
    pub fn open(file: &AssetFile) -> Result<Self> {
        if let Some(disk) = file.source.open(&file.path) {
            file.stamps().extend(file.source.stamp(&file.path));
            let window = 0..disk.metadata().map_err(ReadError::new)?.len();
            let parts = Self { store: Store::Disk(disk.into()), window };
            if parts.len() > 0 && !is_lfs_pointer(&parts.head(64)?) {
                return Ok(parts);
            }
        }
        // This also says what is wrong with a file that is of no use.
        Ok(match file.bytes()? {
            Cow::Owned(bytes) => bytes.into(),
            Cow::Borrowed(bytes) => {
                Self { store: Store::Lent(file.clone()), window: 0..bytes.len() as u64 }
            }
        })
    }

    pub fn len(&self) -> u64 {
        self.window.end - self.window.start
    }

    /// The stretch at `start`, as a file of its own.
    pub fn member(self, start: u64, length: u64) -> Result<Self> {
        Ok(Self { window: self.place(start, length)?, ..self })
    }

    /// At most so many bytes from the start.
    pub fn head(&self, most: u64) -> Result<Cow<'_, [u8]>> {
        self.get(0, most.min(self.len()))
    }

    pub fn get(&self, start: u64, length: u64) -> Result<Cow<'_, [u8]>> {
        let place = self.place(start, length)?;
        if length > limits::ASSET_BYTES {
            refuse!("one value in it passes the limit of {} MiB", limits::ASSET_BYTES >> 20);
        }
        let range = place.start as usize..place.end as usize;
        match &self.store {
            Store::Given(bytes) => Ok(Cow::Borrowed(&bytes[range])),
            Store::Lent(file) => match file.bytes()? {
                Cow::Borrowed(bytes) => bytes.get(range).map(Cow::Borrowed),
                Cow::Owned(bytes) => bytes.get(range).map(|part| Cow::Owned(part.into())),
            }
            .ok_or_else(cut_short),
            Store::Disk(file) => {
                let length = usize::try_from(length).unwrap_or(usize::MAX);
                memory::ask(length, 1)?;
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                let mut bytes = vec![0; length];
                file.seek(SeekFrom::Start(place.start)).map_err(ReadError::new)?;
                file.read_exact(&mut bytes).map_err(ReadError::new)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }

    fn place(&self, start: u64, length: u64) -> Result<Range<u64>> {
        let end = start.checked_add(length).filter(|&end| end <= self.len());
        let end = end.ok_or_else(cut_short)?;
        Ok(self.window.start + start..self.window.start + end)
    }
}

impl From<Vec<u8>> for Parts {
    fn from(bytes: Vec<u8>) -> Self {
        Self { window: 0..bytes.len() as u64, store: Store::Given(bytes) }
    }
}

pub fn cut_short() -> ReadError {
    "it is damaged or cut short; export it again".into()
}
