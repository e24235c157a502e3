/* The outputs. Those that return a bool return false when there is no memory. */
#pragma once

#include "base/writer.h"
#include "profile/calls.h"

/* Samples wait in it until there are enough to name their sites in one go. */
struct script {
    struct clew_profile *profile;
    struct writer *writer;
    struct vector samples;
    struct vector sites; /* of struct site *: the stacks of all those, one after another */
};

/* For the sample whose stack is in hand. */
bool script_add(struct script *script, const struct sample *sample, struct site *thread);
bool script_flush(struct script *script);

/* These need all the sites named. */
bool write_folded(struct writer *writer, const struct calls *calls, struct arena *scratch);
bool write_table(struct writer *writer, const struct calls *calls,
                 const struct clew_profile *profile, struct arena *scratch);
bool write_flame_graph(struct writer *writer, const struct calls *calls,
                       const struct clew_profile *profile, struct arena *scratch);
bool write_pprof(struct writer *writer, const struct clew_profile *profile, struct arena *scratch);

/* What the flame graph is drawn with, and what makes it answer. */
extern const char flame_graph_style[];
extern const char flame_graph_script[];
