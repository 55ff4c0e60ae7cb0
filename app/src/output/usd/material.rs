//! Two materials, lit and unlit, by which any renderer shows a prim's display colour and opacity.

use std::io::{self, Write};

/// The metadata of a prim that has a material.
pub(super) const BINDS: &str = "prepend apiSchemas = [\"MaterialBindingAPI\"]";

pub(super) fn bind(out: &mut impl Write, lit: bool) -> io::Result<()> {
    let name = if lit { "Lit" } else { "Unlit" };
    writeln!(out, "        rel material:binding = </Floe/Materials/{name}>")
}

pub(super) fn define(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "    def Scope \"Materials\"\n    {{")?;
    for (name, shown, black, ior) in [
        ("Lit", "diffuseColor", "emissiveColor", 1.3),
        ("Unlit", "emissiveColor", "diffuseColor", 1.0),
    ] {
        let path = format!("/Floe/Materials/{name}");
        writeln!(
            out,
            r#"        def Material "{name}"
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
                string inputs:varname = "displayOpacity"
                float outputs:result
            }}
        }}"#
        )?;
    }
    writeln!(out, "    }}")
}
