#pragma once
#include <features.h>
#include <bits/null.h>
#include <bits/time.h>
struct sched_param { int sched_priority; };
#define SCHED_OTHER 0
#define SCHED_FIFO 1
#define SCHED_RR 2
int sched_get_priority_max(int);
int sched_setscheduler(pid_t, int, const struct sched_param *);
int sched_yield(void);
