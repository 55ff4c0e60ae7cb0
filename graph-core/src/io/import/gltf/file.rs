//! A glTF or GLB file's container and JSON.
//!
//! The `gltf` crate supplies the container and the JSON types. Its validator can panic on a
//! damaged file, so every index is checked where it is used.

use gltf::json::{Index, Root};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::disk::decode_text;
use crate::base::memory;
use crate::io::error::{ReadError, Result, refuse};
use crate::io::import::words::quoted;

/// Extensions that we read, and the starts of those that change only how a model looks.
const KNOWN: [&str; 15] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "KHR_animation_pointer",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_techniques_",
    "KHR_xmp",
];

/// The most that a value of the JSON takes once it is parsed.
const VALUE_BYTES: usize = 512;

pub struct File {
    pub root: Root,
    /// The same, with the extensions that the types leave out.
    pub json: Value,
    /// A GLB's binary chunk.
    pub chunk: Option<Vec<u8>>,
}

pub fn parse(bytes: &[u8]) -> Result<File> {
    let (json, chunk) =
        if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes.into(), None) };
    let text = decode_text(&json);
    memory::ask(text.bytes().filter(|byte| b",[{".contains(byte)).count(), VALUE_BYTES)?;
    let mut json: Value = serde_json::from_str(text.trim_end_matches('\0')).map_err(|cause| {
        ReadError::new(cause).after("it is not a glTF file, as its JSON is damaged:")
    })?;
    match json.pointer("/asset/version").and_then(Value::as_str) {
        Some(version) if version.starts_with('2') => {}
        Some(version) => return Err(old_version(version)),
        None => return Err("it is not a glTF file, as it has no `asset.version`".into()),
    }
    let required = json["extensionsRequired"].as_array().into_iter().flatten();
    let is_known = |name: &&str| KNOWN.iter().any(|start| name.starts_with(start));
    if let Some(name) = required.filter_map(Value::as_str).find(|name| !is_known(name)) {
        let name = quoted(name);
        refuse!("it requires the glTF extension {name}, which Floe lacks; export it without");
    }
    make_whole(&mut json);
    mend(&mut json);
    // A fault in these costs only a texture, so they are kept from the typed parse.
    let untyped = ["images", "textures", "samplers"]
        .map(|key| (key, json.as_object_mut().and_then(|root| root.remove(key))));
    let root = Root::deserialize(&json)
        .map_err(|cause| ReadError::new(cause).after("it is not valid glTF:"))?;
    untyped.into_iter().for_each(|(key, list)| json[key] = list.unwrap_or_default());
    Ok(File { root, json, chunk })
}

fn old_version(version: &str) -> ReadError {
    ReadError::new(format!("it is glTF version {}; export it as glTF 2.0", quoted(version)))
}

fn split_glb(bytes: &[u8]) -> Result<(Vec<u8>, Option<Vec<u8>>)> {
    let word =
        |at: usize| bytes.get(at..).and_then(<[u8]>::first_chunk).map(|&w| u32::from_le_bytes(w));
    match (word(4), word(8)) {
        (Some(1), _) => Err(old_version("1")),
        (_, Some(length @ 12..)) if length as usize <= bytes.len() => {
            let glb = gltf::Glb::from_slice(&bytes[..length as usize])
                .map_err(|cause| ReadError::new(cause).after("its GLB container is damaged:"))?;
            Ok((glb.json.into_owned(), glb.bin.map(|chunk| chunk.into_owned())))
        }
        _ => Err("it is not as long as its header claims; the file is cut short".into()),
    }
}

/// glTF allows 3.0 and 3e0 wherever it wants an integer.
fn make_whole(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(items) => items.values_mut().for_each(make_whole),
        Value::Number(number) if number.is_f64() => {
            let is_whole = |&float: &f64| f64::from(float as u32).to_bits() == float.to_bits();
            if let Some(whole) = number.as_f64().filter(is_whole) {
                *number = (whole as u32).into();
            }
        }
        _ => {}
    }
}

/// What a channel animates, if `KHR_animation_pointer` says.
pub fn pointer(channel: &Value) -> Option<&str> {
    channel.pointer("/target/extensions/KHR_animation_pointer/pointer")?.as_str()
}

/// A channel's target, if it is given as a pointer to a part of a node.
fn pointed_at(channel: &Value) -> Option<Value> {
    let (node, path) = pointer(channel)?.strip_prefix("/nodes/")?.split_once('/')?;
    Some(json!({ "node": node.parse::<u32>().ok()?, "path": path }))
}

/// Those in a list, if it is one.
fn objects(list: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    list.and_then(Value::as_array_mut).into_iter().flatten().filter(|item| item.is_object())
}

/// Moves an animation's channels that name no node to its `others`, and fills in what the standard
/// allows to be missing, so that neither can make the typed parse fail.
fn mend(json: &mut Value) {
    for scene in objects(json.get_mut("scenes")).filter(|scene| scene["nodes"].is_null()) {
        scene["nodes"] = Value::Array(Vec::new());
    }
    for animation in objects(json.get_mut("animations")) {
        if let Some(channels) = animation["channels"].as_array_mut() {
            for channel in channels.iter_mut() {
                if let Some(target) = pointed_at(channel) {
                    channel["target"] = target;
                }
            }
            let others = channels.extract_if(.., |channel| channel["target"]["node"].is_null());
            animation["others"] = others.collect();
        }
    }
}

/// The item that an index in the file refers to.
pub fn item<'a, T>(items: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T> {
    let missing = || format!("{kind} {index} is used, but there are {}", items.len());
    items.get(index.value()).ok_or_else(|| ReadError::new(missing()))
}
