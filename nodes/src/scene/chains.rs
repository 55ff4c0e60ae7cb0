//! Makes layers of strands, in which a particle has a row for each of its points.

use std::sync::Arc;

use floe_graph_core::program::{Cloud, Directory};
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
