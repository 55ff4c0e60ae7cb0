// Materials, as `coat.rs` and `pyramid.rs` describe them. `coats.rs` fills the bindings.

struct Coat {
    emission: vec3f,
    flags: u32,
    roughness: f32,
    metallic: f32,
    // 0 if it has no holes.
    cutoff: f32,
}

const TEXTURED = 1u;
const CLEAR = 2u;
const SELF_LIT = 4u;
const CRISP = 8u;
const CRISP_GLOW = 16u;
const TAPS = 4.0;

@group(2) @binding(0) var<uniform> coat: Coat;
@group(2) @binding(1) var skin: texture_2d<f32>;
@group(2) @binding(2) var skin_sampler: sampler;
@group(2) @binding(3) var glow_skin: texture_2d<f32>;
@group(2) @binding(4) var glow_sampler: sampler;

fn coat_is(flag: u32) -> bool {
    return (coat.flags & flag) != 0u;
}

fn sampled(picture: texture_2d<f32>, way: sampler, uv: vec2f, slopes: mat2x2f, crisp: bool) -> vec4f {
    let size = vec2f(textureDimensions(picture));
    let lengths = vec2f(length(slopes[0] * size), length(slopes[1] * size));
    let longest = max(lengths.x, lengths.y);
    if crisp && longest <= 1.0 {
        return textureSampleLevel(picture, way, (floor(uv * size) + 0.5) / size, 0.0);
    }
    let taps = clamp(floor(longest / max(min(lengths.x, lengths.y), 1.0) + 0.5), 1.0, TAPS);
    let level = f32(bitcast<u32>(clamp(longest / taps, 1.0, 1e6)) - 0x3f800000u) / 8388608.0;
    let along = select(slopes[1], slopes[0], lengths.x > lengths.y);
    var sum = vec4f();
    for (var tap = 0.5; tap < taps; tap += 1.0) {
        sum += textureSampleLevel(picture, way, uv + along * (tap / taps - 0.5), level);
    }
    return sum / taps;
}

fn skin_at(uv: vec2f, slopes: mat2x2f) -> vec4f {
    if !coat_is(TEXTURED) { return vec4f(1.0); }
    return sampled(skin, skin_sampler, uv, slopes, coat_is(CRISP));
}
