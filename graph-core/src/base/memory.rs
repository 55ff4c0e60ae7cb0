//! Asking for memory before it is needed, since an allocation that fails ends the program.

/// Says of a file or a thing that memory cannot be had for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it does not fit in memory, as it may need another {} MiB", .0.div_ceil(1 << 20))]
pub struct NoRoom(usize);

/// Whether the system would now give `bytes_each` for `count` things. Nothing is touched or kept,
/// so asking is quick whatever the amount.
pub fn ask(count: usize, bytes_each: usize) -> Result<(), NoRoom> {
    let (mut room, bytes) = (Vec::<u8>::new(), count.saturating_mul(bytes_each));
    let given = room.try_reserve_exact(bytes);
    // The optimiser may take an allocation that is never used to have succeeded.
    std::hint::black_box(&room);
    given.map_err(|_| NoRoom(bytes))
}
