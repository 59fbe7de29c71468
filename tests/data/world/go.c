// The routines of Go's internal/runtime/atomic. Go's atomic operations are all sequentially consistent.
#define FULL __ATOMIC_SEQ_CST

#define ACCESSES(T, suffix) \
    T Load##suffix(T *p) { return __atomic_load_n(p, FULL); } \
    void Store##suffix(T *p, T v) { __atomic_store_n(p, v, FULL); } \
    T Xchg##suffix(T *p, T v) { return __atomic_exchange_n(p, v, FULL); }

#define UPDATES(T, suffix) \
    T Xadd##suffix(T *p, T v) { return __atomic_add_fetch(p, v, FULL); } \
    _Bool Cas##suffix(T *p, T old, T new) { return __atomic_compare_exchange_n(p, &old, new, 0, FULL, FULL); }

ACCESSES(unsigned char, 8)
ACCESSES(unsigned, )
ACCESSES(unsigned long, 64)
UPDATES(unsigned, )
UPDATES(unsigned long, 64)
