//! Reservations, and the schedule.

use std::ops::ControlFlow;

use loongasm::ErrorKind;
use loongasm::isa::{Cpu, Gpr};
use loongasm::sim::{Image, Machine, Protection};

use crate::{assemble, assert_has, machine};

const LINKED: &str = "1: ll.d $t0, $a0, 0; addi.d $t0, $t0, 1; sc.d $t0, $a0, 0; beqz $t0, 1b";
const PLAIN: &str = "ld.d $t0, $a0, 0; addi.d $t0, $t0, 1; st.d $t0, $a0, 0";
const AM: &str = "li.w $t0, 1; amadd_db.d $zero, $t0, $a0";

/// Whether an `sc` succeeds when `other` runs on another thread between it and its `ll`.
fn survives(other: &str) -> bool {
    let source = format!("f: ll.d $t0, $a0, 0; ret; g: {other}; ret; h: sc.d $t0, $a0, 0; ret");
    let image = Image::load(&assemble(&source)).unwrap();
    let [ll, other, sc] = ["f", "g", "h"].map(|name| image.symbol(name).unwrap());
    let mut machine = Machine::new(image, Cpu::LA664);
    let address = machine.allocate(&[0; 192], Protection::Writable).unwrap() + 64;
    for entry in [ll, other] {
        machine.spawn(entry).unwrap().set_gpr(Gpr::A0, address);
        machine.run().unwrap();
    }
    machine.threads_mut()[0].jump_to(sc);
    machine.run().unwrap();
    machine.threads()[0].gpr(Gpr::T0) == 1
}

#[test]
fn any_store_to_the_line_breaks_a_reservation() {
    assert!(!survives("st.d $zero, $a0, 0"), "the same value");
    assert!(!survives("st.d $a0, $a0, 0; st.d $zero, $a0, 0"), "A, B, A");
    assert!(!survives("st.b $zero, $a0, 63"));
    assert!(!survives("st.h $zero, $a0, -1"));
    assert!(!survives("amor.d $zero, $zero, $a0"));
    assert!(!survives("ll.d $t0, $a0, 0; sc.d $t0, $a0, 0"));
    assert!(!survives("li.w $a2, 1; b memset"));
}

#[test]
fn nothing_else_does() {
    assert!(survives("ld.d $t0, $a0, 0; ll.d $t0, $a0, 0"));
    assert!(survives("st.b $zero, $a0, 64; st.b $zero, $a0, -1"));
    assert!(survives("sc.d $t0, $a0, 0"));
    assert!(survives("li.w $t0, 1; amcas.d $t0, $t1, $a0"));
}

/// The count after four threads have each done `increment` 100 times, and who took each step.
fn count(increment: &str, seed: u64) -> (u64, Vec<usize>) {
    let source =
        format!("f: li.w $a1, 100; 2: {increment}; addi.d $a1, $a1, -1; bnez $a1, 2b; ret");
    let (machine, entry) = machine(&source, Cpu::LA464);
    let mut machine = machine.seed(seed);
    let counter = machine.allocate(&[0; 8], Protection::Writable).unwrap();
    for _ in 0..4 {
        machine.spawn(entry).unwrap().set_gpr(Gpr::A0, counter);
    }
    let mut total = [0; 8];
    let mut turns = Vec::new();
    let outcome = machine.trace(|step| {
        turns.push(step.thread());
        ControlFlow::Continue(())
    });
    outcome.and_then(|()| machine.read(counter, &mut total)).unwrap();
    (u64::from_le_bytes(total), turns)
}

#[test]
fn atomic_counters_are_exact_and_a_plain_one_loses_updates() {
    for seed in 0..20 {
        assert_eq!((count(LINKED, seed).0, count(AM, seed).0), (400, 400));
        assert!(count(PLAIN, seed).0 < 400);
    }
}

#[test]
fn the_seed_decides_the_run() {
    assert_eq!(count(PLAIN, 1), count(PLAIN, 1));
    assert_ne!(count(PLAIN, 1).1, count(PLAIN, 2).1);
}

#[test]
fn a_deadlock_ends_at_the_step_limit() {
    let never_unlocks = "f: li.w $t0, 1; amswap_db.w $t1, $t0, $a0; bnez $t1, f; ret";
    let (machine, entry) = machine(never_unlocks, Cpu::LA464);
    let mut machine = machine.step_limit(1000);
    let lock = machine.allocate(&[0; 4], Protection::Writable).unwrap();
    for _ in 0..2 {
        machine.spawn(entry).unwrap().set_gpr(Gpr::A0, lock);
    }
    let error = machine.run().unwrap_err();
    assert_eq!((error.kind(), error.function()), (ErrorKind::Limit, Some("f")));
    assert_has(error.message(), "after 1000 steps");
}

#[test]
fn memory_cannot_be_mapped_twice() {
    let mut machine = Machine::new(Image::raw(&[0; 8]), Cpu::GENERIC);
    for address in [Image::RAW_START + 7, Image::RAW_START - 1, u64::MAX] {
        let error = machine.map(address, &[0; 2], Protection::Writable).unwrap_err();
        assert_has(error.message(), "no room");
    }
    assert!(machine.map(Image::RAW_START + 8, &[0; 2], Protection::Writable).is_ok());
}
