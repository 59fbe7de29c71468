//! What counts as code, and whose it is.

use loongasm::check::Options;

use crate::{OVERLAP, assemble, expect, findings, function, verdict};

const ERROR: &str = "error register-overlap";
const WARNING: &str = "warning register-overlap";

#[track_caller]
fn expect_of_file(expected: &str, text: &str) {
    let text = text.replace("OVERLAP", OVERLAP);
    assert_eq!(verdict(&assemble(&text), Options::new()), expected, "{text}");
}

#[test]
fn data_gives_no_error() {
    expect("", &format!("ret; {OVERLAP}"));
    expect("", &format!("bl abort; {OVERLAP}; .word 0"));
    expect("", &format!("jr $t0; {OVERLAP}"));
    expect(WARNING, &format!("ret; {OVERLAP}; ret"));
    expect(WARNING, &format!("b 1f; {OVERLAP}; 1: ret"));
    expect_of_file("", ".type t, @object; t: OVERLAP; ret; .size t, 8");
    expect_of_file("", ".type t, @object; t: nop; OVERLAP; ret");
    expect_of_file("", &format!("pool: OVERLAP\n{}", function("ret")));
    expect_of_file(WARNING, ".globl t, g; t: OVERLAP; g: ret");
}

#[test]
fn code_gives_an_error_however_it_is_entered() {
    expect(ERROR, &format!("beqz $a0, 1f; ret; .word 0; 1: {OVERLAP}; ret"));
    expect(ERROR, &format!("bl g; {OVERLAP}; ret"));
    expect(ERROR, &format!("ldx.d $t0, $a1, $a0; jr $t0; ret; {OVERLAP}; ret"));
    expect_of_file(ERROR, "OVERLAP; ret");
    expect_of_file(ERROR, "ret; .globl g; g: OVERLAP; ret");
    expect_of_file(ERROR, "b 1f; .section .text.cold, \"ax\"; .word 0; 1: OVERLAP; ret");
}

#[test]
fn a_snippet_needs_no_return() {
    expect_of_file("warning erratum", "amadd.w $t0, $a1, $a0");
}

#[test]
fn a_loop_may_span_sections() {
    expect(
        "",
        "1: ll.w $t0, $a0, 0; bnez $t0, 2f; sc.w $t0, $a0, 0; beqz $t0, 1b; 3: ret
        .section .text.cold, \"ax\"; 2: dbar 0x14; b 3b; .text",
    );
}

#[test]
fn a_site_belongs_to_the_symbol_that_contains_it() {
    let site = "amor.w $zero, $a1, $a0";
    let text =
        function(&format!("nop; inner: {site}; ret")) + &format!("{site}; ret; g: {site}; ret");
    let found = findings(&assemble(&text), Options::new());
    let places = Vec::from_iter(found.iter().map(|it| (it.symbol(), it.address().unwrap())));
    assert_eq!(places, [(Some("f"), 4), (None, 12), (Some("g"), 20)]);
}
