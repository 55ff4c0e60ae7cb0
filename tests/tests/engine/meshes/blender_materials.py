"""Export a square with FOLDER/the skin.png on it as OBJ, glTF and GLB files: OUT.json FOLDER."""

import json
import sys
from pathlib import Path

import bpy


def paint(item: bpy.types.Object, picture: Path) -> None:
    """The picture twice across and moved half its height, and an orange glow."""
    material = bpy.data.materials.new("Skin 1")
    material.use_nodes = True
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    surface = nodes["Principled BSDF"].inputs
    uvs, mapping, image = (
        nodes.new(f"ShaderNode{it}") for it in ("TexCoord", "Mapping", "TexImage")
    )
    image.image = bpy.data.images.load(str(picture))
    mapping.inputs["Scale"].default_value = (2, 1, 1)
    mapping.inputs["Location"].default_value = (0, 0.5, 0)
    link(uvs.outputs["UV"], mapping.inputs["Vector"])
    link(mapping.outputs["Vector"], image.inputs["Vector"])
    link(image.outputs["Color"], surface["Base Color"])
    surface["Emission Color"].default_value = (1, 0.5, 0, 1)
    surface["Emission Strength"].default_value = 3
    surface["Roughness"].default_value = 0.25
    item.data.materials.append(material)


def main() -> None:
    out, folder = (Path(argument) for argument in sys.argv[1:])
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_plane_add(size=1, location=(0.5, 0.5, 0))
    paint(bpy.context.object, folder / "the skin.png")
    files = [str(folder / name) for name in ("a b.obj", "pbr.obj", "a.glb", "a.gltf")]
    bpy.ops.wm.obj_export(filepath=files[0])
    bpy.ops.wm.obj_export(filepath=files[1], export_pbr_extensions=True, path_mode="RELATIVE")
    bpy.ops.export_scene.gltf(filepath=files[2])
    bpy.ops.export_scene.gltf(filepath=files[3], export_format="GLTF_SEPARATE")
    out.write_text(json.dumps(files))


main()
