/* All of clew. */
#ifndef CLEW_CLEW_H
#define CLEW_CLEW_H

#include <clew/cache.h>
#include <clew/core.h>
#include <clew/crash.h>
#include <clew/debugger.h>
#include <clew/dwarf.h>
#include <clew/dwarf_code.h>
#include <clew/dwarf_constants.h>
#include <clew/dwarf_types.h>
#include <clew/error.h>
#include <clew/evaluate.h>
#include <clew/go.h>
#include <clew/index.h>
#include <clew/module.h>
#include <clew/profile.h>
#include <clew/record.h>
#include <clew/report.h>
#include <clew/run.h>
#include <clew/stacks.h>
#include <clew/symbolize.h>
#include <clew/target.h>
#include <clew/text.h>
#include <clew/throw.h>
#include <clew/unwind.h>
#include <clew/value.h>

#endif
