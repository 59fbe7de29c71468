// Four threads pass blocks to each other and free them.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include "mimalloc.h"

static _Atomic(unsigned char *) slots[64];
static atomic_int damaged;

static void *work(void *seed) {
    for (size_t i = (size_t)seed; i < 20000; i++) {
        size_t size = 2 + i * 37 % 3000;
        unsigned char *block = atomic_exchange(&slots[i * 7 % 64], memset(mi_malloc(size), (int)i, size));
        if (block) damaged += block[0] != block[1];
        mi_free(block);
    }
    return 0;
}

int main(void) {
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, (void *)i);
    for (size_t i = 0; i < 4; i++) pthread_join(threads[i], 0);
    printf("%d damaged\n", damaged);
    return 0;
}
