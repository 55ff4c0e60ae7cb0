//! What an export is asked for.

use std::path::PathBuf;
use std::sync::Arc;

use floe_graph_core::base::disk::extension;
use floe_graph_core::io::import::CameraTrack;
use floe_nodes::scene::Camera;
use glam::Vec4;

/// What to write. The frames are the document's, from its first to its last.
#[derive(Clone)]
pub struct Export {
    /// Its ending picks the format: `.png`, `.exr`, `.gif`, `.mp4`, `.csv`, `.ply`, `.obj`, `.vdb` or
    /// `.usda`. With a run of `#` in its name, each frame has a file.
    pub path: PathBuf,
    pub other_frames: OtherFrames,
    /// The cloud that CSV and PLY hold; the first if `None`. For OpenVDB, the one field to write.
    pub cloud: Option<String>,
    /// The pixels of one frame. This and the camera set USD's camera; all else below is for
    /// pictures only.
    pub size: [u32; 2],
    /// One PNG of all frames, and a JSON file that describes it.
    pub sheet: bool,
    /// With sheets of motion and of normals beside it.
    pub maps: bool,
    /// Write this many frames that loop without a seam.
    pub loop_frames: Option<u32>,
    /// In place of the document's, in linear light. `Vec4::ZERO` is transparent.
    pub background: Option<Vec4>,
    /// In place of the document's.
    pub camera: Option<Camera>,
    /// In place of the document's, and moving.
    pub camera_track: Option<Arc<CameraTrack>>,
    /// In place of the document's, in frames.
    pub shutter: Option<f32>,
    /// No anti-aliasing, for pixel art.
    pub crisp: bool,
}

/// What becomes of the frames of a sequence that an export does not write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OtherFrames {
    /// The export is the whole sequence, so they are out of date.
    SetAside,
    /// It may be a chunk or a patch: they stay, and a warning lists them.
    Mention,
    Keep,
}

impl OtherFrames {
    /// For a command line, which cannot ask.
    pub fn unasked(keep: bool, is_whole: bool) -> Self {
        match (keep, is_whole) {
            (true, _) => Self::Keep,
            (false, true) => Self::SetAside,
            (false, false) => Self::Mention,
        }
    }
}

impl Export {
    pub const SIZE: [u32; 2] = [1280, 720];
    /// A sheet holds many frames, and so they are smaller.
    pub const SHEET_SIZE: [u32; 2] = [256, 256];

    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            other_frames: OtherFrames::SetAside,
            cloud: None,
            size: Self::SIZE,
            sheet: false,
            maps: false,
            loop_frames: None,
            background: None,
            camera: None,
            camera_track: None,
            shutter: None,
            crisp: false,
        }
    }

    /// Whether it keeps light of any brightness.
    pub(super) fn is_linear(&self) -> bool {
        extension(&self.path) == "exr"
    }

    /// Whether it has more than colours.
    pub(super) fn has_layers(&self) -> bool {
        self.maps || self.is_linear()
    }
}
