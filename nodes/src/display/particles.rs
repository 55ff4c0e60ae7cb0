//! Drawing a cloud's particles as simple shapes.

use std::sync::{Arc, LazyLock};

use floe_graph_core::geometry::{Mesh, shapes};
use glam::{IVec2, Vec3};

use crate::prelude::*;
use crate::scene::{Layer, Look, Shape, Showing, Texture};

const SHAPES: [&str; 9] =
    ["point", "sphere", "square", "soft", "sprite", "arrow", "streak", "ring", "cube"];

pub fn draw_particles() -> NodeType {
    let about = "Shows the cloud's particles. Use several for layers, such as a glow and a core. A \
        cloud with no draw node shows as points.";
    let aliases = ["Set Particle Shape", "Renderer", "Sprite", "Billboard", "Soft Particles"];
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
    let about = "Whether flat shapes take light and shadow, as dust and smoke do. Spheres and cubes \
        always do.";
    let lit = Port::bool("lit", about).per_step(node);
    let about = "The share of its width over which a clear or additive particle fades where it \
        meets a mesh. At 1, puffs of smoke show no edge against the ground.";
    let softness = Port::scalar("softness", about).least(0).range(0, 1).per_step(node);
    node.answers(move |cx| match size.read_if_given(cx)? {
        Some(size) => Ok(size),
        None => Ok(f32::from(!["point", "streak"].contains(&&*shape.read(cx)?)).into()),
    });
    node.runs(move |cx| {
        DRAWS.make(cx);
        let mut showing = Showing::default();
        let (name, additive) = (shape.read(cx)?, blend.read(cx)? == "additive");
        let (least, streak) = (showing.once(cx, min_pixels)?, showing.once(cx, streak)?);
        let (lit, softness) = (showing.once(cx, lit)?, showing.once(cx, softness)?);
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
            let (shaded, min_pixels) = (canvas.get(&lit)?, least.unwrap_or(layer.min_pixels));
            let softness = canvas.get(&softness).filter(|it| it.is_finite())?.max(0.0);
            canvas.add(Layer { additive, min_pixels, shaded, softness, ..layer });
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

/// A note: the node draws the cloud's particles.
pub(super) const DRAWS: Note = Note("draws");

/// The least width that a cloud with no `size` is drawn at: 0 for a point or a streak.
pub fn least_size(cx: &mut NodeContext) -> Lowered<Scalar> {
    Note::all_are_in(cx);
    Ok(DRAWS.ask(cx)?.into_iter().reduce(Scalar::min).unwrap_or(0.0.into()))
}
