//! What lies between two frames. A moment has the points of the frame before it.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::frame::{Frame, at, change, ranges};
use crate::base::rotations;
use crate::base::types::Type;
use crate::io::AssetError;
use crate::io::points::Attribute;

/// For each point, its row in the other frame. With no ids, only equal counts suggest that the
/// points are the same.
fn partners(frame: &Frame, other: &Frame) -> Vec<Option<u32>> {
    let are_alike = frame.has_ids && other.has_ids || frame.ids.len() == other.ids.len();
    let mut rows = other.ids.iter().zip(0..).peekable();
    let partner = |id| {
        while rows.next_if(|&(known, _)| known < id).is_some() {}
        rows.next_if(|&(known, _)| known == id && are_alike).map(|(_, row)| row)
    };
    frame.ids.iter().map(partner).collect()
}

/// Gives each point the velocity that the first of `sides` to have it suggests. Each comes with
/// the seconds from this frame to it, and is read only if it is needed.
pub fn find_velocity(
    frame: &mut Frame,
    mut sides: impl Iterator<Item = Result<(Arc<Frame>, f32), AssetError>>,
) -> Result<(), AssetError> {
    let columns = vec![vec![0; frame.ids.len()]; 3];
    let mut velocity = Attribute { name: "velocity".into(), ty: Type::Vector, columns };
    let mut is_known = vec![false; frame.ids.len()];
    while is_known.contains(&false)
        && let Some((other, seconds)) = sides.next().transpose()?
    {
        let Some((here, there)) = frame.find("position").zip(other.find("position")) else {
            continue;
        };
        let partners = partners(frame, &other);
        change(&mut velocity, |row, known| {
            let Some(partner) = partners[row].filter(|_| !is_known[row]) else { return known };
            is_known[row] = true;
            let way = Vec3::from(at(there, partner as usize)) - Vec3::from(at(here, row));
            (way / seconds + 0.0).to_array()
        });
    }
    frame.attributes.push(velocity);
    Ok(())
}

/// Goes a `share` of the way to a frame that is `seconds` later. The frame has velocities, which
/// may be `own`, or found from the positions.
pub fn towards(frame: &mut Frame, next: &Frame, share: f32, seconds: f32, own: bool) {
    let partners = partners(frame, next);
    let partner = |row: usize| partners[row].map(|partner| partner as usize);
    let Some(velocity) = frame.find("velocity").cloned() else { return };
    let (ends, end_velocity) = (next.find("position"), next.find("velocity").filter(|_| own));
    for attribute in &mut frame.attributes {
        if attribute.name == "position" {
            change(attribute, |row, start| {
                let (start, velocity) = (Vec3::from(start), Vec3::from(at(&velocity, row)));
                let Some((ends, partner)) = ends.zip(partner(row)) else {
                    return (start + velocity * (share * seconds)).to_array();
                };
                let way = Vec3::from(at(ends, partner)) - start;
                let bend = end_velocity.map_or(Vec3::ZERO, |last| {
                    bend(way, velocity * seconds, Vec3::from(at(last, partner)) * seconds)
                });
                (start + (way + bend * (1.0 - share)) * share).to_array()
            });
        } else if let Some(later) = next.find(&attribute.name) {
            mix(attribute, later, share, partner);
        }
    }
    for arrays in &mut frame.arrays {
        let later = next.arrays.iter().find(|later| later.elements.name == arrays.elements.name);
        let Some(later) = later else { continue };
        let (theirs, mut others) = (ranges(&later.lengths), Vec::new());
        for (row, &length) in arrays.lengths.iter().enumerate() {
            let mut theirs = partner(row).map_or(0..0, |partner| theirs[partner].clone());
            others.extend((0..length).map(|_| theirs.next()));
        }
        mix(&mut arrays.elements, &later.elements, share, |element| others[element]);
    }
}

/// How a path leaves the straight `way`, given how far its first and last velocities would go.
///
/// Only their difference is used, which makes a parabola. Unlike a Hermite curve, that is exact
/// under a steady force even where a solver's velocities are half a step out. Velocities that do
/// not explain the way, such as a walker's on a moving mesh, are ignored.
fn bend(way: Vec3, first: Vec3, last: Vec3) -> Vec3 {
    let agree = way.distance(first.midpoint(last)) <= 0.25 * (first.length() + last.length());
    if agree && (first - last).is_finite() { (first - last) / 2.0 } else { Vec3::ZERO }
}

/// Integers, bools and locations hold until the next frame.
fn mix(
    now: &mut Attribute,
    later: &Attribute,
    share: f32,
    partner: impl Fn(usize) -> Option<usize>,
) {
    match now.ty {
        Type::Rotation => change(now, |row, start| {
            let Some(partner) = partner(row) else { return start };
            let [from, to] = [start, at(later, partner)].map(Quat::from_array);
            let mixed = rotations::between(from.normalize(), to.normalize(), share);
            if from == to || !mixed.is_finite() { start } else { mixed.to_array() }
        }),
        Type::Scalar | Type::Vector | Type::Colour => {
            for (column, ends) in now.columns.iter_mut().zip(&later.columns) {
                for (row, word) in column.iter_mut().enumerate() {
                    let Some(end) = partner(row).map(|at| ends[at]).filter(|end| end != word)
                    else {
                        continue;
                    };
                    let (start, end) = (f32::from_bits(*word), f32::from_bits(end));
                    *word = (start + (end - start) * share).to_bits();
                }
            }
        }
        _ => {}
    }
}
