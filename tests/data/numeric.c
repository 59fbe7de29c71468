// Calls each function of numeric.ll on its share of `inputs`, and writes what it returns to `outputs`.
#include <stdio.h>

typedef unsigned __int128 u128;
extern u128 (*const functions[])(u128, u128, u128);
extern const int cases;

int main(void) {
    FILE *inputs = fopen("inputs", "rb"), *outputs = fopen("outputs", "wb");
    u128 in[3];
    for (int i = 0; fread(in, sizeof in, 1, inputs); i++) {
        u128 out = functions[i / cases](in[0], in[1], in[2]);
        fwrite(&out, sizeof out, 1, outputs);
    }
    return fclose(outputs);
}
