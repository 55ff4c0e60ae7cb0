//! What has a width rather than a surface: Points and BasisCurves.

use std::io;
use std::sync::Arc;

use floe_nodes::scene::{Bounds, Layer, Members, Profile, Rows, Shape};
use glam::Vec3;

use super::attributes::{ids, primvars, short_ids};
use super::material::{Material, RIBBON_SOFTNESS, SOFTNESS};
use super::prim::{EACH, EACH_CURVE, Sampler};
use super::take::Take;
use super::text::{floats, integers};

const LINEAR: &[&str] = &["uniform token type = \"linear\""];

/// How wide a row looks at a point: a width in pixels becomes what the camera sees as that.
fn width(layer: &Layer, row: usize, at: Vec3, take: &Take) -> f32 {
    let view = take.view();
    layer.width(row).max(layer.min_pixels * view.line_scale() / view.pixels_per_unit(at))
}

fn sized(out: &mut Sampler, points: &[(Vec3, f32)]) -> io::Result<()> {
    let around =
        |&(at, width): &(Vec3, f32)| Bounds { min: at - width / 2.0, max: at + width / 2.0 };
    let finite = points.iter().map(around).filter(|bounds| bounds.size().is_finite());
    out.extent(finite.fold(Bounds::EMPTY, Bounds::union))?;
    out.vectors("point3f[] points", points.iter().map(|point| point.0))?;
    out.put("float[] widths", EACH, |out| floats(out, points.iter().map(|point| [point.1])))
}

fn each_row(out: &mut Sampler, layer: &Layer, take: &Take) -> io::Result<()> {
    let point = |row| (layer.position(row), width(layer, row, layer.position(row), take));
    sized(out, &Vec::from_iter((0..layer.count).map(point)))?;
    out.colours(EACH, (0..layer.count).map(|row| layer.colour(row)))
}

fn plain(out: &mut Sampler, layer: &Layer, take: &Take) -> io::Result<()> {
    // Blender crashes when it renders empty points that were empty when it imported them too.
    out.seed(&[("point3f[] points", "[(0, 0, 0)]"), ("float[] widths", "[0]")]);
    each_row(out, layer, take)?;
    layer.particles.as_ref().map_or(Ok(()), |members| ids(out, members, take))
}

/// What USD has no words for.
fn style(out: &mut Sampler, layer: &Layer) -> io::Result<()> {
    let shape = match &layer.shape {
        Shape::Strands(strands) => match strands.profile {
            Profile::Flat => "ribbon",
            Profile::Soft => "soft",
            Profile::Round => "tube",
        },
        Shape::Line | Shape::Mesh(_) | Shape::Slice(_) | Shape::Volume(_) => "point",
        other => other.name(),
    };
    out.text("token floe:shape", &format!("\"{shape}\""))?;
    out.text("token floe:blend", if layer.additive { "\"additive\"" } else { "\"normal\"" })
}

fn softness(out: &mut Sampler, layer: &Layer, share: f32) -> io::Result<()> {
    if Material::of(layer) != Material::Soft {
        return Ok(());
    }
    let opacities = (0..layer.count).map(|row| [layer.colour(row).w * share]);
    out.put("float[] primvars:softOpacity", EACH, |out| floats(out, opacities))
}

pub(super) fn points(mut out: Sampler, layer: &Layer, take: &Take) -> io::Result<()> {
    style(&mut out, layer)?;
    plain(&mut out, layer, take)?;
    softness(&mut out, layer, SOFTNESS)?;
    let Some(members) = &layer.particles else { return Ok(()) };
    primvars(&mut out, members, take, EACH, &["position", "velocity", "colour", "size"])
}

/// A curve for each strand or link, with its particle's id and attributes.
pub(super) fn strands(mut out: Sampler, layer: &Layer, take: &Take) -> io::Result<()> {
    let Shape::Strands(strands) = &layer.shape else { return Ok(()) };
    out.fix(LINEAR);
    style(&mut out, layer)?;
    let counts = strands.rows().map(|rows| rows.len() as i64);
    out.put("int[] curveVertexCounts", "", |out| integers(out, counts))?;
    each_row(&mut out, layer, take)?;
    softness(&mut out, layer, RIBBON_SOFTNESS)?;
    let Some(members) = &layer.particles else { return Ok(()) };
    out.vectors("vector3f[] velocities", take.strand_velocities(layer).into_iter())?;
    let rows = strands.rows().map(|rows| members.rows.at(rows.start) as u32);
    let owners =
        Members { cloud: members.cloud.clone(), rows: Rows::Picked(Arc::new(rows.collect())) };
    short_ids(&mut out, &owners, take, EACH_CURVE)?;
    primvars(&mut out, &owners, take, EACH_CURVE, &["position", "velocity", "colour", "size"])
}

pub(super) fn guide(mut out: Sampler, layer: &Layer, take: &Take) -> io::Result<()> {
    out.fix(&["uniform token purpose = \"guide\""]);
    plain(&mut out, layer, take)
}

/// Lines that meet end to end are one curve. A streak thins and fades towards its tail.
pub(super) fn curves(mut out: Sampler, layer: &Layer, take: &Take) -> io::Result<()> {
    let (mut points, mut colours, mut counts) = (Vec::<(Vec3, f32)>::new(), Vec::new(), Vec::new());
    for row in 0..layer.count {
        let (start, colour) = (layer.position(row), layer.colour(row));
        let (way, thinning, fading) = match layer.shape {
            Shape::Streak(seconds) => (layer.velocity(row) * -seconds, 0.4, 0.0),
            _ => (layer.velocity(row), 1.0, 1.0),
        };
        let rounding = 4.0 * f32::EPSILON * (start.length() + way.length());
        let goes_on = layer.shape == Shape::Line
            && colours.last() == Some(&colour)
            && points.last().is_some_and(|last| last.0.distance(start) <= rounding);
        match counts.last_mut() {
            Some(count) if goes_on => *count += 1,
            _ => {
                counts.push(2);
                points.push((start, width(layer, row, start, take)));
                colours.push(colour);
            }
        }
        points.push((start + way, thinning * width(layer, row, start + way, take)));
        colours.push(colour.with_w(fading * colour.w));
    }
    out.fix(LINEAR);
    out.put("int[] curveVertexCounts", "", |out| integers(out, counts.into_iter()))?;
    sized(&mut out, &points)?;
    out.colours(EACH, colours.iter().copied())?;
    let Some(members) = &layer.particles else { return Ok(()) };
    out.vectors("vector3f[] velocities", take.velocities(members).flat_map(|both| [both; 2]))
}
