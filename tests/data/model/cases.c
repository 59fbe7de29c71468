// Small programs, one for each macro. The comment after its name is the verdict, or the rule of the finding.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOAD(place) atomic_load_explicit(&(place), memory_order_relaxed)
#define STORE(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)
// A counter in a register makes no difference to the search, and one in memory does.
#ifdef __OPTIMIZE__
#define LONGEST 100000
#else
#define LONGEST 4
#endif
#define THREAD(name) static void *name(void *argument)

_Alignas(64) atomic_long x;
_Alignas(64) atomic_long y;
_Alignas(64) long *volatile pointer;
_Alignas(64) long seen[2];
pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;

static inline void run(void *(*a)(void *), void *(*b)(void *)) {
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, a, (void *)0);
    pthread_create(&threads[1], NULL, b, (void *)1);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

#if defined LOAD_BUFFERING // assertion
THREAD(a) { long value = *(volatile long *)&x; STORE(y, 1); seen[0] = value; return NULL; }
THREAD(b) { long value = LOAD(y); STORE(x, value); return NULL; }
int main(void) { run(a, b); assert(seen[0] == 0); }

#elif defined THIN_AIR // ok
THREAD(a) { STORE(y, LOAD(x)); return NULL; }
THREAD(b) { if (LOAD(y) == 42) STORE(x, 42); return NULL; }
int main(void) { run(a, b); assert(x == 0 && y == 0); }

#elif defined DEPENDENCY_THROUGH_STACK // ok
THREAD(a) { seen[1] = 7; atomic_store_explicit(&x, 1, memory_order_release); return NULL; }
THREAD(b) { volatile long index = LOAD(x); assert(seen[index] == 7 * index); return NULL; }
int main(void) { run(a, b); }

#elif defined DEPENDENCY_THROUGH_FLOAT // ok
volatile double scale = 1;
THREAD(a) { seen[1] = 7; atomic_store_explicit(&x, 1, memory_order_release); return NULL; }
THREAD(b) { long index = LOAD(x) * scale; assert(seen[index] == 7 * index); return NULL; }
int main(void) { run(a, b); }

#elif defined MIXED_SIZES // ok
THREAD(a) { __atomic_fetch_add((char *)&x + (long)argument, 1, __ATOMIC_RELAXED); x += 0x10000; return NULL; }
int main(void) { run(a, a); assert(x == 0x20101); }

#elif defined TORN_HALVES // assertion
THREAD(a) { STORE(x, -1); return NULL; }
THREAD(b) { volatile int *half = (volatile int *)&x; int low = half[0]; assert(half[1] >= low); return NULL; }
int main(void) { run(a, b); }

#elif defined WEAK_EXCHANGE_LOOP // ok
THREAD(a) { long old = LOAD(x); do STORE(y, old); while (!atomic_compare_exchange_weak(&x, &old, old + 1)); return NULL; }
int main(void) { run(a, a); assert(x == 2); }

#elif defined FAILING_SC // assertion
THREAD(a) {
    long stored;
    __asm__ volatile("ll.d %0, %1\n li.w %0, 1\n sc.d %0, %1" : "=&r"(stored), "+ZC"(*(long *)&x));
    assert(stored);
    return NULL;
}
THREAD(b) { return NULL; }
int main(void) { run(a, b); }

#elif defined LOST_FLAG // hang
THREAD(a) { STORE(x, 1); STORE(x, 0); return NULL; }
THREAD(b) { while (!LOAD(x)) sched_yield(); return NULL; }
int main(void) { run(a, b); }

#elif defined LOST_WAKEUP // hang
THREAD(a) { STORE(x, 1); if (!LOAD(y)) while (LOAD(x)) {} return NULL; }
THREAD(b) { STORE(y, 1); if (LOAD(x)) STORE(x, 0); return NULL; }
int main(void) { run(a, b); }

#elif defined ENDLESS // hang
int main(void) { for (;;) __asm__ volatile(""); }

#elif defined LEFT_SPINNING // ok
THREAD(a) { while (!LOAD(x)) {} return NULL; }
int main(void) { pthread_t thread; pthread_create(&thread, NULL, a, NULL); }

#elif defined POLLING_UNDER_MUTEX // ok
THREAD(a) { pthread_mutex_lock(&first); seen[0] = seen[1] = 1; pthread_mutex_unlock(&first); return NULL; }
THREAD(b) {
    for (long is_set = 0; !is_set; pthread_mutex_unlock(&first)) {
        pthread_mutex_lock(&first);
        assert((is_set = seen[0]) == seen[1]);
    }
    return NULL;
}
int main(void) { run(a, b); }

#elif defined SEEN_IN_PASSING // assertion
THREAD(a) { while (!LOAD(y)) { x++; x--; } return NULL; }
THREAD(b) { long count = 0; for (int look = 0; look < 5; look++) count = 2 * count + x; STORE(y, 1); assert(count != 21); return NULL; }
int main(void) { run(a, b); }

#elif defined LOCK_ORDER // deadlock
THREAD(a) {
    pthread_mutex_lock(argument ? &first : &second);
    pthread_mutex_lock(argument ? &second : &first);
    pthread_mutex_unlock(&first);
    pthread_mutex_unlock(&second);
    return NULL;
}
int main(void) { run(a, a); }

#elif defined TRY_LOCK // ok
THREAD(a) { while (pthread_mutex_trylock(&first)) {} seen[0]++; pthread_mutex_unlock(&first); return NULL; }
int main(void) { run(a, a); assert(seen[0] == 2); }

#elif defined FOREIGN_UNLOCK // invalid-unlock
THREAD(a) { pthread_mutex_unlock(&first); return NULL; }
int main(void) { pthread_mutex_lock(&first); run(a, a); }

#elif defined FREED_IN_ORDER // ok
THREAD(a) { while (!atomic_load_explicit(&x, memory_order_acquire)) {} free(pointer); return NULL; }
THREAD(b) { *pointer = 1; atomic_store_explicit(&x, 1, memory_order_release); return NULL; }
int main(void) { pointer = malloc(40); run(a, b); }

#elif defined FREED_TOO_EARLY // use-after-free
THREAD(a) { while (!atomic_load_explicit(&x, memory_order_acquire)) {} free(pointer); return NULL; }
THREAD(b) { *(volatile long *)pointer = 1; STORE(x, 1); return NULL; }
int main(void) { pointer = malloc(40); run(a, b); }

#elif defined FREED_BY_BOTH // double-free
THREAD(a) { if (!LOAD(x)) { STORE(x, 1); free(pointer); } return NULL; }
int main(void) { pointer = malloc(8); run(a, a); }

#elif defined FREED_GLOBAL // invalid-free
int main(void) { pointer = seen; free(pointer); }

#elif defined OVERRUN // fault
int main(void) { pointer = malloc(16); pointer[2] = 1; }

#elif defined UNPUBLISHED // fault
THREAD(a) { pointer = seen; STORE(x, 1); return NULL; }
THREAD(b) { if (atomic_load_explicit(&x, memory_order_acquire)) *pointer = 1; return NULL; }
int main(void) { run(a, b); }

#elif defined UNINITIALISED // assertion
THREAD(a) { long *node = malloc(8); *(volatile long *)node = 0; pointer = node; return NULL; }
THREAD(b) { long *node = pointer; assert(!node || *node == 0); return NULL; }
int main(void) { run(a, b); }

#elif defined STATUS // exit-status
THREAD(a) { STORE(x, LOAD(x) + 1); return NULL; }
int main(void) { run(a, a); return x != 2; }

#elif defined LIBRARY // ok
_Thread_local long own = 5;
volatile size_t length = 11;
__attribute__((constructor)) static void before(void) { pointer = calloc(length, 8); }
THREAD(a) {
    char text[24] = "hello, world";
    memmove(text + 1, text, length);
    assert(memcmp(text, "hhello, worl", length) == 0 && memcmp(text, "hhello, x   ", length) < 0);
    assert(memchr(text, 'w', length) == text + 8 && own++ == 5 && pointer[10] == 0);
    memset((char *)pointer + 3 + length * (long)argument, 1, length);
    fprintf(stderr, "%s\n", text);
    pthread_exit(&own);
}
int main(void) {
    pthread_t thread;
    void *result;
    run(a, a);
    pointer = realloc(pointer, 200);
    assert(pointer[0] == 0x0101010101000000 && pointer[2] == 0x0101010101010101 && pointer[3] == 1);
    pthread_create(&thread, NULL, a, NULL);
    pthread_join(thread, &result);
    assert(result != &own && own == 5);
}

#elif defined BACK_OFF // ok
THREAD(a) {
    for (unsigned delay = 1, spins = 0; atomic_exchange_explicit(&x, 1, memory_order_acquire);) {
        for (unsigned turn = 0; turn < delay; turn++) __asm__ volatile("nop");
        if (delay < LONGEST) delay *= 2;
        if (++spins == LONGEST) sched_yield(), spins = 0;
    }
    seen[0]++;
    atomic_store_explicit(&x, 0, memory_order_release);
    return NULL;
}
int main(void) { run(a, a); assert(seen[0] == 2); }

#elif defined BACK_OFF_IN_VAIN // hang
int main(void) {
    for (unsigned delay = 1; !LOAD(x); delay = delay < 64 ? 2 * delay : 64)
        for (volatile unsigned turn = 0; turn < delay; turn++) {}
}

#elif defined GIVING_UP // assertion
THREAD(a) { STORE(x, 1); return NULL; }
THREAD(b) { for (int tries = 0; !LOAD(x); tries++) { sched_yield(); assert(tries < 40); } return NULL; }
int main(void) { run(a, b); }

#elif defined HALTING // hang
THREAD(a) { STORE(x, 1); return NULL; }
THREAD(b) { for (int tries = 0; !LOAD(x); tries++) while (tries == 5) __asm__ volatile(""); return NULL; }
int main(void) { run(a, b); }

#elif defined COMPUTED_JUMP // ok
THREAD(a) { STORE(x, 1); return NULL; }
THREAD(b) { static void *volatile labels[] = {&&again, &&done}; again: goto *labels[LOAD(x)]; done: return NULL; }
int main(void) { run(a, b); }

#elif defined STORED_AGAIN // ok
THREAD(a) { while (!y) STORE(x, 1); return NULL; }
THREAD(b) { x = 0; while (!x) {} y = 1; return NULL; }
int main(void) { run(a, b); }

#elif defined PULSE // ok
THREAD(a) { while (!y) { x = 1; x = 0; } return NULL; }
THREAD(b) { while (!x) {} y = 1; return NULL; }
int main(void) { run(a, b); }

#elif defined PULSE_TOO_LOW // hang
THREAD(a) { while (!y) { x = 1; x = 0; } return NULL; }
THREAD(b) { while (x < 2) {} y = 1; return NULL; }
int main(void) { run(a, b); }

#elif defined TORN_COPY // assertion
volatile size_t length = sizeof seen;
THREAD(a) { memset(seen, 1, length); return NULL; }
THREAD(b) { long copy[2]; memcpy(copy, seen, length); assert(copy[0] == copy[1]); return NULL; }
int main(void) { run(a, b); }

#elif defined ARGUMENTS // ok
int main(int count, char **arguments) { assert(count == 1 && arguments[0][0] == 0 && !arguments[1]); }

#elif defined JOINED_TWICE // invalid-join
THREAD(a) { return NULL; }
int main(void) { pthread_t it; pthread_create(&it, NULL, a, NULL); pthread_join(it, NULL); pthread_join(it, NULL); }

#elif defined DEAD_STACK // fault
THREAD(a) { long own = 0; pointer = &own; while (!x) {} return NULL; }
THREAD(b) { x = 1; return NULL; }
int main(void) { run(a, b); return *pointer; }

#elif defined SHORT_OVERRUN // fault
int main(void) { pointer = malloc(5); ((char *)pointer)[7] = 1; }

#elif defined UNKNOWN_CALL // unsupported
int rand(void);
THREAD(a) { if (LOAD(x)) seen[0] = rand(); STORE(x, 1); return NULL; }
int main(void) { run(a, a); }

#elif defined COUNTED_SPINS // incomplete
THREAD(a) { STORE(x, 1); return NULL; }
THREAD(b) { long spins = 0; while (!LOAD(x)) spins++; seen[0] = spins; return NULL; }
int main(void) { run(a, b); }
#endif
