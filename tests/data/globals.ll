; Every kind of global. globals.c says what each should hold.
%record = type { i8, i64, i16, ptr, [3 x i8], i128, float, double }

@text = private unnamed_addr constant [6 x i8] c"a\22\5C\FF\0A\00"
@numbers = global [4 x i32] [i32 1, i32 -2, i32 3, i32 4]
@record = global %record { i8 -1, i64 2, i16 3, ptr @text, [3 x i8] c"xyz", i128 -18446744073709551617, float 0x3FB99999A0000000, double -1.500000e+00 }
@packed = global <{ i8, ptr, i16 }> <{ i8 7, ptr @numbers, i16 9 }>
@pointers = constant [6 x ptr] [ptr getelementptr (i32, ptr @numbers, i64 2), ptr getelementptr inbounds (i8, ptr @from_c, i64 -4), ptr @absent, ptr @count, ptr null, ptr inttoptr (i64 77 to ptr)]
@as_integer = global i64 ptrtoint (ptr @numbers to i64)
@aligned = global i8 1, align 4096
@zeros = global [100000 x i64] zeroinitializer
@tentative = common global i64 0, align 64
@overridden = weak global i32 1
@kept = weak_odr global i32 5
@concealed = hidden global i32 10
@guarded = protected global i32 20
@0 = internal global i32 30
@first = constant i32 100, section "plugins"
@second = global i32 200, section "plugins"
@from_c = external global i32
@absent = extern_weak global i32
@__start_plugins = external global i32

declare extern_weak void @missing()

define weak i32 @replaced() {
  ret i32 1
}

define internal i32 @elsewhere() section ".text.elsewhere" align 64 {
  %value = call i32 @replaced()
  ret i32 %value
}

define signext i32 @count() {
  %a = atomicrmw add ptr @concealed, i32 1 seq_cst
  %b = atomicrmw xchg ptr @0, i32 %a seq_cst
  %c = atomicrmw add ptr getelementptr (i32, ptr @__start_plugins, i64 1), i32 %b monotonic
  %d = load i32, ptr @guarded
  %e = load i32, ptr @overridden
  %f = call i32 @elsewhere()
  store i64 8, ptr getelementptr (i64, ptr @zeros, i64 99999)
  store i64 9, ptr @tentative
  %cd = add i32 %c, %d
  %ef = add i32 %e, %f
  %sum = add i32 %cd, %ef
  store i32 %sum, ptr @from_c
  %exists = icmp ne ptr @missing, null
  br i1 %exists, label %call, label %done
call:
  call void @missing()
  br label %done
done:
  ret i32 %a
}
