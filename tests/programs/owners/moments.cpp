// Has owners that teardown destroys, and a thread whose wait a snapshot must not interrupt.
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <sys/socket.h>
#include <thread>
#include <track.h>
#include <unistd.h>
#include <vector>

struct Level {
    std::vector<char> tiles = std::vector<char>(100000);
};

static std::vector<std::unique_ptr<Level>> &levels()
{
    static std::vector<std::unique_ptr<Level>> all;
    return all;
}

thread_local std::unique_ptr<Level> scratch;

int main(int argc, char **argv)
{
    // A stop would end this call with the one byte that it has.
    int ends[2];
    if (argc < 3 || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || write(ends[1], "a", 1) != 1)
        return 2;
    std::atomic<ssize_t> received{0};
    std::thread reader([&] {
        char two[2];
        received = recv(ends[0], two, sizeof two, MSG_WAITALL);
    });
    for (char first; recv(ends[0], &first, 1, MSG_PEEK | MSG_DONTWAIT) == 1;)
        std::this_thread::yield();

    scratch = std::make_unique<Level>();
    track_mark("loaded");
    for (long round = strtol(argv[2], nullptr, 10); round > 0; round--) {
        if (levels().size() < 100)
            levels().push_back(std::make_unique<Level>());
        if (strcmp(argv[1], "frames") == 0)
            track_frame();
        else if (strcmp(argv[1], "cycles") == 0)
            track_cycle("menu");
    }
    bool is_written = write(ends[1], "b", 1) == 1;
    reader.join();
    return is_written && received == 2 ? 0 : 1;
}
