//! What crosses between C and Rust: pointers come in checked, and errors and panics go out as codes.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What every function that can fail returns. It then leaves its outputs alone, and
/// `floe_error_message` says why. Any pointer may be null, which is an error unless its count is 0;
/// one that is not null must be valid. Text is UTF-8. One thread at a time may use an effect.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub enum FloeStatus {
    Ok = 0,
    /// A null pointer, text that is not UTF-8, or a name or an index that there is none of.
    BadArgument = 1,
    /// The graph, a file or a value was refused, or a step failed.
    Refused = 2,
    /// A fault of Floe's own. Free the effect.
    Bug = 3,
}

pub struct Failure {
    status: FloeStatus,
    /// The message, the node and the port.
    texts: [String; 3],
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub fn bad(message: impl Into<String>) -> Failure {
    Failure {
        status: FloeStatus::BadArgument,
        texts: [message.into(), String::new(), String::new()],
    }
}

impl From<floe_nodes::Error> for Failure {
    fn from(error: floe_nodes::Error) -> Self {
        let first = error.problems().first().cloned().unwrap_or_default();
        let texts = [error.to_string(), first.node.join("/"), first.port.unwrap_or_default()];
        Self { status: FloeStatus::Refused, texts }
    }
}

thread_local! {
    static LAST: RefCell<[CString; 3]> = RefCell::default();
}

pub fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub fn guarded(work: impl FnOnce() -> Outcome) -> FloeStatus {
    let bug =
        |_| Err(Failure { status: FloeStatus::Bug, ..bad("a bug in Floe stopped this call") });
    let Err(Failure { status, texts }) = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug)
    else {
        return FloeStatus::Ok;
    };
    // It is gone if the thread is ending.
    _ = LAST.try_with(|last| last.replace(texts.map(|text| c_text(&text))));
    status
}

fn last(part: usize) -> *const c_char {
    LAST.try_with(|last| last.borrow()[part].as_ptr()).unwrap_or(c"".as_ptr())
}

/// Why this thread's last failed call failed. It is valid until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn floe_error_message() -> *const c_char {
    last(0)
}

/// The id of the node at fault, after those of its compounds and a `/`. Empty if none is.
#[unsafe(no_mangle)]
pub extern "C" fn floe_error_node() -> *const c_char {
    last(1)
}

/// The id of the port at fault. Empty if none is.
#[unsafe(no_mangle)]
pub extern "C" fn floe_error_port() -> *const c_char {
    last(2)
}

/// A pointer argument. The caller of the function that received it vouches for it.
pub fn needed<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| bad(format!("`{name}` is null")))
}

pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    needed((!pointer.is_null()).then_some(()), name)?;
    // SAFETY: it is not null, and so it is valid.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| bad(format!("`{name}` is not UTF-8")))
}

pub unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    needed((!pointer.is_null()).then_some(()), name)?;
    if !pointer.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
        return Err(bad(format!("`{name}` is not aligned, or its count of {count} is no array's")));
    }
    // SAFETY: it is not null, and so it is valid for its count.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

pub fn nth<T>(mut all: impl Iterator<Item = T>, index: usize, what: &str) -> Outcome<T> {
    all.nth(index).ok_or_else(|| bad(format!("there is no {what} {index}")))
}
