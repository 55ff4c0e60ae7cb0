//! A file saved by another program, or typed by hand, is the same document.

use floe_graph_core::document::format;
use serde_json::Value;

use super::EVERY_KEY;

#[track_caller]
fn assert_same(bytes: impl AsRef<[u8]>) {
    assert_eq!(format::to_string(&format::parse(bytes.as_ref()).unwrap()), EVERY_KEY);
}

#[test]
fn utf_8_and_marked_utf_16_are_read_and_no_other_encoding_is_guessed() {
    let marked = format!("\u{feff}{EVERY_KEY}");
    assert_same(EVERY_KEY);
    assert_same(&marked);
    assert_same(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_same(marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    let byte = |letter| match letter {
        '“' => 0x93,
        '”' => 0x94,
        latin => latin as u8,
    };
    let unmarked = EVERY_KEY.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [EVERY_KEY.chars().map(byte).collect::<Vec<_>>(), unmarked] {
        let message = format::parse(&bytes).unwrap_err().to_string();
        assert!(message.contains("save it as UTF-8"), "{message}");
    }
    // Floe itself writes U+FFFD, for a byte of a file's name that is not UTF-8.
    assert!(format::parse("{\"floe\": 1, \"description\": \"\u{fffd}E9\"}".as_bytes()).is_ok());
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
    let mut document = format::parse(format!("// An effect.\n{text}").as_bytes()).unwrap();
    document.graph.drop_comments();
    document.compounds.values_mut().for_each(|compound| compound.graph.drop_comments());
    assert_eq!(format::to_string(&document), EVERY_KEY);
}

#[test]
fn defaults_may_be_spelt_out_and_a_lone_cloud_need_not_be_listed() {
    let spelt_out = r#""inputs", "muted": false, "label": "", "wires": { "a": [] }"#;
    let text = EVERY_KEY.replace(r#""type": "inputs""#, &format!(r#""type": {spelt_out}"#));
    assert_same(text.replace(r#""push.speed""#, r#"["push.speed"]"#));
    assert_same(EVERY_KEY.replace(r#""clouds": ["ants"],"#, ""));
}
