//! The bytes of a glTF file: from a GLB's chunk, from data URIs or from files, and never from a
//! network.

use data_url::DataUrl;
use gltf::json::Index;
use gltf::json::buffer::View;

use super::file::File;
use crate::base::limits;
use crate::base::memory::NoRoom;
use crate::io::AssetFile;
use crate::io::error::{ReadError, Result, refuse};
use crate::io::import::words::quoted;

#[derive(Default)]
pub struct Buffers {
    buffers: Vec<Vec<u8>>,
    /// In all of them.
    pub bytes: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum BufferError {
    #[error(transparent)]
    Lacking(#[from] crate::base::extras::Lacking),
    #[error("its buffers pass the limit of {} bytes", limits::ASSET_BYTES)]
    TooLarge,
    #[error("the meshopt data of buffer view {0} is damaged, cut short or of a later version")]
    Meshopt(usize),
    #[error("the Draco data of mesh {0} cannot be read: {1}")]
    Draco(usize, draco_core::DracoError),
    #[error("the Draco data of mesh {0} is missing, or does not match its accessors")]
    DracoMismatch(usize),
    #[error(transparent)]
    NoRoom(#[from] NoRoom),
}

impl Buffers {
    pub fn load(file: &mut File, origin: &AssetFile) -> Result<Self> {
        let mut all = Self::default();
        for (index, buffer) in file.root.buffers.iter().enumerate() {
            // It stands for what compressed views unpack to.
            let extensions = file.json["buffers"][index]["extensions"].as_object();
            let mut extensions = extensions.into_iter().flatten();
            let is_fallback = extensions.any(|(_, extension)| extension["fallback"] == true);
            let bytes = match &buffer.uri {
                _ if is_fallback => Vec::new(),
                Some(uri) => load_uri(uri, origin)?,
                None => file.chunk.take().unwrap_or_default(),
            };
            all.add(bytes).map_err(ReadError::new)?;
        }
        Ok(all)
    }

    /// Adds a buffer, and gives a view of all of it.
    pub fn add(&mut self, bytes: Vec<u8>) -> Result<View, BufferError> {
        self.bytes += bytes.len();
        if self.bytes as u64 > limits::ASSET_BYTES {
            return Err(BufferError::TooLarge);
        }
        let view = View {
            buffer: Index::new(self.buffers.len() as u32),
            byte_length: bytes.len().into(),
            byte_offset: None,
            byte_stride: None,
            name: None,
            target: None,
            extensions: None,
            extras: Default::default(),
        };
        self.buffers.push(bytes);
        Ok(view)
    }

    /// `None` if the view reaches beyond its buffer.
    pub fn view(&self, view: &View) -> Option<&[u8]> {
        let start = usize::try_from(view.byte_offset.map_or(0, |offset| offset.0)).ok()?;
        let length = usize::try_from(view.byte_length.0).ok()?;
        self.buffers.get(view.buffer.value())?.get(start..)?.get(..length)
    }
}

fn load_uri(uri: &str, origin: &AssetFile) -> Result<Vec<u8>> {
    if uri.starts_with("data:") {
        return embedded(uri).map_err(|cause| cause.after("an embedded buffer is damaged:"));
    }
    let Some(file) = linked(uri, origin, AssetFile::beside) else {
        refuse!(
            "its buffer {} is not a local path, and Floe fetches nothing; \
             put the buffer beside the file, or export a .glb",
            quoted(uri)
        );
    };
    match file.bytes() {
        Ok(bytes) => Ok(bytes.into_owned()),
        Err(cause) => refuse!(
            "its buffer `{}` cannot be read: {cause}; it belongs beside the .gltf file",
            unescaped(uri)
        ),
    }
}

/// The bytes of a data URI.
pub fn embedded(uri: &str) -> Result<Vec<u8>> {
    let data = DataUrl::process(uri).map_err(ReadError::new)?;
    Ok(data.decode_to_vec().map_err(ReadError::new)?.0)
}

/// The file that any other URI names, or `None` if that is not on this computer.
pub fn linked(
    uri: &str,
    origin: &AssetFile,
    find: fn(&AssetFile, &str) -> AssetFile,
) -> Option<AssetFile> {
    let decoded = unescaped(uri);
    // Two leading slashes name another computer on Windows.
    if decoded.contains("://") || decoded.replace('\\', "/").starts_with("//") {
        return None;
    }
    // Some exporters do not escape names, so a percent sign may be meant as it stands.
    let literal = Some(find(origin, uri)).filter(|literal| decoded == uri || literal.exists());
    Some(literal.unwrap_or_else(|| find(origin, &decoded)))
}

fn unescaped(uri: &str) -> std::borrow::Cow<'_, str> {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy()
}
