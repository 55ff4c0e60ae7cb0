//! `floe nodes`: the node library, as a list, as JSON, or as the manual's reference page.

use std::collections::BTreeMap;

use floe_graph_core::base::problem::did_you_mean;
use floe_graph_core::compiler::library::{Body, Library, NodeType, Port};
use floe_graph_core::document::Literal;
use serde_json::{Value, json};

use crate::export::run::{Failure, Result, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// A node's id or title, or its name in ICE, Flint, Houdini or Blender
    name: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the whole reference as Markdown
    #[arg(long, conflicts_with_all = ["name", "json"])]
    markdown: bool,
}

pub fn run(arguments: &Arguments) -> Result {
    let library = floe_nodes::library();
    print(match (&arguments.name, arguments.json) {
        (Some(name), true) => format!("{:#}", as_json(find(library, name)?)),
        (Some(name), false) => details(find(library, name)?),
        (None, true) => format!("{:#}", library.types().map(as_json).collect::<Value>()),
        (None, false) if arguments.markdown => reference(library),
        (None, false) => list(library),
    })
}

fn find<'a>(library: &'a Library, name: &str) -> Result<&'a NodeType> {
    let plain = |text: &str| text.to_lowercase().replace(['_', '-', ' '], "");
    let is_it = |other: &String| plain(other) == plain(name);
    (library.types().find(|ty| is_it(&ty.id)))
        .or_else(|| library.types().find(|ty| is_it(&ty.title)))
        .or_else(|| library.types().find(|ty| ty.aliases.iter().any(is_it)))
        .ok_or_else(|| {
            let guess = did_you_mean(name, library.types().map(|ty| ty.id.as_str()));
            Failure::new(format!("there is no node `{name}` (`floe nodes` lists them){guess}"))
        })
}

fn by_category(library: &Library) -> BTreeMap<&str, Vec<&NodeType>> {
    let mut categories = BTreeMap::<_, Vec<_>>::new();
    library.types().for_each(|ty| categories.entry(ty.category.as_str()).or_default().push(ty));
    categories
}

fn list(library: &Library) -> String {
    let width = library.types().map(|ty| ty.id.len()).max().unwrap_or(0);
    let line = |ty: &NodeType| {
        let sentence = ty.description.split_inclusive(". ").next().unwrap_or_default();
        format!("\n  {:width$}  {}", ty.id, sentence.trim_end())
    };
    let section = |(category, types): (&str, Vec<_>)| {
        format!("{category}{}", types.into_iter().map(line).collect::<String>())
    };
    by_category(library).into_iter().map(section).collect::<Vec<_>>().join("\n\n")
}

fn details(ty: &NodeType) -> String {
    let mut text = format!("{} ({}), in {}\n{}", ty.title, ty.id, ty.category, about(ty));
    for (heading, ports, input) in [("Inputs", &ty.inputs, true), ("Outputs", &ty.outputs, false)] {
        if !ports.is_empty() {
            text += &format!("\n\n{heading}");
        }
        for port in ports {
            let default = default(port).filter(|_| input).map(|value| format!(" = {value}"));
            text += &format!("\n  {}: {}{}", port.id, port.ty, default.unwrap_or_default());
            text += &format!("\n      {}", about_port(port));
        }
    }
    text
}

fn reference(library: &Library) -> String {
    let categories = by_category(library);
    let mut page = String::from(
        "# Nodes\n\nEvery node in the library, under its menu. `floe nodes NAME` prints one, and \
         `floe nodes --markdown` made this page.\n\n| Menu | Nodes |\n|---|---|",
    );
    for (category, types) in &categories {
        let links = types.iter().map(|ty| format!("[{}](#{})", ty.title, ty.id));
        page += &format!("\n| {category} | {} |", Vec::from_iter(links).join(", "));
    }
    for (category, types) in &categories {
        page += &format!("\n\n## The {category} menu");
        for ty in types {
            page += &format!("\n\n### `{}`\n\n**{}.** {}", ty.id, ty.title, about(ty));
            page += "\n\n| Port | Type | Default | Meaning |\n|---|---|---|---|";
            let inputs = ty.inputs.iter().map(|port| ("", port, default(port)));
            let outputs = ty.outputs.iter().map(|port| ("→ ", port, None));
            for (arrow, port, default) in inputs.chain(outputs) {
                let (default, about) =
                    (default.unwrap_or_default(), about_port(port).replace('|', "\\|"));
                page += &format!("\n| {arrow}`{}` | {} | {default} | {about} |", port.id, port.ty);
            }
        }
    }
    page
}

fn about(ty: &NodeType) -> String {
    let mut text = ty.description.clone();
    if matches!(ty.body, Body::Compound(_)) {
        text += " A compound.";
    }
    if !ty.aliases.is_empty() {
        text += &format!(" Also found as {}.", ty.aliases.join(", "));
    }
    text
}

fn about_port(port: &Port) -> String {
    let mut text = port.description.clone();
    text.extend(port.choices.first().map(|_| format!(" One of {}.", port.choices.join(", "))));
    text.extend(port.least.map(|least| format!(" At least {least}.")));
    text.extend((!port.unit.is_empty()).then(|| format!(" Unit: {}.", port.unit)));
    text
}

fn default(port: &Port) -> Option<String> {
    let attribute = port.attribute.as_ref().map(|name| format!("the attribute `{name}`"));
    attribute.or_else(|| port.default.as_ref().map(Literal::to_string))
}

fn as_json(ty: &NodeType) -> Value {
    let output = |Port { id, label, ty, description, .. }: &Port| {
        let ty = ty.name();
        json!({ "id": id, "label": label, "type": ty, "description": description })
    };
    let input = |port: &Port| {
        let mut fields = output(port);
        fields["default"] = port.default.as_ref().map(literal).into();
        fields["attribute"] = json!(port.attribute);
        fields["range"] = json!(port.range);
        fields["least"] = json!(port.least);
        fields["unit"] = json!(port.unit);
        fields["choices"] = json!(port.choices);
        fields
    };
    json!({
        "id": ty.id,
        "title": ty.title,
        "category": ty.category,
        "description": ty.description,
        "aliases": ty.aliases,
        "compound": matches!(ty.body, Body::Compound(_)),
        "inputs": ty.inputs.iter().map(input).collect::<Value>(),
        "outputs": ty.outputs.iter().map(output).collect::<Value>(),
    })
}

fn literal(value: &Literal) -> Value {
    match value {
        Literal::Bool(flag) => json!(flag),
        Literal::Number(number) if f64::from(*number as i32) == *number => json!(*number as i32),
        Literal::Number(number) => json!(number),
        Literal::Text(text) => json!(text),
        Literal::List(items) => items.iter().map(literal).collect(),
    }
}
