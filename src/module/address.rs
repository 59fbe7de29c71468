//! The psABI's sequences for an address or a call, as data.
//!
//! Whatever emits such a sequence expands one of these recipes, so that the `Assembler`, the code
//! generator and the pseudo-instructions of assembly text cannot differ.

use super::RelocKind as R;
use crate::isa::{Gpr, Inst, Opcode};
use Role::{Destination, ReturnAddress, Scratch, Zero};

/// A sequence whose immediates are all zero, until a linker fills them in from one symbol.
#[derive(Clone, Copy)]
pub(crate) struct Recipe(&'static [Step]);

/// The recipes that start from the page of a `pcalau12i`, one for each code model.
#[derive(Clone, Copy)]
pub(crate) struct Paged {
    /// Reaches 2 GiB either way, and writes only its destination.
    pub(crate) normal: Recipe,
    /// Reaches any address. Its scratch register must differ from the destination and from `$zero`.
    pub(crate) extreme: Recipe,
}

/// One instruction of a recipe.
#[derive(Clone, Copy)]
struct Step {
    opcode: Opcode,
    /// The register operands, in the manual's order.
    registers: &'static [Role],
    relocation: Option<R>,
}

/// Which register an operand of a step is.
#[derive(Clone, Copy)]
enum Role {
    Destination,
    Scratch,
    Zero,
    ReturnAddress,
}

/// `la.pcrel`: the address of a symbol in the same executable or library.
pub(crate) const PC_RELATIVE: Paged = Paged {
    normal: Recipe(&normal(Opcode::ADDI_D, R::PCALA_HI20, R::PCALA_LO12)),
    extreme: Recipe(&extreme(
        Opcode::ADD_D,
        [R::PCALA_HI20, R::PCALA_LO12, R::PCALA64_LO20, R::PCALA64_HI12],
    )),
};

/// The first instruction of [`PC_RELATIVE`], for an access that adds [`OFFSET_IN_PAGE`] itself.
pub(crate) const PAGE: Recipe = Recipe(&[page(R::PCALA_HI20)]);

/// The relocation for the offset of an access whose base is from [`PAGE`].
pub(crate) const OFFSET_IN_PAGE: R = R::PCALA_LO12;

/// `la.got`: the address of any symbol, from the global offset table.
pub(crate) const GOT: Paged = Paged {
    normal: Recipe(&normal(Opcode::LD_D, R::GOT_PC_HI20, R::GOT_PC_LO12)),
    extreme: Recipe(&extreme(
        Opcode::LDX_D,
        [R::GOT_PC_HI20, R::GOT_PC_LO12, R::GOT64_PC_LO20, R::GOT64_PC_HI12],
    )),
};

/// `la.abs`: all 64 bits of a symbol's value, as a constant.
pub(crate) const ABSOLUTE: Recipe =
    Recipe(&constant([R::ABS_HI20, R::ABS_LO12, R::ABS64_LO20, R::ABS64_HI12]));

// These find a slot of the global offset table by its absolute address, in place of the paged recipes.
pub(crate) const ABSOLUTE_GOT: Recipe =
    Recipe(&loaded([R::GOT_HI20, R::GOT_LO12, R::GOT64_LO20, R::GOT64_HI12]));
pub(crate) const ABSOLUTE_INITIAL_EXEC: Recipe =
    Recipe(&loaded([R::TLS_IE_HI20, R::TLS_IE_LO12, R::TLS_IE64_LO20, R::TLS_IE64_HI12]));
pub(crate) const ABSOLUTE_LOCAL_DYNAMIC: Recipe =
    Recipe(&constant([R::TLS_LD_HI20, R::GOT_LO12, R::GOT64_LO20, R::GOT64_HI12]));
pub(crate) const ABSOLUTE_GENERAL_DYNAMIC: Recipe =
    Recipe(&constant([R::TLS_GD_HI20, R::GOT_LO12, R::GOT64_LO20, R::GOT64_HI12]));
pub(crate) const ABSOLUTE_DESCRIPTOR: Recipe =
    Recipe(&constant([R::TLS_DESC_HI20, R::TLS_DESC_LO12, R::TLS_DESC64_LO20, R::TLS_DESC64_HI12]));

/// `la.tls.le`: a thread-local variable's offset from `$tp`, as a constant.
pub(crate) const TLS_LOCAL_EXEC: Recipe = Recipe(&[
    relocated(Opcode::LU12I_W, &[Destination], R::TLS_LE_HI20),
    relocated(Opcode::ORI, &[Destination, Destination], R::TLS_LE_LO12),
]);

/// `la.tls.ie`: a thread-local variable's offset from `$tp`, from the global offset table.
pub(crate) const TLS_INITIAL_EXEC: Paged = Paged {
    normal: Recipe(&normal(Opcode::LD_D, R::TLS_IE_PC_HI20, R::TLS_IE_PC_LO12)),
    extreme: Recipe(&extreme(
        Opcode::LDX_D,
        [R::TLS_IE_PC_HI20, R::TLS_IE_PC_LO12, R::TLS_IE64_PC_LO20, R::TLS_IE64_PC_HI12],
    )),
};

/// `la.tls.ld`: the argument of `__tls_get_addr` in the local-dynamic model. In both dynamic models only
/// the page has a relocation of its own, and the other bits take those of the global offset table.
pub(crate) const TLS_LOCAL_DYNAMIC: Paged = Paged {
    normal: Recipe(&normal(Opcode::ADDI_D, R::TLS_LD_PC_HI20, R::GOT_PC_LO12)),
    extreme: Recipe(&extreme(
        Opcode::ADD_D,
        [R::TLS_LD_PC_HI20, R::GOT_PC_LO12, R::GOT64_PC_LO20, R::GOT64_PC_HI12],
    )),
};

/// `la.tls.gd`: the argument of `__tls_get_addr` in the general-dynamic model.
pub(crate) const TLS_GENERAL_DYNAMIC: Paged = Paged {
    normal: Recipe(&normal(Opcode::ADDI_D, R::TLS_GD_PC_HI20, R::GOT_PC_LO12)),
    extreme: Recipe(&extreme(
        Opcode::ADD_D,
        [R::TLS_GD_PC_HI20, R::GOT_PC_LO12, R::GOT64_PC_LO20, R::GOT64_PC_HI12],
    )),
};

/// The first part of `la.tls.desc`: the address of a variable's descriptor. [`TLS_DESCRIPTOR_CALL`] follows.
pub(crate) const TLS_DESCRIPTOR: Paged = Paged {
    normal: Recipe(&normal(Opcode::ADDI_D, R::TLS_DESC_PC_HI20, R::TLS_DESC_PC_LO12)),
    extreme: Recipe(&extreme(
        Opcode::ADD_D,
        [R::TLS_DESC_PC_HI20, R::TLS_DESC_PC_LO12, R::TLS_DESC64_PC_LO20, R::TLS_DESC64_PC_HI12],
    )),
};

/// The rest of `la.tls.desc`: calls the descriptor's function, which turns the descriptor's address into
/// the variable's offset from `$tp`. The destination must be `$a0`, where that function has both.
pub(crate) const TLS_DESCRIPTOR_CALL: Recipe = Recipe(&[
    relocated(Opcode::LD_D, &[ReturnAddress, Destination], R::TLS_DESC_LD),
    relocated(Opcode::JIRL, &[ReturnAddress, ReturnAddress], R::TLS_DESC_CALL),
]);

/// `call36` and `tail36`: a jump of up to 128 GiB, through the scratch register. The destination gets the
/// return address, so it is `$ra` for a call and `$zero` for a tail call.
pub(crate) const CALL36: Recipe = Recipe(&[
    // This one relocation fills in both instructions.
    relocated(Opcode::PCADDU18I, &[Scratch], R::CALL36),
    Step { opcode: Opcode::JIRL, registers: &[Destination, Scratch], relocation: None },
]);

/// `call30` and `tail30`: as [`CALL36`], for 2 GiB. LA32 has no `pcaddu18i`.
pub(crate) const CALL30: Recipe = Recipe(&[
    relocated(Opcode::PCADDU12I, &[Scratch], R::CALL30),
    Step { opcode: Opcode::JIRL, registers: &[Destination, Scratch], relocation: None },
]);

/// `bl`: a call of up to 128 MiB. It takes no registers.
pub(crate) const NEAR_CALL: Recipe = Recipe(&[relocated(Opcode::BL, &[], R::B26)]);

/// `b`: a jump of up to 128 MiB. It takes no registers.
pub(crate) const NEAR_JUMP: Recipe = Recipe(&[relocated(Opcode::B, &[], R::B26)]);

impl Recipe {
    /// The instructions, each with the relocation that it needs. Only [`Paged::extreme`] and the far calls
    /// use `scratch`.
    #[inline]
    pub(crate) fn expand(
        self,
        destination: Gpr,
        scratch: Gpr,
    ) -> impl Iterator<Item = (Inst, Option<R>)> {
        self.0.iter().map(move |step| (step.inst(destination, scratch), step.relocation))
    }
}

impl Step {
    #[inline]
    fn inst(&self, destination: Gpr, scratch: Gpr) -> Inst {
        let mut bits = 0;
        for (role, field) in self.registers.iter().zip(self.opcode.fields()) {
            let register = match role {
                Destination => destination,
                Scratch => scratch,
                Zero => Gpr::ZERO,
                ReturnAddress => Gpr::RA,
            };
            bits |= u32::from(register.number()) << field.lsb();
        }
        Inst::from_fields(self.opcode, bits).expect("these opcodes take any registers")
    }
}

const fn relocated(opcode: Opcode, registers: &'static [Role], relocation: R) -> Step {
    Step { opcode, registers, relocation: Some(relocation) }
}

const fn page(relocation: R) -> Step {
    relocated(Opcode::PCALAU12I, &[Destination], relocation)
}

const fn constant([hi20, lo12, lo20, hi12]: [R; 4]) -> [Step; 4] {
    [
        relocated(Opcode::LU12I_W, &[Destination], hi20),
        relocated(Opcode::ORI, &[Destination, Destination], lo12),
        relocated(Opcode::LU32I_D, &[Destination], lo20),
        relocated(Opcode::LU52I_D, &[Destination, Destination], hi12),
    ]
}

/// A constant address, and then a load from it.
const fn loaded(relocations: [R; 4]) -> [Step; 5] {
    let [first, second, third, fourth] = constant(relocations);
    let load =
        Step { opcode: Opcode::LD_D, registers: &[Destination, Destination], relocation: None };
    [first, second, third, fourth, load]
}

/// A page, and then `finish`, which adds the offset in that page or loads from it.
const fn normal(finish: Opcode, hi20: R, lo12: R) -> [Step; 2] {
    [page(hi20), relocated(finish, &[Destination, Destination], lo12)]
}

/// A page, the other 44 bits in the scratch register, and then `finish`, which adds the two or loads
/// from their sum. A linker finds the `pcalau12i` by counting back, so the order is fixed.
const fn extreme(finish: Opcode, [hi20, lo12, lo20, hi12]: [R; 4]) -> [Step; 5] {
    [
        page(hi20),
        relocated(Opcode::ADDI_D, &[Scratch, Zero], lo12),
        relocated(Opcode::LU32I_D, &[Scratch], lo20),
        relocated(Opcode::LU52I_D, &[Scratch, Scratch], hi12),
        Step { opcode: finish, registers: &[Destination, Destination, Scratch], relocation: None },
    ]
}
