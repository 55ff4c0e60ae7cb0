//! `floe-web-glue MODULE FOLDER NAME` writes a module's JavaScript and types. wasm-bindgen's own
//! command would have to be installed in just the library's version, and takes far longer to build.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [module, folder, name] = &arguments[..] else {
        return Err("give a module, a folder and a name".into());
    };
    let mut glue = Bindgen::new();
    glue.input_path(module)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true);
    Ok(glue.remove_name_section(std::env::var_os("FLOE_NAMES").is_none()).generate(folder)?)
}
