//! Reads the outlines of an SVG drawing, in its user units, with y turned to point up.
//!
//! `usvg` resolves styles, units, copies and nested drawings. Like a browser it passes over what
//! it cannot read, so `check` looks first.

mod check;
mod css;

use std::ops::Range;

use check::{DEEPEST, SvgError};
use glam::{DAffine2, DVec2};
use roxmltree::Node;
use svgtypes::{Length, LengthUnit, ViewBox};
use usvg::tiny_skia_path::{PathSegment, Point};
use usvg::{FillRule, Group, ImageHrefResolver, Options, Resolvers, Transform, Tree};

use crate::geometry::curves::{Fill, Strand};

/// An outline is read whole and once, however it is painted, clipped or decorated.
const PLAIN: &str = "* { fill: black !important; stroke: none !important; marker: none !important;
    clip-path: none !important; mask: none !important; filter: none !important;
    background-color: none !important }";

/// The drawing's bottom left corner lands on the origin, if it states a size.
pub fn read(text: &str) -> Result<Vec<Strand>, SvgError> {
    outlines(text, false)
}

/// Whether any text is visible, which it is if a shape in its place would be.
pub fn shows_text(text: &str) -> Result<bool, SvgError> {
    Ok(text.contains("<text") && outlines(text, true)?.len() > outlines(text, false)?.len())
}

fn outlines(text: &str, marks_text: bool) -> Result<Vec<Strand>, SvgError> {
    let text = css::respell(text.trim_start());
    let document = check::parse(&text)?;
    check::check(&document)?;
    let root = document.root_element();
    let has_view = root.attribute("viewBox").is_some_and(|view| view.parse::<ViewBox>().is_ok());
    let height = root.attribute("height").and_then(|height| height.parse::<Length>().ok());
    let has_height = has_view || height.is_some_and(|height| height.unit != LengthUnit::Percent);

    // Without a size on paper, a view box keeps its own units.
    let is_paper = |name: &str| has_view && matches!(name, "width" | "height");
    let unwanted = root.attributes().filter(|a| is_paper(a.name()));
    let mut edits: Vec<_> = unwanted.map(|attribute| (attribute.range(), String::new())).collect();
    edits.extend(root.descendants().filter(|_| marks_text).filter_map(mark_for_text));
    let edited = edit(&text, edits);

    let options = Options {
        style_sheet: Some(PLAIN.into()),
        font_size: 16.0,
        max_depth: 2 * DEEPEST as u32,
        ..Options::default()
    };
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|_, _, _, _| None),
        resolve_string: Box::new(|_, _, _| None),
    };
    let tree = Tree::from_str(&edited, &options, &Resolvers { image_href })?;
    let height = if has_height { tree.size().height().into() } else { 0.0 };
    let upright = DAffine2::from_cols_array(&[1.0, 0.0, 0.0, -1.0, 0.0, height]);
    let mut strands = Vec::new();
    add_group(tree.root(), upright, &mut strands);
    Ok(strands)
}

/// A line to put in the place of a `text` element that has any letters.
fn mark_for_text(element: Node) -> Option<(Range<usize>, String)> {
    let has_letters =
        |node: Node| node.is_text() && node.text().is_some_and(|text| !text.trim().is_empty());
    if !element.has_tag_name("text") || !element.descendants().any(has_letters) {
        return None;
    }
    let source = element.document().input_text();
    let attributes = element.attributes().filter(|a| a.namespace().is_none() && a.name() != "d");
    let attributes: Vec<&str> = attributes.map(|attribute| &source[attribute.range()]).collect();
    Some((element.range(), format!("<path d='M0 0h1' {}/>", attributes.join(" "))))
}

/// Makes the replacements, but for any that lies within or before an earlier one.
fn edit(text: &str, edits: Vec<(Range<usize>, String)>) -> String {
    let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
    for (range, new) in edits {
        if let Some(before) = text.get(done..range.start) {
            edited.extend([before, &new]);
            done = range.end;
        }
    }
    edited + &text[done..]
}

fn add_group(group: &Group, outer: DAffine2, strands: &mut Vec<Strand>) {
    let Transform { sx, ky, kx, sy, tx, ty } = group.transform();
    let transform = outer * DAffine2::from_cols_array(&[sx, ky, kx, sy, tx, ty].map(f64::from));
    for child in group.children().iter().filter(|_| group.opacity().get() > 0.0) {
        match child {
            usvg::Node::Group(inner) => add_group(inner, transform, strands),
            usvg::Node::Path(path) if path.is_visible() => add_path(path, transform, strands),
            _ => {}
        }
    }
}

fn add_path(path: &usvg::Path, transform: DAffine2, strands: &mut Vec<Strand>) {
    let place =
        |Point { x, y }| transform.transform_point2(DVec2::new(x.into(), y.into())).extend(0.0);
    let is_even_odd = path.fill().is_some_and(|fill| fill.rule() == FillRule::EvenOdd);
    let fill = Fill { shape: strands.len() as u32, is_even_odd };
    let mut start = place(Point::zero());
    for segment in path.data().segments() {
        if let PathSegment::MoveTo(point) = segment {
            start = place(point);
            strands.push(Strand::starting_at(start).filled(fill));
        }
        let strand = strands.last_mut().expect("a path begins with a move");
        match segment {
            PathSegment::MoveTo(_) => {}
            PathSegment::LineTo(end) => strand.line_to(place(end)),
            PathSegment::QuadTo(control, end) => strand.quadratic_to(place(control), place(end)),
            PathSegment::CubicTo(a, b, end) => strand.cubic_to(place(a), place(b), place(end)),
            PathSegment::Close => strand.line_to(start),
        }
    }
}
