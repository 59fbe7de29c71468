// Frames of every size, storage allocated at run time, and the builtins that look at frames.
#include <alloca.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include "apart.h"

#define TEN long a, long b, long c, long d, long e, long f, long g, long h, int i, __int128 j
#define PASS(x) x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7, -x, (__int128)x << 64
#define SUM (a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + (long)(j >> 63))

APART static long ten(TEN) { return SUM + OPAQUE((uintptr_t)__builtin_frame_address(0)) % 16; }

APART static void fill(void *block, size_t size, size_t align, int byte) {
    if (OPAQUE((uintptr_t)block) % align) printf("not aligned to %zu\n", align);
    memset(block, byte, size);
}

APART static long ends(const void *block, size_t size) {
    return ((const char *)block)[0] * 256 + ((const char *)block)[size - 1];
}

// Arguments on the stack come in and go out, with spills and small variables about the large ones.
#define FIXED(name, size, align) \
    APART static long name(TEN, ...) { \
        short small = a; \
        _Alignas(align) char first[size]; \
        double second[size / 64 + 1], kept = b * 0.5; \
        va_list list; \
        va_start(list, j); \
        fill(first, size, align, a), fill(second, sizeof second, 8, 0), fill(&small, 1, 2, c); \
        first[size - 1]++, second[size / 64] = va_arg(list, double); \
        long result = ten(PASS(d)) + ends(first, size) + ends(second, sizeof second); \
        va_end(list); \
        return result + SUM + small + kept + second[size / 64]; \
    } \
    APART static long name##_leaf(long at) { \
        volatile _Alignas(align) char bytes[size]; \
        bytes[0] = 1, bytes[size - 1] = 2, bytes[at] = 3; \
        return bytes[0] + bytes[size - 1] * bytes[at]; \
    }

#define SIZES(each) \
    each(tiny, 24, 1) each(below_2k, 1690, 16) each(about_2k, 1800, 8) each(just_2k, 2040, 4) \
    each(above_2k, 2100, 64) each(above_32k, 33000, 4096) each(above_1m, 1100000, 32)
SIZES(FIXED)

APART static long growing(TEN) {
    _Alignas(128) char fixed[3000];
    char *blocks[6];
    long result = 0;
    fill(fixed, sizeof fixed, 128, a);
    for (int n = 0; n < 6; n++) {
        blocks[n] = n % 2 ? alloca(b * n) : __builtin_alloca_with_align(b * n + 1, 8 * 256);
        fill(blocks[n], b * n + !n, n % 2 ? 16 : 256, n + 1);
        result += ten(PASS(result % 100));
    }
    for (int n = 1; n < 6; n++) result = result * 3 + ends(blocks[n], b * n);
    return result + ends(fixed, sizeof fixed) + SUM;
}

// Together these are far larger than the stack, so each must be given back.
APART static long scoped(int size) {
    long result = 0;
    for (int round = 0; round < 300; round++) {
        _Alignas(64) int rows[size][size + round];
        fill(rows, 4, 64, round), rows[size - 1][size + round - 1] = round << 24;
        if (round % 3 == 0) continue;
        char inner[round];
        fill(inner, round, 1, 7);
        result += ten(PASS(round)) + ends(rows, sizeof rows) + ends(inner, round);
    }
    return result;
}

APART static void *return_address(void) { return __builtin_extract_return_addr(__builtin_return_address(0)); }
APART static void *callers_frame(void) { return __builtin_frame_address(1); }

APART __attribute__((section("looking"))) static void look(int size) {
    extern char __start_looking[], __stop_looking[];
    char local[size], *back = return_address(), *frame = __builtin_frame_address(0);
    fill(local, size, 1, 0);
    printf("%d %d %d\n", __start_looking < back && back < __stop_looking, callers_frame() == frame,
           OPAQUE(local) + size <= frame);
    printf("%d\n", ((void **)frame)[-1] == __builtin_return_address(0));
    printf("%d\n", OPAQUE(__builtin_dwarf_cfa()) == frame);
}

// A collector finds its roots so: whatever the callers keep in registers is then on the stack.
APART static void save_registers(char *top) {
    __builtin_unwind_init();
    volatile char bottom = 0;
    printf("%d\n", top - &bottom >= 18 * 8);
}

int main(void) {
    long x = OPAQUE(11);
#define RUN(name, size, align) printf(#name " %ld %ld\n", name(PASS(x), 2.5), name##_leaf(x));
    SIZES(RUN)
    printf("%ld %ld\n", growing(PASS(x)), scoped(x * 20));
    look(x);
    save_registers(alloca(x));
}
