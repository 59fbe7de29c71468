#include "tls.h"

_Thread_local long theirs_general = 100;
TLS("initial-exec") int theirs_initial = -7;
_Thread_local struct aligned theirs_aligned = {{1, 2, [69] = 3}};
static TLS("local-dynamic") short counts[3000];
__attribute__((visibility("hidden"))) _Thread_local const char *word = "thread";

// `by` and `kept` must outlive the calls of __tls_get_addr.
long library_step(long by, double kept) {
    counts[2999] += by, counts[by % 5]++, theirs_general += by, mine_general ^= by;
    return counts[2999] + counts[1] + theirs_initial-- + word[by % 6] + (long)(kept * by);
}

long *library_address(void) { return &theirs_general; }
