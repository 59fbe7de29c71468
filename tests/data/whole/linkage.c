// What the linkers and the loader see: symbols, sections, start-up code and addresses in data.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include "apart.h"

extern int exported[4], overridden(void), protected(void), library_indirect(int);
void *library_report(void);

#define AT(when, name) __attribute__((when)) static void name(void) { puts(#name); }
AT(constructor, unranked) AT(constructor(2000), third) AT(constructor(101), first)
AT(constructor(300), second) AT(constructor, next_unranked) AT(constructor(300), next_second)
AT(destructor(101), last) AT(destructor, early) AT(destructor(2000), late) AT(destructor, earlier)

int tentative[4];
_Alignas(256) char aligned_tentative[3];
__attribute__((weak)) int overridden_number = 1;
int replaceable(void) { return 30; }
int replaceable_number = 31;

extern int absent(void) __attribute__((weak)), absent_numbers[] __attribute__((weak));
extern int absent_hidden __attribute__((weak, visibility("hidden")));
static int referred(void) __attribute__((weakref("overridden")));

APART int original(int x) { return x * 2; }
int numbers[3] = {7, 8, 9};
int aliased(int) __attribute__((alias("original")));
int weakly_aliased(int) __attribute__((weak, alias("aliased")));
extern int same_numbers[3] __attribute__((alias("numbers")));
int renamed(int) __asm__("original");

static int (*choose(void))(int) { return original; }
int indirect(int) __attribute__((ifunc("choose")));
static int local_indirect(int) __attribute__((ifunc("choose")));

struct entry { const char *name; int (*run)(int); };
#define ENTRY(run) __attribute__((used, retain, section("entries"))) static const struct entry run##_entry = {#run, run};
// With `indirect` among these, GNU ld 2.44 fails an assertion, on GCC's object too.
ENTRY(original) ENTRY(weakly_aliased) ENTRY(library_indirect)
extern const struct entry __start_entries[], __stop_entries[];

APART __attribute__((section(".text.apart"), aligned(512))) int placed(int x) { return original(x) + 1; }
__attribute__((section(".data.apart"))) int placed_zero;
__attribute__((section(".bss.apart"))) int placed_reserved[100];
__attribute__((section(".rodata.apart"))) const int placed_constant = 6;

#pragma clang section bss = "zeros" data = "ones" rodata = "fixed"
int zero_by_pragma = 0, one_by_pragma = 1;
const int fixed_by_pragma = 2;
#pragma clang section bss = "" data = "" rodata = ""
extern int __start_zeros[], __start_ones[], __start_fixed[];

static struct ring { struct ring *next; char tag; } ring[2] = {{&ring[1], 'a'}, {ring, 'b'}};
struct __attribute__((packed)) { char tag; int *odd; } packed = {1, &exported[2]};
int *pointers[] = {numbers + 3, exported + 1, (int *)((char *)numbers - 4000), absent_numbers, (int *)16};
uintptr_t as_number = (uintptr_t)&numbers[1] + 1;
const char *const words[] = {"suffix" + 3, (const char[]){"literal"}};

int main(void) {
    tentative[1] = 12;
    printf("%d\n", library_report() == (void *)overridden);
    printf("%d %d %d %d\n", overridden_number, referred(), protected(), !!dlsym(RTLD_DEFAULT, "concealed"));
    printf("%d %d %d\n", absent ? absent() : -1, absent_numbers == 0, &absent_hidden == 0);
    OPAQUE(same_numbers)[1]++;
    printf("%d %d %d %d\n", aliased(1), weakly_aliased(2), renamed(3), OPAQUE(numbers)[1]);
    printf("%d %d %d %d\n", indirect(4), local_indirect(5), OPAQUE(&local_indirect)(6), library_indirect(7));
    int sum = 0;
    for (const struct entry *entry = __start_entries; entry < __stop_entries; entry++)
        sum += entry->run(entry->name[0]);
    printf("%d %d\n", sum, placed(placed_zero + placed_reserved[99] + *OPAQUE(&placed_constant)));
    printf("%d %d\n", (int)(OPAQUE((uintptr_t)placed) % 512), (int)(OPAQUE((uintptr_t)aligned_tentative) % 256));
    printf("%c %d %d %d %d %p %p %s %s\n", OPAQUE(ring)->next->next->tag, *packed.odd, pointers[0][-1], *pointers[1],
           pointers[2][1000], pointers[3], pointers[4], OPAQUE(words)[0], OPAQUE(words)[1]);
    printf("%d %d %d\n", OPAQUE(__start_zeros) == &zero_by_pragma, OPAQUE(__start_ones) == &one_by_pragma,
           OPAQUE(__start_fixed) == &fixed_by_pragma);

    // The compiler leaves these as expressions.
    uintptr_t here = OPAQUE((uintptr_t)numbers), there = OPAQUE((uintptr_t)exported);
    printf("%d ", (uintptr_t)numbers - (uintptr_t)exported == here - there);
    printf("%d ", (int)(uintptr_t)&numbers[1] == (int)(here + 4));
    printf("%d ", (unsigned char)(uintptr_t)exported == (there & 255));
    printf("%d ", ((uintptr_t)numbers ^ (uintptr_t)exported ^ 5) == (here ^ there ^ 5));
    printf("%d ", -(uintptr_t)numbers == -here);
    printf("%d ", (uintptr_t)numbers + 0x123456789a - here == 0x123456789a);
    printf("%d ", (uintptr_t)((char *)numbers - 0x7fff0000) + 0x7fff0000 == here);
    printf("%d\n", as_number - here == 5);
}
