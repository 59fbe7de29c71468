// A variable in each model, on each side of a library's border.
#define TLS(model) _Thread_local __attribute__((tls_model(model)))

struct aligned { _Alignas(64) char bytes[70]; };

extern _Thread_local long theirs_general, mine_general;
extern TLS("initial-exec") int theirs_initial;
extern _Thread_local struct aligned theirs_aligned;

long library_step(long by, double kept);
long *library_address(void);
