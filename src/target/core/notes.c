/*
 * A core's notes: its threads, its signal, and what the kernel told the process. The structures
 * differ between CPUs only by the size of a word, and by that of a user's id.
 */
#include <elf.h>

#include "target/core/core.h"
#include "target/signals.h"

#define NOTE_HEADER_SIZE 12
#define LONGEST_OWNER 8

/* Packed zeros cost a core nothing, so what it says of a size must not decide what we allocate. */
#define LARGEST_FILE_NOTE (256 * MIB)
#define LONGEST_NOTE_START KIB /* all that we know of any other */

#define PROCESS_NAME_SIZE 16
#define PROCESS_INFO_TAIL (4 * 4 + PROCESS_NAME_SIZE + 80) /* four ids, the name, the arguments */

/* Notes stay in the core until they are wanted: each thread may have 11 KB of vector registers. */
struct note {
    uint32_t type;
    uint32_t size;
    uint64_t offset;
    struct span contents; /* once loaded */
};

struct note_reader {
    struct core *core;
    int thread_id; /* whose notes these are */
    clew_signal signal;
    bool has_seen_files;
};

static struct cursor load(struct core *core, struct note *note)
{
    size_t size =
        min_u64(note->size, note->type == NT_FILE ? LARGEST_FILE_NOTE : LONGEST_NOTE_START);
    uint8_t *bytes = note->contents.data ? NULL : arena_alloc(&core->space->arena, size);
    if (bytes)
        note->contents = (struct span){bytes, input_read(core->input, note->offset, bytes, size)};
    return cursor_over(note->contents, core->big_endian);
}

static uint64_t set_key(int thread_id, unsigned type)
{
    return (uint64_t)(unsigned)thread_id << 32 | type;
}

static struct note *keep_set(struct note_reader *reader, struct note note)
{
    struct core *core = reader->core;
    struct note *kept = arena_copy(&core->space->arena, &note, sizeof note);
    if (kept)
        table_put(&core->register_sets, set_key(reader->thread_id, note.type), kept,
                  &core->space->arena);
    return kept;
}

struct span core_register_set(struct core *core, int thread_id, unsigned note_type)
{
    struct note *note = table_get(&core->register_sets, set_key(thread_id, note_type));
    if (note)
        load(core, note);
    return note ? note->contents : (struct span){0};
}

static void read_thread(struct note_reader *reader, struct note note)
{
    struct core *core = reader->core;
    const struct arch *arch = core->space->unwinding.arch;
    struct cursor status = load(core, &note);
    cursor_skip(&status, 3 * 4);
    int signal = cursor_u16(&status);
    cursor_skip(&status, 2 + 2 * core->word); /* the pending and the blocked signals */
    reader->thread_id = (int)cursor_u32(&status);
    cursor_skip(&status, 3 * 4 + 8 * core->word); /* three more ids, four times */
    note.contents = cursor_bytes(&status, arch->thread_status.word_count * core->word);
    if (status.failed)
        return;
    keep_set(reader, note);
    struct frame frame;
    frame_from_layout(&frame, arch, &arch->thread_status,
                      cursor_over(note.contents, core->big_endian));
    if (core->target->threads.count == 0)
        reader->signal = (clew_signal){.number = signal};
    clew_thread thread = {.id = reader->thread_id, .was_stopped = true, .system_call = -1};
    target_add_thread(core->target, thread, &frame);
}

static void read_signal(struct note_reader *reader, struct cursor stated)
{
    size_t word = reader->core->word;
    siginfo_t info = {.si_signo = (int)cursor_u32(&stated)};
    cursor_skip(&stated, 4); /* errno */
    info.si_code = (int)cursor_u32(&stated);
    cursor_skip(&stated, word - 4);
    if (signal_was_sent(&info))
        info.si_pid = (int)cursor_u32(&stated);
    else
        info.si_addr = (void *)cursor_uint(&stated, word);
    if (!stated.failed && info.si_signo == reader->signal.number)
        reader->signal = signal_from_info(&info);
}

static void read_process(struct core *core, struct cursor info)
{
    cursor_skip(&info, 2 * core->word); /* its state and flags */
    size_t id_size = (cursor_left(&info) - PROCESS_INFO_TAIL) / 2;
    unsigned user = (unsigned)cursor_uint(&info, id_size);
    cursor_skip(&info, id_size);
    int pid = (int)cursor_u32(&info);
    cursor_skip(&info, 3 * 4);
    struct span name = cursor_bytes(&info, PROCESS_NAME_SIZE);
    if (info.failed)
        return;
    core->target->pid = pid;
    core->target->user = user;
    core->process_name = arena_string(&core->space->arena, name);
}

static void read_auxiliary(struct core *core, struct cursor entries)
{
    for (uint64_t type; (type = cursor_uint(&entries, core->word)) != AT_NULL;) {
        uint64_t value = cursor_uint(&entries, core->word);
        if (type == AT_ENTRY)
            core->auxiliary.entry = value;
        else if (type == AT_BASE)
            core->auxiliary.loader = value;
        else if (type == AT_PHDR)
            core->auxiliary.program_headers = value;
        else if (type == AT_SYSINFO_EHDR)
            core->auxiliary.vdso = value;
        else if (type == AT_EXECFN)
            core->auxiliary.program_name = value;
    }
}

/* The bits of a signature, for data and then for code. Those above them are a tag's. */
static void read_signature_mask(struct core *core, struct cursor masks)
{
    cursor_skip(&masks, sizeof(uint64_t));
    uint64_t signature = cursor_u64(&masks);
    if (signature && core->space->unwinding.arch == &arch_aarch64)
        core->space->unwinding.address_mask = (signature & -signature) - 1;
}

/* Each thread has a length of its own, but a program seldom sets them apart. */
static void read_vector_length(struct core *core, struct cursor header)
{
    struct address_space *space = &core->space->unwinding;
    cursor_skip(&header, 2 * sizeof(uint32_t)); /* the sizes of the set */
    if (!space->vector_granules)
        space->vector_granules = (uint8_t)(cursor_u16(&header) / sizeof(uint64_t));
}

static void read_note(struct note_reader *reader, struct note note)
{
    struct core *core = reader->core;
    switch (note.type) {
    case NT_PRSTATUS:
        read_thread(reader, note);
        break;
    case NT_SIGINFO: /* gcore writes one for each thread */
        if (core->target->threads.count == 1)
            read_signal(reader, load(core, &note));
        break;
    case NT_PRPSINFO:
        read_process(core, load(core, &note));
        break;
    case NT_AUXV:
        read_auxiliary(core, load(core, &note));
        break;
    case NT_FILE:
        if (reader->has_seen_files)
            break;
        reader->has_seen_files = true;
        load(core, &note);
        core->file_note = note.contents.size == note.size ? note.contents : (struct span){0};
        break;
    case NT_ARM_SVE:
        read_vector_length(core, load(core, &note));
        break;
    case NT_ARM_PAC_MASK:
        read_signature_mask(core, load(core, &note));
        break;
    default:
        keep_set(reader, note);
    }
}

static void read_area(struct note_reader *reader, struct range area)
{
    struct core *core = reader->core;
    for (uint64_t at = area.start; range_covers(area, at, NOTE_HEADER_SIZE);) {
        uint8_t bytes[NOTE_HEADER_SIZE + LONGEST_OWNER];
        struct span start = {bytes, input_read(core->input, at, bytes, sizeof bytes)};
        struct cursor header = cursor_over(start, core->big_endian);
        uint64_t owner_size = cursor_u32(&header);
        struct note note = {.offset = at + NOTE_HEADER_SIZE + align_up(owner_size, 4)};
        note.size = cursor_u32(&header);
        note.type = cursor_u32(&header);
        if (header.failed)
            core_note_early_end(core);
        if (header.failed || !owner_size)
            return;
        struct span owner = cursor_rest(&header);
        core->is_from_debugger |= span_starts_with(owner, "GDB");
        if ((span_starts_with(owner, "CORE") || span_starts_with(owner, "LINUX")) &&
            range_covers(area, note.offset, note.size))
            read_note(reader, note);
        at = note.offset + align_up(note.size, 4);
    }
}

/* A debugger records the signal that stopped the program for it, which need not be a fatal one. */
static bool is_fatal(const struct core *core, int signal)
{
    return signal && (!core->is_from_debugger ||
                      (signal_kills(signal) && signal != SIGTRAP && signal != SIGINT));
}

void core_read_notes(struct core *core)
{
    struct note_reader reader = {.core = core};
    const struct range *areas = core->note_areas.items;
    for (size_t i = 0; i < core->note_areas.count; i++) {
        if (i == 0 || areas[i].start >= areas[i - 1].end)
            read_area(&reader, areas[i]);
    }
    struct clew_target *target = core->target;
    struct target_thread **threads = target->threads.items;
    if (target->threads.count && is_fatal(core, reader.signal.number))
        threads[0]->public.signal =
            arena_copy(&target->arena, &reader.signal, sizeof reader.signal);
    for (size_t i = 0; i < target->threads.count; i++) {
        if (threads[i]->public.id == target->pid)
            threads[i]->public.name = core->process_name;
    }
}
