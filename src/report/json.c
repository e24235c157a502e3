#include "report/json.h"

#include "base/escape.h"

void json_key(struct json *json, const char *key)
{
    if (json->needs_comma)
        write_string(json->writer, ", ");
    json->needs_comma = true;
    if (key) {
        write_char(json->writer, '"');
        write_string(json->writer, key);
        write_string(json->writer, "\": ");
    }
}

void json_open(struct json *json, const char *key, char bracket)
{
    json_key(json, key);
    write_char(json->writer, bracket);
    json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
    write_char(json->writer, bracket);
    json->needs_comma = true;
}

void json_break_line(struct json *json, size_t indent)
{
    write_string(json->writer, json->needs_comma ? ",\n" : "\n");
    write_repeated(json->writer, ' ', indent);
    json->needs_comma = false;
}

void json_string(struct json *json, const char *key, const char *value)
{
    if (value) {
        json_key(json, key);
        write_json_string(json->writer, value);
    }
}

void json_number(struct json *json, const char *key, int64_t value)
{
    if (value) {
        json_key(json, key);
        write_signed(json->writer, value);
    }
}

void json_flag(struct json *json, const char *key, bool value)
{
    if (value) {
        json_key(json, key);
        write_string(json->writer, "true");
    }
}

void json_address(struct json *json, const char *key, uint64_t value)
{
    json_key(json, key);
    write_char(json->writer, '"');
    write_hex(json->writer, value, 1);
    write_char(json->writer, '"');
}
