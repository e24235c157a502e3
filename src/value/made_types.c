/* Types that no DIE describes, and the names of all. */
#include <elf.h>

#include "query/types.h"
#include "value/language.h"

#define LONGEST_DECLARATOR 256
#define ADDRESS_SIZED UINT8_MAX

static const struct {
    const char *name;
    clew_value_kind kind;
    uint8_t size;
    bool is_signed;
} basic_types[] = {
    [BASIC_VOID] = {"void", CLEW_KIND_VOID, 0, false},
    [BASIC_BOOL] = {"bool", CLEW_KIND_BOOLEAN, 1, false},
    [BASIC_CHAR] = {"char", CLEW_KIND_CHARACTER, 1, true},
    [BASIC_SIGNED_CHAR] = {"signed char", CLEW_KIND_CHARACTER, 1, true},
    [BASIC_UNSIGNED_CHAR] = {"unsigned char", CLEW_KIND_CHARACTER, 1, false},
    [BASIC_SHORT] = {"short", CLEW_KIND_INTEGER, 2, true},
    [BASIC_UNSIGNED_SHORT] = {"unsigned short", CLEW_KIND_INTEGER, 2, false},
    [BASIC_INT] = {"int", CLEW_KIND_INTEGER, 4, true},
    [BASIC_UNSIGNED_INT] = {"unsigned int", CLEW_KIND_INTEGER, 4, false},
    [BASIC_LONG] = {"long", CLEW_KIND_INTEGER, ADDRESS_SIZED, true},
    [BASIC_UNSIGNED_LONG] = {"unsigned long", CLEW_KIND_INTEGER, ADDRESS_SIZED, false},
    [BASIC_LONG_LONG] = {"long long", CLEW_KIND_INTEGER, 8, true},
    [BASIC_UNSIGNED_LONG_LONG] = {"unsigned long long", CLEW_KIND_INTEGER, 8, false},
    [BASIC_INT128] = {"__int128", CLEW_KIND_INTEGER, 16, true},
    [BASIC_UNSIGNED_INT128] = {"unsigned __int128", CLEW_KIND_INTEGER, 16, false},
    [BASIC_FLOAT] = {"float", CLEW_KIND_FLOAT, 4, true},
    [BASIC_DOUBLE] = {"double", CLEW_KIND_FLOAT, 8, true},
    [BASIC_LONG_DOUBLE] = {"long double", CLEW_KIND_FLOAT, 16, true},
};

struct type *type_make(clew_target *target, struct type model)
{
    struct type *type = arena_copy(value_arena(target), &model, sizeof model);
    if (!type)
        return NULL;
    type->bare = type;
    type->name = model.name ? model.name : "";
    type->language = model.language ? model.language : &language_c;
    return type;
}

struct type *type_keep(clew_target *target, struct type *type)
{
    if (!type || type->die.tag)
        return type;
    struct type *kept = arena_copy(&target->lasting, type, sizeof *type);
    if (!kept)
        return NULL;
    kept->bare = kept;
    kept->name = arena_strdup(&target->lasting, type->name);
    kept->target = type_keep(target, type->target);
    return kept->name && !kept->target == !type->target ? kept : NULL;
}

struct type *type_basic(clew_target *target, enum basic_type which)
{
    const struct arch *arch = target_arch(target);
    struct type model = {.kind = basic_types[which].kind,
                         .name = basic_types[which].name,
                         .size = basic_types[which].size,
                         .is_signed = basic_types[which].is_signed};
    if (model.size == ADDRESS_SIZED)
        model.size = arch->address_size;
    if (which == BASIC_CHAR)
        model.is_signed = arch->machine == EM_X86_64 || arch->machine == EM_386;
    if (which == BASIC_LONG_DOUBLE && arch->machine == EM_386)
        model.size = 12;
    return type_make(target, model);
}

struct type *type_pointer_to(clew_target *target, struct type *pointee)
{
    if (!pointee)
        return NULL;
    return type_make(target, (struct type){.kind = CLEW_KIND_POINTER,
                                           .language = pointee->language,
                                           .size = target_arch(target)->address_size,
                                           .target = pointee});
}

struct type *type_array_of(clew_target *target, struct type *element, uint64_t length)
{
    if (!element)
        return NULL;
    uint64_t size;
    if (__builtin_mul_overflow(length, element->size, &size))
        size = UINT64_MAX;
    return type_make(target, (struct type){.kind = CLEW_KIND_ARRAY,
                                           .language = element->language,
                                           .size = size,
                                           .length = length,
                                           .has_length = true,
                                           .target = element});
}

static bool is_derived(const struct type *type)
{
    return !type->die.tag && !type->name[0] && type->target;
}

static void write_length(struct writer *writer, const char *before, const struct type *array)
{
    write_string(writer, before);
    if (array->has_length)
        write_decimal(writer, array->length);
    write_char(writer, ']');
}

/* C wraps what is said of the outer type in what is said of the inner one. */
static void write_around(struct writer *writer, const struct type *type, const char *declarator)
{
    char buffer[LONGEST_DECLARATOR];
    struct writer wider = writer_to_string(buffer, sizeof buffer);
    bool has_suffix = (type->kind == CLEW_KIND_ARRAY || type->kind == CLEW_KIND_FUNCTION) &&
                      type->die.tag != DW_TAG_typedef;
    bool needs_brackets = has_suffix && declarator[0] == '*';
    write_string(&wider, needs_brackets ? "(" : is_derived(type) && !has_suffix ? "*" : "");
    write_string(&wider, declarator);
    write_string(&wider, needs_brackets ? ")" : "");
    if (is_derived(type) && type->kind == CLEW_KIND_ARRAY)
        write_length(&wider, "[", type);
    else if (is_derived(type) && has_suffix)
        write_string(&wider, "()");
    declarator = writer_string(&wider);
    if (type->die.tag) {
        write_as_in_source(writer, type->die, declarator[0] ? declarator : NULL,
                           type->language == &language_c);
    } else if (!is_derived(type)) {
        write_string(writer, type->name);
        write_string(writer, declarator[0] ? " " : "");
        write_string(writer, declarator);
    } else if (!wider.failed) {
        write_around(writer, type->target, declarator);
    }
}

void write_type_name(struct writer *writer, const struct type *type)
{
    clew_language language = type->language->id;
    bool is_rust = language == CLEW_LANGUAGE_RUST;
    bool is_unnamed = !type->name[0] && type->bare == type && type->target;
    const char *own = language == CLEW_LANGUAGE_GO ? clew_die_name(type->die) : NULL;
    if (own) {
        write_string(writer, own);
    } else if (!is_unnamed || (!is_rust && language != CLEW_LANGUAGE_GO)) {
        write_around(writer, type, "");
    } else if (type->kind != CLEW_KIND_ARRAY) {
        write_string(writer, is_rust ? "*mut " : "*");
        write_type_name(writer, type->target);
    } else if (is_rust) {
        write_char(writer, '[');
        write_type_name(writer, type->target);
        write_length(writer, "; ", type);
    } else {
        write_length(writer, "[", type);
        write_type_name(writer, type->target);
    }
}
