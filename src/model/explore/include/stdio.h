/* None of these prints anything. */
#ifndef LOONGASM_STDIO_H
#define LOONGASM_STDIO_H
#include <loongasm-builtins.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FILE FILE;
extern FILE *stdout, *stderr;
int printf(const char *, ...);
int fprintf(FILE *, const char *, ...);
int puts(const char *);
int fputs(const char *, FILE *);
int putchar(int);
int fflush(FILE *);

#ifdef __cplusplus
}
#endif
#endif
