#include "analyze/tree.h"

#include <string.h>

struct branch {
    struct hl_node node;
    uint32_t index, parent;
    uint32_t first_child, next_sibling; // 0 for none
};

struct growth {
    struct branch *branches; // the first is above the roots
    struct {
        const char *key;
        bool value;
    } * names;
    struct {
        uint64_t key; // a parent and an index in `names`
        uint32_t value;
    } * children;
};

void hl_stack_functions(const struct hl_profile *profile, uint32_t stack, uint32_t **functions) {
    if (!stack)
        arrput(*functions, 0);
    for (; stack; stack = profile->stacks[stack].caller) {
        const struct hl_location *location = &profile->locations[profile->stacks[stack].location];
        if (!location->scope)
            arrput(*functions, profile->codes[location->code].function);
        for (uint32_t scope = location->scope; scope; scope = profile->scopes[scope].caller)
            arrput(*functions, profile->scopes[scope].function);
    }
}

struct name {
    const char *text;
    uint32_t index; // the same for equal texts
};

static struct name name_of(struct growth *growth, const char *text) {
    text = *text ? text : "[unknown]";
    return (struct name){text, shputi(growth->names, text, true)};
}

static uint32_t descend(struct growth *growth, uint32_t parent, struct name name,
                        struct hl_amount amount) {
    uint64_t key = (uint64_t)parent << 32 | name.index;
    uint32_t child = hmget(growth->children, key);
    if (!child) {
        child = arrlen(growth->branches);
        uint32_t depth = parent ? growth->branches[parent].node.depth + 1 : 0;
        struct branch branch = {{name.text, .depth = depth}, child, .parent = parent};
        arrput(growth->branches, branch);
        hmput(growth->children, key, child);
    }
    hl_amount_add(&growth->branches[child].node.total, amount);
    return child;
}

static void add_fork(struct growth *growth, const struct hl_tally *tally,
                     const struct hl_settings *settings) {
    const struct hl_profile *profile = tally->profile;
    HL_AUTO_FREE struct name *names = hl_alloc(arrlenu(profile->functions), sizeof *names);
    for (size_t i = 0; i < arrlenu(profile->functions); i++)
        names[i] = name_of(growth, profile->strings[profile->functions[i].name]);
    HL_AUTO_ARRAY uint32_t *functions = NULL;
    HL_FOREACH (entry, tally->stacks) {
        HL_CLEAR(functions);
        hl_stack_functions(profile, entry->stack, &functions);
        uint32_t at = 0;
        if (settings->splits_threads) {
            const char *thread = profile->strings[profile->threads[entry->thread].name];
            at = descend(growth, at, name_of(growth, thread), entry->amount);
        }
        for (size_t i = 0, count = arrlenu(functions); i < count; i++) {
            size_t depth = settings->reverses_tree ? i : count - 1 - i;
            at = descend(growth, at, names[functions[depth]], entry->amount);
            if (depth == 0)
                hl_amount_add(&growth->branches[at].node.self, entry->amount);
        }
    }
}

static int compare_lightest_first(const void *left, const void *right) {
    const struct branch *a = left, *b = right;
    int order = HL_COMPARE(a->node.total.weight, b->node.total.weight);
    return order ? order : strcmp(b->node.name, a->node.name);
}

static void link_children(struct branch *branches) {
    size_t count = arrlenu(branches) - 1;
    HL_AUTO_FREE struct branch *sorted = hl_copy(branches + 1, count * sizeof *branches);
    hl_sort(sorted, count, sizeof *sorted, compare_lightest_first);
    for (size_t i = 0; i < count; i++) {
        branches[sorted[i].index].next_sibling = branches[sorted[i].parent].first_child;
        branches[sorted[i].parent].first_child = sorted[i].index;
    }
}

struct hl_node *hl_tree_of(const struct hl_tally *tallies, const struct hl_settings *settings) {
    struct growth growth = {0};
    arrput(growth.branches, (struct branch){0});
    HL_FOREACH (tally, tallies)
        add_fork(&growth, tally, settings);
    shfree(growth.names);
    hmfree(growth.children);
    HL_AUTO_ARRAY struct branch *branches = growth.branches;
    link_children(branches);

    struct hl_node *nodes = NULL;
    for (uint32_t at = branches->first_child; at;) {
        arrput(nodes, branches[at].node);
        if (branches[at].first_child) {
            at = branches[at].first_child;
            continue;
        }
        while (at && !branches[at].next_sibling)
            at = branches[at].parent;
        at = branches[at].next_sibling;
    }
    return nodes;
}
