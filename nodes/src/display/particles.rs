//! Drawing a cloud's particles: as shapes, as copies of a mesh, or as cells.

use std::sync::Arc;

use floe_graph_core::exec::{Arguments, Builder, Resource};
use floe_graph_core::geometry::Mesh;
use floe_graph_core::import::{Model, Pose};
use floe_graph_core::limits;
use floe_graph_core::types::Context;

use crate::prelude::*;

const SHAPES: [&str; 9] =
    ["point", "sphere", "square", "soft", "sprite", "arrow", "streak", "ring", "cube"];
const MOST_POSES: i32 = 64;

pub fn draw_particles() -> NodeType {
    NodeType::new("draw_particles", "Draw Particles", "Shows the cloud's particles. Use several for layers, such as a glow and a core. A cloud with no draw node shows as points.")
        .aliases(&["Set Particle Shape", "Renderer", "Sprite", "Billboard", "Motion Blur"])
        .input(Port::choice("shape", &SHAPES, "Squares, sprites, arrows and cubes turn with the orientation; streaks follow the velocity."))
        .input(Port::scalar("size", "The full width. Where nothing sets it, points and streaks are 3 pixels wide.").or_attribute("size"))
        .input(colour())
        .input(blend())
        .input(shown())
        .input(Port::scalar("min_pixels", "The least width in the picture, so that small particles still show.").label("Least Pixels").range(0, 10))
        .input(Port::scalar("streak", "For streaks: how much of the particle's way shows.").default(0.05).range(0, 0.5).unit("s"))
        .input(Port::image("image", "For sprites: the picture."))
        .input(Port::integer("columns", "For sprites: how many frames lie across the picture.").default(1).range(1, 16))
        .input(Port::integer("rows", "For sprites: how many frames lie down it.").default(1).range(1, 16))
        .input(Port::scalar("phase", "For sprites: how far through the frames, from 0 to 1 and round again.").range(0, 1))
        .executes()
        .lower(|cx| {
            let mut each = vec!["size", "colour"];
            let mut once = vec!["shape", "blend", "min_pixels", "streak"];
            if cx.text("shape")? == "sprite" {
                each.push("phase");
                once.extend(["image", "columns", "rows"]);
            }
            publish(cx, "draw_particles", &each, &once, Vec::new())
        })
}

pub fn draw_instances() -> NodeType {
    NodeType::new("draw_instances", "Draw Instances", "Shows a copy of a mesh on each particle, turned by its orientation: +X is forward and +Y up. Copies from a file can each play a clip at their own pace.")
        .aliases(&["Instance Shape", "Instance on Points", "Copy to Points", "Character"])
        .input(Port::geometry("mesh", "The mesh, unless there is a File."))
        .input(Port::path("file", "A mesh file to take poses from, in place of Mesh."))
        .input(Port::text("clip", "The file's animation; its first if empty."))
        .input(Port::integer("poses", "How many poses of the clip to keep. Copies blend between them.").default(8).range(1, 32))
        .input(Port::scalar("phase", "How far through the clip, from 0 to 1 and round again. For a walk, the distance walked over the length of a stride.").range(0, 1))
        .input(Port::scalar("size", "What the mesh is scaled by.").or_attribute("size"))
        .input(colour())
        .input(shown())
        .executes()
        .lower(|cx| {
            let mesh = if cx.text("file")?.is_empty() {
                ("mesh", cx.per_step("mesh")?)
            } else {
                let model = cx.load("file", Model::open)?;
                let model = cx.ready(Type::Geometry, model)?;
                let bake = BakePoses { clip: cx.text("clip")?, count: cx.fixed("poses")? };
                ("poses", cx.build(Type::Geometry, bake, model.vars())?)
            };
            publish(cx, "draw_instances", &["size", "colour", "phase"], &[], vec![mesh])
        })
}

pub fn draw_cells() -> NodeType {
    NodeType::new(
        "draw_cells",
        "Draw Cells",
        "Shows grains and walls as crisp squares, or in a 3D grid as cubes.",
    )
    .aliases(&["Pixels", "Voxels"])
    .input(Port::grid("grid", "The grid that they lie in."))
    .input(colour())
    .input(shown())
    .input(
        Port::colour("wall_colour", "Of the walls. With an alpha of 0 they are hidden.")
            .default([0.16, 0.17, 0.21, 1.0]),
    )
    .input(
        Port::colour("backdrop", "Fills a 2D grid, behind the grains, and outlines a 3D one.")
            .default([0.016, 0.019, 0.028, 1.0]),
    )
    .executes()
    .lower(|cx| {
        publish(cx, "draw_cells", &["colour"], &["grid", "wall_colour", "backdrop"], Vec::new())
    })
}

fn colour() -> Port {
    Port::colour("colour", "Alpha is opacity. Values above 1 are brighter still.")
        .or_attribute("colour")
}

fn blend() -> Port {
    Port::choice(
        "blend",
        &["normal", "additive"],
        "Additive particles add their light, as flames and sparks do.",
    )
}

fn shown() -> Port {
    Port::bool("where", "Which particles to show.").default(true)
}

/// Publishes the inputs `once` as they are, and each of `each` as one value or else as the name of
/// the attribute that holds it. An input that reads its own attribute is left out.
fn publish(
    cx: &mut NodeContext,
    kind: &'static str,
    each: &[&'static str],
    once: &[&'static str],
    mut fields: Vec<(&'static str, Value)>,
) -> Lowered {
    for &port in once {
        fields.push((port, cx.per_step(port)?));
    }
    for &port in each {
        if cx.is_given(port) {
            let value = cx.value(port)?;
            fields.push((port, keep(cx, port, value)?));
        }
    }
    // A Set cannot reach particles that an If has left out. So those that are shown note the
    // frame, and whatever draws them looks for that.
    let (shown, frame) = (cx.live() & cx.bool("where")?, cx.frame());
    let shown_in = shown.to_int() * frame;
    fields.push(("shown_in", keep(cx, "where", shown_in.into())?));
    cx.publish_when(true.into(), kind, fields)
}

/// A value that differs between particles goes into a hidden attribute, and this gives its name.
fn keep(cx: &mut NodeContext, port: &str, value: Value) -> Lowered<Value> {
    if value.context() <= Context::Step {
        return Ok(value);
    }
    let name = format!(".draw {:08x} {port}", cx.stream());
    cx.set(&name, value)?;
    cx.constant(name.as_str(), Type::Text)
}

/// Makes a `Vec<Arc<Mesh>>` of poses that are evenly spaced through a model's clip.
#[derive(Debug)]
struct BakePoses {
    clip: String,
    count: i32,
}

impl Builder for BakePoses {
    fn build(&self, arguments: Arguments, _: Option<&Resource>) -> Result<Resource, String> {
        let model = arguments.resource::<Model>(0);
        let clip = model.clip(&self.clip, 1.0).map_err(|error| error.to_string())?;
        let most = (limits::TRIANGLES / model.mesh().positions().len()).min(MOST_POSES as usize);
        if !(1..=most as i32).contains(&self.count) {
            return Err(format!("it can keep 1 to {most} poses of this mesh, not {}", self.count));
        }
        let count = if clip.duration() > 0.0 { self.count } else { 1 };
        let pose = |index| {
            let seconds = clip.duration() * f64::from(index) / f64::from(count);
            match model.pose(clip, seconds).map_err(|error| error.to_string())? {
                Pose::Moved(positions) => model
                    .mesh()
                    .deformed(positions)
                    .map(Arc::new)
                    .map_err(|error| error.to_string()),
                Pose::Replaced(_) => {
                    Err("every file of the sequence must have the same triangles".into())
                }
            }
        };
        (0..count).map(pose).collect::<Result<Vec<Arc<Mesh>>, _>>().map(Resource::new)
    }
}
