use super::{DRIFT, floe, folder_with};

#[test]
fn explain_lists_each_pass_with_its_nodes_its_code_and_its_time() {
    let folder = folder_with(&[("drift.floe", DRIFT)]);
    let listed = floe(folder.path(), &["explain", "drift.floe", "--json"]);
    let listed: serde_json::Value = serde_json::from_str(&listed.out).unwrap();
    let stages = listed["stages"].as_array().unwrap();
    let moves =
        |stage: &&serde_json::Value| stage["nodes"].as_array().unwrap().contains(&"move".into());
    let pass = stages.iter().find(moves).unwrap();
    assert_eq!(pass["kind"], "pass");
    assert!(pass["what"].as_str().unwrap().contains("sets position"), "{pass}");
    assert!(pass["ms"].as_f64().unwrap() > 0.0);
    assert!(stages.iter().any(|stage| stage["kind"] == "action" && stage["nodes"][0] == "emit"));

    let text = floe(folder.path(), &["explain", "drift.floe", "--code"]).out;
    assert!(text.contains("particles in dust: 3") && text.contains("position.x = "), "{text}");
}
