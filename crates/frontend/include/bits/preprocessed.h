// What gcc and clang know without a declaration.
#include <bits/va_list.h>
void abort(void);
#define __builtin_isinf_sign(x) __builtin_isinf(x)
