//! Functions that cannot outlive their code.

use core::marker::PhantomData;
use core::{mem, ptr};

use super::Executable;

/// A function of an [`Executable`], whose type is `F`.
///
/// It has a `call` method if `F` is an `extern "C" fn` or an `extern "C-unwind" fn` of up to 10 parameters. It borrows the
/// executable and never gives out a function pointer, so no call can come after the drop:
///
/// ```compile_fail,E0505
/// # fn example(executable: loongasm::jit::Executable) -> Result<(), loongasm::Error> {
/// let main = executable.function::<extern "C" fn()>("main")?;
/// drop(executable);
/// unsafe { main.call() };
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Function<'a, F> {
    address: usize,
    borrow: PhantomData<(&'a Executable, F)>,
}

impl<F> Function<'_, F> {
    pub(super) fn new(address: u64) -> Self {
        Self { address: address as usize, borrow: PhantomData }
    }
}

/// Implements `call` for these parameters, and for each shorter tail of them.
macro_rules! calls {
    () => {
        calls!(@one);
    };
    ($first:ident: $First:ident $(, $arg:ident: $Arg:ident)*) => {
        calls!($($arg: $Arg),*);
        calls!(@one $first: $First $(, $arg: $Arg)*);
    };
    (@one $($arg:ident: $Arg:ident),*) => {
        calls!(@abi "C" $($arg: $Arg),*);
        calls!(@abi "C-unwind" $($arg: $Arg),*);
    };
    (@abi $abi:literal $($arg:ident: $Arg:ident),*) => {
        impl<R, $($Arg),*> Function<'_, extern $abi fn($($Arg),*) -> R> {
            /// Calls the function.
            ///
            /// # Safety
            ///
            /// The code must have this signature, and be sound to run with these arguments. The
            /// host's symbols that it uses must still be valid.
            #[allow(clippy::too_many_arguments, reason = "the function called decides")]
            #[inline]
            pub unsafe fn call(&self, $($arg: $Arg),*) -> R {
                let code = ptr::with_exposed_provenance::<()>(self.address);
                // SAFETY: The borrow keeps the code mapped, and the caller vouches for the rest.
                unsafe { mem::transmute::<*const (), extern $abi fn($($Arg),*) -> R>(code)($($arg),*) }
            }
        }
    };
}

calls!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J);
