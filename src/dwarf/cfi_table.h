/* From address to FDE: by the linker's search table in .eh_frame_hdr, or by an index of our own. */
#pragma once

#include "base/range_map.h"
#include "dwarf/cfi.h"

/* A zeroed table is empty. */
struct cfi_table {
    struct cfi_section frames;
    uint64_t first_entry; /* the offset where indexing starts */

    struct cfi_section header;
    const uint8_t *search_entries;
    size_t search_count;
    uint8_t search_encoding;
    uint8_t search_field_size;

    struct range_map index; /* values are offsets in `frames` */
};

/*
 * Reads .eh_frame_hdr, and returns the address of .eh_frame, or 0. `search_count` stays 0 if the
 * header has no table that can be searched. The caller sets `frames`.
 */
uint64_t cfi_table_read_header(struct cfi_table *table, struct cfi_section header);

/* For `frames` with no search table. FDEs that do not start in `code` are for dropped functions. */
void cfi_table_build_index(struct cfi_table *table, const struct range_map *code,
                           struct workspace *work);

bool cfi_table_find(const struct cfi_table *table, uint64_t address, struct fde *fde);
