/* Source files: their paths on both sides, and their text for a client on another machine. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dap/session.h"

#define FILE_SCHEME "file://"
#define LARGEST_SOURCE ((off_t)64 << 20)

enum side {
    PROGRAM_SIDE,
    CLIENT_SIDE
};

bool read_source_maps(struct session *session, json_t *settings)
{
    json_t *given = json_object_get(settings, "sourceMap");
    json_t *maps = json_array();
    json_array_extend(maps, given);
    const char *from;
    json_t *to;
    json_object_foreach(given, from, to) json_array_append_new(maps, json_pack("[sO]", from, to));
    const clew_options *files = &session->options->files;
    for (size_t i = 0; i < files->source_map_count; i++)
        json_array_append_new(maps, json_pack("[oo]", text_of(files->source_maps[i].from),
                                              text_of(files->source_maps[i].to)));
    for (size_t i = 0; i < json_array_size(maps); i++) {
        if (json_unpack(json_array_get(maps, i), "[ss!]", &from, &from) != 0) {
            json_decref(maps);
            return refuse(session, "\"sourceMap\" must map folders to folders.");
        }
    }
    json_decref(session->source_maps);
    session->source_maps = maps;
    return true;
}

static int size_without_slash(const char *folder)
{
    size_t size = strlen(folder);
    return (int)(size - (size && folder[size - 1] == '/'));
}

static json_t *mapped(const struct session *session, const char *path, enum side from)
{
    for (size_t i = 0; i < json_array_size(session->source_maps); i++) {
        json_t *pair = json_array_get(session->source_maps, i);
        const char *old = json_string_value(json_array_get(pair, from));
        const char *new = json_string_value(json_array_get(pair, !from));
        int size = size_without_slash(old);
        if (strncmp(path, old, (size_t)size) != 0 || path[size] != '/')
            continue;
        char *joined;
        if (asprintf(&joined, "%.*s%s", size_without_slash(new), new, path + size) < 0)
            return NULL;
        json_t *bytes = json_string_nocheck(joined);
        free(joined);
        return bytes;
    }
    return json_string_nocheck(path);
}

json_t *path_in_program(const struct session *session, const char *path)
{
    return mapped(session, path, CLIENT_SIDE);
}

/* `build/../src/a.c` is `src/a.c` to a source map and to an editor, unless `build` is a link. */
static json_t *without_detours(const char *file)
{
    char *path = strdup(file);
    if (!path)
        return NULL;
    for (char *up; path[0] == '/' && (up = strstr(path, "/../"));) {
        char *start = memrchr(path, '/', (size_t)(up - path));
        bool is_no_step = start && (up - start == 1 || (up - start == 2 && start[1] == '.'));
        const char *rest = is_no_step ? up : up + strlen("/..");
        memmove(start ? start : path, rest, strlen(rest) + 1);
    }
    bool is_lost = strcmp(path, file) != 0 && access(file, F_OK) == 0 && access(path, F_OK) != 0;
    json_t *bytes = json_string_nocheck(is_lost ? file : path);
    free(path);
    return bytes;
}

/* NULL without memory. */
static json_t *path_in_client(const struct session *session, const char *file, bool *is_mapped)
{
    json_t *plain = without_detours(file);
    json_t *path = plain ? mapped(session, json_string_value(plain), PROGRAM_SIDE) : NULL;
    *is_mapped = !json_equal(path, plain);
    json_decref(plain);
    return path;
}

static json_t *uri_of(const char *path)
{
    char *uri = malloc(sizeof FILE_SCHEME + 3 * strlen(path));
    if (!uri)
        return NULL;
    char *to = stpcpy(uri, FILE_SCHEME);
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        to += sprintf(to, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    json_t *text = json_string(uri);
    free(uri);
    return text;
}

static json_t *path_of_uri(const char *uri)
{
    const char *host = uri + strlen(FILE_SCHEME);
    char *path = strdup(host + strcspn(host, "/"));
    if (!path)
        return NULL;
    char *to = path;
    for (const char *at = path; *at; at++) {
        if (at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *to++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *to++ = *at;
        }
    }
    *to = '\0';
    json_t *bytes = json_string_nocheck(path);
    free(path);
    return bytes;
}

/* Only a file that the program's debug info names can be asked for. */
static json_t *note_source(struct session *session, const clew_module *module, const char *file,
                           const char *client_path)
{
    if (json_object_get(session->references, client_path))
        return json_object_get(session->references, client_path);
    json_t *pair =
        json_pack("[oo]", json_string_nocheck(file), json_string_nocheck(clew_module_path(module)));
    if (json_array_append_new(session->sources, pair) == 0)
        json_object_set_new_nocheck(session->references, client_path,
                                    json_integer((json_int_t)json_array_size(session->sources)));
    return json_object_get(session->references, client_path);
}

static json_t *describe_source(struct session *session, const clew_module *module, const char *file,
                               const char *path, bool is_mapped)
{
    json_t *reference = note_source(session, module, file, path);
    bool is_uri = session->client.takes_uris && path[0] == '/';
    json_t *spelled = is_uri ? uri_of(path) : text_of(path);
    /* A file that is mapped is one that the client has, if JSON can spell its path. */
    bool is_served = (flag_in(session->settings, "remoteSources") && !is_mapped) ||
                     (!is_uri && !is_word(json_string_value(spelled), path));
    json_t *source = json_pack("{so so}", "name", label_of(last_component(path)), "path", spelled);
    if (is_served)
        json_object_set(source, "sourceReference", reference);
    /* Distributions' libraries have such paths. An editor then turns to the caller's source. */
    if (path[0] != '/' && access(path, F_OK) != 0)
        put(source, "presentationHint", json_string("deemphasize"));
    return source;
}

void add_source_place(struct session *session, json_t *object, const clew_module *module,
                      const char *file, uint32_t line)
{
    bool is_mapped;
    json_t *path = module && file && line ? path_in_client(session, file, &is_mapped) : NULL;
    if (!path)
        return;
    put(object, "source",
        describe_source(session, module, file, json_string_value(path), is_mapped));
    put(object, "line", json_integer((json_int_t)line - !session->client.first_line));
    json_decref(path);
}

enum source_part {
    SOURCE_FILE,
    SOURCE_MODULE
};

static const char *referenced(const struct session *session, uint64_t reference,
                              enum source_part part)
{
    return json_string_value(json_array_get(json_array_get(session->sources, reference - 1), part));
}

json_t *path_of_source(struct session *session, json_t *source)
{
    const char *file = referenced(session, count_in(source, "sourceReference"), SOURCE_FILE);
    const char *path = string_in(source, "path");
    if (file)
        return path_in_client(session, file, &(bool){false});
    return path && strncmp(path, FILE_SCHEME, strlen(FILE_SCHEME)) == 0 ? path_of_uri(path)
                                                                        : text_of(path);
}

/* Closes the file. */
static char *read_whole(int fd, size_t *size)
{
    struct stat status;
    bool fits = fstat(fd, &status) == 0 && status.st_size <= LARGEST_SOURCE;
    char *bytes = fits ? malloc((size_t)status.st_size + 1) : NULL;
    ssize_t count = bytes ? read(fd, bytes, (size_t)status.st_size) : -1;
    close(fd);
    if (count < 0) {
        free(bytes);
        return NULL;
    }
    *size = (size_t)count;
    return bytes;
}

char *load_source(const struct session *session, clew_module *module, const char *file,
                  size_t *size, clew_error *error)
{
    int fd = clew_module_open_source(module, file, error);
    json_t *path = fd < 0 ? path_in_client(session, file, &(bool){false}) : NULL;
    if (path)
        fd = clew_module_open_source(module, json_string_value(path), NULL);
    json_decref(path);
    if (fd < 0)
        return NULL;
    *error = (clew_error){.status = CLEW_ERROR_UNSUPPORTED,
                          .path = file,
                          .what = "the source is too large, or cannot be read"};
    return read_whole(fd, size);
}

/* The module is opened anew, since the program may be running, or gone. */
static json_t *text_of_source(struct session *session, uint64_t reference)
{
    clew_error error;
    size_t size;
    clew_module *module =
        clew_module_open(referenced(session, reference, SOURCE_MODULE), NULL, &error);
    const char *file = referenced(session, reference, SOURCE_FILE);
    char *bytes = module ? load_source(session, module, file, &size, &error) : NULL;
    json_t *text = bytes ? text_of_bytes(bytes, size) : refuse_for(session, &error);
    free(bytes);
    clew_module_close(module);
    return text;
}

json_t *on_source(struct session *session, json_t *arguments)
{
    json_t *source = json_object_get(arguments, "source");
    json_t *path =
        path_of_source(session, count_in(arguments, "sourceReference") ? arguments : source);
    uint64_t reference = path ? count_in(session->references, json_string_value(path)) : 0;
    json_t *content = reference ? text_of_source(session, reference)
                                : refuse(session, "That is not a source of the program.");
    json_decref(path);
    return content ? json_pack("{so}", "content", content) : NULL;
}
