/* The stored fields of each struct of the model, for base/codec.h. */
#ifndef MODEL_SCHEMA_H
#define MODEL_SCHEMA_H

#include "base/base.h"

extern const struct schema schema_labels; /* struct labels */
extern const struct schema schema_filter;
extern const struct schema schema_taint;
extern const struct schema schema_layout;
extern const struct schema schema_node;
extern const struct schema schema_traits; /* without `hash` */
extern const struct schema schema_pod;    /* without `traits` */
extern const struct schema schema_charge;
extern const struct schema schema_debit;
extern const struct schema schema_quota;
extern const struct schema schema_fact;
extern const struct schema schema_device_slices;
extern const struct schema schema_claim_record;
extern const struct schema schema_account;
extern const struct schema schema_drain;
extern const struct schema schema_node_window;
extern const struct schema schema_role;
extern const struct schema schema_request; /* without `notes` */
extern const struct schema schema_config;
extern const struct schema schema_hold;
extern const struct schema schema_group;
extern const struct schema schema_ending;
extern const struct schema schema_dependency;

/* A group's fields below this tag say what it asks for, and nothing of what it holds. */
enum { GROUP_TAG_OF_HOLDS = 7 };

#endif
