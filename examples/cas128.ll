define i128 @cas(ptr %p, i128 %expected, i128 %new) {
  %pair = cmpxchg ptr %p, i128 %expected, i128 %new seq_cst seq_cst
  %old = extractvalue { i128, i1 } %pair, 0
  ret i128 %old
}
