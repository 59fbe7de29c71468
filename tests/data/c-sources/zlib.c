// Compresses and restores some text in many ways, and prints checksums: those of a known text, and
// one of all that was compressed.
#include <stdio.h>
#include <string.h>
#include "zlib.h"

static unsigned char text[70000], packed[80000], restored[70000];
static uLong checksum;

// The streams get their room in small pieces, so they must stop and resume in every state.
static int round_trip(int level, int strategy, int window) {
    z_stream out = {.next_in = text, .avail_in = sizeof text, .next_out = packed};
    int status = deflateInit2(&out, level, Z_DEFLATED, window, 8, strategy);
    while (status == Z_OK) out.avail_out = 999, status = deflate(&out, Z_FINISH);
    if (status != Z_STREAM_END || deflateEnd(&out) != Z_OK) return 0;
    checksum = crc32_combine(checksum, crc32(0, packed, out.total_out), out.total_out);

    z_stream in = {.next_in = packed, .avail_in = out.total_out, .next_out = memset(restored, 0, sizeof restored)};
    status = inflateInit2(&in, window);
    while (status == Z_OK) in.avail_out = 700, status = inflate(&in, Z_NO_FLUSH);
    return status == Z_STREAM_END && inflateEnd(&in) == Z_OK && !memcmp(text, restored, sizeof text);
}

static int file_round_trip(void) {
    char line[40];
    gzFile file = gzopen("round-trip.gz", "wb");
    if (gzprintf(file, "%s %d %.2f\n", "line", -1, 0.25) <= 0 || gzclose(file) != Z_OK) return 0;
    file = gzopen("round-trip.gz", "rb");
    return gzgets(file, line, sizeof line) && !strcmp(line, "line -1 0.25\n") && gzclose(file) == Z_OK;
}

int main(void) {
    static const int ways[][3] = {
        {0, Z_DEFAULT_STRATEGY, 15}, {1, Z_DEFAULT_STRATEGY, 31}, {6, Z_FILTERED, -9}, {9, Z_DEFAULT_STRATEGY, 15},
        {6, Z_HUFFMAN_ONLY, 15}, {6, Z_RLE, 31}, {4, Z_FIXED, -12},
    };
    for (size_t i = 0; i < sizeof text; i++) text[i] = i % 5000 < 500 ? i * i * i >> 9 : "loongarch"[i * i / 7 % 9];
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (!round_trip(ways[i][0], ways[i][1], ways[i][2])) return 1;
    uLongf packed_size = sizeof packed, restored_size = sizeof restored;
    if (!file_round_trip() || compress(packed, &packed_size, text, sizeof text) != Z_OK) return 1;
    packed[packed_size / 2] ^= 1;
    if (uncompress(restored, &restored_size, packed, packed_size) == Z_OK) return 1;
    printf("%08lx %08lx %08lx\n", crc32(0, (const Bytef *)"123456789", 9), adler32(1, (const Bytef *)"Wikipedia", 9), checksum);
    return 0;
}
