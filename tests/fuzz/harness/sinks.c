#include <sanitizer/asan_interface.h>

#include "base/table.h"
#include "harness.h"

void touch_bytes(const void *bytes, size_t size)
{
    require(!bytes || !__asan_region_is_poisoned((void *)bytes, size),
            "an answer points at memory that is not its own");
}

void touch_string(const char *string)
{
    if (string)
        touch_bytes(string, strlen(string) + 1);
}

void touch_error(const clew_error *error)
{
    char line[512];
    if (error)
        discard_text(NULL, line, strlen(clew_error_format(error, line, sizeof line)));
}

void digest_string(uint64_t *digest, const char *string)
{
    if (string)
        discard(digest, string, strlen(string) + 1);
}

bool discard(void *context, const char *bytes, size_t size)
{
    uint64_t *digest = context;
    touch_bytes(bytes, size);
    if (digest)
        *digest = hash_bytes(*digest, (struct span){(const uint8_t *)bytes, size});
    return true;
}

/* Without coverage, which would cost more here than in all of the code that made the text. */
__attribute__((no_sanitize("coverage"))) UNSANITIZED bool
discard_text(void *context, const char *bytes, size_t size)
{
    discard(context, bytes, size);
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = (uint8_t)bytes[i];
        if (byte < ' ' ? byte != '\n' && byte != '\t' : byte == 0x7f || byte > 0xf4)
            require(false, "the output is not safe on a terminal");
    }
    return true;
}
