//! OpenEXR files: one part, whose channels are named as compositors group them into layers.

use std::io::{self, Cursor};
use std::path::Path;

use exr::prelude::{
    AnyChannel, AnyChannels, AttributeValue, Blocks, Compression, Encoding, FlatSamples, Image,
    Layer, LayerAttributes, LineOrder, Text, WritableImage, f16,
};
use floe_graph_core::base::disk::write_atomically;
use serde_json::{Map, Value};

use super::frame::{Frame, Texel};

/// The depth of a pixel in which nothing is seen: Blender's too.
const NOTHING: f32 = 1e10;

pub(super) fn write(path: &Path, Frame { picture, texels, layers }: &Frame) -> io::Result<()> {
    let halves = |of: fn(&Texel) -> f32| {
        FlatSamples::F16(
            texels.iter().map(|texel| f16::from_f32(of(texel).clamp(-6e4, 6e4))).collect(),
        )
    };
    let floats = |of: fn(&Texel) -> f32| FlatSamples::F32(texels.iter().map(of).collect());
    let whole = |of: fn(&Texel) -> u32| FlatSamples::U32(texels.iter().map(of).collect());
    let channels = [
        ("R", halves(|it| it.light.x)),
        ("G", halves(|it| it.light.y)),
        ("B", halves(|it| it.light.z)),
        ("A", halves(|it| it.light.w)),
        ("depth.Z", floats(|it| if it.layer == 0 { NOTHING } else { it.depth })),
        ("normal.X", halves(|it| it.normal.x)),
        ("normal.Y", halves(|it| it.normal.y)),
        ("normal.Z", halves(|it| it.normal.z)),
        ("motion.X", halves(|it| it.motion.x)),
        ("motion.Y", halves(|it| it.motion.y)),
        ("id.particle", whole(|it| it.id)),
        ("id.node", whole(|it| it.layer)),
    ];
    let channels = channels.into_iter().map(|(name, samples)| AnyChannel::new(name, samples));
    let nodes = layers.iter().map(|(name, number)| (name.clone(), Value::from(*number)));
    let nodes =
        Text::from_slice_unchecked(Value::from(Map::from_iter(nodes)).to_string().as_bytes());
    let mut attributes = LayerAttributes::default();
    attributes.other.insert("floe:nodes".into(), AttributeValue::Text(nodes));
    let (compression, blocks, line_order) =
        (Compression::ZIP16, Blocks::ScanLines, LineOrder::Increasing);
    let layer = Layer::new(
        (picture.size[0] as usize, picture.size[1] as usize),
        attributes,
        Encoding { compression, blocks, line_order },
        AnyChannels::sort(channels.collect()),
    );
    let mut bytes = Cursor::new(Vec::new());
    Image::from_layer(layer)
        .write()
        .non_parallel()
        .to_buffered(&mut bytes)
        .map_err(io::Error::other)?;
    write_atomically(path, bytes.get_ref())
}
