#include "textflag.h"

// func add(p *uint32, delta uint32) (old uint32)
TEXT ·add(SB), NOSPLIT, $0-20
	MOVV	p+0(FP), R4
	MOVW	delta+8(FP), R5
	AMADDDBW	R5, (R4), R6
	MOVW	R6, old+16(FP)
	RET
