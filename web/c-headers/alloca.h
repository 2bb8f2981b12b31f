#pragma once
#include <bits/types.h>

#define alloca(size) __builtin_alloca(size)
