#include "unwind/guess.h"

#include <elf.h>

/* A pc this far past the target of a call is taken to be in another function. */
#define LONGEST_FUNCTION (64 * KIB)
#define LARGEST_SCANNED_FRAME (256 * KIB)

/* With no tables to say where a function starts, a search must be more modest. */
#define LONGEST_SOUGHT_FUNCTION (8 * KIB)
#define LARGEST_SOUGHT_FRAME (4 * KIB)
#define LARGEST_QUICKLY_SOUGHT_FRAME 512
#define LONGEST_START 64 /* up to its call */
#define LARGEST_LOADER (4 * MIB)
#define MOST_JUMPS 3
#define LOWEST_CODE (4 * KIB)

typedef bool recognizer(const uint8_t code[CODE_WINDOW]);

static bool is_recognized(struct address_space *space, uint64_t address, recognizer *recognizes)
{
    uint8_t code[CODE_WINDOW];
    return recognizes && read_code(space, address, code) && recognizes(code);
}

bool is_sigreturn_at(struct address_space *space, uint64_t pc)
{
    return is_recognized(space, pc, space->arch->is_sigreturn);
}

bool is_fiber_start_at(struct address_space *space, uint64_t pc)
{
    return is_recognized(space, pc, space->arch->is_fiber_start);
}

static bool is_code(struct address_space *space, uint64_t address)
{
    struct unwind_info info;
    return space->is_code ? space->is_code(space, address)
                          : space->find_code(space, address, &info) != NOT_CODE;
}

/* A sample holds no code that was made at run time, and a core none of a file that is absent. */
static bool is_unseen_code(struct address_space *space, uint64_t address)
{
    uint8_t byte;
    return address >= LOWEST_CODE && is_code(space, address) &&
           !space->read(space, address, &byte, sizeof byte);
}

static enum call_kind decode_call(struct address_space *space, uint64_t word, uint64_t *target)
{
    uint64_t address = word & space->address_mask;
    *target = 0;
    if (address < LOWEST_CODE || range_holds(space->in_place, address) ||
        !is_code(space, address - 1))
        return NOT_A_CALL;
    uint8_t code[CODE_WINDOW] = {0};
    size_t in_same_page = (address - 1) % CODE_WINDOW + 1;
    if (!space->read(space, address - CODE_WINDOW, code, CODE_WINDOW) &&
        !space->read(space, address - in_same_page, code + CODE_WINDOW - in_same_page,
                     in_same_page))
        return NOT_A_CALL;
    enum call_kind kind = space->arch->call_before(code, address, target);
    return kind == NOT_A_CALL && is_sigreturn_at(space, address) ? INDIRECT_CALL : kind;
}

/* A call through a stub counts as indirect, since it could lead anywhere. */
static enum call_kind call_before(struct address_space *space, uint64_t word, uint64_t *target)
{
    enum call_kind kind = decode_call(space, word, target);
    if (kind == DIRECT_CALL && is_recognized(space, *target, space->arch->is_stub))
        return INDIRECT_CALL;
    return kind;
}

static bool is_return_address(struct address_space *space, uint64_t word)
{
    uint64_t target;
    return call_before(space, word, &target) != NOT_A_CALL;
}

/* The caller of a frame that has pushed so many bytes since the call, and saved nothing. */
static bool read_leaf_caller(struct address_space *space, const struct frame *frame, size_t pushed,
                             struct caller *caller)
{
    const struct arch *arch = space->arch;
    *caller = (struct caller){.sp = frame_sp(arch, frame) + pushed, .found_by = CLEW_FOUND_BY_LEAF};
    if (arch->link_register != NO_REGISTER)
        return !register_get(space, &frame->registers, arch->link_register, &caller->pc);
    caller->pc_place = caller->sp;
    caller->sp += arch->address_size;
    return space_read_word(space, caller->pc_place, &caller->pc);
}

/* An old return address may linger on top of a frame, so the call must be one that leads here. */
static bool is_call_to_leaf(struct address_space *space, uint64_t return_address, uint64_t pc)
{
    uint64_t target;
    uint8_t code[CODE_WINDOW];
    enum call_kind kind = call_before(space, return_address, &target);
    /* A pointer to a function looks the same if the one before ends in a call, as to abort. */
    if (kind != DIRECT_CALL)
        return kind == INDIRECT_CALL &&
               !is_recognized(space, return_address, space->arch->sets_up_frame);
    return pc == target || (pc - target < LONGEST_FUNCTION && space->arch->sets_up_frame &&
                            read_code(space, target, code) && !space->arch->sets_up_frame(code));
}

/* As the arch tells it. A jump to code that has pushed, as lazy binding makes, has pushed too. */
static int pushed_at(struct address_space *space, uint64_t pc)
{
    const struct arch *arch = space->arch;
    uint8_t code[CODE_WINDOW], there[CODE_WINDOW];
    uint64_t target;
    if (!arch->pushed_without_frame)
        return -1;
    if (!read_code(space, pc, code))
        return 0;
    if (arch->jump_at && arch->jump_at(code, pc, &target) == DIRECT_CALL &&
        read_code(space, target, there) && arch->pushed_without_frame(there) > 0)
        return arch->pushed_without_frame(there);
    return arch->pushed_without_frame(code);
}

static bool guess_leaf(struct address_space *space, const struct frame *frame, enum code_kind kind,
                       struct caller *caller)
{
    /* After a call through a wild pointer nothing has run, and nothing has been pushed. */
    int pushed = kind == NOT_CODE ? 0 : pushed_at(space, frame->pc);
    if (pushed >= 0 && read_leaf_caller(space, frame, (size_t)pushed, caller) &&
        is_return_address(space, caller->pc))
        return true;
    return read_leaf_caller(space, frame, 0, caller) &&
           is_call_to_leaf(space, caller->pc, frame->pc);
}

/* The function that the call before a return address led to, past any stubs; 0 if not known. */
static uint64_t callee_of(struct address_space *space, uint64_t word)
{
    uint8_t code[CODE_WINDOW];
    uint64_t target;
    enum call_kind kind = decode_call(space, word, &target);
    for (int jumps = 0; kind != NOT_A_CALL && target && jumps <= MOST_JUMPS; jumps++) {
        if ((kind == INDIRECT_CALL && !space_read_word(space, target, &target)) ||
            !read_code(space, target, code))
            return 0;
        uint64_t function = target;
        if ((kind = space->arch->jump_at(code, function, &target)) == NOT_A_CALL)
            return function;
    }
    return 0;
}

/* A word that starts a function, after a call to code that has tables and so is not ours. */
static bool is_mere_pointer(struct address_space *space, uint64_t word, uint64_t callee)
{
    struct unwind_info info;
    return is_recognized(space, word, space->arch->sets_up_frame) &&
           space->find_code(space, callee, &info) == CODE_WITH_FDE;
}

/*
 * For code with neither tables nor a frame pointer, such as musl. Old return addresses linger in a
 * frame; but of all the functions that they called, ours is the one that starts last before the pc.
 */
static bool seek_caller(struct address_space *space, const struct frame *frame,
                        enum guessing guessing, struct caller *caller)
{
    const struct arch *arch = space->arch;
    uint64_t sp = frame_sp(arch, frame);
    uint64_t address = lookup_address(frame->pc, frame->pc_is_exact);
    uint64_t least_distance = LONGEST_SOUGHT_FUNCTION;
    uint64_t reach = guessing == MAY_SCAN ? LARGEST_SOUGHT_FRAME : LARGEST_QUICKLY_SOUGHT_FRAME;
    bool is_found = false;
    uint64_t word;
    for (uint64_t place = sp; place - sp < reach && space_read_word(space, place, &word);
         place += arch->address_size) {
        uint64_t function = callee_of(space, word);
        if (function && address - function < least_distance &&
            !is_mere_pointer(space, word, function)) {
            least_distance = address - function;
            is_found = !is_recognized(space, function, arch->sets_up_frame);
            *caller = (struct caller){word, place, place + arch->address_size, CLEW_FOUND_BY_SCAN};
        }
    }
    return is_found;
}

/* Sets the caller's stack pointer, and the place of its pc. */
static bool read_link(struct address_space *space, const struct frame *frame, struct caller *caller)
{
    const struct arch *arch = space->arch;
    uint64_t word = arch->address_size;
    uint64_t sp = frame_sp(arch, frame);
    uint64_t record;
    if (arch->frame_chain == BACK_CHAIN) {
        if (!space_read_word(space, sp, &caller->sp))
            return false;
        caller->pc_place = caller->sp + 2 * word;
        return caller->sp > sp;
    }
    if (register_get(space, &frame->registers, arch->frame_pointer, &record))
        return false;
    record -= arch->frame_chain == RECORD_UNDER_CFA ? 2 * word : 0;
    caller->pc_place = record + word;
    caller->sp = record + 2 * word;
    return record >= sp && record % word == 0;
}

static bool read_linked_caller(struct address_space *space, const struct frame *frame,
                               struct caller *caller)
{
    *caller = (struct caller){.found_by = CLEW_FOUND_BY_FRAME_POINTER};
    return read_link(space, frame, caller) && space_read_word(space, caller->pc_place, &caller->pc);
}

static clew_end become_linked(struct address_space *space, struct frame *frame,
                              struct caller caller)
{
    const struct arch *arch = space->arch;
    clew_end end = frame_become(space, frame, caller);
    if (end)
        return end;
    /* Nothing says what else the frame saved. */
    frame->registers.known = slot_bit(arch->stack_pointer);
    if (arch->frame_chain != BACK_CHAIN)
        register_set_saved(&frame->registers, arch->frame_pointer,
                           caller.pc_place - arch->address_size);
    frame->sp_is_guessed =
        arch->frame_chain == RECORD_AT_FRAME_POINTER && arch->link_register != NO_REGISTER;
    return CLEW_END_NONE;
}

static bool may_follow_call(struct address_space *space, uint64_t word)
{
    return is_return_address(space, word) ||
           is_unseen_code(space, (word & space->address_mask) - 1);
}

/*
 * Java's interpreter pushes the address that it is to return to, and jumps. Such a caller holds up
 * if the chain goes on, through code that has no tables, to one that made a call.
 */
static NEVER_INLINE bool leads_to_call(struct address_space *space, const struct frame *start,
                                       struct caller caller)
{
    /* Then the look ahead from an earlier frame has come this way. */
    if (start->found_by == CLEW_FOUND_BY_FRAME_POINTER && !may_follow_call(space, start->pc))
        return true;
    struct frame frame = *start;
    struct unwind_info info;
    do {
        if (range_holds(space->in_place, caller.pc) || become_linked(space, &frame, caller) ||
            !read_linked_caller(space, &frame, &caller) ||
            space->find_code(space, frame.pc, &info) != CODE_WITHOUT_FDE)
            return false;
    } while (!may_follow_call(space, caller.pc));
    return true;
}

static clew_end follow_frame_pointer(struct address_space *space, struct frame *frame)
{
    struct caller caller;
    return read_linked_caller(space, frame, &caller) &&
                   (may_follow_call(space, caller.pc) || leads_to_call(space, frame, caller))
               ? become_linked(space, frame, caller)
               : CLEW_END_NO_UNWIND_INFO;
}

/* An interpreter calls its own code too, and those return addresses linger in its frames. */
static bool is_interpreted(struct address_space *space, const struct frame *frame)
{
    struct caller caller;
    return read_linked_caller(space, frame, &caller) && !may_follow_call(space, caller.pc);
}

/* Whether the frame pointers lead to the return address at that place. */
static NEVER_INLINE bool is_on_chain(struct address_space *space, const struct frame *start,
                                     uint64_t pc_place)
{
    struct frame frame = *start;
    while (follow_frame_pointer(space, &frame) == CLEW_END_NONE && frame.pc_place < pc_place)
        continue;
    return frame.pc_place == pc_place;
}

/* Every stack on musl ends in its start-up code, and a quick walk cannot search there each time. */
static bool may_seek(const struct arch *arch, const struct frame *frame, enum guessing guessing)
{
    return arch->jump_at &&
           (guessing == MAY_SCAN || frame->pc_is_exact || frame->found_by == CLEW_FOUND_BY_LEAF ||
            frame->found_by == CLEW_FOUND_BY_SCAN);
}

static bool is_just_past(const struct frame *frame, uint64_t entry)
{
    return frame->pc_is_exact ? frame->pc == entry : frame->pc - 1 - entry < LONGEST_START;
}

/*
 * The entry point of the loader, which runs the libraries' constructors, has had no tables to say
 * that it is the end. Nor has the program's, on some CPUs.
 */
static bool is_in_start(struct address_space *space, const struct frame *frame)
{
    uint64_t offset;
    return is_just_past(frame, space->entry) ||
           (space->loader && frame->pc - space->loader < LARGEST_LOADER &&
            space_read_word(space, space->loader + offsetof(Elf64_Ehdr, e_entry), &offset) &&
            is_just_past(frame, space->loader + offset));
}

/* A thread that has not run yet is where its parent was, with nothing on its stack. */
static bool is_newborn(struct address_space *space, const struct frame *frame)
{
    uint64_t result;
    return !register_get(space, &frame->registers, 0, &result) && result == 0 &&
           is_recognized(space, frame->pc, space->arch->is_after_clone);
}

clew_end guess_caller(struct address_space *space, struct frame *frame, enum code_kind kind,
                      enum guessing guessing)
{
    struct caller caller;
    if (kind != NOT_CODE && space->entry && is_in_start(space, frame))
        return CLEW_END_OUTERMOST;
    if (frame->pc_is_exact && is_newborn(space, frame))
        return CLEW_END_OUTERMOST;
    if (frame->pc_is_exact && guess_leaf(space, frame, kind, &caller))
        return frame_become(space, frame, caller);
    if (kind == NOT_CODE || !may_seek(space->arch, frame, guessing) ||
        is_unseen_code(space, lookup_address(frame->pc, frame->pc_is_exact)) ||
        !seek_caller(space, frame, guessing, &caller))
        return follow_frame_pointer(space, frame);
    /* V8's builtins lie so close that a search mistakes an outer call for the one that led here. */
    if ((is_interpreted(space, frame) || is_on_chain(space, frame, caller.pc_place)) &&
        follow_frame_pointer(space, frame) == CLEW_END_NONE)
        return CLEW_END_NONE;
    clew_end end = frame_become(space, frame, caller);
    if (!end)
        frame->registers.known = slot_bit(space->arch->stack_pointer);
    return end;
}

/* The first place of a return address whose call is of that kind, and may lead to `function`. */
static uint64_t scan(struct address_space *space, uint64_t sp, enum call_kind wanted,
                     uint64_t function)
{
    uint64_t word;
    for (uint64_t place = sp;
         place - sp < LARGEST_SCANNED_FRAME && space_read_word(space, place, &word);
         place += space->arch->address_size) {
        uint64_t target = 0;
        if (call_before(space, word, &target) == wanted &&
            (wanted == INDIRECT_CALL || target == function))
            return place;
    }
    return 0;
}

clew_end guess_by_scanning(struct address_space *space, struct frame *frame,
                           const struct rule *rule)
{
    struct unwind_info info;
    if (space->find_code(space, lookup_address(frame->pc, frame->pc_is_exact), &info) !=
        CODE_WITH_FDE)
        return CLEW_END_UNKNOWN_REGISTER;
    uint64_t sp = frame_sp(space->arch, frame);
    uint64_t place = scan(space, sp, DIRECT_CALL, info.fde.start + info.bias);
    if (!place)
        place = scan(space, sp, INDIRECT_CALL, 0);
    if (!place)
        return CLEW_END_UNKNOWN_REGISTER;

    struct frame found = *frame;
    register_set(&found.registers, space->arch->frame_pointer, rule_base_for(rule->core, place));
    clew_end end = rule_apply(rule, space, &found);
    if (!end) {
        *frame = found;
        frame->found_by = CLEW_FOUND_BY_SCAN;
    }
    return end;
}
