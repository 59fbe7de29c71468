// Runs LA32's sequences, which work on LA64 too if addresses are low and registers hold sign-extended words.
#include <stdio.h>
#include <sys/mman.h>
#include "reference.h"

struct Sequence {
    // 0 for any extension of the operands and the result, 1 for sign extension, and 2 for zero extension.
    long bits, extension;
    const char *name;
    int32_t (*run)(void *address, int32_t value, int32_t expected, int32_t *success);
};
extern const struct Sequence sequences[];

static int32_t in_register(const struct Sequence *it, u128 number) {
    uint32_t garbage = it->bits == 32 ? 0 : 0x5a5a5a5au << it->bits;
    return it->extension == 0 ? number | garbage : it->extension == 1 ? sext(number, it->bits) : number;
}

static int is_right(const struct Sequence *it, uint8_t *memory, int offset, u128 old, u128 value, u128 expected) {
    int op = op_named(it->name), bytes = it->bits / 8;
    uint8_t wanted[8];
    memset(memory, 0xa5, 8);
    memcpy(memory + offset, &old, bytes);
    memcpy(wanted, memory, 8);
    int32_t success = -1;
    int32_t result = it->run(memory + offset, in_register(it, value), in_register(it, expected), &success);
    u128 new = zext(op == OTHER ? (old == expected ? value : old) : apply(op, old, value, it->bits), it->bits);
    u128 found = 0;
    memcpy(&found, memory + offset, bytes);
    memcpy(wanted + offset, &found, bytes);
    int has_result = it->extension == 0 ? zext(result, it->bits) == old : result == in_register(it, old);
    return has_result && is_same(op, found, new, it->bits) && !memcmp(memory, wanted, 8) && (op != OTHER || success == (old == expected));
}

int main(void) {
    uint8_t *memory = mmap((void *)0x10000000, 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    int count = 0;
    for (const struct Sequence *it = sequences; it->bits; it++, count++)
        for (int offset = 0; offset < 8; offset += it->bits / 8)
            for (int i = 0; i < EDGES * EDGES; i++) {
                int is_float = it->name[0] == 'f';
                u128 old = edge(i / EDGES, it->bits, is_float), value = edge(i % EDGES, it->bits, is_float);
                if (!is_right(it, memory, offset, old, value, edge(i * 5 % EDGES, it->bits, 0)))
                    return printf("%s of %ld bits is wrong, at %d with edges %d\n", it->name, it->bits, offset, i), 0;
            }
    printf("%d are right\n", count);
}
