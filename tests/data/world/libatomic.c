// The functions of libatomic that have a size in their names, as a caller that asks for seq_cst sees them.
#define FULL __ATOMIC_SEQ_CST
#define NAMED(name, bytes) __asm__("__atomic_" #name "_" #bytes)
#define ONLY_FULL(order) if (order != FULL) __builtin_trap()

#define FETCH(T, bytes, op) \
    T fetch_##op##bytes(T *p, T v, int order) NAMED(fetch_##op, bytes); \
    T fetch_##op##bytes(T *p, T v, int order) { ONLY_FULL(order); return __atomic_fetch_##op(p, v, FULL); } \
    T op##_fetch##bytes(T *p, T v, int order) NAMED(op##_fetch, bytes); \
    T op##_fetch##bytes(T *p, T v, int order) { ONLY_FULL(order); return __atomic_##op##_fetch(p, v, FULL); }

#define SIZED(T, bytes) \
    FETCH(T, bytes, add) FETCH(T, bytes, sub) FETCH(T, bytes, and) FETCH(T, bytes, or) FETCH(T, bytes, xor) FETCH(T, bytes, nand) \
    T load##bytes(T *p, int order) NAMED(load, bytes); \
    T load##bytes(T *p, int order) { ONLY_FULL(order); return __atomic_load_n(p, FULL); } \
    void store##bytes(T *p, T v, int order) NAMED(store, bytes); \
    void store##bytes(T *p, T v, int order) { ONLY_FULL(order); __atomic_store_n(p, v, FULL); } \
    T exchange##bytes(T *p, T v, int order) NAMED(exchange, bytes); \
    T exchange##bytes(T *p, T v, int order) { ONLY_FULL(order); return __atomic_exchange_n(p, v, FULL); } \
    _Bool replace##bytes(T *p, T *expected, T v, int success, int failure) NAMED(compare_exchange, bytes); \
    _Bool replace##bytes(T *p, T *expected, T v, int success, int failure) { \
        ONLY_FULL(success); \
        ONLY_FULL(failure); \
        return __atomic_compare_exchange_n(p, expected, v, 0, FULL, FULL); \
    }

SIZED(unsigned char, 1)
SIZED(unsigned short, 2)
SIZED(unsigned, 4)
SIZED(unsigned long, 8)
