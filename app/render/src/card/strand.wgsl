// Strands, as `cpu/strand.rs` draws them. `points` holds the joints, of which there are `counts.x`,
// and `order` the first joint of each piece. `counts.y` is the profile.

const FADING = 1u;
const ROUND = 2u;
const RIVALS = 64u;
// Floats in a joint: centre, radius, depth, colour, bulge, whether it goes on, and phase.
const JOINT = 11u;

struct Piece {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) first: u32,
}

struct Nearest {
    share: f32,
    offset: vec2f,
    radius: f32,
    inside: f32,
}

// Its centre and its radius.
fn disc(joint: u32) -> vec3f {
    return point3(JOINT * joint);
}

@vertex
fn strand_corner(@builtin(vertex_index) corner: u32, @builtin(instance_index) copy: u32) -> Piece {
    let a = disc(order[copy]);
    let b = disc(order[copy] + 1u);
    let axis = direction(b.xy - a.xy);
    let side = corner_of_square(corner);
    let reach = (max(a.z, b.z) + 1.1) * side;
    let pixel = select(a.xy, b.xy, side.x > 0.0) + axis * reach.x + vec2f(-axis.y, axis.x) * reach.y;
    return Piece(to_device(vec4f(pixel, 0.5, 1.0)), order[copy]);
}

fn nearest(pixel: vec2f, piece: u32) -> Nearest {
    let a = disc(piece);
    let b = disc(piece + 1u);
    let way = b - a;
    let start = pixel - a.xy;
    let slant = dot(way.xy, way.xy) - way.z * way.z;
    var share = f32(way.z > 0.0);
    if slant > 0.0 {
        let aside = abs(way.x * start.y - way.y * start.x);
        share = saturate((dot(way.xy, start) + way.z * aside / sqrt(slant)) / dot(way.xy, way.xy));
    }
    let offset = select(pixel - b.xy, start - way.xy * share, share < 1.0);
    let radius = select(b.z, a.z + way.z * share, share < 1.0);
    return Nearest(share, offset, radius, radius - length(offset));
}

fn owns(piece: Piece, own: Nearest) -> bool {
    var is_near = vec2(true);
    for (var apart = 1u; apart <= RIVALS && any(is_near); apart++) {
        for (var later = 0; later < 2; later++) {
            let rival = select(piece.first - apart, piece.first + apart, later == 1);
            if !is_near[later] || rival >= layer.counts.x - 1u || points[JOINT * rival + 9u] == 0.0 {
                is_near[later] = false;
                continue;
            }
            let inside = nearest(piece.position.xy, rival).inside;
            if trunc(inside * 256.0) - f32(later) >= trunc(own.inside * 256.0) { return false; }
            is_near[later] = inside > -own.radius - 1.0;
        }
    }
    return true;
}

fn between(piece: Piece, part: u32, share: f32) -> f32 {
    let first = JOINT * piece.first + part;
    return points[first] + (points[first + JOINT] - points[first]) * share;
}

struct Spot {
    share: f32,
    // 0 if the pixel is not this piece's.
    cover: f32,
    depth: f32,
    // A tube's.
    normal: vec3f,
}

fn taped(piece: Piece) -> vec4f {
    let at = nearest(piece.position.xy, piece.first);
    let way = disc(piece.first + 1u).xy - disc(piece.first).xy;
    let ends = vec2f(between(piece, 10u, 0.0), between(piece, 10u, 1.0));
    let slope = (ends.y - ends.x) / max(length(way), 1e-3);
    let width = 2.0 * max(at.radius, 1e-3);
    let margin = 0.5 * min(max(slope, 1.0 / 1024.0), 0.5 * max(ends.y - ends.x, 0.0));
    let along = min(max(between(piece, 10u, at.share), ends.x + margin), ends.y - margin);
    let aside = length(at.offset) * select(1.0, -1.0, way.x * at.offset.y < way.y * at.offset.x);
    return skin_at(vec2f(along, 0.5 - aside / width), mat2x2f(slope, 0.0, 0.0, 1.0 / width));
}

fn spot(piece: Piece) -> Spot {
    let at = nearest(piece.position.xy, piece.first);
    var cover = min(edge(at.inside), 2.0 * at.radius);
    if scene.crisp != 0u { cover = step(0.5, cover); }
    if cover <= 0.0 || !owns(piece, at) { return Spot(); }
    let across = at.offset / max(max(at.radius, length(at.offset)), 1e-6);
    let ahead = sqrt(max(1.0 - dot(across, across), 0.0));
    let depth = between(piece, 3u, at.share) + between(piece, 8u, at.share) * ahead;
    return Spot(at.share, cover, select(depth, 1.0, has(IN_FRONT)), vec3f(across.x, -across.y, ahead));
}

// A hair too far, as `sphere_core` is.
@fragment
fn strand_core(piece: Piece) -> @builtin(frag_depth) f32 {
    let at = spot(piece);
    if at.cover < 0.5 { discard; }
    return at.depth * 0.9999998;
}

@fragment
fn strand_pixel(piece: Piece) -> Bulging {
    let at = spot(piece);
    if at.cover <= 0.0 || at.depth < 0.0 || !is_on_side(piece.position.xy, at.depth) { discard; }
    var colour = vec4f();
    for (var part = 0u; part < 4u; part++) { colour[part] = between(piece, 4u + part, at.share); }
    if coat_is(TEXTURED) { colour *= taped(piece); }
    let near = at.normal.z * at.normal.z;
    if layer.counts.y == FADING { colour *= near * near * near; }
    if layer.counts.y == ROUND { colour = round_light(colour, piece.position.xy, at.depth, at.normal); }
    return Bulging(at.depth, blended(colour * at.cover * veil(piece.position.xy, at.depth)));
}
