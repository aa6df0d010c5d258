#include "models/np/aggregation.h"

#include "models/np/aggregator_backward.h"

static bool encodes_targets(const banp_network *network) {
    return network->architecture.loss == BANP_LOSS_VI;
}

int banp_encoded_rows(const banp_network *network, const banp_episode *episode) {
    return episode->context_count + (encodes_targets(network) ? episode->target_count : 0);
}

static banp_span *list_spans(const banp_network *network, const banp_shard *shard, int sets,
                             banp_arena *arena) {
    banp_span *spans = BANP_TAKE(arena, banp_span, sets);
    int views = shard->count * banp_views_per_episode(shard), first = 0;
    for (int index = 0, view = 0; index < shard->count; index++) {
        const banp_episode *episode = &shard->episodes[index];
        for (int empty = 0; empty < banp_views_per_episode(shard); empty++, view++) {
            int skipped = empty ? episode->context_count : 0;
            spans[view] = (banp_span){first + skipped, episode->context_count - skipped};
            if (encodes_targets(network))
                spans[views + view] = (banp_span){first + skipped, spans[view].count + episode->target_count};
        }
        first += banp_encoded_rows(network, episode);
    }
    return spans;
}

static banp_encoding encode(const banp_member *member, const banp_shard *shard, banp_arena *arena) {
    const banp_network *network = member->network;
    banp_rows rows = {.stride = (size_t)banp_encoder_inputs(network)};
    for (int index = 0; index < shard->count; index++)
        rows.count += banp_encoded_rows(network, &shard->episodes[index]);
    float *next = BANP_TAKE(arena, float, (size_t)rows.count *rows.stride);
    rows.values = next;
    for (int index = 0; index < shard->count; index++) {
        const banp_episode *episode = &shard->episodes[index];
        banp_points points = {episode->x, episode->y, banp_encoded_rows(network, episode)};
        banp_encoder_rows(network, points, next);
        next += (size_t)points.count * rows.stride;
    }
    return banp_aggregator_of(network)->encode(member, rows, arena);
}

static void sum_terms(const banp_member *member, banp_aggregation *aggregation) {
    int size = member->network->architecture.latent_size;
    for (int set = 0; set < aggregation->sums.set_count; set++) {
        banp_span span = aggregation->spans[set];
        aggregation->sums.counts[set] = (float)span.count;
        for (int term = 0; term < banp_aggregator_of(member->network)->term_count; term++) {
            const float *first = aggregation->encoding.terms[term] + banp_matrix_size(span.first, size);
            banp_add_column_sums(member->kernels, banp_padded_rows(first, span.count, size), size,
                                 aggregation->sums.terms[term] + banp_matrix_size(set, size));
        }
    }
}

banp_aggregation banp_aggregate(const banp_member *member, const banp_shard *shard, banp_arena *arena) {
    const banp_network *network = member->network;
    banp_aggregation aggregation = {.view_count = shard->count * banp_views_per_episode(shard)};
    int sets = aggregation.view_count * (encodes_targets(network) ? 2 : 1);
    aggregation.spans = list_spans(network, shard, sets, arena);
    aggregation.encoding = encode(member, shard, arena);
    aggregation.sums = banp_sums_take(network, sets, arena);
    sum_terms(member, &aggregation);
    aggregation.latent = banp_aggregator_of(network)->infer(member, &aggregation.sums, arena);
    size_t floats = banp_matrix_size(sets, network->architecture.latent_size);
    aggregation.deltas.mean = BANP_TAKE_ZEROED(arena, float, floats);
    aggregation.deltas.log_variance = BANP_TAKE_ZEROED(arena, float, floats);
    return aggregation;
}

/* A point's delta is the sum of those of the sets that hold it. */
static float *spread_over_points(const banp_member *member, const banp_aggregation *aggregation,
                                 const float *set_deltas, banp_arena *arena) {
    int size = member->network->architecture.latent_size;
    size_t stride = banp_padded((size_t)size);
    float *deltas =
        BANP_TAKE_ZEROED(arena, float, banp_matrix_size(aggregation->encoding.traces[0].input.count, size));
    const float one = 1;
    for (int set = 0; set < aggregation->sums.set_count; set++) {
        banp_span span = aggregation->spans[set];
        float *rows = deltas + (size_t)span.first * stride;
        banp_product product = {.m = span.count,
                                .n = size,
                                .k = 1,
                                .a = &one,
                                .b = set_deltas + (size_t)set * stride,
                                .start = rows,
                                .start_stride = stride,
                                .c = rows,
                                .c_stride = stride};
        member->kernels->product(&product);
    }
    return deltas;
}

void banp_aggregate_backward(const banp_pass *pass, const banp_aggregation *aggregation, banp_arena arena) {
    const banp_network *network = pass->member.network;
    const banp_aggregator_backward *backward = banp_aggregator_backward_of(network);
    banp_sums sum_deltas = banp_sums_take(network, aggregation->sums.set_count, &arena);
    backward->infer(pass, &aggregation->sums, &aggregation->latent, &aggregation->deltas, &sum_deltas, arena);
    float *term_deltas[BANP_MAX_TERMS];
    for (int term = 0; term < banp_aggregator_of(network)->term_count; term++)
        term_deltas[term] = spread_over_points(&pass->member, aggregation, sum_deltas.terms[term], &arena);
    backward->encode(pass, &aggregation->encoding, term_deltas, arena);
}
