//! Drawing what is long and thin: links between particles, and strands.

use crate::prelude::*;
use crate::scene::{Along, Canvas, Column, End, Layer, Look, Profile, Showing, Tape};

/// The ports that say what a strand or a link is like.
#[derive(Clone, Copy)]
struct Style {
    shape: Input<kind::Text>,
    width: Input<Scalar>,
    colour: Input<Colour>,
    blend: Input<kind::Text>,
    mask: Input<Bool>,
    pixels: Input<kind::PerStep<Scalar>>,
}

impl Style {
    fn ports(node: &mut NodeType, width: &str, colour: &str) -> Self {
        let about = "A line's width is in pixels. A ribbon faces the camera, a soft one fades to \
            its edges as a glow does, and a tube is lit.";
        let shape = Port::choice("shape", &["line", "ribbon", "soft", "tube"], about).input(node);
        let width = Port::scalar("width", width).least(0).or_attribute("size").input(node);
        let colour = Port::colour("colour", colour).or_attribute("colour").input(node);
        let about = "Additive ones add their light, as sparks and lightning do.";
        let blend = Port::choice("blend", &["normal", "additive"], about).input(node);
        let mask = super::particles::shown().input(node);
        let about = "For lines: their width in the picture.";
        let pixels = Port::scalar("pixels", about).least(0).default(1.5).range(0, 8).per_step(node);
        Self { shape, width, colour, blend, mask, pixels }
    }

    /// Gives the profile, and what gives a layer the rest of the style.
    fn read(
        self,
        cx: &mut NodeContext,
        showing: &mut Showing,
    ) -> Lowered<(Profile, impl Fn(&Canvas, Layer) -> Option<Layer> + use<>)> {
        let (shape, additive) = (self.shape.read(cx)?, self.blend.read(cx)? == "additive");
        let pixels = (shape == "line").then(|| showing.once(cx, self.pixels)).transpose()?;
        let profile = match &*shape {
            "soft" => Profile::Soft,
            "tube" => Profile::Round,
            _ => Profile::Flat,
        };
        Ok((profile, move |canvas: &Canvas, layer| {
            let layer = Layer { additive, ..layer };
            let Some(pixels) = &pixels else { return Some(layer) };
            Some(Layer { size: Column::Same(0.0), min_pixels: canvas.get(pixels)?, ..layer })
        }))
    }
}

pub fn draw_strands() -> NodeType {
    let about = "Shows each particle's `strand`, such as a trail or a hair.";
    let aliases = ["Draw Trails", "Draw Hair", "Ribbon", "Tube", "Polywire", "Curve to Mesh"];
    let node = &mut NodeType::new("draw_strands", "Draw Strands", about).aliases(&aliases);
    let style = Style::ports(
        node,
        "The full width, but for lines; it may be an array. Left alone, `strand_width` or `size`.",
        "Alpha is opacity; it may be an array. Left alone, `strand_colour` or `colour`.",
    );
    let [taper, fade] = [("taper", "width"), ("fade", "opacity")].map(|(id, of)| {
        let about = format!("The share of its {of} that it has lost by its last point.");
        Port::scalar(id, &about).range(0, 1).per_step(node)
    });
    let about = "A picture that multiplies the colour. It lies along the strand from its first \
        point, and spans its width.";
    let image = Port::image("image", about).per_step(node);
    let about = "The length that one picture covers, after which it repeats. At 0, it is stretched \
        over each strand.";
    let tile = Port::scalar("tile", about).least(0).range(0, 4).per_step(node);
    let about =
        "How many pictures it is shifted towards the last point. Wire a time to make it flow.";
    let scroll = Port::scalar("scroll", about).per_step(node);
    node.runs(move |cx| {
        // It is a problem if nothing makes a strand.
        let points = attributes::value(cx, "strand");
        if points.ty != Type::Any && !(points.is_array() && points.ty == Type::Vector) {
            return Err(cx.fail("it needs `strand` to be an array of positions, as Trail makes it"));
        }
        let mut showing = Showing::default();
        let (profile, styled) = style.read(cx, &mut showing)?;
        let (size, widths) = showing.along(cx, style.width, "strand_width")?;
        let (colour, colours) = showing.along(cx, style.colour, "strand_colour")?;
        let look = Look { size, colour, ..showing.chosen(cx, style.mask)? };
        let (taper, fade) = (showing.once(cx, taper)?, showing.once(cx, fade)?);
        let mut tape = None;
        if image.is_given(cx) {
            let (tile, scroll) = (showing.once(cx, tile)?, showing.once(cx, scroll)?);
            tape = Some((showing.once(cx, image)?, tile, scroll));
        }
        showing.show(cx, move |canvas| {
            let (taper, fade) = (canvas.get(&taper)?, canvas.get(&fade)?);
            let along =
                Along { widths: widths.as_deref(), colours: colours.as_deref(), taper, fade };
            let mut layer = canvas.strands(&look, along, profile)?;
            if let Some((image, tile, scroll)) = &tape {
                let scroll = canvas.get(scroll).filter(|scroll| scroll.is_finite())?;
                let tile = canvas.get(tile).filter(|&tile| tile > 0.0);
                layer.measure_along(tile, scroll.ceil() - scroll);
                layer.tape = Some(Tape(canvas.get(image)?));
            }
            let layer = styled(canvas, layer)?;
            canvas.add(layer);
            Some(())
        })
    })
}

pub fn draw_links() -> NodeType {
    let about = "Shows each particle as a link between the two that it names, where those end the \
        frame. One whose end is gone is left out.";
    let aliases = ["Draw Springs", "Draw Constraints", "Draw Edges", "Draw Rope", "Plexus"];
    let node = &mut NodeType::new("draw_links", "Draw Links", about).aliases(&aliases);
    let style = Style::ports(
        node,
        "The full width, but for lines. Where nothing sets it, the sizes of its two ends.",
        "Alpha is opacity. Where nothing sets it, it blends between the colours of its two ends.",
    );
    let ends = [("a", "Where it starts."), ("b", "Where it ends.")]
        .map(|(id, about)| Port::reference(id, about).or_attribute(id).input(node));
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let (profile, styled) = style.read(cx, &mut showing)?;
        let size = showing.each(cx, style.width)?;
        let look = Look { size, ..showing.particles(cx, style.colour, style.mask)? };
        let [a, b] = ends.read(cx)?;
        let mut end = |name, of: Reference| {
            showing.keep(cx, name, of.id.into()).map(|id| End { cloud: of.cloud(), id })
        };
        let ends = [end("a", a)?, end("b", b)?];
        showing.show(cx, move |canvas| {
            canvas.covered.extend(ends.iter().filter_map(|end| end.cloud));
            let layer = canvas.links(&look, &ends, profile);
            let layer = styled(canvas, layer)?;
            canvas.add(layer);
            Some(())
        })
    })
}
