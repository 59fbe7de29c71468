// Uses every kind of reference that a compiler makes. QEMU runs it too, for the expected value.

#ifndef FACTOR
#define FACTOR 1.75
#endif

typedef unsigned long word;

word initialised = 3, common, table[1500];
static const word primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
static const char *const names[] = {"zero", "one", "two"};
word *pointer = &table[1200];
__thread word per_thread = 40, per_thread_zeros[600];
static __thread word hidden = 9;

struct block {
    word words[40];
};

__attribute__((noinline)) word twice(word x) { return 2 * x + initialised++; }
__attribute__((noinline)) static word scaled(word x) { return x * FACTOR; }
word (*steps[])(word) = {twice, scaled};

__attribute__((noinline)) word choose(word x) {
    switch (x % 7) {
    case 0: return twice(x);
    case 1: return *pointer += x;
    case 2: return common ^= x;
    case 3: return per_thread += hidden++;
    case 4: return per_thread_zeros[x % 600] += x;
    case 5: return names[x % 3][1];
    default: return steps[x & 1](x);
    }
}

__attribute__((noinline)) word shifted(word x) {
    struct block block;
    __builtin_memset(&block, x, sizeof block);
    block.words[x % 8] = x;
    __builtin_memmove(&block.words[1], &block, x % 32 * 8);
    return block.words[x % 9];
}

word mix(word n) {
    word sum = 0;
    for (word i = 0; i < n; i++)
        sum = sum * 31 + choose(i) + primes[sum % 8] + shifted(sum) + table[1200];
    return sum;
}

int puts(const char *);
word greet(word n) { return puts(names[n]); }

#ifdef MAIN
int printf(const char *, ...);
int main(void) { printf("%lu", mix(50)); }
#endif
