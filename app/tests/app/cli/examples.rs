//! `floe examples`.

use std::fs;

use super::floe;

#[test]
fn the_examples_are_written_with_their_assets_and_a_changed_one_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    floe(folder, &["examples", "new/place"]).ok();
    for file in floe_examples::files() {
        assert_eq!(fs::read(folder.join("new/place").join(file.path)).unwrap(), file.bytes);
    }
    floe(folder, &["examples", "new/place"]).ok();

    let first = floe_examples::files().next().unwrap();
    let changed = folder.join("new/place").join(first.path);
    fs::write(&changed, "mine").unwrap();
    floe(folder, &["examples", "new/place"]).fails(1, &["differs from the example", "--force"]);
    assert_eq!(fs::read(&changed).unwrap(), b"mine");
    floe(folder, &["examples", "new/place", "--force"]).ok();
    assert_eq!(fs::read(&changed).unwrap(), first.bytes);
}

#[test]
fn every_example_meets_its_expectations_outside_the_checkout_with_no_warning() {
    let folder = tempfile::tempdir().unwrap();
    floe(folder.path(), &["examples", "."]).ok();
    let outcome = floe(folder.path(), &["test", "."]);
    assert_eq!(outcome.err, "");
    assert_eq!(outcome.ok().lines().count(), floe_examples::all().count());
}
