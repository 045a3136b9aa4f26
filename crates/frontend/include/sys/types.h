#pragma once
#include <endian.h>
#include <bits/select.h>
#include <bits/time.h>
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
// A use of what follows does not imply this header.
typedef signed char int8_t;
typedef unsigned char u_int8_t;
typedef short int16_t;
typedef unsigned short u_int16_t;
typedef int int32_t;
typedef unsigned int u_int32_t;
typedef long int64_t;
typedef unsigned long u_int64_t;
