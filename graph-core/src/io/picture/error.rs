//! Why a picture cannot be read.

use crate::base::extras::Lacking;
use crate::base::limits;
use crate::base::memory::{self, NoRoom};

/// The most that a pixel takes, with its share of a sprite's texture or of a `PixelChooser`.
const PIXEL_BYTES: usize = 32;

#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    #[error("the file is damaged, cut short or of a rare kind ({0}); save it again")]
    Damaged(String),
    #[error(
        "the picture is {0} × {1} pixels; scale it down to at most {limit} a side",
        limit = limits::PICTURE_SIDE
    )]
    TooLarge(u32, u32),
    #[error("its colours are given by {0}, which Floe cannot read; convert the picture to sRGB")]
    Colours(&'static str),
    #[error(transparent)]
    NoRoom(#[from] NoRoom),
    #[error(transparent)]
    Lacking(#[from] Lacking),
}

impl PictureError {
    pub fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string().trim().into())
    }
}

/// Checks a header's size against the limit, against the `most` pixels that the file's bytes
/// could hold, and against memory.
pub fn check_size(width: u32, height: u32, most: u64) -> Result<(), PictureError> {
    if width.max(height) > limits::PICTURE_SIDE {
        return Err(PictureError::TooLarge(width, height));
    }
    if !(1..=most).contains(&(u64::from(width) * u64::from(height))) {
        return Err(PictureError::damaged(format!("too few bytes for {width} × {height} pixels")));
    }
    Ok(memory::ask(width as usize * height as usize, PIXEL_BYTES)?)
}
