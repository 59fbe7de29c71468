// A program that only emits and lowers, for its size.

#include <loongasm.h>

int main(void) {
    loongasm_cpu *cpu;
    loongasm_asm *a;
    loongasm_lowering *add;
    loongasm_code *code;
    const uint32_t *words;
    size_t count;
    const int scratch[] = {LOONGASM_T0, LOONGASM_T1, LOONGASM_T2, LOONGASM_T3, LOONGASM_T4, LOONGASM_T5};
    loongasm_regs regs = loongasm_no_regs();
    regs.address = LOONGASM_A0;
    regs.value[0] = LOONGASM_A1;
    regs.scratch = scratch;
    regs.scratch_count = 6;
    if (loongasm_cpu_new("la464", NULL, &cpu, NULL) || loongasm_asm_new(cpu, &a, NULL)) return 1;
    if (loongasm_lowering_new(cpu, LOONGASM_OP_ADD, 8, LOONGASM_SEQ_CST, 0, 0, &add, NULL)) return 1;
    loongasm_label done = loongasm_asm_label(a);
    loongasm_emit_beqz(a, LOONGASM_A0, done);
    loongasm_emit_li(a, LOONGASM_A1, 1);
    loongasm_lowering_emit(add, a, &regs, NULL);
    loongasm_asm_bind(a, done);
    loongasm_emit_ret(a);
    return loongasm_asm_finish(a, &code, NULL) || loongasm_code_words(code, &words, &count, NULL);
}
