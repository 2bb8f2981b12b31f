#pragma once
#include <bits/types.h>
#include <stdint.h>
