#pragma once
#include <sys/types.h>
#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define _SC_PAGESIZE 30
#define _SC_NPROCESSORS_ONLN 84
ssize_t write(int, const void *, size_t);
long sysconf(int);
int getpagesize(void);
pid_t getpid(void);
unsigned sleep(unsigned);
int usleep(useconds_t);
void _exit(int);
