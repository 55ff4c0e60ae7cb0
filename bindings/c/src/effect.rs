//! Opening, setting and stepping.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::Arc;

use floe_graph_core::document::Literal;
use floe_nodes::{Effect, MemoryFiles};

use crate::boundary::{FloeStatus, Outcome, bad, c_text, guarded, needed, nth, slice, text};
use crate::scene::Lent;

/// A graph that is being simulated. Text that it gives is valid until it is freed.
pub struct FloeEffect {
    pub(crate) effect: Effect,
    pub(crate) texts: Texts,
    pub(crate) scene: Lent,
    state: Vec<u8>,
}

#[derive(Default)]
pub struct Texts(BTreeMap<String, CString>);

impl Texts {
    pub fn of(&mut self, text: &str) -> *const c_char {
        if !self.0.contains_key(text) {
            self.0.insert(text.into(), c_text(text));
        }
        self.0[text].as_ptr()
    }
}

/// A file in memory.
#[repr(C)]
pub struct FloeFile {
    pub path: *const c_char,
    pub bytes: *const u8,
    pub size: usize,
}

/// Where an effect is, and how many of each thing it has.
#[repr(C)]
pub struct FloeInfo {
    /// The last frame that was simulated; 0 before the first.
    pub frame: u32,
    pub fps: f64,
    pub parameters: usize,
    pub clouds: usize,
    /// Events that the last call to run or advance raised.
    pub raised: usize,
}

/// An exposed parameter.
#[repr(C)]
pub struct FloeParameter {
    pub name: *const c_char,
    /// Its type, as a graph file names it.
    pub kind: *const c_char,
    pub description: *const c_char,
    /// The ends of a slider, or NaN.
    pub range: [f64; 2],
    /// The value of text, a choice or a path. Otherwise null.
    pub text: *const c_char,
    /// The first four numbers of any other value, and then 0.
    pub numbers: [f64; 4],
}

/// What a Raise Event node reported.
#[repr(C)]
pub struct FloeRaised {
    pub name: *const c_char,
    pub frame: u32,
    pub id: u64,
    pub position: [f32; 3],
    pub value: f32,
}

fn give(effect: Effect, out: &mut MaybeUninit<*mut FloeEffect>) {
    let (texts, scene, state) = Default::default();
    out.write(Box::into_raw(Box::new(FloeEffect { effect, texts, scene, state })));
}

pub fn with(
    effect: Option<&mut FloeEffect>,
    work: impl FnOnce(&mut FloeEffect) -> Outcome,
) -> FloeStatus {
    guarded(|| work(needed(effect, "effect")?))
}

/// Opens a `.floe` file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_open(
    path: *const c_char,
    out: Option<&mut MaybeUninit<*mut FloeEffect>>,
) -> FloeStatus {
    guarded(|| {
        // SAFETY: as for every argument.
        let (path, out) = (unsafe { text(path, "path")? }, needed(out, "out")?);
        give(Effect::open(path)?, out);
        Ok(())
    })
}

/// Opens the graph at `path` among some files, which are copied. Nothing is read from disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_open_memory(
    files: *const FloeFile,
    count: usize,
    path: *const c_char,
    out: Option<&mut MaybeUninit<*mut FloeEffect>>,
) -> FloeStatus {
    // SAFETY: as for every argument, and for the pointers in each file.
    guarded(|| unsafe {
        let copy = |file: &FloeFile| {
            Ok((
                text(file.path, "a file's path")?,
                slice(file.bytes, file.size, "a file's bytes")?.to_vec(),
            ))
        };
        let files =
            slice(files, count, "files")?.iter().map(copy).collect::<Outcome<MemoryFiles>>()?;
        let (path, out) = (text(path, "path")?, needed(out, "out")?);
        give(Effect::from_source(Arc::new(files), path)?, out);
        Ok(())
    })
}

/// Makes another effect at the same moment, which shares the compiled graph and its files.
#[unsafe(no_mangle)]
pub extern "C" fn floe_copy(
    effect: Option<&FloeEffect>,
    out: Option<&mut MaybeUninit<*mut FloeEffect>>,
) -> FloeStatus {
    guarded(|| {
        give(needed(effect, "effect")?.effect.clone(), needed(out, "out")?);
        Ok(())
    })
}

/// Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_free(effect: *mut FloeEffect) {
    guarded(|| {
        // SAFETY: one that is not null came from `give`.
        drop((!effect.is_null()).then(|| unsafe { Box::from_raw(effect) }));
        Ok(())
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn floe_info(
    effect: Option<&mut FloeEffect>,
    out: Option<&mut MaybeUninit<FloeInfo>>,
) -> FloeStatus {
    with(effect, |FloeEffect { effect, .. }| {
        needed(out, "out")?.write(FloeInfo {
            frame: effect.frame(),
            fps: effect.fps(),
            parameters: effect.parameters().count(),
            clouds: effect.clouds().count(),
            raised: effect.raised().len(),
        });
        Ok(())
    })
}

/// The number that `floe run` prints as 16 hexadecimal digits.
#[unsafe(no_mangle)]
pub extern "C" fn floe_hash(
    effect: Option<&mut FloeEffect>,
    out: Option<&mut MaybeUninit<u64>>,
) -> FloeStatus {
    with(effect, |it| needed(out, "out").map(|out| _ = out.write(it.effect.hash())))
}

#[unsafe(no_mangle)]
pub extern "C" fn floe_parameter(
    effect: Option<&mut FloeEffect>,
    index: usize,
    out: Option<&mut MaybeUninit<FloeParameter>>,
) -> FloeStatus {
    with(effect, |FloeEffect { effect, texts, .. }| {
        let info = nth(effect.parameters(), index, "parameter")?;
        let numbers = info.value.numbers();
        needed(out, "out")?.write(FloeParameter {
            name: texts.of(info.name),
            kind: texts.of(info.kind),
            description: texts.of(info.description),
            range: info.range.unwrap_or([f64::NAN; 2]),
            text: info.value.text().map_or(std::ptr::null(), |text| texts.of(text)),
            numbers: std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(0.0)),
        });
        Ok(())
    })
}

/// Sets a parameter from the next frame on: one number, 0 or 1 for a bool, the parts of a vector or
/// a colour, or the rows of a ramp, points or a gradient one after another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_set(
    effect: Option<&mut FloeEffect>,
    name: *const c_char,
    numbers: *const f64,
    count: usize,
) -> FloeStatus {
    with(effect, |FloeEffect { effect, .. }| {
        // SAFETY: as for every argument.
        let (name, numbers) = unsafe { (text(name, "name")?, slice(numbers, count, "numbers")?) };
        let list = |numbers: &[f64]| Literal::from(numbers.to_vec());
        let rows = |width| Literal::List(numbers.chunks(width).map(list).collect());
        let value =
            match (effect.parameters().find(|it| it.name == name).map(|it| it.kind), numbers) {
                (Some("bool"), &[number]) => Literal::Bool(number != 0.0),
                (Some("ramp"), _) => rows(2),
                (Some("points"), _) => rows(3),
                (Some("gradient"), _) => rows(5),
                (_, &[number]) => Literal::Number(number),
                _ => list(numbers),
            };
        Ok(effect.set(name, value)?)
    })
}

/// The same for text, a choice or a path. It compiles the graph again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_set_text(
    effect: Option<&mut FloeEffect>,
    name: *const c_char,
    value: *const c_char,
) -> FloeStatus {
    // SAFETY: as for every argument.
    with(effect, |it| unsafe { Ok(it.effect.set(text(name, "name")?, text(value, "value")?)?) })
}

/// Sends an event, which the graph sees in the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_send(
    effect: Option<&mut FloeEffect>,
    name: *const c_char,
    x: f32,
    y: f32,
    z: f32,
    value: f32,
) -> FloeStatus {
    // SAFETY: as for every argument.
    with(effect, |it| Ok(it.effect.send(unsafe { text(name, "name")? }, [x, y, z], value)?))
}

/// Simulates whole frames. After a failure, rewind or load a state before going on.
#[unsafe(no_mangle)]
pub extern "C" fn floe_run(effect: Option<&mut FloeEffect>, frames: u32) -> FloeStatus {
    with(effect, |it| Ok(it.effect.run(frames)?))
}

/// Lets seconds of the host's clock pass. The scene then shows that moment, between two frames.
#[unsafe(no_mangle)]
pub extern "C" fn floe_advance(effect: Option<&mut FloeEffect>, seconds: f64) -> FloeStatus {
    with(effect, |it| Ok(it.effect.advance(seconds).map(drop)?))
}

/// Goes back to before the first frame.
#[unsafe(no_mangle)]
pub extern "C" fn floe_rewind(effect: Option<&mut FloeEffect>) -> FloeStatus {
    with(effect, |it| {
        it.effect.rewind();
        Ok(())
    })
}

/// Until it is rewound, keeps no record of what is set and sent, which saves memory. Copies do likewise.
#[unsafe(no_mangle)]
pub extern "C" fn floe_forget(effect: Option<&mut FloeEffect>) -> FloeStatus {
    with(effect, |it| {
        it.effect.forget();
        Ok(())
    })
}

/// The most threads that may work. With 1, no other is started. It never changes a result.
#[unsafe(no_mangle)]
pub extern "C" fn floe_set_threads(effect: Option<&mut FloeEffect>, threads: usize) -> FloeStatus {
    with(effect, |it| {
        (threads > 0).then(|| it.effect.set_threads(threads)).ok_or_else(|| bad("`threads` is 0"))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn floe_raised(
    effect: Option<&mut FloeEffect>,
    index: usize,
    out: Option<&mut MaybeUninit<FloeRaised>>,
) -> FloeStatus {
    with(effect, |FloeEffect { effect, texts, .. }| {
        let it = nth(effect.raised().iter(), index, "event")?;
        let (name, frame, id) = (texts.of(&it.name), it.frame, it.id);
        needed(out, "out")?.write(FloeRaised {
            name,
            frame,
            id,
            position: it.position,
            value: it.value,
        });
        Ok(())
    })
}

/// All that `floe_load_state` needs to go on to the same bits. It is valid until the next such call.
#[unsafe(no_mangle)]
pub extern "C" fn floe_save_state(
    effect: Option<&mut FloeEffect>,
    bytes: Option<&mut MaybeUninit<*const u8>>,
    size: Option<&mut MaybeUninit<usize>>,
) -> FloeStatus {
    with(effect, |it| {
        let (bytes, size) = (needed(bytes, "bytes")?, needed(size, "size")?);
        it.state = it.effect.save_state()?;
        bytes.write(it.state.as_ptr());
        size.write(it.state.len());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_load_state(
    effect: Option<&mut FloeEffect>,
    bytes: *const u8,
    size: usize,
) -> FloeStatus {
    // SAFETY: as for every argument.
    with(effect, |it| Ok(it.effect.load_state(unsafe { slice(bytes, size, "bytes")? })?))
}
