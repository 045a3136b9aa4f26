#pragma once
// The further arguments lie in an array of words that the caller fills.
typedef unsigned long *va_list;
#define __va_words(type) ((sizeof(type) + 7) / 8)
#define va_start(list, last) ((void)((list) = __builtin_va_start()))
#define va_arg(list, type) (*(__typeof__(type) *)(((list) += __va_words(type)) - __va_words(type)))
#define va_copy(to, from) ((void)((to) = (from)))
#define va_end(list) ((void)0)
