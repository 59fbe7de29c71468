# Reads records from standard input: the address of some code, a spare word and a State (cases.rs).
# Runs the code in that state, and writes the state that results. The code returns through $s2.

    .equ RECORD, 16 + 256

    .macro each_register gpr, vr
    .irp n, 0, 1, 2, 3
    \gpr $a\n, $s0, 8 * \n
    \vr $xr\n, $s0, 32 + 32 * \n
    .endr
    \gpr $ra, $s0, 184
    .endm

    .macro copy_memory from, to
    .irp n, 0, 1, 2, 3
    vld $vr8, \from, 16 * \n
    vst $vr8, \to, 16 * \n
    .endr
    .endm

    .text
    .globl _start
_start:
    la.pcrel $s3, records
    move $s4, $s3
1:  li.w $a0, 0
    move $a1, $s4
    li.w $a2, 1 << 20
    li.w $a7, 63                # read
    syscall 0
    add.d $s4, $s4, $a0
    bgtz $a0, 1b

    la.abs $s1, memory
    move $s5, $s3
next:
    ld.d $t8, $s5, 0
    addi.d $s0, $s5, 16
    addi.d $s6, $s0, 192
    copy_memory $s6, $s1
    .irp n, 0, 1
    ld.d $t0, $s0, 160 + 8 * \n
    movgr2cf $fcc\n, $t0
    .endr
    ld.d $t0, $s0, 176
    movgr2fcsr $fcsr0, $t0
    each_register ld.d, xvld
    jirl $s2, $t8, 0
    each_register st.d, xvst
    movfcsr2gr $t0, $fcsr0
    st.d $t0, $s0, 176
    .irp n, 0, 1
    movcf2gr $t0, $fcc\n
    st.d $t0, $s0, 160 + 8 * \n
    .endr
    copy_memory $s1, $s6
    addi.d $s5, $s5, RECORD
    bltu $s5, $s4, next

2:  li.w $a0, 1
    move $a1, $s3
    sub.d $a2, $s4, $s3
    li.w $a7, 64                # write
    syscall 0
    add.d $s3, $s3, $a0
    bltu $s3, $s4, 2b
    li.w $a0, 0
    li.w $a7, 93                # exit
    syscall 0

    .section .cases, "ax"
    .incbin "cases.bin"

    .section .memory, "aw"
memory:
    .zero 64

    .bss
    .p2align 4
records:
    .zero 1 << 28
