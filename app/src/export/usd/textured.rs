//! The materials of meshes that have textures or glow, with their pictures in a folder beside the file.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use floe_graph_core::base::disk::folder_of;
use floe_graph_core::base::hash::Digest;
use floe_graph_core::geometry::image::Image;
use floe_graph_core::geometry::{Alpha, Map, Material, Wrap};
use floe_nodes::scene::{Layer, Shape};
use glam::{Vec3, Vec4};

use super::camera::tuple;
use super::material::BINDS;
use super::prim::{Prim, Sampler, Spooled};
use super::text::integers;
use crate::export::png;
use crate::render::Picture;

/// What one prim's faces are bound to. It has the materials of the first frame that has any.
#[derive(Default)]
pub(super) struct Textured {
    /// Each with the colour that multiplies its texture, since a preview surface cannot multiply
    /// that by the vertices' own.
    materials: Vec<(Material, Vec4)>,
    /// The faces of each, unless there is only one.
    subsets: Vec<Prim>,
}

impl Textured {
    pub fn sample(&mut self, out: &mut Sampler, layer: &Layer) -> io::Result<()> {
        let Shape::Mesh(poses) = &layer.shape else { return Ok(()) };
        let (mesh, materials) = (&poses[0], poses[0].materials());
        let indices = mesh.material_indices().unwrap_or_default();
        let faces = |index| (0..indices.len()).filter(move |&face| indices[face] as usize == index);
        let needs_own = |it: &Material| it.texture.is_some() || it.emission != Vec3::ZERO;
        if self.materials.is_empty() && layer.count > 0 && materials.iter().any(needs_own) {
            let tint =
                (0..layer.count).map(|row| layer.colour(row)).sum::<Vec4>() / layer.count as f32;
            for (index, material) in materials.iter().enumerate() {
                let colour =
                    |face: usize| Some(mesh.colours()?[mesh.triangles()[face][0] as usize]);
                let colours = Vec::from_iter(faces(index).filter_map(colour).map(Vec4::as_dvec4));
                let mean = colours.iter().sum::<glam::DVec4>() / colours.len() as f64;
                let mean = if mean.is_finite() { mean.as_vec4() } else { Vec4::ONE };
                self.materials.push((
                    Material { unlit: material.unlit || layer.unlit, ..material.clone() },
                    mean * tint,
                ));
            }
            self.subsets
                .resize_with(if materials.len() > 1 { materials.len() } else { 0 }, Prim::default);
        }
        for (index, subset) in self.subsets.iter_mut().enumerate() {
            let mut subset = out.child(subset);
            subset.key = Some(mesh.rest_id());
            subset.fix(&[
                r#"uniform token elementType = "face""#,
                r#"uniform token familyName = "materialBind""#,
            ]);
            subset.put("int[] indices", "", |out| {
                integers(out, faces(index).map(|face| face as i64))
            })?;
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.materials.is_empty()
    }

    /// Inside a Mesh of the prim `name`.
    pub fn bind(&self, out: &mut impl Write, spool: &mut Spooled, name: &str) -> io::Result<()> {
        writeln!(out, "        rel material:binding = </Floe/Textured/{name}_0>")?;
        for (index, subset) in self.subsets.iter().enumerate() {
            writeln!(out, "        def GeomSubset \"Faces{index}\" ({BINDS})\n        {{")?;
            writeln!(out, "        rel material:binding = </Floe/Textured/{name}_{index}>")?;
            spool.write_part(out, subset)?;
            writeln!(out, "        }}")?;
        }
        Ok(())
    }

    /// Inside the scope `Textured` of the file at `path`.
    pub fn define(&self, out: &mut impl Write, name: &str, path: &Path) -> io::Result<()> {
        for (index, (material, colour)) in self.materials.iter().enumerate() {
            let own = format!("/Floe/Textured/{name}_{index}");
            let Material { roughness, metallic, emission, .. } = *material;
            let base = (&material.texture, *colour, "Colour");
            let glow = (&material.emission_texture, emission.extend(1.0), "Glow");
            let shown = match material.unlit {
                true => [("diffuseColor", (&None, Vec4::W, "")), ("emissiveColor", base)],
                false => [("diffuseColor", base), ("emissiveColor", glow)],
            };
            let mut inputs = vec![
                format!("float inputs:roughness = {roughness:?}"),
                format!("float inputs:metallic = {metallic:?}"),
            ];
            let mut readers = String::new();
            for (input, (map, scale, reader)) in shown {
                inputs.push(match map {
                    Some(_) => {
                        format!("color3f inputs:{input}.connect = <{own}/{reader}.outputs:rgb>")
                    }
                    None => format!("color3f inputs:{input} = {}", tuple(&scale.to_array()[..3])),
                });
                readers.extend(
                    map.as_ref().map(|map| read(map, scale, reader, &own, path)).transpose()?,
                );
            }
            inputs.push(match (material.alpha, &material.texture) {
                (Alpha::Opaque, _) | (_, None) => format!("float inputs:opacity = {:?}", colour.w),
                _ => format!("float inputs:opacity.connect = <{own}/Colour.outputs:a>"),
            });
            if let Alpha::Mask(cutoff) = material.alpha {
                inputs.push(format!("float inputs:opacityThreshold = {cutoff:?}"));
            }
            let inputs = inputs.join("\n                ");
            writeln!(
                out,
                r#"        def Material "{name}_{index}"
        {{
            token outputs:surface.connect = <{own}/Surface.outputs:surface>
            def Shader "Surface"
            {{
                uniform token info:id = "UsdPreviewSurface"
                {inputs}
                token outputs:surface
            }}
            def Shader "UV"
            {{
                uniform token info:id = "UsdPrimvarReader_float2"
                string inputs:varname = "st"
                float2 outputs:result
            }}
{readers}        }}"#
            )?;
        }
        Ok(())
    }
}

/// The shader that reads a map.
fn read(map: &Map, scale: Vec4, name: &str, material: &str, path: &Path) -> io::Result<String> {
    let (file, scale) = (keep(&map.image, path)?, tuple(&scale.to_array()));
    let [s, t] = map.wrap.map(|wrap| match wrap {
        Wrap::Repeat => "repeat",
        Wrap::Clamp => "clamp",
        Wrap::Mirror => "mirror",
    });
    Ok(format!(
        r#"            def Shader "{name}"
            {{
                uniform token info:id = "UsdUVTexture"
                asset inputs:file = @./{file}@
                token inputs:sourceColorSpace = "sRGB"
                float2 inputs:st.connect = <{material}/UV.outputs:result>
                token inputs:wrapS = "{s}"
                token inputs:wrapT = "{t}"
                float4 inputs:scale = {scale}
                float3 outputs:rgb
                float outputs:a
            }}
"#
    ))
}

/// Writes a picture beside the file at `path`, and gives its name from there. That follows from its
/// pixels, so frames and exports share it, and nothing is ever replaced.
fn keep(image: &Arc<Image>, path: &Path) -> io::Result<String> {
    let (size, bytes) = ([image.width(), image.height()], image.to_srgb8());
    let name = format!("textures/{}x{}_{:016x}.png", size[0], size[1], Digest::of(&bytes));
    let file = folder_of(path).join(&name);
    if !file.exists() {
        png::write(&file, &Picture { size, rgba: bytes.as_chunks().0.to_vec() })?;
    }
    Ok(name)
}
