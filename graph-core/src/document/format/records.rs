//! The one statement of the format: every key of every kind of object. Reading, writing and the
//! JSON Schema all follow from it. It knows the shape of a file, and not the node library.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::fields::Field;
use super::form::Set::{Block, OneLine};
use super::form::{Comments, Form, choice, comment, flag, literal, named, number, quoted};
use super::form::{single, text, whole};
use super::record::{Key, Part, Record};
use super::{CompoundFile, VERSION, comments, spelling};
use crate::base::limits::{FRAMES, SUBSTEPS};
use crate::base::types::Type;
use crate::document::{
    Anchor, Change, Compound, Course, Document, Ease, Event, Frame, Graph, Handle, Key as Keyframe,
    Layout, Literal, Node, Parameter, Port, Settings, Source,
};

/// The keys of a type, each as `field: form, "meaning";`. A key has its field's name unless `as`
/// gives another, and any word in brackets is a method of [`Key`].
macro_rules! keys {
    ($of:ty; $($field:ident $(as $name:literal)? $([$need:ident])?: $form:expr, $doc:expr;)*) => {
        vec![$(
            Key::new([$($name,)? stringify!($field)][0], $form, $doc)$(.$need())?
                .within::<$of>((|it| &it.$field, |it| &mut it.$field))
        ),*]
    };
}

/// For text editors, and for programs that write graphs.
pub fn schema() -> Value {
    let value =
        json!({ "type": ["boolean", "number", "string", "array"], "items": named("value") });
    let definitions = [
        EFFECT_FILE.definition(),
        COMPOUND_FILE.definition(),
        COMPOUND.definition(),
        SETTINGS.definition(),
        PARAMETER.definition(),
        KEYFRAME.definition(),
        CHANGE.definition(),
        EVENT.definition(),
        NODE.definition(),
        PORT.definition(),
        LAYOUT.definition(),
        FRAME.definition(),
        COURSE.definition(),
        ("value", value),
    ];
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A Floe graph or compound",
        "anyOf": [named(EFFECT_FILE.name), named(COMPOUND_FILE.name)],
        "$defs": Value::from_iter(definitions),
    })
}

pub(super) static EFFECT_FILE: LazyLock<Record<Document>> = LazyLock::new(|| {
    let parameters = PARAMETER.form().map_under(Block, |name, _, comments| {
        comment(comments, &Anchor::Item("parameters", name.into()))
    });
    let events = EVENT.form().list(Block).then(|all, _| all.sort_by_key(|event| event.frame));
    let mut keys = head::<Document>((|it| &it.compounds, |it| &mut it.compounds));
    keys.extend(keys! { Document;
        description: text(), "A few sentences for the gallery.";
        settings: SETTINGS.form(), "Time and randomness.";
        parameters: parameters, "By name: what --set or a host program can change.";
        clouds [always_written]: texts(), "The ids of the cloud nodes, in running order.";
        events: events, "Recorded input, which a run replays.";
    });
    keys.extend(graph_keys::<Document>((|it| &it.graph, |it| &mut it.graph)));
    Record {
        read_in: &["floe", "$schema", "nodes", "layout", "clouds", "events", "*", "compounds"],
        written_in: &["*", "nodes", "compounds", "events", "layout"],
        set: Block,
        graph: |document| Some(&document.graph),
        finish: |document, given, _| {
            let roots = document.graph.nodes.iter().filter(|(_, node)| node.is_cloud());
            if !given.has("clouds") {
                document.clouds = roots.map(|(id, _)| id.clone()).collect();
            }
            // With one cloud, the running order goes without saying.
            if document.clouds.len() > 1 {
                given.require("clouds");
            }
        },
        ..Record::new("effect_file", "the file", Document::default(), keys)
    }
});

pub(super) static COMPOUND_FILE: LazyLock<Record<CompoundFile>> = LazyLock::new(|| {
    let mut keys = head::<CompoundFile>((|it| &it.nested, |it| &mut it.nested));
    for key in compound_keys() {
        keys.push(key.within::<CompoundFile>((|it| &it.compound, |it| &mut it.compound)));
    }
    Record {
        read_in: &["*", "compounds"],
        written_in: &["*", "compounds", "layout"],
        set: Block,
        graph: |file| Some(&file.compound.graph),
        ..Record::new("compound_file", "the file", CompoundFile::default(), keys)
    }
});

static COMPOUND: LazyLock<Record<Compound>> = LazyLock::new(|| Record {
    set: Block,
    graph: |compound| Some(&compound.graph),
    ..Record::new("compound", "compound `{}`", Compound::default(), compound_keys())
});

/// The keys that both kinds of file have.
fn head<T: 'static>(part: Part<T, BTreeMap<String, Compound>>) -> Vec<Key<T>> {
    let version = whole(1, VERSION);
    let compounds = COMPOUND.form().map_under(Block, |_, compound, _| {
        comment(&compound.graph.layout.comments, &Anchor::Start)
    });
    let meaning = "By name. A node uses one through the type compound:NAME.";
    vec![
        Key::unkept("floe", version, VERSION.to_string(), "The format's version.").required(),
        Key::unkept("$schema", text(), String::new(), "For text editors. Saving drops it."),
        Key::new("compounds", compounds, meaning).within(part),
    ]
}

fn compound_keys() -> Vec<Key<Compound>> {
    let mut keys = keys! { Compound;
        title: text(), "The name in menus.";
        description: text(), "What it does.";
        aliases: texts(), "Other names that the search knows it by.";
        inputs: ports("inputs"), "A node of the type inputs gives these inside.";
        outputs [always_written]: ports("outputs"),
            "A node of the type outputs takes these inside.";
    };
    keys.extend(graph_keys::<Compound>((|it| &it.graph, |it| &mut it.graph)));
    keys
}

fn graph_keys<T: 'static>(part: Part<T, Graph>) -> Vec<Key<T>> {
    let read = |field: Field| {
        if field.key.is_empty() || field.key.contains(['.', '/']) {
            let advice = "one that is not empty and has no `.` or `/`";
            field.fault(format!("node `{:.40}` needs another id: {advice}", field.key));
        }
        NODE.read(field)
    };
    let nodes = Form { read: Box::new(read), ..NODE.form() }
        .map_under(Block, |_, node, _| comments::spell(&node.comment))
        .then(|nodes, _| spelling::respell(nodes))
        .with("propertyNames", json!({ "pattern": "^[^./]+$" }));
    let keys = keys! { Graph;
        nodes [always_written]: nodes, "By id.";
        layout: LAYOUT.form(), "Never affects a result.";
    };
    keys.into_iter().map(|key| key.within(part)).collect()
}

static SETTINGS: LazyLock<Record<Settings>> = LazyLock::new(|| {
    let usual = Settings::default();
    let above_zero = |fps: Field| {
        Some(fps.number()?).filter(|&rate| rate > 0.0).or_else(|| fps.wanted("a number above 0"))
    };
    let fps = Form { read: Box::new(above_zero), ..number() }.with("exclusiveMinimum", 0);
    let whole = |least, most, usual: u32| whole(least, most).with("default", usual);
    let keys = keys! { Settings;
        first_frame: whole(1, FRAMES, usual.first_frame), "The first frame shown or written.";
        last_frame: whole(1, FRAMES, usual.last_frame), "The last frame simulated.";
        fps: fps.with("default", usual.fps), "Frames in a second.";
        substeps: whole(1, SUBSTEPS, usual.substeps), "Steps in a frame.";
        pre_roll: whole(0, FRAMES, usual.pre_roll), "Frames simulated before frame 1.";
        seed: whole(0, u32::MAX, usual.seed), "Chooses the random numbers.";
        loop_period: whole(0, FRAMES, usual.loop_period),
            "Frames until births and randomness repeat.";
    };
    Record { read_in: &["fps", "*"], ..Record::new("settings", "`settings`", usual, keys) }
});

static PARAMETER: LazyLock<Record<Parameter>> = LazyLock::new(|| {
    let keyframes = KEYFRAME.form().list(Block);
    let keyframes = keyframes.then(|all, _| all.sort_by(|a, b| a.frame.total_cmp(&b.frame)));
    let changes = CHANGE.form().list(Block).then(|all, _| all.sort_by_key(|change| change.frame));
    let keys = keys! { Parameter;
        ty as "type" [required]: types(|&ty| Literal::zero(ty).is_some()), "The value's type.";
        value [always_written]: literal(), "The value, unless there are keys.";
        range: number().array().optional(), "The slider's ends.";
        description: text(), "What it changes.";
        keys: keyframes, "Keyframes.";
        changes: changes, "What a host program set during play.";
        is_private as "private": flag(), "It only holds an input's keys, and goes with them.";
    };
    Record {
        finish: |Parameter { ty, value, .. }, given, field| match Literal::zero(*ty) {
            _ if given.has("value") => {}
            Some(zero) => *value = zero,
            None => {
                field.fault(format!("parameter `{:.40}` cannot be of the type {ty}", field.key))
            }
        },
        ..Record::new("parameter", "parameter `{}`", Parameter::new(Type::Scalar, 0.into()), keys)
    }
});

static KEYFRAME: LazyLock<Record<Keyframe>> = LazyLock::new(|| {
    let keys = keys! { Keyframe;
        frame [required]: number(), "When.";
        value [required]: literal(), "The value then.";
        ease: choice(&Ease::NAMES), "How it goes on to the next key.";
        slopes: literal().array().optional(),
            "For a curve: the change in a frame on arriving, and on leaving. Smooth if left out.";
    };
    let blank = Keyframe::new(0.0, 0.into(), Ease::default());
    Record::new("keyframe", "a keyframe", blank, keys)
});

static CHANGE: LazyLock<Record<Change>> = LazyLock::new(|| {
    let keys = keys! { Change;
        frame [required]: whole(1, u32::MAX), "The first frame that has the value.";
        value [required]: literal(), "It replaces the parameter's value and keys.";
    };
    Record::new("change", "a change", Change { frame: 1, value: 0.into() }, keys)
});

static EVENT: LazyLock<Record<Event>> = LazyLock::new(|| {
    let keys = keys! { Event;
        frame [required]: whole(0, u32::MAX), "The frame whose first substep sees it.";
        name [required]: text(), "click, key:NAME, or any name that a host program chooses.";
        position: single().array(), "Where.";
        value: single(), "How much.";
    };
    Record::new("event", "an event", Event::default(), keys)
});

static NODE: LazyLock<Record<Node>> = LazyLock::new(|| {
    let keys = keys! { Node;
        ty as "type" [required]: text(), "An id that `floe nodes` lists, or compound:NAME.";
        label: text(), "Shown in place of the type's title.";
        muted: flag(), "A muted node does nothing.";
        stream: whole(0, u32::MAX).optional(), "Its random stream; a hash of its id if left out.";
        values: literal().map(OneLine), "By input: a typed-in value.";
        parameters: text().map(OneLine), "By input: a parameter's name.";
        wires: wires().map(OneLine), "By input: NODE or NODE.OUTPUT; a list for an execute port.";
    };
    // Format 1 could name a built-in compound's version, of which there was only ever one.
    Record { retired: &["version"], ..Record::new("node", "node `{}`", Node::default(), keys) }
});

static PORT: LazyLock<Record<Port>> = LazyLock::new(|| {
    let handle = choice(&[
        (Handle::Position, "position"),
        (Handle::Direction, "direction"),
        (Handle::Radius, "radius"),
        (Handle::Size, "size"),
    ]);
    let keys = keys! { Port;
        id [required]: text().with("minLength", 1), "What wires refer to.";
        ty as "type" [required]: types(|_| true), "What it carries.";
        label: text(), "Made from the id if left out.";
        description: text(), "The tooltip.";
        default: literal().optional(), "Its value when it is given none.";
        attribute: text().optional(), "An attribute that it reads when it is given nothing.";
        range: number().array().optional(), "The slider's ends.";
        least: number().optional(), "A lower value is refused.";
        unit: text(), "Shown beside the value.";
        choices: texts(), "The options of a choice.";
        handle: handle.optional(), "How the viewport drags it.";
    };
    let blank = Port { default: None, ..Port::new("", Type::Scalar, "") };
    Record { written_in: &["*", "description"], ..Record::new("port", "a port", blank, keys) }
});

static LAYOUT: LazyLock<Record<Layout>> = LazyLock::new(|| {
    let courses = COURSE.form().list(Block).then(|all, _| {
        all.sort_by(|a, b| a.wire().cmp(&b.wire()));
        all.dedup_by(|a, b| a.wire() == b.wire());
    });
    let keys = keys! { Layout;
        positions: point().map(Block), "Top left corners, by node id.";
        frames: FRAME.form().list(Block), "Comments drawn round nodes.";
        wires: courses, "The wires that are named links, or have reroute points.";
    };
    Record { set: Block, ..Record::new("layout", "`layout`", Layout::default(), keys) }
});

static COURSE: LazyLock<Record<Course>> = LazyLock::new(|| {
    let keys = keys! { Course;
        from [required]: text(), "The id of the node that the wire leaves.";
        to [required]: text(), "The id of the node that it enters.";
        port [required]: text(), "The input there.";
        name: text(), "Shown at both ends, in place of a line.";
        via: point().list(OneLine), "The points that it passes.";
    };
    Record::new("course", "a wire of `layout`", Course::default(), keys)
});

static FRAME: LazyLock<Record<Frame>> = LazyLock::new(|| {
    let keys = keys! { Frame;
        title: text(), "The heading.";
        text: text(), "The comment.";
        nodes: texts(), "The ids of the nodes within.";
    };
    Record::new("frame", "a frame", Frame::default(), keys)
});

fn point() -> Form<[i32; 2]> {
    let read = |field: Field| Some(field.number()?.round() as i32);
    Form::new(number().schema, read, |x: &i32, _| x.to_string()).array()
}

fn ports(side: &'static str) -> Form<Vec<Port>> {
    let read = move |list: Field| {
        let mut ids = BTreeSet::new();
        list.list(|field| {
            let port = PORT.read(field)?;
            if port.id.is_empty() || !ids.insert(port.id.clone()) {
                field.fault(format!("each of the `{side}` needs an id of its own"));
            }
            Some(port)
        })
    };
    let write = move |port: &Port, comments: &Comments| {
        comment(comments, &Anchor::Item(side, port.id.clone())) + &PORT.write(port)
    };
    Form { read: Box::new(read), ..Form { write: Box::new(write), ..PORT.form() }.list(Block) }
}

fn wires() -> Form<Vec<Source>> {
    let read = |field: Field| {
        let is_list = field.value.as_array().is_some();
        let all = if is_list { field.list(Field::text)? } else { vec![field.text()?] };
        (!all.is_empty()).then(|| all.iter().map(|source| source.as_str().into()).collect())
    };
    let write = |sources: &Vec<Source>, _: &Comments| {
        let spelt = sources.iter().map(|source| quoted(&source.to_string()));
        if sources.len() > 1 { OneLine.out('[', spelt, ']') } else { spelt.collect() }
    };
    Form::new(json!({ "type": ["string", "array"], "items": text().schema }), read, write)
}

/// Any can be read, so that a wrong one gets a message of its own.
fn types(allowed: fn(&Type) -> bool) -> Form<Type> {
    let schema = json!({ "enum": Value::from_iter(Type::all().filter(allowed).map(Type::name)) });
    let names = Type::all().map(|ty| (ty, ty.name())).chain([(Type::Colour, "color")]);
    let names = Vec::from_iter(names);
    Form::new(schema, move |field| field.choice(&names), |ty, _| quoted(ty.name()))
}

fn texts() -> Form<Vec<String>> {
    text().list(OneLine)
}
