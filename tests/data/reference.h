// What LLVM's language reference says that each atomicrmw stores, in plain C on bit patterns.
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef unsigned __int128 u128;

enum { XCHG, ADD, SUB, AND, NAND, OR, XOR, MAX, MIN, UMAX, UMIN, UINC_WRAP, UDEC_WRAP, USUB_COND,
       USUB_SAT, FADD, FSUB, FMAX, FMIN, FMAXIMUM, FMINIMUM, OTHER };

static int op_named(const char *name) {
    static const char *const names[] = {"xchg", "add", "sub", "and", "nand", "or", "xor", "max",
        "min", "umax", "umin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fadd", "fsub",
        "fmax", "fmin", "fmaximum", "fminimum"};
    int op = 0;
    while (op < OTHER && strcmp(name, names[op])) op++;
    return op;
}

static u128 zext(u128 x, int bits) { return x << (128 - bits) >> (128 - bits); }
static __int128 sext(u128 x, int bits) { return (__int128)(x << (128 - bits)) >> (128 - bits); }

typedef union { u128 bits; float f; double d; } Number;
static double to_real(u128 x, int bits) { return bits == 32 ? (Number){x}.f : (Number){x}.d; }
static u128 to_bits(double x, int bits) {
    return zext(bits == 32 ? (Number){.f = x}.bits : (Number){.d = x}.bits, bits);
}

static u128 apply_float(int op, u128 old, u128 value, int bits) {
    double a = to_real(old, bits), b = to_real(value, bits);
    if (op == FADD || op == FSUB) return to_bits(op == FADD ? a + b : a - b, bits);
    if (isnan(a) || isnan(b)) return op >= FMAXIMUM ? to_bits(NAN, bits) : isnan(a) ? value : old;
    int is_less = a < b || (a == b && signbit(a));
    return is_less == (op == FMIN || op == FMINIMUM) ? old : value;
}

// `a` and `b` are zero-extended. The result may have anything above its width.
static u128 apply(int op, u128 a, u128 b, int bits) {
    switch (op) {
    case XCHG: return b;
    case ADD: return a + b;
    case SUB: return a - b;
    case AND: return a & b;
    case NAND: return ~(a & b);
    case OR: return a | b;
    case XOR: return a ^ b;
    case MAX: return sext(a, bits) > sext(b, bits) ? a : b;
    case MIN: return sext(a, bits) < sext(b, bits) ? a : b;
    case UMAX: return a > b ? a : b;
    case UMIN: return a < b ? a : b;
    case UINC_WRAP: return a >= b ? 0 : a + 1;
    case UDEC_WRAP: return a == 0 || a > b ? b : a - 1;
    case USUB_COND: return a >= b ? a - b : a;
    case USUB_SAT: return a >= b ? a - b : 0;
    default: return apply_float(op, a, b, bits);
    }
}

// Arithmetic may give any NaN for another.
static int is_same(int op, u128 a, u128 b, int bits) {
    return a == b || (op >= FADD && op < OTHER && isnan(to_real(a, bits)) && isnan(to_real(b, bits)));
}

enum { EDGES = 12 };

static u128 edge(int index, int bits, int is_float) {
    u128 sign = (u128)1 << (bits - 1), half = (u128)1 << bits / 2, mixed = ~(u128)0 / 251 * 90;
    u128 integers[EDGES] = {0, 1, 2, -1, -2, sign, sign - 1, sign + 1, half, half - 1, mixed, ~mixed};
    double reals[EDGES] = {0, -0.0, 1, -1.5, 0.1, NAN, -NAN, INFINITY, -INFINITY, 3e38, 1e-45, 1e308};
    return is_float ? to_bits(reals[index], bits) : zext(integers[index], bits);
}

// Byte by byte, since on QEMU's `max` an ld.d can be stale after an ll.d.
static u128 peek(const volatile uint8_t *at, int bits) {
    u128 x = 0;
    for (int i = bits / 8; i--;) x = x << 8 | at[i];
    return x;
}

// An object lies within 16 bytes of this, and the rest is there to be left alone.
static _Alignas(16) uint8_t memory[48];

static uint8_t *place(int lane, u128 x, int bits) {
    for (int i = 0; i < 48; i++) memory[i] = 0xa5 + 37 * i;
    return memcpy(memory + 16 + lane, &x, bits / 8);
}

static int neighbours_are_intact(int lane, int bits) {
    for (int i = 0; i < 48; i++)
        if ((i < 16 + lane || i >= 16 + lane + bits / 8) && memory[i] != (uint8_t)(0xa5 + 37 * i)) return 0;
    return 1;
}
