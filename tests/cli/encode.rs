use insta::assert_snapshot;

use crate::{assert_has, piped, run};

const AMADD: &str = "amadd_db.w $t0, $a1, $a0";
const AMCAS: &str = "amcas.w $a1, $a2, $a0";

#[test]
fn each_argument_or_line_gives_a_line() {
    let words = "0x386a148c\n0x14000024 0x03800484\n";
    assert_eq!(run(&["encode", AMADD, "li.d $a0, 0x1001"]).success(), words);
    assert_eq!(piped(&["encode"], format!("{AMADD}\nli.d $a0, 0x1001\n")).success(), words);
    assert_eq!(piped(&["encode", AMADD, "-"], "li.d $a0, 0x1001").success(), words);
    assert_eq!(run(&["encode"]).success(), "");
}

#[test]
fn text_as_people_save_it_is_accepted() {
    for input in [
        &b"amadd_db.w $t0, $a1, $a0\r\n"[..],
        b"\xef\xbb\xbfamadd_db.w $t0, $a1, $a0",
        b"\tAMADD_DB.W\t$T0 ,$A1,\t$R4 \n",
        b"amadd_db.w t0, a1, r4\n",
        b"amadd_db.w $t0, $a1, $a0, 0 # \xd4\xad\xd7\xd3 in GBK\n",
    ] {
        assert_eq!(piped(&["encode"], input).success(), "0x386a148c\n");
    }
}

#[test]
fn go_syntax_is_accepted_in_either_case() {
    let input = "\u{feff}AMADDDBW R5, (R4), R12 // add\r\namadddbw r5,(r4),r12";
    assert_eq!(piped(&["encode", "--syntax", "go"], input).success(), "0x386a148c\n".repeat(2));
}

#[test]
fn a_named_cpu_limits_the_instructions() {
    for options in [&[][..], &["--cpu", "LA664"], &["--cpu=la464", "--features=+lamcas"]] {
        assert_eq!(run(&[&["encode", AMCAS], options].concat()).success(), "0x38591885\n");
    }
    for options in [
        &["--cpu", "la464"][..],
        &["--features", "-lamcas"],
        &["--features=+lamcas", "--features=+scq,-lamcas"],
    ] {
        assert_has(&run(&[&["encode", AMCAS], options].concat()).refusal(), "`lamcas`");
    }
}

#[test]
fn a_refusal_says_what_would_be_valid() {
    for (line, advice) in [
        ("addi.d $a0, $a0, 2048", "from -2048 to 2047"),
        ("ll.w $a0, $a1, 2", "a multiple of 4"),
        ("add.d $a0, $fa0, $a1", "a general register"),
        ("add.d $a0, $a1", "takes 3 operands"),
        ("add.d $a0, $a1, $r32", "expected a register"),
        ("amadd.w $a0, $a1, $a0", "must differ from rj and rk"),
        ("amad_db.w $t0, $a1, $a0", "did you mean `amadd_db.w`?"),
        ("ori $a0, $a0, 0x10000000000000001", "64 bits"),
    ] {
        assert_has(&run(&["encode", line]).refusal(), advice);
    }
}

#[test]
fn an_error_shows_its_place_and_later_lines_still_run() {
    let run = piped(&["encode"], "nop\r\naddi.d $a0, $a0, 4096\r\nret\r\n");
    assert_eq!((run.status, &*run.out), (Some(1), "0x03400000\n0x4c000020\n"));
    assert_snapshot!(run.err, @r"
    error: si12 of `addi.d` cannot be 4096: it must be an integer from -2048 to 2047
     --> <stdin>:2:18
      |
    2 | addi.d $a0, $a0, 4096
      |                  ^^^^
    ");
}

#[test]
fn garbled_text_is_refused_without_a_panic() {
    for input in [&b"\xff\xfen\0o\0p\0"[..], "ori $a0，$a0, 1".as_bytes(), b"\xef\xbb\xbf\xe4$,"] {
        for syntax in ["gnu", "go"] {
            assert_has(&piped(&["encode", "--syntax", syntax], input).refusal(), "error: ");
        }
    }
}
