// A driver for `loongasm verify`, around a small encoder. Put calls of your own in `encode`.
//
//   cc examples/driver.c -o driver && loongasm verify -- ./driver
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum outcome { ENCODED, REJECT, UNSUPPORTED };

static enum outcome encode(const char *mnemonic, const long long *op, uint32_t *word) {
    if (!strcmp(mnemonic, "sub.d")) {
        *word = 0x00118000 | op[2] << 10 | op[1] << 5 | op[0];
    } else if (!strcmp(mnemonic, "ll.w")) {
        if (op[2] < -32768 || op[2] > 32764 || op[2] % 4) return REJECT;
        *word = 0x20000000 | (op[2] / 4 & 0x3fff) << 10 | op[1] << 5 | op[0];
    } else if (!strcmp(mnemonic, "amadd_db.w")) {
        if (op[0] && (op[0] == op[1] || op[0] == op[2])) return REJECT;
        *word = 0x386a0000 | op[1] << 10 | op[2] << 5 | op[0];
    } else {
        return UNSUPPORTED;
    }
    return ENCODED;
}

int main(void) {
    char line[256], mnemonic[64];
    while (fgets(line, sizeof line, stdin)) {
        long long op[4] = {0};
        uint32_t word;
        if (sscanf(line, "%63s %lld %lld %lld %lld", mnemonic, op, op + 1, op + 2, op + 3) < 1) return 1;
        switch (encode(mnemonic, op, &word)) {
        case ENCODED: printf("%08x\n", word); break;
        case REJECT: puts("reject"); break;
        case UNSUPPORTED: puts("unsupported"); break;
        }
    }
}
