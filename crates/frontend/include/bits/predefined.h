#define __STDC__ 1
#define __STDC_VERSION__ 201112L
#define __STDC_HOSTED__ 1
#define __STDC_NO_ATOMICS__ 1
#define __STDC_NO_COMPLEX__ 1
#define __STDC_NO_THREADS__ 1
#define __SCOPLAB__ 1
#define __GNUC__ 4
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 1
#define __GNUC_STDC_INLINE__ 1
#define __VERSION__ "scoplab"
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __x86_64__ 1
#define __linux__ 1
#define __unix__ 1
#define __LP64__ 1
#define _LP64 1
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __CHAR_BIT__ 8
#define __INT_MAX__ 2147483647
#define __LONG_MAX__ 9223372036854775807L
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZE_TYPE__ unsigned long
#define __PTRDIFF_TYPE__ long
#define __FUNCTION__ __func__
#define __PRETTY_FUNCTION__ __func__
#define __extension__
#define __has_builtin(name) 0
#define __has_feature(name) 0
#define __builtin_offsetof(type, member) ((unsigned long)&((type *)0)->member)
#define __builtin_types_compatible_p(a, b) _Generic((__typeof__(a) *)0, __typeof__(b) *: 1, default: 0)
#define __builtin_constant_p(x) 0
#define __builtin_assume_aligned(pointer, ...) ((void *)(pointer))
#define __builtin_prefetch(pointer, ...) ((void)(pointer))
#define __builtin_assume(x) ((void)0)
#define __builtin_unreachable() __builtin_abort()
#define __builtin_trap() __builtin_abort()
#define __builtin_popcount(x) __builtin_popcountl((unsigned)(x))
#define __builtin_popcountll(x) __builtin_popcountl(x)
#define __builtin_ctz(x) __builtin_ctzl((unsigned)(x))
#define __builtin_ctzll(x) __builtin_ctzl(x)
#define __builtin_clz(x) (__builtin_clzl((unsigned)(x)) - 32)
#define __builtin_clzll(x) __builtin_clzl(x)
#define __builtin_popcountl(x) ({ \
  unsigned long __word = (x), __ones = __word - (__word >> 1 & 0x5555555555555555); \
  __ones = (__ones & 0x3333333333333333) + (__ones >> 2 & 0x3333333333333333); \
  (int)(((__ones + (__ones >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56); })
#define __builtin_ctzl(x) ({ \
  unsigned long __low = (x); \
  __builtin_popcountl(~__low & (__low - 1)); })
#define __builtin_clzl(x) ({ \
  unsigned long __high = (x); \
  __high |= __high >> 1, __high |= __high >> 2, __high |= __high >> 4; \
  __high |= __high >> 8, __high |= __high >> 16, __high |= __high >> 32; \
  __builtin_popcountl(~__high); })
