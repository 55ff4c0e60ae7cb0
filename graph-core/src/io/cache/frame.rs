//! The points of one moment, in id order.

use std::ops::Range;

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};

use crate::base::types::Type;
use crate::io::error::{Result, refuse};
use crate::io::points::{ArrayAttribute, Attribute, Table};
use crate::io::usd::{Placement, Points, Role, for_normals, upright};

/// The attributes that a change of place concerns in any file.
const ROLES: [(&str, Role); 6] = [
    ("position", Role::Point),
    ("strand", Role::Point),
    ("velocity", Role::Vector),
    ("force", Role::Vector),
    ("acceleration", Role::Vector),
    ("normal", Role::Normal),
];

#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// They rise.
    pub ids: Vec<u64>,
    /// If not, `ids` are the rows' numbers.
    pub(super) has_ids: bool,
    /// With a `position`, unless there are no points.
    pub attributes: Vec<Attribute>,
    pub arrays: Vec<ArrayAttribute>,
}

impl Frame {
    /// Sorts the rows.
    pub(super) fn new(
        ids: Option<Vec<u64>>,
        Table { rows, attributes }: Table,
        arrays: Vec<ArrayAttribute>,
    ) -> Result<Self> {
        let (has_ids, ids) = (ids.is_some(), ids.unwrap_or_else(|| (0..rows as u64).collect()));
        let mut frame = Self { ids, has_ids, attributes, arrays };
        if !frame.ids.is_sorted() {
            frame.sort();
        }
        if let Some(pair) = frame.ids.windows(2).find(|pair| pair[0] == pair[1]) {
            let advice = "to number them by row instead, put `id` in Skip";
            refuse!("two points have the id {}; {advice}", pair[0]);
        }
        Ok(frame)
    }

    pub(super) fn of_prim(points: &Points, index: usize) -> Result<Self> {
        let frame = points.read(index).and_then(|(ids, table)| Self::new(ids, table, Vec::new()));
        frame.map_err(|cause| cause.after(points.describe(index)))
    }

    fn sort(&mut self) {
        let mut order = Vec::from_iter(self.ids.iter().copied().zip(0..));
        order.sort_unstable();
        let rows: Vec<usize>;
        (self.ids, rows) = order.into_iter().unzip();
        for column in self.attributes.iter_mut().flat_map(|it| &mut it.columns) {
            *column = rows.iter().map(|&row| column[row]).collect();
        }
        for ArrayAttribute { elements, lengths } in &mut self.arrays {
            let ranges = ranges(lengths);
            for column in &mut elements.columns {
                *column =
                    rows.iter().flat_map(|&at| &column[ranges[at].clone()]).copied().collect();
            }
            *lengths = rows.iter().map(|&row| lengths[row]).collect();
        }
    }

    pub fn find(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub(super) fn find_mut(&mut self, name: &str) -> Option<&mut Attribute> {
        self.attributes.iter_mut().find(|attribute| attribute.name == name)
    }

    /// Those that hold arrays too.
    pub(super) fn all_mut(&mut self) -> impl Iterator<Item = &mut Attribute> {
        self.attributes.iter_mut().chain(self.arrays.iter_mut().map(|of| &mut of.elements))
    }

    /// Multiplies the velocities.
    pub fn hasten(&mut self, factor: f32) {
        if let Some(velocity) = self.find_mut("velocity").filter(|_| factor != 1.0) {
            change(velocity, |_, [x, y, z]| [x, y, z].map(|part| part * factor + 0.0));
        }
    }

    /// Multiplies all lengths, and if Z is up, stands the points upright.
    pub fn convert(&mut self, scale: f32, is_z_up: bool) {
        let matrix = DAffine3::from_scale(DVec3::splat(scale.into()));
        self.place(&Placement { matrix, is_z_up, ..Placement::default() });
    }

    pub(super) fn place(&mut self, placement: &Placement) {
        let &Placement { matrix, drift, is_z_up, ref roles } = placement;
        if matrix == DAffine3::IDENTITY && drift.is_none() && !is_z_up {
            return;
        }
        let stored = drift.and_then(|_| self.find("position").cloned());
        let (linear, volume) = (matrix.matrix3, matrix.matrix3.determinant());
        let normals = for_normals(linear);
        let turn = Some(matrix.to_scale_rotation_translation().1.normalize());
        let turn = turn.filter(|turn| turn.is_finite()).unwrap_or(DQuat::IDENTITY).as_quat();
        let growth = libm::cbrt(volume.abs()) as f32;
        let upright = |parts| upright(parts, is_z_up);
        for attribute in self.all_mut() {
            let name = &*attribute.name.clone();
            let own = roles.iter().map(|(name, role)| (&**name, *role));
            let role = ROLES.into_iter().chain(own).find(|(known, _)| *known == name);
            match (attribute.ty, role, name) {
                (Type::Vector, Some((_, role)), _) => change(attribute, |row, parts| {
                    let vector = Vec3::from(parts).as_dvec3();
                    let mut placed = match role {
                        Role::Point => matrix.transform_point3(vector),
                        Role::Vector => linear * vector,
                        Role::Normal => (normals * vector).normalize_or_zero() * vector.length(),
                    };
                    if let ("velocity", Some(drift), Some(stored)) = (name, drift, &stored) {
                        placed += drift.transform_point3(Vec3::from(at(stored, row)).as_dvec3());
                    }
                    upright(placed.as_vec3().into())
                }),
                (Type::Rotation, _, "orientation") => change(attribute, |_, parts| {
                    let [x, y, z, w] = (turn * Quat::from_array(parts)).to_array();
                    let [x, y, z] = upright([x, y, z]);
                    [x, y, z, w]
                }),
                (Type::Scalar, _, "size" | "strand_width") => {
                    change(attribute, |_, [width]| [width * growth]);
                }
                _ => {}
            }
        }
    }
}

/// Where each point's elements lie.
pub(super) fn ranges(lengths: &[u32]) -> Vec<Range<usize>> {
    let range = |end: &mut usize, &length: &u32| {
        *end += length as usize;
        Some(*end - length as usize..*end)
    };
    lengths.iter().scan(0, range).collect()
}

/// One row of an attribute that has `N` scalars.
#[inline]
pub(super) fn at<const N: usize>(attribute: &Attribute, row: usize) -> [f32; N] {
    std::array::from_fn(|part| f32::from_bits(attribute.columns[part][row]))
}

#[inline]
pub(super) fn change<const N: usize>(
    attribute: &mut Attribute,
    mut change: impl FnMut(usize, [f32; N]) -> [f32; N],
) {
    for row in 0..attribute.columns[0].len() {
        let changed = change(row, at(attribute, row));
        (0..N).for_each(|part| attribute.columns[part][row] = changed[part].to_bits());
    }
}
