/* A server of the Debug Adapter Protocol, for one client. */
#pragma once

#include <clew/clew.h>

struct dap_options {
    int input;
    int output;
    bool is_for_cores_only;
    clew_options files;
};

/*
 * Serves until the client disconnects, the input ends, or a signal asks us to end. By then a
 * program that was joined runs on as it was found. False, with errno set, if it could not start or
 * write.
 */
bool dap_serve(const struct dap_options *options);
