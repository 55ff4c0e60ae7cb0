//! What has a surface: a Mesh, and a PointInstancer with its prototypes.

use std::io::{self, Write};
use std::sync::Arc;

use floe_nodes::scene::{Bounds, Layer, Mesh, Shape};
use glam::{Vec3, Vec4};

use super::attributes::{ids, primvars};
use super::material::{BINDS, Material};
use super::prim::{ALL, EACH, Prim, Sampler, Spooled};
use super::take::Take;
use super::text::{floats, integers};
use super::textured::Textured;

const FACES: &[&str] =
    &["uniform token subdivisionScheme = \"none\"", "uniform bool doubleSided = 1"];
const INDICES: &str = "int[] protoIndices";
/// Takes the place of `INDICES` if the palette holds every colour to the end.
const COLOURED_INDICES: &str = "int[] colouredIndices";
/// The most colours for which there are prototypes.
const PALETTE: usize = 64;

fn poses(layer: &Layer) -> &[Arc<Mesh>] {
    if let Shape::Mesh(poses) = &layer.shape { poses } else { &[] }
}

fn surface(out: &mut Sampler, layer: &Layer, pose: usize, take: &Take) -> io::Result<()> {
    let mesh = &poses(layer)[pose];
    out.fix(FACES);
    out.key = Some(mesh.rest_id());
    let corners = mesh.triangles().as_flattened().iter().map(|&vertex| vertex.into());
    out.put("int[] faceVertexCounts", "", |out| integers(out, mesh.triangles().iter().map(|_| 3)))?;
    out.put("int[] faceVertexIndices", "", |out| integers(out, corners))?;
    if let Some(uvs) = mesh.uvs() {
        let uvs = uvs.iter().map(|uv| uv.to_array());
        out.put("texCoord2f[] primvars:st", EACH, |out| floats(out, uvs))?;
    }

    let velocities = take.vertex_velocities(layer, pose);
    out.key = velocities.is_none().then_some(mesh.id());
    out.extent(Bounds::of(mesh.positions().iter().copied()))?;
    out.vectors("point3f[] points", mesh.positions().iter().copied())?;
    let velocity = |vertex| velocities.as_ref().map_or(Vec3::ZERO, |all| all[vertex]);
    out.vectors("vector3f[] velocities", (0..mesh.positions().len()).map(velocity))?;
    mesh.normals().map_or(Ok(()), |all| out.vectors("normal3f[] normals", all.iter().copied()))
}

fn paint(out: &mut Sampler, mesh: &Mesh, tint: Vec4) -> io::Result<()> {
    match mesh.colours() {
        Some(colours) => out.colours(EACH, colours.iter().map(|&colour| colour * tint)),
        None => out.colours(ALL, [tint].into_iter()),
    }
}

pub(super) fn mesh(mut out: Sampler, layer: &Layer, take: &Take) -> io::Result<()> {
    let mesh = &poses(layer)[0];
    out.key = out.key.map(|key| key ^ mesh.rest_id());
    paint(&mut out, mesh, layer.colour(0))?;
    surface(&mut out, layer, 0, take)
}

/// Each line is a rectangle that faces +Z.
pub(super) fn bands(mut out: Sampler, layer: &Layer) -> io::Result<()> {
    let corners = (0..layer.count).flat_map(|row| {
        let (start, way) = (layer.position(row), layer.velocity(row));
        let side = Vec3::Z.cross(way).normalize_or_zero() * layer.width(row) / 2.0;
        [start - side, start + way - side, start + way + side, start + side]
    });
    out.fix(FACES);
    out.put("int[] faceVertexCounts", "", |out| integers(out, (0..layer.count).map(|_| 4)))?;
    out.put("int[] faceVertexIndices", "", |out| integers(out, 0..4 * layer.count as i64))?;
    out.extent(Bounds::of(corners.clone()))?;
    out.vectors("point3f[] points", corners)?;
    out.colours(EACH, (0..4 * layer.count).map(|corner| layer.colour(corner / 4)))
}

/// What a PointInstancer copies: each pose, in each colour.
///
/// A colour for each copy is a primvar too. But Blender drops that, and no renderer multiplies it
/// by a mesh's own colours, so it is left to do the work only where the colours are too many.
#[derive(Default)]
pub(super) struct Prototypes {
    poses: Vec<Prim>,
    palette: Vec<Vec4>,
    /// For each colour of the palette, a prim that has only that.
    coats: Vec<Prim>,
    /// The mesh's own colours.
    bare: Prim,
}

impl Prototypes {
    pub fn instances(&mut self, mut out: Sampler, layer: &Layer, take: &Take) -> io::Result<()> {
        let (rows, meshes) = (0..layer.count, poses(layer));
        self.poses.resize_with(meshes.len(), Prim::default);
        for (pose, prim) in self.poses.iter_mut().enumerate() {
            surface(&mut out.child(prim), layer, pose, take)?;
        }
        let nearest = |row| {
            layer.blend(row).into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |it| it.0)
        };
        out.put(INDICES, "", |out| integers(out, rows.clone().map(|row| nearest(row) as i64)))?;
        let coats: Option<Vec<_>> = rows.clone().map(|row| self.coat(layer.colour(row))).collect();
        if let Some(coats) = coats {
            let index = |row: usize| (coats[row] * meshes.len() + nearest(row)) as i64;
            out.put(COLOURED_INDICES, "", |out| integers(out, rows.clone().map(index)))?;
        }
        self.coats.resize_with(self.palette.len(), Prim::default);
        let coats = self.coats.iter_mut().zip(self.palette.iter().copied());
        let bare = meshes[0].colours().map(|_| (&mut self.bare, Vec4::ONE));
        for (prim, colour) in coats.chain(bare) {
            let mut coat = out.child(prim);
            coat.key = Some(meshes[0].colours().map_or(0, |_| meshes[0].rest_id()));
            paint(&mut coat, &meshes[0], colour)?;
        }

        let turns = rows.clone().map(|row| layer.orientation(row)).map(|q| [q.w, q.x, q.y, q.z]);
        out.extent(layer.bounds())?;
        out.vectors("point3f[] positions", rows.clone().map(|row| layer.position(row)))?;
        out.vectors(
            "float3[] scales",
            rows.clone().map(|row| layer.stretch(row) * layer.width(row)),
        )?;
        // Every reader knows the first; newer ones prefer the second, which is exact.
        out.put("quath[] orientations", "", |out| floats(out, turns.clone()))?;
        out.put("quatf[] orientationsf", "", |out| floats(out, turns))?;
        out.colours(EACH, rows.map(|row| layer.colour(row)))?;
        let Some(members) = &layer.particles else { return Ok(()) };
        ids(&mut out, members, take)?;
        primvars(&mut out, members, take, EACH, &["position", "velocity", "colour"])
    }

    /// `None` once there have been too many.
    fn coat(&mut self, colour: Vec4) -> Option<usize> {
        let known = self.palette.iter().position(|&known| known == colour);
        if known.is_none() && self.palette.len() <= PALETTE {
            self.palette.push(colour);
        }
        (self.palette.len() <= PALETTE).then(|| known.unwrap_or(self.palette.len() - 1))
    }

    /// Writes them inside the prim `instancer`, whose identifier is `name`.
    pub fn write(
        &mut self,
        out: &mut impl Write,
        spool: &mut Spooled,
        instancer: &mut Prim,
        textured: &Textured,
        name: &str,
    ) -> io::Result<()> {
        let coloured = (1..=PALETTE).contains(&self.palette.len()) && textured.is_empty();
        match coloured {
            true => instancer.replace(INDICES, COLOURED_INDICES),
            false => instancer.remove(COLOURED_INDICES),
        }
        let coats = if coloured { &self.coats[..] } else { std::slice::from_ref(&self.bare) };
        let mut paths = Vec::new();
        writeln!(out, "        def Scope \"Prototypes\"\n        {{")?;
        for (index, coat) in coats.iter().enumerate() {
            for (pose, surface) in self.poses.iter().enumerate() {
                let first = format!("/Floe/{name}/Prototypes/Pose{pose}");
                let (suffix, metadata) = match index {
                    0 => (
                        String::new(),
                        if coloured || !textured.is_empty() { BINDS } else { "" }.into(),
                    ),
                    _ => (format!("_{index}"), format!("prepend references = <{first}>")),
                };
                writeln!(out, "        def Mesh \"Pose{pose}{suffix}\" ({metadata})\n        {{")?;
                if index == 0 {
                    spool.write_part(out, surface)?;
                }
                if coloured {
                    Material::Lit.bind(out)?;
                } else if !textured.is_empty() {
                    textured.bind(out, spool, name)?;
                }
                spool.write_part(out, coat)?;
                writeln!(out, "        }}")?;
                paths.push(format!("<{first}{suffix}>"));
            }
        }
        writeln!(out, "        }}\n        rel prototypes = [{}]", paths.join(", "))
    }
}
