//! Pairs that meet at speed, in the order in which they do, and then of their ids.

use floe_graph_core::base::OutOfMemory;
use glam::Vec3;

use super::batches::{Batch, Batches, Contact};
use super::{Motion, Scene, fit};

const SWEEPS: u8 = 8;
/// With no bounce, pressure alone parts a pair whose relative travel in a step is below this share
/// of both radii: the normal hardly turns before they meet.
const GENTLE: f32 = 0.25;

/// A contact that may be a blow.
#[derive(Clone, Copy)]
pub struct Blow {
    /// The bits of the time until it is, and then the rows.
    order: [u32; 3],
    slots: [u32; 2],
    batch: u32,
    contact: u32,
}

/// How far a ball is to be moved, and when it was last struck.
#[derive(Clone, Copy, Default)]
struct Leap {
    shift: Vec3,
    time: f32,
}

#[derive(Default)]
pub struct Blows {
    all: Vec<Blow>,
    /// By slot. Between steps all are the default.
    leaps: Vec<Leap>,
    /// By slot, one more than the last sweep that changed it.
    struck: Vec<u8>,
}

#[inline(always)]
fn closing(contact: &Contact, motions: &[Motion]) -> Vec3 {
    let [a, b] = contact.both(0);
    (motions[a].velocity - motions[b].velocity).truncate()
}

/// The closing speed that lasting forces account for. What they press together stays together.
fn resting_speed(scene: &Scene, contact: &Contact) -> f32 {
    contact.sum(scene.gained) + 2.0 * contact.pressure
}

/// When in the step two balls meet as they now fly, and the normal there.
fn meeting(
    scene: &Scene,
    contact: &Contact,
    closing: Vec3,
    leaps: [Leap; 2],
) -> Option<(f32, Vec3)> {
    let (since, normal) = (leaps[0].time.max(leaps[1].time), contact.along.truncate());
    if contact.gap() <= 0.0 && since == 0.0 {
        return Some((0.0, normal));
    }
    let ([a, b], [x, y, z]) = (contact.both(0), scene.positions);
    let apart = Vec3::new(x[b] - x[a], y[b] - y[a], z[b] - z[a]);
    let offset = apart + (leaps[1].shift - leaps[0].shift) - closing * since;
    let reach = contact.sum(scene.radii);
    let (towards, beyond) = (offset.dot(closing), offset.length_squared() - reach * reach);
    let discriminant = towards * towards - closing.length_squared() * beyond;
    let time = beyond.max(0.0) / (towards + discriminant.sqrt());
    let meets = towards > 0.0 && discriminant >= 0.0 && since + time <= scene.seconds;
    meets.then(|| (since + time, (offset - closing * time).normalize_or(normal)))
}

/// Lists the contacts of a batch that may be blows.
pub fn foresee(scene: &Scene, batch: &mut Batch, motions: &[Motion]) -> Result<(), OutOfMemory> {
    batch.blows.clear();
    batch.blows.try_reserve(batch.contacts.len()).map_err(|_| OutOfMemory(motions.len()))?;
    let gentle = GENTLE / scene.seconds;
    for (index, contact) in (0..).zip(&batch.contacts) {
        let (closing, most) = (closing(contact, motions), gentle * contact.sum(scene.radii));
        let is_gentle = closing.length_squared() < most * most;
        if !is_gentle && contact.gap() > 0.0 || scene.mean(&scene.given.bounce, contact) > 0.0 {
            let meeting = meeting(scene, contact, closing, Default::default());
            let time = meeting.map_or(scene.seconds, |(time, _)| time);
            let [a, b] = contact.slots.map(|slot| scene.row(slot) as u32);
            let order = [time.to_bits(), a.min(b), a.max(b)];
            batch.blows.push(Blow { order, slots: contact.slots, batch: 0, contact: index });
        }
    }
    Ok(())
}

impl Blow {
    fn contact<'a>(&self, batches: &'a mut Batches) -> &'a mut Contact {
        &mut batches.get_mut(self.batch as usize).contacts[self.contact as usize]
    }

    fn both(&self) -> [usize; 2] {
        [self.slots[0] as usize, self.slots[1] as usize]
    }
}

impl Blows {
    /// With `may_leap`, balls that meet within the step are moved as if they had flown to there.
    pub fn strike(
        &mut self,
        scene: &Scene,
        batches: &mut Batches,
        motions: &mut [Motion],
        may_leap: bool,
    ) -> Result<(), OutOfMemory> {
        self.take_leaps(|_, _| {});
        let Self { all, leaps, struck } = self;
        for (batch, of) in (0..).zip(batches.all()) {
            all.try_reserve(of.blows.len()).map_err(|_| OutOfMemory(motions.len()))?;
            all.extend(of.blows.iter().map(|&blow| Blow { batch, ..blow }));
        }
        all.sort_unstable_by_key(|blow| {
            let [time, a, b] = blow.order;
            (u64::from(time) << 32 | u64::from(a), b)
        });
        struck.clear();
        fit(struck, motions.len()).and(fit(leaps, motions.len())).inspect_err(|_| all.clear())?;
        for sweep in 0..SWEEPS {
            let mut is_done = true;
            for blow in all.iter() {
                let [a, b] = blow.both();
                if struck[a].max(struck[b]) >= sweep
                    && bounce(scene, blow.contact(batches), motions, (leaps, may_leap))
                {
                    (struck[a], struck[b], is_done) = (sweep + 1, sweep + 1, false);
                }
            }
            if is_done {
                break;
            }
        }
        // Those that fly past each other, or have been moved to where they met, press nothing.
        for blow in all.iter() {
            let contact = blow.contact(batches);
            let has_leapt = blow.both().into_iter().any(|slot| leaps[slot].time > 0.0);
            let speed = closing(contact, motions).dot(contact.along.truncate());
            let is_fast =
                speed * scene.seconds > contact.gap() && speed > resting_speed(scene, contact);
            if contact.gap() > 0.0 && (has_leapt || is_fast) {
                (contact.along.w, contact.pressure) = (f32::INFINITY, 0.0);
            }
        }
        Ok(())
    }

    /// Gives the slot of each ball that leaps, and how far.
    pub fn take_leaps(&mut self, mut leap: impl FnMut(usize, Vec3)) {
        for slot in self.all.drain(..).flat_map(|blow| blow.both()) {
            if self.leaps[slot].time > 0.0 {
                leap(slot, std::mem::take(&mut self.leaps[slot]).shift);
            }
        }
    }
}

/// Says whether the two did strike each other.
#[inline]
fn bounce(
    scene: &Scene,
    contact: &Contact,
    motions: &mut [Motion],
    (leaps, may_leap): (&mut [Leap], bool),
) -> bool {
    let ([a, b], closing) = (contact.both(0), closing(contact, motions));
    let both = [leaps[a], leaps[b]];
    let Some((time, normal)) = meeting(scene, contact, closing, both) else { return false };
    let speed = closing.dot(normal);
    if speed <= resting_speed(scene, contact) + 1e-5 * closing.length() {
        return false;
    }
    let push = speed * (1.0 + scene.mean(&scene.given.bounce, contact));
    let most = push * scene.mean(&scene.given.friction, contact);
    let change = normal * push + (closing - normal * speed).clamp_length_max(most);
    [motions[a].velocity, motions[b].velocity] =
        contact.shared([motions[a].velocity, motions[b].velocity], change.extend(0.0));
    // A short leap would not be seen, and would only stir a heap.
    if may_leap && speed * time > contact.sum(scene.radii) * 0.5 {
        let shifts = contact.shared(both.map(|leap| leap.shift), change * -time);
        [leaps[a], leaps[b]] = shifts.map(|shift| Leap { shift, time });
    }
    true
}
