//! Tells the C library's allocator to keep the memory that a frame frees.
//!
//! egui makes a frame's triangles anew, in megabytes. By default glibc hands that much back to the
//! kernel at once, and faulting it in again takes two thirds of a large graph's frame.

#![allow(unsafe_code)]

pub fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes no pointers, and refuses a value that is out of its range.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 20);
    }
}
