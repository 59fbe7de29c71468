/* What <stdlib.h>, <string.h> and <errno.h> have of the functions that `loongasm explore` has built in. */
#ifndef LOONGASM_BUILTINS_H
#define LOONGASM_BUILTINS_H
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef long ssize_t;
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define EBUSY 16

__attribute__((noreturn)) void __assert_fail(const char *, const char *, unsigned, const char *);
__attribute__((noreturn)) void abort(void);
__attribute__((noreturn)) void exit(int);
__attribute__((noreturn)) void _Exit(int);

void *malloc(size_t);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
void *aligned_alloc(size_t, size_t);
int posix_memalign(void **, size_t, size_t);
void free(void *);

void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
int memcmp(const void *, const void *, size_t);
void *memchr(const void *, int, size_t);

#ifdef __cplusplus
}
#endif
#endif
