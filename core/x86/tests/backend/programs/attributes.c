#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

struct pair { int first; long second; };
extern const int number, *const address, among_data;
extern int counter;
long second(struct pair *), protected(long);
void large_frame(void), growing_frame(long);

void fill(char *at, long size) { memset(at, 1, size); }

static void grow(void) { growing_frame(100000); }
static void overflow(void) { protected(24); }

/* Runs `job` in a child, on a stack of `room` bytes with a guard page and then more memory below it. */
static int signal_from(void (*job)(void), long room) {
  if (fork() == 0) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    close(2);
    long size = 1 << 20;
    char *memory = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + size - room - 4096, 4096, PROT_NONE);
    ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = memory, .ss_size = size};
    there.uc_link = &here;
    makecontext(&there, job, 0);
    swapcontext(&here, &there);
    _exit(0);
  }
  int status;
  wait(&status);
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

int main(void) {
  assert(second(&(struct pair){1, 42}) == 42);
  assert(*address == 1 && ++counter == 3 && among_data == 3);
  assert(signal_from(large_frame, 1 << 18) == 0 && signal_from(large_frame, 1 << 15) == SIGSEGV);
  assert(signal_from(grow, 1 << 18) == 0 && signal_from(grow, 1 << 15) == SIGSEGV);
  assert(protected(16) == 16 && signal_from(overflow, 1 << 18) == SIGABRT);
  puts("done");
}
