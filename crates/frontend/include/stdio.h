#pragma once
#include <features.h>
#include <bits/null.h>
#include <bits/seek.h>
#include <bits/va_list.h>
typedef struct _IO_FILE FILE;
#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2
extern FILE *stdin;
extern FILE *stdout;
extern FILE *stderr;
int printf(const char *, ...);
int fprintf(FILE *, const char *, ...);
int sprintf(char *, const char *, ...);
int snprintf(char *, size_t, const char *, ...);
int scanf(const char *, ...);
int fscanf(FILE *, const char *, ...);
int sscanf(const char *, const char *, ...);
int puts(const char *);
int fputs(const char *, FILE *);
int putchar(int);
int putc(int, FILE *);
int fputc(int, FILE *);
int getchar(void);
int getc(FILE *);
int fgetc(FILE *);
int ungetc(int, FILE *);
char *fgets(char *, int, FILE *);
size_t fwrite(const void *, size_t, size_t, FILE *);
size_t fread(void *, size_t, size_t, FILE *);
FILE *fopen(const char *, const char *);
int fclose(FILE *);
int fflush(FILE *);
int feof(FILE *);
int ferror(FILE *);
int fseek(FILE *, long, int);
long ftell(FILE *);
void rewind(FILE *);
void setbuf(FILE *, char *);
int setvbuf(FILE *, char *, int, size_t);
void perror(const char *);
int vprintf(const char *, __gnuc_va_list);
int vfprintf(FILE *, const char *, __gnuc_va_list);
int vsprintf(char *, const char *, __gnuc_va_list);
int vsnprintf(char *, size_t, const char *, __gnuc_va_list);
int vscanf(const char *, __gnuc_va_list);
int vfscanf(FILE *, const char *, __gnuc_va_list);
int vsscanf(const char *, const char *, __gnuc_va_list);
// A use of what follows does not imply this header.
#define P_tmpdir "/tmp"
#define L_tmpnam 20
#define TMP_MAX 238328
#define L_ctermid 9
#define FOPEN_MAX 16
#define stdin stdin
#define stdout stdout
#define stderr stderr
