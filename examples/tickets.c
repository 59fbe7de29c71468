// Hands out numbered tickets.
#include <stdatomic.h>
#include <stdio.h>

static _Atomic unsigned char next = 1;

unsigned take(void) { return atomic_fetch_add(&next, 1); }

int main(void) {
    take();
    printf("ticket %u\n", take());
}
