// Volumes, as `cpu/volume.rs`, `smoke.rs` and the scene's `volume/march.rs` draw them, which describe
// these functions. `volumes.rs` fills the bindings.

struct Volume {
    // From the camera's target.
    corner: vec3f,
    // 0 if there is no volume.
    voxel: f32,
    light: vec3f,
    flame: f32,
    light_colour: vec3f,
    cell: f32,
    sky_colour: vec3f,
    flame_count: u32,
    tint: vec4f,
    glow: array<vec4f, HEATS>,
    // Each is a centre and a radius, and then a colour.
    flames: array<vec4f, 64>,
}

struct Fog {
    @location(0) colour: vec4f,
    @location(1) marks: vec4f,
}

const HEATS = 65;
const SMOKE_UNIT = 1.0 / 1024.0;
const STEP = 0.75;
const DARK = 0.002;
const SHOULDER = 0.5;
const MARKS = vec4f(0.02, 0.35, 0.7, 0.98);

@group(1) @binding(0) var<uniform> volume: Volume;
@group(1) @binding(1) var blending: sampler;
@group(1) @binding(2) var voxels: texture_3d<f32>;
@group(1) @binding(3) var colours: texture_3d<f32>;
@group(1) @binding(4) var cells: texture_3d<f32>;
// What each pixel's ray has met so far.
@group(1) @binding(5) var fog_colours: texture_2d<f32>;
@group(1) @binding(6) var fog_marks: texture_2d<f32>;
@group(0) @binding(9) var opaque: texture_multisampled_2d<f32>;

fn blend(texels: texture_3d<f32>, at: vec3f) -> vec4f {
    return textureSampleLevel(texels, blending, at / vec3f(textureDimensions(texels)), 0.0);
}

fn fog_at(pixel: vec2f) -> Fog {
    let at = min(vec2u(pixel), textureDimensions(fog_colours) - 1u);
    return Fog(textureLoad(fog_colours, at, 0), textureLoad(fog_marks, at, 0));
}

fn beyond(depth: f32) -> f32 {
    let nearer = scene.projection[2];
    return (scene.projection[3].z - depth) / max(nearer.z - depth * nearer.w, 1e-30);
}

fn veil(pixel: vec2f, depth: f32) -> f32 {
    if volume.voxel == 0.0 || (has(IN_FRONT) && layer.shape != MESH) { return 1.0; }
    let fog = fog_at(pixel);
    let gaps = max(fog.marks.yzw - fog.marks.xyz, vec3f(1e-30));
    let passed = clamp(beyond(depth) - fog.marks.xyz, vec3f(0.0), gaps) / gaps;
    return 1.0 - min(dot(passed, vec3f(MARKS.y, MARKS.z - MARKS.y, 1.0 - MARKS.z)), fog.colour.a);
}

fn to_world(direction: vec3f) -> vec3f {
    return (vec4f(direction, 0.0) * scene.turn).xyz;
}

fn span(origin: vec3f, direction: vec3f) -> vec2f {
    let way = select(direction, vec3f(1e-12), abs(direction) < vec3f(1e-12));
    let low = -origin / way;
    let high = (vec3f(textureDimensions(voxels)) - origin) / way;
    let enters = min(low, high);
    let leaves = max(low, high);
    return vec2f(max(enters.x, max(enters.y, enters.z)), min(leaves.x, min(leaves.y, leaves.z)));
}

fn lamplight(point: vec3f) -> f32 {
    if volume.voxel == 0.0 { return 1.0; }
    let origin = (to_world(point) - volume.corner) / volume.voxel;
    let ends = span(origin, volume.light);
    let first = max(ends.x, 0.0);
    if first >= ends.y { return 1.0; }
    return mix(1.0, blend(voxels, origin + volume.light * first).z, volume.tint.a);
}

fn firelight(point: vec3f, normal: vec3f) -> vec3f {
    var sum = vec3f();
    for (var index = 0u; index < volume.flame_count; index++) {
        let flame = volume.flames[2u * index];
        let way = (flame.xyz - point) / flame.w;
        let nearness = 1.0 / (1.0 + dot(way, way));
        let share = max(dot(normal, way) + 0.3, 0.0) * nearness * sqrt(nearness);
        sum += volume.flames[2u * index + 1u].rgb * share;
    }
    return sum;
}

fn glow_at(heat: f32) -> vec4f {
    let along = min(heat, 1.0) * f32(HEATS - 1);
    let low = min(i32(along), HEATS - 2);
    let colour = mix(volume.glow[low], volume.glow[low + 1], along - f32(low));
    return vec4f(colour.rgb * max(heat, 1.0), colour.a);
}

fn march(origin: vec3f, way: vec3f, jitter: f32, ends: vec2f, nearer: Fog) -> Fog {
    var fog = nearer;
    let direction = normalize(way);
    let pace = length(way) / volume.voxel;
    let box = span(origin, direction) / pace;
    let first = max(box.x, ends.x) * pace;
    let extent = min(box.y, ends.y) * pace - first;
    if !(extent > 0.0 && extent <= dot(vec3f(textureDimensions(voxels)), vec3f(1.0))) { return fog; }
    let start = origin + direction * first;
    let facing = max(dot(direction, volume.light), 0.0);
    let lamp_colour = volume.light_colour * (1.0 + 1.5 * (facing * facing) * (facing * facing));

    var steps = -jitter;
    while steps * STEP < extent && fog.colour.a < 1.0 {
        let near = max(steps * STEP, 0.0);
        let far = min((steps + 1.0) * STEP, extent);
        let middle = 0.5 * (near + far);
        let at = start + direction * middle;
        steps += 1.0;
        let voxel = blend(voxels, at);
        let smoke = voxel.x * SMOKE_UNIT;
        let glow = glow_at(voxel.y);
        let depth = smoke + volume.flame * glow.a;
        if depth <= 1e-12 {
            let cell = min(vec3u(at / volume.cell), textureDimensions(cells) - 1u);
            steps += floor(textureLoad(cells, cell, 0).w / STEP);
            continue;
        }
        let light = lamp_colour * voxel.z + volume.sky_colour * voxel.w + blend(cells, at / volume.cell).rgb;
        let scattered = blend(colours, at).rgb * light * (smoke * (1.0 - glow.a));
        let colour = (scattered + glow.rgb * (volume.flame + smoke)) / depth;

        fog.marks = select(fog.marks, vec4f((first + middle) / pace), vec4f(fog.colour.a) < MARKS);
        let clear = 1.0 - fog.colour.a;
        let kept = exp(-depth * (far - near) * volume.tint.a);
        let is_last = clear * kept < DARK;
        fog.colour += vec4f(colour * volume.tint.rgb, 1.0) * select(clear * (1.0 - kept), clear, is_last);
        if is_last { fog.colour.a = 1.0; }
    }
    return fog;
}

@fragment
fn volume_march(whole: Whole) -> Fog {
    let position = whole.position;
    let pixel = vec2u(position.xy);
    var depths = vec4f();
    for (var sample = 0; sample < 4; sample++) { depths[sample] = textureLoad(opaque, pixel, sample).x; }
    let nearest = max(max(depths.x, depths.y), max(depths.z, depths.w));
    let furthest = min(min(depths.x, depths.y), min(depths.z, depths.w));
    let open = dot(vec4f(depths < vec4f(0.5 * (nearest + furthest))), vec4f(0.25));

    let across = vec3f((position.xy - scene.middle) * vec2f(1.0, -1.0) / scene.scale, 0.0);
    let origin = (to_world(across) - volume.corner) / volume.voxel;
    let way = to_world(across * -scene.projection[2].w - vec3f(0.0, 0.0, 1.0));
    let jitter = f32((pixel.x * 0xc13fa9a9u + pixel.y * 0x91e10da5u) >> 8u) / 16777216.0;
    let short = march(origin, way, jitter, vec2f(beyond(1.0), beyond(nearest)), fog_at(position.xy));
    if open == 0.0 { return short; }
    let long = march(origin, way, jitter, vec2f(beyond(nearest), beyond(furthest)), short);
    return Fog(mix(short.colour, long.colour, open), long.marks);
}

@fragment
fn volume_pixel(whole: Whole) -> @location(0) vec4f {
    let colour = fog_at(whole.position.xy).colour;
    if scene.eases == 0u { return colour; }
    let over = max(colour.rgb - SHOULDER, vec3f(0.0)) / (1.0 - SHOULDER);
    return vec4f(min(colour.rgb, vec3f(SHOULDER)) + over / (over + 1.0) * (1.0 - SHOULDER), colour.a);
}
