// What the example runs. `program.hex` is this, from `clang -O2 --target=bpf -mcpu=v3`, an instruction to a line.
struct shared {
    long lock, guarded, counted;
};

static long (*const report)(long thread, long version) = (void *)1;

long work(struct shared *shared, long thread) {
    long rounds = 0;
    do {
        while (__sync_val_compare_and_swap(&shared->lock, 0, 1) != 0) {}
        shared->guarded++;
        __sync_lock_test_and_set(&shared->lock, 0);
        __sync_fetch_and_add(&shared->counted, 1);
        rounds++;
    } while (report(thread, 1001));
    return rounds;
}
