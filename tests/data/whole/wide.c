// The C for which clang uses integers of more than 128 bits.
#include <stdio.h>
#include "apart.h"

#pragma pack(push, 1)
struct run { int a : 29; unsigned b : 30; int c : 27; unsigned d : 31; int e : 19; };
struct longer { long a : 61; unsigned long b : 63; __int128 c : 101; int d : 2; unsigned long e : 59; };
#pragma pack(pop)

#define EXERCISE(type) \
    APART static long read_##type(const struct type *from) { return from->a ^ from->c * 3 ^ from->e; } \
    APART static void exercise_##type(long x) { \
        static struct { struct type value; char after; } both = {{-1, 2, -3, 1, 5}, 'z'}; \
        volatile struct type *shared = &both.value; \
        struct type own = both.value; \
        for (int round = 0; round < 9; round++) { \
            own.a ^= x, own.b++, own.c = own.e - (x >> round), own.d = ~own.d; \
            if (own.c < 0 && own.e != 5) own.e = own.b >> 3; else own.e--; \
            shared->e = own.a, shared->c ^= own.c, shared->b = shared->d; \
        } \
        printf("%lx %lx %lx %d %c\n", read_##type(&own), read_##type(&both.value), (long)own.b, own.d, both.after); \
    }
EXERCISE(run)
EXERCISE(longer)

typedef unsigned __int128 u128;

#define CHECK(op, type) { \
        type result; \
        int overflows = __builtin_##op##_overflow(a, b, &result); \
        hash = (hash * 1000003 + overflows) * 31 + (unsigned long)result + (unsigned long)((u128)result >> 63 >> 1); \
    }
#define CHECKS(op) CHECK(op, __int128) CHECK(op, u128) CHECK(op, long) CHECK(op, unsigned char)

APART static unsigned long mixed(__int128 a, u128 b, unsigned long hash) {
    CHECKS(add) CHECKS(sub) CHECKS(mul)
    return hash;
}

int main(void) {
    static const u128 edges[] = {0, 1, 200, -1ul, (u128)1 << 64, (u128)1 << 127, (u128)-1 >> 1, (u128)-1 / 3};
    for (int i = 0; i < 16; i++) {
        unsigned long hash = 0;
        for (int j = 0; j < 16; j++) hash = mixed(i % 2 ? -edges[i / 2] : edges[i / 2], j % 2 ? ~edges[j / 2] : edges[j / 2], hash);
        printf("%lx\n", hash);
        exercise_run(hash >> 2), exercise_longer(hash >> 2);
    }
}
