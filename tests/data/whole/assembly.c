// Inline and module assembly, as locks, kernels and libraries write it.
#include <stdio.h>

__asm__(".pushsection .text.twice, \"ax\"\n"
        ".globl twice\n.type twice, @function\n"
        "twice: add.d $a0, $a0, $a0\n ret\n"
        ".popsection\n"
        ".macro triple to, from\n alsl.d \\to, \\from, \\from, 1\n.endm");
long twice(long);

register char *thread_pointer __asm__("$tp");
register char *stack_pointer __asm__("$sp");
extern const int __start_notes[], __stop_notes[];
static int cell = 5;
static long table[5000] = {[1] = 11, [4000] = 12};

static inline int exchange_if(int *where, int expected, int desired) {
    int old;
    __asm__ volatile("1: ll.w %0, %2\n bne %0, %z3, 2f\n or $t0, %z4, $zero\n sc.w $t0, %1\n beqz $t0, 1b\n"
                     "2: dbar 0x700"
                     : "=&r"(old), "=ZC"(*where) : "ZC"(*where), "Jr"(expected), "Jr"(desired) : "$t0", "memory");
    return old;
}

static inline int fetch_add(int *where, int amount) {
    int old;
    __asm__ volatile("amadd_db.w %1, %2, %0" : "+ZB"(*where), "=&r"(old) : "r"(amount) : "memory");
    return old;
}

static long write_directly(const char *text, long len) {
    register long number __asm__("$a7") = 64, result __asm__("$a0") = 1;
    register const char *start __asm__("$a1") = text;
    register long count __asm__("$a2") = len;
    __asm__ volatile("syscall 0" : "+r"(result) : "r"(number), "r"(start), "r"(count)
                     : "$t0", "$t1", "$t2", "$t3", "$t4", "$t5", "$t6", "$t7", "$t8", "memory");
    return result;
}

__attribute__((noinline)) static int classify(long value) {
    long half;
    __asm__ goto("srai.d %0, %1, 1\n bltz %1, %l[negative]\n beqz %1, %l[zero]" : "=&r"(half) : "r"(value) : : negative, zero);
    return half;
negative:
    return half - 1000;
zero:
    return 77;
}

__attribute__((noinline)) static long clobbering(long a, double x) {
    __asm__ volatile("li.d $s0, -1\n li.d $a0, -1\n li.d $ra, 0\n movgr2fr.d $fs0, $zero\n movgr2fr.d $fa0, $zero"
                     : : : "$s0", "$a0", "$ra", "$f24", "$f0");
    return a + (long)x;
}

// A local variable in a named register, which is never set, stands for what the register holds.
__attribute__((noinline)) static long reads_unset(long amount) {
    register long tp __asm__("$tp"), sp __asm__("$sp");
#ifdef __OPTIMIZE__
    __asm__ volatile("add.d %0, %0, %2" : "+r"(amount), "+r"(sp) : "r"(tp));
    amount -= (long)thread_pointer;
#endif
    return amount;
}

__attribute__((noinline)) static long through_fp(void) {
#ifdef __OPTIMIZE__
    register long result __asm__("$fp");
#else
    long result;
#endif
    __asm__ volatile("li.d %0, 7" : "=r"(result));
    return result;
}

// As in a switch of contexts, the callee keeps no register, and an empty template has them saved.
__asm__(".text\n.globl trash\ntrash: li.d $s0, -1\n li.d $s1, -1\n ret");
void trash(void);
__attribute__((noinline)) static void yield(void) {
    trash();
    __asm__ volatile("" : : : "$s0", "$s1", "memory");
}

__attribute__((noinline)) static void keeps_its_registers(long len) {
    volatile char varying[len];
    varying[0] = 1;
    long first = reads_unset(len), second = through_fp();
    yield();
    printf("%ld %ld %d\n", first, second, varying[0]);
}

__attribute__((naked)) static long bare(long a, long b) { __asm__("sub.d $a0, $a0, $a1\n ret"); }
__attribute__((patchable_function_entry(3, 1), noinline)) long patchable(long a) { return a + 1; }

typedef int words __attribute__((vector_size(16)));

int main(void) {
    printf("%ld\n", twice(21));
    keeps_its_registers(twice(8));
    printf("%d", exchange_if(&cell, 4, 0));
    printf(" %d", exchange_if(&cell, 5, 0));
    printf(" %d", fetch_add(&cell, 3));
    printf(" %d\n", cell);
    fflush(stdout);
    printf("%ld\n", write_directly("direct\n", 7));
    printf("%d %d %d\n", classify(9), classify(-9), classify(0));
    long sum = 0;
    for (int round = 0; round < 3; round++) sum = sum * 10 + clobbering(round, 2.5 * round);
    printf("%ld %ld %ld\n", sum, bare(9, 2), patchable(4));

    long tied = 1, loaded, far, indexed, *address;
    volatile long index = 1;
    __asm__("addi.d %0, %0, %2\n ori %0, %0, %3\n slli.d %0, %0, %4" : "=r"(tied) : "0"(tied), "I"(-9), "K"(4095), "i"(2));
    __asm__("ld.d %0, %1" : "=r"(loaded) : "m"(table[1]));
    __asm__("ld.d %0, %1" : "=r"(far) : "m"(table[4000]));
    __asm__("ldx.d %0, %1" : "=r"(indexed) : "k"(table[index]));
    __asm__("la.local %0, %1" : "=r"(address) : "i"(&table[4000]));
    __asm__("triple %0, %0\n b .Lover%=\n break 0\n.Lover%=:" : "+r"(loaded));
    printf("%ld %ld %ld %ld %ld\n", tied, loaded, far, indexed, *address);

    double root;
    float scaled = 1.5f;
    words lanes = {1, 2, 3, 4};
    __asm__("fsqrt.d %0, %1" : "=f"(root) : "f"(6.25));
    __asm__("fadd.s %0, %0, %0" : "+f"(scaled));
    __asm__("vadd.w %w0, %w0, %w0" : "+f"(lanes));
    printf("%g %g %d %d\n", root, scaled, lanes[0], lanes[3]);

    for (int round = 0; round < 2; round++)
        __asm__ volatile(".pushsection notes, \"a\"\n .p2align 2\n .word %0\n .popsection" : : "n"(123));
    printf("%d %d\n", __start_notes[0], __stop_notes[-1]);
    char *copy;
    __asm__("move %0, $tp" : "=r"(copy));
    printf("%d %d\n", copy == thread_pointer, (unsigned long)((char *)&index - stack_pointer) < 4096);
}
