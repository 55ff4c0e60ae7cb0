//! A layer's particles: their ids, their motion, and their cloud's other attributes as primvars.

use std::io;

use floe_graph_core::base::types::Type;
use floe_nodes::scene::Members;

use super::prim::{EACH, Sampler};
use super::take::Take;
use super::text::{Identifiers, floats, integers, quoted};

fn ids_of<'a>(members: &'a Members, take: &'a Take) -> impl Iterator<Item = u64> {
    let all = take.cloud(members).ids();
    (0..members.rows.count()).map(|row| all[members.rows.at(row)])
}

pub(super) fn ids(out: &mut Sampler, members: &Members, take: &Take) -> io::Result<()> {
    out.put("int64[] ids", "", |out| integers(out, ids_of(members, take).map(|id| id as i64)))?;
    short_ids(out, members, take, EACH)?;
    out.vectors("vector3f[] velocities", take.velocities(members))
}

/// Blender reads primvars, but not `ids`, and curves have none.
pub(super) fn short_ids(
    out: &mut Sampler,
    members: &Members,
    take: &Take,
    each: &str,
) -> io::Result<()> {
    let ids = ids_of(members, take).map(|id| (id as i32).into());
    out.put("int[] primvars:id", each, |out| integers(out, ids))
}

/// All but those that the prim has in its own way, which are `drawn`. `each` is their metadata.
pub(super) fn primvars(
    out: &mut Sampler,
    members: &Members,
    take: &Take,
    each: &str,
    drawn: &[&str],
) -> io::Result<()> {
    let cloud = take.cloud(members);
    let rows = || (0..members.rows.count()).map(|row| members.rows.at(row));
    let mut names =
        Identifiers::reserving(&["id", "displayColor", "displayOpacity", "softOpacity"]);
    for attribute in cloud.attributes().filter(|attribute| !drawn.contains(&&*attribute.name)) {
        let columns: Vec<_> = attribute.columns().map(|column| cloud.column(column)).collect();
        let name = &attribute.name;
        let named = format!("{each}; displayName = {}", quoted(name));
        let mut put = |kind, suffix: &str, parts: &[usize]| {
            let declaration =
                format!("{kind}[] primvars:{}", names.make(&format!("{name}{suffix}")));
            let (columns, first) = (&columns, rows().map(|row| columns[0][row]));
            let scalars = |row| parts.iter().map(move |&part| f32::from_bits(columns[part][row]));
            out.put(&declaration, if suffix.is_empty() { &named } else { each }, |out| match kind {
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
