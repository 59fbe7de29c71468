// Runs bare sequences on chosen registers. Each takes all its registers from `regs`, and puts them back.
#include <stdio.h>

#include "reference.h"

enum { ANY, SIGN, ZERO };
uint64_t regs[64]; // general, then floating-point; number 0 also stands for "none"

static const struct Case {
    const char *title, *operation;
    int bits, address, value[2], expected[2], result[2], success, promised, wanted;
    uint64_t writable;
} cases[] = {
#include "cases.h"
};
extern void (*const sequences[])(void);

static uint64_t state = 1;
static uint64_t noise(void) { return state = state * 6364136223846793005 + 1442695040888963407; }

static u128 get(const int *pair, int bits) { return zext((u128)regs[pair[1]] << 64 | regs[pair[0]], bits); }

static u128 extended(u128 x, int bits, int how, u128 above) {
    return how == SIGN ? sext(x, bits) : zext(x, bits) | (how == ANY && bits < 64 ? above << bits : 0);
}

static void set(const int *pair, u128 x) { regs[pair[0]] = x, regs[pair[1]] = x >> 64, regs[0] = 0; }

static const char *check(const struct Case *c, void (*sequence)(void)) {
    int bits = c->bits, lane = (noise() >> 40) % 16 & -(bits / 8), is_cas = !strcmp(c->operation, "cmpxchg");
    int op = !strcmp(c->operation, "store") ? XCHG : op_named(c->operation), is_float = op >= FADD && op < OTHER;
#define SOME_EDGE edge((noise() >> 40) % EDGES, bits, is_float)
    for (int i = 1; i < 64; i++) regs[i] = noise();
    set(c->value, extended(SOME_EDGE, bits, is_cas ? ANY : c->promised, noise()));
    set(c->expected, extended(SOME_EDGE, bits, c->promised, noise()));
    regs[c->address] = (uint64_t)memory + 16 + lane;

    u128 value = get(c->value, bits), expected = get(c->expected, bits);
    u128 old = is_cas && noise() >> 63 ? expected : SOME_EDGE;
    u128 stored = op < OTHER ? zext(apply(op, old, value, bits), bits) : is_cas && old == expected ? value : old;
    uint8_t *object = place(lane, old, bits);
    uint64_t before[64];
    memcpy(before, regs, sizeof regs);
    sequence();

    u128 result = extended(old, bits, is_float ? ANY : c->wanted, regs[c->result[0]] >> bits % 64);
    if (!is_same(op, peek(object, bits), stored, bits)) return "wrong contents";
    if (!neighbours_are_intact(lane, bits)) return "a neighbour changed";
    if (c->result[0] && regs[c->result[0]] != (uint64_t)result) return "wrong result";
    if (c->result[1] && regs[c->result[1]] != result >> 64) return "wrong high half";
    if (c->success && regs[c->success] != (old == expected)) return "wrong flag";
    for (int i = 0; i < 64; i++)
        if (regs[i] != before[i] && !(c->writable >> i & 1)) return "another register changed";
    return 0;
}

int main(void) {
    for (unsigned i = 0; i < 40 * (sizeof cases / sizeof *cases); i++) {
        const char *fault = check(&cases[i / 40], sequences[i / 40]);
        if (fault) return printf("%s: %s\n", cases[i / 40].title, fault), 1;
    }
}
