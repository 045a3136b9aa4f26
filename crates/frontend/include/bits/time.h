#pragma once
#include <bits/endian.h>
#include <bits/types.h>
struct timespec { time_t tv_sec; long tv_nsec; };
