# What people write by hand. GNU as and llvm-mc both take this file.

	.macro	entry name:req, kind=function
	.globl	\name
	.type	\name, @\kind
	.p2align 4
\name:
	.endm

	.macro	save first, rest:vararg
	st.d	\first, $sp, offset
	.set	offset, offset + 8
	.ifnb	\rest
	save	\rest
	.endif
	.endm

	.macro	retry op, width
.Lretry\@:
	ll.\width	$t0, $a0, 0
	\op\().\width	$t0, $t0, $a1
	sc.\width	$t0, $a0, 0
	beqz	$t0, .Lretry\@
	.if 1
	.exitm
	.endif
	break	0
	.endm

	frame_size = 32
	.text
	entry	first
	.cfi_startproc
	addi.d	$sp, $sp, -(frame_size)
	.cfi_adjust_cfa_offset 32
	.set	offset, 0
	save	$ra, $s0, $s1
	.cfi_rel_offset 1, 0
	.cfi_remember_state
	retry	add, d
	retry	width=w, op=sub
1:	addi.d	$a0, $a0, -1 ; bnez $a0, 1b /* both on
	one line */
	.cfi_restore_state
	.cfi_escape 0x0f, 0x02, 0x73, 0x20
	bgt	$a0, $a1, 1f
	bleu	$a0, $a1, 1f
	.subsection 1
2:	li.w	$a0, -14
	b	1f
	.previous
	bltz	$a0, 2b
1:	.irp	n, 0, 1, 2
	move	$a\n, $t\n
	.endr
	.irpc	n, 345
	move	$a\n, $zero
	.endr
	.rept	2
	.rept	3
	nop
	.endr
	.endr
	ret
	.cfi_endproc
	.size	first, . - first

	entry	addresses
	la.local	$a0, table + 8
	la.pcrel	$a0, $t0, table
	la.global	$a0, outside
	la.got	$a0, $t0, outside
	la.abs	$a0, outside
	la.tls.le	$a0, counter
	la.tls.ie	$a0, counter
	la.tls.ie	$a0, $t0, counter
	la.tls.ld	$a0, counter
	la.tls.gd	$a0, outside_counter
	la.tls.desc	$a0, counter
	lu12i.w	$a0, %le_hi20_r(counter)
	add.d	$a0, $a0, $tp, %le_add_r(counter)
	addi.d	$a0, $a0, %le_lo12_r(counter)
	pcaddi	$a0, %pcrel_20(outside)
	call36	outside
	tail36	$t0, outside
	bl	%plt(outside)
	beq	$a0, $a1, outside
	beqz	$a0, outside
	li.w	$a0, 0x12345678
	li.d	$a0, 0x123456789abcdef0
	vrepli.h	$vr0, -3
	xvrepli.d	$xr1, 511
	ori	$a0, $zero, 'a'
	amadd.w	$a0, $a1, $a2, 0
	.reloc	., R_LARCH_NONE, outside
	nop

	.section .text.once, "axG", @progbits, once, comdat
	.weak	once
	.hidden	once
once:	ret

	.data
table:	.dword	first, outside + 16, 1f
	.word	1f - table, (1f - table) / 4, outside - .
	.half	-1, 0xffff, 0b101, 017
	.byte	1 + 2 << 3, 7 & 3 + 1, -8 >> 60, ~0, !5, 3 > 2, 'z'
	.uleb128 1f - table, 300
	.sleb128 table - 1f, -129
	.octa	0x0123456789abcdef0011223344556677
	.float	1.5, -0.1
	.double	6.02e23
	.ascii	"tab\t", "\101\x42\"#;"
	.asciz	"end"
	.balign	16, 0xaa
	.space	130, 1
	.p2align 6, , 3
	.org	. + 5
1:	.zero	2
	.ifdef	table
	.byte	1
	.elseif	unknown
	.error	"not reached"
	.else
	.byte	2
	.endif
	.ifc	a, b
	.ifndef	table
	.endif
	.elseif	2 == 2
	.byte	3
	.endif

	.pushsection .tbss, "awT", @nobits
counter: .zero	8
	.popsection
	.byte	4

	.section .rodata.cst8, "aM", @progbits, 8
	.quad	1

	.globl	alias, answer
	.set	alias, first
	.equ	answer, 6 * 7
	.comm	shared, 24, 8
