// For gcc. Runs `all` under the trap flag, and unwinds from each instruction back to `step`.
#include <signal.h>
#include <stdio.h>
#include <unwind.h>

extern char returned[];
void step(long n);
static int steps, wrong;

// Each register that `all` must keep holds its DWARF number.
__asm__(".text; step: .cfi_startproc; .cfi_undefined %rip\n"
        "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push %rax\n"
        "mov $3, %ebx; mov $6, %ebp; mov $12, %r12; mov $13, %r13; mov $14, %r14; mov $15, %r15\n"
        "pushf; orl $256, (%rsp); popf; call all\n"
        "returned: pushf; andl $~256, (%rsp); popf\n"
        "pop %rax; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret; .cfi_endproc");

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *found) {
  if (_Unwind_GetRegionStart(frame) != (_Unwind_Ptr)step) return _URC_NO_REASON;
  static const int kept[] = {3, 6, 12, 13, 14, 15};
  *(int *)found = _Unwind_GetIP(frame) >= (_Unwind_Ptr)returned;
  for (int i = 0; i < 6; i++) *(int *)found &= _Unwind_GetGR(frame, kept[i]) == kept[i];
  return _URC_END_OF_STACK;
}

static void trapped(int signal) {
  int found = 0;
  _Unwind_Backtrace(visit, &found);
  steps++, wrong += !found;
}

int main(void) {
  sigaction(SIGTRAP, &(struct sigaction){.sa_handler = trapped}, 0);
  step(1), step(2), step(9);
  printf("%s steps, %d wrong\n", steps > 500 ? "many" : "few", wrong);
}
