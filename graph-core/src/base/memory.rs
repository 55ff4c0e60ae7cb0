//! Asking for memory before it is needed, since an allocation that fails ends the program.

use std::alloc::{GlobalAlloc, Layout, System};

/// Says of a file or a thing that memory cannot be had for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it does not fit in memory, as it may need another {} MiB", .0.div_ceil(1 << 20))]
pub struct NoRoom(usize);

impl From<NoRoom> for String {
    fn from(error: NoRoom) -> Self {
        error.to_string()
    }
}

/// Whether the system would now give `bytes_each` for `count` things. Nothing is touched or kept,
/// so asking is quick whatever the amount. It passes over the program's own allocator, which may
/// promise any amount.
#[allow(unsafe_code)]
pub fn ask(count: usize, bytes_each: usize) -> Result<(), NoRoom> {
    let bytes = count.saturating_mul(bytes_each);
    let layout = Layout::array::<u8>(bytes.max(1)).map_err(|_| NoRoom(bytes))?;
    // SAFETY: the size is not zero. The optimiser may take an unused allocation to have succeeded.
    let room = std::hint::black_box(unsafe { System.alloc(layout) });
    // SAFETY: it has just come from this allocator, with this layout.
    (!room.is_null()).then(|| unsafe { System.dealloc(room, layout) }).ok_or(NoRoom(bytes))
}
