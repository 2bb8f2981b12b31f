#pragma once
#include <bits/types.h>

typedef struct __jmp_buf_tag { long __state[25]; } jmp_buf[1];
typedef jmp_buf sigjmp_buf;

#define setjmp(buffer) _setjmp(buffer)
#define sigsetjmp(buffer, saves_mask) __sigsetjmp(buffer, saves_mask)

__BEGIN_DECLS
__attribute__((__returns_twice__)) int _setjmp(jmp_buf);
__attribute__((__returns_twice__)) int __sigsetjmp(jmp_buf, int);
__NORETURN void longjmp(jmp_buf, int);
__NORETURN void _longjmp(jmp_buf, int);
__NORETURN void siglongjmp(sigjmp_buf, int);
__END_DECLS
