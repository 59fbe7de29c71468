// Translates a run of x86-64 instructions, keeping x86's order. On LoongArch it also runs the translation.
//
//   cc translate.c $(pkg-config --cflags --libs loongasm)

#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <loongasm.h>

// What GCC makes of: ticket = atomic_fetch_add(&queue->next, 1); queue->item = *item; queue->ready = 1;
static const uint8_t GUEST[] = {
    0xb8, 0x01, 0x00, 0x00, 0x00,             // mov eax, 1
    0xf0, 0x0f, 0xc1, 0x07,                   // lock xadd [rdi], eax
    0x8b, 0x16,                               // mov edx, [rsi]
    0x89, 0x57, 0x04,                         // mov [rdi+4], edx
    0xc7, 0x47, 0x08, 0x01, 0x00, 0x00, 0x00, // mov dword ptr [rdi+8], 1
};

static loongasm_error *error;

static void must(loongasm_status status) {
    if (status != LOONGASM_OK) {
        fprintf(stderr, "error: %s\n", loongasm_error_message(error));
        exit(1);
    }
}

// Whether the code does what the guest does.
static int run(const loongasm_code *code) {
#ifdef __loongarch64
    enum { SIZE = 1 << 16 };
    char *page = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) return 0;
    must(loongasm_code_link(code, (uintptr_t)page, (uint8_t *)page, SIZE, NULL, &error));
    if (mprotect(page, SIZE, PROT_READ | PROT_EXEC) != 0) return 0;
    __builtin___clear_cache(page, page + SIZE);

    long (*function)(int *queue, const int *item);
    int queue[3] = {41, 0, 0}, item = 7;
    memcpy(&function, &page, sizeof function);
    long ticket = function(queue, &item);
    printf("it ran, and took ticket %ld\n", ticket);
    return ticket == 41 && queue[0] == 42 && queue[1] == 7 && queue[2] == 1;
#else
    return code != NULL;
#endif
}

int main(void) {
    loongasm_cpu *cpu;
    if (loongasm_cpu_host(&cpu, NULL) != LOONGASM_OK) must(loongasm_cpu_new("la464", NULL, &cpu, &error));

    const int scratch[] = {LOONGASM_T0, LOONGASM_T1, LOONGASM_T2};
    loongasm_x86_options options = loongasm_x86_defaults();
    options.guest[LOONGASM_X86_RDI] = LOONGASM_A0;
    options.guest[LOONGASM_X86_RSI] = LOONGASM_A1;
    options.guest[LOONGASM_X86_RAX] = LOONGASM_A2;
    options.guest[LOONGASM_X86_RDX] = LOONGASM_A3;
    options.scratch = scratch;
    options.scratch_count = 3;
    options.live_flags = 0;

    loongasm_asm *a;
    loongasm_code *code;
    loongasm_x86_translation translations[sizeof GUEST];
    size_t count;
    must(loongasm_asm_new(cpu, &a, &error));
    must(loongasm_x86_translate_run(a, &options, GUEST, sizeof GUEST, 0x401000, translations, sizeof GUEST, &count,
                                    &error));
    loongasm_emit_move(a, LOONGASM_A0, LOONGASM_A2);
    loongasm_emit_ret(a);
    must(loongasm_asm_finish(a, &code, &error));

    const uint32_t *words;
    size_t word_count, next = 0;
    must(loongasm_code_words(code, &words, &word_count, &error));
    for (size_t index = 0; index < word_count; index++) {
        char text[64];
        size_t start;
        if (next < count) {
            must(loongasm_code_offset(code, translations[next].start, &start, &error));
            if (start == 4 * index) printf("%llx:\n", (unsigned long long)translations[next++].rip);
        }
        must(loongasm_format(words[index], LOONGASM_SYNTAX_GNU, text, sizeof text, NULL, &error));
        printf("  %s\n", text);
    }

    // A translator with a decoder of its own asks only where the barriers go.
    const int accesses[] = {LOONGASM_ACCESS_LOCKED, LOONGASM_ACCESS_LOAD, LOONGASM_ACCESS_STORE, LOONGASM_ACCESS_STORE};
    int hints[5];
    must(loongasm_tso_place(accesses, 4, hints, &error));
    for (int index = 0; index < 5; index++) {
        if (hints[index] != LOONGASM_NO_BARRIER) printf("dbar %#x before access %d\n", hints[index], index);
    }

    int is_right = run(code);
    loongasm_code_free(code);
    loongasm_asm_free(a);
    loongasm_cpu_free(cpu);
    return is_right ? 0 : 1;
}
