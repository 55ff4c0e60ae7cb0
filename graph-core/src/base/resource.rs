//! Meshes, curves, images and the like, whatever their type.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// A shared, immutable thing that flows along a wire.
#[derive(Clone, Debug)]
pub struct Resource {
    serial: u64,
    data: Arc<dyn Any + Send + Sync>,
}

impl Resource {
    pub fn new<T: Any + Send + Sync>(data: T) -> Self {
        Self::shared(Arc::new(data))
    }

    pub fn shared<T: Any + Send + Sync>(data: Arc<T>) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        Self { serial: SERIAL.fetch_add(1, Ordering::Relaxed), data }
    }

    /// The same for two resources only if one is a clone of the other.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        self.data.downcast_ref()
    }

    /// The thing itself, if nothing else shares it.
    pub fn into_inner<T: Any + Send + Sync>(self) -> Option<T> {
        Arc::into_inner(self.data.downcast().ok()?)
    }

    pub fn get_shared<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.data.clone().downcast().ok()
    }
}
