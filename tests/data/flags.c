// A little of everything that one of clang's flags can change, for scripts/clang-flags.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum colour { RED, GREEN, BLUE };
struct __attribute__((packed)) record { char tag; int value; unsigned flag : 3; };
struct large { long a, b, c, d; };

int tentative;
_Thread_local int per_thread = 3;
static _Atomic long counter;
const char *const names[] = { "red", "green", "blue" };
struct record record = { 'r', 70000, 5 };

__attribute__((constructor)) static void start(void) { tentative = 11; }
__attribute__((destructor)) static void end(void) { puts("end"); }

__attribute__((noinline)) int sum(int count, ...) {
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count--) total += va_arg(list, int);
    va_end(list);
    return total;
}

__attribute__((noinline)) int twice(int x) { return 2 * x; }
int (*volatile pointer)(int) = twice;

__attribute__((noinline)) int choose(int x) {
    switch (x) {
    case 0: return twice(4);
    case 1: return sum(1, 7);
    case 2: return puts("two") >= 0;
    case 3: return pointer(9);
    case 4: return per_thread++;
    case 5: return record.value / x;
    case 99: __builtin_trap();
    default: return -1;
    }
}

__attribute__((noinline)) long by_value(struct large s) { return s.a + s.d; }
__attribute__((noinline)) double average(double a, float b) { return (a + b) / 2 + __builtin_sqrt(a); }
__attribute__((noinline)) double _Complex square(double _Complex z) { return z * z; }

__attribute__((noinline)) size_t buffers(int n, enum colour colour) {
    char fixed[24], varying[n];
    strcpy(fixed, names[colour]);
    memset(varying, 'v', n - 1);
    varying[n - 1] = 0;
    return printf("%s %s\n", fixed, varying);
}

int main(int argc, char **argv) {
    int *heap = malloc(8 * sizeof *heap);
    for (int i = 0; i < 8; i++) heap[i] = choose(i * argc);
    for (int i = 0; i < 8; i++) printf("%d ", heap[i]);
    free(heap);
    counter += argc + 4;
    printf("%ld %d %d %d %d\n", counter, tentative, record.flag, (char)(200 * argc), (int)sizeof(enum colour));
    printf("%ld %g %g %d\n", by_value((struct large){ argc, 2, 3, 4 }), average(4 * argc, 1), __real__ square(3 * argc), (int)sizeof(L'x'));
    return buffers(argc + 4, argc) == 11 ? 0 : 1;
}
