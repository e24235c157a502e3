/* For each line of hex bytes, the size and kind of the x86-64 instruction that they start with. */
#include <stdio.h>
#include <stdlib.h>

#include "arch/instructions.h"

int main(void)
{
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        uint8_t code[CODE_WINDOW] = {0};
        char *at = line;
        for (size_t i = 0; i < CODE_WINDOW; i++)
            code[i] = (uint8_t)strtoul(at, &at, 16);
        struct instruction instruction = x86_64_instructions.decode(code, 0);
        printf("%d %d\n", instruction.size, is_call(instruction));
    }
    return 0;
}
