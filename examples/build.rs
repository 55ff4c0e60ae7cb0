//! Lists the graphs, assets and pictures in this folder for `src/lib.rs` to embed, so that adding
//! an example is only adding its file.

use std::path::Path;
use std::{env, fs, io};

/// Folders that hold code or what is built from it.
const NOT_DATA: [&str; 4] = ["examples", "src", "target", "tests"];

fn main() -> io::Result<()> {
    let folder = |name| env::var_os(name).ok_or_else(|| io::Error::other("run this with cargo"));
    let mut paths = Vec::new();
    collect(Path::new(&folder("CARGO_MANIFEST_DIR")?), "", &mut paths)?;
    paths.sort();
    let entry = |path| {
        let bytes =
            format!(r#"include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?}))"#);
        format!("File {{ path: {path:?}, bytes: {bytes} }},\n")
    };
    let entries: String = paths.iter().map(entry).collect();
    println!("cargo::rerun-if-changed=.");
    fs::write(Path::new(&folder("OUT_DIR")?).join("files.rs"), format!("&[\n{entries}]"))
}

fn collect(folder: &Path, prefix: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_code = name.ends_with(".rs") || name.ends_with(".py");
        if name.starts_with('.') || is_code || NOT_DATA.contains(&name.as_str()) {
            continue;
        }
        if entry.path().is_dir() {
            collect(&entry.path(), &format!("{prefix}{name}/"), paths)?;
        } else if name.contains('.') && !name.starts_with("Cargo.") {
            paths.push(format!("{prefix}{name}"));
        }
    }
    Ok(())
}
