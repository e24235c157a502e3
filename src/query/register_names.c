/* The names of registers, from their DWARF numbers. */
#include <elf.h>

#include "query/expression_text.h"

/* From each CPU's psABI. A run of several registers is numbered from `first_suffix`. */
static const struct register_run {
    uint16_t machine;
    uint8_t first;
    uint8_t count;
    uint8_t first_suffix;
    const char *name;
} register_runs[] = {
    {EM_X86_64, 0, 1, 0, "rax"},      {EM_X86_64, 1, 1, 0, "rdx"},
    {EM_X86_64, 2, 1, 0, "rcx"},      {EM_X86_64, 3, 1, 0, "rbx"},
    {EM_X86_64, 4, 1, 0, "rsi"},      {EM_X86_64, 5, 1, 0, "rdi"},
    {EM_X86_64, 6, 1, 0, "rbp"},      {EM_X86_64, 7, 1, 0, "rsp"},
    {EM_X86_64, 8, 8, 8, "r"},        {EM_X86_64, 16, 1, 0, "rip"},
    {EM_X86_64, 17, 16, 0, "xmm"},    {EM_X86_64, 33, 8, 0, "st"},
    {EM_X86_64, 41, 8, 0, "mm"},      {EM_X86_64, 49, 1, 0, "rflags"},
    {EM_X86_64, 50, 1, 0, "es"},      {EM_X86_64, 51, 1, 0, "cs"},
    {EM_X86_64, 52, 1, 0, "ss"},      {EM_X86_64, 53, 1, 0, "ds"},
    {EM_X86_64, 54, 1, 0, "fs"},      {EM_X86_64, 55, 1, 0, "gs"},
    {EM_X86_64, 58, 1, 0, "fs.base"}, {EM_X86_64, 59, 1, 0, "gs.base"},
    {EM_X86_64, 62, 1, 0, "tr"},      {EM_X86_64, 63, 1, 0, "ldtr"},
    {EM_X86_64, 64, 1, 0, "mxcsr"},   {EM_X86_64, 65, 1, 0, "fcw"},
    {EM_X86_64, 66, 1, 0, "fsw"},     {EM_X86_64, 67, 16, 16, "xmm"},
    {EM_X86_64, 118, 8, 0, "k"},      {EM_X86_64, 130, 16, 16, "r"},
    {EM_386, 0, 1, 0, "eax"},         {EM_386, 1, 1, 0, "ecx"},
    {EM_386, 2, 1, 0, "edx"},         {EM_386, 3, 1, 0, "ebx"},
    {EM_386, 4, 1, 0, "esp"},         {EM_386, 5, 1, 0, "ebp"},
    {EM_386, 6, 1, 0, "esi"},         {EM_386, 7, 1, 0, "edi"},
    {EM_386, 8, 1, 0, "eip"},         {EM_386, 9, 1, 0, "eflags"},
    {EM_386, 11, 8, 0, "st"},         {EM_386, 21, 8, 0, "xmm"},
    {EM_386, 29, 8, 0, "mm"},         {EM_386, 39, 1, 0, "mxcsr"},
    {EM_386, 40, 1, 0, "es"},         {EM_386, 41, 1, 0, "cs"},
    {EM_386, 42, 1, 0, "ss"},         {EM_386, 43, 1, 0, "ds"},
    {EM_386, 44, 1, 0, "fs"},         {EM_386, 45, 1, 0, "gs"},
    {EM_386, 48, 1, 0, "tr"},         {EM_386, 49, 1, 0, "ldtr"},
    {EM_386, 93, 8, 0, "k"},          {EM_AARCH64, 0, 31, 0, "x"},
    {EM_AARCH64, 31, 1, 0, "sp"},     {EM_AARCH64, 32, 1, 0, "pc"},
    {EM_AARCH64, 33, 1, 0, "elr"},    {EM_AARCH64, 34, 1, 0, "ra_sign_state"},
    {EM_AARCH64, 46, 1, 0, "vg"},     {EM_AARCH64, 47, 1, 0, "ffr"},
    {EM_AARCH64, 48, 16, 0, "p"},     {EM_AARCH64, 64, 32, 0, "v"},
    {EM_AARCH64, 96, 32, 0, "z"},
};

void write_register(struct writer *writer, const struct object *object, uint64_t number)
{
    for (const struct register_run *run = register_runs;
         run < register_runs + COUNT_OF(register_runs); run++) {
        if (run->machine != object->machine || number - run->first >= run->count)
            continue;
        write_string(writer, run->name);
        if (run->count > 1)
            write_decimal(writer, number - run->first + run->first_suffix);
        return;
    }
    write_string(writer, "reg");
    write_decimal(writer, number);
}

bool clew_write_register(const clew_module *module, uint64_t number, clew_write_function *sink,
                         void *context)
{
    struct sink_writer out;
    write_register(sink_writer_open(&out, sink, context), &module->program->object, number);
    return writer_flush(&out.writer);
}
