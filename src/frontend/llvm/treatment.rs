//! What becomes of each attribute, calling convention, operand bundle and piece of metadata.
//!
//! Every name that LLVM 22's LangRef gives, or that clang or rustc prints for LoongArch, has a row
//! here. A keyword without a row is refused. A string attribute or metadata without a row gets a
//! warning, since LLVM lets any front end invent those.

use Treatment::{Honoured, Ignored, Refused};

#[derive(Clone, Copy)]
pub(super) enum Treatment<Meaning> {
    Honoured(Meaning),
    /// It informs an optimiser or a debugger, permits what we need not do, or asks for what we always do.
    Ignored,
    /// Holds what is unsupported, with its verb: "stack probes are".
    Refused(&'static str),
}

#[derive(Clone, Copy)]
pub(super) enum ValueAttribute {
    SignExtend,
    ZeroExtend,
    Align,
    ByValue,
    ElementType,
}

/// An attribute of a parameter, an argument or a result.
#[rustfmt::skip]
pub(super) fn value_attribute(name: &[u8]) -> Option<Treatment<ValueAttribute>> {
    Some(match name {
        b"signext" => Honoured(ValueAttribute::SignExtend),
        b"zeroext" => Honoured(ValueAttribute::ZeroExtend),
        b"align" => Honoured(ValueAttribute::Align),
        b"byval" => Honoured(ValueAttribute::ByValue),
        b"elementtype" => Honoured(ValueAttribute::ElementType),

        b"byref" | b"inalloca" | b"preallocated" | b"nest" | b"swiftself" | b"swiftasync"
        | b"swifterror" => Refused("this way of passing an argument is"),

        // LoongArch's calling convention passes these as it passes any other value.
        b"alignstack" | b"inreg" | b"noext" | b"sret" => Ignored,
        // Facts for an optimiser.
        b"allocalign" | b"allocptr" | b"captures" | b"dead_on_return" | b"dead_on_unwind"
        | b"dereferenceable" | b"dereferenceable_or_null" | b"immarg"
        | b"initializes" | b"noalias" | b"nocapture" | b"nofpclass" | b"nofree" | b"nonnull"
        | b"noundef" | b"range" | b"readnone" | b"readonly" | b"returned" | b"writable"
        | b"writeonly" => Ignored,
        _ => return None,
    })
}

#[derive(Clone, Copy)]
pub(super) enum Keyword {
    Naked,
    NoImplicitFloat,
    NonLazyBind,
    ReturnsTwice,
    Ssp,
    SspStrong,
    SspReq,
}

/// An attribute of a function or a call that is a keyword.
#[rustfmt::skip]
pub(super) fn keyword_attribute(name: &[u8]) -> Option<Treatment<Keyword>> {
    Some(match name {
        b"naked" => Honoured(Keyword::Naked),
        b"noimplicitfloat" => Honoured(Keyword::NoImplicitFloat),
        b"nonlazybind" => Honoured(Keyword::NonLazyBind),
        b"returns_twice" => Honoured(Keyword::ReturnsTwice),
        b"ssp" => Honoured(Keyword::Ssp),
        b"sspstrong" => Honoured(Keyword::SspStrong),
        b"sspreq" => Honoured(Keyword::SspReq),

        b"alignstack" => Refused("realigning the stack is"),
        b"fn_ret_thunk_extern" => Refused("return thunks are"),
        b"hybrid_patchable" => Refused("patchable functions are"),
        b"preallocated" => Refused("this way of passing arguments is"),
        b"presplitcoroutine" => Refused("coroutines that no pass has split are"),
        b"safestack" | b"shadowcallstack" => Refused("a second stack is"),
        b"speculative_load_hardening" => Refused("hardening against speculation is"),

        // Our code always has an exact unwind table, and never has a red zone, merged calls, checks of
        // control flow or folded floating-point arithmetic.
        b"uwtable" | b"noredzone" | b"nomerge" | b"nocf_check" | b"strictfp" => Ignored,
        // No back end of LLVM has made these tables since version 3.
        b"jumptable" => Ignored,
        // Requests to passes that run before a back end.
        b"coro_elide_safe" | b"coro_only_destroy_when_complete" | b"disable_sanitizer_instrumentation"
        | b"noprofile" | b"nosanitize_bounds" | b"nosanitize_coverage" | b"sanitize_address"
        | b"sanitize_alloc_token" | b"sanitize_hwaddress" | b"sanitize_memory" | b"sanitize_memtag"
        | b"sanitize_numerical_stability" | b"sanitize_realtime" | b"sanitize_realtime_blocking"
        | b"sanitize_thread" | b"sanitize_type" | b"skipprofile" => Ignored,
        // Facts and wishes for an optimiser.
        b"allockind" | b"allocsize" | b"alwaysinline" | b"argmemonly" | b"builtin" | b"cold"
        | b"convergent" | b"hot" | b"inaccessiblemem_or_argmemonly" | b"inaccessiblememonly"
        | b"inlinehint" | b"memory" | b"minsize" | b"mustprogress" | b"nobuiltin" | b"nocallback"
        | b"nocreateundeforpoison" | b"nodivergencesource" | b"noduplicate" | b"nofree" | b"noinline"
        | b"norecurse" | b"noreturn" | b"nosync" | b"nounwind" | b"null_pointer_is_valid" | b"optdebug"
        | b"optforfuzzing" | b"optnone" | b"optsize" | b"readnone" | b"readonly" | b"speculatable"
        | b"vscale_range" | b"willreturn" | b"writeonly" => Ignored,
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    TargetCpu,
    TargetFeatures,
    FramePointer,
    NoJumpTables,
    DisableTailCalls,
    ProtectorBufferSize,
    WarnStackSize,
    ProbeStack,
    ProbeSize,
    PatchableEntry,
    PatchablePrefix,
    TrapFunction,
    DontCallError,
    DontCallWarn,
    /// The sections that `#pragma clang section` names.
    TextSection,
    BssSection,
    DataSection,
    RodataSection,
    RelroSection,
}

/// An attribute of a function, a call or a variable that is a string, with its value.
#[rustfmt::skip]
pub(super) fn string_attribute(key: &[u8], value: &[u8]) -> Option<Treatment<Setting>> {
    Some(match (key, value) {
        // These values turn off what the rows below are for.
        (b"no-jump-tables" | b"disable-tail-calls" | b"use-soft-float" | b"fentry-call", b"false")
        | (b"patchable-function-entry" | b"patchable-function-prefix", b"0")
        | (b"function-instrument", b"xray-never")
        | (b"zero-call-used-regs", b"skip") => Ignored,

        (b"target-cpu", _) => Honoured(Setting::TargetCpu),
        (b"target-features", _) => Honoured(Setting::TargetFeatures),
        (b"frame-pointer", _) => Honoured(Setting::FramePointer),
        (b"no-jump-tables", _) => Honoured(Setting::NoJumpTables),
        (b"disable-tail-calls", _) => Honoured(Setting::DisableTailCalls),
        (b"stack-protector-buffer-size", _) => Honoured(Setting::ProtectorBufferSize),
        (b"warn-stack-size", _) => Honoured(Setting::WarnStackSize),
        (b"probe-stack", b"inline-asm") => Honoured(Setting::ProbeStack),
        (b"stack-probe-size", _) => Honoured(Setting::ProbeSize),
        (b"patchable-function-entry", _) => Honoured(Setting::PatchableEntry),
        (b"patchable-function-prefix", _) => Honoured(Setting::PatchablePrefix),
        (b"trap-func-name", _) => Honoured(Setting::TrapFunction),
        (b"dontcall-error", _) => Honoured(Setting::DontCallError),
        (b"dontcall-warn", _) => Honoured(Setting::DontCallWarn),
        (b"implicit-section-name", _) => Honoured(Setting::TextSection),
        (b"bss-section", _) => Honoured(Setting::BssSection),
        (b"data-section", _) => Honoured(Setting::DataSection),
        (b"rodata-section", _) => Honoured(Setting::RodataSection),
        (b"relro-section", _) => Honoured(Setting::RelroSection),

        (b"use-soft-float", _) => Refused("ABIs other than lp64d are"),
        (b"interrupt" | b"no_caller_saved_registers" | b"no_callee_saved_registers", _) => {
            Refused("conventions that save other registers than C's are")
        }
        (b"stackrealign", _) => Refused("realigning the stack is"),
        (b"probe-stack", _) => Refused("stack probes that call a function are"),
        (b"split-stack", _) => Refused("split stacks are"),
        (b"zero-call-used-regs", _) => Refused("clearing registers on return is"),
        (b"patchable-function" | b"patchable-function-entry-section"
            | b"loader-replaceable" | b"marked_for_windows_hot_patching", _) => {
            Refused("this way of patching functions is")
        }
        (b"fentry-call" | b"function-instrument" | b"xray-instruction-threshold"
            | b"instrument-function-entry" | b"instrument-function-entry-inlined"
            | b"instrument-function-exit" | b"instrument-function-exit-inlined", _) => {
            Refused("instrumenting entries and exits is")
        }

        // Details of what a row above refuses.
        (b"no-stack-arg-probe" | b"xray-ignore-loops" | b"xray-log-args" | b"xray-skip-entry" | b"xray-skip-exit"
            | b"thunk", _) => Ignored,
        // We never realign `$sp`, and never outline.
        (b"no-realign-stack" | b"nooutline", _) => Ignored,
        // Permission to be less exact than IEEE 754. LoongArch has no mode that flushes subnormals.
        (b"approx-func-fp-math" | b"denormal-fp-math" | b"denormal-fp-math-f32" | b"less-precise-fpmad"
            | b"no-infs-fp-math" | b"no-nans-fp-math" | b"no-signed-zeros-fp-math" | b"no-trapping-math"
            | b"reciprocal-estimates" | b"unsafe-fp-math", _) => Ignored,
        // For an optimiser, a debugger, or a pass that runs before a back end.
        (b"alloc-family" | b"alloc-variant-zeroed" | b"cfi-canonical-jump-table" | b"fmv-features"
            | b"call-inline-cost" | b"call-threshold-bonus" | b"function-inline-cost"
            | b"function-inline-cost-multiplier" | b"function-inline-threshold"
            | b"inline-max-stacksize" | b"min-legal-vector-width" | b"modular-format" | b"no-builtins"
            | b"no-inline-line-tables" | b"no_sanitize_thread" | b"prefer-vector-width"
            | b"profile-sample-accurate" | b"sample-profile-suffix-elision-policy"
            | b"sanitize_thread_no_checking_at_run_time" | b"tune-cpu" | b"uniform-work-group-size"
            | b"use-sample-profile" | b"vector-function-abi-variant", _) => Ignored,
        _ if key.starts_with(b"no-builtin-") || key.starts_with(b"_ZGV") => Ignored,
        _ => return None,
    })
}

/// A calling convention. LLVM prints one that it has no name for as `cc` and a number.
#[rustfmt::skip]
pub(super) fn calling_convention(name: &[u8]) -> Option<Treatment<()>> {
    Some(match name {
        // On LoongArch, LLVM passes arguments and saves registers in the same way under both.
        b"ccc" | b"fastcc" => Honoured(()),

        [.., b'c', b'c'] | [b'c', b'c', b'0'..=b'9', ..] | b"aarch64_vector_pcs"
        | b"aarch64_sve_vector_pcs" | b"ptx_device" | b"ptx_kernel" | b"spir_func" | b"spir_kernel" => {
            Refused("calling conventions other than C's are")
        }
        _ if name.starts_with(b"amdgpu_") || name.starts_with(b"aarch64_sme_") => {
            Refused("calling conventions other than C's are")
        }
        _ => return None,
    })
}

/// The operand bundles on a call of `callee`. Those on `llvm.assume` state facts for an optimiser.
pub(super) fn operand_bundles(callee: &[u8]) -> Treatment<()> {
    if callee == b"llvm.assume" { Ignored } else { Refused("operand bundles are") }
}

/// The function that an unwinder asks about a frame. Like LLVM, we give any that we do not know GCC's table.
#[rustfmt::skip]
pub(super) fn personality(name: &str) -> Treatment<()> {
    match name {
        "__gcc_personality_sj0" | "__gxx_personality_sj0" | "__gxx_wasm_personality_v0"
        | "__C_specific_handler" | "__CxxFrameHandler3" | "_except_handler3" | "_except_handler4"
        | "ProcessCLRException" => Refused("personalities that do not unwind by tables are"),
        _ => Honoured(()),
    }
}

/// Metadata that a back end must act on.
#[derive(Clone, Copy)]
pub(super) enum Attachment {
    /// Words that stand before a function's entry, where checked calls look for the callee's type.
    KcfiType,
    SanitizerSignature,
    /// A place in the user's source.
    Location,
}

/// Metadata on an instruction, a function or a variable.
#[rustfmt::skip]
pub(super) fn attachment(name: &[u8]) -> Option<Treatment<Attachment>> {
    Some(match name {
        b"kcfi_type" => Honoured(Attachment::KcfiType),
        b"func_sanitize" => Honoured(Attachment::SanitizerSignature),
        b"dbg" => Honoured(Attachment::Location),

        b"absolute_symbol" => Refused("symbols that stand for numbers are"),
        b"associated" | b"implicit.ref" => Refused("globals that the linker keeps with another are"),
        b"exclude" => Refused("sections that the linker drops are"),
        b"pcsections" => Refused("tables of instructions' addresses are"),

        // For a debugger, or for messages.
        b"DIAssignID" | b"annotation" | b"heapallocsite" | b"srcloc" => Ignored,
        // Permission to be less exact, less ordered or less protected, and hints on where to put code.
        b"fpmath" | b"make.implicit" | b"mmra" | b"nontemporal" | b"section_prefix"
        | b"stack-protector" => Ignored,
        // For an optimiser, or a pass that runs before a back end.
        b"PGOFuncName" | b"PGOName" | b"alias.scope" | b"align" | b"alloc_token" | b"callback"
        | b"callee_type" | b"callees" | b"callsite" | b"captures" | b"coro.outside.frame"
        | b"dereferenceable" | b"dereferenceable_or_null" | b"invariant.group" | b"invariant.load"
        | b"irr_loop" | b"llvm.access.group" | b"llvm.loop" | b"llvm.mem.parallel_loop_access"
        | b"llvm.preserve.access.index" | b"memprof" | b"noalias" | b"noalias.addrspace" | b"nofree"
        | b"nonnull" | b"nosanitize" | b"noundef" | b"prof" | b"range" | b"tbaa" | b"tbaa.struct"
        | b"type" | b"unpredictable" | b"vcall_visibility" => Ignored,
        _ => return None,
    })
}

/// A named list of metadata that is not empty. The one that is honoured lists the module's flags.
#[rustfmt::skip]
pub(super) fn named_metadata(name: &[u8]) -> Option<Treatment<()>> {
    Some(match name {
        b"llvm.module.flags" => Honoured(()),

        b"llvm.dependent-libraries" | b"llvm.linker.options" => Refused("requests to the linker are"),
        b"llvm.embedded.objects" => Refused("embedded objects are"),
        b"llvm.pseudo_probe_desc" => Refused("tables of probes for a profiler are"),

        // Records of how the module was made. Each function names its own unit of debug information.
        b"llvm.commandline" | b"llvm.dbg.cu" | b"llvm.debugify" | b"llvm.ident" | b"llvm.stats" => Ignored,
        // A list of the global register variables. Each use names its register again.
        _ if name.starts_with(b"llvm.named.register.") => Ignored,
        // For an optimiser, or a pass that runs before a back end.
        b"llvm.asan.globals" | b"llvm.errno.tbaa" | b"llvm.gcov" | b"llvm.tysan.globals" => Ignored,
        _ => return None,
    })
}

#[derive(Clone, Copy)]
pub(super) enum ModuleFlag {
    IsForExecutable,
    CallsThroughGot,
    DwarfVersion,
}

/// A module flag, with its value: a number, a string without its quotes, or else nothing.
#[rustfmt::skip]
pub(super) fn module_flag(name: &[u8], value: &[u8]) -> Option<Treatment<ModuleFlag>> {
    Some(match (name, value) {
        // These values ask for what we always do.
        (b"PIE Level" | b"RtLibUseGOT" | b"cf-protection-branch"
            | b"cf-protection-return" | b"cfguard" | b"function_return_thunk_extern", b"0")
        | (b"target-abi", b"lp64d" | b"")
        | (b"Code Model", b"0" | b"1" | b"2" | b"3")
        | (b"override-stack-alignment", b"0" | b"1" | b"2" | b"4" | b"8" | b"16")
        | (b"stack-protector-guard", b"global")
        | (b"stack-protector-guard-symbol", b"__stack_chk_guard") => Ignored,

        (b"PIE Level", _) => Honoured(ModuleFlag::IsForExecutable),
        (b"RtLibUseGOT", _) => Honoured(ModuleFlag::CallsThroughGot),
        (b"Dwarf Version", _) => Honoured(ModuleFlag::DwarfVersion),

        (b"target-abi", _) => Refused("ABIs other than lp64d are"),
        // The linkers do not notice when our shorter reach fails.
        (b"Code Model", _) => Refused("`-mcmodel=extreme` is"),
        (b"override-stack-alignment", _) => Refused("a stack that is aligned to more than 16 bytes is"),
        (b"stack-protector-guard" | b"stack-protector-guard-offset" | b"stack-protector-guard-reg"
            | b"stack-protector-guard-symbol", _) => Refused("a guard other than `__stack_chk_guard` is"),
        (b"cf-protection-branch" | b"cf-protection-return" | b"cfguard"
            | b"function_return_thunk_extern", _) => Refused("this protection of control flow is"),

        // Our code is position-independent, and goes by each global's own `dso_local`.
        (b"PIC Level" | b"SemanticInterposition" | b"direct-access-external-data"
            | b"Large Data Threshold" | b"SmallDataLimit" | b"MaxTLSAlign", _) => Ignored,
        // For x86 alone, though clang prints them for any target.
        (b"indirect_branch_cs_prefix" | b"winx64-eh-unwindv2", _) => Ignored,
        // Defaults for the functions that a pass adds. Each function states its own.
        (b"frame-pointer" | b"kcfi-offset" | b"probe-stack" | b"stack-probe-size" | b"uwtable", _) => Ignored,
        // Details of debug information, and hints to the linker on where to put code.
        (b"CG Profile" | b"CodeView" | b"CodeViewGHash" | b"DWARF64" | b"Debug Info Version"
            | b"debug-info-assignment-tracking" | b"SDK Version", _) => Ignored,
        // For an optimiser, or a pass that runs before a back end.
        (b"CFI Canonical Jump Tables" | b"CSProfileSummary" | b"Cross-DSO CFI" | b"EnableDataAccessProf"
            | b"EnableSplitLTOUnit" | b"EnableValueProfiling" | b"MemProfProfileFilename"
            | b"ProfileSummary" | b"StrictVTablePointers" | b"StrictVTablePointersRequirement"
            | b"ThinLTO" | b"UnifiedLTO" | b"Unique Source File Identifier" | b"Virtual Function Elim"
            | b"alloc-token-extended" | b"alloc-token-fast-abi" | b"alloc-token-max"
            | b"alloc-token-mode" | b"cfi-normalize-integers" | b"kcfi" | b"kcfi-arity" | b"kcfi-hash"
            | b"min_enum_size" | b"openmp" | b"wchar_size", _) => Ignored,
        // A sanitizer's pass leaves such a mark, so that it does not run twice.
        _ if name.starts_with(b"nosanitize_") => Ignored,
        _ => return None,
    })
}
