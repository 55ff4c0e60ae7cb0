//! Contacts between balls, solved one after another in the order of their rows.
//!
//! 1. Blows: each pair that meets at speed trades the impulse of two lone balls.
//! 2. Pressure: Gauss-Seidel on what still closes, starting from the last step's impulses.
//! 3. Overlaps are halved by moving the balls, which gives them no speed.
//!
//! No single update raises the kinetic energy, so neither do all of them together.

use floe_graph_core::base::{Column, hash, limits};
use floe_graph_core::program::{Cloud, Remembered, Words};
use glam::Vec3;

use crate::prelude::*;

/// A ball in a corner leans on three surfaces.
pub const SUPPORTS: usize = 3;

const BLOW_SWEEPS: u8 = 8;
/// A heap that stands on something needs many more than a crowd.
const HEAP_SWEEPS: usize = 40;
const CROWD_SWEEPS: usize = 2;
/// In a heap each update overshoots by these, for pressure and for overlap, which carries it
/// through in fewer sweeps. Below 2, it still lowers the energy.
const HASTE: [f32; 2] = [1.8, 1.3];
/// The overlap that is left, as a share of both radii, so that a resting pair is found again.
const SLOP: f32 = 0.02;

/// With no bounce, pressure alone parts a pair whose relative travel in a step is below this share
/// of both radii: the normal hardly turns before they meet.
const GENTLE: f32 = 0.25;

signature! {
    pub struct Balls {
        /// See [`floe_graph_core::ir::Reduction::Pairs`].
        pairs: Each<Var>,
        live: Each<Bool>,
        size: Each<Scalar>,
        bounce: Each<Scalar>,
        friction: Each<Scalar>,
        mass: Each<Scalar>,
        /// The speed that forces give it in a step.
        gained: Each<Scalar>,
        up: Each<Vector>,
        /// The normal and the speed of each.
        supports: Vec<Each<(Vector, Scalar)>>,
    }
}

pub struct Bounce {
    /// First columns.
    pub position: usize,
    pub velocity: usize,
    pub load: Option<usize>,
    /// Whether balls that meet within the step are moved as if they had flown to that point.
    pub leaps: bool,
}

#[derive(Clone, Copy, Default)]
struct Ball {
    position: Vec3,
    radius: f32,
    velocity: Vec3,
    /// Above 0, so that a ball with none gives way to any other.
    mass: f32,
}

#[derive(Clone, Copy)]
struct Contact {
    rows: [u32; 2],
    /// From the first to the second.
    normal: Vec3,
    /// Below 0 where they overlap.
    gap: f32,
    /// The second's share of any change between them, or 0 if it takes no notice of the first.
    second: f32,
    /// The closing speed that pressure has taken away.
    pressure: f32,
}

/// A surface that a ball lies on.
struct Support {
    row: usize,
    normal: Vec3,
    speed: f32,
    pressure: f32,
    key: [u64; 2],
}

/// The pressures of the last step, in order of the ids of both sides.
#[derive(Default)]
struct Kept {
    contacts: Vec<([u64; 2], f32)>,
    supports: Vec<([u64; 2], f32)>,
    work: Work,
}

impl Remembered for Kept {
    fn clone_boxed(&self) -> Box<dyn Remembered> {
        let (contacts, supports) = (self.contacts.clone(), self.supports.clone());
        Box::new(Self { contacts, supports, work: Work::default() })
    }

    fn bytes(&self) -> usize {
        size_of_val(&*self.contacts) + size_of_val(&*self.supports)
    }
}

/// Memory that each step uses again.
#[derive(Default)]
struct Work {
    balls: Vec<Ball>,
    /// Where each row's pairs start and end.
    lists: Vec<[u32; 2]>,
    contacts: Vec<Contact>,
    supports: Vec<Support>,
    /// The contacts that may be blows, each with the time until it is.
    blows: Vec<(f32, u32)>,
    /// By contact, the sliding that friction has taken away.
    grips: Vec<Vec3>,
    /// By row: how far it is to be moved, and when it was last struck.
    shifts: Vec<(Vec3, f32)>,
    changes: Vec<Vec3>,
    /// By row, one more than the last sweep of blows that changed it.
    struck: Vec<u8>,
}

impl Action for Bounce {
    type Takes = Balls;

    fn run(&self, step: &mut Step, given: Given<Balls>) -> Result<(), Fault> {
        let mut kept = std::mem::take(step.memory.get::<Kept>());
        let Kept { contacts, supports, work } = &mut kept;
        let seconds = step.clock.settings.step_length();
        work.gather(self, step.cloud, &given);
        work.recall(step.cloud.ids(), contacts, supports);
        work.strike(&given, seconds, self.leaps);
        work.press(&given, seconds);
        work.keep(step.cloud.ids(), contacts, supports);
        work.part();
        work.store(self, step.cloud, &given);
        *step.memory.get() = kept;
        Ok(())
    }
}

impl Contact {
    fn both(&self) -> [usize; 2] {
        [self.rows[0] as usize, self.rows[1] as usize]
    }

    /// Takes `change` from the first's motion relative to the second.
    #[inline(always)]
    fn share<T>(&self, all: &mut [T], of: impl Fn(&mut T) -> &mut Vec3, change: Vec3) {
        let [a, b] = self.both();
        *of(&mut all[a]) -= change * (1.0 - self.second);
        *of(&mut all[b]) += change * self.second;
    }

    #[inline(always)]
    fn closing(&self, balls: &[Ball]) -> Vec3 {
        balls[self.rows[0] as usize].velocity - balls[self.rows[1] as usize].velocity
    }

    #[inline(always)]
    fn mean(&self, of: &Given<Each<Scalar>>) -> f32 {
        let [a, b] = self.both();
        ((of.at(a) + of.at(b)) * 0.5).max(0.0)
    }
}

fn mix(a: u32, b: u32) -> u64 {
    u64::from(hash::pair(a, b)) << 32 | u64::from(hash::pair(!b, a))
}

/// Looks up keys that come in rising order.
fn recaller(kept: &[([u64; 2], f32)]) -> impl FnMut([u64; 2]) -> f32 {
    let mut kept = kept.iter().peekable();
    move |key| {
        while kept.next_if(|(known, _)| *known < key).is_some() {}
        kept.peek().filter(|(known, _)| *known == key).map_or(0.0, |(_, pressure)| *pressure)
    }
}

impl Work {
    fn gather(&mut self, bounce: &Bounce, cloud: &Cloud, given: &Given<Balls>) {
        let [positions, velocities] = [bounce.position, bounce.velocity]
            .map(|first| [0, 1, 2].map(|axis| &cloud.column(first + axis)[..cloud.len()]));
        let at = |columns: [&[u32]; 3], row: usize| {
            Vec3::from(columns.map(|of| f32::from_bits(of[row])))
        };
        let Balls { size, mass, live, .. } = given;
        self.balls.clear();
        self.balls.extend((0..cloud.len()).map(|row| Ball {
            position: at(positions, row),
            radius: size.at(row).abs() * 0.5,
            velocity: at(velocities, row),
            mass: mass.at(row).clamp(1e-12, 1e30),
        }));
        self.shifts.clear();
        self.shifts.resize(cloud.len(), Default::default());

        let pairs = if let [Words::Each(list)] = given.pairs.0 { list.as_chunks().0 } else { &[] };
        self.lists.clear();
        self.lists.resize(cloud.len(), [0; 2]);
        // It comes to 0 if each pair is listed from both sides, which spares looking that up.
        let mut lopsided = 0_u64;
        for (index, &[own, other]) in (0..).zip(pairs) {
            let [there, back] = [mix(own, other), mix(other, own)];
            if live.at(own as usize) {
                lopsided = lopsided.wrapping_add(there).wrapping_sub(back);
            }
            let [start, end] = &mut self.lists[own as usize];
            (*start, *end) = (if *end == 0 { index } else { *start }, index + 1);
        }
        let list = |row: usize| &pairs[self.lists[row][0] as usize..self.lists[row][1] as usize];
        self.contacts.clear();
        for a in (0..cloud.len()).filter(|&row| live.at(row)) {
            let first = self.contacts.len();
            for &[own, other] in list(a) {
                let b = other as usize;
                let theirs = if lopsided != 0 && live.at(b) { list(b) } else { &[] };
                let is_listed_twice = lopsided == 0 || theirs.iter().any(|pair| pair[1] == own);
                if is_listed_twice && other < own {
                    continue;
                }
                let (one, two) = (self.balls[a], self.balls[b]);
                let is_mutual = is_listed_twice || theirs.len() == limits::CONTACTS;
                let offset = two.position - one.position;
                let distance = offset.length();
                let any = || any_way([a, b].map(|row| cloud.ids()[row] as u32), given.up.at(a));
                let normal = if distance > 1e-20 { offset / distance } else { any() };
                let gap = distance - one.radius - two.radius;
                let second = if is_mutual { one.mass / (one.mass + two.mass) } else { 0.0 };
                if (gap + second + (one.velocity + two.velocity).element_sum()).is_finite() {
                    self.contacts.push(Contact {
                        rows: [own, other],
                        normal,
                        gap,
                        second,
                        pressure: 0.0,
                    });
                }
            }
            self.contacts[first..].sort_unstable_by_key(|contact| contact.rows[1]);
        }

        self.supports.clear();
        let supported = if bounce.load.is_some() { 0..cloud.len() } else { 0..0 };
        for row in supported.filter(|&row| !list(row).is_empty()) {
            for (slot, support) in given.supports.iter().enumerate() {
                let (normal, speed) = support.at(row);
                if normal != Vec3::ZERO {
                    let key = [cloud.ids()[row], slot as u64];
                    self.supports.push(Support { row, normal, speed, pressure: 0.0, key });
                }
            }
        }
    }

    fn recall(&mut self, ids: &[u64], contacts: &[([u64; 2], f32)], supports: &[([u64; 2], f32)]) {
        let (mut of_contact, mut of_support) = (recaller(contacts), recaller(supports));
        for contact in &mut self.contacts {
            contact.pressure = of_contact(contact.both().map(|row| ids[row]));
        }
        self.supports.iter_mut().for_each(|support| support.pressure = of_support(support.key));
    }

    fn keep(
        &self,
        ids: &[u64],
        contacts: &mut Vec<([u64; 2], f32)>,
        supports: &mut Vec<([u64; 2], f32)>,
    ) {
        contacts.clear();
        let pressed = self.contacts.iter().filter(|contact| contact.pressure > 0.0);
        contacts
            .extend(pressed.map(|contact| (contact.both().map(|row| ids[row]), contact.pressure)));
        supports.clear();
        supports.extend(self.supports.iter().map(|support| (support.key, support.pressure)));
    }

    /// When in the step two balls meet as they now fly, and the normal there.
    fn meeting(&self, contact: &Contact, seconds: f32) -> Option<(f32, Vec3)> {
        let ([a, b], closing) = (contact.both(), contact.closing(&self.balls));
        let since = self.shifts[a].1.max(self.shifts[b].1);
        if contact.gap <= 0.0 && since == 0.0 {
            return Some((0.0, contact.normal));
        }
        let place = |row: usize| self.balls[row].position + self.shifts[row].0;
        let offset = place(b) - place(a) - closing * since;
        let reach = self.balls[a].radius + self.balls[b].radius;
        let (towards, beyond) = (offset.dot(closing), offset.length_squared() - reach * reach);
        let discriminant = towards * towards - closing.length_squared() * beyond;
        let time = beyond.max(0.0) / (towards + discriminant.sqrt());
        let meets = towards > 0.0 && discriminant >= 0.0 && since + time <= seconds;
        meets.then(|| (since + time, (offset - closing * time).normalize_or(contact.normal)))
    }

    fn strike(&mut self, given: &Given<Balls>, seconds: f32, leaps: bool) {
        let mut blows = std::mem::take(&mut self.blows);
        blows.clear();
        for (index, contact) in (0..).zip(&self.contacts) {
            let [a, b] = contact.both().map(|row| self.balls[row].radius);
            let is_gentle = contact.closing(&self.balls).length() * seconds < GENTLE * (a + b);
            if (contact.gap > 0.0) & !is_gentle || contact.mean(&given.bounce) > 0.0 {
                blows.push((
                    self.meeting(contact, seconds).map_or(seconds, |(time, _)| time),
                    index,
                ));
            }
        }
        blows.sort_unstable_by_key(|&(time, index)| (time.to_bits(), index));
        self.struck.clear();
        self.struck.resize(self.balls.len(), 0);
        for sweep in 0..BLOW_SWEEPS {
            let mut is_done = true;
            for &(_, index) in &blows {
                let contact = self.contacts[index as usize];
                if contact.both().iter().all(|&row| self.struck[row] < sweep) {
                    continue;
                }
                let Some((time, normal)) = self.meeting(&contact, seconds) else { continue };
                let closing = contact.closing(&self.balls);
                let speed = closing.dot(normal);
                // What lasting forces press together stays together.
                if speed
                    <= 2.0 * (contact.mean(&given.gained) + contact.pressure)
                        + 1e-5 * closing.length()
                {
                    continue;
                }
                let push = speed * (1.0 + contact.mean(&given.bounce));
                let grip = (closing - normal * speed)
                    .clamp_length_max(push * contact.mean(&given.friction));
                let change = normal * push + grip;
                contact.share(&mut self.balls, |ball| &mut ball.velocity, change);
                let [a, b] = contact.both().map(|row| self.balls[row].radius);
                // A short leap would not be seen, and would only stir a heap.
                if leaps && speed * time > (a + b) * 0.5 {
                    contact.share(&mut self.shifts, |shift| &mut shift.0, change * -time);
                    contact.both().into_iter().for_each(|row| self.shifts[row].1 = time);
                }
                contact.both().into_iter().for_each(|row| self.struck[row] = sweep + 1);
                is_done = false;
            }
            if is_done {
                break;
            }
        }
        // Those that fly past each other, or have been moved to where they met, press nothing.
        for &(_, index) in &blows {
            let contact = &mut self.contacts[index as usize];
            let has_leapt = contact.both().into_iter().any(|row| self.shifts[row].1 > 0.0);
            let closing = contact.closing(&self.balls).dot(contact.normal);
            let is_fast = closing * seconds > contact.gap
                && closing > 2.0 * (contact.mean(&given.gained) + contact.pressure);
            if contact.gap > 0.0 && (has_leapt || is_fast) {
                (contact.gap, contact.pressure) = (f32::INFINITY, 0.0);
            }
        }
        self.blows = blows;
    }

    /// Applies as much of the last step's pressures as lowers the energy most.
    fn resume_pressure(&mut self, seconds: f32) {
        self.changes.clear();
        self.changes.resize(self.balls.len(), Vec3::ZERO);
        let mut slope = 0.0;
        for contact in self.contacts.iter().filter(|contact| contact.pressure > 0.0) {
            contact.share(&mut self.changes, |change| change, contact.normal * contact.pressure);
            let mass = self.balls[contact.rows[0] as usize].mass * (1.0 - contact.second);
            let excess =
                contact.closing(&self.balls).dot(contact.normal) - contact.gap.max(0.0) / seconds;
            slope += f64::from(mass * contact.pressure * excess);
        }
        for &Support { row, normal, speed, pressure, .. } in &self.supports {
            let Ball { velocity, mass, .. } = self.balls[row];
            self.changes[row] += normal * pressure;
            slope += f64::from(mass * pressure * (speed - velocity.dot(normal)));
        }
        let energies = self.balls.iter().zip(&self.changes);
        let curve: f64 =
            energies.map(|(ball, change)| f64::from(ball.mass * change.length_squared())).sum();
        let share = if slope > 0.0 && curve > 0.0 { (slope / curve).min(1.0) as f32 } else { 0.0 };
        self.balls
            .iter_mut()
            .zip(&self.changes)
            .for_each(|(ball, &change)| ball.velocity += change * share);
        self.contacts.iter_mut().for_each(|contact| contact.pressure *= share);
        self.supports.iter_mut().for_each(|support| support.pressure *= share);
    }

    fn press(&mut self, given: &Given<Balls>, seconds: f32) {
        self.resume_pressure(seconds);
        let has_friction = given.friction.0[0].shared() != Some(0);
        self.grips.clear();
        self.grips.resize(if has_friction { self.contacts.len() } else { 0 }, Vec3::ZERO);
        let (balls, rate) = (&mut self.balls[..], 1.0 / seconds);
        let (sweeps, haste) =
            if self.supports.is_empty() { (CROWD_SWEEPS, 1.0) } else { (HEAP_SWEEPS, HASTE[0]) };
        let weights = self.supports.iter().map(|support| given.gained.at(support.row));
        let tolerance = weights.fold(0.0, f32::max) * 0.002;
        for _ in 0..sweeps {
            let mut is_done = true;
            for (index, contact) in self.contacts.iter_mut().enumerate() {
                let closing = contact.closing(balls);
                let speed = closing.dot(contact.normal);
                let more = ((speed - contact.gap.max(0.0) * rate) * haste).max(-contact.pressure);
                contact.pressure += more;
                let mut change = contact.normal * more;
                if let Some(grip) = self.grips.get_mut(index) {
                    let most = contact.pressure.max(0.0) * contact.mean(&given.friction);
                    let wanted = (*grip + closing - contact.normal * speed).clamp_length_max(most);
                    change += wanted - std::mem::replace(grip, wanted);
                }
                contact.share(balls, |ball| &mut ball.velocity, change);
                is_done &= change.length_squared() <= tolerance * tolerance;
            }
            for support in &mut self.supports {
                let velocity = &mut balls[support.row].velocity;
                let more = (support.speed - velocity.dot(support.normal)).max(-support.pressure);
                support.pressure += more;
                *velocity += support.normal * more;
            }
            if is_done {
                break;
            }
        }
    }

    fn part(&mut self) {
        let (balls, moves) = (&self.balls[..], &mut self.changes[..]);
        moves.fill(Vec3::ZERO);
        let (sweeps, haste) =
            if self.supports.is_empty() { (1, 1.0) } else { (HEAP_SWEEPS, HASTE[1]) };
        // The pressures have been kept, so their places are free.
        self.contacts.iter_mut().for_each(|contact| contact.pressure = 0.0);
        self.supports.iter_mut().for_each(|support| support.pressure = 0.0);
        for _ in 0..sweeps {
            let mut is_done = true;
            for contact in &mut self.contacts {
                let [a, b] = contact.both();
                let slop = SLOP * (balls[a].radius + balls[b].radius);
                let room = contact.gap + slop;
                let depth = (moves[a] - moves[b]).dot(contact.normal) - room.max(room * 0.5);
                let more = (depth * haste).max(-contact.pressure);
                contact.pressure += more;
                contact.share(moves, |of| of, contact.normal * more);
                is_done &= more.abs() <= slop * 0.05;
            }
            for support in &mut self.supports {
                let more = (-moves[support.row].dot(support.normal)).max(-support.pressure);
                support.pressure += more;
                moves[support.row] += support.normal * more;
            }
            if is_done {
                break;
            }
        }
    }

    fn store(&mut self, bounce: &Bounce, cloud: &mut Cloud, given: &Given<Balls>) {
        let firsts = [bounce.position, bounce.velocity].into_iter().chain(bounce.load);
        let columns = cloud.columns_mut(firsts.flat_map(|first| first..first + 3));
        for ((ball, moved), (shift, _)) in
            self.balls.iter_mut().zip(&self.changes).zip(&self.shifts)
        {
            // Less than its radius, so that its middle stays on its own side of any wall.
            ball.position += moved.clamp_length_max(ball.radius * 0.9) + shift;
        }
        // A ball goes on pressing on its wall, by no more than its weight, and so is found again.
        self.changes.fill(Vec3::ZERO);
        for &Support { row, normal, pressure, .. } in &self.supports {
            let load = normal * pressure.min(given.gained.at(row));
            self.balls[row].velocity -= load;
            self.changes[row] -= load;
        }
        write(&mut columns[bounce.position..], self.balls.iter().map(|ball| ball.position));
        write(&mut columns[bounce.velocity..], self.balls.iter().map(|ball| ball.velocity));
        if let Some(first) = bounce.load {
            write(&mut columns[first..], self.changes.iter().copied());
        }
    }
}

fn write(columns: &mut [Column], vectors: impl Iterator<Item = Vec3>) {
    let [x, y, z, ..] = columns else { unreachable!("a vector has three") };
    for (((x, y), z), vector) in x.iter_mut().zip(y.iter_mut()).zip(z.iter_mut()).zip(vectors) {
        [*x, *y, *z] = vector.to_array().map(f32::to_bits);
    }
}

/// A normal for two balls at one point, from their ids.
fn any_way([a, b]: [u32; 2], up: Vec3) -> Vec3 {
    let part = |axis| hash::pair(hash::pair(a, b), axis) as i32 as f32 / i32::MAX as f32;
    let (way, up) = (Vec3::from([0, 1, 2].map(part)), up.normalize_or_zero());
    (way - up * way.dot(up)).normalize_or(Vec3::X)
}
