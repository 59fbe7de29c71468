// Compresses and restores some text, and prints the checksums of a known one.
#include <stdio.h>
#include <string.h>
#include "zlib.h"

static unsigned char text[100000], packed[100000], restored[100000];

int main(void) {
    for (size_t i = 0; i < sizeof text; i++) text[i] = "loongarch"[i * i / 7 % 9];
    uLongf packed_size = sizeof packed, restored_size = sizeof restored;
    if (compress2(packed, &packed_size, text, sizeof text, 9) != Z_OK) return 1;
    if (uncompress(restored, &restored_size, packed, packed_size) != Z_OK) return 1;
    if (restored_size != sizeof text || memcmp(text, restored, sizeof text)) return 1;
    printf("%08lx %08lx\n", crc32(0, (const Bytef *)"123456789", 9), adler32(1, (const Bytef *)"Wikipedia", 9));
    return 0;
}
