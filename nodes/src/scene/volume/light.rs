//! A medium in, and out all that a ray needs at each point of it: how much smoke and heat there is,
//! and how much light from the lamp, the sky and the fire reaches it.
//!
//! Only the box round what can be seen is lit. Shadows are found for each voxel, since they give
//! billows their shape; firelight, which is diffuse, for cells of several.

use floe_graph_core::base::threads;
use floe_graph_core::geometry::field::Edge;
use glam::{USizeVec3, Vec3, Vec4, vec3};

use super::Medium;
use super::sweep::{sweep, through};
use super::texels::{Texels, index, places, rows};
use crate::scene::Column;

/// The most cells along a side.
const CELLS: usize = 40;
/// Smoke whose optical depth over the whole field would be less than this cannot be seen.
const FAINT: f32 = 1e-3;
/// The greatest optical depth of one voxel.
const THICKEST: f32 = 32.0;
const HOTTEST: f32 = 8.0;
const BRIGHTEST: f32 = 1e3;
/// Light that scatters many times gets further than a beam does: smoke stops this share of it.
const DIFFUSE: f32 = 0.35;
/// The share of the lamp's light that is of that kind.
const SCATTERED: f32 = 0.15;
/// The share of the sky's light that nothing shades.
const AMBIENT: f32 = 0.06;
/// Keeps light that has all but gone from becoming subnormal, which is slow.
const TRACE: f32 = 1e-9;

/// A medium that is ready to be drawn. Lengths are in voxels, from `corner`.
#[doc(hidden)]
#[derive(Debug)]
pub struct Lit {
    pub corner: Vec3,
    pub voxel: f32,
    /// For each voxel: its optical depth over [`Self::SMOKE_UNIT`], its heat, and the shares of the
    /// lamp and of the sky that reach it.
    pub voxels: Texels,
    /// The smoke's colour: one texel, or one for each voxel.
    pub colours: Texels,
    /// For each cell: the firelight, and how far it is from any point of it to anything.
    pub cells: Texels,
    /// The width of a cell.
    pub cell: f32,
    /// Premultiplied.
    pub glow: [Vec4; Medium::HEATS],
    /// The greatest heat that does not glow.
    pub cold: f32,
    /// The optical depth of a voxel of flame.
    pub flame: f32,
    /// A unit vector towards the lamp.
    pub light: Vec3,
    pub light_colour: Vec3,
    pub sky_colour: Vec3,
    /// What a flat field is taken to measure along Z; otherwise 1.
    pub thickness: f32,
    /// The fire, as it lights other things.
    pub flames: Vec<Flame>,
}

/// A part of a fire, taken as a glowing ball.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Flame {
    pub centre: Vec3,
    pub radius: f32,
    /// The light that a white surface at its centre would give back.
    pub colour: Vec3,
}

/// 0 for what is negative or not a number.
#[inline(always)]
fn within(value: f32, most: f32) -> f32 {
    if value > 0.0 { value.min(most) } else { 0.0 }
}

fn colour_within(colour: Vec3) -> Vec3 {
    colour.map(|part| within(part, BRIGHTEST))
}

/// The premultiplied colour of a heat. Past the end of the table, it only gets brighter.
#[inline(always)]
pub(super) fn glow_at(glow: &[Vec4; Medium::HEATS], heat: f32) -> Vec4 {
    let along = heat.min(1.0) * (Medium::HEATS - 1) as f32;
    let low = (along as u32 as usize).min(Medium::HEATS - 2);
    let colour = glow[low] + (glow[low + 1] - glow[low]) * (along - low as f32);
    if heat > 1.0 { (colour * heat).with_w(colour.w) } else { colour }
}

/// The part of a field that holds anything, in whole cells, with one to spare on each side.
struct Crop {
    /// Its first voxel in the field.
    first: USizeVec3,
    size: USizeVec3,
    cell: usize,
    cells: USizeVec3,
    /// Whether each cell holds anything.
    filled: Vec<bool>,
}

impl Crop {
    /// Each test is a column, what it is scaled by, and what it must then exceed.
    fn new(size: USizeVec3, tests: [(&Column, f32, f32); 2]) -> Option<Self> {
        let cell = size.max_element().div_ceil(CELLS).max(2);
        let all = size.map(|side| side.div_ceil(cell));
        let mut filled = vec![false; all.element_product()];
        for (column, scale, least) in tests {
            let is_seen = |value: f32| within(value * scale, f32::MAX) > least;
            let values = match column {
                Column::Each(values) => values,
                &Column::Same(value) => {
                    filled.iter_mut().for_each(|filled| *filled |= is_seen(value));
                    continue;
                }
            };
            for (row, values) in rows(size).zip(values.chunks(size.x)) {
                if values.iter().fold(false, |any, &value| any | is_seen(value)) {
                    let cells = &mut filled[index(all, row / cell)..];
                    for (filled, values) in cells.iter_mut().zip(values.chunks(cell)) {
                        *filled = *filled || values.iter().any(|&value| is_seen(value));
                    }
                }
            }
        }
        let seen = places(all).filter(|&place| filled[index(all, place)]);
        let low = seen.clone().reduce(USizeVec3::min)?.saturating_sub(USizeVec3::ONE);
        let high = (seen.reduce(USizeVec3::max)? + 2).min(all);
        let (first, cells) = (low * cell, high - low);
        let filled = places(cells).map(|place| filled[index(all, low + place)]).collect();
        Some(Self { first, size: (high * cell).min(size) - first, cell, cells, filled })
    }

    /// Its part of a column, scaled, faded towards open edges and kept within 0 and `most`.
    fn take(&self, medium: &Medium, column: &Column, scale: f32, most: f32) -> Vec<f32> {
        let lattice = &medium.lattice;
        let (whole, fade) = (USizeVec3::from(lattice.size), medium.fade / lattice.voxel);
        let [along_x, along_y, along_z] = [0, 1, 2].map(|axis| {
            let share = |side: usize, distance: f32| {
                let is_open = lattice.edges[axis][side] == Edge::Open && whole[axis] > 1;
                let fades = is_open && (axis, side) != (1, 0) && distance < fade;
                let share = if fades { distance / fade } else { 1.0 };
                share * share * (3.0 - 2.0 * share)
            };
            let middles = (0..self.size[axis]).map(|at| (self.first[axis] + at) as f32 + 0.5);
            Vec::from_iter(middles.map(|at| share(0, at) * share(1, whole[axis] as f32 - at)))
        });
        let mut taken = Vec::with_capacity(self.size.element_product());
        for row in rows(self.size) {
            let across = along_y[row.y] * along_z[row.z];
            let faded = |value: f32, share: f32| within(value * scale, most) * (share * across);
            match column {
                &Column::Same(value) => taken.extend(along_x.iter().map(|&x| faded(value, x))),
                Column::Each(values) => {
                    let values = &values[index(whole, self.first + row)..];
                    taken.extend(along_x.iter().zip(values).map(|(&x, &value)| faded(value, x)));
                }
            }
        }
        taken
    }

    /// How far a ray can go from any point of each cell and meet nothing.
    fn clearances(&self) -> Vec<f32> {
        let apart = self.filled.iter().map(|&filled| if filled { 0 } else { CELLS });
        let mut apart = Vec::from_iter(apart);
        // The chessboard's distance, one axis at a time.
        let strides = [1, self.cells.x, self.cells.x * self.cells.y];
        for (axis, stride) in strides.into_iter().enumerate() {
            let nearest = |(cell, place): (usize, USizeVec3)| {
                let (mut nearest, mut by) = (apart[cell], 1);
                while by < nearest {
                    let before = (by <= place[axis]).then(|| cell - by * stride);
                    let after = (place[axis] + by < self.cells[axis]).then(|| cell + by * stride);
                    for other in before.into_iter().chain(after) {
                        nearest = nearest.min(apart[other].max(by));
                    }
                    by += 1;
                }
                nearest
            };
            apart = places(self.cells).enumerate().map(nearest).collect();
        }
        // A voxel's value reaches half a voxel out of its cell.
        apart.into_iter().map(|apart| (apart as f32 - 1.0) * self.cell as f32 - 0.5).collect()
    }
}

impl Lit {
    /// The optical depth that a texel's 1 stands for. Thin smoke is too small for a half float.
    pub const SMOKE_UNIT: f32 = 1.0 / 1024.0;

    pub(super) fn new(medium: &Medium) -> Option<Self> {
        let lattice = &medium.lattice;
        let (whole, voxel) = (USizeVec3::from(lattice.size), lattice.voxel);
        let premultiplied = |colour: Vec4| {
            let alpha = within(colour.w, 1.0);
            (colour_within(colour.truncate()) * alpha).extend(alpha)
        };
        let glow = medium.glow.map(premultiplied);
        let dark = glow.iter().position(|colour| colour.w > 0.0);
        let cold = dark.map_or(f32::MAX, |dark| (dark as f32 - 1.0) / (Medium::HEATS - 1) as f32);
        let flame = within(medium.flame_extinction * voxel, THICKEST);
        let (per_density, faint) = (medium.extinction * voxel, FAINT / whole.max_element() as f32);
        let crop = Crop::new(
            whole,
            [(&medium.density, per_density, faint), (&medium.heat, medium.heat_scale, cold)],
        )?;
        let mut smoke = crop.take(medium, &medium.density, per_density, THICKEST);
        smoke.iter_mut().for_each(|smoke| *smoke = if *smoke > faint { *smoke } else { 0.0 });
        let heat = crop.take(medium, &medium.heat, medium.heat_scale, HOTTEST);
        let clearing = within(medium.clearing, BRIGHTEST);
        for (smoke, &heat) in smoke.iter_mut().zip(&heat).filter(|voxel| *voxel.1 > cold) {
            *smoke /= 1.0 + clearing * glow_at(&glow, heat).w;
        }

        let thickness =
            if lattice.flat { within(medium.thickness / voxel, 1e6) + 1e-6 } else { 1.0 };
        let stretch = vec3(1.0, 1.0, 1.0 / thickness);
        let light = medium.light.normalize_or(Vec3::Y);
        let [lamp, sky] =
            shade(crop.size, &smoke, within(medium.shadow, BRIGHTEST), light, stretch);
        let firelight = within(medium.firelight, BRIGHTEST);
        let fire = Fire::new(&crop, [&smoke, &heat, &sky], &glow, [flame, cold, firelight]);
        let (corner, cell) = (lattice.corner + crop.first.as_vec3() * voxel, crop.cell as f32);
        let cells = fire.light(crop.cells, stretch / cell).into_iter().zip(crop.clearances());

        let texel = |at: usize| [smoke[at] / Self::SMOKE_UNIT, heat[at], lamp[at], sky[at]];
        Some(Self {
            corner,
            voxel,
            voxels: Texels::new(crop.size, (0..smoke.len()).map(|at| texel(at).into())),
            colours: colours(medium, &crop),
            cells: Texels::new(crop.cells, cells.map(|(light, clear)| light.extend(clear))),
            cell,
            glow,
            cold,
            flame,
            light,
            light_colour: colour_within(medium.light_colour),
            sky_colour: colour_within(medium.sky_colour),
            thickness,
            flames: fire.flames(&crop, corner, voxel),
        })
    }
}

fn colours(Medium { colour, lattice, .. }: &Medium, crop: &Crop) -> Texels {
    let is_one = colour.iter().all(|part| matches!(part, Column::Same(_)));
    let size = if is_one { USizeVec3::ONE } else { crop.size };
    let at = |place| {
        let row = index(lattice.size.into(), crop.first + place);
        colour_within(colour.each_ref().map(|part| part.at(row)).into()).extend(1.0)
    };
    Texels::new(size, places(size).map(at))
}

/// The shares of the lamp and of the sky that reach each voxel.
fn shade(size: USizeVec3, smoke: &[f32], shadow: f32, light: Vec3, stretch: Vec3) -> [Vec<f32>; 2] {
    let sky = |x, z| (vec3(x, 1.2, z).normalize(), DIFFUSE, (1.0 - AMBIENT) / 4.0);
    let beams = [
        vec![(light, 1.0, 1.0 - SCATTERED), (light, DIFFUSE / 2.0, SCATTERED)],
        vec![sky(1.0, 1.0), sky(-1.0, -1.0)],
        vec![sky(1.0, -1.0), sky(-1.0, 1.0)],
    ];
    let mut sums = [(); 3].map(|()| vec![0.0; smoke.len()]);
    let threads = threads::worth_waking(threads::allowed(), smoke.len(), 100);
    threads::for_each(threads, sums.iter_mut().zip(beams), |(sums, beams)| {
        for (towards, stopped, weight) in beams {
            sweep(size, towards * stretch, 1.0, |at, enters: f32, length| {
                let leaves = enters * through(smoke[at] * (shadow * stopped * length)) + TRACE;
                sums[at] += (enters + leaves) * (0.5 * weight);
                leaves
            });
        }
    });
    let [lamp, mut sky, rest] = sums;
    sky.iter_mut().zip(rest).for_each(|(sky, rest)| *sky += rest + AMBIENT);
    [lamp, sky]
}

/// For each cell, per unit of length.
struct Fire {
    /// The light that it gives, and the optical depth that firelight meets in it.
    cells: Vec<Vec4>,
    /// The light that it gives which gets out of the smoke.
    escaping: Vec<Vec3>,
}

impl Fire {
    fn new(
        crop: &Crop,
        [smoke, heat, sky]: [&[f32]; 3],
        glow: &[Vec4; Medium::HEATS],
        [flame, cold, firelight]: [f32; 3],
    ) -> Self {
        let count = crop.filled.len();
        let (mut cells, mut escaping) = (vec![Vec4::ZERO; count], vec![Vec3::ZERO; count]);
        let share = 1.0 / crop.size.min(USizeVec3::splat(crop.cell)).element_product() as f32;
        for row in rows(crop.size) {
            let (first, end) = (index(crop.size, row), index(crop.size, row) + crop.size.x);
            let starts = (first..end).step_by(crop.cell);
            for (cell, start) in (index(crop.cells, row / crop.cell)..).zip(starts) {
                for at in (start..end.min(start + crop.cell)).filter(|_| crop.filled[cell]) {
                    let smoke = smoke[at] * DIFFUSE;
                    cells[cell].w += smoke * share;
                    if heat[at] > cold {
                        let glow = glow_at(glow, heat[at]) * share;
                        let given = glow.truncate() * ((flame + smoke) * firelight);
                        cells[cell] += given.extend(glow.w * flame);
                        escaping[cell] += given * sky[at];
                    }
                }
            }
        }
        Self { cells, escaping }
    }

    /// The mean of the firelight that comes to each cell from 24 directions.
    fn light(&self, size: USizeVec3, stretch: Vec3) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.cells.len()];
        if self.escaping.iter().all(|&light| light == Vec3::ZERO) {
            return sums;
        }
        for direction in 0..24 {
            let signs =
                Vec3::from([1, 2, 4].map(|bit| if direction & bit == 0 { 1.0 } else { -1.0 }));
            let towards = (Vec3::AXES[direction / 8] * 2.0 + 1.0).normalize() * signs;
            sweep(size, towards * stretch, Vec3::ZERO, |at, enters: Vec3, length| {
                let (given, depth) = (self.cells[at].truncate(), self.cells[at].w);
                let leaves = (enters + given * length + TRACE) / (1.0 + depth * length);
                sums[at] += leaves * (1.0 / 24.0);
                leaves
            });
        }
        sums
    }

    /// One for each eighth of the fire round its middle, so that they move smoothly as it does.
    fn flames(&self, crop: &Crop, corner: Vec3, voxel: f32) -> Vec<Flame> {
        let cells = places(crop.cells).zip(&self.escaping).filter(|cell| *cell.1 != Vec3::ZERO);
        let cells = Vec::from_iter(cells.map(|(place, &light)| (place.as_vec3() + 0.5, light)));
        let middle_of = |cells: &[(Vec3, Vec3)]| {
            let light: Vec3 = cells.iter().map(|cell| cell.1).sum();
            let moment: Vec3 = cells.iter().map(|cell| cell.0 * cell.1.element_sum()).sum();
            (moment / light.element_sum(), light)
        };
        let (middle, width) = (middle_of(&cells).0, crop.cell as f32 * voxel);
        let flame = |eighth: u32| {
            let share = |&(at, light): &(Vec3, Vec3)| {
                let above = (at - middle + 0.5).clamp(Vec3::ZERO, Vec3::ONE);
                let is_high = [1, 2, 4].map(|bit| eighth & bit != 0).into();
                (at, light * Vec3::select(is_high, above, 1.0 - above).element_product())
            };
            let cells = Vec::from_iter(cells.iter().map(share));
            let (centre, light) = middle_of(&cells);
            let spread =
                |&(at, own): &(Vec3, Vec3)| at.distance_squared(centre) * own.element_sum();
            let square = cells.iter().map(spread).sum::<f32>() / light.element_sum() + 1.0;
            let colour = light * (crop.cell as f32 / (std::f32::consts::PI * square));
            let flame =
                Flame { centre: corner + centre * width, radius: square.sqrt() * width, colour };
            (centre.is_finite() && colour.is_finite()).then_some(flame)
        };
        (0..8).filter_map(flame).collect()
    }
}
