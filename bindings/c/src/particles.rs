//! Reading and writing clouds.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use floe_nodes::{Effect, Particles, Values};

use crate::boundary::{FloeStatus, Outcome, bad, needed, nth, slice, text};
use crate::effect::{FloeEffect, with};

/// A cloud's particles, in id order. Its arrays are the effect's own, and are valid until that is
/// next changed.
#[repr(C)]
pub struct FloeCloud {
    pub name: *const c_char,
    pub count: usize,
    pub ids: *const u64,
}

/// One attribute of some particles: all parts of the first one's, then those of the next. Of `floats`
/// and `integers`, one is null.
#[repr(C)]
pub struct FloeValues {
    pub attribute: *const c_char,
    pub floats: *const f32,
    pub integers: *const i32,
    /// How many numbers there are in all.
    pub count: usize,
}

impl FloeValues {
    unsafe fn read(&self) -> Outcome<(&str, Values<'_>)> {
        // SAFETY: as for every argument.
        unsafe {
            let values = match self.integers.is_null() {
                true => Values::Floats(slice(self.floats, self.count, "floats")?),
                false => Values::Integers(slice(self.integers, self.count, "integers")?),
            };
            Ok((text(self.attribute, "attribute")?, values))
        }
    }
}

fn named<'a>(effect: &'a Effect, name: &str) -> Outcome<Particles<'a>> {
    effect.cloud(name).ok_or_else(|| bad(format!("there is no cloud `{name}`")))
}

#[unsafe(no_mangle)]
pub extern "C" fn floe_cloud(
    effect: Option<&mut FloeEffect>,
    index: usize,
    out: Option<&mut MaybeUninit<FloeCloud>>,
) -> FloeStatus {
    with(effect, |FloeEffect { effect, texts, .. }| {
        let cloud = nth(effect.clouds(), index, "cloud")?;
        let (name, count, ids) = (texts.of(cloud.name()), cloud.len(), cloud.ids().as_ptr());
        needed(out, "out")?.write(FloeCloud { name, count, ids });
        Ok(())
    })
}

/// One part of an attribute, for every particle: part 1 of `position` is each one's Y.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_floats(
    effect: Option<&mut FloeEffect>,
    cloud: *const c_char,
    attribute: *const c_char,
    part: usize,
    out: Option<&mut MaybeUninit<*const f32>>,
) -> FloeStatus {
    with(effect, |it| {
        // SAFETY: as for every argument.
        let (cloud, name) = unsafe { (text(cloud, "cloud")?, text(attribute, "attribute")?) };
        let cloud = named(&it.effect, cloud)?;
        let parts = (cloud.floats::<1>(name).map(Vec::from))
            .or_else(|| cloud.floats::<3>(name).map(Vec::from))
            .or_else(|| cloud.floats::<4>(name).map(Vec::from));
        let parts = parts.ok_or_else(|| bad(format!("the cloud has no floats named `{name}`")))?;
        needed(out, "out")?.write(nth(parts.into_iter(), part, "part")?.as_ptr());
        Ok(())
    })
}

/// An integer attribute, a bool as 0 and -1, or a reference as ids and -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_integers(
    effect: Option<&mut FloeEffect>,
    cloud: *const c_char,
    attribute: *const c_char,
    out: Option<&mut MaybeUninit<*const i32>>,
) -> FloeStatus {
    with(effect, |it| {
        // SAFETY: as for every argument.
        let (cloud, name) = unsafe { (text(cloud, "cloud")?, text(attribute, "attribute")?) };
        let all = named(&it.effect, cloud)?.integers(name);
        let all = all.ok_or_else(|| bad(format!("the cloud has no integers named `{name}`")))?;
        needed(out, "out")?.write(all.as_ptr());
        Ok(())
    })
}

/// Replaces an attribute of every particle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_write(
    effect: Option<&mut FloeEffect>,
    cloud: *const c_char,
    values: Option<&FloeValues>,
) -> FloeStatus {
    with(effect, |it| {
        // SAFETY: as for every argument.
        let (cloud, (name, values)) =
            unsafe { (text(cloud, "cloud")?, needed(values, "values")?.read()?) };
        Ok(it.effect.write(cloud, name, values)?)
    })
}

/// Adds particles with some attributes. The others start at their defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_add(
    effect: Option<&mut FloeEffect>,
    cloud: *const c_char,
    particles: usize,
    attributes: *const FloeValues,
    count: usize,
) -> FloeStatus {
    // SAFETY: as for every argument.
    with(effect, |it| unsafe {
        let all = slice(attributes, count, "attributes")?.iter().map(|values| values.read());
        let all = all.collect::<Outcome<Vec<_>>>()?;
        Ok(it.effect.add(text(cloud, "cloud")?, particles, &all).map(drop)?)
    })
}
