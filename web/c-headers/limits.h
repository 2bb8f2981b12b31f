#pragma once
/* The compiler's own limits.h includes this one, and has the rest. */
#undef MB_LEN_MAX
#define MB_LEN_MAX 16
#define NAME_MAX 255
#define PATH_MAX 4096
#define SSIZE_MAX __LONG_MAX__
