//! Code that runs while it is changed, and atomics against the host's own.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;

use loongasm::isa::{Feature, Gpr};

use super::{add, arena, call, compile, constant};

#[test]
fn a_running_thread_sees_each_patch_while_its_neighbours_come_and_go() {
    let arena = arena(1 << 16);
    let (entry, site) = add(&arena, |asm| asm.patchable(4, |asm| asm.ret()));
    let seen = [0; 2].map(AtomicU64::new);
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        for seen in &seen {
            scope.spawn(|| {
                while !is_over.load(SeqCst) {
                    let version = call(&arena, &entry, 0);
                    assert!(seen.swap(version, SeqCst) <= version);
                    thread::yield_now();
                }
            });
        }
        let mut previous = None;
        for version in 1..=200 {
            let block = arena.add("version", &constant(&arena, version, 32)).unwrap();
            unsafe { arena.patch_jump(&entry, site, block.address()) }.unwrap();
            while seen.iter().any(|seen| seen.load(SeqCst) < version.into()) {
                thread::yield_now();
            }
            if let Some(old) = previous.replace(block) {
                unsafe { arena.free(old) }.unwrap();
            }
        }
        is_over.store(true, SeqCst);
    });
    assert_eq!(arena.used(), 16 + 32);
}

#[test]
fn no_update_is_lost_beside_a_thread_of_the_host() {
    const ROUNDS: u64 = 20_000;
    let arena = arena(4096);
    let (by_ll_sc, ()) = add(&arena, |asm| {
        let retry = asm.here();
        asm.ll_d(Gpr::T0, Gpr::A0, 0);
        asm.addi_d(Gpr::T0, Gpr::T0, 1);
        asm.sc_d(Gpr::T0, Gpr::A0, 0);
        asm.beqz(Gpr::T0, retry);
        asm.ret();
    });
    let compiled = |operation: &str| {
        let source = format!(
            "define void @f(ptr %p) {{ %old = atomicrmw add ptr %p, {operation} seq_cst\n ret void }}"
        );
        arena.add_module(&compile(&arena, &source), |_| None).unwrap()
    };
    let wide = if arena.cpu().has(Feature::Scq) { "i128 18446744073709551617" } else { "i64 1" };
    let blocks = [by_ll_sc, compiled("i64 1"), compiled(wide)];
    #[repr(align(16))]
    struct Pair([AtomicU64; 2]);
    let pair = Pair([0; 2].map(AtomicU64::new));
    thread::scope(|scope| {
        for block in &blocks {
            scope.spawn(|| {
                (0..ROUNDS).for_each(|_| _ = call(&arena, block, pair.0.as_ptr() as u64))
            });
        }
        for _ in 0..ROUNDS {
            pair.0.iter().for_each(|half| _ = half.fetch_add(1, SeqCst));
            thread::yield_now();
        }
    });
    let high = if arena.cpu().has(Feature::Scq) { 2 * ROUNDS } else { ROUNDS };
    assert_eq!(pair.0.map(AtomicU64::into_inner), [4 * ROUNDS, high]);
}
