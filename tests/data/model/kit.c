// Drives the locks and queues of Concurrency Kit. -DWITHOUT=NAME removes its fence of that name.
#ifdef WITHOUT
#define QUOTE(text) #text
#define FENCE(name) "ck_pr_fence_strict_" QUOTE(name)
#define __sync_synchronize() \
    if (__builtin_strcmp(__func__, FENCE(WITHOUT))) __sync_synchronize(); else __asm__ volatile("" ::: "memory")
#endif
#include <assert.h>
#include <ck_fifo.h>
#include <ck_ring.h>
#include <ck_rwlock.h>
#include <ck_sequence.h>
#include <ck_spinlock.h>
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 3 };
CK_CC_CACHELINE long count;
CK_CC_CACHELINE long items[THREADS];

#if defined TICKET
ck_spinlock_ticket_t lock = CK_SPINLOCK_TICKET_INITIALIZER;
static void work(long id) {
    ck_spinlock_ticket_lock(&lock);
    count++;
    ck_spinlock_ticket_unlock(&lock);
}

#elif defined CAS
ck_spinlock_cas_t lock = CK_SPINLOCK_CAS_INITIALIZER;
static void work(long id) {
    ck_spinlock_cas_lock(&lock);
    count++;
    ck_spinlock_cas_unlock(&lock);
}

#elif defined MCS
ck_spinlock_mcs_t lock = CK_SPINLOCK_MCS_INITIALIZER;
static void work(long id) {
    ck_spinlock_mcs_context_t node;
    ck_spinlock_mcs_lock(&lock, &node);
    count++;
    ck_spinlock_mcs_unlock(&lock, &node);
}

#elif defined CLH
ck_spinlock_clh_t nodes[THREADS + 1], *lock = &nodes[THREADS];
static void work(long id) {
    ck_spinlock_clh_t *node = &nodes[id];
    ck_spinlock_clh_lock(&lock, node);
    count++;
    ck_spinlock_clh_unlock(&node);
}

#elif defined RWLOCK
ck_rwlock_t lock = CK_RWLOCK_INITIALIZER;
static void work(long id) {
    if (id == 0) {
        ck_rwlock_write_lock(&lock);
        count = items[0] = THREADS;
        ck_rwlock_write_unlock(&lock);
    } else {
        ck_rwlock_read_lock(&lock);
        assert(count == items[0]);
        ck_rwlock_read_unlock(&lock);
    }
}

#elif defined SEQUENCE
ck_sequence_t lock = CK_SEQUENCE_INITIALIZER;
static void work(long id) {
    if (id == 0) {
        ck_sequence_write_begin(&lock);
        count = items[0] = THREADS;
        ck_sequence_write_end(&lock);
        return;
    }
    unsigned version;
    long a, b;
    CK_SEQUENCE_READ(&lock, &version) { a = count, b = items[0]; }
    assert(a == b);
}

#elif defined RING
ck_ring_t ring = {.size = 4, .mask = 3};
ck_ring_buffer_t slots[4];
static void work(long id) {
    if (id > 0) {
        items[id] = id;
        assert(ck_ring_enqueue_mpsc(&ring, slots, &items[id]));
        return;
    }
    for (int taken = 1; taken < THREADS; taken++) {
        long *item;
        while (!ck_ring_dequeue_mpsc(&ring, slots, &item)) {}
        count += *item;
    }
}

#elif defined FIFO
ck_fifo_spsc_entry_t stub;
ck_fifo_spsc_t fifo = {.head = &stub, .tail = &stub, .head_snapshot = &stub, .garbage = &stub};
static void work(long id) {
    for (long number = 1; number < THREADS && id < 2; number++) {
        long *item = &items[number];
        if (id == 0) {
            *item = number;
            ck_fifo_spsc_enqueue(&fifo, malloc(sizeof stub), item);
        } else {
            while (!ck_fifo_spsc_dequeue(&fifo, &item)) {}
            count += *item;
        }
    }
}
#endif

static void *worker(void *id) {
    work((long)id);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    for (long id = 0; id < THREADS; id++) pthread_create(&threads[id], NULL, worker, (void *)id);
    for (long id = 0; id < THREADS; id++) pthread_join(threads[id], NULL);
    assert(count == THREADS);
}
