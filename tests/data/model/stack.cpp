// Verdicts for -DBUG=0, 1, ...: ok faulty
// 1 trusts a flag that was stored without release.
#include <atomic>
#include <cassert>
#include <mutex>
#include <thread>

struct Node {
    Node *next;
    int value;
};

std::atomic<Node *> top;
std::atomic<bool> is_done;
std::mutex mutex;

int &total() {
    static int *total = new int(0);
    return *total;
}

void push(int value) {
    auto *node = new Node{top.load(std::memory_order_relaxed), value};
    while (!top.compare_exchange_weak(node->next, node, std::memory_order_release, std::memory_order_relaxed)) {}
    std::lock_guard<std::mutex> guard(mutex);
    total() += value;
}

int main() {
    std::thread first(push, 1), second([] {
        push(2);
        is_done.store(true, std::memory_order_relaxed);
    });
    first.join();
    if (BUG == 1 && is_done) assert(total() == 3);
    second.join();
    assert(total() == 3);
    int sum = 0;
    for (Node *node = top, *next; node; node = next) {
        next = node->next;
        sum += node->value;
        delete node;
    }
    assert(sum == 3);
}
