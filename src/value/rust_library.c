/*
 * Rust's slices and standard library, written as rust-gdb writes them. Releases wrap a field in
 * more or fewer structs, so each is found by unwrapping and not by its path.
 */
#include "base/escape.h"
#include "query/types.h"
#include "value/rust.h"

clew_value *rust_unwrapped(clew_value *value)
{
    for (int i = 0; value && kind_is_record(value->type->kind) && i < MOST_TYPE_DEPTH; i++) {
        const struct members *fields = type_members(value->target, value->type);
        value = fields->count ? value_member(value, fields->items) : NULL;
    }
    return value;
}

clew_value *rust_buffer_field(clew_value *owner, const char *name)
{
    clew_value *buffer = value_field(owner, "buf");
    clew_value *inner = value_field(buffer, "inner");
    return rust_unwrapped(value_field(inner ? inner : buffer, name));
}

static clew_value *slice_elements(clew_value *slice)
{
    uint64_t length;
    if (!value_field_word(slice, "length", &length))
        return NULL;
    return value_array_from(value_field(slice, "data_ptr"), NULL, length);
}

static struct type *byte_type(clew_target *target)
{
    return type_make(target,
                     (struct type){CLEW_KIND_INTEGER, &language_rust, .name = "u8", .size = 1});
}

static clew_value *slice_bytes(clew_value *slice)
{
    uint64_t length;
    if (!value_field_word(slice, "length", &length))
        return NULL;
    return value_array_from(value_field(slice, "data_ptr"), byte_type(slice->target), length);
}

static clew_value *vec_elements(clew_value *vec)
{
    uint64_t length;
    if (!vec || !value_field_word(vec, "len", &length))
        return NULL;
    return value_array_from(rust_buffer_field(vec, "ptr"), type_argument(vec->target, vec->type, 0),
                            length);
}

/* String, and PathBuf and OsString, which wrap more. */
static clew_value *string_bytes(clew_value *string)
{
    for (int i = 0;
         string && !string_starts_with(string->type->name, "Vec<") && i < MOST_TYPE_DEPTH; i++) {
        const struct members *fields = type_members(string->target, string->type);
        string = fields->count ? value_member(string, fields->items) : NULL;
    }
    return vec_elements(string);
}

static void print_plain_name(struct printer *printer, const struct type *type)
{
    size_t size = strcspn(type->name, type->name[0] == '&' || type->name[0] == '*' ? "" : "<");
    write_escaped_span(printer->writer, (struct span){(const uint8_t *)type->name, size});
}

bool rust_print_sized(struct printer *printer, clew_value *container)
{
    const struct view *view = container->type->view;
    clew_value *elements = view->as_array ? view->as_array(container) : NULL;
    uint64_t count = elements ? elements->type->length : 0;
    if (!elements && !(view->count && view->count(container, &count)))
        return false;
    print_plain_name(printer, container->type);
    write_string(printer->writer, "(size=");
    write_decimal(printer->writer, count);
    write_string(printer->writer, count ? ") = " : ")");
    if (count)
        print_children(printer, container, &c_punctuation);
    return true;
}

enum text {
    NOT_TEXT,
    PLAIN_TEXT,
    TEXT_WITH_NUL
};

/* `name` may go on with the rest of a list of arguments. */
static enum text text_named(const char *name)
{
    static const struct {
        const char *name;
        enum text text;
    } texts[] = {
        {"str", PLAIN_TEXT},
        {"std::path::Path", PLAIN_TEXT},
        {"std::ffi::os_str::OsStr", PLAIN_TEXT},
        {"core::ffi::c_str::CStr", TEXT_WITH_NUL},
        {"std::ffi::c_str::CStr", TEXT_WITH_NUL},
    };
    struct span bare = {(const uint8_t *)name, strcspn(name, ",>")};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (span_equal(bare, span_of_string(texts[i].name)))
            return texts[i].text;
    }
    return NOT_TEXT;
}

static const char *first_argument(const clew_value *generic)
{
    return strchr(generic->type->name, '<') + 1;
}

static clew_value *counted_block(clew_value *rc)
{
    return value_dereference(rust_unwrapped(value_field(rc, "ptr")));
}

/*
 * Of text or a slice, the block's type has one element, and the pointer the length. Of a struct
 * that ends in a slice, DWARF does not tell which member the length belongs to.
 */
static clew_value *counted_content(clew_value *rc)
{
    clew_value *pointer = value_path(rc, "ptr.pointer");
    clew_value *block =
        value_field(pointer, "vtable") ? rust_trait_object(pointer) : counted_block(rc);
    clew_value *content = value_field(block, value_field(block, "data") ? "data" : "value");
    uint64_t length;
    if (!content || !value_field(pointer, "length"))
        return content;
    enum text text = text_named(first_argument(rc));
    if (!value_field_word(pointer, "length", &length) || (!text && first_argument(rc)[0] != '['))
        return NULL;
    length -= length && text == TEXT_WITH_NUL;
    struct type *element = text ? byte_type(rc->target) : content->type;
    return value_part(content, type_array_of(rc->target, element, length), 0);
}

static bool print_counted(struct printer *printer, clew_value *rc)
{
    clew_value *block = counted_block(rc);
    clew_value *content = counted_content(rc);
    uint64_t strong, weak;
    if (!content || !value_word(rust_unwrapped(value_field(block, "strong")), &strong) ||
        !value_word(rust_unwrapped(value_field(block, "weak")), &weak))
        return false;
    print_plain_name(printer, rc->type);
    write_string(printer->writer, "(strong=");
    write_decimal(printer->writer, strong);
    write_string(printer->writer, ", weak=");
    write_decimal(printer->writer, weak - 1);
    write_string(printer->writer, ") = {value = ");
    if (text_named(first_argument(rc)) && content->type->kind == CLEW_KIND_ARRAY)
        print_string(printer, content);
    else
        print_pointee(printer, content);
    write_char(printer->writer, '}');
    return true;
}

/* CStr and CString count the NUL that ends them. */
static clew_value *c_string_bytes(clew_value *string)
{
    clew_value *inner = value_field(string, "inner");
    clew_value *bytes = slice_bytes(inner ? inner : string);
    if (!bytes || !bytes->type->length)
        return NULL;
    clew_target *target = string->target;
    return value_part(bytes, type_array_of(target, byte_type(target), bytes->type->length - 1), 0);
}

static const struct view c_string_view = {CLEW_KIND_STRING, .as_array = c_string_bytes};
static const struct view str_view = {CLEW_KIND_STRING, .as_array = slice_bytes};
static const struct view slice_view = {CLEW_KIND_SEQUENCE, slice_elements,
                                       .print = rust_print_sized};
static const struct view string_view = {CLEW_KIND_STRING, .as_array = string_bytes};
static const struct view vec_view = {CLEW_KIND_SEQUENCE, vec_elements, .print = rust_print_sized};
static const struct view counted_view = {CLEW_KIND_HOLDER, .content = counted_content,
                                         print_counted};

static const struct {
    const char *scope; /* the innermost module */
    const char *prefix;
    const struct view *view;
} structs[] = {
    {"string", "String", &string_view},
    {"path", "PathBuf", &string_view},
    {"os_str", "OsString", &string_view},
    {"c_str", "CString", &c_string_view},
    {"vec", "Vec<", &vec_view},
    {"vec_deque", "VecDeque<", &rust_ring_view},
    {"map", "HashMap<", &rust_map_view},
    {"set", "HashSet<", &rust_set_view},
    {"map", "BTreeMap<", &rust_tree_map_view},
    {"set", "BTreeSet<", &rust_tree_set_view},
    {"rc", "Rc<", &counted_view},
    {"sync", "Arc<", &counted_view},
    {"cell", "Cell<", &rust_cell_view},
    {"cell", "RefCell<", &rust_cell_view},
    {"cell", "Ref<", &rust_guard_view},
    {"cell", "RefMut<", &rust_guard_view},
    {"pin", "Pin<", &rust_pointer_view},
    {"non_null", "NonNull<", &rust_pointer_view},
    {"nonzero", "NonZero", &rust_number_view},
};

static const struct view *wide_pointer_view(const char *name)
{
    static const char *const pointers[] = {"&mut ", "&", "*const ", "*mut ", "alloc::boxed::Box<"};
    size_t which = 0;
    while (which < COUNT_OF(pointers) && !string_starts_with(name, pointers[which]))
        which++;
    const char *pointee = which < COUNT_OF(pointers) ? name + strlen(pointers[which]) : "";
    enum text text = text_named(pointee);
    if (text)
        return text == TEXT_WITH_NUL ? &c_string_view : &str_view;
    return pointee[0] == '[' ? &slice_view : NULL;
}

/* A raw pointer to a struct that only ends in a trait object may be a Weak's, and is left. */
static bool is_trait_pointer(clew_target *target, struct type *type)
{
    struct member *pointer =
        type_member(target, type, "vtable") ? type_member(target, type, "pointer") : NULL;
    const char *name = pointer ? clew_die_name(clew_die_type(clew_die_type(pointer->die))) : NULL;
    bool is_live = type->name[0] == '&' || string_starts_with(type->name, "alloc::boxed::Box<");
    return name && (rust_is_trait_name(name) || (is_live && strstr(name, "dyn ")));
}

static bool is_in_library(clew_die scope)
{
    for (int i = 0; i < MOST_SCOPES && qualifier_of(scope).tag; i++)
        scope = qualifier_of(scope);
    const char *crate = clew_die_name(scope);
    return crate && (!strcmp(crate, "core") || !strcmp(crate, "alloc") || !strcmp(crate, "std"));
}

const struct view *rust_library_view(clew_target *target, struct type *type)
{
    if (type_member(target, type, "data_ptr"))
        return wide_pointer_view(type->name);
    if (is_trait_pointer(target, type))
        return &rust_trait_view;
    for (size_t i = 0; i < COUNT_OF(structs); i++) {
        clew_die scope = string_starts_with(type->name, structs[i].prefix) ? qualifier_of(type->die)
                                                                           : (clew_die){0};
        const char *module = clew_die_name(scope);
        if (module && !strcmp(module, structs[i].scope) && is_in_library(scope))
            return structs[i].view;
    }
    return NULL;
}
