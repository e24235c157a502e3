from inputs import dwarf_seeds

seeds = dwarf_seeds
