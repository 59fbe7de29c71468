#include <loongasm-builtins.h>
