//! What actions and builders keep from one step to the next. There is no other place for it, and
//! neither place takes a type that cannot be saved, so that a run can always go on from a file.

use std::any::Any;
use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::Resource;
use crate::base::packed::Packed;

/// What an action keeps. It is part of the state, and is cloned and saved with it. Give a field
/// `#[serde(skip)]` only if losing it changes no result.
pub trait Remembered: Any + Send + Sync + Packs {
    fn clone_boxed(&self) -> Box<dyn Remembered>;

    /// Its size, for the memory budget of checkpoints.
    fn bytes(&self) -> usize {
        size_of_val(self)
    }
}

/// Whatever derives `Serialize` and `Deserialize`.
#[expect(private_interfaces, reason = "only the engine packs")]
pub trait Packs {
    fn pack(&self) -> Packed;
}

#[expect(private_interfaces, reason = "only the engine packs")]
impl<T: Serialize + DeserializeOwned> Packs for T {
    fn pack(&self) -> Packed {
        Packed::of(self)
    }
}

#[derive(Default)]
pub struct Memory {
    kept: Option<Box<dyn Remembered>>,
    /// As it came from a file, until its action says what type it has.
    packed: Option<Packed>,
    is_misread: bool,
}

impl Clone for Memory {
    fn clone(&self) -> Self {
        let kept = self.kept.as_ref().map(|kept| kept.clone_boxed());
        Self { kept, packed: self.packed.clone(), is_misread: self.is_misread }
    }
}

impl Serialize for Memory {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.kept.as_ref().map(|kept| kept.pack()).or_else(|| self.packed.clone()).serialize(to)
    }
}

impl<'a> Deserialize<'a> for Memory {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        Ok(Self { packed: Deserialize::deserialize(from)?, ..Self::default() })
    }
}

/// The memories of an emitter in a loop, by round.
#[derive(Clone, Default, Deserialize, Serialize)]
struct Rounds(BTreeMap<u32, Memory>);

impl Remembered for Rounds {
    fn clone_boxed(&self) -> Box<dyn Remembered> {
        Box::new(self.clone())
    }

    fn bytes(&self) -> usize {
        self.0.values().map(|memory| size_of_val(memory) + memory.bytes()).sum()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("what the saved state holds for this node was written by another build of Floe")]
pub(crate) struct Misread;

impl Memory {
    pub(crate) fn of_round(&mut self, round: u32) -> Result<&mut Self, Misread> {
        self.get::<Rounds>();
        self.check()?;
        Ok(self.get::<Rounds>().0.entry(round).or_default())
    }

    /// What was kept, or the default at first. It survives edits to the graph.
    pub fn get<T: Remembered + Default + DeserializeOwned>(&mut self) -> &mut T {
        if !self.kept.as_deref().is_some_and(|kept| (kept as &dyn Any).is::<T>()) {
            let unpacked = self.packed.take().map(|packed| packed.unpack::<T>());
            self.is_misread = matches!(unpacked, Some(None));
            self.kept = Some(Box::new(unpacked.flatten().unwrap_or_default()));
        }
        let kept = self.kept.as_deref_mut().and_then(|kept| (kept as &mut dyn Any).downcast_mut());
        kept.expect("it was just put there")
    }

    pub(crate) fn and_rounds(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.peek::<Rounds>().into_iter().flat_map(|all| all.0.values()))
    }

    pub(crate) fn peek<T: Remembered>(&self) -> Option<&T> {
        (self.kept.as_deref()? as &dyn Any).downcast_ref()
    }

    pub(crate) fn check(&self) -> Result<(), Misread> {
        if self.is_misread { Err(Misread) } else { Ok(()) }
    }

    pub(crate) fn bytes(&self) -> usize {
        let packed = self.packed.as_ref().map_or(0, Packed::len);
        self.kept.as_ref().map_or(packed, |kept| kept.bytes())
    }
}

/// Whether a builder is handed the `T` that it made last, and why.
pub struct Remembers<T>(pub(crate) Reason, std::marker::PhantomData<fn() -> T>);

#[derive(Clone, Copy)]
pub(crate) enum Reason {
    None,
    SavesWork,
    State(Codec),
}

/// From a resource of one type to bytes, and back.
#[derive(Clone, Copy)]
pub(crate) struct Codec {
    pub pack: fn(&Resource) -> Option<Packed>,
    pub unpack: fn(&Packed) -> Option<Resource>,
}

impl Codec {
    pub const fn of<T: Serialize + DeserializeOwned + Any + Send + Sync>() -> Self {
        Self {
            pack: |resource| resource.get::<T>().map(Packed::of),
            unpack: |packed| packed.unpack::<T>().map(Resource::new),
        }
    }
}

impl<T> Remembers<T> {
    pub const NOTHING: Self = Self(Reason::None, std::marker::PhantomData);
    /// Without it, the builder would make the same.
    pub const TO_SAVE_WORK: Self = Self(Reason::SavesWork, std::marker::PhantomData);
}

impl<T: Serialize + DeserializeOwned + Any + Send + Sync> Remembers<T> {
    /// It changes the result, and so is saved. The builder must go by what it holds, and not by
    /// ids or addresses, which differ in another process.
    pub const AS_STATE: Self = Self(Reason::State(Codec::of::<T>()), std::marker::PhantomData);
}
