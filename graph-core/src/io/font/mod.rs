//! Sets text in a font, as outlines.
//!
//! `harfrust` chooses and places the glyphs, and `skrifa` gives their outlines, unhinted.

mod layout;
mod outline;
mod shaping;

use std::borrow::Cow;

pub use layout::{Block, Setting};
use skrifa::instance::Location;
use skrifa::raw::{FileRef, TableProvider};
use skrifa::string::StringId;
use skrifa::{FontRef, MetadataProvider};

use super::error::{ReadError, Result, refuse};
use super::{AssetError, AssetFile};
use crate::base::problem::hint;

/// The faces of one file: several for a collection, or for a variable font's named instances.
pub struct Font {
    bytes: Cow<'static, [u8]>,
    /// Not empty. The first is the one that the file stands for by default.
    styles: Vec<Style>,
}

struct Style {
    family: String,
    name: String,
    /// Within a collection.
    index: u32,
    location: Location,
}

/// One face of a font.
struct Face<'a> {
    font: FontRef<'a>,
    style: &'a Style,
    units_per_em: f64,
}

impl Font {
    /// Noto Sans Bold, which has Latin, Greek and Cyrillic.
    pub fn built_in() -> Self {
        Self::parse(notosans::BOLD_TTF.into()).expect("it is a font")
    }

    /// Reads a TTF, OTF or TTC file.
    pub fn open(file: impl Into<AssetFile>) -> Result<Self, AssetError> {
        file.into().read(|bytes| Self::parse(bytes.to_vec().into()))
    }

    fn parse(bytes: Cow<'static, [u8]>) -> Result<Self> {
        /// A damaged file can claim billions.
        const MOST: usize = 256;
        if bytes.starts_with(b"wOF") {
            refuse!("it is a web font; convert it to a .ttf or .otf file");
        }
        let file = FileRef::new(&bytes).map_err(|_| "it is not a TTF, OTF or TTC font")?;
        let mut styles = Vec::new();
        for (index, font) in (0..).zip(file.fonts().take(MOST)) {
            let font = font.map_err(damaged)?;
            let text = |id| font.localized_strings(id).english_or_first().map(|it| it.to_string());
            let either = |first, second| text(first).or_else(|| text(second)).unwrap_or_default();
            let family = either(StringId::TYPOGRAPHIC_FAMILY_NAME, StringId::FAMILY_NAME);
            let own = either(StringId::TYPOGRAPHIC_SUBFAMILY_NAME, StringId::SUBFAMILY_NAME);
            let instances = font.named_instances();
            let named = instances.iter().take(MOST).filter_map(|instance| {
                Some((text(instance.subfamily_name_id())?, instance.location()))
            });
            let others = named.filter(|(name, _)| *name != own);
            for (name, location) in [(own.clone(), Location::default())].into_iter().chain(others) {
                styles.push(Style { family: family.clone(), name, index, location });
            }
        }
        if styles.is_empty() {
            refuse!("it is a collection of no fonts");
        }
        let font = Self { bytes, styles };
        font.face("")?;
        Ok(font)
    }

    /// The face of this name, with or without its family, in any letter case. An empty name means
    /// the first.
    fn face(&self, name: &str) -> Result<Face<'_>> {
        let whole = |style: &Style| format!("{} {}", style.family, style.name);
        let is_it = |style: &&Style| {
            let names = [&style.name, &whole(style), &style.family];
            name.is_empty() || names.iter().any(|known| known.eq_ignore_ascii_case(name))
        };
        let Some(style) = self.styles.iter().find(is_it) else {
            let is_family = self.styles.iter().all(|style| style.family == self.styles[0].family);
            let shown = |style: &Style| if is_family { style.name.clone() } else { whole(style) };
            let names = Vec::from_iter(self.styles.iter().map(shown));
            let hint = hint(name, "its styles are", names.iter().map(String::as_str));
            refuse!("the font has no style `{name}`{hint}");
        };
        let font = FontRef::from_index(&self.bytes, style.index).map_err(damaged)?;
        let units_per_em = font.head().map_err(damaged)?.units_per_em();
        if units_per_em == 0 || !font.charmap().has_map() {
            return Err(damaged("it does not say how large its letters are, or which they are"));
        }
        if font.outline_glyphs().format().is_none() {
            refuse!("the font has no outlines; it is cut short, or made of pictures");
        }
        Ok(Face { font, style, units_per_em: units_per_em.into() })
    }

    /// Whether it has a face of this name, and if not, which it has.
    pub fn check_style(&self, name: &str) -> Result<(), ReadError> {
        self.face(name).map(drop)
    }
}

fn damaged(cause: impl std::fmt::Display) -> ReadError {
    ReadError::new(format_args!("the font is damaged or cut short ({cause})"))
}
