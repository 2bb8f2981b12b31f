#pragma once
#include <bits/types.h>

int gettimeofday(struct timeval *, void *);
