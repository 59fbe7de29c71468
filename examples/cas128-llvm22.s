# What LLVM 22.1.8 makes of cas128.ll: llc -O2 -mtriple=loongarch64-linux-gnu -mcpu=la664
	.file	"cas128.ll"
	.text
	.globl	cas
	.p2align	5
	.type	cas,@function
cas:
	.cfi_startproc
.LBB0_1:
	ll.d	$a5, $a0, 0
	dbar	20
	ld.d	$a6, $a0, 8
	bne	$a5, $a1, .LBB0_3
	bne	$a6, $a2, .LBB0_3
	move	$a7, $a3
	sc.q	$a7, $a4, $a0
	beq	$a7, $zero, .LBB0_1
	b	.LBB0_4
.LBB0_3:
	dbar	20
.LBB0_4:
	move	$a0, $a5
	move	$a1, $a6
	ret
.Lfunc_end0:
	.size	cas, .Lfunc_end0-cas
	.cfi_endproc

	.section	".note.GNU-stack","",@progbits
