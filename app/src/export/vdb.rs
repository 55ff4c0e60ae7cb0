//! Which grids an OpenVDB file gets: one for each attribute of each field, under its name.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Write};

use floe_graph_core::base::types::Type;
use floe_graph_core::io::vdb::{self, Content, Dense};
use floe_graph_core::program::{Attribute, Cloud};

/// Chosen once, so that every file of a sequence has the same.
pub(super) struct Grids {
    grids: Vec<Grid>,
    pub warnings: Vec<String>,
}

struct Grid {
    name: String,
    field: usize,
    attribute: Attribute,
    /// Whether it is the alpha of a colour, whose other channels are a grid of their own.
    is_alpha: bool,
}

impl Grids {
    /// `fields` are indices into `clouds`, which must have run for a frame.
    pub fn of(clouds: &[Cloud], fields: &[usize]) -> Self {
        let (mut grids, mut warnings) = (Vec::new(), Vec::new());
        for &field in fields {
            let cloud = &clouds[field];
            let mut left_out = Vec::from_iter(cloud.array_attributes().map(|(name, _)| name));
            for attribute in cloud.attributes().filter(|it| it.name != "position") {
                let endings: &[&str] = match attribute.ty {
                    Type::Bool | Type::Integer | Type::Scalar | Type::Vector => &[""],
                    Type::Colour => &["", "_alpha"],
                    _ => &[],
                };
                left_out.extend(endings.is_empty().then_some(&*attribute.name));
                grids.extend(endings.iter().map(|ending| Grid {
                    name: attribute.name.replace(char::is_control, "_") + ending,
                    field,
                    attribute: attribute.clone(),
                    is_alpha: !ending.is_empty(),
                }));
            }
            warnings.extend(left_out.iter().map(|name| {
                format!(
                    "`{name}` of `{}` is left out: a grid holds numbers or vectors",
                    cloud.name()
                )
            }));
        }
        // Every field has a velocity. One that has never been set does not take the name.
        grids.sort_by_key(|Grid { field, attribute, .. }| {
            let is_unset = attribute.columns().all(|column| clouds[*field].revision(column) == 0);
            attribute.name == "velocity" && is_unset
        });
        let mut taken = BTreeSet::new();
        let clashes = Vec::from_iter(grids.iter_mut().filter(|it| !taken.insert(it.name.clone())));
        for Grid { name, field, .. } in clashes {
            *name = format!("{}_{name}", clouds[*field].name().replace(char::is_control, "_"));
            while !taken.insert(name.clone()) {
                name.push('_');
            }
        }
        // A program that shows only one grid takes the first.
        grids.sort_by_key(|grid| (grid.name != "density", grid.attribute.ty != Type::Scalar));
        Self { grids, warnings }
    }

    pub fn write(&self, out: impl Write, clouds: &[Cloud]) -> io::Result<()> {
        let columns =
            Vec::from_iter(self.grids.iter().map(|grid| grid.columns(&clouds[grid.field])));
        let dense = self.grids.iter().zip(&columns).filter_map(|(grid, columns)| {
            let last_word = grid.attribute.name.rsplit('_').next().unwrap_or_default();
            let content = match (grid.attribute.ty, &columns[..]) {
                (Type::Colour, [_, _, _, alpha]) if grid.is_alpha => Content::Amount(alpha),
                (Type::Colour, [r, g, b, _]) => Content::Colour([r, g, b]),
                (_, [x, y, z]) => Content::Vector([x, y, z]),
                (Type::Scalar, [values]) if ["distance", "sdf"].contains(&last_word) => {
                    Content::Distance(values)
                }
                _ => Content::Amount(&columns[0]),
            };
            Some(Dense { name: grid.name.clone(), lattice: clouds[grid.field].lattice()?, content })
        });
        vdb::write(out, &Vec::from_iter(dense))
    }
}

impl Grid {
    /// As floats, which every program can show.
    fn columns<'a>(&self, field: &'a Cloud) -> Vec<Cow<'a, [f32]>> {
        let floats = |words: &'a [u32]| match self.attribute.ty {
            Type::Bool => words.iter().map(|&word| f32::from(word != 0)).collect(),
            Type::Integer => words.iter().map(|&word| word as i32 as f32).collect(),
            _ => Cow::Borrowed(bytemuck::cast_slice(words)),
        };
        self.attribute.columns().map(|column| floats(field.column(column))).collect()
    }
}
