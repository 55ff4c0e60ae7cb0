//! The large readers that few effects need: fonts, caches, SVG, JPEG, USD, OpenVDB, Draco and UTF-16,
//! and the filling of outlines, which mostly come from a font or a drawing.
//!
//! Every build has them but one. With the feature `extras-on-request`, a module for the browser that
//! never calls `request` is linked without them, which spares a visitor a third of the download.

/// Says of a file or a node that this build cannot read it.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("{0} needs the complete module; open the effect with `complete: true`")]
pub struct Lacking(&'static str);

cfg_select! {
    all(feature = "extras-on-request", target_arch = "wasm32") => {
        use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

        /// If nothing writes it, optimising the whole program drops all that it guards.
        static IS_REQUESTED: AtomicBool = AtomicBool::new(false);
        static WAS_LACKING: AtomicBool = AtomicBool::new(false);

        pub fn request() {
            IS_REQUESTED.store(true, Relaxed);
        }

        /// Since the last call. A texture that cannot be read is no error, so errors would not tell.
        pub fn was_lacking() -> bool {
            WAS_LACKING.swap(false, Relaxed)
        }

        #[inline(always)]
        pub fn need(what: &'static str) -> Result<(), Lacking> {
            if IS_REQUESTED.load(Relaxed) {
                return Ok(());
            }
            WAS_LACKING.store(true, Relaxed);
            Err(Lacking(what))
        }
    }
    _ => {
        /// Call it before one of those readers.
        #[inline(always)]
        pub fn need(_what: &'static str) -> Result<(), Lacking> {
            Ok(())
        }
    }
}
