// A fiber is dropped, and the next one runs the same function on its stack. The runtime sees no switch.
// RUN: for cc in "gcc -O0" "gcc -O2" "clang -O0"; do heapwarden $cc -g %s -o %t && heapwarden run -- %t || exit 1; done
// Clang's frames can be believed even there.
// RUN: %status 23 heapwarden run -- %t fault 2>&1 | grep -F "the local 'values'"
static _Alignas(16) char stack[1 << 18];
void *scheduler;
static int *volatile latest;
static int isFaulty;

void runOn(char *top, void (*function)(void));
void yieldForGood(void);
__asm__(".pushsection .text\n"
        "runOn: .irp register, rbx, rbp, r12, r13, r14, r15\n push %\\register\n .endr\n"
        "  mov %rsp, scheduler(%rip)\n mov %rdi, %rsp\n call *%rsi\n"
        "yieldForGood: mov scheduler(%rip), %rsp\n"
        "  .irp register, r15, r14, r13, r12, rbp, rbx\n pop %\\register\n .endr\n ret\n"
        ".popsection");

static void fiber(void) {
  {
    int values[32] = {0};
    latest = values;
    ++*latest;
  }
  if (isFaulty)
    ++*latest;
  yieldForGood();
  latest = 0;
}

int main(int count, char **arguments) {
  isFaulty = count > 1;
  for (int round = 0; round < 3; ++round)
    runOn(stack + sizeof stack - 64, fiber);
}
