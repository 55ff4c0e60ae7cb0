//! The JSON Schema of the format, for text editors and for programs that write graphs. Like the
//! reader, it knows the shape of a file and not the node library.

use serde_json::{Value, json};

use super::VERSION;
use super::read::{EASES, HANDLES};
use crate::base::limits;
use crate::base::types::Type;
use crate::document::{Literal, Settings};

pub fn schema() -> Value {
    let head = [
        ("floe", "The format's version.", whole(1, VERSION)),
        ("$schema", "For text editors. Saving drops it.", text()),
        (
            "compounds",
            "By name. A node uses one through the type compound:NAME.",
            map(named("compound")),
        ),
    ];
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A Floe graph or compound",
        "anyOf": [named("effect_file"), named("compound_file")],
        "$defs": {
            "effect_file": record(&["floe"], [&head[..], &effect_keys(), &graph_keys()].concat()),
            "compound_file": record(&["floe"], [&head[..], &compound_keys(), &graph_keys()].concat()),
            "compound": record(&[], [&compound_keys()[..], &graph_keys()].concat()),
            "settings": settings(),
            "parameter": parameter(),
            "keyframe": keyframe(),
            "change": change(),
            "event": event(),
            "node": node(),
            "port": port(),
            "layout": layout(),
            "frame": frame(),
            "value": { "type": ["boolean", "number", "string", "array"], "items": named("value") },
        },
    })
}

/// A key, what it means, and the schema of its value.
type Key = (&'static str, &'static str, Value);

fn effect_keys() -> [Key; 5] {
    [
        ("description", "A few sentences for the gallery.", text()),
        ("settings", "Time and randomness.", named("settings")),
        (
            "parameters",
            "By name: what --set or a host program can change.",
            map(named("parameter")),
        ),
        ("clouds", "The ids of the cloud nodes, in running order.", list(text())),
        ("events", "Recorded input, which a run replays.", list(named("event"))),
    ]
}

fn compound_keys() -> [Key; 5] {
    [
        ("title", "The name in menus.", text()),
        ("description", "What it does.", text()),
        ("aliases", "Other names that the search knows it by.", list(text())),
        ("inputs", "A node of the type inputs gives these inside.", list(named("port"))),
        ("outputs", "A node of the type outputs takes these inside.", list(named("port"))),
    ]
}

fn graph_keys() -> [Key; 2] {
    let mut nodes = map(named("node"));
    nodes["propertyNames"] = json!({ "pattern": "^[^./]+$" });
    [("nodes", "By id.", nodes), ("layout", "Never affects a result.", named("layout"))]
}

fn settings() -> Value {
    let usual = Settings::default();
    let whole = |least, most, usual: u32| {
        let mut schema = whole(least, most);
        schema["default"] = usual.into();
        schema
    };
    let fps = json!({ "type": "number", "exclusiveMinimum": 0, "default": usual.fps });
    let frames = |least, usual| whole(least, limits::FRAMES, usual);
    let keys = [
        ("first_frame", "The first frame shown or written.", frames(1, usual.first_frame)),
        ("last_frame", "The last frame simulated.", frames(1, usual.last_frame)),
        ("fps", "Frames in a second.", fps),
        ("substeps", "Steps in a frame.", whole(1, limits::SUBSTEPS, usual.substeps)),
        ("pre_roll", "Frames simulated before frame 1.", frames(0, usual.pre_roll)),
        ("seed", "Chooses the random numbers.", whole(0, u32::MAX, usual.seed)),
        ("loop_period", "Frames until births and randomness repeat.", frames(0, usual.loop_period)),
    ];
    record(&[], keys)
}

fn parameter() -> Value {
    let keys = [
        ("type", "The value's type.", types(|&ty| Literal::zero(ty).is_some())),
        ("value", "The value, unless there are keys.", named("value")),
        ("range", "The slider's ends.", numbers(2)),
        ("description", "What it changes.", text()),
        ("keys", "Keyframes.", list(named("keyframe"))),
        ("changes", "What a host program set during play.", list(named("change"))),
    ];
    record(&["type"], keys)
}

fn keyframe() -> Value {
    let keys = [
        ("frame", "When.", json!({ "type": "number" })),
        ("value", "The value then.", named("value")),
        ("ease", "How it goes on to the next key.", json!({ "enum": EASES.map(|ease| ease.1) })),
    ];
    record(&["frame", "value"], keys)
}

fn change() -> Value {
    let keys = [
        ("frame", "The first frame that has the value.", whole(1, u32::MAX)),
        ("value", "It replaces the parameter's value and keys.", named("value")),
    ];
    record(&["frame", "value"], keys)
}

fn event() -> Value {
    let keys = [
        ("frame", "The frame whose first substep sees it.", whole(0, u32::MAX)),
        ("name", "click, key:NAME, or any name that a host program chooses.", text()),
        ("position", "Where.", numbers(3)),
        ("value", "How much.", json!({ "type": "number" })),
    ];
    record(&["frame", "name"], keys)
}

fn node() -> Value {
    let wires = json!({ "type": ["string", "array"], "items": text() });
    let keys = [
        ("type", "An id that `floe nodes` lists, or compound:NAME.", text()),
        ("label", "Shown in place of the type's title.", text()),
        ("muted", "A muted node does nothing.", json!({ "type": "boolean" })),
        ("stream", "Its random stream; a hash of its id if left out.", whole(0, u32::MAX)),
        ("values", "By input: a typed-in value.", map(named("value"))),
        ("parameters", "By input: a parameter's name.", map(text())),
        ("wires", "By input: NODE or NODE.OUTPUT; a list for an execute port.", map(wires)),
    ];
    record(&["type"], keys)
}

fn port() -> Value {
    let keys = [
        ("id", "What wires refer to.", json!({ "type": "string", "minLength": 1 })),
        ("type", "What it carries.", types(|_| true)),
        ("label", "Made from the id if left out.", text()),
        ("description", "The tooltip.", text()),
        ("default", "Its value when it is given none.", named("value")),
        ("attribute", "An attribute that it reads when it is given nothing.", text()),
        ("range", "The slider's ends.", numbers(2)),
        ("least", "A lower value is refused.", json!({ "type": "number" })),
        ("unit", "Shown beside the value.", text()),
        ("choices", "The options of a choice.", list(text())),
        ("handle", "How the viewport drags it.", json!({ "enum": HANDLES.map(|one| one.1) })),
    ];
    record(&["id", "type"], keys)
}

fn layout() -> Value {
    let keys = [
        ("positions", "Top left corners, by node id.", map(numbers(2))),
        ("frames", "Comments drawn round nodes.", list(named("frame"))),
    ];
    record(&[], keys)
}

fn frame() -> Value {
    let keys = [
        ("title", "The heading.", text()),
        ("text", "The comment.", text()),
        ("nodes", "The ids of the nodes within.", list(text())),
    ];
    record(&[], keys)
}

fn record(required: &[&str], keys: impl IntoIterator<Item = Key>) -> Value {
    let described = |(key, meaning, mut schema): Key| {
        schema["description"] = meaning.into();
        (key, schema)
    };
    let properties: Value = keys.into_iter().map(described).collect();
    json!({ "type": "object", "required": required, "additionalProperties": false, "properties": properties })
}

fn named(definition: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{definition}") })
}

fn map(values: Value) -> Value {
    json!({ "type": "object", "additionalProperties": values })
}

fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

fn text() -> Value {
    json!({ "type": "string" })
}

fn whole(least: u32, most: u32) -> Value {
    json!({ "type": "integer", "minimum": least, "maximum": most })
}

fn numbers(count: usize) -> Value {
    json!({ "type": "array", "items": { "type": "number" }, "minItems": count, "maxItems": count })
}

fn types(allowed: fn(&Type) -> bool) -> Value {
    json!({ "enum": Type::all().filter(allowed).map(Type::name).collect::<Vec<_>>() })
}
