//! Drawing a cloud's particles: as shapes, or as copies of a mesh.

use std::sync::{Arc, LazyLock};

use floe_graph_core::base::{Resource, limits};
use floe_graph_core::geometry::image::Image;
use floe_graph_core::geometry::{Mesh, shapes};
use floe_graph_core::io::import::{Model, Pose};
use floe_graph_core::program::{Arguments, Builder};
use glam::{IVec2, Vec3};

use crate::prelude::*;
use crate::scene::{Layer, Look, Shape, Showing, Texture};

const SHAPES: [&str; 9] =
    ["point", "sphere", "square", "soft", "sprite", "arrow", "streak", "ring", "cube"];
const MOST_POSES: i32 = 64;

pub fn draw_particles() -> NodeType {
    NodeType::new("draw_particles", "Draw Particles", "Shows the cloud's particles. Use several for layers, such as a glow and a core. A cloud with no draw node shows as points.")
        .aliases(&["Set Particle Shape", "Renderer", "Sprite", "Billboard", "Motion Blur"])
        .input(Port::choice("shape", &SHAPES, "Squares, sprites, arrows and cubes turn with the orientation; streaks follow the velocity."))
        .input(Port::scalar("size", "The full width. Where nothing sets it, points and streaks are 3 pixels wide.").least(0).or_attribute("size"))
        .input(colour())
        .input(blend())
        .input(shown())
        .input(Port::scalar("min_pixels", "The least width in the picture, so that small particles still show.").least(0).label("Least Pixels").range(0, 10))
        .input(Port::scalar("streak", "For streaks: how much of the particle's way shows.").least(0).default(0.05).range(0, 0.5).unit("s"))
        .input(Port::image("image", "For sprites: the picture."))
        .input(Port::integer("columns", "For sprites: how many frames lie across the picture.").least(1).default(1).range(1, 16))
        .input(Port::integer("rows", "For sprites: how many frames lie down it.").least(1).default(1).range(1, 16))
        .input(Port::scalar("phase", "For sprites: how far through the frames: 0 is the start of the first, 1 the end of the last, and then it goes round again.").range(0, 1))
        .executes()
        .lower(lower_particles)
}

fn lower_particles(cx: &mut NodeContext) -> Lowered {
    cx.note(DRAWS);
    let mut node = Showing::default();
    let (name, additive) = (cx.text("shape")?, cx.text("blend")? == "additive");
    let (least, streak) = (node.once::<f32>(cx, "min_pixels")?, node.once(cx, "streak")?);
    let size = node.each(cx, "size")?;
    let mut look = Look { size, ..node.particles(cx)? };
    let mut sprite = None;
    if name == "sprite" {
        // A life's frames end on the bounds between a flipbook's, and so each shows its middle.
        let half_a_frame = (0.5 / cx.settings().fps) as f32;
        let phase = cx.younger_by(half_a_frame, |cx| cx.value("phase"))?;
        look.phase = Some(node.keep(cx, "phase", phase)?);
        let grid = [node.once::<i32>(cx, "columns")?, node.once(cx, "rows")?];
        sprite = Some((node.once::<Arc<Image>>(cx, "image")?, grid));
    }
    node.show(cx, move |canvas| {
        let shape = match (name.as_str(), &sprite) {
            (_, Some((image, [columns, rows]))) => {
                let image = canvas.get(image)?;
                let grid = IVec2::new(canvas.get(columns)?, canvas.get(rows)?);
                let grid = grid.max(IVec2::ONE).as_uvec2();
                let cut = || Arc::new(Texture::new(&image, grid));
                Shape::Sprite(canvas.lister.textures.get(&image, grid, cut))
            }
            ("sphere", _) => Shape::Sphere,
            ("square", _) => Shape::Square,
            ("soft", _) => Shape::Soft,
            ("arrow", _) => Shape::Arrow,
            ("ring", _) => Shape::Ring,
            ("cube", _) => cube(),
            ("streak", _) => Shape::Streak(canvas.get(&streak)?),
            _ => Shape::Point,
        };
        let layer = canvas.particles(&look, shape);
        let min_pixels = canvas.get(&least).filter(|&least| least > 0.0);
        canvas.add(Layer { additive, min_pixels: min_pixels.unwrap_or(layer.min_pixels), ..layer });
        Some(())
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
        .input(Port::scalar("size", "What the mesh is scaled by.").least(0).or_attribute("size"))
        .input(colour())
        .input(shown())
        .executes()
        .lower(lower_instances)
}

fn lower_instances(cx: &mut NodeContext) -> Lowered {
    cx.note(DRAWS);
    let mut node = Showing::default();
    let (mut mesh, mut poses) = (None, None);
    if cx.text("file")?.is_empty() {
        mesh = Some(node.once::<Arc<Mesh>>(cx, "mesh")?);
    } else {
        let model = cx.load("file", Model::open)?;
        let model = cx.ready(Type::Geometry, model)?;
        let bake = BakePoses { clip: cx.text("clip")?, count: cx.fixed("poses")? };
        let baked = cx.build(Type::Geometry, bake, model.vars())?;
        poses = Some(node.made::<Arc<Vec<Arc<Mesh>>>>("poses", baked));
    }
    let (size, phase) = (node.each(cx, "size")?, node.each(cx, "phase")?);
    let look = Look { size, phase, ..node.particles(cx)? };
    node.show(cx, move |canvas| {
        let poses = match &mesh {
            Some(mesh) => vec![canvas.get(mesh)?],
            None => canvas.get(poses.as_ref()?)?.to_vec(),
        };
        let layer = canvas.particles(&look, Shape::Mesh(poses));
        canvas.add(layer);
        Some(())
    })
}

pub(super) fn cube() -> Shape {
    static CUBE: LazyLock<Vec<Arc<Mesh>>> =
        LazyLock::new(|| shapes::cuboid(Vec3::ONE, 1).into_iter().map(Arc::new).collect());
    Shape::Mesh(CUBE.clone())
}

pub(super) fn colour() -> PortOf<Colour> {
    Port::colour("colour", "Alpha is opacity. Values above 1 are brighter still.")
        .or_attribute("colour")
}

fn blend() -> PortOf<kind::Text> {
    Port::choice(
        "blend",
        &["normal", "additive"],
        "Additive particles add their light, as flames and sparks do.",
    )
}

pub(super) fn shown() -> PortOf<Bool> {
    Port::bool("where", "Which particles to show.").default(true)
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

/// A note: the node draws the cloud's particles.
const DRAWS: &str = "draws";

/// The least width that a cloud with no `size` is drawn at: 0 for a point or a streak.
pub fn least_size(cx: &mut NodeContext) -> Lowered<Scalar> {
    cx.knows_all_notes();
    let sizes = cx.ask(DRAWS, |cx| {
        let has_shape = cx.input_ports().iter().any(|input| input.id == "shape");
        if cx.is_given("size") {
            return cx.scalar("size");
        }
        let is_thin = has_shape && ["point", "streak"].contains(&&*cx.text("shape")?);
        Ok(if is_thin { 0.0 } else { 1.0 }.into())
    });
    let sizes: Vec<Scalar> = sizes.into_iter().collect::<Lowered<_>>()?;
    Ok(sizes.into_iter().reduce(Scalar::min).unwrap_or(0.0.into()))
}
