// Unwinds through frames of several shapes, running a clean-up in each.
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>

static int cleaned, depth;
static void clean(int *weight) { cleaned += *weight; }

__attribute__((noinline)) static int descend(int levels) {
    __attribute__((cleanup(clean))) int weight = levels;
    volatile char growing[levels * 1000 + 1];
    growing[0] = 0;
    if (levels > 0) return descend(levels - 1) + growing[0];
    void *frames[32];
    depth = backtrace(frames, 32);
    pthread_exit(0);
}

static void *work(void *unused) { return (char *)unused + descend(5); }

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    pthread_join(thread, 0);
    printf("cleaned %d, %s\n", cleaned, depth > 7 ? "deep" : "shallow");
    return 0;
}
