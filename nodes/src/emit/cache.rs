//! Play Cache: in each step, the cloud becomes what a cache holds at that moment.

use std::sync::Arc;

use floe_graph_core::base::extras;
use floe_graph_core::base::hash;
use floe_graph_core::base::math::as_typed;
use floe_graph_core::document::attributes::KEY;
use floe_graph_core::io::ROUNDING;
use floe_graph_core::io::cache::{Cache, Frame, Holding, Wanted};
use floe_graph_core::io::points::{ArrayAttribute, is_skipped};
use floe_graph_core::program::{Arrays, Cloud, TooLong};

use super::newborns::{Tally, write, write_attribute};
use crate::prelude::*;
use crate::time::progress;

pub fn node() -> NodeType {
    let about = "Makes the cloud what a cache holds at this moment, with its ids and attributes. \
        Between two frames it blends them.";
    let aliases = ["File Cache", "Cache on File", "Point Sequence", "USD Points", "Import Points"];
    let node = NodeType::new("play_cache", "Play Cache", about).aliases(&aliases);
    let node = &mut node.duty(Duty::Opens(&["usd", "usda", "usdc", "usdz"]));
    let about = "A CSV, PLY or USD file. #### in its name stands for the numbers of a sequence.";
    let path = Port::path("path", about).input(node);
    let about = "Of a USD file: a path or a name. Empty for the first that has points.";
    let prim = Port::text("prim", about).input(node);
    let about = "Hold the first and last frames, or repeat the cache.";
    let play = Port::choice("play", &["once", "loop"], about).input(node);
    let about = "How fast it plays.";
    let speed = Port::scalar("speed", about).default(1).range(0, 4).per_step(node);
    let about = "How far into the cache it is in frame 1. Below 0, it starts later.";
    let start = Port::scalar("start", about).unit("s").per_step(node);
    let about = "Of the cache, whose first is 1. If it is given, Speed and Start are not used.";
    let frame = Port::scalar("frame", about).default(1).per_step(node);
    let about = "Keep the cache's own rate, or show one of its frames in each of the graph's.";
    let pace = Port::choice("pace", &["seconds", "frames"], about).input(node);
    let about = "The rate of a CSV or PLY sequence; 0 for the graph's own. USD says its rate.";
    let rate = Port::scalar("files_per_second", about).label("Files per Second");
    let rate = rate.range(0, 120).least(0).fixed(node);
    let about = "Multiplies the file's lengths.";
    let scale = Port::scalar("scale", about).default(1).range(0.001, 10).per_step(node);
    let about = "The axis that is up in a CSV or PLY file. USD says its own.";
    let up = Port::choice("up", &["y", "z"], about).input(node);
    let about = "Attributes to leave out, with commas between them. With `id`, rows are numbered.";
    let skip = Port::text("skip", about).input(node);
    let about = "Name a frame that a sequence lacks, or blend across it.";
    let missing = Port::choice("missing", &["refuse", "blend"], about).label("Missing Frames");
    let missing = missing.input(node);
    node.runs(move |cx| {
        extras::need("a cache").map_err(|why| path.fail(cx, why))?;
        let wanted = Wanted { prim: prim.read(cx)?, skip: skip.read(cx)? };
        if is_skipped(&wanted.skip, "position") {
            return Err(skip.fail(cx, "positions cannot be left out"));
        }
        let cache = cx.load_part(path, &format!("{wanted:?}"), |file| Cache::open(file, wanted))?;
        if let (Err(hole), "refuse") = (cache.check_whole(), &*missing.read(cx)?) {
            let advice = "write it again, or set Missing Frames to blend";
            return Err(path.fail(cx, format!("{hole}; {advice}")));
        }
        let holdings: Arc<[Holding]> = cache.holdings().cloned().collect();
        for Holding { name, ty, .. } in holdings.iter().filter(|it| !it.is_array) {
            let has = attributes::declare(cx, name, *ty);
            if !ty.fits(has) {
                let message = format!("the cache has `{name}` as {ty}, but here it is {has}");
                return Err(path.fail(cx, message));
            }
        }
        time::prevents_loop(cx, "a cache need not fit the loop");

        let (settings, given) = (cx.settings(), f64::from(rate.read(cx)?));
        let own_rate = cache.own_rate().unwrap_or(if given > 0.0 { given } else { settings.fps });
        let playing = Playing {
            fps: settings.fps,
            own_rate,
            rate: if pace.read(cx)? == "frames" { settings.fps } else { own_rate },
            loops: play.read(cx)? == "loop",
            is_wired: frame.is_given(cx),
            is_z_up: up.read(cx)? == "z" && cache.own_rate().is_none(),
        };
        let (place, speed) = match playing.is_wired {
            true => (frame, 0.0.into()),
            false => (start, speed.read(cx)?),
        };
        let moment = Moment {
            speed,
            added: progress(cx, None, |_| Ok(speed))?.offset,
            place: place.read(cx)?,
            place_before: moments::at_step_start(cx, |cx| place.read(cx))?,
        };
        let arguments = (flow::once_per_step(cx)?, cx.ready(cache)?, moment, scale.read(cx)?);

        // Newborns must stand last while the engine starts their lives, and so there are two turns.
        let arrive = Arrive { playing, stream: random::stream(cx) };
        elements::emit(cx, elements::own_cloud(cx), arrive, arguments, |cx| {
            for Holding { name, ty, .. } in holdings.iter().filter(|it| it.is_array) {
                let none = no_arrays(0, *ty).map_err(|why| cx.fail(why))?;
                let none = arrays::ready(cx, none, elements::row(cx))?;
                cx.set(name, none)?;
            }
            Ok(())
        })?;
        cx.act(Fill { playing, holdings }, arguments)
    })
}

signature! {
    /// How far playing has got.
    struct Moment {
        speed: Scalar,
        /// The whole seconds and the part that changes of speed have added.
        added: (Int, Scalar),
        /// Start or Frame, at the end of the step and at its start.
        place: Scalar,
        place_before: Scalar,
    }
}

/// Whether it runs, and the last is the scale.
type Arguments = (Bool, Shared<Cache>, Moment, Scalar);

#[derive(Clone, Copy)]
struct Playing {
    /// The graph's.
    fps: f64,
    /// The cache's frames in one of its own seconds, and in one of the graph's at a speed of 1.
    own_rate: f64,
    rate: f64,
    loops: bool,
    /// Whether Frame is given.
    is_wired: bool,
    is_z_up: bool,
}

#[derive(Debug, thiserror::Error)]
enum Misfit {
    #[error("the scale is {0}; it must be above 0")]
    Scale(f32),
    #[error("the moment to play is not a finite number; check Speed, Start and Frame")]
    Moment,
    #[error(
        "the cloud `{0}` has other births, but a cache gives its cloud all its ids; emit or spawn \
         into another cloud"
    )]
    Births(String),
}

impl Playing {
    /// The cache's frames since its first, and its seconds in one of the graph's.
    fn find(&self, step: &Step, moment: Given<Moment>, span: f64) -> Result<(f64, f32), Misfit> {
        let Moment { speed, added, place, place_before } = moment;
        let [speed, place, before] =
            [speed, place, place_before].map(|it| as_typed(it.abs()).copysign(it.into()));
        let sweep = (place - before) * step.clock.settings.steps_per_second();
        let (elapsed, frames_per_second) = if self.is_wired {
            (place - 1.0, sweep)
        } else {
            // As with a mesh, frame 1 shows the first file.
            let time = step.clock.time();
            let time = if time > 0.0 { (time - 1.0 / self.fps).max(0.0) } else { time };
            let seconds = place + time * speed + f64::from(added.0) + f64::from(added.1);
            (seconds * self.rate, (speed + sweep) * self.rate)
        };
        let haste = (frames_per_second / self.own_rate) as f32;
        if !(elapsed.is_finite() && haste.is_finite()) {
            Err(Misfit::Moment)
        } else if self.loops {
            // The last frame has a turn of its own.
            Ok((elapsed - ((elapsed + ROUNDING) / (span + 1.0)).floor() * (span + 1.0), haste))
        } else {
            let is_held = span > 0.0 && !(-ROUNDING..span + ROUNDING).contains(&elapsed);
            Ok((elapsed, if is_held { 0.0 } else { haste }))
        }
    }
}

/// Removes the particles that have gone, and adds those that have come.
struct Arrive {
    playing: Playing,
    stream: u32,
}

impl Action for Arrive {
    type Takes = Arguments;

    fn run(
        &self,
        step: &mut Step,
        (runs, cache, moment, _): Given<Arguments>,
    ) -> Result<(), Fault> {
        let tally = step.memory.get::<Tally>();
        // After an edit it takes over whatever cloud there is.
        let has_record = std::mem::replace(&mut tally.ticks, runs.into()) == 1;
        let born = std::mem::replace(&mut tally.serial, step.cloud.born());
        if !runs {
            return Ok(step.cloud.grow(0, 0).map(drop)?);
        } else if born != step.cloud.born() && (has_record || step.clock.elapsed == 0) {
            return Err(Misfit::Births(step.cloud.name().into()).into());
        }
        let (elapsed, _) = self.playing.find(step, moment, cache.span())?;
        let frame = cache.frame_before(elapsed)?;
        let rows = step.cloud.take_ids(&frame.ids, step.particle_limit)?;
        let key = |&id: &u64| hash::pair(id as u32, self.stream ^ (id >> 32) as u32);
        let keys = Vec::from_iter(step.cloud.ids()[rows.clone()].iter().map(key));
        write(step.cloud, KEY, rows, |index| keys[index]);
        Ok(())
    }
}

/// Puts the particles in order, and gives them their values.
struct Fill {
    playing: Playing,
    holdings: Arc<[Holding]>,
}

impl Action for Fill {
    type Takes = Arguments;

    fn run(&self, step: &mut Step, given: Given<Arguments>) -> Result<(), Fault> {
        let (runs, cache, moment, scale) = given;
        if !runs {
            return Ok(());
        }
        step.cloud.sort_by_id()?;
        if !(scale.is_normal() && scale > 0.0) {
            return Err(Misfit::Scale(scale).into());
        }
        let (elapsed, haste) = self.playing.find(step, moment, cache.span())?;
        let mut frame = cache.at(elapsed, self.playing.own_rate)?;
        frame.hasten(haste);
        frame.convert(scale, self.playing.is_z_up);
        fill(step.cloud, frame, &self.holdings)
    }
}

/// What the frame lacks goes back to the value that a newborn has.
fn fill(cloud: &mut Cloud, mut frame: Frame, holdings: &[Holding]) -> Result<(), Fault> {
    let rows = 0..cloud.len();
    for Holding { name, ty, is_array } in holdings {
        if *is_array {
            let found = frame.arrays.extract_if(.., |of| of.elements.name == *name).next();
            let arrays = match found {
                Some(ArrayAttribute { elements, lengths }) => {
                    Arrays::of_lengths(lengths.into_iter())?.holding(*ty, elements.columns)
                }
                None => no_arrays(rows.len(), *ty)?,
            };
            cloud.set_arrays(name, arrays);
        } else if let Some(stored) = cloud.attribute(name).cloned() {
            let columns = cloud.columns_mut(stored.columns());
            match frame.find(name) {
                Some(attribute) => write_attribute(cloud, attribute, rows.clone()),
                None => (stored.columns().zip(stored.initial.words()))
                    .for_each(|(column, word)| columns[column].fill(word)),
            }
        }
    }
    Ok(())
}

fn no_arrays(rows: usize, ty: Type) -> Result<Arrays, TooLong> {
    let layout = Arrays::of_lengths(std::iter::repeat_n(0, rows))?;
    Ok(layout.holding(ty, vec![Vec::new(); ty.components().len()]))
}
