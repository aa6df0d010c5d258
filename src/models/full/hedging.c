/* When a few readings have several likely accounts, such as two that contradict each other, the components
 * are shared out among them. A prediction is then a mixture over the accounts. */
#include "models/full/inference.h"

static double rival_weight(const banp_full_inference *work, int rival, int component) {
    return work->rivals[rival * work->shape.vecs + component / BANP_VEC].lane[component % BANP_VEC];
}

/* In turn, the account that has the most chance for each component it holds takes its best free one. */
static void share_out(const banp_full_inference *work, const banp_full_account *rivals, int count,
                      uint64_t *owned) {
    int held[BANP_RIVALS] = {0};
    uint64_t taken = 0;
    for (int round = 0; round < work->shape.components; round++) {
        int rival = 0, best = -1;
        for (int r = 1; r < count; r++)
            if (rivals[r].score - log(held[r] + 0.1) > rivals[rival].score - log(held[rival] + 0.1))
                rival = r;
        for (int k = 0; k < work->shape.components; k++)
            if (!banp_has_bit(taken, k) &&
                (best < 0 || rival_weight(work, rival, k) > rival_weight(work, rival, best)))
                best = k;
        owned[rival] |= (uint64_t)1 << best;
        taken |= owned[rival];
        held[rival]++;
    }
}

/* An account's components share its whole chance. */
static void set_weights(banp_full_inference *work, const banp_full_account *account, int rival,
                        uint64_t owned) {
    double total = -INFINITY;
    for (int k = 0; k < work->shape.components; k++)
        total = banp_has_bit(owned, k) ? banp_log_add_exp(total, rival_weight(work, rival, k)) : total;
    for (int k = 0; k < work->shape.components; k++) {
        banp_full_factor *factor = banp_full_factor_at(&work->shape, work->factored, k / BANP_VEC);
        if (!banp_has_bit(owned, k))
            continue;
        factor->log_weight.lane[k % BANP_VEC] =
            total > -INFINITY ? account->score + rival_weight(work, rival, k) - total : total;
        factor->dof.lane[k % BANP_VEC] = account->scaled ? 1 : work->dof;
    }
}

bool banp_full_hedge(banp_full_inference *work, const banp_full_account *rivals, int count) {
    uint64_t owned[BANP_RIVALS] = {0}, disputed = 0, shifted = 0;
    share_out(work, rivals, count, owned);
    for (int r = 0; r < count; r++) {
        disputed |= rivals[r].aside;
        shifted |= rivals[r].shifted ? owned[r] : 0;
    }
    if (!banp_full_condition(work, disputed, shifted))
        return false;
    banp_full_weigh(work, work->dof);
    for (int i = 0; disputed >> i; i++) {
        uint64_t holding = 0;
        double leverage;
        for (int r = 0; r < count; r++)
            holding |= banp_has_bit(disputed & ~rivals[r].aside, i) ? owned[r] : 0;
        if (holding)
            banp_full_update(work, banp_full_buffered(&work->stats, i), work->findings[i].site, holding,
                             &leverage);
    }
    for (int r = 0; r < count; r++)
        set_weights(work, &rivals[r], r, owned[r]);
    work->verdict->log_evidence = banp_full_normalise(work);
    return true;
}
