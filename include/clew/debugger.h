/* Run control. */
#ifndef CLEW_DEBUGGER_H
#define CLEW_DEBUGGER_H

#include <clew/target.h>

#endif
