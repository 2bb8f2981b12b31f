#pragma once
#include <bits/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2

__BEGIN_DECLS
extern char *optarg;
extern int optind, opterr, optopt;

ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
off_t lseek(int, off_t, int);
int close(int);
int isatty(int);
int getopt(int, char *const *, const char *);
pid_t getpid(void);
unsigned alarm(unsigned);
unsigned sleep(unsigned);
int usleep(unsigned);
__NORETURN void _exit(int);
__END_DECLS
