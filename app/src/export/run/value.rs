//! Values as they are typed on a command line.

use floe_graph_core::base::disk::path_to_text;
use floe_graph_core::base::types::Type;
use floe_graph_core::document::Literal;
use floe_graph_core::geometry::image::srgb_to_linear;

/// The value, or else what should have been typed.
pub fn parse_value(ty: Type, text: &str) -> Result<Literal, &'static str> {
    match ty {
        Type::Bool => match text.trim().to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Ok(true.into()),
            "false" | "no" | "off" | "0" => Ok(false.into()),
            _ => Err("true or false"),
        },
        Type::Integer => number(text)
            .filter(|&whole| f64::from(whole as i32) == whole)
            .map(Literal::from)
            .ok_or("a whole number from -2147483648 to 2147483647"),
        Type::Scalar | Type::Number | Type::Any => {
            number(text).map(Literal::from).ok_or("a number such as 0.5")
        }
        Type::Vector => row(text, 3).ok_or("three numbers such as 1,2,3"),
        Type::Rotation => row(text, 3).ok_or("three angles in degrees such as 0,90,0"),
        Type::Colour => colour(text).ok_or("R,G,B or R,G,B,A in linear light, or #rrggbb"),
        Type::Ramp => rows(text, 2).ok_or("rows of X,Y such as [[0,0],[1,1]]"),
        Type::Points => rows(text, 3).ok_or("rows of X,Y,Z such as [[0,0,0],[1,2,3]]"),
        Type::Gradient => {
            rows(text, 5).ok_or("rows of X,R,G,B,A such as [[0,0,0,0,1],[1,1,1,1,1]]")
        }
        // A graph would take a relative path from its own folder, not the working one.
        Type::Path if !text.is_empty() => std::path::absolute(text)
            .map(|path| path_to_text(path).into())
            .map_err(|_| "a whole path, since the working folder cannot be found"),
        _ => Ok(text.into()),
    }
}

/// The limit is checked later, where the editor meets it too.
pub fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or_default();
    side(width).zip(side(height)).map(Into::into).ok_or("give a width and a height, as in 640x360")
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|&number: &f64| (number as f32).is_finite())
}

fn row(text: &str, length: usize) -> Option<Literal> {
    let inner = text.trim_matches(['[', ']', '(', ')', ' ']);
    let numbers: Vec<f64> = inner.split(',').map(number).collect::<Option<_>>()?;
    (numbers.len() == length).then(|| numbers.into())
}

fn rows(text: &str, length: usize) -> Option<Literal> {
    let rows: Vec<Vec<f64>> = serde_json::from_str(text).ok()?;
    rows.iter().all(|row| row.len() == length).then(|| rows.into())
}

fn colour(text: &str) -> Option<Literal> {
    let Some(digits) = text.strip_prefix('#') else {
        let opaque = format!("{},1", text.trim_end_matches([']', ')']));
        return row(text, 4).or_else(|| row(&opaque, 4));
    };
    let bytes = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6)?.to_be_bytes();
    let [_, r, g, b] = bytes.map(|byte| srgb_to_linear(f32::from(byte) / 255.0));
    Some([r, g, b, 1.0].into())
}
