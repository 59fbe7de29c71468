// Loops that clang vectorises, vectors as arguments, and the intrinsics of LSX.
#include <lsxintrin.h>
#include <stdarg.h>
#include <stdio.h>

#define APART __attribute__((noinline))
#define LEN 203

typedef float quad __attribute__((vector_size(16)));
typedef short narrow __attribute__((vector_size(8)));
typedef long wide __attribute__((vector_size(64)));

static unsigned char bytes[LEN], others[LEN];
static int words[LEN];
static double doubles[LEN];

APART int differences(int len) {
    int sum = 0;
    for (int i = 0; i < len; i++) sum += __builtin_abs(bytes[i] - others[i]);
    return sum;
}

APART void transform(int len) {
    for (int i = 0; i < len; i++) words[i] = bytes[i] > 100 ? bytes[i] * 77 / 3 : -others[len - 1 - i];
    for (int i = 0; i < len; i++) doubles[i] = words[i] * 0.5 + (float)i;
    for (int i = 0; i < len / 2; i++) others[i] = (bytes[2 * i] + bytes[2 * i + 1] + 1) >> 1;
}

APART wide combine(quad a, narrow b, wide c, int count, ...) {
    va_list rest;
    va_start(rest, count);
    while (count--) a += va_arg(rest, quad);
    va_end(rest);
    return c * (long)a[3] + b[2];
}

int main(void) {
    for (int i = 0; i < LEN; i++) bytes[i] = i * 37, others[i] = i * i;
    printf("%d\n", differences(LEN));
    transform(LEN);
    for (int i = 0; i < LEN; i += 19) printf("%d %g %d\n", words[i], doubles[i], others[i]);
    quad q = {1, 2, 3, 4};
    wide w = combine(q, (narrow){5, 6, 7, 8}, (wide){1, 2, 3, 4, 5, 6, 7, 8}, 2, q, q * q);
    printf("%ld %ld\n", w[0], w[7]);
    __m128i a = __lsx_vld(bytes, 3), b = __lsx_vldrepl_h(others, 10);
    __m128i c = __lsx_vssrarni_bu_h(__lsx_vmulwev_h_bu(a, b), __lsx_vhaddw_hu_bu(a, a), 3);
    __lsx_vstelm_w(c, words, 4, 2);
    printf("%lx %x %d %d\n", __lsx_vpickve2gr_du(c, 0), words[1], __lsx_bz_v(c), __lsx_bnz_b(a));
}
