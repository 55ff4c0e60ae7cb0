// Meshes and their instances, as `cpu/mesh.rs` draws them. `points` holds the positions and then
// the normals of each pose, and last the colours.

const CREASE = 0.75;

struct Surface {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(perspective, centroid) normal: vec3f,
    @location(1) @interpolate(perspective, centroid) colour: vec4f,
    @location(2) @interpolate(perspective, centroid) place: vec3f,
}

// A position (`part` 0) or a normal (1), between the two poses round `phase`.
fn posed(vertex: u32, part: u32, phase: f32) -> vec3f {
    let along = phase * f32(layer.counts.y);
    let poses = (u32(along) + vec2u(0u, 1u)) % layer.counts.y;
    let starts = 3u * ((2u * poses + part) * layer.counts.x + vertex);
    return mix(point3(starts.x), point3(starts.y), fract(along));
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
    let a = posed(triangles[first], 0u, p.phase);
    let b = posed(triangles[first + 1u], 0u, p.phase);
    let c = posed(triangles[first + 2u], 0u, p.phase);
    let face = normalize(cross(normalize(b - a), c - a));
    let own = posed(vertex, 1u, p.phase);
    let normal = select(face, own * sign(dot(own, face)), abs(dot(own, face)) > CREASE);

    var colour = p.colour;
    var alphas = vec3f(colour.a);
    if layer.counts.z != 0u {
        colour *= painted(vertex);
        let corners = vec3u(triangles[first], triangles[first + 1u], triangles[first + 2u]);
        alphas *= vec3f(painted(corners.x).a, painted(corners.y).a, painted(corners.z).a);
    }
    if !any(alphas > vec3f(0.0)) || !is_staged(min(alphas.x, min(alphas.y, alphas.z))) {
        return Surface(vec4f(2.0, 2.0, 0.0, 1.0), normal, colour, normal);
    }
    let offset = to_camera(rotate(p.orientation, posed(vertex, 0u, p.phase) * p.width));
    let place = p.position + offset;
    let clip = scene.projection * vec4f(place, 1.0);
    return Surface(to_device(clip), to_camera(rotate(p.orientation, normal)), colour, place);
}

@fragment
fn mesh_depth() {}

// A clear copy lays down no depth. A closed one shows its near side, and so covers a pixel once.
@fragment
fn mesh_blended(surface: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    if (has(CLOSED) && !front) || !is_on_side(surface.position.xy, surface.position.z) { discard; }
    return mesh_colour(surface, front);
}

@fragment
fn mesh_pixel(surface: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return mesh_colour(surface, front);
}

fn mesh_colour(surface: Surface, front: bool) -> vec4f {
    let colour = surface.colour * veil(surface.position.xy, surface.position.z);
    if has(UNLIT) { return blended(colour); }
    let normal = normalize(surface.normal) * select(-1.0, 1.0, front);
    let key = lit(surface.place, normal) * lamplight(surface.place);
    return blended(light(colour, normal, key) + colour * vec4f(firelight(surface.place, normal), 0.0));
}
