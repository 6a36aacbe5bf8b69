; PASSES for CHECK are capstan-make-resumable

declare i64 @_Z32__spirv_BuiltInLocalInvocationIdi(i32) memory(none)
declare i64 @_Z26__spirv_BuiltInWorkgroupIdi(i32) memory(none)
declare void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)

; Threads part and meet again in a loop whose bound the whole block loads from one place. That costs nothing.
; CHECK-LABEL: @together
; CHECK-NOT: switch
define spir_kernel void @together(ptr addrspace(1) %bounds, ptr addrspace(1) %out) {
entry:
  %me = call i64 @_Z32__spirv_BuiltInLocalInvocationIdi(i32 0)
  %block = call i64 @_Z26__spirv_BuiltInWorkgroupIdi(i32 0)
  %place = getelementptr i64, ptr addrspace(1) %bounds, i64 %block
  %bound = load i64, ptr addrspace(1) %place
  br label %loop
loop:
  %turn = phi i64 [ 0, %entry ], [ %following, %join ]
  %is_mine = icmp eq i64 %me, %turn
  br i1 %is_mine, label %work, label %join
work:
  store i64 %turn, ptr addrspace(1) %out
  br label %join
join:
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 784)
  %following = add i64 %turn, 1
  %goes_on = icmp ult i64 %following, %bound
  br i1 %goes_on, label %loop, label %end
end:
  ret void
}

; The count is the same in each round, but threads leave with different ones.
; No barrier is in a loop, so all threads go through both in lockstep.
; CHECK-LABEL: @after_a_loop
; CHECK-NOT: switch
; CHECK: [[FIRST:%[0-9]+]] = icmp eq i32 {{%[0-9]+}}, 1
; CHECK: __spirv_ControlBarrier
; CHECK-NEXT: br i1 [[FIRST]]
; CHECK: [[SECOND:%[0-9]+]] = icmp eq i32 {{%[0-9]+}}, 2
; CHECK: __spirv_ControlBarrier
; CHECK-NEXT: br i1 [[SECOND]]
define spir_kernel void @after_a_loop() {
entry:
  %me = call i64 @_Z32__spirv_BuiltInLocalInvocationIdi(i32 0)
  br label %loop
loop:
  %count = phi i64 [ 0, %entry ], [ %following, %loop ]
  %following = add i64 %count, 1
  %goes_on = icmp ult i64 %count, %me
  br i1 %goes_on, label %loop, label %after
after:
  %is_early = icmp ult i64 %count, 4
  br i1 %is_early, label %wait, label %end
wait:
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 784)
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 784)
  br label %end
end:
  ret void
}

; Another block may set the flag while this one reads it, so threads may wait at different barriers. Rounds take
; turns with two words.
; CHECK-LABEL: @giving_up
; CHECK: switch i32
; CHECK: and i32 {{%[0-9]+}}, 1
define spir_kernel void @giving_up(ptr addrspace(1) %search_state) {
  %flag = load ptr addrspace(1), ptr addrspace(1) %search_state
  %found = load i1, ptr addrspace(1) %flag
  br i1 %found, label %end, label %search
search:
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 784)
  %again = load ptr addrspace(1), ptr addrspace(1) %search_state
  store i1 true, ptr addrspace(1) %again
  br label %end
end:
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 784)
  ret void
}

; Values that cross different barriers share a variable. The other two are the state and the word of a meeting.
; CHECK-LABEL: @one_at_a_time
; CHECK-COUNT-3: alloca i32
; CHECK-NOT: alloca
define spir_kernel void @one_at_a_time(ptr addrspace(1) %p) {
  %first = load volatile i32, ptr addrspace(1) %p
  %is_done = icmp eq i32 %first, 0
  br i1 %is_done, label %end, label %work
work:
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 784)
  %second = add i32 %first, 1
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 784)
  store i32 %second, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

; All threads agree, but the loop has two exits. In lockstep it has one, behind a second barrier.
; CHECK-LABEL: @tangled
; CHECK-NOT: switch
; CHECK-COUNT-2: __spirv_ControlBarrier
; CHECK-NOT: __spirv_ControlBarrier
define spir_kernel void @tangled(i1 %breaks, i1 %waits, i1 %goes_on) {
  br label %loop
loop:
  br i1 %breaks, label %end, label %body
body:
  br i1 %waits, label %wait, label %latch
wait:
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 784)
  br label %latch
latch:
  br i1 %goes_on, label %loop, label %end
end:
  ret void
}

; A thread that leaves the loop waits at another barrier than those that stay. The loop can go round without its
; barrier, and does so by a fourth state.
; CHECK-LABEL: @barriers_apart
; CHECK: switch i32
; CHECK-NEXT: i32 0,
; CHECK-NEXT: i32 4,
; CHECK-NEXT: i32 8,
; CHECK-NEXT: i32 12,
; CHECK-NEXT: ]
define spir_kernel void @barriers_apart(ptr %p, i1 %waits) {
  br label %loop
loop:
  br i1 %waits, label %wait, label %latch
wait:
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 784)
  br label %latch
latch:
  %goes_on = load volatile i1, ptr %p
  br i1 %goes_on, label %loop, label %end
end:
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 784)
  ret void
}

declare i32 @__capstan_meet(i32, ptr, i32)
declare i32 @__capstan_converged()
declare i64 @__capstan_next_round(i32, i32, i32, i32)

; All threads come to the warp functions together, so barriers serve and the mask is the caller's.
; CHECK-LABEL: @plain_warps
; CHECK-NEXT: __spirv_ControlBarrier
; CHECK: store i32 7
; CHECK-NEXT: __spirv_ControlBarrier
; CHECK-NEXT: __spirv_ControlBarrier
; CHECK-NEXT: store i32 %mask
define spir_kernel void @plain_warps(i32 %mask, ptr %slot) {
  %members = call i32 @__capstan_meet(i32 %mask, ptr %slot, i32 7)
  call i32 @__capstan_meet(i32 %mask, ptr null, i32 0)
  store i32 %members, ptr %slot
  ret void
}

; The meeting after the loop comes before the loop's body in reverse post-order, and still has the last state.
; CHECK-LABEL: @scheduled
; CHECK: switch i32
; CHECK-NEXT: i32 0,
; CHECK-NEXT: i32 6,
; CHECK-NEXT: i32 9,
; CHECK-NEXT: i32 13,
; CHECK: call spir_func i64 @__capstan_next_round
define spir_kernel void @scheduled(ptr addrspace(1) %p) {
  br label %loop
loop:
  %goes_on = load volatile i1, ptr addrspace(1) %p
  br i1 %goes_on, label %body, label %after
after:
  call i32 @__capstan_meet(i32 -1, ptr null, i32 0)
  ret void
body:
  %together = call i32 @__capstan_converged()
  call i32 @__capstan_meet(i32 %together, ptr null, i32 0)
  br label %loop
}

; The loop is unrolled for lockstep. A thread that is not at a meeting brings 0.
; CHECK-LABEL: @short_loop
; CHECK-NOT: switch
; CHECK-COUNT-3: select i1 {{%[0-9]+}}, i32 {{%[0-9]+}}, i32 0
; CHECK-NOT: select
define spir_kernel void @short_loop(ptr %words) {
entry:
  %takes_part = load volatile i1, ptr %words
  br i1 %takes_part, label %loop, label %end
loop:
  %turn = phi i32 [ 0, %entry ], [ %following, %loop ]
  call i32 @__capstan_meet(i32 -1, ptr %words, i32 %turn)
  %following = add i32 %turn, 1
  %goes_on = icmp ult i32 %following, 3
  br i1 %goes_on, label %loop, label %end
end:
  ret void
}

; Threads leave the outer loop in different turns, but then come to no stop. The rest agree, so a lane cannot be at the
; second meeting while another is at the first.
; CHECK-LABEL: @together_until_they_leave
; CHECK-NOT: switch
; CHECK: ret void
define spir_kernel void @together_until_they_leave(ptr %p, i1 %repeats) {
  br label %outer
outer:
  br label %inner
inner:
  call i32 @__capstan_meet(i32 -1, ptr null, i32 0)
  br i1 %repeats, label %inner, label %latch
latch:
  call i32 @__capstan_meet(i32 -1, ptr null, i32 0)
  %goes_on = load volatile i1, ptr %p
  br i1 %goes_on, label %outer, label %end
end:
  ret void
}

; Lanes without a mask wait for nobody, so those that have left the loop can sit out the others' turns.
; CHECK-LABEL: @without_masks
; CHECK-NOT: switch
; CHECK: ret void
define spir_kernel void @without_masks() {
entry:
  %me = call i64 @_Z32__spirv_BuiltInLocalInvocationIdi(i32 0)
  br label %loop
loop:
  %turn = phi i64 [ 0, %entry ], [ %following, %latch ]
  %inside = call i32 @__capstan_converged()
  call i32 @__capstan_meet(i32 %inside, ptr null, i32 0)
  %following = add i64 %turn, 1
  %goes_on = icmp ult i64 %turn, %me
  br i1 %goes_on, label %latch, label %after
latch:
  call i32 @__capstan_converged()
  br label %loop
after:
  call i32 @__capstan_meet(i32 -1, ptr null, i32 0)
  ret void
}

; They cannot if the others may be waiting for what they store afterwards.
; CHECK-LABEL: @polling
; CHECK: @__capstan_next_round
define spir_kernel void @polling(ptr %flag) {
  br label %loop
loop:
  %inside = call i32 @__capstan_converged()
  call i32 @__capstan_meet(i32 %inside, ptr null, i32 0)
  %goes_on = load volatile i1, ptr %flag
  br i1 %goes_on, label %latch, label %after
latch:
  call i32 @__capstan_converged()
  br label %loop
after:
  call i32 @__capstan_meet(i32 -1, ptr null, i32 0)
  store volatile i1 false, ptr %flag
  ret void
}

; The inner cycle has two entries. Repeating only the outer loop would let lanes that leave the cycle run ahead.
; CHECK-LABEL: @two_entries
; CHECK: @__capstan_next_round
define spir_kernel void @two_entries() {
entry:
  %me = call i64 @_Z32__spirv_BuiltInLocalInvocationIdi(i32 0)
  %is_first = icmp eq i64 %me, 0
  br label %outer
outer:
  br i1 %is_first, label %one, label %other
one:
  %here = call i32 @__capstan_converged()
  call i32 @__capstan_meet(i32 %here, ptr null, i32 0)
  br label %other
other:
  br i1 %is_first, label %one, label %latch
latch:
  call i32 @__capstan_converged()
  br i1 %is_first, label %outer, label %end
end:
  ret void
}

; Tiles of 8 lanes may be in different turns, since no two of their masks overlap.
; CHECK-LABEL: @tiles
; CHECK-NOT: switch
; CHECK: ret void
define spir_kernel void @tiles(ptr %p) {
  %lane = load volatile i32, ptr %p
  br label %loop
loop:
  %takes_part = load volatile i1, ptr %p
  br i1 %takes_part, label %meet, label %latch
meet:
  %first = and i32 %lane, 24
  %mask = shl i32 255, %first
  call i32 @__capstan_meet(i32 %mask, ptr null, i32 0)
  br label %latch
latch:
  %goes_on = load volatile i1, ptr %p
  br i1 %goes_on, label %loop, label %end
end:
  ret void
}
