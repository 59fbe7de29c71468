// Unwinds from every instruction of some functions, and cancels a thread that is deep in them.
#define _GNU_SOURCE
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>
#include "apart.h"

#define PROBED APART __attribute__((section("probed")))
#define EACH(do) do(a) do(b) do(c) do(d) do(e) do(f) do(g) do(h) do(i) do(j) do(k) do(l)
#define MAKE(v) long v = OPAQUE(x++);
#define ADD(v) +v * OPAQUE(3)

// The build to compare with is GCC's. Like clang's own, its tables have gaps.
#ifdef __clang__
#define IS_EXACT 1
#else
#define IS_EXACT 0
#endif

typedef long callback(long);

PROBED long leaf(long x) { volatile long slots[4] = {x}; return slots[0] + 1; }
PROBED long saving(long x, callback *next) { EACH(MAKE) return next(x) EACH(ADD); }
PROBED long large(long x, callback *next) { volatile char bytes[70000]; bytes[x] = 1; return saving(x, next) + bytes[x]; }
PROBED long growing(long x, callback *next) { volatile char bytes[x]; bytes[0] = 2; EACH(MAKE) return large(x, next) + bytes[0] EACH(ADD); }

PROBED long variadic(long x, ...) {
    va_list list;
    va_start(list, x);
    long result = growing(x, va_arg(list, callback *));
    va_end(list);
    return result;
}

PROBED long exits(long x, callback *next) {
    long first = next(x);
    if (first % 3 == 0) return saving(first, next);
    if (first % 3 == 1) return first;
    return variadic(x, next) + first;
}

enum { BREAK = 0x002a0000, RA = 1, SP = 3, FIRST_SAVED = 22, MOST_WORDS = 4096 };
extern uint32_t __start_probed[], __stop_probed[];
static uint32_t original[MOST_WORDS];
static unsigned long long at_entry[32];
static int stops, failures;

// In the outermost caller's frame, its registers must be as they were when it called.
static _Unwind_Reason_Code inspect(struct _Unwind_Context *frame, void *is_right) {
    if (_Unwind_GetIP(frame) != at_entry[RA]) return _URC_NO_REASON;
    *(int *)is_right = _Unwind_GetCFA(frame) == at_entry[SP];
    for (int number = FIRST_SAVED; number < 32; number++)
        *(int *)is_right &= _Unwind_GetGR(frame, number) == at_entry[number];
    return _URC_END_OF_STACK;
}

static void stop(int signal, siginfo_t *info, void *context) {
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    uint32_t *pc = (uint32_t *)machine->__pc;
    int is_right = 0;
    if (pc == (uint32_t *)exits) memcpy(at_entry, machine->__gregs, sizeof at_entry);
    _Unwind_Backtrace(inspect, &is_right);
    if (!is_right && IS_EXACT) failures++, printf("lost at probed+%#tx\n", 4 * (pc - __start_probed));
    stops++, *pc = original[pc - __start_probed];
    __builtin___clear_cache((char *)pc, (char *)(pc + 1));
}

// libgcc crashes in the unwind table of QEMU's code for returning from a signal. This handler calls
// `stop` and then returns by itself, with the two instructions that libgcc knows without a table.
static void *handler(void) {
    static const struct { uint32_t code[6]; void *target; } stub = {{
        0x1800000c, // pcaddi $t0, 0
        0x28c0618c, // ld.d $t0, $t0, 24
        0x4c000181, // jirl $ra, $t0, 0
        0x03822c0b, // ori $a7, $zero, 139
        0x002b0000, // syscall 0
    }, stop};
    char *page = mmap(0, sizeof stub, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, &stub, sizeof stub);
    __builtin___clear_cache(page, page + sizeof stub);
    return page;
}

static void probe(long x) {
    for (uint32_t *word = __start_probed; word < __stop_probed; word++) *word = BREAK;
    __builtin___clear_cache((char *)__start_probed, (char *)__stop_probed);
    stops = 0;
    long result = exits(x, leaf);
    printf("%ld, %s, %d lost\n", result, stops > 10 ? "stopped" : "ran through", failures);
    memcpy(__start_probed, original, 4 * (__stop_probed - __start_probed));
    __builtin___clear_cache((char *)__start_probed, (char *)__stop_probed);
}

static void say(void *text) { puts(text); }

APART static long wait_deep(long x) {
    void *frames[32];
    if (x == 1) return 2;
    printf("%d frames\n", backtrace(frames, 32));
    pthread_cleanup_push(say, "inner clean-up");
    pthread_cancel(pthread_self());
    pause();
    pthread_cleanup_pop(0);
    return 0;
}

static void *work(void *unused) {
    pthread_cleanup_push(say, "outer clean-up");
    exits(1, wait_deep);
    pthread_cleanup_pop(0);
    return 0;
}

int main(void) {
    pthread_t thread;
    void *outcome;
    pthread_create(&thread, 0, work, 0);
    pthread_join(thread, &outcome);
    printf("cancelled: %d\n", outcome == PTHREAD_CANCELED);

    char *page = (char *)((uintptr_t)__start_probed & -(uintptr_t)getpagesize());
    if (__stop_probed - __start_probed > MOST_WORDS) return 1;
    if (mprotect(page, (char *)__stop_probed - page, PROT_READ | PROT_WRITE | PROT_EXEC)) return 1;
    memcpy(original, __start_probed, 4 * (__stop_probed - __start_probed));
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = handler(), .sa_flags = SA_SIGINFO}, 0);
    for (long x = 1; x <= 3; x++) probe(x);
}
