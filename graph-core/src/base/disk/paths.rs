//! Paths, and their spelling as text in a graph.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

/// In a path's text, this and two hexadecimal digits stand for a byte that is not UTF-8.
const BYTE_MARK: char = char::REPLACEMENT_CHARACTER;

/// The folder that a file lies in: `.` for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where a path leads: absolute, and without `..` or links. Unlike [`Path::canonicalize`], it also
/// answers for files and folders that are yet to be made, and for links to them.
pub fn real_path(path: &Path) -> PathBuf {
    /// As Linux does, it gives up on a circle of links. The system then refuses what is left.
    const MOST_LINKS: u32 = 40;

    fn follow(path: &Path, links: &mut u32) -> PathBuf {
        let mut real = PathBuf::new();
        for part in path.components() {
            match part {
                Component::ParentDir => drop(real.pop()),
                _ => real.push(part),
            }
            if let Some(target) = real.read_link().ok().filter(|_| *links < MOST_LINKS) {
                *links += 1;
                real = follow(&folder_of(&real).join(target), links);
            }
        }
        real
    }
    follow(&std::path::absolute(path).unwrap_or_else(|_| path.into()), &mut 0)
}

/// In lower case; empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The file that a saved path names. Unless a file really has them in its name, backslashes
/// separate folders, and the marks of [`path_to_text`] stand for bytes.
pub fn resolve_path(folder: &Path, saved: &str) -> PathBuf {
    match folder.join(saved) {
        path if saved.contains(['\\', BYTE_MARK]) && !path.exists() => {
            folder.join(path_from_text(&saved.replace('\\', "/")))
        }
        path => path,
    }
}

/// Text from which the path can be found again, even if it is not UTF-8.
pub fn path_to_text(path: impl AsRef<OsStr>) -> String {
    let mut text = String::new();
    for chunk in path.as_ref().as_encoded_bytes().utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("{BYTE_MARK}{byte:02X}")));
    }
    text
}

/// Undoes [`path_to_text`].
#[cfg(unix)]
pub fn path_from_text(text: &str) -> PathBuf {
    use std::os::unix::ffi::OsStrExt;

    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some((before, after)) = rest.split_once(BYTE_MARK) {
        bytes.extend(before.bytes());
        let byte = after.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        // No other byte is ever marked, so a mark cannot hide a `/` or a `.`.
        if let Some(byte @ 0x80..) = byte {
            bytes.push(byte);
            rest = &after[2..];
        } else {
            bytes.extend(BYTE_MARK.to_string().bytes());
            rest = after;
        }
    }
    bytes.extend(rest.bytes());
    OsStr::from_bytes(&bytes).into()
}

/// Other systems name their files in Unicode.
#[cfg(not(unix))]
pub fn path_from_text(text: &str) -> PathBuf {
    text.into()
}
