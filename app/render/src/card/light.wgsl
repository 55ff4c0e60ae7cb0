// Lights and shadows, as in `cpu/light.rs`, which describes these functions.

const PROUD = 4.0;
const PLAIN = vec2f(0.65, 0.0);

fn studio(colour: vec4f, normal: vec3f, lit: f32) -> vec4f {
    let key = max(dot(normal, KEY), 0.0) * lit;
    let up = dot(normal, scene.turn[1].xyz);
    let sky = mix(vec3f(0.06, 0.055, 0.055), vec3f(0.19, 0.21, 0.26), 0.5 + 0.5 * up);
    let fill = vec3f(0.11, 0.135, 0.18) * max(dot(normal, vec3f(0.76, -0.1, 0.64)), 0.0);
    let diffuse = vec3f(1.0, 0.93, 0.82) * (key * (0.6 + 0.35 * key)) + sky + fill;

    let gloss = pow(max(dot(normal, vec3f(-0.268, 0.358, 0.894)), 1e-3), 32.0);
    let edge = pow(max(1.0 - abs(normal.z), 1e-3), 4.0);
    let behind = max(dot(normal, vec3f(0.7, 0.7, 0.0)), 0.0);
    let rim = vec3f(0.5, 0.65, 0.9) * (edge * (0.04 + 0.3 * behind));
    let shine = (vec3f(1.0, 0.95, 0.88) * (0.07 * gloss * lit) + rim) * colour.a;
    return vec4f(colour.rgb * diffuse + shine, colour.a);
}

fn reaching(source: Source, point: vec3f, lift: vec3f) -> f32 {
    for (var index = source.lamps.x; index < source.lamps.y; index++) {
        let lamp = scene.lamps[index];
        let w = (lamp.from_camera * vec4f(point, 1.0)).w;
        let clip = lamp.from_camera * vec4f(point + lift * w / lamp.scale, 1.0);
        let at = clip.xyz / clip.w;
        let corner = at.xy - 2.0;
        if !(clip.w > 0.0 && all(corner >= vec2f(0.0)) && all(corner < vec2f(lamp.side - 5.0))) {
            continue;
        }
        var hidden = 0.0;
        for (var tap = 0u; tap < 16u; tap++) {
            let pixel = vec2u(corner + 0.5) + vec2u(tap % 4u, tap / 4u);
            let weight = 0.5 - 0.25 * abs(vec2f(pixel) + 0.5 - at.xy);
            if textureLoad(shadows, pixel, index, 0).x > at.z { hidden += weight.x * weight.y; }
        }
        return 1.0 - hidden;
    }
    return 1.0;
}

// The direction towards a source, and the light that arrives from it.
fn arriving(source: Source, point: vec3f) -> mat2x3f {
    if source.place.w == 0.0 { return mat2x3f(source.place.xyz, source.colour); }
    let way = source.place.xyz - point;
    return mat2x3f(normalize(way), source.colour / (dot(way, way) + source.radius * source.radius));
}

fn to_eye(point: vec3f) -> vec3f {
    return normalize(vec3f(0.0, 0.0, 1.0) + point * scene.projection[2].w);
}

fn round_about(way: vec3f) -> vec3f {
    return mix(scene.ground, scene.sky, 0.5 + 0.5 * dot(way, scene.turn[1].xyz));
}

// `finish` is its roughness, and how metallic it is.
fn surface_light(colour: vec4f, point: vec3f, normal: vec3f, finish: vec2f, proud: f32, through: f32) -> vec4f {
    let eye = to_eye(point);
    let matt = colour.rgb * (1.0 - finish.y);
    let mirror = mix(vec3f(0.04 * colour.a), colour.rgb, finish.y);
    let head_on = max(dot(normal, eye), 1e-3);
    let rough = max(finish.x * finish.x, 0.01);
    var light = matt * round_about(normal) + mirror * round_about(2.0 * head_on * normal - eye);
    for (var index = 0u; index < scene.source_count; index++) {
        let source = scene.sources[index];
        let ray = arriving(source, point);
        let facing = dot(normal, ray[0]);
        var lit = select(1.0, through, index == 0u);
        if facing > 0.0 {
            lit *= reaching(source, point, normal * (3.0 - 2.0 * facing * facing) + ray[0] * (1.0 + proud));
        } else if scene.is_studio == 0u || source.lamps.y > 0u {
            lit = 0.0;
        }
        if scene.is_studio != 0u { return studio(colour, normal, lit); }
        if lit <= 0.0 { continue; }
        let halfway = normalize(ray[0] + eye);
        let aligned = dot(normal, halfway);
        let spread = rough / (aligned * aligned * (rough * rough - 1.0) + 1.0);
        let hidden = 2.0 * facing * head_on * (1.0 - rough) + (facing + head_on) * rough;
        let fresnel = pow(max(1.0 - dot(eye, halfway), 1e-3), 5.0);
        let shine = mix(mirror, vec3f(colour.a), fresnel) * (0.5 * spread * spread / hidden);
        light += ray[1] * (matt + shine) * (facing * lit);
    }
    return vec4f(light, colour.a);
}

fn round_light(colour: vec4f, pixel: vec2f, depth: f32, normal: vec3f) -> vec4f {
    if !has(SHADED) { return studio(colour, normal, 1.0); }
    let z = select(-beyond(depth), 0.0, has(IN_FRONT));
    let across = (pixel - scene.middle) * ((1.0 + scene.projection[2].w * z) / scene.scale);
    return surface_light(colour, vec3f(across.x, -across.y, z), normal, PLAIN, PROUD, 1.0);
}

fn mote_light(colour: vec4f, point: vec3f, radius: f32) -> vec4f {
    var light = 0.5 * (scene.sky + scene.ground);
    for (var index = 0u; index < scene.source_count; index++) {
        let ray = arriving(scene.sources[index], point);
        var lit = 1.0;
        if has(SHADED) { lit = reaching(scene.sources[index], point + ray[0] * radius, ray[0] * PROUD); }
        if scene.is_studio != 0u {
            var sum = vec4f();
            for (var quarter = 0u; quarter < 4u; quarter++) {
                sum += studio(colour, vec3f(vec2f(vec2u(quarter % 2u, quarter / 2u)) - 0.5, 0.707), lit);
            }
            return sum / 4.0;
        }
        let full = 0.5 + 0.5 * dot(ray[0], to_eye(point));
        light += ray[1] * (full * (0.18 + 0.487 * full) * lit);
    }
    return colour * vec4f(light, 1.0);
}
