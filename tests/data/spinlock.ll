; A spin lock on one byte, and a reference count.

define void @lock(ptr %lock) {
entry:
  br label %try
try:
  %was = atomicrmw xchg ptr %lock, i8 1 acquire
  %free = icmp eq i8 %was, 0
  br i1 %free, label %done, label %try
done:
  ret void
}

define void @unlock(ptr %lock) {
  store atomic i8 0, ptr %lock release, align 1
  ret void
}

define zeroext i1 @drop_reference(ptr %count) {
  %old = atomicrmw add ptr %count, i32 -1 acq_rel
  %was_last = icmp eq i32 %old, 1
  ret i1 %was_last
}
