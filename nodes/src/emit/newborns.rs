//! What the actions that give birth share. A newborn's random key comes from the emitter's stream
//! and the particle's serial number.

use std::ops::Range;

use floe_graph_core::base::types::Type;
use floe_graph_core::base::{Word, hash};
use floe_graph_core::document::attributes::KEY;
use floe_graph_core::io::points::Attribute;
use floe_graph_core::program::{Cloud, Remembered};

/// Hidden attributes that tell a newborn where it came from. Each is written only if the graph
/// gives it columns.
pub mod origin {
    /// Its place among those born with it, from 0.
    pub const INDEX: &str = ".birth index";
    /// How many were born with it.
    pub const BATCH: &str = ".birth batch";
    /// Its parent's row.
    pub const PARENT: &str = ".birth parent";
    /// The steps from the moment at which it was spawned to the end of this one.
    pub const LAG: &str = ".birth lag";
    /// The value of the event that it was born of.
    pub const EVENT_VALUE: &str = ".birth value";
}

/// Nodes divide by the substep, so a birth at the very end of a step still gets this much of it.
pub const LEAST_SHARE: f64 = 1.0 / 16.0;

/// What an emitter has done so far.
#[derive(Clone, Default, serde::Deserialize, serde::Serialize)]
pub struct Tally {
    /// Ticks, or for a burst, whether it has happened.
    pub ticks: u64,
    pub serial: u64,
    /// The rate in force, the step from which it has been, and the ticks due by then.
    pub rate: f64,
    pub since: u64,
    pub due_then: f64,
}

impl Remembered for Tally {
    fn clone_boxed(&self) -> Box<dyn Remembered> {
        Box::new(self.clone())
    }
}

type Rows = Range<usize>;

pub fn write<T: Word>(cloud: &mut Cloud, name: &str, rows: Rows, value: impl Fn(usize) -> T) {
    write_component(cloud, name, 0, rows, value);
}

/// `value` is given each newborn's place among `rows`.
pub fn write_component<T: Word>(
    cloud: &mut Cloud,
    name: &str,
    component: usize,
    rows: Rows,
    value: impl Fn(usize) -> T,
) {
    if let Some(column) = cloud.attribute(name).and_then(|found| found.columns().nth(component)) {
        let words = cloud.columns_mut([])[column][rows].iter_mut();
        words.enumerate().for_each(|(index, word)| *word = value(index).word());
    }
}

/// Copies an attribute of a file, whose type fits the cloud's.
pub fn write_attribute(cloud: &mut Cloud, attribute: &Attribute, rows: Rows) {
    let Some(stored) = cloud.attribute(&attribute.name) else { return };
    let widens = attribute.ty == Type::Integer && stored.ty != Type::Integer;
    for (component, column) in stored.columns().enumerate() {
        let words = &mut cloud.columns_mut([])[column][rows.clone()];
        words.copy_from_slice(&attribute.columns[component.min(attribute.columns.len() - 1)]);
        if widens {
            words.iter_mut().for_each(|word| *word = (*word as i32 as f32).word());
        }
    }
}

/// Gives keys and places to one batch of newborns.
pub fn christen(cloud: &mut Cloud, rows: Rows, stream: u32, first_serial: u64) {
    let key = |index: usize| hash::pair((first_serial + index as u64) as u32, stream);
    write(cloud, KEY, rows.clone(), key);
    write(cloud, origin::INDEX, rows.clone(), |index| index as u32);
    write(cloud, origin::BATCH, rows.clone(), |_| rows.len() as u32);
}

/// Rounds down what may lie a rounding error below a whole number.
pub fn whole(due: f64) -> u64 {
    (due * (1.0 + 1e-14)).floor() as u64
}
