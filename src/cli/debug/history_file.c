#include "cli/debug/history_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/debug/scratch.h"

static char *history_path(void)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/')
        return scratch_format("%s/clew/history", state);
    return home && *home == '/' ? scratch_format("%s/.local/state/clew/history", home) : NULL;
}

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* Under sudo the folder may be another user's, who must not choose what we read or write. */
static FILE *open_history(const char *path)
{
    int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    struct stat status;
    bool is_ours = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                   status.st_uid == geteuid() && status.st_nlink == 1;
    FILE *file = is_ours ? fdopen(fd, "r+") : NULL;
    if (!file && fd >= 0)
        close(fd);
    return file;
}

char *history_file_read(void (*visit)(const char *line))
{
    char *path = history_path();
    if (path)
        make_folders(path);
    FILE *file = path ? open_history(path) : NULL;
    if (!file)
        return NULL;
    struct texts *lines = scratch_texts();
    texts_read(lines, file);
    bool is_cut = lines->count > 2 * HISTORY_LINES && ftruncate(fileno(file), 0) == 0;
    for (size_t i = is_cut ? lines->count - HISTORY_LINES : 0; i < lines->count; i++) {
        visit(lines->items[i]);
        if (is_cut)
            fprintf(file, "%s\n", lines->items[i]);
    }
    fclose(file);
    return lasting_copy(path);
}

void history_file_add(const char *path, const char *line)
{
    FILE *file = open_history(path);
    if (file) {
        fprintf(file, "%s\n", line);
        fclose(file);
    }
}
