//! Writing files: through links, under long names, and several together.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use floe_graph_core::base::disk::{Batch, Numbered, write_atomically};

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o7777
}

fn names(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names = Vec::from_iter(names.map(|name| name.into_string().unwrap()));
    names.sort();
    names
}

fn write_in_a_batch(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let mut batch = Batch::default();
    let written = batch.write(path, |out| out.write_all(bytes)).and_then(|()| batch.commit());
    written.map_err(|error| error.cause)
}

type Writer = fn(&Path, &[u8]) -> std::io::Result<()>;
const WRITERS: [Writer; 2] = [write_atomically, write_in_a_batch];

#[test]
fn links_to_a_file_that_is_yet_to_be_made_stay_links_and_it_gets_the_usual_permissions() {
    for write in WRITERS {
        let folder = tempfile::tempdir().unwrap();
        let at = |name| folder.path().join(name);
        fs::write(at("usual"), "").unwrap();
        symlink("second", at("first")).unwrap();
        symlink("new/../deep/file", at("second")).unwrap();
        write(&at("first"), b"text").unwrap();
        assert!(at("first").is_symlink() && at("second").is_symlink());
        assert_eq!(fs::read(at("deep/file")).unwrap(), b"text");
        assert_eq!(mode(&at("deep/file")), mode(&at("usual")));

        symlink("circle", at("circle")).unwrap();
        assert!(write(&at("circle"), b"text").is_err() && at("circle").is_symlink());
    }
}

#[test]
fn any_name_that_the_system_takes_is_written_and_keeps_its_permissions() {
    for (write, length) in WRITERS.into_iter().flat_map(|it| [1, 247, 248, 255].map(|n| (it, n))) {
        let folder = tempfile::tempdir().unwrap();
        let name = format!("{}{}", "é".repeat(length / 2), "a".repeat(length % 2));
        let path = folder.path().join(&name);
        write(&path, b"old").unwrap();
        fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
        write(&path, b"new").unwrap();
        assert_eq!((fs::read(&path).unwrap(), mode(&path)), (b"new".into(), 0o640));
        assert_eq!(names(folder.path()), [name]);
    }
}

#[test]
fn a_batch_that_fails_at_its_last_file_changes_none() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    let mut batch = Batch::default();
    for name in ["removed", "replaced"] {
        fs::write(at(name), "old").unwrap();
    }
    batch.remove(&at("removed"));
    for name in ["replaced", "made", "blocked"] {
        batch.write(&at(name), |out| out.write_all(b"new")).unwrap();
    }
    fs::create_dir(at("blocked")).unwrap();
    assert_eq!(batch.commit().unwrap_err().path, at("blocked"));
    assert_eq!(names(folder.path()), ["blocked", "removed", "replaced"]);
    assert!(["removed", "replaced"].iter().all(|name| fs::read(at(name)).unwrap() == b"old"));
}

#[test]
fn the_longest_run_of_marks_is_the_number() {
    for (pattern, seventh, thousandth) in [
        ("#.png", "7.png", "1000.png"),
        ("a##b.png", "a07b.png", "a1000b.png"),
        ("#/a_######.ply", "#/a_000007.ply", "#/a_001000.ply"),
        ("take#2_###.csv", "take#2_007.csv", "take#2_1000.csv"),
        ("a_###_take#2.csv", "a_007_take#2.csv", "a_1000_take#2.csv"),
        ("#_#.csv", "#_7.csv", "#_1000.csv"),
    ] {
        let sequence = Numbered::new(Path::new(pattern)).unwrap();
        assert_eq!([sequence.path(7), sequence.path(1000)], [seventh, thousandth].map(Path::new));
        assert_eq!(sequence.number(Path::new(seventh)), Some(7));
    }
    assert!(Numbered::new(Path::new("##/a.png")).is_none());
}
