#pragma once
#include <features.h>
#include <bits/select.h>
#include <bits/time.h>
#include <bits/timeval.h>
struct timezone { int tz_minuteswest, tz_dsttime; };
int gettimeofday(struct timeval *, void *);
// A use of what follows does not imply this header.
#define ITIMER_REAL 0
#define ITIMER_VIRTUAL 1
#define ITIMER_PROF 2
