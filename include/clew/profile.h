/* Profiles. */
#ifndef CLEW_PROFILE_H
#define CLEW_PROFILE_H

#include <clew/target.h>

#endif
