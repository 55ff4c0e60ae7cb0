//! Machine code in memory that may be run.
#![allow(unsafe_code)]

use memmap2::{Mmap, MmapMut};

#[derive(Debug)]
pub struct Executable(Mmap);

impl Executable {
    /// `None` if the system forbids that.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let mut code = MmapMut::map_anon(bytes.len().max(1)).ok()?;
        code[..bytes.len()].copy_from_slice(bytes);
        let code = code.make_exec().ok()?;
        #[cfg(target_arch = "aarch64")]
        {
            unsafe extern "C" {
                fn __clear_cache(start: *const u8, end: *const u8);
            }
            let all = code.as_ptr_range();
            // SAFETY: the range is mapped. Arm's instruction cache does not see writes by itself.
            unsafe { __clear_cache(all.start, all.end) };
        }
        Some(Self(code))
    }

    #[inline(always)]
    pub fn address(&self, place: usize) -> *const u8 {
        self.0.as_ptr().wrapping_add(place)
    }
}
