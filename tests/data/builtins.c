// A function for each of C's atomic builtins, type and ordering. Clang's IR for this file is the
// specification of GCC's code for it.
#include <stdint.h>

#define relaxed __ATOMIC_RELAXED
#define acquire __ATOMIC_ACQUIRE
#define release __ATOMIC_RELEASE
#define acq_rel __ATOMIC_ACQ_REL
#define seq_cst __ATOMIC_SEQ_CST

#define RMW(T, op, order)                                                                  \
    T fetch_##op##_##T##_##order(T *p, T v) { return __atomic_fetch_##op(p, v, order); }   \
    T op##_fetch_##T##_##order(T *p, T v) { return __atomic_##op##_fetch(p, v, order); }   \
    void void_##op##_##T##_##order(T *p, T v) { __atomic_fetch_##op(p, v, order); }

#define RMWS(T, order)                                                                     \
    RMW(T, add, order) RMW(T, sub, order) RMW(T, and, order) RMW(T, nand, order)           \
    RMW(T, or, order) RMW(T, xor, order)                                                   \
    T xchg_##T##_##order(T *p, T v) { return __atomic_exchange_n(p, v, order); }

#define CAS(T, success, failure)                                                           \
    T old_##T##_##success##_##failure(T *p, T old, T new) {                                \
        __atomic_compare_exchange_n(p, &old, new, 0, success, failure);                    \
        return old;                                                                        \
    }                                                                                      \
    _Bool ok_##T##_##success##_##failure(T *p, T old, T new) {                             \
        return __atomic_compare_exchange_n(p, &old, new, 0, success, failure);             \
    }                                                                                      \
    _Bool weak_##T##_##success##_##failure(T *p, T old, T new) {                           \
        return __atomic_compare_exchange_n(p, &old, new, 1, success, failure);             \
    }

#define LOAD(T, order) T load_##T##_##order(T *p) { return __atomic_load_n(p, order); }
#define STORE(T, order) void store_##T##_##order(T *p, T v) { __atomic_store_n(p, v, order); }

#define ALL(T)                                                                             \
    RMWS(T, relaxed) RMWS(T, acquire) RMWS(T, release) RMWS(T, acq_rel) RMWS(T, seq_cst)   \
    CAS(T, relaxed, relaxed) CAS(T, acquire, relaxed) CAS(T, acquire, acquire)             \
    CAS(T, release, relaxed) CAS(T, acq_rel, relaxed) CAS(T, acq_rel, acquire)             \
    CAS(T, seq_cst, relaxed) CAS(T, seq_cst, acquire) CAS(T, seq_cst, seq_cst)             \
    LOAD(T, relaxed) LOAD(T, acquire) LOAD(T, seq_cst)                                     \
    STORE(T, relaxed) STORE(T, release) STORE(T, seq_cst)

ALL(uint8_t) ALL(int8_t) ALL(uint16_t) ALL(int16_t) ALL(uint32_t) ALL(uint64_t)

#define FENCE(order) void fence_##order(void) { __atomic_thread_fence(order); }
FENCE(acquire) FENCE(release) FENCE(acq_rel) FENCE(seq_cst)

// The shapes that real code has around an operation.
struct node { long key; char colour; char is_locked; uint16_t readers[3]; int count; };
uint32_t tickets;
extern uint8_t flags[64];

_Bool release_node(struct node *node) { return __atomic_fetch_sub(&node->count, 1, acq_rel) == 1; }
_Bool try_lock(struct node *node) { return !__atomic_exchange_n(&node->is_locked, 1, acquire); }
uint16_t add_reader(struct node *nodes, long i, unsigned j) { return __atomic_add_fetch(&nodes[i].readers[j % 3], 1, seq_cst); }
uint32_t next_ticket(void) { return __atomic_fetch_add(&tickets, 1, acq_rel); }
uint8_t raise_flag(unsigned i, uint8_t bit) { return __atomic_fetch_or(&flags[i & 63], bit, seq_cst); }
_Bool set_bit(uint64_t *words, uint64_t n) { return __atomic_fetch_or(&words[n / 64], 1ul << n % 64, seq_cst) >> n % 64 & 1; }
int add_if(int *p, int v) { return v > 1000 ? __atomic_fetch_add(p, v, seq_cst) : -1; }
long ninth(long a, long b, long c, long d, long e, long f, long g, long h, long *p, short v) { return __atomic_exchange_n(p, v, seq_cst) ^ h; }
