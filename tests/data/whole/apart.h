// Keeps the optimiser from seeing through a function or a value.
#define APART __attribute__((noinline))
#define OPAQUE(value) ((volatile __typeof__(0, value)){value})
