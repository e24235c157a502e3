/* Frames and typed values. */
#ifndef CLEW_VALUE_H
#define CLEW_VALUE_H

#include <clew/target.h>

#endif
