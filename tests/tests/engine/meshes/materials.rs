//! Materials and textures from glTF and MTL files.

use std::path::Path;
use std::sync::Arc;

use floe_graph_core::geometry::image::srgb_to_linear;
use floe_graph_core::geometry::{Alpha, Location, Mesh, Wrap};
use floe_graph_core::io::assets::Assets;
use floe_graph_core::io::import::{Model, Pose};
use floe_graph_core::io::{AssetSource, MemoryFiles};
use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use super::gltf::{glb, scene};
use super::{cached, write};

pub const RED: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);
pub const GREEN: Vec4 = Vec4::new(0.0, 1.0, 0.0, 1.0);
pub const BLUE: Vec4 = Vec4::new(0.0, 0.0, 1.0, 1.0);

/// Two pixels by two: red and green above, and below, blue and a white with this alpha.
pub fn picture(alpha: u8) -> Vec<u8> {
    encoded(2, &[255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, alpha], None)
}

fn encoded(side: u32, pixels: &[u8], gamma: Option<f32>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_color(png::ColorType::Rgba);
    gamma.into_iter().for_each(|gamma| encoder.set_source_gamma(png::ScaledFloat::new(gamma)));
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    bytes
}

/// A GLB of one triangle whose UVs are a location's own `u` and `v`. Its image 0 is `image`.
pub fn textured(material: Value, image: &[u8], change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let (mut json, mut bytes) = scene();
    let uvs = [0.0_f32, 1.0, 1.0, 1.0, 0.0, 0.0].map(f32::to_le_bytes);
    json["accessors"].as_array_mut().unwrap().push(json!({
        "bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "type": "VEC2", "count": 3
    }));
    bytes.extend(uvs.as_flattened());
    json["bufferViews"] = json!([
        { "buffer": 0, "byteLength": bytes.len() },
        { "buffer": 0, "byteOffset": bytes.len(), "byteLength": image.len() }
    ]);
    bytes.extend(image);
    json["images"] = json!([{ "bufferView": 1, "name": "skin" }]);
    json["textures"] = json!([{ "source": 0 }]);
    json["materials"] = json!([material]);
    json["meshes"][0]["primitives"][0]["material"] = json!(0);
    json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"] = json!(9);
    change(&mut json);
    glb(&json, &bytes)
}

pub fn skin() -> Value {
    json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } })
}

/// The first of the files, and its warnings, a line each. An empty one is only a name.
fn among(files: &[(&str, &[u8])]) -> (Arc<Model>, String) {
    let stored = files.iter().filter(|(_, bytes)| !bytes.is_empty());
    let source = MemoryFiles::from_iter(stored.map(|&(name, bytes)| (name, bytes.to_vec())));
    let assets = Assets::within(Arc::new(source) as Arc<dyn AssetSource>, "".into());
    let model = cached(&assets, files[0].0).unwrap();
    assert_eq!(model.warnings(), assets.warnings());
    (model, assets.warnings().iter().map(|warning| format!("{warning}\n")).collect())
}

#[track_caller]
fn clean(files: &[(&str, &[u8])]) -> Arc<Model> {
    let (model, warnings) = among(files);
    assert_eq!(warnings, "");
    model
}

fn at(u: f32, v: f32) -> Location {
    Location { triangle: 0, u, v }
}

/// At the middles of [`picture`]'s pixels, in its order.
fn quarters(mesh: &Mesh) -> [Vec4; 4] {
    [(0.25, 0.75), (0.75, 0.75), (0.25, 0.25), (0.75, 0.25)].map(|(u, v)| mesh.colour_at(at(u, v)))
}

const QUARTERS: [Vec4; 4] = [RED, GREEN, BLUE, Vec4::ONE];

#[test]
fn a_gltf_texture_lies_in_a_buffer_a_uri_or_a_file_and_is_upright() {
    let png = picture(255);
    let escaped: String = png.iter().map(|byte| format!("%{byte:02x}")).collect();
    for image in [
        json!({ "bufferView": 1 }),
        json!({ "uri": format!("data:image/png,{escaped}") }),
        json!({ "uri": "maps/the%20skin.png" }),
        json!({ "uri": "C:\\Users\\me\\Maps\\The Skin.PNG" }),
    ] {
        let bytes = textured(skin(), &png, |json| json["images"][0] = image);
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("maps")).unwrap();
        write(folder.path(), "maps/the skin.png", &png);
        let model = Model::open(&write(folder.path(), "a.glb", bytes)).unwrap();
        assert_eq!(quarters(model.mesh()), QUARTERS, "{:?}", model.warnings());
    }
}

#[test]
fn the_colour_is_the_factor_times_the_texture_with_the_alpha_that_the_mode_gives() {
    for (mode, cutoff, alpha) in
        [("OPAQUE", 0.5, 1.0), ("BLEND", 0.5, 0.2), ("MASK", 0.19, 1.0), ("MASK", 0.21, 0.0)]
    {
        let mut material = skin();
        material["pbrMetallicRoughness"]["baseColorFactor"] = json!([0.5, 0.25, 1, 0.5]);
        (material["alphaMode"], material["alphaCutoff"]) = (json!(mode), json!(cutoff));
        let model = clean(&[("a.glb", &textured(material, &picture(102), |_| {}))]);
        let found = quarters(model.mesh())[3];
        assert!(found.abs_diff_eq(Vec4::new(0.5, 0.25, 1.0, alpha), 1e-6), "{mode}: {found}");
    }
}

#[test]
fn a_sampler_says_what_lies_beyond_the_sides_and_between_the_pixels() {
    let colours = |sampler: Value| {
        let bytes = textured(skin(), &picture(255), |json| {
            (json["samplers"], json["textures"][0]["sampler"]) = (json!([sampler]), json!(0));
        });
        let model = clean(&[("a.glb", &bytes)]);
        [-0.25, 0.375, 1.25, 1.75].map(|u| model.mesh().colour_at(at(u, 0.75)))
    };
    let between = RED * 0.75 + GREEN * 0.25;
    assert_eq!(colours(json!({})), [GREEN, between, RED, GREEN]);
    assert_eq!(colours(json!({ "wrapS": 33071 })), [RED, between, GREEN, GREEN]);
    assert_eq!(colours(json!({ "wrapS": 33648, "magFilter": 9728 })), [RED, RED, GREEN, RED]);
}

#[test]
fn a_texture_is_srgb_whatever_its_file_says() {
    let model = clean(&[("a.glb", &textured(skin(), &encoded(1, &[128; 4], Some(1.0)), |_| {}))]);
    assert_eq!(model.mesh().colour_at(at(0.1, 0.1)).x, srgb_to_linear(128.0 / 255.0));
}

#[test]
fn emission_has_its_strength_and_shares_a_picture_with_the_colour() {
    let mut material = skin();
    material["emissiveFactor"] = json!([1, 0.5, 0.25]);
    material["emissiveTexture"] = json!({ "index": 0 });
    material["extensions"] =
        json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 8 } });
    let model = clean(&[("a.glb", &textured(material.clone(), &picture(0), |_| {}))]);
    assert_eq!(model.mesh().emission_at(at(0.75, 0.25)), Vec3::new(8.0, 4.0, 2.0));
    assert_eq!(model.mesh().emission_at(at(0.25, 0.25)), Vec3::new(0.0, 0.0, 2.0));
    let read = &model.mesh().materials()[0];
    let [colour, glow] = [&read.texture, &read.emission_texture].map(|it| it.as_ref().unwrap());
    assert!(Arc::ptr_eq(&colour.image, &glow.image));

    material["emissiveTexture"]["texCoord"] = json!(1);
    let (model, warnings) = among(&[("a.glb", &textured(material, &picture(0), |_| {}))]);
    assert!(warnings.contains("give both the same UVs"), "{warnings}");
    assert_eq!(model.mesh().materials()[0].emission, Vec3::ZERO);
}

#[test]
fn roughness_and_metallic_come_from_either_model_times_the_mean_of_their_picture() {
    let finish = |material: Value| {
        let model = clean(&[("a.glb", &textured(material, &picture(0), |_| {}))]);
        let read = &model.mesh().materials()[0];
        (read.roughness, read.metallic, read.unlit)
    };
    let factors = json!({ "roughnessFactor": 0.5, "metallicRoughnessTexture": { "index": 0 } });
    assert_eq!(finish(json!({ "pbrMetallicRoughness": factors })), (0.25, 0.5, false));
    let extensions = json!({
        "KHR_materials_pbrSpecularGlossiness": { "glossinessFactor": 0.75 }, "KHR_materials_unlit": {}
    });
    assert_eq!(finish(json!({ "extensions": extensions })), (0.25, 0.0, true));
}

#[test]
fn a_texture_that_cannot_be_had_is_named_and_the_mesh_goes_on_unlit_by_it() {
    let mut material = skin();
    material["emissiveFactor"] = json!([1, 1, 1]);
    material["emissiveTexture"] = json!({ "index": 0 });
    let png = picture(255);
    for (stored, image, cause) in [
        (
            &png[..50],
            json!({ "bufferView": 1, "name": "skin" }),
            "`skin` is left out: the file is dam",
        ),
        (b"RIFF....WEBP", json!({ "bufferView": 1 }), "0 is left out: this is not a PNG or JPEG"),
        (&png, json!({ "uri": "gone.png" }), "`gone.png` is left out: there is no such file"),
        (&png, json!({ "uri": "unknown-scheme://a.png" }), "fetches nothing"),
        (&png, json!({ "bufferView": 7 }), "lacks its bytes"),
        (&png, json!(3), "lacks its bytes"),
    ] {
        let bytes = textured(material.clone(), stored, |json| json["images"][0] = image);
        let (model, warnings) = among(&[("a.glb", &bytes)]);
        assert!(warnings.starts_with("`a.glb`: ") && warnings.contains(cause), "{warnings}");
        assert_eq!(warnings.lines().count(), 1);
        assert_eq!(quarters(model.mesh()), [Vec4::ONE; 4]);
        assert_eq!(model.mesh().emission_at(at(0.25, 0.25)), Vec3::ZERO);
    }
}

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n";

fn obj(library: &str, material: &str) -> Vec<u8> {
    format!("mtllib {library}\n{TRIANGLE}usemtl {material}\nf 1/1 2/2 3/3\n").into()
}

fn with_mtl(statements: &str) -> Arc<Model> {
    let mtl = format!("newmtl m\n{statements}");
    clean(&[("a.obj", &obj("a.mtl", "m")), ("a.mtl", mtl.as_bytes()), ("t.png", &picture(102))])
}

#[test]
fn an_mtl_texture_is_found_however_its_exporter_wrote_the_path() {
    let png = picture(255);
    for (library, name, statements) in [
        ("my model.mtl", "Skin.001", "Ns 250\nd 1\nillum 2\nmap_Kd maps/the skin #2.png"),
        ("my model.mtl", "lambert2SG", "Kd 0.00 0.00 0.00\nmap_Kd D:/job/maps/the skin #2.png"),
        (
            ".\\My Model.mtl",
            "Material #25",
            "\tKd 0.588 0.588 0.588\r\n\tTr 0\r\n\tmap_Kd maps\\\\the skin #2.png\r\n",
        ),
        ("\"my model.mtl\"", "a b", "map_kd -bm 1 -s 1 1 1 \"maps\\THE SKIN #2.PNG\" # colour"),
        (
            "other.mtl my model.mtl",
            "m",
            "Tr 1\rmap_Kd -mm 0 1 -blendu on C:\\Job\\maps\\the skin #2.png\r",
        ),
    ] {
        let mtl = format!(
            "\u{feff}# A remark\nnewmtl unused\nmap_Kd gone.png\nnewmtl {name}\n{statements}"
        );
        let model = clean(&[
            ("in/a.obj", &obj(library, name)),
            ("in/my model.mtl", mtl.as_bytes()),
            ("in/other.mtl", b"newmtl other"),
            ("in/maps/the skin #2.png", &png),
        ]);
        assert_eq!(quarters(model.mesh()), QUARTERS, "{statements}");
        assert_eq!(model.mesh().materials()[0].name, name);
    }
}

#[test]
fn mtl_statements_give_colour_opacity_emission_and_finish() {
    let model = with_mtl("Kd 0.5 0.25 1\nTr 0.25\nKe 4 2 0\nNs 250\nPm 0,5");
    assert_eq!(model.mesh().colour_at(at(0.1, 0.1)), Vec4::new(0.5, 0.25, 1.0, 0.75));
    let read = &model.mesh().materials()[0];
    assert_eq!((read.emission, read.roughness, read.metallic), (Vec3::new(4., 2., 0.), 0.5, 0.5));
    assert_eq!(with_mtl("Ns 250\nPr 0.125").mesh().materials()[0].roughness, 0.125);
    assert_eq!(
        with_mtl("d 0.5\nTr 0.9\nKd 0.25").mesh().colours().unwrap()[0].to_array(),
        [0.25, 0.25, 0.25, 0.5]
    );
    assert_eq!(with_mtl("Ke 0 0 0\nmap_Ke t.png").mesh().emission_at(at(0.25, 0.25)), Vec3::Z);
    assert_eq!(with_mtl("map_Kd t.png").mesh().materials()[0].alpha, Alpha::Opaque);
    assert_eq!(quarters(with_mtl("map_Kd t.png\nmap_d t.png").mesh())[3].w, 0.4);
}

#[test]
fn mtl_options_scale_move_and_clamp_a_texture() {
    let model = with_mtl("map_Kd -o 0.25 0.5 0 -s 2 0.5 -clamp on t.png");
    assert_eq!(model.mesh().uv_at(at(0.5, 0.5)).to_array(), [1.25, 0.75]);
    assert_eq!(model.mesh().colour_at(at(0.5, 0.5)), GREEN);
    assert_eq!(model.mesh().materials()[0].texture.as_ref().unwrap().wrap, [Wrap::Clamp; 2]);
}

#[test]
fn faces_that_share_vertices_keep_their_own_materials_and_vertices_their_own_colours() {
    let faces =
        "usemtl red\nf 1 2 3\nusemtl blue\nf 2 4 3\nusemtl (null)\nf 1 2 4\nusemtl red\nf 1 3 4";
    let colours = |vertices: &str| {
        let text = format!("mtllib a.mtl\n{vertices}{faces}");
        let mtl = b"newmtl blue\nKd 0 0 1\nnewmtl red\nKd 1 0 0";
        let model = clean(&[("a.obj", text.as_bytes()), ("a.mtl", mtl)]);
        assert_eq!(model.mesh().material_indices().unwrap(), [0, 1, 2, 0]);
        [0, 1, 2, 3].map(|triangle| model.mesh().colour_at(Location { triangle, u: 0.3, v: 0.3 }))
    };
    assert_eq!(colours(TRIANGLE), [RED, BLUE, Vec4::ONE, RED]);
    assert_eq!(colours("v 0 0 0 0 1 0\nv 1 0 0 0 1 0\nv 0 1 0 0 1 0\nv 1 1 0 0 1 0\n"), [GREEN; 4]);
}

#[test]
fn what_an_obj_file_lacks_is_named_and_is_read_when_it_arrives() {
    let folder = tempfile::tempdir().unwrap();
    let assets = Assets::new(folder.path());
    let colour_with = |name: &str, bytes: &[u8], warning: &str| {
        write(folder.path(), name, bytes);
        let model = cached(&assets, "a.obj").unwrap();
        let warnings: String = assets.warnings().iter().map(ToString::to_string).collect();
        assert!(
            warnings.contains(warning) && warnings.is_empty() == warning.is_empty(),
            "{warnings}"
        );
        quarters(model.mesh())[0]
    };
    assert_eq!(
        colour_with("a.obj", &obj("a.mtl", "m"), "`a.mtl` are left out: there is no"),
        Vec4::ONE
    );
    assert_eq!(colour_with("a.mtl", b"\0\xff", "has no material `m`"), Vec4::ONE);
    assert_eq!(
        colour_with("a.mtl", b"newmtl m\nKd 0 0 1\nmap_Kd t.png", "`t.png` is left out"),
        BLUE
    );
    assert_eq!(colour_with("t.png", &picture(255), ""), RED);
    let read = Vec::from_iter(assets.stamps().into_iter().map(|stamp| stamp.path));
    assert_eq!(read, ["a.mtl", "a.obj", "t.png"].map(|name| Path::join(folder.path(), name)));
}

#[test]
fn the_files_of_a_sequence_share_one_decoded_picture() {
    let later = [obj("a.mtl", "m"), b"f 2/1 4/2 3/3".into()].concat();
    let model = clean(&[
        ("a_#.obj", b""),
        ("a_1.obj", &obj("a.mtl", "m")),
        ("a_2.obj", &later),
        ("a.mtl", b"newmtl m\nmap_Kd t.png"),
        ("t.png", &picture(255)),
    ]);
    let Ok(Pose::Replaced(second)) = model.pose(model.clip("", 1.0).unwrap(), 1.0) else {
        panic!("the faces change");
    };
    let image = |mesh: &Mesh| mesh.materials()[0].texture.clone().unwrap().image;
    assert!(Arc::ptr_eq(&image(model.mesh()), &image(&second)));
}

#[test]
#[ignore = "needs Blender in the folder that FLOE_PEERS names"]
fn a_material_that_blender_exported_reads_the_same_from_obj_and_gltf() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "the skin.png", picture(255));
    let files = super::blender("blender_materials.py", &[folder.path()]);
    for file in serde_json::from_value::<[String; 4]>(files).unwrap() {
        let model = Model::open(&file).unwrap();
        assert_eq!(model.warnings(), []);
        let (mesh, material) = (model.mesh(), &model.mesh().materials()[0]);
        let places = [(0.125, 0.25), (0.875, 0.25), (0.625, 0.75), (0.375, 0.75)];
        for ((x, y), expected) in places.into_iter().zip(QUARTERS) {
            let at = mesh.closest(Vec3::new(x, 0.0, -y), 1.0).unwrap().location;
            assert!(mesh.colour_at(at).abs_diff_eq(expected, 1e-4), "{file}: {x}, {y}");
        }
        assert!(material.emission.abs_diff_eq(Vec3::new(3.0, 1.5, 0.0), 1e-4), "{file}");
        assert!((material.roughness - 0.25).abs() < 1e-4 && material.metallic == 0.0, "{file}");
    }
}
