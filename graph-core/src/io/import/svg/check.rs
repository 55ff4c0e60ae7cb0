//! Refuses what `usvg` would pass over in silence, or could not finish.

use roxmltree::{Document, Node, NodeId, ParsingOptions};
use rustc_hash::FxHashMap;
use simplecss::{Declaration, DeclarationTokenizer, StyleSheet};
use svgtypes::{PathParser, Transform};

use crate::base::memory::{self, NoRoom};
use crate::io::error::ReadError;
use crate::io::import::words::quoted;

/// The XML parser recurses, so deeper nesting could overflow the stack.
pub const DEEPEST: usize = 256;
/// Arcs are cut into as many spans as their size asks for, without any limit.
const LARGEST: f64 = 1e9;
/// Bytes of shapes, once each `use` has been copied.
const LONGEST: usize = 256 << 20;
/// Room for the trees of elements, and for a span of a curve in every few bytes.
const BYTES_PER_BYTE: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum SvgError {
    #[error("its elements are nested more than {DEEPEST} deep")]
    TooDeep,
    #[error("its shapes, with all their copies, pass the limit of {} MiB", LONGEST >> 20)]
    TooLong,
    #[error("it is not an SVG file: {0}")]
    NotXml(#[from] roxmltree::Error),
    #[error("it cannot be drawn: {0}")]
    Undrawable(#[from] usvg::Error),
    #[error("line {0}: {1}")]
    At(u32, Fault),
    #[error(transparent)]
    NoRoom(#[from] NoRoom),
}

impl From<SvgError> for ReadError {
    fn from(error: SvgError) -> Self {
        let line = match &error {
            SvgError::At(line, _) => Some(*line as usize),
            SvgError::NotXml(cause) => Some(cause.pos().row as usize),
            _ => None,
        };
        Self { line, ..Self::new(error) }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("the path is damaged: {0}")]
    Path(svgtypes::Error),
    #[error("the shape has a size beyond {LARGEST:e}")]
    Size,
    #[error("Floe cannot apply {0}; save the drawing as plain SVG, with its transforms applied")]
    Style(String),
    #[error("it uses {0} from another file; copy that into this one")]
    Elsewhere(String),
}

pub fn parse(text: &str) -> Result<Document<'_>, SvgError> {
    if nesting(text) > DEEPEST {
        return Err(SvgError::TooDeep);
    }
    memory::ask(text.len(), BYTES_PER_BYTE)?;
    // Illustrator writes a document type. The parser never loads what one refers to.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Ok(Document::parse_with_options(text, options)?)
}

pub fn check(document: &Document) -> Result<(), SvgError> {
    // A page inside the drawing is not drawn.
    let own = document.root_element().tag_name().namespace();
    for element in document.descendants().filter(|node| node.tag_name().namespace() == own) {
        let line = || document.text_pos_at(element.range().start).row;
        check_element(element).map_err(|fault| SvgError::At(line(), fault))?;
    }
    let ids = document.descendants().filter_map(|node| Some((node.attribute("id")?, node)));
    let mut copies = Copies { ids: ids.rev().collect(), lengths: FxHashMap::default() };
    match copies.length(document.root_element(), 0)? {
        length @ ..=LONGEST => Ok(memory::ask(length, BYTES_PER_BYTE)?),
        _ => Err(SvgError::TooLong),
    }
}

fn check_element(element: Node) -> Result<(), Fault> {
    let attribute = |name| element.attribute(name).unwrap_or("");
    let is_elsewhere = |link: &&str| !link.is_empty() && !link.starts_with('#');
    let value = attribute("transform");
    check_style(Declaration { name: "transform", value, important: false })?;
    DeclarationTokenizer::from(attribute("style")).try_for_each(check_style)?;
    match element.tag_name().name() {
        "style" => {
            let sheets = element.children().filter_map(|child| child.text()).map(StyleSheet::parse);
            let rules = sheets.flat_map(|sheet| sheet.rules);
            rules.flat_map(|rule| rule.declarations).try_for_each(check_style)
        }
        "use" if let Some(link) = link(element).filter(is_elsewhere) => {
            Err(Fault::Elsewhere(quoted(link)))
        }
        "path" if attribute("d") != "none" => check_path(attribute("d")),
        "circle" | "ellipse" | "rect" => {
            let radii = ["r", "rx", "ry"].map(|name| attribute(name).parse::<svgtypes::Length>());
            let is_usable = radii.iter().flatten().all(|radius| radius.number.abs() < LARGEST);
            is_usable.then_some(()).ok_or(Fault::Size)
        }
        _ => Ok(()),
    }
}

fn check_style(Declaration { name, value, .. }: Declaration) -> Result<(), Fault> {
    let is_applied = match (name, value) {
        (_, "none" | "initial" | "unset") | ("transform-box", "view-box") => true,
        ("transform", _) => value.parse::<Transform>().is_ok(),
        ("transform-box" | "translate" | "rotate" | "scale" | "d" | "r" | "cx" | "cy", _) => false,
        _ => true,
    };
    is_applied.then_some(()).ok_or_else(|| Fault::Style(quoted(&format!("{name}: {value}"))))
}

fn check_path(data: &str) -> Result<(), Fault> {
    use svgtypes::PathSegment::*;
    let usable = |number: f64| number.abs() < LARGEST;
    let is_usable = |segment| match segment {
        EllipticalArc { rx, ry, x, y, x_axis_rotation, .. } => {
            [rx, ry, x, y, x_axis_rotation].into_iter().all(usable)
                && (rx * ry == 0.0 || usable(rx / ry) && usable(ry / rx))
        }
        MoveTo { x, y, .. }
        | LineTo { x, y, .. }
        | CurveTo { x, y, .. }
        | SmoothCurveTo { x, y, .. }
        | Quadratic { x, y, .. }
        | SmoothQuadratic { x, y, .. } => usable(x) && usable(y),
        HorizontalLineTo { x: number, .. } | VerticalLineTo { y: number, .. } => usable(number),
        ClosePath { .. } => true,
    };
    PathParser::from(data).try_for_each(|segment| {
        is_usable(segment.map_err(Fault::Path)?).then_some(()).ok_or(Fault::Size)
    })
}

fn link<'a>(element: Node<'a, '_>) -> Option<&'a str> {
    let link = element.attributes().find(|attribute| attribute.name() == "href")?;
    Some(link.value().trim())
}

/// Measures a drawing as it is once each `use` has been copied.
struct Copies<'a, 'text> {
    ids: FxHashMap<&'a str, Node<'a, 'text>>,
    lengths: FxHashMap<NodeId, usize>,
}

impl<'a, 'text> Copies<'a, 'text> {
    fn length(&mut self, element: Node<'a, 'text>, depth: usize) -> Result<usize, SvgError> {
        if let Some(&known) = self.lengths.get(&element.id()) {
            return Ok(known);
        } else if depth > DEEPEST {
            return Err(SvgError::TooDeep);
        }
        // An element that uses itself draws nothing more.
        self.lengths.insert(element.id(), 0);
        let own = ["d", "points"].map(|name| element.attribute(name).map_or(4, str::len));
        let used = link(element).filter(|_| element.has_tag_name("use"));
        let used = used.and_then(|link| self.ids.get(link.strip_prefix('#')?)).copied();
        let mut length = own[0] + own[1];
        for part in element.children().filter(Node::is_element).chain(used) {
            length = length.saturating_add(self.length(part, depth + 1)?);
        }
        self.lengths.insert(element.id(), length);
        Ok(length)
    }
}

/// How deep the tags go, without parsing them.
fn nesting(text: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for tag in text.split('<').skip(1).filter(|tag| !tag.starts_with(['!', '?'])) {
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.rsplit_once('>').is_some_and(|(inside, _)| inside.ends_with('/')) {
            depth += 1;
            deepest = deepest.max(depth);
        }
    }
    deepest
}
