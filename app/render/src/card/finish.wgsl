// From the passes that were drawn to what a screen shows, as `bloom.rs` and `plate.rs` do it.
// `finish.rs` fills the bindings.

struct Film {
    background: vec3f,
    tone: u32,
    // For each halving.
    shares: array<vec4f, 4>,
    gain: f32,
    bloom: f32,
}

const FILMIC = 1u;
const NEUTRAL = 2u;
const WHITE = 4.0;

@group(0) @binding(10) var<uniform> film: Film;
@group(0) @binding(11) var drawn: texture_2d<f32>;
// The glow so far, at half the size.
@group(0) @binding(12) var wider: texture_2d<f32>;

struct Whole {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) level: u32,
}

@vertex
fn finish_corner(@builtin(vertex_index) corner: u32) -> Whole {
    let at = vec2f(vec2u(corner % 3u % 2u, corner % 3u / 2u)) * 4.0 - 1.0;
    return Whole(vec4f(at, 0.0, 1.0), corner / 3u);
}

@fragment
fn gather_pixel(whole: Whole) -> @location(0) vec4f {
    let light = textureLoad(drawn, vec2u(whole.position.xy), 0) * vec4f(vec3f(film.gain), 1.0);
    return min(max(light, vec4f(0.0)), vec4f(6e4));
}

fn filtered(picture: texture_2d<f32>, first: vec2i, across: vec4f, down: vec4f) -> vec3f {
    let last = vec2i(textureDimensions(picture)) - 1;
    var sum = vec3f();
    for (var tap = 0; tap < 16; tap++) {
        let at = first + vec2i(tap % 4, tap / 4);
        let mirrored = clamp(min(max(at, -1 - at), 2 * last + 1 - at), vec2i(0), last);
        sum += textureLoad(picture, mirrored, 0).rgb * (across[tap % 4] * down[tap / 4]);
    }
    return sum;
}

fn doubled(pixel: vec2i) -> vec3f {
    let even = vec4f(0.0625, 0.3125, 0.4375, 0.1875);
    let is_odd = pixel % 2 == vec2i(1);
    return filtered(wider, (pixel + 1) / 2 - 2, select(even, even.wzyx, is_odd.x), select(even, even.wzyx, is_odd.y));
}

@fragment
fn halve_pixel(whole: Whole) -> @location(0) vec4f {
    let weights = vec4f(0.125, 0.375, 0.375, 0.125);
    return vec4f(filtered(drawn, 2 * vec2i(whole.position.xy) - 1, weights, weights), 0.0);
}

@fragment
fn double_pixel(whole: Whole) -> @location(0) vec4f {
    let pixel = vec2i(whole.position.xy);
    let share = film.shares[whole.level / 4u][whole.level % 4u];
    return vec4f(doubled(pixel) + textureLoad(drawn, pixel, 0).rgb * share, 0.0);
}

fn tone_curve(light: vec3f) -> vec3f {
    let x = min(light, vec3f(WHITE));
    return (x + 1.2 * x * x) / (1.0 + 0.75 * x + 1.2 * x * x);
}

// As `Tone::map`.
fn toned(light: vec3f) -> vec3f {
    let peak = max(light.r, max(light.g, light.b));
    let over = max(peak - 1.0, 0.0);
    switch film.tone {
        case FILMIC: { return tone_curve(light + (peak - light) * (0.04 * over / max(peak, 1.0))); }
        case NEUTRAL: {
            return mix(light / max(peak, 1e-20), vec3f(1.0), over / (over + 6.0)) * tone_curve(vec3f(peak));
        }
        default: { return light; }
    }
}

@fragment
fn finish_pixel(whole: Whole) -> @location(0) vec4f {
    let pixel = vec2i(whole.position.xy);
    let own = textureLoad(drawn, pixel, 0);
    var light = own.rgb;
    if film.bloom > 0.0 { light = mix(light, doubled(pixel), film.bloom); }
    let colour = saturate(vec4f(toned(light), own.a));
    let alpha = max(max(colour.r, colour.g), max(colour.b, colour.a));
    let sum = colour.rgb + saturate(film.background) * (1.0 - alpha);
    let curve = 1.055 * pow(sum, vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(curve, 12.92 * sum, sum <= vec3f(0.0031308)), 1.0);
}
