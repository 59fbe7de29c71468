// Damages the stack guard wherever the frame keeps it, and expects to hear of that.
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include "apart.h"

extern uintptr_t __stack_chk_guard;
static jmp_buf caught;
static int is_hostile;

void __stack_chk_fail(void) { longjmp(caught, 1); }

// Only a guard above the buffer is in the way of an overrun.
APART static void overrun(void *buffer, void *frame) {
    for (volatile uintptr_t *word = buffer; is_hostile && (void *)word < frame; word++)
        if (*word == __stack_chk_guard) *word ^= 0x100;
}

#define OVERRUN(buffer) overrun(buffer, __builtin_frame_address(0))
APART static double half(int x) { return x / 2.0; }
APART static double small(int x) { _Alignas(8) char buffer[16]; OVERRUN(buffer); return x; }
APART static double large(int x) { long buffer[9000]; OVERRUN(buffer); return x + 1; }
APART static double aligned(int x) { _Alignas(256) char buffer[40]; OVERRUN(buffer); return x + 2; }
APART static double growing(int x) { long buffer[x]; OVERRUN(buffer); return x + 3; }
APART static double scalar(int x) { long word = x; OVERRUN(&word); return word; }
APART static double tail(int x) { { long buffer[4]; OVERRUN(buffer); } return half(x); }

int main(void) {
    static double (*const victims[])(int) = {small, large, aligned, growing, scalar, tail};
    for (volatile int round = 0; round < 12; round++) {
        is_hostile = round % 2;
        if (setjmp(caught)) puts("caught");
        else printf("%g\n", victims[round / 2](round + 1));
    }
}
