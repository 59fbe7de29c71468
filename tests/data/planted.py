"""An encoder of a few instructions, written from the manual, with the bug that its argument names.

It never flushes its output, as a careless driver would not.
"""
import os
import sys
import time

BUG = sys.argv[1]
THREE = {"add.d": 0x00108000, "sub.d": 0x00118000, "slt": 0x00120000, "sltu": 0x00128000}
IMMEDIATE = {"addi.d": 0x02C00000, "slti": 0x02000000, "ld.d": 0x28C00000}
ATOMIC = {"amadd_db.w": 0x386A0000, "amor_db.d": 0x386C8000}


def three(bits, rd, rj, rk):
    if BUG == "swapped-fields":
        rj, rk = rk, rj
    if BUG == "two-high-registers" and rj > 15 and rk > 15:
        rk -= 16
    if rj == 21 and bits == THREE["slt"]:
        {"crash": os.abort, "hang": lambda: time.sleep(60)}.get(BUG, lambda: None)()
    return [bits | rk << 10 | rj << 5 | rd]


def immediate(bits, rd, rj, si12):
    if -2048 <= si12 < 2048 or BUG == "no-range-check":
        return [bits | (si12 & (0x7FF if BUG == "dropped-top-bit" else 0xFFF)) << 10 | rj << 5 | rd]
    if BUG.startswith("expands") and bits == IMMEDIATE["ld.d"] and abs(si12) < 1 << 30:
        # lu12i.w $t8; add.d $t8, $t8, rj; ld.d rd, $t8. The low part is signed, so the high part rounds.
        high = si12 + (0 if BUG == "expands-wrongly" else 0x800) >> 12
        return [0x14000014 | (high & 0xFFFFF) << 5, 0x00108294 | rj << 10, bits | (si12 & 0xFFF) << 10 | 20 << 5 | rd]


def atomic(bits, rd, rk, rj):
    if BUG == "wrong-opcode-bit" and bits == ATOMIC["amadd_db.w"]:
        bits ^= 1 << 15
    if rd == 0 or rd not in (rj, rk) or BUG == "no-overlap-check":
        return [bits | rk << 10 | rj << 5 | rd]


def answer(mnemonic, operands):
    # The encoder's own name for ll.w, with the destination last and the offset in words.
    if mnemonic == "LL_W":
        rj, words, rd = operands
        return [0x20000000 | (words & 0x3FFF) << 10 | rj << 5 | rd] if -8192 <= words < 8192 else None
    for table, encode in (THREE, three), (IMMEDIATE, immediate), (ATOMIC, atomic):
        if mnemonic in table:
            return encode(table[mnemonic], *operands)
    return "unsupported"


for line in sys.stdin:
    mnemonic, *operands = line.split()
    words = answer(mnemonic, [int(operand) for operand in operands])
    if BUG == "garbled" and line == "slt 4 21 6\n":
        words = "oops"
    print(words if isinstance(words, str) else " ".join(map(hex, words)) if words else "reject")
