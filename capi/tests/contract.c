// What the header promises of results and of bad arguments. The words are llvm-mc's.

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include <loongasm.h>

static int failures;
static loongasm_error *error;
static loongasm_cpu *cpu;

#define CHECK(condition) \
    if (!(condition)) failures++, printf("line %d: %s\n", __LINE__, #condition)
#define OK(call) CHECK((call) == LOONGASM_OK)
#define FAILS(call, status, text) \
    do { \
        error = NULL; \
        CHECK((call) == LOONGASM_ERROR_##status); \
        CHECK(strstr(loongasm_error_message(error), text)); \
        loongasm_error_free(error); \
    } while (0)

static void instructions(void) {
    const int64_t operands[] = {4, 6, 5}, far[] = {4, 5, 4096}, none[] = {4, 32, 5};
    uint32_t word, words[4];
    loongasm_inst inst;
    char text[32];
    size_t count;
    OK(loongasm_encode(cpu, "amswap_db.d", operands, 3, &word, NULL));
    CHECK(word == 0x386998a4);
    OK(loongasm_decode(word, &inst, NULL));
    CHECK(!strcmp(inst.mnemonic, "amswap_db.d") && inst.operand_count == 3 && !memcmp(inst.operands, operands, 24));
    OK(loongasm_decode(0x0d1088a4, &inst, NULL));
    CHECK(inst.operand_count == 4 && inst.classes[3] == LOONGASM_CLASS_VR);
    OK(loongasm_format(word, LOONGASM_SYNTAX_GO, text, sizeof text, &count, NULL));
    CHECK(!strcmp(text, "AMSWAPDBV R6, (R5), R4") && count == strlen(text) + 1);
    OK(loongasm_parse(cpu, LOONGASM_SYNTAX_GNU, "li.w $a0, 0x12345678", words, 4, &count, NULL));
    CHECK(count == 2 && words[0] == 0x142468a4 && words[1] == 0x0399e084);

    FAILS(loongasm_encode(cpu, "amcas.w", operands, 3, &word, &error), MISSING_FEATURE, "lamcas");
    FAILS(loongasm_encode(cpu, "addi.d", far, 3, &word, &error), OPERAND, "2047");
    FAILS(loongasm_encode(cpu, "add.d", none, 3, &word, &error), ARGUMENT, "`rj` cannot be 32");
    FAILS(loongasm_encode(cpu, "add.d", operands, 2, &word, &error), OPERAND, "3");
    FAILS(loongasm_encode(cpu, "add.d", operands, SIZE_MAX, &word, &error), ARGUMENT, "no array");
    FAILS(loongasm_encode(cpu, "add.d", NULL, 3, &word, &error), ARGUMENT, "`operands` is null");
    FAILS(loongasm_encode(cpu, "\xff", operands, 3, &word, &error), ARGUMENT, "UTF-8");
    FAILS(loongasm_encode(NULL, "add.d", operands, 3, &word, &error), ARGUMENT, "`cpu` is null");
    FAILS(loongasm_decode(0, &inst, &error), SYNTAX, "no instruction");
    FAILS(loongasm_format(word, 2, text, sizeof text, NULL, &error), ARGUMENT, "`syntax` cannot be 2");
    FAILS(loongasm_format(word, LOONGASM_SYNTAX_GNU, NULL, 0, &count, &error), LIMIT, "needs 26");
    CHECK(count == 26);
    FAILS(loongasm_cpu_new("la464", "+fast", &cpu, &error), SYNTAX, "+fast");
}

static void assembler(void) {
    loongasm_asm *a, *other;
    loongasm_code *code;
    const uint32_t *words;
    uint32_t linked[2] = {1, 1};
    size_t count;
    OK(loongasm_asm_new(cpu, &a, NULL));
    OK(loongasm_asm_new(cpu, &other, NULL));

    loongasm_label retry = loongasm_asm_here(a);
    OK(loongasm_emit_li(a, LOONGASM_T0, 1));
    OK(loongasm_emit_amswap_db_w(a, LOONGASM_T1, LOONGASM_T0, LOONGASM_A0));
    OK(loongasm_emit_bnez(a, LOONGASM_T1, retry));
    OK(loongasm_emit_ret(a));
    OK(loongasm_asm_finish(a, &code, NULL));
    OK(loongasm_code_words(code, &words, &count, NULL));
    const uint32_t lock[] = {0x0380040c, 0x3869308d, 0x47fff9bf, 0x4c000020};
    CHECK(count == 4 && !memcmp(words, lock, sizeof lock));
    FAILS(loongasm_code_offset(code, LOONGASM_NO_LABEL, &count, &error), LABEL, "not bound");
    loongasm_code_free(code);

    // The first error sticks, whoever finds it.
    CHECK(loongasm_emit_add_d(a, 4, 256 + 4, 4) == LOONGASM_ERROR_ARGUMENT);
    CHECK(loongasm_emit_addi_d(a, 4, 4, 4096) == LOONGASM_ERROR_ARGUMENT);
    FAILS(loongasm_asm_finish(a, &code, &error), ARGUMENT, "instruction 0: it has no register 260");
    CHECK(loongasm_emit_addi_d(a, 4, 4, INT64_MIN) == LOONGASM_ERROR_OPERAND);
    CHECK(loongasm_emit_move(a, -1, 4) == LOONGASM_ERROR_OPERAND);
    FAILS(loongasm_asm_finish(a, &code, &error), OPERAND, "2047");
    loongasm_emit_b(a, loongasm_asm_here(other));
    FAILS(loongasm_asm_finish(a, &code, &error), LABEL, "another assembler");
    CHECK(loongasm_asm_patchable_literal(a, 32, 0) == LOONGASM_NO_LABEL);
    FAILS(loongasm_asm_finish(a, &code, &error), ARGUMENT, "`rd`");
    CHECK(loongasm_emit_add_d(NULL, 4, 4, 4) == LOONGASM_ERROR_ARGUMENT);
    CHECK(loongasm_asm_label(NULL) == LOONGASM_NO_LABEL);

    OK(loongasm_asm_call_near_address(a, 0x120000100));
    OK(loongasm_asm_finish(a, &code, NULL));
    FAILS(loongasm_code_words(code, &words, &count, &error), SYMBOL, "where the code will run");
    FAILS(loongasm_code_link(code, 0x1000, (uint8_t *)linked, 8, NULL, &error), LIMIT, "cannot reach");
    CHECK(linked[0] == 1);
    OK(loongasm_code_link(code, 0x120000000, (uint8_t *)linked, 8, &count, NULL));
    CHECK(count == 4 && linked[0] == 0x54010000 && linked[1] == 1);
    loongasm_code_free(code);
    loongasm_asm_free(other);
    loongasm_asm_free(a);
}

// Each enumerator must stand for the operation of its name, which the checker is given as text.
static void operations(void) {
    static const char *const names[] = {
        "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "uinc_wrap", "udec_wrap",
        "usub_cond", "usub_sat", "fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum",
    };
    const int scratch[] = {LOONGASM_T0, LOONGASM_T1, LOONGASM_T2, LOONGASM_T3};
    loongasm_asm *a;
    loongasm_lowering *lowering;
    loongasm_code *code;
    loongasm_regs regs = loongasm_no_regs();
    OK(loongasm_asm_new(cpu, &a, NULL));
    regs.address = 4, regs.value[0] = 5, regs.result[0] = 6, regs.float_scratch = 8, regs.flag_scratch = 0;
    regs.scratch = scratch, regs.scratch_count = 4;
    for (int op = LOONGASM_OP_XCHG; op <= LOONGASM_OP_FMINIMUM; op++) {
        const int is_float = op >= LOONGASM_OP_FADD;
        char operation[64];
        const uint32_t *words;
        size_t count;
        loongasm_report *report;
        sprintf(operation, "atomicrmw %s %s acquire", names[op - LOONGASM_OP_XCHG], is_float ? "double" : "i64");
        OK(loongasm_lowering_new(cpu, op, 64, LOONGASM_ACQUIRE, 0, 0, &lowering, NULL));
        OK(loongasm_lowering_emit(lowering, a, &regs, NULL));
        OK(loongasm_asm_finish(a, &code, NULL));
        OK(loongasm_code_words(code, &words, &count, NULL));
        OK(loongasm_check(cpu, words, count, operation,
                          is_float ? "address=$a0,value=$f5,result=$f6,scratch=$t0+$t1+$t2+$t3+$f8+$fcc0"
                                   : "address=$a0,value=$a1,result=$a2,scratch=$t0+$t1+$t2+$t3",
                          &report, NULL));
        CHECK(loongasm_report_verdict(report) == LOONGASM_VERDICT_OK);
        loongasm_report_free(report);
        loongasm_code_free(code);
        loongasm_lowering_free(lowering);
    }
    FAILS(loongasm_lowering_new(cpu, INT_MIN, 64, 0, 0, 0, &lowering, &error), ARGUMENT, "`operation`");
    FAILS(loongasm_lowering_new(cpu, LOONGASM_OP_ADD, 24, 0, 0, 0, &lowering, &error), ARGUMENT, "`bits`");
    FAILS(loongasm_lowering_new(cpu, LOONGASM_OP_ADD, 8, 5, 0, 0, &lowering, &error), ARGUMENT, "`ordering`");
    FAILS(loongasm_lowering_new(cpu, LOONGASM_OP_ADD, 8, 0, 0, 64, &lowering, &error), ARGUMENT, "`flags`");
    FAILS(loongasm_lowering_new(cpu, LOONGASM_OP_ADD, 128, 0, 0, 0, &lowering, &error), NEEDS_LIBRARY_CALL, "libatomic");
    FAILS(loongasm_lowering_new(cpu, LOONGASM_OP_LOAD, 8, LOONGASM_RELEASE, 0, 0, &lowering, &error), OPERAND, "load");

    // An error that is handed over is the caller's. One that is not cannot be lost.
    loongasm_sharing sharing;
    OK(loongasm_lowering_new(cpu, LOONGASM_OP_CMPXCHG, 32, LOONGASM_SEQ_CST, LOONGASM_SEQ_CST, 0, &lowering, NULL));
    OK(loongasm_lowering_sharing(lowering, LOONGASM_ROLE_SUCCESS, LOONGASM_ROLE_RESULT, &sharing, NULL));
    CHECK(sharing == LOONGASM_SHARING_FORBIDDEN);
    FAILS(loongasm_lowering_emit(lowering, a, &regs, &error), OPERAND, "`expected`");
    OK(loongasm_emit_nop(a));
    CHECK(loongasm_lowering_emit(lowering, a, &regs, NULL) == LOONGASM_ERROR_OPERAND);
    FAILS(loongasm_asm_finish(a, &code, &error), OPERAND, "`expected`");
    loongasm_lowering_free(lowering);
    loongasm_asm_free(a);
}

static void x86(void) {
    const uint8_t run[] = {0x8b, 0x07, 0xf0, 0xff, 0x07, 0xc3};
    const int scratch[] = {12, 13, 14, 15, 16, 17, 18}, accesses[] = {LOONGASM_ACCESS_STORE, LOONGASM_ACCESS_LOAD, 6};
    loongasm_x86_options options = loongasm_x86_defaults();
    loongasm_x86_translation made[2];
    loongasm_asm *a;
    loongasm_code *code;
    size_t count;
    int hints[4];
    OK(loongasm_asm_new(cpu, &a, NULL));
    options.scratch = scratch, options.scratch_count = 7, options.unaligned = 1;
    options.guest[LOONGASM_X86_RAX] = 4, options.guest[LOONGASM_X86_RDI] = 5;
    FAILS(loongasm_x86_translate_run(a, &options, run, 5, 0, made, 2, &count, &error), OPERAND, "lacks the flags");
    options.flags = 6;
    FAILS(loongasm_x86_translate_run(a, &options, run, 5, 0, made, 1, &count, &error), LIMIT, "needs 2");
    FAILS(loongasm_x86_translate_run(a, &options, run, 6, 0, made, 2, &count, &error), UNSUPPORTED, "at byte 5: `ret`");
    FAILS(loongasm_x86_translate(a, &options, run, 6, 0, made, &error), UNSUPPORTED, "not atomic");
    OK(loongasm_asm_offset(a, &count));
    CHECK(count == 0);
    OK(loongasm_x86_translate_run(a, &options, run, 5, 16, made, 2, &count, NULL));
    CHECK(made[0].crossing == LOONGASM_NO_LABEL && made[0].size == 2 && made[1].rip == 18 && made[1].size == 3);
    OK(loongasm_asm_bind(a, made[1].crossing));
    OK(loongasm_asm_finish(a, &code, NULL));
    loongasm_code_free(code);
    loongasm_asm_free(a);

    OK(loongasm_tso_place(accesses, 2, hints, NULL));
    CHECK(hints[0] == 0x1a && hints[1] == LOONGASM_NO_BARRIER && hints[2] == 0x14);
    FAILS(loongasm_tso_place(accesses, 3, hints, &error), ARGUMENT, "`accesses` cannot be 6");
    FAILS(loongasm_tso_place(accesses, 2, NULL, &error), ARGUMENT, "`hints` is null");
}

int main(void) {
    OK(loongasm_cpu_new("la664", "-lamcas,-scq", &cpu, NULL));
    instructions();
    assembler();
    operations();
    x86();
    loongasm_cpu_free(cpu);
    return failures != 0;
}
