; Made by clang 22: clang --target=loongarch64-linux-gnu -O2 -mno-lsx -fno-ident -S -emit-llvm examples/tickets.c
; ModuleID = 'examples/tickets.c'
source_filename = "examples/tickets.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "loongarch64-unknown-linux-gnu"

@next = internal global i8 1, align 1
@.str = private unnamed_addr constant [11 x i8] c"ticket %u\0A\00", align 1

; Function Attrs: mustprogress nofree norecurse nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none)
define dso_local signext range(i32 0, 256) i32 @take() local_unnamed_addr #0 {
  %1 = atomicrmw add ptr @next, i8 1 seq_cst, align 1
  %2 = zext i8 %1 to i32
  ret i32 %2
}

; Function Attrs: nofree nounwind
define dso_local noundef signext i32 @main() local_unnamed_addr #1 {
  %1 = atomicrmw add ptr @next, i8 1 seq_cst, align 1
  %2 = atomicrmw add ptr @next, i8 1 seq_cst, align 1
  %3 = zext i8 %2 to i32
  %4 = tail call signext i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, i32 noundef signext %3)
  ret i32 0
}

; Function Attrs: nofree nounwind
declare noundef signext i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #1

attributes #0 = { mustprogress nofree norecurse nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="loongarch64" "target-features"="+64bit,+d,+f,+relax,+ual,-lasx,-lsx" }
attributes #1 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="loongarch64" "target-features"="+64bit,+d,+f,+relax,+ual,-lasx,-lsx" }

!llvm.module.flags = !{!0, !1, !2}
!llvm.errno.tbaa = !{!3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{!4, !4, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"omnipotent char", !6, i64 0}
!6 = !{!"Simple C/C++ TBAA"}
