/* Go's goroutines. */
#ifndef CLEW_GO_H
#define CLEW_GO_H

#include <clew/target.h>

#endif
