//! Respells CSS's transform functions as SVG's, which are all that `usvg` knows.

use svgtypes::{Angle, Length, LengthUnit};

/// No function's arguments are longer.
const LONGEST: usize = 200;

/// `translateX(1in) rotate(0.5turn)` becomes `translate(96 0) rotate(180)`. What cannot be
/// respelt, such as a percentage of a box, stays as it is.
pub fn respell(text: &str) -> String {
    let (mut respelt, mut done) = (String::with_capacity(text.len()), 0);
    for (open, _) in text.match_indices('(') {
        let Some(before) = text.get(done..open) else { continue };
        let start = done + before.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len();
        let length = text[open..].bytes().take(LONGEST).position(|byte| byte == b')');
        let Some(close) = length.map(|length| open + length) else { continue };
        if let Some(function) = function(&text[start..open], &text[open + 1..close]) {
            respelt.extend([&text[done..start], &function]);
            done = close + 1;
        }
    }
    respelt + &text[done..]
}

fn function(name: &str, arguments: &str) -> Option<String> {
    let arguments: Vec<&str> = arguments.split(',').map(str::trim).collect();
    Some(match (name, &arguments[..]) {
        ("translate" | "translateX", [x]) => format!("translate({} 0)", pixels(x)?),
        ("translateY", [y]) => format!("translate(0 {})", pixels(y)?),
        ("translate", [x, y]) | ("translate3d", [x, y, _]) => {
            format!("translate({} {})", pixels(x)?, pixels(y)?)
        }
        ("translateZ", [_]) => "scale(1)".into(),
        ("scale", [both]) => format!("scale({})", factor(both)?),
        ("scaleX", [x]) => format!("scale({} 1)", factor(x)?),
        ("scaleY", [y]) => format!("scale(1 {})", factor(y)?),
        ("scale", [x, y]) | ("scale3d", [x, y, _]) => {
            format!("scale({} {})", factor(x)?, factor(y)?)
        }
        ("rotate" | "rotateZ", [angle]) => format!("rotate({})", degrees(angle)?),
        ("skew" | "skewX", [angle]) => format!("skewX({})", degrees(angle)?),
        ("skewY", [angle]) => format!("skewY({})", degrees(angle)?),
        ("skew", [x, y]) => {
            let [x, y] = [degrees(x)?, degrees(y)?].map(|angle| libm::tan(angle.to_radians()));
            format!("matrix(1 {y} {x} 1 0 0)")
        }
        _ => return None,
    })
}

fn pixels(text: &str) -> Option<f64> {
    let Length { number, unit } = text.parse().ok()?;
    let per_inch = match unit {
        LengthUnit::None | LengthUnit::Px => return Some(number),
        LengthUnit::In => 1.0,
        LengthUnit::Cm => 2.54,
        LengthUnit::Mm => 25.4,
        LengthUnit::Pt => 72.0,
        LengthUnit::Pc => 6.0,
        _ => return None,
    };
    Some(number * 96.0 / per_inch)
}

fn factor(text: &str) -> Option<f64> {
    match text.parse().ok()? {
        Length { number, unit: LengthUnit::None } => Some(number),
        Length { number, unit: LengthUnit::Percent } => Some(number / 100.0),
        _ => None,
    }
}

fn degrees(text: &str) -> Option<f64> {
    text.parse::<Angle>().ok().map(|angle| angle.to_degrees())
}
