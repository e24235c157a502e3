/* Numbers in text. strtoul follows the locale and sets errno, so it is not for signal handlers. */
#pragma once

#include "base/span.h"

/* 16 for any other character. */
static inline unsigned digit_value(char character)
{
    unsigned letter = (unsigned)(character | 0x20) - 'a';
    return character >= '0' && character <= '9' ? (unsigned)(character - '0')
           : letter < 6                         ? letter + 10
                                                : 16;
}

/* Skips blanks, and in base 16 an 0x, and moves `*text` past the digits. 0 if there are none. */
static inline uint64_t parse_number(const char **text, unsigned base)
{
    const char *at = *text + strspn(*text, " \t");
    if (base == 16 && at[0] == '0' && (at[1] | 0x20) == 'x')
        at += 2;
    uint64_t value = 0;
    for (; digit_value(*at) < base; at++)
        value = value * base + digit_value(*at);
    *text = at;
    return value;
}
