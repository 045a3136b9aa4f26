// Each inclusion looks at NDEBUG anew.
#include <features.h>
void __assert_fail(const char *, const char *, unsigned, const char *);
#define static_assert _Static_assert
#undef assert
#ifdef NDEBUG
#define assert(x) ((void)0)
#else
#define assert(x) ((x) ? (void)0 : __assert_fail(#x, __FILE__, __LINE__, __func__))
#endif
