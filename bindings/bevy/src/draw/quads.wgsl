// Turns the quads of `quads.rs` to the camera, and cuts their outlines.

#import bevy_pbr::mesh_functions::get_world_from_local
#import bevy_pbr::mesh_view_bindings::view
#ifdef TONEMAP_IN_SHADER
#import bevy_core_pipeline::tonemapping::tone_mapping
#endif

const DISC = 0u;
const BALL = 1u;
const RING = 2u;
const SOFT = 3u;
const ARROW = 5u;
const SOFT_RIBBON = 6u;
const TUBE = 7u;
const SMOKE = 8u;

struct Style {
    outline: f32,
    is_solid: f32,
    is_additive: f32,
    min_pixels: f32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> style: Style;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var picture: texture_3d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var picture_sampler: sampler;

struct Corner {
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    // And the width.
    @location(1) way: vec4f,
    @location(2) side: vec2f,
    @location(3) colour: vec4f,
    @location(4) texel: vec3f,
}

struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) side: vec2f,
    @location(1) colour: vec4f,
    @location(2) texel: vec3f,
    // Half its width in pixels, or the voxels that a sheet of smoke stands for.
    @location(3) reach: f32,
}

@vertex
fn vertex(corner: Corner) -> Pixel {
    let placing = get_world_from_local(corner.instance);
    let to_clip = view.clip_from_world * placing;
    let clip = to_clip * vec4f(corner.position, 1.0);
    let way = to_clip * vec4f(corner.way.xyz, 0.0);
    let half_screen = view.viewport.zw / 2.0;
    let seen = (way.xy * clip.w - clip.xy * way.w) * half_screen;
    let along = select(vec2f(1.0, 0.0), normalize(seen), dot(seen, seen) > 0.0);

    let width = corner.way.w * length(placing[0].xyz) * view.clip_from_view[1][1] * half_screen.y;
    let wanted = 0.5 * max(width / max(clip.w, 1e-6), style.min_pixels);
    // What is finer than a pixel would flicker, so it is drawn wider and fainter.
    let radius = max(wanted, select(0.75, 1.6, u32(style.outline) == SOFT));
    var colour = corner.colour;
    if style.is_solid == 0.0 && corner.side.y != 0.0 {
        colour.a *= wanted / radius * select(wanted / radius, 1.0, corner.side.x == 0.0);
    }
    let offset = (along * corner.side.x + vec2f(-along.y, along.x) * corner.side.y) * radius;
    let position = clip + vec4f(offset / half_screen * clip.w, 0.0, 0.0);
    return Pixel(position, corner.side, colour, corner.texel, select(radius, -corner.way.w, u32(style.outline) == SMOKE));
}

// A lamp over the viewer's left shoulder.
fn shade(across: vec2f) -> f32 {
    let normal = vec3f(across, sqrt(max(1.0 - dot(across, across), 0.0)));
    return 0.18 + 0.9 * max(dot(normal, normalize(vec3f(-0.4, 0.6, 0.7))), 0.0);
}

@fragment
fn fragment(pixel: Pixel) -> @location(0) vec4f {
    let texel = textureSampleLevel(picture, picture_sampler, pixel.texel, 0.0);
    let inside = (1.0 - length(pixel.side)) * pixel.reach;
    var colour = pixel.colour * vec4f(texel.rgb / max(texel.a, 1e-6), texel.a);
    switch u32(style.outline) {
        case DISC: { colour.a *= saturate(inside + 0.5); }
        case BALL: { colour *= vec4f(vec3f(shade(pixel.side)), saturate(inside + 0.5)); }
        case RING: { colour.a *= saturate(inside) - saturate(inside - max(0.04 * pixel.reach, 1.5)); }
        case SOFT, SOFT_RIBBON: { colour.a *= pow(max(1.0 - dot(pixel.side, pixel.side), 0.0), 3.0); }
        case ARROW: {
            let out = abs(pixel.side.y) / 0.62;
            colour.a *= saturate(min(1.0 - pixel.side.x - 2.0 * out, pixel.side.x + 0.5 + 0.5 * out) * 0.5 * pixel.reach + 0.5);
        }
        case TUBE: { colour *= vec4f(vec3f(shade(pixel.side)), 1.0); }
        case SMOKE: {
            let is_within = all(pixel.texel == saturate(pixel.texel));
            colour.a = select(0.0, 1.0 - exp(-colour.a * pixel.reach), is_within);
        }
        default: {}
    }
    if colour.a < select(1e-4, 0.3, style.is_solid != 0.0) { discard; }
#ifdef TONEMAP_IN_SHADER
    colour = tone_mapping(colour, view.color_grading);
#endif
    if style.is_solid != 0.0 { return colour; }
    return vec4f(colour.rgb * colour.a, colour.a * (1.0 - style.is_additive));
}
