// Meshes and their instances, as `cpu/mesh.rs` draws them. `points` holds the positions and then
// the normals of each pose, and last any colours and any UVs.

const CREASE = 0.75;
const HAS_COLOURS = 1u;
const HAS_UVS = 2u;

struct Surface {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(perspective, centroid) normal: vec3f,
    @location(1) @interpolate(perspective, centroid) colour: vec4f,
    @location(2) @interpolate(perspective, centroid) place: vec3f,
    @location(3) @interpolate(perspective, centroid) uv: vec2f,
    // In the middle of the pixel, from which its slopes follow.
    @location(4) even_uv: vec2f,
}

fn in_clip(clip: u32, vertex: u32, part: u32, phase: f32) -> vec3f {
    let each = layer.counts.y / layer.clips;
    let along = phase * f32(each);
    let poses = clip * each + (u32(along) + vec2u(0u, 1u)) % each;
    let starts = 3u * ((2u * poses + part) * layer.counts.x + vertex);
    return mix(point3(starts.x), point3(starts.y), fract(along));
}

// A position (`part` 0) or a normal (1), between the poses round a copy's phase and clip.
fn posed(vertex: u32, part: u32, p: Particle) -> vec3f {
    let clip = clamp(p.clip, 0.0, f32(layer.clips - 1u));
    let first = in_clip(u32(clip), vertex, part, p.phase);
    if fract(clip) == 0.0 { return first; }
    return mix(first, in_clip(u32(clip) + 1u, vertex, part, p.phase), fract(clip));
}

// Premultiplied.
fn painted(vertex: u32) -> vec4f {
    let start = 6u * layer.counts.x * layer.counts.y + 4u * vertex;
    return vec4f(point3(start), 1.0) * saturate(points[start + 3u]);
}

@vertex
fn mesh_corner(@builtin(vertex_index) corner: u32, @builtin(instance_index) copy: u32) -> Surface {
    let p = particle(copy);
    let vertex = triangles[corner];
    let first = corner - corner % 3u;
    let a = posed(triangles[first], 0u, p);
    let b = posed(triangles[first + 1u], 0u, p);
    let c = posed(triangles[first + 2u], 0u, p);
    let face = normalize(cross(normalize(b - a), c - a));
    let own = posed(vertex, 1u, p);
    let normal = select(face, own * sign(dot(own, face)), abs(dot(own, face)) > CREASE);

    var surface: Surface;
    surface.colour = p.colour;
    var alphas = vec3f(select(1.0, 0.5, coat_is(CLEAR)) * p.colour.a);
    if (layer.counts.z & HAS_COLOURS) != 0u {
        surface.colour *= painted(vertex);
        let corners = vec3u(triangles[first], triangles[first + 1u], triangles[first + 2u]);
        alphas *= vec3f(painted(corners.x).a, painted(corners.y).a, painted(corners.z).a);
    }
    if !any(alphas > vec3f(0.0)) || !is_staged(min(alphas.x, min(alphas.y, alphas.z))) {
        surface.position = vec4f(2.0, 2.0, 0.0, 1.0);
        return surface;
    }
    if (layer.counts.z & HAS_UVS) != 0u {
        let start = (6u * layer.counts.y + 4u * (layer.counts.z & HAS_COLOURS)) * layer.counts.x + 2u * vertex;
        surface.uv = vec2f(points[start], points[start + 1u]);
        surface.even_uv = surface.uv;
    }
    let offset = to_camera(rotate(p.orientation, posed(vertex, 0u, p) * p.stretch * p.width));
    surface.place = p.position + offset;
    let clip = scene.projection * vec4f(surface.place, 1.0);
    surface.position = to_device(clip + vec4f(scene.nudge * clip.w, 0.0, 0.0));
    surface.normal = to_camera(rotate(p.orientation, normal * p.stretch.yxx * p.stretch.zzy));
    return surface;
}

fn slopes_of(surface: Surface) -> mat2x2f {
    return mat2x2f(dpdx(surface.even_uv), dpdy(surface.even_uv));
}

@fragment
fn mesh_depth(surface: Surface) {
    let slopes = slopes_of(surface);
    if coat.cutoff > 0.0 && skin_at(surface.even_uv, slopes).a < coat.cutoff { discard; }
}

// A clear copy lays down no depth. A closed one shows its near side, and so covers a pixel once.
@fragment
fn mesh_blended(surface: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let colour = mesh_colour(surface, front);
    if (has(CLOSED) && !front) || !is_on_side(surface.position.xy, surface.position.z) { discard; }
    return colour;
}

@fragment
fn mesh_pixel(surface: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return mesh_colour(surface, front);
}

fn mesh_colour(surface: Surface, front: bool) -> vec4f {
    let slopes = slopes_of(surface);
    if coat.cutoff > 0.0 && skin_at(surface.even_uv, slopes).a < coat.cutoff { discard; }
    let own = skin_at(surface.uv, slopes);
    var colour = surface.colour * select(vec4f(own.rgb / max(own.a, 1e-3), 1.0), own, coat_is(CLEAR));
    if !(has(UNLIT) || coat_is(SELF_LIT)) {
        let normal = normalize(surface.normal) * select(-1.0, 1.0, front);
        let finish = vec2f(coat.roughness, coat.metallic);
        colour = surface_light(colour, surface.place, normal, finish, 0.0, lamplight(surface.place))
            + colour * vec4f(firelight(surface.place, normal), 0.0);
    }
    if any(coat.emission > vec3f(0.0)) {
        let glow = sampled(glow_skin, glow_sampler, surface.uv, slopes, coat_is(CRISP_GLOW));
        colour += glow * vec4f(coat.emission * colour.a, 0.0);
    }
    return blended(colour * veil(surface.position.xy, surface.position.z));
}
