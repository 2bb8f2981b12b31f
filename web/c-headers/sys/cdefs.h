#pragma once

#define __NORETURN __attribute__((__noreturn__))
#define __CONST __attribute__((__const__))

#ifdef __cplusplus
#define __BEGIN_DECLS extern "C" {
#define __END_DECLS }
#else
#define __BEGIN_DECLS
#define __END_DECLS
#endif
