// Emits an atomic operation on a JIT's own registers, and has the checker judge it, and a faulty version of it.
//
//   cc emit.c $(pkg-config --cflags --libs loongasm)

#include <stdio.h>
#include <stdlib.h>

#include <loongasm.h>

static loongasm_error *error;

static void must(loongasm_status status) {
    if (status != LOONGASM_OK) {
        fprintf(stderr, "error: %s\n", loongasm_error_message(error));
        exit(1);
    }
}

static loongasm_verdict judge(const loongasm_cpu *cpu, const uint32_t *words, size_t count) {
    loongasm_report *report;
    must(loongasm_check(cpu, words, count, "atomicrmw add i8 seq_cst",
                        "address=$s1,value=$s2,result=$s3,scratch=$t2+$t3+$t4+$t5+$t6+$t7", &report, &error));
    loongasm_verdict verdict = loongasm_report_verdict(report);
    printf("%s\n", loongasm_report_text(report));
    loongasm_report_free(report);
    return verdict;
}

int main(void) {
    loongasm_cpu *cpu;
    must(loongasm_cpu_new("la464", NULL, &cpu, &error));

    // Before registers are chosen: what will the sequence need?
    loongasm_lowering *add;
    loongasm_needs needs;
    must(loongasm_lowering_new(cpu, LOONGASM_OP_ADD, 8, LOONGASM_SEQ_CST, 0, 0, &add, &error));
    must(loongasm_lowering_needs(add, &needs, &error));
    printf("it needs %zu scratch registers, and at most %zu bytes\n", needs.scratch, needs.max_size);

    const int free_registers[] = {LOONGASM_T2, LOONGASM_T3, LOONGASM_T4, LOONGASM_T5, LOONGASM_T6, LOONGASM_T7};
    loongasm_regs regs = loongasm_no_regs();
    regs.address = LOONGASM_S1;
    regs.value[0] = LOONGASM_S2;
    regs.result[0] = LOONGASM_S3;
    regs.scratch = free_registers;
    regs.scratch_count = sizeof free_registers / sizeof *free_registers;

    loongasm_asm *a;
    loongasm_code *code;
    must(loongasm_asm_new(cpu, &a, &error));
    loongasm_label start = loongasm_asm_here(a);
    loongasm_lowering_emit(add, a, &regs, NULL);
    loongasm_label end = loongasm_asm_here(a);
    // Any error so far shows here.
    must(loongasm_asm_finish(a, &code, &error));

    uint32_t words[64];
    size_t size, faults[4], fault_count;
    must(loongasm_code_link(code, 0x120000000, (uint8_t *)words, sizeof words, &size, &error));
    must(loongasm_code_fault_offsets(code, start, end, faults, 4, &fault_count, &error));
    for (size_t index = 0, next = 0; index < size / 4; index++) {
        char text[64];
        int can_fault = next < fault_count && faults[next] == 4 * index;
        must(loongasm_format(words[index], LOONGASM_SYNTAX_GNU, text, sizeof text, NULL, &error));
        printf("  %08x  %s%s\n", (unsigned)words[index], text, can_fault ? "  # can fault" : "");
        next += can_fault;
    }
    int is_right = judge(cpu, words, size / 4) == LOONGASM_VERDICT_OK;

    // A word's addition carries into the neighbouring bytes.
    must(loongasm_parse(cpu, LOONGASM_SYNTAX_GNU, "amadd_db.w $s3, $s2, $s1", words, 64, &size, &error));
    int is_caught = judge(cpu, words, size) == LOONGASM_VERDICT_FAULTY;

    loongasm_code_free(code);
    loongasm_asm_free(a);
    loongasm_lowering_free(add);
    loongasm_cpu_free(cpu);
    return is_right && is_caught ? 0 : 1;
}
