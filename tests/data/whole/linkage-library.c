#include <stdio.h>

int tentative[4];
int exported[4] = {1, 2, 3, 4};
int overridden_number = 2;
int overridden(void) { return 2; }

// The program has its own of these two, which this side must use if it can.
__attribute__((weak)) int replaceable(void) { return 3; }
__attribute__((weak)) int replaceable_number = 3;

__attribute__((visibility("protected"))) int protected_number = 4;
__attribute__((visibility("protected"))) int protected(void) { return protected_number; }
__attribute__((visibility("hidden"))) int concealed(void) { return 5; }

static int chosen(int x) { return x + 100; }
static int (*choose(void))(int) { return chosen; }
int library_indirect(int) __attribute__((ifunc("choose")));

__attribute__((constructor(150))) static void start(void) { puts("library starts"); }
__attribute__((destructor(150))) static void end(void) { puts("library ends"); }

void *library_report(void) {
    printf("%d %d %d %d %d\n", replaceable(), replaceable_number, protected(), concealed(), tentative[1]);
    return overridden;
}
