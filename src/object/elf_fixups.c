/* For each CPU, the relocations that occur in debug and unwind sections. */
#include "object/elf_tables.h"

/* From the psABIs: not every libc's <elf.h> has them yet. */
enum {
    RISCV_SET_ULEB128 = 60,
    RISCV_SUB_ULEB128 = 61,

    MACHINE_LOONGARCH = 258,
    LARCH_32 = 1,
    LARCH_64 = 2,
    LARCH_ADD8 = 47,
    LARCH_ADD16 = 48,
    LARCH_ADD24 = 49,
    LARCH_ADD32 = 50,
    LARCH_ADD64 = 51,
    LARCH_SUB8 = 52,
    LARCH_SUB16 = 53,
    LARCH_SUB24 = 54,
    LARCH_SUB32 = 55,
    LARCH_SUB64 = 56,
    LARCH_32_PCREL = 99,
    LARCH_ADD6 = 105,
    LARCH_SUB6 = 106,
    LARCH_ADD_ULEB128 = 107,
    LARCH_SUB_ULEB128 = 108,

    BPF_ABS64 = 2,
    BPF_ABS32 = 3,
    MIPS_PC32 = 248,
};

static const struct fixup x86_64[] = {
    {R_X86_64_32, FIXUP_SET, 4},
    {R_X86_64_64, FIXUP_SET, 8},
    {R_X86_64_32S, FIXUP_SET, 4},
    {R_X86_64_PC32, FIXUP_SET_RELATIVE, 4},
    {R_X86_64_PC64, FIXUP_SET_RELATIVE, 8},
};

static const struct fixup x86[] = {
    {R_386_32, FIXUP_SET, 4},
    {R_386_PC32, FIXUP_SET_RELATIVE, 4},
};

static const struct fixup aarch64[] = {
    {R_AARCH64_ABS32, FIXUP_SET, 4},
    {R_AARCH64_ABS64, FIXUP_SET, 8},
    {R_AARCH64_PREL32, FIXUP_SET_RELATIVE, 4},
    {R_AARCH64_PREL64, FIXUP_SET_RELATIVE, 8},
};

static const struct fixup arm[] = {
    {R_ARM_ABS32, FIXUP_SET, 4},
    {R_ARM_REL32, FIXUP_SET_RELATIVE, 4},
};

/* The 32-bit ABI numbers its own the same way. */
static const struct fixup powerpc[] = {
    {R_PPC64_ADDR32, FIXUP_SET, 4},
    {R_PPC64_ADDR64, FIXUP_SET, 8},
    {R_PPC64_REL32, FIXUP_SET_RELATIVE, 4},
    {R_PPC64_REL64, FIXUP_SET_RELATIVE, 8},
};

static const struct fixup mips[] = {
    {R_MIPS_32, FIXUP_SET, 4},
    {R_MIPS_64, FIXUP_SET, 8},
    {MIPS_PC32, FIXUP_SET_RELATIVE, 4},
};

static const struct fixup s390[] = {
    {R_390_32, FIXUP_SET, 4},
    {R_390_64, FIXUP_SET, 8},
    {R_390_PC32, FIXUP_SET_RELATIVE, 4},
};

static const struct fixup sparc[] = {
    {R_SPARC_UA32, FIXUP_SET, 4},
    {R_SPARC_UA64, FIXUP_SET, 8},
    {R_SPARC_32, FIXUP_SET, 4},
    {R_SPARC_64, FIXUP_SET, 8},
    {R_SPARC_DISP32, FIXUP_SET_RELATIVE, 4},
};

static const struct fixup bpf[] = {
    {BPF_ABS32, FIXUP_SET, 4},
    {BPF_ABS64, FIXUP_SET, 8},
};

/* On the last two the linker shortens code, so even a length is left to it, as a pair. */
static const struct fixup riscv[] = {
    {R_RISCV_32, FIXUP_SET, 4},
    {R_RISCV_64, FIXUP_SET, 8},
    {R_RISCV_32_PCREL, FIXUP_SET_RELATIVE, 4},
    {R_RISCV_SET6, FIXUP_SET, FIELD_6_BITS},
    {R_RISCV_SET8, FIXUP_SET, 1},
    {R_RISCV_SET16, FIXUP_SET, 2},
    {R_RISCV_SET32, FIXUP_SET, 4},
    {RISCV_SET_ULEB128, FIXUP_SET, FIELD_ULEB},
    {R_RISCV_ADD8, FIXUP_ADD, 1},
    {R_RISCV_ADD16, FIXUP_ADD, 2},
    {R_RISCV_ADD32, FIXUP_ADD, 4},
    {R_RISCV_ADD64, FIXUP_ADD, 8},
    {R_RISCV_SUB6, FIXUP_SUBTRACT, FIELD_6_BITS},
    {R_RISCV_SUB8, FIXUP_SUBTRACT, 1},
    {R_RISCV_SUB16, FIXUP_SUBTRACT, 2},
    {R_RISCV_SUB32, FIXUP_SUBTRACT, 4},
    {R_RISCV_SUB64, FIXUP_SUBTRACT, 8},
    {RISCV_SUB_ULEB128, FIXUP_SUBTRACT, FIELD_ULEB},
};

static const struct fixup loongarch[] = {
    {LARCH_32, FIXUP_SET, 4},
    {LARCH_64, FIXUP_SET, 8},
    {LARCH_32_PCREL, FIXUP_SET_RELATIVE, 4},
    {LARCH_ADD6, FIXUP_ADD, FIELD_6_BITS},
    {LARCH_ADD8, FIXUP_ADD, 1},
    {LARCH_ADD16, FIXUP_ADD, 2},
    {LARCH_ADD24, FIXUP_ADD, 3},
    {LARCH_ADD32, FIXUP_ADD, 4},
    {LARCH_ADD64, FIXUP_ADD, 8},
    {LARCH_ADD_ULEB128, FIXUP_ADD, FIELD_ULEB},
    {LARCH_SUB6, FIXUP_SUBTRACT, FIELD_6_BITS},
    {LARCH_SUB8, FIXUP_SUBTRACT, 1},
    {LARCH_SUB16, FIXUP_SUBTRACT, 2},
    {LARCH_SUB24, FIXUP_SUBTRACT, 3},
    {LARCH_SUB32, FIXUP_SUBTRACT, 4},
    {LARCH_SUB64, FIXUP_SUBTRACT, 8},
    {LARCH_SUB_ULEB128, FIXUP_SUBTRACT, FIELD_ULEB},
};

static const struct fixup_list machines[] = {
    FIXUP_LIST(EM_X86_64, x86_64),   FIXUP_LIST(EM_386, x86),
    FIXUP_LIST(EM_AARCH64, aarch64), FIXUP_LIST(EM_ARM, arm),
    FIXUP_LIST(EM_PPC, powerpc),     FIXUP_LIST(EM_PPC64, powerpc),
    FIXUP_LIST(EM_MIPS, mips),       FIXUP_LIST(EM_S390, s390),
    FIXUP_LIST(EM_SPARC, sparc),     FIXUP_LIST(EM_SPARC32PLUS, sparc),
    FIXUP_LIST(EM_SPARCV9, sparc),   FIXUP_LIST(EM_BPF, bpf),
    FIXUP_LIST(EM_RISCV, riscv),     FIXUP_LIST(MACHINE_LOONGARCH, loongarch),
};

const struct fixup_list *elf_fixups_for(uint16_t machine)
{
    return fixup_list_for(machines, COUNT_OF(machines), machine);
}
