//! A layer's particles: their ids, their motion, and their cloud's other attributes as primvars.

use std::io;

use floe_graph_core::base::types::Type;
use floe_nodes::scene::Members;

use super::prim::{EACH, Sampler};
use super::take::Take;
use super::text::{Identifiers, floats, integers, quoted};

pub(super) fn ids(out: &mut Sampler, members: &Members, take: &Take) -> io::Result<()> {
    let all = take.cloud(members).ids();
    let ids = || (0..members.rows.count()).map(|row| all[members.rows.at(row)]);
    out.put("int64[] ids", "", |out| integers(out, ids().map(|id| id as i64)))?;
    // Blender reads primvars, but not `ids`.
    out.put("int[] primvars:id", EACH, |out| integers(out, ids().map(|id| (id as i32).into())))?;
    out.vectors("vector3f[] velocities", take.velocities(members))
}

/// All but those that the prim has in its own way, which are `drawn`.
pub(super) fn primvars(
    out: &mut Sampler,
    members: &Members,
    take: &Take,
    drawn: &[&str],
) -> io::Result<()> {
    let cloud = take.cloud(members);
    let rows = || (0..members.rows.count()).map(|row| members.rows.at(row));
    let mut names =
        Identifiers::reserving(&["id", "displayColor", "displayOpacity", "softOpacity"]);
    for attribute in cloud.attributes().filter(|attribute| !drawn.contains(&&*attribute.name)) {
        let columns: Vec<_> = attribute.columns().map(|column| cloud.column(column)).collect();
        let name = &attribute.name;
        let named = format!("{EACH}; displayName = {}", quoted(name));
        let mut put = |kind, suffix: &str, parts: &[usize]| {
            let declaration =
                format!("{kind}[] primvars:{}", names.make(&format!("{name}{suffix}")));
            let (columns, first) = (&columns, rows().map(|row| columns[0][row]));
            let scalars = |row| parts.iter().map(move |&part| f32::from_bits(columns[part][row]));
            out.put(&declaration, if suffix.is_empty() { &named } else { EACH }, |out| match kind {
                "bool" => integers(out, first.map(|bits| (bits != 0).into())),
                "int" => integers(out, first.map(|bits| (bits as i32).into())),
                _ => floats(out, rows().map(scalars)),
            })
        };
        match attribute.ty {
            Type::Bool => put("bool", "", &[]),
            Type::Integer | Type::Reference(_) => put("int", "", &[]),
            Type::Location => put("int", "", &[]).and_then(|()| put("float2", "_uv", &[1, 2])),
            Type::Rotation => put("quatf", "", &[3, 0, 1, 2]),
            Type::Vector => put("float3", "", &[0, 1, 2]),
            Type::Colour => put("color4f", "", &[0, 1, 2, 3]),
            _ => put("float", "", &[0]),
        }?;
    }
    Ok(())
}
