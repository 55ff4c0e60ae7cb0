//! A file's list of grids. A grid is unpacked when it is first asked for.

use std::sync::{Arc, OnceLock};

use super::cursor::{Cursor, damaged};
use super::placement::Placement;
use super::tree::{Kind, Tree};
use super::{Grid, LEVEL_SET, MAGIC, STAGGERED};
use crate::base::memory;
use crate::base::problem::did_you_mean;
use crate::io::error::{ReadError, Result, refuse};

/// The first format with compression for each grid and node.
const OLDEST: u32 = 222;
/// Parts a name from the number that tells it from others like it.
const NUMBERED: char = '\x1e';
/// The most names that a message lists.
const LISTED: usize = 12;

pub struct Archive {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

struct Entry {
    /// As OpenVDB shows it: two that share a name are `density[0]` and `density[1]`.
    name: String,
    kind: String,
    /// The name of the grid whose tree it shares, or empty.
    parent: String,
    start: usize,
    tree: OnceLock<Result<Arc<Tree>>>,
}

/// What comes before a grid's tree.
struct Head {
    flags: u32,
    class: String,
    placement: Placement,
}

impl Head {
    fn read(from: &mut Cursor) -> Result<Self> {
        Ok(Self { flags: from.word()?, class: class(from)?, placement: Placement::read(from)? })
    }
}

/// Reads a table of metadata, of which only the class matters.
fn class(from: &mut Cursor) -> Result<String> {
    let mut class = String::new();
    for _ in 0..from.word()? {
        if let (b"class", b"string", value) = (from.counted()?, from.counted()?, from.text()?) {
            class = value.into();
        }
    }
    Ok(class)
}

fn name(from: &mut Cursor) -> Result<String> {
    let text = from.text()?;
    let name = match text.split_once(NUMBERED) {
        Some((name, number)) => format!("{name}[{number}]"),
        None => text.into(),
    };
    Ok(name.replace(char::is_control, "\u{fffd}"))
}

impl Entry {
    fn kind(&self) -> Result<Kind> {
        match Kind::named(&self.kind) {
            Some(kind) => Ok(kind),
            None if self.kind.starts_with("Tree_pt") => {
                refuse!("the grid `{}` holds points, not voxels; export them as PLY", self.name)
            }
            None => {
                refuse!("the grid `{}` is a `{}`, which Floe does not read", self.name, self.kind)
            }
        }
    }
}

impl Archive {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let Some(rest) = bytes.strip_prefix(MAGIC) else {
            if bytes.starts_with(b"NanoVDB") {
                refuse!("it is NanoVDB; convert it to OpenVDB with `nanovdb_convert`");
            }
            refuse!("it is not an OpenVDB file");
        };
        let from = &mut Cursor(rest);
        let version = from.word()?;
        if version < OLDEST {
            refuse!("its format, {version}, is older than {OLDEST}; save it with a newer OpenVDB");
        }
        // The library's version comes before this, and the file's UUID after.
        let has_offsets = from.take(8 + 1 + 36)?[8] != 0;
        class(from)?;
        let mut entries = Vec::new();
        for _ in 0..from.word()? {
            let (name, kind, parent) = (name(from)?, name(from)?, name(from)?);
            let [_, _, end] = [from.long()?, from.long()?, from.long()?];
            let start = bytes.len() - from.0.len();
            let entry = Entry { name, kind, parent, start, tree: OnceLock::new() };
            if has_offsets {
                let length = usize::try_from(end).ok().and_then(|end| end.checked_sub(start));
                from.take(length.ok_or_else(|| damaged("a grid ends before it starts"))?)?;
            } else if let (head, true) = (Head::read(from)?, entry.parent.is_empty()) {
                // In a file that was streamed, only reading a grid finds its end.
                let tree = Tree::read(from, entry.kind()?, head.flags)?;
                entry.tree.get_or_init(|| Ok(Arc::new(tree)));
            }
            entries.push(entry);
        }
        memory::ask(bytes.len(), 1)?;
        Ok(Self { bytes: bytes.into(), entries })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.entries.iter().map(|entry| &*entry.name)
    }

    /// The first with a name. With none: `density`, or failing that the first of all.
    fn entry(&self, name: &str) -> Result<&Entry> {
        let find = |name: &str| {
            let numbered = format!("{name}[0]");
            self.entries.iter().find(|entry| entry.name == name || entry.name == numbered)
        };
        let first = self.entries.first().ok_or("it holds no grid")?;
        let found = if name.is_empty() { find("density").or(Some(first)) } else { find(name) };
        found.ok_or_else(|| {
            let known = Vec::from_iter(self.names().take(LISTED)).join(", ");
            let more = if self.entries.len() > LISTED { " and more" } else { "" };
            let guess = did_you_mean(name, self.names());
            ReadError::new(format_args!("there is no grid `{name}` (it has {known}{more}){guess}"))
        })
    }

    /// The whole name of the grid that [`Self::grid`] would give, and whether it holds vectors.
    pub fn describe(&self, name: &str) -> Result<(&str, bool)> {
        let entry = self.entry(name)?;
        Ok((&entry.name, entry.kind()?.parts == 3))
    }

    pub fn grid(&self, name: &str) -> Result<Grid> {
        let entry = self.entry(name)?;
        let owner = if entry.parent.is_empty() { entry } else { self.entry(&entry.parent)? };
        if !owner.parent.is_empty() || owner.kind()?.parts != entry.kind()?.parts {
            return Err(damaged("a grid shares values that it cannot have"));
        }
        let tree = owner.tree.get_or_init(|| {
            let from = &mut Cursor(&self.bytes[owner.start..]);
            let flags = Head::read(from)?.flags;
            Tree::read(from, owner.kind()?, flags).map(Arc::new)
        });
        let Head { class, placement, .. } = Head::read(&mut Cursor(&self.bytes[entry.start..]))?;
        let (is_staggered, is_level_set) = (class == STAGGERED, class == LEVEL_SET);
        Ok(Grid { tree: tree.clone()?, placement, is_staggered, is_level_set })
    }
}
