/* Unwind rules as text. */
#include "query/expression_text.h"

bool clew_cfi_write_rule(const clew_module *module, const clew_cfi_rule *rule,
                         clew_write_function *sink, void *context)
{
    struct sink_writer out;
    struct writer *writer = sink_writer_open(&out, sink, context);
    struct expression_printer printer = {.writer = writer, .object = &module->program->object};
    clew_cfi_rule_kind kind = rule->kind;
    bool is_in_memory = kind == CLEW_CFI_AT_OFFSET || kind == CLEW_CFI_AT_EXPRESSION;
    write_string(writer, is_in_memory ? "[" : "");
    if (kind == CLEW_CFI_UNDEFINED || kind == CLEW_CFI_SAME_VALUE) {
        write_string(writer, kind == CLEW_CFI_UNDEFINED ? "undefined" : "same");
    } else if (kind == CLEW_CFI_AT_EXPRESSION || kind == CLEW_CFI_IS_EXPRESSION) {
        write_char(writer, '(');
        write_expression(&printer, (struct span){rule->expression, rule->expression_size});
        write_char(writer, ')');
    } else {
        if (kind == CLEW_CFI_IS_REGISTER)
            write_register(writer, printer.object, rule->source);
        else
            write_string(writer, "cfa");
        write_string(writer, rule->offset > 0 ? "+" : "");
        if (rule->offset)
            write_signed(writer, rule->offset);
    }
    write_string(writer, is_in_memory ? "]" : "");
    return writer_flush(writer);
}
