#pragma once
#include <bits/types.h>

#define LC_CTYPE 0
#define LC_NUMERIC 1
#define LC_TIME 2
#define LC_COLLATE 3
#define LC_MONETARY 4
#define LC_MESSAGES 5
#define LC_ALL 6
#define LC_CTYPE_MASK 0x1
#define LC_NUMERIC_MASK 0x2
#define LC_TIME_MASK 0x4
#define LC_COLLATE_MASK 0x8
#define LC_MONETARY_MASK 0x10
#define LC_MESSAGES_MASK 0x20
#define LC_ALL_MASK 0x1fbf

__BEGIN_DECLS
char *setlocale(int, const char *);
#ifdef __cplusplus
locale_t newlocale(int, const char *, locale_t);
locale_t uselocale(locale_t);
void freelocale(locale_t);
#endif
__END_DECLS
