//! Raw bytes, and the text of single words. The words are from llvm-mc.

use std::io::Read;
use std::process::{Command, Stdio};

use loongasm::isa::{Inst, Opcode, Operand, Reg};
use loongasm::syntax::Syntax;

use crate::common::{Folder, LOONGASM, text};
use crate::{bytes, disassemble, lines, listing, noise};

fn dis(options: &[&str], input: &[u8]) -> String {
    let output = Folder::new().attempt(&[&[LOONGASM, "dis", "-"], options].concat(), input);
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    text(&output.stdout)
}

#[test]
fn words_get_remarks_and_trailing_bytes_are_kept() {
    let words = [0x386a_148c, 0x386a_1484, 0x3872_0014, 0x3872_0123, 0x53ff_f3ff, 0xffff_ffff];
    let file = [bytes(&words), vec![1, 0xfe]].concat();
    let expected = "\
00001000:  386a148c  amadd_db.w $t0, $a1, $a0
00001004:  386a1484  amadd_db.w $a0, $a1, $a0        # invalid: rd must differ from rj and rk, unless it is $zero
00001008:  38720014  dbar 20                         # orders earlier loads before later loads and stores
0000100c:  38720123  dbar 291
00001010:  53fff3ff  b -16                           # 0x1000
00001014:  ffffffff  .word 0xffffffff
00001018:            .byte 0x01, 0xfe
";
    assert_eq!(dis(&["--address", "0x1000"], &file), expected);
    assert_eq!(dis(&["--address", "4096"], &file), expected);
    assert_eq!(dis(&[], b""), "");
}

#[test]
fn go_syntax_has_its_own_data_and_comments() {
    let file = [bytes(&[0x386a_148c, 0xffff_ffff, 0x3872_0700]), vec![1, 2]].concat();
    let listing = dis(&["--syntax", "go"], &file);
    let lines: Vec<&str> = listing.lines().map(|line| &line[21..]).collect();
    assert_eq!(lines[..2], ["AMADDDBW R5, (R4), R12", "WORD $0xffffffff"]);
    assert!(lines[2].ends_with(" // orders loads of the same address"), "{listing}");
    assert_eq!(lines[3], "BYTE $0x01; BYTE $0x02");
}

#[test]
fn what_the_cpu_lacks_is_data() {
    let amcas = bytes(&[0x3859_148c]);
    let listing = dis(&["--cpu", "la464"], &amcas);
    assert!(listing.contains(".word 0x3859148c") && listing.contains("lamcas"), "{listing}");
    assert!(dis(&["--cpu", "la464", "--features=+lamcas"], &amcas).contains("  amcas.w $t0, "));
}

#[test]
fn raw_overrides_the_magic_number() {
    assert!(dis(&["--raw"], b"\x7fELF").starts_with("00000000:  464c457f  "));
}

#[test]
fn addresses_widen_and_wrap() {
    let listing = dis(&["--address", "0xfffffffffffffffc"], &bytes(&[0x0340_0000, 0x53ff_ffff]));
    let expected = "\
fffffffffffffffc:  03400000  nop
0000000000000000:  53ffffff  b -4                            # 0xfffffffffffffffc
";
    assert_eq!(listing, expected);
}

#[test]
fn an_unclear_address_is_wrong_usage() {
    for address in ["0x+10", "00001000", "1c000000", "0x", "0x10000000000000000"] {
        let output = Folder::new().attempt(&[LOONGASM, "dis", "--address", address, "-"], "");
        assert_eq!(output.status.code(), Some(2), "{address}");
    }
}

/// The opcode with each choice of least and greatest operands, which reaches every alias too.
fn extremes(opcode: Opcode) -> impl Iterator<Item = u32> {
    (0..1 << opcode.fields().len()).filter_map(move |choice| {
        let operands = opcode.fields().iter().enumerate().map(|(index, field)| {
            let value = if choice >> index & 1 == 0 {
                *field.range().start()
            } else {
                *field.range().end()
            };
            let register = field.class().and_then(|class| Reg::new(class, value as u8));
            register.map_or(Operand::Imm(value), Operand::Reg)
        });
        Inst::new(opcode, &operands.collect::<Vec<_>>()).ok().map(Inst::word)
    })
}

#[test]
fn the_text_is_what_decode_prints() {
    let ret = 0x4c00_0020;
    let ud = 0x3860_04a5;
    let random = noise().take(200_000).map(|word| word >> (1 + word % 8));
    let words: Vec<u32> = Opcode::all().flat_map(extremes).chain([ret, ud]).chain(random).collect();
    for syntax in [Syntax::Gnu, Syntax::Go] {
        let (listing, _) = disassemble(syntax, &bytes(&words));
        assert_eq!(listing.lines().count(), words.len());
        for (line, &word) in lines(&listing).zip(&words) {
            assert_eq!((line.word, line.text), (word, &*syntax.decode(word)));
            if line.text.starts_with("WORD")
                && let Some(inst) = Inst::decode(word)
            {
                assert_eq!(line.remarks[0], inst.to_string());
            }
        }
    }
}

#[test]
fn a_far_call_has_a_target() {
    // pcaddu18i $ra, 1; jirl $ra, $ra, -8; then a return, whose base is not known.
    let listing = listing(&bytes(&[0x1e00_0021, 0x4fff_f821, 0x4c00_0020]));
    let remarks: Vec<_> = lines(&listing).map(|line| line.remarks.concat()).collect();
    assert_eq!(remarks, ["", "0x3fff8", ""]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    folder.write("zeros", vec![0; 1 << 20]);
    let mut command = Command::new(LOONGASM);
    command.arg("dis").arg(folder.path("zeros")).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
