# Two faults for `loongasm audit` to find.
    .globl swap, count
swap:
    ll.w    $t0, $a0, 0
    move    $t1, $a1
    sc.w    $t1, $a0, 0
    move    $a0, $t0
    ret
count:
    amadd.b $zero, $a1, $a0
    ret
