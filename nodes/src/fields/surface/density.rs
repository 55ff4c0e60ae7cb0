//! A smooth function that is 1 on the surface round some particles: a bell at each, summed.
//!
//! Weighted by volume, the bells put a liquid's flat surface where it belongs, but would let drops
//! and sheets vanish. So a sparse particle's bell is narrowed, and one that is not well inside is
//! made heavier until it is. All of this changes smoothly as the particles move, and depends only
//! on those nearby.

use std::f32::consts::PI;

use floe_graph_core::base::simd::vectorised;
use glam::{DVec3, IVec3, Vec3};

use super::contour::{Blocks, CELLS, NODES, Values};
use super::skin::Vertex;

/// The radius of a ball as large as a cube of width 1.
const BALL: f32 = 0.620_35;
/// In voxels. A narrower particle's ball could slip between the nodes.
const LEAST_SIZE: f32 = 1.5;
/// The radius of a drop's bell, in sizes. With a wider one, drops would merge from afar.
pub const NARROWEST: f32 = 1.5;
/// Rounds in which the weights of sparse particles are raised.
const ROUNDS: usize = 5;
/// Particles that are packed more tightly than this overlap, and count for less than their volume.
const TIGHTEST: f32 = 1.5;
const LANES: usize = 8;
type Lanes = [f32; LANES];

/// A particle. Lengths are in voxels.
#[derive(Clone, Copy)]
pub struct Bell {
    pub cell: IVec3,
    within: Vec3,
    radius: f32,
    weight: f32,
    pub volume: f32,
}

impl Bell {
    /// `smoothing` is its radius in sizes.
    pub fn new(place: DVec3, size: f32, smoothing: f32) -> Self {
        let (cell, radius, volume) =
            (place.floor(), size.max(LEAST_SIZE) * smoothing, size * size * size);
        let weight = (volume * (315.0 / (64.0 * PI)) / (radius * radius * radius)).max(1e-12);
        Self { cell: cell.as_ivec3(), within: (place - cell).as_vec3(), radius, weight, volume }
    }

    /// About how many blocks it reaches.
    pub fn cost(&self) -> f32 {
        let side = 2.0 * self.radius / CELLS as f32 + 1.0;
        side * side * side
    }

    fn from(&self, origin: IVec3) -> Vec3 {
        (self.cell - origin).as_vec3() + self.within
    }

    /// Tells `each` the places of the blocks with a node at which it is above 0, and perhaps more.
    fn reaches(&self, mut each: impl FnMut(IVec3)) {
        let (radius, cells) = (self.radius + 0.01, IVec3::splat(CELLS));
        let low = (self.cell + (self.within - radius).floor().as_ivec3()).div_euclid(cells);
        let high = (self.cell + (self.within + radius).floor().as_ivec3()).div_euclid(cells);
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                for x in low.x..=high.x {
                    let at = self.from(IVec3::new(x, y, z) * CELLS);
                    if at.distance_squared(at.clamp(Vec3::ZERO, cells.as_vec3())) < radius * radius
                    {
                        each(IVec3::new(x, y, z));
                    }
                }
            }
        }
    }
}

pub struct Density {
    pub bells: Vec<Bell>,
    pub blocks: Blocks,
    /// For each block in turn, the bells that reach it, in rising order.
    lists: Vec<u32>,
    ends: Vec<usize>,
}

impl Density {
    pub fn new(bells: Vec<Bell>, smoothing: f32) -> Self {
        let (mut blocks, mut reached) = (Blocks::default(), Vec::new());
        let mut counts = Vec::with_capacity(bells.len());
        for bell in &bells {
            let before = reached.len();
            bell.reaches(|place| reached.push(blocks.add(place)));
            counts.push(reached.len() - before);
        }
        let mut ends = vec![0; blocks.origins.len() + 1];
        reached.iter().for_each(|&block| ends[block as usize + 1] += 1);
        (1..ends.len()).for_each(|block| ends[block] += ends[block - 1]);
        let (mut lists, mut each) = (vec![0; reached.len()], reached.into_iter());
        for (count, bell) in counts.into_iter().zip(0..) {
            for block in each.by_ref().take(count) {
                lists[ends[block as usize]] = bell;
                ends[block as usize] += 1;
            }
        }
        let mut density = Self { bells, blocks, lists, ends };
        density.weigh(smoothing);
        density
    }

    fn list(&self, block: usize) -> &[u32] {
        let start = block.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.lists[start..self.ends[block]]
    }

    fn weigh(&mut self, smoothing: f32) {
        let mut chosen = self.blocks.map(|(), block| {
            let is_at_home = |&&bell: &&u32| {
                let cell = self.bells[bell as usize].cell - self.blocks.origins[block];
                cell.min_element() >= 0 && cell.max_element() < CELLS
            };
            Vec::from_iter(self.list(block).iter().filter(is_at_home).copied())
        });
        let (mut packing, mut heights) = (vec![0.0; self.bells.len()], vec![0.0; self.bells.len()]);
        let in_sheet = 315.0 / 256.0 / smoothing;
        for (index, packed) in self.at_bells(&chosen) {
            let fullness = ((packed / in_sheet - 0.5) * 2.8).clamp(0.0, 1.0);
            let radius = NARROWEST + (smoothing - NARROWEST) * fullness;
            let (bell, share) = (&mut self.bells[index], radius / smoothing);
            bell.radius *= share;
            bell.weight *= 2.0 / (packed.max(1.0) * share * share * share);
            bell.volume *= (TIGHTEST / packed).min(1.0);
            // A lone bell of this height holds a ball of its particle's volume.
            let rim = 1.0 - (BALL / radius) * (BALL / radius);
            (packing[index], heights[index]) = (packed, 1.0 / (rim * rim * rim));
        }

        chosen = self.blocks.map(|(), block| {
            let list = if chosen[block].is_empty() { &[] } else { self.list(block) };
            let tightest = list.iter().map(|&bell| packing[bell as usize]).fold(1.0, f32::max);
            let may_be_low =
                |&&bell: &&u32| 1.75 * packing[bell as usize] < heights[bell as usize] * tightest;
            Vec::from_iter(chosen[block].iter().filter(may_be_low).copied())
        });
        let least = Vec::from_iter(self.bells.iter().map(|bell| bell.weight));
        for _ in 0..ROUNDS {
            for (index, value) in self.at_bells(&chosen) {
                let weight = &mut self.bells[index].weight;
                *weight = (*weight * heights[index] / value).max(least[index]);
            }
            // Weights never fall below their first, so one that was high enough then stays so.
            let is_raised = |&bell: &u32| self.bells[bell as usize].weight > least[bell as usize];
            chosen.iter_mut().for_each(|bells| bells.retain(is_raised));
        }
    }

    /// The function at the centres of some bells of each block.
    fn at_bells(&self, chosen: &[Vec<u32>]) -> Vec<(usize, f32)> {
        let found = self.blocks.map(|near: &mut Near, block| {
            let (bells, origin) = (&chosen[block], self.blocks.origins[block]);
            let places = bells.iter().map(|&bell| self.bells[bell as usize].from(origin));
            if bells.is_empty() {
                Vec::new()
            } else if bells.len() > NODES * NODES * NODES {
                // In such a heap, each asking all would take time with the square of their number.
                let values = self.at_nodes(block, 0.0);
                places.map(|place| blend(&values, place)).collect()
            } else {
                near.load(self, block, &[]);
                places.map(|place| vectorised!(_ => near.value(place))).collect()
            }
        });
        let bells = chosen.iter().flatten().map(|&bell| bell as usize);
        bells.zip(found.into_iter().flatten()).collect()
    }

    /// The function, less `level`.
    pub fn at_nodes(&self, block: usize, level: f32) -> Values {
        let (mut values, origin) = ([[[-level; NODES]; NODES]; NODES], self.blocks.origins[block]);
        vectorised!(_ => for &bell in self.list(block) {
            add(&self.bells[bell as usize], origin, &mut values);
        });
        values
    }

    /// The vertex that is on the surface next to each of some places in a block. `attributes` has a
    /// value for each bell.
    pub fn settle(
        &self,
        near: &mut Near,
        block: usize,
        places: &[DVec3],
        attributes: &[Vec<f32>],
    ) -> Vec<Vertex> {
        if !places.is_empty() {
            near.load(self, block, attributes);
        }
        let origin = self.blocks.origins[block].as_dvec3();
        let settled = |&place: &DVec3| {
            let (value, fall, attributes) = vectorised!(_ => near.look((place - origin).as_vec3()));
            // A step of Newton's, which is not trusted where the function is nearly level.
            let step =
                (fall * ((value - 1.0) / (fall.length_squared() + 1e-4))).clamp_length_max(0.5);
            Vertex {
                place: place + step.as_dvec3(),
                normal: fall.normalize_or(Vec3::Y),
                attributes,
            }
        };
        places.iter().map(settled).collect()
    }
}

/// A node's offset from the bell is worked out alike in every block, and so is what it gets.
// Iterator adaptors are not all inlined in every profile, and one call here stops vectorising.
#[expect(clippy::needless_range_loop)]
#[inline(always)]
fn add(bell: &Bell, origin: IVec3, values: &mut Values) {
    let (first, scale) = ((origin - bell.cell).as_vec3(), 1.0 / (bell.radius * bell.radius));
    let mut squares = [[0.0; NODES]; 3];
    for axis in 0..3 {
        for node in 0..NODES {
            let offset = (first[axis] + node as f32) - bell.within[axis];
            squares[axis][node] = offset * offset * scale;
        }
    }
    for z in 0..NODES {
        if squares[2][z] < 1.0 {
            for y in 0..NODES {
                let rest = 1.0 - squares[2][z] - squares[1][y];
                for x in 0..NODES {
                    let left = above_zero(rest - squares[0][x]);
                    values[z][y][x] += (left * left) * (left * bell.weight);
                }
            }
        }
    }
}

#[inline(always)]
fn above_zero(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}

fn blend(values: &Values, place: Vec3) -> f32 {
    let cell = place.floor().min(Vec3::splat(CELLS as f32 - 1.0));
    let ([x, y, z], share) = (cell.to_array().map(|index| index as usize), place - cell);
    let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
    let along = |line: &[f32; NODES]| mix(line[x], line[x + 1], share.x);
    let across = |z: usize| mix(along(&values[z][y]), along(&values[z][y + 1]), share.y);
    mix(across(z), across(z + 1), share.z)
}

/// Some bells side by side. A vacant lane weighs nothing.
#[derive(Clone, Copy, Default)]
struct Group {
    place: [Lanes; 3],
    /// One over the square of the radius.
    scale: Lanes,
    weight: Lanes,
}

/// The bells of one block.
#[derive(Default)]
pub struct Near {
    groups: Vec<Group>,
    /// For each attribute, the values of each group.
    attributes: Vec<Vec<Lanes>>,
    says: Vec<Lanes>,
}

#[expect(clippy::needless_range_loop)]
impl Near {
    fn load(&mut self, density: &Density, block: usize, attributes: &[Vec<f32>]) {
        let (list, origin) = (density.list(block), density.blocks.origins[block]);
        self.groups.clear();
        for bells in list.chunks(LANES) {
            let mut group = Group::default();
            for (lane, &bell) in bells.iter().enumerate() {
                let bell = &density.bells[bell as usize];
                [group.place[0][lane], group.place[1][lane], group.place[2][lane]] =
                    bell.from(origin).into();
                (group.scale[lane], group.weight[lane]) =
                    (1.0 / (bell.radius * bell.radius), bell.weight);
            }
            self.groups.push(group);
        }
        self.says.resize(self.groups.len(), [0.0; LANES]);
        self.attributes.resize(attributes.len(), Vec::new());
        for (groups, all) in self.attributes.iter_mut().zip(attributes) {
            groups.clear();
            groups.resize(self.groups.len(), [0.0; LANES]);
            groups
                .as_flattened_mut()
                .iter_mut()
                .zip(list)
                .for_each(|(to, &bell)| *to = all[bell as usize]);
        }
    }

    #[inline(always)]
    fn value(&self, place: Vec3) -> f32 {
        let mut sums = [0.0; LANES];
        for group in &self.groups {
            for lane in 0..LANES {
                let (_, left) = group.seen_from(place, lane);
                sums[lane] += (left * left) * (left * group.weight[lane]);
            }
        }
        sums.iter().sum()
    }

    /// The function, the way in which it falls, and the attributes.
    #[inline(always)]
    fn look(&mut self, place: Vec3) -> (f32, Vec3, [f32; Vertex::MOST_ATTRIBUTES]) {
        let mut sums = [[0.0; LANES]; 5];
        for (group, says) in self.groups.iter().zip(&mut self.says) {
            let mut said = [0.0; LANES];
            for lane in 0..LANES {
                let ([x, y, z], left) = group.seen_from(place, lane);
                let square = left * left * group.weight[lane];
                let slope = square * group.scale[lane];
                // The nearest have more say than in the shape, or colours would run.
                said[lane] = square * (left * left) * (left * left);
                sums[0][lane] += slope * x;
                sums[1][lane] += slope * y;
                sums[2][lane] += slope * z;
                sums[3][lane] += square * left;
                sums[4][lane] += said[lane];
            }
            *says = said;
        }
        let [x, y, z, value, all]: [f32; 5] = sums.map(|lanes| lanes.iter().sum());
        let mut found = [0.0; Vertex::MOST_ATTRIBUTES];
        for (found, groups) in found.iter_mut().zip(&self.attributes) {
            let mut sums = [0.0; LANES];
            for (values, says) in groups.iter().zip(&self.says) {
                for lane in 0..LANES {
                    sums[lane] += values[lane] * says[lane];
                }
            }
            *found = sums.iter().sum::<f32>() / all.max(f32::MIN_POSITIVE);
        }
        (value, Vec3::new(x, y, z) * 6.0, found)
    }
}

impl Group {
    /// The way from a bell to a place, and the cube root of its share of its height there.
    #[inline(always)]
    fn seen_from(&self, place: Vec3, lane: usize) -> ([f32; 3], f32) {
        let [x, y, z] = &self.place;
        let [x, y, z] = [place.x - x[lane], place.y - y[lane], place.z - z[lane]];
        ([x, y, z], above_zero(1.0 - (x * x + y * y + z * z) * self.scale[lane]))
    }
}
