// Checks the functions that cases.h lists, each named shape.operation.type.ordering.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "reference.h"

#define CASE(id, name) void id(void) __asm__(name);
#include "cases.h"
#undef CASE
#define CASE(id, name) {id, name},
static const struct { void *code; const char *name; } cases[] = {
#include "cases.h"
};
enum { CASES = sizeof cases / sizeof *cases, THREADS = 4, ROUNDS = 8000 };

// The function under test.
static void *code;
static const char *name;
static int op, bits, is_float, is_cas, is_load, returns_flag, returns_old;

static int is(const char *part) { return strstr(name, part) != 0; }

static void require(int holds, const char *what, u128 a, u128 b) {
    if (holds) return;
    printf("%s: %s, given %#lx and %#lx\n", name, what, (uint64_t)a, (uint64_t)b);
    exit(1);
}

static void choose(int index) {
    char operation[16], type[16];
    code = cases[index].code, name = cases[index].name;
    sscanf(name, "%*[^.].%[^.].%[^.]", operation, type);
    op = is("store.") ? XCHG : op_named(operation);
    is_float = *type != 'i', bits = *type == 'f' ? 32 : *type == 'd' ? 64 : atoi(type + 1);
    is_cas = is("cas."), is_load = is("load."), returns_flag = is("cas.ok");
    returns_old = !is("void.") && !is("store.") && !returns_flag;
}

static uint64_t in_register(u128 x) { return bits == 32 ? sext(x, 32) : x; }

static u128 call(void *p, u128 a, u128 b) {
    if (is_float && bits == 32) return to_bits(((float (*)(void *, float))code)(p, (Number){a}.f), 32);
    if (is_float) return to_bits(((double (*)(void *, double))code)(p, (Number){a}.d), 64);
    if (bits == 128) {
        u128 result = ((u128 (*)(void *, u128, u128))code)(p, a, b);
        return returns_flag ? (uint64_t)result : result;
    }
    uint64_t result = ((uint64_t (*)(void *, uint64_t, uint64_t))code)(p, in_register(a), in_register(b));
    if (!returns_old) return result;
    require(result == in_register(zext(result, bits)), "the result is not extended", a, b);
    return zext(result, bits);
}

static void check_once(int lane, u128 old, u128 a) {
    uint8_t *object = place(lane, old, bits);
    u128 b = zext(~a - 3, bits), result = call(object, a, b);
    u128 stored = is_load ? old : is_cas ? (old == a ? b : old) : zext(apply(op, old, a, bits), bits);
    require(is_same(op, peek(object, bits), stored, bits), "wrong contents", old, a);
    require(!returns_old || result == old, "wrong result", old, a);
    require(!returns_flag || result == (old == a), "wrong flag", old, a);
    require(neighbours_are_intact(lane, bits), "a neighbour changed", old, a);
}

static pthread_barrier_t start;
static u128 operand;

static u128 in_threads(void *(*work)(void *)) {
    pthread_t threads[THREADS];
    u128 sums[THREADS] = {0, 1, 2, 3};
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, work, &sums[i]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
    return sums[0] + sums[1] + sums[2] + sums[3];
}

// Also counts in the neighbour that shares a word with a narrow object.
static void *contend(void *sum) {
    u128 total = 0, guess = 0, seen;
    pthread_barrier_wait(&start);
    for (int i = 0; i < ROUNDS; i++) {
        if (bits < 32) __atomic_fetch_add((uint16_t *)memory + 1, 1, __ATOMIC_RELAXED);
        if (is_cas)
            while ((seen = call(memory, guess, zext(guess + operand, bits))) != guess) guess = seen;
        total += is_cas ? guess : call(memory, operand, 0);
    }
    *(u128 *)sum = total;
    return 0;
}

// With one operand for all, every order of the updates sees the same series of values.
static void check_under_contention(void) {
    u128 value = is_float ? 0 : zext(-2, bits), sum = 0;
    operand = is_float ? to_bits(1, bits) : op == UINC_WRAP || op == UDEC_WRAP ? zext(-5, bits)
                       : bits == 128 ? ((u128)1 << 63) + 1 : 1;
    memset(memory, 0, sizeof memory);
    memcpy(memory, &value, bits / 8);
    for (int i = 0; i < THREADS * ROUNDS; i++)
        sum += value, value = zext(apply(is_cas ? ADD : op, value, operand, bits), bits);
    require(in_threads(contend) == sum && peek(memory, bits) == value, "an update was lost", 0, operand);
    require(bits >= 32 || peek(memory + 2, 16) == THREADS * ROUNDS, "a neighbour's update was lost", 0, operand);
}

u128 load(void *) __asm__("load.value.i128.monotonic");
void store(void *, u128) __asm__("store.value.i128.monotonic");
u128 exchange(void *, u128) __asm__("fetch.xchg.i128.monotonic");
u128 compare_exchange(void *, u128, u128) __asm__("cas.old.i128.monotonic.monotonic");

// The halves are always equal, and the compare-exchange always fails.
static void *look_for_tears(void *id) {
    pthread_barrier_wait(&start);
    for (uint64_t i = 0; i < 10 * ROUNDS; i++) {
        u128 twin = (i * THREADS + *(u128 *)id) * (((u128)1 << 64) + 1);
        store(memory, twin);
        u128 seen[] = {load(memory), compare_exchange(memory, 1, 2), exchange(memory, ~twin)};
        for (int k = 0; k < 3; k++) require(seen[k] >> 64 == (uint64_t)seen[k], "torn", seen[k], k);
    }
    return 0;
}

int main(void) {
    pthread_barrier_init(&start, 0, THREADS);
    void *read_only = mmap(0, 16, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int index = 0; index < CASES; index++) {
        choose(index);
        for (int lane = 0; lane < 8; lane += bits / 8)
            for (int i = 0; i < EDGES * EDGES; i++)
                check_once(lane, edge(i / EDGES, bits, is_float), edge(i % EDGES, bits, is_float));
        if (is_load) require(call(read_only, 0, 0) == 0, "wrong result from a read-only page", 0, 0);
        else if (returns_old && is(is_cas ? "monotonic.monotonic" : "monotonic")) check_under_contention();
    }
    name = "128 bits";
    memset(memory, 0, sizeof memory);
    in_threads(look_for_tears);
    printf("%d functions are right\n", CASES);
}
