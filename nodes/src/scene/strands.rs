//! The shape whose rows are the points of strands.

use std::ops::Range;
use std::sync::Arc;

use floe_graph_core::geometry::image::Image;

/// What a strand is like across its width. Its ends and bends are round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// A ribbon of plain colour that faces the camera.
    Flat,
    /// Such a ribbon, fading from its middle to nothing at its edges.
    Soft,
    /// A lit tube.
    Round,
}

/// How a layer's rows are joined. Width and colour blend from each point to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Strands {
    /// The same for all.
    pub profile: Profile,
    /// The first row of each strand, rising from 0, and then the layer's count. A strand has at
    /// least two points.
    pub offsets: Arc<[u32]>,
}

/// A picture that multiplies the colour of strands. It spans their width, with its top on their
/// left, and repeats along them: each point's `phase` is how many pictures lie before it.
#[derive(Clone, Debug)]
pub struct Tape(pub Arc<Image>);

impl PartialEq for Tape {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Strands {
    /// The layer's rows for each strand.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        self.offsets.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
    }
}
