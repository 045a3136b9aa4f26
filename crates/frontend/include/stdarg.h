#pragma once
// A variadic function may be defined, but reading its further arguments is refused.
typedef struct __va_list *va_list;
#define va_start(list, last) __builtin_va_start()
#define va_arg(list, type) (*(type *)__builtin_va_arg())
#define va_copy(to, from) ((void)((to) = (from)))
#define va_end(list) ((void)0)
