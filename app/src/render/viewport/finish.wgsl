// Lays what was drawn over the background and turns it to sRGB, as `picture.rs` does.

@group(0) @binding(8) var drawn: texture_2d<f32>;

@vertex
fn finish_corner(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn finish_pixel(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let colour = saturate(textureLoad(drawn, vec2u(position.xy), 0));
    let alpha = max(max(colour.r, colour.g), max(colour.b, colour.a));
    let sum = colour.rgb + saturate(scene.background.rgb) * (1.0 - alpha);
    let curve = 1.055 * pow(sum, vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(curve, 12.92 * sum, sum <= vec3f(0.0031308)), 1.0);
}
