// Makes one call of scoplab's assembly for `scoplab check`: caller REQUEST REPLY.
// Both files are sequences of 64-bit numbers and of bytes, in the order in which they are used here.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096 };
// The first number of the reply.
enum { RETURNED, EXITED, UNABLE };

void scoplab_locate(char **addresses), scoplab_call(char *words);

static FILE *request, *reply;
static char **globals, *arena;
static long *sizes, global_count, arena_bytes, guard_count, *guards, ending = EXITED;

static void put(long number) { fwrite(&number, sizeof number, 1, reply); }

static void give_up(const char *reason) {
  put(UNABLE);
  fputs(reason, reply);
  fflush(reply);
  _exit(0);
}

void scoplab_missing(void) { give_up("it calls a function that has no definition to run"); }

static void take(void *to, long bytes) {
  if (bytes > 0 && (!to || fread(to, bytes, 1, request) != 1)) give_up("the inputs cannot be read");
}

static long number(void) {
  long value;
  take(&value, sizeof value);
  return value;
}

static void limit(int resource, long value) { setrlimit(resource, &(struct rlimit){value, value}); }

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF_EQUAL(value, yes, no) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, yes, no)
#define PASS BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS)
#define ALLOW(name) IF_EQUAL(SYS_##name, 0, 1), PASS

// From here on the process can compute, start threads, and use the files that it has open.
static void confine(void) {
  struct sock_filter rules[] = {
      LOAD(arch), IF_EQUAL(AUDIT_ARCH_X86_64, 1, 0), REFUSE,
      LOAD(nr), ALLOW(read), ALLOW(write), ALLOW(exit), ALLOW(exit_group),
      ALLOW(brk), ALLOW(mmap), ALLOW(mremap), ALLOW(munmap), ALLOW(mprotect),
      ALLOW(futex), ALLOW(sched_yield), ALLOW(sched_getaffinity), ALLOW(set_robust_list),
      // rseq, which older headers do not name.
      IF_EQUAL(334, 0, 1), PASS,
      IF_EQUAL(SYS_clone, 1, 0), REFUSE,
      LOAD(args[0]), BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 0, 1), PASS, REFUSE,
  };
  struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
    give_up("this kernel has no seccomp filter to confine it");
}

static void protect_guards(int access) {
  for (long i = 0; i < guard_count; i++) mprotect(arena + guards[i], PAGE, access);
}

// It runs after the program's own exit handlers.
static void send_reply(void) {
  protect_guards(PROT_READ);
  put(ending);
  fwrite(arena, 1, arena_bytes, reply);
  for (long i = 0; i < global_count; i++) {
    put((long)globals[i]);
    fwrite(globals[i], 1, sizes[i], reply);
  }
}

// Thread-local variables are located, used and read on this one thread.
static void *run(void *unused) {
  global_count = number();
  globals = calloc(global_count + 1, sizeof *globals);
  sizes = calloc(global_count + 1, sizeof *sizes);
  scoplab_locate(globals);
  for (long i = 0; i < global_count; i++) {
    sizes[i] = number();
    take(globals[i], number());
  }
  char *wanted = (char *)number();
  arena_bytes = number();
  arena = mmap(wanted, arena_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (arena != wanted) give_up("there is no memory for the inputs");
  take(arena, arena_bytes);
  guard_count = number();
  take(guards = calloc(guard_count + 1, sizeof *guards), guard_count * sizeof *guards);
  protect_guards(PROT_NONE);
  atexit(send_reply);
  errno = 0;
  scoplab_call(arena);
  ending = RETURNED;
  exit(0);
}

int main(int argc, char **argv) {
  if (argc != 3 || !(request = fopen(argv[1], "rb")) || !(reply = fopen(argv[2], "wb"))) return 2;
  long seconds = number();
  limit(RLIMIT_CPU, seconds);
  // A deadlock uses no CPU time.
  alarm(20 * seconds);
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_FSIZE, 4L << 30);
  limit(RLIMIT_DATA, 8L << 30);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 20);
  // The filter passes to each thread that starts after it, so none is left outside.
  confine();
  pthread_t thread;
  if (pthread_create(&thread, &attributes, run, NULL)) give_up("there is no memory for the stack");
  pthread_join(thread, NULL);
}
