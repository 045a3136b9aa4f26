/* Linked with a generated program, so that its guards really protect pages. */
#include <stdlib.h>
#include <sys/mman.h>

extern void (*guard)(void *, long, int);

/* `rights` is 0 for none, 1 for reading, and 2 for writing too. */
static void protect(void *start, long bytes, int rights) {
  static const int flags[] = {PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
  long before = (long)start % 4096;
  if (mprotect((char *)start - before, before + bytes, flags[rights])) abort();
}

__attribute__((constructor)) static void install(void) { guard = protect; }
