//! A file saved by another program, or typed by hand, is the same document.

use floe_graph_core::format;
use serde_json::Value;

use super::EVERY_KEY;

#[track_caller]
fn assert_same(bytes: impl AsRef<[u8]>) {
    assert_eq!(format::to_string(&format::parse(bytes.as_ref()).unwrap()), EVERY_KEY);
}

#[test]
fn utf_8_utf_16_and_windows_1252_are_read_with_or_without_a_mark() {
    for text in [EVERY_KEY.to_owned(), format!("\u{feff}{EVERY_KEY}")] {
        assert_same(&text);
        assert_same(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        assert_same(text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    }
    let byte = |letter| match letter {
        '“' => 0x93,
        '”' => 0x94,
        latin => latin as u8,
    };
    assert_same(EVERY_KEY.chars().map(byte).collect::<Vec<_>>());
}

#[test]
fn line_ends_and_indentation_do_not_matter() {
    for end in ["\r\n", "\r", "", "\n\n\t"] {
        assert_same(EVERY_KEY.replace('\n', end));
    }
}

#[test]
fn the_order_of_keys_does_not_matter() {
    fn reversed(value: Value) -> Value {
        match value {
            Value::Object(map) => map.into_iter().rev().map(|(k, v)| (k, reversed(v))).collect(),
            Value::Array(list) => list.into_iter().map(reversed).collect(),
            other => other,
        }
    }
    assert_same(format!("{:#}", reversed(serde_json::from_str(EVERY_KEY).unwrap())));
}

#[test]
fn a_whole_number_may_have_a_point_or_an_exponent() {
    let text = EVERY_KEY.replace("\"floe\": 1", "\"floe\": 1.0").replace(": 90", ": 9e1");
    assert_same(text.replace("[400, 0]", "[400.2, 0.0]").replace("[0, 2]", "[0.0, 2.00]"));
}

#[test]
fn comments_and_trailing_commas_are_allowed() {
    let text = EVERY_KEY.replace(" }", ", /* why */ }").replace("\n  ]", ", // so\n  ]");
    assert_same(format!("// An effect.\n{text}"));
    assert!(format::has_comments(text.as_bytes()));
    assert!(!format::has_comments(br#"{ "floe": 1, "description": "// no /* comment */" }"#));
}

#[test]
fn defaults_may_be_spelt_out_and_a_lone_cloud_need_not_be_listed() {
    let spelt_out = r#""inputs", "muted": false, "label": "", "wires": { "a": [] }"#;
    let text = EVERY_KEY.replace(r#""type": "inputs""#, &format!(r#""type": {spelt_out}"#));
    assert_same(text.replace(r#""push.speed""#, r#"["push.speed"]"#));
    assert_same(EVERY_KEY.replace(r#""clouds": ["ants"],"#, ""));
}
