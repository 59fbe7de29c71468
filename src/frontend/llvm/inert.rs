//! The attributes that only inform an optimiser.

#[rustfmt::skip]
pub(super) fn is_inert_on_values(word: &[u8]) -> bool {
    matches!(word,
        b"align" | b"alignstack" | b"allocalign" | b"allocptr" | b"captures" | b"dead_on_return"
        | b"dead_on_unwind" | b"dereferenceable" | b"dereferenceable_or_null" | b"elementtype"
        | b"immarg" | b"initializes" | b"inreg" | b"noalias" | b"nocapture" | b"noext" | b"nofpclass"
        | b"nofree" | b"nonnull" | b"noundef" | b"range" | b"readnone" | b"readonly" | b"returned"
        | b"sret" | b"writable" | b"writeonly"
    )
}

/// The `sanitize_` ones are requests to passes that have already run.
#[rustfmt::skip]
pub(super) fn is_inert_on_functions(word: &[u8]) -> bool {
    word.starts_with(b"sanitize_") || matches!(word,
        b"allockind" | b"allocsize" | b"alwaysinline" | b"argmemonly" | b"builtin" | b"cold"
        | b"convergent" | b"disable_sanitizer_instrumentation" | b"hot" | b"inaccessiblemem_or_argmemonly"
        | b"inaccessiblememonly" | b"inlinehint" | b"jumptable" | b"memory" | b"minsize" | b"mustprogress"
        | b"nobuiltin" | b"nocallback" | b"nocf_check" | b"nocreateundeforpoison" | b"nodivergencesource"
        | b"noduplicate" | b"nofree" | b"noimplicitfloat" | b"noinline" | b"nomerge" | b"nonlazybind"
        | b"noprofile" | b"norecurse" | b"noredzone" | b"noreturn" | b"nosanitize_bounds"
        | b"nosanitize_coverage" | b"nosync" | b"nounwind" | b"null_pointer_is_valid" | b"optdebug"
        | b"optforfuzzing" | b"optnone" | b"optsize" | b"readnone" | b"readonly" | b"skipprofile"
        | b"speculatable" | b"strictfp" | b"uwtable" | b"vscale_range" | b"willreturn" | b"writeonly"
    )
}
