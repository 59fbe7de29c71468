// Thread-local variables in every model, from several threads.
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include "tls.h"

_Thread_local long mine_general = 5;
TLS("initial-exec") char mine_initial = 'a';
TLS("local-exec") double mine_local = 0.5;
static TLS("local-dynamic") struct { int far[5000]; __int128 last; } large;
static _Thread_local _Atomic int atomic;
extern _Thread_local long mine_alias __attribute__((alias("mine_general")));

static pthread_barrier_t together;
static char lines[4][200];

static void *work(void *argument) {
    long id = (long)argument, sum = 0;
    for (long i = 1; i <= 20; i++) {
        sum += library_step(i * (id + 1), mine_local += id);
        mine_initial += id, large.far[i * 249] = i, large.last += (__int128)id << 70, atomic += i;
        theirs_aligned.bytes[69] += id, errno = id;
        pthread_barrier_wait(&together);
    }
    snprintf(lines[id], sizeof lines[id], "%ld %ld %ld %d %d %g %d %ld %d %d %d, %d %d", sum,
             mine_alias, theirs_general, theirs_initial, mine_initial, mine_local, large.far[4980],
             (long)(large.last >> 64), atomic, theirs_aligned.bytes[69], errno,
             library_address() == &theirs_general, (int)((volatile uintptr_t){(uintptr_t)&theirs_aligned} % 64));
    return 0;
}

int main(void) {
    pthread_t threads[4];
    pthread_barrier_init(&together, 0, 4);
    for (long id = 1; id < 4; id++) pthread_create(&threads[id], 0, work, (void *)id);
    work(0);
    for (long id = 1; id < 4; id++) pthread_join(threads[id], 0);
    for (long id = 0; id < 4; id++) puts(lines[id]);
}
