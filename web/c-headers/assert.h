/* It has no guard, so that it follows NDEBUG each time. */
#include <sys/cdefs.h>

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __func__))
#endif
#ifndef __cplusplus
#define static_assert _Static_assert
#endif

__BEGIN_DECLS
__NORETURN void __assert_fail(const char *, const char *, unsigned, const char *);
__END_DECLS
