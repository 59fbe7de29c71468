// Arithmetic that heeds the rounding mode and the flags.
#include <fenv.h>
#include <math.h>
#include <stdio.h>

__attribute__((noinline)) static double in_mode(int mode, double a, double b) {
#pragma STDC FENV_ACCESS ON
    fesetround(mode);
    feclearexcept(FE_ALL_EXCEPT);
    double quotient = a / b;
    float narrow = quotient;
    int is_less = a < b;
    printf("%d %d ", fetestexcept(FE_ALL_EXCEPT) >> 16, is_less);
    double whole = rint(quotient);
    fesetround(FE_TONEAREST);
    return quotient + narrow + whole;
}

int main(void) {
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (int mode = 0; mode < 4; mode++) printf("%a\n", in_mode(modes[mode], 10, 3));
    printf("%a\n", in_mode(FE_TONEAREST, 1, 0));
    printf("%d\n", isnan(in_mode(FE_TONEAREST, NAN, 1)));
}
