// Slices, as `cpu/slice.rs` draws them. The first three groups of `same` hold the corner and the
// sides, and `points` the texels. `seconds` is how many pixels wide it is, and `scale` is 1 if it is
// crisp.

struct Sheet {
    @builtin(position) @invariant position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn slice_corner(@builtin(vertex_index) corner: u32) -> Sheet {
    let uv = 0.5 + 0.5 * corner_of_square(corner);
    let place = layer.same[0].xyz - scene.origin + layer.same[1].xyz * uv.x + layer.same[2].xyz * uv.y;
    var clip = scene.projection * vec4f(to_camera(place), 1.0);
    if has(IN_FRONT) { clip.z = clip.w; }
    return Sheet(to_device(clip), uv);
}

@fragment
fn slice_depth() {}

@fragment
fn slice_pixel(sheet: Sheet) -> @location(0) vec4f {
    let colour = sprite(0u, sheet.uv, layer.seconds, layer.scale != 0.0 || scene.crisp != 0u);
    return blended(layer.tint * colour * veil(sheet.position.xy, sheet.position.z));
}
