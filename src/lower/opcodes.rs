//! The opcode for each operation and width.

use crate::atomic::{Extension, RmwOp, Width};
use crate::isa::{Cpu, Opcode as O};

/// The plain and the `_db` form.
type Twins = [O; 2];

fn am_twins(op: RmwOp, width: Width) -> Option<Twins> {
    use {RmwOp::*, Width::*};
    Some(match (op, width) {
        (Xchg, W8) => [O::AMSWAP_B, O::AMSWAP_DB_B],
        (Xchg, W16) => [O::AMSWAP_H, O::AMSWAP_DB_H],
        (Xchg, W32) => [O::AMSWAP_W, O::AMSWAP_DB_W],
        (Xchg, W64) => [O::AMSWAP_D, O::AMSWAP_DB_D],
        (Add | Sub, W8) => [O::AMADD_B, O::AMADD_DB_B],
        (Add | Sub, W16) => [O::AMADD_H, O::AMADD_DB_H],
        (Add | Sub, W32) => [O::AMADD_W, O::AMADD_DB_W],
        (Add | Sub, W64) => [O::AMADD_D, O::AMADD_DB_D],
        (And, W32) => [O::AMAND_W, O::AMAND_DB_W],
        (And, W64) => [O::AMAND_D, O::AMAND_DB_D],
        (Or, W32) => [O::AMOR_W, O::AMOR_DB_W],
        (Or, W64) => [O::AMOR_D, O::AMOR_DB_D],
        (Xor, W32) => [O::AMXOR_W, O::AMXOR_DB_W],
        (Xor, W64) => [O::AMXOR_D, O::AMXOR_DB_D],
        (Max, W32) => [O::AMMAX_W, O::AMMAX_DB_W],
        (Max, W64) => [O::AMMAX_D, O::AMMAX_DB_D],
        (Min, W32) => [O::AMMIN_W, O::AMMIN_DB_W],
        (Min, W64) => [O::AMMIN_D, O::AMMIN_DB_D],
        (UMax, W32) => [O::AMMAX_WU, O::AMMAX_DB_WU],
        (UMax, W64) => [O::AMMAX_DU, O::AMMAX_DB_DU],
        (UMin, W32) => [O::AMMIN_WU, O::AMMIN_DB_WU],
        (UMin, W64) => [O::AMMIN_DU, O::AMMIN_DB_DU],
        _ => return None,
    })
}

pub(super) fn has_am(op: RmwOp, width: Width, cpu: Cpu) -> bool {
    am_twins(op, width).is_some_and(|[plain, _]| plain.require(cpu).is_ok())
}

/// The AM* instruction for `op`. There is no `amsub`, so for `Sub` it is `amadd`.
pub(super) fn am(op: RmwOp, width: Width, db: bool) -> O {
    am_twins(op, width).expect("the strategy was chosen because there is one")[usize::from(db)]
}

pub(super) fn amcas(width: Width, db: bool) -> O {
    let plain = [O::AMCAS_B, O::AMCAS_H, O::AMCAS_W, O::AMCAS_D];
    let with_db = [O::AMCAS_DB_B, O::AMCAS_DB_H, O::AMCAS_DB_W, O::AMCAS_DB_D];
    let by_width = if db { with_db } else { plain };
    by_width[width as usize]
}

pub(super) fn ll_sc(width: Width) -> (O, O) {
    if width == Width::W64 { (O::LL_D, O::SC_D) } else { (O::LL_W, O::SC_W) }
}

pub(crate) fn load(width: Width, extension: Extension) -> O {
    match extension {
        Extension::Zero => [O::LD_BU, O::LD_HU, O::LD_WU, O::LD_D][width as usize],
        _ => [O::LD_B, O::LD_H, O::LD_W, O::LD_D][width as usize],
    }
}

pub(crate) fn store(width: Width) -> O {
    [O::ST_B, O::ST_H, O::ST_W, O::ST_D][width as usize]
}
