//! Numbers as people and spreadsheets write them.

/// What a file puts before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Decimal {
    Point,
    Comma,
    /// Nothing in the file settles it: `1.234` has a fraction, and `1,234` is refused.
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) enum Cell {
    Empty,
    Bool(bool),
    Number(f64),
    Text,
    /// A number that cannot be used, and why.
    Refused(&'static str),
}

impl Cell {
    pub fn number(self) -> Option<f64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }
}

impl Decimal {
    /// The mark that `text` can only be read with.
    pub fn shown_by(text: &str) -> Option<Self> {
        let reads = |mark: Self| mark.read(text).number().is_some();
        match (reads(Self::Point), reads(Self::Comma)) {
            (true, false) => Some(Self::Point),
            (false, true) => Some(Self::Comma),
            _ => None,
        }
    }

    /// Reads one trimmed cell.
    #[inline]
    pub fn read(self, text: &str) -> Cell {
        let is_plain = self != Self::Comma || !text.contains('.');
        is_plain.then(|| plain(text)).flatten().unwrap_or_else(|| self.read_adorned(text))
    }

    fn read_adorned(self, text: &str) -> Cell {
        if text.is_empty() {
            return Cell::Empty;
        }
        for (word, value) in [("true", true), ("false", false), ("yes", true), ("no", false)] {
            if text.eq_ignore_ascii_case(word) {
                return Cell::Bool(value);
            }
        }
        if !text.contains(char::is_numeric) {
            return Cell::Text;
        }
        // Spreadsheets mark a number as text with a leading apostrophe.
        let text: String = text.trim_start_matches('\'').chars().map(in_ascii).collect();
        let in_brackets = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
        let text = match in_brackets.or(text.strip_suffix('-')) {
            Some(negative) => format!("-{negative}"),
            None => text,
        };
        let (mark, other) = if self == Self::Comma { (',', '.') } else { ('.', ',') };
        if self == Self::Unknown && text.contains(',') && number(&text, ',').is_some() {
            return Cell::Refused(
                "could have a decimal comma or a thousands separator; write it with a \
                 decimal point",
            );
        }
        number(&text, mark).unwrap_or_else(|| match number(&text, other) {
            Some(_) => Cell::Refused("has another decimal mark than the rest of the file; use one"),
            None => Cell::Text,
        })
    }
}

/// The typographic minus and the full-width forms of East Asian keyboards.
fn in_ascii(letter: char) -> char {
    match letter {
        '\u{2212}' => '-',
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(letter) - 0xfee0) as u8),
        _ => letter,
    }
}

/// Reads a number with `mark` before its fraction, and perhaps its thousands set apart.
fn number(text: &str, mark: char) -> Option<Cell> {
    let (whole, fraction) = text.split_at(text.find(mark).unwrap_or(text.len()));
    let separators = ['.', ',', ' ', '\'', '\u{2019}', '\u{a0}', '\u{202f}'];
    let groups: Vec<&str> = whole.split(separators).collect();
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
    {
        let first = first.trim_start_matches(['-', '+']);
        let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let leads = (1..=3).contains(&first.len()) && digits(first) && !first.starts_with('0');
        if !leads || !rest.iter().all(|group| group.len() == 3 && digits(group)) {
            return None;
        }
    }
    plain(&(groups.concat() + &fraction.replacen(mark, ".", 1)))
}

#[inline]
fn plain(text: &str) -> Option<Cell> {
    let exact: f64 = text.parse().ok()?;
    // Rounding twice goes wrong only where the first lands halfway between two `f32`.
    let may_be_halfway = exact.to_bits().trailing_zeros() >= 28 && f64::from(exact as f32) != exact;
    let number = match may_be_halfway && exact.is_finite() {
        true if text.parse::<f32>().ok()? > exact as f32 => exact.next_up(),
        true if text.parse::<f32>().ok()? < exact as f32 => exact.next_down(),
        _ => exact,
    };
    if (number as f32).is_infinite() && text.ends_with(|last: char| last.is_ascii_digit()) {
        return Some(Cell::Refused("is too large: numbers go up to 3.4e38"));
    }
    Some(Cell::Number(number))
}
