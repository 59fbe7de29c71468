//! x86-64's registers.

use core::fmt;

use iced_x86::Register;

use crate::atomic::Width;

/// A general register of x86-64. It prints under its 64-bit name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(u8);

macro_rules! registers {
    ($($name:ident = $number:literal)*) => {
        impl Reg {
            $(
                #[doc = concat!("Register number ", $number, ".")]
                pub const $name: Self = Self($number);
            )*

            /// Every register, by number.
            pub const ALL: [Self; 16] = [$(Self::$name),*];
        }
    };
}

registers! {
    RAX = 0 RCX = 1 RDX = 2 RBX = 3 RSP = 4 RBP = 5 RSI = 6 RDI = 7
    R8 = 8 R9 = 9 R10 = 10 R11 = 11 R12 = 12 R13 = 13 R14 = 14 R15 = 15
}

impl Reg {
    /// The number that instructions encode.
    pub const fn number(self) -> u8 {
        self.0
    }

    /// The register that `part` is a part of, if that is a general one.
    pub(super) fn around(part: Register) -> Option<Self> {
        // iced numbers the byte registers first, with the four high ones after `bl`.
        match (part as usize).checked_sub(Register::AL as usize)? as u8 {
            low @ 0..4 => Some(Self(low)),
            byte @ 4..20 => Some(Self(byte - 4)),
            wider if part <= Register::R15 => Some(Self((wider - 20) % 16)),
            _ => None,
        }
    }

    /// The name of its low `width` bits.
    pub(super) fn part(self, width: Width) -> Register {
        let first = match width {
            Width::W8 if self.0 < 4 => Register::AL,
            // `spl` has the number 4, and iced puts it four places after `ah`.
            Width::W8 => Register::AH,
            Width::W16 => Register::AX,
            Width::W32 => Register::EAX,
            Width::W64 | Width::W128 => Register::RAX,
        };
        first + u32::from(self.0)
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"].get(usize::from(self.0)) {
            Some(name) => f.write_str(name),
            None => write!(f, "r{}", self.0),
        }
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// An SSE register, `xmm0` to `xmm15`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Xmm(u8);

impl Xmm {
    /// The register with this number, if there is one.
    pub const fn new(number: u8) -> Option<Self> {
        if number < 16 { Some(Self(number)) } else { None }
    }

    pub(super) fn whole(self) -> Register {
        Register::XMM0 + u32::from(self.0)
    }
}

impl fmt::Display for Xmm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "xmm{}", self.0)
    }
}
