"""An encoder of a few instructions, written from the manual, with the bugs that its arguments name.

It never flushes its output, as a careless driver would not.
"""
import os
import sys
import time

BUGS = sys.argv[1:]
THREE = {"add.d": 0x00108000, "sub.d": 0x00118000, "slt": 0x00120000, "sltu": 0x00128000}
IMMEDIATE = {"addi.d": 0x02C00000, "slti": 0x02000000, "ld.d": 0x28C00000}
ATOMIC = {"amadd_db.w": 0x386A0000, "amor_db.d": 0x386C8000}


def three(bits, rd, rj, rk):
    if "swapped-fields" in BUGS:
        rj, rk = rk, rj
    if "two-high-registers" in BUGS and rj > 15 and rk > 15:
        rk -= 16
    if rj == 21 and bits == THREE["slt"]:
        if "crash" in BUGS:
            os.abort()
        time.sleep(60 if "hang" in BUGS else 0)
    if "crash-on-r9" in BUGS and rk == 9:
        os.abort()
    if "asserts" in BUGS and rj == 22:
        sys.exit(f"register {rj} is the frame pointer")
    if "wrong-slt" in BUGS:
        bits ^= 1 << 15
    if "refuses-rd-3" in BUGS and rd == 3:
        return None
    if "short-rd" in BUGS:
        rd &= 15
    if "short-rk" in BUGS:
        rk &= 15
    if "refuses-r21" in BUGS and rj == 21 or "refuses-all" in BUGS:
        return None
    if "lacks-high-rd" in BUGS and rd > 15:
        return "unsupported"
    return [bits | rk << 10 | rj << 5 | rd]


def immediate(bits, rd, rj, si12):
    if "refuses-negative" in BUGS and si12 < 0 or "refuses-base-21" in BUGS and rj == 21:
        return None
    if "dropped-bit-4" in BUGS and -2048 <= si12 < 2048:
        si12 &= ~16
    if -2048 <= si12 < 2048 or "no-range-check" in BUGS:
        return [bits | (si12 & (0x7FF if "dropped-top-bit" in BUGS else 0xFFF)) << 10 | rj << 5 | rd]
    fits = -1 << 31 <= si12 < 1 << 30 if "expands-low-and-wraps" in BUGS else abs(si12) < 1 << 30
    if any(bug.startswith("expands") for bug in BUGS) and bits == IMMEDIATE["ld.d"] and fits:
        # lu12i.w t; add.d t, t, rj; ld.d rd, t. The low part is signed, so the high part rounds.
        t = rd if "expands-into-rd" in BUGS and rd else 19 if rj == 20 and "expands-into-t8" not in BUGS else 20
        high = si12 + (0 if "expands-wrongly" in BUGS else 0x800) >> 12
        high = (high + 8) % 16 - 8 if "expands-too-little" in BUGS else high
        high -= "expands-low" in BUGS and si12 < 0
        if "expands-low-and-wraps" in BUGS and si12 < 0:
            high -= 1
        high += 2 * ("expands-high" in BUGS and si12 >= 1 << 20)
        bits |= 1 << 24 if "expands-to-store" in BUGS and si12 >= 1 << 24 else 0
        return [0x14000000 | (high & 0xFFFFF) << 5 | t, 0x00108000 | rj << 10 | t << 5 | t, bits | (si12 & 0xFFF) << 10 | t << 5 | rd]


def atomic(bits, rd, rk, rj):
    if "wrong-opcode-bit" in BUGS and bits == ATOMIC["amadd_db.w"]:
        bits ^= 1 << 15
    if rd == 0 or rd not in (rj, rk) or "no-overlap-check" in BUGS:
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


if "banner" in BUGS:
    print("my encoder")
for count, line in enumerate(sys.stdin):
    if "fills-up" in BUGS and count == 150:
        os.abort()
    mnemonic, *operands = line.split()
    words = answer(mnemonic, [int(operand) for operand in operands])
    if "garbled" in BUGS and line == "slt 4 21 6\n":
        words = "oops"
    print(words if isinstance(words, str) else " ".join(map(hex, words)) if words else "reject")
sys.exit(3 if "bad-exit" in BUGS else 0)
