// loongasm: an assembler back end for LoongArch, built around its atomics. docs/c.md is the manual.
//
// - A function that can fail returns a loongasm_status. If it has failed and its last argument is not null, that
//   gets an error, which the caller frees with loongasm_error_free. Other outputs are then left alone.
// - A null pointer or a number that is out of range is an error. Any other pointer must be valid. Each *_free
//   takes null.
// - An array for output comes with its capacity. `count`, which may be null there, gets the number of items, also
//   if they do not fit.
// - There is no global state. Any thread may use a handle, and several may at once if all take it as const.
// - loongasm_emit_* has a function for each instruction, with the operands in the manual's order. A register is
//   its number, and an offset is in bytes.
// - Running out of memory aborts the process.

#ifndef LOONGASM_H
#define LOONGASM_H

// `scripts/header` generates this file.

#include <stddef.h>
#include <stdint.h>

// A role that has no register.
#define LOONGASM_NO_REGISTER -1

// A promise that the value, or the expected value, is sign-extended. That can save an instruction.
#define LOONGASM_OPERAND_SIGNED 1

// A promise that it is zero-extended.
#define LOONGASM_OPERAND_UNSIGNED 2

// Sign-extends the result. Without this or the next, its upper bits may be anything.
#define LOONGASM_RESULT_SIGNED 4

// Zero-extends the result.
#define LOONGASM_RESULT_UNSIGNED 8

// Lets the sequence overwrite the address register.
#define LOONGASM_CLOBBER_ADDRESS 16

// Lets a relaxed operation use plain AM*, with which an LA664 that lacks the firmware fix loses updates.
#define LOONGASM_NO_ERRATUM_WORKAROUND 32

// CF, PF, AF, ZF, SF and OF, as they lie in EFLAGS.
#define LOONGASM_X86_ALL_FLAGS 2261

// A place that needs no barrier.
#define LOONGASM_NO_BARRIER -1

// How a call went. Later releases may add errors.
typedef enum loongasm_status {
  LOONGASM_OK = 0,
  // A null pointer, or a number that stands for nothing.
  LOONGASM_ERROR_ARGUMENT = 1,
  // Text or bytes that do not parse.
  LOONGASM_ERROR_SYNTAX = 2,
  // Operands that an instruction or a sequence cannot take.
  LOONGASM_ERROR_OPERAND = 3,
  // Something that the CPU cannot do.
  LOONGASM_ERROR_MISSING_FEATURE = 4,
  // A label that is unbound, bound twice, another assembler's or out of reach.
  LOONGASM_ERROR_LABEL = 5,
  // A symbol, or code that needs `loongasm_code_link`.
  LOONGASM_ERROR_SYMBOL = 6,
  // Valid input that loongasm cannot handle.
  LOONGASM_ERROR_UNSUPPORTED = 7,
  // An atomic operation that needs libatomic on this CPU.
  LOONGASM_ERROR_NEEDS_LIBRARY_CALL = 8,
  // A buffer that is too small, a target that is too far, or input beyond a stated limit.
  LOONGASM_ERROR_LIMIT = 9,
  // A fault in loongasm itself.
  LOONGASM_ERROR_INTERNAL = 10,
} loongasm_status;

// What an operand is.
typedef enum loongasm_class {
  LOONGASM_CLASS_GPR,
  LOONGASM_CLASS_FPR,
  LOONGASM_CLASS_FCC,
  LOONGASM_CLASS_FCSR,
  LOONGASM_CLASS_VR,
  LOONGASM_CLASS_XR,
  LOONGASM_CLASS_SCR,
  LOONGASM_CLASS_IMMEDIATE,
} loongasm_class;

// What comes of giving two roles one register.
typedef enum loongasm_sharing {
  LOONGASM_SHARING_FREE,
  // It saves a move. With a `success` register it is costly instead.
  LOONGASM_SHARING_PREFERRED,
  // It takes a scratch register for each half of the result, and may take moves.
  LOONGASM_SHARING_COSTLY,
  LOONGASM_SHARING_FORBIDDEN,
} loongasm_sharing;

typedef enum loongasm_verdict {
  // The sequence could not be judged, so this is no pass.
  LOONGASM_VERDICT_UNSUPPORTED,
  LOONGASM_VERDICT_FAULTY,
  LOONGASM_VERDICT_OK,
} loongasm_verdict;

// The general registers. Those of any other class go by their numbers.
typedef enum loongasm_gpr {
  LOONGASM_ZERO,
  LOONGASM_RA,
  LOONGASM_TP,
  LOONGASM_SP,
  LOONGASM_A0,
  LOONGASM_A1,
  LOONGASM_A2,
  LOONGASM_A3,
  LOONGASM_A4,
  LOONGASM_A5,
  LOONGASM_A6,
  LOONGASM_A7,
  LOONGASM_T0,
  LOONGASM_T1,
  LOONGASM_T2,
  LOONGASM_T3,
  LOONGASM_T4,
  LOONGASM_T5,
  LOONGASM_T6,
  LOONGASM_T7,
  LOONGASM_T8,
  LOONGASM_R21,
  LOONGASM_FP,
  LOONGASM_S0,
  LOONGASM_S1,
  LOONGASM_S2,
  LOONGASM_S3,
  LOONGASM_S4,
  LOONGASM_S5,
  LOONGASM_S6,
  LOONGASM_S7,
  LOONGASM_S8,
} loongasm_gpr;

typedef enum loongasm_syntax {
  LOONGASM_SYNTAX_GNU,
  LOONGASM_SYNTAX_GO,
} loongasm_syntax;

// LLVM's atomic instructions, and from `LOONGASM_OP_XCHG` on, the operations of its `atomicrmw`.
typedef enum loongasm_operation {
  LOONGASM_OP_FENCE,
  LOONGASM_OP_LOAD,
  LOONGASM_OP_STORE,
  LOONGASM_OP_CMPXCHG,
  LOONGASM_OP_CMPXCHG_WEAK,
  LOONGASM_OP_XCHG,
  LOONGASM_OP_ADD,
  LOONGASM_OP_SUB,
  LOONGASM_OP_AND,
  LOONGASM_OP_NAND,
  LOONGASM_OP_OR,
  LOONGASM_OP_XOR,
  LOONGASM_OP_MAX,
  LOONGASM_OP_MIN,
  LOONGASM_OP_UMAX,
  LOONGASM_OP_UMIN,
  LOONGASM_OP_UINC_WRAP,
  LOONGASM_OP_UDEC_WRAP,
  LOONGASM_OP_USUB_COND,
  LOONGASM_OP_USUB_SAT,
  LOONGASM_OP_FADD,
  LOONGASM_OP_FSUB,
  LOONGASM_OP_FMAX,
  LOONGASM_OP_FMIN,
  LOONGASM_OP_FMAXIMUM,
  LOONGASM_OP_FMINIMUM,
} loongasm_operation;

typedef enum loongasm_ordering {
  LOONGASM_RELAXED,
  LOONGASM_ACQUIRE,
  LOONGASM_RELEASE,
  LOONGASM_ACQ_REL,
  LOONGASM_SEQ_CST,
} loongasm_ordering;

typedef enum loongasm_role {
  LOONGASM_ROLE_ADDRESS,
  LOONGASM_ROLE_VALUE,
  LOONGASM_ROLE_EXPECTED,
  LOONGASM_ROLE_RESULT,
  LOONGASM_ROLE_SUCCESS,
} loongasm_role;

typedef enum loongasm_x86_register {
  LOONGASM_X86_RAX,
  LOONGASM_X86_RCX,
  LOONGASM_X86_RDX,
  LOONGASM_X86_RBX,
  LOONGASM_X86_RSP,
  LOONGASM_X86_RBP,
  LOONGASM_X86_RSI,
  LOONGASM_X86_RDI,
  LOONGASM_X86_R8,
  LOONGASM_X86_R9,
  LOONGASM_X86_R10,
  LOONGASM_X86_R11,
  LOONGASM_X86_R12,
  LOONGASM_X86_R13,
  LOONGASM_X86_R14,
  LOONGASM_X86_R15,
} loongasm_x86_register;

// What an x86 instruction does to memory.
typedef enum loongasm_access {
  // A plain load. One instruction that reads and writes without LOCK is a load and then a store.
  LOONGASM_ACCESS_LOAD,
  LOONGASM_ACCESS_STORE,
  // An access that no other thread sees, or none.
  LOONGASM_ACCESS_PRIVATE,
  // A locked instruction or `mfence`, whose code is a full barrier on both sides.
  LOONGASM_ACCESS_LOCKED,
  LOONGASM_ACCESS_LFENCE,
  LOONGASM_ACCESS_SFENCE,
} loongasm_access;

// Builds code for one CPU.
//
// A function on it that takes no `error`, or is given null for that, keeps its first error for
// `loongasm_asm_finish`, so it is enough to check that one. A function that hands an error over appends nothing.
// A conditional branch that cannot reach its label is widened, which moves the code after it.
typedef struct loongasm_asm loongasm_asm;

// Machine code in which every branch is resolved.
typedef struct loongasm_code loongasm_code;

// The features that code may rely on. Whatever is made for a CPU keeps a copy of it.
typedef struct loongasm_cpu loongasm_cpu;

// What went wrong, where, and what would be valid.
typedef struct loongasm_error loongasm_error;

// The sequence for one atomic operation, not yet given its registers. It can be emitted many times.
typedef struct loongasm_lowering loongasm_lowering;

// What the checker found.
typedef struct loongasm_report loongasm_report;

// A decoded instruction. Its operands are in the manual's order, and a register is its number.
typedef struct loongasm_inst {
  char mnemonic[32];
  size_t operand_count;
  int64_t operands[4];
  enum loongasm_class classes[4];
} loongasm_inst;

// A place in the code of the assembler that made it.
typedef uint64_t loongasm_label;

// The registers of one atomic operation. Start from `loongasm_no_regs()`.
//
// Of each pair, the second is only for the high half of 128 bits. Float arithmetic has its value and its result
// in float registers. An output that has no register is not computed.
typedef struct loongasm_regs {
  int address;
  int value[2];
  int expected[2];
  // The old contents.
  int result[2];
  // 1 if a compare-exchange stored, else 0.
  int success;
  int float_scratch;
  int flag_scratch;
  const int *scratch;
  size_t scratch_count;
} loongasm_regs;

// What a register allocator must set aside for a sequence.
typedef struct loongasm_needs {
  // General scratch registers that are enough, however the outputs overlap the inputs.
  size_t scratch;
  // Those that are enough if the result has a register, and no sharing is costly.
  size_t least_scratch;
  // 0 or 1.
  size_t float_scratch;
  // 0 or 1.
  size_t flag_scratch;
  // The most bytes that the sequence has.
  size_t max_size;
} loongasm_needs;

// Where the guest's state is, and how to translate. Start from `loongasm_x86_defaults()`.
//
// It needs only the registers that the instructions use, and none may have two roles.
typedef struct loongasm_x86_options {
  // The host's register for each `loongasm_x86_register`.
  int guest[16];
  // The register that has the flags, laid out as in EFLAGS.
  int flags;
  int fs_base;
  int gs_base;
  // Seven are enough for any instruction.
  const int *scratch;
  size_t scratch_count;
  // The flags to compute, as in EFLAGS. The others keep their bits.
  uint32_t live_flags;
  // A bit for each `loongasm_x86_register` from which plain moves reach only memory that no other thread
  // accesses. Those get no barriers.
  uint32_t private_bases;
  // Unless this is 0, an atomic access may be anywhere within 8 aligned bytes, and any other goes to the
  // `crossing` of its translation. Otherwise one that is not aligned raises an exception.
  int unaligned;
} loongasm_x86_options;

// The code of one instruction. At each of its `loongasm_code_fault_offsets`, the guest is as it was.
typedef struct loongasm_x86_translation {
  uint64_t rip;
  // The length of the guest's instruction.
  size_t size;
  loongasm_label start;
  loongasm_label end;
  // `LOONGASM_NO_LABEL`, or a label that the caller must bind to its handler of an access that cannot be
  // atomic. The guest is as it was there. In a run, that handler must start with `dbar 0x10`.
  loongasm_label crossing;
} loongasm_x86_translation;

// What a function that makes a label returns on an error. No assembler takes it.
#define LOONGASM_NO_LABEL 18446744073709551615ull

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The message, which lasts as long as the error.
const char *loongasm_error_message(const struct loongasm_error *error);

void loongasm_error_free(struct loongasm_error *error);

// `name` is "generic", "la464", "la664", "la32r" or "la32s". `features` is null, or a list such as
// "+lamcas,-lsx".
enum loongasm_status loongasm_cpu_new(const char *name,
                                      const char *features,
                                      struct loongasm_cpu **cpu,
                                      struct loongasm_error **error);

// The CPU that this process runs on. It fails on any host but LoongArch Linux.
enum loongasm_status loongasm_cpu_host(struct loongasm_cpu **cpu, struct loongasm_error **error);

void loongasm_cpu_free(struct loongasm_cpu *cpu);

// The word of an instruction. Its operands are in the manual's order, and a register is its number.
enum loongasm_status loongasm_encode(const struct loongasm_cpu *cpu,
                                     const char *mnemonic,
                                     const int64_t *operands,
                                     size_t operand_count,
                                     uint32_t *word,
                                     struct loongasm_error **error);

// It fails with `LOONGASM_ERROR_SYNTAX` if the word is no instruction.
enum loongasm_status loongasm_decode(uint32_t word, struct loongasm_inst *inst, struct loongasm_error **error);

// The words of one line of text in a `loongasm_syntax`. A pseudo-instruction may have several.
enum loongasm_status loongasm_parse(const struct loongasm_cpu *cpu,
                                    int syntax,
                                    const char *line,
                                    uint32_t *words,
                                    size_t capacity,
                                    size_t *count,
                                    struct loongasm_error **error);

// The text of a word in a `loongasm_syntax`: an instruction, or else data. `count` includes the NUL.
enum loongasm_status loongasm_format(uint32_t word,
                                     int syntax,
                                     char *text,
                                     size_t capacity,
                                     size_t *count,
                                     struct loongasm_error **error);

void loongasm_code_free(struct loongasm_code *code);

// The instructions, which last as long as `code`. It fails if they depend on their address.
enum loongasm_status loongasm_code_words(const struct loongasm_code *code,
                                         const uint32_t **words,
                                         size_t *count,
                                         struct loongasm_error **error);

// What the code's address must be a multiple of.
enum loongasm_status loongasm_code_alignment(const struct loongasm_code *code,
                                             size_t *alignment,
                                             struct loongasm_error **error);

// How many bytes `loongasm_code_link` writes.
enum loongasm_status loongasm_code_size(const struct loongasm_code *code, size_t *size, struct loongasm_error **error);

// Writes the code to `buffer`, whose first byte will run at `address`. Before it runs, the caller must
// execute `dbar 0` and then `ibar 0`.
enum loongasm_status loongasm_code_link(const struct loongasm_code *code,
                                        uint64_t address,
                                        uint8_t *buffer,
                                        size_t capacity,
                                        size_t *count,
                                        struct loongasm_error **error);

// Where `label` ended up, in bytes.
enum loongasm_status loongasm_code_offset(const struct loongasm_code *code,
                                          loongasm_label label,
                                          size_t *offset,
                                          struct loongasm_error **error);

// The offsets of the instructions between two labels that access memory, and so can fault.
enum loongasm_status loongasm_code_fault_offsets(const struct loongasm_code *code,
                                                 loongasm_label from,
                                                 loongasm_label to,
                                                 size_t *offsets,
                                                 size_t capacity,
                                                 size_t *count,
                                                 struct loongasm_error **error);

enum loongasm_status loongasm_asm_new(const struct loongasm_cpu *cpu,
                                      struct loongasm_asm **a,
                                      struct loongasm_error **error);

void loongasm_asm_free(struct loongasm_asm *a);

// Resolves the branches, or fails with the first error. Either way the assembler is then empty, for the
// next function.
enum loongasm_status loongasm_asm_finish(struct loongasm_asm *a,
                                         struct loongasm_code **code,
                                         struct loongasm_error **error);

// A label to bind later.
loongasm_label loongasm_asm_label(struct loongasm_asm *a);

// A label that is bound to the next instruction.
loongasm_label loongasm_asm_here(struct loongasm_asm *a);

// Binds `label` to the next instruction.
enum loongasm_status loongasm_asm_bind(struct loongasm_asm *a, loongasm_label label);

// Where the next instruction goes, in bytes. If widening a branch would move that place,
// `loongasm_asm_finish` fails.
enum loongasm_status loongasm_asm_offset(struct loongasm_asm *a, size_t *offset);

// Pads with `nop` up to a multiple of `bytes`, a power of two.
enum loongasm_status loongasm_asm_align(struct loongasm_asm *a, uint32_t bytes);

// Emits an instruction unchecked.
enum loongasm_status loongasm_asm_word(struct loongasm_asm *a, uint32_t word);

// Emits bytes that are never run, and zeros up to the next word.
enum loongasm_status loongasm_asm_data(struct loongasm_asm *a, const uint8_t *bytes, size_t size);

// Emits a word with the distance in bytes from `base` to `target`.
enum loongasm_status loongasm_asm_data_distance(struct loongasm_asm *a, loongasm_label target, loongasm_label base);

// Emits 8 bytes with the address of `target`, so the code needs `loongasm_code_link`.
enum loongasm_status loongasm_asm_data_address(struct loongasm_asm *a, loongasm_label target);

// The label of a constant in the next pool. It is aligned to its size, up to 32 bytes.
loongasm_label loongasm_asm_literal(struct loongasm_asm *a, const uint8_t *bytes, size_t size);

// Sets `rd` to `value` by a load from the next pool.
enum loongasm_status loongasm_asm_load_literal(struct loongasm_asm *a, int rd, uint64_t value);

// As `loongasm_asm_load_literal`, from an aligned literal of its own that may be patched, whose label it
// returns.
loongasm_label loongasm_asm_patchable_literal(struct loongasm_asm *a, int rd, uint64_t value);

// Emits the literals so far, which no instruction may run into. The rest go at the end of the code.
enum loongasm_status loongasm_asm_pool(struct loongasm_asm *a);

// Jumps to `targets[index]`, and overwrites `scratch`. The caller must have checked the index.
enum loongasm_status loongasm_asm_jump_table(struct loongasm_asm *a,
                                             int index,
                                             int scratch,
                                             const loongasm_label *targets,
                                             size_t count);

// Calls `address`, wherever the code will run. It writes only `$ra`.
enum loongasm_status loongasm_asm_call_address(struct loongasm_asm *a, uint64_t address);

// Jumps to `address`, wherever the code will run, overwriting `scratch`.
enum loongasm_status loongasm_asm_jump_address(struct loongasm_asm *a, int scratch, uint64_t address);

// One `bl`, so the code needs `loongasm_code_link`, which fails if it cannot reach.
enum loongasm_status loongasm_asm_call_near_address(struct loongasm_asm *a, uint64_t address);

// One `b`, so the code needs `loongasm_code_link`, which fails if it cannot reach.
enum loongasm_status loongasm_asm_jump_near_address(struct loongasm_asm *a, uint64_t address);

// Sets `rd` to `value`, in one to four instructions.
enum loongasm_status loongasm_emit_li(struct loongasm_asm *a, int rd, int64_t value);

enum loongasm_status loongasm_emit_move(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_jr(struct loongasm_asm *a, int rj);

enum loongasm_status loongasm_emit_ret(struct loongasm_asm *a);

enum loongasm_status loongasm_emit_nop(struct loongasm_asm *a);

// An instruction that always traps. `code` is from 0 to 31.
enum loongasm_status loongasm_emit_ud(struct loongasm_asm *a, int code);

// No role has a register.
struct loongasm_regs loongasm_no_regs(void);

// Chooses the sequence for a `loongasm_operation` on `bits` bits, with a `loongasm_ordering`. Only a
// compare-exchange looks at `failure_ordering`. `flags` is 0, or a sum of `LOONGASM_OPERAND_SIGNED` and the like.
enum loongasm_status loongasm_lowering_new(const struct loongasm_cpu *cpu,
                                           int operation,
                                           unsigned int bits,
                                           int ordering,
                                           int failure_ordering,
                                           unsigned int flags,
                                           struct loongasm_lowering **lowering,
                                           struct loongasm_error **error);

void loongasm_lowering_free(struct loongasm_lowering *lowering);

enum loongasm_status loongasm_lowering_needs(const struct loongasm_lowering *lowering,
                                             struct loongasm_needs *needs,
                                             struct loongasm_error **error);

// Whether two of `loongasm_role` may share a register.
enum loongasm_status loongasm_lowering_sharing(const struct loongasm_lowering *lowering,
                                               int first,
                                               int second,
                                               enum loongasm_sharing *sharing,
                                               struct loongasm_error **error);

// Appends the sequence. It writes only its outputs and its scratch registers.
enum loongasm_status loongasm_lowering_emit(const struct loongasm_lowering *lowering,
                                            struct loongasm_asm *a,
                                            const struct loongasm_regs *regs,
                                            struct loongasm_error **error);

// Judges the values, the atomicity and the ordering of anyone's sequence, which runs from its first word to
// past its last. `LOONGASM_OK` says only that there is a report: see its verdict.
//
// `operation` is such as "atomicrmw add i8 seq_cst", "cmpxchg i64 acq_rel acquire" or "fence load-load".
// `registers` is such as "address=$s1,value=$s2,result=$s3,scratch=$t4+$t5". Narrow inputs have garbage above
// them, and every register but the outputs and the scratch ones must survive.
enum loongasm_status loongasm_check(const struct loongasm_cpu *cpu,
                                    const uint32_t *words,
                                    size_t count,
                                    const char *operation,
                                    const char *registers,
                                    struct loongasm_report **report,
                                    struct loongasm_error **error);

// Null has `LOONGASM_VERDICT_UNSUPPORTED`.
enum loongasm_verdict loongasm_report_verdict(const struct loongasm_report *report);

// The findings with their counter-examples, which last as long as the report.
const char *loongasm_report_text(const struct loongasm_report *report);

void loongasm_report_free(struct loongasm_report *report);

// No registers, every flag live, nothing private, and aligned atomics.
struct loongasm_x86_options loongasm_x86_defaults(void);

// Appends the code for the locked instruction, the `xchg` or the fence that `bytes` start with, which the
// guest has at `rip`.
enum loongasm_status loongasm_x86_translate(struct loongasm_asm *a,
                                            const struct loongasm_x86_options *options,
                                            const uint8_t *bytes,
                                            size_t size,
                                            uint64_t rip,
                                            struct loongasm_x86_translation *translation,
                                            struct loongasm_error **error);

// Appends the code for all of `bytes`: atomics, and plain moves of general registers, with the barriers of
// `loongasm_tso_place`. It gives a translation for each instruction, so a capacity of `size` is enough.
// Too small a capacity is an error like any other, which `a` keeps if `error` is null. Only the start of the first
// translation is a way into the code.
enum loongasm_status loongasm_x86_translate_run(struct loongasm_asm *a,
                                                const struct loongasm_x86_options *options,
                                                const uint8_t *bytes,
                                                size_t size,
                                                uint64_t rip,
                                                struct loongasm_x86_translation *translations,
                                                size_t capacity,
                                                size_t *count,
                                                struct loongasm_error **error);

// Places the fewest barriers that keep x86's order in a run of `loongasm_access`, such as a basic block. Any
// run may follow any other. `hints` has `count + 1` entries: the hint of the `dbar` before each access and of
// that at the end, or `LOONGASM_NO_BARRIER`.
enum loongasm_status loongasm_tso_place(const int *accesses, size_t count, int *hints, struct loongasm_error **error);

enum loongasm_status loongasm_emit_amswap_b(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amswap_h(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amswap_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amswap_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amswap_db_b(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amswap_db_h(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amswap_db_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amswap_db_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amcas_b(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amcas_h(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amcas_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amcas_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amcas_db_b(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amcas_db_h(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amcas_db_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amcas_db_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amadd_b(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amadd_h(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amadd_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amadd_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amadd_db_b(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amadd_db_h(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amadd_db_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amadd_db_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amand_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amand_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amand_db_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amand_db_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amor_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amor_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amor_db_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amor_db_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amxor_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amxor_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amxor_db_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_amxor_db_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammax_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammax_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammax_wu(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammax_du(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammax_db_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammax_db_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammax_db_wu(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammax_db_du(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammin_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammin_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammin_wu(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammin_du(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammin_db_w(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammin_db_d(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammin_db_wu(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ammin_db_du(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_ll_w(struct loongasm_asm *a, int rd, int rj, int64_t si14);

enum loongasm_status loongasm_emit_ll_d(struct loongasm_asm *a, int rd, int rj, int64_t si14);

enum loongasm_status loongasm_emit_llacq_w(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_llacq_d(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_sc_w(struct loongasm_asm *a, int rd, int rj, int64_t si14);

enum loongasm_status loongasm_emit_sc_d(struct loongasm_asm *a, int rd, int rj, int64_t si14);

enum loongasm_status loongasm_emit_sc_q(struct loongasm_asm *a, int rd, int rk, int rj);

enum loongasm_status loongasm_emit_screl_w(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_screl_d(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_dbar(struct loongasm_asm *a, int64_t hint);

enum loongasm_status loongasm_emit_ibar(struct loongasm_asm *a, int64_t hint);

enum loongasm_status loongasm_emit_alsl_w(struct loongasm_asm *a, int rd, int rj, int rk, int64_t sa2);

enum loongasm_status loongasm_emit_alsl_wu(struct loongasm_asm *a, int rd, int rj, int rk, int64_t sa2);

enum loongasm_status loongasm_emit_add_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_add_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_sub_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_sub_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_slt(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_sltu(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_nor(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_and(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_or(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_xor(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_orn(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_andn(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_mul_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_mulh_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_mulh_wu(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_mul_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_mulh_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_mulh_du(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_mulw_d_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_mulw_d_wu(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_div_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_mod_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_div_wu(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_mod_wu(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_div_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_mod_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_div_du(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_mod_du(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_alsl_d(struct loongasm_asm *a, int rd, int rj, int rk, int64_t sa2);

enum loongasm_status loongasm_emit_slti(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_sltui(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_addi_w(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_addi_d(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_lu52i_d(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_andi(struct loongasm_asm *a, int rd, int rj, int64_t ui12);

enum loongasm_status loongasm_emit_ori(struct loongasm_asm *a, int rd, int rj, int64_t ui12);

enum loongasm_status loongasm_emit_xori(struct loongasm_asm *a, int rd, int rj, int64_t ui12);

enum loongasm_status loongasm_emit_addu16i_d(struct loongasm_asm *a, int rd, int rj, int64_t si16);

enum loongasm_status loongasm_emit_lu12i_w(struct loongasm_asm *a, int rd, int64_t si20);

enum loongasm_status loongasm_emit_lu32i_d(struct loongasm_asm *a, int rd, int64_t si20);

enum loongasm_status loongasm_emit_pcaddi(struct loongasm_asm *a, int rd, loongasm_label target);

enum loongasm_status loongasm_emit_pcalau12i(struct loongasm_asm *a, int rd, int64_t si20);

enum loongasm_status loongasm_emit_pcaddu12i(struct loongasm_asm *a, int rd, int64_t si20);

enum loongasm_status loongasm_emit_pcaddu18i(struct loongasm_asm *a, int rd, int64_t si20);

enum loongasm_status loongasm_emit_sll_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_srl_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_sra_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_sll_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_srl_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_sra_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_rotr_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_rotr_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_slli_w(struct loongasm_asm *a, int rd, int rj, int64_t ui5);

enum loongasm_status loongasm_emit_slli_d(struct loongasm_asm *a, int rd, int rj, int64_t ui6);

enum loongasm_status loongasm_emit_srli_w(struct loongasm_asm *a, int rd, int rj, int64_t ui5);

enum loongasm_status loongasm_emit_srli_d(struct loongasm_asm *a, int rd, int rj, int64_t ui6);

enum loongasm_status loongasm_emit_srai_w(struct loongasm_asm *a, int rd, int rj, int64_t ui5);

enum loongasm_status loongasm_emit_srai_d(struct loongasm_asm *a, int rd, int rj, int64_t ui6);

enum loongasm_status loongasm_emit_rotri_w(struct loongasm_asm *a, int rd, int rj, int64_t ui5);

enum loongasm_status loongasm_emit_rotri_d(struct loongasm_asm *a, int rd, int rj, int64_t ui6);

enum loongasm_status loongasm_emit_clo_w(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_clz_w(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_cto_w(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_ctz_w(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_clo_d(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_clz_d(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_cto_d(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_ctz_d(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_revb_2h(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_revb_4h(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_revb_2w(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_revb_d(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_revh_2w(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_revh_d(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_bitrev_4b(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_bitrev_8b(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_bitrev_w(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_bitrev_d(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_ext_w_h(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_ext_w_b(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_bytepick_w(struct loongasm_asm *a, int rd, int rj, int rk, int64_t sa2);

enum loongasm_status loongasm_emit_bytepick_d(struct loongasm_asm *a, int rd, int rj, int rk, int64_t sa3);

enum loongasm_status loongasm_emit_maskeqz(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_masknez(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_bstrins_w(struct loongasm_asm *a, int rd, int rj, int64_t msbw, int64_t lsbw);

enum loongasm_status loongasm_emit_bstrpick_w(struct loongasm_asm *a, int rd, int rj, int64_t msbw, int64_t lsbw);

enum loongasm_status loongasm_emit_bstrins_d(struct loongasm_asm *a, int rd, int rj, int64_t msbd, int64_t lsbd);

enum loongasm_status loongasm_emit_bstrpick_d(struct loongasm_asm *a, int rd, int rj, int64_t msbd, int64_t lsbd);

enum loongasm_status loongasm_emit_beqz(struct loongasm_asm *a, int rj, loongasm_label target);

enum loongasm_status loongasm_emit_bnez(struct loongasm_asm *a, int rj, loongasm_label target);

enum loongasm_status loongasm_emit_jirl(struct loongasm_asm *a, int rd, int rj, int64_t offs16);

enum loongasm_status loongasm_emit_b(struct loongasm_asm *a, loongasm_label target);

enum loongasm_status loongasm_emit_bl(struct loongasm_asm *a, loongasm_label target);

enum loongasm_status loongasm_emit_beq(struct loongasm_asm *a, int rj, int rd, loongasm_label target);

enum loongasm_status loongasm_emit_bne(struct loongasm_asm *a, int rj, int rd, loongasm_label target);

enum loongasm_status loongasm_emit_blt(struct loongasm_asm *a, int rj, int rd, loongasm_label target);

enum loongasm_status loongasm_emit_bge(struct loongasm_asm *a, int rj, int rd, loongasm_label target);

enum loongasm_status loongasm_emit_bltu(struct loongasm_asm *a, int rj, int rd, loongasm_label target);

enum loongasm_status loongasm_emit_bgeu(struct loongasm_asm *a, int rj, int rd, loongasm_label target);

enum loongasm_status loongasm_emit_ldptr_w(struct loongasm_asm *a, int rd, int rj, int64_t si14);

enum loongasm_status loongasm_emit_stptr_w(struct loongasm_asm *a, int rd, int rj, int64_t si14);

enum loongasm_status loongasm_emit_ldptr_d(struct loongasm_asm *a, int rd, int rj, int64_t si14);

enum loongasm_status loongasm_emit_stptr_d(struct loongasm_asm *a, int rd, int rj, int64_t si14);

enum loongasm_status loongasm_emit_ld_b(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_ld_h(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_ld_w(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_ld_d(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_st_b(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_st_h(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_st_w(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_st_d(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_ld_bu(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_ld_hu(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_ld_wu(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_preld(struct loongasm_asm *a, int64_t hint, int rj, int64_t si12);

enum loongasm_status loongasm_emit_ldx_b(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_ldx_h(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_ldx_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_ldx_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_stx_b(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_stx_h(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_stx_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_stx_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_ldx_bu(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_ldx_hu(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_ldx_wu(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_preldx(struct loongasm_asm *a, int64_t hint, int rj, int rk);

enum loongasm_status loongasm_emit_asrtle_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_asrtgt_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_ldgt_b(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_ldgt_h(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_ldgt_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_ldgt_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_ldle_b(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_ldle_h(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_ldle_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_ldle_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_stgt_b(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_stgt_h(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_stgt_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_stgt_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_stle_b(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_stle_h(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_stle_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_stle_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_crc_w_b_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_crc_w_h_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_crc_w_w_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_crc_w_d_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_crcc_w_b_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_crcc_w_h_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_crcc_w_w_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_crcc_w_d_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_rdtimel_w(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_rdtimeh_w(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_rdtime_d(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_cpucfg(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_break(struct loongasm_asm *a, int64_t code);

enum loongasm_status loongasm_emit_dbcl(struct loongasm_asm *a, int64_t code);

enum loongasm_status loongasm_emit_syscall(struct loongasm_asm *a, int64_t code);

enum loongasm_status loongasm_emit_fadd_s(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fadd_d(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fsub_s(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fsub_d(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fmul_s(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fmul_d(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fdiv_s(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fdiv_d(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fmax_s(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fmax_d(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fmin_s(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fmin_d(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fmaxa_s(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fmaxa_d(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fmina_s(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fmina_d(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fscaleb_s(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fscaleb_d(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fcopysign_s(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fcopysign_d(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_fabs_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_fabs_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_fneg_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_fneg_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_flogb_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_flogb_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_fclass_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_fclass_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_fsqrt_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_fsqrt_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_frecip_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_frecip_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_frsqrt_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_frsqrt_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_frecipe_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_frecipe_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_frsqrte_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_frsqrte_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_fmadd_s(struct loongasm_asm *a, int fd, int fj, int fk, int fa);

enum loongasm_status loongasm_emit_fmadd_d(struct loongasm_asm *a, int fd, int fj, int fk, int fa);

enum loongasm_status loongasm_emit_fmsub_s(struct loongasm_asm *a, int fd, int fj, int fk, int fa);

enum loongasm_status loongasm_emit_fmsub_d(struct loongasm_asm *a, int fd, int fj, int fk, int fa);

enum loongasm_status loongasm_emit_fnmadd_s(struct loongasm_asm *a, int fd, int fj, int fk, int fa);

enum loongasm_status loongasm_emit_fnmadd_d(struct loongasm_asm *a, int fd, int fj, int fk, int fa);

enum loongasm_status loongasm_emit_fnmsub_s(struct loongasm_asm *a, int fd, int fj, int fk, int fa);

enum loongasm_status loongasm_emit_fnmsub_d(struct loongasm_asm *a, int fd, int fj, int fk, int fa);

enum loongasm_status loongasm_emit_fcmp_caf_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_saf_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_clt_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_slt_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_ceq_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_seq_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cle_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sle_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cun_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sun_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cult_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sult_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cueq_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sueq_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cule_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sule_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cne_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sne_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cor_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sor_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cune_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sune_s(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_caf_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_saf_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_clt_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_slt_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_ceq_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_seq_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cle_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sle_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cun_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sun_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cult_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sult_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cueq_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sueq_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cule_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sule_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cne_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sne_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cor_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sor_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_cune_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcmp_sune_d(struct loongasm_asm *a, int cd, int fj, int fk);

enum loongasm_status loongasm_emit_fcvt_s_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_fcvt_d_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrm_w_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrm_w_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrm_l_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrm_l_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrp_w_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrp_w_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrp_l_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrp_l_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrz_w_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrz_w_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrz_l_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrz_l_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrne_w_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrne_w_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrne_l_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftintrne_l_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftint_w_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftint_w_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftint_l_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ftint_l_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ffint_s_w(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ffint_s_l(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ffint_d_w(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_ffint_d_l(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_frint_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_frint_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_fmov_s(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_fmov_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_movgr2fr_w(struct loongasm_asm *a, int fd, int rj);

enum loongasm_status loongasm_emit_movgr2fr_d(struct loongasm_asm *a, int fd, int rj);

enum loongasm_status loongasm_emit_movgr2frh_w(struct loongasm_asm *a, int fd, int rj);

enum loongasm_status loongasm_emit_movfr2gr_s(struct loongasm_asm *a, int rd, int fj);

enum loongasm_status loongasm_emit_movfr2gr_d(struct loongasm_asm *a, int rd, int fj);

enum loongasm_status loongasm_emit_movfrh2gr_s(struct loongasm_asm *a, int rd, int fj);

enum loongasm_status loongasm_emit_movgr2fcsr(struct loongasm_asm *a, int fcsr, int rj);

enum loongasm_status loongasm_emit_movfcsr2gr(struct loongasm_asm *a, int rd, int fcsr);

enum loongasm_status loongasm_emit_movfr2cf(struct loongasm_asm *a, int cd, int fj);

enum loongasm_status loongasm_emit_movcf2fr(struct loongasm_asm *a, int fd, int cj);

enum loongasm_status loongasm_emit_movgr2cf(struct loongasm_asm *a, int cd, int rj);

enum loongasm_status loongasm_emit_movcf2gr(struct loongasm_asm *a, int rd, int cj);

enum loongasm_status loongasm_emit_fsel(struct loongasm_asm *a, int fd, int fj, int fk, int ca);

enum loongasm_status loongasm_emit_bceqz(struct loongasm_asm *a, int cj, loongasm_label target);

enum loongasm_status loongasm_emit_bcnez(struct loongasm_asm *a, int cj, loongasm_label target);

enum loongasm_status loongasm_emit_fld_s(struct loongasm_asm *a, int fd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_fst_s(struct loongasm_asm *a, int fd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_fld_d(struct loongasm_asm *a, int fd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_fst_d(struct loongasm_asm *a, int fd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_fldx_s(struct loongasm_asm *a, int fd, int rj, int rk);

enum loongasm_status loongasm_emit_fldx_d(struct loongasm_asm *a, int fd, int rj, int rk);

enum loongasm_status loongasm_emit_fstx_s(struct loongasm_asm *a, int fd, int rj, int rk);

enum loongasm_status loongasm_emit_fstx_d(struct loongasm_asm *a, int fd, int rj, int rk);

enum loongasm_status loongasm_emit_fldgt_s(struct loongasm_asm *a, int fd, int rj, int rk);

enum loongasm_status loongasm_emit_fldgt_d(struct loongasm_asm *a, int fd, int rj, int rk);

enum loongasm_status loongasm_emit_fldle_s(struct loongasm_asm *a, int fd, int rj, int rk);

enum loongasm_status loongasm_emit_fldle_d(struct loongasm_asm *a, int fd, int rj, int rk);

enum loongasm_status loongasm_emit_fstgt_s(struct loongasm_asm *a, int fd, int rj, int rk);

enum loongasm_status loongasm_emit_fstgt_d(struct loongasm_asm *a, int fd, int rj, int rk);

enum loongasm_status loongasm_emit_fstle_s(struct loongasm_asm *a, int fd, int rj, int rk);

enum loongasm_status loongasm_emit_fstle_d(struct loongasm_asm *a, int fd, int rj, int rk);

enum loongasm_status loongasm_emit_csrrd(struct loongasm_asm *a, int rd, int64_t csr_num);

enum loongasm_status loongasm_emit_csrxchg(struct loongasm_asm *a, int rd, int rj, int64_t csr_num);

enum loongasm_status loongasm_emit_csrwr(struct loongasm_asm *a, int rd, int64_t csr_num);

enum loongasm_status loongasm_emit_cacop(struct loongasm_asm *a, int64_t code, int rj, int64_t si12);

enum loongasm_status loongasm_emit_lddir(struct loongasm_asm *a, int rd, int rj, int64_t level);

enum loongasm_status loongasm_emit_ldpte(struct loongasm_asm *a, int rj, int64_t seq);

enum loongasm_status loongasm_emit_iocsrrd_b(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_iocsrrd_h(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_iocsrrd_w(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_iocsrrd_d(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_iocsrwr_b(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_iocsrwr_h(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_iocsrwr_w(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_iocsrwr_d(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_tlbclr(struct loongasm_asm *a);

enum loongasm_status loongasm_emit_tlbflush(struct loongasm_asm *a);

enum loongasm_status loongasm_emit_tlbsrch(struct loongasm_asm *a);

enum loongasm_status loongasm_emit_tlbrd(struct loongasm_asm *a);

enum loongasm_status loongasm_emit_tlbwr(struct loongasm_asm *a);

enum loongasm_status loongasm_emit_tlbfill(struct loongasm_asm *a);

enum loongasm_status loongasm_emit_ertn(struct loongasm_asm *a);

enum loongasm_status loongasm_emit_idle(struct loongasm_asm *a, int64_t level);

enum loongasm_status loongasm_emit_invtlb(struct loongasm_asm *a, int64_t op, int rj, int rk);

enum loongasm_status loongasm_emit_vld(struct loongasm_asm *a, int vd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_vst(struct loongasm_asm *a, int vd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_vldrepl_d(struct loongasm_asm *a, int vd, int rj, int64_t si9);

enum loongasm_status loongasm_emit_vldrepl_w(struct loongasm_asm *a, int vd, int rj, int64_t si10);

enum loongasm_status loongasm_emit_vldrepl_h(struct loongasm_asm *a, int vd, int rj, int64_t si11);

enum loongasm_status loongasm_emit_vldrepl_b(struct loongasm_asm *a, int vd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_vstelm_d(struct loongasm_asm *a, int vd, int rj, int64_t si8, int64_t idx);

enum loongasm_status loongasm_emit_vstelm_w(struct loongasm_asm *a, int vd, int rj, int64_t si8, int64_t idx);

enum loongasm_status loongasm_emit_vstelm_h(struct loongasm_asm *a, int vd, int rj, int64_t si8, int64_t idx);

enum loongasm_status loongasm_emit_vstelm_b(struct loongasm_asm *a, int vd, int rj, int64_t si8, int64_t idx);

enum loongasm_status loongasm_emit_vldx(struct loongasm_asm *a, int vd, int rj, int rk);

enum loongasm_status loongasm_emit_vstx(struct loongasm_asm *a, int vd, int rj, int rk);

enum loongasm_status loongasm_emit_vfmadd_s(struct loongasm_asm *a, int vd, int vj, int vk, int va);

enum loongasm_status loongasm_emit_vfmadd_d(struct loongasm_asm *a, int vd, int vj, int vk, int va);

enum loongasm_status loongasm_emit_vfmsub_s(struct loongasm_asm *a, int vd, int vj, int vk, int va);

enum loongasm_status loongasm_emit_vfmsub_d(struct loongasm_asm *a, int vd, int vj, int vk, int va);

enum loongasm_status loongasm_emit_vfnmadd_s(struct loongasm_asm *a, int vd, int vj, int vk, int va);

enum loongasm_status loongasm_emit_vfnmadd_d(struct loongasm_asm *a, int vd, int vj, int vk, int va);

enum loongasm_status loongasm_emit_vfnmsub_s(struct loongasm_asm *a, int vd, int vj, int vk, int va);

enum loongasm_status loongasm_emit_vfnmsub_d(struct loongasm_asm *a, int vd, int vj, int vk, int va);

enum loongasm_status loongasm_emit_vfcmp_caf_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_saf_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_clt_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_slt_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_ceq_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_seq_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cle_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sle_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cun_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sun_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cult_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sult_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cueq_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sueq_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cule_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sule_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cne_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sne_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cor_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sor_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cune_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sune_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_caf_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_saf_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_clt_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_slt_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_ceq_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_seq_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cle_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sle_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cun_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sun_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cult_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sult_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cueq_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sueq_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cule_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sule_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cne_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sne_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cor_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sor_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_cune_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcmp_sune_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfadd_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfadd_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfsub_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfsub_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfmul_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfmul_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfdiv_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfdiv_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfmax_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfmax_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfmin_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfmin_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfmaxa_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfmaxa_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfmina_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfmina_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcvt_h_s(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfcvt_s_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vffint_s_l(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vftint_w_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vftintrm_w_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vftintrp_w_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vftintrz_w_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vftintrne_w_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vflogb_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vflogb_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfclass_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfclass_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfsqrt_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfsqrt_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrecip_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrecip_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrsqrt_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrsqrt_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrecipe_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrecipe_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrsqrte_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrsqrte_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrint_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrint_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrintrm_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrintrm_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrintrp_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrintrp_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrintrz_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrintrz_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrintrne_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfrintrne_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfcvtl_s_h(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfcvth_s_h(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfcvtl_d_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vfcvth_d_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vffint_s_w(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vffint_s_wu(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vffint_d_l(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vffint_d_lu(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vffintl_d_w(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vffinth_d_w(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftint_w_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftint_l_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrm_w_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrm_l_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrp_w_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrp_l_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrz_w_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrz_l_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrne_w_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrne_l_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftint_wu_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftint_lu_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrz_wu_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrz_lu_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintl_l_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftinth_l_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrml_l_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrmh_l_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrpl_l_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrph_l_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrzl_l_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrzh_l_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrnel_l_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vftintrneh_l_s(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vbitsel_v(struct loongasm_asm *a, int vd, int vj, int vk, int va);

enum loongasm_status loongasm_emit_vshuf_b(struct loongasm_asm *a, int vd, int vj, int vk, int va);

enum loongasm_status loongasm_emit_vseq_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vseq_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vseq_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vseq_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsle_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsle_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsle_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsle_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsle_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsle_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsle_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsle_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vslt_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vslt_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vslt_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vslt_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vslt_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vslt_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vslt_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vslt_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vadd_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vadd_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vadd_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vadd_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsub_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsub_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsub_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsub_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwev_h_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwev_w_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwev_d_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwev_q_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwev_h_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwev_w_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwev_d_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwev_q_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwod_h_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwod_w_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwod_d_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwod_q_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwod_h_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwod_w_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwod_d_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwod_q_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwev_h_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwev_w_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwev_d_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwev_q_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwev_h_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwev_w_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwev_d_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwev_q_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwod_h_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwod_w_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwod_d_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwod_q_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwod_h_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwod_w_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwod_d_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsubwod_q_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwev_h_bu_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwev_w_hu_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwev_d_wu_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwev_q_du_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwod_h_bu_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwod_w_hu_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwod_d_wu_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vaddwod_q_du_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsadd_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsadd_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsadd_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsadd_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssub_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssub_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssub_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssub_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsadd_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsadd_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsadd_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsadd_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssub_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssub_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssub_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssub_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhaddw_h_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhaddw_w_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhaddw_d_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhaddw_q_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhsubw_h_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhsubw_w_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhsubw_d_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhsubw_q_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhaddw_hu_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhaddw_wu_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhaddw_du_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhaddw_qu_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhsubw_hu_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhsubw_wu_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhsubw_du_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vhsubw_qu_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vadda_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vadda_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vadda_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vadda_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vabsd_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vabsd_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vabsd_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vabsd_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vabsd_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vabsd_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vabsd_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vabsd_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavg_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavg_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavg_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavg_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavg_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavg_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavg_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavg_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavgr_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavgr_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavgr_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavgr_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavgr_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavgr_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavgr_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vavgr_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmax_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmax_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmax_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmax_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmin_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmin_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmin_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmin_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmax_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmax_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmax_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmax_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmin_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmin_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmin_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmin_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmul_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmul_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmul_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmul_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmuh_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmuh_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmuh_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmuh_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmuh_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmuh_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmuh_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmuh_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwev_h_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwev_w_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwev_d_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwev_q_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwod_h_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwod_w_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwod_d_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwod_q_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwev_h_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwev_w_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwev_d_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwev_q_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwod_h_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwod_w_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwod_d_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwod_q_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwev_h_bu_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwev_w_hu_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwev_d_wu_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwev_q_du_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwod_h_bu_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwod_w_hu_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwod_d_wu_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmulwod_q_du_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmadd_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmadd_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmadd_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmadd_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmsub_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmsub_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmsub_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmsub_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwev_h_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwev_w_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwev_d_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwev_q_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwod_h_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwod_w_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwod_d_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwod_q_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwev_h_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwev_w_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwev_d_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwev_q_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwod_h_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwod_w_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwod_d_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwod_q_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwev_h_bu_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwev_w_hu_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwev_d_wu_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwev_q_du_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwod_h_bu_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwod_w_hu_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwod_d_wu_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmaddwod_q_du_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vdiv_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vdiv_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vdiv_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vdiv_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmod_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmod_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmod_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmod_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vdiv_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vdiv_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vdiv_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vdiv_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmod_bu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmod_hu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmod_wu(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vmod_du(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsll_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsll_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsll_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsll_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrl_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrl_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrl_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrl_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsra_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsra_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsra_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsra_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vrotr_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vrotr_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vrotr_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vrotr_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrlr_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrlr_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrlr_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrlr_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrar_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrar_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrar_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrar_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrln_b_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrln_h_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrln_w_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsran_b_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsran_h_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsran_w_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrlrn_b_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrlrn_h_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrlrn_w_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrarn_b_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrarn_h_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsrarn_w_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrln_b_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrln_h_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrln_w_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssran_b_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssran_h_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssran_w_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrlrn_b_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrlrn_h_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrlrn_w_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrarn_b_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrarn_h_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrarn_w_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrln_bu_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrln_hu_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrln_wu_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssran_bu_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssran_hu_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssran_wu_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrlrn_bu_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrlrn_hu_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrlrn_wu_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrarn_bu_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrarn_hu_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vssrarn_wu_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vbitclr_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vbitclr_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vbitclr_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vbitclr_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vbitset_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vbitset_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vbitset_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vbitset_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vbitrev_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vbitrev_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vbitrev_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vbitrev_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpackev_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpackev_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpackev_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpackev_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpackod_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpackod_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpackod_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpackod_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vilvl_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vilvl_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vilvl_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vilvl_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vilvh_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vilvh_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vilvh_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vilvh_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpickev_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpickev_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpickev_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpickev_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpickod_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpickod_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpickod_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vpickod_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vreplve_b(struct loongasm_asm *a, int vd, int vj, int rk);

enum loongasm_status loongasm_emit_vreplve_h(struct loongasm_asm *a, int vd, int vj, int rk);

enum loongasm_status loongasm_emit_vreplve_w(struct loongasm_asm *a, int vd, int vj, int rk);

enum loongasm_status loongasm_emit_vreplve_d(struct loongasm_asm *a, int vd, int vj, int rk);

enum loongasm_status loongasm_emit_vand_v(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vor_v(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vxor_v(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vnor_v(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vandn_v(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vorn_v(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfrstp_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vfrstp_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vadd_q(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsub_q(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsigncov_b(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsigncov_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsigncov_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vsigncov_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vshuf_h(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vshuf_w(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vshuf_d(struct loongasm_asm *a, int vd, int vj, int vk);

enum loongasm_status loongasm_emit_vseqi_b(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vseqi_h(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vseqi_w(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vseqi_d(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vslei_b(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vslei_h(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vslei_w(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vslei_d(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vslei_bu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vslei_hu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vslei_wu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vslei_du(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vslti_b(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vslti_h(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vslti_w(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vslti_d(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vslti_bu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vslti_hu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vslti_wu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vslti_du(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vaddi_bu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vaddi_hu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vaddi_wu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vaddi_du(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsubi_bu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsubi_hu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsubi_wu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsubi_du(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vbsll_v(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vbsrl_v(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vmaxi_b(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vmaxi_h(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vmaxi_w(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vmaxi_d(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vmini_b(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vmini_h(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vmini_w(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vmini_d(struct loongasm_asm *a, int vd, int vj, int64_t si5);

enum loongasm_status loongasm_emit_vmaxi_bu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vmaxi_hu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vmaxi_wu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vmaxi_du(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vmini_bu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vmini_hu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vmini_wu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vmini_du(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vfrstpi_b(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vfrstpi_h(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vclo_b(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vclo_h(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vclo_w(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vclo_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vclz_b(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vclz_h(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vclz_w(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vclz_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vpcnt_b(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vpcnt_h(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vpcnt_w(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vpcnt_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vneg_b(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vneg_h(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vneg_w(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vneg_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vmskltz_b(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vmskltz_h(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vmskltz_w(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vmskltz_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vmskgez_b(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vmsknz_b(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vseteqz_v(struct loongasm_asm *a, int cd, int vj);

enum loongasm_status loongasm_emit_vsetnez_v(struct loongasm_asm *a, int cd, int vj);

enum loongasm_status loongasm_emit_vsetanyeqz_b(struct loongasm_asm *a, int cd, int vj);

enum loongasm_status loongasm_emit_vsetanyeqz_h(struct loongasm_asm *a, int cd, int vj);

enum loongasm_status loongasm_emit_vsetanyeqz_w(struct loongasm_asm *a, int cd, int vj);

enum loongasm_status loongasm_emit_vsetanyeqz_d(struct loongasm_asm *a, int cd, int vj);

enum loongasm_status loongasm_emit_vsetallnez_b(struct loongasm_asm *a, int cd, int vj);

enum loongasm_status loongasm_emit_vsetallnez_h(struct loongasm_asm *a, int cd, int vj);

enum loongasm_status loongasm_emit_vsetallnez_w(struct loongasm_asm *a, int cd, int vj);

enum loongasm_status loongasm_emit_vsetallnez_d(struct loongasm_asm *a, int cd, int vj);

enum loongasm_status loongasm_emit_vexth_h_b(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vexth_w_h(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vexth_d_w(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vexth_q_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vexth_hu_bu(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vexth_wu_hu(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vexth_du_wu(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vexth_qu_du(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vreplgr2vr_b(struct loongasm_asm *a, int vd, int rj);

enum loongasm_status loongasm_emit_vreplgr2vr_h(struct loongasm_asm *a, int vd, int rj);

enum loongasm_status loongasm_emit_vreplgr2vr_w(struct loongasm_asm *a, int vd, int rj);

enum loongasm_status loongasm_emit_vreplgr2vr_d(struct loongasm_asm *a, int vd, int rj);

enum loongasm_status loongasm_emit_vrotri_b(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vrotri_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vrotri_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vrotri_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vsrlri_b(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vsrlri_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vsrlri_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsrlri_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vsrari_b(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vsrari_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vsrari_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsrari_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vinsgr2vr_b(struct loongasm_asm *a, int vd, int rj, int64_t ui4);

enum loongasm_status loongasm_emit_vinsgr2vr_h(struct loongasm_asm *a, int vd, int rj, int64_t ui3);

enum loongasm_status loongasm_emit_vinsgr2vr_w(struct loongasm_asm *a, int vd, int rj, int64_t ui2);

enum loongasm_status loongasm_emit_vinsgr2vr_d(struct loongasm_asm *a, int vd, int rj, int64_t ui1);

enum loongasm_status loongasm_emit_vpickve2gr_b(struct loongasm_asm *a, int rd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vpickve2gr_h(struct loongasm_asm *a, int rd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vpickve2gr_w(struct loongasm_asm *a, int rd, int vj, int64_t ui2);

enum loongasm_status loongasm_emit_vpickve2gr_d(struct loongasm_asm *a, int rd, int vj, int64_t ui1);

enum loongasm_status loongasm_emit_vpickve2gr_bu(struct loongasm_asm *a, int rd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vpickve2gr_hu(struct loongasm_asm *a, int rd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vpickve2gr_wu(struct loongasm_asm *a, int rd, int vj, int64_t ui2);

enum loongasm_status loongasm_emit_vpickve2gr_du(struct loongasm_asm *a, int rd, int vj, int64_t ui1);

enum loongasm_status loongasm_emit_vreplvei_b(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vreplvei_h(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vreplvei_w(struct loongasm_asm *a, int vd, int vj, int64_t ui2);

enum loongasm_status loongasm_emit_vreplvei_d(struct loongasm_asm *a, int vd, int vj, int64_t ui1);

enum loongasm_status loongasm_emit_vsllwil_h_b(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vsllwil_w_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vsllwil_d_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vextl_q_d(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vsllwil_hu_bu(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vsllwil_wu_hu(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vsllwil_du_wu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vextl_qu_du(struct loongasm_asm *a, int vd, int vj);

enum loongasm_status loongasm_emit_vbitclri_b(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vbitclri_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vbitclri_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vbitclri_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vbitseti_b(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vbitseti_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vbitseti_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vbitseti_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vbitrevi_b(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vbitrevi_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vbitrevi_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vbitrevi_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vsat_b(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vsat_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vsat_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsat_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vsat_bu(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vsat_hu(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vsat_wu(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsat_du(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vslli_b(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vslli_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vslli_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vslli_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vsrli_b(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vsrli_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vsrli_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsrli_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vsrai_b(struct loongasm_asm *a, int vd, int vj, int64_t ui3);

enum loongasm_status loongasm_emit_vsrai_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vsrai_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsrai_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vsrlni_b_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vsrlni_h_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsrlni_w_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vsrlni_d_q(struct loongasm_asm *a, int vd, int vj, int64_t ui7);

enum loongasm_status loongasm_emit_vsrlrni_b_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vsrlrni_h_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsrlrni_w_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vsrlrni_d_q(struct loongasm_asm *a, int vd, int vj, int64_t ui7);

enum loongasm_status loongasm_emit_vssrlni_b_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vssrlni_h_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vssrlni_w_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vssrlni_d_q(struct loongasm_asm *a, int vd, int vj, int64_t ui7);

enum loongasm_status loongasm_emit_vssrlni_bu_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vssrlni_hu_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vssrlni_wu_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vssrlni_du_q(struct loongasm_asm *a, int vd, int vj, int64_t ui7);

enum loongasm_status loongasm_emit_vssrlrni_b_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vssrlrni_h_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vssrlrni_w_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vssrlrni_d_q(struct loongasm_asm *a, int vd, int vj, int64_t ui7);

enum loongasm_status loongasm_emit_vssrlrni_bu_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vssrlrni_hu_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vssrlrni_wu_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vssrlrni_du_q(struct loongasm_asm *a, int vd, int vj, int64_t ui7);

enum loongasm_status loongasm_emit_vsrani_b_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vsrani_h_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsrani_w_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vsrani_d_q(struct loongasm_asm *a, int vd, int vj, int64_t ui7);

enum loongasm_status loongasm_emit_vsrarni_b_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vsrarni_h_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vsrarni_w_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vsrarni_d_q(struct loongasm_asm *a, int vd, int vj, int64_t ui7);

enum loongasm_status loongasm_emit_vssrani_b_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vssrani_h_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vssrani_w_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vssrani_d_q(struct loongasm_asm *a, int vd, int vj, int64_t ui7);

enum loongasm_status loongasm_emit_vssrani_bu_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vssrani_hu_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vssrani_wu_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vssrani_du_q(struct loongasm_asm *a, int vd, int vj, int64_t ui7);

enum loongasm_status loongasm_emit_vssrarni_b_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vssrarni_h_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vssrarni_w_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vssrarni_d_q(struct loongasm_asm *a, int vd, int vj, int64_t ui7);

enum loongasm_status loongasm_emit_vssrarni_bu_h(struct loongasm_asm *a, int vd, int vj, int64_t ui4);

enum loongasm_status loongasm_emit_vssrarni_hu_w(struct loongasm_asm *a, int vd, int vj, int64_t ui5);

enum loongasm_status loongasm_emit_vssrarni_wu_d(struct loongasm_asm *a, int vd, int vj, int64_t ui6);

enum loongasm_status loongasm_emit_vssrarni_du_q(struct loongasm_asm *a, int vd, int vj, int64_t ui7);

enum loongasm_status loongasm_emit_vextrins_d(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_vextrins_w(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_vextrins_h(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_vextrins_b(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_vshuf4i_b(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_vshuf4i_h(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_vshuf4i_w(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_vshuf4i_d(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_vbitseli_b(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_vandi_b(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_vori_b(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_vxori_b(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_vnori_b(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_vldi(struct loongasm_asm *a, int vd, int64_t i13);

enum loongasm_status loongasm_emit_vpermi_w(struct loongasm_asm *a, int vd, int vj, int64_t ui8);

enum loongasm_status loongasm_emit_xvld(struct loongasm_asm *a, int xd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_xvst(struct loongasm_asm *a, int xd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_xvldrepl_d(struct loongasm_asm *a, int xd, int rj, int64_t si9);

enum loongasm_status loongasm_emit_xvldrepl_w(struct loongasm_asm *a, int xd, int rj, int64_t si10);

enum loongasm_status loongasm_emit_xvldrepl_h(struct loongasm_asm *a, int xd, int rj, int64_t si11);

enum loongasm_status loongasm_emit_xvldrepl_b(struct loongasm_asm *a, int xd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_xvstelm_d(struct loongasm_asm *a, int xd, int rj, int64_t si8, int64_t idx);

enum loongasm_status loongasm_emit_xvstelm_w(struct loongasm_asm *a, int xd, int rj, int64_t si8, int64_t idx);

enum loongasm_status loongasm_emit_xvstelm_h(struct loongasm_asm *a, int xd, int rj, int64_t si8, int64_t idx);

enum loongasm_status loongasm_emit_xvstelm_b(struct loongasm_asm *a, int xd, int rj, int64_t si8, int64_t idx);

enum loongasm_status loongasm_emit_xvldx(struct loongasm_asm *a, int xd, int rj, int rk);

enum loongasm_status loongasm_emit_xvstx(struct loongasm_asm *a, int xd, int rj, int rk);

enum loongasm_status loongasm_emit_xvfmadd_s(struct loongasm_asm *a, int xd, int xj, int xk, int xa);

enum loongasm_status loongasm_emit_xvfmadd_d(struct loongasm_asm *a, int xd, int xj, int xk, int xa);

enum loongasm_status loongasm_emit_xvfmsub_s(struct loongasm_asm *a, int xd, int xj, int xk, int xa);

enum loongasm_status loongasm_emit_xvfmsub_d(struct loongasm_asm *a, int xd, int xj, int xk, int xa);

enum loongasm_status loongasm_emit_xvfnmadd_s(struct loongasm_asm *a, int xd, int xj, int xk, int xa);

enum loongasm_status loongasm_emit_xvfnmadd_d(struct loongasm_asm *a, int xd, int xj, int xk, int xa);

enum loongasm_status loongasm_emit_xvfnmsub_s(struct loongasm_asm *a, int xd, int xj, int xk, int xa);

enum loongasm_status loongasm_emit_xvfnmsub_d(struct loongasm_asm *a, int xd, int xj, int xk, int xa);

enum loongasm_status loongasm_emit_xvfcmp_caf_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_saf_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_clt_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_slt_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_ceq_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_seq_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cle_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sle_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cun_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sun_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cult_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sult_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cueq_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sueq_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cule_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sule_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cne_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sne_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cor_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sor_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cune_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sune_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_caf_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_saf_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_clt_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_slt_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_ceq_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_seq_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cle_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sle_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cun_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sun_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cult_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sult_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cueq_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sueq_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cule_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sule_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cne_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sne_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cor_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sor_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_cune_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcmp_sune_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfadd_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfadd_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfsub_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfsub_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfmul_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfmul_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfdiv_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfdiv_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfmax_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfmax_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfmin_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfmin_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfmaxa_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfmaxa_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfmina_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfmina_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcvt_h_s(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfcvt_s_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvffint_s_l(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvftint_w_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvftintrm_w_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvftintrp_w_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvftintrz_w_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvftintrne_w_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvflogb_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvflogb_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfclass_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfclass_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfsqrt_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfsqrt_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrecip_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrecip_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrsqrt_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrsqrt_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrecipe_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrecipe_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrsqrte_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrsqrte_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrint_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrint_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrintrm_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrintrm_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrintrp_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrintrp_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrintrz_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrintrz_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrintrne_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfrintrne_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfcvtl_s_h(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfcvth_s_h(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfcvtl_d_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvfcvth_d_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvffint_s_w(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvffint_s_wu(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvffint_d_l(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvffint_d_lu(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvffintl_d_w(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvffinth_d_w(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftint_w_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftint_l_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrm_w_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrm_l_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrp_w_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrp_l_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrz_w_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrz_l_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrne_w_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrne_l_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftint_wu_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftint_lu_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrz_wu_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrz_lu_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintl_l_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftinth_l_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrml_l_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrmh_l_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrpl_l_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrph_l_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrzl_l_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrzh_l_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrnel_l_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvftintrneh_l_s(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvbitsel_v(struct loongasm_asm *a, int xd, int xj, int xk, int xa);

enum loongasm_status loongasm_emit_xvshuf_b(struct loongasm_asm *a, int xd, int xj, int xk, int xa);

enum loongasm_status loongasm_emit_xvseq_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvseq_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvseq_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvseq_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsle_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsle_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsle_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsle_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsle_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsle_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsle_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsle_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvslt_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvslt_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvslt_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvslt_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvslt_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvslt_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvslt_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvslt_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvadd_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvadd_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvadd_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvadd_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsub_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsub_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsub_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsub_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwev_h_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwev_w_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwev_d_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwev_q_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwev_h_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwev_w_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwev_d_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwev_q_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwod_h_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwod_w_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwod_d_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwod_q_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwod_h_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwod_w_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwod_d_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwod_q_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwev_h_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwev_w_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwev_d_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwev_q_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwev_h_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwev_w_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwev_d_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwev_q_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwod_h_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwod_w_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwod_d_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwod_q_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwod_h_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwod_w_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwod_d_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsubwod_q_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwev_h_bu_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwev_w_hu_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwev_d_wu_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwev_q_du_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwod_h_bu_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwod_w_hu_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwod_d_wu_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvaddwod_q_du_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsadd_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsadd_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsadd_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsadd_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssub_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssub_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssub_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssub_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsadd_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsadd_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsadd_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsadd_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssub_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssub_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssub_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssub_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhaddw_h_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhaddw_w_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhaddw_d_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhaddw_q_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhsubw_h_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhsubw_w_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhsubw_d_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhsubw_q_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhaddw_hu_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhaddw_wu_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhaddw_du_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhaddw_qu_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhsubw_hu_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhsubw_wu_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhsubw_du_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvhsubw_qu_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvadda_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvadda_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvadda_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvadda_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvabsd_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvabsd_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvabsd_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvabsd_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvabsd_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvabsd_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvabsd_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvabsd_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavg_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavg_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavg_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavg_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavg_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavg_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavg_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavg_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavgr_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavgr_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavgr_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavgr_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavgr_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavgr_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavgr_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvavgr_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmax_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmax_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmax_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmax_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmin_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmin_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmin_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmin_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmax_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmax_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmax_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmax_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmin_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmin_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmin_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmin_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmul_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmul_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmul_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmul_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmuh_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmuh_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmuh_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmuh_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmuh_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmuh_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmuh_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmuh_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwev_h_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwev_w_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwev_d_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwev_q_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwod_h_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwod_w_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwod_d_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwod_q_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwev_h_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwev_w_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwev_d_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwev_q_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwod_h_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwod_w_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwod_d_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwod_q_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwev_h_bu_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwev_w_hu_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwev_d_wu_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwev_q_du_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwod_h_bu_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwod_w_hu_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwod_d_wu_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmulwod_q_du_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmadd_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmadd_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmadd_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmadd_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmsub_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmsub_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmsub_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmsub_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwev_h_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwev_w_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwev_d_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwev_q_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwod_h_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwod_w_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwod_d_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwod_q_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwev_h_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwev_w_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwev_d_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwev_q_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwod_h_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwod_w_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwod_d_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwod_q_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwev_h_bu_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwev_w_hu_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwev_d_wu_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwev_q_du_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwod_h_bu_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwod_w_hu_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwod_d_wu_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmaddwod_q_du_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvdiv_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvdiv_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvdiv_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvdiv_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmod_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmod_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmod_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmod_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvdiv_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvdiv_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvdiv_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvdiv_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmod_bu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmod_hu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmod_wu(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvmod_du(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsll_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsll_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsll_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsll_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrl_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrl_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrl_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrl_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsra_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsra_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsra_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsra_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvrotr_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvrotr_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvrotr_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvrotr_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrlr_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrlr_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrlr_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrlr_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrar_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrar_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrar_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrar_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrln_b_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrln_h_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrln_w_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsran_b_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsran_h_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsran_w_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrlrn_b_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrlrn_h_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrlrn_w_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrarn_b_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrarn_h_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsrarn_w_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrln_b_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrln_h_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrln_w_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssran_b_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssran_h_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssran_w_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrlrn_b_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrlrn_h_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrlrn_w_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrarn_b_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrarn_h_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrarn_w_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrln_bu_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrln_hu_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrln_wu_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssran_bu_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssran_hu_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssran_wu_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrlrn_bu_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrlrn_hu_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrlrn_wu_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrarn_bu_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrarn_hu_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvssrarn_wu_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvbitclr_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvbitclr_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvbitclr_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvbitclr_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvbitset_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvbitset_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvbitset_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvbitset_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvbitrev_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvbitrev_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvbitrev_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvbitrev_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpackev_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpackev_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpackev_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpackev_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpackod_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpackod_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpackod_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpackod_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvilvl_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvilvl_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvilvl_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvilvl_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvilvh_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvilvh_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvilvh_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvilvh_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpickev_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpickev_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpickev_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpickev_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpickod_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpickod_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpickod_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvpickod_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvreplve_b(struct loongasm_asm *a, int xd, int xj, int rk);

enum loongasm_status loongasm_emit_xvreplve_h(struct loongasm_asm *a, int xd, int xj, int rk);

enum loongasm_status loongasm_emit_xvreplve_w(struct loongasm_asm *a, int xd, int xj, int rk);

enum loongasm_status loongasm_emit_xvreplve_d(struct loongasm_asm *a, int xd, int xj, int rk);

enum loongasm_status loongasm_emit_xvand_v(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvor_v(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvxor_v(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvnor_v(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvandn_v(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvorn_v(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfrstp_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvfrstp_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvadd_q(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsub_q(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsigncov_b(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsigncov_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsigncov_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvsigncov_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvshuf_h(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvshuf_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvshuf_d(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvperm_w(struct loongasm_asm *a, int xd, int xj, int xk);

enum loongasm_status loongasm_emit_xvseqi_b(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvseqi_h(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvseqi_w(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvseqi_d(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvslei_b(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvslei_h(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvslei_w(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvslei_d(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvslei_bu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvslei_hu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvslei_wu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvslei_du(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvslti_b(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvslti_h(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvslti_w(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvslti_d(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvslti_bu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvslti_hu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvslti_wu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvslti_du(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvaddi_bu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvaddi_hu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvaddi_wu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvaddi_du(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsubi_bu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsubi_hu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsubi_wu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsubi_du(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvbsll_v(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvbsrl_v(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvmaxi_b(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvmaxi_h(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvmaxi_w(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvmaxi_d(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvmini_b(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvmini_h(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvmini_w(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvmini_d(struct loongasm_asm *a, int xd, int xj, int64_t si5);

enum loongasm_status loongasm_emit_xvmaxi_bu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvmaxi_hu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvmaxi_wu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvmaxi_du(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvmini_bu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvmini_hu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvmini_wu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvmini_du(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvfrstpi_b(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvfrstpi_h(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvclo_b(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvclo_h(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvclo_w(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvclo_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvclz_b(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvclz_h(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvclz_w(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvclz_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvpcnt_b(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvpcnt_h(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvpcnt_w(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvpcnt_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvneg_b(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvneg_h(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvneg_w(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvneg_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvmskltz_b(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvmskltz_h(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvmskltz_w(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvmskltz_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvmskgez_b(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvmsknz_b(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvseteqz_v(struct loongasm_asm *a, int cd, int xj);

enum loongasm_status loongasm_emit_xvsetnez_v(struct loongasm_asm *a, int cd, int xj);

enum loongasm_status loongasm_emit_xvsetanyeqz_b(struct loongasm_asm *a, int cd, int xj);

enum loongasm_status loongasm_emit_xvsetanyeqz_h(struct loongasm_asm *a, int cd, int xj);

enum loongasm_status loongasm_emit_xvsetanyeqz_w(struct loongasm_asm *a, int cd, int xj);

enum loongasm_status loongasm_emit_xvsetanyeqz_d(struct loongasm_asm *a, int cd, int xj);

enum loongasm_status loongasm_emit_xvsetallnez_b(struct loongasm_asm *a, int cd, int xj);

enum loongasm_status loongasm_emit_xvsetallnez_h(struct loongasm_asm *a, int cd, int xj);

enum loongasm_status loongasm_emit_xvsetallnez_w(struct loongasm_asm *a, int cd, int xj);

enum loongasm_status loongasm_emit_xvsetallnez_d(struct loongasm_asm *a, int cd, int xj);

enum loongasm_status loongasm_emit_xvexth_h_b(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvexth_w_h(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvexth_d_w(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvexth_q_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvexth_hu_bu(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvexth_wu_hu(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvexth_du_wu(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvexth_qu_du(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvreplgr2vr_b(struct loongasm_asm *a, int xd, int rj);

enum loongasm_status loongasm_emit_xvreplgr2vr_h(struct loongasm_asm *a, int xd, int rj);

enum loongasm_status loongasm_emit_xvreplgr2vr_w(struct loongasm_asm *a, int xd, int rj);

enum loongasm_status loongasm_emit_xvreplgr2vr_d(struct loongasm_asm *a, int xd, int rj);

enum loongasm_status loongasm_emit_vext2xv_h_b(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_vext2xv_w_b(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_vext2xv_d_b(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_vext2xv_w_h(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_vext2xv_d_h(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_vext2xv_d_w(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_vext2xv_hu_bu(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_vext2xv_wu_bu(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_vext2xv_du_bu(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_vext2xv_wu_hu(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_vext2xv_du_hu(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_vext2xv_du_wu(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvhseli_d(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvrotri_b(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvrotri_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvrotri_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvrotri_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvsrlri_b(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvsrlri_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvsrlri_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsrlri_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvsrari_b(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvsrari_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvsrari_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsrari_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvinsgr2vr_w(struct loongasm_asm *a, int xd, int rj, int64_t ui3);

enum loongasm_status loongasm_emit_xvinsgr2vr_d(struct loongasm_asm *a, int xd, int rj, int64_t ui2);

enum loongasm_status loongasm_emit_xvpickve2gr_w(struct loongasm_asm *a, int rd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvpickve2gr_d(struct loongasm_asm *a, int rd, int xj, int64_t ui2);

enum loongasm_status loongasm_emit_xvpickve2gr_wu(struct loongasm_asm *a, int rd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvpickve2gr_du(struct loongasm_asm *a, int rd, int xj, int64_t ui2);

enum loongasm_status loongasm_emit_xvrepl128vei_b(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvrepl128vei_h(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvrepl128vei_w(struct loongasm_asm *a, int xd, int xj, int64_t ui2);

enum loongasm_status loongasm_emit_xvrepl128vei_d(struct loongasm_asm *a, int xd, int xj, int64_t ui1);

enum loongasm_status loongasm_emit_xvinsve0_w(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvinsve0_d(struct loongasm_asm *a, int xd, int xj, int64_t ui2);

enum loongasm_status loongasm_emit_xvpickve_w(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvpickve_d(struct loongasm_asm *a, int xd, int xj, int64_t ui2);

enum loongasm_status loongasm_emit_xvreplve0_b(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvreplve0_h(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvreplve0_w(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvreplve0_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvreplve0_q(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvsllwil_h_b(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvsllwil_w_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvsllwil_d_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvextl_q_d(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvsllwil_hu_bu(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvsllwil_wu_hu(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvsllwil_du_wu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvextl_qu_du(struct loongasm_asm *a, int xd, int xj);

enum loongasm_status loongasm_emit_xvbitclri_b(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvbitclri_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvbitclri_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvbitclri_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvbitseti_b(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvbitseti_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvbitseti_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvbitseti_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvbitrevi_b(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvbitrevi_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvbitrevi_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvbitrevi_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvsat_b(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvsat_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvsat_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsat_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvsat_bu(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvsat_hu(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvsat_wu(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsat_du(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvslli_b(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvslli_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvslli_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvslli_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvsrli_b(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvsrli_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvsrli_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsrli_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvsrai_b(struct loongasm_asm *a, int xd, int xj, int64_t ui3);

enum loongasm_status loongasm_emit_xvsrai_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvsrai_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsrai_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvsrlni_b_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvsrlni_h_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsrlni_w_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvsrlni_d_q(struct loongasm_asm *a, int xd, int xj, int64_t ui7);

enum loongasm_status loongasm_emit_xvsrlrni_b_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvsrlrni_h_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsrlrni_w_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvsrlrni_d_q(struct loongasm_asm *a, int xd, int xj, int64_t ui7);

enum loongasm_status loongasm_emit_xvssrlni_b_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvssrlni_h_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvssrlni_w_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvssrlni_d_q(struct loongasm_asm *a, int xd, int xj, int64_t ui7);

enum loongasm_status loongasm_emit_xvssrlni_bu_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvssrlni_hu_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvssrlni_wu_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvssrlni_du_q(struct loongasm_asm *a, int xd, int xj, int64_t ui7);

enum loongasm_status loongasm_emit_xvssrlrni_b_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvssrlrni_h_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvssrlrni_w_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvssrlrni_d_q(struct loongasm_asm *a, int xd, int xj, int64_t ui7);

enum loongasm_status loongasm_emit_xvssrlrni_bu_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvssrlrni_hu_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvssrlrni_wu_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvssrlrni_du_q(struct loongasm_asm *a, int xd, int xj, int64_t ui7);

enum loongasm_status loongasm_emit_xvsrani_b_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvsrani_h_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsrani_w_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvsrani_d_q(struct loongasm_asm *a, int xd, int xj, int64_t ui7);

enum loongasm_status loongasm_emit_xvsrarni_b_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvsrarni_h_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvsrarni_w_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvsrarni_d_q(struct loongasm_asm *a, int xd, int xj, int64_t ui7);

enum loongasm_status loongasm_emit_xvssrani_b_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvssrani_h_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvssrani_w_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvssrani_d_q(struct loongasm_asm *a, int xd, int xj, int64_t ui7);

enum loongasm_status loongasm_emit_xvssrani_bu_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvssrani_hu_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvssrani_wu_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvssrani_du_q(struct loongasm_asm *a, int xd, int xj, int64_t ui7);

enum loongasm_status loongasm_emit_xvssrarni_b_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvssrarni_h_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvssrarni_w_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvssrarni_d_q(struct loongasm_asm *a, int xd, int xj, int64_t ui7);

enum loongasm_status loongasm_emit_xvssrarni_bu_h(struct loongasm_asm *a, int xd, int xj, int64_t ui4);

enum loongasm_status loongasm_emit_xvssrarni_hu_w(struct loongasm_asm *a, int xd, int xj, int64_t ui5);

enum loongasm_status loongasm_emit_xvssrarni_wu_d(struct loongasm_asm *a, int xd, int xj, int64_t ui6);

enum loongasm_status loongasm_emit_xvssrarni_du_q(struct loongasm_asm *a, int xd, int xj, int64_t ui7);

enum loongasm_status loongasm_emit_xvextrins_d(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvextrins_w(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvextrins_h(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvextrins_b(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvshuf4i_b(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvshuf4i_h(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvshuf4i_w(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvshuf4i_d(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvbitseli_b(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvandi_b(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvori_b(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvxori_b(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvnori_b(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvldi(struct loongasm_asm *a, int xd, int64_t i13);

enum loongasm_status loongasm_emit_xvpermi_w(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvpermi_d(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_xvpermi_q(struct loongasm_asm *a, int xd, int xj, int64_t ui8);

enum loongasm_status loongasm_emit_movgr2scr(struct loongasm_asm *a, int sd, int rj);

enum loongasm_status loongasm_emit_movscr2gr(struct loongasm_asm *a, int rd, int sj);

enum loongasm_status loongasm_emit_x86mttop(struct loongasm_asm *a, int64_t ui3);

enum loongasm_status loongasm_emit_x86mftop(struct loongasm_asm *a, int rd);

enum loongasm_status loongasm_emit_setx86loope(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_setx86loopne(struct loongasm_asm *a, int rd, int rj);

enum loongasm_status loongasm_emit_x86inc_b(struct loongasm_asm *a, int rj);

enum loongasm_status loongasm_emit_x86inc_h(struct loongasm_asm *a, int rj);

enum loongasm_status loongasm_emit_x86inc_w(struct loongasm_asm *a, int rj);

enum loongasm_status loongasm_emit_x86inc_d(struct loongasm_asm *a, int rj);

enum loongasm_status loongasm_emit_x86dec_b(struct loongasm_asm *a, int rj);

enum loongasm_status loongasm_emit_x86dec_h(struct loongasm_asm *a, int rj);

enum loongasm_status loongasm_emit_x86dec_w(struct loongasm_asm *a, int rj);

enum loongasm_status loongasm_emit_x86dec_d(struct loongasm_asm *a, int rj);

enum loongasm_status loongasm_emit_x86settm(struct loongasm_asm *a);

enum loongasm_status loongasm_emit_x86inctop(struct loongasm_asm *a);

enum loongasm_status loongasm_emit_x86clrtm(struct loongasm_asm *a);

enum loongasm_status loongasm_emit_x86dectop(struct loongasm_asm *a);

enum loongasm_status loongasm_emit_rotr_b(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_rotr_h(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_addu12i_w(struct loongasm_asm *a, int rd, int rj, int64_t si5);

enum loongasm_status loongasm_emit_addu12i_d(struct loongasm_asm *a, int rd, int rj, int64_t si5);

enum loongasm_status loongasm_emit_adc_b(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_adc_h(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_adc_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_adc_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_sbc_b(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_sbc_h(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_sbc_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_sbc_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_rcr_b(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_rcr_h(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_rcr_w(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_rcr_d(struct loongasm_asm *a, int rd, int rj, int rk);

enum loongasm_status loongasm_emit_armmove(struct loongasm_asm *a, int rd, int rj, int64_t cond);

enum loongasm_status loongasm_emit_setx86j(struct loongasm_asm *a, int rd, int64_t cond);

enum loongasm_status loongasm_emit_setarmj(struct loongasm_asm *a, int rd, int64_t cond);

enum loongasm_status loongasm_emit_armadd_w(struct loongasm_asm *a, int rj, int rk, int64_t cond);

enum loongasm_status loongasm_emit_armsub_w(struct loongasm_asm *a, int rj, int rk, int64_t cond);

enum loongasm_status loongasm_emit_armadc_w(struct loongasm_asm *a, int rj, int rk, int64_t cond);

enum loongasm_status loongasm_emit_armsbc_w(struct loongasm_asm *a, int rj, int rk, int64_t cond);

enum loongasm_status loongasm_emit_armand_w(struct loongasm_asm *a, int rj, int rk, int64_t cond);

enum loongasm_status loongasm_emit_armor_w(struct loongasm_asm *a, int rj, int rk, int64_t cond);

enum loongasm_status loongasm_emit_armxor_w(struct loongasm_asm *a, int rj, int rk, int64_t cond);

enum loongasm_status loongasm_emit_armsll_w(struct loongasm_asm *a, int rj, int rk, int64_t cond);

enum loongasm_status loongasm_emit_armsrl_w(struct loongasm_asm *a, int rj, int rk, int64_t cond);

enum loongasm_status loongasm_emit_armsra_w(struct loongasm_asm *a, int rj, int rk, int64_t cond);

enum loongasm_status loongasm_emit_armrotr_w(struct loongasm_asm *a, int rj, int rk, int64_t cond);

enum loongasm_status loongasm_emit_armslli_w(struct loongasm_asm *a, int rj, int64_t ui5, int64_t cond);

enum loongasm_status loongasm_emit_armsrli_w(struct loongasm_asm *a, int rj, int64_t ui5, int64_t cond);

enum loongasm_status loongasm_emit_armsrai_w(struct loongasm_asm *a, int rj, int64_t ui5, int64_t cond);

enum loongasm_status loongasm_emit_armrotri_w(struct loongasm_asm *a, int rj, int64_t ui5, int64_t cond);

enum loongasm_status loongasm_emit_x86mul_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86mul_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86mul_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86mul_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86mul_bu(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86mul_hu(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86mul_wu(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86mul_du(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86add_wu(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86add_du(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sub_wu(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sub_du(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86add_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86add_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86add_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86add_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sub_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sub_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sub_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sub_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86adc_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86adc_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86adc_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86adc_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sbc_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sbc_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sbc_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sbc_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sll_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sll_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sll_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sll_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86srl_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86srl_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86srl_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86srl_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sra_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sra_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sra_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86sra_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rotr_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rotr_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rotr_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rotr_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rotl_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rotl_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rotl_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rotl_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rcr_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rcr_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rcr_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rcr_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rcl_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rcl_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rcl_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86rcl_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86and_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86and_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86and_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86and_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86or_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86or_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86or_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86or_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86xor_b(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86xor_h(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86xor_w(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_x86xor_d(struct loongasm_asm *a, int rj, int rk);

enum loongasm_status loongasm_emit_armnot_w(struct loongasm_asm *a, int rj, int64_t cond);

enum loongasm_status loongasm_emit_armmov_w(struct loongasm_asm *a, int rj, int64_t cond);

enum loongasm_status loongasm_emit_armmov_d(struct loongasm_asm *a, int rj, int64_t cond);

enum loongasm_status loongasm_emit_armrrx_w(struct loongasm_asm *a, int rj, int64_t cond);

enum loongasm_status loongasm_emit_rotri_b(struct loongasm_asm *a, int rd, int rj, int64_t ui3);

enum loongasm_status loongasm_emit_rotri_h(struct loongasm_asm *a, int rd, int rj, int64_t ui4);

enum loongasm_status loongasm_emit_rcri_b(struct loongasm_asm *a, int rd, int rj, int64_t ui3);

enum loongasm_status loongasm_emit_rcri_h(struct loongasm_asm *a, int rd, int rj, int64_t ui4);

enum loongasm_status loongasm_emit_rcri_w(struct loongasm_asm *a, int rd, int rj, int64_t ui5);

enum loongasm_status loongasm_emit_rcri_d(struct loongasm_asm *a, int rd, int rj, int64_t ui6);

enum loongasm_status loongasm_emit_x86slli_b(struct loongasm_asm *a, int rj, int64_t ui3);

enum loongasm_status loongasm_emit_x86srli_b(struct loongasm_asm *a, int rj, int64_t ui3);

enum loongasm_status loongasm_emit_x86srai_b(struct loongasm_asm *a, int rj, int64_t ui3);

enum loongasm_status loongasm_emit_x86rotri_b(struct loongasm_asm *a, int rj, int64_t ui3);

enum loongasm_status loongasm_emit_x86rcri_b(struct loongasm_asm *a, int rj, int64_t ui3);

enum loongasm_status loongasm_emit_x86rotli_b(struct loongasm_asm *a, int rj, int64_t ui3);

enum loongasm_status loongasm_emit_x86rcli_b(struct loongasm_asm *a, int rj, int64_t ui3);

enum loongasm_status loongasm_emit_x86slli_h(struct loongasm_asm *a, int rj, int64_t ui4);

enum loongasm_status loongasm_emit_x86srli_h(struct loongasm_asm *a, int rj, int64_t ui4);

enum loongasm_status loongasm_emit_x86srai_h(struct loongasm_asm *a, int rj, int64_t ui4);

enum loongasm_status loongasm_emit_x86rotri_h(struct loongasm_asm *a, int rj, int64_t ui4);

enum loongasm_status loongasm_emit_x86rcri_h(struct loongasm_asm *a, int rj, int64_t ui4);

enum loongasm_status loongasm_emit_x86rotli_h(struct loongasm_asm *a, int rj, int64_t ui4);

enum loongasm_status loongasm_emit_x86rcli_h(struct loongasm_asm *a, int rj, int64_t ui4);

enum loongasm_status loongasm_emit_x86slli_w(struct loongasm_asm *a, int rj, int64_t ui5);

enum loongasm_status loongasm_emit_x86srli_w(struct loongasm_asm *a, int rj, int64_t ui5);

enum loongasm_status loongasm_emit_x86srai_w(struct loongasm_asm *a, int rj, int64_t ui5);

enum loongasm_status loongasm_emit_x86rotri_w(struct loongasm_asm *a, int rj, int64_t ui5);

enum loongasm_status loongasm_emit_x86rcri_w(struct loongasm_asm *a, int rj, int64_t ui5);

enum loongasm_status loongasm_emit_x86rotli_w(struct loongasm_asm *a, int rj, int64_t ui5);

enum loongasm_status loongasm_emit_x86rcli_w(struct loongasm_asm *a, int rj, int64_t ui5);

enum loongasm_status loongasm_emit_x86slli_d(struct loongasm_asm *a, int rj, int64_t ui6);

enum loongasm_status loongasm_emit_x86srli_d(struct loongasm_asm *a, int rj, int64_t ui6);

enum loongasm_status loongasm_emit_x86srai_d(struct loongasm_asm *a, int rj, int64_t ui6);

enum loongasm_status loongasm_emit_x86rotri_d(struct loongasm_asm *a, int rj, int64_t ui6);

enum loongasm_status loongasm_emit_x86rcri_d(struct loongasm_asm *a, int rj, int64_t ui6);

enum loongasm_status loongasm_emit_x86rotli_d(struct loongasm_asm *a, int rj, int64_t ui6);

enum loongasm_status loongasm_emit_x86rcli_d(struct loongasm_asm *a, int rj, int64_t ui6);

enum loongasm_status loongasm_emit_x86settag(struct loongasm_asm *a, int rd, int64_t ui5, int64_t ui8);

enum loongasm_status loongasm_emit_x86mfflag(struct loongasm_asm *a, int rd, int64_t ui8);

enum loongasm_status loongasm_emit_x86mtflag(struct loongasm_asm *a, int rd, int64_t ui8);

enum loongasm_status loongasm_emit_armmfflag(struct loongasm_asm *a, int rd, int64_t ui8);

enum loongasm_status loongasm_emit_armmtflag(struct loongasm_asm *a, int rd, int64_t ui8);

enum loongasm_status loongasm_emit_fcvt_ld_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_fcvt_ud_d(struct loongasm_asm *a, int fd, int fj);

enum loongasm_status loongasm_emit_fcvt_d_ld(struct loongasm_asm *a, int fd, int fj, int fk);

enum loongasm_status loongasm_emit_ldl_w(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_ldr_w(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_ldl_d(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_ldr_d(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_stl_w(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_str_w(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_stl_d(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_str_d(struct loongasm_asm *a, int rd, int rj, int64_t si12);

enum loongasm_status loongasm_emit_jiscr0(struct loongasm_asm *a, int64_t offs21);

enum loongasm_status loongasm_emit_jiscr1(struct loongasm_asm *a, int64_t offs21);

enum loongasm_status loongasm_emit_hvcl(struct loongasm_asm *a, int64_t code);

enum loongasm_status loongasm_emit_gcsrrd(struct loongasm_asm *a, int rd, int64_t csr_num);

enum loongasm_status loongasm_emit_gcsrxchg(struct loongasm_asm *a, int rd, int rj, int64_t csr_num);

enum loongasm_status loongasm_emit_gcsrwr(struct loongasm_asm *a, int rd, int64_t csr_num);

enum loongasm_status loongasm_emit_gtlbflush(struct loongasm_asm *a);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LOONGASM_H */
