// Runs the functions that random.h lists, and prints a digest of all that each one did.
#include <stdarg.h>
#include <stdio.h>

#include "reference.h"

static uint64_t digest;
u128 inputs[8], outputs[512], cells[4];

static void note_bytes(const void *at, int size) {
    for (int i = 0; i < size; i++) digest = (digest ^ ((const volatile uint8_t *)at)[i]) * 0x100000001b3;
}

void note(u128 x) { note_bytes(&x, 16); }

#include "random.h"

int main(void) {
    for (unsigned f = 0; f < sizeof functions / sizeof *functions; f++) {
        digest = 0;
        memset(outputs, 0, sizeof outputs);
        for (unsigned round = 0, state = 1; round < 12; round++) {
            for (int i = 0; i < 8; i++) {
                state = state * 1103515245 + 12345;
                inputs[i] = cells[i / 2] = edge((state >> 8) % EDGES, 8 << (state >> 20) % 5, 0) ^ -(u128)(state >> 31);
            }
            functions[f](cells);
            note_bytes(outputs, sizeof outputs);
            note_bytes(cells, sizeof cells);
        }
        printf("%lx\n", digest);
    }
}
