// Checks what globals.ll defines.
#include <assert.h>
#include <stdio.h>
#include <string.h>

extern struct { signed char a; long b; short c; char *text, d[3]; __int128 e; float f; double g; } record;
extern struct __attribute__((packed)) { char a; int *b; short c; } packed;
extern int numbers[4], kept, second, *as_integer, count(void);
extern long zeros[100000], tentative;
extern char aligned, *const pointers[6];

int from_c, overridden = 1000;
int replaced(void) { return 2000; }

int main(void) {
    assert(record.a == -1 && record.b == 2 && record.c == 3 && !strcmp(record.text, "a\"\\\xff\n"));
    assert(record.d[2] == 'z' && record.e == -((__int128)1 << 64) - 1 && record.f == 0.1f && record.g == -1.5);
    assert(packed.a == 7 && packed.b == numbers && packed.c == 9 && numbers[1] == -2 && as_integer == numbers);
    assert(pointers[0] == (char *)&numbers[2] && pointers[1] + 4 == (char *)&from_c && !pointers[2]);
    assert(pointers[3] == (char *)count && !pointers[4] && pointers[5] == (char *)77);
    assert((long)&aligned % 4096 == 0 && aligned == 1 && (long)&tentative % 64 == 0 && kept == 5);
    assert(count() == 10 && from_c == 3220 && count() == 11 && second == 240);
    assert(zeros[0] == 0 && zeros[99999] == 8 && tentative == 9);
    puts("ok");
}
