//! The materials that a file describes. Their pictures are decoded when a mesh is made, so the
//! files of a sequence that only give positions cost nothing.
//!
//! A picture that cannot be had never costs the user the mesh: it gives a warning.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use glam::{Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::hash::Digest;
use crate::base::threads;
use crate::geometry::image::Image;
use crate::geometry::{Alpha, Map, Material, Materials, Wrap};
use crate::io::error::{ReadError, Result, refuse};
use crate::io::{AssetFile, picture};

/// In all the pictures of one file: as many as 32 of 4096 × 4096 have.
const MOST_PIXELS: u64 = 1 << 29;

#[derive(Clone, Default)]
pub struct Palette {
    pub recipes: Vec<Recipe>,
    /// One for each triangle, or none.
    pub indices: Arc<[u32]>,
}

/// A material that still lacks its pictures.
#[derive(Clone, Default)]
pub struct Recipe {
    pub material: Material,
    pub texture: Option<Placed>,
    pub emission: Option<Placed>,
    /// A picture of which only the mean counts.
    pub finish: Option<(Arc<Picture>, Finish)>,
}

/// What a picture's channels multiply.
#[derive(Clone, Copy)]
pub enum Finish {
    /// Green the roughness, and blue the metallic.
    MetallicRoughness,
    /// Alpha one less the roughness.
    Glossiness,
}

#[derive(Clone)]
pub struct Placed {
    pub picture: Arc<Picture>,
    pub wrap: [Wrap; 2],
    pub crisp: bool,
}

pub struct Picture {
    /// As a warning names it.
    name: String,
    /// Until it is decoded.
    stored: Mutex<Option<Stored>>,
    decoded: OnceLock<Option<Arc<Image>>>,
}

pub enum Stored {
    File(AssetFile),
    Within(Vec<u8>),
    Nowhere(ReadError),
}

/// The pictures that are in use, so that the materials of a file and the files of a sequence share
/// them.
#[derive(Default)]
struct Pictures {
    known: Mutex<FxHashMap<(PathBuf, u64), Weak<Picture>>>,
    /// Held while some are decoded, as two runs may share a model.
    decoding: Mutex<()>,
}

impl Picture {
    pub fn new(name: String, stored: Stored, origin: &AssetFile) -> Arc<Self> {
        let key = match &stored {
            Stored::File(file) => (file.path.clone(), 0),
            Stored::Within(bytes) => (PathBuf::new(), Digest::of(bytes)),
            Stored::Nowhere(_) => (PathBuf::new(), Digest::of(name.as_bytes())),
        };
        let pictures = origin.kept::<Pictures>();
        let mut known = pictures.known.lock().unwrap_or_else(PoisonError::into_inner);
        let known = known.entry(key).or_default();
        known.upgrade().unwrap_or_else(|| {
            let picture =
                Arc::new(Self { name, stored: Some(stored).into(), decoded: OnceLock::new() });
            *known = Arc::downgrade(&picture);
            picture
        })
    }

    fn image(&self) -> Option<&Arc<Image>> {
        self.decoded.get()?.as_ref()
    }
}

impl Stored {
    /// Its bytes, if they leave room among the `pixels` so far.
    fn bytes(self, pixels: &mut u64) -> Result<Vec<u8>> {
        let bytes = match self {
            Self::File(file) => file.bytes()?.into_owned(),
            Self::Within(bytes) => bytes,
            Self::Nowhere(cause) => return Err(cause),
        };
        let total = *pixels + picture::count_pixels(&bytes)?;
        if total > MOST_PIXELS {
            refuse!(
                "with it, the textures pass the limit of {MOST_PIXELS} pixels; scale them down"
            );
        }
        *pixels = total;
        Ok(bytes)
    }
}

impl Palette {
    /// Each once, and those that are drawn first.
    fn pictures(&self) -> impl Iterator<Item = &Picture> {
        let placed = self.recipes.iter().flat_map(|recipe| [&recipe.texture, &recipe.emission]);
        let finishes = self.recipes.iter().filter_map(|recipe| recipe.finish.as_ref());
        let all = placed.flatten().map(|it| &it.picture).chain(finishes.map(|it| &it.0));
        let mut seen = FxHashSet::default();
        all.filter(move |picture| seen.insert(Arc::as_ptr(picture).addr())).map(|it| &**it)
    }

    /// Decodes the pictures that are not yet, and warns through `origin` of those that fail.
    pub fn materials(&self, origin: &AssetFile) -> Materials {
        let pictures = origin.kept::<Pictures>();
        let _turn = pictures.decoding.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = Vec::from_iter(self.pictures().filter_map(|picture| {
            Some((picture, picture.stored.lock().unwrap_or_else(PoisonError::into_inner).take()?))
        }));
        if !waiting.is_empty() {
            // Threads take their tasks in order, so the same pictures fit on any number of them.
            let mut pixels = 0;
            let tasks = waiting.into_iter().map(|(it, stored)| (it, stored.bytes(&mut pixels)));
            threads::for_each(
                threads::allowed(),
                tasks,
                |(Picture { name, decoded, .. }, bytes)| {
                    let image = bytes.and_then(|bytes| picture::decode_texture(&bytes));
                    let warn =
                        |cause| origin.warn(format!("its texture {name} is left out: {cause}"));
                    decoded.get_or_init(|| image.map(Arc::new).map_err(warn).ok());
                },
            );
        }
        let list = self.recipes.iter().map(Recipe::material).collect();
        Materials { list, indices: self.indices.clone() }
    }
}

impl Recipe {
    fn material(&self) -> Material {
        let map = |placed: &Option<Placed>| {
            let Placed { picture, wrap, crisp } = placed.as_ref()?;
            Some(Map { image: picture.image()?.clone(), wrap: *wrap, crisp: *crisp })
        };
        let (texture, emission_texture) = (map(&self.texture), map(&self.emission));
        let mut made = Material { texture, emission_texture, ..self.material.clone() };
        // The picture said which parts glow, and without it all would.
        if self.emission.is_some() && made.emission_texture.is_none() {
            made.emission = Vec3::ZERO;
        }
        // Renderers sort what blends, which a solid picture does not need.
        let is_solid = |map: &Map| map.image.is_opaque();
        if made.alpha == Alpha::Blend && made.texture.as_ref().is_some_and(is_solid) {
            made.alpha = Alpha::Opaque;
        }
        if let Some((picture, finish)) = &self.finish {
            let mean = picture.image().map_or(Vec4::new(0.0, 1.0, 0.0, 0.0), |image| mean(image));
            match finish {
                Finish::MetallicRoughness => {
                    made.roughness *= mean.y;
                    made.metallic *= mean.z;
                }
                Finish::Glossiness => made.roughness = 1.0 - (1.0 - made.roughness) * mean.w,
            }
        }
        made
    }
}

/// Of a lattice of samples, as they are stored.
fn mean(image: &Image) -> Vec4 {
    const SIDE: u32 = 64;
    let along = |size: u32| (0..SIDE).map(move |at| (2 * at + 1) * size / (2 * SIDE));
    let places = along(image.height()).flat_map(|y| along(image.width()).map(move |x| (x, y)));
    let sum: glam::UVec4 =
        places.map(|(x, y)| glam::UVec4::from(image.stored(x, y).map(u32::from))).sum();
    sum.as_vec4() / (65_535 * SIDE * SIDE) as f32
}

/// The warning for a material whose two pictures would need two sets of UVs.
pub fn placed_apart(material: &str) -> String {
    format!(
        "the emission of its material {} is left out, as that texture is not placed as the \
         colour's is; give both the same UVs",
        super::words::quoted(material)
    )
}
