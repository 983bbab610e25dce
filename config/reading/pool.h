/* A [[pool]] table: its defaults, and the rules that join its keys. */
#pragma once

#include "config/config.h"
#include "config/reading/table.h"

/* Appends the pool to those of `config`. */
bool pool_config_add(struct config *config, const struct table *table, struct error *error);

/* Sets the table's keys in one of the pools of `config`, and checks the rules again. */
bool pool_config_read(const struct config *config, struct pool_config *pool,
                      const struct table *table, struct error *error);

/* Returns the enum pool_kind values that describe a pool at this URL. */
unsigned pool_config_kind(const struct url *url);

/* Gives a name to each pool that has none. Call it once all are added. */
void pool_config_name_all(struct config *config);
