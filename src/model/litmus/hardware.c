/* Runs litmus tests on this LoongArch machine, and flags each final state that loongasm's model forbids.
 *
 *     cc -O2 -pthread litmus.c -o litmus && ./litmus [RUNS]
 *
 * It exits with 1 if it has seen a forbidden state, and with 2 if it could not run a test. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_THREADS = 64, MAX_STATES = 4096 };
enum { ALLOWED, FORBIDDEN, NOT_RUN };

typedef __int128 value;
#define WIDE(high, low) (value)((unsigned __int128)(high) << 64 | (low))

struct block {
    long offset; /* -1 ends a list. */
    value contents;
};

/* A part of the final state. */
struct part {
    const char *name; /* NULL ends a list. */
    int thread;       /* -1 for memory. */
    long where;       /* The number of the register, or the offset in memory. */
    int bytes;
    int is_signed;
};

struct test {
    const char *name;
    void (*const *threads)(uint64_t *registers);
    size_t memory_size;
    const struct block *blocks;
    const struct part *parts;
    size_t allowed_count;
    const value *allowed; /* For each state, a value for each part. */
};

extern const struct test *const tests[];

/* Each test has a process of its own, and with it these. */
static const struct test *test;
static long runs = 200000;
static int thread_count, part_count;
static _Alignas(256) uint64_t registers[MAX_THREADS][32];
static _Alignas(256) atomic_long arrivals;
static value *states;
static long counts[MAX_STATES];
static int state_count;

/* Waits until every thread has made this call so many times. */
static void meet(long times) {
    atomic_fetch_add(&arrivals, 1);
    for (int spins = 0; atomic_load(&arrivals) < times * thread_count; spins++)
        if (spins > 300) sched_yield();
}

static void reset(void) {
    for (const struct block *block = test->blocks; block->offset >= 0; block++)
        memcpy(MEMORY + block->offset, &block->contents, sizeof(value));
}

static value final_value(const struct part *part) {
    unsigned __int128 bits = 0;
    int unused = 128 - 8 * part->bytes;
    if (part->thread < 0) memcpy(&bits, MEMORY + part->where, part->bytes);
    else bits = registers[part->thread][part->where];
    return part->is_signed ? (value)(bits << unused) >> unused : (value)(bits << unused >> unused);
}

/* The index of `state` in a list of `count`, or else `count`. */
static size_t find(const value *state, const value *list, size_t count) {
    size_t index = 0;
    while (index < count && memcmp(state, list + index * part_count, part_count * sizeof(value))) index++;
    return index;
}

static void record(void) {
    value *state = states + state_count * part_count;
    for (int part = 0; part < part_count; part++) state[part] = final_value(&test->parts[part]);
    size_t index = find(state, states, state_count);
    if (index == (size_t)state_count && ++state_count == MAX_STATES) exit(NOT_RUN);
    counts[index]++;
}

static void *run_thread(void *argument) {
    long thread = (long)argument;
    unsigned seed = thread + 1;
    for (long run = 0; run < runs; run++) {
        if (thread == 0) reset();
        meet(2 * run + 1);
        /* A rare outcome needs the threads to start within a few cycles, in either order. */
        for (int delay = rand_r(&seed) % 128; delay > 0; delay--) __asm__ volatile("");
        test->threads[thread](registers[thread]);
        meet(2 * run + 2);
        if (thread == 0) record();
    }
    return NULL;
}

static int print_states(void) {
    int verdict = ALLOWED;
    for (int index = 0; index < state_count; index++) {
        const value *state = states + index * part_count;
        printf("%10ld ", counts[index]);
        for (int part = 0; part < part_count; part++) {
            value number = state[part];
            printf(" %s=", test->parts[part].name);
            if (number == (long)number) printf("%ld;", (long)number);
            else printf("0x%lx%016lx;", (unsigned long)(number >> 64), (unsigned long)number);
        }
        int is_forbidden = find(state, test->allowed, test->allowed_count) == test->allowed_count;
        puts(is_forbidden ? "  FORBIDDEN" : "");
        if (is_forbidden) verdict = FORBIDDEN;
    }
    printf("%10s  saw %d states, and the model allows %zu\n", "", state_count, test->allowed_count);
    return verdict;
}

static int run_test(void) {
    while (test->threads[thread_count]) thread_count++;
    while (test->parts[part_count].name) part_count++;
    states = calloc(MAX_STATES, (part_count + 1) * sizeof(value));
    /* The locations have the addresses that they have in the model, so a pointer compares as it is. */
    void *memory = mmap(MEMORY, test->memory_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!states || memory != MEMORY) return NOT_RUN;
    pthread_t threads[MAX_THREADS];
    for (long thread = 0; thread < thread_count; thread++)
        if (pthread_create(&threads[thread], NULL, run_thread, (void *)thread)) return NOT_RUN;
    for (long thread = 0; thread < thread_count; thread++) pthread_join(threads[thread], NULL);
    return print_states();
}

int main(int argc, char **argv) {
    if (argc > 2 || (argc == 2 && (runs = atol(argv[1])) <= 0)) {
        fprintf(stderr, "usage: %s [RUNS]\n", argv[0]);
        return NOT_RUN;
    }
    int totals[3] = {0};
    for (const struct test *const *next = tests; (test = *next); next++) {
        printf("Test %s\n", test->name);
        fflush(stdout);
        pid_t child = fork();
        if (child == 0) exit(run_test());
        int status = 0;
        int has_exited = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
        int verdict = has_exited && WEXITSTATUS(status) < NOT_RUN ? WEXITSTATUS(status) : NOT_RUN;
        int is_foreign = WIFSIGNALED(status) && WTERMSIG(status) == SIGILL;
        if (verdict == NOT_RUN) puts(is_foreign ? "  not run: this CPU lacks an instruction" : "  not run");
        totals[verdict]++;
    }
    printf("%d agree with the model, %d have a forbidden state, %d were not run\n", totals[ALLOWED],
           totals[FORBIDDEN], totals[NOT_RUN]);
    return totals[FORBIDDEN] ? FORBIDDEN : totals[NOT_RUN] ? NOT_RUN : ALLOWED;
}
