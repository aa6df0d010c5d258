/* The shape of a model. A field left at 0 is chosen from the data. */
#ifndef BANP_ARCHITECTURE_H
#define BANP_ARCHITECTURE_H

#include "banp/common.h"

enum { BANP_MAX_HIDDEN_LAYERS = 8, BANP_MAX_WIDTH = 4096, BANP_MAX_MEMBERS = 64, BANP_MAX_DRAWS = 1024 };

typedef enum banp_aggregator {
    BANP_AGGREGATOR_AUTO, /* BA when a loss is named, else FULL */
    BANP_AGGREGATOR_BA,   /* Bayesian aggregation */
    BANP_AGGREGATOR_MA,   /* mean aggregation */
    BANP_AGGREGATOR_FULL  /* full-covariance aggregation, which has a loss of its own */
} banp_aggregator;

typedef enum banp_loss {
    BANP_LOSS_AUTO, /* PB for BA and MA */
    BANP_LOSS_PB,   /* parameter-based: the decoders read the latent distribution's parameters */
    BANP_LOSS_VI,   /* variational */
    BANP_LOSS_MC    /* Monte Carlo */
} banp_loss;

typedef enum banp_activation { BANP_TANH, BANP_RELU, BANP_ELU } banp_activation;

/* The widths of a network's hidden layers. */
typedef struct banp_widths {
    int count;
    int width[BANP_MAX_HIDDEN_LAYERS];
} banp_widths;

typedef struct banp_architecture {
    banp_aggregator aggregator;
    banp_loss loss;
    banp_activation activation;
    int latent_size;              /* d_z */
    banp_widths encoder;          /* (x, y) to r; for FULL, the network on x */
    banp_widths encoder_variance; /* BA: (x, y) to the variance of r */
    banp_widths latent_hidden;    /* MA with VI or MC: the mean of r to the mean and variance of z */
    banp_widths decoder_mean;
    banp_widths decoder_std;
    int draws;      /* VI and MC: the fixed draws of z whose mixture is the prediction */
    int components; /* FULL: components of the prior on z */
    int axes;       /* FULL: numeric inputs with a spline basis */
    int knots;      /* FULL: the most knots on an axis */
    int factors;    /* FULL: entries of z with learned directions */
    int members;    /* models in the ensemble */
    /* FULL: sizes that training always takes from the data. */
    int drifts;      /* entries of z, for each output, that act where training had no data */
    int seasons;     /* calendar and other cycles with a shape of their own */
    int season_rows; /* the values that those shapes have in all */
    int harmonics;   /* entries of z for a task's own seasons */
    BANP_RESERVED(6);
} banp_architecture;

#endif
