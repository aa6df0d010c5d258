/* Uses the exports "growth" and "odd" side by side, through the names in their headers. */
#include "growth.h"
#include "odd.h"

int main(void) {
    static growth_posterior cell, twin;
    static odd_posterior other;
    static unsigned char saved[GROWTH_SAVED_SIZE];
    const double x[GROWTH_INPUTS] = {[GROWTH_X_day] = 3, [GROWTH_X_diet] = GROWTH_IS_diet_rich};
    const double y[GROWTH_OUTPUTS] = {[GROWTH_Y_weight] = 20};
    const double odd_x[ODD_INPUTS] = {[ODD_X_a_b] = 0.5, [ODD_X_a_b_1] = 0.5, [ODD_X] = ODD_IS_int};
    double mean[GROWTH_OUTPUTS], twin_mean[GROWTH_OUTPUTS], std[ODD_OUTPUTS];
    growth_reset(&cell);
    odd_reset(&other);
    if (!growth_add(&cell, x, y) || !odd_predict(&other, odd_x, NULL, std) || !(std[ODD_Y_int] > 0))
        return 1;
    growth_copy(&twin, &cell);
    if (!growth_predict(&cell, x, mean, NULL) || !growth_predict(&twin, x, twin_mean, NULL) ||
        *mean != *twin_mean)
        return 2;
    growth_save(&cell, saved);
    return odd_load(&other, saved, sizeof saved) ? 3 : 0;
}
