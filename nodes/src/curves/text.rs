//! Text, as the outlines of its letters.

use floe_graph_core::base::extras;
use floe_graph_core::geometry::curves::Curve;
use floe_graph_core::io::font::{Block, Font, Setting};

use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "The outlines of some text, in the XY plane. Fill them with Curve Zone or Mesh from \
        Curve.";
    let aliases = ["Font", "String to Curves", "Title", "Type", "Letters"];
    let node = NodeType::new("text", "Text", about).aliases(&aliases);
    let node = &mut node.duty(Duty::Opens(&["ttf", "otf", "ttc"]));
    let text =
        Port::text("text", r"What it says. \n starts a new line.").default("Text").input(node);
    let about = "A TTF, OTF or TTC file; empty for the built-in Noto Sans Bold.";
    let path = Port::path("font", about).input(node);
    let about = "One of the faces of a collection or a variable font, such as Bold; empty for the \
        first.";
    let style = Port::text("style", about).input(node);
    let about = "The font's em. Capitals are about 0.7 of it high.";
    let size = Port::scalar("size", about).default(1).range(0.01, 10).least(0).per_step(node);
    let about = "Which part of each line lies at the origin.";
    let align = Port::choice("align", &["centre", "left", "right"], about).input(node);
    let about = "What lies at the origin's height: the middle of all the lines, the top of the \
        capitals, the first baseline or the last.";
    let anchor =
        Port::choice("anchor", &["middle", "top", "baseline", "bottom"], about).input(node);
    let about = "Added between letters, as a share of Size.";
    let letters = Port::scalar("letter_spacing", about).range(-0.2, 1).per_step(node);
    let about = "From one baseline to the next, as a share of Size.";
    let lines = Port::scalar("line_spacing", about).default(1.2).range(0.5, 3).per_step(node);
    let curve = Port::curve("curve", "A closed strand for each contour.").output(node);
    node.gives(curve, move |cx| {
        extras::need("text").map_err(|why| cx.fail(why.to_string()))?;
        let builder = Set {
            text: with_line_breaks(&text.read(cx)?),
            style: style.read(cx)?.trim().into(),
            halves_left: match &*align.read(cx)? {
                "left" => 0,
                "right" => 2,
                _ => 1,
            },
            block: match &*anchor.read(cx)? {
                "top" => Block::Top,
                "baseline" => Block::FirstBaseline,
                "bottom" => Block::LastBaseline,
                _ => Block::Middle,
            },
        };
        let check = |cx: &mut NodeContext, font: &Font| {
            font.check_style(&builder.style).map_err(|why| style.fail(cx, why))?;
            font.check_text(&builder.style, &builder.text).map_err(|why| text.fail(cx, why))
        };
        let font = if path.read(cx)?.is_empty() {
            check(cx, &Font::built_in())?;
            cx.make("BuiltInFont", (), |()| Ok(Font::built_in()))?
        } else {
            let font = cx.load(path, Font::open)?;
            check(cx, &font)?;
            cx.ready(font)?
        };
        let measures = (size, letters, lines).read(cx)?;
        cx.build(builder, (font, measures))
    })
}

/// A field of one line and a command line have no other way to hold one. `\\n` stays as `\n`.
fn with_line_breaks(typed: &str) -> String {
    Vec::from_iter(typed.split(r"\\n").map(|part| part.replace(r"\n", "\n"))).join(r"\n")
}

#[derive(Hash)]
struct Set {
    text: String,
    style: String,
    /// How many halves of a line lie left of the origin.
    halves_left: u8,
    block: Block,
}

impl Builder for Set {
    type Takes = (Shared<Font>, (Scalar, Scalar, Scalar));
    type Makes = Curve;

    fn build(
        &self,
        (font, (size, letter_spacing, line_spacing)): Given<Self::Takes>,
    ) -> Built<Self> {
        let (align, block) = (f32::from(self.halves_left) / 2.0, self.block);
        let setting = Setting { size, letter_spacing, line_spacing, align, block };
        Ok(Curve::new(font.outlines(&self.style, &self.text, setting)?)?.into())
    }
}
