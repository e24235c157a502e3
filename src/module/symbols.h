/* From address to symbol, over the symbol tables of a module's files. */
#pragma once

#include "module/module.h"

/*
 * The symbol that holds the address. One with a size beats one without, which reaches to the next
 * symbol, the next function that the file knows of, or the end of its section. Then the later start
 * wins, then the larger size, then the later place in the table, which puts global names before
 * local ones. A stub in the PLT has a symbol made up for it, such as `puts@plt`.
 */
bool module_symbol_at(struct clew_module *module, uint64_t address, struct workspace *work,
                      struct symbol *symbol);

/* The same, but without the symbols that only a separate debug file has. */
bool module_own_symbol_at(struct clew_module *module, uint64_t address, struct workspace *work,
                          struct symbol *symbol);

/* Whether local functions have symbols too, so that an address in no symbol is in no function. */
bool module_has_all_symbols(struct clew_module *module, struct workspace *work);

void module_each_symbol(struct clew_module *module, symbol_visitor *visit, void *context,
                        struct workspace *work);
