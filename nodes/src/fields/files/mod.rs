//! Volume from File.

use floe_graph_core::base::extras;
use floe_graph_core::io::vdb::{Grid, Volumes};
use glam::Vec3;

use crate::prelude::*;

/// The names of vector grids that hold no direction, in lower case.
const COLOURS: [&str; 5] = ["cd", "color", "colour", "albedo", "rgb"];

pub fn nodes() -> Vec<NodeType> {
    vec![volume_from_file()]
}

fn volume_from_file() -> NodeType {
    let about = "Reads a grid of an OpenVDB file, at any point. Set a field's attribute to it, or \
        steer particles by it.";
    let aliases = ["OpenVDB", "VDB", "Import Volume", "File", "Field from File"];
    let node = NodeType::new("volume_from_file", "Volume from File", about).aliases(&aliases);
    let node = &mut node.duty(Duty::Opens(&["vdb"]));
    let about = "The file. #### in its name stands for the numbers of a sequence.";
    let path = Port::path("path", about).input(node);
    let about = "Its name; empty for `density`, or failing that for the first.";
    let grid = Port::text("grid", about).input(node);
    let position =
        Port::vector("position", "Where.").or_attribute("position").deferred().input(node);
    let about = "Multiplies the file's units, in its vectors and a level set's distances too.";
    let scale = Port::scalar("scale", about).default(1).least(0).range(0.001, 10).per_step(node);
    let up = Port::choice("up", &["y", "z"], "The axis that is up in the file.").input(node);
    let about = "Of a sequence, whose first file is at 1. Between two files it blends them. Left \
        alone, the graph's own frame.";
    let frame = Port::scalar("frame", about).default(1).per_step(node);
    let about = "Repeat a sequence, or hold its last file.";
    let play = Port::choice("play", &["loop", "once"], about).input(node);
    let about = "A scalar or a vector, blended between the nearest voxels. Far from any, it is the \
        grid's background.";
    let value = Port::any("value", about).output(node);
    let about = "Of a box round the grid's active voxels. Wire these three to a Field to fit it.";
    let centre = Port::vector("centre", about).output(node);
    let size = Port::vector("size", "Of that box.").output(node);
    let voxel = Port::scalar("voxel", "The shortest side of one.").output(node);
    node.lowers(move |cx| {
        extras::need("OpenVDB").map_err(|why| path.fail(cx, why))?;
        let (volumes, name) = (cx.load(path, Volumes::open)?, grid.read(cx)?);
        let (name, is_vector) = volumes.describe(&name).map_err(|why| grid.fail(cx, why))?;
        let (name, is_sequence) = (name.to_owned(), volumes.span() > 0.0);
        let is_colour =
            COLOURS.iter().any(|end| name.to_lowercase().rsplit('_').next() == Some(end));
        let frame = match frame.read_if_given(cx)? {
            _ if !is_sequence => 1.0.into(),
            Some(frame) => frame,
            None => {
                time::prevents_loop(cx, "a sequence of volumes need not fit the loop");
                time::frame(cx).to_scalar()
            }
        };
        let (loops, is_z_up) = (play.read(cx)? == "loop", up.read(cx)? == "z");
        let (volumes, scale) = (cx.ready(volumes)?, scale.read(cx)?);
        let moment = cx.build(Choose { name, loops }, (volumes, frame, scale))?;
        let upright = |Vector([x, y, z])| Vector(if is_z_up { [x, z, -y] } else { [x, y, z] });

        let (middle, extent, width, is_level_set): (Vector, Vector, Scalar, Bool) =
            cx.query("Extent", moment, |moment| {
                let (grid, bounds) = (&moment.grid, moment.grid.bounds());
                let later = moment.later.as_ref().map(|(later, _)| later.bounds());
                let bounds = later.map_or(bounds, |later| later.union(bounds));
                (bounds.centre(), bounds.size(), grid.voxel(), grid.is_level_set)
            });
        centre.give(cx, upright(middle) * scale)?;
        size.give(cx, upright(extent).map(Scalar::abs) * scale)?;
        voxel.give(cx, width * scale)?;
        if !value.is_read(cx) {
            return Ok(());
        }
        let Vector([x, y, z]) = position.read(cx)? / scale;
        let in_file = Vector(if is_z_up { [x, -z, y] } else { [x, y, z] });
        let found: Vector =
            cx.query("SampleVolume", (moment, in_file), |(moment, at)| moment.sample(at));
        let found = match (is_vector, is_colour) {
            (true, true) => found.into(),
            (true, false) => (upright(found) * scale).into(),
            (false, _) => (found.0[0] * is_level_set.select(scale, 1.0.into())).into(),
        };
        value.give(cx, found)
    })
}

/// A grid, and the share of the way to the next file's.
struct Moment {
    grid: Grid,
    later: Option<(Grid, f32)>,
}

impl Moment {
    fn sample(&self, position: Vec3) -> Vec3 {
        let value = self.grid.sample(position);
        self.later
            .as_ref()
            .map_or(value, |(later, share)| value.lerp(later.sample(position), *share))
    }
}

#[derive(Hash)]
struct Choose {
    name: String,
    loops: bool,
}

#[derive(Debug, thiserror::Error)]
enum Misfit {
    #[error("the scale is {0}; it must be above 0")]
    Scale(f32),
    #[error("the frame is {0}; it must be a finite number")]
    Frame(f32),
}

impl Builder for Choose {
    type Takes = (Shared<Volumes>, Scalar, Scalar);
    type Makes = Moment;

    fn build(&self, (volumes, frame, scale): Given<Self::Takes>) -> Built<Self> {
        if !(scale.is_normal() && scale > 0.0) {
            return Err(Misfit::Scale(scale).into());
        } else if !frame.is_finite() {
            return Err(Misfit::Frame(frame).into());
        }
        // The last file has a turn of its own.
        let (elapsed, period) = (f64::from(frame) - 1.0, volumes.span() + 1.0);
        let rounds = if self.loops { ((elapsed + 1e-3) / period).floor() } else { 0.0 };
        let (grid, later) = volumes.at(&self.name, elapsed - rounds * period)?;
        Ok(Moment { grid, later }.into())
    }
}
