/* C11's threads and mutexes. */
#ifndef LOONGASM_THREADS_H
#define LOONGASM_THREADS_H
#include <loongasm-builtins.h>

#ifdef __cplusplus
extern "C" {
#endif

#if !defined __cplusplus && __STDC_VERSION__ < 202311L
#define thread_local _Thread_local
#endif

typedef unsigned long thrd_t;
typedef int (*thrd_start_t)(void *);
typedef struct { long state[5]; } mtx_t;
enum { thrd_success, thrd_busy, thrd_error };
enum { mtx_plain, mtx_recursive, mtx_timed };

int thrd_create(thrd_t *, thrd_start_t, void *);
int thrd_join(thrd_t, int *);
int thrd_detach(thrd_t);
__attribute__((noreturn)) void thrd_exit(int);
thrd_t thrd_current(void);
int thrd_equal(thrd_t, thrd_t);
void thrd_yield(void);

int mtx_init(mtx_t *, int);
void mtx_destroy(mtx_t *);
int mtx_lock(mtx_t *);
int mtx_trylock(mtx_t *);
int mtx_unlock(mtx_t *);

#ifdef __cplusplus
}
#endif
#endif
