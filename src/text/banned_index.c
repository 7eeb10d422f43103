/* Compiles the tables that banned.h describes, with one pass over the vocabulary and no sorting of
 * it.
 *
 * A second matcher holds the strings backwards, so its nodes are their rests. Reading a token
 * backwards ends at the longest rest that the token starts with, and the fallbacks from there are
 * all the shorter ones. The fallbacks form a tree, and the tokens that start with a rest are those
 * under its node. So giving each subtree a stretch of `tokens` makes every rest a range. */
#include "base/bits.h"
#include "base/memory.h"
#include "text/banned.h"

#define SMP_HOLDS_A_STRING UINT32_MAX

/* What is needed only while compiling. */
typedef struct banned_builder {
    smp_banned *banned;
    const sampler_allocator *allocator;
    uint8_t *bytes;
    smp_list_entry *strings; /* in `bytes`, as they are compared */
    size_t string_count;
    uint32_t *path; /* one string's nodes in `heads` */
    smp_matcher rests;
    uint32_t *rest_of; /* by token: its node in `rests`, or SMP_HOLDS_A_STRING */
    uint32_t *sizes;   /* by node of `rests`: its range's length, */
    uint32_t *ends;    /* and where the part of it that is filled ends */
} banned_builder;

static bool copy_strings(banned_builder *b) {
    const smp_banned_def *def = &b->banned->def;
    size_t total = 0;
    for (size_t index = 0; index < def->strings.count; index++) {
        total += smp_list_at(def->strings, index).length + 1;
    }
    b->bytes = smp_allocate(b->allocator, total, 1);
    b->strings = smp_allocate(b->allocator, 2 * def->strings.count, sizeof *b->strings);
    if (b->bytes == NULL || b->strings == NULL) {
        return false;
    }
    uint8_t *next = b->bytes;
    for (size_t index = 0; index < def->strings.count; index++) {
        smp_list_entry given = smp_list_at(def->strings, index);
        if (given.bytes == NULL) {
            continue;
        }
        if (def->are_words) {
            for (; given.length > 1 && given.bytes[0] == ' '; given.length--) {
                given.bytes++;
            }
            b->strings[b->string_count++] = (smp_list_entry){next, NULL, given.length + 1};
            *next++ = ' ';
        }
        b->strings[b->string_count++] = (smp_list_entry){next, NULL, given.length};
        for (size_t at = 0; at < given.length; at++) {
            *next++ = smp_banned_fold(b->banned, given.bytes[at]);
        }
        b->banned->longest = smp_max_size(b->banned->longest, given.length + def->are_words);
    }
    return true;
}

static size_t count_nodes(const smp_matcher *matcher) {
    size_t count = 1;
    for (size_t node = 0; matcher->nodes != NULL && node < count; node++) {
        count += matcher->nodes[node].child_count;
    }
    return count;
}

static uint32_t longest_rest(const banned_builder *b, sampler_token token) {
    const smp_match_node *nodes = b->rests.nodes;
    const bool are_words = b->banned->def.are_words;
    const smp_piece piece = smp_banned_piece(b->banned, token);
    if (nodes == NULL || smp_banned_is_control(b->banned, token)) {
        return 0;
    }
    uint32_t node = 0;
    for (size_t at = piece.length; at-- > 0;) {
        const smp_match_node from = nodes[node];
        node = smp_matcher_step(&b->rests, node, smp_banned_fold(b->banned, piece.bytes[at]));
        if (are_words && node - from.first_child >= from.child_count) {
            return 0; /* it fell back, so the token is more than a word's rest */
        }
        if (are_words ? nodes[node].matched == piece.length : nodes[node].matched > 0) {
            return SMP_HOLDS_A_STRING;
        }
    }
    return node;
}

static void find_rests(const banned_builder *b) {
    const smp_banned_def *def = &b->banned->def;
    for (size_t token = 0; token < def->vocab->size; token++) {
        b->rest_of[token] = longest_rest(b, (sampler_token)token);
    }
    for (size_t index = 0; index < def->strings.count; index++) {
        const smp_list_entry given = smp_list_at(def->strings, index);
        if (given.ids != NULL) {
            b->rest_of[given.ids[0]] = SMP_HOLDS_A_STRING;
        }
    }
}

/* The rest whose range takes in this one's. A word's rest must be all of a token, so it has none.
 */
static uint32_t wider_rest(const banned_builder *b, size_t node) {
    return b->banned->def.are_words ? 0 : b->rests.nodes[node].fallback;
}

/* A fallback is an earlier node, so sizes add up in one pass back, and places go out in one pass
 * on. */
static void sort_tokens(const banned_builder *b, size_t node_count) {
    smp_banned *banned = b->banned;
    const size_t size = banned->def.vocab->size;
    for (size_t token = 0; token < size; token++) {
        b->sizes[b->rest_of[token] == SMP_HOLDS_A_STRING ? 0 : b->rest_of[token]]++;
    }
    for (size_t node = node_count; node-- > 1;) {
        b->sizes[wider_rest(b, node)] += b->sizes[node];
    }
    for (size_t node = 1; node < node_count; node++) {
        b->ends[node] = b->ends[wider_rest(b, node)];
        b->ends[wider_rest(b, node)] += b->sizes[node];
    }
    /* The start node's own place, after every range, goes to the holders. */
    banned->holders.ids = banned->tokens + b->ends[0];
    for (size_t token = 0; token < size; token++) {
        const bool holds = b->rest_of[token] == SMP_HOLDS_A_STRING;
        if (b->rest_of[token] != 0) {
            banned->tokens[b->ends[holds ? 0 : b->rest_of[token]]++] = (sampler_token)token;
        }
        banned->holders.count += holds;
        banned->mask[token / 32] |= (uint32_t)!holds << token % 32;
    }
}

/* Fills `path` with the node of each head of a string, and returns the length of the shortest head
 * that needs a range. One whose rest would complete another string too needs none. Leaving those
 * out bounds a step's work by the vocabulary's bytes, since no two heads that end a text then have
 * the same rest. */
static size_t trace_heads(const banned_builder *b, size_t index) {
    const smp_match_node *nodes = b->banned->heads.nodes;
    const smp_list_entry string = b->strings[index];
    uint32_t node = 0;
    size_t shortest = 1;
    for (size_t at = 0; at < string.length; at++) {
        shortest = nodes[node].matched > 0 ? at : shortest;
        b->path[at] = node;
        node = smp_matcher_step(&b->banned->heads, node, string.bytes[at]);
    }
    shortest = nodes[nodes[node].fallback].matched > 0 ? string.length : shortest;
    const bool is_repeated = nodes[node].pattern != index;
    return is_repeated ? string.length : b->banned->def.are_words ? 1 : shortest;
}

/* Counts each head's ranges in `first_range`, or if that holds their ends, fills them in from
 * there. */
static void add_ranges(const banned_builder *b) {
    smp_banned *banned = b->banned;
    for (size_t index = 0; index < b->string_count; index++) {
        const smp_list_entry string = b->strings[index];
        uint32_t rest = 0;
        for (size_t head = string.length, shortest = trace_heads(b, index); head-- > shortest;) {
            rest = smp_matcher_step(&b->rests, rest, string.bytes[head]);
            const uint32_t size = b->sizes[rest];
            uint32_t *first = &banned->first_range[b->path[head]];
            if (size > 0 && banned->ranges == NULL) {
                ++*first;
            } else if (size > 0) {
                banned->ranges[--*first] = (smp_ids){banned->tokens + b->ends[rest] - size, size};
            }
        }
    }
}

static bool build_index(banned_builder *b) {
    smp_banned *banned = b->banned;
    if (!copy_strings(b)) {
        return false;
    }
    smp_patterns patterns = {.fixed = b->strings, .count = b->string_count, .takes_bytes = true};
    const bool has_heads = smp_matcher_build(&banned->heads, b->allocator, &patterns);
    patterns.backwards = true;
    if (!has_heads || !smp_matcher_build(&b->rests, b->allocator, &patterns)) {
        return false;
    }
    const size_t size = banned->def.vocab->size;
    const size_t heads = count_nodes(&banned->heads);
    const size_t rests = count_nodes(&b->rests);
    b->path = smp_allocate(b->allocator, banned->longest, sizeof *b->path);
    b->rest_of = smp_allocate(b->allocator, size, sizeof *b->rest_of);
    b->sizes = smp_allocate_zeroed(b->allocator, rests, sizeof *b->sizes);
    b->ends = smp_allocate_zeroed(b->allocator, rests, sizeof *b->ends);
    banned->tokens = smp_allocate(b->allocator, size, sizeof *banned->tokens);
    banned->mask = smp_allocate_zeroed(b->allocator, (size + 31) / 32, sizeof *banned->mask);
    banned->first_range = smp_allocate_zeroed(b->allocator, heads + 1, sizeof(uint32_t));
    if (!b->path || !b->rest_of || !b->sizes || !b->ends || !banned->tokens || !banned->mask ||
        !banned->first_range) {
        return false;
    }
    find_rests(b);
    sort_tokens(b, rests);
    add_ranges(b);
    for (size_t node = 1; node <= heads; node++) {
        banned->first_range[node] += banned->first_range[node - 1];
    }
    banned->ranges = smp_allocate(b->allocator, banned->first_range[heads], sizeof(smp_ids));
    if (banned->ranges != NULL) {
        add_ranges(b);
        SMP_ASSERT(banned->first_range[0] == 0 && banned->first_range[1] == 0);
    }
    return banned->ranges != NULL;
}

bool smp_banned_compile(smp_banned *banned, const smp_banned_def *def) {
    banned->def = *def;
    banned_builder b = {.banned = banned, .allocator = &def->vocab->allocator};
    const bool is_built = build_index(&b);
    void *const parts[] = {b.bytes, b.strings, b.path, b.rests.nodes, b.rest_of, b.sizes, b.ends};
    for (size_t at = 0; at < SMP_COUNT_OF(parts); at++) {
        smp_release(b.allocator, parts[at]);
    }
    return is_built;
}

void smp_banned_release(smp_banned *banned) {
    void *const parts[] = {banned->heads.nodes, banned->first_range, banned->ranges, banned->tokens,
                           banned->mask};
    for (size_t at = 0; banned->def.vocab != NULL && at < SMP_COUNT_OF(parts); at++) {
        smp_release(&banned->def.vocab->allocator, parts[at]);
    }
}
