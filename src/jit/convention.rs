//! Rust's values in the registers of the LP64D calling convention, for calls into an arena and out of it.

use core::{mem, ptr};

/// What one register passes: an integer of up to 64 bits, `bool`, `f32`, `f64` or a thin raw pointer. `()` is the
/// result of a function that has none.
pub trait Value: sealed::Value {}

/// A tuple of up to eight [`Value`]s.
pub trait Arguments: sealed::Arguments {}

/// A pointer to an `extern "C"` or `extern "C-unwind"` function, which may be `unsafe`, that takes up to eight
/// [`Value`]s and returns one. A function's name needs a cast, such as `as extern "C" fn(_) -> _`.
pub trait HostFunction: sealed::HostFunction {}

/// `$a0` to `$a7`, and `$fa0` to `$fa7`.
#[derive(Clone, Debug, Default)]
pub struct Registers {
    pub(super) general: [u64; 8],
    pub(super) float: [u64; 8],
    /// How many of each kind the arguments so far have taken.
    taken: [usize; 2],
}

/// `$a0` and `$fa0`, in which the psABI returns just such a struct.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Returned {
    pub(super) general: u64,
    pub(super) float: f64,
}

/// Calls the host's function at an address with the arguments in some registers. It makes no call if one of those
/// is not extended as the psABI asks.
pub(super) type Thunk = unsafe fn(*const (), &mut Registers) -> Option<Returned>;

/// What a register holds where the calling convention promises nothing. As an address, it faults.
pub(super) const GARBAGE: u64 = 0xbad0_bad0_bad0_bad0;

impl Registers {
    /// The register of the next argument, which is a `T`. `()` takes none.
    fn next<T: Value>(&mut self) -> Option<&mut u64> {
        if size_of::<T>() == 0 {
            return None;
        }
        let taken = &mut self.taken[usize::from(T::IS_FLOAT)];
        *taken += 1;
        let registers = if T::IS_FLOAT { &mut self.float } else { &mut self.general };
        Some(&mut registers[*taken - 1])
    }

    fn put<T: Value>(&mut self, value: T) {
        if let Some(register) = self.next::<T>() {
            *register = value.to_register();
        }
    }

    fn take<T: Value>(&mut self) -> Option<T> {
        let bits = self.next::<T>().map_or(0, |register| *register);
        let value = T::from_register(bits);
        (T::IS_FLOAT || value.to_register() == bits).then_some(value)
    }
}

impl Returned {
    fn new<T: Value>(value: T) -> Self {
        let bits = if size_of::<T>() == 0 { GARBAGE } else { value.to_register() };
        let [general, float] = if T::IS_FLOAT { [GARBAGE, bits] } else { [bits, GARBAGE] };
        Self { general, float: f64::from_bits(float) }
    }

    pub(super) fn value<T: Value>(self) -> T {
        T::from_register(if T::IS_FLOAT { self.float.to_bits() } else { self.general })
    }
}

pub(super) mod sealed {
    pub trait Value: Copy {
        const IS_FLOAT: bool = false;
        fn to_register(self) -> u64;
        fn from_register(bits: u64) -> Self;
    }

    pub trait Arguments {
        fn into_registers(self) -> super::Registers;
    }

    pub trait HostFunction: 'static {
        const THUNK: super::Thunk;
        fn pointer(self) -> *const ();
    }
}

/// Each integer, with the type whose sign extends it. The psABI extends even an unsigned word by its sign.
macro_rules! integers {
    ($($ty:ty as $extended:ty),*) => {$(
        impl Value for $ty {}

        impl sealed::Value for $ty {
            fn to_register(self) -> u64 {
                self as $extended as u64
            }

            fn from_register(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}

integers!(u8 as u8, u16 as u16, u32 as i32, u64 as u64, usize as u64);
integers!(i8 as i8, i16 as i16, i32 as i32, i64 as i64, isize as i64);

macro_rules! values {
    ($([$($generic:ident)?] $ty:ty, $is_float:literal, $to:expr, $from:expr;)*) => {$(
        impl$(<$generic>)? Value for $ty {}

        impl$(<$generic>)? sealed::Value for $ty {
            const IS_FLOAT: bool = $is_float;

            fn to_register(self) -> u64 {
                ($to as fn(Self) -> u64)(self)
            }

            fn from_register(bits: u64) -> Self {
                ($from as fn(u64) -> Self)(bits)
            }
        }
    )*};
}

values! {
    [] (), false, |()| 0, |_| ();
    [] bool, false, u64::from, |bits| bits as u8 != 0;
    [] f32, true, |it: f32| it.to_bits().into(), |bits| f32::from_bits(bits as u32);
    [] f64, true, f64::to_bits, f64::from_bits;
    [T] *const T, false, |it: *const T| it.expose_provenance() as u64, |bits| ptr::with_exposed_provenance(bits as usize);
    [T] *mut T, false, |it: *mut T| it.expose_provenance() as u64, |bits| ptr::with_exposed_provenance_mut(bits as usize);
}

/// Implements the traits for these parameters, and for each shorter tail of them.
macro_rules! signatures {
    () => {
        signatures!(@one);
    };
    ($first:ident: $First:ident $(, $arg:ident: $Arg:ident)*) => {
        signatures!($($arg: $Arg),*);
        signatures!(@one $first: $First $(, $arg: $Arg)*);
    };
    (@one $($arg:ident: $Arg:ident),*) => {
        impl<$($Arg: Value),*> Arguments for ($($Arg,)*) {}

        #[allow(unused_mut, reason = "there may be no arguments")]
        impl<$($Arg: Value),*> sealed::Arguments for ($($Arg,)*) {
            fn into_registers(self) -> Registers {
                let ($($arg,)*) = self;
                let mut registers = Registers::default();
                $(registers.put($arg);)*
                registers
            }
        }

        signatures!(@host extern "C" fn($($Arg),*) -> R; $($Arg),*);
        signatures!(@host extern "C-unwind" fn($($Arg),*) -> R; $($Arg),*);
        signatures!(@host unsafe extern "C" fn($($Arg),*) -> R; $($Arg),*);
        signatures!(@host unsafe extern "C-unwind" fn($($Arg),*) -> R; $($Arg),*);
    };
    (@host $function:ty; $($Arg:ident),*) => {
        impl<R: Value + 'static, $($Arg: Value + 'static),*> HostFunction for $function {}

        #[allow(unused_variables, reason = "there may be no arguments")]
        impl<R: Value + 'static, $($Arg: Value + 'static),*> sealed::HostFunction for $function {
            const THUNK: Thunk = |pointer, registers| {
                // SAFETY: The pointer is from `pointer`, and whoever runs the arena's code vouches for its calls.
                Some(Returned::new(unsafe { mem::transmute::<*const (), Self>(pointer)($(registers.take::<$Arg>()?),*) }))
            };

            fn pointer(self) -> *const () {
                self as *const ()
            }
        }
    };
}

signatures!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H);
