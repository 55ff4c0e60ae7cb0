//! Lists of plain numbers as their bytes, for `#[serde(with = "packed")]` in a saved state. Every
//! bit survives, and a long list is one copy.

use bytemuck::Pod;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<T: Pod, S: Serializer>(list: &[T], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bytes(bytemuck::cast_slice(list))
}

pub fn deserialize<'a, T: Pod, L: From<Vec<T>>, D: Deserializer<'a>>(
    from: D,
) -> Result<L, D::Error> {
    unpack(Deserialize::deserialize(from)?).map(L::from)
}

fn unpack<T: Pod, E: Error>(bytes: &[u8]) -> Result<Vec<T>, E> {
    let items = bytes.chunks_exact(size_of::<T>());
    match items.remainder() {
        [] => Ok(items.map(bytemuck::pod_read_unaligned).collect()),
        _ => Err(E::custom("a list ends within an item")),
    }
}

/// The same for several lists.
pub mod lists {
    use super::{Deserialize, Deserializer, Pod, Serialize, Serializer, unpack};

    pub fn serialize<T: Pod, S: Serializer>(lists: &[Vec<T>], to: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct List<'a, T: Pod>(#[serde(serialize_with = "super::serialize")] &'a [T]);
        to.collect_seq(lists.iter().map(|list| List(list)))
    }

    pub fn deserialize<'a, T: Pod, L: From<Vec<Vec<T>>>, D: Deserializer<'a>>(
        from: D,
    ) -> Result<L, D::Error> {
        let lists = Vec::<&[u8]>::deserialize(from)?.into_iter().map(unpack);
        lists.collect::<Result<Vec<_>, _>>().map(L::from)
    }
}

/// The same for one item, such as a vector.
pub mod one {
    use super::{Deserialize, Deserializer, Error, Pod, Serializer};

    pub fn serialize<T: Pod, S: Serializer>(item: &T, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(bytemuck::bytes_of(item))
    }

    pub fn deserialize<'a, T: Pod, D: Deserializer<'a>>(from: D) -> Result<T, D::Error> {
        bytemuck::try_pod_read_unaligned(Deserialize::deserialize(from)?).map_err(Error::custom)
    }
}

/// The bytes of something whose type whoever holds them does not know.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Packed(#[serde(with = "self")] Vec<u8>);

impl Packed {
    pub fn of(value: &impl Serialize) -> Self {
        Self(postcard::to_stdvec(value).expect("what is saved knows its length"))
    }

    /// `None` unless it is a `T`, and no more.
    pub fn unpack<'a, T: Deserialize<'a>>(&'a self) -> Option<T> {
        let (value, rest) = postcard::take_from_bytes(&self.0).ok()?;
        rest.is_empty().then_some(value)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
