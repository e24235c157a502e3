/* Text from a target stays text: it cannot steer a terminal or break out of a JSON string. */
#pragma once

#include "base/writer.h"

/* Control characters, direction overrides and bytes that are not UTF-8 come out as \xNN. */
void write_escaped_span(struct writer *writer, struct span text);
void write_escaped(struct writer *writer, const char *text);

/* With its quotes. A byte that is not UTF-8 becomes U+FFFD. */
void write_json_string(struct writer *writer, const char *text);
