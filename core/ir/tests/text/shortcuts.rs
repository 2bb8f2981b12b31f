//! The parser takes shortcuts through clang's usual spelling. Other spacing makes it go the whole way.

use crate::reprinted;

/// Lines that begin as a shortcut expects, and go on in every way that it must allow for.
const NEAR_MISSES: &str = "define void @f(ptr %p, ptr addrspace(1) %far, i32* %typed, i32 (i8)* %callee) {
  %a = load i32, ptr %p, align 4, !tbaa !1
  %b = load i32, ptr %p, align 4, !tbaa !1
  %c = load i32, ptr %p, align 4, !tbaa !10
  %d = load i32, ptr %p, align 4, !tbaa !1, !noundef !2
  %e = load i32, ptr %p, align 4, !tbaa !1
    , !invariant.load !2
  %f = load i32, ptr %p, align 1
  %g = load i32, ptr %p, align 16
  %h = load i32, ptr %p, align 8
    , !tbaa !10
  %i = load i32, ptr addrspace(1) %far, !tbaa !1
  %j = load i32*, i32** null
  store i32 1, i32* %typed, align 2
  store i32 (i8)* %callee, ptr %p
  ret void
}
!1 = !{!3, !3, i64 0}
!10 = !{!4, !4, i64 0}
!2 = !{}
!3 = !{!\"int\", !5, i64 0}
!4 = !{!\"long\", !5, i64 0}
!5 = !{!\"root\"}
";

#[test]
fn shortcuts_read_what_the_general_way_reads() {
    let usual = reprinted(NEAR_MISSES);
    assert_eq!(usual, reprinted(NEAR_MISSES.replace(' ', "\t").replace(',', "\t,")));
    for kept in ["align 16", "!noundef", "!invariant.load", "ptr addrspace(1) %far,", "store ptr %callee"] {
        assert!(usual.contains(kept), "{kept} is missing from\n{usual}");
    }
}
