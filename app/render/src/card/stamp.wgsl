// Particles and lines, as `cpu/stamp.rs` draws them. The numbers are those of `code` in `upload.rs`.

const POINT = 0u;
const SPHERE = 1u;
const RING = 2u;
const SOFT = 3u;
const SQUARE = 4u;
const ARROW = 5u;
const SPRITE = 6u;
const CELL = 7u;
const STREAK = 8u;
const LINE = 9u;
const MESH = 10u;
const SMEAR = 14u;

const PACK = 0.75;
const ROUNDING = 1.0 / 256.0;

struct Stamp {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) centre: vec2f,
    @location(1) @interpolate(flat) axis: vec2f,
    @location(2) @interpolate(flat) halves: vec2f,
    @location(3) @interpolate(flat) colour: vec4f,
    @location(4) @interpolate(flat) frame: u32,
    // In the middle of its outline, the change along its axis, and a sphere's bulge.
    @location(5) @interpolate(flat) depths: vec3f,
    // -1 if it is mirrored.
    @location(6) @interpolate(flat) upright: f32,
    // The distance over which it fades before a mesh, or 0.
    @location(7) @interpolate(flat) softness: f32,
}

struct Bulging {
    @builtin(frag_depth) depth: f32,
    @location(0) colour: vec4f,
}

fn lift(clip: vec4f, width: f32) -> f32 {
    let front = clip + scene.projection[2] * (0.5 * width + 3.0 * clip.w / scene.scale);
    return front.z / max(front.w, front.z);
}

fn direction(along: vec2f) -> vec2f {
    return select(vec2f(1.0, 0.0), normalize(along), dot(along, along) > 0.0);
}

// One of the six corners of two triangles.
fn corner_of_square(corner: u32) -> vec2f {
    return vec2f(f32((0x16u >> corner) & 1u), f32((0x34u >> corner) & 1u)) * 2.0 - 1.0;
}

fn seen(axis: vec3f, centre: vec2f) -> vec2f {
    let way = scene.projection * vec4f(to_camera(axis), 0.0);
    return (way.xy - centre * way.w) / scene.scale;
}

@vertex
fn stamp_corner(@builtin(vertex_index) corner: u32, @builtin(instance_index) copy: u32) -> Stamp {
    let p = particle(copy);
    var stamp: Stamp;

    var head = scene.projection * vec4f(p.position, 1.0);
    var tail = head;
    let motion = scene.projection * vec4f(p.velocity, 0.0);
    let runs_on = layer.shape == LINE || layer.shape == SMEAR;
    if runs_on { head += motion; }
    if layer.shape == STREAK { tail -= motion * layer.seconds; }
    let room = vec2f(head.w - head.z, tail.w - tail.z);
    let is_split = layer.shape == SPHERE && !has(IN_FRONT);
    if !any(room >= vec2f(0.0)) || (is_split && !is_staged(p.colour.a)) {
        stamp.position = vec4f(2.0, 2.0, 0.0, 1.0);
        return stamp;
    }
    if room.x < 0.0 { head = mix(head, tail, room.x / (room.x - room.y)); }
    if room.y < 0.0 { tail = mix(head, tail, room.x / (room.x - room.y)); }

    let radius = 0.5 * max(p.width * scene.scale / head.w, layer.min_pixels * scene.line_scale);
    stamp.centre = head.xy / head.w;
    stamp.axis = vec2f(1.0, 0.0);
    stamp.halves = vec2f(max(radius, 0.6));
    stamp.colour = p.colour;
    var depth = lift(head, p.width);
    var slope = 0.0;
    var bulge = 0.0;
    let heading = seen(rotate(p.orientation, vec3f(1.0, 0.0, 0.0)), stamp.centre);
    switch layer.shape {
        case SPHERE: {
            bulge = depth - lift(head, 0.0);
            depth -= bulge;
            if has(IN_FRONT) {
                bulge = (1.0 - PACK) * radius / (radius + scene.size.y);
                depth = PACK;
            }
        }
        case SQUARE: { stamp.axis = direction(heading); }
        case ARROW: {
            stamp.axis = direction(heading);
            stamp.halves = vec2f(clamp(length(heading), 0.4, 1.0), 0.62) * max(radius, 1.5);
        }
        case SOFT: {
            stamp.halves = vec2f(max(radius, 1.6));
            stamp.colour *= (radius / stamp.halves.x) * (radius / stamp.halves.x);
        }
        case SPRITE: {
            stamp.upright = 1.0;
            if has(TURNED) {
                let up = seen(rotate(p.orientation, vec3f(0.0, 1.0, 0.0)), stamp.centre);
                if heading.x * up.y - heading.y * up.x > 1e-4 { stamp.upright = -1.0; }
                let doubt = max(1.0 - 4.0 * length(heading), 0.0);
                stamp.axis = direction(heading + vec2f(-up.y, up.x) * stamp.upright * doubt);
            }
            stamp.halves = vec2f(1.0, f32(layer.counts.y) / f32(layer.counts.x)) * radius;
            stamp.frame = u32(p.phase * f32(layer.counts.z) + ROUNDING) % layer.counts.z;
            if p.phase == 1.0 { stamp.frame = layer.counts.z - 1u; }
        }
        case STREAK, LINE, SMEAR: {
            let along = stamp.centre - tail.xy / tail.w;
            stamp.centre -= along / 2.0;
            stamp.axis = direction(along);
            slope = (depth - lift(tail, p.width)) / max(length(along), 1.0);
            depth = (depth + lift(tail, p.width)) / 2.0;
            if layer.shape == LINE {
                stamp.halves = vec2f(length(along) / 2.0, radius);
            } else if layer.shape == SMEAR {
                stamp.halves = vec2f(length(along) / 2.0 + radius, radius);
            } else {
                stamp.halves.x += length(along) / 2.0;
                stamp.colour *= radius / stamp.halves.y;
            }
        }
        default: {}
    }

    if has(LIT_WHOLE) {
        stamp.colour = mote_light(stamp.colour, p.position + p.velocity * select(0.0, 0.5, runs_on), 0.5 * p.width);
    }
    stamp.softness = layer.softness * p.width;

    // Two triangles, wide enough to hold every sample of every pixel that the shape touches.
    let at = corner_of_square(corner) * (stamp.halves + 1.1);
    let pixel = stamp.centre + stamp.axis * at.x + vec2f(-stamp.axis.y, stamp.axis.x) * at.y;
    stamp.depths = vec3f(depth, slope, bulge);
    depth = select(saturate(depth + slope * at.x), 1.0, has(IN_FRONT));
    stamp.position = to_device(vec4f(pixel, depth, 1.0));
    return stamp;
}

fn within(stamp: Stamp) -> vec2f {
    let offset = stamp.position.xy - stamp.centre;
    return vec2f(dot(stamp.axis, offset), stamp.axis.x * offset.y - stamp.axis.y * offset.x);
}

fn edge(inside: f32) -> f32 {
    return saturate(inside + 0.5);
}

fn tapering(halves: vec2f, at: vec2f) -> f32 {
    return saturate((at.x + halves.x + halves.y) / (2.0 * halves.x));
}

fn cap(past: f32) -> f32 {
    let x = min(abs(past), 1.0);
    let arc = sqrt(1.0 - x) * (1.5707288 + x * (-0.2121144 + x * (0.074261 - 0.0187293 * x)));
    let area = arc - x * sqrt(1.0 - x * x);
    return select(area, 3.14159265 - area, past < 0.0);
}

fn smear(halves: vec2f, at: vec2f) -> f32 {
    let radius = halves.y;
    let half_way = max(halves.x - radius, 0.05);
    var chord = 0.5 * radius * radius * (cap((at.y - 0.5) / radius) - cap((at.y + 0.5) / radius));
    if at.y < radius - 2.0 { chord = sqrt(radius * radius - at.y * at.y); }
    let past = vec4f(chord + half_way, chord - half_way, half_way - chord, -chord - half_way) - at.x + 0.5;
    let ramps = select(0.5 * saturate(past) * past, past - 0.5, past >= vec4f(1.0));
    return dot(ramps, vec4f(1.0, -1.0, -1.0, 1.0)) / (2.0 * half_way);
}

fn coverage(halves: vec2f, at: vec2f) -> f32 {
    if layer.shape == SMEAR { return smear(halves, abs(at)); }
    let sides = min(max(halves + 0.5 - abs(at), vec2f(0.0)), min(2.0 * halves, vec2f(1.0)));
    let inside = halves.x - length(at);
    var cover = sides.x * sides.y;
    switch layer.shape {
        case POINT, SPHERE: { cover = edge(inside); }
        case RING: { cover = edge(inside) - edge(inside - max(0.04 * halves.x, 1.5)); }
        case CELL: { cover = f32(max(abs(at.x), abs(at.y)) <= halves.x + 0.002); }
        case ARROW: {
            let folded = vec2f(at.x, abs(at.y));
            let leading = normalize(vec2f(-halves.y, -2.0 * halves.x));
            let trailing = normalize(vec2f(halves.y, 0.5 * halves.x));
            let tip = vec2f(halves.x, 0.0);
            cover = min(cover, edge(min(dot(folded - tip, leading), dot(folded + 0.5 * tip, trailing))));
        }
        case STREAK: {
            let beyond = max(abs(at.x) - (halves.x - halves.y), 0.0);
            let radius = max(halves.y * (0.4 + 0.6 * tapering(halves, at)), 0.6);
            cover = edge(radius - length(vec2f(beyond, at.y)));
        }
        default: {}
    }
    return select(cover, step(0.5, cover), scene.crisp != 0u);
}

fn texel(start: u32, size: vec2u, at: vec2u) -> vec4f {
    let first = 4u * (start + at.y * size.x + at.x);
    return vec4f(point3(first), points[first + 3u]);
}

fn bilinear(start: u32, size: vec2u, uv: vec2f) -> vec4f {
    let at = clamp(uv * vec2f(size) - 0.5, vec2f(0.0), vec2f(size - 1u));
    let low = vec2u(at);
    let high = min(low + 1u, size - 1u);
    let top = mix(texel(start, size, low), texel(start, size, vec2u(high.x, low.y)), fract(at.x));
    let bottom = mix(texel(start, size, vec2u(low.x, high.y)), texel(start, size, high), fract(at.x));
    return mix(top, bottom, fract(at.y));
}

// As `Texture::sample`.
fn sprite(frame: u32, uv: vec2f, pixels: f32, crisp: bool) -> vec4f {
    var size = layer.counts.xy;
    if crisp {
        return texel(frame * size.x * size.y, size, min(vec2u(saturate(uv) * vec2f(size)), size - 1u));
    }
    var start = 0u;
    var shrinking = f32(size.x) / pixels;
    while shrinking >= 2.0 && size.x * size.y > 1u {
        start += layer.counts.z * size.x * size.y;
        size = (size + 1u) / 2u;
        shrinking /= 2.0;
    }
    let fine = bilinear(start + frame * size.x * size.y, size, uv);
    if shrinking <= 1.0 || size.x * size.y == 1u { return fine; }
    let coarser = (size + 1u) / 2u;
    start += layer.counts.z * size.x * size.y + frame * coarser.x * coarser.y;
    return mix(fine, bilinear(start, coarser, uv), shrinking - 1.0);
}

fn depth_at(stamp: Stamp) -> f32 {
    let at = within(stamp);
    let height = sqrt(max(1.0 - dot(at, at) / (stamp.halves.x * stamp.halves.x), 0.0));
    return dot(stamp.depths, vec3f(1.0, at.x, select(0.0, height, layer.shape == SPHERE)));
}

// The pixels that a solid particle mostly covers, which take its depth.
fn is_core(stamp: Stamp) -> bool {
    return coverage(stamp.halves, within(stamp)) >= 0.5;
}

fn is_shown(stamp: Stamp) -> bool {
    let depth = depth_at(stamp);
    let in_view = has(IN_FRONT) || (depth >= 0.0 && is_on_side(stamp.position.xy, depth));
    return in_view && coverage(stamp.halves, within(stamp)) > 0.0;
}

@fragment
fn stamp_core(stamp: Stamp) {
    if !is_core(stamp) { discard; }
}

// A hair too far, as `sphere_pixel` may round otherwise and must not be hidden by this.
@fragment
fn sphere_core(stamp: Stamp) -> @builtin(frag_depth) f32 {
    if !is_core(stamp) { discard; }
    return depth_at(stamp) * 0.9999998;
}

// Takes back the depths of a pack, which hold only among its own spheres.
@fragment
fn sphere_gone(stamp: Stamp) -> @builtin(frag_depth) f32 {
    if !is_core(stamp) { discard; }
    return 0.0;
}

@fragment
fn sphere_pixel(stamp: Stamp) -> Bulging {
    if !is_shown(stamp) { discard; }
    return Bulging(depth_at(stamp), stamp_colour(stamp));
}

@fragment
fn stamp_pixel(stamp: Stamp) -> @location(0) vec4f {
    if !is_shown(stamp) { discard; }
    return stamp_colour(stamp);
}

fn stamp_colour(stamp: Stamp) -> vec4f {
    let at = within(stamp);
    var cover = coverage(stamp.halves, at);
    if stamp.softness > 0.0 {
        let wall = textureLoad(walls, vec2u(stamp.position.xy), 0).x;
        let share = (beyond(wall) - beyond(depth_at(stamp))) / stamp.softness;
        if wall > 0.0 && share >= 0.0 { cover *= min(share, 1.0); }
    }
    var colour = stamp.colour;
    switch layer.shape {
        case SPHERE: {
            let across = at / max(stamp.halves.x, length(at));
            let ahead = sqrt(max(1.0 - dot(across, across), 0.0));
            colour = round_light(colour, stamp.position.xy, depth_at(stamp), vec3f(across.x, -across.y, ahead));
        }
        case SOFT: {
            let near = max(1.0 - dot(at, at) / (stamp.halves.x * stamp.halves.x), 0.0);
            colour *= near * near * near;
        }
        case SPRITE: {
            let uv = 0.5 + 0.5 * at * vec2f(1.0, stamp.upright) / stamp.halves;
            colour *= sprite(stamp.frame, uv, 2.0 * stamp.halves.x, scene.crisp != 0u);
        }
        case STREAK: { colour *= tapering(stamp.halves, at); }
        default: {}
    }
    return blended(colour * cover * veil(stamp.position.xy, depth_at(stamp)));
}
