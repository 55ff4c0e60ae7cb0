//! A resource with its type: as a node passes it, as an intrinsic sees it, and as it is made.

use std::any::Any;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::base::Resource;
use crate::ir::Var;

/// A handle on a resource that will be a `T`.
pub struct Shared<T>(pub Var, pub(crate) PhantomData<fn() -> T>);

pub struct Held<'a, T> {
    pub resource: &'a Resource,
    data: &'a T,
}

/// What is built or loaded: a new `T`, or one that is [kept](Held::keep).
pub struct Made<T>(pub(crate) Resource, pub(crate) PhantomData<T>);

impl<T> Copy for Shared<T> {}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Held<'_, T> {}

impl<T> Clone for Held<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T: Any> Held<'a, T> {
    pub(super) fn new(resource: &'a Resource) -> Option<Self> {
        resource.get().map(|data| Self { resource, data })
    }

    pub fn keep(self) -> Made<T> {
        Made(self.resource.clone(), PhantomData)
    }
}

impl<T> Deref for Held<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.data
    }
}

impl<T: Any> Deref for Made<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get().expect("it was made of one")
    }
}

impl<T: Any + Send + Sync> From<T> for Made<T> {
    fn from(data: T) -> Self {
        Self(Resource::new(data), PhantomData)
    }
}
