/* Drives translated x86 instructions from four threads, on packed objects that share their words. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 20001, CF = 1, ZF = 0x40 };

/* Each returns the flags or, if it exchanges, rsi. */
typedef uint64_t Routine(volatile void *rdi, uint64_t rsi, uint64_t rax, uint64_t rdx, uint64_t rbx, uint64_t rcx);
Routine add8, inc16, xadd32, dec64, neg32, xchg8, bts16, btr16, cmpxchg16, cmpxchg64, cmpxchg8b, cmpxchg16b;

static volatile struct __attribute__((packed, aligned(16))) {
    uint64_t quad[2];
    uint8_t added;
    uint16_t incremented;
    uint32_t tickets;
    uint8_t lock;
    uint8_t gap;
    uint16_t swapped;
    int32_t negated;
    uint8_t end;
    uint64_t decremented, wide, paired;
    uint16_t bits[4];
} shared = {.negated = 7, .decremented = THREADS * ROUNDS};
static uint64_t under_lock, under_bit;
static _Atomic uint64_t ticket_sum, zeros;

static void exchange_loops(void) {
    uint64_t old, high;
    do old = shared.swapped;
    while (!(cmpxchg16(&shared.swapped, old + 1, old, 0, 0, 0) & ZF));
    do old = shared.wide;
    while (!(cmpxchg64(&shared.wide, old + 1, old, 0, 0, 0) & ZF));
    do old = shared.paired;
    while (!(cmpxchg8b(&shared.paired, 0, old, old >> 32, old + 1, (old >> 32) + 2) & ZF));
#if QUAD
    do old = shared.quad[0], high = shared.quad[1];
    while (!(cmpxchg16b(shared.quad, 0, old, high, old + 1, high + 2) & ZF));
#endif
}

static void *work(void *first) {
    for (int round = 0; round < ROUNDS; round++) {
        add8(&shared.added, 3, 0, 0, 0, 0);
        inc16(&shared.incremented, 0, 0, 0, 0, 0);
        ticket_sum += xadd32(&shared.tickets, 1, 0, 0, 0, 0);
        zeros += !!(dec64(&shared.decremented, 0, 0, 0, 0, 0) & ZF);
        if (round || first) neg32(&shared.negated, 0, 0, 0, 0, 0);
        while (xchg8(&shared.lock, 1, 0, 0, 0, 0)) sched_yield();
        under_lock++;
        xchg8(&shared.lock, 0, 0, 0, 0, 0);
        while (bts16(&shared.bits[3], -20, 0, 0, 0, 0) & CF) sched_yield();
        under_bit++;
        btr16(&shared.bits[3], -20, 0, 0, 0, 0);
        exchange_loops();
    }
    return 0;
}

#define EXPECT(value, wanted) \
    if ((value) != (wanted)) return printf(#value " is %lu\n", (uint64_t)(value)), 1

int main(void) {
    const uint64_t total = THREADS * ROUNDS;
    pthread_t threads[THREADS];
    for (int n = 0; n < THREADS; n++) pthread_create(&threads[n], 0, work, n ? 0 : threads);
    for (int n = 0; n < THREADS; n++) pthread_join(threads[n], 0);
    EXPECT(shared.added, 3 * total % 256);
    EXPECT(shared.incremented, total % 65536);
    EXPECT(ticket_sum, total * (total - 1) / 2);
    EXPECT(zeros, 1);
    EXPECT(shared.negated, -7);
    EXPECT(under_lock + under_bit, 2 * total);
    EXPECT(shared.swapped, total % 65536);
    EXPECT(shared.wide, total);
    EXPECT(shared.paired, total + (2 * total << 32));
    EXPECT(shared.quad[0] + shared.quad[1], QUAD * 3 * total);
    EXPECT(shared.gap | shared.end, 0);
    puts("ok");
}
