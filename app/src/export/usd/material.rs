//! The materials by which any renderer shows a prim's display colour and opacity.

use std::io::{self, Write};

use floe_nodes::scene::{Layer, Profile, Shape, Strands};

/// The metadata of a prim that has a material.
pub(super) const BINDS: &str = "prepend apiSchemas = [\"MaterialBindingAPI\"]";
/// A soft disc covers a quarter of what a plain one does, and a point has two surfaces.
pub(super) const SOFTNESS: f32 = 1.0 / 8.0;
/// A soft ribbon covers 16/35 of what a plain one does.
pub(super) const RIBBON_SOFTNESS: f32 = 8.0 / 35.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Material {
    Lit,
    Unlit,
    /// Unlit, for shapes that are mostly clear. Its opacity is the primvar `softOpacity`.
    Soft,
}

impl Material {
    pub fn of(layer: &Layer) -> Self {
        match layer.shape {
            Shape::Sphere | Shape::Mesh(_) if !layer.unlit => Self::Lit,
            Shape::Strands(Strands { profile: Profile::Round, .. }) => Self::Lit,
            Shape::Strands(Strands { profile: Profile::Soft, .. }) | Shape::Soft | Shape::Ring => {
                Self::Soft
            }
            _ => Self::Unlit,
        }
    }

    pub fn bind(self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "        rel material:binding = </Floe/Materials/{self:?}>")
    }
}

pub(super) fn define(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "    def Scope \"Materials\"\n    {{")?;
    for name in [Material::Lit, Material::Unlit, Material::Soft] {
        let (shown, black, ior) = match name {
            Material::Lit => ("diffuseColor", "emissiveColor", 1.3),
            _ => ("emissiveColor", "diffuseColor", 1.0),
        };
        let opacity = if name == Material::Soft { "softOpacity" } else { "displayOpacity" };
        let path = format!("/Floe/Materials/{name:?}");
        writeln!(
            out,
            r#"        def Material "{name:?}"
        {{
            token outputs:surface.connect = <{path}/Surface.outputs:surface>
            def Shader "Surface"
            {{
                uniform token info:id = "UsdPreviewSurface"
                color3f inputs:{shown}.connect = <{path}/Colour.outputs:result>
                color3f inputs:{black} = (0, 0, 0)
                float inputs:opacity.connect = <{path}/Opacity.outputs:result>
                float inputs:ior = {ior}
                token outputs:surface
            }}
            def Shader "Colour"
            {{
                uniform token info:id = "UsdPrimvarReader_float3"
                string inputs:varname = "displayColor"
                float3 outputs:result
            }}
            def Shader "Opacity"
            {{
                uniform token info:id = "UsdPrimvarReader_float"
                string inputs:varname = "{opacity}"
                float outputs:result
            }}
        }}"#
        )?;
    }
    writeln!(out, "    }}")
}
