#include <cassert>
#include <cstdio>

static long total;

extern "C" {
long catch_some(int, long, double);
int filter(int);

void cleaned(long value) { total += value; }

long may_throw(int kind) {
    if (kind == 1) throw 11;
    if (kind == 2) throw 22l;
    if (kind == 3) throw 3.5;
    return 100;
}
}

template <class T> static T thrown_by(int kind) {
    try {
        catch_some(kind, 20, 3);
    } catch (T value) {
        return value;
    }
    return 0;
}

int main() {
    assert(catch_some(0, 20, 3) == 100 && total == 0);
    assert(catch_some(2, 20, 3) == 22 && total == 123);
    assert(thrown_by<int>(1) == 11 && total == 2 * 123);
    assert(thrown_by<double>(3) == 3.5 && total == 3 * 123);
    assert(thrown_by<long>(12) == 22 && total == 3 * 123);
    assert(filter(0) == 0 && filter(1) == 2 && filter(2) == 1);
    puts("done");
}
