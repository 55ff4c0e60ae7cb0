//! Bytes to a document. Only the file's shape is checked here: whether its nodes, ports and wires
//! make sense is the compiler's business, so that a broken graph still opens and saves.

use std::collections::{BTreeMap, BTreeSet};

use jsonc_parser::ast::{Object, Value};

use super::comments::{self, Commented};
use super::fields::{Faults, Field, Record};
use super::json::{Text, not_a_graph};
use super::{CompoundFile, Error, VERSION, migrate, spelling};
use crate::base::limits;
use crate::base::types::Type;
use crate::document::{
    Change, Compound, CompoundPort, Document, Ease, Event, Frame, Graph, Handle, Key, Layout,
    Literal, Node, Parameter, Settings, Source,
};

pub(super) const EASES: [(Ease, &str); 3] =
    [(Ease::Linear, "linear"), (Ease::Smooth, "smooth"), (Ease::Hold, "hold")];
pub(super) const HANDLES: [(Handle, &str); 3] =
    [(Handle::Position, "position"), (Handle::Direction, "direction"), (Handle::Radius, "radius")];

pub fn parse(bytes: &[u8]) -> Result<Document, Error> {
    let mix_up = "this file holds a compound, not an effect; add it to a graph in the editor";
    let (mut document, version) = parse_file(
        bytes,
        |root| is_compound(root).then_some(mix_up),
        document,
        |document| Commented {
            graph: &mut document.graph,
            compounds: &mut document.compounds,
            is_compound: false,
        },
    )?;
    document.compounds.values_mut().for_each(|compound| migrate::ports(version, compound));
    let inner = document.compounds.values_mut().map(|compound| &mut compound.graph);
    migrate::graphs(version, inner.chain([&mut document.graph]).collect(), &document.parameters);
    Ok(document)
}

pub fn parse_compound(bytes: &[u8]) -> Result<CompoundFile, Error> {
    let mix_up = "this file holds a whole effect, not a compound";
    let (mut file, version) = parse_file(
        bytes,
        |root| root.get("clouds").map(|_| mix_up),
        |file| CompoundFile {
            compound: compound(file),
            nested: file.or_default("compounds", compounds),
        },
        |file| Commented {
            graph: &mut file.compound.graph,
            compounds: &mut file.nested,
            is_compound: true,
        },
    )?;
    let compounds = file.nested.values_mut().chain([&mut file.compound]);
    let mut compounds: Vec<_> = compounds.collect();
    compounds.iter_mut().for_each(|compound| migrate::ports(version, compound));
    let graphs = compounds.into_iter().map(|one| &mut one.graph);
    migrate::graphs(version, graphs.collect(), &BTreeMap::new());
    Ok(file)
}

/// Whether a file is one for [`parse_compound`] and not for [`parse`].
pub fn holds_compound(bytes: &[u8]) -> bool {
    Text::new(bytes).is_ok_and(|text| text.root().is_ok_and(|root| is_compound(&root)))
}

fn is_compound(root: &Object) -> bool {
    root.get("clouds").is_none() && (root.get("inputs").is_some() || root.get("outputs").is_some())
}

/// What `read` makes of the file, and its format's version.
fn parse_file<T: Default>(
    bytes: &[u8],
    wrong_kind: impl FnOnce(&Object) -> Option<&'static str>,
    read: impl FnOnce(&mut Record) -> T,
    commented: impl FnOnce(&mut T) -> Commented,
) -> Result<(T, u32), Error> {
    let text = Text::new(bytes)?;
    let (root, comments) = text.root_and_comments()?;
    check_version(&text, &root)?;
    if let Some(message) = wrong_kind(&root) {
        return Err(Error::new(None, message));
    }
    check_size(&root)?;
    let (root, faults) = (Value::Object(root), Faults::new(&text));
    let value = Field::root(&root, &faults).record("the file", |file| {
        let version = file.optional("floe", |version| version.whole(1, VERSION));
        file.optional("$schema", Field::text);
        Some((read(file), version?))
    });
    let (mut value, version) = faults.or(value.unwrap_or_default())?;
    if let Value::Object(root) = &root {
        comments::attach(&text, root, &comments, commented(&mut value));
    }
    Ok((value, version))
}

/// Comes first, since nothing else in a newer file can be trusted to mean what it means now.
fn check_version(text: &Text, root: &Object) -> Result<(), Error> {
    let version = root.get("floe").ok_or_else(not_a_graph)?;
    match version.value.as_number_lit().and_then(|number| number.value.parse::<f64>().ok()) {
        Some(number) if number > VERSION.into() => Err(Error::new(
            Some(text.line(version.range.start)),
            format!(
                "the file has format version {number}, and this Floe reads up to version \
                 {VERSION}; open it with a newer Floe"
            ),
        )),
        _ => Ok(()),
    }
}

fn check_size(root: &Object) -> Result<(), Error> {
    let count =
        |graph: &Object| graph.get_object("nodes").map_or(0, |nodes| nodes.properties.len());
    let compounds = root.get_object("compounds").into_iter().flat_map(|all| &all.properties);
    let nested: usize = compounds.filter_map(|entry| entry.value.as_object()).map(count).sum();
    match count(root) + nested {
        nodes if nodes > limits::NODES => Err(Error::new(
            None,
            format!("the file has {nodes} nodes, and the limit is {}", limits::NODES),
        )),
        _ => Ok(()),
    }
}

fn document(file: &mut Record) -> Document {
    let graph = graph(file);
    let roots = graph.nodes.iter().filter(|(_, node)| node.ty == Node::CLOUD);
    let roots: Vec<String> = roots.map(|(id, _)| id.clone()).collect();
    // With one cloud, the running order goes without saying.
    let clouds = match roots.len() {
        0 | 1 => file.optional("clouds", texts),
        _ => file.required("clouds", texts),
    };
    let mut events = file.or_default("events", |list| list.list(event));
    events.sort_by_key(|event| event.frame);
    Document {
        description: file.or_default("description", Field::text),
        settings: file.or_default("settings", settings),
        parameters: file.or_default("parameters", |map| map.map(parameter)),
        clouds: clouds.unwrap_or(roots),
        graph,
        compounds: file.or_default("compounds", compounds),
        events,
    }
}

fn settings(field: Field) -> Option<Settings> {
    field.record("`settings`", |record| {
        let usual = Settings::default();
        let fps = record.optional("fps", |fps| match fps.number()? {
            rate if rate > 0.0 => Some(rate),
            _ => fps.wanted("a number above 0"),
        });
        let mut whole = |key, least, most, usual| {
            record.optional(key, |number| number.whole(least, most)).unwrap_or(usual)
        };
        Some(Settings {
            first_frame: whole("first_frame", 1, limits::FRAMES, usual.first_frame),
            last_frame: whole("last_frame", 1, limits::FRAMES, usual.last_frame),
            fps: fps.unwrap_or(usual.fps),
            substeps: whole("substeps", 1, limits::SUBSTEPS, usual.substeps),
            pre_roll: whole("pre_roll", 0, limits::FRAMES, usual.pre_roll),
            seed: whole("seed", 0, u32::MAX, usual.seed),
            loop_period: whole("loop_period", 0, limits::FRAMES, usual.loop_period),
        })
    })
}

fn parameter(field: Field) -> Option<Parameter> {
    field.record(&format!("parameter `{:.40}`", field.key), |record| {
        let ty = record.required("type", ty);
        let value = record.optional("value", Field::literal);
        let range = record.optional("range", range);
        let description = record.or_default("description", Field::text);
        let mut keys = record.or_default("keys", |list| list.list(key));
        keys.sort_by(|a, b| a.frame.total_cmp(&b.frame));
        let mut changes = record.or_default("changes", |list| list.list(change));
        changes.sort_by_key(|change| change.frame);
        let ty = ty?;
        let value = value.or_else(|| Literal::zero(ty));
        if value.is_none() {
            field.fault(format!("parameter `{:.40}` cannot be of the type {ty}", field.key));
        }
        Some(Parameter { ty, value: value?, description, range, keys, changes })
    })
}

fn key(field: Field) -> Option<Key> {
    field.record("a keyframe", |record| {
        let frame = record.required("frame", Field::number);
        let value = record.required("value", Field::literal);
        let ease = record.or_default("ease", |ease| ease.choice(&EASES));
        Some(Key { frame: frame?, value: value?, ease })
    })
}

fn change(field: Field) -> Option<Change> {
    field.record("a change", |record| {
        let frame = record.required("frame", |frame| frame.whole(1, u32::MAX));
        let value = record.required("value", Field::literal);
        Some(Change { frame: frame?, value: value? })
    })
}

fn event(field: Field) -> Option<Event> {
    field.record("an event", |record| {
        let frame = record.required("frame", |frame| frame.whole(0, u32::MAX));
        let name = record.required("name", Field::text);
        let position = record.or_default("position", |list| list.array(Field::single));
        let value = record.or_default("value", Field::single);
        Some(Event { frame: frame?, name: name?, position, value })
    })
}

fn compounds(field: Field) -> Option<BTreeMap<String, Compound>> {
    field.map(|one| one.record(&format!("compound `{:.40}`", one.key), |keys| Some(compound(keys))))
}

fn compound(record: &mut Record) -> Compound {
    Compound {
        title: record.or_default("title", Field::text),
        description: record.or_default("description", Field::text),
        aliases: record.or_default("aliases", texts),
        inputs: record.or_default("inputs", ports),
        outputs: record.or_default("outputs", ports),
        graph: graph(record),
    }
}

fn ports(field: Field) -> Option<Vec<CompoundPort>> {
    let mut ids = BTreeSet::new();
    field.list(|field| {
        let port = port(field)?;
        if port.id.is_empty() || !ids.insert(port.id.clone()) {
            field.fault(format!("each of the `{}` needs an id of its own", field.key));
        }
        Some(port)
    })
}

fn port(field: Field) -> Option<CompoundPort> {
    field.record("a port", |record| {
        let (id, ty) = (record.required("id", Field::text), record.required("type", ty));
        Some(CompoundPort {
            label: record.or_default("label", Field::text),
            description: record.or_default("description", Field::text),
            default: record.optional("default", Field::literal),
            attribute: record.optional("attribute", Field::text),
            range: record.optional("range", range),
            least: record.optional("least", Field::number),
            unit: record.or_default("unit", Field::text),
            choices: record.or_default("choices", texts),
            handle: record.optional("handle", |handle| handle.choice(&HANDLES)),
            id: id?,
            ty: ty?,
        })
    })
}

fn graph(record: &mut Record) -> Graph {
    let mut nodes = record.or_default("nodes", |map| map.map(node));
    spelling::respell(&mut nodes);
    Graph { nodes, layout: record.or_default("layout", layout) }
}

fn node(field: Field) -> Option<Node> {
    let what = format!("node `{:.40}`", field.key);
    if field.key.is_empty() || field.key.contains(['.', '/']) {
        field
            .fault(format!("{what} needs another id: one that is not empty and has no `.` or `/`"));
    }
    field.record(&what, |record| {
        let ty = record.required("type", Field::text);
        // Format 1 could name a built-in compound's version, of which there was only ever one.
        record.skip("version");
        Some(Node {
            label: record.or_default("label", Field::text),
            comment: String::new(),
            muted: record.or_default("muted", Field::flag),
            stream: record.optional("stream", |stream| stream.whole(0, u32::MAX)),
            values: record.or_default("values", |map| map.map(Field::literal)),
            parameters: record.or_default("parameters", |map| map.map(Field::text)),
            wires: record.or_default("wires", |map| map.map(wires)),
            ty: ty?,
        })
    })
}

fn wires(field: Field) -> Option<Vec<Source>> {
    let sources = if field.is_list() { texts(field)? } else { vec![field.text()?] };
    (!sources.is_empty()).then(|| sources.iter().map(|source| source.as_str().into()).collect())
}

fn layout(field: Field) -> Option<Layout> {
    let position = |list: Field| Some(list.array(Field::number)?.map(|x| x.round() as i32));
    field.record("`layout`", |record| {
        Some(Layout {
            positions: record.or_default("positions", |map| map.map(position)),
            frames: record.or_default("frames", |list| list.list(frame)),
            comments: BTreeMap::new(),
        })
    })
}

fn frame(field: Field) -> Option<Frame> {
    field.record("a frame", |record| {
        Some(Frame {
            title: record.or_default("title", Field::text),
            text: record.or_default("text", Field::text),
            nodes: record.or_default("nodes", texts),
        })
    })
}

fn ty(field: Field) -> Option<Type> {
    let names = Type::all().map(|ty| (ty, ty.name())).chain([(Type::Colour, "color")]);
    field.choice(&names.collect::<Vec<_>>())
}

fn range(field: Field) -> Option<[f64; 2]> {
    field.array(Field::number)
}

fn texts(field: Field) -> Option<Vec<String>> {
    field.list(Field::text)
}
