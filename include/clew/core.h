/* Core dumps. */
#ifndef CLEW_CORE_H
#define CLEW_CORE_H

#include <clew/target.h>

#endif
