// setjmp and its kin, with more live values than there are registers.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include "apart.h"

#define EACH(do, v) do(v##0) do(v##1) do(v##2) do(v##3) do(v##4) do(v##5) do(v##6) do(v##7) \
    do(v##8) do(v##9) do(v##10) do(v##11) do(v##12) do(v##13) do(v##14) do(v##15)
#define MAKE(v) long v = next(); double v##_half = next() / 2.0;
#define USE(v) use(v), use(v##_half * 2);

static unsigned long state, used;
APART static long next(void) { return state = (state * 75 + 74) % 65537; }
APART static void use(long value) { used = used * 31 + value; }

static jmp_buf outer, inner;
static sigjmp_buf from_handler;

APART static void leave(jmp_buf to, int value) {
    EACH(MAKE, a) EACH(USE, a)
    if (value) longjmp(to, value);
}

// The first values are dead on the path that jumps, where the second ones may take their places.
APART static void pressed(void) {
    EACH(MAKE, a)
    if (setjmp(outer)) {
        EACH(USE, a)
        return;
    }
    EACH(MAKE, b) EACH(MAKE, c) EACH(USE, b) EACH(USE, c)
    leave(outer, 1);
}

APART static void nested(int size) {
    volatile int rounds = 0;
    volatile char large[size], larger[40000];
    EACH(MAKE, a)
    large[size - 1] = 9, larger[39999] = 8;
    switch (setjmp(outer)) {
        case 0: break;
        case 3: use(large[size - 1] + larger[39999]); return;
        default: EACH(USE, a)
    }
    EACH(MAKE, b)
    if (!setjmp(inner)) {
        volatile char more[size * ++rounds];
        more[0] = 0;
        EACH(MAKE, c) EACH(USE, c)
        leave(inner, 1 + more[0]);
    }
    EACH(USE, b)
    leave(outer, rounds);
}

static void handle(int signal) { siglongjmp(from_handler, signal); }

APART static void signalled(void) {
    EACH(MAKE, a)
    signal(SIGUSR1, handle);
    if (!sigsetjmp(from_handler, 1)) raise(SIGUSR1);
    EACH(USE, a)
}

// Only integers, since glibc keeps no floating-point registers in a context.
#define USE_INTEGER(v) use(v);
APART static void resumed(void) {
    ucontext_t context;
    volatile int rounds = 0;
    EACH(MAKE, a)
    getcontext(&context);
    EACH(USE_INTEGER, a) EACH(MAKE, b) EACH(USE_INTEGER, b)
    if (++rounds < 3) setcontext(&context);
}

APART static void forked(void) {
    int status;
    EACH(MAKE, a)
    if (!vfork()) _exit(a3 % 100);
    wait(&status), use(WEXITSTATUS(status));
    EACH(USE, a)
}

int main(void) {
    EACH(MAKE, a)
    pressed(), printf("%lx\n", used);
    nested(OPAQUE(100)), printf("%lx\n", used);
    signalled(), printf("%lx\n", used);
    resumed(), printf("%lx\n", used);
    forked();
    EACH(USE, a)
    printf("%lx\n", used);
}
