/* Expressions. */
#ifndef CLEW_EVALUATE_H
#define CLEW_EVALUATE_H

#include <clew/value.h>

#endif
