/* Reading and writing memory, in base64. */
#include <inttypes.h>
#include <stdlib.h>

#include "dap/session.h"

#define LARGEST_READ ((uint64_t)8 << 20)

#define SMALLEST_PAGE 4096

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static json_t *encode(const uint8_t *bytes, size_t size)
{
    char *digits = malloc(size / 3 * 4 + 4);
    if (!digits)
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < size; i += 3) {
        uint32_t group = 0;
        for (size_t j = 0; j < 3; j++)
            group = group << 8 | (i + j < size ? bytes[i + j] : 0U);
        for (size_t j = 0; j < 4; j++)
            digits[count++] = (char)(i + j <= size ? alphabet[group >> (18 - 6 * j) & 63] : '=');
    }
    json_t *text = json_stringn(digits, count);
    free(digits);
    return text;
}

/* `bytes` has room for as many as there are digits. */
static bool decode(const char *digits, uint8_t *bytes, size_t *size)
{
    size_t count = strspn(digits, alphabet);
    uint32_t bits = 0;
    *size = 0;
    for (size_t i = 0; i < count; i++) {
        bits = bits << 6 | (uint32_t)(strchr(alphabet, digits[i]) - alphabet);
        if (i % 4)
            bytes[(*size)++] = (uint8_t)(bits >> (6 - 2 * (i % 4)));
    }
    return count % 4 != 1 && !digits[count + strspn(digits + count, "=")];
}

static bool requested_address(struct session *session, json_t *arguments, uint64_t *address)
{
    return address_in(arguments, "memoryReference", address) ||
           refuse(session, "The memory reference is not an address.");
}

/* How far the pages go on that can be read, or that cannot; `most` at most. */
static uint64_t extent(clew_target *target, uint64_t address, uint64_t most, bool is_readable)
{
    uint8_t byte;
    uint64_t size = 0;
    while (size < most && clew_target_read(target, address + size, &byte, 1) == is_readable)
        size += SMALLEST_PAGE - (address + size) % SMALLEST_PAGE;
    return size < most ? size : most;
}

json_t *on_read_memory(struct session *session, json_t *arguments)
{
    uint64_t address;
    if (!requested_address(session, arguments, &address))
        return NULL;
    uint64_t count =
        count_in(arguments, "count") < LARGEST_READ ? count_in(arguments, "count") : LARGEST_READ;
    uint8_t *bytes = malloc(count + 1);
    if (!bytes)
        return refuse(session, "Out of memory.");
    clew_target *target = stopped_target(session);
    size_t size = clew_target_read(target, address, bytes, count);
    /* Fewer bytes than were asked for would tell the client that memory ends there. */
    if (size == count && count < count_in(arguments, "count")) {
        free(bytes);
        return refuse(session, "At most 8 MB can be read at once.");
    }
    json_t *body =
        json_pack("{so so}", "address", text_of_address(address), "data", encode(bytes, size));
    if (size < count)
        put(body, "unreadableBytes",
            json_integer((json_int_t)extent(target, address + size, count - size, false)));
    free(bytes);
    return body;
}

/* What can be read can be written, so a write that would stop halfway is seen beforehand. */
json_t *on_write_memory(struct session *session, json_t *arguments)
{
    uint64_t address;
    if (!requested_address(session, arguments, &address))
        return NULL;
    const char *digits = string_in(arguments, "data") ? string_in(arguments, "data") : "";
    uint8_t *bytes = malloc(strlen(digits) + 1);
    size_t size;
    if (!bytes || !decode(digits, bytes, &size)) {
        free(bytes);
        return refuse(session, "The data is not base64.");
    }
    clew_target *target = stopped_target(session);
    size_t writable = extent(target, address, size, true);
    clew_error error;
    if (writable < size && !(writable && flag_in(arguments, "allowPartial")))
        refuse(session, "Cannot access memory at address 0x%" PRIx64, address + writable);
    else if (!clew_target_write(target, address, bytes, writable, &error))
        refuse_for(session, &error);
    else
        announce_change(session);
    free(bytes);
    return json_pack("{sI sI}", "offset", json_integer_value(json_object_get(arguments, "offset")),
                     "bytesWritten", (json_int_t)writable);
}
