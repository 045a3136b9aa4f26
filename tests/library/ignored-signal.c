#include <signal.h>
#include <stdio.h>

int main(void) {
#ifdef SIGUSR1
  puts(signal(SIGUSR1, SIG_IGN) == SIG_ERR ? "failed" : "ignored");
#endif
}
