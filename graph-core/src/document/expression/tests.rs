//! Precedence, messages and limits.

use super::*;

/// The formula with every operation in brackets.
fn bracketed(text: &str) -> String {
    let (mut stack, mut named): (Vec<String>, _) = (Vec::new(), std::collections::BTreeMap::new());
    for term in parse(text).unwrap() {
        let text = match term.kind {
            Kind::Bool(value) => value.to_string(),
            Kind::Integer(value) => value.to_string(),
            Kind::Scalar(value) => format!("{value:?}"),
            Kind::Name(name) => name.into(),
            Kind::Define(name) => {
                named.insert(name, stack.pop().unwrap());
                continue;
            }
            Kind::Defined(name) => named[name].clone(),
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
        ("@a = 1", "column 4: `=` names a value only at the start of a line; compare with `==`"),
        ("a = 1\nb = é + * 2", "line 2, column 9: found `*`"),
        ("a + 1\nb = 2", "line 2, column 1: a definition starts a line"),
        ("a; b", "column 4: the result comes last"),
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

#[test]
fn lines_name_values_and_the_last_is_the_result() {
    for (text, expected) in [
        ("d = a - b\nd * d", "(* (- a b) (- a b))"),
        ("v = v * 2; v = v + 1;", "(+ (* v 2) 1)"),
        ("// Why.\ns = a // How.\n[s, 0]", "([] a 0)"),
        ("s = a\n-s", "(- a)"),
        ("s = a\n(s + 1) * 2", "(* (+ a 1) 2)"),
        ("s = a\n  + b -\n  max(c,\n  -d\n  - e)\ns", "(- (+ a b) (max c (- (- d) e)))"),
        ("min = 2\nmin(min, a)", "(min 2 a)"),
        ("a\n- b", "(- a b)"),
    ] {
        assert_eq!(bracketed(text), expected);
    }
    assert_eq!(free_names("d = a - d\ne = d + b\ne * (c +"), ["a", "d", "b", "c"]);
}

#[test]
fn a_message_leads_back_to_its_piece() {
    for (text, piece) in [("é = 1\nb = é + * 2", "*"), ("a + $", "$"), ("x = 1\nmax(x, yes", "yes")]
    {
        let message = parse(text).unwrap_err().to_string();
        assert_eq!(&text[blamed(text, &message).unwrap()], piece, "{message}");
    }
    assert_eq!(blamed("é + @heat", "nothing sets the attribute `heat`"), Some(5..10));
}
