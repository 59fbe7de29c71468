// `with_loongasm` of main.rs, in C.

#include <stdlib.h>

#include <loongasm.h>

struct block {
    uint8_t a, b, c, d;
    uint32_t offset;
};

uint32_t emit(const struct block *blocks, size_t block_count, int folds) {
    loongasm_cpu *cpu;
    loongasm_asm *as;
    loongasm_code *code;
    if (loongasm_cpu_new("generic", NULL, &cpu, NULL) || loongasm_asm_new(cpu, &as, NULL)) abort();
    for (size_t index = 0; index < block_count; index++) {
        const struct block it = blocks[index];
        loongasm_label skip = loongasm_asm_label(as);
        loongasm_emit_ld_d(as, it.a, it.d, it.offset);
        loongasm_emit_add_d(as, it.b, it.a, it.c);
        loongasm_emit_beqz(as, it.b, skip);
        loongasm_emit_amadd_db_d(as, it.a, it.b, it.d);
        loongasm_emit_xor(as, it.c, it.a, it.b);
        loongasm_emit_st_d(as, it.c, it.d, it.offset);
        loongasm_asm_bind(as, skip);
        loongasm_emit_addi_d(as, it.d, it.d, 8);
        loongasm_emit_sub_d(as, it.c, it.c, it.a);
    }
    const uint32_t *words;
    size_t count;
    if (loongasm_asm_finish(as, &code, NULL) || loongasm_code_words(code, &words, &count, NULL)) abort();
    uint32_t all = 0;
    for (size_t index = 0; folds && index < count; index++) all ^= words[index];
    loongasm_code_free(code);
    loongasm_asm_free(as);
    loongasm_cpu_free(cpu);
    return all;
}
