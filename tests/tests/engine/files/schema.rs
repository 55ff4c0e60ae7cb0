//! The schema and the reader agree on the keys of every kind of object.

use floe_graph_core::document::format;
use serde_json::Value;

use super::EVERY_KEY;

/// The keys that the reader offers in place of one that it does not know.
fn offered(refusal: format::Error) -> Vec<String> {
    let refusal = refusal.to_string();
    let (_, keys) = refusal.split_once("use one of ").unwrap();
    sorted(keys.split(", "))
}

fn described(definition: &str) -> Vec<String> {
    let schema = format::schema();
    sorted(schema["$defs"][definition]["properties"].as_object().unwrap().keys())
}

fn sorted(keys: impl Iterator<Item = impl Into<String>>) -> Vec<String> {
    let mut keys: Vec<String> = keys.map(Into::into).collect();
    keys.sort();
    keys
}

#[test]
fn the_schema_describes_exactly_the_keys_that_are_read() {
    for (definition, pointer) in [
        ("effect_file", ""),
        ("settings", "/settings"),
        ("parameter", "/parameters/speed"),
        ("keyframe", "/parameters/speed/keys/0"),
        ("change", "/parameters/mesh/changes/0"),
        ("event", "/events/0"),
        ("node", "/nodes/ants"),
        ("compound", "/compounds/push"),
        ("port", "/compounds/push/inputs/0"),
        ("layout", "/layout"),
        ("frame", "/layout/frames/0"),
        ("course", "/layout/wires/0"),
    ] {
        let mut file: Value = serde_json::from_str(EVERY_KEY).unwrap();
        file.pointer_mut(pointer).unwrap()["zzz"] = 0.into();
        let refusal = format::parse(file.to_string().as_bytes()).unwrap_err();
        assert_eq!(offered(refusal), described(definition), "{definition}");
    }
    let refusal = format::parse_compound(br#"{ "floe": 1, "zzz": 0 }"#).unwrap_err();
    assert_eq!(offered(refusal), described("compound_file"));
}
