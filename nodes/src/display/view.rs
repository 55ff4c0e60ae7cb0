//! The camera and the background. Where there are several, the last to run counts.

use floe_graph_core::base::rotations;
use floe_graph_core::io::import::CameraTrack;
use glam::{DVec3, Vec2};

use crate::prelude::*;
use crate::scene::{Camera, Canvas, Showing};

/// The ports for depth of field.
#[derive(Clone, Copy)]
struct Lens([Input<kind::PerStep<Scalar>>; 2]);

impl Lens {
    fn ports(node: &mut NodeType, otherwise: &str) -> Self {
        let about = "The width of the lens, for depth of field. A 50 mm lens at f/2 has 0.025.";
        let aperture = Port::scalar("aperture", about).least(0).range(0, 0.5).per_step(node);
        let about = format!("How far ahead things are sharp. At 0, as far as {otherwise}.");
        Self([aperture, Port::scalar("focus", &about).least(0).range(0, 20).per_step(node)])
    }

    /// Gives what makes a camera the scene's, with this lens.
    fn read(
        self,
        cx: &mut NodeContext,
        showing: &mut Showing,
    ) -> Lowered<impl Fn(&mut Canvas, Camera) -> Option<()> + use<>> {
        let both = [showing.once(cx, self.0[0])?, showing.once(cx, self.0[1])?];
        Ok(move |canvas: &mut Canvas, mut camera: Camera| {
            let usable = |input| canvas.get(input).filter(|it: &f32| it.is_finite());
            (camera.aperture, camera.focus) = (usable(&both[0])?.max(0.0), usable(&both[1])?);
            canvas.scene.camera = Some(camera);
            Some(())
        })
    }
}

pub fn camera() -> NodeType {
    let about =
        "Where a 3D effect is seen from. With no camera, a picture frames the whole effect.";
    let node = NodeType::new("camera", "Camera", about).aliases(&["Depth of Field", "Lens"]);
    let node = &mut node.duty(Duty::Views {
        eye: "position",
        target: "target",
        angle: "field_of_view",
        roll: "roll",
        parallel: "orthographic",
    });
    let position = Port::vector("position", "The eye.")
        .default([3, 2, 6])
        .handle(Handle::Position)
        .per_step(node);
    let target = Port::vector("target", "The point in the middle of the picture.")
        .handle(Handle::Position)
        .per_step(node);
    let about = "From the bottom of the picture to the top.";
    let field_of_view = Port::scalar("field_of_view", about).label("Field of View");
    let field_of_view = field_of_view.default(35).range(5, 120).unit("°").per_step(node);
    let about = "No perspective: everything is as large as it would be at the target.";
    let orthographic = Port::bool("orthographic", about).per_step(node);
    let about = "How far it is turned about its line of sight, anticlockwise.";
    let roll = Port::scalar("roll", about).range(-180, 180).unit("°").per_step(node);
    let lens = Lens::ports(node, "the target");
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let (eye, target) = (showing.once(cx, position)?, showing.once(cx, target)?);
        let fov = showing.once(cx, field_of_view)?;
        let (parallel, roll) = (showing.once(cx, orthographic)?, showing.once(cx, roll)?);
        let look_through = lens.read(cx, &mut showing)?;
        showing.show(cx, move |canvas| {
            let fov = canvas.get(&fov).filter(|fov| fov.is_finite())?;
            let mut camera = Camera::looking(canvas.get(&eye)?, canvas.get(&target)?, fov);
            if canvas.get(&parallel)? {
                camera = Camera::orthographic(camera.target, camera.rotation, camera.extent);
            }
            let roll = canvas.get(&roll).filter(|roll| roll.is_finite())?;
            camera.rotation *= rotations::about(DVec3::Z, roll.to_radians().into()).as_quat();
            look_through(canvas, camera)
        })
    })
}

pub fn camera_2d() -> NodeType {
    let about = "Shows a rectangle of the XY plane, all of it in a picture of any shape. Later \
        draw nodes and later particles lie over earlier ones.";
    let node = NodeType::new("camera_2d", "2D Camera", about).aliases(&["Stage"]);
    let node = &mut node.duty(Duty::Frames { centre: "centre", width: "width", height: "height" });
    let centre = Port::vector("centre", "The middle of the rectangle.").per_step(node);
    let width = Port::scalar("width", "Of the rectangle.").least(0).default(16).per_step(node);
    let height = Port::scalar("height", "Of the rectangle.").least(0).default(9).per_step(node);
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let centre = showing.once(cx, centre)?;
        let (width, height) = (showing.once(cx, width)?, showing.once(cx, height)?);
        showing.show(cx, move |canvas| {
            let extent = Vec2::new(canvas.get(&width)?, canvas.get(&height)?).abs();
            canvas.scene.camera = Some(Camera::flat(canvas.get(&centre)?.truncate(), extent));
            Some(())
        })
    })
}

pub fn camera_from_file() -> NodeType {
    let about = "Looks through a camera of a glTF file as it moves, to match a shot from another \
        program.";
    let node = &mut NodeType::new("camera_from_file", "Camera from File", about);
    let path = Port::path("path", "A .gltf or .glb file.").input(node);
    let name = Port::text("name", "The camera's object; the first if empty.").input(node);
    let about = "The moment of the file's animation. Left alone, it is the frame's.";
    let time = Port::scalar("time", about).unit("s").per_step(node);
    let lens = Lens::ports(node, "the origin is");
    node.runs(move |cx| {
        let (track, own) = (cx.load(path, CameraTrack::open)?, name.read(cx)?);
        track.at(&own, 0.0).map_err(|why| name.fail(cx, why))?;
        let mut showing = Showing::default();
        let time = time.is_given(cx).then(|| showing.once(cx, time)).transpose()?;
        if track.is_animated() && time.is_none() {
            time::prevents_loop(cx, "a camera's animation need not fit the loop");
        }
        let track = showing.made("track", cx.ready(track)?);
        let look_through = lens.read(cx, &mut showing)?;
        showing.show(cx, move |canvas| {
            let seconds =
                time.as_ref().map_or(Some(canvas.seconds()), |it| canvas.get(it).map(f64::from));
            let camera = canvas.get(&track)?.at(&own, seconds?).ok()?;
            look_through(canvas, camera.into())
        })
    })
}

pub fn background() -> NodeType {
    let node = &mut NodeType::new("background", "Background", "What lies behind the effect.")
        .aliases(&["World", "Ground Grid", "Pixel Art"]);
    let about = "With an alpha of 0, pictures are transparent.";
    let colour = Port::colour("colour", about).default([0.008, 0.009, 0.013, 1.0]).per_step(node);
    let ground =
        Port::bool("ground", "Whether a 3D picture shows a grid on the ground.").per_step(node);
    let ground_height =
        Port::scalar("ground_height", "Where the ground is along Y.").per_step(node);
    let crisp = Port::bool("crisp", "No anti-aliasing and no smoothing of sprites, for pixel art.")
        .per_step(node);
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let (colour, crisp) = (showing.once(cx, colour)?, showing.once(cx, crisp)?);
        let (ground, height) = (showing.once(cx, ground)?, showing.once(cx, ground_height)?);
        showing.show(cx, move |canvas| {
            canvas.scene.background = canvas.get(&colour)?;
            canvas.scene.crisp = canvas.get(&crisp)?;
            canvas.scene.ground = canvas.get(&ground)?;
            canvas.scene.ground_height = canvas.get(&height)?;
            Some(())
        })
    })
}
