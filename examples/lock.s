# Takes the spin lock at $a0, and goes on in `acquired`.
    .globl lock
lock:
    li.w     $t1, 1
1:  amswap.w $t0, $t1, $a0
    bnez     $t0, 1b
    dbar     0x14
    b        acquired
