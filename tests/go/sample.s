// A little of everything that a file can hold.
#include "textflag.h"
#include "funcdata.h"

#define COUNT (3 + 1<<2)
#define BUMP(reg, by) \
	ADDV	$by, reg; \
	XOR	reg, R12 // a comment ends the macro
#define LANES(v) v.W4

DATA table<>+0(SB)/1, $-1
DATA table<>+2(SB)/2, $'é' // after a gap
DATA table<>+4(SB)/4, $1.5
DATA table<>+8(SB)/8, $"a\"\n//\xff"
GLOBL table<>(SB), RODATA|NOPTR, $24
DATA pointer<>(SB)/8, $table<>+8(SB)
GLOBL pointer<>(SB), RODATA, $8
GLOBL example·counter(SB), NOPTR, $64
GLOBL local(SB), TLSBSS, $8

/* A leaf,
   with a loop. */
TEXT ·leaf(SB), NOSPLIT, $0-16
	MOVV	r1+0(FP), R4
	MOVV	$COUNT, R5
again:	BUMP(R4, 0x12345)	// the loop's head
	SUBV	$1, R5
	BNE	R5, again
	NOOP
	LL	(R4), R6
	NOP
	SC	R6, (R4)
	BEQ	R0, R6, -3(PC)
	TEQ	$7, R4, R5
	VMOVQ	R4, LANES(V1)
#ifdef GOARCH_loong64
	PCALIGN	$32
#else
	BREAK
#endif
	MOVV	R4, ret+8(FP)
	RET

TEXT some∕path·framed(SB), NOSPLIT|DUPOK, $20-8
	NO_LOCAL_POINTERS
	MOVV	$x-8(SP), R4
	MOVV	table<>+8(SB), R5
	MOVV	R5, example·counter+16(SB)
	MOVV	$other∕path·thing-4(SB), R6
	MOVV	local(SB), R7
	MOVD	$(-0.5), F0
	MOVF	$1e3, F1
	BFPT	again
	CALL	·leaf(SB)
	RET	other∕path·tail(SB)
again:
	WORD	$0xffffffff
	RET

TEXT large<>(SB), NOSPLIT, $70000
	MOVW	x+4(FP), R4
	RET

TEXT ·small(SB), $16
	RET
