use crate::{assert_has, piped, run};

#[test]
fn each_word_gives_a_line() {
    let text = "amadd_db.w $t0, $a1, $a0\ndbar 1792\n.word 0xffffffff\n";
    assert_eq!(run(&["decode", "0x386a148c", "38720700", "0XFFFFFFFF"]).success(), text);
    let input = "\u{feff}0x386A148C, 38720700 # two\r\n\r\n\tffffffff // one";
    assert_eq!(piped(&["decode"], input).success(), text);
}

#[test]
fn go_syntax_has_its_own_spelling() {
    let text = run(&["decode", "--syntax=go", "0x386a148c", "0xffffffff"]).success();
    assert_eq!(text, "AMADDDBW R5, (R4), R12\nWORD $0xffffffff\n");
}

#[test]
fn what_is_not_a_word_is_refused() {
    for word in ["1234", "0x", "0x+1", "0x100000000", "nop", "０x1"] {
        assert_has(&run(&["decode", word]).refusal(), "32 bits in hex");
    }
}

#[test]
fn a_broken_rule_or_a_missing_feature_is_a_warning() {
    for (arguments, text, warning) in [
        (&["decode", "0x386a1484"][..], "amadd_db.w $a0, $a1, $a0\n", "must differ"),
        (&["decode", "--cpu=la464", "0x38591885"], ".word 0x38591885\n", "`lamcas`"),
    ] {
        for (option, status) in [(&[][..], 0), (&["--deny-warnings"], 1)] {
            let run = run(&[arguments, option].concat());
            assert_eq!((run.status, &*run.out), (Some(status), text));
            assert_has(&run.err, "warning: ");
            assert_has(&run.err, warning);
        }
    }
}
