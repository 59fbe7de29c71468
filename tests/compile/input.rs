//! Text from other editors, and damaged text. An error will do for the latter, but a panic will not.

use std::panic::catch_unwind;

use loongasm::ErrorKind;

use crate::generator::Program;
use crate::support::{Rng, object};

const GLOBALS: &str = include_str!("../data/globals.ll");

fn survives(ir: &[u8]) {
    let is_fine =
        catch_unwind(|| object(ir).err().is_none_or(|error| error.kind() != ErrorKind::Internal));
    assert!(is_fine.unwrap_or(false), "{}", String::from_utf8_lossy(ir));
}

#[test]
fn the_encoding_of_the_text_changes_nothing() {
    let expected = object(GLOBALS).unwrap();
    for variant in [
        GLOBALS.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{GLOBALS}").into_bytes(),
        GLOBALS.trim_end().replace("  ", "\t").into_bytes(),
        [b"; caf\xe9 \xff\n", GLOBALS.as_bytes(), b"; \xc3"].concat(),
    ] {
        assert!(object(variant).unwrap() == expected);
    }
}

#[test]
fn deep_nesting() {
    for (before, open, middle, close) in [
        ("@g = external global ", "[1 x ", "i8", "]"),
        ("@g = external global ", "{", "i8", "}"),
        ("@g = global ptr ", "getelementptr (i8, ptr ", "@g", ", i64 1)"),
        ("@g = global i64 ", "add (i64 1, i64 ", "1", ")"),
        ("!0 = ", "!{", "", "}"),
    ] {
        survives(
            [before, &open.repeat(100_000), middle, &close.repeat(100_000)].concat().as_bytes(),
        );
    }
    let types = String::from_iter((0..50_000).map(|n| format!("%t{} = type {{ %t{n} }}\n", n + 1)));
    let user = "@g = global %t50000 zeroinitializer\ndefine void @f(%t50000 %v) { ret void }";
    survives(format!("%t0 = type {{ i8 }}\n{types}{user}").as_bytes());
    survives(format!("%t0 = type {{ %t50000 }}\n{types}{user}").as_bytes());
    let blocks = String::from_iter((0..20_000).map(|n| format!("br label %b{n}\nb{n}:\n")));
    object(format!("define void @f() {{\n{blocks}ret void\n}}")).unwrap();
}

#[test]
fn truncation() {
    (0..GLOBALS.len()).for_each(|end| survives(&GLOBALS.as_bytes()[..end]));
}

#[test]
fn mutation() {
    const WORDS: &str = "0 -1 2147483648 9223372036854775807 18446744073709551615 i0 i1 i65 i128 ptr \
        float void label {} [0 undef poison zeroinitializer null %entry @f1 \" ( ) , \n";
    for seed in crate::support::seeds(0..40) {
        let mut rng = Rng::new(seed);
        let generated = Program::new(&[seed]).ir;
        for text in [GLOBALS, &generated] {
            let words: Vec<&str> = text.split_inclusive([' ', ',', '\n', '(', ')']).collect();
            for _ in 0..150 {
                let mut words = words.clone();
                let at = rng.below(words.len());
                let (old, end) = words[at].split_at(words[at].len() - 1);
                // A word of the same sort is the likeliest to get past the parser.
                let mut others =
                    (0..30).map(|_| rng.pick(&words).trim_end_matches([' ', ',', '\n', '(', ')']));
                let alike = others.find(|other| other.get(..1) == old.get(..1)).unwrap_or("");
                let new = format!("{}{end}", if rng.one_in(2) { alike } else { rng.one_of(WORDS) });
                words[at] = &new;
                survives(words.concat().as_bytes());
            }
        }
    }
}
