//! Births from a point file.

use std::sync::Arc;

use floe_graph_core::io::points::{self, PointFile, REMAINDER, Table, is_skipped};
use floe_graph_core::program::Arrays;
use glam::Vec3;

use super::birth::Birth;
use super::burst::{Burst, Timing, delay};
use super::emitter::{Emitter, catch_up};
use super::newborns::write_attribute;
use crate::prelude::*;

/// The standard attributes that point somewhere in space.
const DIRECTIONS: [&str; 4] = ["position", "velocity", "force", "normal"];

pub fn from_file() -> NodeType {
    let about = "A birth for each row of a CSV or PLY file, in order, with all its attributes.";
    let aliases = ["Import Points", "File"];
    let node = NodeType::new("emit_file", "Emit from File", about).aliases(&aliases);
    let node = &mut node.duty(Duty::Opens(&["csv"]));
    let path = Port::path("path", "A CSV or PLY file.").input(node);
    let up = Port::choice("up", &["y", "z"], "The axis that is up in the file.").input(node);
    let about = "Move the middle of the points to the origin, as a survey needs.";
    let centre = Port::bool("centre", about).fixed(node);
    let skip = Port::text("skip", "Attributes to leave out, with commas between them.").input(node);
    let timing = delay(node);
    let emitter = Emitter::new(node, "Added to the file's position, before that is rounded.");
    node.runs(move |cx| {
        let (timing, file) = (timing(cx)?, cx.load(path, points::read)?);
        let (is_z_up, is_centred) = (up.read(cx)? == "z", centre.read(cx)?);
        let mut skipped = skipped(cx, &file, path, skip)?;
        let is_moved = is_centred || emitter.position.is_given(cx);
        skipped.extend((!is_moved).then(|| REMAINDER.into()));
        let mut read = Vec::new();
        for attribute in file.table.attributes.iter().filter(|a| !skipped.contains(&a.name)) {
            let (name, ty) = (&attribute.name, attribute.ty);
            let has = attributes::declare(cx, name, ty);
            if !ty.fits(has) {
                let message = format!("the file has `{name}` as {ty}, but here it is {has}");
                return Err(path.fail(cx, message));
            }
            read.push(name.as_str());
        }
        time::prevents_loop(cx, "it emits only once");
        let burst = Burst { stream: random::stream(cx), repeats: false };
        let action = FromTable { burst, table: file.table.clone(), skipped: skipped.clone() };
        let placing = Placing { emitter, file: &file, read, is_z_up, is_centred };
        elements::emit(cx, elements::own_cloud(cx), action, timing, |cx| {
            flow::with_local(cx, Birth::Plain, |cx| {
                let in_file = cx.get("position")?;
                placing.stand_up(cx)?;
                placing.add_inputs(cx)?;
                placing.set_arrays(cx, in_file, &skipped)?;
                emitter.on_birth.run(cx);
                catch_up(cx)
            })
        })
    })
}

/// A birth for each row of a table.
struct FromTable {
    burst: Burst,
    table: Arc<Table>,
    /// Names of the attributes to leave out.
    skipped: Vec<String>,
}

impl Action for FromTable {
    type Takes = Timing;

    fn run(&self, step: &mut Step, timing: Given<Timing>) -> Result<(), Fault> {
        let rows = self.burst.fire(step, timing, self.table.rows as u64)?;
        if rows.is_empty() {
            return Ok(());
        }
        for attribute in self.table.attributes.iter().filter(|a| !self.skipped.contains(&a.name)) {
            write_attribute(step.cloud, attribute, rows.clone());
        }
        Ok(())
    }
}

type Text = Input<kind::Text>;

/// The attributes that Skip names. It must name all that cannot be read.
fn skipped(cx: &mut NodeContext, file: &PointFile, path: Text, skip: Text) -> Lowered<Vec<String>> {
    let (saved, named) = (path, skip).read(cx)?;
    let is_named = |name: &str| is_skipped(&named, name);
    if is_named("position") {
        return Err(skip.fail(cx, "positions cannot be left out"));
    }
    if let Some(column) = file.unreadable.iter().find(|column| !column.is_skipped(&named)) {
        let advice = format!("to do without it, put `{}` in Skip", column.attribute);
        return Err(path.fail(cx, format!("`{saved}`: {column}; {advice}")));
    }
    let attributes = file.table.attributes.iter().chain(file.arrays.iter().map(|of| &of.elements));
    let names = attributes.map(|attribute| attribute.name.clone());
    Ok(names.filter(|name| is_named(name)).collect())
}

/// Takes newborns from the file's space to the graph's.
struct Placing<'a> {
    emitter: Emitter,
    file: &'a PointFile,
    /// The attributes that the file gives.
    read: Vec<&'a str>,
    is_z_up: bool,
    is_centred: bool,
}

impl Placing<'_> {
    fn stand_up(&self, cx: &mut NodeContext) -> Lowered {
        if self.is_centred {
            let position: Vector = cx.get("position")?;
            cx.set("position", position - Vector::from(self.file.centre().to_array()))?;
        }
        for &name in self.read.iter().filter(|_| self.is_z_up) {
            if name == "orientation" {
                let Rotation([x, y, z, w]) = cx.get(name)?;
                cx.set(name, Rotation([x, z, -y, w]))?;
            } else if name == REMAINDER || DIRECTIONS.contains(&name) {
                let Vector([x, y, z]) = cx.get(name)?;
                cx.set(name, Vector([x, z, Scalar::from(0.0) - y]))?;
            }
        }
        Ok(())
    }

    /// A strand goes wherever its particle has, from its place `in_file`.
    fn set_arrays(&self, cx: &mut NodeContext, in_file: Vector, skipped: &[String]) -> Lowered {
        for of in self.file.arrays.iter().filter(|of| !skipped.contains(&of.elements.name)) {
            let points::Attribute { name, ty, columns } = of.elements.clone();
            let layout =
                Arrays::of_lengths(of.lengths.iter().copied()).map_err(|why| cx.fail(why))?;
            let row = elements::row(cx);
            let mut array = arrays::ready(cx, layout.holding(ty, columns), row)?;
            let position: Vector = cx.get("position")?;
            if name == "strand" && ty == Type::Vector && position.vars() != in_file.vars() {
                let Vector([x, y, z]) = Vector::from_vars(array.vars()) - in_file;
                array =
                    (position + Vector(if self.is_z_up { [x, z, -y] } else { [x, y, z] })).into();
            }
            cx.set(&name, array)?;
        }
        Ok(())
    }

    fn add_inputs(&self, cx: &mut NodeContext) -> Lowered {
        let (mut position, velocity): (Vector, Vector) = (cx.get("position")?, cx.get("velocity")?);
        let offset = self.emitter.position.read_if_given(cx)?;
        self.check_detail(cx, offset.unwrap_or(0.0.into()))?;
        // Large numbers that nearly cancel do so exactly, and leave room for the lost digits.
        let remainder = self.read.contains(&REMAINDER).then(|| cx.get(REMAINDER)).transpose()?;
        for term in offset.into_iter().chain(remainder) {
            position = position + term;
        }
        cx.set("position", position)?;
        let own = self.emitter.velocity.read_if_given(cx)?;
        cx.set("velocity", own.map_or(velocity, |own| velocity + own))
    }

    /// Refuses points that would stay so far out that rounding moves them.
    fn check_detail(&self, cx: &mut NodeContext, offset: Vector) -> Lowered {
        if self.file.far.is_none() || self.is_centred {
            return Ok(());
        }
        let [Some(x), Some(y), Some(z)] = offset.vars().map(|var| cx.fix::<f32>(var)) else {
            return Ok(());
        };
        let in_file = if self.is_z_up { Vec3::new(x, -z, y) } else { Vec3::new(x, y, z) };
        let Some(far) = self.file.loss(in_file) else { return Ok(()) };
        let Vec3 { x, y, z } = self.file.centre();
        let back = if self.is_z_up { [-x, -z, y] } else { [-x, -y, -z] }.map(|part| part + 0.0);
        let message = format!(
            "the points lie so far from the origin that rounding would move them by up to {:.3}; \
             turn on Centre, or set Position to {back:?}",
            far.error
        );
        Err(self.emitter.position.fail(cx, message))
    }
}
