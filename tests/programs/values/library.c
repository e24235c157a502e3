/* Built several times, each with its own NAME for a thread-local. */
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

struct opaque {
    int secret;
};

__thread long JOIN(NAME, _before) = -1;
__thread long NAME = 5;
static const char *same_name = "library";
int copied = 1;
struct opaque hidden = {31};

const char *JOIN(set_, NAME)(long value)
{
    NAME = value;
    return same_name++;
}
