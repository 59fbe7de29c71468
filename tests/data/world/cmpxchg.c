// Calls the kernel's 32-bit cmpxchg with the value that is there, as the low half of a wider one.
#include <stdio.h>

unsigned k_cmpxchg_narrowed_u32(unsigned *p, unsigned long old, unsigned new);

int main(void) {
    unsigned cell = 5;
    unsigned found = k_cmpxchg_narrowed_u32(&cell, 1ul << 32 | 5, 6);
    printf("it expects 5, finds %u and leaves %u\n", found, cell);
}
