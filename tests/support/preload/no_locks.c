/* For LD_PRELOAD: a file system whose locks do not reach the other processes. */
#include <sys/file.h>

int flock(int fd, int operation) {
    (void)fd;
    (void)operation;
    return 0;
}
