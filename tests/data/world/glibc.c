// What POSIX promises of the functions of glibc that need no system call.
#define RELAXED __ATOMIC_RELAXED
#define ACQUIRE __ATOMIC_ACQUIRE
enum { EBUSY = 16 };

// A lock holds 0 or 1.
static int checked(int held) {
    if (held & ~1) __builtin_unreachable();
    return held;
}

int pthread_spin_lock(int *lock) {
    if (!checked(__atomic_exchange_n(lock, 1, ACQUIRE))) return 0;
    for (;;) {
        int free = 0;
        if (__atomic_compare_exchange_n(lock, &free, 1, 1, ACQUIRE, RELAXED)) return 0;
    }
}

int pthread_spin_trylock(int *lock) { return checked(__atomic_exchange_n(lock, 1, ACQUIRE)) ? EBUSY : 0; }

int pthread_spin_unlock(int *lock) {
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
    return 0;
}

// The count is the low half of a semaphore's first word.
int sem_getvalue(unsigned long *semaphore, int *restrict count) {
    *count = __atomic_load_n(semaphore, RELAXED);
    return 0;
}

// Only for a count that is not 0, since the other case sets `errno`.
int sem_trywait(unsigned long *semaphore) {
    unsigned long seen = __atomic_load_n(semaphore, RELAXED);
    do {
        if (!(unsigned)seen) __builtin_trap();
    } while (!__atomic_compare_exchange_n(semaphore, &seen, seen - 1, 1, ACQUIRE, RELAXED));
    return 0;
}
