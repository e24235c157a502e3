/*
 * step_tracer PROGRAM: single-steps it from one int3 to the next, and at each instruction compares
 * a shadow stack of its calls with what clew unwinds through an address space made of callbacks.
 * Prints the module and function of each step. With a second argument, for programs that switch
 * stacks, it prints the end and the functions of each stack instead.
 */
#include <clew/clew.h>
#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

/* A sleep that ptrace interrupts has one of five errors from this one on. */
#define FIRST_RESTART_ERROR 512

static int memory;
static clew_mapping mappings[256];
static char paths[256][512];
static size_t mapping_count;

static bool read_memory(void *context, uint64_t address, void *buffer, size_t size)
{
    (void)context;
    return pread(memory, buffer, size, (off_t)address) == (ssize_t)size;
}

static bool find_mapping(void *context, uint64_t address, clew_mapping *mapping)
{
    (void)context;
    for (size_t i = 0; i < mapping_count; i++) {
        *mapping = mappings[i];
        if (address >= mapping->start && address < mapping->end)
            return true;
    }
    return false;
}

static void open_process(pid_t pid)
{
    char line[1024];
    snprintf(line, sizeof line, "/proc/%d/mem", pid);
    memory = open(line, O_RDONLY);
    snprintf(line, sizeof line, "/proc/%d/maps", pid);
    FILE *maps = fopen(line, "r");
    for (char modes[8]; fgets(line, sizeof line, maps); mapping_count++) {
        clew_mapping *next = &mappings[mapping_count];
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %7s %" SCNx64 " %*s %*s %511[^\n]", &next->start,
                   &next->end, modes, &next->file_offset, paths[mapping_count]) == 5)
            next->path = paths[mapping_count];
        next->is_executable = modes[2] == 'x';
    }
    fclose(maps);
}

static clew_registers registers_of(pid_t pid)
{
    struct user_regs_struct r;
    ptrace(PTRACE_GETREGS, pid, NULL, &r);
    return (clew_registers){pid,
                            r.rip,
                            0xffff,
                            {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9,
                             r.r10, r.r11, r.r12, r.r13, r.r14, r.r15}};
}

static struct {
    uint64_t place;
    uint64_t return_address;
} shadow[64];
static size_t depth;

static void follow_step(const clew_registers *before, const clew_registers *after)
{
    uint64_t sp = after->values[7];
    uint64_t top = 0;
    read_memory(NULL, sp, &top, sizeof top);
    while (depth && sp > shadow[depth - 1].place)
        depth--;
    if (sp == before->values[7] - 8 && top - before->pc - 2 < 14 && top != after->pc) {
        shadow[depth].place = sp;
        shadow[depth++].return_address = top;
    }
}

static bool matches_shadow(const clew_thread *thread, size_t frames_to_main)
{
    for (size_t i = 0; i < depth && i + 1 < thread->frame_count; i++) {
        if (thread->frames[i + 1].pc != shadow[depth - 1 - i].return_address)
            return false;
    }
    return thread->end == CLEW_END_OUTERMOST && thread->frame_count == frames_to_main + depth;
}

static const char *function_of(const clew_stack_frame *frame)
{
    const clew_location *location = frame->location;
    return location->frame_count ? location->frames[location->frame_count - 1].function : "??";
}

static void print_stack(const clew_thread *thread)
{
    printf("%s\t%#" PRIx64, clew_end_name(thread->end), thread->frames[0].module_address);
    for (size_t i = 0; i < thread->frame_count; i++)
        printf("\t%s", function_of(&thread->frames[i]));
    putchar('\n');
}

/* Go's other threads would preempt one as slow as ours. Each is held once it is found asleep. */
static void hold_other_threads(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *tasks = opendir(path);
    for (struct dirent *task; (task = readdir(tasks));) {
        pid_t id = atoi(task->d_name);
        if (id <= 0 || id == pid || ptrace(PTRACE_SEIZE, id, NULL, PTRACE_O_EXITKILL))
            continue;
        for (;; ptrace(PTRACE_CONT, id, NULL, NULL), usleep(1000)) {
            ptrace(PTRACE_INTERRUPT, id, NULL, NULL);
            waitpid(id, NULL, __WALL);
            if (-registers_of(id).values[0] - FIRST_RESTART_ERROR <= 4)
                break;
        }
    }
    closedir(tasks);
}

int main(int argc, char **argv)
{
    pid_t pid = argc >= 2 ? fork() : -1;
    if (pid == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        execv(argv[1], argv + 1);
        _exit(127);
    }
    waitpid(pid, NULL, 0);
    ptrace(PTRACE_SETOPTIONS, pid, NULL, PTRACE_O_EXITKILL);
    ptrace(PTRACE_CONT, pid, NULL, NULL);
    waitpid(pid, NULL, 0);
    hold_other_threads(pid);
    open_process(pid);
    clew_space_callbacks callbacks = {
        .machine = EM_X86_64, .read = read_memory, .find_mapping = find_mapping};
    clew_space *space = clew_space_new(&callbacks, NULL, NULL);

    size_t frames_to_main = 0;
    clew_registers now = registers_of(pid);
    for (uint8_t code; read_memory(NULL, now.pc, &code, 1) && code != 0xcc;) {
        clew_stacks *stacks = clew_space_stacks(space, &now, 1, 0, NULL);
        const clew_thread *thread = &stacks->threads[0];
        frames_to_main = frames_to_main ? frames_to_main : thread->frame_count;
        if (argc > 2)
            print_stack(thread);
        else
            printf("%s %s %#" PRIx64 " %s\n",
                   matches_shadow(thread, frames_to_main) ? "right" : "wrong",
                   thread->frames[0].module_path, thread->frames[0].location->address,
                   function_of(&thread->frames[0]));
        clew_stacks_free(stacks);

        clew_registers before = now;
        ptrace(PTRACE_SINGLESTEP, pid, NULL, NULL);
        waitpid(pid, NULL, 0);
        now = registers_of(pid);
        if (argc == 2)
            follow_step(&before, &now);
    }
    clew_space_free(space);
    return 0;
}
