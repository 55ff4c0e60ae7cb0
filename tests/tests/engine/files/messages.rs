//! A file that cannot be read is told why, and on which line.

use floe_graph_core::base::problem::Problem;
use floe_graph_core::base::{NodePath, limits};
use floe_graph_core::document::format::{self, Lines};

use super::EVERY_KEY;

fn refusal(text: &str) -> String {
    format::parse(text.as_bytes()).unwrap_err().to_string()
}

fn line_of(piece: &str) -> usize {
    1 + EVERY_KEY.lines().position(|line| line.contains(piece)).unwrap()
}

#[test]
fn each_slip_gets_one_message_with_its_line_and_cause() {
    for (right, wrong, expected) in [
        (r#""muted""#, r#""mute""#, "node `later` has no key `mute`; did you mean `muted`?"),
        (r#""type": "cloud""#, r#""Type": "cloud""#, "did you mean `type`?"),
        (r#""type": "cloud", "#, "", "node `ants` needs a `type`"),
        (r#""seed""#, r#""colour""#, "use one of fps, first_frame,"),
        (r#""path""#, r#""pth""#, "`type` cannot be `pth`; did you mean `path`?"),
        (
            r#""path", "value": "assets/a cow.obj""#,
            r#""geometry""#,
            "cannot be of the type geometry",
        ),
        (r#""smooth""#, r#""cubic""#, "use one of linear, smooth, hold"),
        ("29.97", r#""29.97""#, r#"`fps` takes a number, not the text "29.97""#),
        ("29.97", "0", "`fps` takes a number above 0, not 0"),
        (r#""substeps": 3"#, r#""substeps": 2.5"#, "a whole number from 1 to 1000, not 2.5"),
        (r#""substeps": 3"#, r#""substeps": 1001"#, "a whole number from 1 to 1000, not 1001"),
        ("3e30", "3e999", "takes a finite number"),
        ("3e30", "NaN", "takes a finite number"),
        ("3e30", "null", "`rows` takes a number, true, false, text or a list, not null"),
        ("[400, 0]", "[400]", "`ants` takes a list of 2 numbers, not a list of 1"),
        (r#""later": {"#, r#""la.ter": {"#, "has no `.` or `/`"),
        (r#""later": {"#, r#""ants": {"#, "`ants` is also on line 17"),
        (r#""id": "way""#, r#""id": "speed""#, "needs an id of its own"),
        (r#""Push""#, "“Push”", "use straight quotes"),
        ("assets/a", r"assets\a", "write paths with forward slashes"),
        (
            r#""floe": 2"#,
            r#""floe": 3, "more": {}"#,
            "version 3, and this Floe reads up to version 2",
        ),
        (r#"  "events""#, "<<<<<<< HEAD\n", "merge-conflict marker"),
    ] {
        for line_end in ["\n", "\r\n"] {
            let message = refusal(&EVERY_KEY.replacen(right, wrong, 1).replace('\n', line_end));
            assert!(message.starts_with(&format!("line {}: ", line_of(right))), "{message}");
            assert!(message.contains(expected) && !message.contains('\n'), "{message}");
        }
    }
}

#[test]
fn every_fault_is_reported_in_line_order() {
    let text = EVERY_KEY.replace("\"frames\"", "\"frams\"").replace("\"fps\"", "\"fsp\"");
    let faults = format::parse(text.as_bytes()).unwrap_err().faults;
    let lines: Vec<_> = faults.iter().map(|fault| fault.line.unwrap()).collect();
    assert_eq!(lines, [line_of("\"fps\""), line_of("\"frames\"")]);
}

#[test]
fn a_file_of_another_kind_is_named_as_such() {
    for (text, expected) in [
        (" \n", "the file is empty"),
        ("v 0 0 0\n", "not a Floe graph"),
        ("```json\n{ \"floe\": 2 }\n```\n", "Markdown fence"),
        ("[1, 2]", "not a Floe graph"),
        (r#"{ "asset": {} }"#, "not a Floe graph"),
        (r#"{ "floe": 1, "outputs": [] }"#, "holds a compound"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (&EVERY_KEY[..EVERY_KEY.len() - 3], "cut short"),
    ] {
        assert!(refusal(text).contains(expected), "{text}: {}", refusal(text));
    }
    let message = format::parse_compound(EVERY_KEY.as_bytes()).unwrap_err().to_string();
    assert!(message.contains("a whole effect"), "{message}");
}

#[test]
fn too_many_nodes_values_brackets_or_bytes_are_refused() {
    let nodes: String = (0..=limits::NODES).map(|id| format!("\"{id}\":{{}},")).collect();
    assert!(refusal(&format!(r#"{{"floe":1,"nodes":{{{nodes}}}}}"#)).contains("limit is 100000"));
    assert!(refusal(&format!("{{\"a\":[{}]}}", "0,".repeat(5_000_000))).contains("values"));
    assert!(refusal(&format!("{{\"a\":{}", "[".repeat(100_000))).contains("nesting"));
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::GRAPH_BYTES + 1).unwrap();
    assert!(format::load(file.path()).unwrap_err().to_string().contains("the limit is 64 MiB"));
}

#[test]
fn a_problem_is_traced_to_the_line_of_its_port_through_the_documents_compounds() {
    let text = EVERY_KEY.replace(r#""wires": { "speed""#, "\n\"wires\": { \"speed\"");
    let lines = Lines::new(text.as_bytes());
    let line = |path: &[&str], port: Option<&str>| {
        let node = NodePath(path.iter().map(|&id| id.into()).collect());
        lines.of(&Problem { node, port: port.map(String::from), message: String::new() })
    };
    let out = line_of(r#""out": {"#);
    assert_eq!(line(&["push", "out"], None), Some(out));
    assert_eq!(line(&["push", "out"], Some("speed")), Some(out + 1));
    assert_eq!(line(&["later", "within"], Some("on")), Some(line_of(r#""later": {"#)));
    assert_eq!(line(&[], None), None);
}
