//! One cloud as a USD prim: which attribute becomes which property.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use floe_graph_core::geometry::{Bounds, Mesh};
use floe_graph_core::points::AttributeRef;
use floe_graph_core::types::Type;
use glam::{Vec3, Vec4};

use super::text::{Identifiers, floats, integers, quoted};
use crate::draw::{Item, Shape};
use crate::output::spool::scratch_file;

/// A cloud in one frame.
pub(in crate::output) struct Cloud<'a> {
    pub name: &'a str,
    pub ids: &'a [u64],
    pub attributes: Vec<AttributeRef<'a>>,
    /// How all its particles are drawn, which gives their extent, and any instances.
    pub look: Item,
    /// Whether it is only a second copy, which renderers leave out.
    pub guide: bool,
}

pub(super) struct Prim {
    name: String,
    guide: bool,
    beside: PathBuf,
    /// The poses of the instanced mesh; empty for points.
    poses: Vec<Arc<Mesh>>,
    properties: Vec<Property>,
}

struct Property {
    /// Its type and name.
    declaration: String,
    metadata: String,
    samples: BufWriter<File>,
}

type Out = BufWriter<File>;

impl Prim {
    pub fn new(cloud: &Cloud, beside: &Path) -> Self {
        let poses =
            if let Shape::Mesh(poses) = &cloud.look.shape { poses.clone() } else { Vec::new() };
        let name = format!("{}{}", cloud.name, if cloud.guide { "_points" } else { "" });
        Self { name, guide: cloud.guide, beside: beside.into(), poses, properties: Vec::new() }
    }

    pub fn sample(&mut self, frame: u32, cloud: &Cloud) -> io::Result<()> {
        const EACH: &str = "interpolation = \"vertex\"";
        let Self { beside, poses, properties, .. } = self;
        let mut put =
            |declaration: &str, metadata: &str, write: &dyn Fn(&mut Out) -> io::Result<()>| {
                let known = properties.iter().position(|known| known.declaration == declaration);
                let index = known.unwrap_or(properties.len());
                if known.is_none() {
                    let samples = BufWriter::new(scratch_file(beside)?);
                    properties.push(Property {
                        declaration: declaration.into(),
                        metadata: metadata.into(),
                        samples,
                    });
                }
                let out = &mut properties[index].samples;
                write!(out, "            {frame}: ")?;
                write(out)?;
                out.write_all(b",\n")
            };
        let (rows, look) = (|| 0..cloud.ids.len(), &cloud.look);
        let scalars = |out: &mut Out, columns: &[&[u32]]| {
            floats(out, rows().map(|row| columns.iter().map(move |part| f32::from_bits(part[row]))))
        };

        let Bounds { min, max } = look.bounds();
        let extent = if min.is_finite() { [min, max] } else { [Vec3::ZERO; 2] };
        put("float3[] extent", "", &|out| floats(out, extent.iter().map(Vec3::to_array)))?;
        put("int64[] ids", "", &|out| integers(out, cloud.ids.iter().map(|&id| id as i64)))?;
        // Blender reads primvars, but not `ids`.
        let short_ids = || cloud.ids.iter().map(|&id| (id as i32).into());
        put("int[] primvars:id", EACH, &|out| integers(out, short_ids()))?;
        let places = if poses.is_empty() { "point3f[] points" } else { "point3f[] positions" };
        put(places, "", &|out| floats(out, rows().map(|row| look.position(row).to_array())))?;
        if poses.is_empty() {
            put("float[] widths", EACH, &|out| floats(out, rows().map(|row| [look.size.at(row)])))?;
        } else {
            let pose = |row| look.pose(row, poses.len()).0 as i64;
            let turn = |row| Vec4::from(look.orientation(row)).to_array();
            let turns = || rows().map(turn).map(|[x, y, z, w]| [w, x, y, z]);
            put("int[] protoIndices", "", &|out| integers(out, rows().map(pose)))?;
            put("float3[] scales", "", &|out| floats(out, rows().map(|row| [look.width(row); 3])))?;
            // Every reader knows the first; newer ones prefer the second, which is exact.
            put("quath[] orientations", "", &|out| floats(out, turns()))?;
            put("quatf[] orientationsf", "", &|out| floats(out, turns()))?;
        }

        let mut names = Identifiers::reserving(&["id", "displayColor", "displayOpacity"]);
        for AttributeRef { name, ty, columns } in &cloud.attributes {
            let mut primvar = |kind| format!("{kind}[] primvars:{}", names.make(name));
            let named = format!("{EACH}; displayName = {}", quoted(name));
            let whole = |out: &mut Out, read: fn(u32) -> i64| {
                integers(out, columns[0].iter().map(|&bits| read(bits)))
            };
            let signed = |out: &mut Out| whole(out, |bits| (bits as i32).into());
            match (*name, ty) {
                ("position", Type::Vector) => {}
                ("size", Type::Scalar) if poses.is_empty() => {}
                ("velocity", Type::Vector) => {
                    put("vector3f[] velocities", "", &|out| scalars(out, columns))?
                }
                ("colour", Type::Colour) => {
                    put("color3f[] primvars:displayColor", EACH, &|out| {
                        scalars(out, &columns[..3])
                    })?;
                    put("float[] primvars:displayOpacity", EACH, &|out| {
                        scalars(out, &columns[3..])
                    })?;
                }
                (_, Type::Bool) => {
                    put(&primvar("bool"), &named, &|out| whole(out, |bits| (bits != 0).into()))?
                }
                (_, Type::Integer) => put(&primvar("int"), &named, &signed)?,
                (_, Type::Location) => {
                    put(&primvar("int"), &named, &signed)?;
                    let within = format!("float2[] primvars:{}", names.make(&format!("{name}_uv")));
                    put(&within, EACH, &|out| scalars(out, &columns[1..]))?;
                }
                (_, Type::Rotation) => {
                    let real_first = [3, 0, 1, 2].map(|part| columns[part]);
                    put(&primvar("quatf"), &named, &|out| scalars(out, &real_first))?;
                }
                (_, Type::Vector) => put(&primvar("float3"), &named, &|out| scalars(out, columns))?,
                (_, Type::Colour) => {
                    put(&primvar("color4f"), &named, &|out| scalars(out, columns))?
                }
                _ => put(&primvar("float"), &named, &|out| scalars(out, columns))?,
            }
        }
        Ok(())
    }

    pub fn write(self, out: &mut impl Write, names: &mut Identifiers) -> io::Result<()> {
        let kind = if self.poses.is_empty() { "Points" } else { "PointInstancer" };
        let (name, shown) = (names.make(&self.name), quoted(&self.name));
        writeln!(out, "    def {kind} \"{name}\" (displayName = {shown})\n    {{")?;
        if self.guide {
            writeln!(out, "        uniform token purpose = \"guide\"")?;
        }
        for Property { declaration, metadata, samples } in self.properties {
            if !metadata.is_empty() {
                writeln!(out, "        {declaration} ({metadata})")?;
            }
            writeln!(out, "        {declaration}.timeSamples = {{")?;
            let mut samples = samples.into_inner()?;
            samples.rewind()?;
            io::copy(&mut samples, out)?;
            writeln!(out, "        }}")?;
        }
        if !self.poses.is_empty() {
            let path = |pose| format!("</Floe/{name}/Prototypes/Pose{pose}>");
            let paths: Vec<_> = (0..self.poses.len()).map(path).collect();
            writeln!(out, "        rel prototypes = [{}]", paths.join(", "))?;
            writeln!(out, "        def Scope \"Prototypes\"\n        {{")?;
            self.poses
                .iter()
                .enumerate()
                .try_for_each(|(pose, mesh)| prototype(out, pose, mesh))?;
            writeln!(out, "        }}")?;
        }
        writeln!(out, "    }}")
    }
}

fn prototype(out: &mut impl Write, pose: usize, mesh: &Mesh) -> io::Result<()> {
    const LINE: &str = "\n                ";
    write!(out, "            def Mesh \"Pose{pose}\"\n            {{")?;
    write!(out, "{LINE}uniform token subdivisionScheme = \"none\"{LINE}float3[] extent = ")?;
    floats(out, [mesh.bounds().min, mesh.bounds().max].iter().map(Vec3::to_array))?;
    write!(out, "{LINE}int[] faceVertexCounts = ")?;
    integers(out, mesh.triangles().iter().map(|_| 3))?;
    write!(out, "{LINE}int[] faceVertexIndices = ")?;
    integers(out, mesh.triangles().as_flattened().iter().map(|&vertex| vertex.into()))?;
    write!(out, "{LINE}point3f[] points = ")?;
    floats(out, mesh.positions().iter().map(Vec3::to_array))?;
    if let Some(normals) = mesh.normals() {
        write!(out, "{LINE}normal3f[] normals = ")?;
        floats(out, normals.iter().map(Vec3::to_array))?;
    }
    writeln!(out, "\n            }}")
}
