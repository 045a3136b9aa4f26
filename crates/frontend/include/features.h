#pragma once
#define __GLIBC__ 2
#define __GLIBC_MINOR__ 36
#define __GNU_LIBRARY__ 6
#define __WORDSIZE 64
#define __GLIBC_PREREQ(major, minor) (__GLIBC__ * 1000 + __GLIBC_MINOR__ >= (major) * 1000 + (minor))
#define __GNUC_PREREQ(major, minor) (__GNUC__ * 1000 + __GNUC_MINOR__ >= (major) * 1000 + (minor))
#define _DEFAULT_SOURCE 1
#define _POSIX_SOURCE 1
#define _POSIX_C_SOURCE 200809L
#define _ATFILE_SOURCE 1
