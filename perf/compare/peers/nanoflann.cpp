// nanoflann's k-d tree, built in each step. Its results are left unsorted, which is faster.
#include "perf/compare/libraries.h"
#include "perf/compare/neighbours.h"

#include <nanoflann.hpp>
#include <vector>

namespace {

struct Cloud {
    std::vector<vec3> points;
    uint64_t sum = 0;

    size_t kdtree_get_point_count() const {
        return points.size();
    }

    float kdtree_get_pt(size_t index, size_t axis) const {
        return axis == 0 ? points[index].x : axis == 1 ? points[index].y : points[index].z;
    }

    template <class Box> bool kdtree_get_bbox(Box &) const {
        return false;
    }
};

using Tree =
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud, 3>;

const nanoflann::KDTreeSingleIndexAdaptorParams leaves(32);

/// Sums the ids as they are found, so that no list is kept.
struct IdSum {
    uint64_t ids = 0;

    bool full() const {
        return true;
    }

    float worstDist() const {
        return NEIGHBOUR_RADIUS * NEIGHBOUR_RADIUS;
    }

    bool addPoint(float, uint32_t index) {
        ids += index;
        return true;
    }
};

void *create(const compare_setting *setting, const compare_threads *) {
    if (setting->workers != 1) return nullptr;
    vec3 *const points = neighbour_points(setting);
    auto *cloud = new Cloud{{points, points + setting->count}};
    free(points);
    return cloud;
}

template <class Search> void search_all(void *state, const Search &search) {
    Cloud &cloud = *static_cast<Cloud *>(state);
    const Tree tree(3, cloud, leaves);
    for (size_t i = 0; i < cloud.points.size(); i++) {
        const float at[3] = {cloud.points[i].x, cloud.points[i].y, cloud.points[i].z};
        cloud.sum += search(tree, at, i);
    }
}

void within(void *state) {
    search_all(state, [](const Tree &tree, const float *at, size_t index) {
        IdSum found;
        tree.findNeighbors(found, at, {});
        return (index + 1) * found.ids;
    });
}

void nearest(void *state) {
    search_all(state, [](const Tree &tree, const float *at, size_t index) {
        uint32_t ids[NEIGHBOUR_K];
        float squares[NEIGHBOUR_K];
        tree.knnSearch(at, NEIGHBOUR_K, ids, squares);
        return neighbour_digest(index, squares[NEIGHBOUR_K - 1]);
    });
}

uint64_t checksum(void *state) {
    return static_cast<Cloud *>(state)->sum;
}

void destroy(void *state) {
    delete static_cast<Cloud *>(state);
}

const compare_contender contenders[] = {
    {"within", create, within, checksum, destroy},
    {"nearest", create, nearest, checksum, destroy},
    {},
};

} // namespace

const compare_library compare_nanoflann = {
    "nanoflann", COMPARE_NANOFLANN_VERSION, nullptr, {contenders}};
