#include "cli/json.h"

static void break_line(struct json *json)
{
    if (!json->is_pretty)
        return;
    output_string(json->output, "\n");
    for (unsigned i = 0; i < json->depth; i++)
        output_string(json->output, "  ");
}

static void begin_item(struct json *json, const char *key)
{
    if (json->depth > 0) {
        if (json->has_items)
            output_string(json->output, ",");
        break_line(json);
    }
    json->has_items = true;
    if (key) {
        output_string(json->output, "\"");
        output_string(json->output, key);
        output_bytes(json->output, "\": ", json->is_pretty ? 3 : 2);
    }
}

void json_open(struct json *json, const char *key, char bracket)
{
    begin_item(json, key);
    output_bytes(json->output, &bracket, 1);
    json->depth++;
    json->has_items = false;
}

void json_close(struct json *json, char bracket)
{
    json->depth--;
    if (json->has_items)
        break_line(json);
    json->has_items = true;
    output_bytes(json->output, &bracket, 1);
    if (json->depth == 0)
        output_string(json->output, "\n");
}

void json_quoted(struct json *json, const char *key, const char *text)
{
    begin_item(json, key);
    output_text(json->output, text ? text : "", CLEW_QUOTE_JSON);
}

void json_hex(struct json *json, const char *key, uint64_t value, bool is_known)
{
    begin_item(json, key);
    output_string(json->output, "\"");
    if (is_known)
        output_hex(json->output, value, 1);
    output_string(json->output, "\"");
}

void json_number(struct json *json, const char *key, int64_t value)
{
    begin_item(json, key);
    output_signed(json->output, value);
}

void json_flag(struct json *json, const char *key)
{
    begin_item(json, key);
    output_string(json->output, "true");
}

void output_signed(struct output *output, int64_t value)
{
    if (value < 0)
        output_string(output, "-");
    output_decimal(output, value < 0 ? -(uint64_t)value : (uint64_t)value);
}
