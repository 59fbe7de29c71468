// Switches of every density and width, lookup tables and computed goto.
#include <limits.h>
#include <stdio.h>
#include "apart.h"

static unsigned long trace;
APART static void mark(long step) { trace = trace * 1000003 + step; }

#define CASE(n) case n: mark(__COUNTER__); if (trace & 1) break;
#define RUN(n) CASE(n) CASE(n + 1) CASE(n + 2) CASE(n + 4) CASE(n + 5) CASE(n + 7) CASE(n + 8)
// The cast leaves other bits above the narrow value in its register.
#define SWITCH(name, type, cases) \
    APART static void name(__int128 x) { switch ((type)x) { cases default: mark(-1); } }

SWITCH(signed_bytes, signed char, RUN(-128) RUN(-4) RUN(119))
SWITCH(bytes, unsigned char, RUN(0) RUN(124) RUN(247))
SWITCH(shorts, short, RUN(-32768) RUN(2044) CASE(32767))
SWITCH(ints, int, RUN(INT_MIN) RUN(-3) RUN(INT_MAX - 8) CASE(70000) CASE(100 ... 140))
SWITCH(unsigneds, unsigned, RUN(0x7ffffffcu) RUN(UINT_MAX - 8) CASE(0))
SWITCH(longs, long, RUN(LONG_MIN) RUN(0xfffffffcl) RUN(LONG_MAX - 8) CASE(-1))
SWITCH(pairs, __int128, RUN(0) RUN(((__int128)1 << 64) - 4) CASE(-2))
SWITCH(odd, _BitInt(11), RUN(-1024) RUN(-2) RUN(1015))

APART static int without_default(unsigned x) {
    switch (x & 7) {
        RUN(0) CASE(3) CASE(6) break;
        default: __builtin_unreachable();
    }
    return x;
}

// With -mcmodel=normal and -fPIC, this becomes a table of distances.
APART static const char *name(int x) {
    switch (x) {
        case 1: return "one";
        case 2: return "two";
        case 3: return "three";
        case 4: return "fourteen" + 4;
        case 6: return "six";
        default: return "many";
    }
}

APART static void duff(char *to, const char *from, int count) {
    int rounds = (count + 3) / 4;
    switch (count % 4) {
        case 0: do { *to++ = *from++;
        case 3: *to++ = *from++;
        case 2: *to++ = *from++;
        case 1: *to++ = *from++;
        } while (--rounds > 0);
    }
}

APART static double interpret(const char *code) {
    static void *const labels[] = {&&add, &&halve, &&swap, &&again, &&end};
    static const int distances[] = {0, &&halve - &&add, &&swap - &&add, &&again - &&add, &&end - &&add};
    static const long back[] = {&&add - &&end, &&halve - &&end, &&swap - &&end, &&again - &&end, 0};
    const char *start = code;
    long a = 1, b = 2, rounds = 5;
    double x = 3;
    goto *labels[*code++ - '0'];
add:
    a += b, x += a;
    goto *(&&add + distances[*code++ - '0']);
halve:
    x /= 2, mark(b);
    goto *(&&end + back[*code++ - '0']);
swap:
    a ^= b, b ^= a, a ^= b;
    goto *labels[*code++ - '0'];
again:
    code = start;
    goto *OPAQUE(--rounds ? labels[*code++ - '0'] : &&end);
end:
    return x + a * b;
}

APART static int empty_assembly(int x) {
    int anything;
    __asm__("" : "=r"(anything), "+r"(x) : : "memory");
    if (x > 3) __asm__ goto("" : "+r"(x) : : : elsewhere, nowhere);
    x += anything - OPAQUE(anything) + 5;
elsewhere:
    return x * 3;
nowhere:
    return mark(x), x;
}

int main(void) {
    void (*const switches[])(__int128) = {signed_bytes, bytes, shorts, ints, unsigneds, longs, pairs, odd};
    static const int powers[] = {0, 7, 8, 10, 11, 15, 31, 32, 63, 64};
    for (int which = 0; which < 8; which++) {
        for (int power = 0; power < 10; power++)
            for (int near = -14; near <= 14; near++) {
                switches[which](((__int128)1 << powers[power]) + near);
                switches[which](near - ((__int128)1 << powers[power]));
            }
        printf("%lx\n", trace);
    }
    for (int i = -1; i < 9; i++) {
        char copy[12] = "";
        duff(copy, "abcdefghijk", i + 2);
        printf("%d %d %s %s\n", without_default(i), empty_assembly(i), name(i), copy);
    }
    printf("%g %g\n", interpret(OPAQUE("0120213")), interpret(OPAQUE("10024")));
    printf("%lx\n", trace);
}
