//! Precedence, messages and limits.

use super::*;

/// The formula with every operation in brackets.
fn bracketed(text: &str) -> String {
    let mut stack: Vec<String> = Vec::new();
    for term in parse(text).unwrap() {
        let text = match term.kind {
            Kind::Bool(value) => value.to_string(),
            Kind::Integer(value) => value.to_string(),
            Kind::Scalar(value) => format!("{value:?}"),
            Kind::Name(name) => name.into(),
            Kind::Attribute(name) => format!("@{name}"),
            Kind::Parts(parts) => format!("{}.{parts}", stack.pop().unwrap()),
            Kind::Call(name, operands) => {
                format!("({name} {})", stack.split_off(stack.len() - operands).join(" "))
            }
        };
        stack.push(text);
    }
    assert_eq!(stack.len(), 1);
    stack.concat()
}

#[test]
fn operators_bind_as_in_mathematics() {
    for (text, expected) in [
        ("a - b - c * 2", "(- (- a b) (* c 2))"),
        ("-a ^ 2 ** -b", "(- (^ a (^ 2 (- b))))"),
        ("2 ^ -a * b", "(* (^ 2 (- a)) b)"),
        ("a || b and not c < 1.", "(|| a (&& b (! (< c 1.0))))"),
        ("!a == true", "(== (! a) true)"),
        ("a ? b : c ? .5 : 1e3", "(? a b (? c 0.5 1000.0))"),
        ("max(@p.x, (a + b).y) % [1, 2, é]", "(% (max @p.x (+ a b).y) ([] 1 2 é))"),
    ] {
        assert_eq!(bracketed(text), expected);
    }
}

#[test]
fn errors_give_the_column_and_the_cure() {
    for (text, expected) in [
        ("", "column 1: the formula ends"),
        ("é + * 2", "column 5: found `*`"),
        ("2x", "column 2: the formula needs an operator"),
        ("a = 1", "column 3: `=` means nothing here; compare with `==`"),
        ("sin(a", "column 6: the formula ends where it needs an operator, `,` or `)`"),
        ("a < b < c", "column 7: comparisons do not chain"),
        ("a ? b", "`:`"),
        ("1e99", "too large"),
    ] {
        let error = parse(text).unwrap_err().to_string();
        assert!(error.contains(expected), "{text}: {error}");
    }
}

#[test]
fn deep_nesting_is_refused_and_long_chains_are_not() {
    for piece in ["(", "-", "a^", "f(", "a?b:"] {
        assert!(parse(&(piece.repeat(100_000) + "a")).unwrap_err().message.contains("nested"));
    }
    assert_eq!(parse(&("a+".repeat(10_000) + "a")).unwrap().len(), 20_001);
}

#[test]
fn a_broken_formula_still_has_its_names() {
    assert_eq!(free_names("b * sin(a.x + b) + @c * pi + $ d +"), ["b", "a", "d"]);
}
