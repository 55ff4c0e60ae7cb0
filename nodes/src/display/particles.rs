//! Drawing a cloud's particles: as shapes, or as copies of a mesh.

use std::sync::{Arc, LazyLock};

use floe_graph_core::base::limits;
use floe_graph_core::geometry::{Mesh, shapes};
use floe_graph_core::io::import::{Model, Pose};
use glam::{IVec2, Vec3};

use crate::prelude::*;
use crate::scene::{Layer, Look, Shape, Showing, Texture};

const SHAPES: [&str; 9] =
    ["point", "sphere", "square", "soft", "sprite", "arrow", "streak", "ring", "cube"];
const MOST_POSES: i32 = 64;

pub fn draw_particles() -> NodeType {
    let about = "Shows the cloud's particles. Use several for layers, such as a glow and a core. A \
        cloud with no draw node shows as points.";
    let aliases = ["Set Particle Shape", "Renderer", "Sprite", "Billboard", "Motion Blur"];
    let node = &mut NodeType::new("draw_particles", "Draw Particles", about).aliases(&aliases);
    let about = "Squares, sprites, arrows and cubes turn with the orientation; streaks follow the \
        velocity.";
    let shape = Port::choice("shape", &SHAPES, about).input(node);
    let about = "The full width. Where nothing sets it, points and streaks are 3 pixels wide.";
    let size = Port::scalar("size", about).least(0).or_attribute("size").input(node);
    let colour = colour().input(node);
    let about = "Additive particles add their light, as flames and sparks do.";
    let blend = Port::choice("blend", &["normal", "additive"], about).input(node);
    let mask = shown().input(node);
    let about = "The least width in the picture, so that small particles still show.";
    let min_pixels = Port::scalar("min_pixels", about).label("Least Pixels");
    let min_pixels = min_pixels.least(0).range(0, 10).per_step(node);
    let about = "For streaks: how much of the particle's way shows.";
    let streak =
        Port::scalar("streak", about).least(0).default(0.05).range(0, 0.5).unit("s").per_step(node);
    let image = Port::image("image", "For sprites: the picture.").per_step(node);
    let about = "For sprites: how many frames lie across the picture.";
    let columns = Port::integer("columns", about).least(1).default(1).range(1, 16).per_step(node);
    let about = "For sprites: how many frames lie down it.";
    let rows = Port::integer("rows", about).least(1).default(1).range(1, 16).per_step(node);
    let about = "For sprites: how far through the frames: 0 is the start of the first, 1 the end \
        of the last, and then it goes round again.";
    let phase = Port::scalar("phase", about).range(0, 1).input(node);
    node.answers(move |cx| match size.read_if_given(cx)? {
        Some(size) => Ok(size),
        None => Ok(f32::from(!["point", "streak"].contains(&&*shape.read(cx)?)).into()),
    });
    node.runs(move |cx| {
        DRAWS.make(cx);
        let mut showing = Showing::default();
        let (name, additive) = (shape.read(cx)?, blend.read(cx)? == "additive");
        let (least, streak) = (showing.once(cx, min_pixels)?, showing.once(cx, streak)?);
        let size = showing.each(cx, size)?;
        let mut look = Look { size, ..showing.particles(cx, colour, mask)? };
        let mut sprite = None;
        if name == "sprite" {
            // A life's frames end on the bounds between a flipbook's, and so each shows its middle.
            let half_a_frame = (0.5 / cx.settings().fps) as f32;
            let phase = time::younger_by(cx, half_a_frame, |cx| phase.read(cx))?;
            look.phase = Some(showing.keep(cx, "phase", phase.into())?);
            let grid = [showing.once(cx, columns)?, showing.once(cx, rows)?];
            sprite = Some((showing.once(cx, image)?, grid));
        }
        showing.show(cx, move |canvas| {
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
            let least = canvas.get(&least).filter(|&least| least > 0.0);
            canvas.add(Layer { additive, min_pixels: least.unwrap_or(layer.min_pixels), ..layer });
            Some(())
        })
    })
}

pub fn draw_instances() -> NodeType {
    let about = "Shows a copy of a mesh on each particle, turned by its orientation: +X is forward \
        and +Y up. Copies from a file can each play a clip at their own pace.";
    let aliases = ["Instance Shape", "Instance on Points", "Copy to Points", "Character"];
    let node = &mut NodeType::new("draw_instances", "Draw Instances", about).aliases(&aliases);
    let plain = Port::geometry("mesh", "The mesh, unless there is a File.").per_step(node);
    let file = Port::path("file", "A mesh file to take poses from, in place of Mesh.").input(node);
    let clip = Port::text("clip", "The file's animation; its first if empty.").input(node);
    let about = "How many poses of the clip to keep. Copies blend between them.";
    let count = Port::integer("poses", about).default(8).range(1, 32).fixed(node);
    let about = "How far through the clip, from 0 to 1 and round again. For a walk, the distance \
        walked over the length of a stride.";
    let phase = Port::scalar("phase", about).range(0, 1).input(node);
    let about = "What the mesh is scaled by.";
    let size = Port::scalar("size", about).least(0).or_attribute("size").input(node);
    let colour = colour().input(node);
    let mask = shown().input(node);
    node.answers(move |cx| Ok(size.read_if_given(cx)?.unwrap_or(1.0.into())));
    node.runs(move |cx| {
        DRAWS.make(cx);
        let mut showing = Showing::default();
        let (mut mesh, mut poses) = (None, None);
        if file.read(cx)?.is_empty() {
            mesh = Some(showing.once(cx, plain)?);
        } else {
            let model = cx.load(file, Model::open)?;
            let model = cx.ready(model)?;
            let bake = BakePoses { clip: clip.read(cx)?, count: count.read(cx)? };
            poses = Some(showing.made("poses", cx.build(bake, model)?));
        }
        let (size, phase) = (showing.each(cx, size)?, showing.each(cx, phase)?);
        let look = Look { size, phase, ..showing.particles(cx, colour, mask)? };
        showing.show(cx, move |canvas| {
            let poses = match &mesh {
                Some(mesh) => vec![canvas.get(mesh)?],
                None => canvas.get(poses.as_ref()?)?.to_vec(),
            };
            let layer = canvas.particles(&look, Shape::Mesh(poses));
            canvas.add(layer);
            Some(())
        })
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

pub(super) fn shown() -> PortOf<Bool> {
    Port::bool("where", "Which particles to show.").default(true)
}

/// Makes poses that are evenly spaced through a model's clip.
#[derive(Hash)]
struct BakePoses {
    clip: String,
    count: i32,
}

#[derive(Debug, thiserror::Error)]
enum NoPoses {
    #[error("it can keep 1 to {most} poses of this mesh, not {count}")]
    Count { most: usize, count: i32 },
    #[error("every file of the sequence must have the same triangles")]
    Triangles,
}

impl Builder for BakePoses {
    type Takes = Shared<Model>;
    type Makes = Vec<Arc<Mesh>>;

    fn build(&self, model: Given<Self::Takes>) -> Built<Self> {
        let clip = model.clip(&self.clip, 1.0)?;
        let most = (limits::TRIANGLES / model.mesh().positions().len()).min(MOST_POSES as usize);
        if !(1..=most as i32).contains(&self.count) {
            return Err(NoPoses::Count { most, count: self.count }.into());
        }
        let count = if clip.duration() > 0.0 { self.count } else { 1 };
        let pose =
            |at| match model.pose(clip, clip.duration() * f64::from(at) / f64::from(count))? {
                Pose::Moved(positions) => Ok(Arc::new(model.mesh().deformed(positions)?)),
                Pose::Replaced(_) => Err(NoPoses::Triangles.into()),
            };
        (0..count).map(pose).collect::<Result<Vec<_>, Fault>>().map(Made::from)
    }
}

/// A note: the node draws the cloud's particles.
const DRAWS: Note = Note("draws");

/// The least width that a cloud with no `size` is drawn at: 0 for a point or a streak.
pub fn least_size(cx: &mut NodeContext) -> Lowered<Scalar> {
    Note::all_are_in(cx);
    Ok(DRAWS.ask(cx)?.into_iter().reduce(Scalar::min).unwrap_or(0.0.into()))
}
