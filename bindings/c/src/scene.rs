//! What a frame shows, for an engine to draw.

use std::collections::BTreeMap;
use std::ffi::c_char;
use std::mem::MaybeUninit;

use floe_nodes::scene::{Column, Layer, Scene, Shape};

use crate::boundary::{FloeStatus, bad, needed, nth, text};
use crate::effect::{FloeEffect, Texts, with};

/// What the host is borrowing.
#[derive(Default)]
pub(crate) struct Lent {
    scene: Scene,
    layers: Vec<FloeLayer>,
    /// By layer and name: the width, whether they are floats, and the words.
    arrays: BTreeMap<(usize, &'static str), (usize, bool, Vec<u32>)>,
}

/// Row `i` has `values[i * step]`, where `step` is 0 or 1.
#[repr(C)]
pub struct FloeColumn {
    pub values: *const f32,
    pub step: usize,
}

/// `count` copies of a shape.
#[repr(C)]
pub struct FloeLayer {
    /// The id of the node that draws it.
    pub name: *const c_char,
    /// `point`, `sphere`, `ring`, `soft`, `square`, `arrow`, `sprite`, `streak`, `line`, `mesh`,
    /// `strands`, `slice` or `volume`.
    pub shape: *const c_char,
    pub count: usize,
    pub position: [FloeColumn; 3],
    /// Times `scale`, the full width, or what a mesh is scaled by.
    pub size: FloeColumn,
    /// Times `tint`, linear light with a straight alpha.
    pub colour: [FloeColumn; 4],
    /// A quaternion: x, y, z, w.
    pub orientation: [FloeColumn; 4],
    /// A streak's velocity, or the way from a line's start to its end.
    pub velocity: [FloeColumn; 3],
    /// How far through a sprite's frames or a mesh's clip.
    pub phase: FloeColumn,
    /// Multiplies a mesh's size along its own axes.
    pub stretch: [FloeColumn; 3],
    pub scale: f32,
    pub tint: [f32; 4],
    /// The least width on screen.
    pub min_pixels: f32,
    pub additive: bool,
    /// For a mesh, x, y and z of each vertex in its first pose, and three vertices for each triangle.
    pub vertices: *const f32,
    pub vertex_count: usize,
    pub triangles: *const u32,
    pub triangle_count: usize,
    /// For strands, the first row of each, and then `count`.
    pub offsets: *const u32,
    pub strand_count: usize,
}

fn column(column: &Column) -> FloeColumn {
    match column {
        Column::Same(value) => FloeColumn { values: value, step: 0 },
        Column::Each(values) => FloeColumn { values: values.as_ptr(), step: 1 },
    }
}

fn described(layer: &Layer, texts: &mut Texts) -> FloeLayer {
    let (mut vertices, mut triangles, mut offsets) = (&[][..], &[][..], &[0][..]);
    match &layer.shape {
        Shape::Mesh(poses) => (vertices, triangles) = (poses[0].positions(), poses[0].triangles()),
        Shape::Strands(strands) => offsets = &strands.offsets,
        _ => {}
    }
    FloeLayer {
        name: texts.of(&layer.name),
        shape: texts.of(layer.shape.name()),
        count: layer.count,
        position: layer.position.each_ref().map(column),
        size: column(&layer.size),
        colour: layer.colour.each_ref().map(column),
        orientation: layer.orientation.each_ref().map(column),
        velocity: layer.velocity.each_ref().map(column),
        phase: column(&layer.phase),
        stretch: layer.stretch.each_ref().map(column),
        scale: layer.scale,
        tint: layer.tint.into(),
        min_pixels: layer.min_pixels,
        additive: layer.additive,
        vertices: vertices.as_ptr().cast(),
        vertex_count: vertices.len(),
        triangles: triangles.as_ptr().cast(),
        triangle_count: triangles.len(),
        offsets: offsets.as_ptr(),
        strand_count: offsets.len() - 1,
    }
}

/// What the Display nodes show, in the order in which they ran. It is valid until the next such
/// call, even while the effect steps on.
#[unsafe(no_mangle)]
pub extern "C" fn floe_scene(
    effect: Option<&mut FloeEffect>,
    layers: Option<&mut MaybeUninit<*const FloeLayer>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> FloeStatus {
    with(effect, |FloeEffect { effect, texts, scene, .. }| {
        let (layers, count) = (needed(layers, "layers")?, needed(count, "count")?);
        // The old one goes first, so that its memory is used again.
        *scene = Default::default();
        scene.scene = effect.scene();
        scene.layers = scene.scene.layers.iter().map(|layer| described(layer, texts)).collect();
        layers.write(scene.layers.as_ptr());
        count.write(scene.layers.len());
        Ok(())
    })
}

/// Rows of numbers. Of `floats` and `integers`, one is null.
#[repr(C)]
pub struct FloeArray {
    pub floats: *const f32,
    pub integers: *const u32,
    pub rows: usize,
    /// Numbers in each row.
    pub width: usize,
}

/// One of the arrays that the manual names, such as a sprite's `texels` or a mesh's `uvs`, of a layer
/// of the last `floe_scene`. It is valid as long as that is. One that the layer lacks has no rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_layer_array(
    effect: Option<&mut FloeEffect>,
    layer: usize,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FloeArray>>,
) -> FloeStatus {
    with(effect, |FloeEffect { scene: Lent { scene, arrays, .. }, .. }| {
        // SAFETY: as for every argument.
        let (name, out) = (unsafe { text(name, "name")? }, needed(out, "out")?);
        let known = Layer::ARRAYS.into_iter().find(|&known| known == name);
        let name = known.ok_or_else(|| bad(format!("no layer has an array `{name}`")))?;
        let found = nth(scene.layers.iter(), layer, "layer")?;
        let (width, is_float, words) = arrays.entry((layer, name)).or_insert_with(|| {
            let array = found.array(name);
            array.map_or((1, true, Vec::new()), |it| (it.width, it.is_float, it.words.into_owned()))
        });
        let start = |is_wanted| if is_wanted { words.as_ptr() } else { std::ptr::null() };
        let (floats, integers) = (start(*is_float).cast(), start(!*is_float));
        out.write(FloeArray { floats, integers, rows: words.len() / *width, width: *width });
        Ok(())
    })
}
