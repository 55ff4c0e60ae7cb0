//! Set Material.

use std::sync::Arc;

use floe_graph_core::geometry::image::Image;
use floe_graph_core::geometry::{Alpha, Map, Material, Materials, Mesh, Wrap};
use glam::{Vec3, Vec3Swizzles, Vec4};

use crate::prelude::*;

pub fn node() -> NodeType {
    let about =
        "Gives a mesh a colour, a picture or a glow, both to draw and to read at a location.";
    let aliases = ["Texture Mesh", "Shader", "Principled BSDF", "Emissive", "Assign Material"];
    let node = &mut NodeType::new("set_material", "Set Material", about).aliases(&aliases);
    let mesh = Port::geometry("mesh", "The mesh.").per_step(node);
    let about = "Multiplies its vertex colours and its texture.";
    let colour = Port::colour("colour", about).default([1, 1, 1, 1]).per_step(node);
    let about = "Placed by the mesh's UVs, or with none straight across its box. Left alone, the \
        mesh keeps its own.";
    let texture = Port::image("texture", about).deferred().per_step(node);
    let about = "The light that it gives off. Black keeps the mesh's own.";
    let emission = Port::colour("emission", about).default([0, 0, 0, 1]).per_step(node);
    let about = "Where it glows, and in what colour. It multiplies Emission, unless that is black.";
    let glow = Port::image("emission_texture", about).deferred().per_step(node);
    let about = "Multiplies the emission, the mesh's own too.";
    let strength = Port::scalar("strength", about).default(1).range(0, 20).least(0).per_step(node);
    let about = "From polished at 0 to matt at 1.";
    let roughness = Port::scalar("roughness", about).default(1).range(0, 1).per_step(node);
    let metallic = Port::scalar("metallic", "1 for bare metal.").range(0, 1).per_step(node);
    let unlit = Port::bool("unlit", "Show the colour as it is, whatever the light.").fixed(node);
    let about = "Multiplies the UVs: how often a picture fits along U and V, as X and Y.";
    let tiles = Port::vector("tiles", about).default([1, 1, 0]).per_step(node);
    let about = "What lies beyond the sides of the two pictures.";
    let edge = Port::choice("edge", &["repeat", "clamp", "mirror"], about).input(node);
    let smooth = Port::bool("smooth", "Blend their four nearest pixels.").default(true).fixed(node);
    let about = "Whether Texture's alpha lets light through, cuts holes where it is under a half, \
        or is ignored.";
    let alpha = Port::choice("alpha", &["blend", "cut", "ignore"], about).input(node);
    let about = "Start from plain white, without the mesh's own colours and materials.";
    let replace = Port::bool("replace", about).fixed(node);
    let painted = Port::geometry("mesh", "Locations on it are the same.").output(node);
    node.gives(painted, move |cx| {
        let builder = Paint {
            wrap: match &*edge.read(cx)? {
                "clamp" => Wrap::Clamp,
                "mirror" => Wrap::Mirror,
                _ => Wrap::Repeat,
            },
            alpha: alpha.read(cx)?.to_string(),
            crisp: !smooth.read(cx)?,
            unlit: unlit.read(cx)?,
            replaces: replace.read(cx)?,
        };
        let (mesh, pictures) =
            (mesh.read(cx)?, (texture.read_if_given(cx)?, glow.read_if_given(cx)?));
        let (colour, emission, tiles) = (colour, emission, tiles).read(cx)?;
        let (strength, roughness, metallic) = (strength, roughness, metallic).read(cx)?;
        let numbers = Numbers { colour, emission, tiles, strength, roughness, metallic };
        let coat = cx.build(builder, (mesh, pictures, numbers))?;
        cx.make("Coated", (mesh, coat), |(mesh, coat)| {
            Ok(mesh.painted_like(&coat.mesh).expect("the coat was made for a pose of it"))
        })
    })
}

signature! {
    struct Numbers {
        colour: Colour,
        emission: Colour,
        tiles: Vector,
        strength: Scalar,
        roughness: Scalar,
        metallic: Scalar,
    }
}

#[derive(Clone, Hash, PartialEq)]
struct Paint {
    wrap: Wrap,
    alpha: String,
    crisp: bool,
    unlit: bool,
    replaces: bool,
}

/// A painted pose. It serves for all poses while nothing else changes, so what a renderer keeps
/// for the mesh stays good.
struct Coat {
    mesh: Mesh,
    made_from: Ingredients,
}

#[derive(PartialEq)]
struct Ingredients {
    paint: Paint,
    rest_id: u64,
    /// By address. The coat keeps them alive.
    pictures: [Option<usize>; 2],
    numbers: ([[f32; 4]; 2], Vec3, [f32; 3]),
}

#[derive(Debug, thiserror::Error)]
#[error("one of the material's numbers is NaN or infinite")]
struct NotFinite;

impl Paint {
    fn ingredients(
        &self,
        (mesh, (texture, glow), numbers): &Given<<Self as Builder>::Takes>,
    ) -> Ingredients {
        let &Numbers { colour, emission, tiles, strength, roughness, metallic } = numbers;
        Ingredients {
            paint: self.clone(),
            rest_id: mesh.rest_id(),
            pictures: [texture, glow]
                .map(|it| it.as_deref().map(|it| std::ptr::from_ref(it).addr())),
            numbers: ([colour, emission], tiles, [strength, roughness, metallic]),
        }
    }

    fn map(&self, picture: Option<Held<Image>>) -> Option<Map> {
        let image: Arc<Image> = picture?.resource.get_shared()?;
        Some(Map { image, wrap: [self.wrap; 2], crisp: self.crisp })
    }
}

impl Builder for Paint {
    type Takes = (Shared<Mesh>, (Option<Shared<Image>>, Option<Shared<Image>>), Numbers);
    type Makes = Coat;
    const REMEMBERS: Remembers<Self::Makes> = Remembers::TO_SAVE_WORK;

    fn build(&self, given: Given<Self::Takes>) -> Built<Self> {
        let made_from = self.ingredients(&given);
        let (mesh, (texture, glow), numbers) = given;
        let Numbers { colour, emission, tiles, strength, roughness, metallic } = numbers;
        let (colour, emission) = (Vec4::from(colour), Vec4::from(emission).truncate());
        let (texture, glow) = (self.map(texture), self.map(glow));
        if !(colour.is_finite() && (emission * strength + tiles + roughness + metallic).is_finite())
        {
            return Err(NotFinite.into());
        }

        let mut materials = mesh.copy_materials();
        if self.replaces || materials.list.is_empty() {
            let indices = vec![0; mesh.triangles().len()].into();
            materials = Materials { list: vec![Material::default()], indices };
        }
        let alpha = match (&*self.alpha, &texture) {
            ("ignore", _) => Alpha::Opaque,
            (_, Some(map)) if map.image.is_opaque() => Alpha::Opaque,
            ("cut", _) => Alpha::Mask(0.5),
            _ => Alpha::Blend,
        };
        for material in &mut materials.list {
            if texture.is_some() {
                (material.texture, material.alpha) = (texture.clone(), alpha);
            }
            if emission != Vec3::ZERO || glow.is_some() {
                material.emission = if emission == Vec3::ZERO { Vec3::ONE } else { emission };
                material.emission_texture = glow.clone();
            }
            material.emission = (material.emission * strength).max(Vec3::ZERO);
            (material.roughness, material.metallic) =
                (roughness.clamp(0.0, 1.0), metallic.clamp(0.0, 1.0));
            material.unlit |= self.unlit;
        }
        let colours = match mesh.colours().filter(|_| !self.replaces) {
            Some(own) => own.iter().map(|&own| own * colour).collect(),
            None if colour == Vec4::ONE => Vec::new(),
            None => vec![colour; mesh.positions().len()],
        };
        let mut mesh = mesh.painted(colours, materials)?;
        if (texture.is_some() || glow.is_some()) && mesh.uvs().is_none() {
            mesh = mesh.projected();
        }
        Ok(Coat { mesh: mesh.tiled(tiles.xy()), made_from }.into())
    }

    fn rebuild(&self, given: Given<Self::Takes>, old: Held<Coat>) -> Built<Self> {
        if old.made_from == self.ingredients(&given) { Ok(old.keep()) } else { self.build(given) }
    }
}
