// What the viewport's shaders share. `setting.rs` and `upload.rs` fill these bindings.

struct Scene {
    projection: mat4x4f,
    turn: mat4x4f,
    origin: vec3f,
    scale: f32,
    size: vec2f,
    middle: vec2f,
    line_scale: f32,
    crisp: u32,
    side: u32,
    eases: u32,
    sky: vec3f,
    is_studio: u32,
    ground: vec3f,
    source_count: u32,
    // How many pixels meshes are moved by.
    nudge: vec2f,
    sources: array<Source, 32>,
    lamps: array<Lamp, 64>,
}

struct Source {
    place: vec4f,
    colour: vec3f,
    radius: f32,
    // The first, and one past the last.
    lamps: vec2u,
}

struct Lamp {
    from_camera: mat4x4f,
    scale: f32,
    side: f32,
}

struct Layer {
    starts: array<vec4u, 5>,
    same: array<vec4f, 5>,
    tint: vec4f,
    counts: vec3u,
    shape: u32,
    scale: f32,
    min_pixels: f32,
    seconds: f32,
    flags: u32,
    clips: u32,
    softness: f32,
}

const KEY = vec3f(-0.48, 0.64, 0.6);

const ADDITIVE = 1u;
const SORTED = 2u;
const IN_FRONT = 4u;
const UNLIT = 8u;
const OPAQUE_STAGE = 16u;
const TURNED = 32u;
const CLOSED = 64u;
const SHADED = 128u;
const LIT_WHOLE = 256u;

const BOTH_SIDES = 0u;
const BEFORE_GLASS = 2u;

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<uniform> layer: Layer;
@group(0) @binding(2) var<storage> columns: array<f32>;
@group(0) @binding(3) var<storage> order: array<u32>;
@group(0) @binding(4) var<storage> points: array<f32>;
@group(0) @binding(5) var<storage> triangles: array<u32>;
@group(0) @binding(6) var shadows: texture_2d_array<f32>;
@group(0) @binding(7) var glass: texture_2d<f32>;
// The depths of the opaque meshes, where particles are soft.
@group(0) @binding(8) var walls: texture_2d<f32>;

struct Particle {
    // In the camera's axes, as is the velocity.
    position: vec3f,
    width: f32,
    // Premultiplied.
    colour: vec4f,
    orientation: vec4f,
    velocity: vec3f,
    phase: f32,
    stretch: vec3f,
    clip: f32,
}

fn has(flag: u32) -> bool {
    return (layer.flags & flag) != 0u;
}

// Whether something of this alpha is drawn in this stage, of the two that its layer may be in.
fn is_staged(alpha: f32) -> bool {
    return (alpha >= 1.0 && !has(ADDITIVE)) == has(OPAQUE_STAGE);
}

// As `is_on` in `cpu/mod.rs`.
fn is_on_side(pixel: vec2f, depth: f32) -> bool {
    if scene.side == BOTH_SIDES { return true; }
    let surface = textureLoad(glass, vec2u(pixel), 0).x;
    return (surface > 0.0 && depth > surface) == (scene.side == BEFORE_GLASS);
}

fn four_columns(group: u32, row: u32) -> vec4f {
    var values = layer.same[group];
    let starts = layer.starts[group];
    if starts.x != ~0u { values.x = columns[starts.x + row]; }
    if starts.y != ~0u { values.y = columns[starts.y + row]; }
    if starts.z != ~0u { values.z = columns[starts.z + row]; }
    if starts.w != ~0u { values.w = columns[starts.w + row]; }
    return values;
}

fn particle(copy: u32) -> Particle {
    var row = copy;
    if has(SORTED) { row = order[copy]; }
    let place = four_columns(0u, row);
    let colour = clamp(four_columns(1u, row) * layer.tint, vec4f(0.0), vec4f(1e3, 1e3, 1e3, 1.0));
    let turn = four_columns(2u, row);
    let motion = four_columns(3u, row);
    let shape = four_columns(4u, row);
    return Particle(
        to_camera(place.xyz - scene.origin),
        abs(place.w * layer.scale),
        vec4f(colour.rgb * colour.a, colour.a),
        select(vec4f(0.0, 0.0, 0.0, 1.0), normalize(turn), dot(turn, turn) > 0.0),
        to_camera(motion.xyz),
        select(fract(motion.w), 1.0, motion.w == 1.0),
        shape.xyz,
        shape.w,
    );
}

fn to_camera(direction: vec3f) -> vec3f {
    return (scene.turn * vec4f(direction, 0.0)).xyz;
}

fn rotate(turn: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v);
}

// From (x, y, depth, 1) * w in pixels to what the rasteriser takes.
fn to_device(clip: vec4f) -> vec4f {
    return vec4f((2.0 * clip.xy / scene.size - clip.w) * vec2f(1.0, -1.0), clip.zw);
}

fn point3(start: u32) -> vec3f {
    return vec3f(points[start], points[start + 1u], points[start + 2u]);
}

fn blended(colour: vec4f) -> vec4f {
    return vec4f(colour.rgb, select(colour.a, 0.0, has(ADDITIVE)));
}
