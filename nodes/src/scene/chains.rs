//! Makes layers of strands, in which a particle has a row for each of its points.

use std::sync::Arc;

use floe_graph_core::program::{Arrays, Cloud, Directory};
use glam::{Vec3, Vec4};

use super::columns::{Each, Look};
use super::lister::Canvas;
use super::{Column, Layer, Members, Profile, Rows, Shape, Strands};

/// One end of every link.
pub(crate) struct End {
    /// The number of the cloud that it is in, unless it is always nobody.
    pub cloud: Option<usize>,
    pub id: Each,
}

/// What changes along each strand.
pub(crate) struct Along<'a> {
    /// Array attributes, which need not exist.
    pub widths: Option<&'a str>,
    pub colours: Option<&'a str>,
    pub taper: f32,
    pub fade: f32,
}

/// Joins the rows of `each` that `owners` lists, one for each point.
fn joined(each: Layer, owners: &[u32], strands: Strands) -> Layer {
    let spread = |column: &Column| match column {
        Column::Each(values) => {
            Column::Each(owners.iter().map(|&row| values[row as usize]).collect())
        }
        same => same.clone(),
    };
    let particles = each.particles.map(|Members { cloud, rows }| {
        let rows = owners.iter().map(|&row| rows.at(row as usize) as u32);
        Members { cloud, rows: Rows::Picked(Arc::new(rows.collect())) }
    });
    let layer = Layer::new(Shape::Strands(strands), owners.len(), Column::same(Vec3::ZERO));
    Layer {
        particles,
        size: spread(&each.size),
        colour: each.colour.each_ref().map(spread),
        ..layer
    }
}

impl Canvas<'_> {
    /// The strands that the node shows, of those that have two points or more.
    pub fn strands(&mut self, look: &Look, along: Along, profile: Profile) -> Option<Layer> {
        let (each, cloud) = (self.particles(look, Shape::Sphere), self.record.cloud());
        let (points, rows) = (cloud.arrays("strand")?, each.particles.as_ref()?.rows.clone());
        let (mut owners, mut offsets, mut shown) = (Vec::new(), vec![0], Vec::new());
        for (at, row) in (0..each.count).map(|at| (at, rows.at(at))) {
            if let count @ 2.. = points.range(row).len() {
                owners.extend(std::iter::repeat_n(at as u32, count));
                offsets.push(owners.len() as u32);
                shown.push((row, count));
            }
        }
        let mut layer = joined(each, &owners, Strands { profile, offsets: offsets.into() });
        take_elements(&mut layer.position, Some(points), &shown);
        let named = |name: Option<&str>| cloud.arrays(name?);
        take_elements(std::array::from_mut(&mut layer.size), named(along.widths), &shown);
        take_elements(&mut layer.colour, named(along.colours), &shown);
        for (column, loss) in [(&mut layer.size, along.taper), (&mut layer.colour[3], along.fade)] {
            if loss != 0.0 {
                let left = |at, count| (1.0 - loss * at as f32 / (count - 1) as f32).max(0.0);
                *column = remade(column, &shown, |old, _, at, count| old * left(at, count));
            }
        }
        Some(layer)
    }

    /// The links that the node shows, each as a strand of two points.
    pub fn links(&mut self, look: &Look, ends: &[End; 2], profile: Profile) -> Layer {
        let (each, own) = (self.particles(look, Shape::Sphere), self.record.cloud());
        let clouds =
            ends.each_ref().map(|end| end.cloud.map_or(own, |at| &self.state.clouds()[at]));
        let finders = [0, 1].map(|end| {
            let directory = Directory::new(clouds[end].ids());
            let (ids, same) = match &ends[end].id {
                Each::Attribute(name) => (own.integers(name), None),
                Each::Field(name) => (None, self.record.integer(name)),
            };
            move |link: usize| u32::try_from(directory.row(ids.map(|ids| ids[link]).or(same)?)).ok()
        });
        let (mut owners, mut rows) = (Vec::new(), Vec::new());
        for link in 0..each.count {
            let row = each.particles.as_ref().map_or(link, |members| members.rows.at(link));
            if let [Some(a), Some(b)] = finders.each_ref().map(|find| find(row)) {
                owners.extend([link as u32; 2]);
                rows.extend([a, b]);
            }
        }

        let offsets = (0..=rows.len() as u32).step_by(2).collect();
        let mut layer = joined(each, &owners, Strands { profile, offsets });
        layer.position = at_ends(clouds, &rows, "position", Vec3::ZERO.into());
        if look.size.is_none() && own.attribute("size").is_none() {
            [layer.size] = at_ends(clouds, &rows, "size", [1.0]);
        }
        if look.colour.is_none() && own.attribute("colour").is_none() {
            layer.colour = at_ends(clouds, &rows, "colour", Vec4::ONE.into());
        }
        layer
    }
}

impl Layer {
    /// Gives each point of its strands a phase: `start`, and one more for each `tile` of the way to
    /// it. With no tile, each strand is one long.
    pub(crate) fn measure_along(&mut self, tile: Option<f32>, start: f32) {
        let Shape::Strands(strands) = &self.shape else { return };
        let mut phases = Vec::with_capacity(self.count);
        for rows in strands.rows() {
            let mut length = 0.0;
            for row in rows.clone() {
                let piece =
                    self.position(row).distance(self.position(rows.start.max(row.max(1) - 1)));
                length += if piece.is_finite() { piece } else { 0.0 };
                phases.push(length);
            }
            let tile = tile.unwrap_or(length).max(f32::MIN_POSITIVE);
            phases[rows].iter_mut().for_each(|phase| *phase = start + (*phase / tile).min(1e6));
        }
        self.phase = Column::Each(phases.into());
    }
}

/// What `new` makes of each point's value, its particle's row, its index and its strand's count.
/// `shown` has each strand's row and count.
fn remade(
    column: &Column,
    shown: &[(usize, usize)],
    new: impl Fn(f32, usize, usize, usize) -> f32,
) -> Column {
    let mut values = Vec::with_capacity(shown.iter().map(|strand| strand.1).sum());
    for &(row, count) in shown {
        let first = values.len();
        values.extend((0..count).map(|at| new(column.at(first + at), row, at, count)));
    }
    Column::Each(values.into())
}

/// An array that is too short repeats its last element, and an empty one changes nothing.
fn take_elements<const N: usize>(
    columns: &mut [Column; N],
    arrays: Option<&Arrays>,
    shown: &[(usize, usize)],
) {
    let Some((arrays, parts)) = arrays.and_then(|of| of.floats::<N>().map(|parts| (of, parts)))
    else {
        return;
    };
    for (column, part) in columns.iter_mut().zip(parts) {
        *column = remade(column, shown, |old, row, at, _| {
            let own = &part[arrays.range(row)];
            *own.get(at).or(own.last()).unwrap_or(&old)
        });
    }
}

/// An attribute of the particles in `rows`, which are of the two clouds by turns.
fn at_ends<const N: usize>(
    clouds: [&Cloud; 2],
    rows: &[u32],
    name: &str,
    otherwise: [f32; N],
) -> [Column; N] {
    let columns = clouds.map(|cloud| cloud.floats::<N>(name));
    std::array::from_fn(|part| {
        let value = |(at, &row): (usize, &u32)| {
            columns[at % 2].map_or(otherwise[part], |columns| columns[part][row as usize])
        };
        Column::Each(rows.iter().enumerate().map(value).collect())
    })
}
