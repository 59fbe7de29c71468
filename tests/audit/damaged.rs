//! Damaged and hostile files get an error or an audit, in good time and with no panic.

use loongasm::check::{Options, audit};

use crate::{archive, assemble, findings, function};

fn object() -> Vec<u8> {
    assemble(&function(
        "1: ll.d $t0, $a0, 0; ld.d $t1, $a0, 8; bne $t0, $a1, 2f; sc.q $t2, $a4, $a0; beqz $t2, 1b
        2: bl g; amadd.w $t0, $a1, $a0; call36 g; jr $t0; .type t, @object; t: .word 1; ret",
    ))
}

#[test]
fn every_truncation_is_refused() {
    let object = object();
    for len in 0..object.len() {
        assert!(audit(&object[..len], Options::new())[0].findings().is_err(), "{len}");
    }
}

/// Gives each field its extremes, and then changes a few bytes at a time.
pub fn mutate(file: &[u8]) {
    let check = |mutant: &[u8]| {
        for object in audit(mutant, Options::new()) {
            assert!(object.instructions() <= mutant.len() / 4);
        }
    };
    for at in (0..file.len() - 7).step_by(4) {
        for value in [0, 1 << 63, u64::MAX - 3, u64::MAX] {
            check(&[&file[..at], &value.to_le_bytes(), &file[at + 8..]].concat());
        }
    }
    let mut state = 1_u64;
    for _ in 0..4000 {
        let mut mutant = file.to_vec();
        for _ in 0..4 {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            mutant[(state >> 40) as usize % file.len()] ^= 1 << ((state >> 32) % 8);
        }
        check(&mutant);
    }
}

#[test]
fn mutated_objects_and_archives_are_survived() {
    mutate(&object());
    mutate(&archive(&[("a.o", &object()), ("b.o", &object())]));
}

/// Without the audit's limit on walks, this would never end.
#[test]
fn many_ll_that_share_a_long_path_are_all_judged() {
    let entries = "beqz $a2, 1f; ll.d $t0, $a0, 0; b 2f; 1:\n".repeat(2000);
    let maze = "beqz $a1, 1f; addi.d $a3, $a3, 8; ld.d $t1, $a3, 0; 1:\n".repeat(20_000);
    let file = assemble(&function(&format!("{entries} ret; 2: {maze} ret")));
    assert_eq!(findings(&file, Options::new()).len(), 2000);
}
