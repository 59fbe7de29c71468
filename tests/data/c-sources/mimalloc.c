// Two generations of four threads allocate in many ways, and pass the blocks to each other to free.
// The argument is how many blocks each thread makes.
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "mimalloc.h"

static _Atomic(size_t *) slots[64];
static atomic_size_t damaged, total;
static size_t rounds = 2000;

static size_t *allocate(size_t size, unsigned way) {
    size_t align = (size_t)16 << way % 9;
    unsigned char *block;
    switch (way % 5) {
    case 0:
        block = mi_zalloc(size);
        damaged += block[0] || block[size - 1];
        break;
    case 1:
        block = mi_malloc_aligned(size, align);
        damaged += (uintptr_t)block % align != 0;
        break;
    case 2:
        block = mi_realloc(mi_strdup("kept"), size);
        damaged += strcmp((char *)block, "kept") != 0;
        break;
    default:
        block = mi_malloc(size);
    }
    damaged += mi_usable_size(block) < size;
    block[size - 1] = size % 251;
    return (size_t *)block;
}

static void release(size_t *block) {
    if (block) damaged += ((unsigned char *)block)[*block - 1] != *block % 251, total += *block;
    mi_free(block);
}

static void *work(void *seed) {
    uint64_t state = (uintptr_t)seed;
    for (size_t i = 1; i <= rounds; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        size_t size = 9 + (state >> 33) % (i % 1000 == 0 ? 3000000 : i % 50 == 0 ? 100000 : 1000);
        size_t *block = allocate(size, state >> 20);
        *block = size;
        release(atomic_exchange(&slots[state >> 58], block));
        if (i % 700 == 0) mi_collect(i % 1400 == 0);
    }
    return 0;
}

int main(int count, char **arguments) {
    if (count > 1) rounds = strtoul(arguments[1], 0, 10);
    for (size_t first = 0; first < 8; first += 4) {
        pthread_t threads[4];
        for (size_t i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, (void *)(first + i));
        for (size_t i = 0; i < 4; i++) pthread_join(threads[i], 0);
    }
    for (size_t i = 0; i < 64; i++) release(slots[i]);
    printf("%zu damaged in %zu bytes\n", damaged, total);
    return 0;
}
