// Calls that take their caller's place. The chains are far too long for the stack to hold, except in
// the build to compare with: that is GCC's, as clang's back end crashes on `musttail` with stack arguments.
#include <pthread.h>
#include <stdio.h>
#include "apart.h"

#ifdef __clang__
#define TAIL __attribute__((musttail)) return
#define STACK (128 << 10)
#else
#define TAIL return
#define STACK (256 << 20)
#endif
#define DEPTH 20000

APART static _Bool is_odd(unsigned n);
APART static _Bool is_even(unsigned n) { if (!n) return 1; TAIL is_odd(n - 1); }
APART static _Bool is_odd(unsigned n) { if (!n) return 0; TAIL is_even(n - 1); }

// The arguments on the stack change places.
#define MANY long n, long a, long b, long c, long d, long e, long f, __int128 split, int g, long h, double x
APART long pong(MANY);
APART long ping(MANY) {
    if (!n) return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + (long)(split >> 60) + 7 * g + 8 * h + x;
    TAIL pong(n - 1, b, c, d, e, f, h, split + ((__int128)1 << 62), (int)a, g, x + 0.25);
}
APART long pong(MANY) {
    volatile char large[5000];
    large[n % 5000] = 1;
    TAIL ping(n, a + large[n % 5000], b, c, d, e, f, split, (int)h, g, x);
}

struct pair { float x; int n; };
typedef struct pair step(const char *code, struct pair state, long left);
static step *const steps[3];
#define NEXT TAIL steps[*code - '0'](code + 1, state, left)
static struct pair add(const char *code, struct pair state, long left) { state.n += 3; NEXT; }
static struct pair mix(const char *code, struct pair state, long left) { state.x = state.x / 2 + state.n % 7; NEXT; }
static struct pair loop(const char *code, struct pair state, long left) {
    if (!left--) return state;
    code -= 4;
    NEXT;
}
static step *const steps[3] = {add, mix, loop};

struct large { long words[5]; };
APART static struct large fill_down(long n, long sum);
APART static struct large fill_up(long n, long sum) { TAIL fill_down(n, sum + n); }
APART static struct large fill_down(long n, long sum) {
    if (!n) return (struct large){{1, 2, 3, 4, sum}};
    TAIL fill_up(n - 1, sum);
}

// These are left to the compiler, and some of them must stay calls.
APART long sibling(long n);
APART long other_sibling(long n) { return n ? sibling(n - 1) : OPAQUE(42); }
APART long sibling(long n) { return other_sibling(n); }
APART long needs_more_stack(long n) { return ping(n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10); }
APART long needs_less_stack(MANY) { return other_sibling(h + g); }
APART signed char narrow(int x) { return x; }
APART unsigned char extends_otherwise(int x) { return narrow(x); }
APART long wide(long x) { return x; }
APART int cuts(long x) { return wide(x); }
APART long sum_of(struct large large) { return large.words[0] + wide(large.words[4]); }
APART long passes_a_copy(long x) { return sum_of((struct large){{x, 0, 0, 0, x}}); }
APART int variadic(MANY) { return printf("%ld %ld %ld %ld %ld %ld %g %ld %d\n", a, b, c, d, e, f, x, h, g); }

static void *work(void *unused) {
    long depth = OPAQUE(DEPTH);
    struct pair pair = add("0102" + 1, (struct pair){1, 2}, depth / 4);
    printf("%d %ld %g %d %ld\n", is_even(depth), needs_more_stack(depth), pair.x, pair.n, fill_up(depth, 0).words[4]);
#ifdef __OPTIMIZE__
    printf("%ld\n", sibling(depth));
#endif
    printf("%ld %ld %ld %ld\n", needs_less_stack(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10),
           (long)extends_otherwise(OPAQUE(200)), (long)cuts(OPAQUE(0x180000000)), passes_a_copy(depth));
    variadic(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    return 0;
}

int main(void) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (pthread_attr_setstacksize(&attributes, STACK) || pthread_create(&thread, &attributes, work, 0)) return 1;
    return pthread_join(thread, 0);
}
