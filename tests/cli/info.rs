use crate::{assert_has, run};

#[test]
fn either_name_in_either_case_gives_the_same_page() {
    let page = run(&["info", "amcas_db.w"]).success();
    for part in ["amcas_db.w rd, rk, rj", "AMCASDBW", "read and written", "lamcas", "must differ"] {
        assert_has(&page, part);
    }
    for name in ["AMCAS_DB.W", "AMCASDBW", "amcasdbw"] {
        assert_eq!(run(&["info", name]).success(), page);
    }
}

#[test]
fn a_page_has_what_is_particular_to_its_subject() {
    for (subject, part) in [
        ("0x386a148c", "amadd_db.w $t0, $a1, $a0"),
        ("0x386a148c", "AMADDDBW R5, (R4), R12"),
        ("0x386a1484", "INVALID"),
        ("38720700", "loads of the same address"),
        ("sc.q", "our name"),
        ("MOVV", "ld.d rd, rj, si12"),
        ("move", "or rd, rj, rk"),
        ("beqz", "relative to this instruction"),
        ("ertn", "no effect"),
    ] {
        assert_has(&run(&["info", subject]).success(), part);
    }
}

#[test]
fn an_unknown_subject_is_refused() {
    for (subject, part) in [
        ("amcas_bd.w", "did you mean `amcas_db.w`?"),
        ("0xffffffff", "no instruction"),
        ("123", "not a word"),
        ("", "unknown mnemonic"),
    ] {
        assert_has(&run(&["info", subject]).refusal(), part);
    }
}
