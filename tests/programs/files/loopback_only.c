/* Preloaded into a debuginfod that has no --listen-address, to keep it off other interfaces. */
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int fd, const struct sockaddr *address, socklen_t size)
{
    union {
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } local;
    const void *chosen = &local;
    if (address->sa_family == AF_INET) {
        local.v4 = *(const struct sockaddr_in *)address;
        local.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    } else if (address->sa_family == AF_INET6) {
        local.v6 = *(const struct sockaddr_in6 *)address;
        local.v6.sin6_addr = (struct in6_addr){.s6_addr = {[10] = 0xff, 0xff, 127, 0, 0, 1}};
    } else {
        chosen = address;
    }
    return (int)syscall(SYS_bind, fd, chosen, size);
}
