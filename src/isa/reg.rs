//! Registers: a type for each class, and [`Reg`] for a register of any class.

use core::fmt;
use core::str::FromStr;

use super::UnknownName;

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RegClass {
    /// See [`Gpr`].
    Gpr,
    /// See [`Fpr`].
    Fpr,
    /// See [`Vr`].
    Vr,
    /// See [`Xr`].
    Xr,
    /// See [`Fcc`].
    Fcc,
    /// See [`Fcsr`].
    Fcsr,
    /// See [`Scr`].
    Scr,
}

impl RegClass {
    pub(crate) const ALL: [Self; 7] =
        [Self::Gpr, Self::Fpr, Self::Vr, Self::Xr, Self::Fcc, Self::Fcsr, Self::Scr];

    pub(crate) const fn count(self) -> u8 {
        match self {
            Self::Gpr | Self::Fpr | Self::Vr | Self::Xr => 32,
            Self::Fcc => 8,
            Self::Fcsr | Self::Scr => 4,
        }
    }

    /// What stands between `$` and the register's number.
    pub(crate) const fn prefix(self) -> &'static str {
        match self {
            Self::Gpr => "r",
            Self::Fpr => "f",
            Self::Vr => "vr",
            Self::Xr => "xr",
            Self::Fcc => "fcc",
            Self::Fcsr => "fcsr",
            Self::Scr => "scr",
        }
    }
}

impl fmt::Display for RegClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Gpr => "general register",
            Self::Fpr => "floating-point register",
            Self::Vr => "128-bit vector register",
            Self::Xr => "256-bit vector register",
            Self::Fcc => "condition flag",
            Self::Fcsr => "floating-point control register",
            Self::Scr => "binary-translation scratch register",
        })
    }
}

/// A register of any class. It prints, and parses, as in GNU assembly: `$a0`, `$r4`, `$vr7`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reg {
    pub(crate) class: RegClass,
    pub(crate) number: u8,
}

impl Reg {
    /// The register with this number, if the class has one.
    pub const fn new(class: RegClass, number: u8) -> Option<Self> {
        if number < class.count() { Some(Self { class, number }) } else { None }
    }

    /// The register file that it belongs to.
    pub const fn class(self) -> RegClass {
        self.class
    }

    /// The number that instructions encode.
    pub const fn number(self) -> u8 {
        self.number
    }

    /// Looks up a name that has no `$`, in either letter case.
    pub(crate) fn from_bare_name(name: &[u8]) -> Option<Self> {
        let mut buffer = [0; 5];
        let lower = buffer.get_mut(..name.len())?;
        lower.copy_from_slice(name);
        lower.make_ascii_lowercase();
        let (prefix, digits) =
            lower.split_at(lower.iter().take_while(|c| c.is_ascii_lowercase()).count());
        let index = match *digits {
            [] => return Self::from_unnumbered_name(prefix),
            [ones @ b'0'..=b'9'] => ones - b'0',
            [tens @ b'1'..=b'9', ones @ b'0'..=b'9'] => (tens - b'0') * 10 + (ones - b'0'),
            _ => return None,
        };
        match (prefix, index) {
            (b"a", ..8) => Some(Gpr(4 + index).into()),
            (b"t", ..9) => Some(Gpr(12 + index).into()),
            (b"s", ..9) => Some(Gpr(23 + index).into()),
            (b"s", 9) => Some(Gpr::FP.into()),
            (b"fa", ..8) => Some(Fpr(index).into()),
            (b"ft", ..16) => Some(Fpr(8 + index).into()),
            (b"fs", ..8) => Some(Fpr(24 + index).into()),
            _ => Self::new(
                RegClass::ALL.into_iter().find(|class| class.prefix().as_bytes() == prefix)?,
                index,
            ),
        }
    }

    fn from_unnumbered_name(name: &[u8]) -> Option<Self> {
        let mut unnumbered = [Gpr::ZERO, Gpr::RA, Gpr::TP, Gpr::SP, Gpr::FP].into_iter();
        unnumbered
            .find(|gpr| GPR_NAMES[usize::from(gpr.0)].as_bytes()[1..] == *name)
            .map(Self::from)
    }
}

#[rustfmt::skip]
const GPR_NAMES: [&str; 32] = [
    "$zero", "$ra", "$tp", "$sp", "$a0", "$a1", "$a2", "$a3", "$a4", "$a5", "$a6", "$a7",
    "$t0", "$t1", "$t2", "$t3", "$t4", "$t5", "$t6", "$t7", "$t8", "$r21",
    "$fp", "$s0", "$s1", "$s2", "$s3", "$s4", "$s5", "$s6", "$s7", "$s8",
];

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.class, self.number) {
            (RegClass::Gpr, n) => f.write_str(GPR_NAMES[usize::from(n)]),
            (RegClass::Fpr, n @ ..8) => write!(f, "$fa{n}"),
            (RegClass::Fpr, n @ ..24) => write!(f, "$ft{}", n - 8),
            (RegClass::Fpr, n) => write!(f, "$fs{}", n - 24),
            (class, n) => write!(f, "${}{n}", class.prefix()),
        }
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Reg {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        Self::from_bare_name(name.strip_prefix('$').unwrap_or(name).as_bytes())
            .ok_or(UnknownName::REGISTER)
    }
}

macro_rules! register_types {
    ($($(#[$doc:meta])* $class:ident { $($name:ident = $number:literal)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $class(pub(crate) u8);

        impl $class {
            $(
                #[doc = concat!("Register number ", $number, ".")]
                pub const $name: Self = Self($number);
            )*

            /// The register with this number, if there is one.
            #[inline]
            pub const fn new(number: u8) -> Option<Self> {
                if number < RegClass::$class.count() { Some(Self(number)) } else { None }
            }

            /// The number that instructions encode.
            #[inline]
            pub const fn number(self) -> u8 {
                self.0
            }
        }

        impl From<$class> for Reg {
            #[inline]
            fn from(register: $class) -> Self {
                Self { class: RegClass::$class, number: register.0 }
            }
        }

        impl fmt::Display for $class {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&Reg::from(*self), f)
            }
        }

        impl fmt::Debug for $class {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

register_types! {
    /// A general register, `$r0` to `$r31`. The constants have the psABI's names.
    Gpr {
        ZERO = 0 RA = 1 TP = 2 SP = 3
        A0 = 4 A1 = 5 A2 = 6 A3 = 7 A4 = 8 A5 = 9 A6 = 10 A7 = 11
        T0 = 12 T1 = 13 T2 = 14 T3 = 15 T4 = 16 T5 = 17 T6 = 18 T7 = 19 T8 = 20
        R21 = 21 FP = 22
        S0 = 23 S1 = 24 S2 = 25 S3 = 26 S4 = 27 S5 = 28 S6 = 29 S7 = 30 S8 = 31
    }
    /// A floating-point register, `$f0` to `$f31`. The constants have the psABI's names.
    Fpr {
        FA0 = 0 FA1 = 1 FA2 = 2 FA3 = 3 FA4 = 4 FA5 = 5 FA6 = 6 FA7 = 7
        FT0 = 8 FT1 = 9 FT2 = 10 FT3 = 11 FT4 = 12 FT5 = 13 FT6 = 14 FT7 = 15
        FT8 = 16 FT9 = 17 FT10 = 18 FT11 = 19 FT12 = 20 FT13 = 21 FT14 = 22 FT15 = 23
        FS0 = 24 FS1 = 25 FS2 = 26 FS3 = 27 FS4 = 28 FS5 = 29 FS6 = 30 FS7 = 31
    }
    /// An LSX register, `$vr0` to `$vr31`. Its low 64 bits are the [`Fpr`] of the same number.
    Vr {}
    /// An LASX register, `$xr0` to `$xr31`. Its low half is the [`Vr`] of the same number.
    Xr {}
    /// A floating-point condition flag, `$fcc0` to `$fcc7`.
    Fcc { FCC0 = 0 FCC1 = 1 FCC2 = 2 FCC3 = 3 FCC4 = 4 FCC5 = 5 FCC6 = 6 FCC7 = 7 }
    /// A floating-point control and status register, `$fcsr0` to `$fcsr3`.
    Fcsr { FCSR0 = 0 FCSR1 = 1 FCSR2 = 2 FCSR3 = 3 }
    /// An LBT scratch register, `$scr0` to `$scr3`.
    Scr { SCR0 = 0 SCR1 = 1 SCR2 = 2 SCR3 = 3 }
}
