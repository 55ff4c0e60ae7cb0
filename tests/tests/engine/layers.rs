//! The modules of each crate lie in layers, as their imports show.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use floe_tests::root;

/// Each module, and the others beside it that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// The layers of `graph-core`. Each may use those before it, but the back end stands apart from
/// the compiler and what is built on that.
const LAYERS: [&str; 9] =
    ["base", "document", "geometry", "io", "ir", "program", "compiler", "edit", "cpu"];
const APART: [(&str, &str); 2] = [("cpu", "compiler"), ("cpu", "edit")];

/// The names that follow `prefix` in some code, in a path or in a list of them.
fn named_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let word =
        |text: &'a str| text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
    let starts = code.match_indices(prefix).filter(|(at, _)| !code[..*at].ends_with("::"));
    let mut names = Vec::new();
    for rest in starts.map(|(at, _)| &code[at + prefix.len()..]) {
        names.extend(word(rest));
        let mut depth = 0;
        for (at, letter) in rest.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => names.extend(word(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names
}

/// Adds what the files under `path` name, which lie `depth` modules below `parent`.
fn read(path: &Path, parent: &str, depth: usize, names: &mut BTreeSet<String>) {
    if path.is_dir() {
        for entry in path.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            read(&entry, parent, depth + usize::from(!entry.ends_with("mod.rs")), names);
        }
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let text = std::fs::read_to_string(path).unwrap();
        let lines = text.lines().take_while(|line| !line.starts_with("mod tests {"));
        let code: String = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        for prefix in [format!("{parent}::"), "super::".repeat(depth)] {
            names.extend(named_after(&code, &prefix).into_iter().map(String::from));
        }
    }
}

/// Among the modules in a folder, whose own path is `parent`.
fn imports(folder: &str, parent: &str) -> Imports {
    let mut imports = Imports::new();
    for path in root(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if !["lib", "main", "mod"].contains(&name) {
            read(&path, parent, 1, imports.entry(name.into()).or_default());
        }
    }
    let modules: BTreeSet<String> = imports.keys().cloned().collect();
    // What the folder passes on from one of its modules stands for that module.
    let head = std::fs::read_to_string(root(folder).join("mod.rs")).unwrap_or_default();
    let passed_on = |module: &String| {
        let names = named_after(&head, &format!("use {module}::"));
        let names = names.into_iter().filter(|name| !name.is_empty());
        Vec::from_iter(names.map(|name| (name.to_owned(), module.clone())))
    };
    let owners: BTreeMap<String, String> = modules.iter().flat_map(passed_on).collect();
    for (module, named) in &mut imports {
        named.extend(Vec::from_iter(named.iter().filter_map(|name| owners.get(name).cloned())));
        named.retain(|other| other != module && modules.contains(other));
    }
    imports
}

/// The modules that lie on a circle, or between two.
fn tangled(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        imports.retain(|module, named| {
            named.retain(|other| before.contains_key(other));
            !named.is_empty() && before.values().any(|others| others.contains(module))
        });
        if imports == before {
            return imports;
        }
    }
}

/// The imports that go against the layers.
fn reaching_down(imports: &Imports) -> Vec<(&str, &str)> {
    let place = |module| LAYERS.iter().position(|&layer| layer == module).expect("a new layer");
    let all = imports.iter().flat_map(|(from, all)| all.iter().map(move |to| (&**from, &**to)));
    all.filter(|&(from, to)| place(to) > place(from) || APART.contains(&(from, to))).collect()
}

#[test]
fn each_layer_of_the_core_uses_only_those_before_it() {
    let mut imports = imports("graph-core/src", "crate");
    assert_eq!(imports.len(), LAYERS.len());
    assert!(imports["compiler"].contains("program") && imports["cpu"].contains("program"));
    assert_eq!(reaching_down(&imports), []);

    imports.get_mut("ir").unwrap().insert("program".into());
    imports.get_mut("cpu").unwrap().insert("compiler".into());
    assert_eq!(reaching_down(&imports), [("cpu", "compiler"), ("ir", "program")]);
    assert!(tangled(imports).contains_key("ir"));
}

#[test]
fn no_modules_import_one_another_in_a_circle() {
    for folder in ["graph-core/src", "nodes/src"] {
        assert_eq!(tangled(imports(folder, "crate")), Imports::new(), "{folder}");
    }
}

#[test]
fn nor_do_those_within_the_lower_layers() {
    assert!(imports("graph-core/src/geometry", "geometry")["walk"].contains("mesh"));
    let layers = LAYERS[..4].iter().map(|layer| root(&format!("graph-core/src/{layer}")));
    let mut folders = Vec::from_iter(layers);
    while let Some(folder) = folders.pop() {
        let name = folder.file_name().unwrap().to_str().unwrap();
        assert_eq!(tangled(imports(folder.to_str().unwrap(), name)), Imports::new(), "{name}");
        let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        folders.extend(entries.filter(|path| path.is_dir()));
    }
}

#[test]
fn nor_do_those_of_any_folder_of_the_app() {
    let mut folders = vec!["app/src".to_string(), "app/render/src".to_string()];
    while let Some(folder) = folders.pop() {
        let imports = imports(
            &folder,
            &folder
                .replace("app/render/src", "crate")
                .replace("app/src", "crate")
                .replace('/', "::"),
        );
        let inner = imports.keys().map(|module| format!("{folder}/{module}"));
        folders.extend(inner.filter(|path| root(path).is_dir()));
        assert_eq!(tangled(imports), Imports::new(), "{folder}");
    }
    // It says `super::Export`, which the folder takes from `request`.
    assert!(imports("app/src/export", "crate::export")["target"].contains("request"));
}

#[test]
fn the_app_exports_below_its_two_faces() {
    let imports = imports("app/src", "crate");
    assert_eq!(Vec::from_iter(imports.keys()), ["cli", "editor", "export"]);
    assert!(imports["export"].is_empty() && !imports["editor"].contains("cli"));
}

#[test]
fn imports_are_found_in_paths_and_in_lists() {
    let code = "use crate::{a::{x, y}, b}; crate::c::f(); other::crate::d";
    assert_eq!(named_after(code, "crate::"), ["", "a", "b", "c"]);
}

/// The ids among `ids` that some code quotes on a line that is about a node's type.
fn node_ids_in<'a>(code: &'a str, ids: &[&str]) -> Vec<&'a str> {
    const USES: [&str; 6] =
        [".ty ", ".ty)", ".ty.", "Node::new(", "library().get(", "record.kind()"];
    let lines = code.lines().take_while(|line| !line.starts_with("mod tests {"));
    let texts = |line: &'a str| {
        // An id of one word may be plain English, such as "count". One of several is never that.
        let is_about_type = USES.iter().any(|usage| line.contains(usage));
        line.split('"').skip(1).step_by(2).filter(move |text| is_about_type || text.contains('_'))
    };
    lines.flat_map(texts).filter(|text| ids.contains(text)).collect()
}

#[test]
fn the_app_and_the_edit_commands_name_no_node() {
    let ids: Vec<&str> = floe_nodes::library().types().map(|ty| ty.id.as_str()).collect();
    let code = "const GRID: &str = \"cell_grid\";\nnode.ty == \"if\"\njson!({ \"count\": 1 })";
    assert_eq!(node_ids_in(code, &ids), ["cell_grid", "if"]);

    let mut paths = vec![root("app/src"), root("app/render/src"), root("graph-core/src/edit")];
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let code = std::fs::read_to_string(&path).unwrap();
            assert_eq!(node_ids_in(&code, &ids), [""; 0], "{}", path.display());
        }
    }
}

#[test]
fn a_duty_names_inputs_that_its_node_has() {
    use floe_graph_core::compiler::library::Duty;
    for (duty, ty) in floe_nodes::library().duties() {
        let inputs = match duty {
            Duty::Grid(sides) => sides.to_vec(),
            Duty::Walls { cells, erase } => vec![cells, erase],
            Duty::Formula { input, .. }
            | Duty::Grains { cells: input }
            | Duty::Gets { otherwise: input } => vec![input],
            Duty::Views { eye, target, angle, roll, parallel } => {
                vec![eye, target, angle, roll, parallel]
            }
            Duty::Frames { centre, width, height } => vec![centre, width, height],
            Duty::Opens(_) | Duty::Draws | Duty::Route | Duty::Runs | Duty::Judges => Vec::new(),
        };
        assert!(inputs.iter().all(|id| ty.find_input(id).is_some()), "{}", ty.id);
    }
}
