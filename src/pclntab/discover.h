/*
 * Finding the table in a program without symbols. The runtime's moduledata points to the table,
 * which proves that it is this program's own, and holds the addresses that its offsets count from.
 */
#pragma once

#include "pclntab/pclntab.h"

/* Opens the table that a section's name places at `address`. False if it is not usable. */
bool go_table_at(struct go_table *table, const struct go_image *image, uint64_t address,
                 struct workspace *work);

/* Looks through all of the image, for the builds whose table has no section of its own. */
bool go_table_search(struct go_table *table, const struct go_image *image, struct workspace *work);
