#pragma once
/* libc++ looks for this file by name, and the first typedef's name is part of its symbols. */
typedef struct { int __state[2]; } __mbstate_t;
typedef __mbstate_t mbstate_t;
