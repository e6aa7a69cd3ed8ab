// Works in a member of a class template.
#include "work.h"

namespace shapes {
template <typename T> struct Grid {
    NOT_INLINED void fill(double seconds) const {
        work_for(seconds);
    }
};
} // namespace shapes

int main() {
    shapes::Grid<int>().fill(0.3);
}
