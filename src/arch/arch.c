#include "arch/arch.h"

const struct arch *arch_for_machine(uint16_t machine)
{
    static const struct arch *const all[] = {&arch_x86_64, &arch_aarch64, &arch_i386, &arch_riscv64,
                                             &arch_ppc64};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (all[i]->machine == machine)
            return all[i];
    }
    return NULL;
}
