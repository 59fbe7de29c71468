//! The functions that a program may call without defining them. `runner/library.rs` has what they do.

use crate::isa::Gpr;
use crate::model::code::{self, Outside};
use crate::sim::runtime::{TLS_DESCRIPTOR, TLS_GET_ADDR};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Builtin {
    /// Returns 0.
    Nothing,
    FailAssertion,
    Abort,
    Exit,
    CreateThread,
    CreateC11Thread,
    /// libstdc++'s `std::thread::_M_start_thread`.
    StartCxxThread,
    Join,
    JoinC11Thread,
    JoinCxxThread,
    DetachCxxThread,
    ExitThread,
    CurrentThread,
    EqualThreads,
    InitMutex,
    InitC11Mutex,
    Lock,
    TryLock,
    TryLockC11,
    Unlock,
    /// `__cxa_guard_acquire`, which comes before a static variable's first use.
    AcquireGuard,
    ReleaseGuard,
    Malloc,
    Calloc,
    Realloc,
    RustAllocZeroed,
    RustRealloc,
    AlignedAlloc,
    PosixMemalign,
    Free,
    Memmove,
    Memset,
    Memcmp,
    Memchr,
    TlsAddress,
    TlsOffset,
}

impl Builtin {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "printf" | "fprintf" | "vprintf" | "vfprintf" | "__printf_chk" | "__fprintf_chk" => {
                Self::Nothing
            }
            "puts" | "fputs" | "putchar" | "putc" | "fputc" | "fwrite" | "fflush" | "perror" => {
                Self::Nothing
            }
            "sched_yield" | "thrd_yield" | "sleep" | "usleep" | "nanosleep" | "thrd_sleep" => {
                Self::Nothing
            }
            "pthread_attr_init" | "pthread_attr_destroy" | "pthread_attr_setstacksize" => {
                Self::Nothing
            }
            "pthread_detach" | "thrd_detach" | "pthread_mutex_destroy" | "mtx_destroy" => {
                Self::Nothing
            }
            "__cxa_atexit" | "_ZNSt6thread6_StateD2Ev" => Self::Nothing,
            "_ZNSt6thread6detachEv" => Self::DetachCxxThread,
            "__assert_fail" => Self::FailAssertion,
            "abort" | "_ZSt9terminatev" | "__stack_chk_fail" | "__cxa_pure_virtual" => Self::Abort,
            "exit" | "_exit" | "_Exit" => Self::Exit,
            "pthread_create" => Self::CreateThread,
            "thrd_create" => Self::CreateC11Thread,
            "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE" => {
                Self::StartCxxThread
            }
            "pthread_join" => Self::Join,
            "thrd_join" => Self::JoinC11Thread,
            "_ZNSt6thread4joinEv" => Self::JoinCxxThread,
            "pthread_exit" | "thrd_exit" => Self::ExitThread,
            "pthread_self" | "thrd_current" => Self::CurrentThread,
            "pthread_equal" | "thrd_equal" => Self::EqualThreads,
            "pthread_mutex_init" => Self::InitMutex,
            "mtx_init" => Self::InitC11Mutex,
            "pthread_mutex_lock" | "mtx_lock" => Self::Lock,
            "pthread_mutex_trylock" => Self::TryLock,
            "mtx_trylock" => Self::TryLockC11,
            "pthread_mutex_unlock" | "mtx_unlock" => Self::Unlock,
            "__cxa_guard_acquire" => Self::AcquireGuard,
            "__cxa_guard_release" => Self::ReleaseGuard,
            // With the forms of `operator new` and `operator delete`.
            "malloc" | "_Znwm" | "_Znam" | "_ZnwmSt11align_val_t" | "_ZnamSt11align_val_t" => {
                Self::Malloc
            }
            "free"
            | "_ZdlPv"
            | "_ZdaPv"
            | "_ZdlPvm"
            | "_ZdaPvm"
            | "_ZdlPvSt11align_val_t"
            | "_ZdaPvSt11align_val_t"
            | "_ZdlPvmSt11align_val_t"
            | "_ZdaPvmSt11align_val_t" => Self::Free,
            "calloc" => Self::Calloc,
            "realloc" => Self::Realloc,
            "aligned_alloc" | "memalign" => Self::AlignedAlloc,
            "posix_memalign" => Self::PosixMemalign,
            "memcpy" | "memmove" => Self::Memmove,
            "memset" => Self::Memset,
            "memcmp" | "bcmp" => Self::Memcmp,
            "memchr" => Self::Memchr,
            TLS_GET_ADDR => Self::TlsAddress,
            TLS_DESCRIPTOR => Self::TlsOffset,
            _ => return Self::of_rust(name),
        })
    }

    /// rustc puts a hash in each name, and the length of each part before that part.
    fn of_rust(name: &str) -> Option<Self> {
        const PARTS: [(&str, Builtin); 8] = [
            ("12___rust_alloc", Builtin::Malloc),
            ("19___rust_alloc_zeroed", Builtin::RustAllocZeroed),
            ("14___rust_realloc", Builtin::RustRealloc),
            ("14___rust_dealloc", Builtin::Free),
            ("___rust_no_alloc_shim_is_unstable", Builtin::Nothing),
            ("4core9panicking", Builtin::Abort),
            ("13unwrap_failed", Builtin::Abort),
            ("13expect_failed", Builtin::Abort),
        ];
        PARTS.into_iter().find(|(part, _)| name.contains(part)).map(|(_, builtin)| builtin)
    }

    pub(super) fn outside(self) -> Outside {
        use Builtin::*;
        let arguments = match self {
            Nothing | Abort | CurrentThread => 0,
            FailAssertion | Exit | JoinCxxThread | DetachCxxThread | ExitThread | Lock
            | TryLock | TryLockC11 | Unlock | AcquireGuard | ReleaseGuard | Malloc
            | RustAllocZeroed | Free | TlsAddress | TlsOffset => 1,
            StartCxxThread | Join | JoinC11Thread | EqualThreads | InitMutex | InitC11Mutex
            | Calloc | Realloc | AlignedAlloc => 2,
            CreateC11Thread | PosixMemalign | Memmove | Memset | Memcmp | Memchr => 3,
            CreateThread | RustRealloc => 4,
        };
        let reads = code::arguments(arguments) | code::bit(Gpr::RA) | code::bit(Gpr::TP);
        let returns = !matches!(self, FailAssertion | Abort | Exit | ExitThread);
        Outside { reads, returns, is_empty: self == Nothing }
    }
}
