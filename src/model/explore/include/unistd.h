/* Neither takes any time. */
#ifndef LOONGASM_UNISTD_H
#define LOONGASM_UNISTD_H
#include <loongasm-builtins.h>

#ifdef __cplusplus
extern "C" {
#endif

unsigned sleep(unsigned);
int usleep(unsigned);

#ifdef __cplusplus
}
#endif
#endif
