// Linux's atomics, each beside what Documentation/atomic_t.txt promises of it. SPEC chooses the promise.
#ifdef SPEC
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef unsigned __int128 u128;
#define CASE(result, name, parameters, kernel, promise) result name parameters { return promise; }
#else
#include <linux/atomic.h>
#include <linux/bitops.h>
#define CASE(result, name, parameters, kernel, promise) result name parameters { return kernel; }
#endif

#define RELAXED __ATOMIC_RELAXED
#define FULL __ATOMIC_SEQ_CST

// A conditional operation that fails orders nothing.
#define CAS(p, old, new, order) \
    ({ __typeof__(*(p)) seen = (old); __atomic_compare_exchange_n(p, &seen, new, 0, order, RELAXED); seen; })
#define UPDATE_IF(p, condition, new) ({ \
    __typeof__(*(p)) seen = __atomic_load_n(p, RELAXED); \
    while ((condition) && !__atomic_compare_exchange_n(p, &seen, new, 1, FULL, RELAXED)) {} \
    seen; })

#define OPERATION(T, U, atomic, op) \
    CASE(void, k_##atomic##_##op, (T *p, T v), atomic##_##op(v, (atomic##_t *)p), (void)__atomic_fetch_##op(p, v, RELAXED)) \
    CASE(T, k_##atomic##_fetch_##op, (T *p, T v), atomic##_fetch_##op(v, (atomic##_t *)p), __atomic_fetch_##op(p, v, FULL)) \
    CASE(T, k_##atomic##_fetch_##op##_acquire, (T *p, T v), atomic##_fetch_##op##_acquire(v, (atomic##_t *)p), \
         __atomic_fetch_##op(p, v, __ATOMIC_ACQUIRE)) \
    CASE(T, k_##atomic##_fetch_##op##_release, (T *p, T v), atomic##_fetch_##op##_release(v, (atomic##_t *)p), \
         __atomic_fetch_##op(p, v, __ATOMIC_RELEASE))

#define COUNTER(T, U, atomic) \
    OPERATION(T, U, atomic, add) OPERATION(T, U, atomic, sub) OPERATION(T, U, atomic, and) \
    OPERATION(T, U, atomic, or) OPERATION(T, U, atomic, xor) \
    CASE(T, k_##atomic##_add_return, (T *p, T v), atomic##_add_return(v, (atomic##_t *)p), (U)__atomic_fetch_add(p, v, FULL) + v) \
    CASE(T, k_##atomic##_add_unless, (T *p, T v, T u), atomic##_fetch_add_unless((atomic##_t *)p, v, u), UPDATE_IF(p, seen != u, (U)seen + v)) \
    CASE(T, k_##atomic##_dec_if_positive, (T *p), atomic##_dec_if_positive((atomic##_t *)p), \
         (U)UPDATE_IF(p, (T)((U)seen - 1) >= 0, (U)seen - 1) - 1) \
    CASE(void, k_##atomic##_inc_then_mb, (T *p), ({ atomic##_inc((atomic##_t *)p); smp_mb__after_atomic(); }), \
         ({ __atomic_fetch_add(p, 1, RELAXED); __atomic_thread_fence(FULL); }))
COUNTER(int, u32, atomic)
COUNTER(long, u64, atomic64)

#define EXCHANGES(T) \
    CASE(T, k_xchg_##T, (T *p, T v), xchg(p, v), __atomic_exchange_n(p, v, FULL)) \
    CASE(T, k_cmpxchg_##T, (T *p, T old, T new), cmpxchg(p, old, new), CAS(p, old, new, FULL)) \
    CASE(T, k_cmpxchg_narrowed_##T, (T *p, u64 old, T new), cmpxchg(p, (T)old, new), CAS(p, (T)old, new, FULL)) \
    CASE(T, k_load_acquire_##T, (T *p), smp_load_acquire(p), __atomic_load_n(p, __ATOMIC_ACQUIRE)) \
    CASE(void, k_store_release_##T, (T *p, T v), ({ smp_store_release(p, v); }), __atomic_store_n(p, v, __ATOMIC_RELEASE))
EXCHANGES(u8) EXCHANGES(u16) EXCHANGES(u32) EXCHANGES(u64)

CASE(void, k_smp_mb, (void), ({ smp_mb(); }), __atomic_thread_fence(FULL))
CASE(void, k_set_bit, (unsigned long *p, u32 n), set_bit(n, p), (void)__atomic_fetch_or(p + n / 64, 1ul << n % 64, RELAXED))
CASE(_Bool, k_test_and_set_bit, (unsigned long *p, u32 n), test_and_set_bit(n, p), __atomic_fetch_or(p + n / 64, 1ul << n % 64, FULL) >> n % 64 & 1)
CASE(void, k_clear_bit_unlock, (unsigned long *p, u32 n), clear_bit_unlock(n, p),
     (void)__atomic_fetch_and(p + n / 64, ~(1ul << n % 64), __ATOMIC_RELEASE))
