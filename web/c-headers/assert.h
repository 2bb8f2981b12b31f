/* It has no guard, so that it follows NDEBUG each time. */
#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __func__))
#endif
#define static_assert _Static_assert

__attribute__((__noreturn__)) void __assert_fail(const char *, const char *, unsigned, const char *);
