/* The one pass over a recording. */
#pragma once

#include "profile/formats.h"

/*
 * Reads all the samples into `script`, or if that is NULL into the profile's tree, and names their
 * sites. It stops early if the script cannot be written. False on any other failure.
 */
bool read_profile(struct clew_profile *profile, struct script *script, clew_error *error);
